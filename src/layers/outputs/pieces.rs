//! A layer's tetrahedra and surfaces.

use glam::DVec3;

use super::View;
use crate::error::Result;
use crate::geometry::{Attribute, Domain, Geometry, Primitive, TetShape, boundary};
use crate::layers::body::{Kind, Mesh};
use crate::solver::Tet;

impl View<'_> {
    fn all_tets(&self) -> Result<Geometry> {
        let tets: Vec<_> = self.body.model.tets.iter().map(|tet| tet.nodes).collect();
        let geometry = Geometry::of_elements(Primitive::Tets, self.state.dynamics.positions.to_vec(), &tets);
        self.with_muscles(geometry, self.sites().map(|site| self.body.paint.parts[site]))
    }

    /// Of each tetrahedron.
    fn sites(&self) -> impl Iterator<Item = usize> {
        self.body.model.tets.iter().map(|tet| tet.group as usize)
    }

    /// With the paint that has reached them, so that they can be edited and fed back.
    pub(super) fn solid(&self) -> Result<Geometry> {
        let (body, mut solid) = (self.body, self.all_tets()?);
        let input = &body.paint.input;
        for (name, width) in body.paint.attribute_widths() {
            if let Some(own) = input
                .geometry
                .attribute(Domain::Point, name)
                .filter(|_| input.is_solid() && input.geometry.points().len() == body.sites.len())
            {
                solid.set_attribute(Domain::Point, name, own.clone())?;
            } else if let Ok(Some(values)) = body.paint.attribute(name, width) {
                let (domain, values) = match body.kind {
                    Kind::Skin => (Domain::Point, values),
                    _ => (
                        Domain::Primitive,
                        self.sites().flat_map(|site| &values[width * site..][..width]).copied().collect(),
                    ),
                };
                solid.set_attribute(domain, name, Attribute::Numbers { width, values })?;
            }
        }
        if let Mesh::Solid(cells) = &body.mesh {
            solid.set_attribute(
                Domain::Primitive,
                "fill",
                Attribute::scalars(self.sites().map(|site| cells.cells[site].fill.min(1.0))),
            )?;
        }
        if let Some(muscles) = &body.muscles {
            let fibres = || self.sites().map(|site| &muscles.fibres[site]);
            solid.set_attribute(
                Domain::Primitive,
                "materialW",
                Attribute::vectors(fibres().map(|fibre| fibre.direction.as_dvec3())),
            )?;
            solid.set_attribute(Domain::Primitive, "tendon", Attribute::scalars(fibres().map(|fibre| fibre.tendon)))?;
        }
        Ok(solid)
    }

    /// The input, deformed.
    pub(super) fn surface(&self) -> Result<Geometry> {
        let input = &self.body.paint.input;
        if input.is_solid() {
            return self.enclosure(|_| true);
        }
        self.with_muscles(
            input.geometry.with_points(self.state.surface.points.clone()),
            input.parts.of_primitive.iter().copied(),
        )
    }

    /// The tetrahedra of the sites that `accept` lets through.
    pub(super) fn tets(&self, accept: impl Fn(usize) -> bool) -> Geometry {
        let tets = self.body.model.tets.iter().filter(|tet| accept(tet.group as usize));
        self.compact(Primitive::Tets, tets.map(|tet| tet.nodes).collect())
    }

    /// The outer faces of those.
    pub(super) fn enclosure(&self, accept: impl Fn(usize) -> bool) -> Result<Geometry> {
        let (tets, parts) = (&self.body.model.tets, &self.body.paint.parts);
        let muscle =
            |tet: u32| if self.body.kind == Kind::Muscle { parts[tets[tet as usize].group as usize] } else { 0 };
        let chosen =
            (0..).zip(tets).filter(|(_, tet)| accept(tet.group as usize)).map(|(index, tet)| (index, tet.nodes));
        let (faces, owners) = boundary(chosen, muscle);
        self.with_muscles(self.compact(Primitive::Polygons, faces), owners.into_iter().map(muscle))
    }

    /// Elements of nodes, with only the nodes that they use.
    fn compact<const N: usize>(&self, primitive: Primitive, mut elements: Vec<[u32; N]>) -> Geometry {
        let (positions, mut points) = (&self.state.dynamics.positions, Vec::new());
        let mut numbers = vec![None; positions.len()];
        for node in elements.as_flattened_mut() {
            *node = *numbers[*node as usize].get_or_insert_with(|| {
                points.push(positions[*node as usize]);
                points.len() as u32 - 1
            });
        }
        Geometry::of_elements(primitive, points, &elements)
    }

    /// The tetrahedra, each with its principal stretches from the greatest down, and its volume over that at rest.
    pub(super) fn strain(&self) -> Result<Geometry> {
        let (model, mut solid) = (&self.body.model, self.all_tets()?);
        let measure = |tet: &Tet| {
            let [rest, now] =
                [&model.rest, &*self.state.dynamics.positions].map(|nodes| TetShape::edges(nodes, tet.nodes));
            let deformation = now * rest.inverse();
            let stretches = nalgebra::Matrix3::from(deformation.to_cols_array_2d()).singular_values();
            (DVec3::from_slice(stretches.as_slice()), deformation.determinant())
        };
        let (stretches, volumes): (Vec<_>, Vec<_>) = model.tets.iter().map(measure).unzip();
        let strains = stretches.iter().map(|stretches| (stretches - 1.0).abs().max_element());
        solid.set_attribute(Domain::Primitive, "strain", Attribute::scalars(strains))?;
        solid.set_attribute(Domain::Primitive, "stretches", Attribute::vectors(stretches))?;
        solid.set_attribute(Domain::Primitive, "volume_ratio", Attribute::scalars(volumes))?;
        Ok(solid)
    }
}
