//! The shapes that a sheet can start in. Each bends it without stretching it.

use std::f32::consts::{PI, TAU};

use glam::{EulerRot, IVec2, Quat, Vec2, Vec3, Vec3Swizzles};

use super::SheetSpec;
use crate::error::{Result, ensure};
use crate::noise::random;

/// The gap between folded layers, in cells. Flat cells cannot turn in less.
const FOLD_GAP: f32 = 0.8;
/// The waves of a tossed sheet: cycles along it, and their greatest slope in radians.
const TOSS_WAVES: [(f32, f32); 3] = [(1.7, 0.3), (3.4, 0.55), (6.1, 0.45)];
/// The most that a toss turns a sheet about the vertical, and tilts it, in radians.
const TOSS_TURN: f32 = 0.35;
const TOSS_TILT: f32 = 0.1;

impl SheetSpec {
    /// Folds, gathers, curls and tosses the `points` of a level sheet that lies round the origin.
    pub(super) fn style(self, points: &mut [Vec3], size: Vec2, resolution: u32) -> Result<()> {
        ensure((0.2..=1.0).contains(&self.gather), "gather must be between 0.2 and 1")?;
        ensure(self.curl.abs() < TAU, "curl must be less than a full turn")?;
        let pleated = self.gather == 1.0 || (1..=resolution / 4).contains(&self.pleats);
        ensure(pleated, "a gathered sheet needs at least one pleat, and four cells for each")?;
        let (is_folded, is_bent) = (self.fold != [1, 1], self.curl != 0.0 || self.gather != 1.0);
        ensure(!(is_folded && is_bent), "a folded sheet cannot also be gathered or curled")?;
        let is_styled = is_folded || self.gather != 1.0;
        ensure(
            !(is_styled && self.outline.is_stuffed()),
            "what is stuffed cannot be folded or gathered",
        )?;

        if is_folded {
            fold(points, size, self.fold, FOLD_GAP * size.max_element() / resolution as f32)?;
        }
        if is_bent {
            let swing = pleat_angle(self.gather);
            let heading =
                |along: f32| swing * (TAU * self.pleats as f32 * along).sin() - self.curl * along;
            bend(points, size.x, &heading);
        }
        if let Some(seed) = self.toss {
            let is_flat = !is_folded && !is_bent && !self.outline.is_stuffed();
            toss(points, seed, is_flat.then(|| size.length()));
        }
        Ok(())
    }
}

/// Bends X toward Y, by walking along it at a changing heading. That is given from -0.5 to 0.5.
fn bend(points: &mut [Vec3], width: f32, heading: &dyn Fn(f32) -> f32) {
    const STEPS: usize = 4096;
    let mut path = vec![Vec2::ZERO];
    for step in 0..STEPS {
        let along = (step as f32 + 0.5) / STEPS as f32 - 0.5;
        path.push(path[step] + Vec2::from_angle(heading(along)) * width / STEPS as f32);
    }
    for point in points {
        let at = (point.x / width + 0.5).clamp(0.0, 1.0) * STEPS as f32;
        let step = (at as usize).min(STEPS - 1);
        let (from, to) = (path[step], path[step + 1]);
        let lift = point.y * (to - from).normalize().perp();
        *point = (from.lerp(to, at - step as f32) - path[STEPS / 2] + lift).extend(point.z);
    }
}

/// The amplitude of a sinusoidal heading that advances by `gather` of the distance walked. That
/// share is the Bessel function J₀ of the amplitude, whose series is inverted here.
fn pleat_angle(gather: f32) -> f32 {
    let slack = 1.0 - gather;
    2.0 * (slack + slack.powi(2) / 4.0 + 7.0 * slack.powi(3) / 72.0 + slack.powi(4) / 14.0).sqrt()
}

/// Turns a sheet a little. One of this `diagonal` is first rumpled in waves that run any way.
fn toss(points: &mut [Vec3], seed: u32, diagonal: Option<f32>) {
    let draw = |what: i32, which: i32| 2.0 * random(seed, IVec2::new(what, which)) - 1.0;
    let mut turn = |by: Quat| points.iter_mut().for_each(|point| *point = by * *point);
    let across = Quat::from_rotation_y(PI * draw(0, 0));
    turn(across.inverse());
    let wave = |along: f32, (k, (cycles, slope)): (i32, (f32, f32))| {
        slope * (TAU * (cycles * (1.0 + 0.25 * draw(1, k)) * along + draw(2, k))).sin()
    };
    if let Some(diagonal) = diagonal {
        bend(points, diagonal, &|along| (0..).zip(TOSS_WAVES).map(|it| wave(along, it)).sum());
    }
    let [yaw, pitch, roll] = [0, 1, 2].map(|axis| draw(3, axis));
    let lean =
        Quat::from_euler(EulerRot::YXZ, TOSS_TURN * yaw, TOSS_TILT * pitch, TOSS_TILT * roll);
    points.iter_mut().for_each(|point| *point = lean * across * *point);
}

/// Folds to and fro across the width, and then the whole stack along the depth.
fn fold(points: &mut [Vec3], size: Vec2, layers: [u32; 2], gap: f32) -> Result<()> {
    let mut radius = gap / 2.0;
    for (length, layers) in size.to_array().into_iter().zip(layers) {
        let straight = (length - (layers as f32 - 1.0) * PI * radius) / layers as f32;
        let has_room = layers == 1 || (layers > 1 && straight > PI * radius);
        ensure(
            has_room,
            "a sheet is folded in at least one layer, and more layers need more cells",
        )?;
        for point in &mut *points {
            let folded = zigzag(point.xy() + Vec2::X * length / 2.0, layers, straight, radius);
            let middle = Vec2::new(straight / 2.0, (layers - 1) as f32 * radius);
            // Swapping the axes brings the other one up, and then puts both back.
            *point = (folded - middle).extend(point.z).zyx();
        }
        radius *= layers as f32;
    }
    Ok(())
}

/// Where a point of a stack goes. Outer layers have farther to go round each bend, and so end short.
fn zigzag(Vec2 { x: mut left, y: height }: Vec2, layers: u32, straight: f32, radius: f32) -> Vec2 {
    let (mut start, mut way) = (Vec2::ZERO, 1.0);
    for _ in 1..layers {
        if left <= straight {
            break;
        }
        let own_radius = radius - way * height;
        let angle = (left - straight) / own_radius;
        if angle <= PI {
            let center = start + Vec2::new(way * straight, radius);
            return center + own_radius * Vec2::new(way * angle.sin(), -angle.cos());
        }
        left -= straight + PI * own_radius;
        (start, way) = (start + Vec2::new(way * straight, 2.0 * radius), -way);
    }
    start + way * Vec2::new(left, height)
}
