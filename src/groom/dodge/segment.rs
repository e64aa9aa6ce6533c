//! Whether a segment that starts at the origin keeps its distance from a triangle.

use glam::Vec3;
use parry3d::query::details::closest_points_segment_segment_with_locations_nD as closest_on_segments;
use parry3d::query::{PointQuery, Ray, RayCast};
use parry3d::shape::Triangle;

/// A triangle near the start of a segment, relative to that start, in lengths of the segment.
pub(super) struct Nearby {
    triangle: Triangle,
    normal: Vec3,
    /// Its closest point to the start.
    pub closest: Vec3,
}

impl Nearby {
    pub fn new([a, b, c]: [Vec3; 3]) -> Self {
        let triangle = Triangle::new(a, b, c);
        let closest = triangle.project_local_point(Vec3::ZERO, true).point;
        Self {
            triangle,
            normal: (b - a).cross(c - a).normalize_or_zero(),
            closest: if closest.is_finite() { closest } else { a },
        }
    }

    /// `clearance` is at most the distance of the start.
    pub fn blocks(&self, tip: Vec3, clearance: f32) -> bool {
        // The triangle lies beyond the plane through its closest point, and within its own plane.
        let distance = self.closest.length();
        let heights = [Vec3::ZERO, tip].map(|end| self.normal.dot(end - self.triangle.a));
        if tip.dot(self.closest) <= (distance - clearance) * distance
            || heights[0].min(heights[1]) >= clearance
            || heights[0].max(heights[1]) <= -clearance
        {
            return false;
        }
        let is_close = |edge: &parry3d::shape::Segment| {
            let (along, on_edge) = closest_on_segments((&Vec3::ZERO, &tip), (&edge.a, &edge.b));
            (tip * along.barycentric_coordinates()[1]).distance(edge.point_at(&on_edge)) < clearance
        };
        self.triangle.distance_to_local_point(tip, true) < clearance
            || self.triangle.intersects_local_ray(&Ray::new(Vec3::ZERO, tip), 1.0)
            || self.triangle.edges().iter().any(is_close)
    }
}
