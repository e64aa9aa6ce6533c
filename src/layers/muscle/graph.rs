//! One muscle's cells as a graph, for distances along it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::geometry::{DisjointSets, Groups};
use crate::layers::potential::node_range;
use crate::meshing::{Cell, Solid};

/// Cells are numbered within the muscle.
pub(super) struct CellGraph {
    /// In cells, and rounded so that ties do not turn on the unit.
    centres: Vec<DVec3>,
    neighbours: Groups,
}

/// Cells, each with its depth under the peak.
pub(super) type Tip = Vec<(u32, f64)>;

impl CellGraph {
    pub fn new(solid: &Solid, cells: &[Cell]) -> Self {
        let (first, count) = node_range(cells);
        let uses =
            cells.iter().zip(0..).flat_map(|(cell, index)| cell.nodes().iter().map(move |node| (node - first, index)));
        let (around, mut seen_by, mut pairs) = (Groups::new(count, uses), vec![u32::MAX; cells.len()], Vec::new());
        for (cell, index) in cells.iter().zip(0..) {
            let others = cell.nodes().iter().flat_map(|node| around.of(node - first));
            let unseen = others.filter(|&&other| std::mem::replace(&mut seen_by[other as usize], index) != index);
            pairs.extend(unseen.map(|&other| (index, other)));
        }
        let origin = solid.centre(&cells[0]);
        let centre = |cell| ((solid.centre(cell) - origin) * (256.0 / solid.size)).round() / 256.0;
        Self {
            centres: cells.iter().map(centre).collect(),
            neighbours: Groups::new(cells.len(), pairs.iter().copied()),
        }
    }

    fn length(&self, from: u32, to: u32) -> f64 {
        self.centres[from as usize].distance(self.centres[to as usize])
    }

    /// The cells that `accept` lets through, in connected groups.
    pub fn regions(&self, accept: impl Fn(u32) -> bool) -> Vec<Vec<u32>> {
        let mut is_open: Vec<bool> = (0..self.centres.len() as u32).map(accept).collect();
        let region = |start: u32| {
            std::mem::take(&mut is_open[start as usize])
                .then(|| self.spread(vec![start], |cell| std::mem::take(&mut is_open[cell as usize])))
        };
        (0..self.centres.len() as u32).filter_map(region).collect()
    }

    /// Adds to some cells those that `take` says yes to and that lead back to them. It must say so only once for each.
    pub fn spread(&self, mut cells: Vec<u32>, mut take: impl FnMut(u32) -> bool) -> Vec<u32> {
        let mut next = 0;
        while let Some(&cell) = cells.get(next) {
            cells.extend(self.neighbours.of(cell).iter().filter(|&&other| take(other)));
            next += 1;
        }
        cells
    }

    /// The steepest that `distances` rise from a cell: 1 within a muscle, and little on a face that ends it.
    pub fn rise(&self, distances: &[f64], cell: u32) -> f64 {
        // Two steps see past the stairs of a lattice.
        let others = self.neighbours.of(cell).iter().flat_map(|&next| self.neighbours.of(next));
        let rise =
            |&other: &u32| (distances[other as usize] - distances[cell as usize]) / self.length(cell, other).max(1.5);
        others.map(rise).fold(0.0, f64::max)
    }

    /// Along the muscle, in cells. Infinite for cells that are not connected to `start`.
    pub fn distances(&self, start: u32) -> Vec<f64> {
        let mut distances = vec![f64::INFINITY; self.centres.len()];
        // The bits of a non-negative number sort as it does.
        let mut queue = BinaryHeap::from([Reverse((0, start))]);
        distances[start as usize] = 0.0;
        while let Some(Reverse((bits, cell))) = queue.pop() {
            if f64::from_bits(bits) > distances[cell as usize] {
                continue;
            }
            for &next in self.neighbours.of(cell) {
                let distance = f64::from_bits(bits) + self.length(cell, next);
                if distance < distances[next as usize] {
                    distances[next as usize] = distance;
                    queue.push(Reverse((distance.to_bits(), next)));
                }
            }
        }
        distances
    }

    /// The tips of the far half: the connected cells within `depth` of each peak of `distances` that stands out by
    /// at least that much.
    pub fn tips(&self, distances: &[f64], length: f64, depth: f64) -> Vec<Tip> {
        let mut order: Vec<u32> =
            (0..distances.len() as u32).filter(|&cell| distances[cell as usize].is_finite()).collect();
        order.sort_by(|&a, &b| distances[b as usize].total_cmp(&distances[a as usize]));
        let mut rank = vec![u32::MAX; distances.len()];
        order.iter().zip(0..).for_each(|(&cell, position)| rank[cell as usize] = position);
        // Sweeping down from the furthest cell, the lowest rank of a connected set is its peak.
        let (mut sets, mut tips) = (DisjointSets::new(order.len()), FxHashMap::<u32, Tip>::default());
        let height = |rank: u32| distances[order[rank as usize] as usize];
        for (&cell, position) in order.iter().zip(0..) {
            for &other in self.neighbours.of(cell).iter().filter(|&&other| rank[other as usize] < position) {
                let (mine, theirs) = (sets.find(position), sets.find(rank[other as usize]));
                let (higher, lower) = (mine.min(theirs), mine.max(theirs));
                if higher != lower && height(lower) - height(position) < depth {
                    let shallow = tips
                        .remove(&lower)
                        .into_iter()
                        .flatten()
                        .map(|(cell, _)| (cell, height(higher) - distances[cell as usize]));
                    let kept: Vec<_> = shallow.filter(|(_, under)| *under < depth).collect();
                    tips.entry(higher).or_default().extend(kept);
                }
                sets.join(mine, theirs);
            }
            let peak = sets.find(position);
            if height(peak) - height(position) < depth {
                tips.entry(peak).or_default().push((cell, height(peak) - height(position)));
            }
        }
        let mut tips: Vec<_> = tips.into_iter().filter(|(peak, _)| height(*peak) > 0.6 * length).collect();
        tips.sort_unstable_by_key(|(peak, _)| *peak);
        tips.into_iter().map(|(_, cells)| cells).collect()
    }
}
