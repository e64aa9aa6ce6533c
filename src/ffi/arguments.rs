//! Plain pointers from the caller, checked as far as they can be. `name` is the argument's name in the header.

use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::mem::MaybeUninit;

use crate::error::{Result, ensure, invalid};

/// Counts above this are taken for mistakes, such as a negative number, before any memory is read.
pub(super) const MAX_COUNT: usize = i32::MAX as usize;

fn check<T>(pointer: *const T, name: impl Display) -> Result<()> {
    ensure!(!pointer.is_null(), "'{name}' is null");
    ensure!(pointer.is_aligned(), "'{name}' is not aligned to {} bytes", align_of::<T>());
    Ok(())
}

fn check_array<T>(pointer: *const T, count: usize, name: impl Display) -> Result<()> {
    ensure!(count <= (1 << 40) / size_of::<T>(), "'{name}' has an impossible count of {count}");
    check(pointer, name)
}

pub(super) unsafe fn reference<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    check(pointer, name)?;
    // SAFETY: not null and aligned, and so valid by the contract.
    Ok(unsafe { &*pointer })
}

/// A place for a result, which the caller need not have initialised.
pub(super) unsafe fn output<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>> {
    check(pointer, name)?;
    // SAFETY: not null and aligned, and so writable by the contract.
    Ok(unsafe { &mut *pointer.cast() })
}

/// An empty array may be null.
pub(super) unsafe fn array<'a, T>(pointer: *const T, count: usize, name: impl Display) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(pointer, count, name)?;
    // SAFETY: not null, aligned and of a possible size, and so valid for `count` items by the contract.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// For numbers only, which any bytes are valid for.
pub(super) unsafe fn array_mut<'a, T: Copy>(pointer: *mut T, count: usize, name: &str) -> Result<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(pointer, count, name)?;
    // SAFETY: as in `array`, and by the contract nothing else uses an output during the call.
    Ok(unsafe { std::slice::from_raw_parts_mut(pointer, count) })
}

pub(super) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    check(pointer, name)?;
    // SAFETY: not null, and so a terminated string by the contract.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| invalid!("'{name}' is not UTF-8"))
}

pub(super) unsafe fn texts(pointers: *const *const c_char, count: usize, name: &str) -> Result<Vec<String>> {
    // SAFETY: the contract covers the array and each string in it.
    unsafe {
        let pointers = array(pointers, count, name)?.iter().enumerate();
        pointers.map(|(index, &pointer)| text(pointer, &format!("{name}[{index}]")).map(str::to_owned)).collect()
    }
}

/// Writes the length of `bytes` to `size`, and the bytes themselves to `buffer` unless that is null.
pub(super) unsafe fn write_bytes(bytes: &[u8], buffer: *mut u8, capacity: usize, size: *mut usize) -> Result<()> {
    // SAFETY: the contract.
    unsafe {
        let size = output(size, "size")?;
        if !buffer.is_null() {
            ensure!(capacity >= bytes.len(), "'capacity' is {capacity}, but there are {} bytes", bytes.len());
            array_mut(buffer, bytes.len(), "buffer")?.copy_from_slice(bytes);
        }
        size.write(bytes.len());
    }
    Ok(())
}

/// Lets `save` fill `buffer` unless that is null, and writes the length that it returns to `size`.
pub(super) unsafe fn write_saved(
    save: impl FnOnce(Option<&mut [u8]>) -> Result<usize>,
    buffer: *mut u8,
    capacity: usize,
    size: *mut usize,
) -> Result<()> {
    // SAFETY: the contract.
    unsafe {
        let buffer = (!buffer.is_null()).then(|| array_mut(buffer, capacity, "buffer")).transpose()?;
        output(size, "size")?.write(save(buffer)?);
    }
    Ok(())
}

/// Copies `values` to an array that the caller says has `count` items.
pub(super) unsafe fn write_array<T: Copy>(values: &[T], out: *mut T, count: usize, name: &str) -> Result<()> {
    ensure!(count == values.len(), "'{name}' is {count}, but there are {}", values.len());
    // SAFETY: the contract.
    unsafe { array_mut(out, count, "out") }?.copy_from_slice(values);
    Ok(())
}

/// As `write_bytes`, for lines of text ended by a NUL.
pub(super) unsafe fn write_lines(
    lines: &[String],
    buffer: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> Result<()> {
    // SAFETY: as for `write_bytes`.
    unsafe { write_bytes((lines.join("\n") + "\0").as_bytes(), buffer.cast(), capacity, size) }
}
