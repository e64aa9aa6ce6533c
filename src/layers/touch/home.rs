//! The patch whose contacts are being chosen: what it remembers, and which side of a surface it belongs on.

use glam::{Vec2, Vec3A};

use super::finds::{Feature, Hit, SAG, Side};
use super::memory::{Recall, is_behind};
use super::party::Party;
use super::plane::Plane;
use crate::geometry::{Patch, closest_to_origin};
use crate::simd::LANES;

/// Of the distance between two places on one piece at the start, the most that their fatness may be.
const AT_START: f32 = 0.8;

#[derive(Clone, Copy)]
pub(super) struct Home<'a> {
    pub parties: &'a [Party<'a>],
    pub number: usize,
    pub patch: &'a Patch,
    pub recalls: &'a [Recall],
}

impl Home<'_> {
    pub fn lanes(&self, feature: Feature) -> [u8; 3] {
        match feature {
            Feature::Point(lane) => [lane; 3],
            Feature::Edge(edge) => [0, 1, 1].map(|end| self.patch.edges[usize::from(edge)][end]),
            Feature::Face(face) => self.patch.corners[usize::from(face)],
        }
    }

    pub fn side(&self, feature: Feature, weights: [f32; 2]) -> Side {
        Side::new(self.number, self.lanes(feature).map(|lane| self.patch.points[usize::from(lane) % LANES]), weights)
    }

    pub fn recalls_of(&self, feature: Feature) -> impl Iterator<Item = &Recall> {
        let first = self.recalls.partition_point(|recall| recall.feature < feature);
        self.recalls[first..].iter().take_while(move |recall| recall.feature == feature)
    }

    /// What a hit's feature remembers of the same surface.
    pub fn recalls_for(&self, hit: &Hit) -> impl Iterator<Item = &Recall> {
        let id = self.parties[hit.other.party as usize].id;
        self.recalls_of(hit.feature).filter(move |recall| recall.surface == id)
    }

    pub fn plane(&self, hit: &Hit, normal: Vec3A) -> Plane {
        let (own, party, other) =
            (self.side(hit.feature, hit.weights), &self.parties[self.number], &self.parties[hit.other.party as usize]);
        let is_self = hit.other.party as usize == self.number;
        let of = |party: &Party, point| if is_self { party.fatness(point).own } else { party.fatness(point).outer };
        // Threads are modelled closer than they are thick, and many have their roots pinned so.
        let is_one_piece = || party.rest.surface.piece_of_point[hit.other.points[0] as usize] == self.patch.piece;
        let apart = match is_self && (!party.has_faces || is_one_piece()) {
            true => AT_START * own.position(&party.rest.points).distance(hit.other.position(&party.rest.points)) as f32,
            false => f32::MAX,
        };
        let mut fatness = (own.blend(|point| of(party, point)) + hit.other.blend(|point| of(other, point))).min(apart);
        if !matches!(hit.feature, Feature::Point(_)) {
            fatness *= 1.0 - SAG;
        }
        let offset = own.position(&party.pose.points) - hit.other.position(&other.pose.points);
        let travel = own.blend(|point| party.travels[point]) - hit.other.blend(|point| other.travels[point]);
        let height = if apart < f32::MAX && self.are_two_sides(&own, &hit.other) {
            f32::MAX
        } else {
            offset.as_vec3a().dot(normal)
        };
        Plane { hit: *hit, own, normal, height, fatness, apart, travel, leeway: [0.0; 2], is_mutual: other.is_subject }
    }

    /// Whether two places on one solid lie back to back at rest. They face each other only where it has been turned
    /// inside out, and a contact would keep it so.
    fn are_two_sides(&self, first: &Side, second: &Side) -> bool {
        let Party { rest, hull, .. } = &self.parties[self.number];
        let Some(girth) = hull.map(|hull| hull.girth).filter(|girth| *girth > 0.0) else { return false };
        let (between, normals) =
            ((second.position(&rest.points) - first.position(&rest.points)).as_vec3(), rest.normals());
        let [away, towards] = [first, second].map(|side| side.blend(|point| normals[point]).dot(between));
        between.length() < girth && away < 0.0 && towards > 0.0
    }

    /// The plane of a point that has been pressed through a surface, and is still behind it.
    pub fn follow(&self, recall: &Recall, lane: u8, others: &[usize]) -> Option<Plane> {
        let number = *others.iter().find(|&&other| self.parties[other].id == recall.surface)?;
        let (pose, point) = (&self.parties[number].pose, self.patch.points[usize::from(lane)]);
        pose.surface.triangles.get(recall.element as usize)?;
        let position = self.parties[self.number].pose.points[point as usize];
        let (at, side) = (pose.walk(recall.element, position), if recall.is_in_front { 1.0 } else { -1.0 });
        let (offset, corners) =
            ((position - pose.position(at)).as_vec3(), pose.surface.triangles[at.triangle as usize]);
        let is_own = number == self.number && corners.contains(&point);
        if is_own || !is_behind(pose, at, offset, side) {
            return None;
        }
        let (facing, other) = (pose.facing(at) * side, Side::new(number, corners, at.weights));
        let normal = (facing * self.tiny() - offset).normalize_or(facing).into();
        let (feature, distance) = (Feature::Point(lane), offset.length());
        let hit = Hit {
            feature,
            weights: [0.0; 2],
            other,
            element: at.triangle,
            offset: offset.into(),
            distance,
            across: normal,
        };
        Some(self.plane(&hit, normal))
    }

    /// Whether a feature that is seen on this side of a face or an edge has come through it in the last interval.
    pub fn has_passed(&self, hit: &Hit, seen: Vec3A) -> bool {
        let (party, other, own) =
            (&self.parties[self.number], &self.parties[hit.other.party as usize], self.side(hit.feature, hit.weights));
        // A face turns too much as it passes a point.
        if hit.across == Vec3A::ZERO || party.pasts.is_empty() || matches!(hit.feature, Feature::Face(_)) {
            return false;
        }
        let shift = own.blend(|point| party.last_shift(point)) - hit.other.blend(|point| other.last_shift(point));
        let rise = shift.dot(seen);
        if rise <= hit.distance {
            return false;
        }
        // Where it was, from the other's place, as it passed the plane of that. What grazes a fold passes beside it.
        let aside = hit.offset - shift * (hit.distance / rise);
        let is_through = if let Feature::Edge(_) = hit.feature {
            let span = |side: &Side, party: &Party| {
                party.points[side.points[1] as usize] - party.points[side.points[0] as usize]
            };
            let (first, second) = (span(&own, party), span(&hit.other, other));
            let across = first.cross(second);
            let shares =
                Vec2::new(second.cross(aside).dot(across), first.cross(aside).dot(across)) / across.length_squared();
            (Vec2::new(own.weights[1], hit.other.weights[1]) + shares - 0.5).abs().max_element() < 0.5
        } else {
            let at = hit.other.blend(|point| other.points[point]) + aside;
            let corners = hit.other.points.map(|point| (other.points[point as usize] - at).into());
            closest_to_origin(corners).1.length() <= 0.1 * aside.length() + self.tiny()
        };
        is_through && !self.recalls_for(hit).any(|recall| seen.dot(recall.normal.into()) > 0.0)
    }

    /// A distance that rounding could make.
    pub fn tiny(&self) -> f32 {
        let points = &self.parties[self.number].points;
        1e-3 * points[self.patch.points[0] as usize].distance(points[self.patch.points[1] as usize])
    }

    /// The unit vector from the other surface to a point, or where those touch, out of whichever has only one side.
    pub fn direction(&self, hit: &Hit) -> Vec3A {
        let is_clear = hit.distance > self.tiny();
        if hit.across == Vec3A::ZERO && is_clear {
            return hit.offset / hit.distance;
        }
        let other = &self.parties[hit.other.party as usize];
        let across = if hit.across == Vec3A::ZERO { other.pose.facing(hit.place()).into() } else { hit.across };
        let hint = match (is_clear, other.is_one_sided) {
            (true, _) => hit.offset,
            (false, true) => across,
            (false, false) => match self.recalls_for(hit).next() {
                Some(recall) => recall.normal.into(),
                None => hit.offset - self.side(hit.feature, hit.weights).outwards(self.parties),
            },
        };
        if across.dot(hint) < 0.0 { -across } else { across }
    }
}
