//! A thin solid whose surface resists stretching. Its surface and its underside each slide over its support.

use std::sync::Arc;

use glam::Vec3;

use super::attachment::{Attachment, Bond, Goal, Role, Underside};
use super::body::{Body, Kind, Mesh};
use super::collisions::Collisions;
use super::input::Input;
use super::paint::{Overlay, Paint};
use super::supports::Supports;
use super::touch::{Hull, solid_paints};
use super::tuning::{Elements, Grip, Material, Tie};
use crate::context::Context;
use crate::error::{Result, ensure, invalid};
use crate::geometry::{Geometry, Groups, Primitive, Seams};
use crate::meshing::{Extent, Shell};
use crate::params::{Params, SkinSettings};
use crate::solver::{Model, Stencil, Tet};

/// Skin is finer than the tissue under it by this factor.
const REFINEMENT: f64 = 1.4;
/// In default elements. Skin that is further from every support hangs from its neighbours.
const REACH: f64 = 8.0;
const SLIDE_DISTANCE: f64 = 4.0;
/// In elements. The input rides on the solid, and would magnify the shear of a thinner one.
const LEAST_THICKNESS: f64 = 0.02;
/// However loose the skin is, its underside resists sinking with this share of its own bulk modulus.
const LEAST_PUSH: f32 = 0.125;

pub(super) fn build(context: &Context, geometry: &Geometry, supports: Supports, params: &Params) -> Result<Body> {
    let settings = SkinSettings::read(params, context.meters_per_unit)?;
    supports.require("the tissue that the skin lies on")?;
    ensure!(
        geometry.primitive() != Primitive::Tets,
        "the geometry is tetrahedra; pass the surface, and them as 'solid'"
    );
    let input = Input::new(geometry, Seams::All)?;
    let (points, triangles) = (&input.rest.points, input.rest.surface.triangles.as_slice());
    let extent = Extent::of(points, [triangles]);
    let default_size = extent.element_size(0.0, super::tissue::CELLS_ACROSS).map(|size| size / REFINEMENT);
    let size = if settings.element_size == 0.0 { default_size.clone()? } else { settings.element_size };
    extent.check_shell(size)?;
    context.checkpoint("meshing", 0.0)?;
    let depths: Vec<f64> =
        input.point_values(&settings.thickness)?.iter().map(|depth| depth.max(LEAST_THICKNESS * size)).collect();
    let mut shell = Shell::new(points, triangles, size, &depths);
    ensure!(!shell.tets.is_empty(), "an element_size of {size:.3e} leaves no solid; lower element_size or thickness");
    let edited = Geometry::given(&settings.solid, Primitive::Tets)?;
    let overlay = edited.map(|edited| edit(&mut shell, edited)).transpose().map_err(|error| error.within("'solid'"))?;
    context.checkpoint("meshing", 1.0)?;

    // A node and the one under it have their paint from one place.
    let (count, outer) = (shell.inner.len(), (0..shell.inner.len()).collect::<Vec<_>>());
    let places =
        context.map(&outer, |&node| input.rest.walk_from(shell.sources[node], shell.outer.points[node])).repeat(2);
    let parts = places.iter().map(|place| input.rest.surface.part_of_triangle[place.triangle as usize]).collect();
    let paint = Paint { input, places, parts, overlay };
    let (density, thickness) =
        (paint.values(&settings.density)?, paint.values(&settings.thickness)?.at_least(LEAST_THICKNESS * size));
    let half_mass = |node: usize| 0.5 * density[node] * thickness[node] * shell.areas[node % count];
    let model = Model {
        rest: shell.nodes(),
        inverse_masses: (0..2 * count).map(|node| half_mass(node).recip()).collect(),
        tets: shell.tets.iter().map(|&nodes| Tet { nodes, fibre: Vec3::ZERO, group: nodes[0] }).collect(),
        links: Vec::new(),
        ..Model::default()
    };
    // An inner node whose tetrahedra all folded away would otherwise fall out.
    let mut is_held = vec![false; 2 * count];
    shell.tets.as_flattened().iter().for_each(|&node| is_held[node as usize] = true);
    let loose = (0..count).filter(|&node| !is_held[node + count]).map(|node| [node as u32, (node + count) as u32]);
    let edges: Vec<_> = shell.outer.surface.edges().into_iter().chain(loose).collect();
    let weights: Vec<f64> = (0..count).map(|node| shell.areas[node] / thickness[node]).collect();
    let collisions = settings.self_collision.then(|| Collisions::of_shell(context, &shell));

    let span = default_size.unwrap_or(size);
    let mut body = Body::new(context, Kind::Skin, model, Mesh::Shell(Box::new(shell)), paint, span, supports);
    body.hull = Hull::new(&body.paint.input, &solid_paints!(settings, None), false)?;
    // Springs of this stiffness on equilateral triangles make a membrane of that Young's modulus.
    let bond = |site: usize| Bond::new(Role::Stretch, site, 0.5 * 3f64.sqrt() * thickness[site]);
    body.link(edges.into_iter().map(|nodes| (nodes, bond(nodes[0] as usize))));
    attach(context, &mut body, &weights);
    ensure!(
        !body.anchors.is_empty(),
        "nothing in 'on' lies near the skin; check that both have the same place and unit"
    );
    body.collisions = collisions;
    Ok(body)
}

