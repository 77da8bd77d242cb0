//! Blurs an environment by the lobes that materials reflect it through.
//!
//! Each output direction sums the whole sphere, taking large patches where the lobe is smooth and
//! small ones near its peak, as Barnes and Hut do for gravity. Unlike importance sampling this
//! has no noise, and cannot miss a small sun.

use std::f32::consts::PI;

use glam::{Vec2, Vec3A};

use super::KeyLight;
use super::cube::{self, Cube};

/// Patches along a face's side, at the coarsest and the finest level.
const COARSEST: usize = 4;
const FINEST: usize = 64;

struct Patch {
    /// Where the patch's light comes from, on average.
    direction: Vec3A,
    /// Radiance times solid angle.
    light: Vec3A,
    solid_angle: f32,
}

/// The environment as patches, coarsest level first.
pub(super) struct Patches(Vec<Vec<Patch>>);

impl Patches {
    pub fn new(radiance: &Cube) -> Self {
        if radiance.size > FINEST {
            return Self::new(&radiance.halved());
        }
        let finest = radiance.texels.iter().enumerate().map(|(index, &texel)| {
            let row = index / FINEST;
            let point = cube::centre(FINEST, index % FINEST, row % FINEST);
            let stretch = 1.0 + point.length_squared();
            let solid_angle = 4.0 / (FINEST * FINEST) as f32 / (stretch * stretch.sqrt());
            let direction = cube::direction(row / FINEST, point);
            Patch { direction, light: texel * solid_angle, solid_angle }
        });
        let mut levels = vec![finest.collect::<Vec<_>>()];
        let mut size = FINEST / 2;
        while size >= COARSEST {
            let merge = |index| merged(cube::children(size, index).map(|child| &levels[0][child]));
            let coarser = (0..6 * size * size).map(merge).collect();
            levels.insert(0, coarser);
            size /= 2;
        }
        Self(levels)
    }

    /// The environment as a GGX surface of this perceptual roughness reflects it, seen head on.
    pub fn ggx(&self, roughness: f32, size: usize) -> Cube {
        let alpha = roughness * roughness;
        let lobe = |cosine: f32| {
            let spread = 1.0 + (alpha * alpha - 1.0) * (1.0 + cosine) / 2.0;
            cosine / (spread * spread)
        };
        self.blurred(size, (2.0 * alpha).min(0.6), lobe)
    }

    /// The environment as fibres reflect it, which is mostly from near the horizon.
    pub fn sheen(&self, size: usize) -> Cube {
        self.blurred(size, 0.6, |cosine| (1.0 - cosine).powi(4) * cosine)
    }

    /// Convolves with a `lobe` that has no detail finer than `width` radians. The sums are taken
    /// on a grid that includes the faces' edges, so interpolating them leaves no seams.
    fn blurred(&self, size: usize, width: f32, lobe: impl Fn(f32) -> f32 + Sync) -> Cube {
        let cells = ((4.0 / width) as usize).clamp(12, 32).min(size);
        let side = cells + 1;
        let sums = crate::parallel::map(6 * side * side, |index| {
            let corner = Vec2::new((index % side) as f32, (index / side % side) as f32);
            let point = corner * (2.0 / cells as f32) - 1.0;
            self.average(cube::direction(index / (side * side), point), width, &lobe)
        });
        Cube::from_fn(size, |face, point| {
            let at = (point + 1.0) * (cells as f32 / 2.0);
            cube::bilinear(at, |x, y| sums[(face * side + y) * side + x])
        })
    }

    fn average(&self, axis: Vec3A, width: f32, lobe: &impl Fn(f32) -> f32) -> Vec3A {
        let mut sum = (Vec3A::ZERO, 0.0);
        for index in 0..self.0[0].len() {
            self.gather(0, index, axis, width, lobe, &mut sum);
        }
        sum.0 / sum.1
    }

