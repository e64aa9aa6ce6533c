//! What drives muscles from step to step: their tension, and the pressure that holds each one's volume.

use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::error::Result;
use crate::geometry::{Geometry, Parts, Pose, enclosed_volume};
use crate::layers::attachment::Goal;
use crate::layers::flesh::Input;
use crate::layers::supports::{Seat, Supports};
use crate::meshing::Lattice;
use crate::params::{MuscleSettings, Params};
use crate::solver::Drive;

/// The most that a muscle is inflated or deflated to hold its volume.
const MAX_SWELL: f64 = 0.6;
/// How fast an error in volume is taken up, in 1/s.
const VOLUME_RATE: f64 = 60.0;
/// Over what would just take up the slack. The belly has to shorten for its tendons too.
const TONE: f64 = 1.5;

/// A straight line between the two ends of a muscle, carried by their bones.
#[derive(Clone, Copy)]
pub(super) struct Line {
    ends: [Goal; 2],
    rest_length: f64,
}

impl Line {
    pub fn new(ends: [(DVec3, Seat); 2], bones: &Supports) -> Option<Self> {
        let rest_length = ends[0].0.distance(ends[1].0);
        (rest_length > 0.0)
            .then(|| Self { ends: ends.map(|(point, seat)| Goal::new(bones, Some(seat), point)), rest_length })
    }

    /// The activation at which free muscle would be as short as the line is, times the tone.
    fn slack_activation(&self, bones: &[Arc<Pose>]) -> f64 {
        let length = self.ends[0].position(bones).distance(self.ends[1].position(bones));
        TONE * ((self.rest_length / length).min(10.0).powi(3) - 1.0).max(0.0)
    }
}

struct Muscle {
    triangles: Vec<[u32; 3]>,
    rest_volume: f64,
    line: Option<Line>,
}

struct MuscleCell {
    muscle: u32,
    source: u32,
    /// The activation at full tension.
    strength: f64,
    /// 1 in the belly and 0 in tendon.
    share: f64,
}

pub(in crate::layers) struct Muscles {
    /// Kept for the paint of animated parameters.
    geometry: Geometry,
    parts: Parts,
    muscles: Vec<Muscle>,
    cells: Vec<MuscleCell>,
}

/// As at the end of a step.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::layers) struct MuscleState {
    /// Per cell.
    pub activations: Vec<f32>,
    /// Per muscle.
    pub swells: Vec<f64>,
}

impl Muscles {
    pub(super) fn new(
        input: &Input,
        lattice: &Lattice,
        surfaces: Vec<Vec<[u32; 3]>>,
        lines: Vec<Option<Line>>,
        strengths: Vec<f64>,
    ) -> Self {
        let muscle = |(triangles, line): (Vec<[u32; 3]>, _)| Muscle {
            rest_volume: enclosed_volume(&input.rest.points, &triangles),
            triangles,
            line,
        };
        let mut strongest = vec![f64::MIN_POSITIVE; surfaces.len()];
        lattice
            .cells
            .iter()
            .zip(&strengths)
            .for_each(|(cell, &strength)| strongest[cell.part as usize] = strongest[cell.part as usize].max(strength));
        let cells = lattice.cells.iter().zip(strengths).map(|(cell, strength)| MuscleCell {
            muscle: cell.part,
            source: cell.source,
            strength,
            share: strength / strongest[cell.part as usize],
        });
        Self {
            geometry: input.geometry.clone(),
            parts: input.parts.clone(),
            cells: cells.collect(),
            muscles: surfaces.into_iter().zip(lines).map(muscle).collect(),
        }
    }

    pub fn relaxed(&self) -> MuscleState {
        MuscleState { activations: vec![0.0; self.cells.len()], swells: vec![0.0; self.muscles.len()] }
    }

    /// Each cell's activation, for these parameters and this pose of the bones.
    pub fn activations(&self, context: &Context, params: &Params, bones: &[Arc<Pose>]) -> Result<Vec<f32>> {
        let settings = MuscleSettings::read(params, context.meters_per_unit)?;
        let tension = self.geometry.paint(&settings.muscletension, &self.parts)?;
        let auto_flex = self.geometry.paint(&settings.auto_flex, &self.parts)?;
        let slack: Vec<f64> =
            self.muscles.iter().map(|muscle| muscle.line.map_or(0.0, |line| line.slack_activation(bones))).collect();
        let activation = |cell: &MuscleCell| {
            let automatic = auto_flex[cell.source as usize] * slack[cell.muscle as usize] * cell.share;
            automatic.clamp(tension[cell.source as usize] * cell.strength, cell.strength) as f32
        };
        Ok(self.cells.iter().map(activation).collect())
    }

    /// Moves each muscle's swell against the volume that it has lost or gained, over `seconds`.
    ///
    /// Tetrahedra stiff enough to hold the volume alone would lock and cost several times the substeps.
    pub fn hold_volumes(&self, context: &Context, swells: &mut [f64], points: &[DVec3], seconds: f64) {
        let errors =
            context.map(&self.muscles, |muscle| enclosed_volume(points, &muscle.triangles) / muscle.rest_volume - 1.0);
        let gain = 1.0 - (-VOLUME_RATE * seconds).exp();
        for (swell, error) in swells.iter_mut().zip(errors).filter(|(_, error)| error.is_finite()) {
            *swell = (*swell - gain * error).clamp(-MAX_SWELL, MAX_SWELL);
        }
    }

    /// The drives at `time`, from 0 at the activations `from` to 1 at the state `to`.
    pub fn drives(&self, from: &[f32], to: &MuscleState, time: f32) -> Vec<Drive> {
        let cells = self.cells.iter().zip(from).zip(&to.activations);
        cells
            .map(|((cell, from), end)| Drive {
                activation: from + (end - from) * time,
                swell: to.swells[cell.muscle as usize] as f32,
            })
            .collect()
    }
}
