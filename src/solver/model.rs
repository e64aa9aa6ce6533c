//! What is to be simulated, in working units.

use glam::{DVec3, Vec3};

use crate::geometry::TetShape;

#[derive(Clone, Copy)]
pub(crate) struct Tet {
    /// In positive orientation.
    pub nodes: [u32; 4],
    /// The unit fibre direction at rest, or zero.
    pub fibre: Vec3,
    /// Which [`super::Drive`] applies.
    pub group: u32,
}

/// Two triangles with an edge in common.
#[derive(Clone, Copy)]
pub(crate) struct Crease {
    /// The edge as the first triangle runs, and then the third corner of each.
    pub nodes: [u32; 4],
    /// The reference angle in radians, positive where the triangles fold towards their normals.
    pub angle: f32,
    /// The sum of both triangles' inverse squared heights over the edge, in the reference pose.
    pub leverage: f32,
}

/// A point as a weighted sum of up to eight particles.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stencil {
    nodes: [u32; 8],
    weights: [f32; 8],
    len: u8,
}

impl Stencil {
    /// The weights add up to one.
    pub fn new(terms: impl IntoIterator<Item = (u32, f64)>) -> Self {
        let mut stencil = Self::default();
        for (node, weight) in terms {
            (stencil.nodes[stencil.len as usize], stencil.weights[stencil.len as usize]) = (node, weight as f32);
            stencil.len += 1;
        }
        stencil
    }

    pub fn single(node: u32) -> Self {
        Self::new([(node, 1.0)])
    }

    pub fn nodes(&self) -> &[u32] {
        &self.nodes[..self.len as usize]
    }

    pub fn weights(&self) -> &[f32] {
        &self.weights[..self.len as usize]
    }

    /// Blends offsets from the first node, so that the rounding of the weights does not grow with distance.
    #[inline]
    pub fn blend(&self, value: impl Fn(usize) -> DVec3) -> DVec3 {
        let first = value(self.nodes[0] as usize);
        let others = self.nodes().iter().zip(self.weights()).skip(1);
        others.fold(first, |sum, (&node, &weight)| sum + (value(node as usize) - first) * f64::from(weight))
    }
}

#[derive(Default)]
pub(crate) struct Model {
    pub rest: Vec<DVec3>,
    /// Zero for a particle that only follows its velocity.
    pub inverse_masses: Vec<f64>,
    pub tets: Vec<Tet>,
    /// The two particles of each spring. Its rest length is that between them at rest, and may be zero.
    pub links: Vec<[u32; 2]>,
    /// Of cloth.
    pub segments: Vec<[u32; 2]>,
    pub creases: Vec<Crease>,
}

impl Model {
    pub fn shape(&self, tet: &Tet) -> TetShape {
        TetShape::of(&self.rest, tet.nodes)
    }

    /// The squared angular frequency at which the tetrahedron alone would vibrate, per unit of modulus.
    pub fn mobility(&self, tet: &Tet, shape: &TetShape) -> f64 {
        let terms = tet.nodes.iter().zip(shape.gradients);
        shape.volume
            * terms.map(|(&node, gradient)| self.inverse_masses[node as usize] * gradient.length_squared()).sum::<f64>()
    }

    pub fn inverse_mass_of(&self, stencil: &Stencil) -> f64 {
        let terms = stencil.nodes().iter().zip(stencil.weights());
        terms.map(|(&node, &weight)| self.inverse_masses[node as usize] * f64::from(weight).powi(2)).sum()
    }
}
