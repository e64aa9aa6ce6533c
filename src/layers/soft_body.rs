//! A plain elastic solid, from tetrahedra or from a surface to fill.

use glam::Vec3;

use super::body::{Body, Kind, Mesh};
use super::flesh::{Filling, Flesh, fill, model};
use super::input::Input;
use super::pins::{grips, pin};
use super::supports::Supports;
use super::touch::{Hull, solid_paints};
use super::tuning::{Elements, Material};
use crate::context::Context;
use crate::error::{Result, ensure};
use crate::geometry::{Geometry, Seams};
use crate::meshing::Cell;
use crate::params::{Params, SoftBodySettings};

const CELLS_ACROSS: f64 = 4.0;
/// In mean thicknesses. See [`Hull::girth`].
const GIRTH: f64 = 5.0;

pub(super) fn build(context: &Context, geometry: &Geometry, supports: Supports, params: &Params) -> Result<Body> {
    let settings = SoftBodySettings::read(params, context.meters_per_unit)?;
    let filling =
        Filling { has_parts: false, element_size: settings.element_size, cells_across: CELLS_ACROSS, solid: None };
    let Flesh { solid, paint, span, thickness } = filling.fill(context, Input::new(geometry, Seams::All)?)?;
    let (model, pins) =
        (model(&solid, &paint.values(&settings.density)?, |_| Vec3::ZERO), paint.input.point_values(&settings.pin)?);
    let mut body = Body::new(context, Kind::SoftBody, model, Mesh::Solid(Box::new(solid)), paint, span, supports);
    body.hull =
        Hull::new(&body.paint.input, &solid_paints!(settings, Some(&settings.thickness)), settings.self_collision)?;
    body.hull.girth = (GIRTH * thickness) as f32;
    pin(&mut body, &pins);
    ensure!(
        body.supports.0.is_empty() || !body.anchors.is_empty(),
        "'on' carries pinned points, but none is pinned; set 'pin'"
    );
    Ok(body)
}

pub(super) fn tune(body: &Body, params: &Params, meters_per_unit: f64) -> Result<Elements> {
    let (settings, paint) = (SoftBodySettings::read(params, meters_per_unit)?, &body.paint);
    let (young, poisson) = (paint.values(&settings.young_modulus)?, paint.values(&settings.poisson_ratio)?);
    let material = |(site, cell): (usize, &Cell)| {
        let shear = young[site] / (2.0 * (1.0 + poisson[site]));
        Material::new(shear, shear / (1.0 - 2.0 * poisson[site]), fill(cell))
    };
    Ok(Elements {
        materials: body.solid().cells.iter().enumerate().map(material).collect(),
        grips: grips(body),
        damping_ratios: paint.values(&settings.damping_ratio)?,
        quality: settings.quality,
        ..Elements::default()
    })
}
