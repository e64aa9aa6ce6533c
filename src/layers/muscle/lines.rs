//! Flex lines: polylines that ride on the bones, and whose shortening tenses a muscle.

use glam::DVec3;

use super::ends::{End, Grasp};
use super::selection::matches;
use crate::error::{Result, ensure};
use crate::geometry::{Geometry, Parts};
use crate::layers::attachment::Goal;
use crate::layers::input::Input;
use crate::layers::supports::{Seat, Supports};
use crate::meshing::Solid;

#[derive(Clone)]
pub(in crate::layers) struct Line {
    goals: Vec<Goal>,
    rest_length: f64,
}

fn length(points: impl Iterator<Item = DVec3> + Clone) -> f64 {
    points.clone().zip(points.skip(1)).map(|(from, to)| from.distance(to)).sum()
}

impl Line {
    fn new(points: &[(DVec3, Option<Seat>)], bones: &Supports) -> Option<Self> {
        let rest_length = length(points.iter().map(|(point, _)| *point));
        let goals = points.iter().map(|&(point, seat)| Goal::new(bones, seat, point)).collect();
        (rest_length > 0.0).then_some(Self { goals, rest_length })
    }

    /// `place` says where a goal is.
    pub fn points(&self, place: &impl Fn(&Goal) -> DVec3) -> Vec<DVec3> {
        self.goals.iter().map(place).collect()
    }

    /// The share of its length that it has lost.
    pub fn shortening(&self, place: &impl Fn(&Goal) -> DVec3) -> f64 {
        1.0 - length(self.points(place).into_iter()) / self.rest_length
    }
}

/// Each muscle's lines: the given ones that drive it, or else one between its ends.
pub(super) fn of_muscles(
    given: Option<&Geometry>,
    input: &Input,
    solid: &Solid,
    ends: &[[End; 2]],
    bones: &Supports,
) -> Result<Vec<Vec<Line>>> {
    let mut lines = vec![Vec::new(); ends.len()];
    if let Some(curves) = given {
        bones.require("the bones that 'flex_lines' ride on")?;
        let names = Parts::are_named(curves).then(|| Parts::of(curves)).transpose()?;
        for curve in 0..curves.primitive_count() {
            let points = &curves.points()[curves.span(curve)];
            let seated: Vec<_> = points.iter().map(|&point| (point, bones.closest(point, f64::INFINITY))).collect();
            let line = Line::new(&seated, bones);
            ensure!(
                line.is_some(),
                "curve {curve} of 'flex_lines' has no length; give it a point on each of two bones"
            );
            let driven = match &names {
                Some(parts) => {
                    matches(&parts.names[parts.of_primitive[curve] as usize], input.parts.names.iter(), "flex_lines")?
                }
                None => {
                    let middle = points[0]
                        .midpoint(points[points.len() - 1])
                        .midpoint(points[points.len() / 2].midpoint(points[(points.len() - 1) / 2]));
                    let nearest = solid.locate(middle, |_| true).map(|cell| solid.cells[cell].part as usize);
                    (0..ends.len()).map(|muscle| Some(muscle) == nearest).collect()
                }
            };
            lines
                .iter_mut()
                .zip(driven)
                .filter(|(_, is_driven)| *is_driven)
                .for_each(|(own, _)| own.extend(line.clone()));
        }
    }
    for (own, muscle) in lines.iter_mut().zip(ends).filter(|(own, _)| own.is_empty()) {
        if let [Some(first), Some(second)] = muscle.each_ref().map(|end| pulled_point(end, ends, solid)) {
            own.extend(Line::new(&[first, second].map(|grasp| (grasp.point, Some(grasp.seat))), bones));
        }
    }
    Ok(lines)
}

/// A glued end pulls on the nearer end of its host.
fn pulled_point(end: &End, all: &[[End; 2]], solid: &Solid) -> Option<Grasp> {
    let Some(host) = end.host else { return end.middle() };
    let tip = solid.centre(&solid.cells[end.cells[0]]);
    all[host as usize]
        .iter()
        .filter_map(End::middle)
        .min_by(|a, b| a.point.distance(tip).total_cmp(&b.point.distance(tip)))
}
