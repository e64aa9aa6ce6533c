//! A plain elastic solid, from tetrahedra or from a surface to fill.

use std::f64::consts::TAU;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::attachment::{Bond, Hold, Role};
use super::body::{Body, Kind, Mesh};
use super::flesh::{Filling, Flesh, fill, model};
use super::input::Input;
use super::supports::Supports;
use super::tuning::{Elements, Grip, Material};
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::geometry::{Geometry, Seams};
use crate::meshing::Cell;
use crate::params::{Params, SoftBodySettings};

/// Of the spring that a pin of 0.5 makes, in radians a second.
const HALF_PIN_FREQUENCY: f64 = 5.0 * TAU;
const CELLS_ACROSS: f64 = 4.0;

pub(super) fn build(context: &Context, geometry: &Geometry, supports: Supports, params: &Params) -> Result<Body> {
    let settings = SoftBodySettings::read(params, context.meters_per_unit)?;
    let filling =
        Filling { has_parts: false, element_size: settings.element_size, cells_across: CELLS_ACROSS, solid: None };
    let Flesh { solid, paint, span, .. } = filling.fill(context, Input::new(geometry, Seams::All)?)?;
    let (model, pins) =
        (model(&solid, &paint.values(&settings.density)?, |_| Vec3::ZERO), paint.input.point_values(&settings.pin)?);
    let mut body = Body::new(context, Kind::SoftBody, model, Mesh::Solid(Box::new(solid)), paint, span, supports);
    pin(&mut body, &pins);
    ensure!(
        body.supports.0.is_empty() || !body.anchors.is_empty(),
        "'on' carries pinned points, but none is pinned; set 'pin'"
    );
    Ok(body)
}

pub(super) fn tune(body: &Body, params: &Params, meters_per_unit: f64) -> Result<Elements> {
    let (settings, paint) = (SoftBodySettings::read(params, meters_per_unit)?, &body.paint);
    let (young, poisson) = (paint.values(&settings.young_modulus)?, paint.values(&settings.poisson_ratio)?);
    let material = |(site, cell): (usize, &Cell)| {
        let shear = young[site] / (2.0 * (1.0 + poisson[site]));
        Material::new(shear, shear / (1.0 - 2.0 * poisson[site]), fill(cell))
    };
    Ok(Elements {
        materials: body.solid().cells.iter().enumerate().map(material).collect(),
        flexes: Vec::new(),
        grips: body.attachments.iter().map(|pin| Grip { along: pin.bond.weight, ..Grip::default() }).collect(),
        ties: Vec::new(),
        damping_ratios: paint.values(&settings.damping_ratio)?,
        frequency: None,
        contact_stiffness: 0.0,
        quality: settings.quality,
    })
}

fn pin(body: &mut Body, pins: &[f64]) {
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
