//! Takes energy out of vibration, and none out of the motion that a layer is carried along with.
//!
//! A particle is carried by its nearest attachment or, in a piece that has none, by the piece's own rigid motion.
//! What it moves relative to that decays at twice the damping ratio times the frequency of the vibration.

use glam::{DMat3, DVec3};

use super::attachment::{Goal, Track};
use super::body::Body;
use crate::context::Context;
use crate::geometry::{DisjointSets, Groups, Motion};
use crate::solver::{Model, Particle};

/// In radians a second.
#[derive(Clone, Copy, Default)]
pub(super) enum Frequency {
    Fixed(f64),
    /// The Rayleigh quotient of the velocities, which is exact while one mode rings.
    #[default]
    OfMotion,
}

impl Frequency {
    /// That of a layer of this depth shearing over a fixed floor.
    pub fn of_flesh(model: &Model, depth: f64) -> Self {
        let stiffness: f64 = model
            .tets
            .iter()
            .map(|tet| {
                tet.shear
                    * model.shape(tet).volume
                    * tet.nodes.iter().filter(|&&node| model.inverse_masses[node as usize] > 0.0).count() as f64
                    / 4.0
            })
            .sum();
        let mass: f64 =
            model.inverse_masses.iter().filter(|&&inverse| inverse > 0.0).map(|inverse| inverse.recip()).sum();
        Self::Fixed(std::f64::consts::FRAC_PI_2 * (stiffness / mass.max(f64::MIN_POSITIVE)).sqrt() / depth)
    }
}

#[derive(Default)]
pub(super) struct Damping {
    frequency: Frequency,
    /// Each particle's nearest attachment.
    carriers: Vec<Option<u32>>,
    /// The particles of each piece that has no attachment.
    free_pieces: Vec<Vec<u32>>,
}

/// One run of substeps, within a step.
pub(super) struct Interval<'a> {
    pub motions: &'a [Motion],
    pub tracks: &'a [Track],
    pub seconds: f64,
    pub substeps: u32,
    /// Of the whole step.
    pub share: f64,
}

impl Damping {
    pub fn new(body: &Body, frequency: Frequency) -> Self {
        let model = &body.model;
        let spokes = model.tets.iter().flat_map(|tet| [1, 2, 3].map(|corner| [tet.nodes[0], tet.nodes[corner]]));
        let edges: Vec<_> = spokes.chain(model.links.iter().map(|link| link.nodes)).collect();
        let mut carriers = vec![None; model.rest.len()];
        for (stencil, anchor) in body.anchors.iter().zip(0..) {
            stencil.nodes().iter().for_each(|&node| carriers[node as usize] = carriers[node as usize].or(Some(anchor)));
        }
        Groups::neighbours(carriers.len(), &edges).flood(&mut carriers);
        let mut pieces = DisjointSets::new(carriers.len());
        edges.iter().for_each(|&[a, b]| pieces.join(a, b));
        let (numbers, count) = pieces.into_numbers();
        let is_free = |piece: &&[u32]| carriers[piece[0] as usize].is_none() && piece.len() > 1;
        let free_pieces = Groups::by_key(count, &numbers).iter().filter(is_free).map(<[u32]>::to_vec).collect();
        Self { frequency, carriers, free_pieces }
    }

