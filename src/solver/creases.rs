//! The angle between two triangles, as a spring within a hard cone. The gradients follow Bridson, Marino and Fedkiw,
//! "Simulation of clothing with folds and wrinkles", 2003.

use std::f32::consts::{FRAC_PI_2, PI};

use fearless_simd::prelude::*;

use super::elastic::{Elastic, Limits, Springs, WATCH};
use super::model::Crease;
use super::segments::TOGETHER;
use crate::simd::{Lanes, Offsets, Records, Wide, Wide3, accumulate, gather, prefetch, scatter};

/// How much longer its gradients may grow, squared, before a crease softens to stay within its budget.
const SQUEEZE: f32 = 1.2;
/// In tolerances: the most that one projection takes out in full, since it follows a tangent.
const MAX_TURN: f32 = 30.0;

#[derive(Clone, Default)]
pub(super) struct CreaseBatch {
    /// Of the reference angle.
    cosine: Lanes,
    sine: Lanes,
    most_leverage: Lanes,
    pub springs: Springs,
    slots: [Offsets; 4],
    /// While no angle is greater, none is near a limit.
    clear: f32,
}

struct Bend<S: Simd> {
    /// From the reference angle.
    angle: Wide<S>,
    gradients: [Wide3<S>; 4],
    /// See [`Crease::leverage`].
    leverage: Wide<S>,
}

/// To 1e-5 (Abramowitz and Stegun, "Handbook of mathematical functions", 4.4.47).
#[inline(always)]
fn arc_tangent<S: Simd>(y: Wide<S>, x: Wide<S>) -> Wide<S> {
    let (up, along) = (y.abs(), x.abs());
    let slope = up.min(along) / up.max(along).max(1e-37);
    let squared = slope * slope;
    let series = squared.mul_add(0.020_835_1, -0.085_133).mul_add(squared, 0.180_141).mul_add(squared, -0.330_299_5);
    let angle = series.mul_add(squared, 0.999_866) * slope;
    let angle = up.simd_gt(along).select(-angle + FRAC_PI_2, angle);
    x.simd_lt(0.0).select(-angle + PI, angle).copysign(y)
}

