//! Sliding: a point is held to a plane that stands for its support, and the plane follows the point over the surface.
//!
//! The plane lives in the frame of the point's goal, so it turns with the support at once. It changes slowly and only
//! when it is clearly wrong, because a plane that jumps to each new answer makes a point in a crease chatter.

use glam::{DVec3, Mat3, Vec3};
use serde::{Deserialize, Serialize};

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

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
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

/// How a point lay on its support at rest.
#[derive(Clone, Copy)]
pub(super) struct Slider {
    pub at_rest: Plane,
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

    /// The next plane for `point`, whose goal is at `goal` with `frame`. `share` comes from [`share_of_interval`].
    #[inline]
    pub fn follow(
        &self,
        plane: Plane,
        support: &Pose,
        (goal, frame): (DVec3, Mat3),
        point: DVec3,
        share: f32,
    ) -> Plane {
        let offset = frame.transpose() * (point - goal).as_vec3();
        let away = (offset.length() / (HOME * self.element_size) - 1.0).min(1.0);
        if away <= 0.0 {
            return plane.towards(&self.at_rest, share, offset);
        }
        // Starting from home each time, no point can get stuck on the far side of a thin support.
        let foot = support.walk(self.triangle, point);
        // Which side is outside is mostly remembered, since a crumpled support cannot tell.
        let outside = (frame * plane.normal + 0.5 * support.normal(foot)).normalize_or_zero();
        let (normal, elevation) = support.elevation_towards(foot, point, outside, BLEND * self.element_size);
        let normal = frame.transpose() * normal;
        let found =
            self.at_rest.towards(&Plane { normal, lift: normal.dot(offset) - (elevation - self.height) }, away, offset);
        let error = (found.excess(offset) - plane.excess(offset)).abs() / (TOLERANCE * self.element_size * away);
        plane.towards(&found, share * (error - 1.0).clamp(0.0, 1.0), offset)
    }
}

/// The share of the way to a new plane that a plane moves in an interval of this length.
pub(super) fn share_of_interval(seconds: f64) -> f32 {
    (1.0 - (-RATE * seconds).exp()) as f32
}
