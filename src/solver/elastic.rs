//! What segments and creases share: a spring and a dashpot on one measure, applied as plain forces.
//!
//! Forces that are summed from the positions before a substep have their true stiffness and lose no energy, where a
//! projection would be soft and damped. In return they must fit a budget, or they would overshoot. So the dashpot
//! acts through a second spring, which has what the first leaves of the budget: its viscosity is true for all motion
//! that the substeps resolve.

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use crate::simd::{Lanes, Wide};

/// A segment or a crease during one run. Its measure is a length, or an angle in radians.
#[derive(Clone, Copy, Default)]
pub(crate) struct Elastic {
    pub stiffness: f32,
    pub viscosity: f32,
    /// A bound on the squared angular frequency of its nodes, on all their springs of this kind.
    pub squared_frequency: f32,
    pub rest: f32,
    /// The least and the greatest that it may be.
    pub limits: [f32; 2],
    /// How far past those it may end a step.
    pub tolerance: f32,
}

impl Elastic {
    /// Of a segment at its limit: its stiffness against moving sideways, over that along it.
    pub fn tautness(&self) -> f32 {
        1.0 - self.rest / self.limits[1].max(f32::MIN_POSITIVE)
    }
}

/// What the segments and creases of a model carry from step to step. It is empty before the first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Dashpots {
    /// The lag and the last measure of each segment, and then of each crease.
    pub(super) all: Vec<[f32; 2]>,
    /// In seconds: the time between two turns of either kind.
    pub(super) turns: [f32; 2],
}

impl Dashpots {
    pub fn is_finite(&self) -> bool {
        self.all.as_flattened().iter().chain(&self.turns).all(|value| value.is_finite())
    }
}

/// Of the spring, the most that it takes of the budget. The dashpot always has the rest.
const SPRING_SHARE: f32 = 0.92;
/// The weight of the last turn's change beside the dashpot's lag. It stills what is too fast for the dashpot.
const DIRECT: f32 = 0.5;
/// Of an excess that is far past a limit, the share that a projection takes out.
const FAR_SHARE: f32 = 0.3;
/// In tolerances: how near to a limit a batch is watched.
pub(super) const WATCH: f32 = 3.0;

/// What a substep reads of sixteen of them.
#[derive(Clone, Default)]
pub(super) struct Springs {
    pub rest: Lanes,
    gain: Lanes,
    viscous_gain: Lanes,
    /// The share of the way to the measure that the dashpot gives in a turn.
    flow: Lanes,
    /// How far the dashpot lagged behind the measure in the last turn, and that measure.
    pub lag: Lanes,
    pub last: Lanes,
}

/// What only a batch that is near its limits reads.
#[derive(Clone, Default)]
pub(super) struct Limits {
    low: Lanes,
    high: Lanes,
    inverse_tolerance: Lanes,
}

impl Springs {
    /// They act once in `period` substeps of `dt`, and their frequency times that time may be the root of `budget`.
    #[inline]
    pub fn load(&mut self, lane: usize, elastic: &Elastic, dt: f32, period: u32, budget: f32) {
        let (Elastic { stiffness, viscosity, squared_frequency, rest, .. }, turn) = (*elastic, dt * period as f32);
        let room = stiffness * (budget / (squared_frequency * turn * turn).max(1e-9));
        let stiffness = stiffness.min(SPRING_SHARE * room);
        let (spare, viscous) = (room - stiffness, viscosity / turn);
        let flow = if 2.0 * viscous > spare { 0.5 * spare / viscous } else { 1.0 };
        self.gain.0[lane] = stiffness * dt * turn;
        self.viscous_gain.0[lane] = viscous * flow / (1.0 + DIRECT * flow) * dt * turn;
        // Only an unused lane rests at zero.
        (self.rest.0[lane], self.flow.0[lane]) = (rest.max(1e-18), flow);
    }

    /// Goes on from a step whose turns were shorter by `ratio`, at the same speeds and with no greater forces.
    /// A ratio of zero starts from stillness.
    #[inline(always)]
    pub fn resume<S: Simd>(&mut self, simd: S, measure: Wide<S>, ratio: f32) {
        self.last.0 = (self.last.load(simd) - measure).mul_add(ratio, measure).to_array();
        self.lag.0 = (self.lag.load(simd) * (ratio * ratio).min(ratio)).to_array();
    }

    /// The force against the measure's growth, times the substep and the turn. The spring gives way beyond `most`.
    #[inline(always)]
    pub fn force<S: Simd>(&mut self, simd: S, measure: Wide<S>, most: Wide<S>) -> Wide<S> {
        let (departure, change, lag) =
            (measure - self.rest.load(simd), measure - self.last.load(simd), self.lag.load(simd));
        let lag = lag.mul_add(-self.flow.load(simd), lag) + change;
        (self.lag.0, self.last.0) = (lag.to_array(), measure.to_array());
        let lag = change.mul_add(DIRECT, lag);
        departure.min(most).mul_add(self.gain.load(simd), lag * self.viscous_gain.load(simd))
    }
}

impl Limits {
    pub fn load<'a>(&mut self, own: impl Iterator<Item = &'a Elastic>) {
        (self.low, self.high) = (Lanes([f32::MIN; _]), Lanes([f32::MAX; _]));
        for (lane, &Elastic { limits: [low, high], tolerance, .. }) in own.enumerate() {
            (self.low.0[lane], self.high.0[lane], self.inverse_tolerance.0[lane]) = (low, high, tolerance.recip());
        }
    }

    /// How far the measure is past its limits, signed, and the worst of that in tolerances. Beyond `most` tolerances,
    /// only a share of it counts.
    #[inline(always)]
    pub fn excess<S: Simd>(&self, simd: S, measure: Wide<S>, most: f32) -> (Wide<S>, f32) {
        let excess = measure - measure.max(self.low.load(simd)).min(self.high.load(simd));
        let tolerances = excess.abs() * self.inverse_tolerance.load(simd);
        (excess * (Wide::splat(simd, most) / tolerances.max(most)).max(FAR_SHARE), tolerances.reduce_max())
    }
}
