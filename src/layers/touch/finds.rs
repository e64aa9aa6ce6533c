//! What a search passes from stage to stage.

use glam::{DVec3, Vec3A};
use serde::{Deserialize, Serialize};

use super::memory::Recall;
use super::party::Party;
use crate::geometry::{SurfacePoint, point_on};
use crate::solver::Touch;

/// The share of the fatness by which edges and faces may come nearer than points. Most then need no plane of their own.
pub(super) const SAG: f32 = 0.2;

/// The share of the travel of two surfaces along each other that may turn towards each other.
pub(super) const VEER: f32 = 0.25;

/// Lengths that follow from the interval.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// How far two surfaces may close beyond their headings: a subject and a collider, and two subjects.
    pub surprise: [f32; 2],
    /// How far a point that is too deep is moved out.
    pub recovery: f32,
    /// The Earth's, in working units.
    pub gravity: f32,
}

/// A part of a patch, by its number there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Feature {
    Point(u8),
    Edge(u8),
    Face(u8),
}

impl Default for Feature {
    fn default() -> Self {
        Self::Point(0)
    }
}

/// A place on a surface, as a weighted sum of its points.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub party: u32,
    pub points: [u32; 3],
    pub weights: [f32; 3],
}

impl Side {
    /// With these weights of the second and third point.
    pub fn new(party: usize, points: [u32; 3], [u, v]: [f32; 2]) -> Self {
        Self { party: party as u32, points, weights: [1.0 - u - v, u, v] }
    }

    pub fn terms(&self) -> impl Iterator<Item = (u32, f32)> {
        self.points.into_iter().zip(self.weights).filter(|(_, weight)| weight.abs() > 1e-5)
    }

    #[inline]
    pub fn blend<T>(&self, value: impl Fn(usize) -> T) -> T
    where
        T: std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>,
    {
        let [a, b, c] = self.points.map(|point| value(point as usize));
        a * self.weights[0] + b * self.weights[1] + c * self.weights[2]
    }

    #[inline]
    pub fn position(&self, points: &[DVec3]) -> DVec3 {
        point_on(self.points.map(|point| points[point as usize]), [self.weights[1], self.weights[2]])
    }

    /// Its normal, if its surface has only one side, and else zero.
    pub fn outwards(&self, parties: &[Party]) -> Vec3A {
        let party = &parties[self.party as usize];
        if !party.is_one_sided {
            return Vec3A::ZERO;
        }
        let normals = party.pose.normals();
        self.blend(|point| Vec3A::from(normals[point])).normalize_or_zero()
    }
}

/// A feature of the patch in hand that is near another surface.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub feature: Feature,
    /// Of its second and third corner.
    pub weights: [f32; 2],
    pub other: Side,
    /// The other's triangle, or its first point.
    pub element: u32,
    /// From the other to the feature, and its length.
    pub offset: Vec3A,
    pub distance: f32,
    /// The unit normal of the face, or of both edges, that the offset runs along. It is zero at a rim or a corner.
    pub across: Vec3A,
}

impl Hit {
    /// Of a point's hit, on the other surface.
    pub fn place(&self) -> SurfacePoint {
        SurfacePoint { triangle: self.element, weights: [self.other.weights[1], self.other.weights[2]] }
    }
}

/// An edge of the patch in hand that passes through a triangle.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub edge: u8,
    pub along: f32,
    pub other: Side,
    pub normal: Vec3A,
}

#[derive(Default)]
pub(super) struct Finds {
    pub hits: Vec<Hit>,
    pub crossings: Vec<Crossing>,
    keys: Vec<u64>,
    unsorted: Vec<Hit>,
}

impl Finds {
    /// Sorts the hits by feature, and then by distance. Sorting keys is quicker than moving hits.
    pub fn sort(&mut self) {
        let key = |(hit, index): (&Hit, u64)| {
            let feature = match hit.feature {
                Feature::Point(lane) => lane,
                Feature::Edge(edge) => 32 + edge,
                Feature::Face(face) => 64 + face,
            };
            u64::from(feature) << 56 | u64::from(hit.distance.to_bits() >> 7) << 32 | index
        };
        self.keys.clear();
        self.keys.extend(self.hits.iter().zip(0..).map(key));
        self.keys.sort_unstable();
        std::mem::swap(&mut self.hits, &mut self.unsorted);
        self.hits.clear();
        self.hits.extend(self.keys.iter().map(|&key| self.unsorted[key as u32 as usize]));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Certainty {
    /// Its side follows from where two sheets are now, which is wrong where they cross.
    Seen,
    /// It takes a sheet back through another, which is wrong unless they cross.
    Through,
    /// By an inside, or by a collider that it has been on this side of.
    Known,
    /// It pulls a crossing of two sheets apart.
    Untangling,
}

/// A contact between two places, of which the first is on a subject.
pub(super) struct Meeting {
    pub sides: [Side; 2],
    pub touch: Touch,
    pub recall: Recall,
    /// The contact may be through the polygons once its gap is minus this.
    pub clearance: f32,
    pub certainty: Certainty,
}
