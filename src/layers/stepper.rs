//! Takes one layer through one step: a few intervals, each of which renews the targets and runs the solver.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::Layer;
use super::body::{Body, Kind};
use super::collisions::{Approach, Encounters};
use super::contact::{self, Obstacle};
use super::course::{Journey, Moment};
use super::damping::Carried;
use super::state::{Dynamics, Easing, State};
use super::substeps::{Demand, Division, firmness};
use super::tracks::{Interval, Track, Tracks};
use super::tuning::Blend;
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::geometry::{Collider, MAX_COORDINATE, Motion, Pose};
use crate::solver::{Drive, Particle, Run, Solver, Target};

/// Of every layer while it settles. It is the quickest way to rest.
const SETTLING_RATIO: f32 = 0.8;

/// See [`Run::crush`]. Flesh that a joint has flattened would flutter under more pressure.
const FLESH_CRUSH: f32 = 0.4;

/// What all layers see of one step.
pub(super) struct Step<'a> {
    pub context: &'a Context,
    pub seconds: f64,
    pub gravity: DVec3,
    pub colliders: &'a [Arc<Collider>],
    pub collider_motions: &'a [Motion],
    pub is_settling: bool,
}

pub(super) struct Stepper {
    pub layer: Arc<Layer>,
    /// Its anchors are the layer's attachments and then, if there are colliders, its probes.
    solver: Solver,
    targets: Vec<Target>,
    spare: Spare,
    vibration: Vec<DVec3>,
}

/// Memory from the last step, so that the next need not fault in fresh pages.
#[derive(Default)]
struct Spare {
    particles: Vec<Particle>,
    tracks: Vec<Track>,
}

