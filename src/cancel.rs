//! Ends a long call wherever it is. A loop only calls [`poll`], which unwinds to [`watched`] once the host has cancelled.
//!
//! Calls keep nothing until their last step, so unwinding changes nothing, and it prints nothing.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result};

const BETWEEN_QUESTIONS: Duration = Duration::from_millis(5);
/// Of steps that take well under a microsecond, how many go between two polls.
const SMALL_STEPS: usize = 4096;

/// The host's side of a long call. Sinew calls it on the calling thread only.
pub trait Observer: Send + Sync {
    fn log(&self, message: &str);
    fn progress(&self, stage: &str, fraction: f64);
    fn is_cancelled(&self) -> bool;
}

pub(crate) struct Watch {
    is_cancelled: Arc<AtomicBool>,
    /// On the calling thread: whom to ask, and when next.
    host: Option<(Arc<dyn Observer>, Instant)>,
}

struct Cancelled;

thread_local! {
    // It is empty between calls. A destructor would keep a host from unloading a plug-in that holds the static library.
    static WATCH: Cell<ManuallyDrop<Option<Watch>>> = const { Cell::new(ManuallyDrop::new(None)) };
}

fn swap(watch: Option<Watch>) -> Option<Watch> {
    ManuallyDrop::into_inner(WATCH.replace(ManuallyDrop::new(watch)))
}

/// Puts the thread's earlier watch back.
struct Restore(Option<Watch>);

impl Drop for Restore {
    fn drop(&mut self) {
        swap(self.0.take());
    }
}

/// Runs `work` under another watch. A callback runs under none, since it may make calls of its own.
pub(crate) fn under<T>(watch: Option<Watch>, work: impl FnOnce() -> T) -> T {
    let _earlier = Restore(swap(watch));
    work()
}

/// Gives the watches for threads that help this one.
pub(crate) fn for_helpers() -> impl Fn() -> Option<Watch> + Sync {
    let own = Restore(swap(None));
    let flag = own.0.as_ref().map(|watch| watch.is_cancelled.clone());
    move || flag.clone().map(|is_cancelled| Watch { is_cancelled, host: None })
}

pub(crate) fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "cancelled by the host")
}

pub(crate) fn watched<T>(host: Option<Arc<dyn Observer>>, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let Some(host) = host else { return work() };
    let watch = Watch { is_cancelled: Arc::default(), host: Some((host, Instant::now())) };
    match catch_unwind(AssertUnwindSafe(|| under(Some(watch), work))) {
        Ok(result) => result,
        Err(cause) if cause.is::<Cancelled>() => Err(cancelled()),
        Err(cause) => resume_unwind(cause),
    }
}

/// Asks the host if that is due.
pub(crate) fn is_cancelled() -> bool {
    let Restore(Some(watch)) = &mut Restore(swap(None)) else { return false };
    if let Some((host, due)) = &mut watch.host
        && Instant::now() >= *due
        && !watch.is_cancelled.load(Relaxed)
    {
        watch.is_cancelled.store(host.is_cancelled(), Relaxed);
        *due = Instant::now() + BETWEEN_QUESTIONS;
    }
    watch.is_cancelled.load(Relaxed)
}

/// It costs about 30 ns under a watch, and next to nothing without one.
pub(crate) fn poll() {
    if is_cancelled() {
        resume_unwind(Box::new(Cancelled));
    }
}

/// For step `index` of a loop of small steps.
#[inline(always)]
pub(crate) fn poll_sometimes(index: usize) {
    if index % SMALL_STEPS == SMALL_STEPS - 1 {
        poll();
    }
}

pub(crate) trait Polled: Iterator + Sized {
    /// For a loop of small steps.
    fn polled(self) -> impl Iterator<Item = Self::Item> {
        self.enumerate().map(|(index, item)| {
            poll_sometimes(index);
            item
        })
    }
}

impl<I: Iterator> Polled for I {}
