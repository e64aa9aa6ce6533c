//! Contacts with friction, between weighted sums of particles. They change with each run.
//!
//! All in a block see the same positions and their pushes are summed, so they need no colouring and cannot feed a
//! flutter. Each particle's mass is split between its contacts so that the sum never overshoots (Tonge, Benevolenski
//! and Voroshilov, "Mass splitting for jitter-free parallel rigid body simulation", 2012).

use std::collections::BTreeMap;
use std::ops::Range;

use fearless_simd::prelude::*;
use glam::{DVec4, Vec3};

use super::Particle;
use super::batching::Term;
use super::block::{SLOTS, Scratch};
use super::schedule::Claim;
use crate::simd::{LANES, Lanes, Wide, Wide3, accumulate, gather, set_lane};

/// Of a touch: three corners on each side, of eight nodes each.
const MOST_TERMS: usize = 48;
/// The least that a particle's weights count as in sum. A touch beside a pin would otherwise fling it.
const LEAST_SHARE: f32 = 0.3;

/// A touch takes its share of its particles from this many substeps before it would close.
const FORESIGHT: f32 = 3.0;
const UNFORESEEN: f32 = 0.25;

/// Of its allowance: how far a touch can lift or slip and still be drawn back to where it stuck. One that chatters
/// would creep otherwise.
const PLAY: f32 = 0.1;
/// In a substep, while any touch of a block is too deep.
const ROUNDS: u32 = 4;

/// Its gap grows by `normal . (the weighted sum of its particles' shifts - travel)`.
#[derive(Clone, Default)]
pub(crate) struct Touch {
    /// In [`Touches::terms`].
    pub terms: Range<u32>,
    pub normal: Vec3,
    /// At the start, and after a run at its end.
    pub gap: f32,
    /// What is added to the gap over the run.
    pub opening: f32,
    /// Of a side that has no particles.
    pub travel: Vec3,
    pub friction: f32,
    /// How far it is from where it sticks. A run updates it.
    pub slip: Vec3,
    /// The most that it accelerates its particles.
    pub most: f32,
    /// The depth beyond which it gets further rounds in a substep.
    pub allowance: f32,
}

#[derive(Default)]
pub(crate) struct Touches {
    pub rows: Vec<Touch>,
    /// Particles and their weights.
    pub terms: Vec<(u32, f32)>,
}

impl Touches {
    fn terms_of(&self, row: &Touch) -> &[(u32, f32)] {
        &self.terms[row.terms.start as usize..row.terms.end as usize]
    }
}

#[derive(Default)]
struct Batch {
    normal: [Lanes; 3],
    travel: [Lanes; 3],
    /// The relative shift at which it sticks.
    anchor: [Lanes; 3],
    gap: Lanes,
    opening: Lanes,
    /// The most that it corrects in a substep.
    most: Lanes,
    /// In the last substep: its gap, and 1 if it took a share of its particles.
    last_gap: Lanes,
    allowance: Lanes,
    counted: Lanes,
    friction: Lanes,
    terms: Range<usize>,
}

#[derive(Default)]
pub(super) struct TouchBlock {
    batches: Vec<Batch>,
    terms: Vec<Term>,
    /// Sixteen for each batch but the last.
    rows: Vec<u32>,
    /// Per particle, the sum of its weights in the touches that were closed or closing in the last substep.
    shares: Vec<f32>,
}

impl TouchBlock {
    /// The touches, grouped by the `home` of their first particle, and each group's particles.
    pub fn sort(
        touches: &Touches,
        particle_count: usize,
        dt_squared: f32,
        home: impl Fn(u32) -> u32,
    ) -> (Vec<Self>, Vec<Vec<u32>>) {
        let mut groups = BTreeMap::<u32, Vec<u32>>::new();
        for (row, number) in touches.rows.iter().zip(0..) {
            groups.entry(home(touches.terms_of(row)[0].0)).or_default().push(number);
        }
        let (mut blocks, mut lists) = (Vec::new(), Vec::new());
        let mut slots = vec![0u16; if groups.is_empty() { 0 } else { particle_count }];
        for mut rows in groups.into_values() {
            // A batch costs as much as its widest.
            rows.sort_by_key(|&row| touches.rows[row as usize].terms.len());
            let mut chunks = rows.chunks(LANES).peekable();
            while chunks.peek().is_some() {
                let (mut block, mut own) = (Self::default(), Vec::new());
                while let Some(rows) = chunks.next_if(|_| own.len() + MOST_TERMS * LANES < SLOTS) {
                    let slot = |node: u32| {
                        if slots[node as usize] == 0 {
                            own.push(node);
                            slots[node as usize] = 4 * own.len() as u16;
                        }
                        slots[node as usize]
                    };
                    block.push(touches, rows, dt_squared, slot);
                }
                own.iter().for_each(|&node| slots[node as usize] = 0);
                block.shares.resize(own.len(), 0.0);
                for term in &block.terms {
                    let lanes = term.slots.iter().zip(term.weights.0).filter(|(slot, _)| **slot > 0);
                    lanes.for_each(|(slot, weight)| block.shares[usize::from(slot / 4 - 1)] += weight.abs());
                }
                blocks.push(block);
                lists.push(own);
            }
        }
        (blocks, lists)
    }

