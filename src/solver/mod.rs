//! The substep loop: XPBD with many small substeps and one sweep each (Macklin et al., "Small steps in physics
//! simulation", 2019). It knows particles and constraints, and no anatomy.

mod anchors;
mod batching;
mod block;
mod contacts;
mod links;
mod model;
mod particles;
mod partition;
mod relaxation;
mod schedule;
mod tets;

use fearless_simd::dispatch;
use glam::DVec3;

pub(crate) use anchors::Target;
use block::{Block, Scratch, Substep};
pub(crate) use contacts::Contact;
use contacts::ContactBlock;
pub(crate) use links::Spring;
pub(crate) use model::{Model, Stencil, Tet};
pub(crate) use particles::Particle;
use schedule::Schedule;
pub(crate) use tets::Drive;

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
    blocks: Vec<Block>,
    schedule: Schedule,
    /// Where the particles were at the start of a run. It is kept for its memory.
    origins: Vec<DVec3>,
}

impl Solver {
    /// `anchors` are the points that each run gives targets to.
    pub fn new(context: &Context, model: &Model, anchors: &[Stencil]) -> Self {
        let shares = partition::partition(model, anchors);
        let mut blocks = context.map(&shares, |share| Block::new(model, anchors, share));
        let schedule = Schedule::new(model.rest.len(), shares.into_iter().map(|share| share.particles).collect());
        for (block, first_uses) in blocks.iter_mut().zip(schedule.first_uses()) {
            block.advances = first_uses;
        }
        Self { blocks, schedule, origins: Vec::new() }
    }

    pub fn advance(&mut self, context: &Context, particles: &mut [Particle], run: &Run) {
        self.origins.clear();
        self.origins.extend(particles.iter_mut().map(Particle::take_position));
        let positions = &self.origins;
        let blocks = self.blocks.iter_mut().zip(self.schedule.particles());
        context.for_each_with(blocks, Scratch::new, |scratch, (block, own)| {
            dispatch!(context.level, simd => block.start(simd, own, positions, run, scratch));
        });
        let (contacts, touched) = ContactBlock::sort(run, particles, |particle| self.schedule.home(particle));
        let (schedule, fall) = (self.schedule.followed_by(&touched), run.gravity * run.dt * run.dt);
        schedule.run(context, particles, run.substeps, Scratch::new, |scratch, block, index, particles| {
            let time = (index + 1) as f32 / run.substeps as f32;
            match self.blocks.get(block) {
                Some(block) => {
                    dispatch!(context.level, simd => block.run(simd, &Substep { fall, crush: run.crush, time }, particles, scratch));
                }
                None => contacts[block - self.blocks.len()].run(time, particles),
            }
        });
        particles.iter_mut().zip(positions).for_each(|(particle, &position)| particle.displace(position));
    }
}
