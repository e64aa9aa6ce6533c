//! A point of a layer held to a support, firmly or sliding.

use std::sync::Arc;

use glam::{DVec3, Mat3, Vec3};

use super::slide::{Slide, Slider};
use super::supports::{Seat, Supports};
use crate::geometry::{Pose, Rider};
use crate::solver::Target;

/// Where a point belongs.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    Still(DVec3),
    Carried { support: usize, rider: Rider },
}

impl Goal {
    /// The goal that `point` is at now, and that moves with `seat`.
    pub fn new(supports: &Supports, seat: Option<Seat>, point: DVec3) -> Self {
        seat.map_or(Self::Still(point), |seat| Self::Carried {
            support: seat.support,
            rider: supports.rest(seat.support).rider(seat.at, point),
        })
    }

    /// Where it is, and the frame that carries it.
    #[inline]
    pub fn place(&self, poses: &[Arc<Pose>]) -> (DVec3, Mat3) {
        match *self {
            Self::Still(point) => (point, Mat3::IDENTITY),
            Self::Carried { support, rider } => poses[support].carry(rider),
        }
    }

    pub fn position(&self, poses: &[Arc<Pose>]) -> DVec3 {
        self.place(poses).0
    }
}

/// Stiffnesses of a sliding attachment: against sinking, lifting, and sliding away from its goal.
#[derive(Clone, Copy)]
pub(super) struct Springs {
    pub push: f64,
    pub pull: f64,
    pub along: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Hold {
    /// One stiffness in all directions.
    Spring(f32),
    /// Keeps its height at rest over the nearest place of the support, wherever it slides to.
    Slide { springs: Springs, slider: Slider },
    /// The particle has no mass of its own and goes where its goal goes.
    Follow,
}

#[derive(Clone, Copy)]
pub(super) struct Attachment {
    pub goal: Goal,
    pub hold: Hold,
}

/// What an attachment carries from one interval to the next.
#[derive(Clone, Copy, Default)]
pub(super) struct Track {
    /// Where its goal is, and that goal's frame.
    pub goal: DVec3,
    pub frame: Mat3,
    /// How far its goal moves in the current interval.
    pub travel: Vec3,
    pub slide: Slide,
}

impl Attachment {
    /// `size` is the layer's element size.
    pub fn sliding(supports: &Supports, seat: Seat, point: DVec3, springs: Springs, size: f64) -> Self {
        let slider = Slider::new(supports.rest(seat.support), seat.at, point, size as f32);
        Self { goal: Goal::new(supports, Some(seat), point), hold: Hold::Slide { springs, slider } }
    }

    pub fn slide_at_rest(&self) -> Slide {
        if let Hold::Slide { slider, .. } = self.hold { slider.start() } else { Slide::default() }
    }

    /// Moves the track on to the end of an interval and returns the target for it. `poses` are the supports at the
    /// interval's two ends, `point` gives the attached point at its start, and `share` is for [`Slider::follow`].
    #[inline]
    pub fn aim(
        &self,
        track: &mut Track,
        poses: [&[Arc<Pose>]; 2],
        share: f32,
        point: impl FnOnce() -> DVec3,
    ) -> Target {
        let (start, start_frame) = (track.goal, track.frame);
        (track.goal, track.frame) = self.goal.place(poses[1]);
        track.travel = (track.goal - start).as_vec3();
        let free = Target { start, travel: track.travel, ..Target::default() };
        match (self.hold, self.goal) {
            (Hold::Spring(along), _) => Target { along, ..free },
            (Hold::Slide { springs, slider }, Goal::Carried { support, .. }) => {
                slider.follow(&mut track.slide, &poses[0][support], (start, start_frame), point(), share);
                let (normal, end_normal, lift) = (
                    start_frame * track.slide.plane.normal,
                    track.frame * track.slide.plane.normal,
                    track.slide.plane.lift,
                );
                Target {
                    start: start + (normal * lift).as_dvec3(),
                    travel: track.travel + (end_normal - normal) * lift,
                    normal: (normal + end_normal).normalize_or(normal),
                    push: springs.push as f32,
                    pull: springs.pull as f32,
                    along: springs.along as f32,
                }
            }
            _ => free,
        }
    }
}
