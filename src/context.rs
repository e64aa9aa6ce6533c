//! What objects share: worker threads, the scene's unit, the vector level and the host's callbacks.

use std::sync::Arc;

use fearless_simd::Level;
use parking_lot::Mutex;

use crate::cancel::{self, Observer};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::params::{ContextSettings, Params};
use crate::pool::Pool;

/// Of small items, how many a thread takes at once.
const CHUNK: usize = 256;

pub struct Context {
    /// One thread fewer than `threads`, because the caller works too.
    pool: Pool,
    observer: Mutex<Option<Arc<dyn Observer>>>,
    pub threads: usize,
    pub meters_per_unit: f64,
    pub(crate) level: Level,
}

impl Context {
    pub fn new(params: &Params) -> Result<Arc<Self>> {
        let settings = ContextSettings::read(params, 1.0)?;
        let threads = match settings.threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            count => count,
        };
        let pool = Pool::new(threads - 1).map_err(|cause| {
            Error::new(ErrorKind::LimitExceeded, format!("cannot start {threads} threads ({cause}); lower 'threads'"))
        })?;
        let (meters_per_unit, level) = (settings.meters_per_unit, crate::simd::widest_level(settings.max_vector_bits));
        Ok(Arc::new(Self { pool, observer: Mutex::new(None), threads, meters_per_unit, level }))
    }

    pub fn set_observer(&self, observer: Option<Arc<dyn Observer>>) {
        *self.observer.lock() = observer;
    }

    fn observer(&self) -> Option<Arc<dyn Observer>> {
        self.observer.lock().clone()
    }

    pub(crate) fn log(&self, message: &str) {
        if let Some(observer) = self.observer() {
            cancel::under(None, || observer.log(message));
        }
    }

    /// Reports progress, and fails if the host has cancelled.
    pub(crate) fn checkpoint(&self, stage: &str, fraction: f64) -> Result<()> {
        let is_cancelled = |observer: Arc<dyn Observer>| {
            observer.progress(stage, fraction);
            observer.is_cancelled()
        };
        match cancel::under(None, || self.observer().is_some_and(is_cancelled)) {
            true => Err(cancel::cancelled()),
            false => Ok(()),
        }
    }

    /// Lets the host cancel `work` at any [`cancel::poll`], which all loops on threads have. It must keep nothing until
    /// after the last.
    pub(crate) fn cancellable<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        cancel::watched(self.observer(), work)
    }

    /// Fails unless points in `other` mean the same as points here.
    pub(crate) fn check_same_unit(&self, other: &Self, what: &str) -> Result<()> {
        ensure!(
            self.meters_per_unit == other.meters_per_unit,
            "{what} has meters_per_unit {}, not {}; make both in one context",
            other.meters_per_unit,
            self.meters_per_unit
        );
        Ok(())
    }

    /// Runs `work(member, size)` on a team of at most `wanted` threads, of which the caller is member 0.
    /// The others may start late or never, so each must be ready to do all of the work.
    pub(crate) fn team(&self, wanted: usize, work: impl Fn(usize, usize) + Sync) {
        let (size, watch) = (wanted.clamp(1, self.threads), cancel::for_helpers());
        self.pool.run(size, &|member| match member {
            0 => work(0, size),
            _ => cancel::under(watch(), || work(member, size)),
        });
    }

    /// Hands each item to one of the threads.
    pub(crate) fn for_each<I: ExactSizeIterator + Send>(&self, items: I, work: impl Fn(I::Item) + Sync) {
        self.for_each_with(items, || (), |(), item| work(item));
    }

    /// As [`Self::for_each`], with working memory for each thread.
    pub(crate) fn for_each_with<I: ExactSizeIterator + Send, T>(
        &self,
        items: I,
        scratch: impl Fn() -> T + Sync,
        work: impl Fn(&mut T, I::Item) + Sync,
    ) {
        let count = items.len();
        let queue = Mutex::new(items);
        let take = || queue.lock().next();
        self.team(count, |_, _| {
            let mut scratch = scratch();
            while let Some(item) = take() {
                cancel::poll();
                work(&mut scratch, item);
            }
        });
    }

    /// Calls `work(index, item)` on all threads, for items that take well under a microsecond each.
    pub(crate) fn update<T: Send>(&self, items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
        self.for_each(items.chunks_mut(CHUNK).enumerate(), |(chunk, items)| {
            for (offset, item) in items.iter_mut().enumerate() {
                work(chunk * CHUNK + offset, item);
            }
        });
    }

    /// As [`Self::update`], for two lists of one length.
    pub(crate) fn update_both<T: Send, U: Send>(
        &self,
        items: &mut [T],
        others: &mut [U],
        work: impl Fn(usize, &mut T, &mut U) + Sync,
    ) {
        self.for_each(items.chunks_mut(CHUNK).zip(others.chunks_mut(CHUNK)).enumerate(), |(chunk, (items, others))| {
            for (offset, (item, other)) in items.iter_mut().zip(others).enumerate() {
                work(chunk * CHUNK + offset, item, other);
            }
        });
    }

    /// Maps items in order, on all threads.
    pub(crate) fn map<T: Sync, U: Send>(&self, items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
        let chunk = items.len().div_ceil(16 * self.threads).clamp(1, CHUNK);
        let mut results: Vec<Option<U>> = items.iter().map(|_| None).collect();
        self.for_each(results.chunks_mut(chunk).zip(items.chunks(chunk)), |(results, items)| {
            for (result, item) in results.iter_mut().zip(items) {
                *result = Some(work(item));
            }
        });
        results.into_iter().map(|result| result.expect("every chunk was mapped")).collect()
    }
}
