//! Cloth from polygons, and threads from curves.

mod air;
mod sheet;
mod tethers;
mod tune;

use std::collections::BTreeMap;

pub(super) use self::air::blow;
pub(super) use self::sheet::Sheet;
pub(super) use self::tune::{Threads, tune};
use super::attachment::{Bond, Role};
use super::body::{Body, Kind, Mesh};
use super::input::Input;
use super::paint::Paint;
use super::pins::pin;
use super::supports::Supports;
use super::touch::{Hull, Paints};
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::geometry::{Geometry, Primitive, bounds};
use crate::params::{ClothSettings, Params};

/// In metres. A curve is a ribbon as wide as it is thick, and needs some mass.
const LEAST_WIDTH: f64 = 1e-4;

pub(super) fn build(context: &Context, geometry: &Geometry, supports: Supports, params: &Params) -> Result<Body> {
    let settings = ClothSettings::read(params, context.meters_per_unit)?;
    let (input, reference) = Input::of_cloth(geometry)?;
    let paints = Paints {
        thickness: Some(&settings.thickness),
        outer_fatness: &settings.outer_fatness,
        inner_fatness: 0.0,
        self_fatness: &settings.self_fatness,
        self_thickness: Some(&settings.self_thickness),
        friction: &settings.friction,
    };
    let hull = Hull::new(&input, &paints, settings.self_collision)?;
    let width = |thickness: f64| thickness.max(LEAST_WIDTH / context.meters_per_unit);
    let widths: Vec<f64> = input.point_values(&settings.thickness)?.into_iter().map(width).collect();
    let sheet = Sheet::new(&input.rest, &reference, (geometry.primitive() == Primitive::Curves).then_some(&widths));
    ensure!(sheet.spacing > 0.0, "the geometry has no segment with a length");
    let parts = sheet.places.iter().map(|place| input.rest.surface.part_of_triangle[place.triangle as usize]).collect();
    let paint = Paint { input, places: sheet.places.clone(), parts, overlay: None };
    let [density, flatness] = paint.all([&settings.density, &settings.flat_angle])?;
    let model = sheet.model(&paint.input.rest, |node| density[node], |node| flatness[node]);
    let (low, high) = bounds(sheet.reference.iter().copied());
    let (pins, stitches) = (paint.input.point_values(&settings.pin)?, paint.input.point_values(&settings.stitch)?);
    let mut body =
        Body::new(context, Kind::Cloth, model, Mesh::Sheet(Box::new(sheet)), paint, 0.5 * low.distance(high), supports);
    body.hull = hull;
    cap_self_fatness(&mut body);
    pin(&mut body, &pins);
    sew(&mut body, &stitches);
    Ok(body)
}

/// A point's own neighbours would push it away if it were fatter than half the height of its triangles.
fn cap_self_fatness(body: &mut Body) {
    let Mesh::Sheet(sheet) = &body.mesh else { return };
    let (mut count, mut least) = (0, f32::INFINITY);
    for (fatness, node) in body.hull.points.iter_mut().zip(&sheet.node_of_point) {
        let Some(most) = node.map(|node| 0.5 * sheet.heights[node as usize] as f32) else { continue };
        if fatness.own > most {
            (fatness.own, count, least) = (most, count + 1, least.min(most));
        }
    }
    if count > 0 && body.hull.meets_itself {
        body.warnings.push(format!(
            "self thickness is capped by small triangles at {count} of {} points, down to {:.3e}",
            sheet.areas.len(),
            2.0 * least
        ));
    }
}

/// Links each point to the first that has its number.
fn sew(body: &mut Body, numbers: &[f64]) {
    let (mut firsts, stitched) = (BTreeMap::new(), body.paint.input.rest.surface.stitched.clone());
    for (number, &point) in numbers.iter().zip(&stitched).filter(|(number, _)| **number > 0.0) {
        let first = *firsts.entry(number.to_bits()).or_insert(point);
        if body.hull.seams.is_empty() {
            body.hull.seams = (0..numbers.len() as u32).collect();
        }
        let nodes = [first, point].map(|point| body.embedding[point as usize].nodes()[0]);
        if nodes[0] != nodes[1] && std::mem::replace(&mut body.hull.seams[point as usize], first) != first {
            body.link([(nodes, Bond::new(Role::Stitch, nodes[0] as usize, 0.0))]);
        }
    }
}
