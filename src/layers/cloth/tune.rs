//! Cloth's parameters as the springs and limits of its segments and creases, and the substeps that those need.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use super::sheet::{Sheet, bend};
use super::tethers::tethers;
use crate::cancel::Polled;
use crate::error::{Result, ensure};
use crate::geometry::DisjointSets;
use crate::layers::body::Body;
use crate::layers::paint::Values;
use crate::layers::pins::grips;
use crate::layers::tuning::{Blend, Elements, Tie, lerp};
use crate::params::{ClothSettings, Params};
use crate::solver::{CREASE_BUDGET, Elastic, Model, SEGMENT_BUDGET, Tether};

/// How far past their limits segments, as a share of their length, and creases may end a step.
const SEGMENT_TOLERANCE: f64 = 0.003;
const CREASE_TOLERANCE: f64 = 0.6f64.to_radians();
/// The share of the area whose springs the substeps resolve. The smallest triangles are softer than asked.
const RESOLVED: f64 = 0.85;
/// Of their budgets, what the springs of that area take. Dashpots have the rest.
const SEGMENT_SHARE: f64 = 0.81;
const CREASE_SHARE: f64 = 0.66;
/// The tautness that the slack in the budget covers.
const FREE_TAUTNESS: f64 = 0.05;
/// The substeps are those for a cloth that hanging would stretch by at most the first share, and by at least the
/// second. A softer one needs them for its limits, and a stiffer one would look no different.
const STRETCHES: [f64; 2] = [2e-3, 1e-3];
/// Radians a substep at which a spring is true to a percent, and the segments a second that are spent on that.
const FINE_PHASE: f64 = 0.02;
const FINE_WORK: f64 = 2.4e6;
/// Cloth gets tethers if its springs reach their limits under about this many times its weight.
const SOFT: f64 = 50.0;
/// Stiff creases get up to this many times the substeps of the stiffest segments, or this many creases a second if that
/// is more, and never more substeps a second than the last.
const STIFFEST: f64 = 4.0;
const STIFF_WORK: f64 = 8e8;
const MOST_RATE: f64 = 2.4e5;
/// The most substeps between two turns of the creases, in cloth that is calm and in cloth that is not. Over long
/// periods their dashpots take fast vibration for its opposite, and keep up a tremble that only calm cloth would show.
const LONGEST_PERIODS: [u32; 2] = [4, 8];
/// Calm cloth swings at less than this share of the speed of a fall through its span.
const CALM: f64 = 0.05;

pub(in crate::layers) struct Threads {
    segments: Vec<Elastic>,
    creases: Vec<Elastic>,
    tethers: Vec<[Tether; 2]>,
    /// A line for the user, if it is softer than asked.
    pub warning: Option<String>,
    /// Substeps a second, and how many of those the creases may sit out, plus one.
    pub rate: f64,
    period: u32,
    /// The liveliness up to which it is calm.
    calm: f64,
    /// How far it starts from where its equilibrium and limits want it, as a share of a length.
    pub departure: f32,
    pub(super) wind: DVec3,
    pub(super) wind_scales: Values,
    pub(super) drags: Values,
}

fn mean(values: &Values, nodes: &[u32]) -> f64 {
    0.5 * (values[nodes[0] as usize] + values[nodes[1] as usize])
}

/// The value that the resolved share of the movable area stays below.
fn typical(sheet: &Sheet, model: &Model, value: impl Fn(usize) -> f64) -> f64 {
    let free = (0..sheet.areas.len()).filter(|&node| model.inverse_masses[node] > 0.0);
    let mut nodes: Vec<_> = free.map(|node| (value(node), sheet.areas[node])).collect();
    nodes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = RESOLVED * nodes.iter().map(|(_, area)| area).sum::<f64>();
    let last = nodes.iter().find(|(_, area)| {
        left -= area;
        left <= 0.0
    });
    last.map_or(0.0, |(value, _)| *value)
}

