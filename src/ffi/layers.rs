//! Making layers and reading them.

use std::ffi::c_char;
use std::sync::Arc;

use super::arguments::{output, text, write_lines};
use super::geometry::shared;
use super::handles::{
    call_on, create, free, get, get_all, get_geometry, get_params, sinew_collider, sinew_context, sinew_geometry,
    sinew_layer, sinew_params, sinew_rider,
};
use super::points::{points_out, sinew_points_out};
use super::status::sinew_status;
use crate::layers::{Layer, LayerInfo, Rider};

#[repr(C)]
pub struct sinew_layer_info {
    /// Of the input geometry.
    pub point_count: usize,
    pub node_count: usize,
    pub tet_count: usize,
    pub attachment_count: usize,
    /// That Sinew picked for the last step.
    pub substeps: usize,
    /// As given or as Sinew picked it, in scene units.
    pub element_size: f64,
}

/// Makes the layer that `params` are for: "muscle", "tissue", "skin", "cloth" or "soft_body".
/// `on` holds the surfaces that it is attached to, which may be those of other layers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_layer_new(
    context: *const sinew_context,
    geometry: *const sinew_geometry,
    on: *const *const sinew_collider,
    on_count: usize,
    params: *const sinew_params,
    out: *mut *mut sinew_layer,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        create(out, || {
            let params = get(params, "params")?.lock().clone();
            Layer::new(
                get(context, "context")?,
                &*get_geometry(geometry, "geometry")?,
                &get_all(on, on_count, "on")?,
                &params,
            )
        })
    }
}

/// Changes the animatable parameters that are set in `params`. The next step ends on the new values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_layer_set(layer: *mut sinew_layer, params: *const sinew_params) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(layer, "layer", |layer| layer.set(&get_params(params, layer.kind())?)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_layer_get_info(layer: *const sinew_layer, out: *mut sinew_layer_info) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(layer, "layer", |layer| {
            let LayerInfo { point_count, node_count, tet_count, attachment_count, substeps, element_size } =
                layer.info();
            output(out, "out")?.write(sinew_layer_info {
                point_count,
                node_count,
                tet_count,
                attachment_count,
                substeps,
                element_size,
            });
            Ok(())
        })
    }
}

/// Writes the input geometry's points, deformed, in input order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_layer_get_points(
    layer: *const sinew_layer,
    out: *const sinew_points_out,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(layer, "layer", |layer| layer.points(points_out(out, &[])?)) }
}

/// Makes a geometry of the layer as it is now. `name` is "solid", "surface", "enclosure", "strain" or "attachments";
/// for muscle also "fibres", "ends" or "flex_lines"; for tissue also "tissue_solid", "core_solid" or "core_surface".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_layer_new_geometry(
    layer: *const sinew_layer,
    name: *const c_char,
    out: *mut *mut sinew_geometry,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { create(out, || get(layer, "layer")?.geometry(text(name, "name")?).map(shared)) }
}

/// Writes what Sinew found while it made the layer and its simulation, as lines of text ended by a NUL. `size` gets
/// their length in bytes. With a null `buffer`, it writes the length alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_layer_get_report(
    layer: *const sinew_layer,
    buffer: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(layer, "layer", |layer| write_lines(&layer.report(), buffer, capacity, size)) }
}

/// Likewise writes the lines of the report that may need the user's attention.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_layer_get_warnings(
    layer: *const sinew_layer,
    buffer: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(layer, "layer", |layer| write_lines(&layer.warnings(), buffer, capacity, size)) }
}

/// Makes a handle to its surface, which moves with each step: for `on`, or as the collider or skin of a dodge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_layer_new_surface(
    layer: *const sinew_layer,
    out: *mut *mut sinew_collider,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { create(out, || Ok(Arc::clone(get(layer, "layer")?.surface()))) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_layer_free(layer: *mut sinew_layer) -> sinew_status {
    // SAFETY: the contract.
    unsafe { free(layer) }
}

/// Binds any geometry to a layer. It lies where the layer is modelled, or has a `tpose` attribute that does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_rider_new(
    layer: *const sinew_layer,
    geometry: *const sinew_geometry,
    out: *mut *mut sinew_rider,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { create(out, || Rider::new(get(layer, "layer")?, &*get_geometry(geometry, "geometry")?)) }
}

/// Writes its points as the layer has moved them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_rider_get_points(
    rider: *const sinew_rider,
    out: *const sinew_points_out,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(rider, "rider", |rider| rider.points(points_out(out, &[])?)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_rider_free(rider: *mut sinew_rider) -> sinew_status {
    // SAFETY: the contract.
    unsafe { free(rider) }
}
