//! Carries each hair rigidly with the place on the skin under its root.

mod skin_rotations;

use std::sync::Arc;

use glam::{DVec3, Mat3A, Quat, Vec3, Vec3A, Vec4};

use super::runs::for_each_run;
use crate::context::Context;
use crate::error::Result;
use crate::geometry::{
    Geometry, Parts, Points, PointsMut, Pose, Primitive, Scalar, Seams, StridedMut, Surface, point_on,
};
use skin_rotations::SkinRotations;

#[derive(Clone, Copy, Default)]
struct Root {
    corners: [u32; 3],
    /// Of the second and third corner.
    weights: [f32; 2],
}

impl Root {
    #[inline(always)]
    fn position(&self, skin: &[DVec3]) -> DVec3 {
        point_on(self.corners.map(|corner| skin[corner as usize]), self.weights)
    }

    #[inline(always)]
    fn rotation(&self, rotations: &[Quat]) -> Mat3A {
        let [a, b, c] = self.corners.map(|corner| Vec4::from(rotations[corner as usize]));
        // Of a quaternion's two signs, only the one near the others blends along the short way.
        let [b, c] = [b, c].map(|other| other * 1f32.copysign(a.dot(other)));
        Mat3A::from_quat(Quat::from_vec4((a + (b - a) * self.weights[0] + (c - a) * self.weights[1]).normalize()))
    }
}

/// A capture. It never changes, so any number of threads may apply it at once.
pub struct GuideDeform {
    context: Arc<Context>,
    skin_points: usize,
    rotations: SkinRotations,
    /// The first point of each curve, and then the number of points.
    starts: Vec<u32>,
    roots: Vec<Root>,
    /// Each point's offset at rest from the place under its root.
    offsets: Vec<Vec3>,
}

impl GuideDeform {
    pub fn new(context: &Arc<Context>, hair: &Geometry, skin: &Geometry) -> Result<Self> {
        hair.expect(Primitive::Curves, "'hair'")?;
        let surface = Surface::new(skin, &Parts::of(skin)?, Seams::All, "'skin'")?;
        let rest = Pose::new(Arc::new(surface), skin.points().to_vec());
        context.checkpoint("capturing", 0.0)?;
        let mut roots = vec![Root::default(); hair.primitive_count()];
        context.update(&mut roots, |curve, root| {
            let at = rest.closest(hair.points()[hair.span(curve).start]);
            *root = Root { corners: rest.surface.triangles[at.triangle as usize], weights: at.weights };
        });
        context.checkpoint("capturing", 1.0)?;
        let mut offsets = Vec::with_capacity(hair.points().len());
        for (curve, root) in roots.iter().enumerate() {
            let foot = root.position(&rest.points);
            offsets.extend(hair.points()[hair.span(curve)].iter().map(|point| (point - foot).as_vec3()));
        }
        let rotations = SkinRotations::new(context, &rest);
        Ok(Self {
            context: context.clone(),
            skin_points: rest.points.len(),
            rotations,
            starts: hair.offsets().to_vec(),
            roots,
            offsets,
        })
    }

    /// Writes the hair's points for this pose of the skin.
    pub fn apply(&self, skin: Points, out: PointsMut) -> Result<()> {
        let skin = skin.to_checked_vec("skin", self.skin_points)?;
        out.check(self.offsets.len())?;
        match out {
            PointsMut::F32(out) => self.carry(&skin, out),
            PointsMut::F64(out) => self.carry(&skin, out),
        }
        Ok(())
    }

    fn carry<T: Scalar>(&self, skin: &[DVec3], out: StridedMut<T>) {
        let rotations = self.rotations.at(&self.context, skin);
        for_each_run(&self.context, &self.starts, out, drop, |curves, mut out, ()| {
            let first = self.starts[curves.start] as usize;
            for curve in curves {
                let (root, points) = (&self.roots[curve], self.starts[curve] as usize..self.starts[curve + 1] as usize);
                let rotation = root.rotation(&rotations);
                let turned = self.offsets[points.clone()].iter().map(|&offset| rotation * Vec3A::from(offset));
                out.set_offsets(points.start - first, root.position(skin), turned);
            }
        });
    }
}
