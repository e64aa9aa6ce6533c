//! A surface at one moment, and the places on it.

use std::sync::{Arc, OnceLock};

use glam::{DVec3, Mat3, Vec3};
use parry3d::query::PointQueryWithLocation;
use parry3d::shape::Triangle;

use super::tree::Tree;
use super::{Surface, area_vector};

/// A material point: it stays on its triangle as the surface deforms.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SurfacePoint {
    pub triangle: u32,
    /// Weights of the second and third corner.
    pub weights: [f32; 2],
}

/// A point near a surface that moves and turns with it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rider {
    pub seat: SurfacePoint,
    /// In the frame of the surface at `seat`.
    offset: Vec3,
}

/// Immutable, so that threads and saved states share it. Normals and the tree are made when first needed.
pub(crate) struct Pose {
    pub surface: Arc<Surface>,
    pub points: Vec<DVec3>,
    normals: OnceLock<Vec<Vec3>>,
    tree: OnceLock<Tree>,
}

impl Pose {
    pub fn new(surface: Arc<Surface>, points: Vec<DVec3>) -> Self {
        Self { surface, points, normals: OnceLock::new(), tree: OnceLock::new() }
    }

    pub(super) fn with_normals(surface: Arc<Surface>, points: Vec<DVec3>, normals: Vec<Vec3>) -> Self {
        Self { normals: normals.into(), ..Self::new(surface, points) }
    }

    /// The same surface with other points.
    pub fn moved(&self, points: Vec<DVec3>) -> Self {
        Self::new(self.surface.clone(), points)
    }

    /// Unit normals at the points, weighted by area.
    pub fn normals(&self) -> &[Vec3] {
        self.normals.get_or_init(|| {
            let mut sums = vec![Vec3::ZERO; self.points.len()];
            for &triangle in &self.surface.triangles {
                let normal = area_vector(&self.points, triangle).as_vec3();
                triangle.iter().for_each(|&corner| sums[corner as usize] += normal);
            }
            sums.iter_mut().for_each(|sum| *sum = sum.normalize_or_zero());
            sums
        })
    }

    fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Tree::new(&self.points, &self.surface.triangles))
    }

    #[inline]
    pub fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.surface.triangles[triangle as usize].map(|corner| self.points[corner as usize])
    }

    #[inline]
    pub fn position(&self, at: SurfacePoint) -> DVec3 {
        let [a, b, c] = self.corners(at.triangle);
        a + (b - a) * f64::from(at.weights[0]) + (c - a) * f64::from(at.weights[1])
    }

    /// The unit normal, blended from the corners.
    #[inline]
    pub fn normal(&self, at: SurfacePoint) -> Vec3 {
        let normals = self.normals();
        let [a, b, c] = self.surface.triangles[at.triangle as usize].map(|corner| normals[corner as usize]);
        (a + (b - a) * at.weights[0] + (c - a) * at.weights[1]).normalize_or(Vec3::Y)
    }

    /// Two tangents and the normal.
    #[inline]
    pub fn frame(&self, at: SurfacePoint) -> Mat3 {
        let [a, b, c] = self.corners(at.triangle);
        let normal = self.normal(at);
        // Unequal weights keep this direction long even where one edge is tiny or `a` lies midway.
        let across = normal.cross(((b - a) + 0.382 * (c - a)).as_vec3());
        let across = across.try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
        Mat3::from_cols(across, normal.cross(across), normal)
    }

    pub fn rider(&self, seat: SurfacePoint, point: DVec3) -> Rider {
        Rider { seat, offset: self.frame(seat).transpose() * (point - self.position(seat)).as_vec3() }
    }

    /// Where the rider is now, and the frame of its seat.
    #[inline]
    pub fn carry(&self, rider: Rider) -> (DVec3, Mat3) {
        let frame = self.frame(rider.seat);
        (self.position(rider.seat) + (frame * rider.offset).as_dvec3(), frame)
    }

    /// The closest place on one triangle, and its squared distance.
    #[inline]
    fn project(&self, triangle: u32, point: DVec3) -> (SurfacePoint, f32) {
        let [a, b, c] = self.corners(triangle).map(|corner| (corner - point).as_vec3());
        let (_, location) = Triangle::new(a, b, c).project_local_point_and_get_location(Vec3::ZERO, true);
        let usable = location
            .barycentric_coordinates()
            .filter(|weights| weights.iter().all(|weight| (-0.01..1.01).contains(weight)));
        let [_, u, v] = usable.unwrap_or([1.0, 0.0, 0.0]);
        (SurfacePoint { triangle, weights: [u, v] }, (a + (b - a) * u + (c - a) * v).length_squared())
    }

    /// The closest place within `reach`, on the triangles that `accept` lets through.
    pub fn closest_where(&self, point: DVec3, reach: f64, accept: impl Fn(u32) -> bool) -> Option<SurfacePoint> {
        let triangle =
            self.tree().nearest(point, reach, |triangle| accept(triangle).then(|| self.project(triangle, point).1))?;
        Some(self.project(triangle, point).0)
    }

    pub fn closest_within(&self, point: DVec3, reach: f64) -> Option<SurfacePoint> {
        self.closest_where(point, reach, |_| true)
    }

    pub fn closest(&self, point: DVec3) -> SurfacePoint {
        self.closest_within(point, f64::INFINITY).expect("a surface has a triangle, and coordinates are bounded")
    }

    /// The closest place that can be reached from `triangle` by only ever getting closer. It cannot jump a gap.
    pub fn walk(&self, triangle: u32, point: DVec3) -> SurfacePoint {
        const MAX_STEPS: usize = 128;
        let (mut best, mut least) = self.project(triangle, point);
        for _ in 0..MAX_STEPS {
            let [u, v] = best.weights;
            let weights = [1.0 - u - v, u, v];
            if weights.iter().all(|&weight| weight > 1e-6) {
                break;
            }
            // Only triangles that hold the edge or corner reached can lead further.
            let (start, corners) = (best.triangle, self.surface.triangles[best.triangle as usize]);
            let mut touched =
                corners.into_iter().zip(weights).filter(|(_, weight)| *weight > 1e-6).map(|(corner, _)| corner);
            let (first, second) = (touched.next().unwrap_or(corners[0]), touched.next());
            for &other in self.surface.fans.of(first) {
                if other != start
                    && second.is_none_or(|corner| self.surface.triangles[other as usize].contains(&corner))
                {
                    let (place, distance) = self.project(other, point);
                    if distance < least * (1.0 - 1e-5) {
                        (best, least) = (place, distance);
                    }
                }
            }
            if best.triangle == start {
                break;
            }
        }
        best
    }

    /// The direction in which the signed distance of `point` from its closest place `at` grows, and that distance.
    /// Within about `blend` of the surface, where the offset says little, the normal takes over.
    #[inline]
    pub fn elevation(&self, at: SurfacePoint, point: DVec3, blend: f32) -> (Vec3, f32) {
        self.elevation_towards(at, point, self.normal(at), blend)
    }

    /// As [`Self::elevation`], with a normal that the caller knows better.
    #[inline]
    pub fn elevation_towards(&self, at: SurfacePoint, point: DVec3, normal: Vec3, blend: f32) -> (Vec3, f32) {
        let offset = (point - self.position(at)).as_vec3();
        let outward = if offset.dot(normal) < 0.0 { -offset } else { offset };
        let direction = (outward + normal * blend).normalize_or(normal);
        (direction, direction.dot(offset))
    }

    /// The triangles whose boxes touch this one.
    pub fn triangles_near(&self, low: DVec3, high: DVec3) -> impl Iterator<Item = u32> {
        self.tree().overlapping(low, high)
    }
}
