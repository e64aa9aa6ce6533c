//! A point of a layer held to a support, firmly or sliding.

use std::sync::Arc;

use glam::{DVec3, Mat3, Vec3};

use super::paint::Values;
use super::slide::{Slide, Slider};
use super::supports::{Seat, Supports};
use crate::geometry::{Pose, Rider};
use crate::params::Field;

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

/// What an attachment or a link is for, which says which parameters govern it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Pin,
    End,
    Bone,
    Muscle,
    Glue,
    Core,
    Solid,
    Surface,
    /// A tissue's surface on a skinned copy of itself.
    Envelope,
    Stitch,
    /// An edge of the skin's surface.
    Stretch,
}

impl Role {
    pub const COUNT: usize = Self::Stretch as usize + 1;

    /// As its parameters start.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pin => "pin",
            Self::End => "end",
            Self::Bone => "bone",
            Self::Muscle => "muscle",
            Self::Glue => "glue",
            Self::Core => "core",
            Self::Solid => "solid",
            Self::Surface | Self::Envelope => "surface",
            Self::Stitch => "stitch",
            Self::Stretch => "stretch",
        }
    }
}

/// From this modulus up, in Pa, an attachment holds whole nodes exactly instead of being a spring.
const FIRM: f64 = 1e8;

/// `modulus` is in the working units of `field`.
pub(super) fn is_firm(modulus: f64, field: &Field) -> bool {
    modulus >= 0.999_999 * FIRM * field.scale
}

/// How the parameters reach an attachment or a link.
#[derive(Clone, Copy)]
pub(super) struct Bond {
    pub role: Role,
    /// Where its paint is read.
    pub site: u32,
    /// Its stiffness per modulus: an area over a depth.
    pub weight: f32,
}

impl Bond {
    pub fn new(role: Role, site: usize, weight: f64) -> Self {
        Self { role, site: site as u32, weight: weight as f32 }
    }

    pub fn read(&self, values: &Values) -> f32 {
        values[self.site as usize] as f32
    }

    pub fn stiffness(&self, moduli: &Values) -> f32 {
        self.read(moduli) * self.weight
    }
}

#[derive(Clone, Copy)]
pub(super) enum Hold {
    /// One stiffness in all directions.
    Spring,
    /// Keeps its height at rest over the nearest place of the support, wherever it slides to.
    Slide(Slider),
    /// The particle has no mass of its own and goes where its goal goes.
    Follow,
}

#[derive(Clone, Copy)]
pub(super) struct Attachment {
    pub goal: Goal,
    pub hold: Hold,
    pub bond: Bond,
    /// Of the attached point.
    pub mass: f32,
    /// How its goal moves per unit of a grip's `shrink`, in the goal's frame.
    pub inwards: Vec3,
}

/// A point that slides on a plane parallel to that of a sliding attachment.
#[derive(Clone, Copy)]
pub(super) struct Underside {
    pub leader: u32,
    /// From the leader's point, in the frame of its goal.
    pub offset: Vec3,
    pub bond: Bond,
}

impl Attachment {
    pub fn slide_at_rest(&self) -> Slide {
        if let Hold::Slide(slider) = self.hold { slider.start() } else { Slide::default() }
    }
}
