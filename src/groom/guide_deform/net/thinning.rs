//! Takes the skin's own vertices out of the mesh, but for those that its rims, folds and bare parts need.

use super::flips::{edges_around, even_out};
use super::mesh::Mesh;
use super::territories::{Claim, Ruler};
use crate::cancel;
use crate::context::Context;
use crate::error::Result;

/// Cosines: of 30 degrees between the normals around a vertex, and of 20 by which a rim turns there.
const FLAT: f32 = 0.866;
const STRAIGHT: f64 = 0.94;

/// A ring of vertices stays this many spacings outside the guides, so that hair at their edge takes the nearest.
const RING: f64 = 2.03;

pub(super) struct Thinning<'a> {
    pub claims: &'a [Option<Claim>],
    pub ruler: Ruler,
    pub spacings: &'a [f32],
}

impl Thinning<'_> {
    /// Returns for each vertex the one that stands for it now.
    pub fn run(&self, context: &Context, mesh: &mut Mesh, flip_passes: usize) -> Result<Vec<u32>> {
        let (claims, mut merges, mut targets) = (self.claims, Vec::new(), Vec::new());
        let is_spare = |vertex: &u32| claims[*vertex as usize].is_some_and(|claim| claim.distance > 0);
        let mut waiting: Vec<u32> = (0..claims.len() as u32).filter(is_spare).collect();
        // Neighbours go in different rounds, so that the mesh gets coarse evenly.
        let mut changed_in = vec![0; claims.len()];
        for round in 1.. {
            if waiting.is_empty() {
                break;
            }
            context.checkpoint("capturing", 0.0)?;
            let first_merge = merges.len();
            for &vertex in &waiting {
                if changed_in[vertex as usize] != round {
                    cancel::poll();
                    self.list_targets(mesh, vertex, &mut targets);
                    if let Some(&(_, into)) = targets.iter().find(|&&(_, into)| mesh.collapse(vertex, into)) {
                        merges.push((vertex, into));
                        mesh.neighbours(into).chain([into]).for_each(|other| changed_in[other as usize] = round);
                    }
                }
            }
            let merged = merges[first_merge..].iter().map(|&(_, into)| into);
            waiting = merged.clone().flat_map(|into| mesh.neighbours(into).chain([into])).filter(is_spare).collect();
            waiting.sort_unstable();
            waiting.dedup();
            even_out(mesh, edges_around(mesh, merged), flip_passes, |_| false);
        }
        let mut heirs: Vec<u32> = (0..claims.len() as u32).collect();
        merges.iter().rev().for_each(|&(vertex, into)| heirs[vertex as usize] = heirs[into as usize]);
        Ok(heirs)
    }

    /// The neighbours that a vertex may merge into, nearest first. On a rim or a fold it only moves towards its own
    /// guide, so that each guide keeps a vertex there, unless weights would change abruptly from that to the next.
    fn list_targets(&self, mesh: &Mesh, vertex: u32, targets: &mut Vec<(u64, u32)>) {
        targets.clear();
        targets.extend(mesh.neighbours(vertex).map(|other| (self.ruler.between(mesh, vertex, other), other)));
        targets.sort_unstable();
        let mut rim = targets.chunk_by(PartialEq::eq).filter(|uses| uses.len() != 2).map(|uses| uses[0]);
        let is_free = match (rim.next(), rim.next(), rim.next()) {
            (None, ..) => {
                let normals = mesh.fan(vertex).iter().map(|&triangle| mesh.skin_normals[triangle as usize]);
                let middle = normals.clone().sum::<glam::Vec3>().normalize_or_zero();
                targets.dedup();
                normals.into_iter().all(|normal| normal.dot(middle) > FLAT)
            }
            (Some(first), Some(second), None) => {
                let [from, to] = [first, second].map(|(_, end)| (mesh.at(end) - mesh.at(vertex)).normalize_or_zero());
                targets.clear();
                targets.extend([first, second].into_iter().filter(|_| -from.dot(to) > STRAIGHT));
                false
            }
            _ => return targets.clear(),
        };
        let is_outside = |claim: Claim| {
            let spacing = f64::from(self.spacings[claim.guide as usize]);
            spacing > 0.0 && claim.distance as f64 * self.ruler.step > RING * spacing
        };
        targets.retain(|&(length, other)| {
            let (Some(own), Some(other)) = (self.claims[vertex as usize], self.claims[other as usize]) else {
                return false;
            };
            let is_homeward = other < own && (other.guide == own.guide || 2 * length < own.distance + other.distance);
            if is_outside(own) { is_homeward && is_outside(other) } else { is_homeward || is_free }
        });
    }
}
