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

    /// The closest place within `reach` on a piece that `accept(support, piece)` lets through.
    pub fn closest_where(&self, point: DVec3, mut reach: f64, accept: impl Fn(usize, u32) -> bool) -> Option<Seat> {
        let mut closest = None;
        for support in 0..self.0.len() {
            let rest = self.rest(support);
            if let Some(at) =
                rest.closest_where(point, reach, |triangle| accept(support, rest.surface.piece_of_triangle(triangle)))
            {
                let offset = point - rest.position(at);
                reach = offset.length();
                closest = Some(Seat { support, at, distance: reach.copysign(offset.dot(rest.facing(at).as_dvec3())) });
            }
        }
        closest
    }

    pub fn closest(&self, point: DVec3, reach: f64) -> Option<Seat> {
        self.closest_where(point, reach, |_, _| true)
    }

    /// The support and its connected piece: one bone, say.
    pub fn piece(&self, seat: &Seat) -> (usize, u32) {
        (seat.support, self.rest(seat.support).surface.piece_of_triangle(seat.at.triangle))
    }

    pub fn part_name(&self, seat: &Seat) -> &str {
        let support = &self.0[seat.support];
        &support.part_names[support.rest.surface.part_of_triangle[seat.at.triangle as usize] as usize]
    }
}
