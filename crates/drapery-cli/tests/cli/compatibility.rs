//! What has been released. The fixtures may be added to, but never edited.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{Run, scratch};

fn fixtures(folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(folder);
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// A folder with the files of format 1.
fn with_scenes(test: &str) -> PathBuf {
    let folder = scratch(test);
    fs::create_dir(folder.join("patterns")).unwrap();
    for part in ["", "patterns"] {
        for file in fixtures(&format!("format-1/{part}")).filter(|path| path.is_file()) {
            fs::copy(&file, folder.join(part).join(file.file_name().unwrap())).unwrap();
        }
    }
    folder
}

/// Every field of `released` must still be there, and each plain value `agree` with today's.
fn assert_keeps(today: &Value, released: &Value, place: &str, agree: fn(&Value, &Value) -> bool) {
    match (today, released) {
        (Value::Object(today), Value::Object(released)) => {
            for (key, released) in released {
                let today = today.get(key).unwrap_or_else(|| panic!("{place}.{key} is gone"));
                assert_keeps(today, released, &format!("{place}.{key}"), agree);
            }
        }
        (Value::Array(today), Value::Array(released)) => {
            assert!(today.len() >= released.len(), "{place} is shorter: {today:?}");
            for (index, (today, released)) in today.iter().zip(released).enumerate() {
                assert_keeps(today, released, &format!("{place}[{index}]"), agree);
            }
        }
        _ => assert!(agree(today, released), "{place} was {released}, and is {today}"),
    }
}

#[test]
fn scene_files_of_format_1_set_the_same_scenes() {
    let (folder, mut count) = (with_scenes("format-1"), 0);
    for record in fixtures("format-1").filter(|path| path.extension() == Some("json".as_ref())) {
        let name = record.file_stem().unwrap().to_str().unwrap();
        let run = Run::new(&folder, &format!("simulate {name}.toml --seconds 0 -o {name}.glb"));
        assert_eq!(run.code, Some(0), "{}", run.stderr);
        let scene = &Run::new(&folder, &format!("inspect {name}.glb --json")).objects()[0];
        assert_keeps(scene, &read(&record), name, |a, b| match a.as_f64().zip(b.as_f64()) {
            Some((a, b)) => (a - b).abs() < 1e-4,
            None => a == b,
        });
        count += 1;
    }
    assert_eq!(count, 5);
}

#[test]
fn json_keeps_its_fields_and_their_types() {
    let folder = with_scenes("json");
    let records: Vec<Value> = fixtures("json").map(|path| read(&path)).collect();
    assert!(records.len() >= 10);
    for record in records {
        let command = record["command"].as_str().unwrap();
        assert_keeps(
            &Run::new(&folder, command).objects()[0],
            &record["output"],
            command,
            |a, b| {
                std::mem::discriminant(a) == std::mem::discriminant(b)
                    && (a.is_u64() || !b.is_u64())
            },
        );
    }
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Run::new(&scratch("completions"), &format!("completions {shell}")).stdout;
        assert!(script.contains("simulate") && script.contains("drop-height"), "{shell}");
    }
}
