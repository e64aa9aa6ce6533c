//! Stable neo-Hookean tetrahedra with fibres: Smith, de Goes and Kim, "Stable neo-Hookean flesh simulation", 2018.
//!
//! The energy density is `shear (|F|^2 / 2 - expansion J + activation |F fibre|^2 / 2) + bulk (J - volume)^2 / 2`.
//! The first term has no force at rest, and is applied as a plain force. The second is then solved as a constraint on
//! the volume that this leaves.

use fearless_simd::prelude::*;

use super::model::{Model, Tet};
use super::relaxation::relaxation;
use crate::simd::{LANES, Lanes, Offsets, Records, Wide, Wide3, gather, scatter, set_lane};

/// A lone tetrahedron's stiffest shear mode is at most twice modulus x mobility at rest, and more when stretched.
/// Its force is cut back from the substep at which this multiple of it would overshoot.
const SHEAR_MARGIN: f32 = 3.0;

/// The material of a group of tetrahedra during one run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Drive {
    /// The shear modulus, and the stiffness of volume change (Lame's lambda plus mu). Both are scaled by the share of
    /// the tetrahedra that is filled.
    pub shear: f32,
    pub bulk: f32,
    /// Fibre stiffness over shear modulus, above -1. Free tissue shortens to `(1 + activation)^(-1/3)`.
    pub activation: f32,
    /// The shear term has no force at a uniform stretch of one over this.
    pub expansion: f32,
    /// The volume to reach, over that at rest.
    pub volume: f32,
}

/// What each substep reads.
#[derive(Clone, Default)]
pub(super) struct TetBatch {
    /// From corner 0 to the others, where the run started.
    edges: [[Lanes; 3]; 3],
    /// Dot products of the shape gradients (11, 22, 33, 12, 13, 23) under the fibre's pull, times the volume.
    metric: [Lanes; 6],
    /// 1 / (6 x volume).
    per_volume: Lanes,
    /// -expansion / 6, the volume to reach, the step per shear force, and that per error of volume.
    material: [Lanes; 4],
    slots: [Offsets; 4],
}

/// What a batch's material is made from.
#[derive(Clone, Default)]
pub(super) struct TetRecipe {
    /// The metric without fibres.
    metric: [Lanes; 6],
    /// The fibre as a sum of the three edges, times the root of the volume.
    fibre: [Lanes; 3],
    mobility: Lanes,
    groups: [u32; LANES],
}

impl TetBatch {
    pub fn new<'a>(model: &Model, tets: impl Iterator<Item = &'a Tet>, slot: impl Fn(u32) -> u16) -> (Self, TetRecipe) {
        let (mut batch, mut recipe) = (Self::default(), TetRecipe::default());
        for (lane, tet) in tets.enumerate() {
            let shape = model.shape(tet);
            let [_, a, b, c] = shape.gradients;
            let metric = [a.dot(a), b.dot(b), c.dot(c), a.dot(b), a.dot(c), b.dot(c)];
            set_lane(&mut recipe.metric, lane, metric.map(|entry| (entry * shape.volume) as f32));
            let fibre = tet.fibre.as_dvec3() * shape.volume.sqrt();
            set_lane(&mut recipe.fibre, lane, [a, b, c].map(|gradient| gradient.dot(fibre) as f32));
            (recipe.mobility.0[lane], recipe.groups[lane]) = (model.mobility(tet, &shape) as f32, tet.group);
            batch.per_volume.0[lane] = (6.0 * shape.volume).recip() as f32;
            for (slots, node) in batch.slots.iter_mut().zip(tet.nodes) {
                slots[lane] = slot(node);
            }
        }
        (batch, recipe)
    }

    #[inline(always)]
    pub fn load<S: Simd>(&mut self, simd: S, recipe: &TetRecipe, drives: &[Drive], dt_squared: f32) {
        let mut rows = [Lanes::default(); 5];
        for (lane, &group) in recipe.groups.iter().enumerate() {
            let Drive { shear, bulk, activation, expansion, volume } = drives[group as usize];
            set_lane(&mut rows, lane, [shear, bulk, activation, expansion, volume]);
        }
        let [shear, bulk, activation, expansion, volume] = &rows;
        let (fibre, activation) = (Wide3::load(simd, &recipe.fibre), activation.load(simd));
        let pull = fibre * activation;
        let products = [
            (pull.x, fibre.x),
            (pull.y, fibre.y),
            (pull.z, fibre.z),
            (pull.x, fibre.y),
            (pull.x, fibre.z),
            (pull.y, fibre.z),
        ];
        for ((entry, plain), (a, b)) in self.metric.iter_mut().zip(&recipe.metric).zip(products) {
            entry.0 = a.mul_add(b, plain.load(simd)).to_array();
        }
        let step = shear.load(simd) * dt_squared;
        let load = step * recipe.mobility.load(simd) * activation.max(0.0).mul_add(0.5 * SHEAR_MARGIN, SHEAR_MARGIN);
        self.material = [
            Lanes((expansion.load(simd) / -6.0).to_array()),
            *volume,
            Lanes((-step / load.max(1.0)).to_array()),
            Lanes((bulk.load(simd) * (dt_squared / 6.0)).to_array()),
        ];
    }

    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, positions: &Records) {
        let (first, _) = gather(simd, positions, &self.slots[0]);
        for (edge, slots) in self.edges.iter_mut().zip(&self.slots[1..]) {
            (gather(simd, positions, slots).0 - first).store(edge);
        }
    }

    /// See [`super::Run::crush`] for `crush`.
    #[inline(always)]
    pub fn solve<S: Simd>(&self, simd: S, crush: f32, shifts: &mut Records) {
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

        let [expansion, volume, shear_step, gain] = &self.material;
        let (expansion, shear_step, gain) = (expansion.load(simd), shear_step.load(simd), gain.load(simd));
        let per_volume = self.per_volume.load(simd);
        let volume = volume.load(simd);
        let volume_error = e1.dot(c1).mul_sub(per_volume, volume);

        let [m11, m22, m33, m12, m13, m23] = &self.metric;
        let (m12, m13, m23) = (m12.load(simd), m13.load(simd), m23.load(simd));
        let g1 = e1.mul_add(m11.load(simd), e2.mul_add(m12, e3.mul_add(m13, c1 * expansion)));
        let g2 = e1.mul_add(m12, e2.mul_add(m22.load(simd), e3.mul_add(m23, c2 * expansion)));
        let g3 = e1.mul_add(m13, e2.mul_add(m23, e3.mul_add(m33.load(simd), c3 * expansion)));
        let g0 = g1 + g2 + g3;

        let coupling = weighted_dots([w0, w1, w2, w3], [c0, c1, c2, c3], [g0, g1, g2, g3]);
        let mobility = weighted_dots([w0, w1, w2, w3], [c0, c1, c2, c3], [c0, c1, c2, c3]);
        let volume_error = (coupling * per_volume).mul_add(shear_step, volume_error).max(volume * -crush);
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
