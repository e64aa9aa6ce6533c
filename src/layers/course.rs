//! Where goals are during a step. Each is placed on its support at both ends of the step, and in between it moves as
//! the points of that support do, so no support has to be posed in between.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::attachment::Goal;
use crate::geometry::{Motion, Pose, Stance};

/// Where a goal is, and the frame that carries it.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub point: DVec3,
    pub frame: Quat,
}

impl Place {
    #[inline]
    pub fn of(goal: &Goal, poses: &[Arc<Pose>]) -> Self {
        let (point, frame) = goal.place(poses);
        Self { point, frame: Quat::from_mat3(&frame) }
    }
}

/// A goal over one step, as seen from the piece of the support that carries it.
#[derive(Clone, Copy, Default)]
pub(super) struct Course {
    /// Which of a moment's stances applies.
    stance: u32,
    start: DVec3,
    drift: Vec3,
    frames: [Quat; 2],
}

/// The supports at one time of a step.
pub(super) struct Moment {
    time: f32,
    /// Of something still, and then of each piece of each support that moves.
    stances: Vec<Stance>,
}

/// The supports over one step.
pub(super) struct Journey {
    pub motions: Vec<Motion>,
    /// Where each support's stances start.
    firsts: Vec<u32>,
    /// Per stance: its rotation vector over the step.
    rotations: Vec<DVec3>,
    ends: [Moment; 2],
    poses: [Vec<Arc<Pose>>; 2],
}

fn moment(motions: &[Motion], time: f64) -> Moment {
    let stances = [Stance::STILL].into_iter().chain(motions.iter().flat_map(|motion| motion.stances(time)));
    Moment { time: time as f32, stances: stances.collect() }
}

impl Journey {
    pub fn new(from: &[Arc<Pose>], to: &[Arc<Pose>]) -> Self {
        let motions: Vec<_> = from.iter().zip(to).map(|(from, to)| Motion::new(from.clone(), to.clone())).collect();
        let (mut firsts, mut rotations) = (Vec::new(), vec![DVec3::ZERO]);
        for motion in &motions {
            firsts.push(rotations.len() as u32);
            rotations.extend(motion.rotations());
        }
        let ends = [0.0, 1.0].map(|time| moment(&motions, time));
        Self { motions, firsts, rotations, ends, poses: [from.to_vec(), to.to_vec()] }
    }

    /// `time` runs from 0 to 1.
    pub fn at(&self, time: f64) -> Moment {
        moment(&self.motions, time)
    }

    pub fn end_poses(&self) -> &[Arc<Pose>] {
        &self.poses[1]
    }

    /// A goal's place at the end of the step, given that at its start.
    #[inline]
    pub fn end(&self, goal: &Goal, start: Place) -> Place {
        match goal {
            Goal::Carried { support, .. } if !self.motions[*support].is_still() => Place::of(goal, &self.poses[1]),
            _ => start,
        }
    }

    /// The course between a goal's places at both ends of the step.
    #[inline]
    pub fn between(&self, goal: &Goal, [from, to]: [Place; 2]) -> Course {
        let stance = match *goal {
            Goal::Carried { support, rider } if !self.motions[support].is_still() => {
                self.firsts[support] + self.poses[0][support].surface.piece_of_triangle(rider.seat.triangle)
            }
            _ => 0,
        };
        let [first, last] = self.ends.each_ref().map(|moment| &moment.stances[stance as usize]);
        let (start, end) = (from.point - first.centre, last.turn.mul_transpose_vec3(to.point - last.centre));
        let frame = last.rotation.inverse() * to.frame;
        let frames = [from.frame, if frame.dot(from.frame) < 0.0 { -frame } else { frame }];
        Course { stance, start, drift: (end - start).as_vec3(), frames }
    }

    pub fn course(&self, goal: &Goal) -> Course {
        let start = Place::of(goal, &self.poses[0]);
        self.between(goal, [start, self.end(goal, start)])
    }

    /// The rotation vector over the step of what carries a goal.
    #[inline]
    pub fn rotation(&self, course: &Course) -> DVec3 {
        self.rotations[course.stance as usize]
    }
}

impl Moment {
    #[inline]
    pub fn point(&self, course: &Course) -> DVec3 {
        let stance = &self.stances[course.stance as usize];
        stance.centre + stance.turn * (course.start + (course.drift * self.time).as_dvec3())
    }

    #[inline]
    pub fn place(&self, course: &Course) -> Place {
        let [from, to] = course.frames;
        let frame = self.stances[course.stance as usize].rotation * (from + (to - from) * self.time).normalize();
        Place { point: self.point(course), frame }
    }
}
