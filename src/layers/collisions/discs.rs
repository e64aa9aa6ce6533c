//! The small flat pieces that stand for a surface in collisions.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3, Vec3A};

use crate::context::Context;
use crate::geometry::{Groups, Pose, area_vector};
use crate::layers::attachment::Goal;
use crate::layers::supports::{Seat, Supports};
use crate::meshing::{Extent, Sample, Shell, Solid, samples};
use crate::solver::Stencil;

/// The part of all discs on bones.
pub(super) const BONE: u32 = u32::MAX;
/// In squared spacings. Smaller scraps cost as much as whole discs, and carry little.
const LEAST_AREA: f64 = 0.12;
/// Larger supports get wider discs.
const MAX_BONE_DISCS: f64 = 2e5;

/// Per node: its weights in the disc's centre and in its two tangents.
pub(super) struct Weights {
    nodes: [u32; 8],
    weights: [[f32; 3]; 8],
}

impl Weights {
    fn new(terms: impl IntoIterator<Item = (u32, [f64; 3])>) -> Self {
        let mut terms = terms.into_iter().peekable();
        let mut all = Self { nodes: [terms.peek().map_or(0, |(node, _)| *node); 8], weights: [[0.0; 3]; 8] };
        for (index, (node, weights)) in terms.enumerate() {
            (all.nodes[index], all.weights[index]) = (node, weights.map(|weight| weight as f32));
        }
        all
    }

    pub fn first_node(&self) -> usize {
        self.nodes[0] as usize
    }

    /// Its centre and its normal.
    #[inline]
    pub fn place(&self, nodes: &[Vec3A]) -> (Vec3, Vec3) {
        let (first, [mut centre, mut across, mut along]) = (nodes[self.nodes[0] as usize], [Vec3A::ZERO; 3]);
        for (&node, weights) in self.nodes.iter().zip(&self.weights).skip(1) {
            let offset = nodes[node as usize] - first;
            (centre, across, along) =
                (centre + offset * weights[0], across + offset * weights[1], along + offset * weights[2]);
        }
        ((first + centre).into(), across.cross(along).normalize_or_zero().into())
    }
}

pub(super) enum Carrier {
    Nodes(Weights),
    /// The normal is in the goal's frame.
    Bone {
        goal: Goal,
        normal: Vec3,
    },
}

pub(super) struct Disc {
    pub carrier: Carrier,
    /// At rest.
    pub centre: DVec3,
    pub normal: Vec3,
    /// In squared spacings.
    pub area: f32,
    pub part: u32,
    /// Its support, counted from 1, and its connected piece.
    pub piece: (u32, u32),
}

impl Disc {
    /// Its centre. A bone's has no nodes.
    pub fn stencil(&self) -> Stencil {
        let Carrier::Nodes(Weights { nodes, weights }) = &self.carrier else { return Stencil::default() };
        Stencil::new(
            nodes
                .iter()
                .zip(weights)
                .map(|(&node, weights)| (node, f64::from(weights[0])))
                .filter(|(_, weight)| *weight != 0.0),
        )
    }

    fn new(carrier: Carrier, sample: &Sample, spacing: f64, part: u32, piece: (u32, u32)) -> Self {
        let area = (sample.area / (spacing * spacing)).min(2.0) as f32;
        Self { carrier, centre: sample.centre, normal: sample.normal.as_vec3(), area, part, piece }
    }
}

fn large_samples(surface: &Pose, spacing: f64) -> Vec<Sample> {
    let mut samples = samples(surface, spacing);
    samples.retain(|sample| sample.area > LEAST_AREA * spacing * spacing);
    samples
}

pub(super) fn of_solid(context: &Context, solid: &Solid, spacing: f64, surface: &Pose, has_parts: bool) -> Vec<Disc> {
    let discs = context.map(&large_samples(surface, spacing), |sample| {
        let part = if has_parts { surface.surface.part_of_triangle[sample.triangle as usize] } else { 0 };
        let cell = &solid.cells[solid.locate(sample.centre, |cell| cell.part == part)?];
        // Weights are linear along the way to either side, but for a term that the difference cancels.
        let (across, along) = sample.normal.any_orthonormal_pair();
        let [across, along] = [across, along].map(|tangent| {
            let [ahead, behind] =
                [0.5, -0.5].map(|side| solid.weights(cell, sample.centre + tangent * (1e-2 * side * solid.size)));
            ahead.zip(behind).map(|((_, ahead), (_, behind))| 1e2 * (ahead - behind))
        });
        let terms = solid
            .weights(cell, sample.centre)
            .zip(across.zip(along))
            .map(|((node, at), (across, along))| (node, [at, across, along]));
        Some(Disc::new(
            Carrier::Nodes(Weights::new(terms)),
            sample,
            spacing,
            part,
            (0, surface.surface.piece_of_triangle(sample.triangle)),
        ))
    });
    discs.into_iter().flatten().collect()
}

/// One for each outer node, which takes its normal from its neighbours.
pub(super) fn of_shell(shell: &Shell) -> Vec<Disc> {
    let Pose { surface, points, .. } = &shell.outer;
    let neighbours = Groups::neighbours(points.len(), &surface.edges());
    let disc = |node: u32| {
        let (centre, ring) = (points[node as usize], &neighbours.of(node)[..neighbours.of(node).len().min(7)]);
        let (across, along) = DVec3::from(shell.outer.normals()[node as usize]).try_normalize()?.any_orthonormal_pair();
        let towards = |&other: &u32| {
            let offset = (points[other as usize] - centre).normalize_or_zero() * (TAU / ring.len() as f64);
            (other, [0.0, offset.dot(across), offset.dot(along)])
        };
        let weights = Weights::new([(node, [1.0, 0.0, 0.0])].into_iter().chain(ring.iter().map(towards)));
        let tangent = |row: usize| {
            ring.iter()
                .map(towards)
                .map(|(other, weights)| (points[other as usize] - centre) * weights[row])
                .sum::<DVec3>()
        };
        let normal = tangent(1).cross(tangent(2)).try_normalize()?;
        let sample = Sample { centre, normal, area: shell.areas[node as usize], triangle: 0 };
        Some(Disc::new(Carrier::Nodes(weights), &sample, shell.spacing, 0, (0, surface.piece_of_point[node as usize])))
    };
    (0..points.len() as u32).filter_map(disc).collect()
}

pub(super) fn of_bones(context: &Context, bones: &Supports, spacing: f64) -> Vec<Disc> {
    let of_support = |support: usize| {
        let rest = bones.rest(support);
        let area: f64 =
            rest.surface.triangles.iter().map(|&triangle| area_vector(&rest.points, triangle).length()).sum();
        let finest =
            Extent::of(&rest.points, [rest.surface.triangles.as_slice()]).finest_for_needles(20.0 * MAX_BONE_DISCS);
        context.map(&large_samples(rest, spacing.max(finest).max((area / MAX_BONE_DISCS).sqrt())), |sample| {
            let at = rest.walk(sample.triangle, sample.centre);
            let goal = Goal::new(bones, Some(Seat { support, at, distance: 0.0 }), sample.centre);
            let carrier = Carrier::Bone { goal, normal: rest.frame(at).transpose() * sample.normal.as_vec3() };
            Disc::new(
                carrier,
                sample,
                spacing,
                BONE,
                (1 + support as u32, rest.surface.piece_of_triangle(sample.triangle)),
            )
        })
    };
    (0..bones.0.len()).flat_map(of_support).collect()
}
