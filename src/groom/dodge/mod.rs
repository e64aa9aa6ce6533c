//! Turns the segments of hair out of a collider, from root to tip.

mod bend;
mod cones;
mod debug;
mod floor;
mod history;
mod lead_in;
mod manner;
mod nearby;
mod obstacle;
mod refinement;
mod release;
mod scene;
mod survey;
mod tuning;
mod turn;

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use parking_lot::Mutex;

use super::roots::Roots;
use super::runs::{checked_range, runs};
use crate::context::Context;
use crate::error::{Result, ensure, invalid};
use crate::geometry::{Collider, Geometry, Points, PointsMut, Pose, Primitive, TriangleSearch};
use crate::params::{DodgeDirection, DodgeSettings, Params};
use debug::Debug;
use history::History;
use manner::Manners;
use scene::{BLOCK, Buffers, Findings, Scene};
use tuning::Tuning;

/// What became of a curve that was not left alone.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Bent,
    /// Some of it is still too near, or inside.
    Uncleared,
}

type Outcomes = Vec<(usize, Outcome)>;

struct Curves {
    /// The first point of each curve, and then the number of points.
    starts: Vec<u32>,
    /// Whether the last point is the root. It is empty without a skin to tell by.
    reversed: Vec<bool>,
}

impl Curves {
    fn is_reversed(&self, curve: usize) -> bool {
        self.reversed.get(curve) == Some(&true)
    }
}

pub struct Dodge {
    context: Arc<Context>,
    tuning: Mutex<Arc<Tuning>>,
    curves: Curves,
    collider: Arc<Collider>,
    skin: Option<Arc<Collider>>,
    history: Mutex<History>,
    debug: Mutex<Option<Debug>>,
}

/// One call's input. A surface that is left out is taken as it was last moved.
pub struct DodgeInput<'a> {
    /// Those that `points` and `tangents` are of, if not all.
    pub curves: Option<Range<usize>>,
    pub points: Points<'a>,
    /// One for each curve, in place of the attribute.
    pub tangents: Option<Points<'a>>,
    pub collider: Option<Points<'a>>,
    pub skin: Option<Points<'a>>,
    /// Temporal mode needs it. Without that, every frame is treated alike.
    pub frame: Option<f64>,
}

fn find_reversed(context: &Context, hair: &Geometry, skin: &Collider) -> Vec<bool> {
    let (pose, mut reversed) = (skin.latest(), vec![false; hair.primitive_count()]);
    let search = TriangleSearch::of_all(Pose::new(pose.surface.clone(), pose.points.clone()), context.level);
    let roots = Roots::new(hair, &search);
    context.update(&mut reversed, |curve, flag| *flag = roots.of(curve).is_reversed);
    reversed
}

impl Dodge {
    /// Hair that is bent stays out of `skin` too, which also tells which end of a curve is its root.
    pub fn new(
        context: &Arc<Context>,
        hair: &Geometry,
        collider: &Arc<Collider>,
        skin: Option<&Arc<Collider>>,
        params: &Params,
    ) -> Result<Self> {
        hair.expect(Primitive::Curves, "'hair'")?;
        let manners = Manners::new(hair, DodgeSettings::read(params, context.meters_per_unit)?)?;
        context.check_same_unit(&collider.context, "'collider'")?;
        skin.map_or(Ok(()), |skin| context.check_same_unit(&skin.context, "'skin'"))?;

        let tuning = context.cancellable(|| Tuning::new(params.clone(), manners, collider, None))?;
        let reversed =
            context.cancellable(|| Ok(skin.map_or_else(Vec::new, |skin| find_reversed(context, hair, skin))))?;
        Ok(Self {
            context: context.clone(),
            curves: Curves { starts: hair.offsets().to_vec(), reversed },
            collider: collider.clone(),
            skin: skin.cloned(),
            history: Mutex::default(),
            debug: Mutex::default(),
            tuning: Mutex::new(Arc::new(tuning)),
        })
    }

    /// Changes animatable parameters, for the calls that start after this one.
    pub fn set(&self, changes: &Params) -> Result<()> {
        let mut tuning = self.tuning.lock();
        let params = tuning.params.animated(changes)?;
        let manners = tuning.manners.with(DodgeSettings::read(&params, self.context.meters_per_unit)?);
        *tuning = Arc::new(Tuning::new(params, manners, &self.collider, Some(&tuning))?);
        Ok(())
    }

    pub fn curve_count(&self) -> usize {
        self.curves.starts.len() - 1
    }

    fn tuning(&self) -> Arc<Tuning> {
        self.tuning.lock().clone()
    }

