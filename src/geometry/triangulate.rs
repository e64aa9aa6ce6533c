//! Polygons to triangles, decided once on the rest shape so that no diagonal swaps later.

use glam::DVec3;

use super::area_vector;

/// Appends the polygon's triangles, wound as it is.
pub(super) fn triangulate(points: &[DVec3], corners: &[u32], triangles: &mut Vec<[u32; 3]>) {
    let fan = corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]);
    if corners.len() == 3 {
        return triangles.extend(fan);
    }
    let normal: DVec3 = fan.clone().map(|triangle| area_vector(points, triangle)).sum();
    if fan.clone().all(|triangle| area_vector(points, triangle).dot(normal) >= 0.0) {
        return triangles.extend(fan);
    }
    let (u, v) = normal.normalize().any_orthonormal_pair();
    let flat = corners
        .iter()
        .map(|&corner| points[corner as usize] - points[corners[0] as usize])
        .map(|p| [p.dot(u), p.dot(v)]);
    let mut ears: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut ears);
    triangles.extend(ears.chunks_exact(3).map(|ear| {
        let [a, b, c] = [0, 1, 2].map(|corner| corners[ear[corner] as usize]);
        if area_vector(points, [a, b, c]).dot(normal) >= 0.0 { [a, b, c] } else { [a, c, b] }
    }));
}
