//! Carries values from the caller's surface, parts and solid to a layer's sites: its cells, or the skin's nodes.

use std::collections::BTreeMap;
use std::ops::Index;
use std::sync::Arc;

use super::input::Input;
use crate::error::Result;
use crate::geometry::{Attribute, Domain, Geometry, Groups, SurfacePoint};
use crate::params::Field;

/// One number per site, or one for all.
#[derive(Clone, Default)]
pub(super) struct Values(Vec<f64>);

impl FromIterator<f64> for Values {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

impl Index<usize> for Values {
    type Output = f64;
    #[inline]
    fn index(&self, site: usize) -> &f64 {
        &self.0[site.min(self.0.len() - 1)]
    }
}

impl Values {
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    pub fn at_least(self, least: f64) -> Self {
        Self(self.0.into_iter().map(|value| value.max(least)).collect())
    }

    /// These values, with `derived` in place of the negative ones.
    pub fn or(self, derived: f64) -> Self {
        Self(self.0.into_iter().map(|value| if value < 0.0 { derived } else { value }).collect())
    }
}

/// Tetrahedra that the caller gave, and those of their points and primitives that make up each site.
pub(super) struct Overlay {
    pub geometry: Arc<Geometry>,
    pub points: Groups,
    pub primitives: Groups,
}

pub(super) struct Paint {
    pub input: Input,
    /// Per site: the nearest place on the input's surface, and its part.
    pub places: Vec<SurfacePoint>,
    pub parts: Vec<u32>,
    pub overlay: Option<Overlay>,
}

impl Paint {
    /// A parameter at each site: the solid's attribute, else the surface's, else the part's value, else the whole's.
    pub fn values(&self, field: &Field) -> Result<Values> {
        let of_part = self.input.part_values(field)?;
        self.geometries().try_for_each(|geometry| geometry.check_paint(field))?;
        Ok(Values(match self.attribute(field.param.name(), 1)? {
            Some(painted) => painted.into_iter().map(|value| value * field.scale).collect(),
            None if field.per_part.is_empty() => vec![field.value],
            None => self.parts.iter().map(|&part| of_part[part as usize]).collect(),
        }))
    }

    pub fn all<const N: usize>(&self, fields: [&Field; N]) -> Result<[Values; N]> {
        let values = fields.into_iter().map(|field| self.values(field)).collect::<Result<Vec<_>>>()?;
        Ok(values.try_into().unwrap_or_else(|_| unreachable!("there is one for each field")))
    }

    fn geometries(&self) -> impl Iterator<Item = &Geometry> {
        [&self.input.geometry].into_iter().chain(self.overlay.as_ref().map(|overlay| &*overlay.geometry))
    }

    /// An attribute of `width` numbers at each site, if there is one. A point attribute wins over a primitive one.
    pub fn attribute(&self, name: &str, width: usize) -> Result<Option<Vec<f64>>> {
        if let Some(Overlay { geometry, points, primitives }) = &self.overlay {
            for (domain, members) in [(Domain::Point, points), (Domain::Primitive, primitives)] {
                let Some(values) = geometry.numbers(domain, name, width)? else { continue };
                // As offsets from the first, so that equal values come back to the bit.
                let mean = |members: &[u32], axis: usize| {
                    let value = |member: &u32| values[width * *member as usize + axis];
                    let first = members.first().map_or(values[axis], value);
                    first
                        + members.iter().map(|member| value(member) - first).sum::<f64>() / members.len().max(1) as f64
                };
                return Ok(Some(members.iter().flat_map(|own| (0..width).map(|axis| mean(own, axis))).collect()));
            }
        }
        let Input { geometry, rest, .. } = &self.input;
        let components = self.places.iter().flat_map(|place| (0..width).map(move |axis| (place, axis)));
        if let Some(values) = geometry.numbers(Domain::Point, name, width)? {
            let blend = |(place, axis): (&SurfacePoint, usize)| {
                let corners = rest.surface.triangles[place.triangle as usize];
                let [a, b, c] = corners.map(|corner| values[width * corner as usize + axis]);
                let blend = a + (b - a) * f64::from(place.weights[0]) + (c - a) * f64::from(place.weights[1]);
                blend.clamp(a.min(b).min(c), a.max(b).max(c))
            };
            return Ok(Some(components.map(blend).collect()));
        }
        let primitive = |place: &SurfacePoint| rest.surface.primitive_of_triangle[place.triangle as usize] as usize;
        let values = geometry.numbers(Domain::Primitive, name, width)?;
        Ok(values.map(|values| components.map(|(place, axis)| values[width * primitive(place) + axis]).collect()))
    }

    /// The name and width of each attribute of numbers, but for those that name parts.
    pub fn attribute_widths(&self) -> BTreeMap<&str, usize> {
        let widths = self.geometries().flat_map(Geometry::attributes).filter_map(|(_, name, values)| match values {
            Attribute::Numbers { width, .. } if !matches!(name, "muscle_id" | "name") => Some((name, *width)),
            _ => None,
        });
        widths.collect()
    }
}
