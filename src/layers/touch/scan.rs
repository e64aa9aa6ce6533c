//! Tests one patch, in wide vectors, against the triangles, edges and points that it could reach in an interval.

use fearless_simd::prelude::*;
use glam::Vec3A;

use super::extent::spread_out;
use super::finds::{Crossing, Feature, Finds, Hit, Pace, SAG, Side, VEER};
use super::pair::{Pair, Piece};
use super::party::{Party, Subject};
use super::proximity::{Faces, passage, splat};
use crate::simd::{LANES, Lanes, Mask, Records, Wide, Wide3, gather, lane_of, set_bits};

/// The greatest cosine between the normals of two places on a solid that can touch.
const FACING: f32 = -0.3;

/// The points of the patch against one triangle.
#[derive(Clone)]
struct Row {
    /// Until the rims are looked at, these hold only for points over the face. For the others the distance is a lower bound.
    offsets: [Lanes; 3],
    squared: Lanes,
    weights: [Lanes; 2],
    normal: Vec3A,
    /// The triangle's patch, and its lane there.
    place: (u32, u8),
    squared_reach: f32,
    /// Bits for those within reach, and for those over the face itself.
    near: u16,
    within: u16,
}

/// For each point of the patch, the nearest triangle so far.
#[derive(Clone, Copy)]
struct Nearest<S: Simd> {
    squared: Wide<S>,
    offset: Wide3<S>,
    normal: Wide3<S>,
}

impl<S: Simd> Nearest<S> {
    #[inline(always)]
    fn take(&mut self, simd: S, row: &Row, lanes: u16) {
        let wins = row.squared.load(simd).simd_lt(self.squared) & Mask::from_bitmask(simd, lanes.into());
        self.squared = wins.select(row.squared.load(simd), self.squared);
        self.offset = Wide3::select(wins, Wide3::load(simd, &row.offsets), self.offset);
        self.normal = Wide3::select(wins, splat(simd, row.normal), self.normal);
    }
}

pub(super) struct Scan {
    pub finds: Finds,
    rows: Vec<Row>,
    candidates: Vec<u32>,
    /// Of the patch in hand, as starts and spans.
    edges: [[[Lanes; 3]; 2]; 2],
    records: Box<Records>,
}

/// The hit of an edge or a face that is `height` from the other along `across`, if they can meet.
#[inline(always)]
fn span_hit(pair: &Pair, feature: Feature, weights: [f32; 2], other: Side, across: Vec3A, height: f32) -> Option<Hit> {
    let closing = (pair.travel.dot(across) * height.signum()).max(0.0);
    let hit = Hit {
        feature,
        weights,
        other,
        element: other.points[0],
        offset: across * height,
        distance: height.abs(),
        across,
    };
    (hit.distance - closing < pair.berth + VEER * (pair.reach - pair.berth)).then_some(hit)
}

impl Scan {
    pub fn new() -> Self {
        let (rows, candidates, records) = (Vec::new(), Vec::new(), Box::new([0.0; _]));
        Self { finds: Finds::default(), rows, candidates, edges: Default::default(), records }
    }

