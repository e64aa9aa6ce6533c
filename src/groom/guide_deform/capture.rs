//! All that is found at rest. It never changes, and it is what a saved capture holds.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::carried::Carried;
use super::guide_frames::GuideFrames;
use super::influences::Influences;
use super::pieces::Pieces;
use super::skin_frames::SkinFrames;
use crate::cancel::Polled;
use crate::error::{Result, ensure};
use crate::geometry::SurfacePoint;
use crate::simd::{LANES, Wide, Wide3, prefetch_ahead};
use crate::stored::{Format, bulk};

const FORMAT: Format = Format { tag: b"SINEWCAP", version: 1, name: "capture" };

/// Points in single precision around an origin, so that a shot far from the world's origin loses nothing.
#[derive(Serialize, Deserialize)]
pub(super) struct RestPoints {
    pub origin: DVec3,
    /// A power of two, about the geometry's size. Origins are its multiples, so that `f32` points shift exactly.
    cell: f64,
    /// All x, all y and all z, and sixteen numbers of padding.
    #[serde(with = "bulk")]
    coordinates: Vec<f32>,
}

impl RestPoints {
    pub fn new(points: &[DVec3]) -> Self {
        let (low, high) =
            if points.is_empty() { Default::default() } else { crate::geometry::bounds(points.iter().copied()) };
        let cell = (high - low).max_element().max(1e-30).log2().ceil().exp2();
        let origin = (low.midpoint(high) / cell).trunc() * cell;
        let mut coordinates = vec![0.0; 3 * points.len() + LANES];
        let (x, others) = coordinates.split_at_mut(points.len());
        let (y, z) = others.split_at_mut(points.len());
        for (((x, y), z), point) in x.iter_mut().zip(y).zip(z).zip(points).polled() {
            [*x, *y, *z] = (point - origin).as_vec3().to_array();
        }
        Self { origin, cell, coordinates }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.coordinates.len().saturating_sub(LANES) / 3
    }

    /// An origin near `wanted`. It is the one at rest until that has moved by the geometry's size.
    pub fn origin_near(&self, wanted: DVec3) -> DVec3 {
        self.origin + ((wanted - self.origin) / self.cell).trunc() * self.cell
    }

    #[inline(always)]
    pub fn get(&self, point: usize) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| self.coordinates[axis * self.len() + point]))
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, first: usize) -> Wide3<S> {
        let (values, count) = (&self.coordinates[first..], self.len());
        [0, count, 2 * count].into_iter().for_each(|axis| prefetch_ahead(&values[axis..]));
        Wide3 {
            x: Wide::from_slice(simd, &values[..LANES]),
            y: Wide::from_slice(simd, &values[count..][..LANES]),
            z: Wide::from_slice(simd, &values[2 * count..][..LANES]),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Guided {
    pub frames: GuideFrames,
    pub influences: Influences,
    /// For each hair, the part of its offset from its guides that turns with the skin instead.
    #[serde(with = "bulk")]
    pub standoffs: Vec<Vec3>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Capture {
    pub is_curves: bool,
    /// Whether curves keep their roots on the skin.
    pub is_hair: bool,
    pub rest: RestPoints,
    /// The first point of each span, and then the number of points. A span is a curve, or else sixteen points.
    #[serde(with = "bulk")]
    pub starts: Vec<u32>,
    pub skin: SkinFrames,
    /// For each hair, or else for each point.
    #[serde(with = "bulk")]
    pub seats: Vec<SurfacePoint>,
    /// For each hair, whether its last point is the root.
    pub is_reversed: Vec<bool>,
    /// How many points the guides have, even if the mode leaves them out.
    pub guide_points: Option<usize>,
    pub guided: Option<Guided>,
    /// The hairs, or else the points, that no guide reaches.
    #[serde(with = "bulk")]
    pub uncaptured: Vec<u32>,
    pub pieces: Option<Pieces>,
    pub carried: Vec<Carried>,
    pub report: Vec<String>,
}

/// Whether these are the starts of lists that are not empty, and then their total length.
pub(super) fn are_starts(starts: &[u32], total: usize) -> bool {
    starts.first() == Some(&0) && starts.is_sorted_by(|a, b| a < b) && starts[starts.len() - 1] as usize == total
}

impl Capture {
    pub fn span_count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn points(&self, spans: Range<usize>) -> Range<usize> {
        self.starts[spans.start] as usize..self.starts[spans.end] as usize
    }

    /// Of a hair.
    #[inline(always)]
    pub fn root(&self, curve: usize) -> usize {
        if self.is_reversed[curve] { self.starts[curve + 1] as usize - 1 } else { self.starts[curve] as usize }
    }

    pub fn span_of(&self, point: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= point) - 1
    }

    pub fn save(&self, buffer: Option<&mut [u8]>) -> Result<usize> {
        FORMAT.write(self, buffer)
    }

    pub fn load(bytes: &[u8]) -> Result<Self> {
        let capture: Self = FORMAT.read(bytes)?;
        ensure!(capture.is_sound(), "it is corrupt (its parts do not fit each other)");
        Ok(capture)
    }

    fn is_sound(&self) -> bool {
        let points = self.rest.len();
        if self.rest.coordinates.len() != 3 * points + LANES || !are_starts(&self.starts, points) {
            return false;
        }
        let (seats, hairs) = if self.is_hair { (self.span_count(), self.span_count()) } else { (points, 0) };
        let are_guides_sound = |Guided { frames, influences, standoffs }: &Guided| {
            (frames.is_sound() && self.guide_points == Some(frames.node_count()) && self.skin.is_sound(&frames.seats))
                && influences.is_sound(&self.starts, &frames.starts)
                && standoffs.len() == hairs
        };
        (self.seats.len() == seats && self.is_reversed.len() == hairs && self.skin.is_sound(&self.seats))
            && self.guided.iter().all(are_guides_sound)
            && self.pieces.iter().all(|pieces| pieces.is_sound(points))
            && self.carried.iter().all(|carried| carried.is_sound(self))
    }
}
