//! Triangles cut along the planes of the grid. All coordinates are in cells.

use std::ops::Range;

use crate::cancel;
use glam::{DVec3, IVec3};

/// The part of one triangle in one cell.
pub(super) struct Fragment {
    pub cell: IVec3,
    pub triangle: u32,
    pub area: f64,
    pub centre: DVec3,
}

pub(super) struct Fragments {
    /// By triangle, then by the cell's x, y and z.
    pub all: Vec<Fragment>,
    starts: Vec<usize>,
}

/// Six planes leave a triangle at most nine corners. The rest is room for rounding.
#[derive(Clone, Copy, Default)]
struct Polygon {
    corners: [DVec3; 12],
    len: usize,
}

impl Polygon {
    fn push(&mut self, corner: DVec3) {
        if let Some(place) = self.corners.get_mut(self.len) {
            *place = corner;
            self.len += 1;
        }
    }

    /// The parts below and above a plane.
    fn split(&self, axis: usize, plane: f64) -> [Self; 2] {
        let mut sides = [Self::default(); 2];
        for (index, &from) in self.corners[..self.len].iter().enumerate() {
            let to = self.corners[(index + 1) % self.len];
            sides[usize::from(from[axis] >= plane)].push(from);
            if (from[axis] >= plane) != (to[axis] >= plane) {
                let mut crossing = from.lerp(to, (plane - from[axis]) / (to[axis] - from[axis]));
                crossing[axis] = plane;
                sides.iter_mut().for_each(|side| side.push(crossing));
            }
        }
        sides
    }

    /// Slices along `axis` and the axes after it.
    fn slice(mut self, axis: usize, mut cell: IVec3, emit: &mut impl FnMut(IVec3, &[DVec3])) {
        if axis == 3 {
            return emit(cell, &self.corners[..self.len]);
        }
        let layers = self.corners[..self.len].iter().map(|corner| corner[axis].floor() as i32);
        let (first, last) =
            layers.fold((i32::MAX, i32::MIN), |(first, last), layer| (first.min(layer), last.max(layer)));
        for layer in first..=last {
            cell[axis] = layer;
            if layer == last {
                return self.slice(axis + 1, cell, emit);
            }
            let [below, above] = self.split(axis, f64::from(layer + 1));
            below.slice(axis + 1, cell, emit);
            self = above;
        }
    }
}

impl Fragments {
    pub fn new(triangles: &[[DVec3; 3]]) -> Self {
        let (mut all, mut starts) = (Vec::new(), vec![0]);
        for (corners, triangle) in triangles.iter().zip(0..) {
            let mut polygon = Polygon::default();
            corners.iter().for_each(|&corner| polygon.push(corner));
            polygon.slice(0, IVec3::ZERO, &mut |cell, corners| {
                let (mut area, mut moment) = (0.0, DVec3::ZERO);
                for pair in corners[1..].windows(2) {
                    let part = 0.5 * (pair[0] - corners[0]).cross(pair[1] - corners[0]).length();
                    area += part;
                    moment += (corners[0] + pair[0] + pair[1]) * (part / 3.0);
                }
                cancel::poll_sometimes(all.len());
                all.push(Fragment {
                    cell,
                    triangle,
                    area,
                    centre: if area > 0.0 { moment / area } else { corners[0] },
                });
            });
            starts.push(all.len());
        }
        Self { all, starts }
    }

    pub fn of_triangle(&self, triangle: u32) -> Range<usize> {
        self.starts[triangle as usize]..self.starts[triangle as usize + 1]
    }

    pub fn find(&self, triangle: u32, cell: IVec3) -> Option<u32> {
        let range = self.of_triangle(triangle);
        let found = self.all[range.clone()].binary_search_by_key(&cell.to_array(), |fragment| fragment.cell.to_array());
        found.ok().map(|offset| (range.start + offset) as u32)
    }
}
