//! The real window on an X server, under real pointer and key events.

mod desktop;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use drapery::glam::Vec3;
use drapery::{Geometry, Material, Mesh, Primitive, Scene, SceneFile, Viewpoint, gltf};

use self::desktop::Desktop;
use crate::scratch;

/// Points of the window: the middle of the picture, above it, and one with nothing in it.
const MIDDLE: [usize; 2] = [186, 200];
const ABOVE: [usize; 2] = [186, 90];
const EMPTY: [usize; 2] = [20, 60];

/// A folder with `plate.glb`, a level square of this colour, 1 m across.
fn folder_with_plate(name: &str, color: Vec3) -> PathBuf {
    let folder = scratch(name);
    write_plate(&folder, color);
    folder
}

fn write_plate(folder: &Path, color: Vec3) {
    let corners = [(-0.5, -0.5), (-0.5, 0.5), (0.5, 0.5), (0.5, -0.5)];
    let corners = corners.map(|(x, z)| Vec3::new(x, 0.0, z)).to_vec();
    let plate = Primitive::new(Geometry::from_triangles(corners, vec![[0, 1, 2], [0, 2, 3]]));
    let mut scene = Scene::new();
    let plate = plate.unwrap().with_material(Material::dielectric(color, 1.0));
    let plate = scene.spawn_mesh(Mesh::from(plate));
    scene.set_name(plate, "plate").unwrap();
    gltf::save(&scene, folder.join("plate.glb")).unwrap();
}

/// Waits until one channel outshines the other two at a point.
fn wait_for_hue(desktop: &mut Desktop, what: &str, at: [usize; 2], channel: usize) {
    desktop.wait_for(what, |desktop| {
        let pixel = desktop.pixel(at).map(i32::from);
        (1..3).all(|other| pixel[channel] > pixel[(channel + other) % 3] + 40).then_some(())
    });
}

/// Waits for the veil of a dialog to come or go.
fn wait_for_veil(desktop: &mut Desktop, what: &str, is_veiled: fn(u8) -> bool) {
    desktop.wait_for(what, |desktop| is_veiled(desktop.pixel(EMPTY)[0]).then_some(()));
}

fn type_path(desktop: &mut Desktop, shortcut: &str, path: &str) {
    desktop.act(&format!("key {shortcut}"));
    wait_for_veil(desktop, "it asked for a path", |red| red < 180);
    desktop.act("key ctrl+a");
    desktop.act(&format!("type {path}"));
    desktop.act("key Return");
    wait_for_veil(desktop, "it took the path", |red| red > 200);
}

/// Saves again and again, until the view and the cloth's highest point satisfy `wanted`.
fn save_until(
    desktop: &mut Desktop,
    file: &Path,
    what: &str,
    wanted: impl Fn(Viewpoint, f32) -> bool,
) -> (Viewpoint, f32) {
    desktop.wait_for(what, |desktop| {
        desktop.act("key ctrl+s");
        desktop.wait_for("it saved", |_| file.exists().then_some(()));
        let saved = SceneFile::load(file).unwrap();
        fs::remove_file(file).unwrap();
        let stage = saved.stage(&gltf::Reader::new()).unwrap();
        let top = stage.scene().world_bounds(stage.cloths().next()?)?.max().y;
        saved.view.filter(|&view| wanted(view, top)).map(|view| (view, top))
    })
}

