//! Named values on points and primitives, and how they override a parameter.

use super::{Geometry, Parts};
use crate::error::{Result, ensure, invalid, suggestion};
use crate::params::Field;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Domain {
    Point,
    Primitive,
}

#[derive(Clone, Debug)]
pub enum Attribute {
    /// `width` numbers per element.
    Numbers { width: usize, values: Vec<f64> },
    /// An index into `labels` per element.
    Text { labels: Vec<String>, indices: Vec<i32> },
}

impl Geometry {
    pub fn set_attribute(&mut self, domain: Domain, name: &str, attribute: Attribute) -> Result<()> {
        let (expected, elements) = match domain {
            Domain::Point => (self.points().len(), "points"),
            Domain::Primitive => (self.primitive_count(), "primitives"),
        };
        let count = match &attribute {
            Attribute::Numbers { width, values } => {
                ensure!(
                    *width > 0 && values.len().is_multiple_of(*width),
                    "attribute '{name}' cannot have width {width}"
                );
                if let Some(bad) = values.iter().position(|value| !value.is_finite()) {
                    return Err(invalid!("attribute '{name}'[{}] is {}; it must be finite", bad / width, values[bad]));
                }
                values.len() / width
            }
            Attribute::Text { labels, indices } => {
                if let Some(bad) = indices.iter().position(|&index| index as usize >= labels.len()) {
                    return Err(invalid!(
                        "attribute '{name}'[{bad}] is label {}, but there are {}",
                        indices[bad],
                        labels.len()
                    ));
                }
                indices.len()
            }
        };
        ensure!(count == expected, "attribute '{name}' has {count} values, but there are {expected} {elements}");
        self.attributes.insert((domain, name.to_owned()), attribute);
        Ok(())
    }

    pub fn attribute(&self, domain: Domain, name: &str) -> Option<&Attribute> {
        self.attributes.get(&(domain, name.to_owned()))
    }

    /// A parameter's value at each point: a point attribute, else a primitive one, else the part's, else the whole's.
    pub(crate) fn paint(&self, field: &Field, parts: &Parts) -> Result<Vec<f64>> {
        let name = field.param.name();
        if let Some(part) = field.per_part.keys().find(|part| !parts.names.contains(part)) {
            let hint = suggestion(part, parts.names.iter().map(String::as_str));
            return Err(invalid!("'{name}' is set for '{part}', but no part has that name; {hint}"));
        }
        let of_part: Vec<f64> =
            parts.names.iter().map(|part| *field.per_part.get(part).unwrap_or(&field.value)).collect();
        let mut painted: Vec<f64> = parts.of_point.iter().map(|&part| of_part[part as usize]).collect();
        for domain in [Domain::Primitive, Domain::Point] {
            let Some(attribute) = self.attribute(domain, name) else { continue };
            let Attribute::Numbers { width: 1, values } = attribute else {
                return Err(invalid!("attribute '{name}' must hold one number per element"));
            };
            for (element, &value) in values.iter().enumerate() {
                field.param.check(value).map_err(|error| error.within(&format!("attribute element {element}")))?;
                match domain {
                    Domain::Point => painted[element] = value * field.scale,
                    Domain::Primitive => self.corners(element).for_each(|point| painted[point] = value * field.scale),
                }
            }
        }
        Ok(painted)
    }
}
