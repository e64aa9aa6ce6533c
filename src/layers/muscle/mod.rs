//! Muscles: one solid per part, fixed to bones at its ends, sliding on them in between, and tied to its neighbours.

mod ends;
mod fibres;
mod flex;
mod ties;

pub(super) use flex::{MuscleState, Muscles};

use super::attachment::{Attachment, Springs};
use super::body::{Body, Kind};
use super::damping::{Damping, Frequency};
use super::flesh::{Input, Material, Patch, lattice_body, patches};
use super::supports::Supports;
use crate::context::Context;
use crate::error::Result;
use crate::geometry::{Geometry, Seams};
use crate::meshing::{Cell, Lattice};
use crate::params::{MuscleSettings, Params};
use ends::End;
use ties::Ties;

/// Across the muscles' mean thickness, which their tendons keep low.
const CELLS_ACROSS: f64 = 1.0;
/// The shear modulus of tendon over that of the belly.
const TENDON_STIFFENING: f64 = 3.0;
/// In cells: the gap up to which a muscle slides on a bone, and that from which an end prefers another muscle.
const SLIDING_REACH: f64 = 2.0;
const FAR_FROM_BONE: f64 = 1.5;
/// In cells: the depth of the muscle that sets the frequency of its jiggle.
const JIGGLE_DEPTH: f64 = 6.0;

/// What is found out about one muscle.
struct Muscle<'a> {
    cells: &'a [Cell],
    ends: [End; 2],
    /// The muscle that each end is joined to in place of a bone.
    hosts: [Option<u32>; 2],
}

pub(super) fn build<'a>(
    context: &Context,
    geometry: &'a Geometry,
    bones: Supports,
    params: &Params,
) -> Result<(Input<'a>, Body)> {
    let settings = MuscleSettings::read(params, context.meters_per_unit)?;
    let input = Input::new(geometry, Seams::WithinParts)?;
    let materials = input.materials(&settings.shape_stiffness, &settings.volume_stiffness, &settings.density)?;
    let fibre_stiffness = input.paint(&settings.fiberstiffness)?;
    let mut surfaces = vec![Vec::new(); input.parts.names.len()];
    for (&triangle, &part) in input.rest.surface.triangles.iter().zip(&input.rest.surface.part_of_triangle) {
        surfaces[part as usize].push(triangle);
    }
    let lattice = input.lattice(context, &surfaces, settings.element_size, CELLS_ACROSS)?;
    let patches = patches(&lattice);
    let belly = |cell: usize| materials[lattice.cells[cell].source as usize];

    let cells_of = |part: u32| {
        &lattice.cells[lattice.cells.partition_point(|cell| cell.part < part)
            ..lattice.cells.partition_point(|cell| cell.part <= part)]
    };
    let parts: Vec<_> = (0..surfaces.len() as u32).map(cells_of).collect();
    let mut muscles =
        context.map(&parts, |&cells| Muscle { cells, ends: ends::find(&lattice, cells, &bones), hosts: [None; 2] });
    let fibres: Vec<_> =
        context.map(&muscles, |muscle| fibres::trace(muscle.cells, &muscle.ends)).into_iter().flatten().collect();
    context.checkpoint("attaching", 0.5)?;
    let mut ties = Ties::new(&lattice, &patches, |cell| belly(cell).shear);
    join_heads(&mut muscles, &mut ties, lattice.size());
    muscles
        .iter()
        .zip(&input.parts.names)
        .for_each(|(muscle, name)| context.log(&describe(muscle, name, &input.parts.names, &bones)));

    let material = |cell: usize| {
        let shear = belly(cell).shear * (1.0 + (TENDON_STIFFENING - 1.0) * fibres[cell].tendon);
        Material { shear, bulk: belly(cell).bulk.max(shear), ..belly(cell) }
    };
    let mut body = lattice_body(context, Kind::Muscle, &input, &lattice, &patches, bones, material);
    body.model.tets.iter_mut().for_each(|tet| tet.fibre = fibres[tet.group as usize].direction);
    body.model.is_driven = true;
    body.model.links = ties.links();
    for Muscle { cells, ends, .. } in &muscles {
        ends.iter().flat_map(|end| &end.fixed).for_each(|&(cell, _, seat)| body.fix(&cells[cell].nodes, Some(seat)));
    }
    slide_on_bones(context, &mut body, &patches, belly);

    let lines = muscles.iter().map(|muscle| line(muscle, &muscles, &lattice, &body.supports)).collect();
    let strength = |(index, cell): (usize, &Cell)| {
        fibre_stiffness[cell.source as usize] * (1.0 - fibres[index].tendon) / material(index).shear
    };
    body.muscles =
        Some(Muscles::new(&input, &lattice, surfaces, lines, lattice.cells.iter().enumerate().map(strength).collect()));
    body.damping = Damping::new(&body, Frequency::of_flesh(&body.model, JIGGLE_DEPTH * lattice.size()));
    Ok((input, body))
}

