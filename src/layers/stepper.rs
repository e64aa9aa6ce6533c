//! Takes one layer through one step: a few intervals, each of which renews the targets and runs the solver.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::Layer;
use super::attachment::{Hold, Track};
use super::body::{Body, Controls};
use super::contact::{self, Obstacle};
use super::damping::Carried;
use super::slide::share_of_interval;
use super::state::State;
use super::substeps::{Demand, Division};
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::geometry::{Collider, MAX_COORDINATE, Motion, Pose};
use crate::solver::{Particle, Run, Solver, Target};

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

/// A layer in the middle of a step.
struct Underway<'a> {
    step: &'a Step<'a>,
    layer: &'a Layer,
    division: Division,
    particles: Vec<Particle>,
    tracks: Vec<Track>,
    /// At the start of the next interval.
    supports: Vec<Arc<Pose>>,
    colliders: Vec<Arc<Pose>>,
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
        let (context, layer, body) = (step.context, &*self.layer, &self.layer.body);
        let controls = Controls::read(&state.params)?;
        let motions: Vec<Motion> =
            state.supports.iter().zip(&supports).map(|(from, to)| Motion::new(from.clone(), to.clone())).collect();
        let mut now = Underway::start(step, layer, state, &motions, &controls)?;
        let division = now.division;
        let contacts = self.targets[body.anchors.len()..].iter_mut();
        contacts.zip(&*state.contact_normals).for_each(|(target, &normal)| target.normal = normal);
        let mut muscles = (*state.muscles).clone();
        if let Some(rig) = &body.muscles {
            muscles.activations = rig.activations(context, &state.params, &supports)?;
        }
        let (mut positions, mut points) = (Vec::new(), Vec::new());
        for interval in 1..=division.intervals {
            progress(division.time(interval - 1))?;
            let time = division.time(interval);
            let (attachments, contacts) = self.targets.split_at_mut(body.anchors.len());
            now.aim_attachments(attachments, poses_at(context, &motions, time));
            now.aim_contacts(contacts, poses_at(context, step.collider_motions, time));
            let drives = body
                .muscles
                .as_ref()
                .map_or(Vec::new(), |rig| rig.drives(&state.muscles.activations, &muscles, time as f32));
            let (free_pieces, is_untouched) =
                (&body.damping.free_pieces, contacts.iter().all(|target| target.push == 0.0));
            let spins =
                if is_untouched { free_pieces.angular_momenta(&body.model, &now.particles) } else { Vec::new() };

            let run = Run {
                substeps: division.substeps,
                dt: division.dt(),
                gravity: step.gravity,
                targets: &self.targets,
                drives: &drives,
            };
            self.solver.advance(context, &mut now.particles, &run);

            free_pieces.restore(&body.model, &mut now.particles, &spins);
            positions = now.checked_positions()?;
            if controls.damping_ratio > 0.0 {
                let carried = Carried { motions: &motions, tracks: &now.tracks, division };
                body.damping.apply(context, body, &mut now.particles, controls.damping_ratio, &carried);
            }
            if body.muscles.is_some() || interval == division.intervals {
                points = body.deform(context, &layer.surface().rest.points, &positions);
            }
            if let Some(rig) = &body.muscles {
                rig.hold_volumes(context, &mut muscles.swells, &points, division.seconds);
            }
        }
        let mut contact_normals: Vec<_> =
            self.targets[body.anchors.len()..].iter().map(|target| target.normal).collect();
        contact_normals.resize(body.probes.len(), Vec3::ZERO);
        Ok(State {
            params: state.params.clone(),
            positions: Arc::new(positions),
            velocities: Arc::new(now.particles.iter().map(|particle| particle.stride() / division.dt()).collect()),
            slides: Arc::new(now.tracks.iter().map(|track| track.slide).collect()),
            contact_normals: Arc::new(contact_normals),
            muscles: Arc::new(muscles),
            supports,
            surface: Arc::new(state.surface.moved(points)),
            substeps: division.intervals * division.substeps,
        })
    }
}

fn poses_at(context: &Context, motions: &[Motion], time: f64) -> Vec<Arc<Pose>> {
    motions.iter().map(|motion| motion.at(context, time)).collect()
}

