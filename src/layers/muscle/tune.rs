//! The animatable parameters of muscles.

use super::Flex;
use crate::error::Result;
use crate::layers::attachment::{Attachment, Bond, Role};
use crate::layers::body::Body;
use crate::layers::damping::flesh_frequency;
use crate::layers::flesh::fill;
use crate::layers::tuning::{Elements, Grip, Material, Tie};
use crate::params::{MuscleSettings, Params};

/// In default cells: the depth of the muscle that sets the frequency of its jiggle, and how far it slides on a bone.
const JIGGLE_DEPTH: f64 = 6.0;
const SLIDE_DISTANCE: f64 = 3.0;
/// Over the resistance to lifting off a bone. Bone does not give, and only loose tissue resists sliding.
const PUSH: f32 = 40.0;
const ALONG: f32 = 0.2;

pub(in crate::layers) fn tune(body: &Body, params: &Params, meters_per_unit: f64) -> Result<Elements> {
    let settings = MuscleSettings::read(params, meters_per_unit)?;
    let (materials, flexes) = cells(body, &settings)?;
    let [end, end_damping, bone, bone_damping, slide_rate, range] = body.paint.all([
        &settings.end_stiffness,
        &settings.end_damping_ratio,
        &settings.bone_stiffness,
        &settings.bone_damping_ratio,
        &settings.slide_rate,
        &settings.slide_distance,
    ])?;
    let range = range.or(SLIDE_DISTANCE * body.span);
    let grip = |Attachment { bond, .. }: &Attachment| match (bond.role, bond.stiffness(&bone)) {
        (Role::End, _) => {
            Grip { along: bond.stiffness(&end), damping_ratio: bond.read(&end_damping), ..Grip::default() }
        }
        (_, pull) => Grip {
            push: PUSH * pull,
            pull,
            along: ALONG * pull,
            damping_ratio: bond.read(&bone_damping),
            lag: 1.0 - bond.read(&slide_rate),
            range: if pull > 0.0 { bond.read(&range) } else { f32::MAX },
            ..Grip::default()
        },
    };
    let springs = body.paint.all([&settings.muscle_stiffness, &settings.muscle_damping_ratio])?;
    let glue = body.paint.all([&settings.glue_stiffness, &settings.glue_damping_ratio])?;
    let tie = |bond: &Bond| {
        let [stiffness, damping_ratio] = if bond.role == Role::Glue { &glue } else { &springs };
        Tie::new(bond.stiffness(stiffness), bond.read(damping_ratio))
    };
    Ok(Elements {
        frequency: Some(flesh_frequency(body, &materials, JIGGLE_DEPTH * body.span)),
        materials,
        flexes,
        grips: body.attachments.iter().map(grip).collect(),
        ties: body.bonds.iter().map(tie).collect(),
        damping_ratios: body.paint.values(&settings.damping_ratio)?,
        contact_stiffness: body.paint.values(&settings.volume_stiffness)?.mean() / body.span,
        quality: settings.quality,
        threads: None,
    })
}

fn cells(body: &Body, settings: &MuscleSettings) -> Result<(Vec<Material>, Vec<Flex>)> {
    let [shear, bulk, stiffening, pull, tension, auto_flex, shortening, bulk_scale, volume_scale] =
        body.paint.all([
            &settings.shape_stiffness,
            &settings.volume_stiffness,
            &settings.tendon_stiffening,
            &settings.fiberstiffness,
            &settings.muscletension,
            &settings.auto_flex,
            &settings.flex_shortening,
            &settings.fibervolumescale,
            &settings.flex_volume,
        ])?;
    let (cells, fibres) = (&body.solid().cells, body.muscles.iter().flat_map(|muscles| &muscles.fibres));
    let mut strongest = vec![1e-6f32; body.paint.input.parts.names.len()];
    let cell = |(site, fibre): (usize, &super::Fibre)| {
        let (stiffened, muscle) =
            (shear[site] * (1.0 + (stiffening[site] - 1.0) * fibre.tendon), cells[site].part as usize);
        let strength = (pull[site] * (1.0 - fibre.tendon) / stiffened) as f32;
        strongest[muscle] = strongest[muscle].max(strength);
        let flex = Flex {
            tension: tension[site] as f32,
            strength,
            strongest: strength,
            auto_flex: auto_flex[site] as f32,
            full_shortening: shortening[site] as f32,
            bulk_scale: bulk_scale[site] as f32,
            volume_scale: volume_scale[site] as f32,
        };
        (Material::of_moduli(stiffened, bulk[site], fill(&cells[site])), flex)
    };
    let (materials, mut flexes): (Vec<_>, Vec<Flex>) = fibres.enumerate().map(cell).unzip();
    flexes.iter_mut().zip(cells).for_each(|(flex, cell)| flex.strongest = strongest[cell.part as usize]);
    Ok((materials, flexes))
}
