//! Which surfaces of a simulation collide with which, and the islands that its layers make in a step.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::Layer;
use super::body::Kind;
use super::state::State;
use super::touch::{Posed, Recollection};
use crate::context::Context;
use crate::geometry::{Collider, DisjointSets, Groups, Pose, Sides, bounds, overlap};

/// A solid that has this share of its surface within another was modelled there, and the two do not collide.
const NESTED: f64 = 0.4;
/// Of a layer's width: how much further it may go in a step than its speed says.
const UNFORESEEN: f64 = 0.15;

/// In metres: a depth inside something that is more than rounding.
const NOTABLE: f64 = 1e-6;

pub(super) type Range = (DVec3, DVec3);

pub(super) struct Cast {
    /// The layers' own, in their order, then the colliders, and then the other supports of cloth.
    pub surfaces: Vec<Arc<Collider>>,
    /// A checksum of those, which is never zero.
    pub signature: u32,
    layers: Vec<Arc<Layer>>,
    collider_count: usize,
    /// Per layer: whether no flesh covers it, and how many such layers it rests on, one on the other.
    is_exposed: Vec<bool>,
    depths: Vec<usize>,
    /// Per layer: whether it was given as a collider, which makes cloth meet it whatever covers it.
    is_listed: Vec<bool>,
    /// Per layer, its supports in `surfaces` that it collides with, each with its place among its own.
    pub grounds: Vec<Vec<(usize, usize)>>,
    /// Pairs of layers that never collide, the lower first.
    apart: FxHashSet<(usize, usize)>,
}

/// A box that a layer stays in during a step in which its supports move by `carried`.
pub(super) fn range(layer: &Layer, state: &State, seconds: f64, gravity: DVec3, carried: f64) -> Range {
    let (low, high) = bounds(state.surface.points.iter().copied());
    let speed = state.dynamics.velocities.iter().map(|velocity| velocity.length_squared()).fold(0.0, f64::max).sqrt();
    let fatness = layer.body.hull.points.iter().map(|fatness| fatness.outer).fold(0.0, f32::max);
    let travel = 1.5 * (speed * seconds + carried) + gravity.length() * seconds * seconds;
    let margin = travel + UNFORESEEN * low.distance(high) + 3.0 * f64::from(fatness);
    (low - margin, high + margin)
}

fn is_within(inner: &Pose, outer: &Pose) -> bool {
    let sample = inner.surface.triangles.iter().step_by(inner.surface.triangles.len().div_ceil(61));
    let tolerance = 1e-6 * outer.points[0].distance(outer.points[outer.points.len() / 2]);
    let is_inside = |point: &DVec3| outer.signed_distance(outer.closest(*point), *point) <= tolerance;
    let inside = sample.clone().map(|corners| inner.points[corners[0] as usize]).filter(is_inside).count();
    inside as f64 > NESTED * sample.len() as f64
}

