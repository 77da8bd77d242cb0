use drapery_render::wgpu::{self, TextureFormat, TextureUsages};
use drapery_render::{Background, Environment, Error, Renderer};
use drapery_scene::{Image, ImageError, Texture, TextureSlot};
use glam::{Quat, Vec3};

use crate::rig::{GREEN, RED, Rig, SIZE, assert_near, webgl2_gpu};
use crate::shapes::{ball, changed, matte, square, texture, unlit};

/// The first eight bytes of what is drawn into a texture of `format`.
fn first_bytes(rig: &mut Rig, format: TextureFormat) -> Vec<u8> {
    let view = rig.texture(format, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC);
    rig.renderer.render(&rig.scene, &rig.view, &rig.settings, &view).unwrap();
    let (device, texture) = (rig.gpu.device(), view.texture());
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let size = u64::from(512 * SIZE);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(512), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    rig.gpu.queue().submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    rig.gpu.check().unwrap();
    buffer.get_mapped_range(..8).unwrap().to_vec()
}

#[test]
fn every_kind_of_target_shows_the_same_colour() {
    let mut rig = Rig::new();
    rig.settings.background = Background::from_srgb([200, 100, 50]);
    assert_eq!(first_bytes(&mut rig, TextureFormat::Rgba8Unorm)[..4], [200, 100, 50, 255]);
    assert_eq!(first_bytes(&mut rig, TextureFormat::Bgra8UnormSrgb)[..4], [50, 100, 200, 255]);
    (rig.settings.background, rig.settings.exposure) = (Background::Environment, 6.0);
    let floats = first_bytes(&mut rig, TextureFormat::Rgba16Float);
    assert_near(half::f16::from_le_bytes([floats[0], floats[1]]).into(), 3.0, 0.02);
}

#[test]
fn impossible_targets_and_sizes_are_refused() {
    let mut rig = Rig::new();
    let view = rig.texture(TextureFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING);
    let refused = rig.renderer.render(&rig.scene, &rig.view, &rig.settings, &view);
    assert!(matches!(refused, Err(Error::Unsuitable { .. })));
    for [width, height] in [[0, 10], [10, 2049], [u32::MAX; 2]] {
        let refused = rig.renderer.capture(&rig.scene, &rig.view, &rig.settings, [width, height]);
        assert_eq!(refused.err(), Some(Error::PictureSize { width, height, limit: 2048 }));
    }
}

#[test]
fn oversized_and_broken_images_draw_with_one_warning() {
    let broken = Image::from_encoded("torn", vec![0], "image/png", |_| {
        Err(ImageError::Decode("cut short".into()))
    });
    let cases = [
        (texture(&[GREEN; 5000]), GREEN, "5000x1 to 1250x1"),
        (Texture::new(broken), [255; 4], "cut short"),
    ];
    for (texture, color, warning) in cases {
        let mut rig = Rig::new();
        let material =
            changed(unlit(Vec3::ONE), |m| drop(m.textures.insert(TextureSlot::BaseColor, texture)));
        rig.add(square(), material, Vec3::ZERO);
        assert_eq!(rig.picture().at(Vec3::ZERO), color);
        rig.scene.spawn();
        rig.picture();
        let warnings = rig.renderer.take_warnings();
        assert!(matches!(&warnings[..], [one] if one.contains(warning)), "{warnings:?}");
    }
}

#[test]
fn a_lost_device_is_reported_and_a_new_one_carries_on() {
    let mut rig = Rig::new();
    rig.add(square(), unlit(Vec3::X), Vec3::ZERO);
    rig.gpu.device().destroy();
    let readback = rig.renderer.capture(&rig.scene, &rig.view, &rig.settings, [8, 8]);
    assert!(matches!(readback.and_then(|readback| readback.wait()), Err(Error::Device { .. })));
    assert!(matches!(rig.gpu.check(), Err(Error::Device { .. })));

    rig.gpu = webgl2_gpu();
    rig.renderer = Renderer::new(rig.gpu.device(), rig.gpu.queue());
    let readback = rig.renderer.capture(&rig.scene, &rig.view, &rig.settings, [8, 8]).unwrap();
    let pixels = std::iter::repeat_with(|| readback.poll().unwrap()).flatten().next().unwrap();
    assert_eq!(pixels.rgba()[4 * (4 * 8 + 4)..][..4], RED);
}

#[test]
fn a_panorama_is_laid_out_by_the_convention_and_bad_ones_are_refused() {
    // Eight columns, of which the two round u = 0.75 are red and the rest green.
    let mut file = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n".to_vec();
    file.extend(
        (0..8).flat_map(|x| if (5..7).contains(&x) { [128, 0, 0, 129] } else { [0, 128, 0, 129] }),
    );
    let mut rig = Rig::new();
    rig.settings.environment = Environment::from_hdr(&file).unwrap();
    rig.settings.background = Background::Environment;
    assert_eq!(rig.picture().all()[0], GREEN);
    rig.view.rotation = Quat::from_rotation_y(std::f32::consts::PI);
    assert_eq!(rig.picture().all()[0], RED);
    rig.view.rotation = Quat::from_rotation_y(-std::f32::consts::FRAC_PI_2);
    rig.settings.environment_rotation = std::f32::consts::FRAC_PI_2;
    assert_eq!(rig.picture().all()[0], RED);

    let boastful = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8000 +X 16000\n";
    for bad in (0..file.len()).map(|length| &file[..length]).chain([&boastful[..]]) {
        assert!(matches!(Environment::from_hdr(bad), Err(Error::Environment { .. })));
    }
}

#[test]
fn siblings_draw_their_own_scenes_and_packed_light_is_the_same() {
    let [mut first, mut second] = [(); 2].map(|()| Rig::new());
    first.add(ball(), matte(0.3), Vec3::ZERO);
    second.add(square(), matte(0.8), Vec3::X * 0.3);
    second.settings.environment = Environment::studio();
    let alone = [first.picture(), second.picture()];
    second.renderer = first.renderer.sibling();
    let packed = second.settings.environment.pack();
    second.settings.environment = Environment::unpack(&packed).unwrap();
    assert_eq!(second.picture().all(), alone[1].all());
    assert_eq!(first.picture().all(), alone[0].all());
    assert!(Environment::unpack(&packed[1..]).is_none());
}
