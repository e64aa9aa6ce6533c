//! Views of the caller's points, in either precision and with any stride.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::{DVec3, Vec3A};

use crate::error::{Result, ensure};

/// The largest coordinate. The queries run in single precision, where a triangle's squared area is then still finite.
pub(crate) const MAX_COORDINATE: f64 = 1e9;

pub trait Scalar: Copy + Send + Sync + Into<f64> + PartialOrd + std::ops::Add<Output = Self> {
    fn from_f64(value: f64) -> Self;
    /// The sum, in this precision.
    fn offset(origin: DVec3, offset: Vec3A) -> [Self; 3];
}

impl Scalar for f32 {
    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as Self
    }

    #[inline(always)]
    fn offset(origin: DVec3, offset: Vec3A) -> [Self; 3] {
        (origin.as_vec3a() + offset).to_array()
    }
}

impl Scalar for f64 {
    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn offset(origin: DVec3, offset: Vec3A) -> [Self; 3] {
        (origin + offset.as_dvec3()).to_array()
    }
}

/// Points `stride` scalars apart (at least 3). The padding after the last may be missing.
#[derive(Clone, Copy)]
pub struct Strided<'a, T> {
    pub values: &'a [T],
    pub stride: usize,
}

pub struct StridedMut<'a, T> {
    pub values: &'a mut [T],
    pub stride: usize,
}

#[derive(Clone, Copy)]
pub enum Points<'a> {
    F32(Strided<'a, f32>),
    F64(Strided<'a, f64>),
}

pub enum PointsMut<'a> {
    F32(StridedMut<'a, f32>),
    F64(StridedMut<'a, f64>),
}

fn point_count(scalars: usize, stride: usize) -> usize {
    (scalars + stride - 3) / stride
}

impl<T: Scalar> Strided<'_, T> {
    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> DVec3 {
        let point = &self.values[index * self.stride..][..3];
        DVec3::new(point[0].into(), point[1].into(), point[2].into())
    }

    /// The lowest and the highest corner of the box around some points, and the sum of their coordinates.
    #[inline(always)]
    fn extremes(&self, points: Range<usize>) -> [DVec3; 3] {
        const WIDTH: usize = 48;
        let packed = if self.stride == 3 { &self.values[3 * points.start..3 * points.end] } else { &[] };
        let (chunks, mut found) = (packed.as_chunks::<WIDTH>().0, [DVec3::INFINITY, DVec3::NEG_INFINITY, DVec3::ZERO]);
        // This form compiles to vector instructions.
        let join = |rows: &mut [[T; WIDTH]; 3], at: usize, [low, high, sum]: [T; 3]| {
            rows[0][at] = if low < rows[0][at] { low } else { rows[0][at] };
            rows[1][at] = if high > rows[1][at] { high } else { rows[1][at] };
            rows[2][at] = rows[2][at] + sum;
        };
        if let [first, others @ ..] = chunks {
            let mut rows = [*first; 3];
            for chunk in others {
                (0..WIDTH).for_each(|at| join(&mut rows, at, [chunk[at]; 3]));
            }
            for half in [24, 12, 6, 3] {
                for at in 0..half {
                    let other = [rows[0][at + half], rows[1][at + half], rows[2][at + half]];
                    join(&mut rows, at, other);
                }
            }
            found = rows.map(|row| DVec3::new(row[0].into(), row[1].into(), row[2].into()));
        }
        let left = (points.start + chunks.len() * WIDTH / 3..points.end).map(|point| self.get(point));
        left.fold(found, |[low, high, sum], point| [low.min(point), high.max(point), sum + point])
    }

    /// The first point that is not a usable number.
    fn first_bad(&self) -> Option<usize> {
        let is_good = |value: &T| (*value).into().abs() <= MAX_COORDINATE;
        // No early exit, so that the usual case runs on vector instructions.
        if self.stride == 3 && self.values.iter().fold(true, |good, value| good & is_good(value)) {
            return None;
        }
        self.values.chunks(self.stride).position(|point| !point.iter().take(3).all(is_good))
    }
}

impl<'a, T: Scalar> StridedMut<'a, T> {
    #[inline(always)]
    pub(crate) fn set(&mut self, index: usize, point: DVec3) {
        self.values[index * self.stride..][..3].copy_from_slice(&point.to_array().map(T::from_f64));
    }

    /// Writes `origin` plus each offset, from point `first` on.
    #[inline(always)]
    pub(crate) fn set_offsets(&mut self, first: usize, origin: DVec3, offsets: impl Iterator<Item = Vec3A>) {
        let values = &mut self.values[first * self.stride..];
        if self.stride == 3 {
            values
                .as_chunks_mut()
                .0
                .iter_mut()
                .zip(offsets)
                .for_each(|(point, offset)| *point = T::offset(origin, offset));
        } else {
            values
                .chunks_mut(self.stride)
                .zip(offsets)
                .for_each(|(point, offset)| point[..3].copy_from_slice(&T::offset(origin, offset)));
        }
    }

    /// Splits off the first `count` points, for one thread to write.
    pub(crate) fn take_front(&mut self, count: usize) -> StridedMut<'a, T> {
        let values = std::mem::take(&mut self.values);
        let (front, back) = values.split_at_mut((count * self.stride).min(values.len()));
        self.values = back;
        StridedMut { values: front, stride: self.stride }
    }
}

