//! Muscles: one solid per part, fixed to bones at its ends, sliding on them in between, and tied to its neighbours.

mod ends;
mod fibres;
mod flex;
mod graph;
mod lines;
mod neighbours;
mod report;
mod selection;
mod ties;
mod tune;

use std::collections::BTreeMap;

use glam::DVec3;

pub(super) use flex::Flex;
pub(super) use tune::tune;

use super::attachment::{Bond, Hold, Role, is_firm};
use super::body::{Body, Kind, Mesh};
use super::collisions::Collisions;
use super::flesh::{Filling, Flesh, Patch, model, patches, stencil};
use super::input::Input;
use super::supports::{Seat, Supports};
use super::touch::{Hull, solid_paints};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::{Geometry, Primitive, Seams, enclosed_volume};
use crate::params::{MuscleSettings, Params};
use crate::solver::Stencil;
use ends::{End, Grasp, Search};
use fibres::Fibre;
use lines::Line;
use report::Insertion;
use selection::Selection;

/// Across the muscles' mean thickness, which their tendons keep low.
const CELLS_ACROSS: f64 = 1.0;
/// In default cells: the gap up to which a muscle slides on a bone.
const SLIDING_REACH: f64 = 2.0;

/// What a layer of muscles has beyond other layers.
pub(super) struct Muscles {
    /// Per cell.
    pub fibres: Vec<Fibre>,
    /// Per muscle: its flex lines, and its triangles with the volume that they enclose at rest.
    pub lines: Vec<Vec<Line>>,
    surfaces: Vec<(Vec<[u32; 3]>, f64)>,
    pub insertions: Vec<Insertion>,
    /// The nodes that glue has welded, each with two muscles that share it.
    pub welds: Vec<(u32, [u32; 2])>,
}

pub(super) fn build(context: &Context, geometry: &Geometry, bones: Supports, params: &Params) -> Result<Body> {
    let settings = MuscleSettings::read(params, context.meters_per_unit)?;
    let given_lines = Geometry::given(&settings.flex_lines, Primitive::Curves)?;
    let (element_size, solid) = (settings.element_size, Some(&settings.solid));
    let filling = Filling { has_parts: true, element_size, cells_across: CELLS_ACROSS, solid };
    let flesh = filling.fill(context, Input::new(geometry, Seams::WithinParts)?)?;
    let (patches, mut ends) = (patches(&flesh.solid), find_ends(context, &flesh, &bones, &settings)?);
    let fibres = groom_fibres(context, &flesh, &ends, &settings)?;
    context.checkpoint("attaching", 0.3)?;
    let neighbours = neighbours::join(context, &flesh, &patches, &mut ends, &settings)?;
    context.checkpoint("attaching", 0.6)?;

    let Flesh { mut solid, paint, span, .. } = flesh;
    let lines = lines::of_muscles(given_lines.as_deref(), &paint.input, &solid, &ends, &bones)?;
    let numbers = solid.weld(neighbours.welds.iter().map(|weld| weld.nodes));
    let model = model(&solid, &paint.values(&settings.density)?, |cell| fibres[cell].direction);
    let mut body = Body::new(context, Kind::Muscle, model, Mesh::Solid(Box::new(solid)), paint, span, bones);
    body.hull = Hull::new(&body.paint.input, &solid_paints!(settings, Some(&settings.thickness)), false)?;
    if body.paint.input.is_solid() {
        body.embedding = numbers.iter().copied().map(Stencil::single).collect();
    }
    let links = neighbours.links.iter().map(|(nodes, bond)| (nodes.map(|node| numbers[node as usize]), *bond));
    body.link(links.filter(|([a, b], _)| a != b));
    attach_ends(&mut body, &ends, &settings)?;
    let seats = slide_on_bones(context, &mut body, &patches, &settings)?;
    body.collisions = Collisions::of_muscles(context, &body, settings.self_collision, settings.bone_collision);

    let insertions = report::insertions(&body, &ends);
    let depths = seats
        .iter()
        .map(|(muscle, seat)| (*muscle, body.supports.part_name(seat.support, seat.at.triangle), -seat.distance));
    (body.notes, body.warnings) = report::lines(&body, &insertions, &neighbours, depths);
    let with_volume = |triangles: Vec<[u32; 3]>| {
        let volume = enclosed_volume(&body.paint.input.rest.points, &triangles);
        (triangles, volume)
    };
    let surfaces = body.paint.input.part_surfaces().into_iter().map(with_volume).collect();
    let welds: BTreeMap<_, _> =
        neighbours.welds.iter().map(|weld| (numbers[weld.nodes[0] as usize], weld.muscles)).collect();
    body.muscles = Some(Muscles { fibres, lines, surfaces, insertions, welds: welds.into_iter().collect() });
    Ok(body)
}

