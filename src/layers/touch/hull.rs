//! How a layer's surface collides.

use crate::error::Result;
use crate::geometry::Sides;
use crate::layers::input::Input;
use crate::params::Field;

/// Lengths that are negative are not set.
pub(in crate::layers) struct Paints<'a> {
    pub thickness: Option<&'a Field>,
    pub outer_fatness: &'a Field,
    pub inner_fatness: f64,
    pub self_thickness: Option<&'a Field>,
    pub self_fatness: &'a Field,
    pub friction: &'a Field,
}

/// The [`Paints`] in the settings of a solid.
macro_rules! solid_paints {
    ($settings:expr, $thickness:expr) => {
        $crate::layers::touch::Paints {
            thickness: $thickness,
            outer_fatness: &$settings.outer_fatness,
            inner_fatness: $settings.inner_fatness,
            self_thickness: None,
            self_fatness: &$settings.self_fatness,
            friction: &$settings.friction,
        }
    };
}

pub(in crate::layers) use solid_paints;

/// Of one point.
#[derive(Clone, Copy, Default)]
pub(in crate::layers) struct Fatness {
    /// Against other surfaces, and against its own.
    pub outer: f32,
    pub own: f32,
    pub friction: f32,
}

#[derive(Default)]
pub(in crate::layers) struct Hull {
    /// One per point of the input.
    pub points: Vec<Fatness>,
    pub sides: Sides,
    /// Whether it collides with itself here. Flesh does so by other means.
    pub meets_itself: bool,
    /// Of a solid: how far apart two places can be at rest and still be its two sides.
    pub girth: f32,
    /// Per point, one that stands for all that are sewn to it, or nothing without stitches. Those do not collide.
    pub seams: Vec<u32>,
}

impl Hull {
    pub fn new(input: &Input, paints: &Paints, meets_itself: bool) -> Result<Self> {
        let Paints { thickness, outer_fatness, inner_fatness, self_fatness, self_thickness, friction } = *paints;
        let values = |field| input.point_values(field);
        let optional = |field: Option<_>| field.map_or_else(|| Ok(vec![-1.0; input.rest.points.len()]), values);
        let (thicknesses, outers, frictions) = (optional(thickness)?, values(outer_fatness)?, values(friction)?);
        let (self_thicknesses, self_fatnesses) = (optional(self_thickness)?, values(self_fatness)?);
        let first_set = |values: [f64; 3]| values.into_iter().find(|value| *value >= 0.0).unwrap_or(0.0);
        let fatness = |point: usize| {
            let outer = first_set([outers[point], 0.5 * thicknesses[point], 0.0]);
            let own = first_set([self_fatnesses[point], 0.5 * self_thicknesses[point], outer]);
            Fatness { outer: outer as f32, own: own as f32, friction: frictions[point] as f32 }
        };
        let thickest = thicknesses.iter().copied().fold(f64::MIN, f64::max);
        let sides = Sides::new(inner_fatness, thickest, true);
        Ok(Self {
            points: (0..outers.len()).map(fatness).collect(),
            sides,
            meets_itself,
            girth: 0.0,
            seams: Vec::new(),
        })
    }

    pub fn mean(&self, value: impl Fn(&Fatness) -> f32) -> f64 {
        self.points.iter().map(|point| f64::from(value(point))).sum::<f64>() / self.points.len().max(1) as f64
    }
}
