//! A simulated object, as the caller sees it.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use parking_lot::Mutex;

use super::attachment::Attachment;
use super::body::Body;
use super::flesh::Input;
use super::muscle::Muscles;
use super::state::State;
use super::supports::Supports;
use super::{muscle, skin, soft_body, substeps, tissue};
use crate::context::Context;
use crate::error::{Result, invalid};
use crate::geometry::{Collider, Geometry, Points, PointsMut};
use crate::params::Params;

pub struct Layer {
    pub(super) context: Arc<Context>,
    pub(super) body: Body,
    /// Substeps a second.
    pub(super) material_rate: f64,
    pub(super) state: Mutex<State>,
    surface: Arc<Collider>,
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
            other => {
                return Err(invalid!(
                    "the parameters are for '{other}'; a layer is a muscle, tissue, skin or soft_body"
                ));
            }
        };
        let built = Supports::new(context, on).and_then(|supports| build(context, geometry, supports, params));
        built
            .and_then(|(input, body)| Self::at_rest(context, body, input, params))
            .map_err(|error| error.within(params.kind()))
    }

    fn at_rest(context: &Arc<Context>, body: Body, input: Input, params: &Params) -> Result<Arc<Self>> {
        let material_rate = substeps::material_rate(&body);
        substeps::check_material(material_rate)?;
        let state = State {
            params: params.clone(),
            positions: Arc::new(body.model.rest.clone()),
            velocities: Arc::new(vec![DVec3::ZERO; body.model.rest.len()]),
            slides: Arc::new(body.attachments.iter().map(Attachment::slide_at_rest).collect()),
            contact_normals: Arc::new(vec![Vec3::ZERO; body.probes.len()]),
            muscles: Arc::new(body.muscles.as_ref().map(Muscles::relaxed).unwrap_or_default()),
            supports: body.supports.0.iter().map(|support| support.rest.clone()).collect(),
            surface: input.rest.clone(),
            substeps: 0,
        };
        let surface = Arc::new(Collider::of_layer(context, input.rest, input.parts.names));
        let layer = Self { context: context.clone(), body, material_rate, state: Mutex::new(state.clone()), surface };
        layer.check_paint(&state)?;
        Ok(Arc::new(layer))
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
        let changed = State { params: state.params.animated(changes)?, ..state.clone() };
        self.check_paint(&changed)?;
        *state = changed;
        Ok(())
    }

    /// Fails now for the unknown part names and bad paint that the next step would fail on.
    pub(super) fn check_paint(&self, state: &State) -> Result<()> {
        self.body
            .muscles
            .as_ref()
            .map_or(Ok(()), |muscles| muscles.activations(&self.context, &state.params, &state.supports).map(drop))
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
            substeps: self.state.lock().substeps as usize,
            element_size: self.body.element_size,
        }
    }

    /// The input geometry's points, deformed, in input order.
    pub fn points(&self, out: PointsMut) -> Result<()> {
        out.fill(&self.surface.latest().points)
    }

    /// Its tetrahedra now.
    pub fn solid(&self) -> Result<Geometry> {
        let points: Vec<[f64; 3]> = self.state.lock().positions.iter().map(DVec3::to_array).collect();
        let indices: Vec<i32> = self.body.model.tets.iter().flat_map(|tet| tet.nodes).map(|node| node as i32).collect();
        Geometry::tets(Points::from(points.as_slice()), &indices)
    }
}
