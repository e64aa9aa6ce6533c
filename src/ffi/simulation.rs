//! Stepping, saving and restoring.

use std::sync::Arc;

use parking_lot::Mutex;

use super::arguments::{array, write_saved};
use super::handles::{
    call_on, create, free, get, get_all, get_params, sinew_collider, sinew_context, sinew_layer, sinew_params,
    sinew_simulation,
};
use super::status::sinew_status;
use crate::layers::{Simulation, exclusive};

/// Makes a simulation of layers in any order, with parameters of the kind "simulation".
/// `colliders` keep the layers out. Surfaces that layers are attached to need not be among them.
/// Layers whose geometry or supports have a `tpose` attribute are pre-rolled from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_simulation_new(
    context: *const sinew_context,
    layers: *const *const sinew_layer,
    layer_count: usize,
    colliders: *const *const sinew_collider,
    collider_count: usize,
    params: *const sinew_params,
    out: *mut *mut sinew_simulation,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        create(out, || {
            let (layers, colliders) =
                (get_all(layers, layer_count, "layers")?, get_all(colliders, collider_count, "colliders")?);
            Simulation::new(get(context, "context")?, &layers, &colliders, &get_params(params, "simulation")?)
                .map(|simulation| Arc::new(Mutex::new(simulation)))
        })
    }
}

/// Advances all layers, while colliders go to where they were last moved.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_simulation_step(simulation: *mut sinew_simulation, seconds: f64) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(simulation, "simulation", |simulation| exclusive(simulation, "simulation")?.step(seconds)) }
}

/// Takes supports and colliders to where they were last moved, and lets the layers come to rest there without inertia.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_simulation_settle(simulation: *mut sinew_simulation) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(simulation, "simulation", |simulation| exclusive(simulation, "simulation")?.settle()) }
}

/// Writes the state to `buffer`, and its length to `size`. With a null `buffer`, it writes the length alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_simulation_save(
    simulation: *const sinew_simulation,
    buffer: *mut u8,
    capacity: usize,
    size: *mut usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(simulation, "simulation", |simulation| {
            write_saved(|buffer| exclusive(simulation, "simulation")?.save(buffer), buffer, capacity, size)
        })
    }
}

/// Returns to a state saved from this simulation, or from one made of the same input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_simulation_restore(
    simulation: *mut sinew_simulation,
    bytes: *const u8,
    size: usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(simulation, "simulation", |simulation| {
            exclusive(simulation, "simulation")?.restore(array(bytes, size, "bytes")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_simulation_free(simulation: *mut sinew_simulation) -> sinew_status {
    // SAFETY: the contract.
    unsafe { free(simulation) }
}
