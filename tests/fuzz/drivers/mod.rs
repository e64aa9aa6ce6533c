//! Each driver turns any bytes into calls, and panics if the library breaks a promise. The fuzzer and the seeded
//! property tests share them. A change of how bytes are read changes what the inputs in `found` do.

mod blobs;
mod calls;
mod inputs;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sinew::cancel::Observer;
use sinew::context::Context;
use sinew::error::{ErrorKind, Result};
use sinew::geometry::{Points, PointsMut};
use sinew::params::Params;

pub type Driver = fn(&[u8]);

pub const ALL: [(&str, Driver); 5] = [
    ("layers", calls::layers),
    ("grooms", calls::grooms),
    ("states", blobs::states),
    ("captures", blobs::captures),
    ("histories", blobs::histories),
];

/// Cancels a call that takes long, as extreme input rightly may.
struct Impatient(Mutex<Option<Instant>>);

impl Observer for Impatient {
    fn log(&self, _: &str) {}

    fn progress(&self, _: &str, fraction: f64) {
        assert!((0.0..=1.0).contains(&fraction), "the progress is {fraction}");
    }

    fn is_cancelled(&self) -> bool {
        self.0.lock().unwrap().is_some_and(|since| since.elapsed() > Duration::from_millis(25))
    }
}

struct Host {
    context: Arc<Context>,
    patience: Arc<Impatient>,
}

impl Host {
    fn new(meters_per_unit: f64) -> Self {
        let mut params = Params::new("context").unwrap();
        params.set("threads", 1.0).and(params.set("meters_per_unit", meters_per_unit)).unwrap();
        let (context, patience) = (Context::new(&params).unwrap(), Arc::new(Impatient(Mutex::new(None))));
        context.set_observer(Some(patience.clone()));
        Self { context, patience }
    }

    /// A call may fail, but not by a fault of its own, nor without saying why.
    fn attempt<T>(&self, call: impl FnOnce() -> Result<T>) -> Option<T> {
        *self.patience.0.lock().unwrap() = Some(Instant::now());
        let result = call();
        *self.patience.0.lock().unwrap() = None;
        if std::env::var_os("SINEW_FUZZ_TRACE").is_some() {
            eprintln!("{:?}", result.as_ref().map(drop));
        }
        result
            .inspect_err(|error| assert!(error.kind != ErrorKind::Internal && error.message.len() > 10, "{error}"))
            .ok()
    }
}

fn view(points: &[[f64; 3]]) -> Points<'_> {
    points.into()
}

/// Points that a call wrote are finite, and one that failed wrote none.
fn written(count: usize, call: impl FnOnce(PointsMut) -> Option<()>) -> Option<Vec<[f64; 3]>> {
    let mut points = vec![[f64::NAN; 3]; count];
    let succeeded = call(points.as_mut_slice().into()).is_some();
    assert!(points.as_flattened().iter().all(|value| if succeeded { value.is_finite() } else { value.is_nan() }));
    succeeded.then_some(points)
}

fn saved(save: impl Fn(Option<&mut [u8]>) -> Result<usize>) -> Vec<u8> {
    let mut bytes = vec![0; save(None).unwrap()];
    save(Some(&mut bytes)).unwrap();
    bytes
}
