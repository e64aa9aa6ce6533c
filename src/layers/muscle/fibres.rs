//! Fibres as the flow through a muscle from one end to the other: Choi and Blemker, "Skeletal muscle fascicle
//! arrangements can be reconstructed using a Laplacian vector field simulation", 2013.
//! The flow is fast where the muscle is thin, and that is taken to be tendon.

use glam::Vec3;

use super::ends::End;
use crate::layers::flesh::fill;
use crate::meshing::Cell;

/// Tendon starts and is complete where the section has shrunk by these factors from the belly's.
const TENDON_NARROWING: (f64, f64) = (2.0, 5.0);

pub(super) struct Fibre {
    pub direction: Vec3,
    /// From 0 in the belly to 1.
    pub tendon: f64,
}

/// One muscle's nodes, which are consecutive in the lattice, numbered from zero.
pub(super) struct LocalNodes {
    first: u32,
    pub count: usize,
}

impl LocalNodes {
    pub fn of(cells: &[Cell]) -> Self {
        let (first, last) = cells
            .iter()
            .flat_map(|cell| cell.nodes)
            .fold((u32::MAX, 0), |(first, last), node| (first.min(node), last.max(node)));
        Self { first, count: (last + 1).saturating_sub(first) as usize }
    }

    pub fn local(&self, node: u32) -> u32 {
        node - self.first
    }
}

/// One fibre per cell.
pub(super) fn trace(cells: &[Cell], ends: &[End; 2]) -> Vec<Fibre> {
    let nodes = LocalNodes::of(cells);
    let mut held = vec![None; nodes.count];
    for (end, value) in ends.iter().zip([-1.0, 1.0]) {
        for node in end.cells.iter().flat_map(|&cell| cells[cell as usize].nodes) {
            held[nodes.local(node) as usize] = Some(value);
        }
    }
    let mut edges: Vec<_> = cells
        .iter()
        .flat_map(|cell| cell.edges().map(|ends| (ends.map(|node| nodes.local(node) as usize), fill(cell))))
        .collect();
    edges.sort_unstable_by_key(|(ends, _)| *ends);
    let edges: Vec<_> = edges
        .chunk_by(|a, b| a.0 == b.0)
        .map(|same| (same[0].0, same.iter().map(|(_, weight)| weight).sum()))
        .collect();
    let potential = harmonic(&edges, &held);
    let flows: Vec<_> = cells.iter().map(|cell| cell.gradient(|node| potential[nodes.local(node) as usize])).collect();

    // Most of the volume is belly, so the median by volume is the belly's speed.
    let mut speeds: Vec<_> = flows
        .iter()
        .zip(cells)
        .map(|(flow, cell)| (flow.length(), fill(cell)))
        .filter(|(speed, _)| *speed > 1e-9)
        .collect();
    speeds.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut remaining = 0.5 * speeds.iter().map(|(_, fill)| fill).sum::<f64>();
    let median = speeds.iter().find(|(_, fill)| {
        remaining -= fill;
        remaining <= 0.0
    });
    let belly = median.map_or(1.0, |(speed, _)| *speed);
    let fibre = |flow: &glam::DVec3| {
        let narrowing = (flow.length() / belly - TENDON_NARROWING.0) / (TENDON_NARROWING.1 - TENDON_NARROWING.0);
        // Inside an end the potential is level, and there is nothing to pull along.
        let direction = if flow.length() > 0.01 * belly { flow.normalize().as_vec3() } else { Vec3::ZERO };
        Fibre { direction, tendon: narrowing.clamp(0.0, 1.0) }
    };
    flows.iter().map(fibre).collect()
}

/// Solves Laplace's equation on a weighted graph by conjugate gradients, scaled by the diagonal.
fn harmonic(edges: &[([usize; 2], f64)], held: &[Option<f64>]) -> Vec<f64> {
    let laplacian = |values: &[f64]| {
        let mut result = vec![0.0; values.len()];
        for &([a, b], weight) in edges {
            let flow = weight * (values[a] - values[b]);
            result[a] += flow;
            result[b] -= flow;
        }
        result
    };
    let mut diagonal = vec![0.0; held.len()];
    edges.iter().for_each(|&(ends, weight)| ends.iter().for_each(|&node| diagonal[node] += weight));
    let scales: Vec<f64> =
        held.iter().zip(diagonal).map(|(held, sum)| if held.is_some() { 0.0 } else { f64::recip(sum) }).collect();
    let norm = |residual: &[f64]| residual.iter().zip(&scales).map(|(r, scale)| r * r * scale).sum::<f64>();

    let mut values: Vec<f64> = held.iter().map(|held| held.unwrap_or(0.0)).collect();
    let mut residual = laplacian(&values);
    let mut direction = vec![0.0; values.len()];
    let (first, mut previous) = (norm(&residual), f64::INFINITY);
    for _ in 0..values.len() {
        let current = norm(&residual);
        if current <= 1e-12 * first {
            break;
        }
        direction
            .iter_mut()
            .zip(&residual)
            .zip(&scales)
            .for_each(|((d, r), scale)| *d = *d * current / previous - r * scale);
        let response = laplacian(&direction);
        let step = current / direction.iter().zip(&response).map(|(d, r)| d * r).sum::<f64>();
        values.iter_mut().zip(&direction).for_each(|(value, d)| *value += step * d);
        residual.iter_mut().zip(&response).for_each(|(r, change)| *r += step * change);
        previous = current;
    }
    values
}
