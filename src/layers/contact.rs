//! Keeps a point of a layer's surface out of the simulation's colliders, without friction.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use crate::geometry::{Collider, Pose};
use crate::solver::{Model, Stencil, Target};

/// How fast a point that starts inside is moved out, in metres a second. Any faster would launch it.
const RECOVERY_SPEED: f64 = 0.1;

/// One collider over one interval.
pub(super) struct Obstacle<'a> {
    collider: &'a Collider,
    poses: [Arc<Pose>; 2],
    /// The furthest that any of its points moves.
    travel: f64,
    recovery: f64,
}

impl<'a> Obstacle<'a> {
    pub fn new(collider: &'a Collider, poses: [Arc<Pose>; 2], seconds: f64) -> Self {
        let travel = poses[0].largest_travel(&poses[1]);
        Self { collider, poses, travel, recovery: RECOVERY_SPEED * seconds / collider.context.meters_per_unit }
    }
}

/// Contacts that share nodes gain energy if they are exact, so they are springs that ring once in about three of
/// the substeps that the material needs, `rate` a second.
pub(super) fn stiffness(model: &Model, probe: &Stencil, rate: f64) -> f32 {
    if probe.nodes().len() == 1 { f32::INFINITY } else { (4.0 * rate * rate / model.inverse_mass_of(probe)) as f32 }
}

/// The plane of the nearest obstacle that a point could reach if it moves by at most `range`.
/// The point comes with the normal of its last such plane, or zero.
pub(super) fn target(
    obstacles: &[Obstacle],
    (point, last_normal): (DVec3, Vec3),
    range: f64,
    element_size: f64,
    push: f32,
) -> Target {
    let mut nearest = (f64::INFINITY, Target { start: point, ..Target::default() });
    for Obstacle { collider, poses: [before, after], travel, recovery } in obstacles {
        let Some(foot) = before.closest_within(point, collider.outer_fatness + range + travel + element_size) else {
            continue;
        };
        let (mut normal, mut height) = before.elevation(foot, point, (1e-3 * element_size) as f32);
        // An open surface has no inside. A point stays on the side that it came from, even while it presses through.
        let is_pressing = f64::from(height.abs()) < 0.5 * element_size && last_normal != Vec3::ZERO;
        let is_behind =
            if is_pressing { normal.dot(last_normal) < 0.0 } else { f64::from(height) < -1e-4 * element_size };
        if is_behind && !before.surface.is_closed {
            (normal, height) = (-normal, -height);
        }
        let gap = f64::from(height) - collider.outer_fatness;
        if gap < nearest.0 {
            let start = point - normal.as_dvec3() * gap.max(0.0);
            let travel =
                after.position(foot) - before.position(foot) + normal.as_dvec3() * (-gap).clamp(0.0, *recovery);
            nearest = (gap, Target { start, travel: travel.as_vec3(), normal, push, ..Target::default() });
        }
    }
    nearest.1
}
