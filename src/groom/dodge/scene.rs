//! One call's surfaces, and its way through the curves.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec3, Vec3A};

use super::bend::{Bend, Work};
use super::history::{Markers, Moment, Trace};
use super::manner::{Manner, Manners};
use super::obstacle::Obstacle;
use super::release::Release;
use super::{Curves, Outcome};
use crate::cancel;
use crate::geometry::{Points, Pose};

/// How many curves are culled together.
pub(super) const BLOCK: usize = 32;

pub(super) struct Scene<'a> {
    pub level: fearless_simd::Level,
    pub manners: &'a Manners,
    pub collision: Option<Arc<Obstacle>>,
    pub repulsion: Option<Arc<Obstacle>>,
    pub fatness: f32,
    pub skin: Option<Arc<Pose>>,
    /// In temporal mode, the time and the frame before it.
    pub past: Option<(f64, Option<Arc<Moment>>)>,
    pub all: &'a Curves,
    /// The call's curves, with their points and tangents.
    pub curves: Range<usize>,
    pub points: Points<'a>,
    pub tangents: Option<Points<'a>>,
}

/// What some curves came to. Untouched ones are left out.
#[derive(Default)]
pub(super) struct Findings {
    /// Of the points that have moved, by their number in the call.
    pub shifts: Vec<(u32, Vec3)>,
    pub outcomes: Vec<(usize, Outcome)>,
    pub traces: Vec<(usize, Trace)>,
}

/// One thread's memory.
pub(super) struct Buffers {
    work: Work,
    input: Vec<Vec3A>,
    release: Release,
    bent: Vec<Vec3A>,
}

impl Buffers {
    pub fn new(level: fearless_simd::Level) -> Self {
        Self { work: Work::new(level), input: Vec::new(), release: Release::default(), bent: Vec::new() }
    }
}

impl Scene<'_> {
    /// Among the call's points.
    pub fn points_of(&self, curves: Range<usize>) -> Range<usize> {
        let [first, from, to] =
            [self.curves.start, curves.start, curves.end].map(|curve| self.all.starts[curve] as usize);
        from - first..to - first
    }

    fn is_near(&self, bounds: (DVec3, DVec3), manner: &Manner) -> bool {
        let repelled = (manner.threshold + manner.repelled_within()).max(manner.proximity_outer);
        [(&self.collision, manner.threshold), (&self.repulsion, repelled)].into_iter().any(|(obstacle, reach)| {
            obstacle.as_ref().is_some_and(|obstacle| obstacle.is_near(bounds, f64::from(reach + self.fatness)))
        })
    }

    /// Bends a run of curves. `blocks` are the bounds of each block of them.
    pub fn bend(&self, run: Range<usize>, blocks: &[(DVec3, DVec3)], buffers: &mut Buffers) -> Findings {
        let (mut findings, most) = (Findings::default(), self.manners.extreme(1.0));
        let do_all_lag = self.past.is_some() && self.manners.extreme(-1.0).compensation < 1.0;
        let earlier = self.past.as_ref().and_then(|(_, moment)| moment.as_deref());
        for (first, &bounds) in run.clone().step_by(BLOCK).zip(blocks) {
            let block = first..run.end.min(first + BLOCK);
            let is_near = self.is_near(bounds, &most);
            if !is_near
                && !do_all_lag
                && earlier.is_none_or(|moment| moment.traces.range(block.clone()).next().is_none())
            {
                continue;
            }
            for curve in block.filter(|&curve| self.manners.is_in_group(curve)) {
                let trace = earlier.and_then(|moment| moment.traces.get(&curve));
                let span = self.points_of(curve..curve + 1);
                let bounds = || self.points.bounds(self.level, span.clone());
                let is_in_reach = || is_near && bounds().is_some_and(|bounds| self.is_near(bounds, &most));
                if do_all_lag || trace.is_some() || is_in_reach() {
                    cancel::poll();
                    self.bend_curve(curve, trace, buffers, &mut findings);
                }
            }
        }
        findings
    }

    fn root(&self, curve: usize) -> DVec3 {
        let span = self.points_of(curve..curve + 1);
        self.points.get(if self.all.is_reversed(curve) { span.end - 1 } else { span.start })
    }

    fn bend_curve(&self, curve: usize, trace: Option<&Trace>, buffers: &mut Buffers, findings: &mut Findings) {
        let (Buffers { work, input, release, bent }, span) = (buffers, self.points_of(curve..curve + 1));
        let (manner, root) = (self.manners.of(curve), self.root(curve));
        let steps = (0..span.len()).map(|step| if self.all.is_reversed(curve) { span.len() - 1 - step } else { step });
        input.clear();
        input.extend(steps.clone().map(|step| (self.points.get(span.start + step) - root).as_vec3a()));

        let given =
            self.tangents.map(|tangents| tangents.get(curve - self.curves.start).normalize_or_zero().as_vec3a());
        let bend = Bend { scene: self, manner, tangent: given.or_else(|| self.manners.tangent(curve)), root, input };
        let markers = trace.map(|trace| self.markers(curve, trace.markers.skin_triangle));
        let is_clear = match (trace.zip(markers), &self.past) {
            (Some((trace, markers)), Some((time, Some(moment)))) => {
                trace.shifts((root, &markers, input), manner.compensation, &mut release.shifts);
                release.run(&bend, (1.0 - manner.response).powf((time - moment.time) as f32), bent, work)
            }
            _ => bend.run(input, bent, work),
        };

        let is_bent = bent != input;
        for (step, (&from, &to)) in steps.zip(input.iter().zip(&*bent)).filter(|(_, (from, to))| from != to) {
            findings.shifts.push(((span.start + step) as u32, (to - from).into()));
        }
        if is_bent || !is_clear {
            findings.outcomes.push((curve, if is_clear { Outcome::Bent } else { Outcome::Uncleared }));
        }
        if self.past.is_some() && manner.response < 1.0 && (is_bent || manner.compensation < 1.0) {
            let points = input.iter().zip(&*bent).map(|(&from, &to)| [from, to - from].map(Vec3::from)).collect();
            findings
                .traces
                .push((curve, Trace { root, markers: markers.unwrap_or_else(|| self.markers(curve, None)), points }));
        }
    }

    /// An edge and the normal of the skin under a curve's root or, without a skin, the way to its partner's root.
    fn markers(&self, curve: usize, known_triangle: Option<u32>) -> Markers {
        let unit = |vector: DVec3| vector.normalize_or_zero().as_vec3();
        let Some(skin) = &self.skin else {
            let partner = self.curves.contains(&(curve ^ 1)).then(|| unit(self.root(curve ^ 1) - self.root(curve)));
            return Markers { skin_triangle: None, vectors: [partner.unwrap_or_default(), Vec3::ZERO] };
        };
        let known = known_triangle.filter(|&triangle| (triangle as usize) < skin.surface.triangles.len());
        let triangle = known.unwrap_or_else(|| skin.closest(self.root(curve)).triangle);
        let [a, b, c] = skin.corners(triangle);
        Markers { skin_triangle: Some(triangle), vectors: [unit(b - a), unit((b - a).cross(c - a))] }
    }
}
