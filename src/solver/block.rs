//! One thread's unit of work: a substep of the constraints in a small region.
//!
//! Kernels work in single precision on how far particles have shifted during the run, less the shift that the region
//! has in common. Only their corrections are added back. Rounding therefore follows how much the region deforms and
//! turns, not its place, size or speed, and the tiny corrections of a short substep are not lost.

use fearless_simd::prelude::*;
use glam::{DVec3, Vec4};
use rustc_hash::FxHashMap;

use super::Run;
use super::anchors::AnchorBatch;
use super::batching::batches;
use super::links::LinkBatch;
use super::model::{Model, Stencil};
use super::partition::Share;
use super::schedule::Claim;
use super::tets::{TetBatch, TetRecipe};
use crate::simd::{Records, prefetched};

/// Slot 0 holds no particle. Unused lanes read and write it, and it stays zero.
pub(super) const SLOTS: usize = 2048;

/// Shift and inverse mass per slot.
#[repr(align(64))]
pub(super) struct Scratch(Records);

impl Scratch {
    pub fn new() -> Box<Self> {
        Box::new(Self([0.0; _]))
    }
}

pub(super) struct Substep {
    /// Gravity times the substep squared.
    pub fall: DVec3,
    pub crush: f32,
    /// The share of the run that has passed at the end of this substep.
    pub time: f32,
}

pub(super) struct Block {
    tets: Vec<TetBatch>,
    recipes: Vec<TetRecipe>,
    links: Vec<LinkBatch>,
    anchors: Vec<AnchorBatch>,
    /// Which of its particles this block moves on, being the first in a substep to use them.
    pub advances: Vec<u16>,
}

impl Block {
    pub fn new(model: &Model, stencils: &[Stencil], share: &Share) -> Self {
        let slot_of: FxHashMap<u32, u16> = share.particles.iter().copied().zip((4..).step_by(4)).collect();
        let slot = |node: u32| slot_of[&node];
        let slot_count = 4 * (share.particles.len() + 1);
        let tet_batches = batches(&share.tets, slot_count, |tet| model.tets[tet as usize].nodes.map(slot).into_iter());
        let tets_of = |batch: usize| tet_batches[batch].iter().map(|&tet| &model.tets[tet as usize]);
        let (tets, recipes) = (0..tet_batches.len()).map(|batch| TetBatch::new(model, tets_of(batch), slot)).unzip();
        let link_batches = batches(&share.links, slot_count, |link| model.links[link as usize].map(slot).into_iter());
        // Wide and narrow stencils go in separate batches, since a batch costs as much as its widest.
        let (narrow, wide): (Vec<u32>, Vec<u32>) =
            share.anchors.iter().partition(|&&anchor| stencils[anchor as usize].nodes().len() == 1);
        let anchor_batches = [narrow, wide].map(|anchors| {
            batches(&anchors, slot_count, |anchor| stencils[anchor as usize].nodes().iter().map(|&node| slot(node)))
        });
        Self {
            tets,
            recipes,
            links: link_batches.into_iter().map(|batch| LinkBatch::new(model, batch, slot)).collect(),
            anchors: anchor_batches
                .iter()
                .flatten()
                .map(|batch| AnchorBatch::new(model, stencils, batch, slot))
                .collect(),
            advances: Vec::new(),
        }
    }

    /// Takes the positions that shifts count from, and the run's targets and drives.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, own: &[u32], positions: &[DVec3], run: &Run, scratch: &mut Scratch) {
        let (records, origin) = (&mut scratch.0, positions[own[own.len() / 2] as usize]);
        for (record, &particle) in records.as_chunks_mut().0[1..].iter_mut().zip(own) {
            *record = (positions[particle as usize] - origin).as_vec3().extend(0.0).to_array();
        }
        let dt_squared = run.dt_squared();
        if let Some(drives) = run.drives {
            for (batch, recipe) in self.tets.iter_mut().zip(prefetched(&self.recipes)) {
                batch.load(simd, recipe, drives, dt_squared);
            }
        }
        for batch in &mut self.tets {
            batch.start(simd, records);
        }
        for batch in &mut self.links {
            if let Some(springs) = run.springs {
                batch.load(simd, springs, run);
            }
            batch.start(simd, records);
        }
        for batch in &mut self.anchors {
            batch.start(simd, records, origin, run);
        }
    }

    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, substep: &Substep, mut particles: Claim, scratch: &mut Scratch) {
        let (shifts, count) = (&mut scratch.0, particles.len());
        let fall = substep.fall.extend(0.0);
        for &index in &self.advances {
            particles.get(index.into()).advance(fall);
        }
        let origin = particles.get(count / 2).position().extend(0.0);
        for (index, shift) in shifts.as_chunks_mut().0[1..=count].iter_mut().enumerate() {
            *shift = particles.get(index).local(origin).to_array();
        }

        for batch in prefetched(&self.links) {
            batch.solve(simd, shifts);
        }
        for batch in prefetched(&self.tets) {
            batch.solve(simd, substep.crush, shifts);
        }
        // Last, so that contacts have the final say.
        for batch in prefetched(&self.anchors) {
            batch.solve(simd, substep.time, origin.truncate().as_vec3(), shifts);
        }

        for (index, shift) in shifts.as_chunks().0[1..=count].iter().enumerate() {
            let particle = particles.get(index);
            particle.correct((Vec4::from_array(*shift) - particle.local(origin)).as_dvec4());
        }
    }
}
