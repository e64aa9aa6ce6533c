//! Muscle, tissue, skin and soft bodies: geometry and parameters become particles and constraints.

mod attachment;
mod body;
mod contact;
mod damping;
mod flesh;
mod free_pieces;
mod layer;
mod muscle;
mod saved;
mod simulation;
mod skin;
mod slide;
mod soft_body;
mod state;
mod stepper;
mod substeps;
mod supports;
mod tissue;

pub use layer::{Layer, LayerInfo};
pub use simulation::Simulation;
