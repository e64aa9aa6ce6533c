//! Statuses, the thread's last error, and the guard that keeps panics on this side.

use std::cell::Cell;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::float_mode::as_default;
use crate::error::{Error, ErrorKind, Result};

/// What a call returns. After anything but `SINEW_OK`, nothing has changed and `sinew_last_error` says why.
pub type sinew_status = i32;

pub const SINEW_OK: sinew_status = 0;
/// A null pointer, a handle of the wrong kind, a bad index or count, or a value out of range.
pub const SINEW_INVALID_ARGUMENT: sinew_status = 1;
pub const SINEW_UNKNOWN_PARAMETER: sinew_status = 2;
/// The job is past a stated limit.
pub const SINEW_LIMIT_EXCEEDED: sinew_status = 3;
pub const SINEW_CANCELLED: sinew_status = 4;
/// A step did not stay finite, and was undone.
pub const SINEW_DIVERGED: sinew_status = 5;
/// A fault in Sinew. The object that the call was on refuses all further calls but its `_free`.
pub const SINEW_INTERNAL_ERROR: sinew_status = 6;

const MESSAGE_BYTES: usize = 1024;

thread_local! {
    // A plain array has no destructor, which would keep the host from unloading the library.
    static LAST_ERROR: Cell<[u8; MESSAGE_BYTES]> = const { Cell::new([0; MESSAGE_BYTES]) };
}

/// The message of this thread's last failed call, in UTF-8. It is valid until this thread's next failed call.
#[unsafe(no_mangle)]
pub extern "C" fn sinew_last_error() -> *const c_char {
    LAST_ERROR.with(|message| message.as_ptr().cast_const().cast())
}

/// The library's version, as "major.minor.patch".
#[unsafe(no_mangle)]
pub extern "C" fn sinew_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

pub(super) fn guard(call: impl FnOnce() -> Result<()>) -> sinew_status {
    let (mut call, mut status) = (Some(call), SINEW_OK);
    as_default(|| status = call.take().map_or(Ok(()), |call| caught(call)?).map_or_else(reported, |()| SINEW_OK));
    status
}

/// Turns a panic into an error with its message.
pub(super) fn caught<T>(call: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Error::new(ErrorKind::Internal, format!("internal error, please report it: {}", text.unwrap_or("no message")))
    })
}

fn reported(error: Error) -> sinew_status {
    let mut bytes = [0; MESSAGE_BYTES];
    let length = error.message.floor_char_boundary(MESSAGE_BYTES - 1);
    bytes[..length].copy_from_slice(&error.message.as_bytes()[..length]);
    LAST_ERROR.set(bytes);
    match error.kind {
        ErrorKind::InvalidArgument => SINEW_INVALID_ARGUMENT,
        ErrorKind::UnknownParameter => SINEW_UNKNOWN_PARAMETER,
        ErrorKind::LimitExceeded => SINEW_LIMIT_EXCEEDED,
        ErrorKind::Cancelled => SINEW_CANCELLED,
        ErrorKind::Diverged => SINEW_DIVERGED,
        ErrorKind::Internal => SINEW_INTERNAL_ERROR,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_with_its_message() {
        assert_eq!(guard(|| panic!("lost {}", "é".repeat(2000))), SINEW_INTERNAL_ERROR);
        let bytes = LAST_ERROR.get();
        let message = std::ffi::CStr::from_bytes_until_nul(&bytes).unwrap().to_str().unwrap();
        assert!(message.contains("lost ééé"));
    }
}
