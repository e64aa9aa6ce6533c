//! How much of its force a constraint applies in one sweep.
//!
//! Let `load` be stiffness x inverse mass x substep squared. XPBD applies 1 / (1 + load). But in a sweep each
//! constraint finds, on average, half of the opposing pushes already made, which is half of its own correction.
//! So 1 / (1 + load / 2) gives the true stiffness, and XPBD is too soft by a term that is first order in `load`.
//! The form below starts like the second and tends to the first, so it never overshoots.

use fearless_simd::prelude::*;

use crate::simd::Wide;

#[inline(always)]
pub(super) fn relaxation<S: Simd>(load: Wide<S>) -> Wide<S> {
    let numerator = load.mul_add(0.5, 1.0);
    numerator / load.mul_add(numerator, 1.0)
}

/// The correction per unit of error and of inverse mass, for springs whose stiffness may be infinite.
#[inline(always)]
pub(super) fn spring_gains<S: Simd>(stiffness: Wide<S>, inverse_mass: Wide<S>, dt_squared: f32) -> Wide<S> {
    let inverse_mass = inverse_mass.max(1e-30);
    let load = (stiffness * inverse_mass * dt_squared).min(1e9);
    load * relaxation(load) / inverse_mass
}

/// One of [`spring_gains`].
pub(super) fn spring_gain(stiffness: f32, inverse_mass: f32, dt_squared: f32) -> f32 {
    let load = (stiffness * inverse_mass * dt_squared).min(1e9);
    let share = load * (1.0 + 0.5 * load);
    share / ((1.0 + share) * inverse_mass.max(1e-30))
}
