//! Meshes, curves and tetrahedra with attributes, and the spatial queries on them.

mod attributes;
mod collider;
mod data;
mod disjoint_sets;
mod groups;
mod median;
mod motion;
mod orient;
mod parts;
mod patches;
mod points;
mod pose;
mod rigid_fit;
mod surface;
mod tetrahedra;
mod tree;
mod triangle;
mod triangulate;

pub use attributes::{Attribute, Domain};
pub use collider::Collider;
pub(crate) use collider::Sides;
pub use data::{Geometry, Primitive, Winding};
pub(crate) use disjoint_sets::DisjointSets;
pub(crate) use groups::Groups;
pub(crate) use median::{median_cut, median_order};
pub(crate) use motion::{Motion, Stance};
pub(crate) use parts::Parts;
pub(crate) use patches::{Patch, Patches};
pub(crate) use points::{MAX_COORDINATE, Strided, StridedMut};
pub use points::{Points, PointsMut, Scalar};
pub(crate) use pose::{Pose, Rider, SurfacePoint};
pub(crate) use rigid_fit::best_rotation;
pub(crate) use surface::{Seams, Surface, area_vector, bounds, enclosed_volume, overlap, position_key, slanted_axis};
pub(crate) use tetrahedra::{TetShape, boundary};
pub(crate) use tree::Tree;
pub(crate) use triangle::{closest_to_origin, distinct_corners, point_on};
