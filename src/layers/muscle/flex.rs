//! What drives muscles from step to step: their tension, and the pressure that holds each one's volume.

use glam::DVec3;

use super::Muscles;
use crate::context::Context;
use crate::geometry::enclosed_volume;
use crate::layers::attachment::Goal;
use crate::layers::flesh::fill;
use crate::layers::tuning::{Blend, Elements, lerp};
use crate::meshing::Solid;
use crate::solver::Drive;

/// The most that a muscle is inflated or deflated to hold its volume.
const MAX_SWELL: f64 = 0.6;
/// How fast an error in volume is taken up, in 1/s.
const VOLUME_RATE: f64 = 60.0;
/// Over what would just take up the slack. The belly has to shorten for its tendons too.
const TONE: f32 = 1.5;

/// How one cell responds to tension.
#[derive(Clone, Copy)]
pub(in crate::layers) struct Flex {
    pub tension: f32,
    /// Its activation at full tension, and the greatest in its muscle.
    pub strength: f32,
    pub strongest: f32,
    pub auto_flex: f32,
    pub full_shortening: f32,
    /// Of its bulk modulus and its volume, at full tension.
    pub bulk_scale: f32,
    pub volume_scale: f32,
}

impl Flex {
    /// Its tension while its muscle's line has lost the share `shortening`.
    #[inline]
    pub fn level(&self, shortening: f32, ease: f32) -> f32 {
        let automatic = match self.full_shortening {
            0.0 => TONE * ((1.0 - shortening).max(0.1).powi(-3) - 1.0) / self.strongest,
            full => shortening / full,
        };
        (self.auto_flex * automatic).clamp(self.tension * ease, 1.0)
    }

    #[inline]
    fn tense(&self, relaxed: Drive, level: f32) -> Drive {
        let volume = lerp(1.0, self.volume_scale, level);
        Drive {
            bulk: (relaxed.bulk * lerp(1.0, self.bulk_scale, level)).max(relaxed.shear),
            activation: self.strength * level,
            expansion: if volume == 1.0 { 1.0 } else { volume.cbrt().recip() },
            volume,
            ..relaxed
        }
    }

    /// The drive that needs the most substeps among those that it can reach.
    pub fn stiffest(&self, relaxed: Drive) -> Drive {
        let tense = self.tense(relaxed, if self.auto_flex > 0.0 { 1.0 } else { self.tension });
        Drive { bulk: tense.bulk.max(relaxed.bulk), ..tense }
    }
}

impl Muscles {
    /// Per muscle: the most that one of its lines has shortened. `place` says where a goal is.
    pub fn shortenings(&self, place: impl Fn(&Goal) -> DVec3) -> Vec<f32> {
        let shortening =
            |lines: &Vec<super::Line>| lines.iter().map(|line| line.shortening(&place)).fold(0.0, f64::max);
        self.lines.iter().map(|lines| shortening(lines) as f32).collect()
    }

    /// Each cell's drive, and the volume that each muscle is to have over that at rest.
    pub fn drives(
        &self,
        context: &Context,
        solid: &Solid,
        blend: Blend,
        shortenings: &[f32],
        swells: &[f64],
    ) -> (Vec<Drive>, Vec<f64>) {
        let mut drives = vec![Drive::default(); solid.cells.len()];
        context.update(&mut drives, |cell, drive| {
            *drive = blend.drive(|Elements { materials, flexes, .. }| {
                let level = flexes[cell].level(shortenings[solid.cells[cell].part as usize], blend.ease);
                flexes[cell].tense(materials[cell].drive(1.0), level)
            });
        });
        let mut volumes = vec![(0.0, 0.0); swells.len()];
        for (cell, drive) in solid.cells.iter().zip(&mut drives) {
            let ((wanted, at_rest), volume) = (&mut volumes[cell.part as usize], fill(cell) * solid.volume(cell));
            (*wanted, *at_rest) = (*wanted + volume * f64::from(drive.volume), *at_rest + volume);
            drive.volume *= 1.0 + swells[cell.part as usize] as f32;
        }
        (drives, volumes.into_iter().map(|(wanted, at_rest)| wanted / at_rest).collect())
    }

    /// Moves each muscle's swell against the volume that it lacks or has too much, over `seconds`.
    ///
    /// Tetrahedra stiff enough to hold the volume alone would lock and cost several times the substeps.
    pub fn hold_volumes(&self, context: &Context, swells: &mut [f64], points: &[DVec3], wanted: &[f64], seconds: f64) {
        let volumes = context.map(&self.surfaces, |(triangles, at_rest)| enclosed_volume(points, triangles) / at_rest);
        let gain = 1.0 - (-VOLUME_RATE * seconds).exp();
        let errors = volumes.into_iter().zip(wanted).map(|(volume, wanted)| volume / wanted - 1.0);
        for (swell, error) in swells.iter_mut().zip(errors).filter(|(_, error)| error.is_finite()) {
            *swell = (*swell - gain * error).clamp(-MAX_SWELL, MAX_SWELL);
        }
    }
}
