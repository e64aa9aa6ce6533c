//! A simulation's state as bytes.

use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::simulation::lock_all;
use super::state::{Dynamics, State, are_sane};
use super::tuning::Tuning;
use super::{Layer, Simulation};
use crate::error::{Result, ensure};
use crate::geometry::{Collider, Pose};
use crate::params::Params;
use crate::stored::Format;

const FORMAT: Format = Format { tag: b"SINEWSIM", version: 1, name: "simulation state" };

type Poses = Vec<Arc<Pose>>;

/// A surface as the last step left it, and where it has been moved to since, if anywhere.
#[derive(Serialize, Deserialize)]
struct SavedSurface {
    seen: Vec<DVec3>,
    moved_to: Option<Vec<DVec3>>,
}

#[derive(Serialize, Deserialize)]
struct SavedLayer {
    /// A checksum of the input's rest points and triangles, and of the nodes at rest.
    identity: u32,
    /// What the next step ends on and, if that was set since, what the last one did.
    wanted: Params,
    reached: Option<Params>,
    dynamics: Dynamics,
    supports: Vec<SavedSurface>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    layers: Vec<SavedLayer>,
    colliders: Vec<SavedSurface>,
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
                [&saved.seen]
                    .into_iter()
                    .chain(&saved.moved_to)
                    .all(|points| points.len() == count && are_sane(points)),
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
    let coordinates = rest.points.iter().chain(&layer.body.model.rest).flat_map(DVec3::to_array);
    coordinates.for_each(|coordinate| hasher.update(&coordinate.to_le_bytes()));
    rest.surface.triangles.as_flattened().iter().for_each(|corner| hasher.update(&corner.to_le_bytes()));
    hasher.finalize()
}

impl SavedLayer {
    fn new(layer: &Layer) -> Self {
        let State { wanted, reached, dynamics, supports, .. } = layer.state.lock().clone();
        let supports =
            supports.iter().zip(&layer.body.supports.0).map(|(seen, support)| SavedSurface::new(seen, support));
        Self {
            identity: identity(layer),
            reached: (!Arc::ptr_eq(&reached, &wanted)).then(|| reached.params.clone()),
            wanted: wanted.params.clone(),
            dynamics,
            supports: supports.collect(),
        }
    }

    /// The state, and the latest poses of the supports.
    fn open(self, layer: &Layer) -> Result<(State, Poses)> {
        let (body, current, dynamics) = (&layer.body, layer.state.lock().clone(), self.dynamics);
        ensure!(self.identity == identity(layer), "it was saved from other geometry or another element_size");
        let tune = |params: Params| {
            current.wanted.params.check_differs_only_in_animation(&params)?;
            Tuning::new(&layer.context, body, params).map(Arc::new)
        };
        let wanted = tune(self.wanted)?;
        let reached = self.reached.map_or_else(|| Ok(wanted.clone()), tune)?;
        let (supports, latest) = SavedSurface::open(self.supports, &body.supports.0)?;
        let fits = [&dynamics.positions, &dynamics.velocities].iter().all(|nodes| nodes.len() == body.model.rest.len())
            && dynamics.slides.len() == body.attachments.len()
            && dynamics.swells.len() == current.dynamics.swells.len()
            && dynamics.is_sane();
        ensure!(fits, "it was saved from another mesh or other attachments");
        let surface =
            Arc::new(layer.surface().rest.moved(body.points_at(&layer.context, |node| dynamics.positions[node])));
        Ok((State { wanted, reached, dynamics, supports, places: None, surface }, latest))
    }
}

impl Simulation {
    /// The layers' states and parameters, and the poses of their supports and of the colliders. Returns their number
    /// of bytes, and writes those if there is a buffer.
    pub fn save(&self, buffer: Option<&mut [u8]>) -> Result<usize> {
        let saved = Saved {
            layers: self.layers().iter().map(|layer| SavedLayer::new(layer)).collect(),
            colliders: self
                .collider_poses
                .iter()
                .zip(&self.colliders)
                .map(|(seen, collider)| SavedSurface::new(seen, collider))
                .collect(),
        };
        FORMAT.write(&saved, buffer)
    }

    /// Returns to a saved state of this simulation, or of one made from the same input.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<()> {
        self.open(bytes).map_err(|error| error.within("cannot restore the saved state"))
    }

    fn open(&mut self, bytes: &[u8]) -> Result<()> {
        let saved: Saved = FORMAT.read(bytes)?;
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
