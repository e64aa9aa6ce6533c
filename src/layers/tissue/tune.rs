//! A tissue's animatable parameters.

use super::{CELLS_ACROSS, TissueCell};
use crate::error::Result;
use crate::layers::attachment::{Attachment, Bond, Role};
use crate::layers::body::Body;
use crate::layers::damping::flesh_frequency;
use crate::layers::flesh::fill;
use crate::layers::tuning::{Elements, Grip, Material, Tie};
use crate::meshing::Cell;
use crate::params::{Params, TissueSettings};

/// In default cells.
const SLIDE_DISTANCE: f64 = 4.0;
/// The surface's resistance to sinking towards the anatomy, in bulk moduli. It keeps muscles under a loose surface.
const PUSH: f32 = 3.0;
/// Its resistance to sliding, and its hold on an envelope in all directions, over that to lifting.
const ALONG: f32 = 0.22;
const ENVELOPE: f32 = 0.5;

pub(in crate::layers) fn tune(body: &Body, params: &Params, meters_per_unit: f64) -> Result<Elements> {
    let (settings, paint) = (TissueSettings::read(params, meters_per_unit)?, &body.paint);
    let [shear, bulk, core_scale, core_volume, rest_scale, volume_scale, surface_scale] = paint.all([
        &settings.shape_stiffness,
        &settings.volume_stiffness,
        &settings.core_rest_scale,
        &settings.core_volume_scale,
        &settings.rest_scale,
        &settings.volume_scale,
        &settings.surface_rest_scale,
    ])?;
    let material = |(site, (cell, own)): (usize, (&Cell, &TissueCell))| {
        let material = Material::of_moduli(shear[site], bulk[site], fill(cell));
        if own.is_core {
            return material.scaled(core_scale[site], core_volume[site]);
        }
        // Free and incompressible, a whole cell of surface then scales by just that much.
        let scale = surface_scale[site] as f32;
        let surface_tension =
            (own.membrane * if scale < 1.0 { scale.powi(-6) - 1.0 } else { 1.0 - scale.powi(6) }).clamp(-8.0, 8.0);
        Material { surface_tension, ..material.scaled(rest_scale[site], volume_scale[site]) }
    };
    let materials: Vec<_> = body.solid().cells.iter().zip(&body.tissue).enumerate().map(material).collect();

    let [core, core_damping, solid, solid_damping, surface, surface_damping, slide_rate] = paint.all([
        &settings.core_stiffness,
        &settings.core_damping_ratio,
        &settings.solid_stiffness,
        &settings.solid_damping_ratio,
        &settings.surface_stiffness,
        &settings.surface_damping_ratio,
        &settings.slide_rate,
    ])?;
    let range = paint.values(&settings.slide_distance)?.or(SLIDE_DISTANCE * body.span);
    let grip = |Attachment { bond, .. }: &Attachment| {
        if bond.role == Role::Core {
            // This scales a limb's section by the same factor as the core's volume.
            let shrink = 2.0 * (1.0 - (bond.read(&core_scale).powi(3) * bond.read(&core_volume)).sqrt());
            return Grip {
                along: bond.stiffness(&core),
                damping_ratio: bond.read(&core_damping),
                shrink,
                ..Grip::default()
            };
        }
        let pull = bond.stiffness(&surface) * if bond.role == Role::Envelope { ENVELOPE } else { 1.0 };
        Grip {
            push: if bond.role == Role::Envelope { pull } else { pull.max(PUSH * bond.stiffness(&bulk)) },
            pull,
            along: if bond.role == Role::Envelope { pull } else { ALONG * pull },
            damping_ratio: bond.read(&surface_damping),
            lag: 1.0 - bond.read(&slide_rate),
            range: bond.read(&range),
            ..Grip::default()
        }
    };
    let tie = |bond: &Bond| Tie::new(bond.stiffness(&solid), bond.read(&solid_damping));
    Ok(Elements {
        frequency: Some(flesh_frequency(body, &materials, CELLS_ACROSS * body.span)),
        materials,
        flexes: Vec::new(),
        grips: body.attachments.iter().map(grip).collect(),
        ties: body.bonds.iter().map(tie).collect(),
        damping_ratios: paint.values(&settings.damping_ratio)?,
        contact_stiffness: bulk.mean() / body.span,
        quality: settings.quality,
        threads: None,
    })
}
