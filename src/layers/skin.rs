//! A thin solid whose surface resists stretching and slides over its support.

use super::attachment::{Attachment, Springs};
use super::body::{Body, Kind};
use super::damping::{Damping, Frequency};
use super::flesh::Input;
use super::supports::Supports;
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::geometry::{Geometry, Seams};
use crate::meshing::{Extent, Shell};
use crate::params::{Params, SkinSettings};
use crate::solver::{Link, Model, Stencil};

/// Skin is finer than the tissue under it by this factor.
const REFINEMENT: f64 = 1.4;
/// In elements. Skin that is further from every support hangs from its neighbours.
const REACH: f64 = 8.0;
/// The hold on its support, relative to its own stiffness across its thickness. More makes a deep crease flutter.
const GRIP: f64 = 0.25;

pub(super) fn build<'a>(
    context: &Context,
    geometry: &'a Geometry,
    supports: Supports,
    params: &Params,
) -> Result<(Input<'a>, Body)> {
    let settings = SkinSettings::read(params, context.meters_per_unit)?;
    supports.require("the tissue that the skin lies on")?;
    let input = Input::new(geometry, Seams::All)?;
    let materials = input.materials(&settings.shape_stiffness, &settings.volume_stiffness, &settings.density)?;
    let (stretch, slide, thickness) = (
        input.paint(&settings.stretch_stiffness)?,
        input.paint(&settings.slide_stiffness)?,
        input.paint(&settings.thickness)?,
    );
    let (points, triangles) = (&input.rest.points, input.rest.surface.triangles.as_slice());
    let extent = Extent::of(points, [triangles]);
    let size = match settings.element_size {
        0.0 => extent.element_size(0.0, super::tissue::CELLS_ACROSS)? / REFINEMENT,
        given => given,
    };
    extent.check_shell(size)?;
    context.checkpoint("meshing", 0.0)?;
    let shell = Shell::new(points, triangles, size, &thickness);
    ensure!(!shell.tets.is_empty(), "an element_size of {size:.3e} leaves no solid; lower element_size or thickness");
    context.checkpoint("meshing", 1.0)?;

    let count = shell.inner.len();
    let source = |node: u32| shell.sources[node as usize % count] as usize;
    let half_mass = |node: u32| {
        0.5 * materials[source(node)].density * thickness[source(node)] * shell.areas[node as usize % count]
    };
    let link = |nodes: [u32; 2]| {
        // Springs of this stiffness on equilateral triangles make a membrane of that Young's modulus.
        let stiffness =
            nodes.iter().map(|&node| 0.25 * 3f64.sqrt() * stretch[source(node)] * thickness[source(node)]).sum();
        Link { nodes, stiffness }
    };
    let model = Model {
        rest: [shell.outer.points.as_slice(), &shell.inner].concat(),
        inverse_masses: (0..2 * count as u32).map(|node| half_mass(node).recip()).collect(),
        tets: shell.tets.iter().map(|&nodes| materials[source(nodes[0])].tet(nodes, 1.0)).collect(),
        links: shell.outer.surface.edges().into_iter().map(link).collect(),
        is_driven: false,
    };
    let mut body = Body::new(Kind::Skin, model, size, supports);
    // An inner node whose tetrahedra all folded away would otherwise fall out.
    let mut is_held = vec![false; 2 * count];
    shell.tets.as_flattened().iter().for_each(|&node| is_held[node as usize] = true);
    let loose = (0..count as u32).filter(|&node| !is_held[node as usize + count]);
    body.model.links.extend(loose.map(|node| link([node, node + count as u32])));

    let outer: Vec<u32> = (0..count as u32).collect();
    let attached = context.map(&outer, |&node| {
        let (point, area) = (shell.outer.points[node as usize], shell.areas[node as usize]);
        let seat = body.supports.closest(point, REACH * size)?;
        let across = GRIP * materials[source(node)].bulk * area / thickness[source(node)];
        let springs = Springs { push: across, pull: across, along: slide[source(node)] * area };
        Some((Stencil::single(node), Attachment::sliding(&body.supports, seat, point, springs, size)))
    });
    body.attach(attached.into_iter().flatten());
    ensure!(
        !body.anchors.is_empty(),
        "nothing in 'on' lies near the skin; check that both have the same place and unit"
    );
    body.probes = outer.into_iter().map(Stencil::single).collect();
    body.embed(context, &input.rest, |point| shell.weights(point, points[point]).map(Stencil::new));
    let (springs, mass) = (0..count as u32).fold((0.0, 0.0), |(springs, mass), node| {
        (springs + slide[source(node)] * shell.areas[node as usize], mass + 2.0 * half_mass(node))
    });
    body.damping = Damping::new(&body, Frequency::Fixed((springs / mass).sqrt()));
    Ok((input, body))
}
