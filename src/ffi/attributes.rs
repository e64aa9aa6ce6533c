//! Setting and reading the attributes of a geometry.

use std::ffi::c_char;
use std::sync::Arc;

use parking_lot::RwLock;

use super::arguments::{array, output, text, texts, write_array, write_bytes};
use super::handles::{call_on, get_geometry, sinew_geometry};
use super::status::{guard, sinew_status};
use crate::error::{Result, invalid};
use crate::geometry::{Attribute, Domain, Geometry};

/// What an attribute has one value for.
pub const SINEW_PER_POINT: u32 = 1;
pub const SINEW_PER_PRIMITIVE: u32 = 2;

#[repr(C)]
pub struct sinew_attribute_info {
    /// Numbers per value, or 0 for text.
    pub width: usize,
    /// `SINEW_PER_POINT` or `SINEW_PER_PRIMITIVE`.
    pub domain: u32,
}

unsafe fn set_attribute(
    geometry: &RwLock<Arc<Geometry>>,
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
    Arc::make_mut(&mut geometry.write()).set_attribute(domain, unsafe { text(name, "name") }?, attribute)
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
    unsafe {
        call_on(geometry, "geometry", |geometry| {
            let values = array(values, count.saturating_mul(width), "values")?.to_vec();
            set_attribute(geometry, domain, name, Attribute::Numbers { width, values })
        })
    }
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
    unsafe {
        call_on(geometry, "geometry", |geometry| {
            let labels = texts(labels, label_count, "labels")?;
            set_attribute(
                geometry,
                domain,
                name,
                Attribute::Text { labels, indices: array(indices, count, "indices")?.to_vec() },
            )
        })
    }
}

/// Calls `read` with the attribute at `index`.
unsafe fn with_attribute(
    geometry: *const sinew_geometry,
    index: usize,
    read: impl FnOnce(Domain, &str, &Attribute) -> Result<()>,
) -> sinew_status {
    guard(|| {
        // SAFETY: the contract.
        let geometry = unsafe { get_geometry(geometry, "geometry") }?;
        let (count, found) = (geometry.attributes().len(), geometry.attributes().nth(index));
        let (domain, name, attribute) =
            found.ok_or_else(|| invalid!("'index' is {index}, but there are {count} attributes"))?;
        read(domain, name, attribute)
    })
}

/// Describes an attribute, counting from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_attribute_get_info(
    geometry: *const sinew_geometry,
    index: usize,
    out: *mut sinew_attribute_info,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        with_attribute(geometry, index, |domain, _, attribute| {
            let width = if let Attribute::Numbers { width, .. } = attribute { *width } else { 0 };
            let domain = if domain == Domain::Point { SINEW_PER_POINT } else { SINEW_PER_PRIMITIVE };
            output(out, "out")?.write(sinew_attribute_info { width, domain });
            Ok(())
        })
    }
}

/// Writes an attribute's name and then, for text, its labels, each ended by a NUL. `size` gets their length in bytes.
/// With a null `buffer`, it writes the length alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_attribute_get_names(
    geometry: *const sinew_geometry,
    index: usize,
    buffer: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        with_attribute(geometry, index, |_, name, attribute| {
            let labels = if let Attribute::Text { labels, .. } = attribute { labels.as_slice() } else { &[] };
            let names = [name].into_iter().chain(labels.iter().map(String::as_str));
            write_bytes(
                names.flat_map(|name| [name, "\0"]).collect::<String>().as_bytes(),
                buffer.cast(),
                capacity,
                size,
            )
        })
    }
}

/// Writes an attribute's `count` numbers: `width` for each element or, for text, the index of its label.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_attribute_get_values(
    geometry: *const sinew_geometry,
    index: usize,
    out: *mut f64,
    count: usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        with_attribute(geometry, index, |_, _, attribute| match attribute {
            Attribute::Numbers { values, .. } => write_array(values, out, count, "count"),
            Attribute::Text { indices, .. } => {
                write_array(&indices.iter().copied().map(f64::from).collect::<Vec<_>>(), out, count, "count")
            }
        })
    }
}
