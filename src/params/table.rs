//! Every parameter, declared once. Validation, introspection, Python and the reference page read this.

use glam::DVec3;

use super::Params;
use super::declare::{Declared, Extra, Field, Names, Param, Table, Unit, ValueType, c_text, choices, parameters};
use crate::error::Result;

choices! {
    DeformMode { CaptureAndDeform = "capture_and_deform", Skin = "skin", Capture = "capture", Deform = "deform" }
    CaptureMethod {
        Auto = "auto", Barycentric = "barycentric", PerPoint = "per_point", ExistingWeights = "existing_weights"
    }
    DodgeDirection { NearestNormal = "nearest_normal", TangentAttribute = "tangent_attribute" }
    DeformedGeometry { Auto = "auto", HairCurves = "hair_curves", Arbitrary = "arbitrary_geometry" }
}

parameters! {
    "context" => ContextSettings {
        ["Context"]
        /// Threads that work on a call, the caller's included. 0 takes one per core; 1 starts none.
        threads: usize = [0.0] Unitless, 0.0, 1024.0, Fixed;
        /// The length of one scene unit.
        meters_per_unit: f64 = [1.0] Meters, 1e-6, 1e3, Fixed;
        /// The widest vector instructions to use: 512 allows AVX-512, 256 AVX2, and 128 SSE or NEON.
        max_vector_bits: usize = [512.0] Unitless, 128.0, 512.0, Fixed;
    }

    "collider" => ColliderSettings {
        ["Collision"]
        /// Twice outer_fatness and inner_fatness, where those are not set. Negative is not set.
        thickness: f64 = [-1.0] Length, -1.0, 1e9, Fixed;
        /// How far from the polygons the surface that is collided with and dodged lies. Negative takes half the
        /// thickness, or 0.
        outer_fatness: f64 = [-1.0] Length, -1.0, 1e9, Fixed;
        /// The depth from which what starts inside is brought out. 0 makes it double-sided. Negative takes half the
        /// thickness or, without one, any depth if the mesh is closed and 0 if it is open.
        inner_fatness: f64 = [-1.0] Length, -1.0, 1e9, Fixed;
    }

    "cloth" => ClothSettings {
        ["Material"]
        /// Mass per area. A curve is a ribbon as wide as it is thick.
        density: Field = [0.2] KilogramsPerSquareMeter, 1e-4, 1e5, Fixed;
        /// Of each segment's spring. That of a curve is scaled by its width over its length.
        segment_stiffness: Field = [1000.0] NewtonsPerMeter, 0.0, 1e12, Animated;
        /// The damping ratio of one segment: 0 rings on, 1 just stops overshooting.
        segment_viscosity: Field = [4.0] Unitless, 0.0, 100.0, Animated;
        /// The length at which a segment rests, over that in the reference pose.
        equilibrium: Field = [1.0] Unitless, 0.0, 10.0, Animated;
        /// The least length of a segment, over that in the reference pose. 0 is no limit.
        compression: Field = [0.8] Unitless, 0.0, 1.0, Animated;
        /// The greatest length likewise, from 1 up. 0 is no limit.
        extension: Field = [1.05] Unitless, 0.0, 1e6, Animated;

        ["Bending"]
        /// Bending rigidity: about 1e-6 for silk, 1e-5 for cotton and 1e-3 for leather.
        bend_stiffness: Field = [1e-5] NewtonMeters, 0.0, 1e6, Animated;
        /// The damping ratio of one crease.
        bend_viscosity: Field = [4.0] Unitless, 0.0, 100.0, Animated;
        /// How far a crease can turn from its reference angle. 0 is rigid, and 180 is no limit.
        bend_limit: Field = [180.0] Degrees, 0.0, 180.0, Animated;
        /// 0 takes each crease's reference angle from the reference pose, and 1 makes it flat.
        flat_angle: Field = [0.0] Unitless, 0.0, 1.0, Fixed;
        /// Damping of swinging and flapping, which viscosity hardly reaches. Falling and spinning are not slowed.
        damping_ratio: Field = [0.5] Unitless, 0.0, 100.0, Animated;

        ["Pins and stitches"]
        /// Pull towards the goal: the start position, carried by the supports. 1 holds a point exactly, and 0.5 is a
        /// 5 Hz spring.
        pin: Field = [0.0] Unitless, 0.0, 1.0, Fixed;
        /// Points that have the same number above 0 are sewn together in the first half second.
        stitch: Field = [0.0] Unitless, 0.0, 1e15, Fixed;

        ["Air"]
        /// The drag coefficient of air on its faces. A flat plate has about 1.
        drag: Field = [0.0] Unitless, 0.0, 1e3, Animated;
        /// The velocity of the air. It presses with a drag coefficient of at least 1.
        wind: DVec3 = [0.0, 0.0, 0.0] MetersPerSecond, -1e3, 1e3, Animated;
        /// Scales the wind.
        wind_scale: Field = [1.0] Unitless, 0.0, 100.0, Animated;

        ["Collision"]
        /// Twice outer_fatness, where that is not set.
        thickness: Field = [0.004] Length, 0.0, 1e9, Fixed;
        /// How far from its polygons it collides, on both sides and past open edges. Negative takes half the thickness.
        outer_fatness: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// Twice self_fatness, where that is not set. Negative is not set.
        self_thickness: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// How far from its polygons it collides with itself, and at most half the height of the triangles there.
        /// Negative takes half the self_thickness, or outer_fatness.
        self_fatness: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// Coulomb friction on colliders. Between two layers their mean applies.
        friction: Field = [0.4] Unitless, 0.0, 100.0, Fixed;
        /// Whether it collides with itself.
        self_collision: bool = [1.0] Unitless, 0.0, 1.0, Fixed;

        ["Solver"]
        /// Multiplies the substeps that Sinew picks.
        quality: f64 = [1.0] Unitless, 0.1, 100.0, Animated;
    }

    "soft_body" => SoftBodySettings {
        ["Material"]
        /// Resistance to stretching.
        young_modulus: Field = [1e5] Pascals, 1.0, 1e10, Animated;
        /// How much stretching thins the body. Near 0.5 it keeps its volume, and takes more substeps.
        poisson_ratio: Field = [0.45] Unitless, 0.0, 0.499, Animated;
        /// Mass per volume.
        density: Field = [1000.0] KilogramsPerCubicMeter, 0.1, 1e5, Fixed;
        /// Pull towards the goal: the rest position, carried by the supports. 1 holds a point exactly, and
        /// 0.5 is a 5 Hz spring.
        pin: Field = [0.0] Unitless, 0.0, 1.0, Fixed;
        /// Edge of the lattice that fills a surface. 0 derives it from the shape. Tetrahedra are used as given.
        element_size: f64 = [0.0] Length, 0.0, 1e9, Fixed;
        /// Damping of vibration: 0 rings on, 1 just stops overshooting. Falling and spinning are not slowed.
        damping_ratio: Field = [0.05] Unitless, 0.0, 100.0, Animated;

        ["Collision"]
        /// Twice outer_fatness and inner_fatness, where those are not set. Negative is not set.
        thickness: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// How far outside its surface it collides. Negative takes half the thickness, or 0.
        outer_fatness: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// The depth from which what starts inside it is brought out. 0 makes it double-sided. Negative takes half the
        /// thickness, or any depth.
        inner_fatness: f64 = [-1.0] Length, -1.0, 1e9, Fixed;
        /// How far outside its surface it collides with itself. Negative takes outer_fatness.
        self_fatness: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// Coulomb friction on colliders. Between two layers their mean applies.
        friction: Field = [0.3] Unitless, 0.0, 100.0, Fixed;
        /// Whether the surface collides with itself.
        self_collision: bool = [1.0] Unitless, 0.0, 1.0, Fixed;

        ["Solver"]
        /// Multiplies the substeps that Sinew picks.
        quality: f64 = [1.0] Unitless, 0.1, 100.0, Animated;
    }

    "muscle" => MuscleSettings {
        ["Material"]
        /// Shear modulus of the relaxed belly.
        shape_stiffness: Field = [8e3] Pascals, 1.0, 1e9, Animated;
        /// Bulk modulus. Each muscle as a whole also holds its volume.
        volume_stiffness: Field = [8e4] Pascals, 1.0, 1e10, Animated;
        /// Mass per volume.
        density: Field = [1060.0] KilogramsPerCubicMeter, 0.1, 1e5, Fixed;
        /// Damping of jiggle against the bones.
        damping_ratio: Field = [0.2] Unitless, 0.0, 100.0, Animated;
        /// From 0 for belly to 1 for tendon, which does not pull. Negative finds tendon where the muscle narrows.
        tendon: Field = [-1.0] Unitless, -1.0, 1.0, Fixed;
        /// The shear modulus of tendon over that of the belly.
        tendon_stiffening: Field = [3.0] Unitless, 0.01, 1e3, Animated;

        ["Flex"]
        /// Activation of the fibres, from relaxed to fully tense.
        muscletension: Field = [0.0] Unitless, 0.0, 1.0, Animated;
        /// Pull of the fibres at full tension.
        fiberstiffness: Field = [4e4] Pascals, 0.0, 1e9, Animated;
        /// Multiplies volume_stiffness at full tension.
        fibervolumescale: Field = [1.0] Unitless, 0.01, 100.0, Animated;
        /// The volume at full tension over that at rest.
        flex_volume: Field = [1.0] Unitless, 0.5, 2.0, Animated;
        /// Scales the tension from a muscle's flex line. The greater of that and muscletension applies.
        auto_flex: Field = [1.0] Unitless, 0.0, 4.0, Animated;
        /// The share of its length that a flex line loses at full tension. 0 tenses a muscle enough to take up its
        /// slack.
        flex_shortening: Field = [0.0] Unitless, 0.0, 1.0, Animated;
        /// Curves that ride on the bones. Each drives the muscles that its name matches or, without a name, the
        /// nearest. Other muscles get a line between their ends.
        flex_lines: Extra = [] Unitless, 0.0, 0.0, Fixed;

        ["Ends"]
        /// Hold of the ends on their bones. From 1e8 up they are pinned, and below that they are on springs.
        end_stiffness: Field = [1e9] Pascals, 0.0, 1e10, Fixed;
        /// Damping of those springs.
        end_damping_ratio: Field = [0.5] Unitless, 0.0, 100.0, Animated;
        /// How far an end looks for its bone. Negative derives it from the muscles' size.
        end_reach: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// Scales end_stiffness, and marks the ends where it is above 0. Negative finds them.
        end_mask: Field = [-1.0] Unitless, -1.0, 1.0, Fixed;
        /// The bones that ends may take, the muscles that get ends, or both. Empty allows all.
        end_include: Names = [] Unitless, 0.0, 0.0, Fixed;
        /// The bones and muscles to leave out of that.
        end_exclude: Names = [] Unitless, 0.0, 0.0, Fixed;

        ["On bones"]
        /// Springs that keep a muscle at its height over a bone while it slides.
        bone_stiffness: Field = [4e3] Pascals, 0.0, 1e10, Animated;
        /// Damping of those springs.
        bone_damping_ratio: Field = [0.0] Unitless, 0.0, 100.0, Animated;
        /// The widest gap that they span. Negative derives it from the muscles' size.
        bone_reach: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// Scales bone_stiffness.
        bone_mask: Field = [1.0] Unitless, 0.0, 1.0, Fixed;
        /// The bones to slide on, the muscles that slide, or both. Empty allows all.
        bone_include: Names = [] Unitless, 0.0, 0.0, Fixed;
        /// The bones and muscles to leave out of that.
        bone_exclude: Names = [] Unitless, 0.0, 0.0, Fixed;
        /// The share of the way to its nearest place on the bone that such a spring moves in 1/24 s. 0 sticks.
        slide_rate: Field = [1.0] Unitless, 0.0, 1.0, Animated;
        /// How far it can slide. Negative derives it from the muscles' size.
        slide_distance: Field = [-1.0] Length, -1.0, 1e9, Animated;

        ["On muscles"]
        /// Springs between neighbouring muscles.
        muscle_stiffness: Field = [2e3] Pascals, 0.0, 1e10, Animated;
        /// Damping of those springs.
        muscle_damping_ratio: Field = [0.1] Unitless, 0.0, 100.0, Animated;
        /// The widest gap that they span. Negative derives it from the muscles' size.
        muscle_reach: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// Scales muscle_stiffness. The lower of two neighbours applies.
        muscle_mask: Field = [1.0] Unitless, 0.0, 1.0, Fixed;
        /// The only muscles that are tied to each other. Empty allows all.
        muscle_include: Names = [] Unitless, 0.0, 0.0, Fixed;
        /// The muscles to leave out of that.
        muscle_exclude: Names = [] Unitless, 0.0, 0.0, Fixed;

        ["Glue"]
        /// Hold of glued muscles on each other. From 1e8 up they are welded, and below that they are on springs.
        glue_stiffness: Field = [1e9] Pascals, 0.0, 1e10, Fixed;
        /// Damping of those springs.
        glue_damping_ratio: Field = [0.5] Unitless, 0.0, 100.0, Animated;
        /// The widest gap that glue spans. Negative derives it from the muscles' size.
        glue_reach: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// Scales glue_stiffness, and marks glue where it is above 0. Negative glues an end that stops short of any
        /// bone to the muscle that it touches.
        glue_mask: Field = [-1.0] Unitless, -1.0, 1.0, Fixed;
        /// The only muscles that are glued to each other. Empty allows all.
        glue_include: Names = [] Unitless, 0.0, 0.0, Fixed;
        /// The muscles to leave out of that.
        glue_exclude: Names = [] Unitless, 0.0, 0.0, Fixed;

        ["Collision"]
        /// Twice outer_fatness and inner_fatness, where those are not set. Negative is not set.
        thickness: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// How far outside its surface it collides. Negative takes half the thickness, or 0.
        outer_fatness: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// The depth from which what starts inside it is brought out. 0 makes it double-sided. Negative takes half the
        /// thickness, or any depth.
        inner_fatness: f64 = [-1.0] Length, -1.0, 1e9, Fixed;
        /// How far outside its surface it collides with itself. Negative takes outer_fatness.
        self_fatness: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// Coulomb friction on colliders. Between two layers their mean applies.
        friction: Field = [0.3] Unitless, 0.0, 100.0, Fixed;
        /// Whether muscles collide with each other.
        self_collision: bool = [1.0] Unitless, 0.0, 1.0, Fixed;
        /// Whether muscles collide with the bones, attached to them or not.
        bone_collision: bool = [1.0] Unitless, 0.0, 1.0, Fixed;

        ["Solver"]
        /// Edge of the lattice that fills each muscle. 0 derives it from their mean thickness.
        element_size: f64 = [0.0] Length, 0.0, 1e9, Fixed;
        /// Tetrahedra to use in place of the lattice. Their attributes override the surface's.
        solid: Extra = [] Unitless, 0.0, 0.0, Fixed;
        /// Multiplies the substeps that Sinew picks.
        quality: f64 = [1.0] Unitless, 0.1, 100.0, Animated;
    }

    "tissue" => TissueSettings {
        ["Material"]
        /// Shear modulus.
        shape_stiffness: Field = [4e3] Pascals, 1.0, 1e9, Animated;
        /// Bulk modulus.
        volume_stiffness: Field = [3e4] Pascals, 1.0, 1e10, Animated;
        /// Mass per volume.
        density: Field = [950.0] KilogramsPerCubicMeter, 0.1, 1e5, Fixed;
        /// Damping of jiggle against the supports.
        damping_ratio: Field = [0.2] Unitless, 0.0, 100.0, Animated;
        /// Depth of the tissue over the core. Negative reaches down to the anatomy, or half way to the body's middle.
        thickness: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// A closed mesh around the core, in place of thickness.
        core_surface: Extra = [] Unitless, 0.0, 0.0, Fixed;
        /// Curves, such as a skeleton. The core is firm along them, and looser towards the body's surface.
        core_falloff: Extra = [] Unitless, 0.0, 0.0, Fixed;

        ["Attachment"]
        /// Hold of the core on the supports. Core that lies within a muscle or bone is pinned to it, unless there is
        /// a core_falloff.
        core_stiffness: Field = [1e5] Pascals, 0.0, 1e10, Animated;
        /// Damping of those springs.
        core_damping_ratio: Field = [0.1] Unitless, 0.0, 100.0, Animated;
        /// Hold of the tissue solid on the core's surface. From 1e8 up they are one, and below that on springs.
        solid_stiffness: Field = [1e9] Pascals, 0.0, 1e10, Fixed;
        /// Damping of those springs.
        solid_damping_ratio: Field = [0.5] Unitless, 0.0, 100.0, Animated;
        /// Springs that keep the surface at its height over the supports while it slides. Lower is flabbier.
        surface_stiffness: Field = [9e3] Pascals, 0.0, 1e10, Animated;
        /// Damping of those springs.
        surface_damping_ratio: Field = [0.0] Unitless, 0.0, 100.0, Animated;
        /// The share of the way to its nearest place on the support that such a spring moves in 1/24 s. 0 sticks.
        slide_rate: Field = [1.0] Unitless, 0.0, 1.0, Animated;
        /// How far the surface can slide. Negative derives it from the body's size.
        slide_distance: Field = [-1.0] Length, -1.0, 1e9, Animated;

        ["Rest shape"]
        /// Scales the core's rest shape. Below 1 it pulls the tissue inwards, which brings out the muscles.
        core_rest_scale: Field = [1.0] Unitless, 0.5, 2.0, Animated;
        /// Scales the core's rest volume further.
        core_volume_scale: Field = [1.0] Unitless, 0.2, 5.0, Animated;
        /// Scales the tissue solid's rest shape.
        rest_scale: Field = [1.0] Unitless, 0.5, 2.0, Animated;
        /// Scales the tissue solid's rest volume further.
        volume_scale: Field = [1.0] Unitless, 0.2, 5.0, Animated;
        /// Scales rest lengths along the surface. Below 1 it tightens, and above 1 it goes slack and buckles.
        surface_rest_scale: Field = [1.0] Unitless, 0.5, 2.0, Animated;

        ["Collision"]
        /// How far outside its surface it collides. Negative takes 0.
        outer_fatness: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// The depth from which what starts inside it is brought out. 0 makes it double-sided. Negative takes any
        /// depth.
        inner_fatness: f64 = [-1.0] Length, -1.0, 1e9, Fixed;
        /// How far outside its surface it collides with itself. Negative takes outer_fatness.
        self_fatness: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// Coulomb friction on colliders. Between two layers their mean applies.
        friction: Field = [0.3] Unitless, 0.0, 100.0, Fixed;
        /// Whether the surface collides with itself.
        self_collision: bool = [1.0] Unitless, 0.0, 1.0, Fixed;

        ["Solver"]
        /// Edge of the lattice that fills the body. 0 derives it from the body's mean thickness.
        element_size: f64 = [0.0] Length, 0.0, 1e9, Fixed;
        /// Tetrahedra to use in place of the lattice. Their attributes override the surface's.
        solid: Extra = [] Unitless, 0.0, 0.0, Fixed;
        /// Multiplies the substeps that Sinew picks.
        quality: f64 = [1.0] Unitless, 0.1, 100.0, Animated;
    }

    "skin" => SkinSettings {
        ["Material"]
        /// Shear modulus of the solid under the surface.
        shape_stiffness: Field = [2e3] Pascals, 1.0, 1e9, Animated;
        /// Bulk modulus of the solid under the surface.
        volume_stiffness: Field = [1e4] Pascals, 1.0, 1e10, Animated;
        /// Young's modulus along the surface.
        stretch_stiffness: Field = [2e4] Pascals, 0.0, 1e9, Animated;
        /// Mass per volume.
        density: Field = [1100.0] KilogramsPerCubicMeter, 0.1, 1e5, Fixed;
        /// Damping of jiggle against the supports.
        damping_ratio: Field = [0.3] Unitless, 0.0, 100.0, Animated;
        /// Depth of the solid, and at least a fiftieth of an element. It thins where the surface curves too tightly to hold it.
        thickness: Field = [0.002] Length, 1e-9, 1e9, Fixed;

        ["Attachment"]
        /// Springs that keep the solid's underside on the support while it slides. Lower is looser, and wrinkles.
        solid_stiffness: Field = [1250.0] Pascals, 0.0, 1e10, Animated;
        /// Damping of those springs.
        solid_damping_ratio: Field = [0.0] Unitless, 0.0, 100.0, Animated;
        /// Springs that keep the surface on the support while it slides. Higher presses it into crevices.
        surface_stiffness: Field = [1250.0] Pascals, 0.0, 1e10, Animated;
        /// Damping of those springs.
        surface_damping_ratio: Field = [0.0] Unitless, 0.0, 100.0, Animated;
        /// Pull back to its own place on the support, per area and distance slid. Lower slides further.
        slide_stiffness: Field = [2e5] PascalsPerMeter, 0.0, 1e12, Animated;
        /// The share of the way to its nearest place on the support that a spring moves in 1/24 s. 0 sticks.
        slide_rate: Field = [1.0] Unitless, 0.0, 1.0, Animated;
        /// How far the surface can slide. Negative derives it from the body's size.
        slide_distance: Field = [-1.0] Length, -1.0, 1e9, Animated;

        ["Rest shape"]
        /// Scales the solid's rest shape.
        rest_scale: Field = [1.0] Unitless, 0.5, 2.0, Animated;
        /// Scales the solid's rest volume further.
        volume_scale: Field = [1.0] Unitless, 0.2, 5.0, Animated;
        /// Scales rest lengths along the surface. Below 1 it tightens, and above 1 it wrinkles.
        surface_rest_scale: Field = [1.0] Unitless, 0.5, 2.0, Animated;

        ["Collision"]
        /// How far outside its surface it collides. Negative takes 0.
        outer_fatness: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// The depth from which what starts inside it is brought out. 0 makes it double-sided. Negative takes any
        /// depth.
        inner_fatness: f64 = [-1.0] Length, -1.0, 1e9, Fixed;
        /// How far outside its surface it collides with itself. Negative takes outer_fatness.
        self_fatness: Field = [-1.0] Length, -1.0, 1e9, Fixed;
        /// Coulomb friction on colliders. Between two layers their mean applies.
        friction: Field = [0.3] Unitless, 0.0, 100.0, Fixed;
        /// Whether the surface collides with itself.
        self_collision: bool = [1.0] Unitless, 0.0, 1.0, Fixed;

        ["Solver"]
        /// Spacing of the evenly resampled surface. 0 derives it from the body's mean thickness.
        element_size: f64 = [0.0] Length, 0.0, 1e9, Fixed;
        /// This layer's solid, with its points or attributes edited. Its attributes override the surface's.
        solid: Extra = [] Unitless, 0.0, 0.0, Fixed;
        /// Multiplies the substeps that Sinew picks.
        quality: f64 = [1.0] Unitless, 0.1, 100.0, Animated;
    }

    "simulation" => SimulationSettings {
        ["Forces"]
        /// Acceleration of free fall.
        gravity: DVec3 = [0.0, -9.81, 0.0] MetersPerSecondSquared, -1e4, 1e4, Fixed;
    }

    "timeline" => TimelineSettings {
        ["Time"]
        /// The frame that the simulation starts at. Earlier frames are the same.
        start_frame: f64 = [1.0] Unitless, -1e9, 1e9, Fixed;
        /// The shot's frame rate.
        frames_per_second: f64 = [24.0] Unitless, 0.001, 1e5, Fixed;
        /// The memory for states to go back to. Past it they are thinned out, down to the start and the current one.
        cache_megabytes: f64 = [1024.0] Unitless, 0.0, 1e9, Fixed;
    }

    "guide_deform" => GuideDeformSettings {
        ["Capture"]
        /// capture_and_deform goes by the guides, or by the skin if there are none. skin goes by the skin alone. capture
        /// finds the weights and moves nothing. deform takes them from the attributes, whatever the method.
        mode: DeformMode = "capture_and_deform" Unitless, 0.0, 0.0, Fixed;
        /// barycentric takes the three guides around a root. per_point takes those near each point. existing_weights
        /// reads the attributes guides and weights. auto is barycentric for hair, and per_point for the rest.
        method: CaptureMethod = "auto" Unitless, 0.0, 0.0, Fixed;
        /// hair_curves keep their roots on the skin. auto takes curves for hair, and the rest for arbitrary_geometry.
        geometry_to_deform: DeformedGeometry = "auto" Unitless, 0.0, 0.0, Fixed;

        ["Barycentric"]
        /// Keeps only the guides of the clump with the most weight. Without a clump attribute, a curve drops the guides
        /// across a parting, unless its weights were given.
        split_clumps: bool = [1.0] Unitless, 0.0, 1.0, Fixed;
        /// The attribute of the guides that names their clumps. The default may be missing.
        clump_attribute: String = "clumpid" Unitless, 0.0, 0.0, Fixed;
        /// Keeps only the guide with the most weight.
        pick_single_best_guide: bool = [0.0] Unitless, 0.0, 1.0, Fixed;
        /// Each pass adds one guide root to each triangle of the skin. Guides that are left over go unused.
        maximum_split_passes: usize = [1000.0] Unitless, 1.0, 1e6, Fixed;
        /// The most passes that even out the triangles between guide roots.
        edge_flip_passes: usize = [1000.0] Unitless, 0.0, 1e6, Fixed;

        ["Per point"]
        /// How far a guide reaches: in space for per_point, and along the skin for barycentric. Negative derives it,
        /// from guide_coverage or from the guides' spacing and length.
        radius: f64 = [-1.0] Length, -1.0, 1e9, Fixed;
        /// An attribute of the guides, per curve or per point, that gives each its own radius.
        guide_radius_attribute: String = "" Unitless, 0.0, 0.0, Fixed;
        /// How many guides per_point looks for.
        guide_coverage: usize = [4.0] Unitless, 1.0, 32.0, Fixed;
        /// The most segments of one guide that capture a point in per_point. 0 is no limit.
        segments_per_guide: usize = [1.0] Unitless, 0.0, 64.0, Fixed;
        /// How often per_point widens a given radius for a point that has too few guides. 0 never does.
        expansion_iterations: usize = [4.0] Unitless, 0.0, 100.0, Fixed;
        /// What each of those multiplies the radius by.
        expansion_factor: f64 = [2.0] Unitless, 1.0, 100.0, Fixed;

        ["Pieces and attributes"]
        /// Moves each piece by the rigid transform that best fits its soft deformation.
        rigidly_transform_pieces: bool = [0.0] Unitless, 0.0, 1.0, Fixed;
        /// The point or primitive attribute that names the pieces. Without one, a piece is what is connected.
        piece_attribute: String = "" Unitless, 0.0, 0.0, Fixed;
        /// Attributes to transform as positions.
        transform_points: Names = [] Unitless, 0.0, 0.0, Fixed;
        /// Attributes to transform as vectors, which turn and stretch.
        transform_vectors: Names = [] Unitless, 0.0, 0.0, Fixed;
        /// Attributes to transform as normals, which stay square to what stretches, and keep their length.
        transform_normals: Names = [] Unitless, 0.0, 0.0, Fixed;
        /// Attributes to transform as quaternions: x, y, z and then the real part.
        transform_quaternions: Names = [] Unitless, 0.0, 0.0, Fixed;
    }

    "dodge" => DodgeSettings {
        ["Input"]
        /// A number attribute per curve. Curves with 0 in it are left alone.
        group: String = "" Unitless, 0.0, 0.0, Fixed;
        /// The collider's text attribute per primitive that the two matches are held against.
        collider_attribute: String = "name" Unitless, 0.0, 0.0, Fixed;
        /// A regular expression for the whole names of the sections that hair collides with. Empty is none.
        collision_match: String = ".*" Unitless, 0.0, 0.0, Fixed;
        /// Likewise for those that act by repulsion and proximity.
        repulsion_match: String = ".*" Unitless, 0.0, 0.0, Fixed;
        /// How often the collider's curved edges may be halved to round it. Its points and sharp corners stay.
        refinement: usize = [0.0] Unitless, 0.0, 6.0, Fixed;

        ["Search"]
        /// The side that hair turns to: away from the collider, or along its own tangent.
        direction: DodgeDirection = "nearest_normal" Unitless, 0.0, 0.0, Fixed;
        /// The vector attribute per curve that holds those tangents.
        tangent_attribute: String = "tangent" Unitless, 0.0, 0.0, Fixed;
        /// Points from the root that never move.
        dead_zone: usize = [1.0] Unitless, 1.0, 1e6, Fixed;
        /// A number attribute per curve that replaces dead_zone where it is above 0.
        dead_zone_attribute: String = "" Unitless, 0.0, 0.0, Fixed;
        /// The most steps that a segment takes in one direction.
        iteration_limit: usize = [100.0] Unitless, 1.0, 1e5, Fixed;
        /// The most finer tries within the last step, which make hair just touch and move smoothly.
        substeps: usize = [10.0] Unitless, 0.0, 100.0, Fixed;
        /// Whether a frame starts from the bends of the frame before it.
        temporal: bool = [0.0] Unitless, 0.0, 1.0, Fixed;
        /// Whether each call keeps what it saw and did, as geometry.
        debug_output: bool = [0.0] Unitless, 0.0, 1.0, Fixed;

        ["Bending"]
        /// How far segments stay from the collider, besides its outer_fatness.
        threshold: f64 = [0.002] Length, 1e-9, 1e9, Animated;
        /// Past a bend, 1 carries on in the bent direction and 0 heads back to the input.
        projection: f64 = [0.5] Unitless, 0.0, 1.0, Animated;
        /// How much hair turns away before it touches. At 1 it leans away at the threshold.
        repulsion: f64 = [0.0] Unitless, 0.0, 1.0, Animated;
        /// How far past the threshold repulsion reaches.
        falloff: f64 = [0.01] Length, 0.0, 1e9, Animated;
        /// Spreads a bend towards the root: 0 not at all, 0.5 like a stiff rod, 1 as a straight line.
        lead_in: f64 = [0.4] Unitless, 0.0, 1.0, Animated;
        /// The turn of one step. Smaller finds narrower gaps, and takes longer.
        step_angle: f64 = [10.0] Degrees, 0.01, 90.0, Animated;
        /// How far each step also shifts a segment aside, by at most its length in all.
        step_distance: f64 = [0.0] Length, 0.0, 1e9, Animated;
        /// The share of its length that a segment also loses in each step.
        step_shrink: f64 = [0.0] Unitless, 0.0, 0.5, Animated;
        /// How much of the length that steps take from a segment is given back, by pushing its tip aside.
        decompression: f64 = [1.0] Unitless, 0.0, 1.0, Animated;
        /// How much of the length that steps add to a segment is taken back, by pulling its tip in.
        retraction: f64 = [1.0] Unitless, 0.0, 1.0, Animated;

        ["Roots and skin"]
        /// A curve whose root is nearer to the collider than this is turned away as a whole.
        proximity_outer: f64 = [0.0] Length, 0.0, 1e9, Animated;
        /// The distance of the root at which that is at its fullest.
        proximity_inner: f64 = [0.0] Length, 0.0, 1e9, Animated;
        /// 1 keeps bent hair out of the skin, 0.5 lets it sink by one segment, and 0 ignores the skin.
        skin_avoidance: f64 = [1.0] Unitless, 0.0, 1.0, Animated;
        /// 1 turns hair towards the skin, whatever the direction.
        skin_affinity: f64 = [0.0] Unitless, 0.0, 1.0, Animated;

        ["Over time"]
        /// In temporal mode, the share of a bend that is released each frame. 1 keeps no history.
        response: f64 = [0.5] Unitless, 0.0, 1.0, Animated;
        /// In temporal mode, 1 carries bends along with the input. Less lets all hair lag behind it.
        compensation: f64 = [1.0] Unitless, 0.0, 1.0, Animated;

        ["Variation"]
        /// Another seed gives each curve other variations.
        seed: usize = [0.0] Unitless, 0.0, 4e9, Fixed;
        /// A number attribute per curve that its variations go by. Without the default one, they go by its index.
        id_attribute: String = "id" Unitless, 0.0, 0.0, Fixed;
        /// The most that a curve's dead_zone differs by.
        dead_zone_variation: usize = [0.0] Unitless, 0.0, 1e6, Fixed;
        /// The most that a curve's threshold differs by.
        threshold_variation: f64 = [0.0] Length, 0.0, 1e9, Animated;
        /// The most that a curve's projection differs by.
        projection_variation: f64 = [0.0] Unitless, 0.0, 1.0, Animated;
        /// The most that a curve's repulsion differs by.
        repulsion_variation: f64 = [0.0] Unitless, 0.0, 1.0, Animated;
        /// The most that a curve's falloff differs by.
        falloff_variation: f64 = [0.0] Length, 0.0, 1e9, Animated;
        /// The most that a curve's lead_in differs by.
        lead_in_variation: f64 = [0.0] Unitless, 0.0, 1.0, Animated;
        /// The most that a curve's step_angle differs by.
        step_angle_variation: f64 = [0.0] Degrees, 0.0, 90.0, Animated;
        /// The most that a curve's step_distance differs by.
        step_distance_variation: f64 = [0.0] Length, 0.0, 1e9, Animated;
        /// The most that a curve's step_shrink differs by.
        step_shrink_variation: f64 = [0.0] Unitless, 0.0, 0.5, Animated;
        /// The most that a curve's decompression differs by.
        decompression_variation: f64 = [0.0] Unitless, 0.0, 1.0, Animated;
        /// The most that a curve's retraction differs by.
        retraction_variation: f64 = [0.0] Unitless, 0.0, 1.0, Animated;
        /// The most that a curve's proximity_outer differs by.
        proximity_outer_variation: f64 = [0.0] Length, 0.0, 1e9, Animated;
        /// The most that a curve's proximity_inner differs by.
        proximity_inner_variation: f64 = [0.0] Length, 0.0, 1e9, Animated;
        /// The most that a curve's skin_avoidance differs by.
        skin_avoidance_variation: f64 = [0.0] Unitless, 0.0, 1.0, Animated;
        /// The most that a curve's skin_affinity differs by.
        skin_affinity_variation: f64 = [0.0] Unitless, 0.0, 1.0, Animated;
        /// The most that a curve's response differs by.
        response_variation: f64 = [0.0] Unitless, 0.0, 1.0, Animated;
        /// The most that a curve's compensation differs by.
        compensation_variation: f64 = [0.0] Unitless, 0.0, 1.0, Animated;
    }
}
