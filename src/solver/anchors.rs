//! Points drawn to moving targets. One kernel serves springs, sliding attachments and contacts.

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};

use super::Run;
use super::batching::Term;
use super::model::{Model, Stencil};
use super::relaxation::{relaxation, spring_gains};
use crate::simd::{Lanes, Records, Wide3, gather, scatter, set_lane};

/// Where an anchor is drawn to during one run of substeps. Stiffnesses are forces per length, and may be infinite.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub start: DVec3,
    pub travel: Vec3,
    /// A unit vector, or zero for a target that pulls alike from all sides with `along`.
    pub normal: Vec3,
    /// Against sinking behind the target, lifting off it, and sliding along it.
    pub push: f32,
    pub pull: f32,
    pub along: f32,
    /// Viscosities, as forces per speed, across the target and along it.
    pub drags: [f32; 2],
    /// A steady force, on top of those.
    pub force: Vec3,
    /// How far the point slides from the target before the stiffness `stop` sets in.
    pub range: f32,
    pub stop: f32,
    /// The depth behind the target from which the push grows no more.
    pub give: f32,
}

impl Default for Target {
    fn default() -> Self {
        let [travel, normal, force] = [Vec3::ZERO; 3];
        let [push, pull, along, range, stop] = [0.0; 5];
        Self {
            start: DVec3::ZERO,
            travel,
            normal,
            push,
            pull,
            along,
            drags: [0.0; 2],
            force,
            range,
            stop,
            give: f32::MAX,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct AnchorBatch {
    /// From the point to its target, where the run started.
    error: [Lanes; 3],
    travel: [Lanes; 3],
    normal: [Lanes; 3],
    /// The correction for the steady force.
    nudge: [Lanes; 3],
    /// For push, pull, along, stop, and the two drags.
    gains: [Lanes; 6],
    range: Lanes,
    give: Lanes,
    inverse_mass: Lanes,
    terms: Vec<Term>,
    anchors: Vec<u32>,
    is_idle: bool,
}

impl AnchorBatch {
    pub fn new(model: &Model, stencils: &[Stencil], anchors: &[u32], slot: impl Fn(u32) -> u16) -> Self {
        let mut batch = Self { anchors: anchors.to_vec(), ..Self::default() };
        for (lane, &anchor) in anchors.iter().enumerate() {
            let stencil = &stencils[anchor as usize];
            batch.terms.resize(batch.terms.len().max(stencil.nodes().len()), Term::default());
            for ((term, &node), &weight) in batch.terms.iter_mut().zip(stencil.nodes()).zip(stencil.weights()) {
                (term.slots[lane], term.weights.0[lane]) = (slot(node), weight);
            }
            batch.inverse_mass.0[lane] = model.inverse_mass_of(stencil) as f32;
        }
        batch
    }

    /// `positions` are relative to `origin`.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, positions: &Records, origin: DVec3, run: &Run) {
        let (targets, dt_squared) = (run.targets, run.dt_squared());
        self.is_idle = true;
        for (lane, &anchor) in self.anchors.iter().enumerate() {
            let target = &targets[anchor as usize];
            self.is_idle &= target.push + target.pull + target.along + target.stop == 0.0;
            set_lane(&mut self.error, lane, (target.start - origin).as_vec3().to_array());
            set_lane(&mut self.travel, lane, target.travel.to_array());
            set_lane(&mut self.normal, lane, target.normal.to_array());
            set_lane(&mut self.nudge, lane, target.force.to_array());
            let Target { push, pull, along, stop, drags, .. } = *target;
            let [across_drag, along_drag] = drags.map(|drag| run.drag_stiffness(drag));
            set_lane(
                &mut self.gains,
                lane,
                [push, pull, along, stop, push.max(pull) + across_drag, along + along_drag],
            );
            (self.range.0[lane], self.give.0[lane]) = (target.range, target.give);
        }
        let inverse_mass = self.inverse_mass.load(simd);
        let along_load = (self.gains[2].load(simd) * inverse_mass * dt_squared).min(1e9);
        (Wide3::load(simd, &self.nudge) * (relaxation(along_load) * dt_squared)).store(&mut self.nudge);
        for gain in &mut self.gains {
            gain.0 = spring_gains(gain.load(simd), inverse_mass, dt_squared).to_array();
        }
        // The drags get what the springs leave, so that together they do not overshoot.
        let [push, pull, along, _, across_drag, along_drag] = &mut self.gains;
        across_drag.0 = (across_drag.load(simd) - push.load(simd).max(pull.load(simd))).to_array();
        along_drag.0 = (along_drag.load(simd) - along.load(simd)).to_array();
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
        let change = self.less_point(simd, target_shift, shifts);
        let (error, normal) = (Wide3::load(simd, &self.error) + change, Wide3::load(simd, &self.normal));
        let [push, pull, along, stop, across_drag, along_drag] = &self.gains;
        let (depth, along, along_drag) = (normal.dot(error), along.load(simd), along_drag.load(simd));
        let slid = depth.mul_add(-depth, error.dot(error)).max(1e-30).sqrt();
        let excess = (slid - self.range.load(simd)).max(0.0) / slid;
        let along = excess.mul_add((stop.load(simd) - along).max(0.0), along);
        let across = depth.simd_gt(0.0).select(push.load(simd), pull.load(simd)) * depth.min(self.give.load(simd));
        let across = (across_drag.load(simd) - along_drag).mul_add(normal.dot(change), along.mul_add(-depth, across));
        let impulse =
            normal.mul_add(across, error.mul_add(along, change.mul_add(along_drag, Wide3::load(simd, &self.nudge))));
        for term in &self.terms {
            let (shift, inverse_mass) = gather(simd, shifts, &term.slots);
            scatter(shifts, &term.slots, impulse.mul_add(term.weights.load(simd) * inverse_mass, shift), inverse_mass);
        }
    }
}
