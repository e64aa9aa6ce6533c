//! Everything about a layer that changes. A step makes a new one, so a step that fails changes nothing.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::muscle::MuscleState;
use super::slide::Slide;
use crate::geometry::Pose;
use crate::params::Params;

#[derive(Clone)]
pub(super) struct State {
    pub params: Params,
    pub positions: Arc<Vec<DVec3>>,
    pub velocities: Arc<Vec<DVec3>>,
    /// One per attachment.
    pub slides: Arc<Vec<Slide>>,
    /// One per probe: the normal of the collider that it was last near, or zero.
    pub contact_normals: Arc<Vec<Vec3>>,
    pub muscles: Arc<MuscleState>,
    /// The supports as this layer last saw them.
    pub supports: Vec<Arc<Pose>>,
    /// The input geometry, deformed.
    pub surface: Arc<Pose>,
    /// Of the last step.
    pub substeps: u32,
}