/// A layer in the middle of a step.
struct Underway<'a> {
    step: &'a Step<'a>,
    body: &'a Body,
    journey: Journey,
    division: Division,
    /// Substeps a second, before quality.
    material_rate: f64,
    particles: Vec<Particle>,
    tracks: Tracks,
    encounters: Encounters,
    swells: Vec<f64>,
    /// The input after the last interval, in a layer that needs it then.
    points: Vec<DVec3>,
    /// At the start of the next interval.
    moment: Moment,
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
            spare: Spare::default(),
            vibration: Vec::new(),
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
        let (layer, before) = (self.layer.clone(), &state.dynamics);
        let (context, body) = (step.context, &layer.body);
        // Values that are set before the first step are the ones to start with.
        let from = if before.easing.is_some() { &state.reached } else { &state.wanted };
        let easing = before.easing.unwrap_or_else(|| Easing::towards(from));
        let blend = |time: f64| Blend {
            from,
            to: &state.wanted,
            time: time as f32,
            ease: easing.after(time * step.seconds).share(),
        };
        let mut now = Underway::start(step, body, state, &supports, blend(0.0), std::mem::take(&mut self.spare))?;
        let division = now.division;
        let contacts = self.targets[body.anchors.len()..].iter_mut();
        contacts.zip(&*before.contact_normals).for_each(|(target, &normal)| target.normal = normal);
        for interval in 1..=division.intervals {
            progress(division.time(interval - 1))?;
            let is_new = interval == 1 || blend(0.0).is_changing();
            self.run_interval(&mut now, interval, blend(division.time(interval)), is_new)?;
        }
        let positions = now.positions();
        let points = if now.points.is_empty() { body.points(context, &positions) } else { now.points };
        let mut contact_normals: Vec<_> =
            self.targets[body.anchors.len()..].iter().map(|target| target.normal).collect();
        contact_normals.resize(body.probes.len(), Vec3::ZERO);
        let stepped = State {
            wanted: state.wanted.clone(),
            reached: state.wanted.clone(),
            supports,
            places: Some(now.tracks.ends),
            surface: Arc::new(state.surface.moved(points)),
            dynamics: Dynamics {
                positions: Arc::new(positions),
                velocities: Arc::new(now.particles.iter().map(|particle| particle.stride() / division.dt()).collect()),
                slides: Arc::new(now.tracks.all.iter().map(|track| track.slide).collect()),
                contact_normals: Arc::new(contact_normals),
                collisions: Arc::new(now.encounters.memory),
                swells: now.swells,
                easing: Some(easing.after(step.seconds)),
                substeps: division.intervals * division.substeps,
            },
        };
        self.spare = Spare { particles: now.particles, tracks: now.tracks.all };
        Ok(stepped)
    }

    /// Runs an interval, counted from 1. `is_new` says that the solver does not hold the materials of `blend`.
    fn run_interval(&mut self, now: &mut Underway, interval: u32, blend: Blend, is_new: bool) -> Result<()> {
        let (step, body, division) = (now.step, now.body, now.division);
        let (context, time) = (step.context, division.time(interval));
        let moment = now.journey.at(time);
        let contacts = body.collisions.as_ref().map_or(Vec::new(), |collisions| {
            let (encounters, approach) = now.approach(&moment, interval, blend);
            encounters.contacts(context, collisions, &approach)
        });
        if body.kind == Kind::Skin {
            now.tracks.squeeze(body, &contacts, now.encounters.stirring(interval));
        }
        let (attachments, probes) = self.targets.split_at_mut(body.anchors.len());
        let ahead = Interval {
            journey: &now.journey,
            moment: &moment,
            blend,
            division,
            firmness: firmness(now.material_rate) as f32,
        };
        now.tracks.aim(context, body, &mut now.particles, attachments, &ahead);
        now.aim_contacts(probes, poses_at(context, step.collider_motions, time));
        let (drives, volumes) = now.drives(&moment, blend, is_new);
        let free_pieces = &body.damping.free_pieces;
        let is_untouched = contacts.is_empty() && probes.iter().all(|target| target.push == 0.0);
        let spins = if is_untouched { free_pieces.angular_momenta(&body.model, &now.particles) } else { Vec::new() };
        // Nothing would stop its fall.
        let floats = step.is_settling && self.targets.is_empty();

        let springs = is_new.then(|| blend.springs(body));
        let run = Run {
            substeps: division.substeps,
            dt: division.dt(),
            gravity: if floats { DVec3::ZERO } else { step.gravity },
            crush: if body.kind == Kind::SoftBody { 1e6 } else { FLESH_CRUSH },
            targets: &self.targets,
            drives: drives.as_deref(),
            springs: springs.as_deref(),
            contacts: &contacts,
        };
        self.solver.advance(context, &mut now.particles, &run);

        free_pieces.restore(&body.model, &mut now.particles, &spins);
        now.check_positions()?;
        let (encounters, approach) = now.approach(&moment, interval, blend);
        encounters.remember(&approach);
        now.moment = moment;
        if step.is_settling || blend.to.is_damped {
            let ratio = step.is_settling.then_some(SETTLING_RATIO);
            let carried = Carried { journey: &now.journey, tracks: &now.tracks.all, division, ratio };
            body.damping.apply(context, body, &mut now.particles, blend.to, &carried, &mut self.vibration);
        }
        if let Some(muscles) = &body.muscles {
            now.points = body.points(context, &now.positions());
            muscles.hold_volumes(context, &mut now.swells, &now.points, &volumes, division.seconds);
        }
        Ok(())
    }
}

pub(super) fn poses_at(context: &Context, motions: &[Motion], time: f64) -> Vec<Arc<Pose>> {
    motions.iter().map(|motion| motion.at(context, time)).collect()
}

