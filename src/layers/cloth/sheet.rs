//! The nodes, segments and creases that polygons or curves make.

use glam::DVec3;

use crate::geometry::{Groups, Pose, SurfacePoint, area_vector, median_order};
use crate::solver::{Crease, Model};

/// Of the median node's area, the least that any has. Lighter ones would make weak links.
const LEAST_AREA: f64 = 0.4;

pub(in crate::layers) struct Sheet {
    /// For each point of the input that a triangle uses.
    pub node_of_point: Vec<Option<u32>>,
    /// Per node: its place on the input, where it is in the reference pose, and its share of the area there.
    pub places: Vec<SurfacePoint>,
    pub reference: Vec<DVec3>,
    pub areas: Vec<f64>,
    /// Per node: the least height of its triangles, or the least length of its curve's segments.
    pub heights: Vec<f64>,
    /// Per node, the width of its curve. Polygons have none.
    pub widths: Vec<f64>,
    /// Of nodes. A segment of a curve repeats its last.
    pub triangles: Vec<[u32; 3]>,
    pub segments: Vec<[u32; 2]>,
    /// The median length of those.
    pub spacing: f64,
}

pub(super) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.filter(|value| *value > 0.0).collect();
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

/// How a crease's angle grows as each of its nodes moves, and that angle. Nothing if a triangle is flat.
pub(super) fn bend(points: &[DVec3], nodes: [u32; 4]) -> Option<([DVec3; 4], f64)> {
    let [from, to, left, right] = nodes.map(|node| points[node as usize]);
    let (hinge, left, right) = (to - from, left - from, right - from);
    let axis = hinge.try_normalize()?;
    let (first, second) = (axis.cross(left), right.cross(axis));
    let angle = first.dot(right).atan2(first.dot(second));
    let least = first.length_squared().min(second.length_squared());
    let (first, second) = (first / first.length_squared(), second / second.length_squared());
    let at_to = -(first * left.dot(hinge) + second * right.dot(hinge)) / hinge.length_squared();
    (least > 1e-6 * hinge.length_squared()).then_some(([-(first + second + at_to), at_to, first, second], angle))
}

impl Sheet {
    /// `reference` has a place for each point of `start`, as has `widths` for curves.
    pub fn new(start: &Pose, reference: &[DVec3], widths: Option<&[f64]>) -> Self {
        let surface = &start.surface;
        let mut points: Vec<usize> =
            (0..reference.len()).filter(|&point| !surface.fans.of(point as u32).is_empty()).collect();
        // Nodes that are near each other are then near in memory.
        median_order(&mut points, &|&point| start.points[point] - start.points[0], 32);
        points.chunks_mut(32).for_each(<[_]>::sort_unstable);
        let mut node_of_point = vec![None; reference.len()];
        points.iter().zip(0..).for_each(|(&point, node)| node_of_point[point] = Some(node));
        let place = |&point: &usize| {
            let triangle = surface.fans.of(point as u32)[0];
            let corner = surface.triangles[triangle as usize].iter().position(|&corner| corner as usize == point);
            SurfacePoint { triangle, weights: [1, 2].map(|own| f32::from(corner == Some(own))) }
        };
        let places = points.iter().map(place).collect();
        let node = |point: u32| node_of_point[point as usize].expect("a triangle uses it");
        let triangles: Vec<_> = start.surface.triangles.iter().map(|corners| corners.map(node)).collect();
        let segments: Vec<_> =
            start.surface.edges().into_iter().filter(|[a, b]| a != b).map(|ends| ends.map(node)).collect();
        let reference: Vec<_> = points.iter().map(|&point| reference[point]).collect();
        let widths: Vec<f64> = widths.iter().flat_map(|widths| points.iter().map(|&point| widths[point])).collect();
        let length = |a: u32, b: u32| reference[a as usize].distance(reference[b as usize]);
        let (mut areas, mut heights) = (vec![0.0; points.len()], vec![f64::INFINITY; points.len()]);
        for &[a, b, c] in &triangles {
            let (area, longest) =
                (area_vector(&reference, [a, b, c]).length(), length(a, b).max(length(b, c)).max(length(c, a)));
            for corner in
                [a, b, c].into_iter().take(if widths.is_empty() { 3 } else { 2 }).map(|corner| corner as usize)
            {
                let (share, height) = match widths.get(corner) {
                    Some(width) => (0.5 * longest * width, longest),
                    None => (area / 3.0, 2.0 * area / longest.max(f64::MIN_POSITIVE)),
                };
                (areas[corner], heights[corner]) = (areas[corner] + share, heights[corner].min(height));
            }
        }
        let least = LEAST_AREA * median(areas.iter().copied());
        areas.iter_mut().for_each(|area| *area = area.max(least));
        let spacing = median(segments.iter().map(|&[a, b]| length(a, b)));
        Self { node_of_point, places, reference, areas, heights, widths, triangles, segments, spacing }
    }

    /// `flatness` takes each node's share of the reference angle away.
    pub fn model(&self, start: &Pose, density: impl Fn(usize) -> f64, flatness: impl Fn(usize) -> f64) -> Model {
        let mut rest = vec![DVec3::ZERO; self.areas.len()];
        for (node, point) in self.node_of_point.iter().zip(&start.points) {
            node.iter().for_each(|&node| rest[node as usize] = *point);
        }
        let fans = Groups::around_points(self.areas.len(), &self.triangles);
        let crease = |&[a, b]: &[u32; 2]| {
            let fan = if fans.of(a).len() < fans.of(b).len() { fans.of(a) } else { fans.of(b) };
            let sharing = fan.iter().map(|&triangle| self.triangles[triangle as usize]);
            let mut thirds = sharing
                .filter(|corners| corners.contains(&a) && corners.contains(&b))
                .flatten()
                .filter(|&node| node != a && node != b);
            let first = thirds.next();
            // Where more than two triangles meet, each is creased against the first.
            let creases = thirds.filter_map(move |third| {
                let nodes = [a, b, first?, third];
                let (gradients, angle) = bend(&self.reference, nodes)?;
                let leverage = (gradients[2].length_squared() + gradients[3].length_squared()) as f32;
                Some((nodes, angle, leverage))
            });
            creases.collect::<Vec<_>>()
        };
        let creases = self.segments.iter().flat_map(crease).map(|(nodes, angle, leverage)| {
            let kept = 1.0 - 0.5 * (flatness(nodes[0] as usize) + flatness(nodes[1] as usize));
            Crease { nodes, angle: (kept * angle) as f32, leverage }
        });
        Model {
            rest,
            inverse_masses: self.areas.iter().enumerate().map(|(node, area)| (area * density(node)).recip()).collect(),
            segments: self.segments.clone(),
            creases: creases.collect(),
            ..Model::default()
        }
    }

    pub fn length(&self, [a, b]: [u32; 2]) -> f64 {
        self.reference[a as usize].distance(self.reference[b as usize])
    }
}
