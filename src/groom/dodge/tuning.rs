//! All of a dodge that follows from its parameters.

use std::sync::Arc;

use super::manner::Manners;
use super::obstacle::{Section, selected};
use crate::error::{Result, ensure};
use crate::geometry::Collider;
use crate::params::{DodgeSettings, Params};

pub(super) struct Tuning {
    pub params: Params,
    pub manners: Manners,
    pub collision: Option<Arc<Section>>,
    pub repulsion: Option<Arc<Section>>,
}

impl Tuning {
    /// It keeps the sections of the tuning `before` where they still fit.
    pub fn new(params: Params, manners: Manners, collider: &Collider, before: Option<&Self>) -> Result<Self> {
        let (settings, repels) = (&manners.settings, manners.repels());
        let DodgeSettings { proximity_inner: inner, proximity_outer: outer, .. } = settings;
        ensure!(
            inner <= outer,
            "'proximity_inner' is {inner}; it must not be above 'proximity_outer', which is {outer}"
        );
        let is_refined_alike =
            |other: &Manners| settings.refinement == 0 || other.settings.threshold == settings.threshold;
        if let Some(kept) = before.filter(|kept| is_refined_alike(&kept.manners) && kept.manners.repels() == repels) {
            return Ok(Self { params, manners, collision: kept.collision.clone(), repulsion: kept.repulsion.clone() });
        }
        let select = |param, pattern| selected(collider, &settings.collider_attribute, (param, pattern));
        let colliding = select("collision_match", &settings.collision_match)?;
        let repelling = select("repulsion_match", &settings.repulsion_match)?;
        let are_same = colliding == repelling;
        let section = |triangles: Vec<_>| {
            (!triangles.is_empty()).then(|| Section::new(collider, triangles, settings).map(Arc::new)).transpose()
        };
        let collision = section(colliding)?;
        let repulsion = match (repels, are_same) {
            (false, _) => None,
            (true, true) => collision.clone(),
            (true, false) => section(repelling)?,
        };
        Ok(Self { params, manners, collision, repulsion })
    }
}
