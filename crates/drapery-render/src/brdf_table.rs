//! How much of a uniform environment each lobe reflects, by viewing angle and roughness.
//!
//! This is the second half of the split sum in Karis, "Real Shading in Unreal Engine 4", 2013.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use half::f16;

use crate::resources;

/// Entries along each side. Columns go by the square root of n·v, rows by roughness.
pub(crate) const SIZE: u32 = 32;
/// Below this the sheen lobe is too thin to draw.
pub(crate) const LEAST_SHEEN_ROUGHNESS: f32 = 0.07;

const GGX_SAMPLES: u32 = 128;
const SHEEN_RINGS: usize = 32;
const SHEEN_SPOKES: usize = 8;

pub(crate) fn upload(device: &wgpu::Device, queue: &wgpu::Queue) -> wgpu::TextureView {
    let fraction = |index: u32| index as f32 / (SIZE - 1) as f32;
    let mut texels = Vec::new();
    for roughness in (0..SIZE).map(fraction) {
        let (facets, fibres) = (ggx_normals(roughness), sheen_normals(roughness));
        for column in 0..SIZE {
            let nv = fraction(column).powi(2).max(1e-3);
            let view = Vec3::new((1.0 - nv * nv).sqrt(), 0.0, nv);
            let [scale, bias] = ggx_albedo(&facets, view, roughness);
            texels.push([scale, bias, sheen_albedo(&fibres, view), 0.0].map(f16::from_f32));
        }
    }
    let format = wgpu::TextureFormat::Rgba16Float;
    let descriptor = resources::sampled_texture("BRDF table", [SIZE; 2], format);
    resources::filled_texture(device, queue, &descriptor, bytemuck::cast_slice(&texels))
}

fn normal(cosine_squared: f32, azimuth: f32) -> Vec3 {
    let sine = (1.0 - cosine_squared).max(0.0).sqrt();
    Vec3::new(sine * azimuth.cos(), sine * azimuth.sin(), cosine_squared.sqrt())
}

/// Microfacet normals drawn in proportion to their projected area.
fn ggx_normals(roughness: f32) -> Vec<Vec3> {
    let sample = |index: u32| {
        let u = (index as f32 + 0.5) / GGX_SAMPLES as f32;
        normal((1.0 - u) / (1.0 + (roughness.powi(4) - 1.0) * u), index as f32 * 0.618_034 * TAU)
    };
    (0..GGX_SAMPLES).map(sample).collect()
}

/// The factor on f0 and the constant that together make GGX's directional albedo.
fn ggx_albedo(normals: &[Vec3], view: Vec3, roughness: f32) -> [f32; 2] {
    let alpha_squared = roughness.powi(4);
    let masking = |cosine: f32| (cosine * cosine * (1.0 - alpha_squared) + alpha_squared).sqrt();
    let (mut total, mut grazing) = (0.0, 0.0);
    for half in normals {
        let vh = view.dot(*half);
        let nl = 2.0 * vh * half.z - view.z;
        if nl > 0.0 {
            let weight = 2.0 * nl * vh / (half.z * (nl * masking(view.z) + view.z * masking(nl)));
            total += weight;
            grazing += weight * (1.0 - vh).powi(5);
        }
    }
    let count = total.max(normals.len() as f32);
    [(total - grazing) / count, grazing / count]
}

/// Fibre normals, each with the area that it stands for. Rings crowd towards the horizon, where
/// a smooth sheen has all of its fibres.
fn sheen_normals(roughness: f32) -> Vec<(Vec3, f32)> {
    let power = roughness.max(LEAST_SHEEN_ROUGHNESS).powi(-2);
    let sample = |index: usize| {
        let ring = ((index / SHEEN_SPOKES) as f32 + 0.5) / SHEEN_RINGS as f32;
        let spoke = ((index % SHEEN_SPOKES) as f32 + 0.5) / SHEEN_SPOKES as f32;
        let (cosine, sine) = (ring * ring * PI / 2.0).sin_cos();
        let density = (2.0 + power) * sine.powf(power) / TAU;
        let solid_angle = sine * PI * ring * TAU / (SHEEN_RINGS * SHEEN_SPOKES) as f32;
        (normal(cosine * cosine, spoke * PI), density * solid_angle)
    };
    (0..SHEEN_RINGS * SHEEN_SPOKES).map(sample).collect()
}

fn sheen_albedo(normals: &[(Vec3, f32)], view: Vec3) -> f32 {
    let reflected = |&(half, area): &(Vec3, f32)| {
        let vh = view.dot(half).max(0.0);
        let nl = (2.0 * vh * half.z - view.z).max(0.0);
        area * vh * nl / (nl + view.z - nl * view.z)
    };
    normals.iter().map(reflected).sum::<f32>().min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mirror_follows_schlick() {
        let [scale, bias] = ggx_albedo(&ggx_normals(0.0), Vec3::new(0.8, 0.0, 0.6), 0.0);
        assert!((bias - 0.4_f32.powi(5)).abs() < 1e-4);
        assert!((scale + bias - 1.0).abs() < 1e-4);
    }

    #[test]
    fn the_roughest_surface_head_on_keeps_one_minus_ln_2() {
        let [scale, bias] = ggx_albedo(&ggx_normals(1.0), Vec3::Z, 1.0);
        assert!((scale + bias - (1.0 - std::f32::consts::LN_2)).abs() < 2e-3);
    }

    #[test]
    fn the_roughest_sheen_head_on_matches_its_integral() {
        // 3/4 of the integral of sin(θ/2) cos θ sin θ over a quarter turn.
        let expected = 2.0_f32.sqrt() / 10.0;
        let found = sheen_albedo(&sheen_normals(1.0), Vec3::Z);
        assert!((found - expected).abs() < 0.003, "{found} is not {expected}");
    }
}
