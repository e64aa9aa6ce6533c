//! The connectivity of a polygon mesh, cleaned up: triangulated, stitched and consistently wound.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::orient::{for_each_edge, orient_consistently};
use super::triangulate::triangulate;
use super::{DisjointSets, Geometry, Groups, Parts, Primitive, Winding, boundary, distinct_corners};
use crate::cancel::Polled;
use crate::error::{Result, ensure};

/// Which open edges are stitched where their points coincide.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Seams {
    /// For things that touch but move apart, such as bones and muscles.
    WithinParts,
    /// For one skin, however it is divided.
    All,
}

pub(crate) struct Surface {
    /// Corners are the input's points. Of those that were stitched together, only the first is used.
    pub triangles: Vec<[u32; 3]>,
    pub part_of_triangle: Vec<u32>,
    /// The input's polygon or tetrahedron that each belongs to.
    pub primitive_of_triangle: Vec<u32>,
    /// The triangles around each point.
    pub fans: Groups,
    /// The connected piece of each point. An unused point is a piece of its own.
    pub piece_of_point: Vec<u32>,
    pub piece_points: Groups,
    /// For each point, the one that stands for it in `triangles`.
    pub stitched: Vec<u32>,
    pub is_closed: bool,
}

impl Surface {
    pub fn new(geometry: &Geometry, parts: &Parts, seams: Seams, role: &str) -> Result<Self> {
        geometry.expect(Primitive::Polygons, role)?;
        let points = geometry.points();
        let (mut triangles, mut polygons) = (Vec::new(), Vec::new());
        for polygon in (0..geometry.primitive_count()).polled() {
            triangulate(points, &geometry.indices()[geometry.span(polygon)], &mut triangles);
            polygons.resize(triangles.len(), polygon as u32);
        }
        let stitched = stitch(points, &triangles, |point| if seams == Seams::All { 0 } else { parts.of_point[point] });
        let mut seen = FxHashSet::default();
        let (mut triangles, polygons): (Vec<_>, Vec<_>) = triangles
            .into_iter()
            .map(|triangle| triangle.map(|point| stitched[point as usize]))
            .map(|[a, b, c]| if geometry.winding == Winding::Clockwise { [a, c, b] } else { [a, b, c] })
            .zip(polygons)
            .polled()
            .filter(|&(corners, polygon)| {
                distinct_corners(corners).is_some_and(|key| seen.insert((key, parts.of_primitive[polygon as usize])))
            })
            .unzip();
        ensure!(
            triangles.iter().any(|&triangle| area_vector(points, triangle) != DVec3::ZERO),
            "{role} has no face with an area"
        );
        orient_consistently(points, &mut triangles);
        Ok(Self { stitched, ..Self::of_primitives(parts, triangles, polygons) })
    }

    /// The outer faces of each part of some positively oriented tetrahedra.
    pub fn around_tets(tets: &[[u32; 4]], parts: &Parts) -> Result<Self> {
        let (triangles, owners) = boundary((0..).zip(tets.iter().copied()), |tet| parts.of_primitive[tet as usize]);
        ensure!(!triangles.is_empty(), "the tetrahedra have no outer face; remove the duplicates among them");
        Ok(Self::of_primitives(parts, triangles, owners))
    }

    /// Each segment of some curves as a triangle that repeats its last corner.
    pub fn along_curves(geometry: &Geometry, parts: &Parts) -> Result<Self> {
        let of_curve = |curve: usize| {
            let points = geometry.span(curve);
            (points.start as u32 + 1..points.end as u32).map(move |to| ([to - 1, to, to], curve as u32))
        };
        let (triangles, curves): (Vec<_>, _) = (0..geometry.primitive_count()).flat_map(of_curve).unzip();
        ensure!(!triangles.is_empty(), "the geometry has no curve of two points or more");
        Ok(Self::of_primitives(parts, triangles, curves))
    }

    fn of_primitives(parts: &Parts, triangles: Vec<[u32; 3]>, primitive_of_triangle: Vec<u32>) -> Self {
        let part_of_triangle = primitive_of_triangle.iter().map(|&at| parts.of_primitive[at as usize]).collect();
        Self { part_of_triangle, primitive_of_triangle, ..Self::from_triangles(parts.of_point.len(), triangles) }
    }

