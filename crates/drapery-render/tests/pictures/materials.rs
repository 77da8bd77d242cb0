use std::f32::consts::PI;

use drapery_render::{Background, Environment, ToneMap};
use drapery_scene::{
    AlphaMode, Filter, Geometry, Light, LightKind, Material, Shading, TextureSlot,
};
use glam::{Vec2, Vec3, Vec4};

use crate::rig::{CLEAR, GREEN, RED, Rig, assert_near, linear};
use crate::shapes::{ball, changed, matte, square, texture, unlit};

/// A white surface absorbs nothing, so in a uniform environment it vanishes.
#[test]
fn white_furnace() {
    type Change = fn(&mut Material, f32);
    let layers: [(&str, Change); 8] = [
        ("dielectric", |_, _| {}),
        ("metal", |m, _| m.metallic = 1.0),
        ("half metal", |m, _| m.metallic = 0.5),
        ("diamond", |m, _| (m.ior, m.specular) = (2.4, 0.7)),
        ("sheen", |m, rough| (m.sheen_color, m.sheen_roughness) = (Vec3::ONE, rough)),
        ("clearcoat", |m, rough| (m.clearcoat, m.clearcoat_roughness) = (1.0, rough)),
        ("brushed", |m, _| (m.metallic, m.anisotropy) = (1.0, 0.8)),
        ("glass", |m, _| (m.transmission, m.thickness) = (1.0, 0.5)),
    ];
    let mut rig = Rig::new();
    rig.settings.background = Background::Environment;
    for (name, change) in layers {
        for roughness in [0.0, 0.3, 0.6, 1.0] {
            rig.scene.reset();
            let white =
                changed(Material::dielectric(Vec3::ONE, roughness), |m| change(m, roughness));
            rig.add(ball(), white, Vec3::ZERO);
            let errors = rig
                .picture()
                .all()
                .iter()
                .map(|pixel| (linear(pixel[1]) / 0.5 - 1.0).abs())
                .fold(0.0, f32::max);
            assert!(errors < 0.015, "{name} of roughness {roughness} is off by {errors}");
        }
    }
    rig.add(ball(), matte(0.5), Vec3::Z * 3.0);
    assert_near(rig.picture().light_at(Vec3::ZERO), 0.25, 0.005);
}

#[test]
fn punctual_lights_follow_the_inverse_square_and_the_cone() {
    let mut rig = Rig::new();
    rig.settings.environment_intensity = 0.0;
    let wall = rig.add(square(), matte(1.0), Vec3::ZERO);
    rig.scene.set_scale(wall, Vec3::splat(4.0)).unwrap();
    let lamp = rig.scene.spawn();
    rig.scene.set_position(lamp, Vec3::Z * 2.0).unwrap();
    let spot = LightKind::Spot { inner_angle: 0.2, outer_angle: 0.4 };
    let slanted = 0.5 * 0.8_f32.powi(3);
    for (kind, intensity, aside) in
        [(LightKind::Directional, 0.5, 0.5), (LightKind::Point, 2.0, slanted), (spot, 2.0, 0.0)]
    {
        rig.scene.set_light(lamp, Some(Light::new(kind, intensity * PI))).unwrap();
        let picture = rig.picture();
        assert_near(picture.light_at(Vec3::ZERO), 0.5, 0.01);
        assert_near(picture.light_at(Vec3::X * 1.5), aside, 0.01);
    }
}

#[test]
fn a_volume_absorbs_by_beers_law() {
    let mut rig = Rig::new();
    rig.settings.background = Background::Color(Vec3::ONE);
    let glass = changed(matte(1.0), |m| {
        (m.transmission, m.roughness, m.thickness) = (1.0, 0.0, 0.5);
        (m.attenuation_color, m.attenuation_distance) = (Vec3::splat(0.5), 0.5);
    });
    let pane = rig.add(square(), glass, Vec3::ZERO);
    rig.scene.set_scale(pane, Vec3::splat(2.0)).unwrap();
    assert_near(rig.picture().light_at(Vec3::ZERO), 0.25, 0.01);
}

