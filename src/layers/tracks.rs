//! A layer's attachments during a step: where their goals go, and the targets that they give the solver.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::attachment::{Goal, Hold};
use super::body::Body;
use super::course::{Course, Journey, Moment, Place};
use super::slide::{Creep, Plane, Slide, Slider, share_of_interval};
use super::state::State;
use super::stepper::Step;
use super::substeps::Division;
use super::tuning::{Blend, Grip, lerp};
use crate::context::Context;
use crate::solver::{Contact, Particle, Target};

/// Squeezed skin keeps this share of its hold across its support, and from this many elements deep that grows no more.
const YIELD: f32 = 0.1;
const GIVE: f32 = 0.15;
/// In elements: how far skin is pressed into itself when it is fully squeezed.
const FULL_PRESS: f32 = 0.12;
/// Less stirring than this is the last of a jiggle.
const CALM: f32 = 0.15;

/// What an attachment carries from one interval to the next.
#[derive(Clone, Copy, Default)]
pub(super) struct Track {
    pub course: Course,
    /// Its goal at the end of the last interval, and how far that moved in it.
    pub place: Place,
    pub travel: Vec3,
    pub slide: Slide,
}

/// One for each attachment that does not lie under another.
pub(super) struct Tracks {
    pub all: Vec<Track>,
    /// Their goals at the end of the step.
    pub ends: Arc<Vec<Place>>,
    /// The furthest that a goal ends from where its point is heading.
    pub slip: f64,
}

/// What all attachments see of one interval.
pub(super) struct Interval<'a> {
    pub journey: &'a Journey,
    /// Its end.
    pub moment: &'a Moment,
    pub blend: Blend<'a>,
    pub division: Division,
    /// The stiffness per mass of a firm spring.
    pub firmness: f32,
}

#[inline]
fn drawn_in(place: Place, inwards: Vec3, grip: &Grip) -> Place {
    if grip.shrink == 0.0 {
        place
    } else {
        Place { point: place.point + (place.frame * inwards * grip.shrink).as_dvec3(), ..place }
    }
}

#[inline]
fn yielded(grip: Grip, track: &Track) -> Grip {
    let share = YIELD / lerp(YIELD, 1.0, track.slide.squeeze);
    Grip { push: share * grip.push, pull: share * grip.pull, ..grip }
}

impl Tracks {
    /// `all` lends its memory.
    pub fn new(step: &Step, body: &Body, state: &State, journey: &Journey, blend: Blend, mut all: Vec<Track>) -> Self {
        let Step { context, seconds, .. } = *step;
        let (count, dynamics) = (body.attachments.len(), &state.dynamics);
        let mut ends = vec![Place::default(); count];
        all.resize(count, Track::default());
        context.update_both(&mut all, &mut ends, |index, track, end| {
            let attachment = &body.attachments[index];
            let start = state
                .places
                .as_ref()
                .map_or_else(|| Place::of(&attachment.goal, &state.supports), |known| known[index]);
            *end = journey.end(&attachment.goal, start);
            let heading = body.anchors[index].blend(|node| dynamics.velocities[node]) * seconds;
            *track = Track {
                course: journey.between(&attachment.goal, [start, *end]),
                place: drawn_in(start, attachment.inwards, &blend.grip(index)),
                travel: (end.point - start.point - heading).as_vec3(),
                slide: dynamics.slides[index],
            };
        });
        let slip = all.iter().map(|track| track.travel.length_squared()).fold(0.0, f32::max).sqrt();
        Self { all, ends: Arc::new(ends), slip: slip.into() }
    }

    /// Lets the attachments of pressed skin give way. Where skin meets itself in a crease, the tissue under it has no
    /// room and passes through itself, and would drag the skin along.
    pub fn squeeze(&mut self, body: &Body, contacts: &[Contact], stirring: f32) {
        // They take hold again only as the layer is stirred, since that adds energy.
        if stirring > CALM {
            self.all
                .iter_mut()
                .for_each(|track| track.slide.squeeze = (track.slide.squeeze - 2.0 * (stirring - CALM)).max(0.0));
        }
        for contact in contacts {
            let pressed = (-contact.gap / (FULL_PRESS * body.element_size as f32)).min(1.0);
            for carrier in contact.points.iter().filter_map(|point| body.damping.carriers[point.nodes()[0] as usize]) {
                let slide = &mut self.all[carrier as usize].slide;
                slide.squeeze = slide.squeeze.max(pressed);
            }
        }
    }

