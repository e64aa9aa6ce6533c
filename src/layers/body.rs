//! The unchanging description of a layer: its particles, constraints and attachments, and how the input rides on it.

use glam::{DVec3, Vec3};

use super::attachment::{Attachment, Bond, Goal, Hold, Role, Underside};
use super::cloth::Sheet;
use super::collisions::Collisions;
use super::damping::Damping;
use super::flesh::stencil;
use super::muscle::Muscles;
use super::paint::Paint;
use super::slide::Slider;
use super::supports::{Seat, Supports};
use super::tissue::TissueCell;
use super::touch::Hull;
use crate::cancel::Polled;
use crate::context::Context;
use crate::meshing::{Shell, Solid};
use crate::solver::{Model, Stencil};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    SoftBody,
    Muscle,
    Tissue,
    Skin,
    Cloth,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::SoftBody => "soft_body",
            Self::Muscle => "muscle",
            Self::Tissue => "tissue",
            Self::Skin => "skin",
            Self::Cloth => "cloth",
        }
    }

    pub fn is_flesh(self) -> bool {
        matches!(self, Self::Muscle | Self::Tissue | Self::Skin)
    }
}

/// What its elements were cut from.
pub(super) enum Mesh {
    Solid(Box<Solid>),
    Shell(Box<Shell>),
    Sheet(Box<Sheet>),
}

/// The tetrahedra of one site, as sums over them.
#[derive(Clone, Copy, Default)]
pub(super) struct Group {
    /// Volume x [`Model::mobility`], the volume of those that can move, and that shared out to free nodes.
    pub mobility: f64,
    pub mobile_volume: f64,
    pub free_volume: f64,
}

pub(super) struct Body {
    pub kind: Kind,
    pub model: Model,
    pub mesh: Mesh,
    pub paint: Paint,
    pub element_size: f64,
    /// The length that derived distances are multiples of.
    pub span: f64,
    pub supports: Supports,
    /// The attached points: one for each attachment, and then one for each underside.
    pub anchors: Vec<Stencil>,
    pub attachments: Vec<Attachment>,
    pub undersides: Vec<Underside>,
    /// The attachments that hold whole nodes.
    pub followers: Vec<u32>,
    /// One per link of the model.
    pub bonds: Vec<Bond>,
    pub hull: Hull,
    /// One per input point.
    pub embedding: Vec<Stencil>,
    /// One per site, and the site of each node.
    pub groups: Vec<Group>,
    pub sites: Vec<u32>,
    pub damping: Damping,
    pub collisions: Option<Collisions>,
    pub muscles: Option<Muscles>,
    /// One per cell of a tissue.
    pub tissue: Vec<TissueCell>,
    /// What Sinew found while it made the layer that may need attention, as lines for the user.
    pub warnings: Vec<String>,
    /// Likewise what is as it should be.
    pub notes: Vec<String>,
}

