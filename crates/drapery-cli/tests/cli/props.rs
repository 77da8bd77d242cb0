//! Models as they really come: on a ground, lying on their backs, or far away.

use std::fs;
use std::path::PathBuf;

use drapery::glam::Vec3;
use drapery::{Geometry, Mesh, Primitive, Scene, Up, builtin, gltf};
use serde_json::json;

use crate::{Run, scratch};

/// A folder with the built-in table as `plain.glb`, `ground.glb`, `cad.glb` and `far.glb`; and as
/// `stray.glb`, which is far too, with a speck left at the origin.
fn with_tables(test: &str) -> PathBuf {
    let (folder, mut scene) = (scratch(test), Scene::new());
    let table = scene.instantiate(&builtin::table());
    let save = |scene: &Scene, name: &str| gltf::save(scene, folder.join(name)).unwrap();
    save(&scene, "plain.glb");
    let (mut cad, mut far) = (scene.clone(), scene.clone());
    cad.set_rotation(table, Up::Z.rotation().inverse()).unwrap();
    save(&cad, "cad.glb");
    far.set_position(table, Vec3::new(5e5, 120.0, -4e6)).unwrap();
    save(&far, "far.glb");
    let speck =
        Geometry::from_triangles(vec![Vec3::ZERO, Vec3::X / 99.0, Vec3::Y / 99.0], vec![[0, 1, 2]]);
    far.spawn_mesh(Mesh::from(Primitive::new(speck).unwrap()));
    save(&far, "stray.glb");
    let corners = [[-10., 0., -10.], [0., 0., 20.], [10., 0., -10.]].map(Vec3::from);
    let ground = Primitive::new(Geometry::from_triangles(corners.into(), vec![[0, 1, 2]])).unwrap();
    let ground = scene.spawn_mesh(Mesh::from(ground));
    scene.set_name(ground, "Ground").unwrap();
    save(&scene, "ground.glb");
    folder
}

#[test]
fn each_gets_the_sheet_of_the_plain_table() {
    let folder = with_tables("props-drape");
    let drape = |model: &str| {
        let run = Run::new(
            &folder,
            &format!("drape {model} --resolution 8 --seconds 0.2 -o out.glb --json"),
        );
        run.objects().remove(0)
    };
    let side = |model: &str| drape(model)["sheets"][0]["size"][0].as_f64().unwrap();
    for model in [
        "cad.glb --up z",
        "far.glb",
        "stray.glb",
        "ground.glb --on table",
        "ground.glb --ignore ground",
        "ground.glb",
    ] {
        assert!((side(model) - side("plain.glb")).abs() < 1e-4, "{model}");
    }
    assert!(side("ground.glb --on Ground --unit m") > 20.0);
    assert_eq!(drape("ground.glb --on table")["warnings"], json!([]));
    assert!(
        drape("ground.glb --on chair")["error"].as_str().unwrap().contains("no node \"chair\"")
    );

    let guessed = drape("ground.glb");
    assert_eq!(
        guessed["warnings"],
        json!(["set aside \"Ground\" (ground); --on and --ignore override that"])
    );
    assert_eq!(guessed["set_aside"][0]["reason"], "ground");
    let written = &Run::new(&folder, "inspect out.glb --json").objects()[0];
    let ground = written["nodes"].as_array().unwrap().iter().find(|node| node["name"] == "Ground");
    assert_eq!(ground.unwrap()["bounds"], json!({"min": [-10., 0., -10.], "max": [10., 0., 20.]}));
    assert_eq!(
        (&written["unit"]["name"], &written["bounds"]["max"][2]),
        (&json!("m"), &json!(20.0))
    );
}

#[test]
fn each_is_drawn_and_picked_as_the_plain_table() {
    let folder = with_tables("props-render");
    let picture = |model: &str| {
        let run = Run::new(&folder, &format!("render {model} --size 32 -o out.png"));
        assert_eq!(run.code, Some(0), "{}", run.stderr);
        fs::read(folder.join("out.png")).unwrap()
    };
    assert!(picture("far.glb") == picture("plain.glb"));
    let solid = |model: &str| {
        let pixels = image::load_from_memory(&picture(model)).unwrap().to_rgba8();
        pixels.pixels().filter(|pixel| pixel[3] == 255).count()
    };
    assert!(solid("plain.glb") > 100 && solid("stray.glb").abs_diff(solid("plain.glb")) < 5);
    let size = |model: &str| {
        Run::new(&folder, &format!("inspect {model}"))
            .stdout
            .lines()
            .find(|line| line.contains("Size"))
            .unwrap()
            .to_owned()
    };
    assert_eq!(size("far.glb"), size("plain.glb"));
    let hit = |model: &str| {
        Run::new(&folder, &format!("pick {model} --pixel 512,300 --json")).objects()[0]["hit"]
            .clone()
    };
    let distance = |model: &str| hit(model)["distance"].as_f64().unwrap();
    for model in ["ground.glb", "cad.glb --up z", "far.glb"] {
        assert!((distance(model) - distance("plain.glb")).abs() < 1e-4, "{model}");
    }
    assert!((hit("far.glb")["point"][2].as_f64().unwrap() + 4e6).abs() < 1.0);
}
