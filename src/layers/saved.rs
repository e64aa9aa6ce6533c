//! A simulation's state as bytes: a tag, a version, a CRC-32 of the rest, and the state in postcard's encoding.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::muscle::MuscleState;
use super::simulation::lock_all;
use super::slide::Slide;
use super::state::State;
use super::{Layer, Simulation};
use crate::error::{Error, ErrorKind, Result, ensure, invalid};
use crate::geometry::{Collider, MAX_COORDINATE, Pose};
use crate::params::Params;

const TAG: &[u8; 8] = b"SINEWSIM";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 16;

type Poses = Vec<Arc<Pose>>;

/// A surface as the last step left it, and where it has been moved to since, if anywhere.
#[derive(Serialize, Deserialize)]
struct SavedSurface {
    seen: Vec<DVec3>,
    moved_to: Option<Vec<DVec3>>,
}

#[derive(Serialize, Deserialize)]
struct SavedLayer {
    /// A checksum of the input's rest points and triangles.
    identity: u32,
    params: Params,
    positions: Arc<Vec<DVec3>>,
    velocities: Arc<Vec<DVec3>>,
    slides: Arc<Vec<Slide>>,
    contact_normals: Arc<Vec<Vec3>>,
    muscles: Arc<MuscleState>,
    supports: Vec<SavedSurface>,
    substeps: u32,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    layers: Vec<SavedLayer>,
    colliders: Vec<SavedSurface>,
}

fn is_sane(points: &[DVec3], count: usize) -> bool {
    points.len() == count && points.iter().all(|point| point.abs().cmple(DVec3::splat(MAX_COORDINATE)).all())
}

impl SavedSurface {
    fn new(seen: &Arc<Pose>, collider: &Collider) -> Self {
        let latest = collider.latest();
        Self { seen: seen.points.clone(), moved_to: (latest.points != seen.points).then(|| latest.points.clone()) }
    }

    /// The seen and the latest poses of the colliders.
    fn open(saved: Vec<Self>, colliders: &[Arc<Collider>]) -> Result<(Poses, Poses)> {
        ensure!(
            saved.len() == colliders.len(),
            "it has {} colliders or supports where there are now {}",
            saved.len(),
            colliders.len()
        );
        let open = |(saved, collider): (Self, &Arc<Collider>)| {
            let count = collider.rest.points.len();
            ensure!(
                [&saved.seen].into_iter().chain(&saved.moved_to).all(|points| is_sane(points, count)),
                "a collider or support has other points"
            );
            let seen = Arc::new(collider.rest.moved(saved.seen));
            Ok((seen.clone(), saved.moved_to.map_or(seen, |points| Arc::new(collider.rest.moved(points)))))
        };
        saved.into_iter().zip(colliders).map(open).collect()
    }
}

/// A layer's surface is left to that layer, which may be in another simulation.
fn move_back(colliders: &[Arc<Collider>], poses: Poses) {
    let movable = colliders.iter().zip(poses).filter(|(collider, _)| !collider.is_simulated);
    movable.for_each(|(collider, pose)| collider.publish(pose));
}

fn identity(layer: &Layer) -> u32 {
    let (rest, mut hasher) = (&layer.surface().rest, crc32fast::Hasher::new());
    rest.points.iter().flat_map(DVec3::to_array).for_each(|coordinate| hasher.update(&coordinate.to_le_bytes()));
    rest.surface.triangles.as_flattened().iter().for_each(|corner| hasher.update(&corner.to_le_bytes()));
    hasher.finalize()
}

impl SavedLayer {
    fn new(layer: &Layer) -> Self {
        let State { params, positions, velocities, slides, contact_normals, muscles, supports, substeps, .. } =
            layer.state.lock().clone();
        let supports = supports
            .iter()
            .zip(&layer.body.supports.0)
            .map(|(seen, support)| SavedSurface::new(seen, support))
            .collect();
        Self {
            identity: identity(layer),
            params,
            positions,
            velocities,
            slides,
            contact_normals,
            muscles,
            supports,
            substeps,
        }
    }