/// A bound on the squared frequency of each node on segments of these stiffnesses, by Gershgorin's theorem. It holds
/// until they are as taut as their `limits` let them be.
fn segment_frequencies(sheet: &Sheet, model: &Model, stiffnesses: &[f64], limits: &[Elastic]) -> Vec<f64> {
    let mut sums = vec![(DMat3::ZERO, 0.0); sheet.areas.len()];
    for ((&[a, b], stiffness), limits) in model.segments.iter().zip(stiffnesses).zip(limits).polled() {
        let along = (sheet.reference[b as usize] - sheet.reference[a as usize]).normalize_or_zero();
        let taut =
            if along == DVec3::ZERO { 1.0 } else { f64::from(limits.tautness()).max(FREE_TAUTNESS) - FREE_TAUTNESS };
        let tensor = DMat3::from_cols(along * along.x, along * along.y, along * along.z) * (stiffness * (1.0 - taut));
        for node in [a, b] {
            let (sum, sideways) = &mut sums[node as usize];
            (*sum, *sideways) = (*sum + tensor, *sideways + stiffness * taut);
        }
    }
    // The greater of the two principal stiffnesses that a flat sheet has, which is never less than the true one.
    let greatest = |sum: &DMat3| {
        let (trace, squares) = (sum.x_axis.x + sum.y_axis.y + sum.z_axis.z, sum.to_cols_array().map(|at| at * at));
        0.5 * (trace + (2.0 * squares.iter().sum::<f64>() - trace * trace).max(0.0).sqrt())
    };
    let frequency =
        |((sum, sideways), inverse_mass): (&(DMat3, f64), &f64)| 2.0 * (greatest(sum) + sideways) * inverse_mass;
    sums.iter().zip(&model.inverse_masses).map(frequency).collect()
}

fn greatest_of(values: &[f64], nodes: &[u32]) -> f32 {
    nodes.iter().map(|&node| values[node as usize]).fold(0.0, f64::max) as f32
}

/// The segments, and the substeps a second that they need and that are worth taking at most.
fn segments(body: &Body, settings: &ClothSettings, gravity: f64) -> Result<(Vec<Elastic>, [f64; 2], f64)> {
    let ClothSettings { segment_stiffness, segment_viscosity, equilibrium, compression, extension, density, .. } =
        settings;
    let (sheet, model) = (body.sheet(), &body.model);
    let [stiffness, ratio, equilibrium, compression, extension, density] =
        body.paint.all([segment_stiffness, segment_viscosity, equilibrium, compression, extension, density])?;
    let unclear = (0..sheet.areas.len()).map(|node| extension[node]).find(|value| *value > 0.0 && *value < 1.0);
    ensure!(unclear.is_none(), "'extension' is {:?}; it must be at least 1, or 0 for no limit", unclear.unwrap_or(0.0));
    let shortest = 0.05 * sheet.spacing;
    let shape = |&[a, b]: &[u32; 2]| match sheet.widths.is_empty() {
        true => 1.0,
        false => 0.5 * (sheet.widths[a as usize] + sheet.widths[b as usize]) / sheet.length([a, b]).max(shortest),
    };
    let shapes: Vec<f64> = model.segments.iter().map(shape).collect();
    let stiffnesses: Vec<f64> =
        model.segments.iter().zip(&shapes).map(|(ends, shape)| mean(&stiffness, ends) * shape).collect();
    let segment = |(ends, &stiffness): (&[u32; 2], &f64)| {
        let (length, mobility) = (sheet.length(*ends), ends.map(|end| model.inverse_masses[end as usize]));
        let is_limited = ends.iter().all(|&end| extension[end as usize] > 0.0);
        let limits = [mean(&compression, ends) * length, mean(&extension, ends) * length].map(|limit| limit as f32);
        let limits = [if limits[0] > 0.0 { limits[0] } else { -OFF }, if is_limited { limits[1] } else { OFF }];
        Elastic {
            stiffness: stiffness as f32,
            viscosity: viscosity(mean(&ratio, ends), stiffness, mobility[0] + mobility[1]),
            squared_frequency: 0.0,
            rest: ((mean(&equilibrium, ends) * length) as f32).clamp(limits[0], limits[1]),
            limits,
            tolerance: (SEGMENT_TOLERANCE * length.max(shortest)) as f32,
        }
    };
    let mut segments: Vec<_> = model.segments.iter().zip(&stiffnesses).polled().map(segment).collect();
    let [frequencies, per_stiffness] =
        [&stiffnesses, &shapes].map(|own| segment_frequencies(sheet, model, own, &segments));
    for (segment, ends) in segments.iter_mut().zip(&model.segments) {
        segment.squared_frequency = greatest_of(&frequencies, ends);
    }
    let rate = |stiffness: &dyn Fn(usize) -> f64| {
        (typical(sheet, model, |node| per_stiffness[node] * stiffness(node))
            / (SEGMENT_SHARE * f64::from(SEGMENT_BUDGET)))
        .sqrt()
    };
    let hanging = |node: usize, stretch: f64| density[node] * gravity * 1.5 * body.span / stretch;
    let needed = rate(&|node| stiffness[node].clamp(hanging(node, STRETCHES[0]), hanging(node, STRETCHES[1])));
    let rates = [needed, rate(&|node| hanging(node, STRETCHES[1]))];
    let fastest = frequencies.iter().copied().fold(0.0, f64::max).sqrt();
    Ok((segments, rates, fastest))
}

