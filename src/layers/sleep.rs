//! Cloth that has lain still on still surfaces stays as it is, until something changes.
//!
//! Contacts come and go where features meet. That keeps up a tremble of a few hundredths of a millimetre, which would
//! flicker in a render and cost as much to simulate as any motion.

use std::sync::Arc;

use glam::DVec3;
use serde::{Deserialize, Serialize};

/// It falls asleep once no node has strayed by this many elements for this many seconds.
const STRAY: f64 = 0.02;
const SECONDS: f64 = 1.0;

/// Where the nodes were when they last strayed, and the seconds since.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Drowse {
    anchors: Arc<Vec<DVec3>>,
    seconds: f64,
}

impl Drowse {
    /// After a step of `seconds` in which nothing disturbed it.
    pub fn after(before: Option<&Self>, positions: &Arc<Vec<DVec3>>, element_size: f64, seconds: f64) -> Self {
        let is_near = |(anchor, position): (&DVec3, &DVec3)| anchor.distance(*position) < STRAY * element_size;
        match before.filter(|before| before.anchors.iter().zip(positions.iter()).all(is_near)) {
            Some(before) => Self { anchors: before.anchors.clone(), seconds: before.seconds + seconds },
            None => Self { anchors: positions.clone(), seconds: 0.0 },
        }
    }

    pub fn is_asleep(&self) -> bool {
        self.seconds > SECONDS - 1e-9
    }
}
