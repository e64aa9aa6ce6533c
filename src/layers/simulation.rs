//! Steps layers together, each after those that it is attached to.

use std::sync::Arc;

use glam::DVec3;
use parking_lot::MutexGuard;

use super::Layer;
use super::cast::Cast;
use super::stage::Stage;
use super::state::{State, are_sane};
use super::stepper::{RAN_AWAY, Stepper};
use crate::context::Context;
use crate::error::{Result, ensure, invalid};
use crate::geometry::{Collider, Motion, Pose};
use crate::params::{Params, SimulationSettings};

/// Each pair of them is looked at.
const MAX_SURFACES: usize = 1000;

pub struct Simulation {
    pub(super) context: Arc<Context>,
    pub(super) gravity: DVec3,
    /// Supports before the layers on them.
    pub(super) steppers: Vec<Stepper>,
    pub(super) colliders: Vec<Arc<Collider>>,
    pub(super) cast: Cast,
    /// The colliders at the end of the last step.
    pub(super) collider_poses: Vec<Arc<Pose>>,
}

impl Simulation {
    /// `colliders` keep all layers out, and layers collide with each other. Supports need not be listed. Layers with a `tpose` are pre-rolled.
    pub fn new(
        context: &Arc<Context>,
        layers: &[Arc<Layer>],
        colliders: &[Arc<Collider>],
        params: &Params,
    ) -> Result<Self> {
        context.cancellable(|| Self::prepared(context, layers, colliders, params))
    }

    fn prepared(
        context: &Arc<Context>,
        layers: &[Arc<Layer>],
        colliders: &[Arc<Collider>],
        params: &Params,
    ) -> Result<Self> {
        let settings = SimulationSettings::read(params, context.meters_per_unit)?;
        ensure!(!layers.is_empty(), "'layers' is empty; a simulation needs at least one");
        ensure!(
            LimitExceeded: layers.len() + colliders.len() <= MAX_SURFACES,
            "there are {} layers and colliders, and the limit is {MAX_SURFACES}; join like ones as parts of one",
            layers.len() + colliders.len()
        );
        for (index, layer) in layers.iter().enumerate() {
            context.check_same_unit(&layer.context, &format!("layers[{index}]"))?;
            ensure!(
                !layers[..index].iter().any(|earlier| Arc::ptr_eq(earlier, layer)),
                "layers[{index}] is listed twice"
            );
        }
        for (index, collider) in colliders.iter().enumerate() {
            context.check_same_unit(&collider.context, &format!("colliders[{index}]"))?;
        }
        let is_layer = |collider: &Arc<Collider>| layers.iter().any(|layer| Arc::ptr_eq(layer.surface(), collider));
        let (listed, colliders): (Vec<_>, Vec<_>) = colliders.iter().cloned().partition(is_layer);
        let (mut waiting, mut steppers) = (layers.to_vec(), Vec::new());
        while !waiting.is_empty() {
            let is_waiting =
                |support: &Arc<Collider>| waiting.iter().any(|layer| Arc::ptr_eq(layer.surface(), support));
            let next = waiting.iter().position(|layer| !layer.body.supports.0.iter().any(is_waiting));
            let layer = waiting.remove(next.expect("a layer is made after its supports, so they form no cycle"));
            context.checkpoint("preparing", steppers.len() as f64 / layers.len() as f64)?;
            steppers.push(Stepper::new(context, &layer));
        }
        let ordered: Vec<_> = steppers.iter().map(|stepper: &Stepper| stepper.layer.clone()).collect();
        let cast = Cast::new(&ordered, &colliders, &listed);
        let reports: Vec<_> = (0..ordered.len()).map(|layer| cast.report(context, layer)).collect();
        let collider_poses = colliders.iter().map(|collider| collider.latest()).collect();
        let mut simulation =
            Self { context: context.clone(), gravity: settings.gravity, steppers, colliders, cast, collider_poses };
        simulation.transact(|simulation, states| {
            // It may have slept under another gravity, or on other colliders.
            states.iter_mut().for_each(|state| state.dynamics.drowse = None);
            simulation.pre_roll(states, false)
        })?;
        for (layer, report) in ordered.iter().zip(reports) {
            report.iter().for_each(|line| context.log(line));
            *layer.start_report.lock() = report;
        }
        Ok(simulation)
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
        let ends: Vec<_> = self.colliders.iter().map(|collider| collider.latest()).collect();
        self.transact(|simulation, states| {
            simulation.pre_roll(states, true)?;
            let (context, all) = (simulation.context.clone(), (0..states.len()).collect::<Vec<_>>());
            let starts = simulation.collider_poses.iter().cloned();
            let colliders: Vec<_> = starts.zip(&ends).map(|(from, to)| Motion::new(from, to.clone())).collect();
            let stage = Stage { members: &all, seconds, colliders: &colliders, is_settling: false };
            simulation.advance(
                states,
                &stage,
                |_, _, support| support.latest(),
                |kind, share| context.checkpoint(kind, share),
            )
        })?;
        self.collider_poses = ends;
        Ok(())
    }

    /// Lets `work` change copies of the layers' states, and keeps them only if all goes well.
    pub(super) fn transact(&mut self, work: impl FnOnce(&mut Self, &mut [State]) -> Result<()>) -> Result<()> {
        let layers = self.layers();
        let before: Vec<State> = layers.iter().map(|layer| layer.state.lock().clone()).collect();
        let mut after = before.clone();
        self.context.clone().cancellable(|| work(self, &mut after))?;
        let is_sane = |state: &State| state.dynamics.is_sane() && are_sane(&state.surface.points);
        ensure!(Diverged: after.iter().all(is_sane), "{RAN_AWAY}");

        let mut states = lock_all(&layers)?;
        let is_same =
            |first: &State, second: &State| Arc::ptr_eq(&first.dynamics.positions, &second.dynamics.positions);
        ensure!(
            states.iter().zip(&before).all(|(now, before)| is_same(now, before)),
            "another simulation moved one of these layers during the step; step them one after the other"
        );
        for ((layer, place), state) in layers.iter().zip(&mut states).zip(after) {
            // A callback or another thread may have set parameters meanwhile. They apply to the next step.
            let wanted = place.wanted.clone();
            layer.commit(place, State { wanted, ..state });
        }
        Ok(())
    }

    /// Which of the layers a support is the surface of.
    pub(super) fn layer_of(&self, support: &Arc<Collider>) -> Option<usize> {
        self.steppers.iter().position(|stepper| Arc::ptr_eq(stepper.layer.surface(), support))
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
