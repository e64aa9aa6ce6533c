//! An animated surface: something to attach to, collide with or dodge.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{Attribute, Domain, Geometry, Parts, Patches, Points, Pose, Seams, Surface};
use crate::context::Context;
use crate::error::{Result, ensure, invalid, suggestion};
use crate::params::{ColliderSettings, Params};

/// Whether a surface has an inside.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Sides {
    #[default]
    Two,
    /// Points that are found up to `depth` behind it are brought out.
    One { depth: f64 },
}

impl Sides {
    /// Lengths that are negative are not set.
    pub fn new(inner_fatness: f64, thickness: f64, is_closed: bool) -> Self {
        let derived = if is_closed { f64::INFINITY } else { 0.0 };
        let depth = [inner_fatness, 0.5 * thickness].into_iter().find(|depth| *depth >= 0.0).unwrap_or(derived);
        if depth > 0.0 { Self::One { depth } } else { Self::Two }
    }
}

/// Holds the latest pose only. Each user remembers the pose that it saw last.
pub struct Collider {
    pub(crate) context: Arc<Context>,
    pub(crate) rest: Arc<Pose>,
    pub(crate) part_names: Vec<String>,
    /// Its text attributes per primitive.
    texts: Vec<(String, Attribute)>,
    pub(crate) outer_fatness: f64,
    pub(crate) sides: Sides,
    /// Whether it is the surface of a layer, which alone may move it.
    pub(crate) is_simulated: bool,
    pub(crate) has_tpose: bool,
    latest: Mutex<Arc<Pose>>,
    patches: OnceLock<Patches>,
}

impl Collider {
    pub fn new(context: &Arc<Context>, mesh: &Geometry, params: &Params) -> Result<Arc<Self>> {
        context.cancellable(|| Self::of_mesh(context, mesh, params))
    }

    fn of_mesh(context: &Arc<Context>, mesh: &Geometry, params: &Params) -> Result<Arc<Self>> {
        let settings = ColliderSettings::read(params, context.meters_per_unit)?;
        let tpose = mesh.in_tpose()?;
        let modelled = tpose.as_ref().unwrap_or(mesh);
        let parts = Parts::of(modelled)?;
        let surface = Surface::new(modelled, &parts, Seams::WithinParts, "the collider")?;
        let ColliderSettings { thickness, outer_fatness, inner_fatness } = settings;
        let outer_fatness = if outer_fatness < 0.0 { (0.5 * thickness).max(0.0) } else { outer_fatness };
        let sides = Sides::new(inner_fatness, thickness, surface.is_closed);
        let rest = Arc::new(Pose::new(Arc::new(surface), modelled.points().to_vec()));
        let simulated = Self::of_layer(context, rest, parts.names, tpose.is_some(), (outer_fatness, sides));
        if tpose.is_some() {
            simulated.publish(Arc::new(simulated.rest.moved(mesh.points().to_vec())));
        }
        let texts = mesh
            .attributes()
            .filter(|(domain, _, values)| *domain == Domain::Primitive && matches!(values, Attribute::Text { .. }));
        let texts = texts.map(|(_, name, values)| (name.to_owned(), values.clone())).collect();
        Ok(Arc::new(Self { is_simulated: false, texts, ..simulated }))
    }

    pub(crate) fn of_layer(
        context: &Arc<Context>,
        rest: Arc<Pose>,
        part_names: Vec<String>,
        has_tpose: bool,
        (outer_fatness, sides): (f64, Sides),
    ) -> Self {
        let (latest, patches) = (Mutex::new(rest.clone()), OnceLock::new());
        Self {
            context: context.clone(),
            rest,
            part_names,
            texts: Vec::new(),
            outer_fatness,
            sides,
            is_simulated: true,
            has_tpose,
            latest,
            patches,
        }
    }

    /// The values of a text attribute, and which each triangle has. A layer's surface has its parts for `name`.
    pub(crate) fn labels(&self, name: &str) -> Result<(Vec<String>, Vec<u32>)> {
        let surface = &self.rest.surface;
        match self.texts.iter().find(|(known, _)| known == name) {
            Some((_, values)) => {
                values.classes(name, surface.primitive_of_triangle.iter().map(|&primitive| primitive as usize))
            }
            None if self.is_simulated && name == "name" => {
                Ok((self.part_names.clone(), surface.part_of_triangle.clone()))
            }
            None => {
                let hint = suggestion(name, self.texts.iter().map(|(known, _)| known.as_str()));
                Err(invalid!("the collider has no text attribute '{name}' per primitive; {hint}"))
            }
        }
    }

    /// How far outside the box around its points it can act.
    pub(crate) fn reach(&self) -> f64 {
        match self.sides {
            Sides::One { depth } if depth.is_finite() && !self.rest.surface.is_closed => self.outer_fatness.max(depth),
            _ => self.outer_fatness,
        }
    }

    pub(crate) fn patches(&self) -> &Patches {
        self.patches.get_or_init(|| Patches::new(&self.rest))
    }

    /// Says where the points will be at the end of the next step.
    pub fn move_to(&self, points: Points) -> Result<()> {
        ensure!(!self.is_simulated, "this is the surface of a layer, which only a simulation moves");
        self.publish(self.posed("points", points)?);
        Ok(())
    }

    /// This surface at the given points, which are called `name` in errors.
    pub(crate) fn posed(&self, name: &str, points: Points) -> Result<Arc<Pose>> {
        Ok(Arc::new(self.rest.moved(points.to_checked_vec(name, self.rest.points.len())?)))
    }

    pub(crate) fn publish(&self, pose: Arc<Pose>) {
        *self.latest.lock() = pose;
    }

    pub(crate) fn latest(&self) -> Arc<Pose> {
        self.latest.lock().clone()
    }
}
