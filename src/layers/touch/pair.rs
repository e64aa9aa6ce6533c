//! Two patches that may meet, and which parts of them can.

use fearless_simd::{prelude::*, u16x16};
use glam::{DVec3, Vec3A};

use super::extent::Extent;
use super::party::Party;
use super::proximity::splat;
use crate::geometry::{Groups, Patch};
use crate::simd::{LANES, Wide3, lane_of, set_bits};

/// Neighbouring patches can touch only if two of their normals are further apart than the first of these cosines, and
/// then only with triangles that are as far as the second from some triangle of the other.
const FOLDED: [f32; 2] = [-0.5, 0.2];
/// Of their distance at the start: how far apart two patches with one between them are, unless that is folded.
const UNFOLDED: f64 = 0.7;
/// Of how far the points of two patches stray from their common travel, the share that is taken to be towards each other.
const SPREAD: f32 = 0.5;

/// The same of how far they went astray in the last interval.
const UNFORESEEN: f32 = 0.4;

/// One patch of a party.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    /// Of the party and of the patch.
    pub numbers: (usize, usize),
    pub party: &'a Party<'a>,
    pub patch: &'a Patch,
    pub extent: &'a Extent,
}

impl<'a> Piece<'a> {
    pub fn new(parties: &'a [Party], numbers: (usize, usize)) -> Self {
        let party = &parties[numbers.0];
        Self { numbers, party, patch: &party.patches.all[numbers.1], extent: &party.extents[numbers.1] }
    }

    #[inline(always)]
    pub fn point(&self, lane: u8) -> u32 {
        self.patch.points[usize::from(lane) % LANES]
    }

    /// Whether they are neighbours on one surface.
    #[inline(always)]
    fn is_kin(&self, other: &Self) -> bool {
        let (Party { patches, pose, rest, .. }, [first, second]) =
            (self.party, [self, other].map(|at| at.point(0) as usize));
        let is_among = |lists: &Groups| lists.of(self.numbers.1 as u32).contains(&(other.numbers.1 as u32));
        let squared = |points: &[DVec3]| points[first].distance_squared(points[second]);
        is_among(&patches.neighbours)
            || (is_among(&patches.next_neighbours)
                && !(self.patch.has_rim && other.patch.has_rim)
                && squared(&pose.points) > UNFOLDED * UNFOLDED * squared(&rest.points))
    }

    /// Bits for the triangles of a neighbour, or of any patch of the same solid, that are folded towards this patch.
    #[inline(always)]
    fn folded<S: Simd>(&self, simd: S, other: &Self) -> u16 {
        let (first, second) = (self.extent, other.extent);
        let ([a, b], [c, d], between) = (first.cone, second.cone, first.normal.dot(second.normal));
        if a.min(c) == -1.0 {
            return u16::MAX;
        }
        let (cosine, sine) = (a * c - b * d, b * c + a * d);
        let widest = between * cosine - (1.0 - between * between).max(0.0).sqrt() * sine;
        if a.min(c) > 0.0 && between + cosine > 0.0 && widest > FOLDED[0] {
            return 0;
        }
        let normals = Wide3::load(simd, second.faces.normals());
        let mut least = normals.dot(splat(simd, lane_of(first.faces.normals(), 0)));
        for lane in 1..self.patch.triangles.len() {
            least = least.min(normals.dot(splat(simd, lane_of(first.faces.normals(), lane))));
        }
        if least.simd_lt(FOLDED[0]).any_true() { least.simd_lt(FOLDED[1]).to_bitmask() as u16 } else { 0 }
    }
}

