//! A cubic lattice that holds a surface, with cells split where they hold unconnected pieces (after Teran et al.,
//! "Creating and simulating skeletal muscle from the visible human data set", 2005).

use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

use super::grid::{Grid, corner_offset};
use super::pieces::{Piece, Pieces};
use super::solid::{Cell, Shape, Solid};
use crate::cancel::Polled;
use crate::context::Context;
use crate::geometry::{DisjointSets, Groups, bounds};

/// The most that a speck has: samples inside it, and surface in squared cells.
const SPECK_SAMPLES: u32 = 2;
const SPECK_AREA: f64 = 2.0;

/// Each part has nodes of its own, on one grid that all share.
struct Lattice {
    grid: Grid,
    solid: Solid,
}

impl Solid {
    /// Fills each list of triangles as a part of its own.
    pub fn lattice(context: &Context, points: &[DVec3], parts: &[Vec<[u32; 3]>], size: f64) -> Self {
        let grid = Grid::around(bounds(parts.iter().flatten().flatten().map(|&point| points[point as usize])), size);
        let split = context.map(parts, |triangles| {
            let corners: Vec<_> =
                triangles.iter().map(|triangle| triangle.map(|point| grid.to_grid(points[point as usize]))).collect();
            Pieces::new(triangles, &corners)
        });
        let mut lattice = Lattice { grid, solid: Self::empty(grid.size, points.len()) };
        for (pieces, part) in split.into_iter().zip(0..) {
            lattice.add_part(pieces, part);
        }
        lattice.solid
    }
}

impl Lattice {
    fn add_part(&mut self, Pieces { pieces, faces, homes }: Pieces, part: u32) {
        let Self { grid, solid } = self;
        let mut corners = DisjointSets::new(8 * pieces.len());
        for &(behind, ahead, axis) in faces.iter().polled() {
            for corner in (0..8).filter(|corner| corner >> axis & 1 == 0) {
                corners.join(8 * behind + (corner | 1 << axis), 8 * ahead + corner);
            }
        }
        absorb_slivers(&pieces, &mut corners);
        absorb_specks(&pieces, &faces, &mut corners);
        let mut sources: Vec<_> = pieces.iter().map(|piece| piece.source).collect();
        let edges: Vec<_> = faces.iter().map(|&(behind, ahead, _)| [behind, ahead]).collect();
        Groups::neighbours(pieces.len(), &edges).flood(&mut sources);

        // Pieces that ended up with the same nodes are one cell. Specks that no surface leads to are dropped.
        let (mut node_of_corner, mut cell_with_nodes) = (vec![None; 8 * pieces.len()], FxHashMap::default());
        let (first_cell, mut merged) = (solid.cells.len(), Vec::<Piece>::new());
        let mut cell_of_piece = vec![None; pieces.len()];
        for (index, piece) in pieces.iter().enumerate().polled() {
            let Some(source) = sources[index] else { continue };
            let nodes: [u32; 8] = std::array::from_fn(|corner| {
                *node_of_corner[corners.find((8 * index + corner) as u32) as usize].get_or_insert_with(|| {
                    solid.nodes.push(grid.to_scene((piece.cell + corner_offset(corner)).as_dvec3()));
                    solid.nodes.len() as u32 - 1
                })
            });
            let cell = *cell_with_nodes.entry(nodes).or_insert_with(|| {
                let shape = Shape::Cube { is_odd: piece.cell.element_sum() & 1 == 1 };
                solid.cells.push(Cell { corners: nodes, shape, part, fill: 0.0, patch: None, source });
                merged.push(Piece::default());
                merged.len() - 1
            });
            merged[cell].samples += piece.samples;
            merged[cell].area += piece.area;
            merged[cell].moment += piece.moment;
            cell_of_piece[index] = Some((first_cell + cell) as u32);
        }
        for (cell, whole) in solid.cells[first_cell..].iter_mut().zip(merged) {
            cell.fill = f64::from(whole.samples) / 64.0;
            cell.patch =
                (whole.area > 1e-6).then(|| (whole.area * grid.size.powi(2), grid.to_scene(whole.moment / whole.area)));
        }
        for (point, piece) in homes {
            let home = &mut solid.cell_of_point[point as usize];
            *home = home.or(cell_of_piece[piece as usize]);
        }
    }
}

/// A sliver of surface that no ray hits is a piece of its own, but shares most corners with the piece it belongs to.
fn absorb_slivers(pieces: &[Piece], corners: &mut DisjointSets) {
    let mut fullest: FxHashMap<IVec3, u32> = FxHashMap::default();
    for (piece, index) in pieces.iter().zip(0..).polled() {
        let best = fullest.entry(piece.cell).or_insert(index);
        *best = if piece.samples > pieces[*best as usize].samples { index } else { *best };
    }
    for (piece, index) in pieces.iter().zip(0..).filter(|(piece, _)| piece.samples == 0) {
        let pairs = (0..8).map(|corner| (8 * index + corner, 8 * fullest[&piece.cell] + corner));
        if pairs.clone().filter(|&(a, b)| corners.find(a) == corners.find(b)).count() >= 6 {
            pairs.for_each(|(a, b)| corners.join(a, b));
        }
    }
}

/// A scan has specks, closed and without volume, which would drop out of the body that they lie in or on.
fn absorb_specks(pieces: &[Piece], faces: &[(u32, u32, usize)], corners: &mut DisjointSets) {
    let mut bodies = DisjointSets::new(pieces.len());
    faces.iter().for_each(|&(behind, ahead, _)| bodies.join(behind, ahead));
    let (bodies, count) = bodies.into_numbers();
    let mut sizes = vec![(0, 0.0); count];
    for (piece, &body) in pieces.iter().zip(&bodies) {
        let (samples, area) = &mut sizes[body as usize];
        (*samples, *area) = (*samples + piece.samples, *area + piece.area);
    }
    let is_speck = |piece: usize| matches!(sizes[bodies[piece] as usize], (..=SPECK_SAMPLES, ..SPECK_AREA));
    let (specks, others): (Vec<usize>, Vec<usize>) = (0..pieces.len()).partition(|&piece| is_speck(piece));
    if specks.is_empty() {
        return;
    }
    let placed = |piece: usize| {
        (0..8).map(move |corner| (pieces[piece].cell + corner_offset(corner), (8 * piece + corner) as u32))
    };
    let held: FxHashMap<IVec3, u32> = others.into_iter().flat_map(placed).polled().collect();
    for (place, corner) in specks.into_iter().flat_map(placed) {
        corners.join(corner, *held.get(&place).unwrap_or(&corner));
    }
}
