//! Carries hair, or any geometry, with a skin and with guide curves.

mod binding;
mod capture;
mod carried;
mod guide_frames;
mod influences;
mod kernel;
mod net;
mod pieces;
mod pose;
mod record;
mod sinks;
mod skin_frames;
mod weight_attributes;

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use super::runs::checked_range;
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::geometry::Geometry;
use crate::params::{DeformMode, GuideDeformSettings, Params};
use capture::Capture;
use kernel::Tables;
pub use pose::GuidePose;

/// A capture. It never changes, so any number of threads may pose it at once.
pub struct GuideDeform {
    context: Arc<Context>,
    capture: Capture,
    /// False in the mode that only captures.
    moves: bool,
    spare_tables: Mutex<Vec<Tables>>,
}

impl GuideDeform {
    pub fn new(
        context: &Arc<Context>,
        hair: &Geometry,
        skin: &Geometry,
        guides: Option<&Geometry>,
        params: &Params,
    ) -> Result<Arc<Self>> {
        let settings = GuideDeformSettings::read(params, context.meters_per_unit)?;
        let capture = context.cancellable(|| binding::capture(context, hair, skin, guides, &settings))?;
        capture.report.iter().for_each(|line| context.log(line));
        Ok(Self::of(context, capture, settings.mode != DeformMode::Capture))
    }

    /// A loaded capture deforms, whatever mode it was made in.
    pub fn load(context: &Arc<Context>, bytes: &[u8]) -> Result<Arc<Self>> {
        Ok(Self::of(context, Capture::load(bytes).map_err(|error| error.within("cannot load the capture"))?, true))
    }

    fn of(context: &Arc<Context>, capture: Capture, moves: bool) -> Arc<Self> {
        Arc::new(Self { context: context.clone(), capture, moves, spare_tables: Mutex::default() })
    }

    /// The number of bytes that the capture takes. With a buffer, it also writes them.
    pub fn save(&self, buffer: Option<&mut [u8]>) -> Result<usize> {
        self.capture.save(buffer)
    }

    pub fn report(&self) -> &[String] {
        &self.capture.report
    }

    /// The names of the attributes that a pose transforms.
    pub fn transformed(&self) -> Vec<String> {
        self.capture.carried.iter().map(|carried| carried.name.clone()).collect()
    }

    /// The hairs that no guide reaches, or for arbitrary geometry the points.
    pub fn uncaptured(&self) -> &[u32] {
        &self.capture.uncaptured
    }

    /// The hairs whose last point is the root.
    pub fn reversed(&self) -> Vec<u32> {
        set_flags(&self.capture.is_reversed)
    }

    pub fn reversed_guides(&self) -> Vec<u32> {
        self.capture.guided.as_ref().map_or_else(Vec::new, |guided| set_flags(&guided.frames.is_reversed))
    }

    /// The numbers of points and of curves: in some curves, or in the whole geometry.
    pub fn counts(&self, curves: Option<Range<usize>>) -> Result<(usize, usize)> {
        let spans = self.spans(curves)?;
        Ok((self.capture.points(spans.clone()).len(), if self.capture.is_curves { spans.len() } else { 0 }))
    }

    /// Gives the captured geometry the attributes that the mode `deform` reads.
    pub fn add_weights(&self, hair: &mut Geometry) -> Result<()> {
        weight_attributes::write(&self.capture, hair)
    }

    fn spans(&self, curves: Option<Range<usize>>) -> Result<Range<usize>> {
        ensure!(
            self.capture.is_curves || curves.is_none(),
            "a range of curves is given, but the geometry is not curves"
        );
        checked_range(curves, self.capture.span_count())
    }
}

fn set_flags(flags: &[bool]) -> Vec<u32> {
    flags.iter().zip(0..).filter_map(|(&is_set, index)| is_set.then_some(index)).collect()
}
