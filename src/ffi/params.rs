//! Setting parameters, and reading the table that declares them.

use std::ffi::c_char;

use parking_lot::Mutex;

use super::arguments::{output, reference, text, texts};
use super::handles::{call_on, create, free, get_geometry, sinew_geometry, sinew_params};
use super::status::{guard, sinew_status};
use crate::error::{ensure, invalid};
use crate::params::{Params, TABLES, Table, ValueType};

pub const SINEW_NUMBER: u32 = 1;
pub const SINEW_INTEGER: u32 = 2;
/// 0 or 1.
pub const SINEW_TOGGLE: u32 = 3;
pub const SINEW_VECTOR: u32 = 4;
pub const SINEW_NAMES: u32 = 5;
pub const SINEW_GEOMETRY: u32 = 6;
pub const SINEW_TEXT: u32 = 7;
/// One of several words.
pub const SINEW_CHOICE: u32 = 8;

/// One parameter. The strings last as long as the library is loaded.
#[repr(C)]
pub struct sinew_param_info {
    pub name: *const c_char,
    pub help: *const c_char,
    /// The heading that it stands under in a user interface. A section's parameters follow each other.
    pub section: *const c_char,
    /// Empty if it has none.
    pub unit: *const c_char,
    /// The default of a text or a choice, else empty.
    pub default_text: *const c_char,
    /// The words of a choice with a space between them, else empty.
    pub choices: *const c_char,
    /// Only a vector uses all three.
    pub default_value: [f64; 3],
    pub min: f64,
    pub max: f64,
    /// From `SINEW_NUMBER` to `SINEW_CHOICE`.
    pub value_type: u32,
    /// Whether an attribute of the same name, or a value per part, can override it.
    pub paintable: bool,
    /// Whether `sinew_layer_set` can change it.
    pub animatable: bool,
}

/// Makes default values for a kind of object, such as "muscle" or "dodge".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_params_new(kind: *const c_char, out: *mut *mut sinew_params) -> sinew_status {
    // SAFETY: the contract.
    unsafe { create(out, || Params::new(text(kind, "kind")?).map(Mutex::new)) }
}

/// Sets a number, an integer or a toggle, in place of any values per part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_params_set(params: *mut sinew_params, name: *const c_char, value: f64) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(params, "params", |params| params.lock().set(text(name, "name")?, value)) }
}

/// `value` points to three numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_params_set_vector(
    params: *mut sinew_params,
    name: *const c_char,
    value: *const f64,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(params, "params", |params| {
            params.lock().set_vector(text(name, "name")?, *reference(value.cast(), "value")?)
        })
    }
}

/// Sets a paintable parameter for the part with this `muscle_id` or `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_params_set_for_part(
    params: *mut sinew_params,
    name: *const c_char,
    part: *const c_char,
    value: f64,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(params, "params", |params| params.lock().set_for_part(text(name, "name")?, text(part, "part")?, value))
    }
}

/// Sets a list of names, in which `*` stands for any text and `?` for any character. It is for one part or, with a
/// null `part`, for the whole object in place of any lists per part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_params_set_names(
    params: *mut sinew_params,
    name: *const c_char,
    part: *const c_char,
    names: *const *const c_char,
    count: usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(params, "params", |params| {
            let part = (!part.is_null()).then(|| text(part, "part")).transpose()?;
            params.lock().set_names(text(name, "name")?, part, texts(names, count, "names")?)
        })
    }
}

/// Sets a text, a choice by its word, or a list of one name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_params_set_text(
    params: *mut sinew_params,
    name: *const c_char,
    value: *const c_char,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(params, "params", |params| params.lock().set_text(text(name, "name")?, text(value, "value")?)) }
}

/// Sets a geometry, as it is now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_params_set_geometry(
    params: *mut sinew_params,
    name: *const c_char,
    geometry: *const sinew_geometry,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(params, "params", |params| {
            params.lock().set_geometry(text(name, "name")?, get_geometry(geometry, "geometry")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_params_free(params: *mut sinew_params) -> sinew_status {
    // SAFETY: the contract.
    unsafe { free(params) }
}

/// The name of a kind of object that has parameters, counting from 0, or null past the last.
#[unsafe(no_mangle)]
pub extern "C" fn sinew_kind_name(index: usize) -> *const c_char {
    TABLES.get(index).map_or(std::ptr::null(), |table| table.kind.as_ptr())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_param_count(kind: *const c_char, out: *mut usize) -> sinew_status {
    // SAFETY: the contract.
    guard(|| unsafe {
        output(out, "out")?.write(Table::of(text(kind, "kind")?)?.params.len());
        Ok(())
    })
}

/// Describes a parameter. Default lengths are given for a scene whose unit is `meters_per_unit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_param_describe(
    kind: *const c_char,
    index: usize,
    meters_per_unit: f64,
    out: *mut sinew_param_info,
) -> sinew_status {
    guard(|| {
        // SAFETY: the contract.
        let (params, out) = unsafe { (Table::of(text(kind, "kind")?)?.params, output(out, "out")?) };
        let param = params
            .get(index)
            .ok_or_else(|| invalid!("'index' is {index}, but there are {} parameters", params.len()))?;
        ensure!(
            meters_per_unit.is_finite() && meters_per_unit > 0.0,
            "'meters_per_unit' is {meters_per_unit}; it must be positive"
        );
        out.write(sinew_param_info {
            name: param.name.as_ptr(),
            help: param.help.as_ptr(),
            section: param.section.as_ptr(),
            unit: param.unit.symbol().as_ptr(),
            default_text: param.default_text.as_ptr(),
            choices: param.choices.as_ptr(),
            default_value: param.default_in(meters_per_unit),
            min: param.min,
            max: param.max,
            value_type: match param.value_type {
                ValueType::Number => SINEW_NUMBER,
                ValueType::Integer => SINEW_INTEGER,
                ValueType::Toggle => SINEW_TOGGLE,
                ValueType::Vector => SINEW_VECTOR,
                ValueType::Names => SINEW_NAMES,
                ValueType::Geometry => SINEW_GEOMETRY,
                ValueType::Text => SINEW_TEXT,
                ValueType::Choice => SINEW_CHOICE,
            },
            paintable: param.paintable,
            animatable: param.animatable,
        });
        Ok(())
    })
}
