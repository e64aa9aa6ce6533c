//! Runs blocks on threads, with no barrier and with the result of one fixed order.
//!
//! Blocks that share a particle are neighbours and have different colours. A block may run a substep once its
//! neighbours of lower colour have run that substep and those of higher colour the one before. Any thread may run
//! any block that is ready, so a thread that starts late or loses its core holds up only the block in its hands.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::replace;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use super::Particle;
use crate::cancel;
use crate::context::Context;
use crate::geometry::Groups;

/// Passes over its own blocks without finding work, before a thread takes others' blocks, and before it yields.
const PASSES_BEFORE_STEALING: u32 = 32;
const PASSES_BEFORE_YIELDING: u32 = 2048;

/// The blocks that a model always has.
pub(super) struct Schedule {
    /// Per block, each with an entry in `users`.
    particles: Vec<Vec<u32>>,
    /// The blocks of each particle.
    users: Groups,
    graph: Graph,
    /// Per block, its place in an order in which neighbours in space are near. A second turn has that of its first.
    regions: Vec<usize>,
}

#[derive(Clone, Default)]
struct Graph {
    neighbours: Vec<Vec<u32>>,
    colours: Vec<u32>,
}

/// The blocks of one run.
pub(super) struct Plan<'a> {
    particle_count: usize,
    /// Per block, each below `particle_count`.
    particles: Vec<&'a [u32]>,
    graph: Graph,
    regions: Vec<usize>,
}

/// Exclusive access to one block's particles.
pub(super) struct Claim<'a> {
    all: *mut Particle,
    own: &'a [u32],
    lifetime: PhantomData<&'a mut Particle>,
}

impl Claim<'_> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.own.len()
    }

    #[inline(always)]
    pub fn get(&mut self, index: usize) -> &mut Particle {
        // SAFETY: `Schedule` indexed a table of `particle_count` with every entry of `own`, and `run` checked
        // that `all` has that length. `Board::try_block` makes a claim only while no block with the same particle
        // runs, and `&mut self` allows one reference at a time from this claim.
        unsafe { &mut *self.all.add(self.own[index] as usize) }
    }

    /// Visits the particles from the one at `first` on, each with one of `items`.
    #[inline(always)]
    pub fn for_each<T>(&mut self, first: usize, items: &mut [T], mut visit: impl FnMut(&mut Particle, &mut T)) {
        for (&particle, item) in self.own[first..].iter().zip(items) {
            // SAFETY: as in `get`. Each reference ends with its visit.
            visit(unsafe { &mut *self.all.add(particle as usize) }, item);
        }
    }
}

/// Twice the substeps that a block has finished, plus one while it runs. On a cache line of its own.
#[derive(Default)]
#[repr(align(64))]
struct Progress(AtomicU32);

/// What the threads of one run share.
struct Board<'a> {
    plan: &'a Plan<'a>,
    particles: *mut Particle,
    substeps: u32,
    progress: Vec<Progress>,
    unfinished: AtomicUsize,
    has_panicked: AtomicBool,
}

// SAFETY: the pointer is the only field that is not `Sync`, and it is used through claims alone, which never overlap.
unsafe impl Sync for Board<'_> {}

/// Stops the other threads from waiting for a block whose thread has panicked.
struct PanicFlag<'a>(&'a AtomicBool);

impl Drop for PanicFlag<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(std::thread::panicking(), Relaxed);
    }
}

impl Graph {
    /// Adds a block with these earlier neighbours, in the lowest free colour from `least` up.
    fn push(&mut self, mut others: Vec<u32>, least: u32) {
        others.sort_unstable();
        others.dedup();
        let is_free = |colour: &u32| others.iter().all(|&other| self.colours[other as usize] != *colour);
        self.colours.push((least..u32::MAX).find(is_free).expect("there are more colours than blocks"));
        let block = self.neighbours.len() as u32;
        others.iter().for_each(|&other| self.neighbours[other as usize].push(block));
        self.neighbours.push(others);
    }

    /// The blocks by colour.
    fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.colours.len()).collect();
        order.sort_by_key(|&block| self.colours[block]);
        order
    }
}

