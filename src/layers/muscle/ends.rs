//! Finds where a muscle ends, and the bone that each end grows on.
//!
//! The two ends are the cells furthest apart along the muscle. A branch that leads nowhere else, such as the tendon
//! to one of several fingers, ends too, and so does the whole edge of a fan. Each such tip takes one bone, so that no
//! tip is torn across a joint.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::DVec3;

use super::graph::{CellGraph, Tip};
use super::selection::Selection;
use crate::layers::paint::Values;
use crate::layers::supports::{Seat, Supports};
use crate::meshing::Solid;

/// The depth of a tip, as a share of the muscle's length, and its bounds in cells.
const TIP_SHARE: f64 = 0.1;
const TIP_CELLS: (f64, f64) = (1.5, 3.0);
/// How far a tip looks for its bone, in default cells, or as a share of the muscle's length if that is more.
const REACH: (f64, f64) = (3.0, 0.1);
/// The steepest that the distance from the other end rises along the edge of a fan.
const EDGE_RISE: f64 = 0.72;

/// A point that is held.
#[derive(Clone, Copy)]
pub(super) struct Grasp {
    pub cell: usize,
    pub point: DVec3,
    pub seat: Seat,
}

#[derive(Default)]
pub(super) struct End {
    /// The cells that fibres end in.
    pub cells: Vec<usize>,
    pub held: Vec<Grasp>,
    /// The muscle that it is glued to in place of a bone.
    pub host: Option<u32>,
    pub is_painted: bool,
}

impl End {
    /// The held point that is nearest to the mean of them all.
    pub fn middle(&self) -> Option<Grasp> {
        let mean = self.held.iter().map(|grasp| grasp.point).sum::<DVec3>() / self.held.len() as f64;
        self.held.iter().copied().min_by(|a, b| a.point.distance(mean).total_cmp(&b.point.distance(mean)))
    }
}

pub(super) struct Search<'a> {
    pub solid: &'a Solid,
    pub bones: &'a Supports,
    pub selection: Selection,
    pub mask: Values,
    pub reach: Values,
    pub span: f64,
}

/// One connected piece of a muscle. Its cells are numbered within the muscle.
struct Piece<'a> {
    search: &'a Search<'a>,
    graph: &'a CellGraph,
    muscle: Range<usize>,
    cells: &'a [u32],
}

impl Search<'_> {
    pub fn find(&self, muscle: u32) -> [End; 2] {
        let (muscle, mut ends) = (self.solid.cells_of(muscle), <[End; 2]>::default());
        if muscle.is_empty() {
            return ends;
        }
        let graph = CellGraph::new(self.solid, &self.solid.cells[muscle.clone()]);
        // A muscle may be several pieces, each with ends of its own.
        for cells in graph.regions(|_| true) {
            let piece = Piece { search: self, graph: &graph, muscle: muscle.clone(), cells: &cells };
            for (end, found) in ends.iter_mut().zip(piece.ends()) {
                end.cells.extend(found.cells);
                end.held.extend(found.held);
                end.is_painted |= found.is_painted;
            }
        }
        ends
    }
}

fn furthest<'a>(cells: impl IntoIterator<Item = &'a u32>, distances: &[f64]) -> u32 {
    let order = |a: &&u32, b: &&u32| distances[**a as usize].total_cmp(&distances[**b as usize]).then(a.cmp(b));
    *cells.into_iter().max_by(order).expect("a piece has a cell")
}

