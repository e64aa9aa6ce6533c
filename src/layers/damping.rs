//! Takes energy out of vibration, and none out of the motion that a layer is carried along with.
//!
//! A particle is carried by its nearest attachment or, in a piece that has none, by the piece's own rigid motion.
//! What it moves relative to that decays at twice the damping ratio times the frequency of the vibration.

use glam::{DMat3, DVec3};

use super::attachment::{Goal, Track};
use super::body::Body;
use super::free_pieces::FreePieces;
use super::substeps::Division;
use crate::context::Context;
use crate::geometry::{Groups, Motion};
use crate::solver::{Model, Particle, Tet};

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
        let is_free = |node: &&u32| model.inverse_masses[**node as usize] > 0.0;
        let free_volume = |tet: &Tet| model.shape(tet).volume * tet.nodes.iter().filter(is_free).count() as f64 / 4.0;
        let stiffness: f64 = model.tets.iter().map(|tet| tet.shear * free_volume(tet)).sum();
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
    pub free_pieces: FreePieces,
}

/// How the supports have moved in the interval just run.
pub(super) struct Carried<'a> {
    pub motions: &'a [Motion],
    pub tracks: &'a [Track],
    pub division: Division,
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
        let free_pieces = FreePieces::new(&edges, &carriers);
        Self { frequency, carriers, free_pieces }
    }

    /// Applies the damping of an interval that has just been run.
    pub fn apply(&self, context: &Context, body: &Body, particles: &mut [Particle], ratio: f64, carried: &Carried) {
        let &Carried { motions, tracks, division } = carried;
        let per_substep = f64::from(division.substeps).recip();
        let mut vibration = vec![DVec3::ZERO; particles.len()];
        context.update(&mut vibration, |index, vibration| {
            let Some(carrier) = self.carriers[index].filter(|_| body.model.inverse_masses[index] > 0.0) else { return };
            let track = &tracks[carrier as usize];
            let turn = match body.attachments[carrier as usize].goal {
                Goal::Carried { support, rider } => motions[support].rotation(rider.seat.triangle) * division.time(1),
                Goal::Still(_) => DVec3::ZERO,
            };
            let carried = track.travel.as_dvec3() + turn.cross(particles[index].position() - track.goal);
            *vibration = particles[index].stride() - carried * per_substep;
        });
        self.free_pieces.subtract_rigid_motion(&body.model, particles, &mut vibration);
        let frequency = match self.frequency {
            Frequency::Fixed(frequency) => frequency,
            Frequency::OfMotion => rayleigh_frequency(context, &body.model, particles, &vibration),
        };
        let loss = 1.0 - (-2.0 * ratio * frequency * division.seconds).exp();
        particles
            .iter_mut()
            .zip(vibration)
            .for_each(|(particle, vibration)| particle.set_stride(particle.stride() - vibration * loss));
    }
}

fn rayleigh_frequency(context: &Context, model: &Model, particles: &[Particle], vibration: &[DVec3]) -> f64 {
    /// A prime, so that the sample does not keep step with a lattice. Small bodies are taken whole.
    const SAMPLE_EVERY: usize = 7;
    let stride = if model.tets.len() > 4096 { SAMPLE_EVERY } else { 1 };
    let chunks: Vec<_> = model.tets.chunks(1024 * stride).collect();
    let energies = context.map(&chunks, |tets| {
        let energy = |tet: &Tet| {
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