    /// Finds what a patch of a subject is near.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, parties: &[Party], home: (usize, usize), subject: &Subject, pace: Pace) {
        let (own, mut is_loaded) = (Piece::new(parties, home), false);
        self.finds.hits.clear();
        self.finds.crossings.clear();
        let is_layer = |id: u32| parties.iter().any(|party| party.is_subject && party.id == id);
        let has_company = subject.recollection.of_patch(home.1 as u32).iter().any(|recall| is_layer(recall.surface));
        for &number in subject.others {
            let party = &parties[number];
            // Further, to see both walls of a gap that is too narrow for two layers.
            let margin = pace.surprise[usize::from(party.is_subject)]
                + if party.is_subject || !has_company { 0.0 } else { 2.0 * own.extent.fatness[0] };
            let cosine = if number == home.0 && party.is_one_sided { FACING } else { 1.1 };
            party.shelves.meeting(simd, &own.extent.swept(margin), cosine, &mut self.candidates);
            self.rows.clear();
            for index in 0..self.candidates.len() {
                let other = Piece::new(parties, (number, self.candidates[index] as usize));
                let Some(pair) = Pair::new(simd, own, other, margin) else { continue };
                if !std::mem::replace(&mut is_loaded, true) {
                    self.load_edges(simd, own);
                }
                self.against_triangles(simd, &pair);
                let ([turn, curvature], length) = (other.extent.roundness, own.extent.longest_edge);
                if turn.max(curvature * length) * length < SAG * (own.extent.fatness[0] + other.extent.fatness[0]) {
                    continue;
                }
                if !party.is_subject || other.numbers >= home {
                    self.against_edges(simd, &pair);
                }
                // A subject's points look for themselves.
                if !party.is_subject {
                    self.against_points(simd, &pair);
                }
            }
            if !self.rows.is_empty() {
                let nearest = self.look_at_rims(simd, own, party);
                self.sift(simd, number, party, nearest);
            }
        }
    }

    #[inline(always)]
    fn load_edges<S: Simd>(&mut self, simd: S, own: Piece) {
        spread_out(&mut self.records, own.patch, |point| own.party.points[point]);
        for (edges, [from, to]) in self.edges.iter_mut().zip(&own.patch.edge_offsets) {
            let starts = gather(simd, &self.records, from).0;
            *edges = [starts.rows(), (gather(simd, &self.records, to).0 - starts).rows()];
        }
    }

    #[inline(always)]
    fn against_triangles<S: Simd>(&mut self, simd: S, pair: &Pair) {
        let (Pair { own, other, reach, .. }, points) = (pair, Wide3::load(simd, &pair.own.extent.points));
        for lane in set_bits(pair.triangles.into()).map(|lane| lane as usize % LANES) {
            let (lanes, face) = (other.patch.corners[lane], other.extent.faces.lane(simd, lane));
            let (over, normal) = (face.project(points), lane_of(other.extent.faces.normals(), lane));
            let free = lanes.iter().fold(own.patch.used, |free, &lane| free & !pair.same[usize::from(lane) % LANES]);
            let above = over.height.simd_gt(0.0).to_bitmask() as u16 & free;
            if (above != 0) & (above != free) & (pair.crossing >> lane & 1 == 1) {
                self.cross(simd, pair, &face, lanes);
            }
            let is_solid = other.extent.solid >> lane & 1 == 1;
            let within = if is_solid { over.is_within().to_bitmask() as u16 } else { 0 };
            let aside = Mask::from_bitmask(simd, within.into()).select(Wide::splat(simd, 0.0), face.aside(&over));
            let squared = aside.mul_add(aside, over.height * over.height);
            let mut near = free & squared.simd_lt(reach * reach).to_bitmask() as u16;
            // What travels along the face does not come nearer to it.
            let rise = pair.travel.dot(normal);
            near &= (over.height - 0.5 * rise)
                .abs()
                .simd_lt(pair.berth + 0.5 * rise.abs() + VEER * (reach - pair.berth))
                .to_bitmask() as u16;
            if near != 0 {
                self.rows.push(Row {
                    offsets: (face.normal * over.height).rows(),
                    squared: Lanes(squared.to_array()),
                    weights: [Lanes(over.weights[0].to_array()), Lanes(over.weights[1].to_array())],
                    normal,
                    place: (other.numbers.1 as u32, lane as u8),
                    squared_reach: reach * reach,
                    near,
                    within,
                });
            }
        }
    }

    /// Finds the patch's edges that pass through a triangle, which has these points of the other.
    #[inline(always)]
    fn cross<S: Simd>(&mut self, simd: S, pair: &Pair, face: &Faces<S>, lanes: [u8; 3]) {
        let free = pair.free_edges(lanes);
        for (half, [starts, spans]) in self.edges.iter().enumerate().take(pair.own.patch.edges.len().div_ceil(LANES)) {
            let (starts, spans) = (Wide3::load(simd, starts), Wide3::load(simd, spans));
            let rise = spans.dot(face.normal);
            let along = (face.corner - starts).dot(face.normal) / rise;
            let at = face.project(spans.mul_add(along, starts));
            // Rounding alone takes an edge through a triangle in its own plane.
            let is_steep = (rise * rise).simd_gt(spans.dot(spans) * 1e-7);
            let is_through = is_steep & (along - 0.5).abs().simd_lt(0.5) & at.depth_within().simd_gt(0.0);
            for lane in set_bits(is_through.to_bitmask() & free >> (LANES * half)).map(|lane| lane as usize) {
                let (corners, weights) =
                    (lanes.map(|lane| pair.other.point(lane)), [at.weights[0][lane], at.weights[1][lane]]);
                self.finds.crossings.push(Crossing {
                    edge: (LANES * half + lane) as u8,
                    along: along[lane],
                    other: Side::new(pair.other.numbers.0, corners, weights),
                    normal: face.normal.first(),
                });
            }
        }
    }

    #[inline(always)]
    fn against_edges<S: Simd>(&mut self, simd: S, pair: &Pair) {
        let (Pair { own, other, .. }, halves) = (pair, pair.own.patch.edges.len().div_ceil(LANES));
        for number in set_bits(pair.edges.into()) {
            let lanes = other.patch.edges[number as usize];
            let [first, second] = lanes.map(|lane| other.point(lane));
            let (start, end) = (other.party.points[first as usize], other.party.points[second as usize]);
            let free = pair.free_edges(lanes) & if own.numbers == other.numbers { (1 << number) - 1 } else { u64::MAX };
            for (half, [starts, spans]) in self.edges.iter().enumerate().take(halves) {
                let edges = [Wide3::load(simd, starts), Wide3::load(simd, spans)];
                let passage = passage(simd, edges, [start, end - start], pair.reach);
                let found = passage.lanes & free >> (LANES * half);
                if found == 0 {
                    continue;
                }
                let (rows, [own_shares, shares]) = (passage.across.rows(), passage.shares);
                for lane in set_bits(found).map(|lane| lane as usize) {
                    let across = lane_of(&rows, lane).normalize();
                    let height = across.dot(lane_of(starts, lane) - start);
                    let side = Side::new(other.numbers.0, [first, second, second], [shares[lane], 0.0]);
                    self.finds.hits.extend(span_hit(
                        pair,
                        Feature::Edge((LANES * half + lane) as u8),
                        [own_shares[lane], 0.0],
                        side,
                        across,
                        height,
                    ));
                }
            }
        }
    }

    #[inline(always)]
    fn against_points<S: Simd>(&mut self, simd: S, pair: &Pair) {
        let (extent, other) = (pair.own.extent, pair.other);
        let faces = extent.faces.all(simd);
        for point in set_bits(pair.points.into()).map(|lane| other.point(lane as u8)) {
            let over = faces.project(splat(simd, other.party.points[point as usize]));
            let found =
                (over.is_within() & over.height.abs().simd_lt(pair.reach)).to_bitmask() & u64::from(extent.solid);
            for lane in set_bits(found).map(|lane| lane as usize) {
                let (weights, across) =
                    ([over.weights[0][lane], over.weights[1][lane]], lane_of(extent.faces.normals(), lane));
                let side = Side::new(other.numbers.0, [point; 3], [0.0; 2]);
                self.finds.hits.extend(span_hit(
                    pair,
                    Feature::Face(lane as u8),
                    weights,
                    side,
                    across,
                    -over.height[lane],
                ));
            }
        }
    }

    /// Measures to the rims of triangles, for the points that those may be nearest to or come at from another side.
    #[inline(always)]
    fn look_at_rims<S: Simd>(&mut self, simd: S, own: Piece, party: &Party) -> Nearest<S> {
        let (zero, points) = (splat(simd, Vec3A::ZERO), Wide3::load(simd, &own.extent.points));
        let mut nearest = Nearest { squared: Wide::splat(simd, f32::MAX), offset: zero, normal: zero };
        for row in &self.rows {
            nearest.take(simd, row, row.near & row.within);
        }
        for row in &mut self.rows {
            let (squared, turn) = (row.squared.load(simd), nearest.normal.dot(splat(simd, row.normal)));
            let is_beside = squared.simd_ge(nearest.squared) & turn.simd_gt(0.5);
            row.near &= row.within | !(is_beside.to_bitmask() as u16);
            if row.near & !row.within == 0 {
                continue;
            }
            let face = party.extents[row.place.0 as usize].faces.lane(simd, row.place.1.into());
            let ((offsets, to_rim, weights), is_within) =
                (face.rim(simd, points), Mask::from_bitmask(simd, row.within.into()));
            row.offsets = Wide3::select(is_within, Wide3::load(simd, &row.offsets), offsets).rows();
            row.squared.0 = is_within.select(squared, to_rim).to_array();
            for (kept, weights) in row.weights.iter_mut().zip(weights) {
                kept.0 = is_within.select(kept.load(simd), weights).to_array();
            }
            row.near &= row.within | to_rim.simd_lt(row.squared_reach).to_bitmask() as u16;
            nearest.take(simd, row, row.near);
        }
        nearest
    }

    /// Keeps each point's nearest triangle, and those that the plane of that does not shield it from.
    #[inline(always)]
    fn sift<S: Simd>(&mut self, simd: S, number: usize, party: &Party, nearest: Nearest<S>) {
        let mut wanting = u64::MAX;
        for row in self.rows.iter().filter(|row| row.near != 0) {
            let (offsets, normal, near) =
                (Wide3::load(simd, &row.offsets), splat(simd, row.normal), u64::from(row.near));
            let (best, turn) = (
                row.squared.load(simd).simd_le(nearest.squared).to_bitmask() & wanting & near,
                normal.dot(nearest.normal),
            );
            wanting &= !best;
            let mut kept = offsets.dot(nearest.offset).simd_lt(nearest.squared * 0.5).to_bitmask();
            kept |= u64::from(row.within) & turn.abs().simd_lt(0.98).to_bitmask();
            if party.is_one_sided {
                kept = (kept | turn.simd_lt(-0.3).to_bitmask()) & offsets.dot(normal).simd_ge(0.0).to_bitmask();
            }
            for lane in set_bits(best | (kept & near)).map(|lane| lane as usize % LANES) {
                let triangle = party.patches.all[row.place.0 as usize].triangles[usize::from(row.place.1)];
                let corners = party.pose.surface.triangles[triangle as usize];
                self.finds.hits.push(Hit {
                    feature: Feature::Point(lane as u8),
                    weights: [0.0; 2],
                    other: Side::new(number, corners, [row.weights[0].0[lane], row.weights[1].0[lane]]),
                    element: triangle,
                    offset: lane_of(&row.offsets, lane),
                    distance: row.squared.0[lane].sqrt(),
                    across: if row.within >> lane & 1 == 1 { row.normal } else { Vec3A::ZERO },
                });
            }
        }
    }
}
