//! One step of some of a simulation's layers: island by island, each among the surfaces that are near it.

use std::sync::Arc;

use super::Simulation;
use super::cast::{self, Range};
use super::island::{Inhabitant, Island, Obstacle};
use super::state::State;
use super::stepper::Step;
use crate::error::Result;
use crate::geometry::{Collider, Motion, Pose, bounds, overlap};

/// Of its travel: how far a turning piece bulges past both its poses.
const BULGE: f64 = 0.3;

pub(super) struct Stage<'a> {
    /// Ascending.
    pub members: &'a [usize],
    pub seconds: f64,
    pub colliders: &'a [Motion],
    pub is_settling: bool,
}

/// All layers at the start of a stage, and as far as it has come.
struct Progress<'a> {
    before: &'a [State],
    now: &'a [State],
    /// Those that are not part of the stage count as done, and stand still.
    is_done: &'a [bool],
    ranges: &'a [Range],
}

impl Simulation {
    /// `end_pose(layer, index, support)` places the supports that are not layers of this simulation, and `progress`
    /// hears the kind of layer and the share that is done.
    pub(super) fn advance(
        &mut self,
        states: &mut [State],
        stage: &Stage,
        end_pose: impl Fn(usize, usize, &Collider) -> Arc<Pose>,
        progress: impl Fn(&str, f64) -> Result<()>,
    ) -> Result<()> {
        let (context, layers, before) = (self.context.clone(), self.layers(), states.to_vec());
        let step =
            Step { context: &context, seconds: stage.seconds, gravity: self.gravity, is_settling: stage.is_settling };
        let supports = |simulation: &Self, states: &[State], member: usize| -> Vec<_> {
            let pose = |(index, support)| match simulation.layer_of(support) {
                Some(below) => states[below].surface.clone(),
                None => end_pose(member, index, support),
            };
            layers[member].body.supports.0.iter().enumerate().map(pose).collect()
        };
        let ranges = self.ranges(states, stage, |member| supports(self, states, member));
        let mut is_done: Vec<bool> = (0..layers.len()).map(|layer| !stage.members.contains(&layer)).collect();
        let mut done = 0;
        for members in self.cast.islands(stage.members, &ranges) {
            let ends: Vec<_> = members.iter().map(|&member| supports(self, states, member)).collect();
            let so_far = Progress { before: &before, now: states, is_done: &is_done, ranges: &ranges };
            let (motions, cast) = (self.obstacles(stage, &so_far, &members, &ends), &self.cast);
            let ids: Vec<usize> = members.iter().copied().chain(motions.iter().map(|(id, _)| *id)).collect();
            let steppers = self.steppers.iter_mut().enumerate().filter(|(member, _)| members.contains(member));
            let inhabitants = steppers.zip(&ends).map(|((member, stepper), ends)| Inhabitant {
                id: member as u32,
                surface: &cast.surfaces[member],
                underway: stepper.start(step, &before[member], ends),
                others: (0..ids.len()).filter(|&other| cast.meets(member, ids[other])).collect(),
                range: ranges[member],
            });
            let obstacles = motions.iter().map(|(id, motion)| {
                let hull = layers.get(*id).map(|layer| &layer.body.hull);
                Obstacle { id: *id as u32, collider: &cast.surfaces[*id], hull, motion }
            });
            let (inhabitants, obstacles, kind) =
                (inhabitants.collect(), obstacles.collect(), layers[members[0]].kind());
            let island = Island { step, signature: cast.signature, inhabitants, obstacles };
            let progress =
                |share: f64| progress(kind, (done as f64 + share * members.len() as f64) / stage.members.len() as f64);
            for (&member, state) in members.iter().zip(island.run(progress).map_err(|error| error.within(kind))?) {
                (states[member], is_done[member]) = (state, true);
            }
            done += members.len();
        }
        Ok(())
    }

    /// For each layer of the stage, a box that it stays in while its supports go to `ends`.
    fn ranges(&self, states: &[State], stage: &Stage, ends: impl Fn(usize) -> Vec<Arc<Pose>>) -> Vec<Range> {
        let (mut carried, mut ranges) = (vec![0.0; states.len()], vec![Range::default(); states.len()]);
        for &member in stage.members.iter().filter(|&&member| self.cast.has_company(member)) {
            let (layer, state) = (&self.steppers[member].layer, &states[member]);
            let travel = |((support, to), from): ((_, Arc<Pose>), &Arc<Pose>)| {
                self.layer_of(support).map_or_else(|| from.largest_travel(&to), |below| carried[below])
            };
            let journeys = layer.body.supports.0.iter().zip(ends(member)).zip(&state.supports);
            carried[member] = journeys.map(travel).fold(0.0, f64::max);
            ranges[member] = cast::range(layer, state, stage.seconds, self.gravity, carried[member]);
        }
        ranges
    }

    /// The surfaces that the layers of an island collide with and are near, whose supports go to `ends`.
    fn obstacles(
        &self,
        stage: &Stage,
        so_far: &Progress,
        members: &[usize],
        ends: &[Vec<Arc<Pose>>],
    ) -> Vec<(usize, Motion)> {
        let (Progress { before, now, is_done, ranges }, cast) = (so_far, &self.cast);
        let poses = |surface: usize| {
            let as_support = members.iter().zip(ends).find_map(|(&member, ends)| {
                let &(_, index) = cast.grounds[member].iter().find(|(ground, _)| *ground == surface)?;
                Some([&before[member].supports[index], &ends[index]])
            });
            as_support.or_else(|| match cast.collider(surface) {
                Some(number) => Some([&stage.colliders[number].from, &stage.colliders[number].to]),
                None => is_done.get(surface)?.then(|| [&before[surface].surface, &now[surface].surface]),
            })
        };
        let near = |surface: usize| {
            let met: Vec<_> = members.iter().filter(|&&member| cast.is_stopped_by(member, surface)).collect();
            let [from, to] = poses(surface).filter(|_| !met.is_empty())?;
            let (low, high) = bounds(from.points.iter().chain(&to.points).copied());
            let margin = BULGE * from.largest_travel(to).min(low.distance(high)) + cast.surfaces[surface].reach();
            let is_near = met.iter().any(|&&member| overlap(ranges[member], (low - margin, high + margin)));
            is_near.then(|| (surface, Motion::new(from.clone(), to.clone())))
        };
        (0..cast.surfaces.len()).filter_map(near).collect()
    }
}
