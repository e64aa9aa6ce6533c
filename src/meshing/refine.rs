//! Halves the long edges of a triangle mesh.

use crate::cancel;
use glam::DVec3;
use rustc_hash::FxHashMap;

pub(super) struct Refined {
    /// The input's, then the new ones.
    pub points: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// For each point, an input point near it.
    pub sources: Vec<u32>,
    /// For each triangle, the input's that it is part of.
    pub parents: Vec<u32>,
}

/// Whether an edge is split depends on its length alone, so neighbouring triangles agree.
pub(super) fn refine(points: &[DVec3], triangles: &[[u32; 3]], longest_edge: f64) -> Refined {
    let mut refined = Refined {
        points: points.to_vec(),
        triangles: Vec::new(),
        parents: Vec::new(),
        sources: (0..points.len() as u32).collect(),
    };
    let mut midpoints = FxHashMap::default();
    let mut pending: Vec<_> = triangles.iter().copied().zip(0..triangles.len() as u32).rev().collect();
    while let Some(([a, b, c], parent)) = pending.pop() {
        let length =
            |[from, to, _]: [u32; 3]| refined.points[from as usize].distance_squared(refined.points[to as usize]);
        // The margin keeps rounding from choosing between equal edges.
        let longest = [[b, c, a], [c, a, b]]
            .into_iter()
            .fold([a, b, c], |best, next| if length(next) > 1.0001 * length(best) { next } else { best });
        if length(longest) <= longest_edge * longest_edge {
            refined.triangles.push([a, b, c]);
            refined.parents.push(parent);
            cancel::poll_sometimes(refined.parents.len());
            continue;
        }
        let [from, to, apex] = longest;
        let middle = *midpoints.entry((from.min(to), from.max(to))).or_insert_with(|| {
            let middle = refined.points[from as usize].midpoint(refined.points[to as usize]);
            let [first, second] = [from, to].map(|end| refined.sources[end as usize]);
            let is_first_nearer =
                points[first as usize].distance(middle) < 1.0001 * points[second as usize].distance(middle);
            refined.sources.push(if is_first_nearer { first } else { second });
            refined.points.push(middle);
            refined.points.len() as u32 - 1
        });
        pending.extend([([middle, to, apex], parent), ([from, middle, apex], parent)]);
    }
    refined
}
