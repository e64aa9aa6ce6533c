//! The substep loop: XPBD with many small substeps and one sweep each (Macklin et al., "Small steps in physics
//! simulation", 2019). It knows particles and constraints, and no anatomy.

mod anchors;
mod batching;
mod block;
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
pub(crate) use model::{Link, Model, Stencil, Tet};
pub(crate) use particles::Particle;
use schedule::Schedule;
pub(crate) use tets::Drive;

use crate::context::Context;

/// A model sorted for speed. It holds no state that outlives a step.
pub(crate) struct Solver {
    blocks: Vec<Block>,
    schedule: Schedule,
}

impl Solver {
    /// `anchors` are the points that [`Self::aim`] gives targets to.
    pub fn new(context: &Context, model: &Model, anchors: &[Stencil]) -> Self {
        let shares = partition::partition(model, anchors);
        let mut blocks = context.map(&shares, |share| Block::new(model, anchors, share));
        let schedule = Schedule::new(model.rest.len(), shares.into_iter().map(|share| share.particles).collect());
        for (block, first_uses) in blocks.iter_mut().zip(schedule.first_uses()) {
            block.advances = first_uses;
        }
        Self { blocks, schedule }
    }

    /// Sets every anchor's target for the next [`Self::advance`], in substeps of `dt` seconds.
    pub fn aim(&mut self, context: &Context, targets: &[Target], dt: f64) {
        context.for_each(self.blocks.iter_mut(), |block| block.aim(targets, dt));
    }

    /// Sets the fibres' pull and the volume to reach, per `Tet::group`.
    pub fn drive(&mut self, context: &Context, drives: &[Drive]) {
        context.for_each(self.blocks.iter_mut(), |block| block.drive(drives));
    }

    pub fn advance(&self, context: &Context, particles: &mut [Particle], gravity: DVec3, dt: f64, substeps: u32) {
        let fall = gravity * dt * dt;
        self.schedule.run(context, particles, substeps, Scratch::new, |scratch, block, index, particles| {
            let substep = Substep { fall, dt_squared: (dt * dt) as f32, time: (index + 1) as f32 / substeps as f32 };
            let block = &self.blocks[block];
            dispatch!(context.level, simd => block.run(simd, &substep, particles, scratch));
        });
    }
}
