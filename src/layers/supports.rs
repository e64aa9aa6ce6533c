//! What a layer is attached to. Supports move the layer and are not moved by it.

use std::sync::Arc;

use glam::DVec3;

use crate::context::Context;
use crate::error::{Result, ensure};
use crate::geometry::{Collider, Pose, SurfacePoint};

/// A place on one of a layer's supports.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub support: usize,
    pub at: SurfacePoint,
    /// From the point that was looked up. Negative behind the surface.
    pub distance: f64,
}

/// A layer's supports. It binds to their rest poses.
pub(super) struct Supports(pub Vec<Arc<Collider>>);

impl Supports {
    pub fn new(context: &Context, on: &[Arc<Collider>]) -> Result<Self> {
        on.iter()
            .enumerate()
            .try_for_each(|(index, support)| context.check_same_unit(&support.context, &format!("on[{index}]")))?;
        Ok(Self(on.to_vec()))
    }

    pub fn require(&self, what: &str) -> Result<()> {
        ensure!(!self.0.is_empty(), "'on' is empty; pass {what}");
        Ok(())
    }

    pub fn rest(&self, support: usize) -> &Pose {
        &self.0[support].rest
    }

    /// The closest place within `reach` on a triangle that `accept(support, triangle)` lets through.
    pub fn closest_where(&self, point: DVec3, mut reach: f64, accept: impl Fn(usize, u32) -> bool) -> Option<Seat> {
        let mut closest = None;
        for support in 0..self.0.len() {
            let rest = self.rest(support);
            if let Some(at) = rest.closest_where(point, reach, |triangle| accept(support, triangle)) {
                let distance = rest.signed_distance(at, point);
                (reach, closest) = (distance.abs(), Some(Seat { support, at, distance }));
            }
        }
        closest
    }

    /// Likewise, but a point that lies up to `depth` behind a surface is within any reach of it.
    pub fn within(&self, point: DVec3, reach: f64, depth: f64, accept: impl Fn(usize, u32) -> bool) -> Option<Seat> {
        self.closest_where(point, reach.max(depth), accept).filter(|seat| seat.distance <= reach)
    }

    pub fn closest(&self, point: DVec3, reach: f64) -> Option<Seat> {
        self.closest_where(point, reach, |_, _| true)
    }

    /// The support and its connected piece: one bone, say.
    pub fn piece(&self, support: usize, triangle: u32) -> (usize, u32) {
        (support, self.rest(support).surface.piece_of_triangle(triangle))
    }

    pub fn part(&self, support: usize, triangle: u32) -> usize {
        self.rest(support).surface.part_of_triangle[triangle as usize] as usize
    }

    pub fn part_name(&self, support: usize, triangle: u32) -> &str {
        &self.0[support].part_names[self.part(support, triangle)]
    }
}
