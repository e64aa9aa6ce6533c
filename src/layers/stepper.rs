//! One layer's part in a step: what it hands the solver for each interval, and what it does after it.

use std::sync::Arc;

use glam::DVec3;

use super::Layer;
use super::body::{Body, Kind};
use super::cloth::{self, Threads};
use super::collisions::{Approach, Encounters};
use super::course::{Journey, Moment};
use super::damping::Carried;
use super::state::{Dynamics, Easing, State};
use super::substeps::{Demand, Division, firmness};
use super::touch::{Extent, Recollection};
use super::tracks::{Interval, Track, Tracks};
use super::tuning::{Blend, Tuning};
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::geometry::{MAX_COORDINATE, Motion, Pose};
use crate::solver::{Contact, Drive, Elastic, Fabric, Member, Particle, Run, Solver, Spring, Target, Tether};

/// Of every layer while it settles. It is the quickest way to rest.
const SETTLING_RATIO: f32 = 0.8;

/// See [`Run::crush`]. Flesh that a joint has flattened would flutter under more pressure.
const FLESH_CRUSH: f32 = 0.4;

pub(super) const RAN_AWAY: &str =
    "the step ran away and was undone; check that no support collapses or turns inside out, or raise 'quality'";

/// What all layers see of one step.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub context: &'a Context,
    pub seconds: f64,
    pub gravity: DVec3,
    pub is_settling: bool,
}

pub(super) struct Stepper {
    pub layer: Arc<Layer>,
    solver: Solver,
    /// These are kept from step to step, so that the next need not fault in fresh pages.
    targets: Vec<Target>,
    particles: Vec<Particle>,
    tracks: Vec<Track>,
    vibration: Vec<DVec3>,
    extents: Vec<Vec<Extent>>,
}

/// What the solver needs for one interval besides the targets, and what is needed after it.
#[derive(Default)]
struct Prepared<'a> {
    moment: Option<Moment>,
    contacts: Vec<Contact>,
    drives: Option<Vec<Drive>>,
    springs: Option<Vec<Spring>>,
    fabric: Option<[Vec<Elastic>; 2]>,
    tethers: &'a [[Tether; 2]],
    volumes: Vec<f64>,
    spins: Vec<DVec3>,
}

/// A layer in the middle of a step.
pub(super) struct Underway<'a> {
    step: Step<'a>,
    pub body: &'a Body,
    pub state: &'a State,
    solver: &'a mut Solver,
    targets: &'a mut [Target],
    pub particles: &'a mut Vec<Particle>,
    vibration: &'a mut Vec<DVec3>,
    spare_tracks: &'a mut Vec<Track>,
    pub spare_extents: &'a mut Vec<Vec<Extent>>,
    pub journey: Journey,
    pub tracks: Tracks,
    division: Division,
    encounters: Encounters,
    swells: Vec<f64>,
    liveliness: f64,
    pub recollection: Arc<Recollection>,
    /// The input after the last interval, if that has been needed.
    pose: Option<Arc<Pose>>,
    /// At the start of the next interval.
    moment: Moment,
    prepared: Prepared<'a>,
}

impl Stepper {
    pub fn new(context: &Context, layer: &Arc<Layer>) -> Self {
        let body = &layer.body;
        Self {
            layer: layer.clone(),
            solver: Solver::new(context, &body.model, &body.anchors),
            targets: vec![Target::default(); body.anchors.len()],
            particles: Vec::new(),
            tracks: Vec::new(),
            vibration: Vec::new(),
            extents: Vec::new(),
        }
    }

    /// Starts a step during which the supports move to `supports`.
    pub fn start<'a>(&'a mut self, step: Step<'a>, state: &'a State, supports: &[Arc<Pose>]) -> Underway<'a> {
        let (body, journey, dynamics) = (&self.layer.body, Journey::new(&state.supports, supports), &state.dynamics);
        let spare = std::mem::take(&mut self.tracks);
        self.solver.set_dashpots(&body.model, &dynamics.dashpots);
        Underway {
            tracks: Tracks::new(&step, body, state, &journey, blend(state, step.seconds, 0.0), spare),
            step,
            body,
            state,
            solver: &mut self.solver,
            targets: &mut self.targets,
            particles: &mut self.particles,
            vibration: &mut self.vibration,
            spare_tracks: &mut self.tracks,
            spare_extents: &mut self.extents,
            moment: journey.at(0.0),
            journey,
            division: Division::default(),
            encounters: Encounters::new((*dynamics.collisions).clone()),
            swells: dynamics.swells.clone(),
            liveliness: dynamics.liveliness,
            recollection: dynamics.recollection.clone(),
            pose: Some(state.surface.clone()),
            prepared: Prepared::default(),
        }
    }
}

