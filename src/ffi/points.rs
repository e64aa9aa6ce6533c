//! Views of the caller's point buffers.

use std::ffi::c_void;
use std::ops::Range;

use super::arguments::{MAX_COUNT, array, array_mut, reference};
use crate::error::{Result, ensure, invalid};
use crate::geometry::{Points, PointsMut, Strided, StridedMut};

pub const SINEW_F32: u32 = 1;
pub const SINEW_F64: u32 = 2;

/// Points to read: `count` times x, y and z.
#[repr(C)]
pub struct sinew_points {
    pub data: *const c_void,
    pub count: usize,
    /// Bytes from one point to the next: a multiple of the size of a number, or 0 for packed points.
    pub stride: usize,
    /// `SINEW_F32` or `SINEW_F64`.
    pub precision: u32,
}

/// Points to write, laid out as `sinew_points`. Bytes between points are left alone. It must not overlap an input.
#[repr(C)]
pub struct sinew_points_out {
    pub data: *mut c_void,
    pub count: usize,
    pub stride: usize,
    pub precision: u32,
}

/// Some curves in a row. In its place, null means the whole geometry.
#[repr(C)]
pub struct sinew_range {
    pub first: usize,
    pub count: usize,
}

pub(super) unsafe fn range(curves: *const sinew_range) -> Result<Option<Range<usize>>> {
    // SAFETY: the contract.
    let curves = (!curves.is_null()).then(|| unsafe { reference(curves, "curves") }).transpose()?;
    Ok(curves.map(|curves| curves.first..curves.first.saturating_add(curves.count)))
}

/// In numbers.
struct Layout {
    is_double: bool,
    length: usize,
    stride: usize,
    bytes: Range<usize>,
}

fn layout(view: &sinew_points, name: &str) -> Result<Layout> {
    let size = match view.precision {
        SINEW_F32 => 4,
        SINEW_F64 => 8,
        other => return Err(invalid!("'{name}.precision' is {other}; it must be SINEW_F32 or SINEW_F64")),
    };
    let stride = if view.stride == 0 { 3 * size } else { view.stride };
    ensure!(
        stride.is_multiple_of(size) && (3 * size..1 << 20).contains(&stride),
        "'{name}.stride' is {stride}; it must be 0, or a multiple of {size} from {} to a million",
        3 * size
    );
    ensure!(view.count <= MAX_COUNT, "'{name}.count' is {}; the limit is {MAX_COUNT}", view.count);
    let length = if view.count == 0 { 0 } else { (view.count - 1) * (stride / size) + 3 };
    let start = view.data.addr();
    Ok(Layout {
        is_double: size == 8,
        length,
        stride: stride / size,
        bytes: start..start.saturating_add(length * size),
    })
}

pub(super) unsafe fn points<'a>(view: *const sinew_points, name: &str) -> Result<Points<'a>> {
    // SAFETY: by the contract the view is valid, and so is the memory that it spans.
    unsafe {
        let view = reference(view, name)?;
        let Layout { is_double, length, stride, .. } = layout(view, name)?;
        let name = format_args!("{name}.data");
        Ok(match is_double {
            true => Points::F64(Strided { values: array(view.data.cast(), length, name)?, stride }),
            false => Points::F32(Strided { values: array(view.data.cast(), length, name)?, stride }),
        })
    }
}

pub(super) unsafe fn optional_points<'a>(view: *const sinew_points, name: &str) -> Result<Option<Points<'a>>> {
    // SAFETY: the contract.
    (!view.is_null()).then(|| unsafe { points(view, name) }).transpose()
}

unsafe fn out_layout(view: *const sinew_points_out) -> Result<(*mut c_void, Layout)> {
    // SAFETY: the contract.
    let &sinew_points_out { data, count, stride, precision } = unsafe { reference(view, "out") }?;
    Ok((data, layout(&sinew_points { data, count, stride, precision }, "out")?))
}

/// Fails if the output has any of the `other` addresses.
pub(super) unsafe fn check_apart(view: *const sinew_points_out, other: Range<usize>, name: &str) -> Result<()> {
    // SAFETY: the contract.
    let bytes = unsafe { out_layout(view) }?.1.bytes;
    ensure!(
        bytes.end <= other.start || other.end <= bytes.start,
        "'out' overlaps '{name}'; give it a buffer of its own"
    );
    Ok(())
}

/// `inputs` are the call's other views, with their names. Null ones are skipped.
pub(super) unsafe fn points_out<'a>(
    view: *const sinew_points_out,
    inputs: &[(*const sinew_points, &str)],
) -> Result<PointsMut<'a>> {
    // SAFETY: as in `points`. The overlap check keeps the mutable slice apart from the call's shared ones.
    unsafe {
        let (data, Layout { is_double, length, stride, .. }) = out_layout(view)?;
        for &(input, name) in inputs.iter().filter(|(input, _)| !input.is_null()) {
            check_apart(view, layout(reference(input, name)?, name)?.bytes, name)?;
        }
        Ok(match is_double {
            true => PointsMut::F64(StridedMut { values: array_mut(data.cast(), length, "out.data")?, stride }),
            false => PointsMut::F32(StridedMut { values: array_mut(data.cast(), length, "out.data")?, stride }),
        })
    }
}
