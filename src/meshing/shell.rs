//! One layer of prisms under an evenly resampled surface, each cut into three tetrahedra.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::resample::resample;
use crate::cancel::Polled;
use crate::geometry::{Pose, Surface};

/// Times that a node's depth may be halved to keep its prisms from folding.
const MAX_THINNINGS: usize = 4;

pub(crate) struct Shell {
    /// The resampled surface. Its point `i` is node `i`, and node `i + count` lies under it.
    pub outer: Pose,
    pub inner: Vec<DVec3>,
    pub spacing: f64,
    pub tets: Vec<[u32; 4]>,
    /// Per outer node: the area it stands for, and an input point near it.
    pub areas: Vec<f64>,
    pub sources: Vec<u32>,
    cluster_of_point: Vec<Option<u32>>,
}

impl Shell {
    /// `triangles` face outwards, and `thickness` is given per input point.
    pub fn new(points: &[DVec3], triangles: &[[u32; 3]], spacing: f64, thickness: &[f64]) -> Self {
        let even = resample(points, triangles, spacing);
        let mut depths: Vec<f64> = even.sources.iter().map(|&source| thickness[source as usize]).collect();
        let outer = Pose::new(Arc::new(Surface::from_triangles(even.points.len(), even.triangles)), even.points);
        let mut shell = Self {
            outer,
            inner: Vec::new(),
            spacing,
            tets: Vec::new(),
            areas: even.areas,
            sources: even.sources,
            cluster_of_point: even.cluster_of_point,
        };
        for _ in 0..=MAX_THINNINGS {
            shell.inner = shell
                .outer
                .points
                .iter()
                .zip(&even.normals)
                .zip(&depths)
                .map(|((point, normal), depth)| point - normal * depth)
                .collect();
            let (mut tets, mut is_folded) = (Vec::new(), vec![false; depths.len()]);
            for &triangle in shell.outer.surface.triangles.iter().polled() {
                let depth = triangle.iter().map(|&node| depths[node as usize]).fold(f64::INFINITY, f64::min);
                // A fortieth of the volume that a tetrahedron of a regular prism has.
                let least_volume = spacing * spacing * depth / 280.0;
                for tet in prism(triangle, depths.len() as u32) {
                    match shell.volume(tet) > least_volume {
                        true => tets.push(tet),
                        false => triangle.iter().for_each(|&node| is_folded[node as usize] = true),
                    }
                }
            }
            shell.tets = tets;
            if !is_folded.contains(&true) {
                break;
            }
            depths.iter_mut().zip(is_folded).filter(|(_, is_folded)| *is_folded).for_each(|(depth, _)| *depth *= 0.5);
        }
        shell
    }

    pub fn nodes(&self) -> Vec<DVec3> {
        [self.outer.points.as_slice(), &self.inner].concat()
    }

    /// Puts the nodes in other places. Returns the first tetrahedron that this flattens or turns inside out.
    pub fn move_nodes(&mut self, nodes: &[DVec3]) -> Option<usize> {
        let before: Vec<f64> = self.tets.iter().map(|&tet| self.volume(tet)).collect();
        let (outer, inner) = nodes.split_at(self.inner.len());
        (self.outer, self.inner) = (Pose::new(self.outer.surface.clone(), outer.to_vec()), inner.to_vec());
        self.tets.iter().zip(before).position(|(&tet, before)| self.volume(tet) < 1e-3 * before)
    }

    fn volume(&self, tet: [u32; 4]) -> f64 {
        let [a, b, c, d] = tet.map(|node| {
            *self.outer.points.get(node as usize).unwrap_or_else(|| &self.inner[node as usize - self.inner.len()])
        });
        (b - a).cross(c - a).dot(d - a) / 6.0
    }

    /// Weights of outer nodes that give an input point, or nothing if no triangle uses it. With them comes the
    /// point's height over the resampled surface, as weights of the nodes at both ends of the prism's edges.
    pub fn weights(&self, index: usize, point: DVec3) -> Option<Vec<(u32, f64)>> {
        let cluster = self.cluster_of_point[index]?;
        let Some(&start) = self.outer.surface.fans.of(cluster).first() else { return Some(vec![(cluster, 1.0)]) };
        let seat = self.outer.walk(start, point);
        let (nodes, [a, b, c]) =
            (self.outer.surface.triangles[seat.triangle as usize], self.outer.corners(seat.triangle));
        let [u, v] = seat.weights.map(f64::from);
        let near = [1.0 - u - v, u, v];
        let up: DVec3 = nodes
            .iter()
            .zip(near)
            .map(|(&node, weight)| (self.outer.points[node as usize] - self.inner[node as usize]) * weight)
            .sum();
        let frame = DMat3::from_cols(b - a, c - a, up);
        if frame.determinant() <= 0.05 * (b - a).length() * (c - a).length() * up.length() {
            return Some(nodes.into_iter().zip(near).collect());
        }
        let [u, v, height] = (frame.inverse() * (point - a)).to_array();
        let pairs = nodes.into_iter().zip([1.0 - u - v, u, v]).zip(near);
        Some(
            pairs
                .flat_map(|((node, flat), near)| {
                    [(node, flat + height * near), (node + self.inner.len() as u32, -height * near)]
                })
                .collect(),
        )
    }
}

/// Each side is cut from its lower-numbered outer node, so that neighbouring prisms agree.
fn prism(triangle: [u32; 3], count: u32) -> [[u32; 4]; 3] {
    let mut sorted = triangle;
    sorted.sort_unstable();
    let [a, b, c] = sorted;
    let keeps_winding = [[a, b, c], [b, c, a], [c, a, b]].contains(&triangle);
    let tets = [[a, c, b, c + count], [a, c + count, b, b + count], [a, c + count, b + count, a + count]];
    tets.map(|[p, q, r, s]| if keeps_winding { [p, q, r, s] } else { [q, p, r, s] })
}