fn find_ends(context: &Context, flesh: &Flesh, bones: &Supports, settings: &MuscleSettings) -> Result<Vec<[End; 2]>> {
    let Flesh { solid, paint, span, .. } = flesh;
    let selection = Selection::new(&settings.end_include, &settings.end_exclude, &paint.input.parts, Some(bones))?;
    let [mask, reach, stiffness] = paint.all([&settings.end_mask, &settings.end_reach, &settings.end_stiffness])?;
    let search = Search { solid, bones, selection, mask, reach, span: *span };
    let muscles: Vec<u32> = (0..paint.input.parts.names.len() as u32).collect();
    let mut ends = context.map(&muscles, |&muscle| search.find(muscle));
    ends.iter_mut().flatten().for_each(|end| end.held.retain(|grasp| stiffness[grasp.cell] > 0.0));
    Ok(ends)
}

/// The fibres that flow from end to end, under whatever is painted over them.
fn groom_fibres(context: &Context, flesh: &Flesh, ends: &[[End; 2]], settings: &MuscleSettings) -> Result<Vec<Fibre>> {
    let Flesh { solid, paint, .. } = flesh;
    let (tendon, directions) = (paint.values(&settings.tendon)?, paint.attribute("materialW", 3)?);
    let muscles: Vec<_> = (0..).zip(ends).collect();
    let traced =
        context.map(&muscles, |&(muscle, ends)| fibres::trace(solid, &solid.cells[solid.cells_of(muscle)], ends));
    let groomed = traced.into_iter().flatten().enumerate().map(|(cell, found)| {
        let given = directions.as_ref().and_then(|all| DVec3::from_slice(&all[3 * cell..]).try_normalize());
        Fibre {
            direction: given.map_or(found.direction, |direction| direction.as_vec3()),
            tendon: if tendon[cell] < 0.0 { found.tendon } else { tendon[cell] },
        }
    });
    Ok(groomed.collect())
}

fn attach_ends(body: &mut Body, ends: &[[End; 2]], settings: &MuscleSettings) -> Result<()> {
    let [mask, stiffness] = body.paint.all([&settings.end_mask, &settings.end_stiffness])?;
    let (mask, mut springs) = (mask.or(1.0), BTreeMap::<u32, (usize, Seat, f64)>::new());
    for &Grasp { cell, seat, .. } in ends.iter().flatten().flat_map(|end| &end.held) {
        let (nodes, patch) = (body.solid().cells[cell].nodes().to_vec(), body.solid().cells[cell].patch);
        if is_firm(mask[cell] * stiffness[cell], &settings.end_stiffness) {
            body.fix(&nodes, Some(seat), Role::End);
        } else {
            let weight = mask[cell] * patch.map_or(0.0, |(area, _)| area) / (body.span * nodes.len() as f64);
            nodes.into_iter().for_each(|node| springs.entry(node).or_insert((cell, seat, 0.0)).2 += weight);
        }
    }
    for (node, (cell, seat, weight)) in springs {
        if body.model.inverse_masses[node as usize] > 0.0 {
            body.attach([body.attachment(
                &Stencil::single(node),
                Some(seat),
                Hold::Spring,
                Bond::new(Role::End, cell, weight),
            )]);
        }
    }
    Ok(())
}

/// Returns the muscle and the seat of each patch that lies near a bone.
fn slide_on_bones(
    context: &Context,
    body: &mut Body,
    patches: &[Patch],
    settings: &MuscleSettings,
) -> Result<Vec<(u32, Seat)>> {
    let (solid, bones) = (body.solid(), &body.supports);
    let selection =
        Selection::new(&settings.bone_include, &settings.bone_exclude, &body.paint.input.parts, Some(bones))?;
    let [mask, reach] = body.paint.all([&settings.bone_mask, &settings.bone_reach])?;
    let reach = reach.or(SLIDING_REACH * body.span);
    let found = context.map(patches, |&Patch { cell, area, centre }| {
        let (muscle, point) = (solid.cells[cell].part, stencil(solid, cell, centre));
        let seat = bones
            .within(centre, reach[cell], body.span, |support, at| selection.joins_bone(muscle, bones, support, at))?;
        let fade = (1.0 - seat.distance.max(0.0) / reach[cell].max(f64::MIN_POSITIVE)).powi(2);
        let bond = Bond::new(Role::Bone, cell, mask[cell] * area * fade / body.span);
        let is_needed = bond.weight > 0.0 && body.model.inverse_mass_of(&point) > 0.0;
        Some(((muscle, seat), is_needed.then(|| body.sliding(&point, seat, bond))))
    });
    let (seats, attached): (Vec<_>, Vec<_>) = found.into_iter().flatten().unzip();
    body.attach(attached.into_iter().flatten());
    Ok(seats)
}
