//! The least turn that frees one segment.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, Quat, Vec3};

use super::segment::Nearby;
use crate::geometry::Pose;

/// Halvings of the last step. They make the turn change smoothly as the collider moves.
const BISECTIONS: usize = 8;
/// Sides to try when turning straight away from the collider fails.
const SIDES: usize = 8;

/// The skin near one segment, and the height over it that the segment's tip must keep.
pub(super) struct Floor<'a> {
    pub skin: &'a Pose,
    pub triangle: u32,
    pub least_height: f32,
}

impl Floor<'_> {
    pub fn elevation(&self, point: DVec3) -> (Vec3, f32) {
        self.skin.elevation(self.skin.walk(self.triangle, point), point, 0.01 * self.least_height.abs())
    }
}

/// One segment among its obstacles.
#[derive(Clone, Copy)]
pub(super) struct Turn<'a> {
    pub start: DVec3,
    pub length: f64,
    pub wanted: Vec3,
    /// In radians.
    pub step: f32,
    pub nearby: &'a [Nearby],
    /// In lengths of the segment.
    pub clearance: f32,
    pub floor: Option<&'a Floor<'a>>,
}

impl Turn<'_> {
    /// The skin's normal, if the tip would be too low over it.
    pub fn under_skin(&self, direction: Vec3) -> Option<Vec3> {
        let floor = self.floor?;
        let (normal, height) = floor.elevation(self.start + direction.as_dvec3() * self.length);
        (height < floor.least_height).then_some(normal)
    }

    fn blocker(&self, direction: Vec3) -> Option<&Nearby> {
        self.nearby.iter().find(|triangle| triangle.blocks(direction, self.clearance))
    }

    /// The free direction nearest to the wanted one, if one is found. `nearby` is sorted by distance.
    pub fn least(&self) -> Option<Vec3> {
        let wanted = self.wanted;
        let Some(away) = self.blocker(wanted).map(|triangle| -triangle.closest).or_else(|| self.under_skin(wanted))
        else {
            return Some(wanted);
        };
        // Rejecting twice keeps `side` square to `wanted` even when the hair meets the collider head on.
        let side = away.normalize_or_zero().reject_from_normalized(wanted).reject_from_normalized(wanted);
        let side = if side.length() > 1e-5 { side.normalize() } else { wanted.any_orthonormal_vector() };
        let other_sides =
            (1..SIDES).map(|index| Quat::from_axis_angle(wanted, TAU * index as f32 / SIDES as f32) * side);
        let best = self
            .sweep(side)
            .or_else(|| other_sides.filter_map(|side| self.sweep(side)).min_by(|a, b| a.0.total_cmp(&b.0)));
        best.map(|(_, direction)| direction)
    }

    /// The first free angle towards `side`, and its direction.
    fn sweep(&self, side: Vec3) -> Option<(f32, Vec3)> {
        // What blocked the last try most likely blocks the next.
        let mut last: Option<&Nearby> = None;
        let mut is_free = |direction: Vec3| {
            if last.is_some_and(|triangle| triangle.blocks(direction, self.clearance)) {
                return false;
            }
            let blocker = self.blocker(direction);
            last = blocker.or(last);
            blocker.is_none() && self.under_skin(direction).is_none()
        };
        let turned = |angle: f32| (angle, self.wanted * angle.cos() + side * angle.sin());
        let mut free = (1..=(PI / self.step) as u32)
            .map(|steps| turned(steps as f32 * self.step))
            .find(|&(_, direction)| is_free(direction))?;
        let mut blocked = turned(free.0 - self.step);
        for _ in 0..BISECTIONS {
            let middle = (0.5 * (free.0 + blocked.0), (free.1 + blocked.1).normalize());
            *(if is_free(middle.1) { &mut free } else { &mut blocked }) = middle;
        }
        Some(free)
    }
}
