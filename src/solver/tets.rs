//! Stable neo-Hookean tetrahedra with fibres: Smith, de Goes and Kim, "Stable neo-Hookean flesh simulation", 2018.
//!
//! The energy density is `shear (|F|^2 / 2 - J) + bulk (J - 1)^2 / 2`, plus `activation shear |F fibre|^2 / 2`.
//! The first term has no force at rest, and is applied with the fibre's as a plain force. The second is then solved
//! as a constraint on the volume that this leaves.

use fearless_simd::prelude::*;

use super::model::{Model, Tet};
use super::relaxation::relaxation;
use crate::simd::{LANES, Lanes, Offsets, Records, Wide, Wide3, gather, scatter, set_lane};

/// A lone tetrahedron's stiffest shear mode is at most twice modulus x mobility at rest, and more when stretched.
/// Its force is cut back from the substep at which this multiple of it would overshoot.
const SHEAR_MARGIN: f64 = 3.0;

/// What a group of tetrahedra is told to do.
#[derive(Clone, Copy, Default)]
pub(crate) struct Drive {
    /// Fibre stiffness over shear modulus. Free tissue shortens to `(1 + activation)^(-1/3)`.
    pub activation: f32,
    /// The relative change of volume to reach.
    pub swell: f32,
}

#[derive(Clone, Default)]
pub(super) struct TetBatch {
    /// From corner 0 to the others, where the run started.
    edges: [[Lanes; 3]; 3],
    /// Dot products of the shape gradients (11, 22, 33, 12, 13, 23), times shear x volume.
    metric: [Lanes; 6],
    /// Shear / 6, 1 / (6 x volume), bulk x volume, and the squared frequency of shearing.
    material: [Lanes; 4],
    slots: [Offsets; 4],
}

#[derive(Clone, Default)]
pub(super) struct FibreBatch {
    /// The fibre as a sum of the three edges, times the root of shear x volume.
    edge_weights: [Lanes; 3],
    activation: Lanes,
    swell: Lanes,
    groups: [u32; LANES],
}

