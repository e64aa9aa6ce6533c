//! How sixteen points or edges lie to one triangle or edge, and one point to sixteen triangles.

use fearless_simd::prelude::*;
use glam::Vec3A;

use crate::simd::{LANES, Lanes, Mask, Wide, Wide3};

/// How far outside a face or an edge, in its own length, a place still counts as on it. No gap then opens between
/// neighbours.
const SLACK: f32 = 0.02;
/// The squared sine below which edges are parallel, and their ends decide.
const PARALLEL: f32 = 1e-3;

#[inline(always)]
pub(super) fn splat<S: Simd>(simd: S, vector: Vec3A) -> Wide3<S> {
    Wide3::splat(simd, vector.into())
}

/// Triangles as a corner, two edges from it, and the vectors that measure a place in those edges and in height.
#[derive(Clone, Copy)]
pub(super) struct Faces<S: Simd> {
    pub corner: Wide3<S>,
    pub edges: [Wide3<S>; 2],
    duals: [Wide3<S>; 2],
    /// A unit vector, or zero without an area.
    pub normal: Wide3<S>,
    /// Of the second, the third and the first corner over the opposite edge.
    altitudes: Wide3<S>,
}

/// Sixteen [`Faces`] in memory.
#[derive(Clone, Default)]
pub(super) struct FaceRows([[Lanes; 3]; 7]);

#[inline(always)]
fn broadcast<S: Simd>(simd: S, [x, y, z]: &[Lanes; 3], lane: usize) -> Wide3<S> {
    let lane = lane % LANES;
    Wide3 { x: Wide::splat(simd, x.0[lane]), y: Wide::splat(simd, y.0[lane]), z: Wide::splat(simd, z.0[lane]) }
}

impl FaceRows {
    pub fn normals(&self) -> &[Lanes; 3] {
        &self.0[5]
    }

    #[inline(always)]
    pub fn all<S: Simd>(&self, simd: S) -> Faces<S> {
        let mut all = [splat(simd, Vec3A::ZERO); 7];
        for (wide, rows) in all.iter_mut().zip(&self.0) {
            *wide = Wide3::load(simd, rows);
        }
        Faces::from_parts(all)
    }

    /// One of them in every lane.
    #[inline(always)]
    pub fn lane<S: Simd>(&self, simd: S, lane: usize) -> Faces<S> {
        let mut all = [splat(simd, Vec3A::ZERO); 7];
        for (wide, rows) in all.iter_mut().zip(&self.0) {
            *wide = broadcast(simd, rows, lane);
        }
        Faces::from_parts(all)
    }
}

/// Where points are over faces.
pub(super) struct Projection<S: Simd> {
    pub weights: [Wide<S>; 2],
    pub height: Wide<S>,
}

impl<S: Simd> Faces<S> {
    #[inline(always)]
    pub fn new(simd: S, [a, b, c]: [Wide3<S>; 3]) -> Self {
        let edges = [b - a, c - a];
        let normal = edges[0].cross(edges[1]);
        let squared = normal.dot(normal);
        let has_area = squared.simd_gt((edges[0].dot(edges[0]) * edges[1].dot(edges[1])).mul_add(1e-10, 1e-36));
        let inverse = has_area.select(Wide::splat(simd, 1.0) / squared.sqrt(), Wide::splat(simd, 0.0));
        let normal = normal * inverse;
        let (duals, third) = ([edges[1].cross(normal) * inverse, normal.cross(edges[0]) * inverse], c - b);
        let [x, y, z] = [edges[1].dot(edges[1]), edges[0].dot(edges[0]), third.dot(third)];
        let altitudes = Wide3 {
            x: (squared / x.max(1e-30)).sqrt(),
            y: (squared / y.max(1e-30)).sqrt(),
            z: (squared / z.max(1e-30)).sqrt(),
        };
        Self { corner: a, edges, duals, normal, altitudes }
    }

    #[inline(always)]
    fn from_parts([corner, first, second, first_dual, second_dual, normal, altitudes]: [Wide3<S>; 7]) -> Self {
        Self { corner, edges: [first, second], duals: [first_dual, second_dual], normal, altitudes }
    }

