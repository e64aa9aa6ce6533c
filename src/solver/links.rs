//! Springs between two particles.

use fearless_simd::prelude::*;

use super::Run;
use super::model::Model;
use super::relaxation::spring_gains;
use crate::simd::{Lanes, Offsets, Records, Wide, Wide3, gather, scatter};

/// A link during one run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spring {
    /// Force per length.
    pub stiffness: f32,
    pub rest_length: f32,
    /// Force per speed.
    pub viscosity: f32,
}

#[derive(Clone, Default)]
pub(super) struct LinkBatch {
    /// From the first node to the second, where the run started.
    span: [Lanes; 3],
    rest_length: Lanes,
    /// The correction per unit of error and of inverse mass.
    gain: Lanes,
    drag: Lanes,
    is_damped: bool,
    slots: [Offsets; 2],
    /// The sum of both nodes'.
    inverse_mass: Lanes,
    links: Vec<u32>,
}

impl LinkBatch {
    pub fn new(model: &Model, links: Vec<u32>, slot: impl Fn(u32) -> u16) -> Self {
        let mut batch = Self::default();
        for (lane, &link) in links.iter().enumerate() {
            let [a, b] = model.links[link as usize];
            batch.inverse_mass.0[lane] = (model.inverse_masses[a as usize] + model.inverse_masses[b as usize]) as f32;
            (batch.slots[0][lane], batch.slots[1][lane]) = (slot(a), slot(b));
        }
        Self { links, ..batch }
    }

    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, springs: &[Spring], run: &Run) {
        self.is_damped = false;
        for (lane, &link) in self.links.iter().enumerate() {
            let Spring { stiffness, rest_length, viscosity } = springs[link as usize];
            (self.gain.0[lane], self.rest_length.0[lane]) = (stiffness, rest_length);
            self.drag.0[lane] = stiffness + run.drag_stiffness(viscosity);
            self.is_damped |= viscosity > 0.0;
        }
        let gain = spring_gains(self.gain.load(simd), self.inverse_mass.load(simd), run.dt_squared());
        let with_drag = spring_gains(self.drag.load(simd), self.inverse_mass.load(simd), run.dt_squared());
        (self.gain.0, self.drag.0) = (gain.to_array(), (with_drag - gain).to_array());
    }

    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, positions: &Records) {
        (gather(simd, positions, &self.slots[1]).0 - gather(simd, positions, &self.slots[0]).0).store(&mut self.span);
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&self, simd: S, shifts: &mut Records) {
        let (x0, w0) = gather(simd, shifts, &self.slots[0]);
        let (x1, w1) = gather(simd, shifts, &self.slots[1]);
        let span = Wide3::load(simd, &self.span) + (x1 - x0);
        let length = span.dot(span).max(1e-30).sqrt();
        let rest_length = self.rest_length.load(simd);
        let mut pull = span * ((length - rest_length) / length * self.gain.load(simd));
        if self.is_damped {
            // A link of some length is damped along it only, so that it can turn.
            let (drag, has_length, start) =
                (self.drag.load(simd), rest_length.simd_gt(0.0), Wide3::load(simd, &self.span));
            let shortfall = has_length.select((start.dot(start).sqrt() / length).min(2.0), Wide::splat(simd, 0.0));
            let start = start * has_length.select(Wide::splat(simd, 0.0), drag);
            pull = span.mul_add(drag.mul_add(-shortfall, drag), pull - start);
        }
        scatter(shifts, &self.slots[0], pull.mul_add(w0, x0), w0);
        scatter(shifts, &self.slots[1], pull.mul_add(-w1, x1), w1);
    }
}
