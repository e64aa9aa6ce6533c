//! One thread's unit of work: a substep of the constraints in a small region.
//!
//! Kernels work in single precision on how far particles have shifted during the run, less the shift that the region
//! has in common. Only their corrections are added back. Rounding therefore follows how much the region deforms and
//! turns, not its place, size or speed, and the tiny corrections of a short substep are not lost.

use fearless_simd::prelude::*;
use glam::{DVec3, DVec4, Vec4};
use rustc_hash::FxHashMap;

use super::Run;
use super::anchors::AnchorBatch;
use super::batching::batches;
use super::links::LinkBatch;
use super::model::{Model, Stencil};
use super::partition::Share;
use super::schedule::Claim;
use super::tets::{TetBatch, TetRecipe};
use super::weave::Weave;
use crate::simd::{Records, prefetched};

/// Slot 0 holds no particle. Unused lanes read and write it, and it stays zero.
pub(super) const SLOTS: usize = 2048;

/// Slot 1 starts a cache line.
#[repr(C, align(64))]
struct Aligned {
    _lead: [f32; 12],
    records: Records,
}

/// A thread's working memory.
pub(super) struct Scratch {
    /// Shift and inverse mass per slot.
    shifts: Box<Aligned>,
    /// Zero between turns. Solids alone never need it.
    forces: Option<Box<Aligned>>,
}

impl Scratch {
    pub fn new() -> Self {
        Self { shifts: Box::new(Aligned { _lead: [0.0; _], records: [0.0; _] }), forces: None }
    }

    /// The shifts and the forces.
    #[inline(always)]
    pub fn pair(&mut self) -> (&mut Records, &mut Records) {
        (&mut self.shifts.records, &mut self.forces.get_or_insert_with(|| Self::new().shifts).records)
    }
}

impl Claim<'_> {
    /// Fills the slots with the shifts from `origin`.
    #[inline(always)]
    pub fn read_from(&mut self, origin: DVec4, shifts: &mut Records) {
        for (index, shift) in shifts.as_chunks_mut().0[1..=self.len()].iter_mut().enumerate() {
            *shift = self.get(index).local(origin).to_array();
        }
    }

    /// Likewise from one of the particles, and returns that origin.
    #[inline(always)]
    pub fn read(&mut self, shifts: &mut Records) -> DVec4 {
        let origin = self.get(self.len() / 2).position().extend(0.0);
        self.read_from(origin, shifts);
        origin
    }

    /// Adds to the particles what has changed in the slots since they were read.
    #[inline(always)]
    pub fn write(&mut self, shifts: &Records, origin: DVec4) {
        for (index, shift) in shifts.as_chunks().0[1..=self.len()].iter().enumerate() {
            let particle = self.get(index);
            particle.correct((Vec4::from_array(*shift) - particle.local(origin)).as_dvec4());
        }
    }

    /// Applies forces times the substep squared, and leaves zeros.
    #[inline(always)]
    pub fn apply(&mut self, forces: &mut Records) {
        for (index, force) in forces.as_chunks_mut().0[1..=self.len()].iter_mut().enumerate() {
            self.get(index).push(Vec4::from_array(std::mem::take(force)).as_dvec4());
        }
    }
}

pub(super) struct Substep {
    /// Gravity times the substep squared.
    pub fall: DVec3,
    pub crush: f32,
    /// The share of the run that has passed at the end of this substep.
    pub time: f32,
    pub index: u32,
}

pub(super) struct Block {
    tets: Vec<TetBatch>,
    recipes: Vec<TetRecipe>,
    links: Vec<LinkBatch>,
    anchors: Vec<AnchorBatch>,
    pub weave: Option<Weave>,
    /// Which of its particles this block moves on, being the first in a substep to use them. With cloth, they lead.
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
            weave: share.has_cloth().then(|| Weave::new(model, share, slot_count, slot)),
            advances: Vec::new(),
        }
    }

    /// Takes the positions that shifts count from, and the run's targets and drives.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, own: &[u32], positions: &[DVec3], run: &Run, scratch: &mut Scratch) {
        let (records, origin) = (&mut scratch.shifts.records, positions[own[own.len() / 2] as usize]);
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
        if let Some(weave) = &mut self.weave {
            run.fabric.iter().for_each(|fabric| weave.load(fabric, run.dt as f32));
            weave.start(simd, records, own.len(), run.dt as f32);
        }
    }

    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, substep: &Substep, mut particles: Claim, scratch: &mut Scratch) {
        if let Some(weave) = &mut self.weave {
            weave.pull(simd, (substep.index, substep.fall), self.advances.len(), &mut particles, scratch);
        } else {
            let fall = substep.fall.extend(0.0);
            for &index in &self.advances {
                particles.get(index.into()).advance(fall);
            }
        }
        if self.links.is_empty() && self.tets.is_empty() && self.anchors.is_empty() {
            return;
        }
        let shifts = &mut scratch.shifts.records;
        let origin = particles.read(shifts);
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
        particles.write(shifts, origin);
    }
}
