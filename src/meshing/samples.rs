//! A surface as small flat pieces, evenly spread. The two sides of a thin sheet get pieces of their own.

use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

use super::grid::Grid;
use super::refine::refine;
use crate::cancel::Polled;
use crate::geometry::{Pose, area_vector, bounds, slanted_axis};

pub(crate) struct Sample {
    pub centre: DVec3,
    pub normal: DVec3,
    pub area: f64,
    /// A triangle that it lies on or near, of its own part.
    pub triangle: u32,
}

/// One sample for each piece of the surface, cube of a grid and axis that the surface faces along there.
pub(crate) fn samples(pose: &Pose, spacing: f64) -> Vec<Sample> {
    let surface = &pose.surface;
    let fine = refine(&pose.points, &surface.triangles, spacing);
    let grid =
        Grid::around(bounds(surface.triangles.as_flattened().iter().map(|&at| pose.points[at as usize])), spacing);
    let (mut samples, mut found) = (Vec::<Sample>::new(), FxHashMap::<(IVec3, u32, u8), usize>::default());
    for (&corners, &triangle) in fine.triangles.iter().zip(&fine.parents).polled() {
        let (normal, [a, b, c]) = (area_vector(&fine.points, corners), corners.map(|at| fine.points[at as usize]));
        let (centre, area) = (a + (b - a + (c - a)) / 3.0, normal.length());
        if area < 1e-9 * spacing * spacing {
            continue;
        }
        let axis = slanted_axis(normal);
        let side = 2 * axis as u8 + u8::from(normal[axis] < 0.0);
        let key = (grid.to_grid(centre).floor().as_ivec3(), surface.piece_of_triangle(triangle), side);
        let index = *found.entry(key).or_insert_with(|| {
            samples.push(Sample { centre, normal: DVec3::ZERO, area: 0.0, triangle });
            samples.len() - 1
        });
        let sample = &mut samples[index];
        sample.area += area;
        sample.normal += normal;
        sample.centre = sample.centre.lerp(centre, area / sample.area);
    }
    samples.iter_mut().for_each(|sample| sample.normal = sample.normal.normalize());
    samples
}
