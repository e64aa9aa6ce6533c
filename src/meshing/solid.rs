//! A volume as cells: the cubes of a lattice, or tetrahedra that the caller gave.

use std::sync::OnceLock;

use glam::{DVec3, IVec3};

use super::grid::corner_offset;
use crate::geometry::{DisjointSets, TetShape, Tree, bounds};

/// Four corner tetrahedra and the middle one, for a cube whose coordinates have an even sum. No dihedral angle is
/// under 54 degrees. Odd cubes mirror this, so that the diagonals of neighbours match.
const TETS_OF_CUBE: [[usize; 4]; 5] = [[1, 0, 5, 3], [2, 0, 3, 6], [4, 0, 6, 5], [7, 3, 5, 6], [0, 3, 6, 5]];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Cube { is_odd: bool },
    Tet,
}

pub(crate) struct Cell {
    /// A tetrahedron has its four twice.
    pub(super) corners: [u32; 8],
    pub(super) shape: Shape,
    pub part: u32,
    /// The share of it that is solid.
    pub fill: f64,
    /// The area of the surface within it, and that surface's centre.
    pub patch: Option<(f64, DVec3)>,
    /// A nearby input point.
    pub source: u32,
}

pub(crate) struct Solid {
    pub nodes: Vec<DVec3>,
    /// By part.
    pub cells: Vec<Cell>,
    /// The edge of a cube, or of one that would hold tetrahedra of this size.
    pub size: f64,
    /// For each input point that a triangle uses.
    pub cell_of_point: Vec<Option<u32>>,
    tree: OnceLock<Tree>,
}

impl Cell {
    pub fn nodes(&self) -> &[u32] {
        &self.corners[..if self.shape == Shape::Tet { 4 } else { 8 }]
    }

    fn tet(&self) -> [u32; 4] {
        [0, 1, 2, 3].map(|corner| self.corners[corner])
    }

    /// Positively oriented.
    pub fn tets(&self) -> impl Iterator<Item = [u32; 4]> {
        let tets: &[_] = if self.shape == Shape::Tet { &[[0, 1, 2, 3]] } else { &TETS_OF_CUBE };
        tets.iter().map(|&[a, b, c, d]| {
            let is_mirrored = self.shape == Shape::Cube { is_odd: true };
            if is_mirrored { [b ^ 1, a ^ 1, c ^ 1, d ^ 1] } else { [a, b, c, d] }.map(|corner| self.corners[corner])
        })
    }

    pub fn renumber(&mut self, new_number: impl Fn(u32) -> u32) {
        self.corners = self.corners.map(new_number);
    }
}

impl Solid {
    pub(super) fn empty(size: f64, input_points: usize) -> Self {
        Self {
            nodes: Vec::new(),
            cells: Vec::new(),
            size,
            cell_of_point: vec![None; input_points],
            tree: OnceLock::new(),
        }
    }

    pub fn node(&self, node: u32) -> DVec3 {
        self.nodes[node as usize]
    }

    pub fn centre(&self, cell: &Cell) -> DVec3 {
        let first = self.node(cell.corners[0]);
        first + cell.nodes().iter().map(|&node| self.node(node) - first).sum::<DVec3>() / cell.nodes().len() as f64
    }

    /// Filled or not.
    pub fn volume(&self, cell: &Cell) -> f64 {
        match cell.shape {
            Shape::Cube { .. } => self.size.powi(3),
            Shape::Tet => TetShape::edges(&self.nodes, cell.tet()).determinant() / 6.0,
        }
    }

    /// The cells of one part, as a range of `cells`.
    pub fn cells_of(&self, part: u32) -> std::ops::Range<usize> {
        self.cells.partition_point(|cell| cell.part < part)..self.cells.partition_point(|cell| cell.part <= part)
    }

    /// The trilinear or barycentric weights of a point in a cell.
    pub fn weights(&self, cell: &Cell, point: DVec3) -> impl Iterator<Item = (u32, f64)> + use<> {
        let offset = point - self.node(cell.corners[0]);
        let weights: [f64; 8] = match cell.shape {
            Shape::Cube { .. } => std::array::from_fn(|corner| {
                let (is_far, local) = (corner_offset(corner).cmpeq(IVec3::ONE), offset / self.size);
                DVec3::select(is_far, local, 1.0 - local).element_product()
            }),
            Shape::Tet => {
                let [u, v, w] = (TetShape::edges(&self.nodes, cell.tet()).inverse() * offset).to_array();
                [1.0 - u - v - w, u, v, w, 0.0, 0.0, 0.0, 0.0]
            }
        };
        cell.corners.into_iter().zip(weights).take(cell.nodes().len())
    }

