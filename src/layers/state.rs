//! Everything about a layer that changes. A step makes a new one, so a step that fails changes nothing.

use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::collisions::Memory;
use super::course::Place;
use super::sleep::Drowse;
use super::slide::Slide;
use super::touch::Recollection;
use super::tuning::Tuning;
use crate::geometry::{MAX_COORDINATE, Pose, eased};
use crate::solver::Dashpots;

/// In seconds: how long a layer takes to ease into a start at full tension.
const LONGEST_EASE: f64 = 0.5;

#[derive(Clone)]
pub(super) struct State {
    /// What the next step ends on, and what the last one did.
    pub wanted: Arc<Tuning>,
    pub reached: Arc<Tuning>,
    pub dynamics: Dynamics,
    /// The supports as this layer last saw them.
    pub supports: Vec<Arc<Pose>>,
    /// The goals of the attachments on those, if a step has worked them out.
    pub places: Option<Arc<Vec<Place>>>,
    /// The input geometry, deformed.
    pub surface: Arc<Pose>,
}

/// The part of a state that is saved as it is.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Dynamics {
    pub positions: Arc<Vec<DVec3>>,
    pub velocities: Arc<Vec<DVec3>>,
    /// One per attachment.
    pub slides: Arc<Vec<Slide>>,
    pub dashpots: Arc<Dashpots>,
    /// Of its contacts with surfaces, and of those within flesh.
    pub recollection: Arc<Recollection>,
    pub collisions: Arc<Memory>,
    /// One per muscle: the change of volume that its tetrahedra are told to reach, so that it keeps its own.
    pub swells: Vec<f64>,
    /// See [`super::damping::Carried::liveliness`].
    pub liveliness: f64,
    /// Of cloth that nothing disturbed in the last step.
    pub drowse: Option<Drowse>,
    /// None before the first step.
    pub easing: Option<Easing>,
    /// Of the last step.
    pub substeps: u32,
}

pub(super) fn are_sane(vectors: &[DVec3]) -> bool {
    vectors.iter().all(|vector| vector.abs().cmple(DVec3::splat(MAX_COORDINATE)).all())
}

impl Dynamics {
    /// Whether a step can go on from it.
    pub fn is_sane(&self) -> bool {
        (are_sane(&self.positions) && are_sane(&self.velocities) && self.slides.iter().all(Slide::is_finite))
            && (self.dashpots.is_finite() && self.recollection.is_finite() && self.collisions.is_finite())
            && (self.liveliness.is_finite() && self.easing.is_none_or(Easing::is_valid))
    }
}

/// A layer that starts tense or rescaled gets there smoothly, instead of popping in its first step.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Easing {
    /// In seconds.
    elapsed: f64,
    duration: f64,
}

impl Easing {
    pub fn towards(tuning: &Tuning) -> Self {
        Self { elapsed: 0.0, duration: LONGEST_EASE * f64::from(tuning.departure()) }
    }

    pub fn after(self, seconds: f64) -> Self {
        Self { elapsed: (self.elapsed + seconds).min(self.duration), ..self }
    }

    /// From 0 to 1.
    pub fn share(self) -> f32 {
        let time = if self.elapsed < self.duration { self.elapsed / self.duration } else { 1.0 };
        eased(time) as f32
    }

    pub fn is_valid(self) -> bool {
        (0.0..=self.duration).contains(&self.elapsed) && self.duration <= LONGEST_EASE
    }
}
