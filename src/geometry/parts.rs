//! A part's identity: `muscle_id`, else `name`, else its connected piece after welding.

use rustc_hash::FxHashMap;

use super::surface::position_key;
use super::{Attribute, DisjointSets, Domain, Geometry};
use crate::cancel::Polled;
use crate::error::{Result, invalid, suggestion};

#[derive(Clone)]
pub(crate) struct Parts {
    /// In order of first appearance. Connected pieces are called "0", "1" and so on.
    pub names: Vec<String>,
    pub of_primitive: Vec<u32>,
    /// The part of the first primitive that uses the point.
    pub of_point: Vec<u32>,
}

impl Parts {
    pub fn are_named(geometry: &Geometry) -> bool {
        geometry.attributes().any(|(_, name, _)| matches!(name, "muscle_id" | "name"))
    }

    /// Fails for a value per part whose part does not exist.
    pub fn check_names<'a>(&self, param: &str, parts: impl IntoIterator<Item = &'a String>) -> Result<()> {
        let Some(part) = parts.into_iter().find(|part| !self.names.contains(part)) else { return Ok(()) };
        let hint = suggestion(part, self.names.iter().map(String::as_str));
        Err(invalid!("'{param}' is set for '{part}', but no part has that name; {hint}"))
    }

    pub fn of(geometry: &Geometry) -> Result<Self> {
        let mut sources =
            ["muscle_id", "name"].into_iter().flat_map(|name| [(Domain::Primitive, name), (Domain::Point, name)]);
        let (names, of_primitive) =
            match sources.find_map(|(domain, name)| Some((domain, name, geometry.attribute(domain, name)?))) {
                None => connected_pieces(geometry),
                Some((domain, name, attribute)) => {
                    let elements = (0..geometry.primitive_count()).map(|primitive| match domain {
                        Domain::Primitive => primitive,
                        Domain::Point => geometry.corners(primitive).next().expect("no primitive is empty"),
                    });
                    attribute.classes(name, elements)?
                }
            };
        let part_of = |user: Option<u32>| user.map_or(0, |primitive| of_primitive[primitive as usize]);
        let of_point = geometry.first_users().into_iter().map(part_of).collect();
        Ok(Self { names, of_primitive, of_point })
    }
}

impl Attribute {
    /// The distinct values among some elements as text, in order of first appearance, and which each element has.
    pub(crate) fn classes(&self, name: &str, elements: impl Iterator<Item = usize>) -> Result<(Vec<String>, Vec<u32>)> {
        match self {
            Self::Text { labels, indices } => {
                Ok(number(elements.map(|element| labels[indices[element] as usize].as_str()), |label, _| {
                    label.to_owned()
                }))
            }
            Self::Numbers { width: 1, values } => {
                let keys = elements.map(|element| (values[element] + 0.0).to_bits());
                Ok(number(keys, |bits, _| f64::from_bits(bits).to_string()))
            }
            Self::Numbers { .. } => Err(invalid!("attribute '{name}' must hold text or one number per element")),
        }
    }
}

/// Numbers keys in order of first appearance, and names each number.
fn number<K: Copy + Eq + std::hash::Hash>(
    keys: impl Iterator<Item = K>,
    name: impl Fn(K, usize) -> String,
) -> (Vec<String>, Vec<u32>) {
    let (mut seen, mut names) = (FxHashMap::default(), Vec::new());
    let numbered = keys.map(|key| {
        *seen.entry(key).or_insert_with(|| {
            names.push(name(key, names.len()));
            names.len() as u32 - 1
        })
    });
    let numbers = numbered.polled().collect();
    (names, numbers)
}

fn connected_pieces(geometry: &Geometry) -> (Vec<String>, Vec<u32>) {
    let mut pieces = DisjointSets::new(geometry.primitive_count());
    let mut first_user = FxHashMap::default();
    for primitive in (0..geometry.primitive_count()).polled() {
        for point in geometry.corners(primitive) {
            let first = *first_user.entry(position_key(geometry.points()[point])).or_insert(primitive as u32);
            pieces.join(first, primitive as u32);
        }
    }
    number((0..geometry.primitive_count()).map(|primitive| pieces.find(primitive as u32)), |_, piece| piece.to_string())
}
