//! How each curve dodges: the settings, with its own attributes and its random variation.

use std::sync::Arc;

use glam::{DVec3, Vec3A};

use crate::error::{Result, ensure, invalid};
use crate::geometry::{Domain, Geometry};
use crate::params::{DodgeDirection, DodgeSettings};

const DEFAULT_IDS: &str = "id";

/// Declares the numbers that vary, each with its variation and its upper limit.
macro_rules! varied {
    ($($name:ident +- $variation:ident <= $most:expr;)*) => {
        /// One curve's settings, in scene units and radians.
        #[derive(Clone, Copy)]
        pub(super) struct Manner {
            $(pub $name: f32,)*
            pub dead_zone: usize,
        }

        impl Manner {
            /// `draw` gives a number from -1 to 1 for each name.
            fn drawn(settings: &DodgeSettings, draw: impl Fn(&str) -> f64) -> Self {
                let vary = |value: f64, variation: f64, name| if variation > 0.0 { value + variation * draw(name) } else { value };
                let dead_zone = vary(settings.dead_zone as f64, settings.dead_zone_variation as f64, "dead_zone");
                Self {
                    $($name: vary(settings.$name, settings.$variation, stringify!($name)).clamp(0.0, $most) as f32,)*
                    dead_zone: dead_zone.round().max(1.0) as usize,
                }
            }
        }
    };
}

varied! {
    threshold +- threshold_variation <= f64::MAX;
    projection +- projection_variation <= 1.0;
    repulsion +- repulsion_variation <= 1.0;
    falloff +- falloff_variation <= f64::MAX;
    decompression +- decompression_variation <= 1.0;
    retraction +- retraction_variation <= 1.0;
    lead_in +- lead_in_variation <= 1.0;
    step_angle +- step_angle_variation <= std::f64::consts::FRAC_PI_2;
    step_distance +- step_distance_variation <= f64::MAX;
    step_shrink +- step_shrink_variation <= 0.5;
    proximity_outer +- proximity_outer_variation <= f64::MAX;
    proximity_inner +- proximity_inner_variation <= f64::MAX;
    skin_avoidance +- skin_avoidance_variation <= 1.0;
    skin_affinity +- skin_affinity_variation <= 1.0;
    response +- response_variation <= 1.0;
    compensation +- compensation_variation <= 1.0;
}

/// Lists are per curve, or empty.
#[derive(Clone)]
pub(super) struct Manners {
    pub settings: DodgeSettings,
    group: Arc<[f64]>,
    ids: Arc<[f64]>,
    dead_zones: Arc<[f64]>,
    tangents: Arc<[f64]>,
}

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
fn scrambled(key: u64) -> u64 {
    let key = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let key = (key ^ key >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    key ^ key >> 31
}

impl Manners {
    pub fn new(hair: &Geometry, settings: DodgeSettings) -> Result<Self> {
        let read = |param: &str, name: &str, width: usize| -> Result<Arc<[f64]>> {
            if name.is_empty() {
                return Ok(Arc::default());
            }
            let values =
                hair.require_attribute(name, "hair").and_then(|_| hair.numbers(Domain::Primitive, name, width));
            let values =
                values.and_then(|values| values.ok_or_else(|| invalid!("attribute '{name}' must be per curve")));
            Ok(values.map_err(|error| error.within(param))?.into())
        };
        let lacks_default = settings.id_attribute == DEFAULT_IDS
            && !matches!(hair.numbers(Domain::Primitive, DEFAULT_IDS, 1), Ok(Some(_)));
        let has_tangents = settings.direction == DodgeDirection::TangentAttribute;
        ensure!(
            !has_tangents || !settings.tangent_attribute.is_empty(),
            "'tangent_attribute' is empty, and this direction needs it"
        );
        Ok(Self {
            group: read("group", &settings.group, 1)?,
            ids: read("id_attribute", if lacks_default { "" } else { &settings.id_attribute }, 1)?,
            dead_zones: read("dead_zone_attribute", &settings.dead_zone_attribute, 1)?,
            tangents: read("tangent_attribute", if has_tangents { &settings.tangent_attribute } else { "" }, 3)?,
            settings,
        })
    }

    /// With settings that differ only in what can be animated.
    pub fn with(&self, settings: DodgeSettings) -> Self {
        Self { settings, ..self.clone() }
    }

    pub fn is_in_group(&self, curve: usize) -> bool {
        self.group.get(curve) != Some(&0.0)
    }

    pub fn tangent(&self, curve: usize) -> Option<Vec3A> {
        self.tangents
            .get(3 * curve..3 * curve + 3)
            .map(|tangent| DVec3::from_slice(tangent).normalize_or_zero().as_vec3a())
    }

    pub fn of(&self, curve: usize) -> Manner {
        let id = self.ids.get(curve).copied().unwrap_or(curve as f64) + 0.0;
        let key = scrambled(id.to_bits() ^ scrambled(self.settings.seed as u64 + 1));
        let draw = |name: &str| {
            name.bytes().fold(key, |key, byte| scrambled(key ^ u64::from(byte))) as i64 as f64 / i64::MAX as f64
        };
        let manner = Manner::drawn(&self.settings, draw);
        let own = self.dead_zones.get(curve).filter(|&&points| points > 0.0);
        Manner {
            dead_zone: own.map_or(manner.dead_zone, |points| points.ceil() as usize),
            threshold: manner.threshold.max(0.01 * self.settings.threshold as f32),
            ..manner
        }
    }

    /// Whether any curve heeds a surface that it does not touch.
    pub fn repels(&self) -> bool {
        let most = self.extreme(1.0);
        most.repelled_within() > 0.0 || most.proximity_outer > 0.0
    }

    /// The most that any curve has of each number, or with -1 the least.
    pub fn extreme(&self, side: f64) -> Manner {
        Manner::drawn(&self.settings, |_| side)
    }
}

impl Manner {
    /// How far past the threshold a surface repels the hair, if it does.
    pub fn repelled_within(&self) -> f32 {
        if self.repulsion > 0.0 { self.falloff } else { 0.0 }
    }
}
