//! The default environment: a grey room with four soft boxes.
//!
//! It is colourless, and gives about one unit of light to surfaces that face the default camera or
//! the ceiling, so that under neutral tone mapping they show their own base colour.

use glam::{Vec2, Vec3, Vec3A};

struct SoftBox {
    axis: Vec3A,
    /// Scaled so that the box's edges are one unit from its middle.
    across: [Vec3A; 2],
    radiance: f32,
}

impl SoftBox {
    /// Angles are in degrees; azimuth turns from +Z towards +X.
    fn new(azimuth: f32, elevation: f32, size: [f32; 2], radiance: f32) -> Self {
        let (sin_azimuth, cos_azimuth) = azimuth.to_radians().sin_cos();
        let (rise, run) = elevation.to_radians().sin_cos();
        let axis = Vec3A::new(run * sin_azimuth, rise, run * cos_azimuth);
        let right = Vec3A::new(cos_azimuth, 0.0, -sin_azimuth);
        let [width, height] = size.map(|angle| (angle / 2.0).to_radians().tan());
        Self { axis, across: [right / width, axis.cross(right) / height], radiance }
    }

    fn radiance(&self, direction: Vec3A) -> f32 {
        let depth = direction.dot(self.axis);
        if depth < 0.7 {
            return 0.0;
        }
        let point = Vec2::from(self.across.map(|across| across.dot(direction) / depth));
        let rounded = (point * point).length_squared();
        self.radiance * smoothstep(1.3, 0.6, rounded) * (1.0 - 0.15 * point.length_squared())
    }
}

/// The studio's radiance in each direction.
pub(super) fn radiance() -> impl Fn(Vec3) -> Vec3 + Sync {
    let key = SoftBox::new(-34.0, 45.0, [32.0, 32.0], 9.0);
    let fill = SoftBox::new(72.0, 16.0, [36.0, 48.0], 1.6);
    let rim = SoftBox::new(168.0, 32.0, [46.0, 22.0], 3.2);
    let strip = SoftBox::new(-108.0, 14.0, [14.0, 52.0], 2.6);
    let boxes = [key, fill, rim, strip];
    move |direction| {
        let floor = 0.22 + 0.08 * direction.y.abs();
        let walls = 0.34 + 0.06 * direction.y + 0.1 * direction.z;
        let room = floor + (walls - floor) * smoothstep(-0.12, 0.08, direction.y);
        Vec3::splat(room + boxes.iter().map(|light| light.radiance(direction.into())).sum::<f32>())
    }
}

fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
