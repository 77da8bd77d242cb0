//! The texture that the scene is drawn into. The panels can be painted again without it, and on a
//! slow machine it is a draft while things move.

use std::time::{Duration, Instant};

use drapery::viewer::Viewer;

use super::graphics::{Qualities, texture};
use super::session::Session;

/// The shares of the window's resolution that a moving picture may have.
const SHARES: [f32; 3] = [1.0, 0.7, 0.5];
/// Frames that take longer than the first of these seconds get coarser; under the second, finer.
const SLOW: f32 = 0.075;
const QUICK: f32 = 0.025;
/// How many frames are timed before judging.
const SAMPLE: usize = 5;
/// How long a draft stays still before it is drawn in full.
const SHARPEN_AFTER: Duration = Duration::from_millis(200);

pub struct Picture {
    view: wgpu::TextureView,
    /// When it last changed.
    changed: Instant,
    /// Whether the frame that changed it asked for another at once.
    is_moving: bool,
    /// Whether it was last drawn with less than a still picture gets.
    is_draft: bool,
    governor: Governor,
}

/// Chooses the resolution from the time between frames.
#[derive(Default)]
struct Governor {
    level: usize,
    intervals: Vec<f32>,
    /// The median of the last sample, which a shader being compiled does not sway.
    median: Option<f32>,
}

impl Governor {
    /// Fewer pixels do nothing for the `solver`'s share of an interval.
    fn note(&mut self, interval: f32, solver: f32) {
        self.intervals.push(interval);
        if self.intervals.len() == SAMPLE {
            self.intervals.sort_by(f32::total_cmp);
            let median = *self.median.insert(std::mem::take(&mut self.intervals)[SAMPLE / 2]);
            self.level = match median - solver {
                drawing if drawing > SLOW => (self.level + 1).min(SHARES.len() - 1),
                drawing if drawing < QUICK => self.level.saturating_sub(1),
                _ => self.level,
            };
        }
    }
}

impl Picture {
    pub fn new(device: &wgpu::Device) -> Self {
        let (view, governor) = (texture(device, [1, 1]), Governor::default());
        Self { view, changed: Instant::now(), is_moving: false, is_draft: false, governor }
    }

    pub fn view(&self) -> &wgpu::TextureView {
        &self.view
    }

    /// The seconds between frames when things last moved.
    pub fn frame_seconds(&self) -> Option<f32> {
        self.governor.median
    }

    /// Draws the scene if it has changed, to cover `pixels` of the window. Returns how long the
    /// next frame can wait.
    pub fn refresh(
        &mut self,
        device: &wgpu::Device,
        session: &mut Session,
        pixels: egui::Vec2,
    ) -> Duration {
        let has_changed = session.viewer.needs_drawing();
        let in_motion = self.note_motion(&session.viewer, has_changed);
        let share = if in_motion { SHARES[self.governor.level] } else { 1.0 };
        let Qualities { moving, still } = session.graphics.qualities;
        let quality = if in_motion { moving } else { still };
        let most = device.limits().max_texture_dimension_2d;
        let size = <[f32; 2]>::from(pixels * share).map(|it| (it.round() as u32).clamp(1, most));

        let resizes = size != [self.view.texture().width(), self.view.texture().height()];
        let differs = resizes || quality != session.viewer.settings().quality;
        if has_changed || (differs && !in_motion) {
            if resizes {
                self.view = texture(device, size);
            }
            session.viewer.settings_mut().quality = quality;
            session.draw(&self.view);
            self.is_draft = share < 1.0 || quality != still;
        }
        self.is_moving = has_changed && session.viewer.needs_frame();
        match session.viewer.needs_frame() {
            true => Duration::ZERO,
            false if self.is_draft && !session.viewer.is_dragging() => SHARPEN_AFTER,
            false => Duration::MAX,
        }
    }

    /// Times this frame, and returns whether the picture is changing or has only just stopped.
    fn note_motion(&mut self, viewer: &Viewer, has_changed: bool) -> bool {
        let still_for = self.changed.elapsed();
        if has_changed {
            if self.is_moving {
                self.governor.note(still_for.as_secs_f32(), viewer.solver_seconds());
            }
            self.changed = Instant::now();
        }
        has_changed || viewer.is_dragging() || still_for < SHARPEN_AFTER
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_drawing_that_stays_slow_coarsens_the_picture() {
        let mut governor = Governor::default();
        let mut level_after = |intervals: [f32; SAMPLE], solver| {
            intervals.into_iter().for_each(|interval| governor.note(interval, solver));
            governor.level
        };
        assert_eq!(level_after([0.016, 2.0, 0.016, 0.5, 0.016], 0.002), 0);
        assert_eq!(level_after([0.2; SAMPLE], 0.19), 0);
        assert_eq!([0; 3].map(|_| level_after([0.2; SAMPLE], 0.002)), [1, 2, 2]);
        assert_eq!(level_after([0.016; SAMPLE], 0.002), 1);
    }
}
