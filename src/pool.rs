//! Threads that help a caller with work that lives on its stack. Handing work over allocates nothing.
//!
//! The caller never waits for a helper to start, so a busy machine or a forked child only makes it work alone.
#![allow(unsafe_code)]

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::cancel;

/// How long a thread looks for work or for its helpers' end before it sleeps. A step hands work over every few
/// microseconds, and waking takes ten times as long.
const ALERT: Duration = Duration::from_micros(60);
const NAP: Duration = Duration::from_micros(100);
/// How long a caller waits for its helpers before it naps.
const PATIENT: Duration = Duration::from_millis(2);

struct Job<'a> {
    work: &'a (dyn Fn(usize) + Sync),
    /// Helpers that have started and not finished.
    running: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// A job, and its members that nobody has taken.
struct Offer {
    job: *const Job<'static>,
    members: std::ops::Range<usize>,
}

// SAFETY: a `Job` is `Sync`, and `Pool::run` keeps it alive for as long as it is offered or has a running helper.
unsafe impl Send for Offer {}

#[derive(Default)]
struct Board {
    offers: Vec<Offer>,
    is_closed: bool,
}

#[derive(Default)]
struct Shared {
    board: Mutex<Board>,
    /// The length of `offers`, for threads that wait without the lock.
    offered: AtomicUsize,
    wake: Condvar,
}

pub(crate) struct Pool {
    shared: Arc<Shared>,
    helpers: Vec<JoinHandle<()>>,
    /// A forked child has none of the threads, and may have the lock in the hands of one.
    process: u32,
}

impl Pool {
    pub fn new(helpers: usize) -> std::io::Result<Self> {
        let mut pool = Self { shared: Arc::default(), helpers: Vec::new(), process: std::process::id() };
        pool.shared.board.lock().offers.reserve(helpers + 1);
        for _ in 0..helpers {
            let shared = pool.shared.clone();
            pool.helpers.push(std::thread::Builder::new().name("sinew".to_owned()).spawn(move || shared.serve())?);
        }
        Ok(pool)
    }

    /// Calls `work(0)`, and has helpers call it for as many of the members from 1 to below `size` as start meanwhile.
    pub fn run(&self, size: usize, work: &(dyn Fn(usize) + Sync)) {
        if size <= 1 || self.process != std::process::id() {
            return work(0);
        }
        let job = Job { work, running: AtomicUsize::new(0), panic: Mutex::new(None) };
        let address = std::ptr::from_ref(&job).cast::<Job<'static>>();
        self.shared.edit(|board| board.offers.push(Offer { job: address, members: 1..size }));
        for _ in 1..size {
            self.shared.wake.notify_one();
        }
        let own = catch_unwind(AssertUnwindSafe(|| work(0)));
        self.shared.edit(|board| board.offers.retain(|offer| offer.job != address));
        // Nothing may unwind from here until the last helper has left the job.
        let since = Instant::now();
        while job.running.load(Acquire) > 0 {
            let _ = catch_unwind(cancel::is_cancelled);
            if since.elapsed() < PATIENT { std::thread::yield_now() } else { std::thread::sleep(NAP) }
        }
        if let Some(cause) = own.err().or(job.panic.into_inner()) {
            resume_unwind(cause);
        }
        cancel::poll();
    }
}

impl Shared {
    fn edit<T>(&self, change: impl FnOnce(&mut Board) -> T) -> T {
        let mut board = self.board.lock();
        let result = change(&mut board);
        self.offered.store(board.offers.len(), Relaxed);
        result
    }

    fn serve(&self) {
        while let Some((job, member)) = self.next() {
            // SAFETY: `next` has counted this thread as running, and the job's caller waits for that count to be 0.
            // Lowering it is the last use of the job.
            let Job { work, running, panic } = unsafe { &*job };
            if let Err(cause) = catch_unwind(AssertUnwindSafe(|| work(member))) {
                panic.lock().get_or_insert(cause);
            }
            running.fetch_sub(1, Release);
        }
    }

    /// Waits for a member of a job, or for the pool to close.
    fn next(&self) -> Option<(*const Job<'static>, usize)> {
        let since = Instant::now();
        while self.offered.load(Relaxed) == 0 && since.elapsed() < ALERT {
            std::thread::yield_now();
        }
        let mut board = self.board.lock();
        self.wake.wait_while(&mut board, |board| board.offers.is_empty() && !board.is_closed);
        let offer = board.offers.first_mut()?;
        let (job, member) = (offer.job, offer.members.next()?);
        // SAFETY: the job is still offered, and its caller needs this lock to withdraw it.
        unsafe { &*job }.running.fetch_add(1, Relaxed);
        board.offers.retain(|offer| !offer.members.is_empty());
        self.offered.store(board.offers.len(), Relaxed);
        Some((job, member))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            return std::mem::forget(std::mem::take(&mut self.helpers));
        }
        self.shared.edit(|board| board.is_closed = true);
        self.shared.wake.notify_all();
        for helper in self.helpers.drain(..) {
            // Helpers catch all panics.
            let _ = helper.join();
        }
    }
}
