//! Which of 4 x 4 x 4 samples per cell lie inside a surface.
//!
//! The winding number along a ray is the sum of its signed crossings, which is exact for closed surfaces however
//! they overlap. Rays run along all three axes and vote. One that enters or leaves by a hole abstains.

use glam::{DVec2, DVec3, IVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cancel::{self, Polled};
use crate::simd::set_bits;

/// Sample k along an axis lies at (k + 0.5) / 4 cells.
const SAMPLES_ACROSS: f64 = 4.0;

#[derive(Clone, Copy)]
pub(super) struct Crossing {
    /// The sample coordinates of the ray, with zero along its own axis.
    ray: IVec3,
    /// Along the ray, in samples.
    depth: f64,
    sign: i32,
    pub triangle: u32,
}

/// A stretch of a ray that lies inside, between two crossings.
pub(super) struct Span {
    pub axis: usize,
    pub ends: [Crossing; 2],
}

pub(super) struct Inside {
    pub spans: Vec<Span>,
    /// One bit per sample, for the cells that have any inside, in a fixed order.
    pub masks: Vec<(IVec3, u64)>,
}

impl Span {
    /// The cells of the two crossings.
    pub fn end_cells(&self) -> [IVec3; 2] {
        self.ends.map(|end| (end.ray + IVec3::AXES[self.axis] * (end.depth + 0.5).floor() as i32) >> 2)
    }

    /// Calls `visit` with each cell that the span has samples in, and the bits of those samples.
    pub fn for_each_cell(&self, mut visit: impl FnMut(IVec3, u64)) {
        let (mut next, end) = (self.ends[0].depth.ceil() as i32, self.ends[1].depth.ceil() as i32);
        while next < end {
            let (cell, stop) = ((self.ends[0].ray + IVec3::AXES[self.axis] * next) >> 2, end.min((next | 3) + 1));
            let samples = (next..stop).map(|depth| (self.ends[0].ray + IVec3::AXES[self.axis] * depth) & 3);
            visit(cell, samples.fold(0, |bits, sample| bits | 1 << sample.dot(IVec3::new(1, 4, 16))));
            next = stop;
        }
    }
}

impl Inside {
    /// `triangles` are in cells.
    pub fn new(triangles: &[[DVec3; 3]]) -> Self {
        let (mut spans, mut open_rays) = (Vec::new(), FxHashSet::default());
        for axis in 0..3 {
            for ray in crossings(triangles, axis).chunk_by(|a, b| a.ray == b.ray).polled() {
                if ray.iter().map(|crossing| crossing.sign).sum::<i32>() != 0 {
                    open_rays.insert((axis, ray[0].ray));
                    continue;
                }
                let mut winding = 0;
                for pair in ray.windows(2) {
                    winding += pair[0].sign;
                    if winding != 0 {
                        spans.push(Span { axis, ends: [pair[0], pair[1]] });
                    }
                }
            }
        }
        let mut votes: FxHashMap<IVec3, [u64; 3]> = FxHashMap::default();
        for span in spans.iter().polled() {
            span.for_each_cell(|cell, bits| votes.entry(cell).or_default()[span.axis] |= bits);
        }
        let count = |cell: IVec3, [x, y, z]: [u64; 3]| {
            let majority = (x & y) | (y & z) | (x & z);
            let is_unopposed = |&bit: &u32| {
                let sample = cell * 4 + (IVec3::new(bit as i32, bit as i32 >> 2, bit as i32 >> 4) & 3);
                (0..3).filter(|&axis| open_rays.contains(&(axis, sample * (1 - IVec3::AXES[axis])))).count() == 2
            };
            set_bits((x | y | z) & !majority).filter(is_unopposed).fold(majority, |mask, bit| mask | 1 << bit)
        };
        let mut masks: Vec<_> =
            votes.into_iter().map(|(cell, votes)| (cell, count(cell, votes))).filter(|(_, mask)| *mask != 0).collect();
        masks.sort_unstable_by_key(|(cell, _)| cell.to_array());
        Self { spans, masks }
    }
}

/// All crossings of the rays along one axis, by ray and then by depth.
fn crossings(triangles: &[[DVec3; 3]], axis: usize) -> Vec<Crossing> {
    let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
    let mut found = Vec::new();
    for (corners, triangle) in triangles.iter().zip(0..) {
        let corners = corners.map(|corner| corner * SAMPLES_ACROSS - 0.5);
        let [a, b, c] = corners.map(|corner| DVec2::new(corner[u], corner[v]));
        for row in a.x.min(b.x).min(c.x).ceil() as i32..=a.x.max(b.x).max(c.x).floor() as i32 {
            cancel::poll();
            let (low, high) = row_range([a, b, c], row.into());
            for column in (low - 1e-6).ceil() as i32..=(high + 1e-6).floor() as i32 {
                let point = DVec2::new(row.into(), column.into());
                let sides = [side(b, c, point), side(c, a, point), side(a, b, point)];
                let total = sides[0].0 + sides[1].0 + sides[2].0;
                if sides[0].1 == sides[1].1 && sides[1].1 == sides[2].1 && total != 0.0 {
                    let depth =
                        sides.iter().zip(corners).map(|((weight, _), corner)| weight * corner[axis]).sum::<f64>()
                            / total;
                    let ray = IVec3::AXES[u] * row + IVec3::AXES[v] * column;
                    found.push(Crossing { ray, depth, sign: if sides[0].1 { -1 } else { 1 }, triangle });
                }
            }
        }
    }
    found.sort_unstable_by(|a, b| {
        (a.ray[u], a.ray[v])
            .cmp(&(b.ray[u], b.ray[v]))
            .then(a.depth.total_cmp(&b.depth))
            .then(a.triangle.cmp(&b.triangle))
    });
    found
}

/// The range of y that a triangle covers at this x.
fn row_range([a, b, c]: [DVec2; 3], x: f64) -> (f64, f64) {
    let crossed = [(a, b), (b, c), (c, a)].into_iter().filter(|(p, q)| p.x != q.x && (p.x - x) * (q.x - x) <= 0.0);
    let heights = crossed.map(|(p, q)| p.y + (q.y - p.y) * (x - p.x) / (q.x - p.x));
    heights.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), y| (low.min(y), high.max(y)))
}

/// Twice the signed area of the three points, and whether `point` counts as left of the edge.
/// Both triangles on an edge compute the same number, so a ray through the edge crosses exactly one.
fn side(from: DVec2, to: DVec2, point: DVec2) -> (f64, bool) {
    let is_ascending = from.to_array() < to.to_array();
    let (low, high) = if is_ascending { (from, to) } else { (to, from) };
    let area = (high - low).perp_dot(point - low);
    (if is_ascending { area } else { -area }, (area >= 0.0) == is_ascending)
}
