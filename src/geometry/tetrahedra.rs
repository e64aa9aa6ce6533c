//! Questions about tetrahedra.

use glam::{DMat3, DVec3};
use rustc_hash::FxHashMap;

use super::Geometry;
use crate::error::{Result, ensure};

pub(crate) struct TetShape {
    /// Negative if it is inside out.
    pub volume: f64,
    /// Of the four linear shape functions.
    pub gradients: [DVec3; 4],
}

impl TetShape {
    /// From the first corner to the others.
    pub fn edges(points: &[DVec3], tet: [u32; 4]) -> DMat3 {
        let [a, b, c, d] = tet.map(|node| points[node as usize]);
        DMat3::from_cols(b - a, c - a, d - a)
    }

    pub fn of(points: &[DVec3], tet: [u32; 4]) -> Self {
        let edges = Self::edges(points, tet);
        let rows = edges.inverse().transpose();
        let gradients = [-rows.x_axis - rows.y_axis - rows.z_axis, rows.x_axis, rows.y_axis, rows.z_axis];
        Self { volume: edges.determinant() / 6.0, gradients }
    }
}

impl Geometry {
    /// The tetrahedra in positive orientation.
    pub(crate) fn oriented_tets(&self) -> Result<Vec<[u32; 4]>> {
        ensure!(self.primitive_count() > 0, "the geometry has no tetrahedra");
        let orient = |(index, &[a, b, c, d]): (usize, &[u32; 4])| {
            let edges = TetShape::edges(self.points(), [a, b, c, d]);
            let volume = edges.determinant() / 6.0;
            let longest = edges.x_axis.length().max(edges.y_axis.length()).max(edges.z_axis.length());
            ensure!(
                volume.abs() > 1e-7 * longest.powi(3),
                "tetrahedron {index} (points {a}, {b}, {c}, {d}) is flat; remove it, or pass a surface to fill"
            );
            Ok(if volume > 0.0 { [a, b, c, d] } else { [b, a, c, d] })
        };
        self.indices().as_chunks().0.iter().enumerate().map(orient).collect()
    }
}

/// The faces that only one tetrahedron of a part has, facing outwards, each with the index of that tetrahedron.
/// The tetrahedra come with their indices, and are positively oriented.
pub(crate) fn boundary(
    tets: impl IntoIterator<Item = (u32, [u32; 4])>,
    part: impl Fn(u32) -> u32,
) -> (Vec<[u32; 3]>, Vec<u32>) {
    let mut unmatched = FxHashMap::default();
    for (index, [a, b, c, d]) in tets {
        for face in [[a, c, b], [a, b, d], [a, d, c], [b, c, d]] {
            let mut key = face;
            key.sort_unstable();
            let key = (key, part(index));
            if unmatched.remove(&key).is_none() {
                unmatched.insert(key, (face, index));
            }
        }
    }
    let mut faces: Vec<_> = unmatched.into_values().collect();
    faces.sort_unstable();
    faces.into_iter().unzip()
}
