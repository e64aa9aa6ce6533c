//! Bending hair out of a collider.

use std::ffi::c_char;
use std::ops::Range;

use super::arguments::{array, array_mut, output, reference, text, write_saved};
use super::geometry::shared;
use super::handles::{
    call_on, create, free, get, get_geometry, get_params, sinew_collider, sinew_context, sinew_dodge, sinew_geometry,
    sinew_params,
};
use super::points::{
    check_apart, optional_points, points as read_points, points_out, range, sinew_points, sinew_points_out, sinew_range,
};
use super::status::sinew_status;
use crate::groom::{Dodge, DodgeInput, Outcome};

/// What a dodge has made of a curve.
pub const SINEW_UNTOUCHED: u8 = 0;
pub const SINEW_BENT: u8 = 1;
pub const SINEW_UNCLEARED: u8 = 2;

/// One call of a dodge. All but `points` may be null.
#[repr(C)]
pub struct sinew_dodge_input {
    pub points: *const sinew_points,
    /// For this call only. Without them, the latest poses apply.
    pub collider: *const sinew_points,
    pub skin: *const sinew_points,
    /// One for each curve, in place of the attribute.
    pub tangents: *const sinew_points,
    /// The curves that `points` and `tangents` are of.
    pub curves: *const sinew_range,
    /// A temporal dodge needs it. A motion key is a fraction of a frame.
    pub frame: *const f64,
}

/// Makes a dodge for curves like `hair`, with parameters of the kind "dodge". `skin` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_dodge_new(
    context: *const sinew_context,
    hair: *const sinew_geometry,
    collider: *const sinew_collider,
    skin: *const sinew_collider,
    params: *const sinew_params,
    out: *mut *mut sinew_dodge,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        create(out, || {
            let skin = (!skin.is_null()).then(|| get(skin, "skin")).transpose()?;
            Dodge::new(
                get(context, "context")?,
                &*get_geometry(hair, "hair")?,
                get(collider, "collider")?,
                skin,
                &get_params(params, "dodge")?,
            )
            .map(Box::new)
        })
    }
}

/// Changes the animatable parameters that are set in `params`. The history stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_dodge_set(dodge: *mut sinew_dodge, params: *const sinew_params) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(dodge, "dodge", |dodge| dodge.set(&get_params(params, "dodge")?)) }
}

/// Writes the points bent out of the collider. Any number of threads may call it at once.
///
/// These may be null: `outcomes`, which gets one of the three for each curve of the call, and `uncleared`, which gets
/// the number that found no way out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_dodge_apply(
    dodge: *mut sinew_dodge,
    input: *const sinew_dodge_input,
    out: *const sinew_points_out,
    outcomes: *mut u8,
    uncleared: *mut usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(dodge, "dodge", |dodge| {
            let &sinew_dodge_input { points, collider, skin, tangents, curves, frame } = reference(input, "input")?;
            let input = DodgeInput {
                curves: range(curves)?,
                points: read_points(points, "points")?,
                tangents: optional_points(tangents, "tangents")?,
                collider: optional_points(collider, "collider")?,
                skin: optional_points(skin, "skin")?,
                frame: (!frame.is_null()).then(|| reference(frame, "frame").copied()).transpose()?,
            };
            let uncleared = (!uncleared.is_null()).then(|| output(uncleared, "uncleared")).transpose()?;
            let views = [(points, "points"), (collider, "collider"), (skin, "skin"), (tangents, "tangents")];
            if !outcomes.is_null() {
                let count = input.curves.as_ref().map_or(dodge.curve_count(), Range::len);
                check_apart(out, outcomes.addr()..outcomes.addr().saturating_add(count), "outcomes")?;
            }
            let (curves, found) = dodge.apply(&input, points_out(out, &views)?)?;
            if !outcomes.is_null() {
                let outcomes = array_mut(outcomes, curves.len(), "outcomes")?;
                outcomes.fill(SINEW_UNTOUCHED);
                for &(curve, outcome) in &found {
                    outcomes[curve - curves.start] =
                        if outcome == Outcome::Bent { SINEW_BENT } else { SINEW_UNCLEARED };
                }
            }
            if let Some(uncleared) = uncleared {
                uncleared.write(found.iter().filter(|(_, outcome)| *outcome == Outcome::Uncleared).count());
            }
            Ok(())
        })
    }
}

/// Writes the history of a temporal dodge to `buffer`, and its length to `size`. With a null `buffer`, it writes the
/// length alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_dodge_save(
    dodge: *const sinew_dodge,
    buffer: *mut u8,
    capacity: usize,
    size: *mut usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(dodge, "dodge", |dodge| write_saved(|buffer| dodge.save(buffer), buffer, capacity, size)) }
}

/// Replaces the history with one saved from a dodge of the same curves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_dodge_restore(dodge: *mut sinew_dodge, bytes: *const u8, size: usize) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(dodge, "dodge", |dodge| dodge.restore(array(bytes, size, "bytes")?)) }
}

/// Drops the history, so that the next frame starts from no bends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_dodge_forget(dodge: *mut sinew_dodge) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(dodge, "dodge", |dodge| {
            dodge.forget();
            Ok(())
        })
    }
}

/// With `debug_output`, makes a geometry of the last call: "deflections", "collision" or "repulsion".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_dodge_new_geometry(
    dodge: *const sinew_dodge,
    name: *const c_char,
    out: *mut *mut sinew_geometry,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { create(out, || get(dodge, "dodge")?.geometry(text(name, "name")?).map(shared)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_dodge_free(dodge: *mut sinew_dodge) -> sinew_status {
    // SAFETY: the contract.
    unsafe { free(dodge) }
}
