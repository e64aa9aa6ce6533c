//! Sorts constraints into batches that share no particle, so that their lanes can be solved at once.

use crate::simd::{LANES, Lanes, Offsets};

/// One particle of each of a batch's weighted sums.
#[derive(Clone, Default)]
pub(super) struct Term {
    pub weights: Lanes,
    pub slots: Offsets,
}

/// Batches `constraints`, whose particles have the slots that `slots_of` gives, all below `slot_count`.
pub(super) fn batches<I: Iterator<Item = u16>>(
    constraints: &[u32],
    slot_count: usize,
    slots_of: impl Fn(u32) -> I,
) -> Vec<Vec<u32>> {
    // Colouring first keeps neighbouring batches apart too, so that one need not wait for the other's stores.
    let mut taken = vec![0u128; slot_count];
    let mut coloured: Vec<(u32, u32)> = constraints
        .iter()
        .map(|&constraint| {
            let colour =
                slots_of(constraint).fold(0, |used, slot| used | taken[usize::from(slot)]).trailing_ones().min(127);
            slots_of(constraint).for_each(|slot| taken[usize::from(slot)] |= 1 << colour);
            (colour, constraint)
        })
        .collect();
    coloured.sort_unstable();

    let mut batches: Vec<Vec<u32>> = Vec::new();
    // For each slot, the first batch after the last one that uses it.
    let mut free_from = vec![0; slot_count];
    let mut first_open = 0;
    for (_, constraint) in coloured {
        let earliest = slots_of(constraint).map(|slot| free_from[usize::from(slot)]).fold(first_open, usize::max);
        let batch = (earliest..batches.len()).find(|&batch| batches[batch].len() < LANES).unwrap_or_else(|| {
            batches.push(Vec::with_capacity(LANES));
            batches.len() - 1
        });
        batches[batch].push(constraint);
        slots_of(constraint).for_each(|slot| free_from[usize::from(slot)] = batch + 1);
        while batches.get(first_open).is_some_and(|batch| batch.len() == LANES) {
            first_open += 1;
        }
    }
    batches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_constraint_is_in_one_batch_that_shares_no_slot() {
        // A hub with more spokes than there are colours, and a ring around it.
        let ends = |constraint: u32| match constraint as u16 {
            spoke @ ..200 => [0, spoke + 1],
            ring => [ring - 199, (ring - 199) % 200 + 1],
        };
        let all: Vec<u32> = (0..400).collect();
        let batches = batches(&all, 201, |constraint| ends(constraint).into_iter());
        for batch in &batches {
            let slots: std::collections::BTreeSet<u16> =
                batch.iter().flat_map(|&constraint| ends(constraint)).collect();
            assert!(batch.len() <= LANES && slots.len() == 2 * batch.len());
        }
        let mut found = batches.concat();
        found.sort_unstable();
        assert_eq!(found, all);
    }
}
