//! The fuzzer's drivers, on seeded bytes and on all that it has found. `SINEW_SEEDS` sets how many seeds each gets.

#[path = "fuzz/drivers/mod.rs"]
mod drivers;

use std::panic::catch_unwind;
use std::path::Path;

#[test]
fn seeded_inputs_break_no_promise() {
    let seeds = std::env::var("SINEW_SEEDS").map_or(1000, |count| count.parse().unwrap());
    let mut failures = Vec::new();
    for ((name, driver), seed) in drivers::ALL.iter().flat_map(|driver| (0..seeds).map(move |seed| (driver, seed))) {
        let mut bytes = [0; 400];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        if catch_unwind(|| driver(&bytes)).is_err() {
            let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-seed-{seed}"));
            std::fs::write(&file, bytes).unwrap();
            failures.push(file);
        }
    }
    assert!(failures.is_empty(), "these inputs fail: {failures:?}");
}

#[test]
fn inputs_that_once_failed_break_no_promise() {
    let mut count = 0;
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz/found").read_dir().unwrap().map(Result::unwrap)
    {
        let name = entry.file_name().into_string().unwrap();
        let (_, driver) = drivers::ALL.iter().find(|(driver, _)| name.starts_with(driver)).unwrap();
        assert!(catch_unwind(|| driver(&std::fs::read(entry.path()).unwrap())).is_ok(), "{name} fails");
        count += 1;
    }
    assert!(count > 0);
}
