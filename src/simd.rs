//! Sixteen lanes of scalars and vectors. One kernel source serves every instruction set.
//!
//! Lanes never mix and division is exact, so all sets with fused multiply-add give the same bits.

use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::{Level, f32x4, f32x16, prelude::*};

pub const LANES: usize = 16;

pub type Wide<S> = f32x16<S>;

/// One number per lane in memory, on a cache line of its own.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Wide::load_array_ref(simd, &self.0)
    }
}

/// Sets one lane of several rows.
pub fn set_lane<const N: usize>(rows: &mut [Lanes; N], lane: usize, values: [f32; N]) {
    for (row, value) in rows.iter_mut().zip(values) {
        row.0[lane] = value;
    }
}

/// The numbers of the set bits, ascending.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = bits.trailing_zeros();
        bits &= bits.wrapping_sub(1);
        (lowest < 64).then_some(lowest)
    })
}

/// The best instruction set of this processor whose vectors have at most `bits` bits.
pub fn widest_level(bits: usize) -> Level {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let best = match bits {
        ..256 => best.as_sse4_2().map_or(best, Level::Sse4_2),
        256..512 => best.as_avx2().map_or(best, Level::Avx2),
        _ => best,
    };
    // Other processors have only 128-bit vectors, which no allowed limit excludes.
    #[cfg(not(target_arch = "x86_64"))]
    let _ = bits;
    best
}

#[derive(Clone, Copy)]
pub struct Wide3<S: Simd> {
    pub x: Wide<S>,
    pub y: Wide<S>,
    pub z: Wide<S>,
}

impl<S: Simd> Wide3<S> {
    #[inline(always)]
    pub fn splat(simd: S, vector: glam::Vec3) -> Self {
        Self { x: Wide::splat(simd, vector.x), y: Wide::splat(simd, vector.y), z: Wide::splat(simd, vector.z) }
    }

    #[inline(always)]
    pub fn load(simd: S, rows: &[Lanes; 3]) -> Self {
        Self { x: rows[0].load(simd), y: rows[1].load(simd), z: rows[2].load(simd) }
    }

    #[inline(always)]
    pub fn store(self, rows: &mut [Lanes; 3]) {
        *rows = [Lanes(self.x.to_array()), Lanes(self.y.to_array()), Lanes(self.z.to_array())];
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Wide<S> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y.mul_sub(other.z, self.z * other.y),
            y: self.z.mul_sub(other.x, self.x * other.z),
            z: self.x.mul_sub(other.y, self.y * other.x),
        }
    }

    /// The greatest of x, y and z.
    #[inline(always)]
    pub fn greatest(self) -> Wide<S> {
        self.x.max(self.y).max(self.z)
    }

    /// `self * scale + addend`
    #[inline(always)]
    pub fn mul_add(self, scale: Wide<S>, addend: Self) -> Self {
        Self {
            x: self.x.mul_add(scale, addend.x),
            y: self.y.mul_add(scale, addend.y),
            z: self.z.mul_add(scale, addend.z),
        }
    }
}

impl<S: Simd> Add for Wide3<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Wide3<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Neg for Wide3<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

impl<S: Simd> Mul<Wide<S>> for Wide3<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: Wide<S>) -> Self {
        Self { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}

/// Records of four floats. The length lets any `u16` offset be used without a bounds check; only the front is touched.
pub type Records = [f32; (1 << 16) + 4];

/// Where each lane's record starts.
pub type Offsets = [u16; LANES];

/// Loads sixteen records, and returns their first three fields and their last.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, records: &Records, offsets: &Offsets) -> (Wide3<S>, Wide<S>) {
    #[inline(always)]
    fn four<S: Simd>(simd: S, records: &Records, offsets: &[u16]) -> Wide<S> {
        let a = f32x4::from_slice(simd, &records[usize::from(offsets[0])..][..4]);
        let b = f32x4::from_slice(simd, &records[usize::from(offsets[1])..][..4]);
        let c = f32x4::from_slice(simd, &records[usize::from(offsets[2])..][..4]);
        let d = f32x4::from_slice(simd, &records[usize::from(offsets[3])..][..4]);
        a.combine(b).combine(c.combine(d))
    }
    let (xz_low, yw_low) = four(simd, records, &offsets[..4]).deinterleave(four(simd, records, &offsets[4..8]));
    let (xz_high, yw_high) = four(simd, records, &offsets[8..12]).deinterleave(four(simd, records, &offsets[12..]));
    let (x, z) = xz_low.deinterleave(xz_high);
    let (y, w) = yw_low.deinterleave(yw_high);
    (Wide3 { x, y, z }, w)
}

/// The inverse of [`gather`].
#[inline(always)]
pub fn scatter<S: Simd>(records: &mut Records, offsets: &Offsets, xyz: Wide3<S>, w: Wide<S>) {
    #[inline(always)]
    fn four<S: Simd>(records: &mut Records, offsets: &[u16], packed: Wide<S>) {
        let (low, high) = packed.split();
        let ((a, b), (c, d)) = (low.split(), high.split());
        a.store_slice(&mut records[usize::from(offsets[0])..][..4]);
        b.store_slice(&mut records[usize::from(offsets[1])..][..4]);
        c.store_slice(&mut records[usize::from(offsets[2])..][..4]);
        d.store_slice(&mut records[usize::from(offsets[3])..][..4]);
    }
    // Reading the offsets again is cheaper than the spills that keeping them since the gather would take.
    let offsets = std::hint::black_box(offsets);
    let (xz_low, xz_high) = xyz.x.interleave(xyz.z);
    let (yw_low, yw_high) = xyz.y.interleave(w);
    let (a, b) = xz_low.interleave(yw_low);
    let (c, d) = xz_high.interleave(yw_high);
    four(records, &offsets[..4], a);
    four(records, &offsets[4..8], b);
    four(records, &offsets[8..12], c);
    four(records, &offsets[12..], d);
}

/// Asks for a value to be brought into the cache. A kernel's loop is too long for the processor to look ahead itself.
#[inline(always)]
#[allow(unsafe_code)]
fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>()).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it is a hint that cannot fault.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset)) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

/// The items in order, each after a hint for the one that is `AHEAD` further on.
#[inline(always)]
pub fn prefetched<T>(items: &[T]) -> impl Iterator<Item = &T> {
    const AHEAD: usize = 6;
    items.iter().take(AHEAD).for_each(prefetch);
    items.iter().enumerate().map(|(index, item)| {
        items.get(index + AHEAD).into_iter().for_each(prefetch);
        item
    })
}
