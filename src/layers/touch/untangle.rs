//! Pulls apart surfaces that cross, by shortening the line along which they do (Volino and Magnenat-Thalmann,
//! "Resolving surface collisions through intersection contour minimization", 2006).

use glam::{Vec3, Vec3A};

use super::finds::{Certainty, Crossing, Meeting, Pace, Side};
use super::memory::Recall;
use super::party::Party;
use crate::solver::Touch;

/// The hardest pull, in weights of what is pulled. A crossing that cannot be undone then comes to rest.
const PULL: f32 = 1000.0;

/// `is_held` says that an end of the edge is inside a collider or pinched, and has planes of its own.
pub(super) fn meeting(parties: &[Party], own: Side, crossing: &Crossing, is_held: bool, pace: Pace) -> Option<Meeting> {
    let (party, other) = (&parties[own.party as usize], &parties[crossing.other.party as usize]);
    let (direction, certainty) = match (party.is_one_sided, other.is_one_sided) {
        (false, false) => (shortening(party, own, crossing.normal), Certainty::Untangling),
        (false, true) if !is_held => (crossing.normal, Certainty::Known),
        _ => return None,
    };
    let travel = crossing.other.blend(|point| other.travels[point]) + other.frame_travel;
    let touch = Touch {
        normal: direction.normalize_or_zero().into(),
        opening: -pace.recovery,
        travel: if other.is_subject { Vec3::ZERO } else { travel.into() },
        most: PULL * pace.gravity * direction.length().min(1.0),
        allowance: f32::MAX,
        ..Touch::default()
    };
    Some(Meeting { sides: [own, crossing.other], touch, recall: Recall::default(), clearance: 0.0, certainty })
}

/// The way to move an edge that shortens the line fastest, where it passes through a plane with this normal.
fn shortening(party: &Party, edge: Side, normal: Vec3A) -> Vec3A {
    let (surface, [from, to, _]) = (&party.pose.surface, edge.points);
    let start = party.points[from as usize];
    let span = party.points[to as usize] - start;
    let mut sum = Vec3A::ZERO;
    for corners in surface.fans.of(from).iter().map(|&triangle| surface.triangles[triangle as usize]) {
        let Some(&third) = corners.iter().find(|&&corner| corner != from && corner != to && corners.contains(&to))
        else {
            continue;
        };
        let inwards = (party.points[third as usize] - start).reject_from(span);
        let line = normal.cross(span.cross(inwards)).normalize_or_zero();
        let line = if line.dot(inwards) < 0.0 { -line } else { line };
        sum += line - normal * (span.dot(line) / span.dot(normal));
    }
    sum
}

/// Drops the contacts around a crossing that push against the way out of it. The others keep it from growing.
pub(super) fn loosen(parties: &[Party], meetings: &mut Vec<&mut Meeting>) {
    let mut ways = vec![Vec::new(); parties.len()];
    for meeting in meetings.iter().filter(|meeting| meeting.certainty == Certainty::Untangling) {
        for (Side { party, points, .. }, sign) in meeting.sides.into_iter().zip([1.0, -1.0]) {
            let ways = &mut ways[party as usize];
            ways.resize(parties[party as usize].points.len(), Vec3::ZERO);
            points.iter().for_each(|&point| ways[point as usize] += meeting.touch.normal * (sign * meeting.touch.most));
        }
    }
    let way = |side: &Side| side.blend(|point| ways[side.party as usize].get(point).copied().unwrap_or_default());
    meetings.retain(|meeting| {
        if matches!(meeting.certainty, Certainty::Known | Certainty::Untangling) {
            return meeting.touch.normal != Vec3::ZERO;
        }
        let [own, other] = meeting.sides.each_ref().map(way);
        match own != Vec3::ZERO && other != Vec3::ZERO {
            true => (own - other).dot(meeting.touch.normal) >= 0.0,
            false => meeting.certainty == Certainty::Seen || own != Vec3::ZERO,
        }
    });
}
