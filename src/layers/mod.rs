//! Muscle, tissue, skin and soft bodies: geometry and parameters become particles and constraints.

mod attachment;
mod body;
mod collisions;
mod contact;
mod course;
mod damping;
mod flesh;
mod free_pieces;
mod input;
mod layer;
mod muscle;
mod outputs;
mod paint;
mod potential;
mod rider;
mod saved;
mod settle;
mod simulation;
mod skin;
mod slide;
mod soft_body;
mod state;
mod stepper;
mod substeps;
mod supports;
mod tissue;
mod tracks;
mod tuning;

pub use layer::{Layer, LayerInfo};
pub use rider::Rider;
pub use simulation::Simulation;