/// A limit that is switched off.
const OFF: f32 = 1e30;

fn viscosity(ratio: f64, stiffness: f64, mobility: f64) -> f32 {
    if mobility > 0.0 { (2.0 * ratio * (stiffness / mobility).sqrt()) as f32 } else { 0.0 }
}

/// The creases, and the squared frequency of each node on them.
fn creases(body: &Body, settings: &ClothSettings) -> Result<(Vec<Elastic>, Vec<f64>)> {
    let (sheet, model) = (body.sheet(), &body.model);
    let [rigidity, ratio, limit] =
        body.paint.all([&settings.bend_stiffness, &settings.bend_viscosity, &settings.bend_limit])?;
    let (mut frequencies, mut creases) = (vec![0.0; sheet.areas.len()], Vec::with_capacity(model.creases.len()));
    for nodes in model.creases.iter().map(|crease| crease.nodes).polled() {
        let levers = bend(&sheet.reference, nodes).expect("flat triangles have no crease").0.map(DVec3::length);
        // The edge over the mean of both heights, which gives a cylinder the energy of a plate of this rigidity.
        let stiffness = mean(&rigidity, &nodes) * 2.0 * sheet.length([nodes[0], nodes[1]])
            / (levers[2].recip() + levers[3].recip());
        let (sum, mut mobility) = (levers.iter().sum::<f64>(), 0.0);
        for (node, lever) in nodes.into_iter().map(|node| node as usize).zip(levers) {
            frequencies[node] += stiffness * lever * sum * model.inverse_masses[node];
            mobility += lever * lever * model.inverse_masses[node];
        }
        let cone =
            Some(mean(&limit, &nodes)).filter(|limit| *limit < PI * (1.0 - 1e-9)).map_or(OFF, |limit| limit as f32);
        creases.push(Elastic {
            stiffness: stiffness as f32,
            viscosity: viscosity(mean(&ratio, &nodes), stiffness, mobility),
            limits: [-cone, cone],
            tolerance: CREASE_TOLERANCE as f32,
            ..Elastic::default()
        });
    }
    for (elastic, crease) in creases.iter_mut().zip(&model.creases) {
        elastic.squared_frequency = greatest_of(&frequencies, &crease.nodes);
    }
    Ok((creases, frequencies))
}

