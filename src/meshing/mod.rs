//! Surfaces to even, well-shaped tetrahedra, and the embedding of points in them.
//!
//! Nothing here conforms to the input's triangles, so their quality does not matter.

mod fragments;
mod given;
mod grid;
mod inside;
mod lattice;
mod pieces;
mod refine;
mod resample;
mod samples;
mod shell;
mod size;
mod solid;

pub(crate) use samples::{Sample, samples};
pub(crate) use shell::Shell;
pub(crate) use size::Extent;
pub(crate) use solid::{Cell, Solid};
