//! Cuts a model into compact shares that each fit the first-level cache. The cuts depend on the data alone.

use glam::{DVec3, Vec3};

use super::block::SLOTS;
use super::model::{Model, Stencil};
use crate::geometry::median_cut;

/// Larger shares copy fewer particles per constraint and fill their batches better; smaller ones feed more threads.
const MAX_CONSTRAINTS: usize = 4096;

#[derive(Clone, Copy)]
enum Item {
    Tet(u32),
    Link(u32),
    Anchor(u32),
    Segment(u32),
    Crease(u32),
    /// A particle that no constraint uses. It still has to move.
    Loose(u32),
}

#[derive(Default)]
pub(super) struct Share {
    pub tets: Vec<u32>,
    pub links: Vec<u32>,
    pub anchors: Vec<u32>,
    pub segments: Vec<u32>,
    pub creases: Vec<u32>,
    /// Fewer than `SLOTS`.
    pub particles: Vec<u32>,
}

impl Share {
    pub fn has_cloth(&self) -> bool {
        !self.segments.is_empty() || !self.creases.is_empty()
    }
}

struct Cutter<'a> {
    model: &'a Model,
    anchors: &'a [Stencil],
    shares: Vec<Share>,
}

/// Neighbours in the result tend to be neighbours in space.
pub(super) fn partition(model: &Model, anchors: &[Stencil]) -> Vec<Share> {
    let mut cutter = Cutter { model, anchors, shares: Vec::new() };
    let mut items: Vec<Item> = (0..model.tets.len() as u32)
        .map(Item::Tet)
        .chain((0..model.links.len() as u32).map(Item::Link))
        .chain((0..anchors.len() as u32).map(Item::Anchor))
        .chain((0..model.segments.len() as u32).map(Item::Segment))
        .chain((0..model.creases.len() as u32).map(Item::Crease))
        .filter(|item| cutter.nodes(item).iter().any(|&node| model.inverse_masses[node as usize] > 0.0))
        .collect();
    let mut is_used = vec![false; model.rest.len()];
    items.iter().flat_map(|item| cutter.nodes(item)).for_each(|&node| is_used[node as usize] = true);
    items.extend((0..).zip(is_used).filter(|(_, is_used)| !is_used).map(|(node, _)| Item::Loose(node)));
    let centre = |item: &Item| {
        let nodes = cutter.nodes(item);
        (nodes.iter().map(|&node| model.rest[node as usize] - model.rest[0]).sum::<DVec3>() / nodes.len() as f64)
            .as_vec3()
    };
    let mut placed: Vec<(Vec3, Item)> = items.iter().map(|item| (centre(item), *item)).collect();
    cutter.cut(&mut placed);
    cutter.shares
}

impl Cutter<'_> {
    fn nodes<'b>(&'b self, item: &'b Item) -> &'b [u32] {
        match item {
            Item::Tet(tet) => &self.model.tets[*tet as usize].nodes,
            Item::Link(link) => &self.model.links[*link as usize],
            Item::Anchor(anchor) => self.anchors[*anchor as usize].nodes(),
            Item::Segment(segment) => &self.model.segments[*segment as usize],
            Item::Crease(crease) => &self.model.creases[*crease as usize].nodes,
            Item::Loose(node) => std::slice::from_ref(node),
        }
    }

    fn cut(&mut self, items: &mut [(Vec3, Item)]) {
        // Creases sit out most substeps.
        if items.iter().filter(|(_, item)| !matches!(item, Item::Crease(_))).nth(MAX_CONSTRAINTS).is_none() {
            let share = self.share(items);
            if share.particles.len() < SLOTS {
                return self.shares.push(share);
            }
        }
        let middle = items.len() / 2;
        median_cut(items, &|(centre, _)| centre.as_dvec3(), middle);
        let (first, second) = items.split_at_mut(middle);
        self.cut(first);
        self.cut(second);
    }

    fn share(&self, items: &[(Vec3, Item)]) -> Share {
        let mut share = Share::default();
        let mut particles = rustc_hash::FxHashSet::<u32>::default();
        for (_, item) in items {
            particles.extend(self.nodes(item));
            match *item {
                Item::Tet(tet) => share.tets.push(tet),
                Item::Link(link) => share.links.push(link),
                Item::Anchor(anchor) => share.anchors.push(anchor),
                Item::Segment(segment) => share.segments.push(segment),
                Item::Crease(crease) => share.creases.push(crease),
                Item::Loose(_) => {}
            }
        }
        share.particles.extend(particles);
        let Share { tets, links, anchors, segments, creases, particles } = &mut share;
        for list in [tets, links, anchors, segments, creases, particles] {
            list.sort_unstable();
        }
        share
    }
}
