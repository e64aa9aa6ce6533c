//! An even triangle mesh on a surface, as the dual of a centroidal Voronoi clustering of its points (after Valette
//! and Chassery, "Approximated centroidal Voronoi diagrams for uniform polygonal mesh coarsening", 2004).
//! Clusters grow along edges, so none bridges a gap.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::refine::refine;
use crate::cancel::{self, Polled};
use crate::geometry::{Groups, area_vector, distinct_corners};

const RELAXATIONS: usize = 4;
/// In spacings. Discs of this radius, packed greedily, leave seeds about one spacing apart.
const SEED_RADIUS: f64 = 0.8;

pub(super) struct Resampled {
    /// On the input surface.
    pub points: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Per point: the area it stands for, its outward direction, and an input point near it.
    pub areas: Vec<f64>,
    pub normals: Vec<DVec3>,
    pub sources: Vec<u32>,
    /// For each input point that a triangle uses.
    pub cluster_of_point: Vec<Option<u32>>,
}

struct Clusters<'a> {
    points: &'a [DVec3],
    neighbours: Groups,
    spacing: f64,
    centres: Vec<DVec3>,
    /// Per point: its distance from the centre of its cluster, and that cluster.
    claims: Vec<(u32, u32)>,
    /// Claims that have yet to spread, and their points, by distance. Within a ring they stay in the order of their
    /// clusters, which keeps a large mesh in the cache as one queue would not.
    rings: [Vec<((u32, u32), u32)>; RINGS],
}

const RINGS: usize = 32;
const RING_WIDTH: u32 = 256;
const UNCLAIMED: (u32, u32) = (u32::MAX, u32::MAX);

impl Clusters<'_> {
    /// In steps of 1/4096 spacing, so that ties are exact and do not turn on the unit.
    fn distance(&self, point: u32, cluster: u32) -> u32 {
        (self.points[point as usize].distance(self.centres[cluster as usize]) * (4096.0 / self.spacing) + 0.37) as u32
    }

    /// Spreads each cluster from its seed over the points within `reach` that are nearer to it than to another.
    fn grow(&mut self, seeds: impl Iterator<Item = (u32, u32)>, reach: u32) {
        let ring = |distance: u32| ((distance / RING_WIDTH) as usize).min(RINGS - 1);
        for (seed, cluster) in seeds {
            self.claims[seed as usize] = (0, cluster);
            self.rings[0].push(((0, cluster), seed));
        }
        for current in 0..=ring(reach) {
            let mut done = 0;
            while let Some(&(claim, point)) = self.rings[current].get(done) {
                done += 1;
                cancel::poll_sometimes(done);
                if claim != self.claims[point as usize] {
                    continue;
                }
                for &next in self.neighbours.of(point) {
                    let held = self.claims[next as usize];
                    if held.1 != claim.1 {
                        let offer = (self.distance(next, claim.1), claim.1);
                        if offer < held && offer.0 <= reach {
                            self.claims[next as usize] = offer;
                            self.rings[ring(offer.0).max(current)].push((offer, next));
                        }
                    }
                }
            }
            self.rings[current].clear();
        }
    }

    fn members(&self) -> impl Iterator<Item = (u32, usize)> {
        (0..)
            .zip(&self.claims)
            .filter(|(_, claim)| **claim != UNCLAIMED)
            .map(|(point, claim)| (point, claim.1 as usize))
    }

    /// Moves each centre to its cluster's centroid. Returns the member nearest to each, and the clusters' areas.
    fn recentre(&mut self, areas: &[f64]) -> (Vec<u32>, Vec<f64>) {
        let mut sums = vec![(DVec3::ZERO, 0.0); self.centres.len()];
        for (point, cluster) in self.members() {
            sums[cluster].0 += (self.points[point as usize] - self.centres[cluster]) * areas[point as usize];
            sums[cluster].1 += areas[point as usize];
        }
        self.centres.iter_mut().zip(&sums).for_each(|(centre, (moment, area))| *centre += moment / area);
        let mut nearest = vec![UNCLAIMED; self.centres.len()];
        for (point, cluster) in self.members() {
            nearest[cluster] = nearest[cluster].min((self.distance(point, cluster as u32), point));
        }
        (nearest.into_iter().map(|(_, point)| point).collect(), sums.into_iter().map(|(_, area)| area).collect())
    }
}

pub(super) fn resample(points: &[DVec3], triangles: &[[u32; 3]], spacing: f64) -> Resampled {
    let fine = refine(points, triangles, 0.55 * spacing);
    // The floor gives even a cluster of slivers a centroid and a mass.
    let (mut areas, mut normals) =
        (vec![1e-4 * spacing * spacing; fine.points.len()], vec![DVec3::ZERO; fine.points.len()]);
    for &triangle in fine.triangles.iter().polled() {
        let normal = area_vector(&fine.points, triangle);
        for corner in triangle {
            areas[corner as usize] += normal.length() / 3.0;
            normals[corner as usize] += normal;
        }
    }
    let edges = fine.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    // Each directed edge once is enough: even the rim of an open surface runs in a loop.
    let neighbours = Groups::new(fine.points.len(), edges);
    let mut clusters = Clusters {
        points: &fine.points,
        neighbours,
        spacing,
        centres: Vec::new(),
        rings: Default::default(),
        claims: vec![UNCLAIMED; fine.points.len()],
    };
    for &point in fine.triangles.as_flattened() {
        if clusters.claims[point as usize] == UNCLAIMED {
            clusters.centres.push(fine.points[point as usize]);
            clusters.grow([(point, clusters.centres.len() as u32 - 1)].into_iter(), (4096.0 * SEED_RADIUS) as u32);
        }
    }
    for _ in 0..RELAXATIONS {
        let (seeds, _) = clusters.recentre(&areas);
        clusters.claims.fill(UNCLAIMED);
        clusters.grow(seeds.into_iter().zip(0..), u32::MAX - 1);
    }
    let (seeds, cluster_areas) = clusters.recentre(&areas);

    let mut outward = vec![DVec3::ZERO; seeds.len()];
    clusters.members().for_each(|(point, cluster)| outward[cluster] += normals[point as usize]);
    outward.iter_mut().for_each(|normal| *normal = normal.normalize_or(DVec3::Y));
    // A centroid lies under a curved surface, so it is lifted to the level of its nearest point.
    let lifted = clusters
        .centres
        .iter()
        .zip(&seeds)
        .zip(&outward)
        .map(|((&centre, &seed), &normal)| centre + normal * normal.dot(fine.points[seed as usize] - centre));
    let mut seen = FxHashSet::default();
    let dual = fine
        .triangles
        .iter()
        .map(|triangle| triangle.map(|point| clusters.claims[point as usize].1))
        .filter(|&corners| distinct_corners(corners).is_some_and(|key| seen.insert(key)));
    Resampled {
        points: lifted.collect(),
        triangles: dual.polled().collect(),
        areas: cluster_areas,
        sources: seeds.iter().map(|&seed| fine.sources[seed as usize]).collect(),
        normals: outward,
        cluster_of_point: clusters.claims[..points.len()]
            .iter()
            .map(|&claim| (claim != UNCLAIMED).then_some(claim.1))
            .collect(),
    }
}
