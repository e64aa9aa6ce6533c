//! A patch at one moment, in wide vectors, and the bounds on where it can be.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::party::Party;
use super::proximity::{FaceRows, Faces, splat};
use crate::geometry::Patch;
use crate::layers::shelf;
use crate::simd::{Lanes, Mask, Offsets, Records, Wide, Wide3, gather};

/// Records 0 to 15.
const IN_ORDER: Offsets = [0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60];

#[derive(Clone, Default)]
pub(in crate::layers) struct Extent {
    pub(super) points: [Lanes; 3],
    pub(super) faces: FaceRows,
    /// Bits for the triangles that have an area.
    pub(super) solid: u16,
    pub(super) low: Vec3A,
    pub(super) high: Vec3A,
    /// The mean of its normals, and the cosine and sine of the greatest angle from that. Curves have a half turn.
    pub(super) normal: Vec3A,
    pub(super) cone: [f32; 2],
    /// The least and the greatest height of its points along that.
    pub(super) slab: [f32; 2],
    /// The middle of its points' travel, and how far from that they go.
    pub(super) travel: Vec3A,
    pub(super) spread: f32,
    /// The furthest that a point ended the last interval from where it was heading.
    pub(super) unforeseen: f32,
    pub(super) longest_edge: f32,
    /// How far an edge of length L that lies on it may cut into it: L times the first, or L squared times the second.
    /// Subjects do not say.
    pub(super) roundness: [f32; 2],
    /// The greatest of its points' outer and own fatness.
    pub(super) fatness: [f32; 2],
}

/// Fills the first sixteen records with a value at each of a patch's points.
#[inline(always)]
pub(super) fn spread_out(records: &mut Records, patch: &Patch, value: impl Fn(usize) -> Vec3A) {
    for (record, &point) in records.as_chunks_mut().0.iter_mut().zip(&patch.points) {
        *record = value(point as usize).extend(0.0).to_array();
    }
}

#[inline(always)]
fn corners<S: Simd>(simd: S, records: &Records, patch: &Patch) -> [Wide3<S>; 3] {
    let [a, b, c] = &patch.corner_offsets;
    [gather(simd, records, a).0, gather(simd, records, b).0, gather(simd, records, c).0]
}

#[inline(always)]
fn squared_sides<S: Simd>([a, b, c]: [Wide3<S>; 3]) -> Wide3<S> {
    Wide3 { x: (b - a).dot(b - a), y: (c - b).dot(c - b), z: (a - c).dot(a - c) }
}

#[inline(always)]
fn bounds(patch: &Patch, values: &[Vec3A]) -> (Vec3A, Vec3A) {
    let values = patch.points.iter().map(|&point| values[point as usize]);
    values.fold((Vec3A::MAX, Vec3A::MIN), |(low, high), value| (low.min(value), high.max(value)))
}

impl Extent {
    #[inline(always)]
    pub(super) fn measure<S: Simd>(&mut self, simd: S, party: &Party, patch: &Patch, records: &mut Records) {
        spread_out(records, patch, |point| party.points[point]);
        let ((least, most), mut fatness) = (bounds(patch, &party.travels), glam::Vec2::ZERO);
        for own in patch.points.iter().map(|&point| party.fatness(point as usize)) {
            fatness = fatness.max(glam::Vec2::new(own.outer, own.own));
        }
        (self.travel, self.spread, self.fatness) = (0.5 * (least + most), 0.5 * least.distance(most), fatness.into());
        let missed = patch.points.iter().filter_map(|&point| party.pasts.get(point as usize));
        self.unforeseen = missed.fold(0.0, |most, past| if past.w > most { past.w } else { most });
        (self.low, self.high) = bounds(patch, &party.points);

        let (points, triangles) = (gather(simd, records, &IN_ORDER).0, corners(simd, records, patch));
        let (faces, sides) = (Faces::new(simd, triangles), squared_sides(triangles));
        let (used, normal) = ((1u64 << patch.triangles.len()) - 1, faces.normal);
        self.solid = (normal.dot(normal).simd_gt(0.5).to_bitmask() & used) as u16;
        // A sum across lanes would round differently at each vector width.
        let rows = normal.rows();
        self.normal = Vec3A::from_array(rows.map(|row| row.0.iter().sum())).normalize_or(Vec3A::Y);
        let cosines =
            Mask::from_bitmask(simd, used).select(normal.dot(splat(simd, self.normal)), Wide::splat(simd, 1.0));
        let cosine = if u64::from(self.solid) == used { cosines.reduce_min() } else { -1.0 };
        let heights = points.dot(splat(simd, self.normal));
        (self.cone, self.slab) =
            ([cosine, (1.0 - cosine * cosine).max(0.0).sqrt()], [heights.reduce_min(), heights.reduce_max()]);
        (self.points, self.faces, self.longest_edge) =
            (points.rows(), faces.rows(), sides.greatest().reduce_max().sqrt());

        self.roundness = [f32::MAX; 2];
        if !party.is_subject && !patch.has_rim {
            let normals = party.pose.normals();
            spread_out(records, patch, |point| normals[point].into());
            let turns = squared_sides(corners(simd, records, patch));
            let curvature =
                (turns.x / sides.x.max(1e-30)).max(turns.y / sides.y.max(1e-30)).max(turns.z / sides.z.max(1e-30));
            self.roundness = [turns.greatest().reduce_max().sqrt() / 4.0, curvature.reduce_max().sqrt() / 8.0];
        }
    }

    /// A box that is `margin` around its fat surface all through the interval, and its normals.
    pub(super) fn swept(&self, margin: f32) -> shelf::Extent {
        let margin = margin + self.spread + self.unforeseen + self.fatness[0].max(self.fatness[1]);
        shelf::Extent {
            low: (self.low + self.travel.min(Vec3A::ZERO) - margin).into(),
            high: (self.high + self.travel.max(Vec3A::ZERO) + margin).into(),
            facing: self.normal.into(),
            spread: (2.0 - 2.0 * self.cone[0]).max(0.0).sqrt(),
        }
    }

    /// For each side of its box and slab, a bit for each point that stays further beyond it than `reach`.
    #[inline(always)]
    pub(super) fn beyond<S: Simd>(&self, simd: S, points: &[Lanes; 3], travel: Vec3A, reach: f32) -> [u16; 8] {
        let points = Wide3::load(simd, points);
        let (low, high) = (self.low - reach - travel.max(Vec3A::ZERO), self.high + reach - travel.min(Vec3A::ZERO));
        let (height, rise) = (points.dot(splat(simd, self.normal)), travel.dot(self.normal));
        [
            points.x.simd_lt(low.x).to_bitmask() as u16,
            points.y.simd_lt(low.y).to_bitmask() as u16,
            points.z.simd_lt(low.z).to_bitmask() as u16,
            points.x.simd_gt(high.x).to_bitmask() as u16,
            points.y.simd_gt(high.y).to_bitmask() as u16,
            points.z.simd_gt(high.z).to_bitmask() as u16,
            height.simd_lt(self.slab[0] - reach - rise.max(0.0)).to_bitmask() as u16,
            height.simd_gt(self.slab[1] + reach - rise.min(0.0)).to_bitmask() as u16,
        ]
    }
}
