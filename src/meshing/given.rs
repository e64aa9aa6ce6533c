//! A solid from the caller's own tetrahedra, with a surface embedded in it.

use glam::DVec3;

use super::samples;
use super::solid::{Cell, Shape, Solid};
use crate::context::Context;
use crate::geometry::{Pose, Surface, TetShape};

impl Solid {
    /// `tets` are positively oriented and sorted by part. Each comes with its part and its filled share.
    pub fn of_tets(nodes: &[DVec3], tets: &[([u32; 4], u32, f64)]) -> Self {
        let volume: f64 = tets.iter().map(|(tet, ..)| TetShape::edges(nodes, *tet).determinant() / 6.0).sum();
        let mut solid = Self::empty((5.0 * volume / tets.len() as f64).cbrt(), 0);
        let cell = |&(tet, part, fill): &([u32; 4], u32, f64)| {
            let corners = std::array::from_fn(|corner| tet[corner % 4]);
            Cell { corners, shape: Shape::Tet, part, fill, patch: None, source: tet[0] }
        };
        (solid.nodes, solid.cells) = (nodes.to_vec(), tets.iter().map(cell).collect());
        solid
    }

    /// Shares a surface out among the cells. With `has_parts`, a part of it lies only in the cells of that part, and
    /// each part must have some.
    pub fn holding(self, context: &Context, surface: &Pose, has_parts: bool) -> Self {
        let (mut solid, Surface { triangles, part_of_triangle: parts, .. }) = (self, &*surface.surface);
        let sources = context.map(&solid.cells, |cell| {
            let (centre, is_own) = (solid.centre(cell), |at| !has_parts || parts[at as usize] == cell.part);
            let near = surface.closest_where(centre, f64::INFINITY, is_own);
            triangles[near.unwrap_or_else(|| surface.closest(centre)).triangle as usize][0]
        });
        solid.cells.iter_mut().zip(sources).for_each(|(cell, source)| cell.source = source);

        let locate = |solid: &Self, point, part| {
            solid.locate(point, |cell| !has_parts || cell.part == part).expect("each part has tetrahedra")
        };
        let samples = samples(surface, 0.5 * solid.size);
        let homes = context.map(&samples, |sample| locate(&solid, sample.centre, parts[sample.triangle as usize]));
        for (sample, home) in samples.iter().zip(homes) {
            let (area, centre) = solid.cells[home].patch.get_or_insert((0.0, sample.centre));
            *area += sample.area;
            *centre = centre.lerp(sample.centre, sample.area / *area);
        }
        let points: Vec<u32> = (0..surface.points.len() as u32).collect();
        solid.cell_of_point = context.map(&points, |&point| {
            let triangle = *surface.surface.fans.of(point).first()?;
            Some(locate(&solid, surface.points[point as usize], parts[triangle as usize]) as u32)
        });
        solid
    }

    /// Whether these are its own tetrahedra, in its own order, whatever their nodes' numbers.
    pub fn has_tets(&self, nodes: &[DVec3], tets: &[[u32; 4]]) -> bool {
        let is_same = |(own, given): ([u32; 4], &[u32; 4])| {
            own.iter()
                .zip(given)
                .all(|(&own, &given)| self.node(own).distance(nodes[given as usize]) < 1e-3 * self.size)
        };
        let own = || self.cells.iter().flat_map(Cell::tets);
        own().count() == tets.len() && own().zip(tets).all(is_same)
    }
}
