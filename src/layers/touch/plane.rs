//! A plane that keeps one feature clear of a surface, and the contact that it becomes.

use glam::{Vec3, Vec3A};

use super::finds::{Certainty, Feature, Hit, Meeting, Pace, SAG, Side, VEER};
use super::home::Home;
use super::memory::Recall;
use crate::geometry::area_vector;
use crate::solver::Touch;

/// The share of a depth that it did not have before that a still contact recovers in an interval, if it is shallow and
/// beyond that. Contacts come and go where features meet, and would keep up a tremble if each pushed out at once.
const RECOVERY: [f32; 2] = [0.03, 0.15];
/// Of the fatness. See [`Touch::allowance`].
const ALLOWANCE: f32 = 0.15;

#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub hit: Hit,
    pub own: Side,
    pub normal: Vec3A,
    /// Of the polygons along the normal, and how far apart they are to be.
    pub height: f32,
    pub fatness: f32,
    /// On one piece, a share of how far apart they are at the start.
    pub apart: f32,
    /// The feature's travel less the other's.
    pub travel: Vec3A,
    /// How deep it may sink at both ends of the interval, where there is no room.
    pub leeway: [f32; 2],
    /// Whether the other is a subject too.
    pub is_mutual: bool,
}

impl Plane {
    pub fn gap(&self) -> f32 {
        self.height - self.fatness
    }

    /// Whether it may close in the interval.
    pub fn is_within_reach(&self, pace: Pace) -> bool {
        let (closing, surprise) =
            ((-self.normal.dot(self.travel)).max(0.0), pace.surprise[usize::from(self.is_mutual)]);
        self.gap() + self.leeway[0].min(self.leeway[1]) - closing < surprise + VEER * self.travel.length()
    }
}

/// A contact keeps the depth that it had. What it is found deeper than that, it recovers slowly.
pub(super) fn meeting(home: Home, patch: usize, plane: &Plane, pace: Pace) -> Option<Meeting> {
    if !plane.is_within_reach(pace) {
        return None;
    }
    let (Plane { hit, own, leeway, .. }, normal) = (plane, Vec3::from(plane.normal));
    let (party, other) = (&home.parties[home.number], &home.parties[hit.other.party as usize]);
    let likeness = |recall: &Recall| recall.normal.dot(normal) + if recall.element == hit.element { 0.05 } else { 0.0 };
    let before = home.recalls_for(hit).filter(|recall| likeness(recall) > 0.7);
    let before = before.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).copied().unwrap_or_default();
    let excess = (-plane.gap() - leeway[0] - before.depth).max(0.0);
    // Threads that lie side by side have no steady normal, and pushing them apart along it would keep them trembling.
    let recoverable = if party.has_faces || other.has_faces { excess } else { 0.0 };
    let recovered = recoverable.min(
        (RECOVERY[0] * excess).max(RECOVERY[1] * (excess - SAG * plane.fatness)).min(pace.recovery)
            + VEER * plane.travel.length(),
    );
    let (friction, other_friction) =
        (own.blend(|point| party.fatness(point).friction), hit.other.blend(|point| other.fatness(point).friction));
    let travel = hit.other.blend(|point| other.travels[point]) + other.frame_travel;
    let is_in_front = match hit.feature {
        Feature::Point(_) => {
            other.is_one_sided || area_vector(&other.pose.points, hit.other.points).as_vec3().dot(normal) >= 0.0
        }
        _ => true,
    };
    let certainty = match (other.is_subject, plane.height < -home.tiny()) {
        _ if other.is_one_sided || party.is_one_sided || !other.has_faces => Certainty::Known,
        (true, true) => Certainty::Through,
        (false, is_through) if is_through || before.normal != Vec3::ZERO => Certainty::Known,
        _ => Certainty::Seen,
    };
    Some(Meeting {
        sides: [*own, hit.other],
        touch: Touch {
            terms: 0..0,
            normal,
            gap: plane.gap() + leeway[0] + excess,
            opening: leeway[1] - leeway[0] - recovered,
            travel: if other.is_subject { Vec3::ZERO } else { travel.into() },
            friction: if other.is_subject { 0.5 * (friction + other_friction) } else { friction },
            slip: before.slip,
            most: f32::INFINITY,
            allowance: ALLOWANCE * plane.fatness + 10.0 * home.tiny(),
        },
        recall: Recall {
            patch: patch as u32,
            feature: hit.feature,
            surface: other.id,
            element: hit.element,
            is_in_front,
            normal,
            ..before
        },
        clearance: 0.5 * plane.fatness - leeway[1] - (excess - recovered) - home.tiny(),
        certainty,
    })
}
