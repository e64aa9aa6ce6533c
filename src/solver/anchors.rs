//! Points drawn to moving targets. One kernel serves springs, sliding attachments and contacts.

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};

use super::model::{Model, Stencil};
use super::relaxation::spring_gain;
use crate::simd::{Lanes, Offsets, Records, Wide3, gather, scatter, set_lane};

/// Where an anchor is drawn to during one run of substeps. Stiffnesses are forces per length, and may be infinite.
#[derive(Clone, Copy, Default)]
pub(crate) struct Target {
    pub start: DVec3,
    pub travel: Vec3,
    /// A unit vector, or zero for a target that pulls alike from all sides with `along`.
    pub normal: Vec3,
    /// Against sinking behind the target, lifting off it, and sliding along it.
    pub push: f32,
    pub pull: f32,
    pub along: f32,
}

#[derive(Clone, Default)]
struct Term {
    weights: Lanes,
    slots: Offsets,
}

#[derive(Clone, Default)]
pub(super) struct AnchorBatch {
    /// From the point to its target, where the run started.
    error: [Lanes; 3],
    travel: [Lanes; 3],
    normal: [Lanes; 3],
    /// For push, pull and along.
    gains: [Lanes; 3],
    terms: Vec<Term>,
    /// Each lane's anchor and that anchor's inverse mass.
    anchors: Vec<(u32, f32)>,
    is_idle: bool,
}

impl AnchorBatch {
    pub fn new(model: &Model, stencils: &[Stencil], anchors: &[u32], slot: impl Fn(u32) -> u16) -> Self {
        let mut batch = Self { is_idle: true, ..Self::default() };
        for (lane, &anchor) in anchors.iter().enumerate() {
            let stencil = &stencils[anchor as usize];
            batch.terms.resize(batch.terms.len().max(stencil.nodes().len()), Term::default());
            for ((term, &node), &weight) in batch.terms.iter_mut().zip(stencil.nodes()).zip(stencil.weights()) {
                (term.slots[lane], term.weights.0[lane]) = (slot(node), weight);
            }
            batch.anchors.push((anchor, model.inverse_mass_of(stencil) as f32));
        }
        batch
    }

    /// `positions` are relative to `origin`.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, positions: &Records, origin: DVec3, targets: &[Target], dt_squared: f32) {
        self.is_idle = true;
        for (lane, &(anchor, inverse_mass)) in self.anchors.iter().enumerate() {
            let target = &targets[anchor as usize];
            let gains = [target.push, target.pull, target.along]
                .map(|stiffness| spring_gain(stiffness, inverse_mass, dt_squared));
            self.is_idle &= gains == [0.0; 3];
            set_lane(&mut self.error, lane, (target.start - origin).as_vec3().to_array());
            set_lane(&mut self.travel, lane, target.travel.to_array());
            set_lane(&mut self.normal, lane, target.normal.to_array());
            set_lane(&mut self.gains, lane, gains);
        }
        self.less_point(simd, Wide3::load(simd, &self.error), positions).store(&mut self.error);
    }

    #[inline(always)]
    fn less_point<S: Simd>(&self, simd: S, mut rest: Wide3<S>, records: &Records) -> Wide3<S> {
        for term in &self.terms {
            rest = gather(simd, records, &term.slots).0.mul_add(-term.weights.load(simd), rest);
        }
        rest
    }

    /// `time` runs from 0 to 1, and `shifts` are relative to `common_shift`.
    #[inline(always)]
    pub fn solve<S: Simd>(&self, simd: S, time: f32, common_shift: Vec3, shifts: &mut Records) {
        if self.is_idle {
            return;
        }
        let target_shift =
            Wide3::load(simd, &self.travel).mul_add(time.simd_into(simd), -Wide3::splat(simd, common_shift));
        let error = self.less_point(simd, Wide3::load(simd, &self.error) + target_shift, shifts);
        let normal = Wide3::load(simd, &self.normal);
        let [push, pull, along] = &self.gains;
        let (depth, along) = (normal.dot(error), along.load(simd));
        let across = depth.simd_gt(0.0).select(push.load(simd), pull.load(simd));
        let impulse = normal.mul_add((across - along) * depth, error * along);
        for term in &self.terms {
            let (shift, inverse_mass) = gather(simd, shifts, &term.slots);
            scatter(shifts, &term.slots, impulse.mul_add(term.weights.load(simd) * inverse_mass, shift), inverse_mass);
        }
    }
}