impl TetBatch {
    pub fn new<'a>(model: &Model, tets: impl Iterator<Item = &'a Tet>, slot: impl Fn(u32) -> u16) -> Self {
        let mut batch = Self::default();
        for (lane, tet) in tets.enumerate() {
            let shape = model.shape(tet);
            let [_, a, b, c] = shape.gradients;
            let metric = [a.dot(a), b.dot(b), c.dot(c), a.dot(b), a.dot(c), b.dot(c)];
            set_lane(&mut batch.metric, lane, metric.map(|entry| (entry * tet.shear * shape.volume) as f32));
            let material = [
                tet.shear / 6.0,
                1.0 / (6.0 * shape.volume),
                tet.bulk * shape.volume,
                SHEAR_MARGIN * tet.shear * model.mobility(tet, &shape),
            ];
            set_lane(&mut batch.material, lane, material.map(|value| value as f32));
            for (slots, node) in batch.slots.iter_mut().zip(tet.nodes) {
                slots[lane] = slot(node);
            }
        }
        batch
    }

    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, positions: &Records) {
        let (first, _) = gather(simd, positions, &self.slots[0]);
        for (edge, slots) in self.edges.iter_mut().zip(&self.slots[1..]) {
            (gather(simd, positions, slots).0 - first).store(edge);
        }
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&self, simd: S, fibres: Option<&FibreBatch>, dt_squared: f32, shifts: &mut Records) {
        let (x0, w0) = gather(simd, shifts, &self.slots[0]);
        let (x1, w1) = gather(simd, shifts, &self.slots[1]);
        let (x2, w2) = gather(simd, shifts, &self.slots[2]);
        let (x3, w3) = gather(simd, shifts, &self.slots[3]);
        let e1 = Wide3::load(simd, &self.edges[0]) + (x1 - x0);
        let e2 = Wide3::load(simd, &self.edges[1]) + (x2 - x0);
        let e3 = Wide3::load(simd, &self.edges[2]) + (x3 - x0);
        // Six times the gradient of the volume; that of corner 0 has its sign reversed.
        let (c1, c2, c3) = (e2.cross(e3), e3.cross(e1), e1.cross(e2));
        let c0 = c1 + c2 + c3;

        let [shear, per_volume, bulk, shear_rate] = &self.material;
        let per_volume = per_volume.load(simd);
        let expansion = -shear.load(simd);
        let mut shear_load = shear_rate.load(simd) * dt_squared;
        let mut volume_error = e1.dot(c1).mul_sub(per_volume, 1.0);

        let [m11, m22, m33, m12, m13, m23] = &self.metric;
        let (m12, m13, m23) = (m12.load(simd), m13.load(simd), m23.load(simd));
        let mut g1 = e1.mul_add(m11.load(simd), e2.mul_add(m12, e3 * m13));
        let mut g2 = e1.mul_add(m12, e2.mul_add(m22.load(simd), e3 * m23));
        let mut g3 = e1.mul_add(m13, e2.mul_add(m23, e3 * m33.load(simd)));
        if let Some(fibres) = fibres {
            let weights = Wide3::load(simd, &fibres.edge_weights);
            let activation = fibres.activation.load(simd);
            let fibre = e1.mul_add(weights.x, e2.mul_add(weights.y, e3 * weights.z));
            let pull = fibre * activation;
            g1 = pull.mul_add(weights.x, g1);
            g2 = pull.mul_add(weights.y, g2);
            g3 = pull.mul_add(weights.z, g3);
            shear_load *= activation.mul_add(0.5, 1.0);
            volume_error -= fibres.swell.load(simd);
        }
        let (g1, g2, g3) = (c1.mul_add(expansion, g1), c2.mul_add(expansion, g2), c3.mul_add(expansion, g3));
        let g0 = g1 + g2 + g3;
        let shear_step = Wide::splat(simd, -dt_squared) / shear_load.max(1.0);

        let coupling = weighted_dots([w0, w1, w2, w3], [c0, c1, c2, c3], [g0, g1, g2, g3]);
        let mobility = weighted_dots([w0, w1, w2, w3], [c0, c1, c2, c3], [c0, c1, c2, c3]);
        let volume_error = (coupling * per_volume).mul_add(shear_step, volume_error);
        let gain = bulk.load(simd) * dt_squared * per_volume;
        let volume_step = -gain * volume_error * relaxation(gain * per_volume * mobility);

        scatter(shifts, &self.slots[0], g0.mul_add(shear_step, c0 * volume_step).mul_add(-w0, x0), w0);
        scatter(shifts, &self.slots[1], g1.mul_add(shear_step, c1 * volume_step).mul_add(w1, x1), w1);
        scatter(shifts, &self.slots[2], g2.mul_add(shear_step, c2 * volume_step).mul_add(w2, x2), w2);
        scatter(shifts, &self.slots[3], g3.mul_add(shear_step, c3 * volume_step).mul_add(w3, x3), w3);
    }
}

#[inline(always)]
fn weighted_dots<S: Simd>(weights: [Wide<S>; 4], a: [Wide3<S>; 4], b: [Wide3<S>; 4]) -> Wide<S> {
    weights[0].mul_add(a[0].dot(b[0]), weights[1] * a[1].dot(b[1]))
        + weights[2].mul_add(a[2].dot(b[2]), weights[3] * a[3].dot(b[3]))
}

impl FibreBatch {
    pub fn new<'a>(model: &Model, tets: impl Iterator<Item = &'a Tet>) -> Self {
        let mut batch = Self::default();
        for (lane, tet) in tets.enumerate() {
            let shape = model.shape(tet);
            let fibre = tet.fibre.as_dvec3() * (tet.shear * shape.volume).sqrt();
            set_lane(&mut batch.edge_weights, lane, [1, 2, 3].map(|corner| shape.gradients[corner].dot(fibre) as f32));
            batch.groups[lane] = tet.group;
        }
        batch
    }

    pub fn drive(&mut self, drives: &[Drive]) {
        for (lane, &group) in self.groups.iter().enumerate() {
            Drive { activation: self.activation.0[lane], swell: self.swell.0[lane] } = drives[group as usize];
        }
    }
}