/// An end that stops short of any bone, on a muscle that is attached, is taken for a head that merges into it.
fn join_heads(muscles: &mut [Muscle], ties: &mut Ties, size: f64) {
    let is_far = |end: &End| end.fixed.iter().all(|(_, _, seat)| seat.distance > FAR_FROM_BONE * size);
    let is_attached: Vec<bool> = muscles.iter().map(|muscle| !muscle.ends.iter().any(is_far)).collect();
    for Muscle { cells, ends, hosts } in muscles {
        for (end, host) in ends.iter_mut().zip(hosts).filter(|(end, _)| is_far(end)) {
            *host = ties.join(end.cells.iter().map(|&cell| &cells[cell as usize]), |part| is_attached[part as usize]);
            if host.is_some() {
                end.fixed.clear();
            }
        }
    }
}

fn describe(muscle: &Muscle, name: &str, names: &[String], bones: &Supports) -> String {
    let [first, second] = [0, 1].map(|end| {
        let mut holders: Vec<&str> = muscle.ends[end].fixed.iter().map(|(_, _, seat)| bones.part_name(seat)).collect();
        holders.extend(muscle.hosts[end].map(|host| names[host as usize].as_str()));
        holders.sort_unstable();
        holders.dedup();
        if holders.is_empty() { "nothing".to_owned() } else { holders.join(", ") }
    });
    format!("muscle '{name}' runs from {first} to {second}")
}

/// A joined end pulls on the nearer end of its host.
fn line(muscle: &Muscle, all: &[Muscle], lattice: &Lattice, bones: &Supports) -> Option<flex::Line> {
    let [first, second] = [0, 1].map(|end| match muscle.hosts[end] {
        None => muscle.ends[end].middle(),
        Some(host) => {
            let tip = lattice.centre(&muscle.cells[muscle.ends[end].cells[0] as usize]);
            all[host as usize]
                .ends
                .iter()
                .filter_map(End::middle)
                .min_by(|a, b| a.0.distance(tip).total_cmp(&b.0.distance(tip)))
        }
    });
    flex::Line::new([first?, second?], bones)
}

fn slide_on_bones(context: &Context, body: &mut Body, patches: &[Patch], material: impl Fn(usize) -> Material + Sync) {
    let size = body.element_size;
    let reach = SLIDING_REACH * size;
    let attached = context.map(patches, |patch| {
        let seat =
            body.supports.closest(patch.centre, reach).filter(|_| body.model.inverse_mass_of(&patch.stencil) > 0.0)?;
        let per_modulus = patch.area * (1.0 - seat.distance.max(0.0) / reach).powi(2) / size;
        let Material { shear, bulk, .. } = material(patch.cell);
        // Bone does not give, a tendon can lift off it, and only loose tissue resists sliding.
        let springs = Springs {
            push: 2.0 * bulk * per_modulus,
            pull: 0.5 * shear * per_modulus,
            along: 0.1 * shear * per_modulus,
        };
        Some((patch.stencil, Attachment::sliding(&body.supports, seat, patch.centre, springs, size)))
    });
    body.attach(attached.into_iter().flatten());
}
