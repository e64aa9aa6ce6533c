//! How each point of a skin has turned since the rest pose. Blending these leaves no seam along the skin's edges.

use glam::{DVec3, Mat3A, Quat, Vec3A};

use crate::context::Context;
use crate::geometry::Pose;

/// The two other corners of a triangle at a point, and their weights in the point's tangent.
#[derive(Clone, Copy)]
struct Wedge {
    corners: [u32; 2],
    weights: [f32; 2],
}

pub(super) struct SkinRotations {
    wedges: Vec<Wedge>,
    /// Where each point's wedges start, and where the last end.
    starts: Vec<u32>,
    /// The inverse of each point's frame at rest.
    from_rest: Vec<Quat>,
}

impl SkinRotations {
    pub fn new(context: &Context, rest: &Pose) -> Self {
        let (mut wedges, mut starts) = (Vec::new(), vec![0]);
        for ((fan, normal), point) in rest.surface.fans.iter().zip(rest.normals()).zip(0..) {
            // Weighing each edge by its part along one direction makes their sum that direction, deformed.
            let tangent = normal.normalize_or(glam::Vec3::Y).any_orthonormal_vector().as_dvec3();
            wedges.extend(fan.iter().map(|&triangle| {
                let [a, b, c] = rest.surface.triangles[triangle as usize];
                let corners = if a == point {
                    [b, c]
                } else if b == point {
                    [c, a]
                } else {
                    [a, b]
                };
                Wedge {
                    corners,
                    weights: corners
                        .map(|corner| tangent.dot(rest.points[corner as usize] - rest.points[point as usize]) as f32),
                }
            }));
            starts.push(wedges.len() as u32);
        }
        let mut rotations = Self { wedges, starts, from_rest: vec![Quat::IDENTITY; rest.points.len()] };
        rotations.from_rest = rotations.at(context, &rest.points).into_iter().map(Quat::conjugate).collect();
        rotations
    }

    pub fn at(&self, context: &Context, points: &[DVec3]) -> Vec<Quat> {
        let mut rotations = vec![Quat::IDENTITY; points.len()];
        context.update(&mut rotations, |point, rotation| {
            let (mut normal, mut tangent) = (Vec3A::ZERO, Vec3A::ZERO);
            for wedge in &self.wedges[self.starts[point] as usize..self.starts[point + 1] as usize] {
                let [first, second] = wedge.corners.map(|corner| (points[corner as usize] - points[point]).as_vec3a());
                normal += first.cross(second);
                tangent += first * wedge.weights[0] + second * wedge.weights[1];
            }
            let normal = normal.normalize_or(Vec3A::Y);
            let across = normal.cross(tangent).try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
            *rotation =
                Quat::from_mat3a(&Mat3A::from_cols(across, normal.cross(across), normal)) * self.from_rest[point];
        });
        rotations
    }
}
