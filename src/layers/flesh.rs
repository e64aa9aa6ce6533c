//! What the layers that fill a volume with cells have in common.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::input::Input;
use super::paint::{Overlay, Paint, Values};
use crate::cancel::Polled;
use crate::context::Context;
use crate::error::{Result, ensure, invalid, suggestion};
use crate::geometry::{Domain, Geometry, Groups, Parts, Primitive, SurfacePoint};
use crate::meshing::{Cell, Extent, Solid};
use crate::params::Extra;
use crate::solver::{Model, Stencil, Tet};

/// A cell that the surface only grazes still needs enough stiffness and mass to keep its outer nodes in place.
const LEAST_FILL: f64 = 0.06;

pub(super) fn fill(cell: &Cell) -> f64 {
    cell.fill.max(LEAST_FILL)
}

/// How to fill an input.
pub(super) struct Filling<'a> {
    /// Whether each part becomes a solid of its own.
    pub has_parts: bool,
    /// See [`Extent::element_size`].
    pub element_size: f64,
    pub cells_across: f64,
    pub solid: Option<&'a Extra>,
}

/// A filled input. Its sites are its cells.
pub(super) struct Flesh {
    pub solid: Solid,
    pub paint: Paint,
    /// The default element size. Reaches and the depths of attachments refer to it, so that they do not change with
    /// the size that is used.
    pub span: f64,
    /// See [`Extent::thickness`].
    pub thickness: f64,
}

/// The surface within one cell.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub cell: usize,
    pub area: f64,
    pub centre: DVec3,
}

impl Filling<'_> {
    pub fn fill(&self, context: &Context, input: Input) -> Result<Flesh> {
        let surfaces = if self.has_parts { input.part_surfaces() } else { vec![input.rest.surface.triangles.clone()] };
        let extent = Extent::of(&input.rest.points, surfaces.iter().map(Vec::as_slice));
        let span = extent.element_size(0.0, self.cells_across)?;
        extent.check_needles(span)?;
        let given = self.solid.map_or(Ok(None), |solid| Geometry::given(solid, Primitive::Tets))?;
        context.checkpoint("meshing", 0.0)?;
        let (solid, overlay) = if input.is_solid() {
            ensure!(self.element_size == 0.0, "'element_size' is for surfaces; tetrahedra are used as given");
            ensure!(given.is_none(), "'solid' is for surfaces, and the geometry is tetrahedra already");
            let (solid, overlay) = self.adopt(&input, Arc::new(input.geometry.clone()))?;
            // A soft body has no attachment that needs its surface.
            (
                if self.solid.is_some() { solid.holding(context, &input.rest, self.has_parts) } else { solid },
                Some(overlay),
            )
        } else {
            let size = extent.element_size(self.element_size, self.cells_across)?;
            extent.check_lattice(size)?;
            let lattice = Solid::lattice(context, &input.rest.points, &surfaces, size);
            match given {
                None => (lattice, None),
                Some(given) => self.edit(context, &input, lattice, given).map_err(|error| error.within("'solid'"))?,
            }
        };
        context.checkpoint("meshing", 1.0)?;
        let places = match input.is_solid() && self.solid.is_none() {
            true => vec![SurfacePoint { triangle: 0, weights: [0.0; 2] }; solid.cells.len()],
            false => context.map(&solid.cells, |cell| {
                input.rest.walk_from(cell.source, cell.patch.map_or_else(|| solid.centre(cell), |(_, centre)| centre))
            }),
        };
        let part = |(index, cell): (usize, &Cell)| match &overlay {
            _ if self.has_parts => cell.part,
            Some(overlay) if input.is_solid() => {
                input.parts.of_primitive[overlay.primitives.of(index as u32)[0] as usize]
            }
            _ => input.rest.surface.part_of_triangle[places[index].triangle as usize],
        };
        let parts = solid.cells.iter().enumerate().map(part).collect();
        Ok(Flesh { solid, paint: Paint { input, places, parts, overlay }, span, thickness: extent.thickness() })
    }

    /// The lattice if `given` is that lattice with other attributes, and else `given` itself.
    fn edit(
        &self,
        context: &Context,
        input: &Input,
        mut lattice: Solid,
        given: Arc<Geometry>,
    ) -> Result<(Solid, Option<Overlay>)> {
        if !lattice.has_tets(given.points(), given.indices().as_chunks().0) {
            let (solid, overlay) = self.adopt(input, given)?;
            let solid = solid.holding(context, &input.rest, self.has_parts);
            let homes = solid.cell_of_point.iter().zip(&input.rest.points).enumerate();
            for (index, (cell, &point)) in homes.filter_map(|(index, (cell, point))| Some((index, ((*cell)?, point)))) {
                ensure!(
                    solid.distance(&solid.cells[cell as usize], point) < 4.0 * solid.size,
                    "point {index} of the surface lies far outside it; pass it in the pose that the surface is modelled in"
                );
            }
            return Ok((solid, Some(overlay)));
        }
        let tets = (0..given.primitive_count() as u32).map(|tet| (tet / 5, tet));
        let overlay = overlay(given, lattice.cells.len(), tets);
        if let Some(fills) = fills(&overlay.geometry)? {
            lattice
                .cells
                .iter_mut()
                .zip(fills.chunks(5))
                .for_each(|(cell, own)| cell.fill = own.iter().sum::<f64>() / 5.0);
        }
        Ok((lattice, Some(overlay)))
    }

    /// One cell for each of the given tetrahedra.
    fn adopt(&self, input: &Input, given: Arc<Geometry>) -> Result<(Solid, Overlay)> {
        let (tets, fills) = (given.oriented_tets()?, fills(&given)?);
        let parts = match self.has_parts && input.parts.names.len() > 1 {
            true => matching_parts(&input.parts, &Parts::of(&given)?)?,
            false => vec![0; tets.len()],
        };
        let mut order: Vec<usize> = (0..tets.len()).collect();
        order.sort_by_key(|&tet| parts[tet]);
        let cells: Vec<_> =
            order.iter().map(|&at| (tets[at], parts[at], fills.map_or(1.0, |fills| fills[at]))).collect();
        let solid = Solid::of_tets(given.points(), &cells);
        Ok((solid, overlay(given, cells.len(), (0..).zip(order.iter().map(|&tet| tet as u32)))))
    }
}

