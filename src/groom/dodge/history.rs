//! The bends that a temporal dodge carries from one frame to the next.

use glam::Vec3;

#[derive(Default)]
pub(super) struct History {
    frame: Option<f64>,
    /// What `frame` started from, so that evaluating it again gives the same result, and what it ended with.
    before: Vec<Vec3>,
    after: Vec<Vec3>,
}

impl History {
    /// Calls `bend` with the bends of the frame before (none, unless that frame came last) and a place for the new.
    pub fn evaluate<T>(&mut self, frame: f64, points: usize, bend: impl FnOnce(&[Vec3], &mut [Vec3]) -> T) -> T {
        let follows_by = |frames: f64| self.frame.is_some_and(|last| (frame - last - frames).abs() < 1e-6);
        if follows_by(1.0) {
            std::mem::swap(&mut self.before, &mut self.after);
        } else if !follows_by(0.0) {
            self.before.clear();
        }
        self.frame = Some(frame);
        self.after.resize(points, Vec3::ZERO);
        bend(&self.before, &mut self.after)
    }
}
