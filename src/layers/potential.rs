//! Smooth fields through a solid, from Poisson's equation.

use super::flesh::fill;
use crate::cancel;
use crate::meshing::{Cell, Solid};

/// A value at each node of some cells.
pub(super) struct Potential {
    first: u32,
    values: Vec<f64>,
}

/// The first node of some cells, and how many follow from there to the last. A part's nodes lie close together.
pub(super) fn node_range(cells: &[Cell]) -> (u32, usize) {
    let nodes = cells.iter().flat_map(Cell::nodes);
    let (first, last) = nodes.fold((u32::MAX, 0), |(first, last), &node| (first.min(node), last.max(node)));
    (first, (last + 1).saturating_sub(first) as usize)
}

impl Potential {
    /// The field that has the given values at the `held` nodes, and whose Laplacian elsewhere is `-source`.
    /// `tolerance` is the share of the error that may be left.
    pub fn new(
        solid: &Solid,
        cells: &[Cell],
        held: impl IntoIterator<Item = (u32, f64)>,
        source: f64,
        tolerance: f64,
    ) -> Self {
        let (first, count) = node_range(cells);
        let (mut values, mut loads, mut diagonal) = (vec![0.0; count], vec![0.0; count], vec![0.0; count]);
        // Each node's edges to higher nodes. The cells around an edge add up.
        let mut rows = vec![Vec::<(u32, f64)>::new(); count];
        for cell in cells {
            solid.for_each_edge(cell, |[a, b], weight| {
                let (low, high, weight) = (a.min(b) - first, a.max(b) - first, weight * fill(cell));
                match rows[low as usize].iter_mut().find(|(other, _)| *other == high) {
                    Some((_, sum)) => *sum += weight,
                    None => rows[low as usize].push((high, weight)),
                }
                [low, high].iter().for_each(|&node| diagonal[node as usize] += weight);
            });
            let load = source * fill(cell) * solid.volume(cell) / cell.nodes().len() as f64;
            cell.nodes().iter().for_each(|&node| loads[(node - first) as usize] += load);
        }
        let edges = rows
            .into_iter()
            .zip(0..)
            .flat_map(|(row, low)| row.into_iter().map(move |(high, weight)| ([low, high], weight)));
        let mut scales: Vec<f64> = diagonal.iter().map(|&sum| if sum > 0.0 { 1.0 / sum } else { 0.0 }).collect();
        for (node, value) in held {
            (values[(node - first) as usize], scales[(node - first) as usize]) = (value, 0.0);
        }
        Self { first, values: solve(&edges.collect::<Vec<_>>(), values, &loads, &scales, tolerance) }
    }

    pub fn at(&self, node: u32) -> f64 {
        self.values[(node - self.first) as usize]
    }
}

/// Conjugate gradients on a weighted graph. `scales` is one over the diagonal, and zero for a value that is held.
fn solve(edges: &[([u32; 2], f64)], mut values: Vec<f64>, loads: &[f64], scales: &[f64], tolerance: f64) -> Vec<f64> {
    let laplacian = |values: &[f64]| {
        let mut result = vec![0.0; values.len()];
        for &([a, b], weight) in edges {
            let flow = weight * (values[a as usize] - values[b as usize]);
            result[a as usize] += flow;
            result[b as usize] -= flow;
        }
        result
    };
    let norm = |residual: &[f64]| residual.iter().zip(scales).map(|(r, scale)| r * r * scale).sum::<f64>();

    let mut residual: Vec<f64> = laplacian(&values).iter().zip(loads).map(|(flow, load)| flow - load).collect();
    let mut direction = vec![0.0; values.len()];
    let (first, mut previous) = (norm(&residual), f64::INFINITY);
    for _ in 0..values.len() {
        cancel::poll();
        let current = norm(&residual);
        if current <= tolerance * tolerance * first {
            break;
        }
        direction
            .iter_mut()
            .zip(&residual)
            .zip(scales)
            .for_each(|((d, r), scale)| *d = *d * current / previous - r * scale);
        let response = laplacian(&direction);
        let step = current / direction.iter().zip(&response).map(|(d, r)| d * r).sum::<f64>();
        if !step.is_finite() {
            break;
        }
        values.iter_mut().zip(&direction).for_each(|(value, d)| *value += step * d);
        residual.iter_mut().zip(&response).for_each(|(r, change)| *r += step * change);
        previous = current;
    }
    values
}
