//! Springs between the nodes that different muscles have in one place: the fascia between them, and the joint
//! tendon where one head of a muscle ends on another.

use std::collections::BTreeMap;

use glam::IVec3;
use rustc_hash::FxHashMap;

use crate::layers::flesh::Patch;
use crate::meshing::{Cell, Lattice};
use crate::solver::Link;

/// Stiffnesses per area, in shear moduli per cell.
const FASCIA: f64 = 0.2;
const JOINT_TENDON: f64 = 20.0;
/// Ties per node, so that a pile of copies does not cost the square of their number.
const MAX_TIES: usize = 4;

pub(super) struct Ties<'a> {
    lattice: &'a Lattice,
    /// The nodes under a muscle's surface, by place.
    nodes_at: FxHashMap<IVec3, Vec<u32>>,
    /// Per node: its muscle, the shear modulus times the area that it stands for, and the muscle that it ends on.
    parts: Vec<u32>,
    strengths: Vec<f64>,
    hosts: Vec<Option<u32>>,
}

impl<'a> Ties<'a> {
    pub fn new(lattice: &'a Lattice, patches: &[Patch], shear: impl Fn(usize) -> f64) -> Self {
        let count = lattice.node_keys.len();
        let (mut parts, mut strengths) = (vec![0; count], vec![0.0; count]);
        for patch in patches {
            for (&node, &weight) in patch.stencil.nodes().iter().zip(patch.stencil.weights()) {
                strengths[node as usize] += shear(patch.cell) * patch.area * f64::from(weight);
                parts[node as usize] = lattice.cells[patch.cell].part;
            }
        }
        let mut nodes_at = FxHashMap::<_, Vec<u32>>::default();
        for node in (0..count).filter(|&node| strengths[node] > 0.0) {
            nodes_at.entry(lattice.node_keys[node]).or_default().push(node as u32);
        }
        Self { lattice, nodes_at, parts, strengths, hosts: vec![None; count] }
    }

    /// The nodes of other muscles in this node's place.
    fn partners(&self, node: u32) -> impl DoubleEndedIterator<Item = u32> {
        let here =
            self.nodes_at.get(&self.lattice.node_keys[node as usize]).filter(|_| self.strengths[node as usize] > 0.0);
        here.into_iter()
            .flatten()
            .copied()
            .filter(move |&other| self.parts[other as usize] != self.parts[node as usize])
    }

    fn strength(&self, a: u32, b: u32) -> f64 {
        self.strengths[a as usize].min(self.strengths[b as usize])
    }

    /// Joins these cells to the muscle that they touch most among those that `can_host`, and returns that muscle.
    pub fn join<'c>(&mut self, cells: impl Iterator<Item = &'c Cell>, can_host: impl Fn(u32) -> bool) -> Option<u32> {
        let nodes: Vec<u32> = cells.flat_map(|cell| cell.nodes).collect();
        let mut contact = BTreeMap::<u32, f64>::new();
        for &node in &nodes {
            self.partners(node).for_each(|other| {
                *contact.entry(self.parts[other as usize]).or_default() += self.strength(node, other)
            });
        }
        let (host, _) = contact.into_iter().filter(|(part, _)| can_host(*part)).max_by(|a, b| a.1.total_cmp(&b.1))?;
        nodes.into_iter().for_each(|node| self.hosts[node as usize] = Some(host));
        Some(host)
    }

    pub fn links(&self) -> Vec<Link> {
        let ends_on = |a: u32, b: u32| self.hosts[a as usize] == Some(self.parts[b as usize]);
        let link = |a: u32, b: u32| {
            let per_area = if ends_on(a, b) || ends_on(b, a) { JOINT_TENDON } else { FASCIA };
            Link { nodes: [a, b], stiffness: per_area * self.strength(a, b) / self.lattice.size() }
        };
        let earlier = |node: u32| self.partners(node).rev().filter(move |&other| other < node).take(MAX_TIES);
        (0..self.parts.len() as u32).flat_map(|node| earlier(node).map(move |other| link(other, node))).collect()
    }
}
