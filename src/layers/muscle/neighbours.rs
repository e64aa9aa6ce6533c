//! Decides where muscles are tied and glued to each other.

use std::collections::BTreeMap;

use super::ends::End;
use super::selection::Selection;
use super::ties::{Ties, Touch, Weld, touch};
use crate::context::Context;
use crate::error::Result;
use crate::layers::attachment::{Bond, Role, is_firm};
use crate::layers::flesh::{Flesh, Patch};
use crate::params::MuscleSettings;

/// In default cells: the widest gaps that springs and glue span, and that from which an end prefers a muscle to a bone.
const SPRING_REACH: f64 = 1.0;
const GLUE_REACH: f64 = 1.0;
const FAR_FROM_BONE: f64 = 1.5;

#[derive(Default)]
pub(super) struct Neighbours {
    pub links: Vec<([u32; 2], Bond)>,
    pub welds: Vec<Weld>,
    /// Each surface cell with the nearest other muscle, and those that are glued.
    pub touches: Vec<Touch>,
    pub glued: Vec<Touch>,
}

/// An end that is glued to another muscle gets that as its host, and lets go of its bone.
pub(super) fn join(
    context: &Context,
    flesh: &Flesh,
    patches: &[Patch],
    ends: &mut [[End; 2]],
    settings: &MuscleSettings,
) -> Result<Neighbours> {
    let Flesh { solid, paint, span, .. } = flesh;
    let springs = Selection::new(&settings.muscle_include, &settings.muscle_exclude, &paint.input.parts, None)?;
    let glue = Selection::new(&settings.glue_include, &settings.glue_exclude, &paint.input.parts, None)?;
    let [mask, reach, glue_mask, glue_reach, glue_stiffness] = paint.all([
        &settings.muscle_mask,
        &settings.muscle_reach,
        &settings.glue_mask,
        &settings.glue_reach,
        &settings.glue_stiffness,
    ])?;
    if ends.len() < 2 {
        return Ok(Neighbours::default());
    }
    let (reach, glue_reach) = (reach.or(SPRING_REACH * span), glue_reach.or(GLUE_REACH * span));
    let (mut ties, muscle) = (Ties::new(solid), |patch: &Patch| solid.cells[patch.cell].part);

    let touches: Vec<_> =
        context.map(patches, |&patch| touch(flesh, patch, reach[patch.cell], |_| true)).into_iter().flatten().collect();
    let tied = context.map(&touches, |nearest| {
        let (patch, is_allowed) = (nearest.patch, |other| springs.joins_muscles(muscle(&nearest.patch), other));
        let touch =
            if is_allowed(nearest.muscle) { *nearest } else { touch(flesh, patch, reach[patch.cell], is_allowed)? };
        Some((touch, ties.partner(&touch)?))
    });
    for (touch, partner) in tied.into_iter().flatten() {
        let Patch { cell, area, .. } = touch.patch;
        let fade = 1.0 - (touch.gap.max(0.0) / reach[cell].max(f64::MIN_POSITIVE)).powi(2);
        // Each of the two surfaces gives half.
        let weight = 0.5 * mask[cell].min(mask[partner]) * area * fade / span;
        if weight > 0.0 {
            ties.join(&touch, partner, (Role::Muscle, cell, weight), false);
        }
    }

    let glued_at = |patch: Patch, accept: &dyn Fn(u32) -> bool| {
        let is_allowed = |other| glue.joins_muscles(muscle(&patch), other) && accept(other);
        touch(flesh, patch, glue_reach[patch.cell], is_allowed).filter(|_| glue_stiffness[patch.cell] > 0.0)
    };
    let painted = context.map(patches, |&patch| (glue_mask[patch.cell] > 0.0).then(|| glued_at(patch, &|_| true))?);
    let mut glued: Vec<Touch> = painted.into_iter().flatten().collect();
    // An end that stops short of any bone, on a muscle that is attached, is taken for a head that merges into it.
    let is_far = |end: &End| {
        !end.is_painted && end.held.iter().all(|grasp| grasp.seat.distance > FAR_FROM_BONE * span.max(solid.size))
    };
    let is_attached: Vec<bool> = ends.iter().map(|muscle| !muscle.iter().any(is_far)).collect();
    for end in ends.iter_mut().flatten().filter(|end| is_far(end)) {
        let surface = end.cells.iter().filter(|&&cell| glue_mask[cell] < 0.0);
        let surface =
            surface.filter_map(|&cell| solid.cells[cell].patch.map(|(area, centre)| Patch { cell, area, centre }));
        let found: Vec<_> = surface.filter_map(|patch| glued_at(patch, &|other| is_attached[other as usize])).collect();
        let mut areas = BTreeMap::<u32, f64>::new();
        found.iter().for_each(|touch| *areas.entry(touch.muscle).or_default() += touch.patch.area);
        end.host = areas.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(host, _)| host);
        if end.host.is_some() {
            end.held.clear();
            glued.extend(found.into_iter().filter(|touch| Some(touch.muscle) == end.host));
        }
    }
    for touch in &glued {
        let (Patch { cell, area, .. }, Some(partner)) = (touch.patch, ties.partner(touch)) else { continue };
        let share = if glue_mask[cell] < 0.0 { 1.0 } else { glue_mask[cell] };
        let is_welded = is_firm(share * glue_stiffness[cell], &settings.glue_stiffness);
        ties.join(touch, partner, (Role::Glue, cell, share * area / span), is_welded);
    }
    let (links, welds) = ties.finish();
    Ok(Neighbours { links, welds, touches, glued })
}
