//! `drape` and `simulate`, and scene files in `render`.

use std::fs;
use std::path::PathBuf;

use drapery::{Scene, TextureSlot, builtin, gltf};
use serde_json::json;

use crate::{Run, scratch};

const QUICK: &str = "--resolution 12 --seconds 0.5";

/// A folder with `table.glb`, and `huge.glb`, which is the same in centimetres.
fn with_tables(test: &str) -> PathBuf {
    let (folder, mut scene) = (scratch(test), Scene::new());
    let table = scene.instantiate(&builtin::table());
    gltf::save(&scene, folder.join("table.glb")).unwrap();
    scene.set_scale(table, [100.0; 3].into()).unwrap();
    gltf::save(&scene, folder.join("huge.glb")).unwrap();
    folder
}

#[test]
fn a_batch_reports_each_input_and_says_what_it_assumed() {
    let folder = with_tables("drape-batch");
    let flags = format!("{QUICK} --size 150x120cm -o out/{{model}}.glb --json");
    let run = Run::new(&folder, &format!("drape table.glb gone.glb huge.glb {flags}"));
    let [table, gone, huge] = &run.objects()[..] else { panic!("{}", run.stderr) };
    assert_eq!((run.code, gone.get("output")), (Some(1), None));
    for (key, value) in
        [("vertices", json!(143)), ("simulated_seconds", json!(0.5)), ("crossings", json!(0))]
    {
        assert_eq!((&table[key], &huge[key]), (&value, &value), "{key}");
    }
    assert_eq!((&table["solver"], &table["warnings"]), (&json!("cpu"), &json!([])));
    assert_eq!(
        (&huge["unit"]["name"], &huge["sheets"][0]["size"]),
        (&json!("cm"), &json!([150.0, 120.0]))
    );
    assert!(run.stderr.contains("its unit is cm") && folder.join("out/huge.glb").is_file());
}

#[test]
fn the_same_command_gives_the_same_bytes_at_any_thread_count() {
    let folder = scratch("drape-bytes");
    let bytes = [1, 2].map(|threads| {
        let flags =
            format!("{QUICK} --animate --smooth --thickness 3mm --solver cpu --threads {threads}");
        assert_eq!(Run::new(&folder, &format!("drape {flags} -o out.glb")).code, Some(0));
        fs::read(folder.join("out.glb")).unwrap()
    });
    assert!(bytes[0] == bytes[1]);
}

#[test]
fn a_texture_is_embedded_and_tiled_and_a_cloth_can_be_dropped_again() {
    let folder = with_tables("drape-texture");
    image::RgbImage::from_pixel(2, 2, image::Rgb([9, 99, 199]))
        .save(folder.join("print.png"))
        .unwrap();
    let flags = "--texture print.png --tiling 4x2 --cloth-only --seconds 0 --resolution 8";
    Run::new(&folder, &format!("drape {flags} -o sheet.glb"));
    let run = Run::new(&folder, "drape huge.glb --cloth sheet.glb --seconds 0.3 -o out.glb");
    assert_eq!(run.code, Some(0), "{}", run.stderr);

    let mut scene = Scene::new();
    scene.instantiate(&gltf::load(folder.join("out.glb")).unwrap());
    let cloth = scene.drawable(scene.find("cloth").unwrap()).unwrap();
    let print = &cloth.material(0).textures[&TextureSlot::BaseColor];
    assert_eq!(print.transform.scale.to_array(), [4.0, 2.0]);
    assert_eq!(*print.image.encoded().unwrap().bytes, fs::read(folder.join("print.png")).unwrap());
    let (bounds, size) = (cloth.bounds(), cloth.bounds().size());
    assert!(
        (74.0..80.0).contains(&bounds.max().y) && size.x > 100.0 && size.y > 10.0,
        "{bounds:?}"
    );
}

#[test]
fn a_refusal_leaves_every_file_as_it_was() {
    let folder = with_tables("drape-refusals");
    fs::write(folder.join("scene.toml"), "[[model]]\nfile = 'table.glb'\n[[cloth]]\n").unwrap();
    fs::write(folder.join("out.glb"), "earlier").unwrap();
    let contents = || ["table.glb", "out.glb"].map(|name| fs::read(folder.join(name)).unwrap());
    let before = contents();
    let cases = [
        ("drape table.glb -o ./table.glb", 1, "is an input"),
        ("drape --cloth table.glb -o table.glb", 1, "is an input"),
        ("simulate scene.toml -o table.glb", 1, "is an input"),
        ("drape --seconds 3600 -o out.glb/in.glb", 1, "cannot write"),
        ("drape --seconds 3600 --animate -o out.glb", 1, "too many to animate"),
        ("drape --thickness 1m -o out.glb", 1, "at most 10 cm"),
        ("drape --texture out.glb -o other.glb", 1, "not an image"),
        ("drape scene.toml -o out.glb", 1, "drapery simulate"),
        ("drape table.glb huge.glb -o out.glb", 2, "{model}"),
        ("drape --fabric tweed -o out.glb", 2, "the fabrics are cotton"),
        ("drape --size 0 -o out.glb", 2, "more than zero"),
        ("drape --wind 500 -o out.glb", 2, "wind is 500"),
        ("drape -o out.fbx", 2, "name it .glb"),
    ];
    for (arguments, code, message) in cases {
        let run = Run::new(&folder, arguments);
        assert!(
            run.code == Some(code) && run.stderr.contains(message),
            "{arguments}: {}",
            run.stderr
        );
    }
    assert!(contents() == before && fs::read_dir(&folder).unwrap().count() == 4);
}

#[test]
fn render_draws_a_scene_file_as_simulate_writes_it() {
    let folder = scratch("render-scene");
    let scene = "seconds = 0.4\n[[model]]\nbuiltin = 'table'\n[[cloth]]\nresolution = 12\n";
    fs::write(folder.join("scene.toml"), scene).unwrap();
    Run::new(&folder, "simulate scene.toml -o baked.glb");
    let run =
        Run::new(&folder, "render scene.toml baked.glb --size 48 --no-shadows -o {model}.png");
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert!(
        fs::read(folder.join("scene.png")).unwrap() == fs::read(folder.join("baked.png")).unwrap()
    );
}
