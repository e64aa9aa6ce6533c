//! A plain elastic solid, from tetrahedra or from a surface to fill.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::attachment::{Attachment, Goal, Hold};
use super::body::{Body, Kind};
use super::damping::{Damping, Frequency};
use super::flesh::{Input, Material, lattice_body, patches};
use super::supports::Supports;
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::geometry::{Geometry, Parts, Pose, Primitive, Seams, Surface};
use crate::params::{Params, SoftBodySettings};
use crate::solver::{Model, Stencil};

/// Of the spring that a pin of 0.5 makes, in radians a second.
const HALF_PIN_FREQUENCY: f64 = 5.0 * TAU;
const CELLS_ACROSS: f64 = 4.0;

pub(super) fn build<'a>(
    context: &Context,
    geometry: &'a Geometry,
    supports: Supports,
    params: &Params,
) -> Result<(Input<'a>, Body)> {
    let settings = SoftBodySettings::read(params, context.meters_per_unit)?;
    let (input, mut body) = if geometry.primitive() == Primitive::Tets {
        ensure!(settings.element_size == 0.0, "'element_size' is for surfaces; tetrahedra are used as given");
        from_tets(geometry, supports, &settings)?
    } else {
        let input = Input::new(geometry, Seams::All)?;
        let materials = materials(&input, &settings)?;
        let lattice = input.lattice(
            context,
            std::slice::from_ref(&input.rest.surface.triangles),
            settings.element_size,
            CELLS_ACROSS,
        )?;
        let body = lattice_body(context, Kind::SoftBody, &input, &lattice, &patches(&lattice), supports, |cell| {
            materials[lattice.cells[cell].source as usize]
        });
        (input, body)
    };
    pin(&mut body, geometry.points(), &input.paint(&settings.pin)?);
    ensure!(
        body.supports.0.is_empty() || !body.anchors.is_empty(),
        "'on' carries pinned points, but none is pinned; set 'pin'"
    );
    body.damping = Damping::new(&body, Frequency::OfMotion);
    Ok((input, body))
}

fn materials(input: &Input, settings: &SoftBodySettings) -> Result<Vec<Material>> {
    let values = input
        .paint(&settings.young_modulus)?
        .into_iter()
        .zip(input.paint(&settings.poisson_ratio)?)
        .zip(input.paint(&settings.density)?);
    let material = |((young, poisson), density): ((f64, f64), f64)| {
        let shear = young / (2.0 * (1.0 + poisson));
        Material { shear, bulk: shear / (1.0 - 2.0 * poisson), density }
    };
    Ok(values.map(material).collect())
}

fn from_tets<'a>(geometry: &'a Geometry, supports: Supports, settings: &SoftBodySettings) -> Result<(Input<'a>, Body)> {
    let points = geometry.points();
    let (tets, volumes) = oriented(geometry)?;
    let surface = Surface::from_triangles(points.len(), boundary(&tets));
    ensure!(!surface.triangles.is_empty(), "the tetrahedra have no outer face; remove the duplicates among them");
    let input =
        Input { geometry, parts: Parts::of(geometry)?, rest: Arc::new(Pose::new(Arc::new(surface), points.to_vec())) };
    let materials = materials(&input, settings)?;
    let (mut model, mut masses) = (Model { rest: points.to_vec(), ..Model::default() }, vec![0.0; points.len()]);
    for (&nodes, volume) in tets.iter().zip(&volumes) {
        let mean =
            |value: fn(&Material) -> f64| nodes.iter().map(|&node| value(&materials[node as usize])).sum::<f64>() / 4.0;
        let material = Material { shear: mean(|m| m.shear), bulk: mean(|m| m.bulk), density: mean(|m| m.density) };
        model.tets.push(material.tet(nodes, 1.0));
        nodes.iter().for_each(|&node| masses[node as usize] += material.density * volume / 4.0);
    }
    // A point that no tetrahedron uses stays where it is.
    model.inverse_masses = masses.into_iter().map(|mass| if mass > 0.0 { mass.recip() } else { 0.0 }).collect();
    let element_size = (6.0 * volumes.iter().sum::<f64>() / volumes.len() as f64).cbrt();
    let mut body = Body::new(Kind::SoftBody, model, element_size, supports);
    body.embedding = (0..points.len() as u32).map(Stencil::single).collect();
    body.probes = (0..points.len() as u32)
        .filter(|&point| !input.rest.surface.fans.of(point).is_empty())
        .map(Stencil::single)
        .collect();
    Ok((input, body))
}

/// The tetrahedra in positive orientation, and their volumes.
fn oriented(geometry: &Geometry) -> Result<(Vec<[u32; 4]>, Vec<f64>)> {
    ensure!(geometry.primitive_count() > 0, "the geometry has no tetrahedra");
    let orient = |(index, &[a, b, c, d]): (usize, &[u32; 4])| {
        let [p, q, r] = [b, c, d].map(|node| geometry.points()[node as usize] - geometry.points()[a as usize]);
        let volume = p.cross(q).dot(r) / 6.0;
        let longest = p.length().max(q.length()).max(r.length());
        ensure!(
            volume.abs() > 1e-7 * longest.powi(3),
            "tetrahedron {index} (points {a}, {b}, {c}, {d}) is flat; remove it, or pass a surface to fill"
        );
        Ok((if volume > 0.0 { [a, b, c, d] } else { [b, a, c, d] }, volume.abs()))
    };
    geometry.indices().as_chunks().0.iter().enumerate().map(orient).collect()
}

/// The faces that only one tetrahedron has, facing outwards.
fn boundary(tets: &[[u32; 4]]) -> Vec<[u32; 3]> {
    let faces = tets.iter().flat_map(|&[a, b, c, d]| [[a, c, b], [a, b, d], [a, d, c], [b, c, d]]);
    let mut unmatched = FxHashMap::default();
    for face in faces {
        let mut key = face;
        key.sort_unstable();
        if unmatched.remove(&key).is_none() {
            unmatched.insert(key, face);
        }
    }
    let mut boundary: Vec<_> = unmatched.into_values().collect();
    boundary.sort_unstable();
    boundary
}

fn pin(body: &mut Body, points: &[DVec3], pins: &[f64]) {
    let seat = |body: &Body, point: usize| body.supports.closest(points[point], f64::INFINITY);
    let sprung = (0..points.len()).filter(|&point| pins[point] > 0.0 && pins[point] < 1.0);
    // Points of one lattice cell share its mass, or a denser surface would be pinned harder.
    let mut sharers: FxHashMap<u32, f64> = FxHashMap::default();
    sprung.clone().for_each(|point| *sharers.entry(body.embedding[point].nodes()[0]).or_default() += 1.0);
    for point in sprung {
        let (stencil, pin) = (body.embedding[point], pins[point]);
        let masses = stencil.nodes().iter().map(|&node| body.model.inverse_masses[node as usize].recip());
        let mass = masses.sum::<f64>() / stencil.nodes().len() as f64 / sharers[&stencil.nodes()[0]];
        let hold = Hold::Spring((mass * HALF_PIN_FREQUENCY.powi(2) * pin / (1.0 - pin)) as f32);
        body.attach([(
            stencil,
            Attachment { goal: Goal::new(&body.supports, seat(body, point), points[point]), hold },
        )]);
    }
    for point in (0..points.len()).filter(|&point| pins[point] == 1.0) {
        let stencil = body.embedding[point];
        body.fix(stencil.nodes(), seat(body, point));
    }
}
