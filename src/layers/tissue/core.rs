//! The core of a tissue: which nodes belong to it, how they follow the supports, and how it shrinks.

use std::sync::Arc;

use glam::DVec3;

use crate::context::Context;
use crate::error::{Result, ensure};
use crate::geometry::{Geometry, Pose, Primitive, Seams, Surface};
use crate::layers::attachment::{Bond, Hold, Role, is_firm};
use crate::layers::body::Body;
use crate::layers::flesh::Flesh;
use crate::layers::input::Input;
use crate::layers::potential::Potential;
use crate::layers::supports::{Seat, Supports};
use crate::meshing::Solid;
use crate::params::TissueSettings;
use crate::solver::Stencil;

/// In cells: how near a support a node counts as within it, and how near a falloff curve it is pinned.
const ANATOMY_MARGIN: f64 = 0.25;
const CURVE_MARGIN: f64 = 0.87;
/// The share of the core's stiffness that is left half way from a falloff curve to the surface.
const HALF_WAY_HOLD: f64 = 0.02;
/// The same share on an envelope, per metre of the body's thickness. There the core stands for muscles that would
/// jiggle too, and this keeps its sag a fixed share of the body.
const ENVELOPE_HOLD: f64 = 3.0;

struct Node {
    node: u32,
    site: usize,
    seat: Seat,
    /// The weight of its spring, or none if it is pinned.
    weight: Option<f64>,
    inwards: DVec3,
}

pub(super) struct Core {
    nodes: Vec<Node>,
    /// Per cell.
    pub cells: Vec<bool>,
    pub touches_support: bool,
}

impl Core {
    pub fn new(
        context: &Context,
        flesh: &Flesh,
        supports: &Supports,
        is_envelope: &[bool],
        settings: &TissueSettings,
    ) -> Result<Self> {
        let Flesh { solid, paint, .. } = flesh;
        let (body, thickness) = (&paint.input.rest, paint.values(&settings.thickness)?);
        let hull = Geometry::given(&settings.core_surface, Primitive::Polygons)?;
        let hull = hull
            .map(|hull| Input::new(&hull, Seams::All))
            .transpose()
            .map_err(|error| error.within("'core_surface'"))?;
        let curves = Geometry::given(&settings.core_falloff, Primitive::Curves)?.map(|curves| as_slivers(&curves));

        // The cells that hold the surface are always tissue.
        let (mut sites, mut volumes, mut is_shallow) =
            (vec![None; solid.nodes.len()], vec![0.0; solid.nodes.len()], vec![false; solid.nodes.len()]);
        for (index, cell) in solid.cells.iter().enumerate() {
            for node in cell.nodes().iter().map(|&node| node as usize) {
                sites[node] = Some(index);
                volumes[node] += cell.fill * solid.volume(cell) / cell.nodes().len() as f64;
                is_shallow[node] |= cell.patch.is_some();
            }
        }
        let deep: Vec<_> = (0..solid.nodes.len())
            .filter_map(|node| Some((node, sites[node].filter(|_| !is_shallow[node])?)))
            .collect();
        let inwards = shrinkage(solid, &is_shallow);
        let nodes = context.map(&deep, |&(node, site)| {
            let point = solid.nodes[node];
            let depth = point.distance(body.position(body.walk(paint.places[site].triangle, point)));
            let seat = supports.closest(point, f64::INFINITY)?;
            let is_in_anatomy = !is_envelope[seat.support] && seat.distance < ANATOMY_MARGIN * solid.size;
            let is_core = match &hull {
                Some(hull) => hull.rest.signed_distance(hull.rest.closest(point), point) < 0.0,
                None if thickness[site] >= 0.0 => depth > thickness[site],
                None => is_in_anatomy || depth > 0.5 * flesh.thickness,
            };
            let share = match &curves {
                Some(curves) => Some(point.distance(curves.position(curves.closest(point))))
                    .filter(|&distance| distance > CURVE_MARGIN * solid.size)
                    .map(|distance| HALF_WAY_HOLD * (depth / distance).powi(2)),
                None if is_envelope[seat.support] => Some(ENVELOPE_HOLD * flesh.thickness * context.meters_per_unit),
                None => (!is_in_anatomy).then_some(1.0),
            };
            let weight = share.map(|share| share * volumes[node] / flesh.thickness.powi(2));
            is_core.then_some(Node { node: node as u32, site, seat, weight, inwards: inwards[node] })
        });
        let nodes: Vec<Node> = nodes.into_iter().flatten().collect();
        ensure!(
            hull.is_none() || !nodes.is_empty(),
            "'core_surface' holds no node of the tissue; check its place and unit, or lower element_size"
        );
        let mut is_core = vec![false; solid.nodes.len()];
        nodes.iter().for_each(|core| is_core[core.node as usize] = true);
        Ok(Self {
            cells: solid.cells.iter().map(|cell| cell.nodes().iter().all(|&node| is_core[node as usize])).collect(),
            touches_support: nodes.iter().any(|core| core.seat.distance < 2.0 * solid.size),
            nodes,
        })
    }