impl<'a> Underway<'a> {
    fn start(
        step: &'a Step,
        body: &'a Body,
        state: &State,
        end_poses: &[Arc<Pose>],
        blend: Blend,
        spare: Spare,
    ) -> Result<Self> {
        let Spare { mut particles, tracks } = spare;
        let journey = Journey::new(&state.supports, end_poses);
        let (tracks, motions) = (Tracks::new(step, body, state, &journey, blend, tracks), &journey.motions);
        let is_alone = motions.is_empty() && step.colliders.is_empty();
        let is_plain = !blend.to.is_damped && !blend.is_changing() && !step.is_settling && body.muscles.is_none();
        let material_rate = blend.from.material_rate.max(blend.to.material_rate);
        let division = Demand {
            seconds: step.seconds,
            quality: blend.to.elements.quality,
            material_rate,
            slip: tracks.slip / body.element_size,
            turn: motions.iter().chain(step.collider_motions).map(Motion::largest_turn).fold(0.0, f64::max),
            has_intervals: !(is_alone && is_plain),
        }
        .divide()?;
        let Dynamics { positions, velocities, swells, .. } = &state.dynamics;
        let particle = |node: usize| {
            Particle::new(positions[node], velocities[node] * division.dt(), body.model.inverse_masses[node])
        };
        particles.clear();
        particles.extend((0..positions.len()).map(particle));
        Ok(Self {
            step,
            body,
            moment: journey.at(0.0),
            journey,
            division,
            material_rate,
            particles,
            tracks,
            swells: swells.clone(),
            points: Vec::new(),
            encounters: Encounters::new((*state.dynamics.collisions).clone()),
            colliders: poses_at(step.context, step.collider_motions, 0.0),
        })
    }

    /// The interval that ends at `next`, as collisions see it.
    fn approach<'b>(&'b mut self, next: &'b Moment, interval: u32, blend: Blend) -> (&'b mut Encounters, Approach<'b>) {
        let approach = Approach {
            body: self.body,
            particles: &self.particles,
            tracks: &self.tracks.all,
            journey: &self.journey,
            moments: [&self.moment, next],
            division: self.division,
            interval,
            stiffness: blend.to.elements.contact_stiffness,
            firmness: firmness(self.material_rate),
            is_retuned: blend.is_changing(),
        };
        (&mut self.encounters, approach)
    }

    /// The materials, if they may have changed, and the volume that each muscle is to have.
    fn drives(&self, moment: &Moment, blend: Blend, is_new: bool) -> (Option<Vec<Drive>>, Vec<f64>) {
        if let Some(muscles) = &self.body.muscles {
            let shortenings = muscles.shortenings(|goal| moment.point(&self.journey.course(goal)));
            let (drives, volumes) =
                muscles.drives(self.step.context, self.body.solid(), blend, &shortenings, &self.swells);
            return (Some(drives), volumes);
        }
        let drive = |site: usize| blend.drive(|elements| elements.materials[site].drive(blend.ease));
        (is_new.then(|| (0..self.body.groups.len()).map(drive).collect()), Vec::new())
    }

    /// Aims the probes at the next interval, at whose end the colliders are at `next`.
    fn aim_contacts(&mut self, targets: &mut [Target], next: Vec<Arc<Pose>>) {
        let (body, Division { seconds, substeps, .. }) = (self.body, self.division);
        let poses = std::mem::replace(&mut self.colliders, next.clone()).into_iter().zip(next);
        let obstacle = |(collider, poses): (&'a Arc<Collider>, (_, _))| Obstacle::new(collider, poses.into(), seconds);
        let obstacles: Vec<_> = self.step.colliders.iter().zip(poses).map(obstacle).collect();
        let fall = self.step.gravity.length() * seconds * seconds;
        self.step.context.update(targets, |index, target| {
            let probe = &body.probes[index];
            let point = probe.blend(|node| self.particles[node].position());
            let range = probe.blend(|node| self.particles[node].stride()).length() * f64::from(substeps) + fall;
            let push = contact::stiffness(&body.model, probe, self.material_rate);
            *target = contact::target(&obstacles, (point, target.normal), range, body.element_size, push);
        });
    }

    fn positions(&self) -> Vec<DVec3> {
        self.particles.iter().map(Particle::position).collect()
    }

    fn check_positions(&self) -> Result<()> {
        ensure!(
            Diverged: self.particles.iter().all(|at| at.position().abs().cmplt(DVec3::splat(MAX_COORDINATE)).all()),
            "the step ran away and was undone; check that no support collapses or turns inside out, or raise 'quality'"
        );
        Ok(())
    }
}