/// The tracks at the start of a step, and the furthest that a goal then ends from where its point is heading.
fn start_tracks(step: &Step, body: &Body, state: &State, end_poses: &[Arc<Pose>]) -> (Vec<Track>, f64) {
    let mut tracks = vec![(Track::default(), 0.0); body.attachments.len()];
    step.context.update(&mut tracks, |index, (track, slip)| {
        let goal = &body.attachments[index].goal;
        ((track.goal, track.frame), track.slide) = (goal.place(&state.supports), state.slides[index]);
        let heading = body.anchors[index].blend(|node| state.velocities[node]) * step.seconds;
        *slip = goal.position(end_poses).distance(track.goal + heading);
    });
    let slip = tracks.iter().map(|(_, slip)| *slip).fold(0.0, f64::max);
    (tracks.into_iter().map(|(track, _)| track).collect(), slip)
}

impl<'a> Underway<'a> {
    fn start(step: &'a Step, layer: &'a Layer, state: &State, motions: &[Motion], controls: &Controls) -> Result<Self> {
        let body = &layer.body;
        let (tracks, slip) = start_tracks(step, body, state, &poses_at(step.context, motions, 1.0));
        let is_alone = motions.is_empty() && step.colliders.is_empty();
        let division = Demand {
            seconds: step.seconds,
            quality: controls.quality,
            material_rate: layer.material_rate,
            slip: slip / body.element_size,
            turn: motions.iter().chain(step.collider_motions).map(Motion::largest_turn).fold(0.0, f64::max),
            has_intervals: !is_alone || controls.damping_ratio > 0.0 || body.muscles.is_some(),
        }
        .divide()?;
        let particle = |node: usize| {
            Particle::new(
                state.positions[node],
                state.velocities[node] * division.dt(),
                body.model.inverse_masses[node],
            )
        };
        let particles = (0..state.positions.len()).map(particle).collect();
        let colliders = poses_at(step.context, step.collider_motions, 0.0);
        Ok(Self { step, layer, division, particles, tracks, supports: state.supports.clone(), colliders })
    }

    /// Aims at the next interval, at whose end the supports are at `next`.
    fn aim_attachments(&mut self, targets: &mut [Target], next: Vec<Arc<Pose>>) {
        const CHUNK: usize = 256;
        let (body, share) = (&self.layer.body, share_of_interval(self.division.seconds));
        let chunks = self.tracks.chunks_mut(CHUNK).zip(targets.chunks_mut(CHUNK)).enumerate();
        self.step.context.for_each(chunks, |(chunk, (tracks, targets))| {
            for (index, (track, target)) in (chunk * CHUNK..).zip(tracks.iter_mut().zip(targets)) {
                let point = || body.anchors[index].blend(|node| self.particles[node].position());
                *target = body.attachments[index].aim(track, [&self.supports, &next], share, point);
            }
        });
        for ((attachment, anchor), track) in body.attachments.iter().zip(&body.anchors).zip(&self.tracks) {
            if matches!(attachment.hold, Hold::Follow) {
                let particle = &mut self.particles[anchor.nodes()[0] as usize];
                particle.set_stride((track.goal - particle.position()) / f64::from(self.division.substeps));
            }
        }
        self.supports = next;
    }

    /// Likewise for the colliders.
    fn aim_contacts(&mut self, targets: &mut [Target], next: Vec<Arc<Pose>>) {
        let (body, Division { seconds, substeps, .. }) = (&self.layer.body, self.division);
        let poses = std::mem::replace(&mut self.colliders, next.clone()).into_iter().zip(next);
        let obstacle = |(collider, poses): (&'a Arc<Collider>, (_, _))| Obstacle::new(collider, poses.into(), seconds);
        let obstacles: Vec<_> = self.step.colliders.iter().zip(poses).map(obstacle).collect();
        let fall = self.step.gravity.length() * seconds * seconds;
        self.step.context.update(targets, |index, target| {
            let probe = &body.probes[index];
            let point = probe.blend(|node| self.particles[node].position());
            let range = probe.blend(|node| self.particles[node].stride()).length() * f64::from(substeps) + fall;
            let push = contact::stiffness(&body.model, probe, self.layer.material_rate);
            *target = contact::target(&obstacles, (point, target.normal), range, body.element_size, push);
        });
    }

    fn checked_positions(&self) -> Result<Vec<DVec3>> {
        let positions: Vec<_> = self.particles.iter().map(Particle::position).collect();
        ensure!(
            Diverged: positions.iter().all(|position| position.abs().cmplt(DVec3::splat(MAX_COORDINATE)).all()),
            "the step ran away and was undone; check that no support collapses or turns inside out, or raise 'quality'"
        );
        Ok(positions)
    }
}
