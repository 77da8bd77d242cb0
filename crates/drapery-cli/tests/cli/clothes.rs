//! `--wear`, `--clips`, and the flags that make a file fit a player.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::{Run, scratch};

/// A folder with `caped.glb`: the built-in figure, with a coarse sheet skinned to its chest.
fn with_character(test: &str) -> PathBuf {
    let folder = scratch(test);
    let scene = "[[model]]\nbuiltin = 'figure'\n[[cloth]]\nname = 'Cape'\nsize = [0.3, 0.6]\n\
        resolution = 4\nposition = [0, 1.1, -0.2]\nrotation = [80, 180, 0]\n\
        [[cloth.pin]]\nedge = 'top'\nto = 'chest'";
    fs::write(folder.join("scene.toml"), scene).unwrap();
    assert_eq!(Run::new(&folder, "simulate scene.toml --seconds 0 -o caped.glb").code, Some(0));
    folder
}

#[test]
fn wear_bakes_the_clips_that_are_asked_for() {
    let folder = with_character("wear");
    for (flags, clips) in
        [("", 1), (" --animation walk", 1), (" --clips w*k,0", 1), (" --clips none", 0)]
    {
        let run =
            Run::new(&folder, &format!("drape caped.glb --wear Cape --json -o out.glb{flags}"));
        let report = &run.objects()[0];
        assert_eq!(report["animations"].as_array().map(Vec::len), Some(clips), "{report}");
        assert!(
            report["vertices"].as_u64().unwrap() > 100 && report["warnings"] == json!([]),
            "{report}"
        );
    }
    let run = Run::new(
        &folder,
        "drape caped.glb --wear Cape --bones 8 --triangles 99 --compress --json -o out.glb",
    );
    let report = &run.objects()[0];
    for (key, value) in [
        ("name", json!("Walk")),
        ("loops", json!(true)),
        ("bones", json!(8)),
        ("targets", json!(0)),
    ] {
        assert_eq!(report["animation"][key], value, "{report}");
    }
    let text = String::from_utf8_lossy(&fs::read(folder.join("out.glb")).unwrap()).into_owned();
    assert!(
        report["triangles"].as_u64().unwrap() <= 99 && text.contains("EXT_meshopt_compression")
    );
}

#[test]
fn mistakes_are_named() {
    let folder = with_character("wear-mistakes");
    for (flags, code, cause) in [
        ("--wear Cloak", 1, "there is no node \"Cloak\""),
        ("--wear Cape --clips Run*", 1, "there is no animation \"Run*\"; the model has 0 \"Walk\""),
        ("--wear Cape --paint red", 1, "\"Cape\" cannot be worn: the mesh has no vertex colours"),
        ("--wear Cape --size 2", 2, "cannot be used with"),
        ("--wear Cape --clips none --bones 4", 0, "--bones needs motion"),
    ] {
        let run = Run::new(&folder, &format!("drape caped.glb -o out.glb {flags}"));
        assert!(run.code == Some(code) && run.stderr.contains(cause), "{flags}: {}", run.stderr);
    }
}
