//! An animated surface: something to attach to, collide with or dodge.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Geometry, Parts, Points, Pose, Seams, Surface};
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::params::{ColliderSettings, Params};

/// Holds the latest pose only. Each user remembers the pose that it saw last.
pub struct Collider {
    pub(crate) context: Arc<Context>,
    pub(crate) rest: Arc<Pose>,
    pub(crate) part_names: Vec<String>,
    pub(crate) outer_fatness: f64,
    /// Whether it is the surface of a layer, which alone may move it.
    pub(crate) is_simulated: bool,
    pub(crate) has_tpose: bool,
    latest: Mutex<Arc<Pose>>,
}

impl Collider {
    pub fn new(context: &Arc<Context>, mesh: &Geometry, params: &Params) -> Result<Arc<Self>> {
        let settings = ColliderSettings::read(params, context.meters_per_unit)?;
        let tpose = mesh.in_tpose()?;
        let modelled = tpose.as_ref().unwrap_or(mesh);
        let parts = Parts::of(modelled)?;
        let surface = Surface::new(modelled, &parts, Seams::WithinParts, "the collider")?;
        let rest = Arc::new(Pose::new(Arc::new(surface), modelled.points().to_vec()));
        let simulated = Self::of_layer(context, rest, parts.names, tpose.is_some());
        if tpose.is_some() {
            simulated.publish(Arc::new(simulated.rest.moved(mesh.points().to_vec())));
        }
        Ok(Arc::new(Self { outer_fatness: settings.outer_fatness, is_simulated: false, ..simulated }))
    }

    pub(crate) fn of_layer(context: &Arc<Context>, rest: Arc<Pose>, part_names: Vec<String>, has_tpose: bool) -> Self {
        let latest = Mutex::new(rest.clone());
        Self { context: context.clone(), rest, part_names, outer_fatness: 0.0, is_simulated: true, has_tpose, latest }
    }

    /// Says where the points will be at the end of the next step.
    pub fn move_to(&self, points: Points) -> Result<()> {
        ensure!(!self.is_simulated, "this is the surface of a layer, which only a simulation moves");
        self.publish(self.posed("points", points)?);
        Ok(())
    }

    /// This surface at the given points, which are called `name` in errors.
    pub(crate) fn posed(&self, name: &str, points: Points) -> Result<Arc<Pose>> {
        Ok(Arc::new(self.rest.moved(points.to_checked_vec(name, self.rest.points.len())?)))
    }

    pub(crate) fn publish(&self, pose: Arc<Pose>) {
        *self.latest.lock() = pose;
    }

    pub(crate) fn latest(&self) -> Arc<Pose> {
        self.latest.lock().clone()
    }
}