    /// Writes the points, and returns the call's curves and, in order, those that were not left alone.
    pub fn apply(&self, input: &DodgeInput, mut out: PointsMut) -> Result<(Range<usize>, Outcomes)> {
        let tuning = self.tuning();
        let scene = self.scene(&tuning, input)?;
        let count = scene.points_of(scene.curves.clone()).len();
        input.points.check_count("points", count)?;
        out.check(count)?;
        let runs: Vec<_> = runs(&self.curves.starts, scene.curves.clone()).collect();
        let findings = self.context.cancellable(|| self.bend(&scene, &runs))?;

        let mut rest = out.reborrow();
        let jobs = runs.into_iter().zip(&findings).map(|((run, count), found)| (run, rest.take_front(count), found));
        self.context.for_each(jobs, |(run, mut out, found)| {
            let points = scene.points_of(run);
            out.copy_from(input.points, points.clone());
            for &(point, shift) in &found.shifts {
                out.set(point as usize - points.start, input.points.get(point as usize) + shift.as_dvec3());
            }
        });

        let outcomes: Vec<_> = findings.iter().flat_map(|found| &found.outcomes).copied().collect();
        if tuning.manners.settings.debug_output {
            *self.debug.lock() = Some(Debug::new(&scene, &outcomes, out.as_points())?);
        }
        if let Some((time, _)) = scene.past {
            self.history.lock().record(
                time,
                scene.curves.clone(),
                findings.into_iter().flat_map(|found| found.traces).collect(),
            );
        }
        Ok((scene.curves, outcomes))
    }

    /// Of each run. Nothing is written yet, so the host can still cancel.
    fn bend(&self, scene: &Scene, runs: &[(Range<usize>, usize)]) -> Result<Vec<Findings>> {
        let blocks = self.context.map(runs, |(run, _)| self.bounds(scene, run.clone()));
        if blocks.iter().any(Option::is_none) {
            scene.points.check("points", scene.points_of(scene.curves.clone()).len())?;
        }
        let mut findings: Vec<Findings> = runs.iter().map(|_| Findings::default()).collect();
        self.context.for_each_with(
            runs.iter().zip(&blocks).zip(&mut findings),
            || Buffers::new(self.context.level),
            |buffers, (((run, _), blocks), found)| {
                *found = scene.bend(run.clone(), blocks.as_deref().unwrap_or_default(), buffers)
            },
        );
        Ok(findings)
    }

    /// Of each block of a run, unless a point is not a usable number.
    fn bounds(&self, scene: &Scene, run: Range<usize>) -> Option<Vec<(DVec3, DVec3)>> {
        let blocks = run.clone().step_by(BLOCK).map(|first| scene.points_of(first..run.end.min(first + BLOCK)));
        blocks.map(|points| scene.points.bounds(self.context.level, points)).collect()
    }

    fn scene<'a>(&'a self, tuning: &'a Tuning, input: &DodgeInput<'a>) -> Result<Scene<'a>> {
        let (settings, curves) = (&tuning.manners.settings, checked_range(input.curves.clone(), self.curve_count())?);
        ensure!(input.frame.is_none_or(f64::is_finite), "'frame' must be finite");
        ensure!(input.frame.is_some() || !settings.temporal, "'frame' is missing, and a temporal dodge needs it");
        ensure!(
            input.skin.is_none() || self.skin.is_some(),
            "'skin' points were given, but the dodge was made without a skin"
        );
        if let Some(tangents) = input.tangents {
            ensure!(
                settings.direction == DodgeDirection::TangentAttribute,
                "'tangents' are given, but 'direction' is not tangent_attribute"
            );
            tangents.check("tangents", curves.len())?;
        }
        let pose = |surface: &Collider, name, points: Option<Points>| {
            points.map_or_else(|| Ok(surface.latest()), |points| surface.posed(name, points))
        };
        let collider = pose(&self.collider, "collider", input.collider)?;
        Ok(Scene {
            manners: &tuning.manners,
            skin: self.skin.as_ref().map(|skin| pose(skin, "skin", input.skin)).transpose()?,
            collision: tuning.collision.as_ref().map(|section| section.posed(&collider)),
            repulsion: tuning.repulsion.as_ref().map(|section| section.posed(&collider)),
            fatness: self.collider.outer_fatness as f32,
            past: input.frame.filter(|_| settings.temporal).map(|time| (time, self.history.lock().before(time))),
            level: self.context.level,
            all: &self.curves,
            curves,
            points: input.points,
            tangents: input.tangents,
        })
    }

    /// The number of bytes that the history takes. With a buffer, it also writes them.
    pub fn save(&self, buffer: Option<&mut [u8]>) -> Result<usize> {
        self.history.lock().save(&self.curves.starts, buffer)
    }

    pub fn restore(&self, bytes: &[u8]) -> Result<()> {
        ensure!(self.tuning().manners.settings.temporal, "the dodge is not temporal, so it has no history");
        *self.history.lock() =
            History::load(bytes, &self.curves.starts).map_err(|error| error.within("cannot restore the history"))?;
        Ok(())
    }

    /// The next frame starts from no bends.
    pub fn forget(&self) {
        *self.history.lock() = History::default();
    }

    /// Of the last call.
    pub fn geometry(&self, name: &str) -> Result<Geometry> {
        ensure!(self.tuning().manners.settings.debug_output, "'debug_output' is off");
        self.debug.lock().as_ref().ok_or_else(|| invalid!("the dodge has not been applied yet"))?.geometry(name)
    }
}