fn users(particle_count: usize, particles: &[Vec<u32>]) -> Groups {
    let uses = particles.iter().zip(0..).flat_map(|(own, block)| own.iter().map(move |&particle| (particle, block)));
    Groups::new(particle_count, uses)
}

impl Schedule {
    /// Every particle must be in some block. Those in `repeated` have a second turn after all their neighbours' first,
    /// as further blocks.
    pub fn new(particle_count: usize, mut particles: Vec<Vec<u32>>, repeated: &[usize]) -> Self {
        let firsts = particles.len() as u32;
        repeated.iter().for_each(|&block| particles.push(particles[block].clone()));
        let users = users(particle_count, &particles);
        let mut graph = Graph::default();
        for (own, block) in particles.iter().zip(0..) {
            let others = own.iter().flat_map(|&particle| users.of(particle)).copied().filter(|&other| other < block);
            let earlier = others.clone().filter(|&other| other < firsts && block >= firsts);
            let least = earlier.map(|other| graph.colours[other as usize] + 1).max().unwrap_or(0);
            graph.push(others.collect(), least);
        }
        Self { particles, users, graph, regions: (0..firsts as usize).chain(repeated.iter().copied()).collect() }
    }

    /// Several schedules in a row, with their particles numbered on.
    pub fn joined(parts: &[&Self]) -> Self {
        let (mut particles, mut graph, mut regions, mut count) = (Vec::new(), Graph::default(), Vec::new(), 0);
        let shifted = |list: &Vec<u32>, by: usize| list.iter().map(|item| item + by as u32).collect::<Vec<_>>();
        for part in parts {
            let first_region = regions.iter().max().map_or(0, |last| last + 1);
            graph.neighbours.extend(part.graph.neighbours.iter().map(|others| shifted(others, particles.len())));
            graph.colours.extend(&part.graph.colours);
            particles.extend(part.particles.iter().map(|own| shifted(own, count)));
            regions.extend(part.regions.iter().map(|region| first_region + region));
            count += part.users.len();
        }
        Self { users: users(count, &particles), particles, graph, regions }
    }

    /// The first block that holds a particle.
    pub fn home(&self, particle: u32) -> u32 {
        self.users.of(particle)[0]
    }

    /// These blocks, and further ones that come after their neighbours among these in each substep. None is empty.
    pub fn followed_by<'a>(&'a self, further: &'a [Vec<u32>]) -> Plan<'a> {
        let (mut graph, fixed) = (self.graph.clone(), self.particles.len());
        // Two further blocks that share a particle are both listed under its home.
        let (mut guests, mut seen_by) = (vec![Vec::new(); fixed], vec![u32::MAX; fixed]);
        for (own, block) in further.iter().zip(fixed as u32..) {
            let mut others = Vec::new();
            for &particle in own {
                let users = self.users.of(particle);
                others.extend(users.iter().filter(|&&user| replace(&mut seen_by[user as usize], block) != block));
                let guests = &mut guests[users[0] as usize];
                if guests.last() != Some(&block) {
                    others.extend_from_slice(guests);
                    guests.push(block);
                }
            }
            let last = others.iter().filter_map(|&other| self.graph.colours.get(other as usize)).max();
            let least = last.map_or(0, |colour| colour + 1);
            graph.push(others, least);
        }
        let region = |own: &Vec<u32>| self.regions[self.home(own[0]) as usize];
        Plan {
            particle_count: self.users.len(),
            particles: self.particles.iter().chain(further).map(Vec::as_slice).collect(),
            graph,
            regions: self.regions.iter().copied().chain(further.iter().map(region)).collect(),
        }
    }

    pub fn particles(&self) -> &[Vec<u32>] {
        &self.particles
    }

    /// Moves the particles that the `repeated` blocks are the first to use to the front of their lists, in both turns.
    pub fn lead_with_first_uses(&mut self, repeated: &[usize]) {
        let (first_uses, second_turns) = (self.first_uses(), self.particles.len() - repeated.len()..);
        for (&block, second) in repeated.iter().zip(second_turns) {
            let mut own: Vec<(u16, u32)> = (0..).zip(self.particles[block].iter().copied()).collect();
            own.sort_by_key(|(index, _)| first_uses[block].binary_search(index).is_err());
            self.particles[block] = own.into_iter().map(|(_, particle)| particle).collect();
            self.particles[second] = self.particles[block].clone();
        }
    }

