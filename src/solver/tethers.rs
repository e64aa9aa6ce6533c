//! Keeps each particle within reach of its two nearest pins (Kim, Chentanez and Mueller, "Long range attachments",
//! 2012). The segments' limits alone would take many sweeps to pass the weight of a soft sheet on to its pins.

use fearless_simd::prelude::*;
use glam::DVec3;

use crate::simd::{LANES, Lanes, Offsets, Records, Wide, Wide3, gather, scatter, set_lane};

/// A particle without mass, and the length of the shortest way to it over cloth that is stretched to its limit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Tether {
    pub pin: u32,
    pub length: f32,
}

/// One tether of each of sixteen particles.
#[derive(Clone, Default)]
struct Leashes {
    /// From the pin, where the run started, and how far the pin goes in it.
    span: [Lanes; 3],
    travel: [Lanes; 3],
    length: Lanes,
}

/// Those of a block's particles, in runs of sixteen.
#[derive(Default)]
pub(super) struct Tethers(Vec<[Leashes; 2]>);

impl Tethers {
    /// `travel` says how far a pin goes in the run.
    pub fn start(&mut self, own: &[u32], tethers: &[[Tether; 2]], positions: &[DVec3], travel: impl Fn(u32) -> DVec3) {
        self.0.resize(if tethers.is_empty() { 0 } else { own.len().div_ceil(LANES) }, Default::default());
        for (both, own) in self.0.iter_mut().zip(own.chunks(LANES)) {
            for (lane, &particle) in own.iter().enumerate() {
                let tethers = tethers[particle as usize];
                let [first, second] = tethers.map(|tether| positions[tether.pin as usize] + travel(tether.pin));
                // Pins that are pulled further apart than the cloth reaches stretch it evenly.
                let stretch = (first.distance(second) as f32 / (tethers[0].length + tethers[1].length)).max(1.0);
                for (leashes, Tether { pin, length }) in both.iter_mut().zip(tethers) {
                    let span = positions[particle as usize] - positions[pin as usize];
                    set_lane(&mut leashes.span, lane, span.as_vec3().to_array());
                    set_lane(&mut leashes.travel, lane, travel(pin).as_vec3().to_array());
                    leashes.length.0[lane] = length * stretch;
                }
            }
        }
    }

    /// `shifts` count from `origin`, and `time` runs from 0 to 1. Says whether any particle was moved.
    #[inline(always)]
    pub fn solve<S: Simd>(&self, simd: S, time: f32, origin: DVec3, count: usize, shifts: &mut Records) -> bool {
        let (origin, mut is_taut) = (Wide3::splat(simd, origin.as_vec3()), false);
        for (both, first) in self.0.iter().zip((0..).step_by(LANES)) {
            let slots: Offsets =
                std::array::from_fn(|lane| if first + lane < count { 4 * (first + lane + 1) as u16 } else { 0 });
            let ((shift, inverse_mass), zero) = (gather(simd, shifts, &slots), Wide::splat(simd, 0.0));
            let (mut correction, mut taut) = (Wide3 { x: zero, y: zero, z: zero }, zero);
            for Leashes { span, travel, length } in both {
                let span = Wide3::load(simd, travel)
                    .mul_add(Wide::splat(simd, -time), Wide3::load(simd, span) + (shift + origin));
                let distance = span.dot(span).max(1e-30).sqrt();
                let is_past = distance.simd_gt(length.load(simd)) & inverse_mass.simd_gt(0.0);
                correction = span.mul_add(is_past.select(length.load(simd) / distance - 1.0, zero), correction);
                taut += is_past.select(Wide::splat(simd, 1.0), zero);
            }
            if taut.simd_gt(0.0).any_true() {
                scatter(
                    shifts,
                    &slots,
                    correction.mul_add(Wide::splat(simd, 1.0) / taut.max(1.0), shift),
                    inverse_mass,
                );
                is_taut = true;
            }
        }
        is_taut
    }
}