    /// Applies the damping of an interval that has just been run.
    pub fn apply(&self, context: &Context, body: &Body, particles: &mut [Particle], ratio: f64, interval: &Interval) {
        let per_substep = f64::from(interval.substeps).recip();
        let mut vibration = vec![DVec3::ZERO; particles.len()];
        context.update(&mut vibration, |index, vibration| {
            let Some(carrier) = self.carriers[index].filter(|_| body.model.inverse_masses[index] > 0.0) else { return };
            let track = &interval.tracks[carrier as usize];
            let turn = match body.attachments[carrier as usize].goal {
                Goal::Carried { support, rider } => {
                    interval.motions[support].rotation(rider.seat.triangle) * interval.share
                }
                Goal::Still(_) => DVec3::ZERO,
            };
            let carried = track.travel.as_dvec3() + turn.cross(particles[index].position() - track.goal);
            *vibration = particles[index].stride() - carried * per_substep;
        });
        for piece in &self.free_pieces {
            subtract_rigid_motion(&body.model, piece, particles, &mut vibration);
        }
        let frequency = match self.frequency {
            Frequency::Fixed(frequency) => frequency,
            Frequency::OfMotion => rayleigh_frequency(context, &body.model, particles, &vibration),
        };
        let loss = 1.0 - (-2.0 * ratio * frequency * interval.seconds).exp();
        particles
            .iter_mut()
            .zip(vibration)
            .for_each(|(particle, vibration)| particle.set_stride(particle.stride() - vibration * loss));
    }
}

/// What is left has neither momentum nor angular momentum.
fn subtract_rigid_motion(model: &Model, piece: &[u32], particles: &[Particle], vibration: &mut [DVec3]) {
    let origin = particles[piece[0] as usize].position();
    let members = piece.iter().map(|&node| (model.inverse_masses[node as usize].recip(), &particles[node as usize]));
    let mass: f64 = members.clone().map(|(mass, _)| mass).sum();
    let centre =
        origin + members.clone().map(|(mass, particle)| (particle.position() - origin) * mass).sum::<DVec3>() / mass;
    let drift = members.clone().map(|(mass, particle)| particle.stride() * mass).sum::<DVec3>() / mass;
    let (mut inertia, mut angular_momentum) = (DMat3::ZERO, DVec3::ZERO);
    for (mass, particle) in members {
        let arm = particle.position() - centre;
        inertia +=
            (DMat3::IDENTITY * arm.length_squared() - DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)) * mass;
        angular_momentum += arm.cross(particle.stride() - drift) * mass;
    }
    let spin = inertia.inverse_or_zero() * angular_momentum;
    for &node in piece {
        let particle = &particles[node as usize];
        vibration[node as usize] = particle.stride() - drift - spin.cross(particle.position() - centre);
    }
}

fn rayleigh_frequency(context: &Context, model: &Model, particles: &[Particle], vibration: &[DVec3]) -> f64 {
    /// A prime, so that the sample does not keep step with a lattice. Small bodies are taken whole.
    const SAMPLE_EVERY: usize = 7;
    let stride = if model.tets.len() > 4096 { SAMPLE_EVERY } else { 1 };
    let chunks: Vec<_> = model.tets.chunks(1024 * stride).collect();
    let energies = context.map(&chunks, |tets| {
        let energy = |tet: &crate::solver::Tet| {
            let edges = |value: &dyn Fn(usize) -> DVec3| {
                let [a, b, c, d] = tet.nodes.map(|node| value(node as usize));
                DMat3::from_cols(b - a, c - a, d - a)
            };
            let shape = edges(&|node| particles[node].position());
            let gradient = edges(&|node| vibration[node]) * shape.inverse_or_zero();
            let strain = ((gradient + gradient.transpose()) * 0.5).to_cols_array();
            let (squared, trace) =
                (strain.iter().map(|entry| entry * entry).sum::<f64>(), strain[0] + strain[4] + strain[8]);
            (2.0 * tet.shear * squared + (tet.bulk - tet.shear) * trace * trace) * shape.determinant().abs() / 6.0
        };
        tets.iter().step_by(stride).map(energy).sum::<f64>() * stride as f64
    });
    let moving = vibration.iter().zip(&model.inverse_masses).filter(|(_, inverse)| **inverse > 0.0);
    let inertia: f64 = moving.map(|(vibration, inverse)| vibration.length_squared() / inverse).sum();
    if inertia > 0.0 { (energies.iter().sum::<f64>() / inertia).sqrt() } else { 0.0 }
}
