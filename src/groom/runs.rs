//! Shares a groom's curves and its output buffer out among threads.

use std::ops::Range;

use crate::context::Context;
use crate::geometry::{Scalar, StridedMut};

/// Enough that taking a run costs nothing, and few enough that the threads end together.
const CURVES_PER_RUN: usize = 512;

/// Calls `work` with runs of curves, each with its own part of `out` and `extra(its number of points)`.
/// `offsets` holds the first point of each curve, and then the number of points.
pub(super) fn for_each_run<T: Scalar, E: Send>(
    context: &Context,
    offsets: &[u32],
    mut out: StridedMut<T>,
    mut extra: impl FnMut(usize) -> E + Send,
    work: impl Fn(Range<usize>, StridedMut<T>, E) + Sync,
) {
    let count = offsets.len() - 1;
    let runs = (0..count).step_by(CURVES_PER_RUN).map(move |first| {
        let curves = first..count.min(first + CURVES_PER_RUN);
        let points = (offsets[curves.end] - offsets[first]) as usize;
        (curves, out.take_front(points), extra(points))
    });
    context.for_each(runs, |(curves, out, extra)| work(curves, out, extra));
}
