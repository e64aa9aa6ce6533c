//! Splits each cell into the pieces of solid that are connected within it, so that two fingers in one cell stay two.
//!
//! The atoms are the surface's fragments and the inside samples. Atoms that touch are joined if they share a cell,
//! and otherwise mark the face between their cells as holding material.

use glam::{DVec3, IVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::fragments::Fragments;
use super::inside::Inside;
use crate::cancel::Polled;
use crate::geometry::DisjointSets;
use crate::simd::set_bits;

/// Coordinates are in cells.
#[derive(Clone, Default)]
pub(super) struct Piece {
    pub cell: IVec3,
    /// Of the cell's 64.
    pub samples: u32,
    pub area: f64,
    /// The sum of area times position over its surface.
    pub moment: DVec3,
    /// An input point of its surface.
    pub source: Option<u32>,
}

pub(super) struct Pieces {
    pub pieces: Vec<Piece>,
    /// A piece, the piece that it continues into, and the axis along which that lies ahead.
    pub faces: Vec<(u32, u32, usize)>,
    /// Each input point with its piece.
    pub homes: Vec<(u32, u32)>,
}

struct Atoms {
    sets: DisjointSets,
    faces: Vec<(u32, u32, usize)>,
}

impl Atoms {
    fn touch(&mut self, (first, first_cell): (u32, IVec3), (second, second_cell): (u32, IVec3), axis: usize) {
        if first_cell == second_cell {
            self.sets.join(first, second);
        } else if first_cell + IVec3::AXES[axis] == second_cell {
            self.faces.push((first, second, axis));
        }
    }

    /// Connects fragments along the surface. Returns a fragment for each point.
    fn follow_surface(
        &mut self,
        fragments: &Fragments,
        triangles: &[[u32; 3]],
        corners: &[[DVec3; 3]],
    ) -> FxHashMap<u32, u32> {
        let (mut at_point, mut at_edge) = (FxHashMap::default(), FxHashMap::default());
        for ((&[a, b, c], positions), triangle) in triangles.iter().zip(corners).zip(0..).polled() {
            let range = fragments.of_triangle(triangle);
            for (point, position) in [a, b, c].into_iter().zip(positions) {
                let fragment = fragments.find(triangle, position.floor().as_ivec3()).unwrap_or(range.start as u32);
                let first = *at_point.entry(point).or_insert(fragment);
                self.touch(
                    (first, fragments.all[first as usize].cell),
                    (fragment, fragments.all[fragment as usize].cell),
                    0,
                );
            }
            // A triangle within one cell is fully connected by its corners.
            for fragment in range.clone().filter(|_| range.len() > 1).polled() {
                let (fragment, cell) = (fragment as u32, fragments.all[fragment].cell);
                for (from, to) in [(a, b), (b, c), (c, a)] {
                    self.sets.join(*at_edge.entry((from.min(to), from.max(to), cell)).or_insert(fragment), fragment);
                }
                let ahead = (0..3)
                    .filter_map(|axis| Some((fragment, fragments.find(triangle, cell + IVec3::AXES[axis])?, axis)));
                self.faces.extend(ahead);
            }
        }
        at_point
    }

    /// Connects everything that follows each other along a ray inside the solid.
    fn follow_rays(&mut self, fragments: &Fragments, inside: &Inside, cells: &FxHashMap<IVec3, SampledCell>) {
        for span in inside.spans.iter().polled() {
            let end_cells = span.end_cells();
            let [entry, exit] =
                [0, 1].map(|end| Some((fragments.find(span.ends[end].triangle, end_cells[end])?, end_cells[end])));
            let mut previous = entry;
            let mut visit = |atom: Option<(u32, IVec3)>| {
                if let (Some(first), Some(second)) = (previous, atom) {
                    self.touch(first, second, span.axis);
                }
                previous = atom;
            };
            span.for_each_cell(|cell, bits| match cells.get(&cell) {
                Some(sampled) if !sampled.has_surface => visit(Some((sampled.first_atom, cell))),
                Some(sampled) => set_bits(bits).for_each(|bit| visit(sampled.atom(bit).map(|atom| (atom, cell)))),
                None => visit(None),
            });
            visit(exit);
        }
    }
}

/// A cell without surface is one atom; another has one per inside sample.
struct SampledCell {
    mask: u64,
    first_atom: u32,
    has_surface: bool,
}

impl SampledCell {
    fn atom(&self, bit: u32) -> Option<u32> {
        let earlier = if self.has_surface { (self.mask & ((1 << bit) - 1)).count_ones() } else { 0 };
        (self.mask >> bit & 1 == 1).then_some(self.first_atom + earlier)
    }
}

impl Pieces {
    /// `corners` holds the positions of `triangles`, in cells.
    pub fn new(triangles: &[[u32; 3]], corners: &[[DVec3; 3]]) -> Self {
        let (fragments, inside) = (Fragments::new(corners), Inside::new(corners));
        let surface_cells: FxHashSet<IVec3> = fragments.all.iter().polled().map(|fragment| fragment.cell).collect();
        let (mut cells, mut atom_count) = (FxHashMap::default(), fragments.all.len() as u32);
        for &(cell, mask) in inside.masks.iter().polled() {
            let has_surface = surface_cells.contains(&cell);
            cells.insert(cell, SampledCell { mask, first_atom: atom_count, has_surface });
            atom_count += if has_surface { mask.count_ones() } else { 1 };
        }
        let mut atoms = Atoms { sets: DisjointSets::new(atom_count as usize), faces: Vec::new() };
        let at_point = atoms.follow_surface(&fragments, triangles, corners);
        atoms.follow_rays(&fragments, &inside, &cells);

        let (numbers, count) = atoms.sets.into_numbers();
        let mut pieces = vec![Piece::default(); count];
        for (fragment, &number) in fragments.all.iter().zip(&numbers).polled() {
            let piece = &mut pieces[number as usize];
            piece.cell = fragment.cell;
            piece.area += fragment.area;
            piece.moment += fragment.centre * fragment.area;
            piece.source.get_or_insert_with(|| {
                let distance =
                    |&corner: &usize| corners[fragment.triangle as usize][corner].distance_squared(fragment.centre);
                let nearest = (0..3).min_by(|a, b| distance(a).total_cmp(&distance(b))).expect("three corners");
                triangles[fragment.triangle as usize][nearest]
            });
        }
        for (&cell, sampled) in cells.iter().polled() {
            for atom in set_bits(sampled.mask).filter_map(|bit| sampled.atom(bit)) {
                let piece = &mut pieces[numbers[atom as usize] as usize];
                (piece.cell, piece.samples) = (cell, piece.samples + 1);
            }
        }
        let faces: FxHashSet<_> =
            atoms.faces.iter().polled().map(|&(a, b, axis)| (numbers[a as usize], numbers[b as usize], axis)).collect();
        let mut faces: Vec<_> = faces.into_iter().collect();
        faces.sort_unstable();
        let homes = at_point.into_iter().map(|(point, fragment)| (point, numbers[fragment as usize])).collect();
        Self { pieces, faces, homes }
    }
}