impl Body {
    /// A body without attachments, on which the input rides.
    pub fn new(
        context: &Context,
        kind: Kind,
        model: Model,
        mesh: Mesh,
        paint: Paint,
        span: f64,
        supports: Supports,
    ) -> Self {
        let nodes = 0..model.rest.len() as u32;
        let (element_size, sites) = match &mesh {
            Mesh::Shell(shell) => (shell.spacing, nodes.collect()),
            Mesh::Sheet(sheet) => (sheet.spacing, nodes.collect()),
            Mesh::Solid(solid) => {
                let mut sites = vec![0; nodes.len()];
                model.tets.iter().for_each(|tet| tet.nodes.iter().for_each(|&node| sites[node as usize] = tet.group));
                (solid.size, sites)
            }
        };
        Self {
            kind,
            embedding: embed(context, &mesh, &paint),
            model,
            mesh,
            paint,
            element_size,
            span,
            supports,
            anchors: Vec::new(),
            attachments: Vec::new(),
            undersides: Vec::new(),
            followers: Vec::new(),
            bonds: Vec::new(),
            hull: Hull::default(),
            groups: Vec::new(),
            sites,
            damping: Damping::default(),
            collisions: None,
            muscles: None,
            tissue: Vec::new(),
            warnings: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Its cells. Skin has none.
    pub fn solid(&self) -> &Solid {
        match &self.mesh {
            Mesh::Solid(solid) => solid,
            _ => unreachable!("only the layers that are made of cells ask for them"),
        }
    }

    pub fn sheet(&self) -> &Sheet {
        match &self.mesh {
            Mesh::Sheet(sheet) => sheet,
            _ => unreachable!("only cloth asks for it"),
        }
    }

    /// An attachment of a point at rest to a seat, or to its own place without one.
    pub fn attachment(&self, point: &Stencil, seat: Option<Seat>, hold: Hold, bond: Bond) -> (Stencil, Attachment) {
        let goal = Goal::new(&self.supports, seat, point.blend(|node| self.model.rest[node]));
        let inverse_mass = self.model.inverse_mass_of(point);
        let mass = if inverse_mass > 0.0 { inverse_mass.recip() as f32 } else { 0.0 };
        (*point, Attachment { goal, hold, bond, mass, inwards: Vec3::ZERO })
    }

    pub fn sliding(&self, point: &Stencil, seat: Seat, bond: Bond) -> (Stencil, Attachment) {
        let (rest, at) = (self.supports.rest(seat.support), point.blend(|node| self.model.rest[node]));
        self.attachment(point, Some(seat), Hold::Slide(Slider::new(rest, seat.at, at, self.element_size as f32)), bond)
    }

    pub fn attach(&mut self, attached: impl IntoIterator<Item = (Stencil, Attachment)>) {
        for (point, attachment) in attached {
            self.followers.extend(matches!(attachment.hold, Hold::Follow).then_some(self.anchors.len() as u32));
            self.anchors.push(point);
            self.attachments.push(attachment);
        }
    }

    /// Makes the nodes of a point follow a seat, or stay still without one. A node keeps its first seat.
    ///
    /// Whole nodes are held because exact constraints that share nodes feed energy in, a little with each substep.
    pub fn fix(&mut self, nodes: &[u32], seat: Option<Seat>, role: Role) {
        for &node in nodes {
            if std::mem::take(&mut self.model.inverse_masses[node as usize]) > 0.0 {
                let bond = Bond::new(role, self.sites[node as usize] as usize, 0.0);
                self.attach([self.attachment(&Stencil::single(node), seat, Hold::Follow, bond)]);
            }
        }
    }

    /// Of each anchor.
    pub fn anchor_bonds(&self) -> impl Iterator<Item = &Bond> {
        self.attachments
            .iter()
            .map(|attachment| &attachment.bond)
            .chain(self.undersides.iter().map(|under| &under.bond))
    }

    pub fn link(&mut self, links: impl IntoIterator<Item = ([u32; 2], Bond)>) {
        for (nodes, bond) in links {
            self.model.links.push(nodes);
            self.bonds.push(bond);
        }
    }

    /// Works out what depends on all its constraints.
    pub fn finished(mut self) -> Self {
        let model = &self.model;
        self.groups = vec![Group::default(); self.paint.places.len()];
        for tet in model.tets.iter().polled() {
            let (shape, group) = (model.shape(tet), &mut self.groups[tet.group as usize]);
            let free = tet.nodes.iter().filter(|&&node| model.inverse_masses[node as usize] > 0.0).count();
            group.mobility += shape.volume * model.mobility(tet, &shape);
            group.mobile_volume += if free > 0 { shape.volume } else { 0.0 };
            group.free_volume += shape.volume * free as f64 / 4.0;
        }
        self.damping = Damping::new(&self);
        self.collisions.iter_mut().for_each(|collisions| collisions.fatten(&self.paint.input, &self.hull));
        self
    }

    /// Points at rest that ride on the particles, for these positions of the particles.
    pub fn deform(
        &self,
        context: &Context,
        rest: &[DVec3],
        embedding: &[Stencil],
        position: impl Fn(usize) -> DVec3,
    ) -> Vec<DVec3> {
        let shifts: Vec<DVec3> = self.model.rest.iter().enumerate().map(|(node, rest)| position(node) - rest).collect();
        let mut points = rest.to_vec();
        context.update(&mut points, |index, point| *point += embedding[index].blend(|node| shifts[node]));
        points
    }

    /// The input's points, likewise.
    pub fn points_at(&self, context: &Context, position: impl Fn(usize) -> DVec3) -> Vec<DVec3> {
        self.deform(context, &self.paint.input.rest.points, &self.embedding, position)
    }
}

/// A point that no triangle uses moves as the point that stands for it, or as the nearest.
fn embed(context: &Context, mesh: &Mesh, paint: &Paint) -> Vec<Stencil> {
    let input = &paint.input.rest;
    let own = |point: usize| match mesh {
        _ if paint.input.is_solid() => Some(Stencil::single(point as u32)),
        Mesh::Solid(solid) => Some(stencil(solid, solid.cell_of_point[point]? as usize, input.points[point])),
        Mesh::Shell(shell) => shell.weights(point, input.points[point]).map(Stencil::new),
        Mesh::Sheet(sheet) => sheet.node_of_point[point].map(Stencil::single),
    };
    let mut embedding = vec![Stencil::default(); input.points.len()];
    context.update(&mut embedding, |point, stencil| {
        let nearest = || input.surface.triangles[input.closest(input.points[point]).triangle as usize][0] as usize;
        *stencil = own(input.surface.stitched[point] as usize)
            .or_else(|| own(nearest()))
            .expect("every used point is embedded");
    });
    embedding
}
