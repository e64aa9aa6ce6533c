//! Any geometry that moves with a layer, such as a finer mesh for rendering.

use std::sync::Arc;

use glam::DVec3;

use super::Layer;
use super::body::{Body, Kind, Mesh};
use super::flesh::stencil;
use crate::error::Result;
use crate::geometry::{self, Geometry, Parts, PointsMut};
use crate::meshing::Cell;
use crate::solver::Stencil;

pub struct Rider {
    layer: Arc<Layer>,
    rest: Vec<DVec3>,
    embedding: Vec<Stencil>,
    /// On cloth, in place of that. Its nodes alone could not turn a point that lies off it.
    seats: Vec<geometry::Rider>,
}

impl Rider {
    /// `geometry` lies where the layer is modelled, or has a `tpose` that does. A part of it that has the name of a
    /// muscle rides on that muscle.
    pub fn new(layer: &Arc<Layer>, geometry: &Geometry) -> Result<Self> {
        layer.context.cancellable(|| Self::bound(layer, geometry))
    }

    fn bound(layer: &Arc<Layer>, geometry: &Geometry) -> Result<Self> {
        let (body, tpose) = (&layer.body, geometry.in_tpose()?);
        let rest = tpose.as_ref().unwrap_or(geometry).points().to_vec();
        if body.kind == Kind::Cloth {
            let surface = &body.paint.input.rest;
            let seats = layer.context.map(&rest, |&point| surface.rider(surface.closest(point), point));
            return Ok(Self { layer: layer.clone(), rest, embedding: Vec::new(), seats });
        }
        let mut muscles = vec![None; rest.len()];
        if body.kind == Kind::Muscle && Parts::are_named(geometry) && geometry.primitive_count() > 0 {
            let (parts, names) = (Parts::of(geometry)?, &body.paint.input.parts.names);
            let of_part: Vec<_> = parts.names.iter().map(|name| names.iter().position(|own| own == name)).collect();
            muscles.iter_mut().zip(&parts.of_point).for_each(|(muscle, &part)| *muscle = of_part[part as usize]);
        }
        let mut embedding = vec![Stencil::default(); rest.len()];
        layer.context.update(&mut embedding, |index, stencil| *stencil = embed(body, rest[index], muscles[index]));
        Ok(Self { layer: layer.clone(), rest, embedding, seats: Vec::new() })
    }

    /// Its points now, in their order.
    pub fn points(&self, out: PointsMut) -> Result<()> {
        out.check(self.rest.len())?;
        if self.layer.body.kind == Kind::Cloth {
            let surface = self.layer.surface().latest();
            return out.fill(&self.layer.context.map(&self.seats, |&seat| surface.carry(seat).0));
        }
        let positions = self.layer.state.lock().dynamics.positions.clone();
        out.fill(&self.layer.body.deform(&self.layer.context, &self.rest, &self.embedding, |node| positions[node]))
    }
}

/// The nearest place on the layer's surface says which muscle or finger a point belongs to.
fn embed(body: &Body, point: DVec3, muscle: Option<usize>) -> Stencil {
    let surface = &body.paint.input.rest;
    let part = |triangle: u32| surface.surface.part_of_triangle[triangle as usize];
    let is_own = |triangle| muscle.is_none_or(|muscle| part(triangle) as usize == muscle);
    let foot = surface.closest_where(point, f64::INFINITY, is_own).unwrap_or_else(|| surface.closest(point));
    let corner = surface.surface.triangles[foot.triangle as usize][0] as usize;
    match &body.mesh {
        Mesh::Shell(shell) => shell.weights(corner, point).map_or(body.embedding[corner], Stencil::new),
        Mesh::Sheet(_) => unreachable!("cloth has seats"),
        Mesh::Solid(solid) => {
            let is_own = |cell: &Cell| body.kind != Kind::Muscle || cell.part == part(foot.triangle);
            let Some(home) = solid.locate(surface.position(foot), is_own) else { return body.embedding[corner] };
            let is_inside = surface.signed_distance(foot, point) < 0.0;
            let is_near =
                |cell: &Cell| is_inside || cell.nodes().iter().any(|node| solid.cells[home].nodes().contains(node));
            let is_home = solid.distance(&solid.cells[home], point) == 0.0;
            let cell = if is_home { None } else { solid.locate(point, |cell| is_own(cell) && is_near(cell)) };
            stencil(solid, cell.unwrap_or(home), point)
        }
    }
}
