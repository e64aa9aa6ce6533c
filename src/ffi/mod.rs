//! The C ABI: checks and converts arguments, and calls the library. `include/sinew.h` is made from this folder.
//!
//! Every function has the same contract, which the header states: each pointer is null or valid for what its type
//! and count say, for the length of the call. The safety comments here rest on it.
#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

mod arguments;
mod attributes;
mod context;
mod dodge;
mod float_mode;
mod geometry;
mod guide_deform;
mod handles;
mod layers;
mod params;
mod points;
mod simulation;
mod status;
mod timeline;