    /// The gradient at a cell's centre of a value given at its nodes.
    pub fn gradient(&self, cell: &Cell, value: impl Fn(u32) -> f64) -> DVec3 {
        match cell.shape {
            Shape::Cube { .. } => {
                let term = |corner| (corner_offset(corner).as_dvec3() - 0.5) * value(cell.corners[corner]);
                (0..8).map(term).sum::<DVec3>() * (0.5 / self.size)
            }
            Shape::Tet => {
                let gradients = TetShape::of(&self.nodes, cell.tet()).gradients;
                gradients.iter().zip(cell.tet()).map(|(gradient, node)| gradient * value(node)).sum()
            }
        }
    }

    /// Calls `visit` with each edge of a cell and its weight in the Laplacian of the cell, were it full.
    pub fn for_each_edge(&self, cell: &Cell, mut visit: impl FnMut([u32; 2], f64)) {
        match cell.shape {
            Shape::Cube { .. } => {
                for (corner, axis) in (0..24).map(|pair| (pair / 3, 1 << (pair % 3))) {
                    if corner & axis == 0 {
                        visit([cell.corners[corner], cell.corners[corner | axis]], 0.25 * self.size);
                    }
                }
            }
            Shape::Tet => {
                let TetShape { volume, gradients } = TetShape::of(&self.nodes, cell.tet());
                for [a, b] in [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]] {
                    visit([cell.corners[a], cell.corners[b]], -volume * gradients[a].dot(gradients[b]));
                }
            }
        }
    }

    /// About how far a point lies outside a cell.
    pub fn distance(&self, cell: &Cell, point: DVec3) -> f64 {
        let low = self.node(cell.corners[0]);
        match cell.shape {
            Shape::Cube { .. } => point.distance(point.clamp(low, low + self.size)),
            Shape::Tet => {
                let to_box = point.distance({
                    let (low, high) = bounds(cell.tet().map(|node| self.node(node)));
                    point.clamp(low, high)
                });
                let gradients = TetShape::of(&self.nodes, cell.tet()).gradients;
                let faces = self.weights(cell, point).zip(gradients);
                faces.map(|((_, weight), gradient)| -weight / gradient.length()).fold(to_box, f64::max)
            }
        }
    }

    /// The cell nearest to a point among those that `accept` lets through. Of several that hold it, as between two
    /// fingers, it is the one whose surface is nearest.
    pub fn locate(&self, point: DVec3, accept: impl Fn(&Cell) -> bool) -> Option<usize> {
        let tree = self
            .tree
            .get_or_init(|| Tree::new(&self.nodes, &self.cells.iter().map(|cell| cell.corners).collect::<Vec<_>>()));
        let cost = |index: u32| {
            let cell = Some(&self.cells[index as usize]).filter(|cell| accept(cell))?;
            let to_surface = cell.patch.map_or(self.size, |(_, centre)| centre.distance(point));
            Some((self.distance(cell, point) + 1e-3 * to_surface).powi(2) as f32)
        };
        tree.nearest(point, f64::INFINITY, cost).map(|index| index as usize)
    }

    /// Makes one node of each pair, which lie in one place. Returns each old node's new number.
    pub fn weld(&mut self, pairs: impl IntoIterator<Item = [u32; 2]>) -> Vec<u32> {
        let mut sets = DisjointSets::new(self.nodes.len());
        pairs.into_iter().for_each(|[a, b]| sets.join(a, b));
        let (numbers, count) = sets.into_numbers();
        let mut nodes = vec![DVec3::ZERO; count];
        numbers.iter().zip(&self.nodes).for_each(|(&number, &node)| nodes[number as usize] = node);
        self.nodes = nodes;
        self.cells.iter_mut().for_each(|cell| cell.renumber(|node| numbers[node as usize]));
        numbers
    }
}
