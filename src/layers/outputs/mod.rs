//! The geometry that a layer gives out: its pieces, and guides to draw.

mod guides;
mod pieces;

use super::Layer;
use super::body::{Body, Kind};
use super::state::State;
use crate::error::{Result, ensure, invalid, suggestion};
use crate::geometry::{Attribute, Domain, Geometry};

/// A layer at one moment.
struct View<'a> {
    body: &'a Body,
    state: &'a State,
}

type Make = fn(&View) -> Result<Geometry>;

/// Each output's name, and the only kind of layer that has it.
const OUTPUTS: [(&str, Option<Kind>, Make); 11] = [
    ("solid", None, |view| view.solid()),
    ("surface", None, |view| view.surface()),
    ("enclosure", None, |view| view.enclosure(|_| true)),
    ("strain", None, |view| if view.body.kind == Kind::Cloth { view.segments() } else { view.strain() }),
    ("attachments", None, |view| view.attachments()),
    ("fibres", Some(Kind::Muscle), |view| view.fibres()),
    ("ends", Some(Kind::Muscle), |view| view.ends()),
    ("flex_lines", Some(Kind::Muscle), |view| view.flex_lines()),
    ("tissue_solid", Some(Kind::Tissue), |view| Ok(view.tets(|site| !view.body.tissue[site].is_core))),
    ("core_solid", Some(Kind::Tissue), |view| Ok(view.tets(|site| view.body.tissue[site].is_core))),
    ("core_surface", Some(Kind::Tissue), |view| view.enclosure(|site| view.body.tissue[site].is_core)),
];

impl Layer {
    /// One of its outputs, as it is now.
    pub fn geometry(&self, name: &str) -> Result<Geometry> {
        let (_, kind, make) = OUTPUTS.iter().find(|(known, ..)| *known == name).ok_or_else(|| {
            invalid!("a layer has no geometry '{name}'; {}", suggestion(name, OUTPUTS.iter().map(|(known, ..)| *known)))
        })?;
        let kind = kind.unwrap_or(self.body.kind);
        ensure!(kind == self.body.kind, "'{name}' belongs to a {} layer, and this is a {}", kind.name(), self.kind());
        ensure!(
            kind != Kind::Cloth || !matches!(name, "solid" | "enclosure"),
            "'{name}' belongs to a layer of tetrahedra, and this is a cloth"
        );
        let state = self.state.lock().clone();
        make(&View { body: &self.body, state: &state })
    }
}

impl View<'_> {
    /// Names the muscle of each primitive, in a layer of muscles.
    fn with_muscles(&self, mut geometry: Geometry, muscles: impl IntoIterator<Item = u32>) -> Result<Geometry> {
        if self.body.kind == Kind::Muscle {
            let names = Attribute::labelled(&self.body.paint.input.parts.names, muscles);
            geometry.set_attribute(Domain::Primitive, "muscle_id", names)?;
        }
        Ok(geometry)
    }
}
