//! Playing, scrubbing and skipping through a simulation's frames.

use parking_lot::Mutex;

use super::arguments::{array, output};
use super::handles::{call_on, create, free, get, get_params, sinew_params, sinew_simulation, sinew_timeline};
use super::status::sinew_status;
use crate::layers::{Timeline, exclusive};

#[repr(C)]
pub struct sinew_timeline_info {
    /// Where the simulation is, or NaN if that frame has been forgotten.
    pub frame: f64,
    pub cached_frames: usize,
    pub cached_bytes: usize,
}

/// Takes the simulation as it is now for the start frame, with parameters of the kind "timeline". From then on, step
/// and restore it through the timeline alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_timeline_new(
    simulation: *const sinew_simulation,
    params: *const sinew_params,
    out: *mut *mut sinew_timeline,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        create(out, || Timeline::new(get(simulation, "simulation")?, &get_params(params, "timeline")?).map(Mutex::new))
    }
}

/// Goes to the latest known state up to `frame`, with its colliders and parameters. `next` gets the frame to step to
/// on the way, or NaN if it is there. Frames before the start are the start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_timeline_seek(
    timeline: *mut sinew_timeline,
    frame: f64,
    next: *mut f64,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(timeline, "timeline", |timeline| {
            output(next, "next")?.write(exclusive(timeline, "timeline")?.seek(frame)?.unwrap_or(f64::NAN));
            Ok(())
        })
    }
}

/// Steps to a later frame, once colliders and parameters are set for it. That is `next`, or any frame past it for a
/// host that cannot evaluate those between. Such a result lasts until a frame that it skipped is stepped to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_timeline_step(timeline: *mut sinew_timeline, frame: f64) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(timeline, "timeline", |timeline| exclusive(timeline, "timeline")?.step(frame)) }
}

/// Drops the states from `frame` on, but for the start. Call it when the animation has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_timeline_forget(timeline: *mut sinew_timeline, frame: f64) -> sinew_status {
    // SAFETY: the contract.
    unsafe { call_on(timeline, "timeline", |timeline| exclusive(timeline, "timeline")?.forget(frame)) }
}

/// Takes what `sinew_simulation_save` wrote at a whole frame, such as from a host's cache, and drops later states.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_timeline_restore(
    timeline: *mut sinew_timeline,
    frame: f64,
    bytes: *const u8,
    size: usize,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(timeline, "timeline", |timeline| {
            exclusive(timeline, "timeline")?.restore(frame, array(bytes, size, "bytes")?)
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_timeline_get_info(
    timeline: *const sinew_timeline,
    out: *mut sinew_timeline_info,
) -> sinew_status {
    // SAFETY: the contract.
    unsafe {
        call_on(timeline, "timeline", |timeline| {
            let (frame, cached_frames, cached_bytes) = exclusive(timeline, "timeline")?.info();
            output(out, "out")?.write(sinew_timeline_info {
                frame: frame.unwrap_or(f64::NAN),
                cached_frames,
                cached_bytes,
            });
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_timeline_free(timeline: *mut sinew_timeline) -> sinew_status {
    // SAFETY: the contract.
    unsafe { free(timeline) }
}
