//! A simulated object, as the caller sees it.

use std::sync::Arc;

use glam::DVec3;
use parking_lot::Mutex;

use super::attachment::Attachment;
use super::body::Body;
use super::state::{Dynamics, State};
use super::supports::Supports;
use super::tuning::Tuning;
use super::{cloth, muscle, skin, soft_body, tissue};
use crate::context::Context;
use crate::error::{Result, ensure, invalid};
use crate::geometry::{Collider, Geometry, PointsMut};
use crate::params::Params;

pub struct Layer {
    pub(super) context: Arc<Context>,
    pub(super) body: Body,
    pub(super) state: Mutex<State>,
    surface: Arc<Collider>,
    /// What the last simulation that was made of it found.
    pub(super) start_report: Mutex<Option<String>>,
}

#[derive(Clone, Copy, Debug)]
pub struct LayerInfo {
    pub point_count: usize,
    pub node_count: usize,
    pub tet_count: usize,
    pub attachment_count: usize,
    /// Of the last step.
    pub substeps: usize,
    pub element_size: f64,
}

impl Layer {
    /// Makes the kind of layer that `params` are for, attached to the surfaces in `on`.
    pub fn new(
        context: &Arc<Context>,
        geometry: &Geometry,
        on: &[Arc<Collider>],
        params: &Params,
    ) -> Result<Arc<Self>> {
        let build = match params.kind() {
            "muscle" => muscle::build,
            "tissue" => tissue::build,
            "skin" => skin::build,
            "soft_body" => soft_body::build,
            "cloth" => cloth::build,
            other => {
                return Err(invalid!(
                    "the parameters are for '{other}'; a layer is a muscle, tissue, skin, cloth or soft_body"
                ));
            }
        };
        let make = || {
            Self::at_rest(context, build(context, geometry, Supports::new(context, on)?, params)?.finished(), params)
        };
        context.cancellable(make).map_err(|error| error.within(params.kind()))
    }

    fn at_rest(context: &Arc<Context>, body: Body, params: &Params) -> Result<Arc<Self>> {
        let (input, supports) = (&body.paint.input, &body.supports.0);
        ensure!(
            !input.has_tpose || !supports.is_empty(),
            "it has a 'tpose', but 'on' is empty; pass what carries it from there, or remove the attribute"
        );
        let tuning = Arc::new(Tuning::new(context, &body, params.without_geometry())?);
        let state = State {
            wanted: tuning.clone(),
            reached: tuning,
            dynamics: Dynamics {
                positions: Arc::new(body.model.rest.clone()),
                velocities: Arc::new(vec![DVec3::ZERO; body.model.rest.len()]),
                slides: Arc::new(body.attachments.iter().map(Attachment::slide_at_rest).collect()),
                dashpots: Arc::default(),
                recollection: Arc::default(),
                liveliness: 0.0,
                drowse: None,
                swells: vec![0.0; body.muscles.as_ref().map_or(0, |muscles| muscles.lines.len())],
                collisions: Arc::default(),
                easing: None,
                substeps: 0,
            },
            supports: supports.iter().map(|support| support.rest.clone()).collect(),
            places: None,
            surface: input.rest.clone(),
        };
        let has_tpose = input.has_tpose || supports.iter().any(|support| support.has_tpose);
        let fatness = (body.hull.mean(|fatness| fatness.outer), body.hull.sides);
        let surface =
            Arc::new(Collider::of_layer(context, input.rest.clone(), input.parts.names.clone(), has_tpose, fatness));
        let layer = Arc::new(Self {
            context: context.clone(),
            body,
            state: Mutex::new(state),
            surface,
            start_report: Mutex::default(),
        });
        layer.report().iter().for_each(|line| context.log(line));
        Ok(layer)
    }

    /// The name of its parameter table.
    pub fn kind(&self) -> &'static str {
        self.body.kind.name()
    }

    /// Its surface, which moves with each step.
    pub fn surface(&self) -> &Arc<Collider> {
        &self.surface
    }

    /// Changes animatable parameters. The next step ends on the new values.
    pub fn set(&self, changes: &Params) -> Result<()> {
        let mut state = self.state.lock();
        let params = state.wanted.params.animated(changes)?;
        if !params.has_same_values(&state.wanted.params) {
            state.wanted = Arc::new(Tuning::new(&self.context, &self.body, params)?);
        }
        Ok(())
    }

    /// What Sinew found while it made the layer and its simulation, as lines for the user.
    pub fn report(&self) -> Vec<String> {
        [self.body.notes.clone(), self.warnings()].concat()
    }

    /// The lines of the report that may need the user's attention.
    pub fn warnings(&self) -> Vec<String> {
        let warning = self.state.lock().wanted.elements.threads.as_ref().and_then(|threads| threads.warning.clone());
        self.body.warnings.iter().cloned().chain(warning).chain(self.start_report.lock().clone()).collect()
    }

    pub(super) fn commit(&self, place: &mut State, state: State) {
        self.surface.publish(state.surface.clone());
        *place = state;
    }

    pub fn info(&self) -> LayerInfo {
        LayerInfo {
            point_count: self.body.embedding.len(),
            node_count: self.body.model.rest.len(),
            tet_count: self.body.model.tets.len(),
            attachment_count: self.body.attachments.len(),
            substeps: self.state.lock().dynamics.substeps as usize,
            element_size: self.body.element_size,
        }
    }

    /// The input geometry's points, deformed, in input order.
    pub fn points(&self, out: PointsMut) -> Result<()> {
        out.fill(&self.surface.latest().points)
    }
}
