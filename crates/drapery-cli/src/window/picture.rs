//! The texture that the scene is drawn into. The panels can be painted again without it, and on a
//! slow machine it has fewer pixels while things move.

use std::time::{Duration, Instant};

use egui::TextureId;

use super::session::Session;

/// The shares of the window's resolution that a moving picture may have.
const SHARES: [f32; 3] = [1.0, 0.7, 0.5];
/// Frames that take longer than the first of these seconds get coarser; under the second, finer.
const SLOW: f32 = 0.075;
const QUICK: f32 = 0.025;
/// How many frames are timed before judging.
const SAMPLE: usize = 5;
/// How long a coarse picture stays still before it is drawn in full.
const SHARPEN_AFTER: Duration = Duration::from_millis(200);

pub struct Picture {
    view: wgpu::TextureView,
    id: TextureId,
    /// When it last changed.
    changed: Instant,
    /// Whether the frame that changed it asked for another at once.
    is_moving: bool,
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
    pub fn new(device: &wgpu::Device, painter: &mut egui_wgpu::Renderer) -> Self {
        let view = texture(device, [1, 1]);
        let id = painter.register_native_texture(device, &view, wgpu::FilterMode::Linear);
        Self { view, id, changed: Instant::now(), is_moving: false, governor: Governor::default() }
    }

    pub fn id(&self) -> TextureId {
        self.id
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
        painter: &mut egui_wgpu::Renderer,
        session: &mut Session,
        pixels: egui::Vec2,
    ) -> Duration {
        let has_changed = session.viewer.needs_drawing();
        let still_for = self.changed.elapsed();
        if has_changed {
            if self.is_moving {
                self.governor.note(still_for.as_secs_f32(), session.viewer.solver_seconds());
            }
            self.changed = Instant::now();
        }
        let in_motion = (self.is_moving && has_changed) || still_for < SHARPEN_AFTER;
        let share = if in_motion { SHARES[self.governor.level] } else { 1.0 };
        let most = device.limits().max_texture_dimension_2d;
        let size = <[f32; 2]>::from(pixels * share).map(|it| (it.round() as u32).clamp(1, most));

        let texture_size = [self.view.texture().width(), self.view.texture().height()];
        let resizes = size != texture_size && (has_changed || !in_motion);
        if resizes {
            self.view = texture(device, size);
            let smooth = wgpu::FilterMode::Linear;
            painter.update_egui_texture_from_wgpu_texture(device, &self.view, smooth, self.id);
        }
        if has_changed || resizes {
            session.draw(&self.view);
        }
        self.is_moving = has_changed && session.viewer.needs_frame();
        match session.viewer.needs_frame() {
            true => Duration::ZERO,
            false if share < 1.0 => SHARPEN_AFTER,
            false => Duration::MAX,
        }
    }
}

/// A texture to draw a scene into.
pub fn texture(device: &wgpu::Device, [width, height]: [u32; 2]) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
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
