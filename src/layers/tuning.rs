//! A layer's animatable parameters, as the numbers that each of its elements has.

use super::body::{Body, Kind};
use super::cloth::Threads;
use super::damping::set_viscosities;
use super::muscle::Flex;
use super::paint::Values;
use super::{cloth, muscle, skin, soft_body, substeps, tissue};
use crate::context::Context;
use crate::error::Result;
use crate::params::Params;
use crate::solver::{Drive, Spring};

/// The change of a rest length that is eased in as slowly as full tension is.
const FULL_RESCALE: f32 = 0.15;

pub(super) fn lerp(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// Of one site. The moduli are scaled by its filled share.
#[derive(Clone, Copy)]
pub(super) struct Material {
    pub shear: f32,
    /// Lame's lambda plus mu.
    pub bulk: f32,
    /// Of its rest lengths, and further of its rest volume.
    pub rest_scale: f32,
    pub volume_scale: f32,
    /// A pull across the site's fibre, in shear moduli. Negative pushes.
    pub surface_tension: f32,
}

impl Material {
    pub fn new(shear: f64, bulk: f64, fill: f64) -> Self {
        let (shear, bulk) = ((shear * fill) as f32, (bulk * fill) as f32);
        Self { shear, bulk, rest_scale: 1.0, volume_scale: 1.0, surface_tension: 0.0 }
    }

    /// Lame's lambda is the bulk modulus less two thirds of mu. The energy needs it to be at least zero.
    pub fn of_moduli(shear: f64, bulk_modulus: f64, fill: f64) -> Self {
        Self::new(shear, (bulk_modulus + shear / 3.0).max(shear), fill)
    }

    pub fn scaled(self, rest_scale: f64, volume_scale: f64) -> Self {
        Self { rest_scale: rest_scale as f32, volume_scale: volume_scale as f32, ..self }
    }

    /// With the share `ease` of its departure from the modelled shape.
    #[inline]
    pub fn drive(&self, ease: f32) -> Drive {
        let (size, swell) = (lerp(1.0, self.rest_scale, ease), lerp(1.0, self.volume_scale, ease));
        // A push across the fibre is a pull along it, with a pressure that makes up for that.
        let (pull, push) = (1.0 + (self.surface_tension * ease).max(0.0), 1.0 - (self.surface_tension * ease).min(0.0));
        let girth = if swell == 1.0 { 1.0 } else { swell.cbrt() };
        // The moduli are those of the scaled shape, so that a shrunken body is as stiff as it was and a grown one stable.
        Drive {
            shear: self.shear * pull * size,
            bulk: self.bulk.max(self.shear * (2.0 * push - 1.0)) / size.powi(3),
            activation: push / pull - 1.0,
            expansion: push / (size * girth * girth * pull),
            volume: size.powi(3) * swell,
        }
    }
}

/// Of one attachment. Stiffnesses are forces per length.
#[derive(Clone, Copy, Default)]
pub(super) struct Grip {
    /// Against sinking, lifting, and sliding away from its goal. A plain spring has only the last.
    pub push: f32,
    pub pull: f32,
    pub along: f32,
    pub damping_ratio: f32,
    /// The viscosities that this makes, across its plane and along it.
    pub drags: [f32; 2],
    /// One less its slide rate, and how far it can slide.
    pub lag: f32,
    pub range: f32,
    /// How far its goal is drawn inwards.
    pub shrink: f32,
}

/// Of one link.
#[derive(Clone, Copy)]
pub(super) struct Tie {
    pub stiffness: f32,
    pub damping_ratio: f32,
    pub viscosity: f32,
    pub rest_scale: f32,
}

impl Tie {
    pub fn new(stiffness: f32, damping_ratio: f32) -> Self {
        Self { stiffness, damping_ratio, viscosity: 0.0, rest_scale: 1.0 }
    }
}

/// What a kind of layer makes of its parameters.
#[derive(Default)]
pub(super) struct Elements {
    pub materials: Vec<Material>,
    /// One per site of a muscle.
    pub flexes: Vec<Flex>,
    /// One per anchor.
    pub grips: Vec<Grip>,
    pub ties: Vec<Tie>,
    pub threads: Option<Threads>,
    pub damping_ratios: Values,
    /// What the damping ratios refer to, in radians a second. None takes that of the current vibration.
    pub frequency: Option<f64>,
    /// The pressure per depth of its collisions with itself.
    pub contact_stiffness: f64,
    pub quality: f64,
}

pub(super) struct Tuning {
    pub params: Params,
    pub elements: Elements,
    /// Whether the layer has a damping ratio of its own anywhere.
    pub is_damped: bool,
    /// Substeps a second.
    pub material_rate: f64,
}

impl Tuning {
    pub fn new(context: &Context, body: &Body, params: Params) -> Result<Self> {
        let tune = match body.kind {
            Kind::SoftBody => soft_body::tune,
            Kind::Muscle => muscle::tune,
            Kind::Tissue => tissue::tune,
            Kind::Skin => skin::tune,
            Kind::Cloth => cloth::tune,
        };
        let mut elements = tune(body, &params, context.meters_per_unit)?;
        let stiffest = elements.materials.iter().enumerate().map(|(site, material)| {
            elements.flexes.get(site).map_or(material.drive(1.0), |flex| flex.stiffest(material.drive(1.0)))
        });
        let material_rate = substeps::material_rate(body, stiffest, &elements);
        substeps::check_material(material_rate)?;
        if body.kind != Kind::Skin {
            // Stiffer links than this are exact, and gain energy where they share nodes.
            for (tie, nodes) in elements.ties.iter_mut().zip(&body.model.links) {
                let inverse_mass: f64 = nodes.iter().map(|&node| body.model.inverse_masses[node as usize]).sum();
                tie.stiffness = tie.stiffness.min((substeps::firmness(material_rate) / inverse_mass) as f32);
            }
        }
        set_viscosities(body, &mut elements);
        Ok(Self { is_damped: elements.damping_ratios.mean() > 0.0, params, elements, material_rate })
    }

    /// How far it asks the layer to be from its modelled shape, from 0 to 1.
    pub fn departure(&self) -> f32 {
        let Elements { materials, flexes, grips, ties, .. } = &self.elements;
        let of_material = |material: &Material| {
            [material.rest_scale - 1.0, (material.volume_scale - 1.0) / 3.0, material.surface_tension / 6.0]
        };
        let rescales = materials.iter().flat_map(of_material).chain(ties.iter().map(|tie| tie.rest_scale - 1.0));
        let rescale = rescales.chain(grips.iter().map(|grip| grip.shrink / 3.0)).map(f32::abs).fold(0.0, f32::max);
        let rescale = self.elements.threads.as_ref().map_or(rescale, |threads| rescale.max(threads.departure));
        flexes.iter().map(|flex| flex.tension).fold(rescale / FULL_RESCALE, f32::max).min(1.0)
    }
}

/// A moment within a step, between two tunings.
#[derive(Clone, Copy)]
pub(super) struct Blend<'a> {
    pub from: &'a Tuning,
    pub to: &'a Tuning,
    pub time: f32,
    /// See [`Material::drive`].
    pub ease: f32,
}