/// Up to four points have no motion but that of their own segments and crease, whose viscosities say all.
fn damping_ratios(body: &Body, settings: &ClothSettings) -> Result<Values> {
    let (painted, count) = (body.paint.values(&settings.damping_ratio)?, body.model.rest.len());
    let mut pieces = DisjointSets::new(count);
    body.model.segments.iter().chain(&body.model.links).for_each(|&[a, b]| pieces.join(a, b));
    let (pieces, mut sizes) = (pieces.into_numbers().0, vec![0; count]);
    pieces.iter().for_each(|&piece| sizes[piece as usize] += 1);
    Ok((0..count).map(|node| if sizes[pieces[node] as usize] > 4 { painted[node] } else { 0.0 }).collect())
}

pub(in crate::layers) fn tune(body: &Body, params: &Params, meters_per_unit: f64) -> Result<Elements> {
    let (settings, gravity) = (ClothSettings::read(params, meters_per_unit)?, 9.81 / meters_per_unit);
    let (sheet, model) = (body.sheet(), &body.model);
    let (segments, [for_segments, most], fastest) = segments(body, &settings, gravity)?;
    let (creases, frequencies) = creases(body, &settings)?;
    let fine = |frequency: f64| (frequency / FINE_PHASE).min(FINE_WORK / (segments.len() + 32) as f64);
    let for_creases =
        (typical(sheet, model, |node| frequencies[node]) / (CREASE_SHARE * f64::from(CREASE_BUDGET))).sqrt();
    let affordable = (STIFFEST * most).max(STIFF_WORK / creases.len().max(1) as f64).min(MOST_RATE);
    let warning = (for_creases > 1.05 * affordable).then(|| {
        let share = (affordable / for_creases).powi(2);
        format!("only {share:.1e} of bend_stiffness is resolved on this mesh; raise 'quality', or use 'bend_limit'")
    });
    let for_creases = for_creases.min(affordable).max(fine(frequencies.iter().copied().fold(0.0, f64::max).sqrt()));
    let is_limited = creases.iter().any(|crease| crease.limits[1] < OFF);
    let rate = for_segments.max(for_creases).max(fine(fastest)).max(if is_limited { most } else { 0.0 });
    let period = if is_limited { 1.0 } else { rate / for_creases };
    let departure = |(&ends, segment): (&[u32; 2], &Elastic)| {
        let (start, length) = (start_length(model, ends), sheet.length(ends) as f32);
        let excess = (start - start.clamp(segment.limits[0], segment.limits[1])).abs() - segment.tolerance;
        ((segment.rest - length).abs().max(excess) / length.max(sheet.spacing as f32 * 1e-3) - 1e-6).max(0.0)
    };
    let of_crease =
        |(number, crease): (usize, &Elastic)| start_angle(model, number).abs() - crease.limits[1] - crease.tolerance;
    let of_creases = creases.iter().enumerate().filter(|_| is_limited).map(of_crease);
    let mass: f64 = model.inverse_masses.iter().filter(|inverse| **inverse > 0.0).map(|inverse| inverse.recip()).sum();
    let strength: f64 =
        segments.iter().map(|at| f64::from(at.stiffness * (at.limits[1] - at.rest).min(at.rest) * at.rest)).sum();
    let is_soft = strength < SOFT * mass * gravity * body.span;
    let threads = Threads {
        departure: model.segments.iter().zip(&segments).map(departure).chain(of_creases).fold(0.0, f32::max),
        tethers: if is_soft { tethers(model, &segments, |segment| segment.limits[1] < OFF) } else { Vec::new() },
        warning,
        segments,
        creases,
        rate,
        period: (period as u32).max(1),
        calm: mass * CALM * CALM * 2.0 * gravity * body.span,
        wind: settings.wind,
        wind_scales: body.paint.values(&settings.wind_scale)?,
        drags: body.paint.values(&settings.drag)?,
    };
    Ok(Elements {
        grips: grips(body),
        ties: vec![Tie { rest_scale: 0.0, ..Tie::new(f32::MAX, 0.0) }; model.links.len()],
        damping_ratios: damping_ratios(body, &settings)?,
        frequency: Some((gravity / body.span).sqrt()),
        quality: settings.quality,
        threads: Some(threads),
        ..Elements::default()
    })
}

