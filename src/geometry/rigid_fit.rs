//! The best rotation between two point sets: Horn, "Closed-form solution of absolute orientation using unit
//! quaternions", 1987.

use glam::{DMat3, DQuat, DVec3};
use nalgebra::Matrix4;

/// The rotation that best turns the first offset of each pair into the second, with a non-negative real part.
pub(crate) fn best_rotation(pairs: impl Iterator<Item = (DVec3, DVec3)>) -> DQuat {
    let sum = pairs.fold(DMat3::ZERO, |sum, (from, to)| sum + DMat3::from_cols(to * from.x, to * from.y, to * from.z));
    let size = sum.to_cols_array().iter().fold(0.0, |size: f64, entry| size.max(entry.abs()));
    if size == 0.0 {
        return DQuat::IDENTITY;
    }
    let [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = (sum / size).to_cols_array_2d();
    // The small bias picks the least rotation where collinear points leave it open.
    let matrix = Matrix4::from([
        [xx + yy + zz + 1e-12, yz - zy, zx - xz, xy - yx],
        [yz - zy, xx - yy - zz, xy + yx, zx + xz],
        [zx - xz, xy + yx, yy - xx - zz, yz + zy],
        [xy - yx, zx + xz, yz + zy, zz - xx - yy],
    ]);
    let eigen = matrix.symmetric_eigen();
    let best = eigen.eigenvectors.column(eigen.eigenvalues.imax());
    DQuat::from_xyzw(best[1], best[2], best[3], best[0]).normalize() * best[0].signum()
}