impl<'a> From<&'a [[f64; 3]]> for Points<'a> {
    fn from(points: &'a [[f64; 3]]) -> Self {
        Self::F64(Strided { values: points.as_flattened(), stride: 3 })
    }
}

impl<'a> From<&'a mut [[f64; 3]]> for PointsMut<'a> {
    fn from(points: &'a mut [[f64; 3]]) -> Self {
        Self::F64(StridedMut { values: points.as_flattened_mut(), stride: 3 })
    }
}

impl Points<'_> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::F32(points) => point_count(points.values.len(), points.stride),
            Self::F64(points) => point_count(points.values.len(), points.stride),
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> DVec3 {
        match self {
            Self::F32(points) => points.get(index),
            Self::F64(points) => points.get(index),
        }
    }

    /// The box around some points, if all are usable numbers.
    pub(crate) fn bounds(&self, level: Level, range: Range<usize>) -> Option<(DVec3, DVec3)> {
        let [low, high, sum] = match self {
            Self::F32(points) => dispatch!(level, _ => points.extremes(range)),
            Self::F64(points) => dispatch!(level, _ => points.extremes(range)),
        };
        (sum.is_finite() && high.max(-low).max_element() <= MAX_COORDINATE).then_some((low, high))
    }

    pub(crate) fn check_count(&self, name: &str, expected: usize) -> Result<()> {
        let count = self.len();
        ensure!(count == expected, "'{name}' has {count} points, but {expected} are expected");
        Ok(())
    }

    /// Fails unless there are `expected` points, all finite.
    pub(crate) fn check(&self, name: &str, expected: usize) -> Result<()> {
        self.check_count(name, expected)?;
        let bad = match self {
            Self::F32(points) => points.first_bad(),
            Self::F64(points) => points.first_bad(),
        };
        bad.map_or(Ok(()), |index| {
            let point = self.get(index).to_array();
            Err(crate::error::invalid!(
                "{name}[{index}] is {point:?}; coordinates must be finite and within {MAX_COORDINATE:e}"
            ))
        })
    }

    pub(crate) fn to_checked_vec(self, name: &str, expected: usize) -> Result<Vec<DVec3>> {
        self.check(name, expected)?;
        Ok((0..expected).map(|index| self.get(index)).collect())
    }
}

impl PointsMut<'_> {
    /// Splits off the first `count` points, for one thread to write.
    pub(crate) fn take_front(&mut self, count: usize) -> Self {
        match self {
            Self::F32(points) => Self::F32(points.take_front(count)),
            Self::F64(points) => Self::F64(points.take_front(count)),
        }
    }

    pub(crate) fn reborrow(&mut self) -> PointsMut<'_> {
        match self {
            Self::F32(StridedMut { values, stride }) => PointsMut::F32(StridedMut { values, stride: *stride }),
            Self::F64(StridedMut { values, stride }) => PointsMut::F64(StridedMut { values, stride: *stride }),
        }
    }

    pub(crate) fn as_points(&self) -> Points<'_> {
        match self {
            Self::F32(StridedMut { values, stride }) => Points::F32(Strided { values, stride: *stride }),
            Self::F64(StridedMut { values, stride }) => Points::F64(Strided { values, stride: *stride }),
        }
    }

    pub(crate) fn check(&self, expected: usize) -> Result<()> {
        self.as_points().check_count("out", expected)
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, index: usize, point: DVec3) {
        match self {
            Self::F32(points) => points.set(index, point),
            Self::F64(points) => points.set(index, point),
        }
    }

    /// Fills it with as many points of `source`.
    pub(crate) fn copy_from(&mut self, source: Points, points: Range<usize>) {
        let numbers = 3 * points.start..3 * points.end;
        match (&mut *self, source) {
            (Self::F32(StridedMut { values, stride: 3 }), Points::F32(from @ Strided { stride: 3, .. })) => {
                values.copy_from_slice(&from.values[numbers])
            }
            (Self::F64(StridedMut { values, stride: 3 }), Points::F64(from @ Strided { stride: 3, .. })) => {
                values.copy_from_slice(&from.values[numbers])
            }
            _ => points.enumerate().for_each(|(index, point)| self.set(index, source.get(point))),
        }
    }

    pub(crate) fn fill(mut self, source: &[DVec3]) -> Result<()> {
        self.check(source.len())?;
        source.iter().enumerate().for_each(|(index, &point)| self.set(index, point));
        Ok(())
    }
}