fn easing(state: &State) -> Easing {
    state.dynamics.easing.unwrap_or_else(|| Easing::towards(&state.wanted))
}

/// The tuning at a time from 0 to 1 of a step.
fn blend(state: &State, seconds: f64, time: f64) -> Blend<'_> {
    // Values that are set before the first step are the ones to start with.
    let from = if state.dynamics.easing.is_some() { &state.reached } else { &state.wanted };
    Blend { from, to: &state.wanted, time: time as f32, ease: easing(state).after(time * seconds).share() }
}

impl<'a> Underway<'a> {
    /// At the end of an interval, counted from 1.
    fn blend(&self, interval: u32) -> Blend<'a> {
        blend(self.state, self.step.seconds, if interval == 0 { 0.0 } else { self.division.time(interval) })
    }

    /// Substeps a second, before quality.
    fn material_rate(&self) -> f64 {
        let blend = self.blend(0);
        blend.from.material_rate.max(blend.to.material_rate)
    }

    /// Whether it is cloth whose values and supports stay as they are.
    pub fn is_undisturbed(&self) -> bool {
        self.body.kind == Kind::Cloth
            && !self.blend(0).is_changing()
            && self.journey.motions.iter().all(Motion::is_still)
    }

    pub fn solver(&self) -> &Solver {
        self.solver
    }

    /// What it needs of the step, if it touches nothing.
    pub fn demand(&self) -> Demand {
        let (blend, body, motions) = (self.blend(0), self.body, &self.journey.motions);
        let is_plain = !blend.to.is_damped && !blend.is_changing() && !self.step.is_settling;
        let period = |tuning: &Tuning| Some(tuning.elements.threads.as_ref()?.period(self.liveliness));
        Demand {
            seconds: self.step.seconds,
            quality: blend.to.elements.quality,
            material_rate: self.material_rate(),
            slip: self.tracks.slip / body.element_size,
            turn: motions.iter().map(Motion::largest_turn).fold(0.0, f64::max),
            closing: 0.0,
            period: period(blend.from).min(period(blend.to)),
            has_intervals: !(motions.is_empty() && is_plain && body.muscles.is_none() && body.kind != Kind::Cloth),
        }
    }

    pub fn divide(&mut self, division: Division) {
        let (Dynamics { positions, velocities, .. }, masses) = (&self.state.dynamics, &self.body.model.inverse_masses);
        let particle = |node: usize| Particle::new(positions[node], velocities[node] * division.dt(), masses[node]);
        self.particles.clear();
        self.particles.extend((0..positions.len()).map(particle));
        self.division = division;
    }

    /// Renews the targets and materials for an interval, counted from 1.
    pub fn prepare(&mut self, interval: u32) {
        let (Step { context, .. }, body, division) = (self.step, self.body, self.division);
        let (blend, moment) = (self.blend(interval), self.journey.at(division.time(interval)));
        let contacts = body.collisions.as_ref().map_or(Vec::new(), |collisions| {
            let (encounters, approach) = self.approach(&moment, interval);
            encounters.contacts(context, collisions, &approach)
        });
        if body.kind == Kind::Skin {
            self.tracks.squeeze(body, &contacts, self.encounters.stirring(interval));
        }
        let firmness = firmness(self.material_rate()) as f32;
        let ahead = Interval { journey: &self.journey, moment: &moment, blend, division, firmness };
        self.tracks.aim(context, body, self.particles, self.targets, &ahead);
        cloth::blow(context, body, self.particles, blend, division.seconds, division.dt());
        // Otherwise the solver still holds them.
        let is_new = interval == 1 || self.blend(0).is_changing();
        let (drives, volumes) = self.drives(&moment, blend, is_new);
        let (springs, fabric) =
            (is_new.then(|| blend.springs(body)), is_new.then(|| Threads::at(blend, body)).flatten());
        self.prepared = Prepared {
            moment: Some(moment),
            contacts,
            drives,
            springs,
            fabric,
            tethers: Threads::tethers(blend),
            volumes,
            spins: Vec::new(),
        };
    }

    /// The prepared interval. `is_near` says that the layer is near something, and `is_touched` that it has contacts.
    pub fn member(&mut self, is_near: bool, is_touched: bool) -> Member<'_> {
        let (body, division, prepared) = (self.body, self.division, &mut self.prepared);
        if !is_touched && prepared.contacts.is_empty() && body.kind != Kind::Cloth {
            prepared.spins = body.damping.free_pieces.angular_momenta(&body.model, self.particles);
        }
        // Nothing would stop its fall.
        let floats = self.step.is_settling && self.targets.is_empty() && !is_near;
        let run = Run {
            substeps: division.substeps,
            dt: division.dt(),
            gravity: if floats { DVec3::ZERO } else { self.step.gravity },
            crush: if body.kind == Kind::SoftBody { 1e6 } else { FLESH_CRUSH },
            targets: self.targets,
            drives: prepared.drives.as_deref(),
            springs: prepared.springs.as_deref(),
            fabric: prepared.fabric.as_ref().map(|[segments, creases]| Fabric {
                segments,
                creases,
                period: division.period,
            }),
            tethers: prepared.tethers,
            contacts: &prepared.contacts,
        };
        Member { solver: self.solver, particles: self.particles, run }
    }

    /// After the solver has run the prepared interval.
    pub fn conclude(&mut self, interval: u32) -> Result<()> {
        let (Step { context, is_settling, .. }, body, division) = (self.step, self.body, self.division);
        let (Prepared { moment, volumes, spins, .. }, blend) =
            (std::mem::take(&mut self.prepared), self.blend(interval));
        let moment = moment.expect("each interval is prepared");
        body.damping.free_pieces.restore(&body.model, self.particles, &spins);
        ensure!(
            Diverged: self.particles.iter().all(|at| at.position().abs().cmplt(DVec3::splat(MAX_COORDINATE)).all()),
            "{RAN_AWAY}"
        );
        let (encounters, approach) = self.approach(&moment, interval);
        encounters.remember(&approach);
        (self.moment, self.pose) = (moment, None);
        if let Some(intervals) =
            division.damped_after(interval).filter(|_| is_settling || blend.to.is_damped || body.kind == Kind::Cloth)
        {
            let (ratio, liveliness) = (is_settling.then_some(SETTLING_RATIO), &mut self.liveliness);
            let carried =
                Carried { journey: &self.journey, tracks: &self.tracks.all, division, intervals, ratio, liveliness };
            body.damping.apply(context, body, self.particles, blend.to, carried, self.vibration);
        }
        if let Some(muscles) = &body.muscles {
            let pose = self.pose();
            muscles.hold_volumes(context, &mut self.swells, &pose.points, &volumes, division.seconds);
        }
        Ok(())
    }

    /// The input now.
    pub fn pose(&mut self) -> Arc<Pose> {
        let points = || self.body.points_at(self.step.context, |node| self.particles[node].position());
        self.pose.get_or_insert_with(|| Arc::new(self.state.surface.moved(points()))).clone()
    }

    /// How far a point of the input is heading in the next interval.
    #[inline]
    pub fn heading(&self, point: usize) -> DVec3 {
        self.body.embedding[point].blend(|node| self.particles[node].stride()) * f64::from(self.division.substeps)
    }

    pub fn finish(mut self) -> State {
        let (surface, state, division) = (self.pose(), self.state, self.division);
        let stepped = State {
            wanted: state.wanted.clone(),
            reached: state.wanted.clone(),
            supports: self.journey.end_poses().to_vec(),
            places: Some(self.tracks.ends),
            surface,
            dynamics: Dynamics {
                positions: Arc::new(self.particles.iter().map(Particle::position).collect()),
                velocities: Arc::new(self.particles.iter().map(|particle| particle.stride() / division.dt()).collect()),
                slides: Arc::new(self.tracks.all.iter().map(|track| track.slide).collect()),
                dashpots: Arc::new(self.solver.dashpots(&self.body.model, division.dt() as f32, division.period)),
                recollection: self.recollection,
                collisions: Arc::new(self.encounters.memory),
                swells: self.swells,
                liveliness: self.liveliness,
                drowse: None,
                easing: Some(easing(state).after(self.step.seconds)),
                substeps: division.intervals * division.substeps,
            },
        };
        *self.spare_tracks = self.tracks.all;
        stepped
    }

    /// The interval that ends at `next`, as the collisions within flesh see it.
    fn approach<'b>(&'b mut self, next: &'b Moment, interval: u32) -> (&'b mut Encounters, Approach<'b>) {
        let (blend, firmness) = (self.blend(interval), firmness(self.material_rate()));
        let approach = Approach {
            body: self.body,
            particles: self.particles,
            tracks: &self.tracks.all,
            journey: &self.journey,
            moments: [&self.moment, next],
            division: self.division,
            interval,
            stiffness: blend.to.elements.contact_stiffness,
            firmness,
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
        (is_new.then(|| (0..blend.to.elements.materials.len()).map(drive).collect()), Vec::new())
    }
}
