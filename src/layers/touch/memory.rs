//! What a layer's contacts carry from one interval to the next: their sides, their depths and their grip.

use glam::{DVec3, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::finds::Feature;
use super::party::Posed;
use crate::context::Context;
use crate::geometry::{Pose, Sides, SurfacePoint, bounds, overlap};
use crate::simd::set_bits;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Recall {
    pub patch: u32,
    pub feature: Feature,
    /// What it touched: a surface of the simulation, and a triangle of that, or for an edge or a face a point.
    pub surface: u32,
    pub element: u32,
    /// Whether it belongs on the side that the triangle faces.
    pub is_in_front: bool,
    /// Whether it may have been pressed through the polygons.
    pub is_sunk: bool,
    pub normal: Vec3,
    pub depth: f32,
    pub slip: Vec3,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::layers) struct Recollection {
    /// Of the simulation's surfaces. It is zero before the first step.
    signature: u32,
    /// By patch and feature.
    recalls: Vec<Recall>,
    /// Per point, or none at first: its shift in the last interval, and how far that was from its heading.
    pub(super) pasts: Vec<Vec4>,
}

/// Whether a point lies behind the triangles around its nearest place, and not beside an open edge.
pub(super) fn is_behind(pose: &Pose, at: SurfacePoint, offset: Vec3, side: f32) -> bool {
    let least = if pose.surface.is_closed { 0.0 } else { 0.7 * offset.length() };
    -side * pose.facing(at).dot(offset) > least
}

impl Recollection {
    pub(super) fn new(signature: u32, mut recalls: Vec<Recall>, pasts: Vec<Vec4>) -> Self {
        recalls.sort_by_key(|recall| (recall.patch, recall.feature));
        Self { signature, recalls, pasts }
    }

    /// For a surface that starts among others: its points that lie inside those, and the greatest depth of any.
    pub fn of_start(context: &Context, signature: u32, own: &Posed, others: &[Posed]) -> (Self, usize, f64) {
        let (patches, mut recalls, mut deepest) = (|| &own.collider.patches().all, Vec::new(), 0.0f64);
        let own_bounds = bounds(own.pose.points.iter().copied());
        for other in others {
            let Sides::One { depth } = other.sides() else { continue };
            let ((low, high), margin) = (bounds(other.pose.points.iter().copied()), other.collider.reach());
            if !overlap(own_bounds, (low - margin, high + margin)) {
                continue;
            }
            let inside = |point: DVec3| {
                let is_near = point.cmpge(low - margin).all() && point.cmple(high + margin).all();
                let at = is_near.then(|| other.pose.closest_within(point, depth))??;
                let offset = (point - other.pose.position(at)).as_vec3();
                is_behind(&other.pose, at, offset, 1.0).then(|| (at.triangle, f64::from(offset.length())))
            };
            let found = context.map(patches(), |patch| {
                let point = |lane: u32| own.pose.points[patch.points[lane as usize] as usize];
                set_bits(patch.own.into()).filter_map(|lane| Some((lane, inside(point(lane))?))).collect::<Vec<_>>()
            });
            for (found, patch) in found.into_iter().zip(0..) {
                for (lane, (element, depth)) in found {
                    deepest = deepest.max(depth);
                    let (feature, surface) = (Feature::Point(lane as u8), other.id);
                    let recall = Recall { patch, feature, surface, element, ..Recall::default() };
                    recalls.push(Recall { is_in_front: true, is_sunk: true, ..recall });
                }
            }
        }
        let count = recalls.len();
        (Self::new(signature, recalls, Vec::new()), count, deepest)
    }

    /// Of a surface that has been clear of all others.
    pub fn clear(signature: u32) -> Self {
        Self { signature, ..Self::default() }
    }

    pub fn is_touching(&self) -> bool {
        !self.recalls.is_empty()
    }

    pub fn is_of(&self, signature: u32) -> bool {
        self.signature == signature
    }

    pub fn is_finite(&self) -> bool {
        self.recalls.iter().all(|recall| (recall.normal + recall.slip + recall.depth).is_finite())
            && self.pasts.iter().all(|past| past.is_finite())
    }

    pub(super) fn of_patch(&self, patch: u32) -> &[Recall] {
        let rest = &self.recalls[self.recalls.partition_point(|recall| recall.patch < patch)..];
        &rest[..rest.iter().take_while(|recall| recall.patch == patch).count()]
    }
}
