//! A cubic grid placed around a shape.

use glam::{DVec3, IVec3};

#[derive(Clone, Copy)]
pub(super) struct Grid {
    origin: DVec3,
    pub size: f64,
}

impl Grid {
    pub fn around((low, high): (DVec3, DVec3), size: f64) -> Self {
        // A little slack and an odd shift keep the flat sides and mirror planes of a model off the grid's planes,
        // where rounding, and so the unit and the place of the shot, would decide the mesh.
        let size = size * 1.000_137;
        let cells = ((high - low) / size + 1e-4).ceil();
        Self { origin: 0.5 * (low + high - cells * size) + DVec3::new(3.1e-5, 1.7e-5, 2.3e-5) * size, size }
    }

    /// In cells from the origin.
    pub fn to_grid(self, point: DVec3) -> DVec3 {
        (point - self.origin) / self.size
    }

    pub fn to_scene(self, point: DVec3) -> DVec3 {
        self.origin + point * self.size
    }
}

/// The offset of a cell's corner. Bit 0 of its number is x, bit 1 is y, and bit 2 is z.
pub(super) fn corner_offset(corner: usize) -> IVec3 {
    IVec3::new(corner as i32 & 1, (corner as i32 >> 1) & 1, (corner as i32 >> 2) & 1)
}
