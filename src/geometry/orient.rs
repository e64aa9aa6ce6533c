//! Edges of a triangle list, and the repair of faces that are wound against their neighbours.

use glam::DVec3;

use super::{Groups, area_vector};
use crate::cancel::Polled;

/// One triangle's use of an edge. `ends` is ascending, and `forward` says whether the triangle runs that way.
#[derive(Clone, Copy)]
pub(super) struct EdgeUse {
    pub ends: [u32; 2],
    triangle: u32,
    forward: bool,
}

/// Calls `visit` with all uses of each edge, in ascending order of edges.
pub(super) fn for_each_edge(points: usize, triangles: &[[u32; 3]], mut visit: impl FnMut(&[EdgeUse])) {
    let mut uses = Vec::new();
    for (point, around) in (0..).zip(Groups::around_points(points, triangles).iter()).polled() {
        uses.clear();
        for &triangle in around {
            let [a, b, c] = triangles[triangle as usize];
            let starting_here = [[a, b], [b, c], [c, a]].into_iter().filter(|&[from, to]| from.min(to) == point);
            uses.extend(starting_here.map(|[from, to]| EdgeUse {
                ends: [point, from.max(to)],
                triangle,
                forward: from < to,
            }));
        }
        uses.sort_by_key(|edge| edge.ends[1]);
        uses.chunk_by(|a, b| a.ends == b.ends).for_each(&mut visit);
    }
}

/// Winds each manifold patch as the greater part of its area is wound.
pub(super) fn orient_consistently(points: &[DVec3], triangles: &mut [[u32; 3]]) {
    // The low bit of a neighbour says that it disagrees.
    let mut pairs = Vec::new();
    for_each_edge(points.len(), triangles, |uses| {
        if let [a, b] = uses {
            let disagree = u32::from(a.forward == b.forward);
            pairs.extend([(a.triangle, b.triangle << 1 | disagree), (b.triangle, a.triangle << 1 | disagree)]);
        }
    });
    if pairs.iter().all(|(_, neighbour)| neighbour & 1 == 0) {
        return;
    }
    let neighbours = Groups::new(triangles.len(), pairs.iter().copied());
    let mut seen = vec![false; triangles.len()];
    for start in 0..triangles.len() {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        let (mut patch, mut next, mut areas) = (vec![(start as u32, 0)], 0, [0.0; 2]);
        while let Some(&(triangle, side)) = patch.get(next) {
            next += 1;
            areas[side as usize] += area_vector(points, triangles[triangle as usize]).length();
            for neighbour in neighbours.of(triangle) {
                if !std::mem::replace(&mut seen[(neighbour >> 1) as usize], true) {
                    patch.push((neighbour >> 1, side ^ (neighbour & 1)));
                }
            }
        }
        let minority = u32::from(areas[1] <= areas[0]);
        patch
            .iter()
            .filter(|(_, side)| *side == minority)
            .for_each(|&(triangle, _)| triangles[triangle as usize].swap(1, 2));
    }
}
