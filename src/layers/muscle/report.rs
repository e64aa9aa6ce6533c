//! Tells the user what each muscle ends on, and what is loose or overlapping.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::ends::End;
use super::neighbours::Neighbours;
use crate::layers::body::Body;

/// In default cells: overlaps shallower than this are not worth a line.
const LEAST_OVERLAP: f64 = 0.1;

/// One end on one bone or muscle, or on nothing.
pub(in crate::layers) struct Insertion {
    pub muscle: u32,
    /// 0 or 1.
    pub end: u32,
    pub holder: Option<String>,
    /// A cell of it, and a point in that.
    pub place: Option<(usize, DVec3)>,
}

pub(super) fn insertions(body: &Body, ends: &[[End; 2]]) -> Vec<Insertion> {
    let (solid, names, mut insertions) = (body.solid(), &body.paint.input.parts.names, Vec::new());
    for ((muscle, number), end) in (0..).flat_map(|muscle| [(muscle, 0), (muscle, 1)]).zip(ends.iter().flatten()) {
        let on_bones = end.held.iter().map(|grasp| {
            (Some(body.supports.part_name(grasp.seat.support, grasp.seat.at.triangle)), Some((grasp.cell, grasp.point)))
        });
        let mut holders: BTreeMap<_, _> = on_bones.collect();
        if holders.is_empty() {
            let tip = end.cells.first().map(|&cell| (cell, solid.centre(&solid.cells[cell])));
            holders.insert(end.host.map(|host| names[host as usize].as_str()), tip);
        }
        insertions.extend(holders.into_iter().map(|(holder, place)| Insertion {
            muscle,
            end: number,
            holder: holder.map(str::to_owned),
            place,
        }));
    }
    insertions
}

/// The notes and the warnings. `depths` has, for some muscles, a bone and how deep the muscle lies in it.
pub(super) fn lines<'a>(
    body: &'a Body,
    insertions: &[Insertion],
    neighbours: &Neighbours,
    depths: impl Iterator<Item = (u32, &'a str, f64)>,
) -> (Vec<String>, Vec<String>) {
    let (names, muscle_of) = (&body.paint.input.parts.names, |cell: usize| body.solid().cells[cell].part);
    let glued: BTreeSet<u32> =
        neighbours.glued.iter().flat_map(|touch| [muscle_of(touch.patch.cell), touch.muscle]).collect();
    let in_muscles = neighbours
        .touches
        .iter()
        .map(|touch| (muscle_of(touch.patch.cell), names[touch.muscle as usize].as_str(), -touch.gap));
    let mut deepest = vec![("", LEAST_OVERLAP * body.span); names.len()];
    for (muscle, other, depth) in in_muscles.chain(depths) {
        if depth > deepest[muscle as usize].1 {
            deepest[muscle as usize] = (other, depth);
        }
    }
    let (mut notes, mut warnings) = (Vec::new(), Vec::new());
    for own in insertions.chunk_by(|a, b| a.muscle == b.muscle) {
        let (muscle, name) = (own[0].muscle, &names[own[0].muscle as usize]);
        let [first, second] = [0, 1].map(|end| {
            let holders = own.iter().filter(|insertion| insertion.end == end);
            holders.map(|insertion| insertion.holder.as_deref().unwrap_or("nothing")).collect::<Vec<_>>().join(", ")
        });
        let lines = if own.iter().all(|insertion| insertion.holder.is_some()) { &mut notes } else { &mut warnings };
        lines.push(match own.iter().all(|insertion| insertion.holder.is_none()) {
            true if glued.contains(&muscle) => format!("muscle '{name}' is held by glue alone"),
            true => format!("muscle '{name}' is unattached: neither end is on a bone"),
            false => format!("muscle '{name}' runs from {first} to {second}"),
        });
        let (other, depth) = deepest[muscle as usize];
        if depth > LEAST_OVERLAP * body.span {
            warnings.push(format!("muscle '{name}' overlaps '{other}' by {depth:.1e} at rest, which is tolerated"));
        }
    }
    (notes, warnings)
}
