//! Whether a segment that starts at the origin keeps its distance from a triangle.

use glam::Vec3;
use parry3d::query::details::closest_points_segment_segment_with_locations_nD as closest_on_segments;

use crate::geometry::closest_to_origin;

/// A triangle near the start of a segment, relative to that start, in lengths of the segment.
#[derive(Clone, Copy)]
pub(super) struct Nearby {
    pub triangle: u32,
    corners: [Vec3; 3],
    normal: Vec3,
    /// Its closest point to the start, and the distance of that.
    pub closest: Vec3,
    pub distance: f32,
}

impl Nearby {
    #[inline]
    pub fn new(triangle: u32, corners: [Vec3; 3]) -> Self {
        let ([a, b, c], (_, closest)) = (corners, closest_to_origin(corners));
        Self {
            triangle,
            corners,
            normal: (b - a).cross(c - a).normalize_or_zero(),
            closest,
            distance: closest.length(),
        }
    }

    /// `clearance` is at most the distance of the start.
    #[inline]
    pub fn blocks(&self, tip: Vec3, clearance: f32) -> bool {
        // The triangle lies beyond the plane through its closest point.
        tip.dot(self.closest) > (self.distance - clearance) * self.distance && self.is_within(tip, clearance)
    }

    fn is_within(&self, tip: Vec3, clearance: f32) -> bool {
        let [start_height, tip_height] = [Vec3::ZERO, tip].map(|end| self.normal.dot(end - self.corners[0]));
        if start_height.min(tip_height) >= clearance || start_height.max(tip_height) <= -clearance {
            return false;
        }
        let from = |point: Vec3| closest_to_origin(self.corners.map(|corner| corner - point)).1;
        let from_tip = from(tip);
        // The same plane, seen from the tip.
        let tip_distance = from_tip.length();
        if tip_distance < clearance || -tip.dot(from_tip) <= (tip_distance - clearance) * tip_distance {
            return tip_distance < clearance;
        }
        let crosses = || {
            start_height * tip_height < 0.0
                && from(tip * (start_height / (start_height - tip_height))).length() < clearance
        };
        let is_close = |edge: usize| {
            let (a, b) = (self.corners[edge], self.corners[(edge + 1) % 3]);
            let (along, on_edge) = closest_on_segments((&Vec3::ZERO, &tip), (&a, &b));
            (tip * along.barycentric_coordinates()[1]).distance(a.lerp(b, on_edge.barycentric_coordinates()[1]))
                < clearance
        };
        crosses() || (0..3).any(is_close)
    }
}
