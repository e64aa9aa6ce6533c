//! Takes energy out of vibration, and none out of the motion that a layer is carried along with.
//!
//! A particle is carried by its nearest attachment or, in a piece that has none, by the piece's own rigid motion.
//! What it moves relative to that decays at twice the damping ratio times the frequency of the vibration.

use glam::{DMat3, DVec3};

use super::attachment::Role;
use super::body::{Body, Kind};
use super::course::Journey;
use super::free_pieces::FreePieces;
use super::substeps::Division;
use super::tracks::Track;
use super::tuning::{Elements, Material, Tuning};
use crate::context::Context;
use crate::geometry::Groups;
use crate::solver::{Model, Particle, Tet};

/// The frequency of a layer of this depth shearing over a fixed floor, in radians a second.
pub(super) fn flesh_frequency(body: &Body, materials: &[Material], depth: f64) -> f64 {
    let groups = body.groups.iter().zip(materials);
    let stiffness: f64 = groups.map(|(group, material)| f64::from(material.shear) * group.free_volume).sum();
    let mass: f64 =
        body.model.inverse_masses.iter().filter(|&&inverse| inverse > 0.0).map(|inverse| inverse.recip()).sum();
    std::f64::consts::FRAC_PI_2 * (stiffness / mass.max(f64::MIN_POSITIVE)).sqrt() / depth
}

/// Turns the damping ratios of attachments and links into viscosities. A ratio refers to the vibration of a whole
/// muscle or layer on all its springs of that role.
pub(super) fn set_viscosities(body: &Body, elements: &mut Elements) {
    let owner = |site: u32| if body.kind == Kind::Muscle { body.paint.parts[site as usize] as usize } else { 0 };
    let mut masses = vec![0.0; body.paint.input.parts.names.len()];
    for (&site, inverse) in body.sites.iter().zip(&body.model.inverse_masses).filter(|(_, inverse)| **inverse > 0.0) {
        masses[owner(site)] += inverse.recip() as f32;
    }
    let mut sums = vec![[[0.0f32; 2]; Role::COUNT]; masses.len()];
    for (bond, grip) in body.anchor_bonds().zip(&elements.grips) {
        let [across, along] = &mut sums[owner(bond.site)][bond.role as usize];
        (*across, *along) = (*across + grip.pull, *along + grip.along);
    }
    // A link between two muscles belongs to the lighter, which does most of the moving.
    let lighter = |nodes: &[u32; 2]| {
        let [first, second] = nodes.map(|node| owner(body.sites[node as usize]));
        if masses[first] < masses[second] { first } else { second }
    };
    for ((nodes, bond), tie) in body.model.links.iter().zip(&body.bonds).zip(&elements.ties) {
        sums[lighter(nodes)][bond.role as usize][0] += tie.stiffness;
    }
    let viscosity = |ratio: f32, stiffness: f32, mass: f32, sum: f32| {
        if ratio * stiffness > 0.0 { 2.0 * ratio * stiffness * (mass / sum).sqrt() } else { 0.0 }
    };
    for (bond, grip) in body.anchor_bonds().zip(&mut elements.grips) {
        let (mass, [across, along]) = (masses[owner(bond.site)], sums[owner(bond.site)][bond.role as usize]);
        grip.drags = [
            viscosity(grip.damping_ratio, grip.pull, mass, across),
            viscosity(grip.damping_ratio, grip.along, mass, along),
        ];
    }
    for ((nodes, bond), tie) in body.model.links.iter().zip(&body.bonds).zip(&mut elements.ties) {
        tie.viscosity = viscosity(
            tie.damping_ratio,
            tie.stiffness,
            masses[lighter(nodes)],
            sums[lighter(nodes)][bond.role as usize][0],
        );
    }
}

/// The share of a velocity that is lost in decaying by this exponent. The series is cheaper than the function.
#[inline]
fn loss(exponent: f32) -> f64 {
    f64::from(1.0 - (1.0 + exponent * (1.0 + exponent * (0.5 + exponent / 6.0))).recip())
}

#[derive(Default)]
pub(super) struct Damping {
    /// Each particle's nearest attachment.
    pub carriers: Vec<Option<u32>>,
    pub free_pieces: FreePieces,
}