impl CreaseBatch {
    pub fn new<'a>(slots: [Offsets; 4], creases: impl Iterator<Item = &'a Crease>) -> Self {
        let mut batch = Self { slots, ..Self::default() };
        for (lane, crease) in creases.enumerate() {
            (batch.sine.0[lane], batch.cosine.0[lane]) = crease.angle.sin_cos();
            batch.most_leverage.0[lane] = SQUEEZE * crease.leverage;
        }
        batch
    }

    #[inline(always)]
    fn bend<S: Simd>(&self, simd: S, [hinge, left, right]: [Wide3<S>; 3]) -> Bend<S> {
        let squared = hinge.dot(hinge).max(1e-18);
        let inverse = Wide::splat(simd, 1.0) / squared;
        let axis = hinge * inverse.sqrt();
        // Each is as long as its triangle is high.
        let (first, second) = (axis.cross(left), right.cross(axis));
        let (cosine, sine) = (first.dot(second), first.dot(right));
        let (rest_cosine, rest_sine) = (self.cosine.load(simd), self.sine.load(simd));
        let angle =
            arc_tangent(sine.mul_sub(rest_cosine, cosine * rest_sine), cosine.mul_add(rest_cosine, sine * rest_sine));
        let least = squared * 1e-8;
        let of_first = Wide::splat(simd, 1.0) / first.dot(first).max(least);
        let of_second = Wide::splat(simd, 1.0) / second.dot(second).max(least);
        let (first, second) = (first * of_first, second * of_second);
        let at_to = -first.mul_add(left.dot(hinge) * inverse, second * (right.dot(hinge) * inverse));
        Bend { angle, gradients: [-(first + second + at_to), at_to, first, second], leverage: of_first + of_second }
    }

    /// From the first node to the others.
    #[inline(always)]
    fn arms<S: Simd>(&self, simd: S, positions: &Records) -> [Wide3<S>; 3] {
        let [from, to, left, right] = &self.slots;
        let (from, to) = (gather(simd, positions, from).0, gather(simd, positions, to).0);
        [to - from, gather(simd, positions, left).0 - from, gather(simd, positions, right).0 - from]
    }

    #[inline(always)]
    pub fn angle<S: Simd>(&self, simd: S, positions: &Records) -> Wide<S> {
        self.bend(simd, self.arms(simd, positions)).angle
    }

    pub fn load<'a>(&mut self, own: impl Iterator<Item = &'a Elastic>, dt: f32, period: u32, budget: f32) {
        self.clear = f32::MAX;
        for (lane, elastic) in own.enumerate() {
            self.springs.load(lane, elastic, dt, period, budget);
            self.clear = self.clear.min(elastic.limits[1] - WATCH * elastic.tolerance);
        }
    }

    /// Adds the forces of some batches, and sets a bit for each that is near its limits. Like the segments, they go
    /// stage by stage.
    #[inline(always)]
    pub fn pull<S: Simd>(simd: S, batches: &mut [Self], positions: &Records, forces: &mut Records, near: &mut [u64]) {
        let mut kept = [[[Lanes::default(); 3]; 3]; TOGETHER];
        for (batches, first) in batches.chunks_mut(TOGETHER).zip((0..).step_by(TOGETHER)) {
            for (batch, kept) in batches.iter().zip(&mut kept) {
                prefetch(std::ptr::from_ref(batch).wrapping_add(TOGETHER));
                let [hinge, left, right] = batch.arms(simd, positions);
                *kept = [hinge.rows(), left.rows(), right.rows()];
            }
            for ((batch, kept), number) in batches.iter_mut().zip(&mut kept).zip(first..) {
                let arms = [Wide3::load(simd, &kept[0]), Wide3::load(simd, &kept[1]), Wide3::load(simd, &kept[2])];
                let Bend { angle, gradients: [_, to, left, right], leverage } = batch.bend(simd, arms);
                // The angle jumps where a crease folds through itself.
                batch.springs.last.0 = batch.springs.last.load(simd).max(angle - 1.0).min(angle + 1.0).to_array();
                let torque = -batch.springs.force(simd, angle, Wide::splat(simd, PI))
                    * (batch.most_leverage.load(simd) / leverage).min(1.0);
                *kept = [(to * torque).rows(), (left * torque).rows(), (right * torque).rows()];
                near[number / 64] |= u64::from(angle.abs().simd_gt(batch.clear).any_true()) << (number % 64);
            }
            for (batch, [to, left, right]) in batches.iter().zip(&kept) {
                let [to, left, right] = [Wide3::load(simd, to), Wide3::load(simd, left), Wide3::load(simd, right)];
                for (slots, force) in batch.slots.iter().zip([-(to + left + right), to, left, right]) {
                    accumulate(simd, forces, slots, force, Wide::splat(simd, 0.0));
                }
            }
        }
    }

    /// Brings it within its limits, and returns how far it was past them in tolerances. `shifts` count from `origins`.
    #[inline(always)]
    pub fn limit<S: Simd>(&self, simd: S, limits: &Limits, origins: &Records, shifts: &mut Records) -> f32 {
        let [a, b, c, d] = &self.slots;
        let nodes =
            [gather(simd, shifts, a), gather(simd, shifts, b), gather(simd, shifts, c), gather(simd, shifts, d)];
        let mut arms = self.arms(simd, origins);
        for (arm, node) in arms.iter_mut().zip(&nodes[1..]) {
            *arm = *arm + (node.0 - nodes[0].0);
        }
        let Bend { angle, gradients, .. } = self.bend(simd, arms);
        let (excess, worst) = limits.excess(simd, angle, MAX_TURN);
        if worst > 0.0 {
            let mut mobility = Wide::splat(simd, 1e-30);
            for (gradient, (_, inverse_mass)) in gradients.iter().zip(nodes) {
                mobility = gradient.dot(*gradient).mul_add(inverse_mass, mobility);
            }
            let torque = -excess / mobility;
            for ((gradient, (shift, inverse_mass)), slots) in gradients.iter().zip(nodes).zip(&self.slots) {
                scatter(shifts, slots, gradient.mul_add(torque * inverse_mass, shift), inverse_mass);
            }
        }
        worst
    }
}
