//! Collisions of surfaces, point against face and edge against edge: of a layer with colliders, with other layers,
//! and of cloth and soft bodies with themselves.
//!
//! Before each interval, every patch of a layer's surface is tested against the patches that it could reach in it.
//! What it meets becomes a few planes for each point, edge and face, which the solver holds in every substep.

mod choose;
mod extent;
mod finds;
mod home;
mod hull;
mod memory;
mod pair;
mod party;
mod plane;
mod proximity;
mod scan;
mod shelves;
mod spans;
mod untangle;

use std::sync::Arc;

use fearless_simd::dispatch;
use glam::{DVec3, Vec3A};

use self::choose::Chooser;
pub(super) use self::extent::Extent;
use self::finds::{Meeting, Pace};
pub(super) use self::hull::{Hull, Paints, solid_paints};
use self::memory::Recall;
pub(super) use self::memory::Recollection;
pub(super) use self::party::{Frame, Party, Posed, Subject};
use self::scan::Scan;
use crate::context::Context;
use crate::geometry::Pose;
use crate::solver::{Touch, Touches};

/// Patches that a thread takes at once.
const CHUNK: usize = 32;
/// How fast a point that is too deep is moved out, in metres a second. Any faster would launch it.
const RECOVERY_SPEED: f64 = 0.15;

/// The contacts of one interval.
#[derive(Default)]
pub(super) struct Found {
    pub touches: Touches,
    /// Per row: its subject, and what that is to remember of it.
    recalls: Vec<(u32, Recall, f32)>,
    /// Per subject: its pose, and how far each point is heading.
    starts: Vec<(Arc<Pose>, Vec<Vec3A>)>,
}

/// `subjects` are the first of `parties`. `surprise` is how far parts may close in the interval beyond their heading.
pub(super) fn find(
    context: &Context,
    subjects: &[Subject],
    parties: &[Party],
    seconds: f64,
    surprise: [f32; 2],
) -> Found {
    let recovery = (RECOVERY_SPEED * seconds / context.meters_per_unit) as f32;
    let pace = Pace { surprise, recovery, gravity: (9.81 / context.meters_per_unit) as f32 };
    let jobs = subjects.iter().enumerate().flat_map(|(subject, _)| {
        let count = parties[subject].patches.all.len();
        (0..count).step_by(CHUNK).map(move |first| (subject, first..count.min(first + CHUNK)))
    });
    let mut jobs: Vec<_> = jobs.map(|job| (job, Vec::<Meeting>::new())).collect();
    let scratch = || (Scan::new(), Chooser::default());
    context.for_each_with(jobs.iter_mut(), scratch, |(scan, chooser), ((subject, patches), meetings)| {
        for patch in patches.clone() {
            dispatch!(context.level, simd => scan.run(simd, parties, (*subject, patch), &subjects[*subject], pace));
            chooser.run(parties, (*subject, patch), &subjects[*subject], &mut scan.finds, pace, meetings);
        }
    });
    let mut meetings: Vec<&mut Meeting> = jobs.iter_mut().flat_map(|(_, meetings)| meetings).collect();
    untangle::loosen(parties, &mut meetings);
    let start =
        |party: &Party| (party.pose.clone(), party.travels.iter().map(|travel| travel + party.frame_travel).collect());
    let starts = parties[..subjects.len()].iter().map(start).collect();
    let mut found = Found { touches: Touches::default(), recalls: Vec::with_capacity(meetings.len()), starts };
    found.touches.rows.reserve(meetings.len());
    meetings.into_iter().for_each(|meeting| found.push(subjects, meeting));
    found
}

impl Found {
    fn push(&mut self, subjects: &[Subject], meeting: &Meeting) {
        let terms = &mut self.touches.terms;
        let first = terms.len();
        for (side, sign) in meeting.sides.iter().zip([1.0, -1.0]) {
            let Some(subject) = subjects.get(side.party as usize) else { continue };
            for (point, weight) in side.terms() {
                subject.for_each_node(point, |node, share| {
                    match terms[first..].iter_mut().find(|(known, _)| *known == node) {
                        Some((_, sum)) => *sum += sign * weight * share,
                        None => terms.push((node, sign * weight * share)),
                    }
                });
            }
        }
        self.touches.rows.push(Touch { terms: first as u32..terms.len() as u32, ..meeting.touch.clone() });
        self.recalls.push((meeting.sides[0].party, meeting.recall, meeting.clearance));
    }

    /// What each subject remembers, after the solver has run and left it in one of `poses`.
    pub fn recollections(&self, poses: &[Arc<Pose>], signature: u32) -> Vec<Arc<Recollection>> {
        let mut lists = vec![Vec::new(); poses.len()];
        for (touch, &(subject, recall, clearance)) in self.touches.rows.iter().zip(&self.recalls) {
            if touch.most == f32::INFINITY {
                let (depth, is_sunk) = ((-touch.gap).max(0.0), touch.gap + clearance <= 0.0);
                lists[subject as usize].push(Recall { depth, slip: touch.slip, is_sunk, ..recall });
            }
        }
        let recollection = |(subject, recalls): (usize, _)| {
            let past = |((end, start), heading): ((&DVec3, &DVec3), &Vec3A)| {
                let shift = (end - start).as_vec3a();
                shift.extend(shift.distance(*heading))
            };
            let (start, headings) = &self.starts[subject];
            let pasts = poses[subject].points.iter().zip(&start.points).zip(headings).map(past).collect();
            Arc::new(Recollection::new(signature, recalls, pasts))
        };
        lists.into_iter().enumerate().map(recollection).collect()
    }
}
