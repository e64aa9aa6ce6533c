//! Opaque handles. All point to one enum, so that a handle of the wrong kind is an error.

use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, RwLock};

use super::arguments::{array, output, reference};
use super::status::{caught, guard, sinew_status};
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result, invalid};
use crate::geometry::{Collider, Geometry};
use crate::groom::{Dodge, GuideDeform, GuidePose};
use crate::layers::{Layer, Rider, Simulation, Timeline};
use crate::params::Params;

/// Threads, the scene's unit and callbacks.
pub struct sinew_context;
/// Parameter values for one kind of object.
pub struct sinew_params;
/// A mesh, curves or tetrahedra, with attributes. Objects copy what they need from it.
pub struct sinew_geometry;
/// An animated surface.
pub struct sinew_collider;
/// Muscle, tissue, skin or a soft body.
pub struct sinew_layer;
/// Geometry that moves with a layer.
pub struct sinew_rider;
/// Steps layers through time.
pub struct sinew_simulation;
/// Takes a simulation to any frame.
pub struct sinew_timeline;
/// Hair or other geometry, captured by a skin and guides.
pub struct sinew_guide_deform;
/// One pose of a capture's skin and guides.
pub struct sinew_guide_pose;
/// Bends hair out of a collider.
pub struct sinew_dodge;

pub(super) trait Handle {
    type Value;
    const NAME: &str;
    fn wrap(value: Self::Value) -> Object;
    fn unwrap(object: &Object) -> Option<&Self::Value>;
}

macro_rules! handles {
    ($($handle:ident => $variant:ident($value:ty),)*) => {
        pub(super) enum Object {
            $($variant($value),)*
        }

        impl Object {
            fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $handle::NAME,)*
                }
            }
        }

        $(impl Handle for $handle {
            type Value = $value;
            const NAME: &str = stringify!($handle);
            fn wrap(value: $value) -> Object {
                Object::$variant(value)
            }
            fn unwrap(object: &Object) -> Option<&$value> {
                if let Object::$variant(value) = object { Some(value) } else { None }
            }
        })*
    };
}

handles! {
    sinew_context => Context(Arc<Context>),
    sinew_params => Params(Mutex<Params>),
    sinew_geometry => Geometry(RwLock<Arc<Geometry>>),
    sinew_collider => Collider(Arc<Collider>),
    sinew_layer => Layer(Arc<Layer>),
    sinew_rider => Rider(Rider),
    sinew_simulation => Simulation(Arc<Mutex<Simulation>>),
    sinew_timeline => Timeline(Mutex<Timeline>),
    sinew_guide_deform => GuideDeform(Arc<GuideDeform>),
    sinew_guide_pose => GuidePose(GuidePose),
    sinew_dodge => Dodge(Box<Dodge>),
}

/// What a handle points to.
struct Slot {
    object: Object,
    /// The message of a panic in a call on it, which may have left it half changed.
    fault: OnceLock<String>,
}

/// Whether or not it has had a fault.
unsafe fn open<'a, H: Handle>(handle: *const H, name: &str) -> Result<(&'a H::Value, &'a OnceLock<String>)> {
    // SAFETY: by the contract a handle is null or comes from `create`, which makes a `Slot`.
    let Slot { object, fault } = unsafe { reference(handle.cast::<Slot>(), name) }?;
    Ok((H::unwrap(object).ok_or_else(|| invalid!("'{name}' is a {}, not a {}", object.name(), H::NAME))?, fault))
}

/// Unless it has had one.
unsafe fn open_sound<'a, H: Handle>(handle: *const H, name: &str) -> Result<(&'a H::Value, &'a OnceLock<String>)> {
    // SAFETY: the contract.
    let (value, fault) = unsafe { open(handle, name) }?;
    let disabled = |message| Error::new(ErrorKind::Internal, format!("'{name}' is disabled by an earlier {message}"));
    fault.get().map_or(Ok((value, fault)), |message| Err(disabled(message)))
}

