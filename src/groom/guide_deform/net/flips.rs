//! Evens out triangles by flipping edges towards Delaunay's triangulation.

use super::mesh::Mesh;
use crate::cancel;

/// Of a sum of cotangents. Four points on a circle, as in a lattice, keep the diagonal that they have.
const TOLERANCE: f64 = 1e-3;

/// The cotangent of an angle that is too wide to face an edge that cannot be flipped: 100 degrees.
const TOO_WIDE: f64 = -0.18;

fn cotangent(mesh: &Mesh, apex: u32, edge: [u32; 2]) -> f64 {
    let [first, second] = edge.map(|end| mesh.at(end) - mesh.at(apex));
    first.dot(second) / first.cross(second).length().max(f64::MIN_POSITIVE)
}

/// The edges of the triangles at some vertices, but for the last of an open fan.
pub(super) fn edges_around(mesh: &Mesh, vertices: impl Iterator<Item = u32>) -> Vec<[u32; 2]> {
    let of_vertex = |vertex| mesh.fan(vertex).iter().map(move |&triangle| (vertex, mesh.after(triangle, vertex)));
    vertices.flat_map(of_vertex).flat_map(|(a, [b, c])| [[a, b], [b, c]]).collect()
}

/// Starts from `edges`. A rim or a crease cannot be flipped: where a root lies close to one, it is split at that
/// root's foot, or hair there would go by the guides at its far ends.
pub(super) fn even_out(mesh: &mut Mesh, mut edges: Vec<[u32; 2]>, passes: usize, is_root: impl Fn(u32) -> bool) {
    for _ in 0..passes {
        if edges.is_empty() {
            break;
        }
        edges.iter_mut().for_each(|edge| *edge = [edge[0].min(edge[1]), edge[0].max(edge[1])]);
        edges.sort_unstable_by_key(|&[a, b]| u64::from(a) << 32 | u64::from(b));
        edges.dedup();
        for edge @ [a, b] in std::mem::take(&mut edges) {
            cancel::poll();
            if let Some(sides) = mesh.sides(edge) {
                let [c, d] = sides.map(|side| mesh.apex(side, edge));
                if cotangent(mesh, c, edge) + cotangent(mesh, d, edge) >= -TOLERANCE {
                    continue;
                }
                if mesh.flip(edge, sides) {
                    edges.extend([[a, c], [c, b], [b, d], [d, a]]);
                    continue;
                }
            }
            let is_close = |&apex: &u32| is_root(apex) && cotangent(mesh, apex, edge) < TOO_WIDE;
            let close = mesh.sharing(edge).map(|side| mesh.apex(side, edge)).find(is_close);
            if let Some(root) = close {
                let foot = mesh.at(a) + (mesh.at(root) - mesh.at(a)).project_onto(mesh.at(b) - mesh.at(a));
                let (vertex, sides) = (mesh.add_vertex(foot), mesh.sharing(edge).collect::<Vec<_>>());
                sides.into_iter().for_each(|side| drop(mesh.split(side, &edge, vertex)));
                edges.extend(edges_around(mesh, [vertex].into_iter()));
            }
        }
    }
}
