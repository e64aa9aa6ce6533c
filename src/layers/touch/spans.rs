//! The planes of edges and faces.

use glam::{Vec2, Vec3, Vec3A};

use super::choose::{Chooser, MOST_PLANES};
use super::finds::{Crossing, Feature, Hit, Pace, SAG};
use super::home::Home;
use super::memory::Recall;
use super::plane::Plane;

/// The cosine with a surface's normal beyond which a direction leads out of it, or into it.
const CLEARLY: f32 = 0.15;
/// Of an edge or a face: how near two of its planes may act.
const SAME_PLACE: f32 = 0.1;

impl Chooser {
    /// The planes of an edge or a face, where those of its corners are not enough.
    pub(super) fn of_span(&mut self, home: Home, hits: &[Hit], crossings: &[Crossing], pace: Pace) {
        let (first, lanes) = (self.planes.len(), home.lanes(hits[0].feature).map(usize::from));
        let is_pinched = lanes.iter().any(|lane| self.pinched >> lane & 1 == 1);
        for hit in hits {
            let (other, own) = (&home.parties[hit.other.party as usize], home.side(hit.feature, hit.weights));
            if is_pinched && !other.is_subject {
                continue;
            }
            let corner = |lane: usize, normal: Vec3A, least: f32| {
                let planes = self.planes[self.starts[lane]..self.starts[lane + 1]].iter();
                planes
                    .clone()
                    .find(|plane| plane.hit.other.party == hit.other.party && plane.normal.dot(normal) > least)
            };
            let seen = if hit.offset.dot(hit.across) < 0.0 { -hit.across } else { hit.across };
            // How well that agrees with the way out of each surface that has only one side, at worst and at best.
            let outwards = [hit.other.outwards(home.parties), -own.outwards(home.parties)];
            let agreements = outwards.into_iter().filter(|at| *at != Vec3A::ZERO).map(|at| at.dot(seen));
            let agreement = agreements.map(|at| [at, at]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
            let is_through = || {
                // The side of an edge is easily mistaken, but one that has gone through a surface crosses it.
                if let Feature::Edge(edge) = hit.feature
                    && other.has_faces
                    && !crossings
                        .iter()
                        .any(|crossing| crossing.edge == edge && crossing.other.party == hit.other.party)
                {
                    return false;
                }
                let is_same =
                    |recall: &&Recall| agreement.is_some() || !other.is_subject || recall.element == hit.element;
                let mut recalls = home.recalls_for(hit).filter(is_same);
                recalls.any(|recall| recall.is_sunk && seen.dot(recall.normal.into()) < -0.5)
                    || home.has_passed(hit, seen)
            };
            let is_near_side = || {
                let is_shallow = hit.other.party as usize != home.number && hit.distance < other.depth;
                hit.distance <= home.tiny()
                    || (is_shallow && lanes.iter().all(|&lane| corner(lane, -seen, 0.5).is_some()))
            };
            let normal = match agreement {
                None if is_through() => -seen,
                None => seen,
                Some([worst, _]) if worst > CLEARLY => seen,
                Some([_, best]) if best < -CLEARLY && (is_through() || is_near_side()) => -seen,
                _ => continue,
            };
            let height = hit.offset.dot(normal);
            // Its corners know better which side of a collider it is on.
            let is_opposed =
                |&lane: &usize| corner(lane, -normal, 0.7).is_some_and(|plane| plane.gap() < pace.surprise[1]);
            if !other.is_subject && lanes.iter().any(is_opposed) {
                continue;
            }
            let corners = lanes.map(|lane| corner(lane, normal, 0.7));
            if let [Some(a), Some(b), Some(c)] = corners {
                let blend = |value: fn(&Plane) -> f32| Vec3::from_array([a, b, c].map(value)).dot(own.weights.into());
                if height + SAG * blend(|plane| plane.fatness) + home.tiny() >= blend(|plane| plane.height) {
                    continue;
                }
            }
            let plane = home.plane(hit, normal);
            self.spans.extend(plane.is_within_reach(pace).then_some(plane));
        }
        let urgency = |plane: &Plane| plane.gap() + 0.5 * plane.normal.dot(plane.travel).min(0.0);
        self.spans.sort_by(|a, b| urgency(a).total_cmp(&urgency(b)));
        for plane in self.spans.drain(..) {
            let known = self.planes[first..].iter().filter(|known| known.hit.other.party == plane.hit.other.party);
            let is_like = |known: &Plane| {
                let apart = Vec2::from(known.hit.weights) - Vec2::from(plane.hit.weights);
                known.normal.dot(plane.normal) > 0.9 && apart.abs().max_element() < SAME_PLACE
            };
            if known.clone().count() < MOST_PLANES && !known.clone().any(is_like) {
                self.planes.push(plane);
            }
        }
    }
}
