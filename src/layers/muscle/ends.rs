//! Finds where a muscle ends, and the bone that each end grows on.
//!
//! The two ends are the cells furthest apart along the muscle. A branch that leads nowhere else, such as the tendon
//! to one of several fingers, ends too. Each such tip takes one bone, so that no tip is torn across a joint.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::geometry::{DisjointSets, Groups};
use crate::layers::supports::{Seat, Supports};
use crate::meshing::{Cell, Lattice};

/// The depth of a tip, as a share of the muscle's length, and its bounds in cells.
const TIP_SHARE: f64 = 0.1;
const TIP_CELLS: (f64, f64) = (1.5, 3.0);
/// How far a tip looks for its bone, in cells, or as a share of the muscle's length if that is more.
const REACH: (f64, f64) = (3.0, 0.1);

#[derive(Default)]
pub(super) struct End {
    /// The cells that fibres end in, numbered within the muscle.
    pub cells: Vec<u32>,
    /// The cell, the point in it and its place on the bone, for each point that is held.
    pub fixed: Vec<(usize, DVec3, Seat)>,
}

impl End {
    /// The held point that is nearest to the mean of them all.
    pub fn middle(&self) -> Option<(DVec3, Seat)> {
        let mean = self.fixed.iter().map(|(_, point, _)| *point).sum::<DVec3>() / self.fixed.len() as f64;
        let nearest = self.fixed.iter().min_by(|a, b| a.1.distance(mean).total_cmp(&b.1.distance(mean)));
        nearest.map(|&(_, point, seat)| (point, seat))
    }
}

struct CellGraph {
    /// In cells.
    centres: Vec<DVec3>,
    neighbours: Groups,
}

impl CellGraph {
    fn new(lattice: &Lattice, cells: &[Cell]) -> Self {
        let nodes = super::fibres::LocalNodes::of(cells);
        let around = Groups::around_points(
            nodes.count,
            &cells.iter().map(|cell| cell.nodes.map(|node| nodes.local(node))).collect::<Vec<_>>(),
        );
        let mut pairs = Vec::new();
        for (cell, index) in cells.iter().zip(0..) {
            let mut others: Vec<u32> =
                cell.nodes.iter().flat_map(|&node| around.of(nodes.local(node))).copied().collect();
            others.sort_unstable();
            others.dedup();
            pairs.extend(others.into_iter().map(|other| (index, other)));
        }
        let origin = lattice.centre(&cells[0]);
        let centres = cells.iter().map(|cell| ((lattice.centre(cell) - origin) / lattice.size()).round()).collect();
        Self { centres, neighbours: Groups::new(cells.len(), pairs.iter().copied()) }
    }

    /// Along the muscle, in cells. Infinite for cells that are not connected to `start`.
    fn distances(&self, start: u32) -> Vec<f64> {
        let mut distances = vec![f64::INFINITY; self.centres.len()];
        // The bits of a non-negative number sort as it does.
        let mut queue = BinaryHeap::from([Reverse((0, start))]);
        distances[start as usize] = 0.0;
        while let Some(Reverse((bits, cell))) = queue.pop() {
            if f64::from_bits(bits) > distances[cell as usize] {
                continue;
            }
            for &next in self.neighbours.of(cell) {
                let distance = f64::from_bits(bits) + self.centres[cell as usize].distance(self.centres[next as usize]);
                if distance < distances[next as usize] {
                    distances[next as usize] = distance;
                    queue.push(Reverse((distance.to_bits(), next)));
                }
            }
        }
        distances
    }

    /// The tips of the far half: the connected cells within `depth` of each peak of `distances` that stands out by
    /// at least that much. Each cell comes with its depth under the peak.
    fn tips(&self, distances: &[f64], length: f64, depth: f64) -> Vec<Vec<(u32, f64)>> {
        let mut order: Vec<u32> =
            (0..distances.len() as u32).filter(|&cell| distances[cell as usize].is_finite()).collect();
        order.sort_by(|&a, &b| distances[b as usize].total_cmp(&distances[a as usize]));
        let mut rank = vec![u32::MAX; distances.len()];
        order.iter().zip(0..).for_each(|(&cell, position)| rank[cell as usize] = position);
        // Sweeping down from the furthest cell, the lowest rank of a connected set is its peak.
        let (mut sets, mut tips) = (DisjointSets::new(order.len()), FxHashMap::<u32, Vec<(u32, f64)>>::default());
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

fn furthest(distances: &[f64]) -> u32 {
    let reached = (0..).zip(distances).filter(|(_, distance)| distance.is_finite());
    reached.max_by(|a, b| a.1.total_cmp(b.1)).expect("the start is reached").0
}

pub(super) fn find(lattice: &Lattice, cells: &[Cell], bones: &Supports) -> [End; 2] {
    if cells.is_empty() {
        return Default::default();
    }
    let graph = CellGraph::new(lattice, cells);
    let (mut ends, mut is_reached) = (<[End; 2]>::default(), vec![false; cells.len()]);
    // A muscle may be several pieces, each with ends of its own.
    while let Some(start) = is_reached.iter().position(|is_reached| !is_reached) {
        let from_first = graph.distances(furthest(&graph.distances(start as u32)));
        let from_second = graph.distances(furthest(&from_first));
        is_reached.iter_mut().zip(&from_first).for_each(|(is_reached, distance)| *is_reached |= distance.is_finite());
        let length = from_first[furthest(&from_first) as usize];
        let depth = (TIP_SHARE * length).clamp(TIP_CELLS.0, TIP_CELLS.1).min(0.35 * length);
        let reach = REACH.0.max(REACH.1 * length) * lattice.size();
        for (end, [distances, own]) in ends.iter_mut().zip([[&from_second, &from_first], [&from_first, &from_second]]) {
            // Two branches of one end can be far apart too, but each is nearer to the other than to the far end.
            let is_of_this_end =
                |tip: &Vec<(u32, f64)>| tip.iter().any(|&(cell, _)| distances[cell as usize] > own[cell as usize]);
            for tip in graph.tips(distances, length, depth).into_iter().filter(is_of_this_end) {
                end.cells.extend(tip.iter().map(|(cell, _)| cell));
                end.fixed.extend(fix(cells, &tip, bones, lattice.size(), reach));
            }
        }
    }
    ends
}

/// The points of a tip that are close to its bone, which is the one that most of the very tip is closest to.
fn fix(cells: &[Cell], tip: &[(u32, f64)], bones: &Supports, size: f64, reach: f64) -> Vec<(usize, DVec3, Seat)> {
    let surface = tip.iter().filter_map(|&(cell, under)| Some((cell as usize, under, cells[cell as usize].patch?)));
    let mut votes = std::collections::BTreeMap::<_, f64>::new();
    for (_, under, (area, centre)) in surface.clone() {
        if let Some(seat) = bones.closest(centre, reach) {
            *votes.entry(bones.piece(&seat)).or_default() +=
                area / (0.5 + under) / (0.25 + seat.distance.max(0.0) / size);
        }
    }
    let Some((bone, _)) = votes.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { return Vec::new() };
    let seat = |centre| bones.closest_where(centre, reach, |support, piece| (support, piece) == bone);
    let mut fixed: Vec<_> = surface.filter_map(|(cell, _, (_, centre))| Some((cell, centre, seat(centre)?))).collect();
    let least = fixed.iter().map(|(_, _, seat)| seat.distance.max(0.0)).fold(f64::INFINITY, f64::min);
    fixed.retain(|(_, _, seat)| seat.distance <= least + 0.75 * size);
    fixed
}
