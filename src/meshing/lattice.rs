//! A cubic lattice that holds a surface, with cells split where they hold unconnected pieces (after Teran et al.,
//! "Creating and simulating skeletal muscle from the visible human data set", 2005).

use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

use super::grid::{Grid, corner_offset};
use super::pieces::{Piece, Pieces};
use crate::context::Context;
use crate::geometry::{DisjointSets, Groups, bounds};

/// Four corner tetrahedra and the middle one, for a cell whose coordinates have an even sum. No dihedral angle is
/// under 54 degrees. Odd cells mirror this, so that the diagonals of neighbours match.
const TETS_OF_CELL: [[usize; 4]; 5] = [[1, 0, 5, 3], [2, 0, 3, 6], [4, 0, 6, 5], [7, 3, 5, 6], [0, 3, 6, 5]];

pub(crate) struct Cell {
    key: IVec3,
    pub nodes: [u32; 8],
    pub part: u32,
    /// The share of it that is solid.
    pub fill: f64,
    /// The area of the surface within it, and that surface's centre.
    pub patch: Option<(f64, DVec3)>,
    /// A nearby input point, which its paint comes from.
    pub source: u32,
}

/// Each part has nodes of its own, on one grid that all share.
pub(crate) struct Lattice {
    grid: Grid,
    pub node_keys: Vec<IVec3>,
    /// By part.
    pub cells: Vec<Cell>,
    /// For each input point that a triangle uses.
    pub cell_of_point: Vec<Option<u32>>,
}

impl Lattice {
    pub fn new(context: &Context, points: &[DVec3], parts: &[Vec<[u32; 3]>], size: f64) -> Self {
        let grid = Grid::around(bounds(parts.iter().flatten().flatten().map(|&point| points[point as usize])), size);
        let split = context.map(parts, |triangles| {
            let corners: Vec<_> =
                triangles.iter().map(|triangle| triangle.map(|point| grid.to_grid(points[point as usize]))).collect();
            Pieces::new(triangles, &corners)
        });
        let mut lattice =
            Self { grid, node_keys: Vec::new(), cells: Vec::new(), cell_of_point: vec![None; points.len()] };
        for (pieces, part) in split.into_iter().zip(0..) {
            lattice.add_part(pieces, part);
        }
        lattice
    }

    fn add_part(&mut self, Pieces { pieces, faces, homes }: Pieces, part: u32) {
        let mut corners = DisjointSets::new(8 * pieces.len());
        for &(behind, ahead, axis) in &faces {
            for corner in (0..8).filter(|corner| corner >> axis & 1 == 0) {
                corners.join(8 * behind + (corner | 1 << axis), 8 * ahead + corner);
            }
        }
        absorb_slivers(&pieces, &mut corners);
        let mut sources: Vec<_> = pieces.iter().map(|piece| piece.source).collect();
        let edges: Vec<_> = faces.iter().map(|&(behind, ahead, _)| [behind, ahead]).collect();
        Groups::neighbours(pieces.len(), &edges).flood(&mut sources);

        // Pieces that ended up with the same nodes are one cell. Specks that no surface leads to are dropped.
        let (mut node_of_corner, mut cell_with_nodes) = (vec![None; 8 * pieces.len()], FxHashMap::default());
        let (first_cell, mut merged) = (self.cells.len(), Vec::<Piece>::new());
        let mut cell_of_piece = vec![None; pieces.len()];
        for (index, piece) in pieces.iter().enumerate() {
            let Some(source) = sources[index] else { continue };
            let nodes: [u32; 8] = std::array::from_fn(|corner| {
                *node_of_corner[corners.find((8 * index + corner) as u32) as usize].get_or_insert_with(|| {
                    self.node_keys.push(piece.cell + corner_offset(corner));
                    self.node_keys.len() as u32 - 1
                })
            });
            let cell = *cell_with_nodes.entry(nodes).or_insert_with(|| {
                self.cells.push(Cell { key: piece.cell, nodes, part, fill: 0.0, patch: None, source });
                merged.push(Piece::default());
                merged.len() - 1
            });
            merged[cell].samples += piece.samples;
            merged[cell].area += piece.area;
            merged[cell].moment += piece.moment;
            cell_of_piece[index] = Some((first_cell + cell) as u32);
        }
        for (cell, whole) in self.cells[first_cell..].iter_mut().zip(merged) {
            cell.fill = f64::from(whole.samples) / 64.0;
            cell.patch = (whole.area > 1e-6)
                .then(|| (whole.area * self.grid.size.powi(2), self.grid.to_scene(whole.moment / whole.area)));
        }
        for (point, piece) in homes {
            let home = &mut self.cell_of_point[point as usize];
            *home = home.or(cell_of_piece[piece as usize]);
        }
    }

    pub fn size(&self) -> f64 {
        self.grid.size
    }

    pub fn node(&self, node: u32) -> DVec3 {
        self.grid.to_scene(self.node_keys[node as usize].as_dvec3())
    }

    pub fn centre(&self, cell: &Cell) -> DVec3 {
        self.grid.to_scene(cell.key.as_dvec3() + 0.5)
    }

    /// The trilinear weights of a point in a cell.
    pub fn weights(&self, cell: &Cell, point: DVec3) -> [(u32, f64); 8] {
        let local = self.grid.to_grid(point) - cell.key.as_dvec3();
        std::array::from_fn(|corner| {
            let is_far = corner_offset(corner).cmpeq(IVec3::ONE);
            (cell.nodes[corner], DVec3::select(is_far, local, 1.0 - local).element_product())
        })
    }
}

/// A sliver of surface that no ray hits is a piece of its own, but shares most corners with the piece it belongs to.
fn absorb_slivers(pieces: &[Piece], corners: &mut DisjointSets) {
    let mut fullest: FxHashMap<IVec3, u32> = FxHashMap::default();
    for (piece, index) in pieces.iter().zip(0..) {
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

impl Cell {
    /// Positively oriented.
    pub fn tets(&self) -> [[u32; 4]; 5] {
        let is_odd = self.key.element_sum() & 1 == 1;
        TETS_OF_CELL.map(|[a, b, c, d]| {
            if is_odd { [b ^ 1, a ^ 1, c ^ 1, d ^ 1] } else { [a, b, c, d] }.map(|corner| self.nodes[corner])
        })
    }

    pub fn edges(&self) -> impl Iterator<Item = [u32; 2]> {
        let starts = (0..3)
            .flat_map(|axis| (0..8).filter(move |corner| corner >> axis & 1 == 0).map(move |corner| (corner, axis)));
        starts.map(|(corner, axis)| [self.nodes[corner], self.nodes[corner | 1 << axis]])
    }

    /// The change across the cell of a value given at its nodes.
    pub fn gradient(&self, value: impl Fn(u32) -> f64) -> DVec3 {
        (0..8).map(|corner| (corner_offset(corner).as_dvec3() - 0.5) * 0.5 * value(self.nodes[corner])).sum()
    }
}
