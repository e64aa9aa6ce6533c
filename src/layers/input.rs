//! The caller's geometry, ready to be filled and painted from.

use std::sync::Arc;

use glam::DVec3;

use crate::error::{Result, ensure};
use crate::geometry::{Domain, Geometry, Parts, Pose, Primitive, Seams, Surface};
use crate::params::Field;

pub(super) struct Input {
    /// In the pose that it is modelled in.
    pub geometry: Geometry,
    pub has_tpose: bool,
    pub parts: Parts,
    /// Its polygons, or the outer faces of its tetrahedra.
    pub rest: Arc<Pose>,
}

impl Input {
    pub fn new(geometry: &Geometry, seams: Seams) -> Result<Self> {
        let tpose = geometry.in_tpose()?;
        let (has_tpose, geometry) = (tpose.is_some(), tpose.unwrap_or_else(|| geometry.clone()));
        let parts = Parts::of(&geometry)?;
        let surface = match geometry.primitive() {
            Primitive::Tets => Surface::around_tets(&geometry.oriented_tets()?, &parts)?,
            _ => Surface::new(&geometry, &parts, seams, "the geometry")?.facing_outwards(geometry.points()),
        };
        let rest = Arc::new(Pose::new(Arc::new(surface), geometry.points().to_vec()));
        Ok(Self { geometry, has_tpose, parts, rest })
    }

    /// Polygons or curves where they start, and their reference pose, which alone says what is welded.
    pub fn of_cloth(geometry: &Geometry) -> Result<(Self, Vec<DVec3>)> {
        ensure!(geometry.primitive() != Primitive::Tets, "the geometry must be polygons or curves, not tetrahedra");
        let tpose = geometry.in_tpose()?;
        let (has_tpose, geometry) = (tpose.is_some(), tpose.unwrap_or_else(|| geometry.clone()));
        let (parts, reference) = (Parts::of(&geometry)?, geometry.in_pose("reference")?);
        let reference = reference.as_ref().unwrap_or(&geometry);
        let surface = match geometry.primitive() {
            Primitive::Curves => Surface::along_curves(&geometry, &parts)?,
            _ => Surface::new(reference, &parts, Seams::WithinParts, "the geometry")?,
        };
        let (rest, reference) =
            (Arc::new(Pose::new(Arc::new(surface), geometry.points().to_vec())), reference.points().to_vec());
        Ok((Self { geometry, has_tpose, parts, rest }, reference))
    }

    pub fn is_solid(&self) -> bool {
        self.geometry.primitive() == Primitive::Tets
    }

    /// The triangles of each part.
    pub fn part_surfaces(&self) -> Vec<Vec<[u32; 3]>> {
        let mut surfaces = vec![Vec::new(); self.parts.names.len()];
        for (&triangle, &part) in self.rest.surface.triangles.iter().zip(&self.rest.surface.part_of_triangle) {
            surfaces[part as usize].push(triangle);
        }
        surfaces
    }

    /// A parameter's value for each part, whatever is painted over it.
    pub fn part_values(&self, field: &Field) -> Result<Vec<f64>> {
        self.parts.check_names(field.param.name(), field.per_part.keys())?;
        Ok(self.parts.names.iter().map(|part| *field.per_part.get(part).unwrap_or(&field.value)).collect())
    }

    /// A parameter's value at each point: a point attribute, else a primitive one, else the part's, else the whole's.
    pub fn point_values(&self, field: &Field) -> Result<Vec<f64>> {
        let (name, of_part) = (field.param.name(), self.part_values(field)?);
        self.geometry.check_paint(field)?;
        let mut values: Vec<f64> = self.parts.of_point.iter().map(|&part| of_part[part as usize]).collect();
        for (primitive, value) in
            self.geometry.numbers(Domain::Primitive, name, 1)?.unwrap_or_default().iter().enumerate()
        {
            self.geometry.corners(primitive).for_each(|point| values[point] = value * field.scale);
        }
        for (point, value) in self.geometry.numbers(Domain::Point, name, 1)?.unwrap_or_default().iter().enumerate() {
            values[point] = value * field.scale;
        }
        Ok(values)
    }
}