pub(super) struct Pair<'a> {
    pub own: Piece<'a>,
    pub other: Piece<'a>,
    /// How near they may come in the interval without and with the other's travel, which is the third.
    pub berth: f32,
    pub reach: f32,
    pub travel: Vec3A,
    /// Bits for the other's triangles that are within reach, and for those that may pass through the patch.
    pub triangles: u16,
    pub crossing: u16,
    /// Bits for the other's edges and own points that are within reach.
    pub edges: u32,
    pub points: u16,
    /// For each of the other's points: bits for the patch's points that it is one with, and for its edges that end there.
    pub same: [u16; LANES],
    pub ends: [u32; LANES],
}

/// Bits for the elements, given as bits for their points, that are not wholly beyond any of the sides.
#[inline(always)]
fn within<S: Simd>(simd: S, elements: &[u16; LANES], sides: &[u16]) -> u16 {
    let elements = u16x16::from_slice(simd, elements);
    let mut least = elements;
    for side in sides {
        least = least.min(elements & !side);
    }
    !least.simd_eq(0).to_bitmask() as u16
}

impl<'a> Pair<'a> {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, own: Piece<'a>, other: Piece<'a>, margin: f32) -> Option<Self> {
        let (first, second, is_self) = (own.extent, other.extent, own.numbers.0 == other.numbers.0);
        let are_kin = is_self && own.is_kin(&other);
        let folded = if are_kin || (is_self && own.party.is_one_sided) { own.folded(simd, &other) } else { u16::MAX };
        if folded == 0 {
            return None;
        }
        let fatness = first.fatness[usize::from(is_self)] + second.fatness[usize::from(is_self)];
        let (travel, berth) = (
            second.travel - first.travel,
            fatness
                + margin
                + SPREAD * (first.spread + second.spread)
                + UNFORESEEN * (first.unforeseen + second.unforeseen),
        );
        let sides = first.beyond(simd, &second.points, travel, berth);
        let Patch { triangle_bits, edge_bits, .. } = other.patch;
        let triangles = within(simd, triangle_bits, &sides) & folded;
        if triangles == 0 || second.beyond(simd, &first.points, -travel, berth).contains(&u16::MAX) {
            return None;
        }
        let used = set_bits(triangles.into()).fold(0, |used, lane| used | triangle_bits[lane as usize % LANES]);
        let mut edges = 0;
        for (bits, shift) in edge_bits.iter().zip([0, LANES]) {
            edges |= u32::from(within(simd, bits, &sides) & within(simd, bits, &[!used])) << shift;
        }
        let mut pair = Self {
            own,
            other,
            berth,
            reach: berth + travel.length(),
            travel,
            triangles,
            crossing: within(simd, triangle_bits, &first.beyond(simd, &second.points, Vec3A::ZERO, 0.0)),
            edges,
            points: sides.iter().fold(other.patch.own, |points, side| points & !side),
            same: [0; LANES],
            ends: [0; LANES],
        };
        if is_self && (are_kin || own.party.hull.is_some_and(|hull| !hull.seams.is_empty())) {
            let seams = own.patch.points.map(|point| own.party.seam(point));
            let seams = fearless_simd::u32x16::from_slice(simd, &seams);
            let edges =
                [u16x16::from_slice(simd, &own.patch.edge_bits[0]), u16x16::from_slice(simd, &own.patch.edge_bits[1])];
            for ((same, ends), &point) in pair.same.iter_mut().zip(&mut pair.ends).zip(&other.patch.points) {
                *same = seams.simd_eq(own.party.seam(point)).to_bitmask() as u16;
                let free = [(edges[0] & *same).simd_eq(0).to_bitmask(), (edges[1] & *same).simd_eq(0).to_bitmask()];
                *ends = !(free[0] | free[1] << LANES) as u32;
            }
        }
        Some(pair)
    }

    /// Bits for the patch's edges that have no end among these points of the other.
    #[inline(always)]
    pub fn free_edges<const N: usize>(&self, lanes: [u8; N]) -> u64 {
        let all = (1u64 << self.own.patch.edges.len()) - 1;
        lanes.iter().fold(all, |free, &lane| free & !u64::from(self.ends[usize::from(lane) % LANES]))
    }
}
