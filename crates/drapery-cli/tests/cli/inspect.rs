//! `inspect` and `pick`, and what all commands share.

use std::path::PathBuf;

use drapery::glam::Vec3;
use drapery::gltf::{Track, Writer};
use drapery::{Curve, Geometry, Interpolation, Mesh, NodeProperty, Primitive, Scene};
use serde_json::json;

use crate::{Run, scratch};

const NAME: &str = "sail\x1b[2J";

/// A folder with `sail.glb`: a triangle that the clip `Hoist` raises by 4 in a second.
fn with_sail(test: &str) -> PathBuf {
    let geometry = Geometry::from_triangles(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]]);
    let mut scene = Scene::new();
    let sail = scene.spawn_mesh(Mesh::from(Primitive::new(geometry).unwrap()));
    scene.set_name(sail, NAME).unwrap();
    let curve = Curve::new(Interpolation::Linear, [0.0, 1.0], [0., 0., 0., 0., 4., 0.]).unwrap();
    let (folder, track) = (scratch(test), Track::new(sail, NodeProperty::Translation, curve));
    Writer::new(&scene).add_clip("Hoist", [track]).save(folder.join("sail.glb")).unwrap();
    folder
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let run = Run::new(&with_sail("batch"), "inspect --json gone.glb sail.glb --time 0.5");
    let [bad, good] = &run.objects()[..] else { panic!("{}", run.stdout) };
    assert_eq!(run.code, Some(1));
    assert!(run.stderr.starts_with("error: gone.glb: cannot read"), "{}", run.stderr);
    assert_eq!(bad.as_object().unwrap().keys().collect::<Vec<_>>(), ["input", "error"]);
    assert_eq!((&good["triangles"], &good["nodes"][0]["name"]), (&json!(1), &json!(NAME)));
    assert_eq!(good["bounds"], json!({"min": [0.0, 2.0, 0.0], "max": [1.0, 3.0, 0.0]}));
}

#[test]
fn names_cannot_steer_the_terminal() {
    let run = Run::new(&with_sail("names"), "inspect sail.glb \x1b.glb");
    assert!(run.stdout.contains("└─ sail\\u{1b}[2J #0  1 triangle"), "{}", run.stdout);
    assert!(!run.stdout.contains('\x1b') && !run.stderr.contains('\x1b'));
}

#[test]
fn pick_takes_negative_numbers_and_follows_the_pose() {
    let folder = with_sail("pick");
    let ray = "pick sail.glb --json --origin -1,4.25,-1.25 --direction 1,0,1";
    assert_eq!(Run::new(&folder, ray).objects()[0]["hit"], json!(null));
    let hit = &Run::new(&folder, &format!("{ray} --animation hoist --time 1")).objects()[0]["hit"];
    assert!((hit["distance"].as_f64().unwrap() - 1.25 * 2_f64.sqrt()).abs() < 1e-5, "{hit}");
    assert_eq!((&hit["node"], &hit["triangle"]), (&json!(0), &json!(0)));
}

#[test]
fn bad_usage_exits_with_2_and_bad_input_with_1() {
    let folder = with_sail("codes");
    let cases = [
        ("pick sail.glb --origin 0,0,0 --direction 0,0,0", 2, "cannot be zero"),
        ("inspect sail.glb --time nan", 2, "not a finite number"),
        ("inspect sail.glb --limit size=1", 2, "the limits are"),
        ("inspect sail.glb --limit decoded-bytes=1K", 1, "(decoded-bytes)"),
        ("inspect sail.glb --animation Furl", 1, "the model has 0 \"Hoist\""),
        ("inspect sail.glb --variant red", 1, "the model has none"),
        ("inspect sail.glb --scene 1", 1, "there is no scene 1"),
    ];
    for (arguments, code, message) in cases {
        let run = Run::new(&folder, arguments);
        assert_eq!(run.code, Some(code), "{arguments}");
        assert!(run.stderr.contains(message), "{arguments}: {}", run.stderr);
    }
}
