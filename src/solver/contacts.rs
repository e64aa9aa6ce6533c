//! Pairs of points that push each other apart. They change with each run, so they are solved one at a time, in blocks
//! of their own that need no batching.

use glam::{DVec3, Vec3};

use super::relaxation::spring_gain;
use super::schedule::Claim;
use super::{Particle, Run, Stencil};

/// A spring that acts while the gap is negative. The gap grows by `normal . (second's shift - first's shift)`.
#[derive(Clone, Copy)]
pub(crate) struct Contact {
    /// The second has no nodes if it is not part of the model.
    pub points: [Stencil; 2],
    pub normal: Vec3,
    pub gap: f32,
    /// What the motion of a second point without nodes adds to the gap over the run.
    pub opening: f32,
    pub stiffness: f32,
}

struct Row {
    normal: DVec3,
    gap: f32,
    opening: f32,
    gain: f32,
    /// Where its terms end.
    end: usize,
}

#[derive(Default)]
pub(super) struct ContactBlock {
    rows: Vec<Row>,
    /// One per particle of the block, which lists a particle once for each use.
    weights: Vec<f64>,
}

impl ContactBlock {
    /// The run's contacts, grouped by the `home` of their first particle, and each group's particles.
    pub fn sort(run: &Run, particles: &[Particle], home: impl Fn(u32) -> u32) -> (Vec<Self>, Vec<Vec<u32>>) {
        let mut blocks = std::collections::BTreeMap::<u32, (Self, Vec<u32>)>::new();
        for contact in run.contacts {
            let (block, own) = blocks.entry(home(contact.points[0].nodes()[0])).or_default();
            let mut inverse_mass = 0.0;
            for (point, sign) in contact.points.iter().zip([-1.0, 1.0]) {
                for (&node, &weight) in point.nodes().iter().zip(point.weights()) {
                    own.push(node);
                    block.weights.push(sign * f64::from(weight));
                    inverse_mass += particles[node as usize].inverse_mass() * f64::from(weight).powi(2);
                }
            }
            let gain = spring_gain(contact.stiffness, inverse_mass as f32, run.dt_squared());
            let &Contact { normal, gap, opening, .. } = contact;
            block.rows.push(Row { normal: normal.into(), gap, opening, gain, end: own.len() });
        }
        blocks.into_values().unzip()
    }

    /// `time` runs from 0 to 1.
    pub fn run(&self, time: f32, mut particles: Claim) {
        let mut start = 0;
        for row in &self.rows {
            let terms = std::mem::replace(&mut start, row.end)..row.end;
            let shift: DVec3 = terms.clone().map(|term| particles.get(term).position() * self.weights[term]).sum();
            let gap = f64::from(row.gap + row.opening * time) + row.normal.dot(shift);
            if gap < 0.0 {
                let impulse = (row.normal * (-gap * f64::from(row.gain))).extend(0.0);
                for term in terms {
                    let particle = particles.get(term);
                    particle.correct(impulse * (self.weights[term] * particle.inverse_mass()));
                }
            }
        }
    }
}
