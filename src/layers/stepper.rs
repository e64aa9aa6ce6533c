//! Takes one layer through one step.

use std::sync::Arc;

use glam::DVec3;

use super::Layer;
use super::attachment::{Hold, Track};
use super::contact::{self, Obstacle, largest_turn};
use super::damping::Interval;
use super::muscle::MuscleState;
use super::slide::share_of_interval;
use super::state::State;
use super::substeps::Demand;
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::geometry::{Collider, Motion, Pose};
use crate::solver::{Particle, Solver, Target};

/// What all layers see of one step.
pub(super) struct Step<'a> {
    pub context: &'a Context,
    pub seconds: f64,
    pub gravity: DVec3,
    pub colliders: &'a [Arc<Collider>],
    pub collider_motions: &'a [Motion],
}

pub(super) struct Stepper {
    pub layer: Arc<Layer>,
    /// Its anchors are the layer's attachments and then, if there are colliders, its probes.
    solver: Solver,
    targets: Vec<Target>,
}

impl Stepper {
    pub fn new(context: &Context, layer: &Arc<Layer>, has_colliders: bool) -> Self {
        let body = &layer.body;
        let anchors = [body.anchors.as_slice(), if has_colliders { &body.probes } else { &[] }].concat();
        Self {
            layer: layer.clone(),
            solver: Solver::new(context, &body.model, &anchors),
            targets: vec![Target::default(); anchors.len()],
        }
    }

    /// The state after the step, during which the supports move to `supports`.
    /// `progress` hears the share that is done, and can stop the step.
    pub fn step(
        &mut self,
        step: &Step,
        state: &State,
        supports: Vec<Arc<Pose>>,
        progress: impl Fn(f64) -> Result<()>,
    ) -> Result<State> {
        let (context, layer) = (step.context, self.layer.clone());
        let (body, controls) = (&layer.body, layer.body.kind.controls(&state.params)?);
        let motions: Vec<Motion> =
            state.supports.iter().zip(&supports).map(|(from, to)| Motion::new(from.clone(), to.clone())).collect();
        let mut tracks = vec![Track::default(); body.attachments.len()];
        context.update(&mut tracks, |index, track| {
            let goal = &body.attachments[index].goal;
            ((track.goal, track.frame), track.plane) = (goal.place(&state.supports), state.planes[index]);
            let heading = body.anchors[index].blend(|node| state.velocities[node]) * step.seconds;
            track.travel = (goal.position(&supports) - track.goal - heading).as_vec3();
        });
        let demand = Demand {
            seconds: step.seconds,
            quality: controls.quality,
            material_rate: layer.material_rate,
            slip: f64::from(tracks.iter().map(|track| track.travel.length()).fold(0.0, f32::max)) / body.element_size,
            turn: largest_turn(motions.iter().chain(step.collider_motions)),
            has_intervals: !motions.is_empty()
                || !step.colliders.is_empty()
                || controls.damping_ratio > 0.0
                || body.muscles.is_some(),
        };
        let (intervals, substeps) = demand.divide()?;
        let share = f64::from(intervals).recip();
        let (seconds, dt) = (step.seconds * share, step.seconds * share / f64::from(substeps));

        let moving = state.positions.iter().zip(&*state.velocities).zip(&body.model.inverse_masses);
        let mut particles: Vec<Particle> = moving
            .map(|((&position, velocity), &inverse_mass)| Particle::new(position, velocity * dt, inverse_mass))
            .collect();
        let mut muscles = MuscleState::default();
        if let Some(rig) = &body.muscles {
            muscles = MuscleState {
                activations: rig.activations(context, &state.params, &supports)?,
                swells: state.muscles.swells.clone(),
            };
        }
        let poses_at = |motions: &[Motion], interval: u32| -> Vec<Arc<Pose>> {
            motions.iter().map(|motion| motion.at(context, f64::from(interval) / f64::from(intervals))).collect()
        };
        let (mut held_by, mut touching) = (poses_at(&motions, 0), poses_at(step.collider_motions, 0));
        let mut positions = Vec::new();
        let mut points = Vec::new();
        for interval in 1..=intervals {
            progress(f64::from(interval - 1) * share)?;
            let (next_held_by, next_touching) =
                (poses_at(&motions, interval), poses_at(step.collider_motions, interval));
            self.aim_attachments(context, &mut tracks, [&held_by, &next_held_by], &mut particles, substeps, seconds);
            let poses = touching.into_iter().zip(next_touching.clone());
            let obstacles: Vec<_> = step
                .colliders
                .iter()
                .zip(poses)
                .map(|(collider, poses)| Obstacle::new(collider, poses.into(), seconds))
                .collect();
            self.aim_contacts(step, &obstacles, &particles, substeps, seconds);
            self.solver.aim(context, &self.targets, dt);
            if let Some(rig) = &body.muscles {
                self.solver.drive(
                    context,
                    &rig.drives(&state.muscles.activations, &muscles, (f64::from(interval) * share) as f32),
                );
            }

            self.solver.advance(context, &mut particles, step.gravity, dt, substeps);

            positions = particles.iter().map(Particle::position).collect();
            let runaway = positions.iter().position(|position| !position.abs().cmplt(DVec3::splat(1e12)).all());
            ensure!(Diverged: runaway.is_none(), "node {} ran away, so the step was undone; raise 'quality'", runaway.unwrap_or(0));
            if controls.damping_ratio > 0.0 {
                body.damping.apply(
                    context,
                    body,
                    &mut particles,
                    controls.damping_ratio,
                    &Interval { motions: &motions, tracks: &tracks, seconds, substeps, share },
                );
            }
            if body.muscles.is_some() || interval == intervals {
                points = body.deform(context, &layer.surface().rest.points, &positions);
            }
            if let Some(rig) = &body.muscles {
                rig.hold_volumes(context, &mut muscles.swells, &points, seconds);
            }
            (held_by, touching) = (next_held_by, next_touching);
        }
        Ok(State {
            params: state.params.clone(),
            positions: Arc::new(positions),
            velocities: Arc::new(particles.iter().map(|particle| particle.stride() / dt).collect()),
            planes: Arc::new(tracks.iter().map(|track| track.plane).collect()),
            muscles: Arc::new(muscles),
            supports,
            surface: Arc::new(state.surface.moved(points)),
            substeps: intervals * substeps,
        })
    }

