//! Adds the guides' roots to the skin's mesh.

use glam::DVec3;

use super::mesh::Mesh;
use crate::cancel;
use crate::geometry::{Pose, SurfacePoint, area_vector, areas_across};

/// A root with less than this weight of a corner is on the edge across from it.
const SNAP: f64 = 1e-4;

/// The weights of a triangle's corners at a point in its plane.
fn weights(mesh: &Mesh, triangle: u32, point: DVec3) -> DVec3 {
    let corners = mesh.triangles[triangle as usize];
    let areas = areas_across(corners.map(|corner| mesh.at(corner)), point, area_vector(&mesh.points, corners));
    areas / areas.element_sum().max(f64::MIN_POSITIVE)
}

/// Whole numbers keep rounding from breaking the ties of a lattice.
fn rounded(weight: f64) -> i64 {
    (weight * 30_011.0).round() as i64
}

/// Returns the vertex of each guide, or nothing for those that the passes did not get to.
pub(super) fn insert_roots(mesh: &mut Mesh, skin: &Pose, seats: &[SurfacePoint], passes: usize) -> Vec<Option<u32>> {
    let roots: Vec<DVec3> = seats.iter().map(|&seat| skin.position(seat)).collect();
    let (mut vertices, mut waiting) = (vec![None; seats.len()], vec![Vec::new(); mesh.triangles.len()]);
    // A root at a corner is done. Any other waits in its triangle.
    let place = |mesh: &Mesh, vertices: &mut [Option<u32>], waiting: &mut [Vec<usize>], guide: usize, triangle: u32| {
        let weights = weights(mesh, triangle, roots[guide]);
        match weights.cmpgt(DVec3::splat(SNAP)).bitmask().count_ones() {
            0 | 1 => vertices[guide] = Some(mesh.triangles[triangle as usize][weights.max_position()]),
            _ => waiting[triangle as usize].push(guide),
        }
    };
    seats.iter().enumerate().for_each(|(guide, seat)| place(mesh, &mut vertices, &mut waiting, guide, seat.triangle));
    let mut busy: Vec<u32> = seats.iter().map(|seat| seat.triangle).collect();
    for _ in 0..passes {
        busy.retain(|&triangle| !waiting[triangle as usize].is_empty());
        busy.sort_unstable();
        busy.dedup();
        if busy.is_empty() {
            break;
        }
        for triangle in busy.clone() {
            cancel::poll();
            // The most central root first, so that the number of passes grows with the logarithm.
            let all = waiting[triangle as usize].iter().map(|&guide| weights(mesh, triangle, roots[guide])).enumerate();
            let Some((at, central)) = all.min_by_key(|(_, weights)| rounded(weights.length_squared())) else {
                continue;
            };
            let touched = mesh.triangles[triangle as usize].into_iter().zip(central.to_array());
            let (corners, shares): (Vec<u32>, Vec<f64>) = touched.filter(|&(_, weight)| weight > SNAP).unzip();
            let point =
                corners.iter().zip(&shares).map(|(&corner, share)| (mesh.at(corner) - mesh.at(corners[0])) * share);
            let vertex = mesh.add_vertex(mesh.at(corners[0]) + point.sum::<DVec3>() / shares.iter().sum::<f64>());
            vertices[waiting[triangle as usize].swap_remove(at)] = Some(vertex);
            for triangle in if let [a, b] = corners[..] { mesh.sharing([a, b]).collect() } else { vec![triangle] } {
                let pieces = mesh.split(triangle, &corners, vertex);
                waiting.resize(mesh.triangles.len(), Vec::new());
                for guide in std::mem::take(&mut waiting[triangle as usize]) {
                    let depth = |piece: &&u32| rounded(weights(mesh, **piece, roots[guide]).min_element());
                    place(
                        mesh,
                        &mut vertices,
                        &mut waiting,
                        guide,
                        *pieces.iter().max_by_key(depth).unwrap_or(&triangle),
                    );
                }
                busy.extend(pieces);
            }
        }
    }
    vertices
}
