//! libFuzzer on the driver that `SINEW_FUZZ` names. `make fuzz` runs each.
#![no_main]

mod drivers;

use std::sync::LazyLock;

static DRIVER: LazyLock<drivers::Driver> = LazyLock::new(|| {
    let wanted = std::env::var("SINEW_FUZZ").expect("SINEW_FUZZ names a driver");
    drivers::ALL.iter().find(|(name, _)| *name == wanted).expect("there is such a driver").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| DRIVER(bytes));
