//! Wind and drag. Air presses on faces, and on curves from the side.

use glam::DVec3;

use crate::context::Context;
use crate::geometry::area_vector;
use crate::layers::body::Body;
use crate::layers::tuning::Blend;
use crate::solver::Particle;

/// In kg/m3.
const AIR_DENSITY: f64 = 1.2;

/// Applies `seconds` of air to particles whose substep is `dt`. It never takes one past the speed of the wind.
pub(in crate::layers) fn blow(
    context: &Context,
    body: &Body,
    particles: &mut [Particle],
    blend: Blend,
    seconds: f64,
    dt: f64,
) {
    let (Some(from), Some(to)) = (&blend.from.elements.threads, &blend.to.elements.threads) else { return };
    let time = f64::from(blend.time);
    let wind = from.wind.lerp(to.wind, time);
    if wind == DVec3::ZERO && from.drags.mean() + to.drags.mean() == 0.0 {
        return;
    }
    let (sheet, positions): (_, Vec<_>) = (body.sheet(), particles.iter().map(Particle::position).collect());
    let is_curves = !sheet.widths.is_empty();
    // Normals, or the tangents of curves.
    let mut axes = vec![DVec3::ZERO; positions.len()];
    for &[a, b, c] in &sheet.triangles {
        let axis =
            if is_curves { positions[b as usize] - positions[a as usize] } else { area_vector(&positions, [a, b, c]) };
        [a, b, c].iter().take(if is_curves { 2 } else { 3 }).for_each(|&node| axes[node as usize] += axis);
    }
    context.update(particles, |node, particle| {
        let mix = |first: f64, second: f64| first + (second - first) * time;
        let (wind, drag) =
            (wind * mix(from.wind_scales[node], to.wind_scales[node]), mix(from.drags[node], to.drags[node]));
        let (flow, axis) = (wind - particle.stride() / dt, axes[node].normalize_or_zero());
        let across = if is_curves { flow.reject_from_normalized(axis) } else { flow.project_onto_normalized(axis) };
        // Wind presses with a coefficient of at least 1, or it would do nothing without drag.
        let speed = drag * flow.length() + (1.0 - drag).max(0.0) * wind.length();
        let rate = 0.5 * AIR_DENSITY * speed * sheet.areas[node] * particle.inverse_mass() * seconds;
        particle.set_stride(particle.stride() + across * (rate / (1.0 + rate) * dt));
    });
}
