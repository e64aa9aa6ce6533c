//! Sequences of calls on odd geometry with odd parameters.

use std::sync::Arc;

use arbitrary::Unstructured;
use sinew::geometry::{Collider, Geometry};
use sinew::groom::{Dodge, DodgeInput, GuideDeform, GuidePose};
use sinew::layers::{Layer, Rider, Simulation};

use super::inputs::{Dice, Shape, points_of};
use super::{Host, saved, view, written};

const LAYERS: [(&str, Shape); 7] = [
    ("cloth", Shape::Sheet),
    ("cloth", Shape::Curves),
    ("soft_body", Shape::Tets),
    ("soft_body", Shape::Rod),
    ("muscle", Shape::Rod),
    ("tissue", Shape::Rod),
    ("skin", Shape::Rod),
];
pub const OUTPUTS: [&str; 11] = [
    "solid",
    "surface",
    "enclosure",
    "strain",
    "attachments",
    "fibres",
    "ends",
    "flex_lines",
    "tissue_solid",
    "core_solid",
    "core_surface",
];

fn host(dice: &mut Dice) -> Host {
    Host::new(if dice.one_in(8) { dice.pick(&[1e-6, 0.01, 1e3]) } else { 1.0 })
}

fn collider(host: &Host, dice: &mut Dice) -> Option<(Arc<Collider>, Geometry)> {
    let (mesh, params) = (dice.mostly(Shape::Rod, "collider")?, dice.params("collider"));
    Some((host.attempt(|| Collider::new(&host.context, &mesh, &params))?, mesh))
}

pub fn layers(bytes: &[u8]) {
    let dice = &mut Dice(Unstructured::new(bytes));
    let host = &host(dice);
    let movable: Vec<_> = (0..dice.pick(&[1, 0, 2])).filter_map(|_| collider(host, dice)).collect();
    let mut surfaces: Vec<_> = movable.iter().map(|(collider, _)| collider.clone()).collect();
    let some =
        |dice: &mut Dice, all: &[Arc<Collider>]| all.iter().filter(|_| !dice.one_in(3)).cloned().collect::<Vec<_>>();
    let mut layers = Vec::new();
    for _ in 0..dice.pick(&[1, 1, 2, 3]) {
        let (kind, shape) = dice.pick(&LAYERS);
        let (geometry, mut params, on) = (dice.mostly(shape, kind), dice.params(kind), some(dice, &surfaces));
        if !dice.one_in(8) {
            let _ = params.set("element_size", 0.02);
        }
        layers
            .extend(geometry.and_then(|geometry| host.attempt(|| Layer::new(&host.context, &geometry, &on, &params))));
        surfaces.extend(layers.last().map(|layer| layer.surface().clone()));
    }
    let (colliders, params) = (some(dice, &surfaces), dice.params("simulation"));
    let Some(mut simulation) = host.attempt(|| Simulation::new(&host.context, &layers, &colliders, &params)) else {
        return;
    };
    let mut earlier = saved(|buffer| simulation.save(buffer));
    for _ in 0..2 + dice.below(8) {
        let (layer, before) = (dice.pick(&layers), saved(|buffer| simulation.save(buffer)));
        let outcome = match dice.below(12) {
            0..5 => {
                let seconds = if dice.one_in(6) { dice.number() } else { 1.0 / 48.0 };
                host.attempt(|| simulation.step(seconds))
            }
            5 | 6 => movable.get(dice.below(2)).and_then(|(collider, mesh)| {
                let points = dice.moved(&points_of(mesh));
                host.attempt(|| collider.move_to(view(&points)))
            }),
            7 => host.attempt(|| layer.set(&dice.params(layer.kind()))),
            8 => host.attempt(|| simulation.settle()),
            9 => {
                simulation.restore(&earlier).expect("it saved that itself");
                assert!(std::mem::replace(&mut earlier, before.clone()) == saved(|buffer| simulation.save(buffer)));
                Some(())
            }
            10 => host.attempt(|| layer.geometry(dice.pick(&OUTPUTS))).and(None),
            _ => dice.any(layer.kind()).and_then(|geometry| {
                let rider = host.attempt(|| Rider::new(&layer, &geometry))?;
                written(geometry.points().len(), |out| host.attempt(|| rider.points(out))).and(None)
            }),
        };
        assert!(
            outcome.is_some() || before == saved(|buffer| simulation.save(buffer)),
            "a failed call changed the state"
        );
        written(layer.info().point_count, |out| layer.points(out).ok()).expect("a layer always has points");
    }
    simulation.restore(&saved(|buffer| simulation.save(buffer))).expect("it saved that itself");
}