    #[inline(always)]
    pub fn rows(&self) -> FaceRows {
        let Self { corner, edges: [a, b], duals: [c, d], normal, altitudes } = self;
        FaceRows([corner.rows(), a.rows(), b.rows(), c.rows(), d.rows(), normal.rows(), altitudes.rows()])
    }

    /// At least how far beside the face points are.
    #[inline(always)]
    pub fn aside(&self, over: &Projection<S>) -> Wide<S> {
        let [u, v] = over.weights;
        (-u * self.altitudes.x).max(-v * self.altitudes.y).max((u + v - 1.0) * self.altitudes.z).max(0.0)
    }

    #[inline(always)]
    pub fn project(&self, points: Wide3<S>) -> Projection<S> {
        let offset = points - self.corner;
        Projection { weights: [offset.dot(self.duals[0]), offset.dot(self.duals[1])], height: offset.dot(self.normal) }
    }

    /// The offset from the nearest place on the rim, its squared length, and its weights.
    #[inline(always)]
    pub fn rim(&self, simd: S, points: Wide3<S>) -> (Wide3<S>, Wide<S>, [Wide<S>; 2]) {
        #[inline(always)]
        fn along<S: Simd>(offset: Wide3<S>, edge: Wide3<S>) -> (Wide3<S>, Wide<S>, Wide<S>) {
            let share = (offset.dot(edge) / edge.dot(edge).max(1e-36)).max(0.0).min(1.0);
            let offset = edge.mul_add(-share, offset);
            (offset, offset.dot(offset), share)
        }
        let ([first, second], offset, zero) = (self.edges, points - self.corner, Wide::splat(simd, 0.0));
        let (a, b, c) = (along(offset, first), along(offset, second), along(offset - first, second - first));
        let (b_wins, least) = (b.1.simd_lt(a.1), a.1.min(b.1));
        let c_wins = c.1.simd_lt(least);
        let weights =
            [c_wins.select(-c.2 + 1.0, b_wins.select(zero, a.2)), c_wins.select(c.2, b_wins.select(b.2, zero))];
        (Wide3::select(c_wins, c.0, Wide3::select(b_wins, b.0, a.0)), least.min(c.1), weights)
    }
}

impl<S: Simd> Projection<S> {
    /// The least weight of the three corners.
    #[inline(always)]
    pub fn depth_within(&self) -> Wide<S> {
        let [u, v] = self.weights;
        u.min(v).min(-(u + v) + 1.0)
    }

    #[inline(always)]
    pub fn is_within(&self) -> Mask<S> {
        self.depth_within().simd_ge(-SLACK)
    }
}

/// Where edges pass another at their nearest.
pub(super) struct Passage<S: Simd> {
    /// A bit for each that does so between the ends of both, within reach.
    pub lanes: u64,
    /// The shares of the way along each and along the other.
    pub shares: [Wide<S>; 2],
    /// At right angles to both, and not of unit length.
    pub across: Wide3<S>,
}

#[inline(always)]
pub(super) fn passage<S: Simd>(
    simd: S,
    [starts, spans]: [Wide3<S>; 2],
    [start, span]: [Vec3A; 2],
    reach: f32,
) -> Passage<S> {
    let (other, offset) = (splat(simd, span), splat(simd, start) - starts);
    let across = spans.cross(other);
    let (squared, height) = (across.dot(across), offset.dot(across));
    let (turned, inverse) = (offset.cross(across), Wide::splat(simd, -1.0) / squared.max(1e-36));
    let shares = [turned.dot(other) * inverse, turned.dot(spans) * inverse];
    let is_between = (shares[0] - 0.5).abs().max((shares[1] - 0.5).abs()).simd_lt(0.5);
    let is_skew = squared.simd_gt(spans.dot(spans) * (PARALLEL * span.length_squared()));
    let is_near = (height * height).simd_lt(squared * (reach * reach));
    Passage { lanes: (is_between & is_skew & is_near).to_bitmask(), shares, across }
}
