//! How finely a step is divided. Too few substeps make a body silently soft, so Sinew picks them.

use super::body::{Body, Kind};
use super::tuning::Elements;
use crate::error::{Result, ensure};
use crate::solver::Drive;

/// Per step.
const MAX_SUBSTEPS: f64 = 50_000.0;
/// The share of an element that a support may move in a substep, relative to the points attached to it.
const MAX_SLIP: f64 = 0.25;
/// Sliding, contacts, damping and tension are renewed at least this often, in Hz, and after this turn of a support.
const INTERVAL_RATE: f64 = 96.0;
const MAX_TURN: f64 = 3f64.to_radians();

/// Of [`Demand::closing`], and the substeps that contacts get between two searches.
const MAX_CLOSING: f64 = 2500.0;
const LEAST_SUBSTEPS: f64 = 4.0;

/// Substeps a second for even the softest body, so that its attachments stay stiff.
const LEAST_RATE: f64 = 384.0;

/// Shear is applied explicitly, so it needs as many substeps as a volume stiffness this many times greater.
const SHEAR_WEIGHT: f64 = 9.0;

/// The same for a fibre, whose pull is steady and forgives more.
const FIBRE_WEIGHT: f64 = 1.8;

/// The substeps a second that a body's elements need, for the stiffest that each group and link can be.
pub(super) fn material_rate(body: &Body, drives: impl Iterator<Item = Drive>, elements: &Elements) -> f64 {
    let (model, links) = (&body.model, &elements.ties);
    // The mean squared frequency of the elements. Weighing by stiffness keeps a few slivers from setting it.
    let (weighted, weight) = match body.kind {
        // Across its thickness skin need only be stable, which it is at any substep.
        Kind::Skin => model.links.iter().zip(links).fold((0.0, 0.0), |(sum, weight), (nodes, link)| {
            let inverse_mass: f64 = nodes.iter().map(|&node| model.inverse_masses[node as usize]).sum();
            (sum + f64::from(link.stiffness) * inverse_mass, weight + 1.0)
        }),
        _ => body.groups.iter().zip(drives).fold((0.0, 0.0), |(sum, weight), (group, drive)| {
            let [shear, bulk, activation] = [drive.shear, drive.bulk, drive.activation].map(f64::from);
            // A swollen element has larger faces for its pressure to act on.
            let bulk = bulk * f64::from(drive.volume).max(1.0).powf(4.0 / 3.0);
            let modulus = (bulk + shear).max(shear * SHEAR_WEIGHT.max(FIBRE_WEIGHT * (2.0 + activation)));
            (sum + bulk * modulus * group.mobility, weight + bulk * group.mobile_volume)
        }),
    };
    // Radians of that vibration per substep. Held flesh forgives more than a body that carries its own weight.
    let phase = match body.kind {
        // A coarse mesh owes more of its stiffness to the volume term, which suffers first. It is also cheap.
        Kind::SoftBody => 1.1 * (model.tets.len() as f64 / 5e4).cbrt().sqrt().clamp(0.45, 1.0),
        // With fewer substeps, a limb sags over 5% too far and skin is too soft to keep to its own finger.
        Kind::Muscle => 1.3,
        Kind::Tissue => 1.6,
        Kind::Skin => 2.0,
        Kind::Cloth => return elements.threads.as_ref().map_or(0.0, |threads| threads.rate).max(LEAST_RATE),
    };
    (if weight > 0.0 { (weighted / weight).sqrt() / phase } else { 0.0 }).max(LEAST_RATE)
}

/// The stiffness per mass of a spring that is as firm as `rate` substeps a second resolve.
pub(super) fn firmness(rate: f64) -> f64 {
    2.0 * rate * rate
}

/// Fails at once for a body that no ordinary step could run.
pub(super) fn check_material(rate: f64) -> Result<()> {
    ensure!(
        LimitExceeded: rate / 24.0 <= MAX_SUBSTEPS,
        "its stiffness and element size need {:.1e} substeps a frame, and the limit is {MAX_SUBSTEPS}; \
         lower the stiffness, raise the element size, or check meters_per_unit",
        rate / 24.0
    );
    Ok(())
}

