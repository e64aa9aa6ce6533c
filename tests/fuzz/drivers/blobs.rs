//! Saved data that has been edited and given a true checksum, so that only the loader's own checks stand in its way.

use std::cell::RefCell;
use std::sync::Arc;

use arbitrary::Unstructured;
use sinew::geometry::{Attribute, Collider, Domain, Geometry};
use sinew::groom::{Dodge, DodgeInput, GuideDeform, GuidePose};
use sinew::layers::{Layer, Simulation};
use sinew::params::Params;

use super::calls::{OUTPUTS, read_pose};
use super::inputs::{Dice, Shape, points_of};
use super::{Host, saved, view, written};

const HEADER: usize = 16;

fn edited(dice: &mut Dice, blob: &[u8]) -> Vec<u8> {
    let mut body = blob[HEADER..].to_vec();
    for _ in 0..1 + dice.below(4) {
        let (at, length) = (dice.below(body.len()), 1 + dice.below(16));
        let end = body.len().min(at + length);
        let (replaced, bytes) = match dice.below(8) {
            0..3 => (1, vec![dice.below(256) as u8]),
            3 => (4, (dice.number() as f32).to_le_bytes().to_vec()),
            4 => (8, dice.pick(&[0.0, -1.0, 1e11, 1e300, f64::NAN]).to_le_bytes().to_vec()),
            5 => (length, vec![dice.below(256) as u8; dice.below(17)]),
            6 => (0, body[at..end].to_vec()),
            // A list that is one longer or shorter, and still ends where the next thing starts.
            _ if at < end => {
                let (size, grows) = (dice.pick(&[1, 4, 8, 12, 16, 24]), dice.below(2) == 0);
                let step = dice.pick(&[1, size as u8]);
                let count = if grows { body[at].wrapping_add(step) } else { body[at].wrapping_sub(step) };
                if grows { (1, [vec![count], vec![0; size]].concat()) } else { (1 + size, vec![count]) }
            }
            _ => continue,
        };
        body.splice(at..body.len().min(at + replaced), bytes);
    }
    [&blob[..12], &crc32fast::hash(&body).to_le_bytes(), &body].concat()
}

fn shape(shape: Shape, size: usize, lift: f64) -> Geometry {
    let mut raw = shape.raw(size);
    raw.points.iter_mut().for_each(|point| point[1] += lift);
    shape.made(&raw).unwrap()
}

fn params(kind: &str, values: &[(&str, &str)]) -> Params {
    let mut params = Params::new(kind).unwrap();
    for (name, value) in values {
        match value.parse() {
            Ok(number) => params.set(name, number).unwrap(),
            Err(_) => params.set_text(name, value).unwrap(),
        }
    }
    params
}

struct Shot {
    simulation: Simulation,
    layers: Vec<Arc<Layer>>,
    state: Vec<u8>,
}

/// Each layer is on the one before, and all have stepped a little.
fn shot(host: &Host, kinds: &[(&str, Shape, f64)]) -> Shot {
    let bone = Collider::new(&host.context, &shape(Shape::Rod, 1, 0.0), &params("collider", &[])).unwrap();
    let (mut layers, mut on) = (Vec::new(), bone.clone());
    for &(kind, form, lift) in kinds {
        let values = params(kind, &[if form == Shape::Rod { ("element_size", "0.04") } else { ("friction", "0.5") }]);
        let supports = if form == Shape::Tets { vec![] } else { vec![on] };
        let mut raw = form.raw(2);
        let swell = if matches!(kind, "tissue" | "skin") { 1.5 } else { 1.0 };
        raw.points
            .iter_mut()
            .for_each(|[x, y, z]| [*x, *y, *z] = [*x, *y + lift, *z].map(|at| 0.02 + swell * (at - 0.02)));
        layers.push(Layer::new(&host.context, &form.made(&raw).unwrap(), &supports, &values).unwrap());
        on = layers[layers.len() - 1].surface().clone();
    }
    let mut simulation =
        Simulation::new(&host.context, &layers, std::slice::from_ref(&bone), &params("simulation", &[])).unwrap();
    (0..3).for_each(|_| simulation.step(1.0 / 48.0).unwrap());
    layers[0].set(&params(kinds[0].0, &[("damping_ratio", "0.7")])).unwrap();
    bone.move_to(view(&points_of(&shape(Shape::Rod, 1, 0.001)))).unwrap();
    Shot { state: saved(|buffer| simulation.save(buffer)), simulation, layers }
}