fn start_length(model: &Model, [a, b]: [u32; 2]) -> f32 {
    model.rest[a as usize].distance(model.rest[b as usize]) as f32
}

/// From its reference angle.
fn start_angle(model: &Model, crease: usize) -> f32 {
    let crease = &model.creases[crease];
    bend(&model.rest, crease.nodes)
        .map_or(0.0, |(_, angle)| (angle - f64::from(crease.angle) + PI).rem_euclid(2.0 * PI) - PI) as f32
}

impl Threads {
    /// The most substeps between two turns of the creases. `liveliness` is its mass times its squared speed of vibration.
    pub fn period(&self, liveliness: f64) -> u32 {
        self.period.min(LONGEST_PERIODS[usize::from(liveliness > self.calm)])
    }

    /// There are none while the limits change.
    pub fn tethers(blend: Blend<'_>) -> &[[Tether; 2]] {
        match (&blend.from.elements.threads, &blend.to.elements.threads) {
            (Some(from), Some(to)) if blend.ease == 1.0 && (std::ptr::eq(from, to) || from.tethers == to.tethers) => {
                &to.tethers
            }
            _ => &[],
        }
    }

    /// The segments and the creases at a moment. While the layer eases in, its equilibrium comes from the reference
    /// pose, and its limits close in from where it starts.
    pub fn at(blend: Blend, body: &Body) -> Option<[Vec<Elastic>; 2]> {
        let (from, to) = (blend.from.elements.threads.as_ref()?, blend.to.elements.threads.as_ref()?);
        if !blend.is_changing() {
            return Some([to.segments.clone(), to.creases.clone()]);
        }
        // A limit that is switched on closes in from twice the length, or from half a turn.
        let between = |from: &Elastic, to: &Elastic, widest: [f32; 2], start: f32| {
            let mix = |value: fn(&Elastic) -> f32| lerp(value(from), value(to), blend.time);
            let limit = |end: usize| {
                let first = if from.limits[end].abs() < OFF { from.limits[end] } else { widest[end] };
                let limit = if to.limits[end].abs() < OFF {
                    lerp(first, to.limits[end], blend.time)
                } else {
                    return to.limits[end];
                };
                lerp(if end == 0 { limit.min(start) } else { limit.max(start) }, limit, blend.ease)
            };
            Elastic {
                stiffness: mix(|at| at.stiffness),
                viscosity: mix(|at| at.viscosity),
                squared_frequency: mix(|at| at.squared_frequency),
                rest: mix(|at| at.rest),
                limits: [limit(0), limit(1)],
                tolerance: to.tolerance,
            }
        };
        let segment = |((from, to), &ends): ((&Elastic, &Elastic), &[u32; 2])| {
            let length = body.sheet().length(ends) as f32;
            let segment = between(from, to, [0.0, 2.0 * length], start_length(&body.model, ends));
            Elastic { rest: lerp(length, segment.rest, blend.ease), ..segment }
        };
        let crease = |(number, (from, to)): (usize, (&Elastic, &Elastic))| {
            let start = if to.limits[1] < OFF && blend.ease < 1.0 { start_angle(&body.model, number) } else { 0.0 };
            between(from, to, [-PI as f32, PI as f32], start)
        };
        Some([
            from.segments.iter().zip(&to.segments).zip(&body.model.segments).map(segment).collect(),
            from.creases.iter().zip(&to.creases).enumerate().map(crease).collect(),
        ])
    }
}
