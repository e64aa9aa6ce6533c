//! The segments and creases of one block. Their forces come first in a substep. Their limits come in a second turn,
//! once the neighbouring blocks have added their forces too.

use fearless_simd::prelude::*;
use glam::{DVec3, Vec4};

use super::batching::batches;
use super::block::Scratch;
use super::creases::CreaseBatch;
use super::elastic::{Elastic, Limits, Springs};
use super::model::Model;
use super::partition::Share;
use super::schedule::Claim;
use super::segments::{self, NONE, Row, TOGETHER};
use super::tethers::Tethers;
use crate::simd::{LANES, Offsets, Records, prefetched_mut, set_bits};

/// The squared frequency times the squared turn that each kind may have. Plain forces are stable up to 4, and both
/// kinds act on the nodes of a fold.
pub(crate) const SEGMENT_BUDGET: f32 = 3.7;
pub(crate) const CREASE_BUDGET: f32 = 2.4;
/// In tolerances: an excess that is left for the next substep.
const SETTLED: f32 = 0.3;

/// The cloth of a model during one run.
#[derive(Clone, Copy)]
pub(crate) struct Fabric<'a> {
    pub segments: &'a [Elastic],
    pub creases: &'a [Elastic],
    /// The creases act once in this many substeps.
    pub period: u32,
}

/// Batches that share no particle, each with its limits and the constraints in its lanes.
struct Batches<T> {
    all: Vec<T>,
    limits: Vec<Limits>,
    members: Vec<Vec<u32>>,
    /// A bit for each that was near its limits when last seen.
    near: Vec<u64>,
}

impl<T> Batches<T> {
    fn new<const N: usize>(
        own: &[u32],
        slot_count: usize,
        slots_of: impl Fn(u32) -> [u16; N],
        batch: impl Fn([Offsets; N], &[u32]) -> T,
    ) -> Self {
        let members = batches(own, slot_count, |constraint| slots_of(constraint).into_iter());
        let batch = |members: &Vec<u32>| {
            let mut slots = [Offsets::default(); N];
            for (lane, &member) in members.iter().enumerate() {
                slots.iter_mut().zip(slots_of(member)).for_each(|(slots, slot)| slots[lane] = slot);
            }
            batch(slots, members)
        };
        let (all, limits) = (members.iter().map(batch).collect(), vec![Limits::default(); members.len()]);
        Self { all, limits, near: vec![0; members.len().div_ceil(64)], members }
    }

    fn load_limits(&mut self, elastics: &[Elastic]) {
        for (limits, members) in self.limits.iter_mut().zip(&self.members) {
            limits.load(members.iter().map(|&member| &elastics[member as usize]));
        }
    }

    fn watch_all(&mut self) {
        (0..self.all.len()).for_each(|batch| self.near[batch / 64] |= 1 << (batch % 64));
    }

    fn watched(&self) -> impl Iterator<Item = usize> {
        self.near.iter().enumerate().flat_map(|(word, &bits)| set_bits(bits).map(move |bit| 64 * word + bit as usize))
    }
}

pub(super) struct Weave {
    rows: Vec<Row>,
    /// For each lane of each row: its segment, and the batch that holds the limits of that.
    lanes: Vec<[(u32, u16); LANES]>,
    segments: Batches<[Offsets; 2]>,
    creases: Batches<CreaseBatch>,
    pub tethers: Tethers,
    period: u32,
    /// Whether any crease has a limit, and whether any has that or a spring.
    has_cones: bool,
    bends: bool,
    /// Per particle, where the run started.
    origins: Vec<[f32; 4]>,
    /// In seconds: the turns of segments and creases that the dashpots are from, until a run has taken them up.
    resumed: Option<[f32; 2]>,
    /// The batches of creases and then of segments that the second turn goes through.
    watched: Vec<usize>,
    /// In tolerances: how far past its limits the last turn found it.
    pub excess: f32,
}

