//! A surface between two poses. Each connected piece follows the screw motion that fits it best, and what is
//! left over is blended linearly, so a bone swings about its hinge instead of cutting the corner.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3, Vec3};

use super::Pose;
use super::rigid_fit::best_rotation;
use crate::context::Context;

struct Screw {
    centres: [DVec3; 2],
    axis: DVec3,
    /// Radians, from 0 to pi.
    angle: f64,
}

impl Screw {
    fn fit(points: &[u32], from: &[DVec3], to: &[DVec3]) -> Self {
        let centres = [from, to]
            .map(|pose| points.iter().map(|&point| pose[point as usize]).sum::<DVec3>() / points.len() as f64);
        let rotation = best_rotation(
            points.iter().map(|&point| (from[point as usize] - centres[0], to[point as usize] - centres[1])),
        );
        let angle = 2.0 * rotation.xyz().length().atan2(rotation.w);
        Self { centres, axis: rotation.xyz().normalize_or(DVec3::X), angle }
    }

    fn turn(&self, share: f64) -> DMat3 {
        DMat3::from_quat(DQuat::from_axis_angle(self.axis, share * self.angle))
    }

    fn centre(&self, time: f64) -> DVec3 {
        let shift = self.centres[1] - self.centres[0];
        let along = self.axis * self.axis.dot(shift);
        let chord = if self.angle > 1e-9 { (0.5 * time * self.angle).sin() / (0.5 * self.angle).sin() } else { time };
        self.centres[0] + along * time + self.turn(0.5 * (time - 1.0)) * (shift - along) * chord
    }
}

pub(crate) struct Motion {
    pub from: Arc<Pose>,
    pub to: Arc<Pose>,
    /// One per piece, or none for a surface that is still.
    screws: Vec<Screw>,
}

impl Motion {
    pub fn new(from: Arc<Pose>, to: Arc<Pose>) -> Self {
        let screws = match from.points == to.points {
            true => Vec::new(),
            false => {
                from.surface.piece_points.iter().map(|points| Screw::fit(points, &from.points, &to.points)).collect()
            }
        };
        Self { from, to, screws }
    }

    /// The rotation vector of the piece that holds a triangle, over the whole motion.
    pub fn rotation(&self, triangle: u32) -> DVec3 {
        let piece = self.from.surface.piece_of_triangle(triangle);
        self.screws.get(piece as usize).map_or(DVec3::ZERO, |screw| screw.axis * screw.angle)
    }

    /// The largest turn of any piece, in radians.
    pub fn largest_turn(&self) -> f64 {
        self.screws.iter().map(|screw| screw.angle).fold(0.0, f64::max)
    }

    /// The pose at a time from 0 to 1.
    pub fn at(&self, context: &Context, time: f64) -> Arc<Pose> {
        if time == 0.0 || self.screws.is_empty() {
            return self.from.clone();
        }
        if time == 1.0 {
            return self.to.clone();
        }
        // Both ends are turned to the pose in between, and blended there.
        let blends: Vec<_> = self
            .screws
            .iter()
            .map(|screw| (screw.turn(time) * (1.0 - time), screw.turn(time - 1.0) * time, screw.centre(time)))
            .collect();
        let turns: Vec<_> = blends.iter().map(|(forth, back, _)| (forth.as_mat3(), back.as_mat3())).collect();
        let (from, to, pieces) = (&self.from, &self.to, &self.from.surface.piece_of_point);
        let mut points = vec![DVec3::ZERO; pieces.len()];
        context.update(&mut points, |index, point| {
            let piece = pieces[index] as usize;
            let ((forth, back, centre), [start, end]) = (&blends[piece], self.screws[piece].centres);
            *point = centre + forth * (from.points[index] - start) + back * (to.points[index] - end);
        });
        let (first, last) = (from.normals(), to.normals());
        let mut normals = vec![Vec3::ZERO; pieces.len()];
        context.update(&mut normals, |index, normal| {
            let (forth, back) = &turns[pieces[index] as usize];
            *normal = forth * first[index] + back * last[index];
        });
        Arc::new(from.moved(points).with_normals(normals))
    }
}