pub fn grooms(bytes: &[u8]) {
    let dice = &mut Dice(Unstructured::new(bytes));
    let host = &host(dice);
    if dice.below(2) == 0 {
        guide_deform(host, dice)
    } else {
        dodge(host, dice)
    };
}

fn guide_deform(host: &Host, dice: &mut Dice) -> Option<()> {
    let kind = "guide_deform";
    let (mut hair, skin, params) =
        (dice.mostly(Shape::Curves, kind)?, dice.mostly(Shape::Rod, kind)?, dice.params(kind));
    let guides = if dice.one_in(3) { None } else { dice.mostly(Shape::Curves, kind) };
    let made = host.attempt(|| GuideDeform::new(&host.context, &hair, &skin, guides.as_ref(), &params))?;
    let loaded = GuideDeform::load(&host.context, &saved(|buffer| made.save(buffer))).expect("it saved that itself");
    for deform in [&made, &loaded] {
        let (skin, guides) =
            (dice.moved(&points_of(&skin)), guides.as_ref().map(|lines| dice.moved(&points_of(lines))));
        if let Some(pose) = host.attempt(|| GuidePose::new(deform, view(&skin), guides.as_deref().map(view))) {
            read_pose(host, deform, &pose, dice.one_in(3).then(|| dice.below(3)..dice.below(6)), true);
        }
    }
    host.attempt(|| made.add_weights(&mut hair))
}

pub fn read_pose(
    host: &Host,
    deform: &GuideDeform,
    pose: &GuidePose,
    curves: Option<std::ops::Range<usize>>,
    is_sound: bool,
) {
    let count = host.attempt(|| deform.counts(curves.clone())).map_or(0, |(points, _)| points);
    if is_sound {
        written(count, |out| host.attempt(|| pose.points(curves.clone(), out)));
    } else {
        host.attempt(|| pose.points(curves.clone(), vec![[0.0; 3]; count].as_mut_slice().into()));
    }
    for name in deform.transformed() {
        if let Some((count, width)) = host.attempt(|| pose.attribute_shape(&name, curves.clone())) {
            host.attempt(|| pose.attribute(&name, curves.clone(), &mut vec![0.0; count * width]));
        }
    }
}

fn dodge(host: &Host, dice: &mut Dice) -> Option<()> {
    let (hair, (obstacle, mesh), mut params) =
        (dice.mostly(Shape::Curves, "dodge")?, collider(host, dice)?, dice.params("dodge"));
    params.set("temporal", dice.below(2) as f64).unwrap();
    let skin = if dice.below(2) == 0 { None } else { collider(host, dice).map(|(skin, _)| skin) };
    let dodge = host.attempt(|| Dodge::new(&host.context, &hair, &obstacle, skin.as_ref(), &params))?;
    for frame in 0..1 + dice.below(4) {
        let mut collider = dice.moved(&points_of(&mesh));
        collider.iter_mut().for_each(|point| point[1] += 0.055);
        let (points, before) = (dice.moved(&points_of(&hair)), saved(|buffer| dodge.save(buffer)));
        let frame = Some(if dice.one_in(6) { dice.number() } else { frame as f64 });
        let input = DodgeInput {
            curves: None,
            points: view(&points),
            tangents: None,
            collider: Some(view(&collider)),
            skin: None,
            frame,
        };
        let bent = written(points.len(), |out| host.attempt(|| dodge.apply(&input, out)).map(drop));
        let after = saved(|buffer| dodge.save(buffer));
        assert!(bent.is_some() || before == after, "a failed call changed the history");
        assert!(dodge.restore(&after).map_or_else(|error| error.message.contains("not temporal"), |()| true));
        host.attempt(|| dodge.geometry(dice.pick(&["deflections", "collision", "repulsion"])));
        if dice.one_in(4) {
            host.attempt(|| dodge.set(&dice.params("dodge")));
        }
    }
    Some(())
}
