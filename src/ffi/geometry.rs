//! Geometry, its attributes, and colliders.

use std::ffi::c_char;
use std::sync::Arc;

use parking_lot::RwLock;

use super::arguments::{array, array_mut, output, text};
use super::handles::{
    create, free, get, get_geometry, get_params, sinew_collider, sinew_context, sinew_geometry, sinew_params,
};
use super::points::{points as read_points, points_out, sinew_points, sinew_points_out};
use super::status::{guard, sinew_status};
use crate::error::{Result, ensure, invalid};
use crate::geometry::{Attribute, Collider, Domain, Geometry, Winding};

/// The order of a polygon's corners, seen from outside.
pub const SINEW_COUNTER_CLOCKWISE: u32 = 1;
pub const SINEW_CLOCKWISE: u32 = 2;

/// What an attribute has one value for.
pub const SINEW_PER_POINT: u32 = 1;
pub const SINEW_PER_PRIMITIVE: u32 = 2;

#[repr(C)]
pub struct sinew_geometry_info {
    pub point_count: usize,
    pub primitive_count: usize,
    /// 0 for curves.
    pub index_count: usize,
}

pub(super) fn shared(geometry: Geometry) -> RwLock<Arc<Geometry>> {
    RwLock::new(Arc::new(geometry))
}

/// Makes polygons. `counts` has the number of corners of each, and `indices` their points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_geometry_new_mesh(
    points: *const sinew_points,
    counts: *const i32,
    face_count: usize,
    indices: *const i32,
    index_count: usize,
    winding: u32,
    out: *mut *mut sinew_geometry,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        create(out, || {
            let winding = match winding {
                SINEW_COUNTER_CLOCKWISE => Winding::CounterClockwise,
                SINEW_CLOCKWISE => Winding::Clockwise,
                other => {
                    return Err(invalid!(
                        "'winding' is {other}; it must be SINEW_COUNTER_CLOCKWISE or SINEW_CLOCKWISE"
                    ));
                }
            };
            Geometry::mesh(
                read_points(points, "points")?,
                array(counts, face_count, "counts")?,
                array(indices, index_count, "indices")?,
                winding,
            )
            .map(shared)
        })
    }
}

/// Makes polylines, root first. `counts` has the number of points of each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_geometry_new_curves(
    points: *const sinew_points,
    counts: *const i32,
    curve_count: usize,
    out: *mut *mut sinew_geometry,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        create(out, || {
            Geometry::curves(read_points(points, "points")?, array(counts, curve_count, "counts")?).map(shared)
        })
    }
}

/// Makes tetrahedra of four indices each, in either orientation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_geometry_new_tets(
    points: *const sinew_points,
    indices: *const i32,
    index_count: usize,
    out: *mut *mut sinew_geometry,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        create(out, || {
            Geometry::tets(read_points(points, "points")?, array(indices, index_count, "indices")?).map(shared)
        })
    }
}

unsafe fn set_attribute(
    geometry: *mut sinew_geometry,
    domain: u32,
    name: *const c_char,
    attribute: Attribute,
) -> Result<()> {
    let domain = match domain {
        SINEW_PER_POINT => Domain::Point,
        SINEW_PER_PRIMITIVE => Domain::Primitive,
        other => return Err(invalid!("'domain' is {other}; it must be SINEW_PER_POINT or SINEW_PER_PRIMITIVE")),
    };
    // SAFETY: the contract.
    unsafe {
        Arc::make_mut(&mut get(geometry, "geometry")?.write()).set_attribute(domain, text(name, "name")?, attribute)
    }
}

/// Sets an attribute of `count` values, each of `width` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_geometry_set_numbers(
    geometry: *mut sinew_geometry,
    domain: u32,
    name: *const c_char,
    values: *const f64,
    count: usize,
    width: usize,
) -> sinew_status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let values = array(values, count.saturating_mul(width), "values")?.to_vec();
        set_attribute(geometry, domain, name, Attribute::Numbers { width, values })
    })
}

/// Sets an attribute of `count` texts, each given by its index in `labels`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_geometry_set_text(
    geometry: *mut sinew_geometry,
    domain: u32,
    name: *const c_char,
    labels: *const *const c_char,
    label_count: usize,
    indices: *const i32,
    count: usize,
) -> sinew_status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let labels = array(labels, label_count, "labels")?.iter().enumerate();
        let labels = labels
            .map(|(index, &label)| text(label, &format!("labels[{index}]")).map(str::to_owned))
            .collect::<Result<_>>()?;
        set_attribute(
            geometry,
            domain,
            name,
            Attribute::Text { labels, indices: array(indices, count, "indices")?.to_vec() },
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_geometry_get_info(
    geometry: *const sinew_geometry,
    out: *mut sinew_geometry_info,
) -> sinew_status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let geometry = get_geometry(geometry, "geometry")?;
        let (point_count, primitive_count, index_count) =
            (geometry.points().len(), geometry.primitive_count(), geometry.indices().len());
        output(out, "out")?.write(sinew_geometry_info { point_count, primitive_count, index_count });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_geometry_get_points(
    geometry: *const sinew_geometry,
    out: *const sinew_points_out,
) -> sinew_status {
    // SAFETY: the contract.
    guard(|| unsafe { points_out(out, &[])?.fill(get_geometry(geometry, "geometry")?.points()) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_geometry_get_indices(
    geometry: *const sinew_geometry,
    out: *mut i32,
    index_count: usize,
) -> sinew_status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let geometry = get_geometry(geometry, "geometry")?;
        ensure!(
            index_count == geometry.indices().len(),
            "'index_count' is {index_count}, but there are {}",
            geometry.indices().len()
        );
        array_mut(out.cast(), index_count, "out")?.copy_from_slice(geometry.indices());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_geometry_free(geometry: *mut sinew_geometry) -> sinew_status {
    // SAFETY: the contract.
    unsafe { free(geometry) }
}

/// Makes an animated surface from a mesh in its rest pose, and parameters of the kind "collider".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_collider_new(
    context: *const sinew_context,
    mesh: *const sinew_geometry,
    params: *const sinew_params,
    out: *mut *mut sinew_collider,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        create(out, || {
            Collider::new(get(context, "context")?, &*get_geometry(mesh, "mesh")?, &get_params(params, "collider")?)
        })
    }
}

/// Says where its points will be at the end of the next step, and for the next dodge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_collider_move(
    collider: *mut sinew_collider,
    points: *const sinew_points,
) -> sinew_status {
    // SAFETY: the contract.
    guard(|| unsafe { get(collider, "collider")?.move_to(read_points(points, "points")?) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_collider_free(collider: *mut sinew_collider) -> sinew_status {
    // SAFETY: the contract.
    unsafe { free(collider) }
}
