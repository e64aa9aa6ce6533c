//! How large a shape is, for default element sizes and for refusing a mesh that would be too large.

use glam::DVec3;

use crate::error::{Result, ensure};
use crate::geometry::{area_vector, bounds, enclosed_volume};

const MAX_TETS: f64 = 2e7;
/// Keeps grid coordinates far inside the range of their integers.
const MAX_ELEMENTS_ACROSS: f64 = 1e6;
/// A triangle without an area is cut in three for each halving of its length. This is the binary logarithm of that.
const NEEDLE_GROWTH: f64 = 1.585;
/// Default sizes are bounded so that a lattice has about this many full cells at least, and at most.
const DEFAULT_CELLS: (f64, f64) = (2500.0, 3e4);

pub(crate) struct Extent {
    volume: f64,
    area: f64,
    /// The sum of one long edge per triangle, to the power [`NEEDLE_GROWTH`].
    needles: f64,
    width: f64,
}

impl Extent {
    pub fn of<'a>(points: &[DVec3], parts: impl IntoIterator<Item = &'a [[u32; 3]]>) -> Self {
        let (low, high) = bounds(points.iter().copied());
        let mut extent = Self { volume: 0.0, area: 0.0, needles: 0.0, width: (high - low).max_element() };
        for triangles in parts.into_iter().filter(|triangles| !triangles.is_empty()) {
            extent.volume += enclosed_volume(points, triangles).abs();
            for &triangle in triangles {
                let [a, b, c] = triangle.map(|corner| points[corner as usize]);
                extent.area += area_vector(points, triangle).length();
                extent.needles += a.distance(b).max(a.distance(c)).powf(NEEDLE_GROWTH);
            }
        }
        extent
    }

    /// Twice the volume over the area: a limb's radius.
    pub fn thickness(&self) -> f64 {
        2.0 * self.volume / self.area
    }

    /// `given`, or if that is zero the size that puts `across` elements across the shape's mean thickness.
    pub fn element_size(&self, given: f64, across: f64) -> Result<f64> {
        ensure!(
            self.volume > 1e-6 * self.area.powf(1.5),
            "the surface encloses no volume; give it a thickness or close it"
        );
        // A shape thinner than its elements costs by its area.
        let finest = (self.volume / DEFAULT_CELLS.1).cbrt().max((1.2 * self.area / DEFAULT_CELLS.1).sqrt());
        let coarsest = (self.volume / DEFAULT_CELLS.0).cbrt();
        Ok(if given > 0.0 {
            given.min(2.0 * self.width)
        } else {
            (self.thickness() / across).min(coarsest).max(finest)
        })
    }

    pub fn check_lattice(&self, size: f64) -> Result<()> {
        self.check(size, 5.0 * (self.volume / size.powi(3) + self.area / size.powi(2)))
    }

    pub fn check_shell(&self, size: f64) -> Result<()> {
        self.check(size, 7.0 * self.area / size.powi(2))
    }

    fn check(&self, size: f64, tets: f64) -> Result<()> {
        ensure!(
            LimitExceeded: tets <= MAX_TETS,
            "an element_size of {size:.3e} would make about {tets:.1e} tetrahedra, and the limit is {MAX_TETS:e}; \
             raise element_size"
        );
        ensure!(
            LimitExceeded: self.width / size <= MAX_ELEMENTS_ACROSS,
            "the points span {:.1e} times the element_size, and the limit is {MAX_ELEMENTS_ACROSS:e}; \
             remove stray points or split the layer",
            self.width / size
        );
        self.check_needles(size)
    }

    /// The least length of edges that cuts its long, thin faces into no more than so many pieces.
    pub fn finest_for_needles(&self, pieces: f64) -> f64 {
        (self.needles / pieces).powf(NEEDLE_GROWTH.recip())
    }

    pub fn check_needles(&self, size: f64) -> Result<()> {
        let pieces = self.needles / (0.5 * size).powf(NEEDLE_GROWTH);
        ensure!(
            LimitExceeded: pieces <= MAX_TETS,
            "long, thin faces would be cut into about {pieces:.1e} pieces of {size:.3e}, and the limit is {MAX_TETS:e}; \
             remove stray points or remesh them"
        );
        Ok(())
    }
}
