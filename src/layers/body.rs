//! The unchanging description of a layer: its particles, constraints and attachments, and how the input rides on it.

use glam::DVec3;

use super::attachment::{Attachment, Goal, Hold};
use super::damping::Damping;
use super::muscle::Muscles;
use super::supports::{Seat, Supports};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Pose;
use crate::params::Params;
use crate::solver::{Model, Stencil};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    SoftBody,
    Muscle,
    Tissue,
    Skin,
}

/// The animatable values that all kinds share.
pub(super) struct Controls {
    pub damping_ratio: f64,
    pub quality: f64,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::SoftBody => "soft_body",
            Self::Muscle => "muscle",
            Self::Tissue => "tissue",
            Self::Skin => "skin",
        }
    }
}

impl Controls {
    pub fn read(params: &Params) -> Result<Self> {
        Ok(Self { damping_ratio: params.number("damping_ratio")?, quality: params.number("quality")? })
    }
}

pub(super) struct Body {
    pub kind: Kind,
    pub model: Model,
    pub element_size: f64,
    pub supports: Supports,
    /// The attached points, and what holds each.
    pub anchors: Vec<Stencil>,
    pub attachments: Vec<Attachment>,
    /// Points spread over the surface, which colliders act on.
    pub probes: Vec<Stencil>,
    /// One per input point.
    pub embedding: Vec<Stencil>,
    pub damping: Damping,
    pub muscles: Option<Muscles>,
}

impl Body {
    pub fn new(kind: Kind, model: Model, element_size: f64, supports: Supports) -> Self {
        Self {
            kind,
            model,
            element_size,
            supports,
            anchors: Vec::new(),
            attachments: Vec::new(),
            probes: Vec::new(),
            embedding: Vec::new(),
            damping: Damping::default(),
            muscles: None,
        }
    }

    pub fn attach(&mut self, attached: impl IntoIterator<Item = (Stencil, Attachment)>) {
        for (point, attachment) in attached {
            self.anchors.push(point);
            self.attachments.push(attachment);
        }
    }

    /// Makes the nodes of a point follow a seat, or stay still without one. A node keeps its first seat.
    ///
    /// Whole nodes are held because exact constraints that share nodes feed energy in, a little with each substep.
    pub fn fix(&mut self, nodes: &[u32], seat: Option<Seat>) {
        for &node in nodes {
            if std::mem::take(&mut self.model.inverse_masses[node as usize]) > 0.0 {
                let goal = Goal::new(&self.supports, seat, self.model.rest[node as usize]);
                self.attach([(Stencil::single(node), Attachment { goal, hold: Hold::Follow })]);
            }
        }
    }

    /// Embeds the input. A point for which `embed` has nothing moves as the point that stands for it, or the nearest.
    pub fn embed(&mut self, context: &Context, input: &Pose, embed: impl Fn(usize) -> Option<Stencil> + Sync) {
        self.embedding = vec![Stencil::default(); input.points.len()];
        context.update(&mut self.embedding, |point, stencil| {
            let nearest = || input.surface.triangles[input.closest(input.points[point]).triangle as usize][0] as usize;
            *stencil = embed(input.surface.stitched[point] as usize)
                .or_else(|| embed(nearest()))
                .expect("every used point is embedded");
        });
    }

    /// The input's points, for these positions of the particles.
    pub fn deform(&self, context: &Context, rest: &[DVec3], positions: &[DVec3]) -> Vec<DVec3> {
        let shifts: Vec<DVec3> = positions.iter().zip(&self.model.rest).map(|(now, rest)| now - rest).collect();
        let mut points = rest.to_vec();
        context.update(&mut points, |index, point| *point += self.embedding[index].blend(|node| shifts[node]));
        points
    }
}