#[test]
fn tone_maps_follow_their_formulas_and_leave_unlit_colours_alone() {
    let mut rig = Rig::new();
    rig.add(square(), matte(1.0), Vec3::ZERO);
    rig.add(square(), unlit(Vec3::splat(0.5)), Vec3::X);
    // Neutral takes off 0.04; Hill's curve maps 0.5 / 0.6 to 0.5583, shown with gamma 2.2.
    for (tone_map, shown) in
        [(ToneMap::None, 188.0), (ToneMap::Neutral, 181.0), (ToneMap::Aces, 196.0)]
    {
        rig.settings.tone_map = tone_map;
        let picture = rig.picture();
        assert_near(picture.at(Vec3::ZERO)[0].into(), shown, 1.0);
        assert_near(picture.at(Vec3::X)[0].into(), 188.0, 1.0);
    }
}

#[test]
fn textures_are_transformed_and_masked() {
    let mut rig = Rig::new();
    let mut stripes = texture(&[RED, GREEN, CLEAR, RED]);
    stripes.sampler.magnify = Filter::Nearest;
    (stripes.transform.offset, stripes.transform.scale) = (Vec2::X * 0.25, Vec2::splat(0.5));
    let material = changed(unlit(Vec3::ONE), |m| {
        m.alpha_mode = AlphaMode::Mask;
        m.textures.insert(TextureSlot::BaseColor, stripes);
    });
    rig.add(square(), material, Vec3::ZERO);
    let picture = rig.picture();
    assert_eq!([picture.at(Vec3::X * -0.25), picture.at(Vec3::X * 0.25)], [GREEN, CLEAR]);
}

#[test]
fn blended_surfaces_are_drawn_farthest_first() {
    let mut rig = Rig::new();
    for (color, depth) in [(Vec3::X, 1.0), (Vec3::Y, -1.0)] {
        let film =
            changed(unlit(color), |m| (m.alpha_mode, m.base_color.w) = (AlphaMode::Blend, 0.5));
        rig.add(square(), film, Vec3::Z * depth);
    }
    for (found, expected) in rig.picture().at(Vec3::ZERO).into_iter().zip([170.0, 85.0, 0.0, 191.0])
    {
        assert_near(found.into(), expected, 1.5);
    }
}

#[test]
fn a_normal_map_tilts_the_same_way_with_and_without_tangents() {
    let mut rig = Rig::new();
    rig.settings.environment = Environment::from_fn(|d| Vec3::new(d.x, d.y, 0.0) * 0.5 + 0.5);
    // Towards (0.36, 0.48, 0.8), which such a sky lights by 0.5 + n / 3.
    let tilted = changed(matte(1.0), |m| {
        drop(m.textures.insert(TextureSlot::Normal, texture(&[[173, 189, 230, 255]])))
    });
    let mut with_tangents = square();
    with_tangents.tangents = vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 4];
    rig.add(square(), tilted.clone(), Vec3::NEG_X);
    rig.add(with_tangents, tilted, Vec3::X);
    let picture = rig.picture();
    for [red, green, ..] in [picture.at(Vec3::NEG_X), picture.at(Vec3::X)] {
        assert_near(linear(red), 0.62, 0.01);
        assert_near(linear(green), 0.66, 0.01);
    }
}

#[test]
fn specular_glossiness_can_describe_the_same_surface() {
    let mut rig = Rig::new();
    rig.settings.environment = Environment::studio();
    let plastic = Material::dielectric(Vec3::new(0.6, 0.2, 0.1), 0.25);
    let ball = rig.add(ball(), plastic.clone(), Vec3::ZERO);
    let expected = rig.picture();
    let older = changed(plastic, |m| {
        (m.shading, m.roughness, m.metallic) = (Shading::SpecularGlossiness, 1.0, 1.0);
        (m.glossiness, m.specular_color) = (0.75, Vec3::splat(0.04));
    });
    rig.scene.set_material(ball, 0, older).unwrap();
    assert!(rig.picture().difference(&expected) < 0.01);
}