impl Blend<'_> {
    fn is_steady(&self) -> bool {
        std::ptr::eq(self.from, self.to)
    }

    /// Whether later moments of the step differ from this one.
    pub fn is_changing(&self) -> bool {
        !self.is_steady() || self.ease < 1.0
    }

    /// Blends what `drive` makes of each tuning.
    #[inline]
    pub fn drive(&self, drive: impl Fn(&Elements) -> Drive) -> Drive {
        let to = drive(&self.to.elements);
        if self.is_steady() {
            return to;
        }
        let (from, time) = (drive(&self.from.elements), self.time);
        let shear = lerp(from.shear, to.shear, time);
        Drive {
            shear,
            bulk: lerp(from.bulk, to.bulk, time),
            activation: lerp(from.activation * from.shear, to.activation * to.shear, time) / shear,
            expansion: lerp(from.expansion, to.expansion, time),
            volume: lerp(from.volume, to.volume, time),
        }
    }

    pub fn springs(&self, body: &Body) -> Vec<Spring> {
        let ties = self.from.elements.ties.iter().zip(&self.to.elements.ties).zip(&body.model.links);
        let spring = |((from, to), &[a, b]): ((&Tie, &Tie), &[u32; 2])| Spring {
            stiffness: lerp(from.stiffness, to.stiffness, self.time),
            viscosity: to.viscosity,
            rest_length: body.model.rest[a as usize].distance(body.model.rest[b as usize]) as f32
                * lerp(1.0, lerp(from.rest_scale, to.rest_scale, self.time), self.ease),
        };
        ties.map(spring).collect()
    }

    #[inline]
    pub fn grip(&self, attachment: usize) -> Grip {
        let to = &self.to.elements.grips[attachment];
        if self.is_steady() {
            return Grip { shrink: to.shrink * self.ease, ..*to };
        }
        let (from, time) = (&self.from.elements.grips[attachment], self.time);
        Grip {
            push: lerp(from.push, to.push, time),
            pull: lerp(from.pull, to.pull, time),
            along: lerp(from.along, to.along, time),
            lag: lerp(from.lag, to.lag, time),
            range: lerp(from.range, to.range, time),
            shrink: lerp(from.shrink, to.shrink, time) * self.ease,
            ..*to
        }
    }
}
