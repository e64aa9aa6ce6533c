//! A surface during one interval, as a search needs it.

use std::sync::Arc;

use fearless_simd::dispatch;
use glam::{DVec3, Vec3A, Vec4};

use super::CHUNK;
use super::extent::Extent;
use super::hull::{Fatness, Hull};
use super::memory::Recollection;
use super::shelves::Shelves;
use crate::context::Context;
use crate::geometry::{Collider, Patches, Pose, Sides};
use crate::layers::body::Body;

/// A surface of the simulation at one moment.
pub(in crate::layers) struct Posed<'a> {
    /// Its number in the simulation.
    pub id: u32,
    pub collider: &'a Collider,
    /// Of a layer.
    pub hull: Option<&'a Hull>,
    pub pose: Arc<Pose>,
}

impl Posed<'_> {
    pub fn sides(&self) -> Sides {
        self.collider.sides
    }
}

/// A surface that the contacts move.
pub(in crate::layers) struct Subject<'a> {
    pub body: &'a Body,
    /// The number of its first node among all.
    pub first_node: u32,
    /// The parties that it collides with, which may include itself.
    pub others: &'a [usize],
    pub recollection: &'a Recollection,
}

impl Subject<'_> {
    #[inline]
    pub(super) fn for_each_node(&self, point: u32, mut visit: impl FnMut(u32, f32)) {
        let stencil = &self.body.embedding[point as usize];
        for (&node, &weight) in stencil.nodes().iter().zip(stencil.weights()).filter(|(_, weight)| **weight != 0.0) {
            visit(self.first_node + node, weight);
        }
    }
}

/// What a search measures from, so that neither the place nor the speed of a shot matters.
#[derive(Clone, Copy)]
pub(in crate::layers) struct Frame {
    pub origin: DVec3,
    pub travel: DVec3,
}

pub(in crate::layers) struct Party<'a> {
    pub(super) id: u32,
    pub(super) pose: Arc<Pose>,
    pub(super) rest: &'a Pose,
    pub(super) patches: &'a Patches,
    pub(super) hull: Option<&'a Hull>,
    outer_fatness: f32,
    pub(super) is_subject: bool,
    pub(super) is_one_sided: bool,
    /// Curves have none.
    pub(super) has_faces: bool,
    /// How deep a point may be found behind it and still be brought out.
    pub(super) depth: f32,
    /// In the frame: its points, and how far each is heading in the interval.
    pub(super) points: Vec<Vec3A>,
    pub(super) travels: Vec<Vec3A>,
    /// See [`Recollection::pasts`]. Only subjects have them.
    pub(super) pasts: &'a [Vec4],
    pub(super) frame_travel: Vec3A,
    pub(super) extents: Vec<Extent>,
    pub(super) shelves: Shelves,
}

impl<'a> Party<'a> {
    /// `travel` says how far a point is heading. A subject has a `recollection`. `extents` lends its memory.
    pub fn new(
        context: &Context,
        posed: Posed<'a>,
        recollection: Option<&'a Recollection>,
        frame: Frame,
        mut extents: Vec<Extent>,
        travel: impl Fn(usize) -> DVec3 + Sync,
    ) -> Self {
        let Posed { id, collider, hull, pose } = posed;
        let (mut points, mut travels) = (vec![Vec3A::ZERO; pose.points.len()], vec![Vec3A::ZERO; pose.points.len()]);
        context.update_both(&mut points, &mut travels, |index, point, own| {
            (*point, *own) =
                ((pose.points[index] - frame.origin).as_vec3a(), (travel(index) - frame.travel).as_vec3a());
        });
        let depth = if let Sides::One { depth } = collider.sides { depth as f32 } else { 0.0 };
        let mut party = Self {
            id,
            pose,
            rest: &collider.rest,
            patches: collider.patches(),
            hull,
            outer_fatness: collider.outer_fatness as f32,
            is_subject: recollection.is_some(),
            pasts: recollection.map_or(&[], |recollection| &recollection.pasts),
            has_faces: collider.rest.surface.triangles[0][1] != collider.rest.surface.triangles[0][2],
            is_one_sided: depth > 0.0,
            depth,
            points,
            travels,
            frame_travel: frame.travel.as_vec3a(),
            extents: Vec::new(),
            shelves: Shelves::default(),
        };
        extents.resize(party.patches.all.len(), Extent::default());
        let chunks = extents.chunks_mut(CHUNK).zip(party.patches.all.chunks(CHUNK));
        context.for_each_with(
            chunks,
            || Box::new([0.0; _]),
            |records, (extents, patches)| {
                for (extent, patch) in extents.iter_mut().zip(patches) {
                    dispatch!(context.level, simd => extent.measure(simd, &party, patch, records));
                }
            },
        );
        party.shelves = Shelves::new(extents.iter().map(|extent| extent.swept(0.0)));
        Self { extents, ..party }
    }

    pub fn into_extents(self) -> Vec<Extent> {
        self.extents
    }

    #[inline]
    pub(super) fn fatness(&self, point: usize) -> Fatness {
        self.hull.map_or(Fatness { outer: self.outer_fatness, ..Fatness::default() }, |hull| hull.points[point])
    }

    /// How far a point moved in the last interval. For a collider, the next has to stand in.
    #[inline]
    pub(super) fn last_shift(&self, point: usize) -> Vec3A {
        match self.is_subject {
            true => self.pasts.get(point).map_or(Vec3A::ZERO, |past| Vec3A::from_vec4(*past)),
            false => self.travels[point] + self.frame_travel,
        }
    }

    /// The same for points that are sewn together.
    #[inline]
    pub(super) fn seam(&self, point: u32) -> u32 {
        self.hull.and_then(|hull| hull.seams.get(point as usize)).map_or(point, |seam| *seam)
    }
}