    /// For each block, the positions in its list of the particles that no block uses earlier in a substep.
    pub fn first_uses(&self) -> Vec<Vec<u16>> {
        let mut is_used = vec![false; self.users.len()];
        let mut first_uses = vec![Vec::new(); self.particles.len()];
        for block in self.graph.order() {
            let own = (0..).zip(&self.particles[block]);
            first_uses[block].extend(
                own.filter(|(_, particle)| !replace(&mut is_used[**particle as usize], true)).map(|(index, _)| index),
            );
        }
        first_uses
    }
}

impl Plan<'_> {
    /// Calls `work(scratch, block, substep, particles)` for every block and substep.
    pub fn run<T>(
        &self,
        context: &Context,
        particles: &mut [Particle],
        substeps: u32,
        scratch: impl Fn() -> T + Sync,
        work: impl Fn(&mut T, usize, u32, Claim) + Sync,
    ) {
        assert!(particles.len() == self.particle_count && (1..u32::MAX / 2).contains(&substeps));
        let order = self.graph.order();
        let count = order.len();
        let run = &Board {
            plan: self,
            particles: particles.as_mut_ptr(),
            substeps,
            progress: (0..count).map(|_| Progress::default()).collect(),
            unfinished: AtomicUsize::new(count),
            has_panicked: AtomicBool::new(false),
        };
        // Below three blocks a thread, nearly all are neighbours and further threads would only wait.
        let regions = self.regions.iter().max().map_or(1, |last| last + 1);
        context.team(regions / 3, |member, size| {
            let _flag = PanicFlag(&run.has_panicked);
            let mut scratch = scratch();
            let mut attempt = |block: usize| {
                run.try_block(block, |substep, claim| {
                    cancel::poll();
                    work(&mut scratch, block, substep, claim);
                })
            };
            // Each thread keeps to one region while it can, so that its data stays in its cache.
            let is_own = |&block: &usize| self.regions[block] * size / regions == member;
            let own: Vec<usize> = order.iter().copied().filter(is_own).collect();
            let mut idle_passes = 0;
            while run.unfinished.load(Relaxed) > 0 && !run.has_panicked.load(Relaxed) {
                if own.iter().filter(|&&block| attempt(block)).count() > 0 {
                    idle_passes = 0;
                } else if idle_passes >= PASSES_BEFORE_STEALING && order.iter().any(|&block| attempt(block)) {
                    idle_passes = PASSES_BEFORE_STEALING;
                } else if idle_passes < PASSES_BEFORE_YIELDING {
                    idle_passes += 1;
                    std::hint::spin_loop();
                } else {
                    std::thread::yield_now();
                }
            }
        });
    }
}

impl Board<'_> {
    /// Runs the block's next substep if it is ready and no other thread has it.
    ///
    /// Neighbours never run at once. Of two, let `a` have the lower colour. While `a` runs substep s it has finished
    /// s, and `b` has finished at least s, so `b` would need `a` to have finished s + 1. While `b` runs s, `a` has
    /// finished s + 1 and would need the same of `b`. The acquiring loads make the neighbours' writes visible.
    fn try_block(&self, block: usize, work: impl FnOnce(u32, Claim)) -> bool {
        let Plan { graph: Graph { neighbours, colours }, particles, .. } = self.plan;
        let progress = &self.progress[block].0;
        let seen = progress.load(Acquire);
        let substep = seen / 2;
        let has_had_its_turn = |&other: &u32| {
            self.progress[other as usize].0.load(Acquire) / 2
                >= substep + u32::from(colours[other as usize] < colours[block])
        };
        let is_ready =
            seen.is_multiple_of(2) && substep < self.substeps && neighbours[block].iter().all(has_had_its_turn);
        if !is_ready || progress.compare_exchange(seen, seen + 1, AcqRel, Relaxed).is_err() {
            return false;
        }
        work(substep, Claim { all: self.particles, own: particles[block], lifetime: PhantomData });
        progress.store(seen + 2, Release);
        if substep + 1 == self.substeps {
            self.unfinished.fetch_sub(1, Relaxed);
        }
        true
    }
}
