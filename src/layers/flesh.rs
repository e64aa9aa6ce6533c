//! What the layers that fill a surface with a lattice have in common.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::body::{Body, Kind};
use super::supports::Supports;
use crate::context::Context;
use crate::error::Result;
use crate::geometry::{Geometry, Parts, Pose, Seams, Surface};
use crate::meshing::{Cell, Extent, Lattice};
use crate::params::Field;
use crate::solver::{Model, Stencil, Tet};

/// A cell that the surface only grazes still needs enough stiffness and mass to keep its outer nodes in place.
const LEAST_FILL: f64 = 0.06;

/// The caller's mesh, ready to be filled and painted from.
pub(super) struct Input<'a> {
    pub geometry: &'a Geometry,
    pub parts: Parts,
    pub rest: Arc<Pose>,
}

impl<'a> Input<'a> {
    pub fn new(geometry: &'a Geometry, seams: Seams) -> Result<Self> {
        let parts = Parts::of(geometry)?;
        let surface = Surface::new(geometry, &parts, seams, "the geometry")?.facing_outwards(geometry.points());
        Ok(Self { geometry, parts, rest: Arc::new(Pose::new(Arc::new(surface), geometry.points().to_vec())) })
    }

    pub fn paint(&self, field: &Field) -> Result<Vec<f64>> {
        self.geometry.paint(field, &self.parts)
    }

    /// The material at each point.
    pub fn materials(
        &self,
        shape_stiffness: &Field,
        volume_stiffness: &Field,
        density: &Field,
    ) -> Result<Vec<Material>> {
        let values =
            self.paint(shape_stiffness)?.into_iter().zip(self.paint(volume_stiffness)?).zip(self.paint(density)?);
        // Lame's lambda is the bulk modulus less two thirds of mu. The energy needs it to be at least zero.
        Ok(values
            .map(|((shear, bulk), density)| Material { shear, bulk: (bulk + shear / 3.0).max(shear), density })
            .collect())
    }

    /// Fills each list of triangles as a solid of its own. See [`Extent::element_size`] for `size` and `across`.
    pub fn lattice(&self, context: &Context, solids: &[Vec<[u32; 3]>], size: f64, across: f64) -> Result<Lattice> {
        let extent = Extent::of(&self.rest.points, solids.iter().map(Vec::as_slice));
        let size = extent.element_size(size, across)?;
        extent.check_lattice(size)?;
        context.checkpoint("meshing", 0.0)?;
        let lattice = Lattice::new(context, &self.rest.points, solids, size);
        context.checkpoint("meshing", 1.0)?;
        Ok(lattice)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Material {
    pub shear: f64,
    /// Lame's lambda plus mu.
    pub bulk: f64,
    pub density: f64,
}

impl Material {
    pub fn tet(self, nodes: [u32; 4], fill: f64) -> Tet {
        Tet { nodes, shear: self.shear * fill, bulk: self.bulk * fill, fibre: Vec3::ZERO, group: 0 }
    }
}

pub(super) fn fill(cell: &Cell) -> f64 {
    cell.fill.max(LEAST_FILL)
}

/// The surface within one cell.
pub(super) struct Patch {
    pub cell: usize,
    pub area: f64,
    pub centre: DVec3,
    pub stencil: Stencil,
}

pub(super) fn patches(lattice: &Lattice) -> Vec<Patch> {
    let patch = |(index, cell): (usize, &Cell)| {
        let (area, centre) = cell.patch?;
        Some(Patch { cell: index, area, centre, stencil: Stencil::new(lattice.weights(cell, centre)) })
    };
    lattice.cells.iter().enumerate().filter_map(patch).collect()
}

/// A body without attachments. Cell `i` becomes five tetrahedra in a row, of group `i`.
pub(super) fn lattice_body(
    context: &Context,
    kind: Kind,
    input: &Input,
    lattice: &Lattice,
    patches: &[Patch],
    supports: Supports,
    material: impl Fn(usize) -> Material,
) -> Body {
    let mut masses = vec![0.0; lattice.node_keys.len()];
    let mut model =
        Model { rest: (0..masses.len() as u32).map(|node| lattice.node(node)).collect(), ..Model::default() };
    for (index, cell) in lattice.cells.iter().enumerate() {
        let material = material(index);
        model.tets.extend(cell.tets().map(|nodes| Tet { group: index as u32, ..material.tet(nodes, fill(cell)) }));
        // Equal shares, since shares by tetrahedron would leave every other node a fifth as heavy, and so faster.
        cell.nodes
            .iter()
            .for_each(|&node| masses[node as usize] += material.density * fill(cell) * lattice.size().powi(3) / 8.0);
    }
    model.inverse_masses = masses.into_iter().map(f64::recip).collect();
    let mut body = Body::new(kind, model, lattice.size(), supports);
    body.probes = patches.iter().map(|patch| patch.stencil).collect();
    body.embed(context, &input.rest, |point| {
        let cell = &lattice.cells[lattice.cell_of_point[point]? as usize];
        Some(Stencil::new(lattice.weights(cell, input.rest.points[point])))
    });
    body
}