impl Weave {
    pub fn new(model: &Model, share: &Share, slot_count: usize, slot: impl Fn(u32) -> u16 + Copy) -> Self {
        let ends: Vec<_> = share.segments.iter().map(|&segment| model.segments[segment as usize].map(slot)).collect();
        let places: Vec<u32> = (0..ends.len() as u32).collect();
        let mut segments = Batches::new(&places, slot_count, |place| ends[place as usize], |slots, _| slots);
        let mut lanes = vec![(NONE, 0); ends.len()];
        for (members, batch) in segments.members.iter_mut().zip(0..) {
            for member in members {
                lanes[*member as usize] = (share.segments[*member as usize], batch);
                *member = share.segments[*member as usize];
            }
        }
        let (rows, places) = Row::arrange(&ends, share.particles.len());
        let lane = |place: u32| lanes.get(place as usize).copied().unwrap_or((NONE, 0));
        let creases = Batches::new(
            &share.creases,
            slot_count,
            |crease| model.creases[crease as usize].nodes.map(slot),
            |slots, members| CreaseBatch::new(slots, members.iter().map(|&crease| &model.creases[crease as usize])),
        );
        let (lanes, origins, watched) =
            (places.into_iter().map(|places| places.map(lane)).collect(), Vec::new(), Vec::new());
        Self {
            rows,
            lanes,
            segments,
            creases,
            tethers: Tethers::default(),
            period: 1,
            has_cones: false,
            bends: false,
            origins,
            resumed: None,
            watched,
            excess: 0.0,
        }
    }

    /// Visits each dashpot's two numbers, with its place in a list of all segments, and from `first_crease` all creases.
    pub fn for_each_dashpot(&mut self, first_crease: usize, mut visit: impl FnMut(usize, [&mut f32; 2])) {
        for (Row { springs: Springs { lag, last, .. }, .. }, lanes) in self.rows.iter_mut().zip(&self.lanes) {
            let used = lanes.iter().enumerate().filter(|(_, (segment, _))| *segment != NONE);
            used.for_each(|(lane, &(segment, _))| visit(segment as usize, [&mut lag.0[lane], &mut last.0[lane]]));
        }
        for (batch, members) in self.creases.all.iter_mut().zip(&self.creases.members) {
            let Springs { lag, last, .. } = &mut batch.springs;
            for (lane, &crease) in members.iter().enumerate() {
                visit(first_crease + crease as usize, [&mut lag.0[lane], &mut last.0[lane]]);
            }
        }
    }

    /// Forgets the last step, whose turns these were.
    pub fn reset(&mut self, turns: [f32; 2]) {
        self.resumed = Some(turns);
        self.creases.near.fill(0);
    }

