//! What objects share: worker threads, the scene's unit, the vector level and the host's callbacks.

use std::sync::Arc;
use std::thread::JoinHandle;

use fearless_simd::Level;
use parking_lot::Mutex;

use crate::error::{Error, ErrorKind, Result, ensure};
use crate::params::{ContextSettings, Params};

/// Of small items, how many a thread takes at once.
const CHUNK: usize = 256;

/// The host's side of a long call. Sinew calls it on the calling thread only.
pub trait Observer: Send + Sync {
    fn log(&self, message: &str);
    fn progress(&self, stage: &str, fraction: f64);
    fn is_cancelled(&self) -> bool;
}

pub struct Context {
    /// One thread fewer than `threads`, because the caller works too.
    pool: Option<rayon::ThreadPool>,
    workers: Vec<JoinHandle<()>>,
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
        let mut context = Self {
            pool: None,
            workers: Vec::new(),
            observer: Mutex::new(None),
            threads,
            meters_per_unit: settings.meters_per_unit,
            level: crate::simd::widest_level(settings.max_vector_bits),
        };
        if threads > 1 {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads - 1).spawn_handler(|worker| {
                let named = std::thread::Builder::new().name("sinew".to_owned());
                context.workers.push(named.spawn(|| worker.run())?);
                Ok(())
            });
            context.pool = Some(pool.build().map_err(|cause| {
                Error::new(
                    ErrorKind::LimitExceeded,
                    format!("cannot start {threads} threads ({cause}); lower 'threads'"),
                )
            })?);
        }
        Ok(Arc::new(context))
    }

    pub fn set_observer(&self, observer: Option<Arc<dyn Observer>>) {
        *self.observer.lock() = observer;
    }

    fn observer(&self) -> Option<Arc<dyn Observer>> {
        self.observer.lock().clone()
    }

    pub(crate) fn log(&self, message: &str) {
        if let Some(observer) = self.observer() {
            observer.log(message);
        }
    }

    /// Reports progress, and fails if the host has cancelled.
    pub(crate) fn checkpoint(&self, stage: &str, fraction: f64) -> Result<()> {
        if let Some(observer) = self.observer() {
            observer.progress(stage, fraction);
            ensure!(Cancelled: !observer.is_cancelled(), "cancelled by the host");
        }
        Ok(())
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
    /// Members may start late, so none may wait for another to start.
    pub(crate) fn team(&self, wanted: usize, work: impl Fn(usize, usize) + Sync) {
        let size = wanted.min(self.threads);
        let work = &work;
        match &self.pool {
            Some(pool) if size > 1 => pool.in_place_scope(|scope| {
                for member in 1..size {
                    scope.spawn(move |_| work(member, size));
                }
                work(0, size);
            }),
            _ => work(0, 1),
        }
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
        let chunk = items.len().div_ceil(16 * self.threads).max(1);
        let mut results: Vec<Option<U>> = items.iter().map(|_| None).collect();
        self.for_each(results.chunks_mut(chunk).zip(items.chunks(chunk)), |(results, items)| {
            for (result, item) in results.iter_mut().zip(items) {
                *result = Some(work(item));
            }
        });
        results.into_iter().map(|result| result.expect("every chunk was mapped")).collect()
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.pool = None;
        for worker in self.workers.drain(..) {
            // A worker's panic has already reached the call that it worked for.
            let _ = worker.join();
        }
    }
}
