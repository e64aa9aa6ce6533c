//! Turns what a patch is near into the few planes that keep it clear, each on the right side.

use glam::Vec3A;

use super::finds::{Feature, Finds, Hit, Meeting, Pace};
use super::home::Home;
use super::memory::is_behind;
use super::party::{Party, Subject};
use super::plane::{Plane, meeting};
use super::untangle;
use crate::simd::LANES;

/// Planes of one feature against one surface.
pub(super) const MOST_PLANES: usize = 4;
/// The share of the fatness by which a point may still be pressed between two colliders, so that they can grip it.
const GRIP: f32 = 0.02;

#[derive(Default)]
pub(super) struct Chooser {
    pub planes: Vec<Plane>,
    /// Those that an edge or a face has to choose from.
    pub spans: Vec<Plane>,
    /// Where each point's planes start, and where the last one's end.
    pub starts: [usize; LANES + 1],
    /// Bits for the points that are pinched, and for those that are inside something.
    pub pinched: u16,
    inside: u16,
}

impl Chooser {
    pub fn run(
        &mut self,
        parties: &[Party],
        (number, patch): (usize, usize),
        subject: &Subject,
        finds: &mut Finds,
        pace: Pace,
        meetings: &mut Vec<Meeting>,
    ) {
        let recalls = subject.recollection.of_patch(patch as u32);
        if finds.hits.is_empty() && finds.crossings.is_empty() && recalls.is_empty() {
            return;
        }
        let home = Home { parties, number, patch: &parties[number].patches.all[patch], recalls };
        finds.sort();
        let mut hits = finds.hits.as_slice();
        (self.pinched, self.inside) = (0, 0);
        self.planes.clear();
        for lane in 0..LANES as u8 {
            let own;
            (own, hits) = hits.split_at(hits.iter().take_while(|hit| hit.feature == Feature::Point(lane)).count());
            self.of_point(home, lane, own, subject.others);
            self.starts[usize::from(lane) + 1] = self.planes.len();
            self.make_room(lane);
        }
        hits.chunk_by(|a, b| a.feature == b.feature).for_each(|hits| self.of_span(home, hits, &finds.crossings, pace));

        let is_own =
            |plane: &&Plane| !matches!(plane.hit.feature, Feature::Point(lane) if home.patch.own >> lane & 1 == 0);
        meetings.extend(self.planes.iter().filter(is_own).filter_map(|plane| meeting(home, patch, plane, pace)));
        for crossing in &finds.crossings {
            let (own, [from, to, _]) = (
                home.side(Feature::Edge(crossing.edge), [crossing.along, 0.0]),
                home.lanes(Feature::Edge(crossing.edge)),
            );
            let is_held = (self.pinched | self.inside) & (1 << from | 1 << to) != 0;
            meetings.extend(untangle::meeting(parties, own, crossing, is_held, pace));
        }
    }

    fn of_point(&mut self, home: Home, lane: u8, hits: &[Hit], others: &[usize]) {
        let first = self.planes.len();
        for recall in home.recalls_of(Feature::Point(lane)).filter(|recall| recall.is_sunk) {
            let is_new = |plane: &Plane| {
                let is_same = |known: &Plane| known.hit.other.party == plane.hit.other.party;
                !self.planes[first..].iter().any(|known| is_same(known) && known.normal.dot(plane.normal) > 0.9)
            };
            if let Some(plane) = home.follow(recall, lane, others).filter(is_new) {
                self.planes.push(plane);
                self.inside |= 1 << lane;
            }
        }
        for (index, hit) in hits.iter().enumerate() {
            let (other, mut normal) = (&home.parties[hit.other.party as usize], home.direction(hit));
            let mut height = hit.distance;
            if other.is_one_sided && hit.distance > home.tiny() {
                let is_inside = match hit.across == Vec3A::ZERO {
                    true => is_behind(&other.pose, hit.place(), hit.offset.into(), 1.0),
                    false => hit.across.dot(normal) < 0.0,
                };
                // Only the nearest face can say that a point is inside. Others may be the far side of a finger.
                let is_nearest = hits[..index].iter().all(|nearer| nearer.other.party != hit.other.party);
                if is_inside {
                    if !is_nearest || hit.other.party as usize == home.number {
                        continue;
                    }
                    self.inside |= 1 << lane;
                    if hit.distance > other.depth {
                        continue;
                    }
                    (normal, height) = (-normal, -height);
                }
            }
            if !other.is_one_sided && home.has_passed(hit, normal) {
                (normal, height) = (-normal, -height);
            }
            let (mut count, mut is_shielded) = (0, false);
            for known in &self.planes[first..] {
                if known.hit.other.party == hit.other.party {
                    let cosine = known.normal.dot(normal);
                    let is_beside = cosine > 0.0 && height * cosine >= 0.5 * known.height.max(0.0);
                    is_shielded |= cosine > 0.98 || (hit.across == Vec3A::ZERO && is_beside);
                    // The back of the sheet that it has been pressed through.
                    is_shielded |= known.height < 0.0
                        && !other.is_one_sided
                        && (!other.is_subject || (cosine < 0.0 && height < -3.0 * known.height));
                    count += 1;
                }
            }
            // A sheet that is inside this solid is for the sheet's own points to bring out.
            let is_within = other.is_subject
                && !other.is_one_sided
                && home.side(hit.feature, hit.weights).outwards(home.parties).dot(normal) > 0.5
                && home.recalls_for(hit).next().is_none();
            if !is_shielded && !is_within && count < MOST_PLANES {
                let plane = home.plane(hit, normal);
                // Beside a neighbour that it keeps its distance from.
                let is_apart =
                    hit.across == Vec3A::ZERO && plane.height + plane.travel.dot(normal).min(0.0) > plane.apart;
                self.planes.extend((!is_apart).then_some(plane));
            }
        }
    }

    /// Lets a point sink into two colliders that leave it no room, as far as it has to and no further. If they pushed,
    /// they would force it through any other cloth that is with it, and drag it along.
    fn make_room(&mut self, lane: u8) {
        let planes = &mut self.planes[self.starts[usize::from(lane)]..];
        let is_wall = |plane: &Plane| !plane.is_mutual;
        for (first, second) in (1..planes.len()).flat_map(|second| (0..second).map(move |first| (first, second))) {
            let [a, b] = [&planes[first], &planes[second]];
            if !is_wall(a) || !is_wall(b) || a.normal.dot(b.normal) > -0.5 {
                continue;
            }
            let is_between = |plane: &&Plane| !is_wall(plane) && plane.normal.dot(a.normal).abs() > 0.5;
            let company = planes.iter().filter(is_between).map(|plane| plane.fatness).fold(0.0, f32::max);
            let lack = company - GRIP * a.fatness - a.gap() - b.gap();
            let lacks = [lack, lack - a.normal.dot(a.travel) - b.normal.dot(b.travel)];
            if lacks[0].max(lacks[1]) > 0.0 {
                self.pinched |= 1 << lane;
                for wall in [first, second] {
                    planes[wall].leeway = [0, 1].map(|end| planes[wall].leeway[end].max(0.5 * lacks[end]));
                }
            }
        }
    }
}
