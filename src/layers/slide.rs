//! Sliding: a point is held to a plane that stands for its support, and the plane follows the point over the surface.
//!
//! The plane lives in the frame of the point's goal, so it turns with the support at once. It changes slowly and only
//! when it is clearly wrong, because a plane that jumps to each new answer makes a point in a crease chatter.

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::course::Place;
use super::substeps::Division;
use crate::geometry::{Pose, SurfacePoint};

/// How fast a plane approaches a new one, in 1/s.
const RATE: f64 = 24.0;
/// Lengths here are in elements.
/// This close to its goal a point keeps its rest plane, and from twice as far it looks anew.
const HOME: f32 = 0.25;
/// The error in height that is left alone.
const TOLERANCE: f32 = 0.1;
/// This close to the surface, normals count for more than the direction to the point.
const BLEND: f32 = 0.4;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Plane {
    pub normal: Vec3,
    /// Its height over the goal.
    pub lift: f32,
}

impl Plane {
    /// The height over the plane of a point at this offset from the goal.
    fn excess(&self, offset: Vec3) -> f32 {
        self.normal.dot(offset) - self.lift
    }

    /// The plane that is the share `share` of the way to `other`, as seen from a point at `offset`.
    fn towards(&self, other: &Self, share: f32, offset: Vec3) -> Self {
        let normal = self.normal.lerp(other.normal, share).normalize_or(other.normal);
        let excess = self.excess(offset) + (other.excess(offset) - self.excess(offset)) * share;
        Self { normal, lift: normal.dot(offset) - excess }
    }
}

/// How a spring whose far end creeps after the point loses its stretch over an interval. These are the exact
/// integrals for a point at a steady speed, so the length of the interval does not change the sliding.
#[derive(Clone, Copy, Default)]
pub(super) struct Creep {
    /// The share of the stretch that is left at the end, and on average.
    left: f32,
    mean: f32,
    /// The same average for stretch that is added during the interval.
    fresh: f32,
}

impl Creep {
    /// `lag` is the share of the stretch that is left after 1/24 s.
    #[inline]
    pub fn new(lag: f32, division: Division) -> Self {
        if lag <= 0.0 {
            return Self::default();
        }
        let decay = -f64::from(lag).ln() * 24.0 * division.seconds;
        if decay < 1e-6 {
            return Self { left: 1.0, mean: 1.0, fresh: 1.0 };
        }
        let mean = -(-decay).exp_m1() / decay;
        // Forces act at the ends of the substeps, which lie half of one past the middle of the interval on average.
        let late = f64::from(division.substeps).recip();
        let fresh = (2.0 * (1.0 - mean) / decay + late * mean * (-decay).exp()) / (1.0 + late);
        Self { left: (-decay).exp() as f32, mean: mean as f32, fresh: fresh as f32 }
    }
}

/// What a sliding point remembers.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Slide {
    pub plane: Plane,
    /// How far it gives way to a collision, from 0 to 1.
    pub squeeze: f32,
    /// The sign of the plane's last correction.
    last_turn: f32,
    /// How often its corrections have reversed near one offset, and that offset.
    reversals: f32,
    reversed_at: Vec3,
    /// Where the point was at the start of the last interval, and how far it then was from where it clings.
    offset: Vec3,
    stretch: Vec3,
}

impl Slide {
    pub fn is_finite(&self) -> bool {
        let vectors = self.plane.normal + self.reversed_at + self.offset + self.stretch;
        (vectors + self.plane.lift + self.last_turn + self.reversals).is_finite() && (0.0..=1.0).contains(&self.squeeze)
    }

    /// Takes note of where the point has slid to in the last interval.
    #[inline]
    pub fn arrive(&mut self, offset: Vec3, creep: Creep) {
        self.stretch = self.stretch * creep.left + (offset - self.offset) * creep.mean;
        self.offset = offset;
    }