    /// A surface of one part, from triangles that need no cleaning.
    pub fn from_triangles(points: usize, triangles: Vec<[u32; 3]>) -> Self {
        let (mut pieces, mut is_closed) = (DisjointSets::new(points), true);
        for_each_edge(points, &triangles, |uses| {
            pieces.join(uses[0].ends[0], uses[0].ends[1]);
            is_closed &= uses.len() > 1;
        });
        let (piece_of_point, piece_count) = pieces.into_numbers();
        Self {
            fans: Groups::around_points(points, &triangles),
            part_of_triangle: vec![0; triangles.len()],
            primitive_of_triangle: (0..triangles.len() as u32).collect(),
            piece_points: Groups::by_key(piece_count, &piece_of_point),
            stitched: (0..points as u32).collect(),
            triangles,
            piece_of_point,
            is_closed,
        }
    }

    /// Turns a surface that encloses a negative volume right side out.
    pub fn facing_outwards(mut self, points: &[DVec3]) -> Self {
        if enclosed_volume(points, &self.triangles) < 0.0 {
            self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        self
    }

    /// Each edge once.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        let mut edges = Vec::new();
        for_each_edge(self.fans.len(), &self.triangles, |uses| edges.push(uses[0].ends));
        edges
    }

    pub fn piece_of_triangle(&self, triangle: u32) -> u32 {
        self.piece_of_point[self.triangles[triangle as usize][0] as usize]
    }
}

/// Maps each point on an open edge to the first such point with its position and group.
fn stitch(points: &[DVec3], triangles: &[[u32; 3]], group: impl Fn(usize) -> u32) -> Vec<u32> {
    let mut is_open = vec![false; points.len()];
    for_each_edge(points.len(), triangles, |uses| {
        if let [only] = uses {
            only.ends.iter().for_each(|&end| is_open[end as usize] = true);
        }
    });
    let mut first = FxHashMap::default();
    let stitched = (0..points.len()).map(|point| match is_open[point] {
        true => *first.entry((position_key(points[point]), group(point))).or_insert(point as u32),
        false => point as u32,
    });
    stitched.polled().collect()
}

/// Equal for equal positions. Adding zero turns -0 into 0.
pub(crate) fn position_key(point: DVec3) -> [u64; 3] {
    (point + 0.0).to_array().map(f64::to_bits)
}

/// The triangle's normal, as long as its area is large.
#[inline]
pub(crate) fn area_vector(points: &[DVec3], triangle: [u32; 3]) -> DVec3 {
    let [a, b, c] = triangle.map(|corner| points[corner as usize]);
    0.5 * (b - a).cross(c - a)
}

/// Signed volume. Holes count as closed by a cone from the mean of a few spread corners.
pub(crate) fn enclosed_volume(points: &[DVec3], triangles: &[[u32; 3]]) -> f64 {
    let spread = triangles.iter().step_by(triangles.len().div_ceil(64).max(1));
    let apex = spread.clone().map(|triangle| points[triangle[0] as usize]).sum::<DVec3>() / spread.len() as f64;
    triangles
        .iter()
        .map(|&triangle| area_vector(points, triangle).dot(points[triangle[0] as usize] - apex))
        .sum::<f64>()
        / 3.0
}

/// The lowest and the highest corner of the box around the points.
pub(crate) fn bounds(points: impl IntoIterator<Item = DVec3>) -> (DVec3, DVec3) {
    points
        .into_iter()
        .fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(low, high), point| (low.min(point), high.max(point)))
}

/// Whether two such boxes meet.
pub(crate) fn overlap(first: (DVec3, DVec3), second: (DVec3, DVec3)) -> bool {
    first.0.cmple(second.1).all() && second.0.cmple(first.1).all()
}

/// The axis of a vector's largest component. A slant breaks the ties of a lattice, so that rounding does not.
pub(crate) fn slanted_axis(vector: DVec3) -> usize {
    (vector.abs() * DVec3::new(1.0, 1.0131, 1.0293)).max_position()
}
