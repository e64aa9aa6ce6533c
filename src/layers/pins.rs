//! Holds painted points of a soft body or a cloth to their goals.

use std::f64::consts::TAU;

use rustc_hash::FxHashMap;

use super::attachment::{Bond, Hold, Role};
use super::body::Body;
use super::tuning::Grip;

/// Of the spring that a pin of 0.5 makes, in radians a second.
const HALF_PIN_FREQUENCY: f64 = 5.0 * TAU;

/// Of a body whose attachments are all pins.
pub(super) fn grips(body: &Body) -> Vec<Grip> {
    body.attachments.iter().map(|pin| Grip { along: pin.bond.weight, ..Grip::default() }).collect()
}

/// `pins` has a weight for each point of the input.
pub(super) fn pin(body: &mut Body, pins: &[f64]) {
    let seat = |body: &Body, point: usize| body.supports.closest(body.paint.input.rest.points[point], f64::INFINITY);
    let is_movable = |&point: &usize| body.model.inverse_mass_of(&body.embedding[point]) > 0.0;
    let sprung: Vec<_> =
        (0..pins.len()).filter(|&point| pins[point] > 0.0 && pins[point] < 1.0).filter(is_movable).collect();
    // Points of one lattice cell share its mass, or a denser surface would be pinned harder.
    let mut sharers: FxHashMap<u32, f64> = FxHashMap::default();
    sprung.iter().for_each(|&point| *sharers.entry(body.embedding[point].nodes()[0]).or_default() += 1.0);
    for point in sprung {
        let (stencil, pin) = (body.embedding[point], pins[point]);
        let masses = stencil.nodes().iter().map(|&node| body.model.inverse_masses[node as usize].recip());
        let mass = masses.sum::<f64>() / stencil.nodes().len() as f64 / sharers[&stencil.nodes()[0]];
        let bond = Bond::new(Role::Pin, 0, mass * HALF_PIN_FREQUENCY.powi(2) * pin / (1.0 - pin));
        body.attach([body.attachment(&stencil, seat(body, point), Hold::Spring, bond)]);
    }
    for point in (0..pins.len()).filter(|&point| pins[point] == 1.0) {
        let stencil = body.embedding[point];
        body.fix(stencil.nodes(), seat(body, point), Role::Pin);
    }
}
