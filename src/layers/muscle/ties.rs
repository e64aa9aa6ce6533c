//! What joins muscles to each other: springs for the fascia between them, and glue.

use std::collections::BTreeMap;

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::geometry::position_key;
use crate::layers::attachment::{Bond, Role};
use crate::layers::flesh::{Flesh, Patch};
use crate::meshing::Solid;

/// A cell's surface next to another muscle.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub patch: Patch,
    pub muscle: u32,
    /// The nearest point of that muscle's surface, and the gap to it, which is negative where they overlap.
    pub foot: DVec3,
    pub gap: f64,
}

/// The nearest muscle that `accept` lets through, if the gap to it is at most `reach`.
pub(super) fn touch(flesh: &Flesh, patch: Patch, reach: f64, accept: impl Fn(u32) -> bool) -> Option<Touch> {
    let (rest, own) = (&flesh.paint.input.rest, flesh.solid.cells[patch.cell].part);
    let muscle = |triangle: u32| rest.surface.part_of_triangle[triangle as usize];
    let is_other = |triangle| muscle(triangle) != own && accept(muscle(triangle));
    let at = rest.closest_where(patch.centre, reach.max(flesh.span), is_other)?;
    let gap = rest.signed_distance(at, patch.centre);
    (gap <= reach).then(|| Touch { patch, muscle: muscle(at.triangle), foot: rest.position(at), gap })
}

/// Two nodes in one place that are to be one, and their muscles.
pub(super) struct Weld {
    pub nodes: [u32; 2],
    pub muscles: [u32; 2],
}

pub(super) struct Ties<'a> {
    solid: &'a Solid,
    /// By muscle and place. The muscles of a lattice have their nodes in the same places.
    nodes: FxHashMap<(u32, [u64; 3]), u32>,
    /// The site and the summed weight of each link.
    links: BTreeMap<(Role, [u32; 2]), (usize, f64)>,
    welds: Vec<Weld>,
}

impl<'a> Ties<'a> {
    pub fn new(solid: &'a Solid) -> Self {
        let uses = solid.cells.iter().flat_map(|cell| cell.nodes().iter().map(|&node| (cell.part, node)));
        let nodes = uses.map(|(muscle, node)| ((muscle, position_key(solid.node(node))), node)).collect();
        Self { solid, nodes, links: BTreeMap::new(), welds: Vec::new() }
    }

    /// The cell of the other muscle at a touch.
    pub fn partner(&self, touch: &Touch) -> Option<usize> {
        self.solid.locate(touch.foot, |cell| cell.part == touch.muscle)
    }

    /// Joins a touch by links that share `weight`, with the paint of `site`. Where it `is_firm`, nodes are welded.
    pub fn join(&mut self, touch: &Touch, partner: usize, (role, site, weight): (Role, usize, f64), is_firm: bool) {
        let solid = self.solid;
        // The small floor keeps a surface that lies in a face of its cell from being held by nothing.
        let own = solid
            .weights(&solid.cells[touch.patch.cell], touch.patch.centre)
            .map(|(node, share)| (node, share.max(0.01)));
        let own: Vec<_> = own.collect();
        let twin =
            |&(node, share)| Some(([node, *self.nodes.get(&(touch.muscle, position_key(solid.node(node))))?], share));
        let mut pairs: Vec<_> = own.iter().filter_map(twin).collect();
        if is_firm && !pairs.is_empty() {
            let muscles = [solid.cells[touch.patch.cell].part, touch.muscle];
            return self.welds.extend(pairs.into_iter().map(|(nodes, _)| Weld { nodes, muscles }));
        }
        if pairs.is_empty() {
            // Links across a gap can turn, so glue is braced by several from each node.
            let mut others = solid.cells[partner].nodes().to_vec();
            for &(node, share) in &own {
                others.sort_by_key(|&other| {
                    ((solid.node(node).distance(solid.node(other)) / solid.size * 1024.3) as u64, other)
                });
                pairs.extend(
                    others.iter().take(if role == Role::Glue { 4 } else { 1 }).map(|&other| ([node, other], share)),
                );
            }
        }
        let total: f64 = pairs.iter().map(|(_, share)| share).sum();
        for ([a, b], share) in pairs {
            self.links.entry((role, [a.min(b), a.max(b)])).or_insert((site, 0.0)).1 += weight * share / total;
        }
    }

    pub fn finish(self) -> (Vec<([u32; 2], Bond)>, Vec<Weld>) {
        let link = |((role, nodes), (site, weight))| (nodes, Bond::new(role, site, weight));
        (self.links.into_iter().map(link).collect(), self.welds)
    }
}