    fn push(&mut self, touches: &Touches, rows: &[u32], dt_squared: f32, mut slot: impl FnMut(u32) -> u16) {
        let (first, width) = (self.terms.len(), touches.rows[rows[rows.len() - 1] as usize].terms.len());
        let mut batch = Batch { terms: first..first + width, ..Batch::default() };
        self.terms.resize(first + width, Term::default());
        for (lane, row) in rows.iter().map(|&row| &touches.rows[row as usize]).enumerate() {
            for (term, &(node, weight)) in self.terms[first..].iter_mut().zip(touches.terms_of(row)) {
                (term.weights.0[lane], term.slots[lane]) = (weight, slot(node));
            }
            set_lane(&mut batch.normal, lane, row.normal.to_array());
            set_lane(&mut batch.travel, lane, row.travel.to_array());
            set_lane(&mut batch.anchor, lane, (-row.slip).to_array());
            (batch.gap.0[lane], batch.opening.0[lane], batch.friction.0[lane]) = (row.gap, row.opening, row.friction);
            batch.allowance.0[lane] = row.allowance;
            (batch.most.0[lane], batch.last_gap.0[lane], batch.counted.0[lane]) = (row.most * dt_squared, row.gap, 1.0);
        }
        self.rows.extend(rows);
        self.batches.push(batch);
    }

    /// `time` runs from 0 to 1.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, time: f32, mut particles: Claim, scratch: &mut Scratch) {
        for _ in 0..ROUNDS {
            if !self.round(simd, time, &mut particles, scratch) {
                break;
            }
        }
    }

    /// Says whether any touch is still too deep.
    #[inline(always)]
    fn round<S: Simd>(&mut self, simd: S, time: f32, particles: &mut Claim, scratch: &mut Scratch) -> bool {
        let mut is_deep = false;
        let (shifts, forces) = scratch.pair();
        particles.read_from(DVec4::ZERO, shifts);
        for (record, share) in shifts.as_chunks_mut::<4>().0[1..].iter_mut().zip(&self.shares) {
            record[3] *= share.max(LEAST_SHARE);
        }
        for batch in &mut self.batches {
            let terms = &self.terms[batch.terms.clone()];
            let mut shift = Wide3::load(simd, &batch.travel) * Wide::splat(simd, -time);
            let (zero, mut mobility) = (Wide::splat(simd, 0.0), Wide::splat(simd, 1e-30));
            for term in terms {
                let ((own, own_mobility), weights) = (gather(simd, shifts, &term.slots), term.weights.load(simd));
                (shift, mobility) = (own.mul_add(weights, shift), own_mobility.mul_add(weights.abs(), mobility));
            }
            let normal = Wide3::load(simd, &batch.normal);
            let gap = batch.opening.load(simd).mul_add(time, batch.gap.load(simd)) + normal.dot(shift);
            let is_closing = gap.simd_lt((gap - batch.last_gap.load(simd)).abs() * FORESIGHT);
            // One that closes unforeseen has no share yet, and takes a small one.
            let mass = batch.counted.load(simd).max(UNFORESEEN) / mobility;
            let counted = is_closing.select(Wide::splat(simd, 1.0), zero);
            (batch.last_gap.0, batch.counted.0) = (gap.to_array(), counted.to_array());
            let play = batch.allowance.load(simd) * PLAY;
            if is_closing.all_false() && gap.simd_gt(play).all_true() {
                shift.store(&mut batch.anchor);
                continue;
            }
            is_deep |= (gap + batch.allowance.load(simd)).simd_lt(0.0).any_true();
            let mass = mobility.simd_gt(1e-29).select(mass, zero);
            let depth = (-gap).max(0.0).min(batch.most.load(simd));
            let slip = shift - Wide3::load(simd, &batch.anchor);
            let slip = normal.mul_add(-normal.dot(slip), slip);
            let (inverse_length, grip) =
                (Wide::splat(simd, 1.0) / slip.dot(slip).max(1e-36).sqrt(), depth * batch.friction.load(simd));
            (shift - slip * (grip.max(gap.simd_gt(play).select(zero, play)) * inverse_length).min(1.0))
                .store(&mut batch.anchor);
            let force = normal.mul_add(depth, slip * -(grip * inverse_length).min(1.0)) * mass;
            for term in terms {
                accumulate(
                    simd,
                    forces,
                    &term.slots,
                    force * term.weights.load(simd),
                    term.weights.load(simd).abs() * counted,
                );
            }
        }
        for (record, share) in forces.as_chunks_mut::<4>().0[1..].iter_mut().zip(&mut self.shares) {
            *share = std::mem::take(&mut record[3]);
        }
        particles.apply(forces);
        is_deep
    }

    /// Writes the gaps and slips that the run has ended with. The particles hold their shifts.
    pub fn finish(&self, touches: &mut Touches, particles: &[Particle]) {
        for (index, &number) in self.rows.iter().enumerate() {
            let terms = touches.terms_of(&touches.rows[number as usize]).iter();
            let shift: Vec3 = terms.map(|&(node, weight)| particles[node as usize].position().as_vec3() * weight).sum();
            let row = &mut touches.rows[number as usize];
            let anchor = self.batches[index / LANES].anchor.each_ref().map(|lanes| lanes.0[index % LANES]);
            row.gap += row.opening + row.normal.dot(shift - row.travel);
            row.slip = (shift - row.travel - Vec3::from_array(anchor)).reject_from_normalized(row.normal);
        }
    }
}
