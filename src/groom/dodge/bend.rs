//! Bends one curve, segment by segment.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};

use super::segment::Nearby;
use super::turn::{Floor, Turn};
use crate::geometry::{Pose, bounds};
use crate::params::DodgeSettings;

/// How far bent hair stays off the skin, as a share of the threshold.
const SKIN_CLEARANCE: f64 = 0.1;

pub(super) struct Scene<'a> {
    pub settings: &'a DodgeSettings,
    pub collider: Arc<Pose>,
    pub clearance: f64,
    pub skin: Option<Arc<Pose>>,
}

/// What one curve's segments hand on, and memory for all curves to use.
#[derive(Default)]
pub(super) struct Work {
    nearby: Vec<Nearby>,
    /// The skin's triangle under the last segment that asked.
    skin_triangle: Option<u32>,
}

impl Scene<'_> {
    pub fn is_near(&self, points: &[DVec3]) -> bool {
        let (low, high) = bounds(points.iter().copied());
        self.collider.triangles_near(low - self.clearance, high + self.clearance).next().is_some()
    }

    /// `curve` comes in as the shape to aim for, and leaves with the lengths of `input`. Returns whether it is clear.
    pub fn bend(&self, input: &[DVec3], curve: &mut [DVec3], work: &mut Work) -> bool {
        let (mut is_clear, mut bent_by, mut aim_start) = (true, DQuat::IDENTITY, curve[0]);
        work.skin_triangle = None;
        for tip in 1..curve.len() {
            let (start, aim) = (curve[tip - 1], curve[tip]);
            let straight = (aim - std::mem::replace(&mut aim_start, aim)).normalize_or_zero();
            let (length, is_unmoved) =
                (input[tip].distance(input[tip - 1]), start == input[tip - 1] && aim == input[tip]);
            if is_unmoved && (length == 0.0 || !self.is_near(&[start, aim])) {
                continue;
            }
            if length == 0.0 || straight == DVec3::ZERO {
                curve[tip] = start + (input[tip] - input[tip - 1]);
                continue;
            }
            let back = (aim - start).normalize_or(straight);
            let wanted = back.lerp(bent_by * straight, self.settings.projection).normalize_or(straight);
            let (clearance, starts_clear) = self.gather(start, length, &mut work.nearby);
            let is_blocked = work.nearby.iter().any(|triangle| triangle.blocks(wanted.as_vec3(), clearance));
            is_clear &= starts_clear;
            if tip < self.settings.dead_zone || (is_unmoved && !is_blocked) {
                is_clear &= !is_blocked;
                continue;
            }
            let floor = self.floor(start, length, input[tip], &mut work.skin_triangle);
            let step = self.settings.step_angle as f32;
            let turn = Turn {
                start,
                length,
                wanted: wanted.as_vec3(),
                step,
                nearby: &work.nearby,
                clearance,
                floor: floor.as_ref(),
            };
            let (direction, is_free) = free_direction(&turn);
            let direction = if direction == turn.wanted { wanted } else { direction.as_dvec3().normalize() };
            is_clear &= is_free;
            curve[tip] = start + direction * length;
            bent_by = DQuat::from_rotation_arc(straight, direction);
        }
        is_clear
    }

    /// Collects the triangles that a segment could touch, nearest first. Returns the clearance that it can keep, in
    /// its lengths, and whether that is all of it. A segment that starts inside gets none, so that it can come out.
    fn gather(&self, start: DVec3, length: f64, nearby: &mut Vec<Nearby>) -> (f32, bool) {
        let (reach, full, scale) = (length + self.clearance, (self.clearance / length) as f32, length.recip());
        let local = |triangle| {
            Nearby::new(triangle, self.collider.corners(triangle).map(|corner| ((corner - start) * scale).as_vec3()))
        };
        nearby.clear();
        nearby.extend(
            self.collider
                .triangles_near(start - reach, start + reach)
                .map(local)
                .filter(|near| near.distance < 1.0 + full),
        );
        nearby.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.triangle.cmp(&b.triangle)));
        let Some(&Nearby { triangle, distance, .. }) = nearby.first() else { return (full, true) };
        if self.collider.surface.is_closed
            && self.collider.elevation(self.collider.walk(triangle, start), start, 0.0).1 < 0.0
        {
            nearby.clear();
            return (0.0, false);
        }
        // The segment before ended just at the clearance, so a little less is asked of its neighbour's start.
        (full.min(0.9999 * distance), distance >= 0.99 * full)
    }

    /// Hair that was groomed into the skin may stay as deep as it was.
    fn floor(&self, start: DVec3, length: f64, input_tip: DVec3, triangle: &mut Option<u32>) -> Option<Floor<'_>> {
        let (skin, reach) = (self.skin.as_deref()?, length + self.clearance);
        let is_near = |at: &_| skin.position(*at).distance(start) < reach;
        let under =
            triangle.map(|last| skin.walk(last, start)).filter(is_near).or_else(|| skin.closest_within(start, reach));
        *triangle = under.map(|at| at.triangle);
        let floor =
            Floor { skin, triangle: (*triangle)?, least_height: (SKIN_CLEARANCE * self.settings.threshold) as f32 };
        Some(Floor { least_height: floor.least_height.min(floor.elevation(input_tip).1), ..floor })
    }
}

/// The direction that a segment takes, and whether that is free.
fn free_direction(turn: &Turn) -> (Vec3, bool) {
    // The skin is seldom in the way, so it is asked about the answer first and about every try only if need be.
    let past_collider = Turn { floor: None, ..*turn }.least();
    let found = past_collider
        .and_then(|direction| if turn.under_skin(direction).is_none() { Some(direction) } else { turn.least() });
    // With no way out, the skin wins: hair in a strap shows less than hair in the body.
    (found.or_else(|| Turn { nearby: &[], ..*turn }.least()).unwrap_or(turn.wanted), found.is_some())
}
