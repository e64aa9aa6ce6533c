//! Contexts and their callbacks.

use std::ffi::{CString, c_char, c_void};
use std::sync::Arc;

use super::arguments::reference;
use super::float_mode::as_host;
use super::handles::{call_on, create, free, get_params, sinew_context, sinew_params};
use super::status::sinew_status;
use crate::cancel::Observer;
use crate::context::Context;

/// Called during long calls, on the thread that made the call. Any may be null. None may throw.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sinew_callbacks {
    /// Hears what Sinew decided, such as the bones that a muscle ends on.
    pub log: Option<unsafe extern "C" fn(user: *mut c_void, message: *const c_char)>,
    /// Hears the stage's name and the share that is done, from 0 to 1.
    pub progress: Option<unsafe extern "C" fn(user: *mut c_void, stage: *const c_char, fraction: f64)>,
    /// Returns non-zero to end the call with `SINEW_CANCELLED`. It must not use the objects of that call.
    pub cancel: Option<unsafe extern "C" fn(user: *mut c_void) -> i32>,
    pub user: *mut c_void,
}

// SAFETY: Sinew only hands `user` back, on threads that the host itself called in on.
unsafe impl Send for sinew_callbacks {}
// SAFETY: as above.
unsafe impl Sync for sinew_callbacks {}

impl Observer for sinew_callbacks {
    fn log(&self, message: &str) {
        if let (Some(log), Ok(message)) = (self.log, CString::new(message)) {
            // SAFETY: the host keeps its callbacks valid while they are set, and the text outlives the call.
            as_host(|| unsafe { log(self.user, message.as_ptr()) });
        }
    }

    fn progress(&self, stage: &str, fraction: f64) {
        if let (Some(progress), Ok(stage)) = (self.progress, CString::new(stage)) {
            // SAFETY: as in `log`.
            as_host(|| unsafe { progress(self.user, stage.as_ptr(), fraction) });
        }
    }

    fn is_cancelled(&self) -> bool {
        let mut answer = 0;
        if let Some(cancel) = self.cancel {
            // SAFETY: as in `log`.
            as_host(|| answer = unsafe { cancel(self.user) });
        }
        answer != 0
    }
}

/// Makes a context from parameters of the kind "context", and starts its threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_context_new(params: *const sinew_params, out: *mut *mut sinew_context) -> sinew_status {
    // SAFETY: the contract.
    unsafe { create(out, || Context::new(&get_params(params, "context")?)) }
}

/// Copies the callbacks, or with null removes them. They must stay valid while objects of the context are in use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_context_set_callbacks(
    context: *mut sinew_context,
    callbacks: *const sinew_callbacks,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(context, "context", |context| {
            let observer = if callbacks.is_null() {
                None
            } else {
                Some(Arc::new(*reference(callbacks, "callbacks")?) as Arc<dyn Observer>)
            };
            context.set_observer(observer);
            Ok(())
        })
    }
}

/// Its threads are joined once it and all objects made in it are freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_context_free(context: *mut sinew_context) -> sinew_status {
    // SAFETY: the contract.
    unsafe { free(context) }
}
