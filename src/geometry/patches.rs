//! A surface cut into small connected patches whose corners, and whose triangles, each fill one wide vector.

use glam::DVec3;

use super::{Groups, Pose, median_order};
use crate::cancel;
use crate::simd::{LANES, Offsets};

const MOST_NEIGHBOURS: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Patch {
    /// Of the surface. An unused lane repeats the first.
    pub points: [u32; LANES],
    /// A bit for each of those that is in use, and for each that no earlier patch has.
    pub used: u16,
    pub own: u16,
    /// Of the surface, and their corners among `points`.
    pub triangles: Vec<u32>,
    pub corners: Vec<[u8; 3]>,
    /// Those that no earlier patch has. They fill at most two vectors.
    pub edges: Vec<[u8; 2]>,
    /// The triangles and the edges again: as bits for their points, and as offsets of sixteen records of those.
    pub triangle_bits: [u16; LANES],
    pub edge_bits: [[u16; LANES]; 2],
    pub corner_offsets: [Offsets; 3],
    pub edge_offsets: [[Offsets; 2]; 2],
    pub piece: u32,
    /// Whether one of its edges is open.
    pub has_rim: bool,
}

pub(crate) struct Patches {
    /// Each run of 16, 256 and so on is compact.
    pub all: Vec<Patch>,
    /// Of each, those that have a point in common with it, itself included, and those that are one further.
    pub neighbours: Groups,
    pub next_neighbours: Groups,
}

impl Patch {
    fn lay_out(&mut self) {
        for (lane, corners) in self.corners.iter().enumerate() {
            for (offsets, &corner) in self.corner_offsets.iter_mut().zip(corners) {
                offsets[lane] = 4 * u16::from(corner);
                self.triangle_bits[lane] |= 1 << corner;
            }
        }
        for (number, ends) in self.edges.iter().enumerate() {
            for (offsets, &end) in self.edge_offsets[number / LANES].iter_mut().zip(ends) {
                offsets[number % LANES] = 4 * u16::from(end);
                self.edge_bits[number / LANES][number % LANES] |= 1 << end;
            }
        }
    }
}

impl Patches {
    pub fn new(pose: &Pose) -> Self {
        let surface = &pose.surface;
        let mut grown = grow(pose);
        median_order(&mut grown, &|patch| pose.points[patch.points[0] as usize] - pose.points[0], LANES);
        let (mut is_owned, mut edges) = (vec![false; pose.points.len()], rustc_hash::FxHashSet::default());
        let is_open = |from: u32, to: u32| {
            let (from, to) =
                if surface.fans.of(from).len() < surface.fans.of(to).len() { (from, to) } else { (to, from) };
            surface.fans.of(from).iter().filter(|&&at| surface.triangles[at as usize].contains(&to)).nth(1).is_none()
        };
        for patch in &mut grown {
            cancel::poll();
            let count = patch.used.count_ones() as usize;
            for (lane, &point) in patch.points[..count].iter().enumerate() {
                patch.own |= u16::from(!std::mem::replace(&mut is_owned[point as usize], true)) << lane;
            }
            for ends in patch.corners.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
                let [from, to] = ends.map(|end| patch.points[usize::from(end)]);
                if from != to && edges.insert((from.min(to), from.max(to))) {
                    patch.edges.push(ends);
                }
                patch.has_rim = patch.has_rim || from == to || (!surface.is_closed && is_open(from, to));
            }
            patch.lay_out();
            patch.piece = surface.piece_of_point[patch.points[0] as usize];
        }
        let points = |patch: &'_ Patch| patch.points.into_iter().take(patch.used.count_ones() as usize);
        let uses = grown.iter().zip(0..).flat_map(|(patch, number)| points(patch).map(move |point| (point, number)));
        let users = Groups::new(pose.points.len(), uses);
        let around = |reached: &dyn Fn(u32) -> Vec<u32>| {
            let mut pairs = Vec::new();
            for number in 0..grown.len() as u32 {
                cancel::poll();
                let mut others = reached(number);
                others.sort_unstable();
                others.dedup();
                pairs.extend(others.into_iter().map(|other| (number, other)));
            }
            Groups::new(grown.len(), pairs.into_iter())
        };
        // A hub joins any number of patches, and a few will do.
        let some = |list: &'_ [u32]| list[..list.len().min(MOST_NEIGHBOURS)].to_vec();
        let neighbours =
            around(&|at| points(&grown[at as usize]).flat_map(|point| some(users.of(point))).chain([at]).collect());
        let next_neighbours =
            around(&|at| some(neighbours.of(at)).into_iter().flat_map(|next| some(neighbours.of(next))).collect());
        Self { all: grown, neighbours, next_neighbours }
    }
}