    pub fn load(&mut self, fabric: &Fabric, dt: f32) {
        for (row, lanes) in self.rows.iter_mut().zip(&self.lanes) {
            let own =
                lanes.iter().enumerate().filter_map(|(lane, at)| Some((lane, *fabric.segments.get(at.0 as usize)?)));
            row.load(own, dt, SEGMENT_BUDGET);
        }
        for (batch, members) in self.creases.all.iter_mut().zip(&self.creases.members) {
            batch.load(
                members.iter().map(|&member| &fabric.creases[member as usize]),
                dt,
                fabric.period,
                CREASE_BUDGET,
            );
        }
        self.segments.load_limits(fabric.segments);
        self.period = fabric.period;
        let mut creases = self.creases.members.iter().flatten().map(|&crease| &fabric.creases[crease as usize]);
        self.has_cones = creases.clone().any(|crease| crease.limits[1] < std::f32::consts::PI);
        self.bends = self.has_cones || creases.any(|crease| crease.stiffness > 0.0);
        if self.has_cones {
            self.creases.load_limits(fabric.creases);
        }
    }

    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, positions: &Records, count: usize, dt: f32) {
        self.origins.clear();
        self.origins.extend_from_slice(&positions.as_chunks().0[1..=count]);
        let ratio = |turn: f32, before: f32| if before > 0.0 { turn / before } else { 0.0 };
        let ratios = self.resumed.take().map(|turns| [ratio(dt, turns[0]), ratio(dt * self.period as f32, turns[1])]);
        for row in prefetched_mut(&mut self.rows) {
            let lengths = row.start(simd, positions);
            if let Some([ratio, _]) = ratios {
                row.springs.resume(simd, lengths, ratio);
            }
        }
        if let Some([_, ratio]) = ratios {
            for batch in &mut self.creases.all {
                batch.springs.resume(simd, batch.angle(simd, positions), ratio);
            }
        }
    }

    /// Applies the forces of the positions before this substep, and moves on the first `advances` particles.
    #[inline(always)]
    pub fn pull<S: Simd>(
        &mut self,
        simd: S,
        (index, fall): (u32, DVec3),
        advances: usize,
        particles: &mut Claim,
        scratch: &mut Scratch,
    ) {
        let ((shifts, forces), count) = (scratch.pair(), particles.len());
        // Any shift will do, if it is that of a particle nearby.
        let origin = particles.get(count / 2).position().extend(0.0);
        let (first, others) = shifts.as_chunks_mut().0[1..=count].split_at_mut(advances);
        particles.for_each(0, first, |particle, record| *record = particle.local(origin).to_array());
        particles.for_each(advances, others, |particle, record| *record = particle.before(origin).to_array());

        self.segments.near.fill(0);
        let mut stages = Default::default();
        for (rows, lanes) in self.rows.chunks_mut(TOGETHER).zip(self.lanes.chunks(TOGETHER)) {
            Row::pull(simd, rows, shifts, forces, &mut stages);
            for (near, lanes) in stages.1.iter().zip(lanes).filter(|_| stages.1 != [0; TOGETHER]) {
                let batches = set_bits((*near).into()).map(|lane| usize::from(lanes[lane as usize].1));
                batches.for_each(|batch| self.segments.near[batch / 64] |= 1 << (batch % 64));
            }
        }
        let creases = &mut self.creases;
        if index % self.period == self.period / 2 && self.bends {
            let starts = shifts[4..].iter_mut().zip(self.origins.as_flattened());
            starts.for_each(|(shift, origin)| *shift += origin);
            creases.near.fill(0);
            CreaseBatch::pull(simd, &mut creases.all, shifts, forces, &mut creases.near);
        }

        let (fall, records) = (fall.extend(0.0), &mut forces.as_chunks_mut().0[1..=count]);
        let ((first, others), force) =
            (records.split_at_mut(advances), |record: &[f32; 4]| Vec4::from_array(*record).as_dvec4());
        particles.for_each(0, first, |particle, record| particle.advance_under(simd, fall, force(record)));
        particles.for_each(advances, others, |particle, record| particle.push(force(record)));
        records.fill([0.0; 4]);
    }

    pub fn watch_all(&mut self) {
        self.segments.watch_all();
        if self.has_cones {
            self.creases.watch_all();
        }
    }

    /// Projects onto the limits that are near, or without `rounds` only measures the excess. Each round goes there and
    /// back, since a sweep that always went one way would feed a flutter. With a `time` from 0 to 1, tethers act first.
    #[inline(always)]
    pub fn limit<S: Simd>(
        &mut self,
        simd: S,
        rounds: u32,
        time: Option<f32>,
        particles: &mut Claim,
        scratch: &mut Scratch,
    ) {
        let (segments, creases) = (&self.segments, &self.creases);
        self.watched.clear();
        self.watched.extend(creases.watched().chain(segments.watched().map(|batch| creases.all.len() + batch)));
        self.excess = 0.0;
        if self.watched.is_empty() {
            return;
        }
        let ((shifts, origins), count) = (scratch.pair(), self.watched.len());
        let (origin, mut is_moved) = (particles.read(shifts), false);
        if let Some(time) = time {
            is_moved = self.tethers.solve(simd, time, origin.truncate(), self.origins.len(), shifts);
        }
        origins.as_chunks_mut().0[1..=self.origins.len()].copy_from_slice(&self.origins);
        for round in 0..rounds.max(1) {
            let mut worst = 0.0f32;
            for turn in 0..2 * count {
                let batch = self.watched[turn.min(2 * count - 1 - turn)];
                worst = worst.max(match batch.checked_sub(creases.all.len()) {
                    None => creases.all[batch].limit(simd, &creases.limits[batch], origins, shifts),
                    Some(batch) => {
                        segments::limit(simd, &segments.all[batch], &segments.limits[batch], origins, shifts)
                    }
                });
                if turn + 1 == count && (worst == 0.0 || rounds == 0) {
                    break;
                }
            }
            if round == 0 {
                self.excess = worst;
            }
            if worst < SETTLED {
                break;
            }
        }
        origins.as_chunks_mut().0[1..=self.origins.len()].fill([0.0; 4]);
        if (self.excess > 0.0 || is_moved) && rounds > 0 {
            particles.write(shifts, origin);
        }
    }
}
