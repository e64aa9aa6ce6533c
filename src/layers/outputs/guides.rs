//! Curves that show how a layer is rigged.

use std::collections::BTreeMap;

use glam::DVec3;

use super::View;
use crate::error::Result;
use crate::geometry::{Attribute, Domain, Geometry};
use crate::layers::attachment::{Goal, Hold, Role};
use crate::layers::flesh::stencil;
use crate::layers::muscle::Muscles;
use crate::solver::Stencil;

/// The length of a drawn fibre, in cells.
const FIBRE_LENGTH: f64 = 0.8;

fn texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Attribute {
    let (mut numbers, mut labels) = (BTreeMap::new(), Vec::new());
    let number = |text| {
        *numbers.entry(text).or_insert_with(|| {
            labels.push(text);
            labels.len() as u32 - 1
        })
    };
    let indices: Vec<u32> = texts.into_iter().map(number).collect();
    Attribute::labelled(&labels, indices)
}

impl View<'_> {
    fn muscles(&self) -> &Muscles {
        self.body.muscles.as_ref().expect("the table of outputs asks only muscles")
    }

    fn place(&self, point: &Stencil) -> DVec3 {
        point.blend(|node| self.state.dynamics.positions[node])
    }

    /// A short line in each cell that has a fibre, with its share of tendon and its tension.
    pub(super) fn fibres(&self) -> Result<Geometry> {
        let (solid, muscles) = (self.body.solid(), self.muscles());
        let cells: Vec<usize> =
            (0..solid.cells.len()).filter(|&cell| muscles.fibres[cell].direction != glam::Vec3::ZERO).collect();
        let line = |&cell: &usize| {
            let (own, half) =
                (&solid.cells[cell], muscles.fibres[cell].direction.as_dvec3() * (0.5 * FIBRE_LENGTH * solid.size));
            let centre = own.patch.map_or(solid.centre(own), |(_, surface)| surface.lerp(solid.centre(own), own.fill));
            [centre - half, centre + half].map(|end| self.place(&stencil(solid, cell, end)))
        };
        let (shortenings, flexes) =
            (muscles.shortenings(|goal| goal.position(&self.state.supports)), &self.state.reached.elements.flexes);
        let ease = self.state.dynamics.easing.map_or(0.0, |easing| easing.share());
        let tension = |&cell: &usize| f64::from(flexes[cell].level(shortenings[solid.cells[cell].part as usize], ease));
        let mut fibres = Geometry::of_lines(cells.iter().map(line));
        fibres.set_attribute(
            Domain::Primitive,
            "tendon",
            Attribute::scalars(cells.iter().map(|&cell| muscles.fibres[cell].tendon)),
        )?;
        fibres.set_attribute(Domain::Primitive, "tension", Attribute::scalars(cells.iter().map(tension)))?;
        self.with_muscles(fibres, cells.iter().map(|&cell| solid.cells[cell].part))
    }

    /// A line for each segment of a cloth, with its length over that in the reference pose, and how far that is from 1.
    pub(super) fn segments(&self) -> Result<Geometry> {
        let (sheet, positions) = (self.body.sheet(), &self.state.dynamics.positions);
        let ends = |ends: &[u32; 2]| ends.map(|end| positions[end as usize]);
        let stretch = |segment: &[u32; 2]| Some(ends(segment)[0].distance(ends(segment)[1]) / sheet.length(*segment));
        let stretches =
            sheet.segments.iter().map(|segment| stretch(segment).filter(|at| at.is_finite()).unwrap_or(1.0));
        let mut lines = Geometry::of_lines(sheet.segments.iter().map(ends));
        lines.set_attribute(
            Domain::Primitive,
            "strain",
            Attribute::scalars(stretches.clone().map(|at| (at - 1.0).abs())),
        )?;
        lines.set_attribute(Domain::Primitive, "stretch", Attribute::scalars(stretches))?;
        Ok(lines)
    }

    /// A line from each attached point to where it is held, with its kind and what holds it.
    pub(super) fn attachments(&self) -> Result<Geometry> {
        let (body, poses, positions) = (self.body, &self.state.supports, &self.state.dynamics.positions);
        let (names, part) =
            (&body.paint.input.parts.names, |node: u32| body.paint.parts[body.sites[node as usize] as usize]);
        let own = body.attachments.iter().map(|attachment| (attachment, attachment.bond));
        let under = body.undersides.iter().map(|under| (&body.attachments[under.leader as usize], under.bond));
        let on_supports = own.chain(under).zip(&body.anchors).map(|((attachment, bond), anchor)| {
            let (point, own) = (self.place(anchor), body.paint.parts[bond.site as usize]);
            let Goal::Carried { support, rider } = attachment.goal else {
                return ([point, attachment.goal.position(poses)], bond.role, "", own);
            };
            let foot = if let Hold::Slide(slider) = attachment.hold {
                slider.foot(&poses[support], point)
            } else {
                rider.seat
            };
            ([point, poses[support].position(foot)], bond.role, body.supports.part_name(support, foot.triangle), own)
        });
        let links = body.model.links.iter().zip(&body.bonds).filter(|(_, bond)| bond.role != Role::Stretch).map(
            |(&[a, b], bond)| {
                let holder = if bond.role == Role::Solid { "core" } else { names[part(b) as usize].as_str() };
                ([a, b].map(|node| positions[node as usize]), bond.role, holder, part(a))
            },
        );
        let welds = body.muscles.iter().flat_map(|muscles| &muscles.welds);
        let welds = welds.map(|&(node, [own, other])| {
            ([positions[node as usize]; 2], Role::Glue, names[other as usize].as_str(), own)
        });
        let all: Vec<_> = on_supports.chain(links).chain(welds).collect();
        let mut lines = Geometry::of_lines(all.iter().map(|(ends, ..)| *ends));
        lines.set_attribute(Domain::Primitive, "kind", texts(all.iter().map(|(_, role, ..)| role.name())))?;
        lines.set_attribute(Domain::Primitive, "holder", texts(all.iter().map(|(_, _, holder, _)| *holder)))?;
        self.with_muscles(lines, all.iter().map(|(.., own)| *own))
    }

    /// A curve of one point for each end and each bone or muscle that holds it. A free end has an empty holder.
    pub(super) fn ends(&self) -> Result<Geometry> {
        let insertions = &self.muscles().insertions;
        let place = |(cell, point)| self.place(&stencil(self.body.solid(), cell, point));
        let mut ends = Geometry::of_lines(insertions.iter().map(|end| [end.place.map_or(DVec3::ZERO, place)]));
        ends.set_attribute(
            Domain::Primitive,
            "end",
            Attribute::scalars(insertions.iter().map(|end| f64::from(end.end))),
        )?;
        ends.set_attribute(
            Domain::Primitive,
            "holder",
            texts(insertions.iter().map(|end| end.holder.as_deref().unwrap_or(""))),
        )?;
        self.with_muscles(ends, insertions.iter().map(|end| end.muscle))
    }

    pub(super) fn flex_lines(&self) -> Result<Geometry> {
        let all = || {
            (0..).zip(&self.muscles().lines).flat_map(|(muscle, lines)| lines.iter().map(move |line| (muscle, line)))
        };
        let place = |goal: &Goal| goal.position(&self.state.supports);
        let mut lines = Geometry::of_lines(all().map(|(_, line)| line.points(&place)));
        lines.set_attribute(
            Domain::Primitive,
            "shortening",
            Attribute::scalars(all().map(|(_, line)| line.shortening(&place))),
        )?;
        self.with_muscles(lines, all().map(|(muscle, _)| muscle))
    }
}
