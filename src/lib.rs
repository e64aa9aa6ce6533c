//! Sinew does a creature's effects from bone to fur. Hosts use the C ABI in `include/sinew.h`.
//!
//! Each module imports only from those declared before it.

pub mod error;

pub mod params;

mod simd;

mod stored;

pub mod cancel;

mod pool;

pub mod context;

pub mod geometry;

mod meshing;

mod solver;

pub mod groom;

pub mod layers;

mod ffi;
