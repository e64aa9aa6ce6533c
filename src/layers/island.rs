//! Takes layers that may push each other through one step together: a few intervals, each of which renews targets and
//! contacts and runs the solver.

use std::sync::Arc;

use glam::DVec3;

use super::body::{Body, Kind};
use super::sleep::Drowse;
use super::state::State;
use super::stepper::{Step, Underway};
use super::substeps::{Demand, Division};
use super::touch::{self, Extent, Found, Frame, Hull, Party, Posed, Recollection, Subject};
use crate::error::Result;
use crate::geometry::{Collider, Motion, Pose, bounds, overlap};
use crate::solver::Ensemble;

/// How far cloth may move against other surfaces in an interval: in thicknesses, and in elements at least and at most.
/// Cloth that is thicker than the last share of an element cannot fold sharply, and may go further in proportion.
const TRAVEL: f64 = 4.0;
const TRAVEL_RANGE: [f64; 2] = [0.4, 3.0];
const THICK: f64 = 0.35;
/// The same for solids, in elements: against themselves alone, and against other surfaces, which can crush them.
const SOLID_TRAVELS: [f64; 2] = [1.5, 0.4];
/// Of that travel: how far two surfaces may close beyond their headings, at least and if they have no thickness.
const SURPRISE: [f64; 2] = [0.05, 0.12];
/// Of that allowed travel, what is added to it. A solid that buckles needs more: in elements, towards a collider and
/// towards a layer.
const LEAST_SURPRISE: f64 = 0.02;
const BUCKLING: [f64; 2] = [0.8, 0.15];
/// The most intervals a second that layers take for their own speed.
const MAX_OWN_RATE: f64 = 4800.0;

/// A surface that moves the island and is not moved by it.
pub(super) struct Obstacle<'a> {
    /// Its number in the simulation.
    pub id: u32,
    pub collider: &'a Collider,
    pub hull: Option<&'a Hull>,
    pub motion: &'a Motion,
}

pub(super) struct Inhabitant<'a> {
    pub id: u32,
    pub surface: &'a Collider,
    pub underway: Underway<'a>,
    /// What it collides with, among the inhabitants and then the obstacles.
    pub others: Vec<usize>,
    /// A box that it stays in.
    pub range: (DVec3, DVec3),
}

pub(super) struct Island<'a> {
    pub step: Step<'a>,
    /// Of the simulation's surfaces.
    pub signature: u32,
    pub inhabitants: Vec<Inhabitant<'a>>,
    pub obstacles: Vec<Obstacle<'a>>,
}

fn thickness(body: &Body) -> f64 {
    2.0 * body.hull.mean(|fatness| fatness.outer)
}

/// How far a layer's surface may move against others in an interval.
fn stride(body: &Body, has_company: bool) -> f64 {
    if body.kind != Kind::Cloth {
        return SOLID_TRAVELS[usize::from(has_company)] * body.element_size;
    }
    let share = thickness(body) / body.element_size;
    (TRAVEL * share * (share / THICK).max(1.0)).clamp(TRAVEL_RANGE[0], TRAVEL_RANGE[1]) * body.element_size
}

fn extent(vectors: impl IntoIterator<Item = DVec3>) -> f64 {
    let (low, high) = bounds(vectors);
    (high - low).max(DVec3::ZERO).length()
}