/// The interval just run.
pub(super) struct Carried<'a> {
    pub journey: &'a Journey,
    pub tracks: &'a [Track],
    pub division: Division,
    /// How many intervals are damped at once.
    pub intervals: u32,
    /// In place of the layer's own damping ratios.
    pub ratio: Option<f32>,
    /// Of cloth: twice the kinetic energy of its vibration, when it was last damped.
    pub liveliness: &'a mut f64,
}

impl Damping {
    pub fn new(body: &Body) -> Self {
        let model = &body.model;
        let spokes = model.tets.iter().flat_map(|tet| [1, 2, 3].map(|corner| [tet.nodes[0], tet.nodes[corner]]));
        let edges: Vec<_> = spokes.chain(model.links.iter().chain(&model.segments).copied()).collect();
        let mut carriers = vec![None; model.rest.len()];
        for (stencil, anchor) in body.anchors.iter().zip(0..body.attachments.len() as u32) {
            stencil.nodes().iter().for_each(|&node| carriers[node as usize] = carriers[node as usize].or(Some(anchor)));
        }
        Groups::neighbours(carriers.len(), &edges).flood(&mut carriers);
        let free_pieces = FreePieces::new(&edges, &carriers);
        Self { carriers, free_pieces }
    }

    /// Applies the damping of an interval that has just been run. `vibration` is working memory.
    pub fn apply(
        &self,
        context: &Context,
        body: &Body,
        particles: &mut [Particle],
        tuning: &Tuning,
        carried: Carried,
        vibration: &mut Vec<DVec3>,
    ) {
        let Carried { journey, tracks, division, intervals, ratio, liveliness } = carried;
        let per_substep = f64::from(division.substeps).recip();
        vibration.clear();
        vibration.resize(particles.len(), DVec3::ZERO);
        context.update(vibration, |index, vibration| {
            let Some(carrier) = self.carriers[index].filter(|_| body.model.inverse_masses[index] > 0.0) else { return };
            let track = &tracks[carrier as usize];
            let turn = journey.rotation(&track.course) * division.time(1);
            let carried = track.travel.as_dvec3() + turn.cross(particles[index].position() - track.place.point);
            *vibration = particles[index].stride() - carried * per_substep;
        });
        self.free_pieces.subtract_rigid_motion(&body.model, particles, vibration);
        let Elements { frequency, materials, damping_ratios, .. } = &tuning.elements;
        let frequency =
            frequency.unwrap_or_else(|| rayleigh_frequency(context, &body.model, materials, particles, vibration));
        let seconds = division.seconds * f64::from(intervals);
        let mut decay = (2.0 * frequency * seconds) as f32;
        // Cloth that falls from its pins is gathering speed and not swinging yet.
        if body.kind == Kind::Cloth && ratio.is_none() {
            let before = std::mem::replace(liveliness, inertia(&body.model, vibration) / division.dt().powi(2));
            let growth = (1.0 - before / liveliness.max(f64::MIN_POSITIVE)) / (frequency * seconds);
            decay *= (1.0 - growth).clamp(0.0, 1.0) as f32;
        }
        context.update(particles, |index, particle| {
            let ratio = ratio.unwrap_or_else(|| damping_ratios[body.sites[index] as usize] as f32);
            particle.set_stride(particle.stride() - vibration[index] * loss(ratio * decay));
        });
    }
}

/// The sum of mass times the squared vibration.
fn inertia(model: &Model, vibration: &[DVec3]) -> f64 {
    let moving = vibration.iter().zip(&model.inverse_masses).filter(|(_, inverse)| **inverse > 0.0);
    moving.map(|(vibration, inverse)| vibration.length_squared() / inverse).sum()
}

/// The Rayleigh quotient of the velocities, which is their frequency while one mode rings.
fn rayleigh_frequency(
    context: &Context,
    model: &Model,
    materials: &[Material],
    particles: &[Particle],
    vibration: &[DVec3],
) -> f64 {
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
            let Material { shear, bulk, .. } = materials[tet.group as usize];
            (2.0 * f64::from(shear) * squared + f64::from(bulk - shear) * trace * trace) * shape.determinant().abs()
                / 6.0
        };
        tets.iter().step_by(stride).map(energy).sum::<f64>() * stride as f64
    });
    let inertia = inertia(model, vibration);
    if inertia > 0.0 { (energies.iter().sum::<f64>() / inertia).sqrt() } else { 0.0 }
}