pub(super) struct Demand {
    pub seconds: f64,
    pub quality: f64,
    pub material_rate: f64,
    /// The furthest that a support moves over the step from where its attached point is heading, in elements.
    pub slip: f64,
    /// The largest turn of a support or collider, in radians.
    pub turn: f64,
    /// How many searches for contacts the speed of surfaces against each other calls for.
    pub closing: f64,
    /// The most substeps in which the creases of cloth act once.
    pub period: Option<u32>,
    /// Whether anything has to be renewed during the step.
    pub has_intervals: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Division {
    pub intervals: u32,
    /// In each interval, and the length of that.
    pub substeps: u32,
    pub seconds: f64,
    /// It divides the substeps.
    pub period: u32,
}

impl Division {
    /// How many intervals of damping are due after this one. Short ones are damped together.
    pub fn damped_after(self, interval: u32) -> Option<u32> {
        let together = ((0.5 / (INTERVAL_RATE * self.seconds)) as u32).max(1);
        let count = (interval - 1) % together + 1;
        (count == together || interval == self.intervals).then_some(count)
    }

    pub fn dt(self) -> f64 {
        self.seconds / f64::from(self.substeps)
    }

    /// The share of the step that this many intervals make.
    pub fn time(self, intervals: u32) -> f64 {
        f64::from(intervals) / f64::from(self.intervals)
    }
}

impl Demand {
    /// What two layers need to be stepped together.
    pub fn with(self, other: Self) -> Self {
        let quality = self.quality.max(other.quality);
        Self {
            seconds: self.seconds,
            quality,
            material_rate: (self.material_rate * self.quality).max(other.material_rate * other.quality) / quality,
            slip: self.slip.max(other.slip),
            turn: self.turn.max(other.turn),
            closing: self.closing.max(other.closing),
            period: self.period.into_iter().chain(other.period).min(),
            has_intervals: self.has_intervals || other.has_intervals,
        }
    }

    fn check_substeps(&self, count: f64) -> Result<()> {
        ensure!(
            LimitExceeded: count <= MAX_SUBSTEPS,
            "a step of {} s needs {count:.1e} substeps, and the limit is {MAX_SUBSTEPS}; shorten the step or lower 'quality'",
            self.seconds
        );
        Ok(())
    }

    pub fn divide(&self) -> Result<Division> {
        let (for_material, for_motion) =
            (self.material_rate * self.seconds * self.quality, self.slip / MAX_SLIP * self.quality);
        self.check_substeps(for_material)?;
        ensure!(
            LimitExceeded: for_motion <= MAX_SUBSTEPS / 5.0,
            "a support jumps by {:.0} elements in one step; \
             move it in smaller steps, or make the layer where the shot starts",
            self.slip
        );
        ensure!(
            LimitExceeded: self.closing <= MAX_CLOSING,
            "a collider or support jumps so far in one step that it needs {:.0} searches for contacts, and the limit \
             is {MAX_CLOSING}; move it in smaller steps, or make the simulation where the shot starts",
            self.closing
        );
        // The small allowance keeps a count that is whole in theory from being rounded up.
        let whole = |count: f64| (count - 1e-6).ceil().max(1.0);
        let intervals = if self.has_intervals {
            whole(
                (INTERVAL_RATE * self.seconds).max(self.turn / MAX_TURN).max(self.closing)
                    * self.quality.max(1.0).sqrt(),
            )
        } else {
            1.0
        };
        let substeps =
            whole(for_material.max(for_motion) / intervals).max(if self.closing > 0.0 { LEAST_SUBSTEPS } else { 1.0 });
        let turns = whole(substeps / f64::from(self.period.unwrap_or(1)));
        let period = whole(substeps / turns);
        let substeps = turns * period;
        self.check_substeps(intervals * substeps)?;
        Ok(Division {
            intervals: intervals as u32,
            substeps: substeps as u32,
            seconds: self.seconds / intervals,
            period: period as u32,
        })
    }
}