    /// For a unit stiffness, the spring towards the goal and the steady force that stand for the point's clinging
    /// over the next interval.
    #[inline]
    pub fn cling(&self, creep: Creep) -> (f32, Vec3) {
        let force = self.offset * creep.fresh - self.stretch * creep.mean;
        (creep.fresh, force - self.plane.normal * self.plane.normal.dot(force))
    }

    /// The share of an error, in tolerances, to correct. Each reversal widens the tolerance until the point has moved
    /// on by an element, so a point that is caught between two answers comes to rest. The way home is never barred.
    fn urgency(&mut self, error: f32, is_homeward: bool, offset: Vec3, element_size: f32) -> f32 {
        if offset.distance(self.reversed_at) > element_size {
            self.reversals = 0.0;
        }
        let tolerances = if is_homeward { 1.0 } else { 1.0 + self.reversals };
        let urgency = (error.abs() / tolerances - 1.0).clamp(0.0, 1.0);
        if urgency > 0.0 && std::mem::replace(&mut self.last_turn, error.signum()) == -error.signum() {
            (self.reversals, self.reversed_at) = (self.reversals + 1.0, offset);
        }
        urgency
    }
}

/// How a point lay on its support at rest.
#[derive(Clone, Copy)]
pub(super) struct Slider {
    at_rest: Plane,
    triangle: u32,
    height: f32,
    element_size: f32,
}

impl Slider {
    pub fn new(rest: &Pose, seat: SurfacePoint, point: DVec3, element_size: f32) -> Self {
        let (normal, height) = rest.elevation_towards(seat, point, rest.normal(seat), BLEND * element_size);
        Self {
            at_rest: Plane { normal: rest.frame(seat).transpose() * normal, lift: 0.0 },
            triangle: seat.triangle,
            height,
            element_size,
        }
    }

    pub fn start(&self) -> Slide {
        Slide { plane: self.at_rest, ..Slide::default() }
    }

    pub fn rest_normal(&self) -> Vec3 {
        self.at_rest.normal
    }

    /// The place on its support that a point has slid to.
    #[inline]
    pub fn foot(&self, support: &Pose, point: DVec3) -> SurfacePoint {
        // The walk starts from home each time, so that a wrong turn is not remembered.
        support.walk(self.triangle, point)
    }

    /// Moves the plane of a point that has arrived. `goal` is on `support`, and `share` is from [`share_of_interval`].
    #[inline]
    pub fn follow(&self, slide: &mut Slide, support: &Pose, goal: &Place, share: f32) {
        let Slide { plane, offset, .. } = *slide;
        let away = (offset.length() / (HOME * self.element_size) - 1.0).min(1.0);
        if away <= 0.0 {
            slide.reversals *= 1.0 - 0.1 * share;
            if plane != self.at_rest {
                slide.plane = plane.towards(&self.at_rest, share, offset);
            }
            return;
        }
        let (frame, point) = (goal.frame, goal.point + (goal.frame * offset).as_dvec3());
        let foot = self.foot(support, point);
        // Which side is outside is mostly remembered, since a crumpled support cannot tell.
        let outside = (frame * plane.normal + 0.5 * support.normal(foot)).normalize_or_zero();
        let (normal, elevation) = support.elevation_towards(foot, point, outside, BLEND * self.element_size);
        let normal = frame.inverse() * normal;
        // A point that has been thrown right round or through its support heads back by the rest plane.
        let away = away.min(2.0 + 2.5 * normal.dot(self.at_rest.normal)).max(1e-3);
        let found =
            self.at_rest.towards(&Plane { normal, lift: normal.dot(offset) - (elevation - self.height) }, away, offset);
        let error = (found.excess(offset) - plane.excess(offset)) / (TOLERANCE * self.element_size * away);
        let is_homeward = error * (self.at_rest.excess(offset) - plane.excess(offset)) > 0.0;
        slide.plane =
            plane.towards(&found, share * slide.urgency(error, is_homeward, offset, self.element_size), offset);
    }
}

/// The share of the way to a new plane that a plane moves in an interval of this length.
pub(super) fn share_of_interval(seconds: f64) -> f32 {
    (1.0 - (-RATE * seconds).exp()) as f32
}