    /// The state, and the latest poses of the supports.
    fn open(self, layer: &Layer) -> Result<(State, Poses)> {
        let (body, current) = (&layer.body, layer.state.lock().clone());
        ensure!(self.identity == identity(layer), "it was saved from other geometry");
        current.params.check_differs_only_in_animation(&self.params)?;
        let (supports, latest) = SavedSurface::open(self.supports, &body.supports.0)?;
        let fits = is_sane(&self.positions, body.model.rest.len())
            && is_sane(&self.velocities, body.model.rest.len())
            && self.slides.len() == body.attachments.len()
            && self.slides.iter().all(Slide::is_finite)
            && self.contact_normals.len() == body.probes.len()
            && self.muscles.activations.len() == current.muscles.activations.len()
            && self.muscles.swells.len() == current.muscles.swells.len();
        ensure!(fits, "it was saved from another mesh or other attachments");
        let rest = &layer.surface().rest;
        let surface = Arc::new(rest.moved(body.deform(&layer.context, &rest.points, &self.positions)));
        let Self { params, positions, velocities, slides, contact_normals, muscles, substeps, .. } = self;
        let state =
            State { params, positions, velocities, slides, contact_normals, muscles, supports, surface, substeps };
        layer.check_paint(&state)?;
        Ok((state, latest))
    }
}

impl Simulation {
    /// The layers' states and parameters, and the poses of their supports and of the colliders.
    pub fn save(&self) -> Result<Vec<u8>> {
        let saved = Saved {
            layers: self.layers().iter().map(|layer| SavedLayer::new(layer)).collect(),
            colliders: self
                .collider_poses
                .iter()
                .zip(&self.colliders)
                .map(|(seen, collider)| SavedSurface::new(seen, collider))
                .collect(),
        };
        let header = [TAG.as_slice(), &VERSION.to_le_bytes(), &[0; 4]].concat();
        let mut bytes =
            postcard::to_extend(&saved, header).map_err(|cause| Error::new(ErrorKind::Internal, cause.to_string()))?;
        let checksum = crc32fast::hash(&bytes[HEADER_BYTES..]);
        bytes[12..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
        Ok(bytes)
    }

    /// Returns to a saved state of this simulation, or of one made from the same input.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        self.open(bytes).map_err(|error| error.within("cannot restore the saved state"))
    }

    fn open(&mut self, bytes: &[u8]) -> Result<()> {
        ensure!(bytes.len() >= HEADER_BYTES && bytes.starts_with(TAG), "the bytes are not a Sinew simulation state");
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().expect("four bytes"));
        ensure!(
            word(8) == VERSION,
            "it has format version {}, and this Sinew reads version {VERSION}; use a newer Sinew",
            word(8)
        );
        ensure!(word(12) == crc32fast::hash(&bytes[HEADER_BYTES..]), "it is truncated or corrupt");
        let saved: Saved =
            postcard::from_bytes(&bytes[HEADER_BYTES..]).map_err(|cause| invalid!("it is corrupt ({cause})"))?;
        let layers = self.layers();
        ensure!(
            saved.layers.len() == layers.len(),
            "it has {} layers, and this simulation has {}",
            saved.layers.len(),
            layers.len()
        );
        let opened = saved
            .layers
            .into_iter()
            .zip(&layers)
            .map(|(saved, layer)| saved.open(layer).map_err(|error| error.within(layer.kind())));
        let opened: Vec<_> = opened.collect::<Result<_>>()?;
        let (seen, latest) = SavedSurface::open(saved.colliders, &self.colliders)?;

        let mut places = lock_all(&layers)?;
        for ((layer, place), (state, latest)) in layers.iter().zip(&mut places).zip(opened) {
            move_back(&layer.body.supports.0, latest);
            layer.commit(place, state);
        }
        move_back(&self.colliders, latest);
        self.collider_poses = seen;
        Ok(())
    }
}
