//! The thread's floating-point mode. A host may flush subnormal numbers, round otherwise or trap, and Rust code must not.

use std::cell::Cell;

#[cfg(target_arch = "x86_64")]
mod register {
    /// MXCSR with all exceptions masked.
    pub(super) const DEFAULT: u64 = 0x1f80;

    pub(super) fn swap(mode: u64) -> u64 {
        let (new, mut old) = (mode as u32, 0u32);
        // SAFETY: both point to local words, and `mode` is the default or was read from the register.
        unsafe {
            std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const new, options(nostack))
        };
        old.into()
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    /// FPCR.
    pub(super) const DEFAULT: u64 = 0;

    pub(super) fn swap(mode: u64) -> u64 {
        let old: u64;
        // SAFETY: `mode` is the default or was read from the register.
        unsafe { std::arch::asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) mode, options(nostack)) };
        old
    }
}

thread_local! {
    /// That of the host's innermost call on this thread.
    static HOST: Cell<u64> = const { Cell::new(register::DEFAULT) };
}

/// The compiler must not move arithmetic across a change of mode, and cannot move it out of a call that it does not see.
#[inline(never)]
fn opaque(work: &mut dyn FnMut()) {
    std::hint::black_box(work)();
}

/// `work` must not unwind. Threads that it starts inherit the default mode.
pub(super) fn as_default(mut work: impl FnMut()) {
    let host = register::swap(register::DEFAULT);
    let outer = HOST.replace(host);
    opaque(&mut work);
    HOST.set(outer);
    register::swap(host);
}

/// For the host's callbacks.
pub(super) fn as_host(mut callback: impl FnMut()) {
    register::swap(HOST.get());
    opaque(&mut callback);
    register::swap(register::DEFAULT);
}