impl Piece<'_> {
    fn site(&self, cell: u32) -> usize {
        self.muscle.start + cell as usize
    }

    fn patch(&self, cell: u32) -> Option<(f64, DVec3)> {
        self.search.solid.cells[self.site(cell)].patch
    }

    /// The distances from the cell that is furthest from `start`, and from the one that is furthest from that.
    fn poles(&self, start: u32) -> [Vec<f64>; 2] {
        let from_first = self.graph.distances(furthest(self.cells, &self.graph.distances(start)));
        let from_second = self.graph.distances(furthest(self.cells, &from_first));
        [from_first, from_second]
    }

    fn ends(&self) -> [End; 2] {
        let poles = self.poles(self.cells[0]);
        let length = poles[0][furthest(self.cells, &poles[0]) as usize];
        let is_painted = |cell: u32| {
            poles[0][cell as usize].is_finite() && self.search.mask[self.site(cell)] > 0.0 && self.patch(cell).is_some()
        };
        let painted = self.graph.regions(is_painted);
        let (mut ends, poles) = match painted.as_slice() {
            [] => return self.found_ends(poles, length),
            [_] => (self.tips_of(&poles, length), poles),
            [first, others @ ..] => {
                // The two regions that are furthest apart start the ends.
                let one = furthest(others.iter().flatten(), &self.graph.distances(first[0]));
                let from_one = self.graph.distances(one);
                let rest = painted.iter().filter(|region| !region.contains(&one)).flatten();
                let from_other = self.graph.distances(furthest(rest, &from_one));
                (Default::default(), [from_one, from_other])
            }
        };
        for region in &painted {
            let [to_first, to_second] =
                poles.each_ref().map(|from| region.iter().map(|&at| from[at as usize]).fold(f64::INFINITY, f64::min));
            let end = &mut ends[usize::from(to_second < to_first)];
            if !end.is_painted {
                *end = End { is_painted: true, ..End::default() };
            }
            end.cells.extend(region.iter().map(|&cell| self.site(cell)));
            end.held.extend(region.iter().filter_map(|&cell| self.grasp(cell, length, None)));
        }
        ends
    }

    /// The corners of a wide fan are further from each other than from its point. Their bone gives them away.
    fn found_ends(&self, poles: [Vec<f64>; 2], length: f64) -> [End; 2] {
        let ends = self.tips_of(&poles, length);
        let [first, second] = ends.each_ref().map(|end| end.middle().map(|grasp| self.bone(&grasp.seat)));
        if first.is_none() || first != second {
            return ends;
        }
        let is_on_other_bone = |cell: &&u32| {
            let seat = self.grasp(**cell, length, None).map(|grasp| grasp.seat);
            seat.is_some_and(|seat| seat.distance < self.search.solid.size && Some(self.bone(&seat)) != first)
        };
        let aside: Vec<f64> = poles[0].iter().zip(&poles[1]).map(|(a, b)| a.min(*b)).collect();
        let far: Vec<u32> = self
            .cells
            .iter()
            .filter(|&&cell| aside[cell as usize] > 0.55 * length)
            .filter(is_on_other_bone)
            .copied()
            .collect();
        if far.is_empty() {
            return ends;
        }
        let from_point = self.graph.distances(furthest(&far, &aside));
        let length = from_point[furthest(self.cells, &from_point) as usize];
        let from_edge = from_point.iter().map(|distance| (length - distance).abs()).collect();
        self.tips_of(&[from_point, from_edge], length)
    }

    fn tips_of(&self, [from_first, from_second]: &[Vec<f64>; 2], length: f64) -> [End; 2] {
        let depth = (TIP_SHARE * length).clamp(TIP_CELLS.0, TIP_CELLS.1).min(0.35 * length);
        [[from_second, from_first], [from_first, from_second]].map(|[distances, own]| {
            // Two branches of one end can be far apart too, but each is nearer to the other than to the far end.
            let is_of_this_end = |tip: &Tip| tip.iter().any(|&(cell, _)| distances[cell as usize] > own[cell as usize]);
            let tips: Vec<_> = self.graph.tips(distances, length, depth).into_iter().filter(is_of_this_end).collect();
            let (mut end, mut is_taken) = (End::default(), vec![false; distances.len()]);
            tips.iter().flatten().for_each(|&(cell, _)| is_taken[cell as usize] = true);
            for mut tip in tips {
                let is_edge = |cell: u32| {
                    distances[cell as usize] > 0.6 * length
                        && self.graph.rise(distances, cell) < EDGE_RISE
                        && !std::mem::replace(&mut is_taken[cell as usize], true)
                };
                let with_edge = self.graph.spread(tip.iter().map(|(cell, _)| *cell).collect(), is_edge);
                tip.extend(with_edge[tip.len()..].iter().map(|&cell| (cell, depth)));
                end.cells.extend(with_edge.iter().map(|&cell| self.site(cell)));
                end.held.extend(self.hold(&tip, length));
            }
            end
        })
    }

    fn bone(&self, seat: &Seat) -> (usize, u32) {
        self.search.bones.piece(seat.support, seat.at.triangle)
    }

    /// A cell's surface on the nearest bone that it may take, or on the given one.
    fn grasp(&self, cell: u32, length: f64, bone: Option<(usize, u32)>) -> Option<Grasp> {
        let Search { solid, bones, selection, reach, span, .. } = self.search;
        let (site, (_, point)) = (self.site(cell), self.patch(cell)?);
        let reach = if reach[site] < 0.0 {
            (REACH.0 * span.max(solid.size)).max(REACH.1 * length * solid.size)
        } else {
            reach[site]
        };
        let accept = |support, triangle| {
            selection.joins_bone(solid.cells[site].part, bones, support, triangle)
                && bone.is_none_or(|bone| bones.piece(support, triangle) == bone)
        };
        Some(Grasp { cell: site, point, seat: bones.within(point, reach, solid.size, accept)? })
    }

    /// The points of a tip that are close to its bone, which is the one that most of the very tip is closest to.
    fn hold(&self, tip: &Tip, length: f64) -> Vec<Grasp> {
        let (size, mut votes) = (self.search.solid.size, BTreeMap::<_, f64>::new());
        let unpainted = tip.iter().filter(|&&(cell, _)| self.search.mask[self.site(cell)] < 0.0);
        for &(cell, under) in unpainted.clone() {
            if let (Some((area, _)), Some(Grasp { seat, .. })) = (self.patch(cell), self.grasp(cell, length, None)) {
                *votes.entry(self.bone(&seat)).or_default() +=
                    area / (0.5 + under) / (0.25 + seat.distance.max(0.0) / size);
            }
        }
        let Some((bone, _)) = votes.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { return Vec::new() };
        let mut held: Vec<_> = unpainted.filter_map(|&(cell, _)| self.grasp(cell, length, Some(bone))).collect();
        let least = held.iter().map(|grasp| grasp.seat.distance.max(0.0)).fold(f64::INFINITY, f64::min);
        held.retain(|grasp| grasp.seat.distance <= least + 0.75 * size);
        held
    }
}