fn drape_drag_orbit_and_save(solver: &str) {
    let folder = folder_with_plate(&format!("window-{solver}"), Vec3::Z);
    let (mut desktop, file) = (Desktop::new(&folder), folder.join("work.toml"));
    let flags = format!("--solver {solver} --size 0.9 --resolution 12 -o work.toml");
    desktop.launch(&format!("plate.glb {flags}"), "plate.glb - Drapery");
    wait_for_hue(&mut desktop, "the blue plate was drawn", MIDDLE, 2);

    desktop.act("key c");
    desktop.act("key space");
    wait_for_hue(&mut desktop, "the red cloth was drawn", MIDDLE, 0);
    let (view, _) = save_until(&mut desktop, &file, "the cloth had landed", |_, top| top < 0.012);

    desktop.act(&format!("mousemove {} {} mousedown 1", MIDDLE[0], MIDDLE[1]));
    desktop.act(&format!("mousemove {} 150 mousemove {} {}", ABOVE[0], ABOVE[0], ABOVE[1]));
    wait_for_hue(
        &mut desktop,
        "the cloth was drawn under the pointer",
        [ABOVE[0], ABOVE[1] + 12],
        0,
    );
    let (held_view, held) = save_until(&mut desktop, &file, "it was lifted", |_, top| top > 0.4);
    assert_eq!(held_view, view);

    // Over the panel, where a release is easily missed.
    desktop.act("mousemove 380 90 mousemove 500 90 mouseup 1");
    save_until(&mut desktop, &file, "the cloth had dropped", |_, top| top < held / 2.0);
    desktop.act(&format!("mousemove {} {} mousedown 1", EMPTY[0], EMPTY[1]));
    desktop.act(&format!("mousemove 80 {} mouseup 1", EMPTY[1]));
    save_until(&mut desktop, &file, "the view had turned", |now, _| {
        now.azimuth < view.azimuth - 0.4
    });

    desktop.act("key ctrl+z Home");
    desktop.wait_for_title("plate.glb* - Drapery");
    type_path(&mut desktop, "ctrl+shift+s", "draped");
    desktop.wait_for_title("plate.glb - Drapery");
    let mut scene = Scene::new();
    scene.instantiate(&gltf::load(folder.join("draped.glb")).unwrap());
    let [plate, cloth] = ["plate", "cloth"].map(|name| scene.find(name).unwrap());
    assert_eq!([plate, cloth].map(|it| scene.mesh(it).unwrap().triangle_count()), [2, 288]);
    let cloth = scene.world_bounds(cloth).unwrap();
    assert!(cloth.min().y > 0.0 && cloth.max().y < 0.012 && cloth.size().x > 0.89, "{cloth:?}");

    desktop.act("key ctrl+q");
    assert!(desktop.wait_for("it had quit", Desktop::exit_status).success());
}

#[test]
fn a_cloth_is_added_dragged_and_saved_on_the_cpu() {
    drape_drag_orbit_and_save("cpu");
}

#[test]
fn a_cloth_is_added_dragged_and_saved_on_the_gpu() {
    drape_drag_orbit_and_save("gpu");
}

#[test]
fn work_survives_a_broken_file_a_reload_and_an_attempt_to_quit() {
    let folder = folder_with_plate("window-files", Vec3::Z);
    let (mut desktop, beside_cloth) = (Desktop::new(&folder), [MIDDLE[0] - 75, MIDDLE[1] - 8]);
    let arguments = "plate.glb --size 0.3 --resolution 8 -o work.glb";
    desktop.launch(arguments, "plate.glb - Drapery");
    fs::write(folder.join("broken.glb"), "glTF, but not really").unwrap();
    type_path(&mut desktop, "ctrl+o", "broken.glb");
    desktop.wait_for("the error was shown", |it| (it.pixel([30, 345])[0] < 60).then_some(()));
    wait_for_hue(&mut desktop, "the plate was still there", beside_cloth, 2);

    desktop.act("key c");
    wait_for_hue(&mut desktop, "the cloth was drawn", MIDDLE, 0);
    write_plate(&folder, Vec3::Y);
    wait_for_hue(&mut desktop, "the plate was green", beside_cloth, 1);
    wait_for_hue(&mut desktop, "the cloth was still there", MIDDLE, 0);

    let mut readings = Vec::new();
    desktop.wait_for("it used no processor time for two seconds", |desktop| {
        readings.push(desktop.cpu_ticks());
        (readings.iter().rev().nth(20) == readings.last()).then_some(())
    });

    desktop.act("key ctrl+q");
    wait_for_veil(&mut desktop, "it asked about unsaved work", |red| red < 180);
    desktop.act("key Return");
    assert!(desktop.wait_for("it had quit", Desktop::exit_status).success());
    let saved = gltf::load(folder.join("work.glb")).unwrap();
    assert!(saved.nodes.iter().any(|node| node.name == "cloth"));
}

#[test]
fn what_keeps_the_window_from_opening_is_told_in_one_line() {
    let folder = folder_with_plate("window-refusals", Vec3::ONE);
    fs::write(folder.join("broken.glb"), "glTF, but not really").unwrap();
    let desktop = Desktop::new(&folder);
    let refuses = |command: &mut Command, advice: &str| {
        let output = command.output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        let errors: Vec<_> = stderr.lines().filter(|line| line.starts_with("error")).collect();
        assert!(matches!(errors[..], [error] if error.contains(advice)), "{stderr}");
        assert_eq!(output.status.code(), Some(1), "{stderr}");
    };
    refuses(&mut desktop.command("missing.glb"), "missing.glb: ");
    refuses(&mut desktop.command("broken.glb"), "broken.glb: ");
    refuses(&mut desktop.command("plate.glb -o out.fbx"), "must end in .glb, .gltf, .obj");
    refuses(desktop.command("plate.glb").env_remove("DISPLAY"), "`drapery drape`");
    refuses(desktop.command("plate.glb").env("WGPU_BACKEND", "dx12"), "mesa-vulkan-drivers");
}