impl Island<'_> {
    /// The states after the step. `progress` hears the share that is done, and can stop it.
    pub fn run(self, progress: impl Fn(f64) -> Result<()>) -> Result<Vec<State>> {
        let (seconds, underways) = (self.step.seconds, self.inhabitants.iter().map(|inhabitant| &inhabitant.underway));
        let is_undisturbed = underways.clone().all(Underway::is_undisturbed)
            && self.obstacles.iter().all(|obstacle| obstacle.motion.is_still())
            && underways.clone().any(|underway| underway.recollection.is_touching());
        let before: Vec<_> = underways.map(|underway| (underway.state, underway.body.element_size)).collect();
        if is_undisturbed
            && before.iter().all(|(state, _)| state.dynamics.drowse.as_ref().is_some_and(Drowse::is_asleep))
        {
            return Ok(before.into_iter().map(|(state, _)| state.clone()).collect());
        }
        let mut states = self.advance(progress)?;
        for (State { dynamics, .. }, (before, size)) in states.iter_mut().zip(before).filter(|_| is_undisturbed) {
            dynamics.drowse = Some(Drowse::after(before.dynamics.drowse.as_ref(), &dynamics.positions, size, seconds));
        }
        Ok(states)
    }

    fn advance(mut self, progress: impl Fn(f64) -> Result<()>) -> Result<Vec<State>> {
        let context = self.step.context;
        let collides = self.inhabitants.iter().any(|inhabitant| !inhabitant.others.is_empty());
        let (division, surprise) = self.divide(collides)?;
        self.inhabitants.iter_mut().for_each(|inhabitant| inhabitant.underway.divide(division));
        let solvers: Vec<_> = self.inhabitants.iter().map(|inhabitant| inhabitant.underway.solver()).collect();
        let mut ensemble = Ensemble::new(&solvers);
        let mut poses: Vec<_> = self.obstacles.iter().map(|obstacle| obstacle.motion.from.clone()).collect();
        self.recollect(&poses);
        let mut spare = std::mem::take(self.inhabitants[0].underway.spare_extents);
        for interval in 1..=division.intervals {
            progress(division.time(interval - 1))?;
            self.inhabitants.iter_mut().for_each(|inhabitant| inhabitant.underway.prepare(interval));
            let next: Vec<_> = self.obstacles.iter().map(|at| at.motion.at(context, division.time(interval))).collect();
            let mut found =
                if collides { self.search([&poses, &next], division, surprise, &mut spare) } else { Found::default() };
            poses = next;
            let (is_near, is_touched) = (!self.obstacles.is_empty(), !found.touches.rows.is_empty());
            let mut members: Vec<_> =
                self.inhabitants.iter_mut().map(|at| at.underway.member(is_near, is_touched)).collect();
            ensemble.advance(context, &mut members, &mut found.touches, interval == division.intervals);
            self.inhabitants.iter_mut().try_for_each(|inhabitant| inhabitant.underway.conclude(interval))?;
            let recollections = match collides {
                true => found.recollections(&self.posed(&[]), self.signature),
                false => self.inhabitants.iter().map(|_| Arc::new(Recollection::clear(self.signature))).collect(),
            };
            self.inhabitants
                .iter_mut()
                .zip(recollections)
                .for_each(|(at, recollection)| at.underway.recollection = recollection);
        }
        *self.inhabitants[0].underway.spare_extents = spare;
        Ok(self.inhabitants.into_iter().map(|inhabitant| inhabitant.underway.finish()).collect())
    }

    /// How to divide the step, and the surprise that its searches allow for.
    fn divide(&self, collides: bool) -> Result<(Division, [f32; 2])> {
        let demands = self.inhabitants.iter().map(|inhabitant| inhabitant.underway.demand());
        let mut demand = demands.reduce(Demand::with).expect("an island has a layer");
        if !collides {
            return Ok((demand.divide()?, [0.0; 2]));
        }
        let (Step { seconds, gravity, .. }, bodies) = (self.step, self.inhabitants.iter().map(|at| at.underway.body));
        let least = |value: &dyn Fn(&Body) -> f64| bodies.clone().map(value).fold(f64::INFINITY, f64::min);
        let stride = least(&|body| stride(body, self.inhabitants.len() + self.obstacles.len() > 1));
        let (own, imposed) = self.travels();
        let spread =
            extent(own.into_iter().chain(imposed.into_iter().flatten())) + gravity.length() * seconds * seconds;
        let against = |travel: DVec3| imposed.map_or(0.0, |imposed| extent(imposed.into_iter().chain([travel])));
        let forced = against(0.5 * (own[0] + own[1])).min(against(DVec3::ZERO));
        demand.closing = (spread / stride).min((MAX_OWN_RATE * seconds).max(forced / stride));
        demand.turn = self.obstacles.iter().map(|obstacle| obstacle.motion.largest_turn()).fold(demand.turn, f64::max);
        demand.has_intervals = true;
        let division = demand.divide()?;
        let travel = (spread / f64::from(division.intervals)).min(2.0 * stride);
        let surprise = (SURPRISE[0] * travel).max(SURPRISE[1] * travel - least(&thickness));
        let solids = bodies.filter(|body| body.kind != Kind::Cloth).map(|body| body.element_size).fold(0.0, f64::max);
        Ok((division, BUCKLING.map(|share| (surprise + (share * solids).max(LEAST_SURPRISE * stride)) as f32)))
    }

    /// Boxes around how far points go in the step: the inhabitants' own by their velocities, and those of their goals
    /// and of the obstacles nearby, if there are any.
    fn travels(&self) -> ([DVec3; 2], Option<[DVec3; 2]>) {
        let (underways, seconds) = (self.inhabitants.iter().map(|inhabitant| &inhabitant.underway), self.step.seconds);
        // By the patch, since single points tremble.
        let own = bounds(self.inhabitants.iter().flat_map(|Inhabitant { surface, underway, .. }| {
            let velocity = |&point: &u32| {
                underway.body.embedding[point as usize].blend(|node| underway.state.dynamics.velocities[node])
            };
            surface.patches().all.iter().map(move |patch| {
                patch.points.iter().map(velocity).sum::<DVec3>() * (seconds / patch.points.len() as f64)
            })
        }));
        let goals = underways.flat_map(|at| at.tracks.all.iter().zip(&*at.tracks.ends));
        let range = bounds(self.inhabitants.iter().flat_map(|inhabitant| <[_; 2]>::from(inhabitant.range)));
        let mut imposed = bounds(goals.map(|(track, end)| end.point - track.place.point));
        for Obstacle { motion: Motion { from, to, .. }, collider, .. } in &self.obstacles {
            for patch in &collider.patches().all {
                let ends = patch.points.iter().map(|&point| [from.points[point as usize], to.points[point as usize]]);
                if overlap(bounds(ends.clone().flatten()), range) {
                    let (low, high) = bounds(ends.map(|[from, to]| to - from));
                    imposed = (imposed.0.min(low), imposed.1.max(high));
                }
            }
        }
        (own.into(), imposed.0.is_finite().then_some(imposed.into()))
    }

    fn posed(&mut self, obstacles: &[Arc<Pose>]) -> Vec<Arc<Pose>> {
        let own = self.inhabitants.iter_mut().map(|inhabitant| inhabitant.underway.pose());
        own.chain(obstacles.iter().cloned()).collect()
    }

    fn surface(&self, number: usize, pose: &Arc<Pose>) -> Posed<'_> {
        let (id, collider, hull) = match self.inhabitants.get(number) {
            Some(Inhabitant { id, surface, underway, .. }) => (*id, *surface, Some(&underway.body.hull)),
            None => {
                let obstacle = &self.obstacles[number - self.inhabitants.len()];
                (obstacle.id, obstacle.collider, obstacle.hull)
            }
        };
        Posed { id, collider, hull, pose: pose.clone() }
    }

    /// Finds what lies inside what, for layers that have not been stepped among these surfaces before.
    fn recollect(&mut self, obstacles: &[Arc<Pose>]) {
        let poses = self.posed(obstacles);
        for number in 0..self.inhabitants.len() {
            let Inhabitant { underway, others, .. } = &self.inhabitants[number];
            if !underway.recollection.is_of(self.signature) {
                let others = others.iter().filter(|&&other| other != number);
                let others: Vec<_> = others.map(|&other| self.surface(other, &poses[other])).collect();
                let own = self.surface(number, &poses[number]);
                let recollection = Recollection::of_start(self.step.context, self.signature, &own, &others).0;
                self.inhabitants[number].underway.recollection = Arc::new(recollection);
            }
        }
    }

    /// The contacts of an interval, at whose two ends the obstacles have these poses.
    fn search(
        &mut self,
        [from, to]: [&[Arc<Pose>]; 2],
        division: Division,
        surprise: [f32; 2],
        spare: &mut Vec<Vec<Extent>>,
    ) -> Found {
        let (context, poses, count) = (self.step.context, self.posed(from), self.inhabitants.len());
        let first = &self.inhabitants[0].underway;
        let fall = 0.5 * self.step.gravity * division.seconds * division.seconds;
        let sample = (0..poses[0].points.len()).step_by(poses[0].points.len().div_ceil(61));
        let (low, high) = bounds(sample.map(|point| first.heading(point)));
        let frame = Frame { origin: first.particles[0].position(), travel: 0.5 * (low + high) };
        let party = |(number, pose): (usize, &Arc<Pose>)| match self.inhabitants.get(number) {
            Some(Inhabitant { underway, .. }) => Party::new(
                context,
                self.surface(number, pose),
                Some(&underway.recollection),
                frame,
                spare.pop().unwrap_or_default(),
                |point| underway.heading(point) + fall,
            ),
            None => {
                let end = &to[number - count].points;
                Party::new(context, self.surface(number, pose), None, frame, spare.pop().unwrap_or_default(), |point| {
                    end[point] - pose.points[point]
                })
            }
        };
        let parties: Vec<_> = poses.iter().enumerate().map(party).collect();
        let mut nodes = 0;
        let subjects = self.inhabitants.iter().map(|Inhabitant { underway, others, .. }| {
            let first_node = nodes;
            nodes += underway.particles.len() as u32;
            Subject { body: underway.body, first_node, others, recollection: &underway.recollection }
        });
        let found = touch::find(context, &subjects.collect::<Vec<_>>(), &parties, division.seconds, surprise);
        spare.extend(parties.into_iter().rev().map(Party::into_extents));
        found
    }
}
