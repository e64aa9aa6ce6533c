//! Geometry and colliders.

use std::sync::Arc;

use parking_lot::RwLock;

use super::arguments::{array, output, write_array};
use super::handles::{
    call_on, create, free, get, get_geometry, get_params, sinew_collider, sinew_context, sinew_geometry, sinew_params,
};
use super::points::{points as read_points, points_out, sinew_points, sinew_points_out};
use super::status::{guard, sinew_status};
use crate::error::invalid;
use crate::geometry::{Collider, Geometry, Primitive, Winding};

/// The order of a polygon's corners, seen from outside.
pub const SINEW_COUNTER_CLOCKWISE: u32 = 1;
pub const SINEW_CLOCKWISE: u32 = 2;

/// What a geometry is made of.
pub const SINEW_POLYGONS: u32 = 1;
pub const SINEW_CURVES: u32 = 2;
pub const SINEW_TETS: u32 = 3;

#[repr(C)]
pub struct sinew_geometry_info {
    pub point_count: usize,
    pub primitive_count: usize,
    /// 0 for curves.
    pub index_count: usize,
    pub attribute_count: usize,
    /// `SINEW_POLYGONS`, `SINEW_CURVES` or `SINEW_TETS`.
    pub primitive: u32,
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

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_geometry_get_info(
    geometry: *const sinew_geometry,
    out: *mut sinew_geometry_info,
) -> sinew_status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let geometry = get_geometry(geometry, "geometry")?;
        output(out, "out")?.write(sinew_geometry_info {
            point_count: geometry.points().len(),
            primitive_count: geometry.primitive_count(),
            index_count: geometry.indices().len(),
            attribute_count: geometry.attributes().len(),
            primitive: match geometry.primitive() {
                Primitive::Polygons => SINEW_POLYGONS,
                Primitive::Curves => SINEW_CURVES,
                Primitive::Tets => SINEW_TETS,
            },
        });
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
        write_array(get_geometry(geometry, "geometry")?.indices(), out.cast(), index_count, "index_count")
    })
}

/// Writes the number of corners or points of each primitive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_geometry_get_counts(
    geometry: *const sinew_geometry,
    out: *mut i32,
    primitive_count: usize,
) -> sinew_status {
    // SAFETY: the contract.
    guard(|| unsafe {
        let geometry = get_geometry(geometry, "geometry")?;
        let counts: Vec<i32> = (0..geometry.primitive_count()).map(|at| geometry.span(at).len() as i32).collect();
        write_array(&counts, out, primitive_count, "primitive_count")
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_geometry_free(geometry: *mut sinew_geometry) -> sinew_status {
    // SAFETY: the contract.
    unsafe { free(geometry) }
}

/// Makes an animated surface from a mesh in its rest pose, and parameters of the kind "collider".
/// With a `tpose` attribute, that is the rest pose and the points are the first pose of the shot.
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
    unsafe { call_on(collider, "collider", |collider| collider.move_to(read_points(points, "points")?)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_collider_free(collider: *mut sinew_collider) -> sinew_status {
    // SAFETY: the contract.
    unsafe { free(collider) }
}