/// The filled share of each tetrahedron, if they say.
fn fills(tets: &Geometry) -> Result<Option<&[f64]>> {
    let fills = tets.numbers(Domain::Primitive, "fill", 1)?;
    match fills.unwrap_or_default().iter().enumerate().find(|(_, fill)| !(0.0..=1.0).contains(*fill)) {
        Some((tet, fill)) => Err(invalid!("attribute 'fill'[{tet}] is {fill}; it must be from 0 to 1")),
        None => Ok(fills),
    }
}

/// For each tetrahedron, the part of the surface that has its name.
fn matching_parts(surface: &Parts, solid: &Parts) -> Result<Vec<u32>> {
    let find = |name: &String| {
        surface.names.iter().position(|own| own == name).ok_or_else(|| {
            let hint = suggestion(name, surface.names.iter().map(String::as_str));
            invalid!("it has a part '{name}', which the surface lacks; {hint}")
        })
    };
    let numbers = solid.names.iter().map(find).collect::<Result<Vec<_>>>()?;
    match surface.names.iter().find(|name| !solid.names.contains(name)) {
        Some(name) => {
            Err(invalid!("it has no tetrahedron with the muscle_id '{name}'; add some, or remove that surface"))
        }
        None => Ok(solid.of_primitive.iter().map(|&part| numbers[part as usize] as u32).collect()),
    }
}

/// `tets` are pairs of a cell and one of its tetrahedra.
fn overlay(geometry: Arc<Geometry>, cells: usize, tets: impl Iterator<Item = (u32, u32)> + Clone) -> Overlay {
    let corners = geometry.indices().as_chunks::<4>().0;
    let points = Groups::new(cells, tets.clone().flat_map(|(cell, tet)| corners[tet as usize].map(|at| (cell, at))));
    Overlay { points, primitives: Groups::new(cells, tets), geometry }
}

pub(super) fn patches(solid: &Solid) -> Vec<Patch> {
    let patch = |(index, cell): (usize, &Cell)| cell.patch.map(|(area, centre)| Patch { cell: index, area, centre });
    solid.cells.iter().enumerate().filter_map(patch).collect()
}

pub(super) fn stencil(solid: &Solid, cell: usize, point: DVec3) -> Stencil {
    Stencil::new(solid.weights(&solid.cells[cell], point))
}

/// A model without links. The tetrahedra of cell `i` follow each other, in group `i`.
pub(super) fn model(solid: &Solid, densities: &Values, fibre: impl Fn(usize) -> Vec3) -> Model {
    let (mut masses, mut tets) = (vec![0.0; solid.nodes.len()], Vec::new());
    for (index, cell) in solid.cells.iter().enumerate().polled() {
        tets.extend(cell.tets().map(|nodes| Tet { nodes, fibre: fibre(index), group: index as u32 }));
        // Equal shares, since shares by tetrahedron would leave every other node a fifth as heavy, and so faster.
        let share = densities[index] * fill(cell) * solid.volume(cell) / cell.nodes().len() as f64;
        cell.nodes().iter().for_each(|&node| masses[node as usize] += share);
    }
    // A node that no cell uses stays where it is.
    let inverse_masses = masses.into_iter().map(|mass: f64| if mass > 0.0 { mass.recip() } else { 0.0 }).collect();
    Model { rest: solid.nodes.clone(), inverse_masses, tets, ..Model::default() }
}