/// Each patch takes the triangle that brings the fewest points, and of those the nearest. The next starts where an
/// earlier one stopped, so that few scraps are left.
fn grow(pose: &Pose) -> Vec<Patch> {
    let surface = &pose.surface;
    let centres: Vec<DVec3> = (0..surface.triangles.len() as u32).map(|at| pose.corners(at).iter().sum()).collect();
    let (mut is_taken, mut patches) = (vec![false; centres.len()], Vec::new());
    let (mut seeds, mut unreached) = (std::collections::VecDeque::new(), 0..centres.len() as u32);
    while let Some(seed) = seeds.pop_front().or_else(|| unreached.next()) {
        if is_taken[seed as usize] {
            continue;
        }
        cancel::poll();
        let first = surface.triangles[seed as usize][0];
        let (mut patch, mut count, mut edges) = (Patch { points: [first; LANES], ..Patch::default() }, 0, 0);
        // Each with how many of its corners the patch lacks.
        let (mut border, mut sum) = (vec![(seed, 3)], DVec3::ZERO);
        while patch.triangles.len() < LANES {
            let centre = centres[seed as usize] + sum / patch.triangles.len().max(1) as f64;
            // The slant breaks the ties of a grid, so that rounding does not.
            let distance = |at: u32| ((centres[at as usize] - centre) * DVec3::new(1.0, 1.013, 1.029)).length_squared();
            let cost = |&(at, lacking): &(u32, usize)| (lacking, distance(at) * (1.0 + 1e-4 * f64::from(at % 61)));
            let costs = border.iter().map(cost).enumerate();
            let Some((best, (lacking, _))) = costs.min_by(|a, b| a.1.partial_cmp(&b.1).expect("they are finite"))
            else {
                break;
            };
            let (triangle, corners) = (border[best].0, surface.triangles[border[best].0 as usize]);
            let has = |from: u32, to: u32| {
                patch
                    .triangles
                    .iter()
                    .map(|&at| &surface.triangles[at as usize])
                    .any(|at| at.contains(&from) && at.contains(&to))
            };
            edges += (0..3).filter(|&side| !has(corners[side], corners[(side + 1) % 3])).count();
            if count + lacking > LANES || edges > 2 * LANES {
                break;
            }
            border.swap_remove(best);
            is_taken[triangle as usize] = true;
            let lanes = corners.map(|point| {
                patch.points[..count].iter().position(|&own| own == point).unwrap_or_else(|| {
                    (patch.points[count], count) = (point, count + 1);
                    // A hub with more spokes than this is left to the patches that follow.
                    for &other in surface.fans.of(point).iter().filter(|&&other| !is_taken[other as usize]).take(32) {
                        match border.iter_mut().find(|(known, _)| *known == other) {
                            Some((_, lacking)) => *lacking = lacking.saturating_sub(1),
                            None => border.push((other, 2)),
                        }
                    }
                    count - 1
                }) as u8
            });
            patch.triangles.push(triangle);
            patch.corners.push(lanes);
            sum += centres[triangle as usize] - centres[seed as usize];
            // A hub's spokes can be counted short.
            let is_own = |point: &&u32| patch.points[..count].contains(point);
            let fresh = |at: u32| 3 - surface.triangles[at as usize].iter().filter(is_own).count();
            border.iter_mut().filter(|_| count + 3 > LANES).for_each(|(at, lacking)| *lacking = fresh(*at));
        }
        patch.used = ((1u32 << count) - 1) as u16;
        border.sort_by_key(|&(_, lacking)| lacking);
        seeds.extend(border.iter().map(|(at, _)| *at));
        patches.push(patch);
    }
    patches
}
