//! Steps layers together, each after those that it is attached to.

use std::sync::Arc;

use glam::DVec3;
use parking_lot::MutexGuard;

use super::Layer;
use super::state::State;
use super::stepper::{Step, Stepper};
use crate::context::Context;
use crate::error::{Result, ensure, invalid};
use crate::geometry::{Collider, Motion, Pose};
use crate::params::{Params, SimulationSettings};

pub struct Simulation {
    context: Arc<Context>,
    gravity: DVec3,
    /// Supports before the layers on them.
    pub(super) steppers: Vec<Stepper>,
    pub(super) colliders: Vec<Arc<Collider>>,
    /// The colliders at the end of the last step.
    pub(super) collider_poses: Vec<Arc<Pose>>,
}

impl Simulation {
    /// `colliders` keep all layers out. Supports need not be listed.
    pub fn new(
        context: &Arc<Context>,
        layers: &[Arc<Layer>],
        colliders: &[Arc<Collider>],
        params: &Params,
    ) -> Result<Self> {
        let settings = SimulationSettings::read(params, context.meters_per_unit)?;
        ensure!(!layers.is_empty(), "'layers' is empty; a simulation needs at least one");
        for (index, layer) in layers.iter().enumerate() {
            context.check_same_unit(&layer.context, &format!("layers[{index}]"))?;
            ensure!(
                !layers[..index].iter().any(|earlier| Arc::ptr_eq(earlier, layer)),
                "layers[{index}] is listed twice"
            );
        }
        for (index, collider) in colliders.iter().enumerate() {
            context.check_same_unit(&collider.context, &format!("colliders[{index}]"))?;
            ensure!(
                !layers.iter().any(|layer| Arc::ptr_eq(layer.surface(), collider)),
                "colliders[{index}] is one of the layers; step it first, in a simulation of its own"
            );
        }
        let (mut waiting, mut steppers) = (layers.to_vec(), Vec::new());
        while !waiting.is_empty() {
            let is_waiting =
                |support: &Arc<Collider>| waiting.iter().any(|layer| Arc::ptr_eq(layer.surface(), support));
            let next = waiting.iter().position(|layer| !layer.body.supports.0.iter().any(is_waiting));
            let layer = waiting.remove(next.expect("a layer is made after its supports, so they form no cycle"));
            context.checkpoint("preparing", steppers.len() as f64 / layers.len() as f64)?;
            steppers.push(Stepper::new(context, &layer, !colliders.is_empty()));
        }
        let collider_poses = colliders.iter().map(|collider| collider.latest()).collect();
        Ok(Self {
            context: context.clone(),
            gravity: settings.gravity,
            steppers,
            colliders: colliders.to_vec(),
            collider_poses,
        })
    }

    pub(super) fn layers(&self) -> Vec<Arc<Layer>> {
        self.steppers.iter().map(|stepper| stepper.layer.clone()).collect()
    }

    /// Advances every layer by `seconds`, or none if it fails.
    pub fn step(&mut self, seconds: f64) -> Result<()> {
        ensure!(
            (1e-9..=1e6).contains(&seconds),
            "'seconds' is {seconds}; a step must be from 1e-9 to 1e6 seconds long"
        );
        let layers = self.layers();
        let before: Vec<State> = layers.iter().map(|layer| layer.state.lock().clone()).collect();
        let poses = self.collider_poses.iter().zip(&self.colliders);
        let collider_motions: Vec<_> =
            poses.map(|(pose, collider)| Motion::new(pose.clone(), collider.latest())).collect();
        let context = &*self.context;
        let step = Step {
            context,
            seconds,
            gravity: self.gravity,
            colliders: &self.colliders,
            collider_motions: &collider_motions,
        };

        let mut after: Vec<State> = Vec::new();
        for (index, (stepper, layer)) in self.steppers.iter_mut().zip(&layers).enumerate() {
            let end_pose = |support: &Arc<Collider>| {
                let stepped = layers.iter().zip(&after).find(|(layer, _)| Arc::ptr_eq(layer.surface(), support));
                stepped.map_or_else(|| support.latest(), |(_, state)| state.surface.clone())
            };
            let supports = layer.body.supports.0.iter().map(end_pose).collect();
            let progress = |share: f64| context.checkpoint(layer.kind(), (index as f64 + share) / layers.len() as f64);
            after.push(
                stepper.step(&step, &before[index], supports, progress).map_err(|error| error.within(layer.kind()))?,
            );
        }

        let mut states = lock_all(&layers)?;
        let is_untouched =
            states.iter().zip(&before).all(|(now, before)| Arc::ptr_eq(&now.positions, &before.positions));
        ensure!(
            is_untouched,
            "another simulation moved one of these layers during the step; step them one after the other"
        );
        for ((layer, place), state) in layers.iter().zip(&mut states).zip(after) {
            // A callback or another thread may have set parameters meanwhile. They apply to the next step.
            let params = place.params.clone();
            layer.commit(place, State { params, ..state });
        }
        self.collider_poses = collider_motions.into_iter().map(|motion| motion.to).collect();
        Ok(())
    }
}

/// The wait is bounded, since two simulations may list the same layers in opposite orders.
pub(super) fn lock_all(layers: &[Arc<Layer>]) -> Result<Vec<MutexGuard<'_, State>>> {
    let patience = std::time::Duration::from_secs(1);
    layers
        .iter()
        .map(|layer| layer.state.try_lock_for(patience).ok_or_else(|| invalid!("a layer is in use by another thread")))
        .collect()
}
