//! Capturing hair by a skin and guides, and reading it in their poses.

use std::ffi::c_char;
use std::sync::Arc;

use super::arguments::{array, array_mut, output, text, write_array, write_lines, write_saved};
use super::handles::{
    call_on, create, free, get, get_geometry, get_params, sinew_context, sinew_geometry, sinew_guide_deform,
    sinew_guide_pose, sinew_params,
};
use super::points::{optional_points, points, points_out, range, sinew_points, sinew_points_out, sinew_range};
use super::status::sinew_status;
use crate::error::{invalid, suggestion};
use crate::groom::{GuideDeform, GuidePose};

#[repr(C)]
pub struct sinew_guide_deform_info {
    pub point_count: usize,
    /// 0 for a mesh or tetrahedra.
    pub curve_count: usize,
}

/// Captures `hair`, which may be any geometry, with parameters of the kind "guide_deform". All three geometries are in
/// the rest pose. `guides` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_guide_deform_new(
    context: *const sinew_context,
    hair: *const sinew_geometry,
    skin: *const sinew_geometry,
    guides: *const sinew_geometry,
    params: *const sinew_params,
    out: *mut *mut sinew_guide_deform,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        create(out, || {
            let (hair, skin) = (get_geometry(hair, "hair")?, get_geometry(skin, "skin")?);
            let guides = (!guides.is_null()).then(|| get_geometry(guides, "guides")).transpose()?;
            let params = get_params(params, "guide_deform")?;
            GuideDeform::new(get(context, "context")?, &hair, &skin, guides.as_deref(), &params)
        })
    }
}

/// Writes the hair's points for this pose. `guides` may be null if the capture does not go by them. Any number of
/// threads may call it at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_guide_deform_apply(
    deform: *const sinew_guide_deform,
    skin: *const sinew_points,
    guides: *const sinew_points,
    out: *const sinew_points_out,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(deform, "deform", |deform| {
            let pose = GuidePose::new(deform, points(skin, "skin")?, optional_points(guides, "guides")?)?;
            pose.points(None, points_out(out, &[(skin, "skin"), (guides, "guides")])?)
        })
    }
}

/// Counts what some curves, or the whole geometry, hold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_guide_deform_get_info(
    deform: *const sinew_guide_deform,
    curves: *const sinew_range,
    out: *mut sinew_guide_deform_info,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(deform, "deform", |deform| {
            let (point_count, curve_count) = deform.counts(range(curves)?)?;
            output(out, "out")?.write(sinew_guide_deform_info { point_count, curve_count });
            Ok(())
        })
    }
}

/// Writes the names of the attributes that a pose transforms, as `sinew_layer_get_report` writes its lines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_guide_deform_get_transformed(
    deform: *const sinew_guide_deform,
    buffer: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(deform, "deform", |deform| write_lines(&deform.transformed(), buffer, capacity, size)) }
}

/// Writes what Sinew found while it captured, as `sinew_layer_get_report` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_guide_deform_get_report(
    deform: *const sinew_guide_deform,
    buffer: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(deform, "deform", |deform| write_lines(deform.report(), buffer, capacity, size)) }
}

/// Writes a list to `out`, and its length to `count`. With a null `out`, it writes the length alone. The lists are
/// "uncaptured", the hairs or else the points that no guide reaches; and "reversed" and "reversed_guides", the curves
/// whose last point is the root.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_guide_deform_get_list(
    deform: *const sinew_guide_deform,
    name: *const c_char,
    out: *mut i32,
    capacity: usize,
    count: *mut usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(deform, "deform", |deform| {
            let count = output(count, "count")?;
            let list = match text(name, "name")? {
                "uncaptured" => deform.uncaptured().to_vec(),
                "reversed" => deform.reversed(),
                "reversed_guides" => deform.reversed_guides(),
                other => {
                    let hint = suggestion(other, ["uncaptured", "reversed", "reversed_guides"]);
                    return Err(invalid!("there is no list '{other}'; {hint}"));
                }
            };
            if !out.is_null() {
                write_array(bytemuck::cast_slice(&list), out, capacity.min(list.len()), "capacity")?;
            }
            count.write(list.len());
            Ok(())
        })
    }
}

/// Sets the attributes `guides`, `weights`, `skin_weight` and, per point, `guide_u` on the geometry that was captured.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_guide_deform_add_weights(
    deform: *const sinew_guide_deform,
    hair: *mut sinew_geometry,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(deform, "deform", |deform| deform.add_weights(Arc::make_mut(&mut get(hair, "hair")?.write()))) }
}

/// Writes the whole capture to `buffer`, and its length to `size`. With a null `buffer`, it writes the length alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_guide_deform_save(
    deform: *const sinew_guide_deform,
    buffer: *mut u8,
    capacity: usize,
    size: *mut usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(deform, "deform", |deform| write_saved(|buffer| deform.save(buffer), buffer, capacity, size)) }
}

/// Makes a capture from saved bytes. It deforms, whatever mode it was made in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_guide_deform_load(
    context: *const sinew_context,
    bytes: *const u8,
    size: usize,
    out: *mut *mut sinew_guide_deform,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { create(out, || GuideDeform::load(get(context, "context")?, array(bytes, size, "bytes")?)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_guide_deform_free(deform: *mut sinew_guide_deform) -> sinew_status {
    // SAFETY: the contract.
    unsafe { free(deform) }
}

/// Takes in one pose, such as a motion key, as `sinew_guide_deform_apply` does. Any number of threads may then read
/// it at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_guide_pose_new(
    deform: *const sinew_guide_deform,
    skin: *const sinew_points,
    guides: *const sinew_points,
    out: *mut *mut sinew_guide_pose,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        create(out, || {
            GuidePose::new(get(deform, "deform")?, points(skin, "skin")?, optional_points(guides, "guides")?)
        })
    }
}

/// Writes the points of some curves, or of the whole geometry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_guide_pose_get_points(
    pose: *const sinew_guide_pose,
    curves: *const sinew_range,
    out: *const sinew_points_out,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(pose, "pose", |pose| pose.points(range(curves)?, points_out(out, &[])?)) }
}

/// Writes one of the attributes to transform to `out`, which has room for `capacity` numbers. `count` gets how many
/// values there are, and `width` the numbers in each. With a null `out`, it writes those two alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_guide_pose_get_attribute(
    pose: *const sinew_guide_pose,
    name: *const c_char,
    curves: *const sinew_range,
    out: *mut f64,
    capacity: usize,
    count: *mut usize,
    width: *mut usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(pose, "pose", |pose| {
            let (name, curves) = (text(name, "name")?, range(curves)?);
            let (count, width) = (output(count, "count")?, output(width, "width")?);
            let shape = pose.attribute_shape(name, curves.clone())?;
            if !out.is_null() {
                pose.attribute(name, curves, array_mut(out, capacity, "out")?)?;
            }
            count.write(shape.0);
            width.write(shape.1);
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_guide_pose_free(pose: *mut sinew_guide_pose) -> sinew_status {
    // SAFETY: the contract.
    unsafe { free(pose) }
}