    fn aim_attachments(
        &mut self,
        context: &Context,
        tracks: &mut [Track],
        poses: [&[Arc<Pose>]; 2],
        particles: &mut [Particle],
        substeps: u32,
        seconds: f64,
    ) {
        const CHUNK: usize = 256;
        let (body, share) = (&self.layer.body, share_of_interval(seconds));
        let chunks = tracks
            .chunks_mut(CHUNK)
            .zip(self.targets.chunks_mut(CHUNK))
            .zip(body.attachments.chunks(CHUNK).zip(body.anchors.chunks(CHUNK)));
        context.for_each(chunks, |((tracks, targets), (attachments, anchors))| {
            for ((track, target), (attachment, anchor)) in
                tracks.iter_mut().zip(targets).zip(attachments.iter().zip(anchors))
            {
                *target = attachment.aim(track, poses, share, || anchor.blend(|node| particles[node].position()));
            }
        });
        for ((attachment, anchor), track) in body.attachments.iter().zip(&body.anchors).zip(tracks) {
            if matches!(attachment.hold, Hold::Follow) {
                let particle = &mut particles[anchor.nodes()[0] as usize];
                particle.set_stride((track.goal - particle.position()) / f64::from(substeps));
            }
        }
    }

    fn aim_contacts(
        &mut self,
        step: &Step,
        obstacles: &[Obstacle],
        particles: &[Particle],
        substeps: u32,
        seconds: f64,
    ) {
        let body = &self.layer.body;
        let fall = step.gravity.length() * seconds * seconds;
        step.context.update(&mut self.targets[body.anchors.len()..], |index, target| {
            let probe = &body.probes[index];
            let range = probe.blend(|node| particles[node].stride()).length() * f64::from(substeps) + fall;
            *target =
                contact::target(obstacles, probe.blend(|node| particles[node].position()), range, body.element_size);
        });
    }
}
