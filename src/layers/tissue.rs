//! The flesh between the anatomy and the skin.
//!
//! A lattice fills the whole body. Its core, the nodes that lie in a support and well under the surface, follows
//! the supports, and the other deep nodes hang from them. Its surface keeps its height over the supports near it
//! and slides on them.

use super::attachment::{Attachment, Goal, Hold, Springs};
use super::body::{Body, Kind};
use super::damping::{Damping, Frequency};
use super::flesh::{Input, lattice_body, patches};
use super::supports::Supports;
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::geometry::{Geometry, Seams};
use crate::params::{Params, TissueSettings};
use crate::solver::Stencil;

/// Across the body's mean thickness, which for a limb is its radius.
pub(super) const CELLS_ACROSS: f64 = 6.0;
/// In cells: how near a support a deep node is core, and how far from one the surface still slides on it.
const CORE_MARGIN: f64 = 0.25;
const SLIDING_REACH: f64 = 3.0;
/// Of the springs that deep tissue hangs from, in radians a second. They stand for the organs and fascia that a
/// model leaves out, and keep its sag near 2 mm.
const SUSPENSION: f64 = 70.0;

pub(super) fn build<'a>(
    context: &Context,
    geometry: &'a Geometry,
    supports: Supports,
    params: &Params,
) -> Result<(Input<'a>, Body)> {
    let settings = TissueSettings::read(params, context.meters_per_unit)?;
    supports.require("the muscles and bones that the tissue covers")?;
    let input = Input::new(geometry, Seams::All)?;
    let materials = input.materials(&settings.shape_stiffness, &settings.volume_stiffness, &settings.density)?;
    let lattice = input.lattice(
        context,
        std::slice::from_ref(&input.rest.surface.triangles),
        settings.element_size,
        CELLS_ACROSS,
    )?;
    let material = |cell: usize| materials[lattice.cells[cell].source as usize];
    let patches = patches(&lattice);
    let mut body = lattice_body(context, Kind::Tissue, &input, &lattice, &patches, supports, material);
    let (size, supports) = (lattice.size(), &body.supports);

    let mut is_shallow = vec![false; body.model.rest.len()];
    patches.iter().flat_map(|patch| patch.stencil.nodes()).for_each(|&node| is_shallow[node as usize] = true);
    let deep: Vec<u32> = (0..).zip(is_shallow).filter(|(_, is_shallow)| !is_shallow).map(|(node, _)| node).collect();
    let seats = context.map(&deep, |&node| supports.closest(lattice.node(node), f64::INFINITY));
    let surface = context.map(&patches, |patch| {
        let reach = SLIDING_REACH * size;
        let seat = supports.closest(patch.centre, reach)?;
        // The layer between the surface and the support, as springs. They fade out where the lattice resolves it.
        let gap = seat.distance.max(0.0);
        let per_modulus = patch.area * (1.0 - gap / reach).powi(2) / (gap + 0.25 * size);
        let material = material(patch.cell);
        let springs = Springs {
            push: 3.0 * material.bulk * per_modulus,
            pull: 0.3 * material.bulk * per_modulus,
            along: 0.5 * material.shear * per_modulus,
        };
        Some((patch.stencil, Attachment::sliding(supports, seat, patch.centre, springs, size)))
    });
    context.checkpoint("attaching", 1.0)?;
    for (node, seat) in deep.into_iter().zip(seats) {
        if seat.is_some_and(|seat| seat.distance < CORE_MARGIN * size) {
            body.fix(&[node], seat);
        } else {
            let hold = Hold::Spring((SUSPENSION.powi(2) / body.model.inverse_masses[node as usize]) as f32);
            let goal = Goal::new(&body.supports, seat, lattice.node(node));
            body.attach([(Stencil::single(node), Attachment { goal, hold })]);
        }
    }
    let touches = surface.iter().any(Option::is_some) || body.model.inverse_masses.contains(&0.0);
    ensure!(touches, "nothing in 'on' lies inside the body; check that both have the same place and unit");
    body.attach(surface.into_iter().flatten());
    body.damping = Damping::new(&body, Frequency::of_flesh(&body.model, CELLS_ACROSS * size));
    Ok((input, body))
}
