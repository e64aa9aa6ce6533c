//! Surfaces to even, well-shaped tetrahedra, and the embedding of points in them.
//!
//! Nothing here conforms to the input's triangles, so their quality does not matter.

mod fragments;
mod grid;
mod inside;
mod lattice;
mod pieces;
mod refine;
mod resample;
mod shell;
mod size;

pub(crate) use lattice::{Cell, Lattice};
pub(crate) use shell::Shell;
pub(crate) use size::Extent;