    fn gather(
        &self,
        level: usize,
        index: usize,
        axis: Vec3A,
        width: f32,
        lobe: &impl Fn(f32) -> f32,
        sum: &mut (Vec3A, f32),
    ) {
        let patch = &self.0[level][index];
        let cosine = patch.direction.dot(axis);
        let distance_squared = 2.0 - 2.0 * cosine;
        let too_large = patch.solid_angle > 0.12 * (distance_squared + width * width);
        if too_large && level + 1 < self.0.len() {
            for child in cube::children(COARSEST << level, index) {
                self.gather(level + 1, child, axis, width, lobe, sum);
            }
        } else if cosine > 0.0 {
            let weight = lobe(cosine);
            *sum = (sum.0 + patch.light * weight, sum.1 + patch.solid_angle * weight);
        }
    }

    /// The brightest region above the horizon, as one light.
    pub fn key_light(&self) -> KeyLight {
        const CONE_COSINE: f32 = 0.85;
        let within = |level: usize, axis: Vec3A| {
            self.0[level].iter().filter(move |patch| patch.direction.dot(axis) > CONE_COSINE)
        };
        let power = |axis| within(1, axis).map(|patch| patch.light.element_sum()).sum::<f32>();
        let candidates = self.0[1].iter().map(|patch| patch.direction).filter(|axis| axis.y > 0.2);
        let brightest =
            candidates.map(|axis| (power(axis), axis)).max_by(|a, b| a.0.total_cmp(&b.0));
        let axis = brightest.map_or(Vec3A::Y, |(_, axis)| axis);

        let (mut pull, mut light) = (Vec3A::ZERO, Vec3A::ZERO);
        for patch in within(3, axis) {
            pull += patch.direction * patch.light.element_sum();
            light += patch.light;
        }
        let focus = (pull.length() / light.element_sum().max(f32::MIN_POSITIVE)).min(1.0);
        KeyLight {
            direction: pull.normalize_or(axis).into(),
            light: (light * focus / PI).into(),
            // The mean cosine over a disc of angular radius r is about 1 - r²/4.
            angular_radius: 2.0 * (1.0 - focus).sqrt(),
            overhead: self.average(Vec3A::Y, 0.6, &|cosine| cosine).into(),
        }
    }
}

fn merged(parts: [&Patch; 4]) -> Patch {
    let pull =
        |part: &&Patch| part.direction * (part.light.element_sum() + 1e-9 * part.solid_angle);
    Patch {
        direction: parts.iter().map(pull).sum::<Vec3A>().normalize_or(parts[0].direction),
        light: parts.iter().map(|part| part.light).sum(),
        solid_angle: parts.iter().map(|part| part.solid_angle).sum(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patches(radiance: impl Fn(Vec3A) -> f32 + Sync) -> Patches {
        let texel = |face, point| Vec3A::splat(radiance(cube::direction(face, point)));
        Patches::new(&Cube::from_fn(128, texel))
    }

    #[test]
    fn a_lit_sky_gives_the_closed_form_irradiance() {
        let diffuse = patches(|d| if d.y > 0.0 { 1.0 } else { 0.0 }).ggx(1.0, 16);
        let expected = Cube::from_fn(16, |face, point| {
            Vec3A::splat((1.0 + cube::direction(face, point).y) / 2.0)
        });
        for (found, expected) in diffuse.texels.iter().zip(&expected.texels) {
            assert!(found.abs_diff_eq(*expected, 0.01), "{found} is not {expected}");
        }
    }

    #[test]
    fn the_key_light_is_the_sun() {
        let (sun, radius) = (Vec3A::new(0.48, 0.6, -0.64), 0.2_f32);
        let key = patches(|d| if d.dot(sun) > radius.cos() { 50.0 } else { 0.0 }).key_light();
        assert!(key.direction.abs_diff_eq(sun.into(), 0.01));
        assert!((key.light.x / (50.0 * radius.sin().powi(2)) - 1.0).abs() < 0.02);
        assert!((key.angular_radius - radius).abs() < 0.02);
    }
}
