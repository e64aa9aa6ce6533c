//! The rigid motion of the pieces of a layer that nothing holds.

use glam::{DMat3, DVec3};

use crate::geometry::{DisjointSets, Groups};
use crate::solver::{Model, Particle};

/// The particles of each.
#[derive(Default)]
pub(super) struct FreePieces(Vec<Vec<u32>>);

/// Velocities are per substep.
struct RigidMotion {
    centre: DVec3,
    drift: DVec3,
    inverse_inertia: DMat3,
    angular_momentum: DVec3,
}

impl RigidMotion {
    fn of(model: &Model, piece: &[u32], particles: &[Particle]) -> Self {
        let origin = particles[piece[0] as usize].position();
        let members =
            piece.iter().map(|&node| (model.inverse_masses[node as usize].recip(), &particles[node as usize]));
        let mass: f64 = members.clone().map(|(mass, _)| mass).sum();
        let centre = origin
            + members.clone().map(|(mass, particle)| (particle.position() - origin) * mass).sum::<DVec3>() / mass;
        let drift = members.clone().map(|(mass, particle)| particle.stride() * mass).sum::<DVec3>() / mass;
        let (mut inertia, mut angular_momentum) = (DMat3::ZERO, DVec3::ZERO);
        for (mass, particle) in members {
            let arm = particle.position() - centre;
            inertia += (DMat3::IDENTITY * arm.length_squared()
                - DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z))
                * mass;
            angular_momentum += arm.cross(particle.stride() - drift) * mass;
        }
        Self { centre, drift, inverse_inertia: inertia.inverse_or_zero(), angular_momentum }
    }
}

impl FreePieces {
    /// `carriers` is `None` for the particles that no edge leads to an attachment from.
    pub fn new(edges: &[[u32; 2]], carriers: &[Option<u32>]) -> Self {
        let mut pieces = DisjointSets::new(carriers.len());
        edges.iter().for_each(|&[a, b]| pieces.join(a, b));
        let (numbers, count) = pieces.into_numbers();
        let is_free = |piece: &&[u32]| carriers[piece[0] as usize].is_none() && piece.len() > 1;
        Self(Groups::by_key(count, &numbers).iter().filter(is_free).map(<[u32]>::to_vec).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn angular_momenta(&self, model: &Model, particles: &[Particle]) -> Vec<DVec3> {
        self.0.iter().map(|piece| RigidMotion::of(model, piece, particles).angular_momentum).collect()
    }

    /// Gives pieces their earlier angular momenta back. A sweep leaves a small false torque under stress, which would
    /// set a tense free muscle spinning.
    pub fn restore(&self, model: &Model, particles: &mut [Particle], angular_momenta: &[DVec3]) {
        for (piece, earlier) in self.0.iter().zip(angular_momenta) {
            let now = RigidMotion::of(model, piece, particles);
            let spin = now.inverse_inertia * (earlier - now.angular_momentum);
            for &node in piece {
                let particle = &mut particles[node as usize];
                particle.set_stride(particle.stride() + spin.cross(particle.position() - now.centre));
            }
        }
    }

    /// Writes the part of each free particle's stride that has neither momentum nor angular momentum.
    pub fn subtract_rigid_motion(&self, model: &Model, particles: &[Particle], vibration: &mut [DVec3]) {
        for piece in &self.0 {
            let motion = RigidMotion::of(model, piece, particles);
            let spin = motion.inverse_inertia * motion.angular_momentum;
            for &node in piece {
                let particle = &particles[node as usize];
                vibration[node as usize] =
                    particle.stride() - motion.drift - spin.cross(particle.position() - motion.centre);
            }
        }
    }
}