thread_local! {
    static HOST: Host = Host::new(1.0);
    static SHOTS: RefCell<[Shot; 5]> = HOST.with(|host| RefCell::new([
        shot(host, &[("cloth", Shape::Sheet, 0.0)]),
        shot(host, &[("cloth", Shape::Sheet, 0.0), ("cloth", Shape::Curves, 0.01)]),
        shot(host, &[("soft_body", Shape::Tets, 0.04)]),
        shot(host, &[("muscle", Shape::Rod, 0.039)]),
        shot(host, &[("tissue", Shape::Rod, 0.0), ("skin", Shape::Rod, 0.0)]),
    ]));
}

pub fn states(bytes: &[u8]) {
    let dice = &mut Dice(Unstructured::new(bytes));
    SHOTS.with_borrow_mut(|shots| {
        let Shot { simulation, layers, state } = &mut shots[dice.below(5)];
        simulation.restore(state).unwrap();
        HOST.with(|host| {
            if host.attempt(|| simulation.restore(&edited(dice, state))).is_none() {
                return assert!(*state == saved(|buffer| simulation.save(buffer)), "a refused state changed something");
            }
            host.attempt(|| layers[0].geometry(dice.pick(&OUTPUTS)));
            host.attempt(|| simulation.step(1.0 / 96.0));
            layers.iter().for_each(|layer| drop(written(layer.info().point_count, |out| layer.points(out).ok())));
        });
    });
}

pub fn captures(bytes: &[u8]) {
    let dice = &mut Dice(Unstructured::new(bytes));
    let values = dice.pick(&[
        ("method", "barycentric"),
        ("method", "per_point"),
        ("mode", "skin"),
        ("geometry_to_deform", "arbitrary_geometry"),
        ("rigidly_transform_pieces", "1"),
    ]);
    let (mut hair, skin, guides) =
        (shape(Shape::Curves, 2, 0.0), shape(Shape::Rod, 1, 0.0), shape(Shape::Curves, 1, 0.0));
    let (domain, count) = dice.pick(&[(Domain::Point, 12), (Domain::Primitive, 3)]);
    let (carry, width) = dice.pick(&[("transform_vectors", 3), ("transform_normals", 3), ("transform_quaternions", 4)]);
    hair.set_attribute(domain, "a", Attribute::Numbers { width, values: vec![0.5; count * width] }).unwrap();
    HOST.with(|host| {
        let params = params("guide_deform", &[values, (carry, "a")]);
        let made = GuideDeform::new(&host.context, &hair, &skin, Some(&guides), &params).unwrap();
        let blob = edited(dice, &saved(|buffer| made.save(buffer)));
        let deform = host.attempt(|| GuideDeform::load(&host.context, &blob))?;
        host.attempt(|| deform.add_weights(&mut hair));
        drop((deform.reversed(), deform.reversed_guides()));
        let [skin, guides] =
            [skin, guides].map(|shape| points_of(&shape).iter().map(|&[x, y, z]| [y, z + x, x]).collect::<Vec<_>>());
        let pose = host.attempt(|| GuidePose::new(&deform, view(&skin), Some(view(&guides))))?;
        read_pose(host, &deform, &pose, None, false);
        Some(())
    });
}

pub fn histories(bytes: &[u8]) {
    let dice = &mut Dice(Unstructured::new(bytes));
    HOST.with(|host| {
        let surface =
            |lift| Collider::new(&host.context, &shape(Shape::Rod, 1, lift), &params("collider", &[])).unwrap();
        let (hair, skin) = (shape(Shape::Curves, 2, 0.0), dice.one_in(2).then(|| surface(0.0)));
        let values = params("dodge", &[("temporal", "1"), ("compensation", dice.pick(&["1", "0.5"]))]);
        let (dodge, points) =
            (Dodge::new(&host.context, &hair, &surface(0.06), skin.as_ref(), &values).unwrap(), points_of(&hair));
        let apply = |frame| {
            let input = DodgeInput {
                curves: None,
                points: view(&points),
                tangents: None,
                collider: None,
                skin: None,
                frame: Some(frame),
            };
            written(points.len(), |out| host.attempt(|| dodge.apply(&input, out)).map(drop))
        };
        apply(1.0);
        if host.attempt(|| dodge.restore(&edited(dice, &saved(|buffer| dodge.save(buffer))))).is_some() {
            apply(2.0);
        }
    });
}
