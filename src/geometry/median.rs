//! Cuts in space that depend on the data alone.

use glam::DVec3;

use super::{bounds, slanted_axis};
use crate::cancel;

/// Moves the `count` items that lie lowest along their longest extent to the front.
pub(crate) fn median_cut<T>(items: &mut [T], centre: &impl Fn(&T) -> DVec3, count: usize) {
    cancel::poll();
    let (low, high) = bounds(items.iter().map(centre));
    let direction = DVec3::AXES[slanted_axis(high - low)] + DVec3::new(1.3e-3, 0.37e-3, 0.11e-3);
    items.select_nth_unstable_by(count, |a, b| centre(a).dot(direction).total_cmp(&centre(b).dot(direction)));
}

/// Orders items so that each run of `width`, a power of two, is compact, and each run of a multiple that is one too.
pub(crate) fn median_order<T>(items: &mut [T], centre: &impl Fn(&T) -> DVec3, width: usize) {
    if items.len() > width {
        let count = items.len().next_power_of_two() / 2;
        median_cut(items, centre, count);
        let (first, second) = items.split_at_mut(count);
        median_order(first, centre, width);
        median_order(second, centre, width);
    }
}
