//! Every parameter, declared once. Validation, introspection, Python and the reference page read this.

use glam::DVec3;

use super::Params;
use super::declare::{Declared, Field, Param, Table, Unit, c_text, parameters};
use crate::error::Result;

parameters! {
    "context" => ContextSettings {
        /// Threads that work on a call, the caller's included. 0 takes one per core; 1 starts none.
        threads: usize = [0.0] Unitless, 0.0, 1024.0, Fixed;
        /// The length of one scene unit.
        meters_per_unit: f64 = [1.0] Meters, 1e-6, 1e3, Fixed;
        /// The widest vector instructions to use: 512 allows AVX-512, 256 AVX2, and 128 SSE or NEON.
        max_vector_bits: usize = [512.0] Unitless, 128.0, 512.0, Fixed;
    }

    "collider" => ColliderSettings {
        /// How far from the polygons the surface that is collided with and dodged lies.
        outer_fatness: f64 = [0.0] Length, 0.0, 1e9, Fixed;
    }

    "soft_body" => SoftBodySettings {
        /// Resistance to stretching.
        young_modulus: Field = [1e5] Pascals, 1.0, 1e10, Fixed;
        /// How much stretching thins the body. Near 0.5 it keeps its volume, and takes more substeps.
        poisson_ratio: Field = [0.45] Unitless, 0.0, 0.499, Fixed;
        /// Mass per volume.
        density: Field = [1000.0] KilogramsPerCubicMeter, 0.1, 1e5, Fixed;
        /// Pull towards the goal: the rest position, carried by the supports. 1 holds a point exactly, and
        /// 0.5 is a 5 Hz spring.
        pin: Field = [0.0] Unitless, 0.0, 1.0, Fixed;
        /// Edge of the lattice that fills a surface. 0 derives it from the shape. Tetrahedra are used as given.
        element_size: f64 = [0.0] Length, 0.0, 1e9, Fixed;
        /// Damping of vibration: 0 rings on, 1 just stops overshooting. Falling and spinning are not slowed.
        damping_ratio: f64 = [0.05] Unitless, 0.0, 100.0, Animated;
        /// Multiplies the substeps that Sinew picks.
        quality: f64 = [1.0] Unitless, 0.1, 100.0, Animated;
    }

    "muscle" => MuscleSettings {
        /// Shear modulus of the relaxed belly.
        shape_stiffness: Field = [8e3] Pascals, 1.0, 1e9, Fixed;
        /// Bulk modulus. Each muscle as a whole also holds its volume.
        volume_stiffness: Field = [8e4] Pascals, 1.0, 1e10, Fixed;
        /// Mass per volume.
        density: Field = [1060.0] KilogramsPerCubicMeter, 0.1, 1e5, Fixed;
        /// Pull of the fibres at full tension.
        fiberstiffness: Field = [2.4e4] Pascals, 0.0, 1e9, Fixed;
        /// Activation of the fibres, from relaxed to fully tense.
        muscletension: Field = [0.0] Unitless, 0.0, 1.0, Animated;
        /// Scales the tension that takes up a muscle's slack as its ends approach. The greater of that and
        /// muscletension applies.
        auto_flex: Field = [1.0] Unitless, 0.0, 4.0, Animated;
        /// Edge of the lattice that fills each muscle. 0 derives it from their mean thickness.
        element_size: f64 = [0.0] Length, 0.0, 1e9, Fixed;
        /// Damping of jiggle against the bones.
        damping_ratio: f64 = [0.2] Unitless, 0.0, 100.0, Animated;
        /// Multiplies the substeps that Sinew picks.
        quality: f64 = [1.0] Unitless, 0.1, 100.0, Animated;
    }

    "tissue" => TissueSettings {
        /// Shear modulus.
        shape_stiffness: Field = [4e3] Pascals, 1.0, 1e9, Fixed;
        /// Bulk modulus.
        volume_stiffness: Field = [3e4] Pascals, 1.0, 1e10, Fixed;
        /// Mass per volume.
        density: Field = [950.0] KilogramsPerCubicMeter, 0.1, 1e5, Fixed;
        /// Edge of the lattice that fills the body. 0 derives it from the body's mean thickness.
        element_size: f64 = [0.0] Length, 0.0, 1e9, Fixed;
        /// Damping of jiggle against the supports.
        damping_ratio: f64 = [0.2] Unitless, 0.0, 100.0, Animated;
        /// Multiplies the substeps that Sinew picks.
        quality: f64 = [1.0] Unitless, 0.1, 100.0, Animated;
    }

    "skin" => SkinSettings {
        /// Shear modulus of the solid under the surface.
        shape_stiffness: Field = [2e3] Pascals, 1.0, 1e9, Fixed;
        /// Bulk modulus of the solid under the surface.
        volume_stiffness: Field = [1e4] Pascals, 1.0, 1e10, Fixed;
        /// Young's modulus along the surface.
        stretch_stiffness: Field = [2e4] Pascals, 0.0, 1e9, Fixed;
        /// Pull back to its own place on the support, per area and distance slid. Lower slides further.
        slide_stiffness: Field = [2e5] PascalsPerMeter, 0.0, 1e12, Fixed;
        /// Mass per volume.
        density: Field = [1100.0] KilogramsPerCubicMeter, 0.1, 1e5, Fixed;
        /// Depth of the solid. It thins where the surface curves too tightly to hold it.
        thickness: Field = [0.002] Length, 1e-9, 1e9, Fixed;
        /// Spacing of the evenly resampled surface. 0 derives it from the body's mean thickness.
        element_size: f64 = [0.0] Length, 0.0, 1e9, Fixed;
        /// Damping of jiggle against the supports.
        damping_ratio: f64 = [0.3] Unitless, 0.0, 100.0, Animated;
        /// Multiplies the substeps that Sinew picks.
        quality: f64 = [1.0] Unitless, 0.1, 100.0, Animated;
    }

    "simulation" => SimulationSettings {
        /// Acceleration of free fall.
        gravity: DVec3 = [0.0, -9.81, 0.0] MetersPerSecondSquared, -1e4, 1e4, Fixed;
    }

    "dodge" => DodgeSettings {
        /// How far segments stay from the collider.
        threshold: f64 = [0.002] Length, 1e-9, 1e9, Fixed;
        /// Points from the root that never move.
        dead_zone: usize = [1.0] Unitless, 1.0, 1e6, Fixed;
        /// Past a bend, 1 carries on in the bent direction and 0 heads back to the input.
        projection: f64 = [0.5] Unitless, 0.0, 1.0, Fixed;
        /// The turn between two tries of a segment. Smaller finds narrower gaps, and takes longer.
        step_angle: f64 = [10.0] Degrees, 0.5, 90.0, Fixed;
        /// Whether a frame starts from the bends of the frame before it.
        temporal: bool = [0.0] Unitless, 0.0, 1.0, Fixed;
        /// In temporal mode, the share of a bend that is released each frame. 1 keeps no history.
        response: f64 = [0.5] Unitless, 0.0, 1.0, Fixed;
    }
}