fn edit(shell: &mut Shell, edited: Arc<Geometry>) -> Result<Overlay> {
    let count = 2 * shell.inner.len();
    ensure!(
        edited.points().len() == count && edited.indices() == shell.tets.as_flattened(),
        "it has other tetrahedra than this skin; edit only the points and attributes of the skin's own solid"
    );
    if let Some(tet) = shell.move_nodes(edited.points()) {
        return Err(invalid!("tetrahedron {tet} is flat or inside out; move its points back"));
    }
    let points = Groups::new(count, (0..count as u32).map(|node| (node, node)));
    Ok(Overlay { geometry: edited, points, primitives: Groups::around_points(count, &shell.tets) })
}

/// `weights` has one per outer node.
fn attach(context: &Context, body: &mut Body, weights: &[f64]) {
    let outer: Vec<usize> = (0..weights.len()).collect();
    let surface = context.map(&outer, |&node| {
        let seat = body.supports.closest(body.model.rest[node], REACH * body.span)?;
        Some(body.sliding(&Stencil::single(node as u32), seat, Bond::new(Role::Surface, node, weights[node])))
    });
    body.attach(surface.into_iter().flatten());
    let under = |(leader, above): (usize, &Attachment)| {
        let (Goal::Carried { support, rider }, outer) = (above.goal, above.bond.site as usize) else { return None };
        let (inner, rest) = (outer + weights.len(), &body.model.rest);
        let offset = body.supports.rest(support).frame(rider.seat).transpose() * (rest[inner] - rest[outer]).as_vec3();
        let bond = Bond::new(Role::Solid, inner, weights[outer]);
        Some(Underside { leader: leader as u32, offset, bond })
    };
    body.undersides = body.attachments.iter().enumerate().filter_map(under).collect();
    body.anchors.extend(body.undersides.iter().map(|under| Stencil::single(under.bond.site)));
}

pub(super) fn tune(body: &Body, params: &Params, meters_per_unit: f64) -> Result<Elements> {
    let (settings, paint) = (SkinSettings::read(params, meters_per_unit)?, &body.paint);
    let [shear, bulk, stretch, thickness, rest_scale, volume_scale, surface_scale] = paint.all([
        &settings.shape_stiffness,
        &settings.volume_stiffness,
        &settings.stretch_stiffness,
        &settings.thickness,
        &settings.rest_scale,
        &settings.volume_scale,
        &settings.surface_rest_scale,
    ])?;
    let [solid, solid_damping, surface, surface_damping, slide, slide_rate] = paint.all([
        &settings.solid_stiffness,
        &settings.solid_damping_ratio,
        &settings.surface_stiffness,
        &settings.surface_damping_ratio,
        &settings.slide_stiffness,
        &settings.slide_rate,
    ])?;
    let thickness = thickness.at_least(LEAST_THICKNESS * body.element_size);
    let range = paint.values(&settings.slide_distance)?.or(SLIDE_DISTANCE * body.span);
    let grip = |bond: &Bond| {
        // Each side takes half of the pull home, so that it does not shear the solid.
        let along = 0.5 * bond.stiffness(&slide) * bond.read(&thickness);
        if bond.role == Role::Solid {
            let (pull, damping_ratio) = (bond.stiffness(&solid), bond.read(&solid_damping));
            Grip { push: pull.max(LEAST_PUSH * bond.stiffness(&bulk)), pull, along, damping_ratio, ..Grip::default() }
        } else {
            let (pull, damping_ratio) = (bond.stiffness(&surface), bond.read(&surface_damping));
            let (lag, range) = (1.0 - bond.read(&slide_rate), bond.read(&range));
            Grip { push: pull, pull, along, damping_ratio, lag, range, ..Grip::default() }
        }
    };
    let grips: Vec<Grip> = body.anchor_bonds().map(grip).collect();
    let springs: f64 = grips.iter().map(|grip| f64::from(grip.along)).sum();
    let mass: f64 = body.model.inverse_masses.iter().map(|inverse| inverse.recip()).sum();
    let material =
        |site| Material::of_moduli(shear[site], bulk[site], 1.0).scaled(rest_scale[site], volume_scale[site]);
    let tie = |bond: &Bond| Tie { rest_scale: bond.read(&surface_scale), ..Tie::new(bond.stiffness(&stretch), 0.0) };
    Ok(Elements {
        materials: (0..paint.places.len()).map(material).collect(),
        flexes: Vec::new(),
        grips,
        ties: body.bonds.iter().map(tie).collect(),
        damping_ratios: paint.values(&settings.damping_ratio)?,
        frequency: Some((springs / mass).sqrt()),
        contact_stiffness: 2.0 * bulk.mean() / thickness.mean(),
        quality: settings.quality,
        threads: None,
    })
}
