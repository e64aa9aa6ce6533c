//! The substep loop: XPBD with many small substeps and one sweep each (Macklin et al., "Small steps in physics
//! simulation", 2019). It knows particles and constraints, and no anatomy.

mod anchors;
mod batching;
mod block;
mod contacts;
mod creases;
mod elastic;
mod ensemble;
mod links;
mod model;
mod particles;
mod partition;
mod relaxation;
mod schedule;
mod segments;
mod tethers;
mod tets;
mod touches;
mod weave;

use fearless_simd::dispatch;
use glam::DVec3;
use parking_lot::Mutex;

pub(crate) use anchors::Target;
use block::{Block, Scratch};
pub(crate) use contacts::Contact;
pub(crate) use elastic::{Dashpots, Elastic};
pub(crate) use ensemble::{Ensemble, Member};
pub(crate) use links::Spring;
pub(crate) use model::{Crease, Model, Stencil, Tet};
pub(crate) use particles::Particle;
use schedule::Schedule;
pub(crate) use tethers::Tether;
pub(crate) use tets::Drive;
pub(crate) use touches::{Touch, Touches};
pub(crate) use weave::{CREASE_BUDGET, Fabric, SEGMENT_BUDGET};

use crate::context::Context;

/// A run of equal substeps.
pub(crate) struct Run<'a> {
    pub substeps: u32,
    /// Of one substep, in seconds.
    pub dt: f64,
    pub gravity: DVec3,
    /// The share of its volume that a tetrahedron has lost when its pressure stops growing.
    pub crush: f32,
    /// One per anchor.
    pub targets: &'a [Target],
    /// One per `Tet::group`, and one per link. None keeps the last run's, which must have had the same `dt`.
    pub drives: Option<&'a [Drive]>,
    pub springs: Option<&'a [Spring]>,
    pub fabric: Option<Fabric<'a>>,
    /// Two per particle, or none.
    pub tethers: &'a [[Tether; 2]],
    pub contacts: &'a [Contact],
}

impl Run<'_> {
    fn dt_squared(&self) -> f32 {
        (self.dt * self.dt) as f32
    }

    /// A viscosity acts as a spring towards where the run started, whose mean force at a steady speed is the same.
    fn drag_stiffness(&self, viscosity: f32) -> f32 {
        viscosity * (2.0 / (self.dt * f64::from(self.substeps + 1))) as f32
    }
}

/// A model sorted for speed. Nothing that it holds between steps affects a result.
pub(crate) struct Solver {
    /// The schedule hands each to one thread at a time, so no lock is ever waited for.
    blocks: Vec<Mutex<Block>>,
    /// Those that hold cloth, and so have a second turn.
    woven: Vec<usize>,
    schedule: Schedule,
    /// Where the particles were at the start of a run.
    origins: Vec<DVec3>,
}

impl Solver {
    /// `anchors` are the points that each run gives targets to.
    pub fn new(context: &Context, model: &Model, anchors: &[Stencil]) -> Self {
        let mut shares = partition::partition(model, anchors);
        let woven: Vec<usize> = (0..shares.len()).filter(|&block| shares[block].has_cloth()).collect();
        let lists = shares.iter().map(|share| share.particles.clone()).collect();
        let mut schedule = Schedule::new(model.rest.len(), lists, &woven);
        schedule.lead_with_first_uses(&woven);
        shares.iter_mut().zip(schedule.particles()).for_each(|(share, own)| share.particles.clone_from(own));
        let mut blocks = context.map(&shares, |share| Block::new(model, anchors, share));
        for (block, first_uses) in blocks.iter_mut().zip(schedule.first_uses()) {
            block.advances = first_uses;
        }
        Self { blocks: blocks.into_iter().map(Mutex::new).collect(), woven, schedule, origins: Vec::new() }
    }

    /// Starts a step.
    pub fn set_dashpots(&mut self, model: &Model, dashpots: &Dashpots) {
        let saved = |index: usize| dashpots.all.get(index).copied().unwrap_or_default();
        for weave in self.blocks.iter_mut().filter_map(|block| block.get_mut().weave.as_mut()) {
            weave.reset(dashpots.turns);
            weave.for_each_dashpot(model.segments.len(), |index, [lag, last]| [*lag, *last] = saved(index));
        }
    }

    /// After a step whose substeps were `dt`, with the creases' turn once in `period`.
    pub fn dashpots(&mut self, model: &Model, dt: f32, period: u32) -> Dashpots {
        let mut all = vec![[0.0; 2]; model.segments.len() + model.creases.len()];
        for weave in self.blocks.iter_mut().filter_map(|block| block.get_mut().weave.as_mut()) {
            weave.for_each_dashpot(model.segments.len(), |index, dashpot| all[index] = dashpot.map(|value| *value));
        }
        Dashpots { all, turns: [dt, dt * period as f32] }
    }

    /// Takes the positions out of the particles, and hands the blocks what they need for a run.
    fn start(&mut self, context: &Context, particles: &mut [Particle], run: &Run) {
        self.origins.clear();
        self.origins.extend(particles.iter_mut().map(Particle::take_position));
        let positions = &self.origins;
        let blocks = self.blocks.iter_mut().map(Mutex::get_mut).zip(self.schedule.particles());
        context.for_each_with(blocks, Scratch::new, |scratch, (block, own)| {
            dispatch!(context.level, simd => block.start(simd, own, positions, run, scratch));
            if let Some(weave) = &mut block.weave {
                let travel = |pin: u32| particles[pin as usize].stride() * f64::from(run.substeps);
                weave.tethers.start(own, run.tethers, positions, travel);
            }
        });
    }
}