    /// Where the tissue is not one with the core, gives it nodes of its own. Returns their links to the core's.
    pub fn detach(&self, flesh: &mut Flesh, settings: &TissueSettings) -> Result<Vec<([u32; 2], Bond)>> {
        let (stiffness, solid) = (flesh.paint.values(&settings.solid_stiffness)?, &mut flesh.solid);
        let mut is_tissue = vec![false; solid.nodes.len()];
        let tissue = solid.cells.iter().zip(&self.cells).filter(|(_, is_core)| !**is_core);
        tissue.flat_map(|(cell, _)| cell.nodes()).for_each(|&node| is_tissue[node as usize] = true);
        let (mut twins, mut links): (Vec<u32>, _) = ((0..solid.nodes.len() as u32).collect(), Vec::new());
        for &Node { node, site, .. } in &self.nodes {
            if is_tissue[node as usize] && !is_firm(stiffness[site], &settings.solid_stiffness) {
                twins[node as usize] = solid.nodes.len() as u32;
                solid.nodes.push(solid.node(node));
                links.push((
                    [node, twins[node as usize]],
                    Bond::new(Role::Solid, site, solid.size.powi(2) / flesh.span),
                ));
            }
        }
        for (cell, _) in solid.cells.iter_mut().zip(&self.cells).filter(|(_, is_core)| !**is_core) {
            cell.renumber(|node| twins[node as usize]);
        }
        Ok(links)
    }

    pub fn attach(&self, body: &mut Body) {
        for &Node { node, site, seat, weight, inwards } in &self.nodes {
            // A node whose cells have all gone to the tissue has no mass left.
            let weight = weight.filter(|_| body.model.inverse_masses[node as usize] > 0.0);
            if weight.is_none() {
                body.model.inverse_masses[node as usize] = 0.0;
            }
            let (hold, bond) =
                (weight.map_or(Hold::Follow, |_| Hold::Spring), Bond::new(Role::Core, site, weight.unwrap_or(0.0)));
            let (point, mut attachment) = body.attachment(&Stencil::single(node), Some(seat), hold, bond);
            attachment.inwards = body.supports.rest(seat.support).frame(seat.at).transpose() * inwards.as_vec3();
            body.attach([(point, attachment)]);
        }
    }
}

/// Curves as triangles without an area, so that the nearest point on them can be looked up.
fn as_slivers(curves: &Geometry) -> Pose {
    let spans = (0..curves.primitive_count()).map(|curve| curves.span(curve));
    let slivers = spans.flat_map(|span| {
        span.clone().map(move |point| [point, (point + 1).min(span.end - 1), point].map(|at| at as u32))
    });
    Pose::new(Arc::new(Surface::from_triangles(curves.points().len(), slivers.collect())), curves.points().to_vec())
}

/// How each node moves when every cell loses its whole volume, to first order: towards the middle of a limb, and not
/// along it.
fn shrinkage(solid: &Solid, is_shallow: &[bool]) -> Vec<DVec3> {
    let held = (0..).zip(is_shallow).filter(|(_, is_shallow)| **is_shallow).map(|(node, _)| (node, 0.0));
    let potential = Potential::new(solid, &solid.cells, held, 1.0, 1e-3);
    let mut sums = vec![(DVec3::ZERO, 0.0); solid.nodes.len()];
    for cell in solid.cells.iter().filter(|cell| cell.patch.is_none()) {
        let gradient = solid.gradient(cell, |node| potential.at(node));
        for &node in cell.nodes() {
            let (sum, count) = &mut sums[node as usize];
            (*sum, *count) = (*sum + gradient, *count + 1.0);
        }
    }
    sums.into_iter().map(|(sum, count): (DVec3, f64)| sum / count.max(1.0)).collect()
}
