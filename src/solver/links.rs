//! Springs between two particles.

use fearless_simd::prelude::*;

use super::model::{Link, Model};
use super::relaxation::relaxation;
use crate::simd::{Lanes, Offsets, Records, Wide3, gather, scatter};

#[derive(Clone, Default)]
pub(super) struct LinkBatch {
    /// From the first node to the second, where the run started.
    span: [Lanes; 3],
    rest_length: Lanes,
    stiffness: Lanes,
    slots: [Offsets; 2],
}

impl LinkBatch {
    pub fn new<'a>(model: &Model, links: impl Iterator<Item = &'a Link>, slot: impl Fn(u32) -> u16) -> Self {
        let mut batch = Self::default();
        for (lane, link) in links.enumerate() {
            let [a, b] = link.nodes;
            batch.rest_length.0[lane] = model.rest[a as usize].distance(model.rest[b as usize]) as f32;
            batch.stiffness.0[lane] = link.stiffness as f32;
            (batch.slots[0][lane], batch.slots[1][lane]) = (slot(a), slot(b));
        }
        batch
    }

    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, positions: &Records) {
        (gather(simd, positions, &self.slots[1]).0 - gather(simd, positions, &self.slots[0]).0).store(&mut self.span);
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&self, simd: S, dt_squared: f32, shifts: &mut Records) {
        let (x0, w0) = gather(simd, shifts, &self.slots[0]);
        let (x1, w1) = gather(simd, shifts, &self.slots[1]);
        let span = Wide3::load(simd, &self.span) + (x1 - x0);
        let length = span.dot(span).max(1e-30).sqrt();
        let gain = self.stiffness.load(simd) * dt_squared;
        let pull = span * ((length - self.rest_length.load(simd)) / length * gain * relaxation(gain * (w0 + w1)));
        scatter(shifts, &self.slots[0], pull.mul_add(w0, x0), w0);
        scatter(shifts, &self.slots[1], pull.mul_add(-w1, x1), w1);
    }
}