impl Cast {
    /// Supports come before the layers on them. `listed` are the surfaces of layers that were given as colliders.
    pub fn new(layers: &[Arc<Layer>], colliders: &[Arc<Collider>], listed: &[Arc<Collider>]) -> Self {
        let mut surfaces: Vec<_> = layers.iter().map(|layer| layer.surface()).chain(colliders).cloned().collect();
        let find = |surfaces: &[Arc<Collider>], surface| surfaces.iter().position(|known| Arc::ptr_eq(known, surface));
        let below = |layer: &'_ Layer| -> Vec<usize> {
            let is_it = |other: &Arc<Layer>, support| Arc::ptr_eq(other.surface(), support);
            layer
                .body
                .supports
                .0
                .iter()
                .filter_map(|support| layers.iter().position(|other| is_it(other, support)))
                .collect()
        };
        let belows: Vec<_> = layers.iter().map(|layer| below(layer)).collect();
        let mut is_covered = vec![false; layers.len()];
        for (number, layer) in layers.iter().enumerate().rev() {
            let covers = layer.body.kind.is_flesh() || is_covered[number];
            belows[number].iter().for_each(|&support| is_covered[support] |= covers);
        }
        let (mut depths, mut apart, mut grounds) = (vec![0; layers.len()], FxHashSet::default(), Vec::new());
        let boxes: Vec<_> = layers.iter().map(|layer| bounds(layer.surface().rest.points.iter().copied())).collect();
        for (number, layer) in layers.iter().enumerate() {
            let (body, rest) = (&layer.body, &layer.surface().rest);
            let exposed = belows[number].iter().filter(|&&support| !is_covered[support]);
            depths[number] = exposed.map(|&support| depths[support] + 1).max().unwrap_or(0);
            // A solid is planted in its supports, and an animated copy of a pinned cloth is its goal.
            let counts = |pose: &Pose| (pose.points.len(), pose.surface.triangles.len());
            let is_goal = |support: &Collider| !body.attachments.is_empty() && counts(&support.rest) == counts(rest);
            let is_ground = |support: &Collider| body.kind == Kind::Cloth && !is_goal(support);
            let mut own = Vec::new();
            for (index, support) in body.supports.0.iter().enumerate() {
                let known = find(&surfaces, support);
                if is_ground(support) {
                    own.push((known.unwrap_or(surfaces.len()), index));
                    surfaces.extend(known.is_none().then(|| support.clone()));
                } else {
                    apart.extend(known.map(|known| (known, number)));
                }
            }
            grounds.push(own);
            for (earlier, other) in layers[..number].iter().enumerate() {
                let are_solids = [layer, other].iter().all(|layer| layer.body.kind != Kind::Cloth);
                let may_meet =
                    are_solids && !is_covered[number] && !is_covered[earlier] && overlap(boxes[number], boxes[earlier]);
                if may_meet && (is_within(rest, &other.surface().rest) || is_within(&other.surface().rest, rest)) {
                    apart.insert((earlier, number));
                }
            }
        }
        let is_listed = |layer: &Arc<Layer>| listed.iter().any(|surface| Arc::ptr_eq(surface, layer.surface()));
        let counts: Vec<u8> =
            surfaces.iter().flat_map(|surface| (surface.rest.points.len() as u32).to_le_bytes()).collect();
        Self {
            signature: crc32fast::hash(&counts) | 1,
            surfaces,
            layers: layers.to_vec(),
            collider_count: colliders.len(),
            is_exposed: is_covered.iter().map(|is_covered| !is_covered).collect(),
            is_listed: layers.iter().map(is_listed).collect(),
            depths,
            grounds,
            apart,
        }
    }

    /// Which of the simulation's colliders a surface is.
    pub fn collider(&self, surface: usize) -> Option<usize> {
        surface.checked_sub(self.layers.len()).filter(|&number| number < self.collider_count)
    }

    /// Whether a layer collides with a surface, its own included.
    pub fn meets(&self, layer: usize, surface: usize) -> bool {
        if surface == layer {
            return self.layers[layer].body.hull.meets_itself;
        }
        let are_exposed = self.is_exposed[layer] && self.is_exposed.get(surface) == Some(&true);
        self.grounds[layer].iter().any(|&(ground, _)| ground == surface)
            || self.collider(surface).is_some()
            || (self.layers[layer].body.kind == Kind::Cloth
                && self.is_listed.get(surface) == Some(&true)
                && !self.is_exposed[surface])
            || (are_exposed && !self.apart.contains(&(layer.min(surface), layer.max(surface))))
    }

    /// Likewise for a surface outside its island, where cloth is too light to stop flesh.
    pub fn is_stopped_by(&self, layer: usize, surface: usize) -> bool {
        let is_cloth = self.layers.get(surface).is_some_and(|other| other.body.kind == Kind::Cloth);
        self.meets(layer, surface) && !(is_cloth && self.layers[layer].body.kind.is_flesh())
    }

    /// Whether the simulation has any use for a layer's range: something may meet it, or a layer that it carries.
    pub fn has_company(&self, layer: usize) -> bool {
        self.surfaces.len() > self.layers.len()
            || self.is_exposed.iter().filter(|is_exposed| **is_exposed).nth(1).is_some()
            || !self.grounds[layer].is_empty()
    }

    /// Whether two layers push each other. Cloth is too light to push flesh, which would then need its substeps.
    fn are_mutual(&self, first: usize, second: usize) -> bool {
        let kinds = [first, second].map(|layer| self.layers[layer].body.kind);
        let is_one_way = kinds.contains(&Kind::Cloth) && kinds.iter().any(|kind| kind.is_flesh());
        self.depths[first] == self.depths[second]
            && !is_one_way
            && self.meets(first, second)
            && self.meets(second, first)
    }

    /// Some layers in groups, each after those that it depends on. `ranges` has one for every layer.
    pub fn islands(&self, members: &[usize], ranges: &[Range]) -> Vec<Vec<usize>> {
        let mut sets = DisjointSets::new(members.len());
        for (second, &layer) in members.iter().enumerate() {
            for (first, &other) in members[..second].iter().enumerate() {
                if overlap(ranges[other], ranges[layer]) && self.are_mutual(other, layer) {
                    sets.join(first as u32, second as u32);
                }
            }
        }
        let (numbers, count) = sets.into_numbers();
        let layers = |places: &[u32]| places.iter().map(|&place| members[place as usize]).collect::<Vec<_>>();
        let mut islands: Vec<_> = Groups::by_key(count, &numbers).iter().map(layers).collect();
        islands.sort_by_key(|island| {
            let is_light = !island.iter().any(|&layer| self.layers[layer].body.kind.is_flesh());
            (self.is_exposed[island[0]].then_some((self.depths[island[0]], is_light)), island[0])
        });
        islands
    }

    /// A line for the user, if a layer starts inside something.
    pub fn report(&self, context: &Context, layer: usize) -> Option<String> {
        let posed = |number: usize| {
            let collider = &*self.surfaces[number];
            let ground = self.grounds[layer].iter().find(|(ground, _)| *ground == number);
            let seen = ground.map(|&(_, index)| self.layers[layer].state.lock().supports[index].clone());
            Posed { id: 0, collider, hull: None, pose: seen.unwrap_or_else(|| collider.latest()) }
        };
        let others = (0..self.surfaces.len()).filter(|&other| other != layer && self.meets(layer, other));
        let others: Vec<_> = others.filter(|&other| self.surfaces[other].sides != Sides::Two).map(posed).collect();
        let (_, count, depth) = Recollection::of_start(context, 0, &posed(layer), &others);
        (depth * context.meters_per_unit > NOTABLE).then(|| {
            format!("{count} points start inside a collider or layer, by up to {depth:.3e}; they are eased out")
        })
    }
}
