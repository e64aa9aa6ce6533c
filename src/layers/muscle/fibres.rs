//! Fibres as the flow through a muscle from one end to the other: Choi and Blemker, "Skeletal muscle fascicle
//! arrangements can be reconstructed using a Laplacian vector field simulation", 2013.
//! The flow is fast where the muscle is thin, and that is taken to be tendon.

use glam::{DVec3, Vec3};

use super::ends::End;
use crate::layers::flesh::fill;
use crate::layers::potential::Potential;
use crate::meshing::{Cell, Solid};

/// Tendon starts and is complete where the section has shrunk by these factors from the belly's.
const TENDON_NARROWING: (f64, f64) = (2.0, 5.0);

pub(in crate::layers) struct Fibre {
    pub direction: Vec3,
    /// From 0 in the belly to 1.
    pub tendon: f64,
}

/// One fibre for each cell of a muscle.
pub(super) fn trace(solid: &Solid, cells: &[Cell], ends: &[End; 2]) -> Vec<Fibre> {
    let held = ends.iter().zip([-1.0, 1.0]).flat_map(|(end, value)| {
        end.cells.iter().flat_map(|&cell| solid.cells[cell].nodes()).map(move |&node| (node, value))
    });
    let potential = Potential::new(solid, cells, held, 0.0, 1e-6);
    let flows: Vec<_> = cells.iter().map(|cell| solid.gradient(cell, |node| potential.at(node)) * solid.size).collect();

    // Most of the volume is belly, so the median by volume is the belly's speed.
    let mut speeds: Vec<_> = flows
        .iter()
        .zip(cells)
        .map(|(flow, cell)| (flow.length(), fill(cell) * solid.volume(cell)))
        .filter(|(speed, _)| *speed > 1e-9)
        .collect();
    speeds.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut remaining = 0.5 * speeds.iter().map(|(_, fill)| fill).sum::<f64>();
    let median = speeds.iter().find(|(_, fill)| {
        remaining -= fill;
        remaining <= 0.0
    });
    let belly = median.map_or(1.0, |(speed, _)| *speed);
    let fibre = |flow: &DVec3| {
        let narrowing = (flow.length() / belly - TENDON_NARROWING.0) / (TENDON_NARROWING.1 - TENDON_NARROWING.0);
        // Inside an end the potential is level, and there is nothing to pull along.
        let direction = if flow.length() > 0.01 * belly { flow.normalize().as_vec3() } else { Vec3::ZERO };
        Fibre { direction, tendon: narrowing.clamp(0.0, 1.0) }
    };
    flows.iter().map(fibre).collect()
}
