//! Finds each node's two nearest pins, by the shortest ways over the cloth with its segments at their limits.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use crate::geometry::Groups;
use crate::solver::{Elastic, Model, Tether};

/// The straight way from a pin across the base of a triangle to its tip, if it passes between the ends of the base.
/// Both are given by their distances from those ends.
fn unfolded(base: f32, pin: [f32; 2], tip: [f32; 2]) -> Option<f32> {
    let place = |[first, second]: [f32; 2]| {
        let [first, second, base] = [first, second, base].map(f64::from);
        let along = (first * first - second * second + base * base) / (2.0 * base);
        DVec2::new(along, (first * first - along * along).sqrt())
    };
    let (pin, tip) = (place(pin) * DVec2::new(1.0, -1.0), place(tip));
    let passes = pin.x + (tip.x - pin.x) * pin.y / (pin.y - tip.y);
    (0.0..=f64::from(base)).contains(&passes).then(|| pin.distance(tip) as f32)
}

/// For each node, or none if no pin holds a segment that has a limit.
pub(super) fn tethers(model: &Model, segments: &[Elastic], is_limited: impl Fn(&Elastic) -> bool) -> Vec<[Tether; 2]> {
    let is_pin = |node: u32| model.inverse_masses[node as usize] == 0.0;
    let limited = model.segments.iter().zip(0..).filter(|(_, segment)| is_limited(&segments[*segment as usize]));
    let around = Groups::new(model.rest.len(), limited.flat_map(|(ends, segment)| ends.map(|end| (end, segment))));
    let far = |node: u32, segment: u32| model.segments[segment as usize].into_iter().sum::<u32>() - node;
    let reach = |segment: u32| segments[segment as usize].limits[1];
    let pins = (0..model.rest.len() as u32).filter(|&node| is_pin(node) && !around.of(node).is_empty());
    // Lengths that are not negative sort as their bits do.
    let mut queue: BinaryHeap<_> = pins.map(|pin| Reverse((0, pin, pin))).collect();
    if queue.is_empty() {
        return Vec::new();
    }
    let mut found = vec![[None::<Tether>; 2]; model.rest.len()];
    let is_wanted =
        |[first, second]: [Option<Tether>; 2], pin| second.is_none() && first.is_none_or(|at| at.pin != pin);
    while let Some(Reverse((bits, node, pin))) = queue.pop() {
        let (own, length) = (&mut found[node as usize], f32::from_bits(bits));
        if is_wanted(*own, pin) {
            own[usize::from(own[0].is_some())] = Some(Tether { pin, length });
            for &segment in around.of(node) {
                let (next, side) = (far(node, segment), reach(segment));
                if is_pin(next) || !is_wanted(found[next as usize], pin) {
                    continue;
                }
                let across = |&base: &u32| {
                    let third = far(node, base);
                    let known = found[third as usize].iter().flatten().find(|tether| tether.pin == pin)?;
                    let other = around.of(next).iter().find(|&&other| far(next, other) == third)?;
                    unfolded(reach(base), [length, known.length], [side, reach(*other)])
                };
                let shortest = around.of(node).iter().filter_map(across).fold(length + side, f32::min);
                queue.push(Reverse((shortest.to_bits(), next, pin)));
            }
        }
    }
    let or_slack =
        |(both, node): ([Option<Tether>; 2], u32)| both.map(|at| at.unwrap_or(Tether { pin: node, length: f32::MAX }));
    found.into_iter().zip(0..).map(or_slack).collect()
}