    /// Moves on to the end of an interval, and writes the targets for it: the attachments', then the undersides'.
    pub fn aim(
        &mut self,
        context: &Context,
        body: &Body,
        particles: &mut [Particle],
        targets: &mut [Target],
        interval: &Interval,
    ) {
        let (targets, under_targets) = targets.split_at_mut(self.all.len());
        let ends = &self.ends;
        let give = GIVE * body.element_size as f32;
        let share = share_of_interval(interval.division.seconds);
        context.update_both(&mut self.all, targets, |index, track, target| {
            let (attachment, grip, start) =
                (&body.attachments[index], yielded(interval.blend.grip(index), track), track.place);
            track.place = drawn_in(interval.moment.place(&track.course), attachment.inwards, &grip);
            track.travel = (track.place.point - start.point).as_vec3();
            let (Hold::Slide(slider), Goal::Carried { support, .. }) = (&attachment.hold, &attachment.goal) else {
                *target = Target {
                    start: start.point,
                    travel: track.travel,
                    along: grip.along,
                    drags: grip.drags,
                    ..Target::default()
                };
                return;
            };
            let (point, creep) =
                (body.anchors[index].blend(|node| particles[node].position()), Creep::new(grip.lag, interval.division));
            track.slide.arrive(start.frame.inverse() * (point - start.point).as_vec3(), creep);
            slider.follow(&mut track.slide, &interval.journey.end_poses()[*support], &ends[index], share);
            *target = Target {
                give: (give / track.slide.squeeze).min(f32::MAX),
                stop: interval.firmness * attachment.mass,
                ..sliding_target(start, track, &grip, creep)
            };
        });
        context.update(under_targets, |index, target| {
            let under = &body.undersides[index];
            if let Hold::Slide(slider) = &body.attachments[under.leader as usize].hold {
                let (track, above) = (&self.all[under.leader as usize], &targets[under.leader as usize]);
                *target = parallel_target(
                    above,
                    track,
                    slider,
                    under.offset,
                    &yielded(interval.blend.grip(self.all.len() + index), track),
                );
            }
        });
        for &index in &body.followers {
            let particle = &mut particles[body.anchors[index as usize].nodes()[0] as usize];
            particle.set_stride(
                (self.all[index as usize].place.point - particle.position()) / f64::from(interval.division.substeps),
            );
        }
    }
}

#[inline]
fn sliding_target(start: Place, track: &Track, grip: &Grip, creep: Creep) -> Target {
    let Plane { normal, lift } = track.slide.plane;
    let (normal, end_normal) = (start.frame * normal, track.place.frame * normal);
    let (cling, force) = if grip.lag > 0.0 { track.slide.cling(creep) } else { Default::default() };
    Target {
        start: start.point + (normal * lift).as_dvec3(),
        travel: track.travel + (end_normal - normal) * lift,
        normal: (normal + end_normal).normalize_or(normal),
        push: grip.push,
        pull: grip.pull,
        along: grip.along + grip.pull * cling,
        force: if grip.lag > 0.0 { track.place.frame * force * grip.pull } else { force },
        drags: grip.drags,
        range: grip.range,
        ..Target::default()
    }
}

/// A plane that is parallel to that of the target `above`, and at `offset` from it in the frame of its goal.
#[inline]
fn parallel_target(above: &Target, track: &Track, slider: &Slider, offset: Vec3, grip: &Grip) -> Target {
    let depth = offset.dot(slider.rest_normal());
    let offset: DVec3 = (track.place.frame * (offset - slider.rest_normal() * depth) + above.normal * depth).into();
    let Grip { push, pull, along, drags, .. } = *grip;
    Target {
        start: above.start + offset,
        travel: above.travel,
        give: above.give,
        normal: above.normal,
        push,
        pull,
        along,
        drags,
        ..Target::default()
    }
}