#[test]
fn a_quarter_wave_film_cancels_green_reflections() {
    let mut rig = Rig::new();
    rig.settings.exposure = 20.0;
    for (x, iridescence) in [(-1.0, 0.0), (1.0, 1.0)] {
        let lens = changed(Material::dielectric(Vec3::ZERO, 0.0), |m| {
            (m.iridescence, m.iridescence_ior) = (iridescence, 1.5_f32.sqrt());
            m.iridescence_thickness_max = 550.0 / 4.0 / m.iridescence_ior;
        });
        rig.add(square(), lens, Vec3::X * x);
    }
    let picture = rig.picture();
    assert_near(linear(picture.at(Vec3::NEG_X)[1]), 0.4, 0.01);
    assert_near(linear(picture.at(Vec3::X)[1]), 0.0, 0.02);
}

#[test]
fn every_layer_and_texture_at_once_draws_with_a_warning() {
    use TextureSlot::*;
    let mut rig = Rig::new();
    rig.settings.shadows = true;
    let slots = [
        BaseColor,
        MetallicRoughness,
        Normal,
        Emissive,
        Occlusion,
        Transmission,
        SheenColor,
        Clearcoat,
        Iridescence,
        Anisotropy,
        ClearcoatNormal,
    ];
    let everything = changed(Material::dielectric(Vec3::ONE, 0.5), |m| {
        (m.transmission, m.clearcoat, m.iridescence, m.anisotropy) = (0.5, 0.5, 0.5, 0.5);
        m.sheen_color = Vec3::splat(0.5);
        m.textures.extend(slots.map(|slot| (slot, texture(&[[200, 128, 255, 255]]))));
    });
    rig.add(ball(), everything, Vec3::ZERO);
    let sun = rig.scene.spawn();
    rig.scene.set_light(sun, Some(Light::new(LightKind::Directional, 1.0))).unwrap();
    assert!(rig.picture().light_at(Vec3::ZERO) > 0.1);
    let warnings = rig.renderer.take_warnings();
    assert!(matches!(&warnings[..], [one] if one.contains("clearcoat normal")), "{warnings:?}");
}

#[test]
fn dispersion_parts_red_from_blue_as_snells_law_says() {
    let mut rig = Rig::new();
    rig.size = 256;
    rig.settings.behind_glass = Vec3::ZERO;
    let mut white = Material::default();
    white.shading = Shading::Unlit;
    let half = [[0., -9., 0.], [9., -9., 0.], [9., 9., 0.], [0., 9., 0.]].map(Vec3::from);
    rig.add(
        Geometry::from_triangles(half.into(), vec![[0, 1, 2], [0, 2, 3]]),
        white,
        Vec3::NEG_Z * 5.0,
    );
    let mut glass = Material::dielectric(Vec3::ONE, 0.0);
    (glass.transmission, glass.thickness, glass.dispersion) = (1.0, 3.0, 20.0);
    let slanted = [[-2., -2., 2.], [2., -2., -2.], [2., 2., -2.], [-2., 2., 2.]].map(Vec3::from);
    rig.add(
        Geometry::from_triangles(slanted.into(), vec![[0, 1, 2], [0, 2, 3]]),
        glass,
        Vec3::ZERO,
    );

    // The white half's edge is seen where a ray that meets the pane at 45° is bent back to x = 0.
    let (picture, incidence) = (rig.picture(), 45_f32.to_radians());
    for (channel, ior) in [1.25, 1.5, 1.75].into_iter().enumerate() {
        let edge = 3.0 * (incidence - (incidence.sin() / ior).asin()).sin();
        let [left, right] = [-0.04, 0.04].map(|step| picture.at([edge + step, 0.0, 0.0])[channel]);
        assert!(left < 100 && right > 200, "{channel}: {left} to {right}");
    }
}