pub(super) unsafe fn get<'a, H: Handle>(handle: *const H, name: &str) -> Result<&'a H::Value> {
    // SAFETY: the contract.
    Ok(unsafe { open_sound(handle, name) }?.0)
}

/// Guards a call on an object, and disables that if the call panics.
pub(super) unsafe fn call_on<H: Handle>(
    handle: *const H,
    name: &str,
    call: impl FnOnce(&H::Value) -> Result<()>,
) -> sinew_status {
    guard(|| {
        // SAFETY: the contract.
        let (value, fault) = unsafe { open_sound(handle, name) }?;
        caught(|| call(value)).inspect_err(|panic| drop(fault.set(panic.message.clone())))?
    })
}

pub(super) unsafe fn get_all<H: Handle<Value: Clone>>(
    handles: *const *const H,
    count: usize,
    name: &str,
) -> Result<Vec<H::Value>> {
    // SAFETY: the contract covers the array and each handle in it.
    unsafe {
        array(handles, count, name)?
            .iter()
            .enumerate()
            .map(|(index, &handle)| get(handle, &format!("{name}[{index}]")).cloned())
            .collect()
    }
}

/// The values as they are now. Null means the defaults of `kind`.
pub(super) unsafe fn get_params(params: *const sinew_params, kind: &str) -> Result<Params> {
    // SAFETY: the contract.
    if params.is_null() { Params::new(kind) } else { Ok(unsafe { get(params, "params") }?.lock().clone()) }
}

/// The geometry as it is now. Attributes that are set later go to a copy.
pub(super) unsafe fn get_geometry(geometry: *const sinew_geometry, name: &str) -> Result<Arc<Geometry>> {
    // SAFETY: the contract.
    Ok(unsafe { get(geometry, name) }?.read().clone())
}

/// Writes a handle to what `make` returns, or null if it fails.
pub(super) unsafe fn create<H: Handle>(out: *mut *mut H, make: impl FnOnce() -> Result<H::Value>) -> sinew_status {
    guard(|| {
        // SAFETY: the contract.
        let out = unsafe { output(out, "out") }?.write(std::ptr::null_mut());
        *out = Box::into_raw(Box::new(Slot { object: H::wrap(make()?), fault: OnceLock::new() })).cast();
        Ok(())
    })
}

/// Null is allowed.
pub(super) unsafe fn free<H: Handle>(handle: *mut H) -> sinew_status {
    guard(|| {
        if !handle.is_null() {
            // SAFETY: the handle came from `Box::into_raw` in `create`, and by the contract is not used again.
            unsafe {
                open(handle, "handle")?;
                drop(Box::from_raw(handle.cast::<Slot>()));
            }
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;
    use std::ptr::{null, null_mut};

    use super::super::context::{sinew_context_free, sinew_context_new, sinew_context_set_callbacks};
    use super::super::status::{SINEW_INTERNAL_ERROR, SINEW_OK, sinew_last_error};
    use super::*;

    #[test]
    fn a_panic_on_any_thread_keeps_its_message_and_disables_only_its_object() {
        let [mut faulty, mut other] = [null_mut(); 2];
        // SAFETY: the handles are used as the header says.
        unsafe {
            assert_eq!([sinew_context_new(null(), &mut faulty), sinew_context_new(null(), &mut other)], [SINEW_OK; 2]);
            let status = call_on(faulty, "context", |context| {
                context.for_each(0..10_000, |item| assert!(item != 7000, "item {item} is unlucky"));
                Ok(())
            });
            let message = || CStr::from_ptr(sinew_last_error()).to_str().unwrap();
            assert!(status == SINEW_INTERNAL_ERROR && message().ends_with("item 7000 is unlucky"));
            assert_eq!(sinew_context_set_callbacks(faulty, null()), SINEW_INTERNAL_ERROR);
            assert!(message().starts_with("'context' is disabled") && message().ends_with("item 7000 is unlucky"));
            assert_eq!(sinew_context_set_callbacks(other, null()), SINEW_OK);
            assert_eq!([sinew_context_free(faulty), sinew_context_free(other)], [SINEW_OK; 2]);
        }
    }
}
