//! `render`, and `pick` through its camera.

use std::path::{Path, PathBuf};

use drapery::glam::Vec3;
use drapery::gltf::{Track, Writer};
use drapery::{
    Camera, Curve, Geometry, Interpolation, Material, Mesh, NodeProperty, Primitive, Scene,
};
use image::RgbaImage;

use crate::{Run, scratch};

/// A folder with `sail.glb`: a red triangle facing +Z that rises by 1 in a second, and a camera.
fn with_sail(test: &str) -> PathBuf {
    let geometry = Geometry::from_triangles(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]]);
    let red = Primitive::new(geometry).unwrap().with_material(Material::dielectric(Vec3::X, 1.0));
    let mut scene = Scene::new();
    let (sail, camera) = (scene.spawn_mesh(Mesh::from(red)), scene.spawn());
    scene.set_camera(camera, Some(Camera::orthographic(2.0))).unwrap();
    scene.set_position(camera, Vec3::Z * 5.0).unwrap();
    let curve = Curve::new(Interpolation::Linear, [0.0, 1.0], [0., 0., 0., 0., 1., 0.]).unwrap();
    let (folder, track) = (scratch(test), Track::new(sail, NodeProperty::Translation, curve));
    Writer::new(&scene).add_clip("Hoist", [track]).save(folder.join("sail.glb")).unwrap();
    folder
}

fn render(folder: &Path, arguments: &str) {
    let run = Run::new(folder, &format!("render sail.glb {arguments}"));
    assert_eq!(run.code, Some(0), "{}", run.stderr);
}

/// The least and greatest x and y of the red pixels in a PNG file.
fn red_extent(path: PathBuf) -> Option<[u32; 4]> {
    let picture: RgbaImage = image::open(path).unwrap().into();
    let red =
        picture.enumerate_pixels().filter(|(.., pixel)| pixel[0].saturating_sub(pixel[1]) > 80);
    red.map(|(x, y, _)| [x, y, x, y])
        .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
}

#[test]
fn a_model_is_framed_and_pick_sees_the_same_picture() {
    let folder = with_sail("render-framed");
    render(&folder, "--size 160x100 --background #204060 -o sail.png");
    let [left, top, _, bottom] = red_extent(folder.join("sail.png")).unwrap();
    assert!((6..14).contains(&top) && (86..94).contains(&bottom), "{top} to {bottom}");
    assert_eq!(
        image::open(folder.join("sail.png")).unwrap().to_rgba8()[(0, 0)].0,
        [32, 64, 96, 255]
    );
    let hits = [left + 4, left - 4].map(|x| {
        let run = Run::new(&folder, &format!("pick sail.glb --json --size 160x100 --pixel {x},50"));
        run.objects()[0]["hit"].is_object()
    });
    assert_eq!(hits, [true, false]);
}

#[test]
fn sequences_play_the_animation_and_turn_the_model() {
    let folder = with_sail("render-sequences");
    render(&folder, "--size 64 --camera 0 --animate --fps 2 -o {frame}.png");
    let bottoms = ["0000.png", "0001.png"].map(|name| red_extent(folder.join(name)).unwrap()[3]);
    assert_eq!(bottoms, [31, 23]);
    assert!(!folder.join("0002.png").exists());

    render(&folder, "--size 64 --turntable --frames 2 -o spin.png");
    let seen =
        ["spin-0000.png", "spin-0001.png"].map(|name| red_extent(folder.join(name)).is_some());
    assert_eq!(seen, [true, false], "the triangle has no back");
}

#[test]
fn mistakes_are_named_and_write_nothing() {
    let folder = with_sail("render-mistakes");
    let cases = [
        ("--size 100000x10", 1, "each side must be from 1 to"),
        ("--size 0x10", 2, "--size"),
        ("--fov 180", 2, "--fov"),
        ("--background #12", 2, "--background"),
        ("--frames 3", 2, "--turntable"),
        ("--camera 1", 1, "there is no camera 1"),
        ("--environment sail.glb", 1, "environment sail.glb: not a usable Radiance"),
    ];
    for (arguments, code, message) in cases {
        let run = Run::new(&folder, &format!("render sail.glb -o out.png {arguments}"));
        assert_eq!(run.code, Some(code), "{arguments}: {}", run.stderr);
        assert!(run.stderr.contains(message), "{arguments}: {}", run.stderr);
    }
    assert!(!folder.join("out.png").exists());
}

#[test]
fn a_gif_loops_and_has_the_frames_of_the_sequence() {
    let folder = with_sail("gif");
    render(&folder, "--size 48 --background white --animate --fps 3 -o {frame}.png");
    render(&folder, "--size 48 --animate --fps 3 -o sail.gif");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder =
        options.read_info(std::fs::File::open(folder.join("sail.gif")).unwrap()).unwrap();
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    let mut shown = vec![[0; 4]; 48 * 48];
    for (number, delay) in [33, 34, 33].into_iter().enumerate() {
        let frame = decoder.read_next_frame().unwrap().unwrap();
        assert_eq!((frame.delay, frame.dispose), (delay, gif::DisposalMethod::Keep));
        for (shown, &new) in
            shown.iter_mut().zip(frame.buffer.as_chunks().0).filter(|it| it.1[3] > 0)
        {
            *shown = new;
        }
        let still = image::open(folder.join(format!("000{number}.png"))).unwrap().into_rgba8();
        let error: u32 =
            still.iter().zip(shown.as_flattened()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
        assert!(error < still.len() as u32, "frame {number} is off by {error}");
    }
    assert!(decoder.read_next_frame().unwrap().is_none());
}

#[test]
fn video_goes_through_ffmpeg_and_is_refused_without_it() {
    let folder = with_sail("video");
    for (film, codec) in [("sail.mp4", "h264"), ("sail.webm", "vp9")] {
        render(&folder, &format!("--size 47x33 -o {film}"));
        let asked = "-v error -count_frames -show_entries stream=codec_name,width,height,nb_read_frames -of csv=p=0";
        let mut probe = std::process::Command::new("ffprobe");
        let found = probe
            .args(asked.split(' '))
            .arg(folder.join(film))
            .output()
            .expect("ffmpeg must be installed");
        assert_eq!(String::from_utf8(found.stdout).unwrap().trim(), format!("{codec},48,34,30"));
    }
    let refused = crate::command(&folder, "render sail.glb -o none.mp4")
        .env("PATH", &folder)
        .output()
        .unwrap();
    assert!(
        String::from_utf8(refused.stderr).unwrap().contains("need ffmpeg")
            && !folder.join("none.mp4").exists()
    );
}
