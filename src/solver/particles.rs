//! A particle's state, in double precision so that a shot can lie far from the origin.

use fearless_simd::{f64x4, prelude::*};
use glam::{DVec3, DVec4, Vec4};

/// One cache line, so that threads never share a line by accident.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Particle {
    /// The position, then the inverse mass.
    state: DVec4,
    /// The velocity times the substep, then zero.
    stride: DVec4,
}

impl Particle {
    pub fn new(position: DVec3, stride: DVec3, inverse_mass: f64) -> Self {
        Self { state: position.extend(inverse_mass), stride: stride.extend(0.0) }
    }

    #[inline(always)]
    pub fn position(&self) -> DVec3 {
        self.state.truncate()
    }

    #[inline(always)]
    pub fn inverse_mass(&self) -> f64 {
        self.state.w
    }

    /// The distance covered in one substep.
    pub fn stride(&self) -> DVec3 {
        self.stride.truncate()
    }

    pub fn set_stride(&mut self, stride: DVec3) {
        self.stride = stride.extend(0.0);
    }

    /// Returns the position and leaves zero, so that during a run the position is the shift since its start.
    pub(super) fn take_position(&mut self) -> DVec3 {
        let position = self.position();
        self.state = DVec3::ZERO.extend(self.state.w);
        position
    }

    pub(super) fn displace(&mut self, offset: DVec3) {
        self.state += offset.extend(0.0);
    }

    /// Moves on by one substep, in which gravity alone would add `fall`.
    #[inline(always)]
    pub(super) fn advance(&mut self, fall: DVec4) {
        self.stride += fall * f64::from(self.state.w > 0.0);
        self.state += self.stride;
    }

    /// Likewise under a force times the substep squared.
    #[inline(always)]
    pub(super) fn advance_under<S: Simd>(&mut self, simd: S, fall: DVec4, force: DVec4) {
        let wide = |vector: DVec4| f64x4::from_slice(simd, vector.as_ref());
        let inverse_mass = f64x4::splat(simd, self.state.w);
        // The least inverse mass is far above the inverse of this factor.
        let stride =
            wide(fall).mul_add((inverse_mass * 1e200).min(1.0), wide(force).mul_add(inverse_mass, wide(self.stride)));
        (wide(self.state) + stride).store_slice(self.state.as_mut());
        stride.store_slice(self.stride.as_mut());
    }

    /// Applies such a force after it has moved on.
    #[inline(always)]
    pub(super) fn push(&mut self, force: DVec4) {
        self.correct(force * self.state.w);
    }

    /// The position relative to `origin`, whose last component is zero, and the inverse mass.
    #[inline(always)]
    pub(super) fn local(&self, origin: DVec4) -> Vec4 {
        (self.state - origin).as_vec4()
    }

    /// As [`Self::local`], before it moved on. No correction changes that.
    #[inline(always)]
    pub(super) fn before(&self, origin: DVec4) -> Vec4 {
        (self.state - self.stride - origin).as_vec4()
    }

    #[inline(always)]
    pub(super) fn correct(&mut self, correction: DVec4) {
        self.state += correction;
        self.stride += correction;
    }
}
