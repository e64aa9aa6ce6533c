//! Bends one curve: each segment takes the least turn that clears it.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DQuat, DVec3, Quat, Vec3};

use super::segment::Nearby;
use crate::geometry::{Pose, bounds};
use crate::params::DodgeSettings;

/// Halvings of the last step. They make the turn change smoothly as the collider moves.
const BISECTIONS: usize = 8;
/// Sides to try when turning straight away from the collider fails.
const SIDES: usize = 8;
/// How far bent hair stays off the skin, as a share of the threshold.
const SKIN_CLEARANCE: f64 = 0.1;

pub(super) struct Scene<'a> {
    pub settings: &'a DodgeSettings,
    pub collider: Arc<Pose>,
    pub clearance: f64,
    pub skin: Option<Arc<Pose>>,
}

/// The skin near one segment, and the height over it that the segment's tip must keep.
struct Floor<'a> {
    skin: &'a Pose,
    triangle: u32,
    least_height: f32,
}

impl Floor<'_> {
    fn elevation(&self, point: DVec3) -> (Vec3, f32) {
        self.skin.elevation(self.skin.walk(self.triangle, point), point, 0.01 * self.least_height.abs())
    }
}

impl Scene<'_> {
    pub fn is_near(&self, curve: &[DVec3]) -> bool {
        let (low, high) = bounds(curve.iter().copied());
        self.collider.triangles_near(low - self.clearance, high + self.clearance).next().is_some()
    }

    /// `curve` comes in as the shape to aim for, and leaves with the lengths of `input`. Returns whether it is clear.
    pub fn bend(&self, input: &[DVec3], curve: &mut [DVec3], nearby: &mut Vec<Nearby>) -> bool {
        let (mut is_clear, mut turn) = (true, DQuat::IDENTITY);
        let mut aim_start = curve[0];
        for tip in 1..curve.len() {
            let (start, aim) = (curve[tip - 1], curve[tip]);
            let (length, straight) = (
                input[tip].distance(input[tip - 1]),
                (aim - std::mem::replace(&mut aim_start, aim)).normalize_or_zero(),
            );
            let is_unmoved = start == input[tip - 1] && aim == input[tip];
            if length == 0.0 || straight == DVec3::ZERO {
                curve[tip] = start + (input[tip] - input[tip - 1]);
                continue;
            }
            let back = (aim - start).normalize_or(straight);
            let wanted = back.lerp(turn * straight, self.settings.projection).normalize_or(straight);
            let (clearance, starts_clear) = self.gather(start, length, nearby);
            let is_blocked = nearby.iter().any(|triangle| triangle.blocks(wanted.as_vec3(), clearance));
            is_clear &= starts_clear;
            if tip < self.settings.dead_zone || (is_unmoved && !is_blocked) {
                is_clear &= !is_blocked;
                continue;
            }
            let floor = self.floor(start, length, input[tip]);
            let found = self.least_turn(start, length, wanted.as_vec3(), clearance, nearby, floor.as_ref());
            // With no way out, the skin wins: hair in a strap shows less than hair in the body.
            let direction =
                found.or_else(|| self.least_turn(start, length, wanted.as_vec3(), clearance, &[], floor.as_ref()));
            let direction = direction.map_or(wanted, |direction| direction.as_dvec3().normalize());
            is_clear &= found.is_some();
            curve[tip] = start + direction * length;
            turn = DQuat::from_rotation_arc(straight, direction);
        }
        is_clear
    }

    /// Collects the triangles that a segment could touch. Returns the clearance that it can keep, in its lengths,
    /// and whether that is all of it. A segment that starts inside gets no triangles, so that it can come out.
    fn gather(&self, start: DVec3, length: f64, nearby: &mut Vec<Nearby>) -> (f32, bool) {
        let (reach, full) = (length + self.clearance, (self.clearance / length) as f32);
        let mut closest = (f32::INFINITY, 0);
        nearby.clear();
        for triangle in self.collider.triangles_near(start - reach, start + reach) {
            let candidate =
                Nearby::new(self.collider.corners(triangle).map(|corner| ((corner - start) / length).as_vec3()));
            let distance = candidate.closest.length();
            if distance < 1.0 + full {
                closest = if distance < closest.0 { (distance, triangle) } else { closest };
                nearby.push(candidate);
            }
        }
        let is_inside = || self.collider.elevation(self.collider.walk(closest.1, start), start, 0.0).1 < 0.0;
        if !nearby.is_empty() && self.collider.surface.is_closed && is_inside() {
            nearby.clear();
            return (0.0, false);
        }
        // The segment before ended just at the clearance, so a little less is asked of its neighbour's start.
        (full.min(0.9999 * closest.0), closest.0 >= 0.99 * full)
    }

    /// Hair that was groomed into the skin may stay as deep as it was.
    fn floor(&self, start: DVec3, length: f64, input_tip: DVec3) -> Option<Floor<'_>> {
        let skin = self.skin.as_deref()?;
        let triangle = skin.closest_within(start, length + self.clearance)?.triangle;
        let mut floor = Floor { skin, triangle, least_height: (SKIN_CLEARANCE * self.settings.threshold) as f32 };
        floor.least_height = floor.least_height.min(floor.elevation(input_tip).1);
        Some(floor)
    }

    fn least_turn(
        &self,
        start: DVec3,
        length: f64,
        wanted: Vec3,
        clearance: f32,
        nearby: &[Nearby],
        floor: Option<&Floor>,
    ) -> Option<Vec3> {
        let under_skin = |direction: Vec3| {
            let (normal, height) = floor?.elevation(start + direction.as_dvec3() * length);
            (height < floor?.least_height).then_some(normal)
        };
        let blocking = nearby.iter().filter(|triangle| triangle.blocks(wanted, clearance));
        let nearest =
            blocking.map(|triangle| triangle.closest).min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let Some(away) = nearest.map(|closest| -closest).or_else(|| under_skin(wanted)) else { return Some(wanted) };
        let is_free = |direction: Vec3| {
            !nearby.iter().any(|triangle| triangle.blocks(direction, clearance)) && under_skin(direction).is_none()
        };

        let step = self.settings.step_angle as f32;
        let sweep = |side: Vec3| {
            let turned = |angle: f32| wanted * angle.cos() + side * angle.sin();
            let mut free =
                (1..=(PI / step) as u32).map(|steps| steps as f32 * step).find(|&angle| is_free(turned(angle)))?;
            let mut blocked = free - step;
            for _ in 0..BISECTIONS {
                let middle = 0.5 * (free + blocked);
                *(if is_free(turned(middle)) { &mut free } else { &mut blocked }) = middle;
            }
            Some((free, turned(free)))
        };
        // Two cross products keep `side` square to `wanted` even when the hair meets the collider head on.
        let side = wanted.cross(away.normalize_or_zero()).cross(wanted).reject_from_normalized(wanted);
        let side = if side.length() > 1e-5 { side.normalize() } else { wanted.any_orthonormal_vector() };
        let other_sides =
            (1..SIDES).map(|index| Quat::from_axis_angle(wanted, TAU * index as f32 / SIDES as f32) * side);
        sweep(side)
            .or_else(|| other_sides.filter_map(sweep).min_by(|a, b| a.0.total_cmp(&b.0)))
            .map(|(_, direction)| direction)
    }
}
