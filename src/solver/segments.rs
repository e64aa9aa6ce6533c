//! The threads of cloth: springs between two particles, within hard limits.
//!
//! A row holds one segment of each of sixteen particles in a run, so that only their far ends are gathered. Its lanes
//! may share particles, since forces are summed. The limits have batches of their own, whose lanes share none.

use fearless_simd::prelude::*;

use super::elastic::{Elastic, Limits, Springs, WATCH};
use crate::simd::{LANES, Lanes, Offsets, Records, Wide, Wide3, exchange, gather, gather_from_run, prefetch, scatter};

/// Rows that go through each stage together.
pub(super) const TOGETHER: usize = 8;
/// In an unused lane.
pub(super) const NONE: u32 = u32::MAX;

/// A taut spring is stiff sideways too. The budget has room for this [`Elastic::tautness`], and past that and its limit
/// a spring gives way.
const LEAST_TAUTNESS: f32 = 0.15;
/// In tolerances: the most that one projection takes out in full. What is forced past its limit stretches more evenly.
const MAX_PULL: f32 = 6.0;

#[derive(Clone, Default)]
pub(super) struct Row {
    /// From the near end to the far one, where the run started.
    span: [Lanes; 3],
    pub springs: Springs,
    /// Of the first near end, and of the far ones. An unused lane has its near end twice.
    first: u16,
    far: Offsets,
    /// While a length over its rest length is within these, it is not near a limit.
    clear: [f32; 2],
    /// The most that a spring's stretch counts as, over its length.
    tautness: f32,
}

#[inline(always)]
fn length<S: Simd>(span: Wide3<S>) -> Wide<S> {
    span.dot(span).max(1e-30).sqrt()
}

/// For each particle, the segments that it is the near end of. Each goes to the end that has fewer, which passes one
/// on if it has more than the three that a sheet needs.
fn share_out(ends: &[[u16; 2]], count: usize) -> Vec<Vec<usize>> {
    const FAIR: usize = 3;
    let (mut owned, mut before) = (vec![Vec::<usize>::new(); count], vec![(usize::MAX, 0, 0); count]);
    let particle = |slot: u16| usize::from(slot / 4 - 1);
    for (segment, both) in ends.iter().map(|ends| ends.map(particle)).enumerate() {
        let mut queue = both.to_vec();
        queue.sort_by_key(|&end| owned[end].len());
        queue.iter().for_each(|&end| before[end] = (segment, end, segment));
        let mut next = 0;
        while let Some(&at) = queue.get(next).filter(|&&at| owned[at].len() >= FAIR && next < 64) {
            for &own in &owned[at] {
                let far = particle(ends[own][0]) + particle(ends[own][1]) - at;
                if before[far].0 != segment {
                    before[far] = (segment, at, own);
                    queue.push(far);
                }
            }
            next += 1;
        }
        let mut at = queue.get(next).copied().filter(|&at| owned[at].len() < FAIR).unwrap_or(queue[0]);
        loop {
            let (_, giver, passed) = before[at];
            owned[giver].retain(|&own| own != passed);
            owned[at].push(passed);
            if giver == at {
                break;
            }
            at = giver;
        }
    }
    owned
}

impl Row {
    /// Rows for segments with these slots among `count` particles, and which of them is in each lane.
    pub fn arrange(ends: &[[u16; 2]], count: usize) -> (Vec<Self>, Vec<[u32; LANES]>) {
        let (owned, mut rows) = (share_out(ends, count), Vec::new());
        let runs = owned.chunks(LANES).zip((4..).step_by(4 * LANES));
        // Rows that follow each other then write to other particles, and need not wait.
        for rank in 0..owned.iter().map(Vec::len).max().unwrap_or(0) {
            for (run, first) in runs.clone().filter(|(run, _)| run.iter().any(|own| own.len() > rank)) {
                let (mut far, mut members) = (std::array::from_fn(|lane| first + 4 * lane as u16), [NONE; LANES]);
                for (lane, &segment) in run.iter().enumerate().filter_map(|(lane, own)| Some((lane, own.get(rank)?))) {
                    let far: &mut Offsets = &mut far;
                    (far[lane], members[lane]) = (ends[segment][0] + ends[segment][1] - far[lane], segment as u32);
                }
                rows.push((Self { first, far, ..Self::default() }, members));
            }
        }
        rows.into_iter().unzip()
    }

    pub fn load(&mut self, own: impl Iterator<Item = (usize, Elastic)>, dt: f32, budget: f32) {
        (self.clear, self.tautness) = ([0.0, f32::MAX], LEAST_TAUTNESS);
        for (lane, elastic) in own {
            self.springs.load(lane, &elastic, dt, 1, budget);
            self.tautness = self.tautness.max(elastic.tautness());
            let (Elastic { limits: [low, high], tolerance, .. }, rest) = (elastic, self.springs.rest.0[lane]);
            let [low, high] = [(low + WATCH * tolerance) / rest, (high - WATCH * tolerance) / rest];
            self.clear = [self.clear[0].max(low.min(1e20)), self.clear[1].min(high)];
        }
    }

    /// Returns the lengths.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, positions: &Records) -> Wide<S> {
        let span = gather_from_run(simd, positions, self.first, &self.far);
        span.store(&mut self.span);
        length(span)
    }

    /// Adds the forces of some rows, and leaves bits for the lanes that are near their limits. It goes stage by stage,
    /// since the processor cannot see past the wait for one row's square root to the loads of the next.
    #[inline(always)]
    pub fn pull<S: Simd>(
        simd: S,
        rows: &mut [Self],
        shifts: &Records,
        forces: &mut Records,
        (spans, near): &mut ([[Lanes; 3]; TOGETHER], [u16; TOGETHER]),
    ) {
        for (row, span) in rows.iter().zip(&mut *spans) {
            prefetch(std::ptr::from_ref(row).wrapping_add(TOGETHER));
            (Wide3::load(simd, &row.span) + gather_from_run(simd, shifts, row.first, &row.far)).store(span);
        }
        for ((row, kept), near) in rows.iter_mut().zip(&mut *spans).zip(near) {
            let span = Wide3::load(simd, kept);
            let (length, rest) = (length(span), row.springs.rest.load(simd));
            (span * (row.springs.force(simd, length, length * row.tautness) / length)).store(kept);
            let is_near = length.simd_lt(rest * row.clear[0]) | length.simd_gt(rest * row.clear[1]);
            *near = (is_near & rest.simd_gt(0.0)).to_bitmask() as u16;
        }
        for (row, force) in rows.iter().zip(&*spans) {
            exchange(simd, forces, row.first, &row.far, Wide3::load(simd, force));
        }
    }
}

/// Brings segments within their limits, and returns how far they were past them in tolerances. `shifts` count from
/// `origins`.
#[inline(always)]
pub(super) fn limit<S: Simd>(
    simd: S,
    slots: &[Offsets; 2],
    limits: &Limits,
    origins: &Records,
    shifts: &mut Records,
) -> f32 {
    let ((x0, w0), (x1, w1)) = (gather(simd, shifts, &slots[0]), gather(simd, shifts, &slots[1]));
    let span = gather(simd, origins, &slots[1]).0 - gather(simd, origins, &slots[0]).0 + (x1 - x0);
    let length = length(span);
    let (excess, worst) = limits.excess(simd, length, MAX_PULL);
    if worst > 0.0 {
        let pull = span * (excess / (length * (w0 + w1)).max(1e-30));
        scatter(shifts, &slots[0], pull.mul_add(w0, x0), w0);
        scatter(shifts, &slots[1], pull.mul_add(-w1, x1), w1);
    }
    worst
}
