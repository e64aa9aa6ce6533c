//! Lists of indices per key, in one allocation: adjacency and membership.

use crate::cancel::{self, Polled};
use std::collections::VecDeque;

#[derive(Clone, Default)]
pub(crate) struct Groups {
    offsets: Vec<u32>,
    members: Vec<u32>,
}

impl Groups {
    /// Sorts `(key, member)` pairs by key, and keeps their order otherwise.
    pub fn new(keys: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut offsets = vec![0u32; keys + 1];
        pairs.clone().polled().for_each(|(key, _)| offsets[key as usize + 1] += 1);
        for key in 0..keys {
            offsets[key + 1] += offsets[key];
        }
        let (mut members, mut next) = (vec![0; offsets[keys] as usize], offsets.clone());
        pairs.polled().for_each(|(key, member)| {
            members[next[key as usize] as usize] = member;
            next[key as usize] += 1;
        });
        Self { offsets, members }
    }

    /// For each key, the positions at which it occurs.
    pub fn by_key(keys: usize, key_of: &[u32]) -> Self {
        Self::new(keys, key_of.iter().copied().zip(0..))
    }

    /// For each point, the elements that use it.
    pub fn around_points<const N: usize>(points: usize, elements: &[[u32; N]]) -> Self {
        Self::new(points, elements.iter().zip(0..).flat_map(|(corners, element)| corners.map(|point| (point, element))))
    }

    /// For each point, the other ends of its edges.
    pub fn neighbours(points: usize, edges: &[[u32; 2]]) -> Self {
        Self::new(points, edges.iter().flat_map(|&[a, b]| [(a, b), (b, a)]))
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn of(&self, key: u32) -> &[u32] {
        &self.members[self.offsets[key as usize] as usize..self.offsets[key as usize + 1] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.len() as u32).map(|key| self.of(key))
    }

    /// Read as a graph: gives each key that lacks a value the one that is fewest edges away.
    pub fn flood<T: Copy>(&self, values: &mut [Option<T>]) {
        let mut queue: VecDeque<u32> = (0..values.len() as u32).filter(|&key| values[key as usize].is_some()).collect();
        while let Some(key) = queue.pop_front() {
            cancel::poll_sometimes(key as usize);
            for &next in self.of(key) {
                if values[next as usize].is_none() {
                    values[next as usize] = values[key as usize];
                    queue.push_back(next);
                }
            }
        }
    }
}
