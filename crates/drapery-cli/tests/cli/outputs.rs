//! No command loses a file, and each says how it is getting on.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::{Run, command, scratch};

const QUICK: &str = "--resolution 4 --seconds 0";

/// A folder with `crate.gltf`, which names `crate.png` and `0001.png`, and `cube.glb`.
fn with_props(test: &str) -> PathBuf {
    let folder = scratch(test);
    let images =
        r#"{"asset": {"version": "2.0"}, "images": [{"uri": "crate.png"}, {"uri": "0001.png"}]}"#;
    fs::write(folder.join("crate.gltf"), images).unwrap();
    for name in ["crate.png", "0001.png"] {
        image::RgbImage::new(1, 1).save(folder.join(name)).unwrap();
    }
    assert_eq!(Run::new(&folder, &format!("drape {QUICK} -o cube.glb")).code, Some(0));
    folder
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

#[test]
fn a_batch_that_would_lose_a_file_does_nothing() {
    let folder = with_props("outputs-losses");
    for name in ["a.toml", "cube.toml"] {
        fs::write(folder.join(name), "[[cloth]]\nresolution = 2").unwrap();
    }
    fs::write(
        folder.join("room.toml"),
        "[[model]]\nfile = 'crate.gltf'\n[[model]]\nfile = 'cube.glb'",
    )
    .unwrap();
    fs::write(folder.join("bad.toml"), "oops = = 1\n[[model]]\nfile = 'cube.glb'").unwrap();
    let absolute = serde_json::json!({"asset": {"version": "2.0"}, "images": [{"uri": folder.join("0001.png")}]});
    fs::write(scratch("outputs-elsewhere").join("a.gltf"), absolute.to_string()).unwrap();
    let before = contents(&folder);
    for arguments in [
        "render cube.glb crate.gltf -o {model}.png",
        "render room.toml -o crate.png",
        "render crate.gltf --turntable --frames 3 -o {frame}.png",
        "render cube.glb --environment crate.png -o crate.png",
        "simulate a.toml cube.toml room.toml --seconds 0 -o {model}.glb",
        "simulate cube.toml bad.toml --seconds 0 -o {model}.glb",
        "render ../outputs-elsewhere/a.gltf -o 0001.png",
        "drape cube.glb -o new/../cube.glb",
        "drape --cloth crate.gltf -o a.glb --preview crate.png",
        "drape cube.glb -o same --preview ./same",
    ] {
        let run = Run::new(&folder, arguments);
        let is_named = run.stderr.contains("is an input") || run.stderr.contains("two outputs");
        assert!(run.code == Some(1) && is_named, "{arguments}: {}", run.stderr);
        assert!(contents(&folder) == before, "{arguments}");
    }
}

#[test]
fn a_dash_is_standard_output_and_the_report_goes_elsewhere() {
    let folder = with_props("outputs-stdout");
    let output = command(&folder, &format!("drape {QUICK} -o - --json")).output().unwrap();
    assert!(output.stdout == fs::read(folder.join("cube.glb")).unwrap());
    assert!(String::from_utf8(output.stderr).unwrap().contains(r#""output":"-""#));
    let mut render = command(&folder, "render cube.glb --size 8 -o -");
    let output = render.env_remove("XDG_RUNTIME_DIR").output().unwrap();
    assert_eq!(image::load_from_memory(&output.stdout).unwrap().width(), 8);
    assert_eq!(String::from_utf8(output.stderr).unwrap(), "-: 8x8\n");
    assert!(!folder.join("-").exists());
}

#[cfg(unix)]
#[test]
fn a_log_that_is_appended_to_is_not_replaced() {
    let folder = scratch("outputs-log");
    fs::write(folder.join("log"), "earlier").unwrap();
    std::os::unix::fs::symlink("/dev/stdout", folder.join("link")).unwrap();
    for output in ["/dev/stdout", "link", "log"] {
        let log = fs::File::options().append(true).open(folder.join("log")).unwrap();
        let done =
            command(&folder, &format!("drape {QUICK} -o {output}")).stdout(log).output().unwrap();
        assert_eq!(
            (done.status.code(), fs::read(folder.join("log")).unwrap()),
            (Some(1), b"earlier".into())
        );
    }
}

/// The signal is sent as soon as a draft is seen. It is SIGTERM, as a test's parent may ignore SIGINT.
#[cfg(unix)]
#[test]
fn ctrl_c_leaves_no_partial_file() {
    use std::os::unix::process::ExitStatusExt;

    let folder = with_props("outputs-interrupt");
    for attempt in 0..2 {
        let out = folder.join(attempt.to_string());
        let arguments = format!(
            "render cube.glb --size 4 --no-shadows --turntable --frames 5000 -o {attempt}/a.png"
        );
        let mut child = command(&folder, &arguments).stderr(Stdio::null()).spawn().unwrap();
        let mut shell = std::process::Command::new("sh");
        let watch = "until set -- \"$0\"/.drapery-*; [ -e \"$1\" ] || ! kill -0 $P; do :; done; kill -TERM $P";
        shell.args(["-c", watch]).arg(&out).env("P", child.id().to_string()).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(15));
        let is_whole = |(path, bytes): (PathBuf, Vec<u8>)| {
            path.extension().is_some() && image::load_from_memory(&bytes).is_ok()
        };
        assert!(contents(&out).into_iter().all(is_whole));
    }
}

#[test]
fn a_job_of_hours_says_so_first_and_then_the_time_left() {
    let folder = scratch("outputs-hours");
    let scene =
        "[[model]]\nbuiltin = 'figure'\nanimation = 0\nspeed = 0.0001\n[[cloth]]\nresolution = 20";
    fs::write(folder.join("slow.toml"), scene).unwrap();
    let mut child =
        command(&folder, "simulate slow.toml -o out.glb").stderr(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let lines: Vec<String> = lines.take(2).map(Result::unwrap).collect();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(lines[0], "note: slow.toml: this simulates 3 hours of motion");
    assert!(lines[1].contains("; about ") && lines[1].ends_with(" left"), "{}", lines[1]);
}

#[test]
fn strict_fails_on_a_warning_and_a_bad_length_has_its_line() {
    let folder = scratch("outputs-strict");
    let code = |flags: &str| Run::new(&folder, &format!("drape {QUICK} {flags} -o out.glb")).code;
    assert_eq!(["--strict", "--size 180", "--size 180 --strict"].map(code), [0, 0, 1].map(Some));

    fs::write(folder.join("long.toml"), "unit = 'm'\nseconds = 1e9\n[[cloth]]\nresolution = 2")
        .unwrap();
    for arguments in ["simulate long.toml -o out.glb", "render long.toml -o out.png"] {
        assert!(Run::new(&folder, arguments).stderr.contains("long.toml: line 2: "), "{arguments}");
    }
    assert_eq!(Run::new(&folder, "simulate long.toml --seconds 0 -o out.glb").code, Some(0));
}

#[test]
fn every_command_takes_an_obj_and_none_writes_over_its_materials() {
    let folder = scratch("outputs-obj");
    assert_eq!(Run::new(&folder, "drape --resolution 4 --seconds 0 -o a.obj").code, Some(0));
    fs::rename(folder.join("a.obj"), folder.join("b.obj")).unwrap();
    let library = fs::read(folder.join("a.mtl")).unwrap();
    let run = Run::new(&folder, "drape b.obj --resolution 4 --seconds 0 -o a.obj");
    assert!(run.code == Some(1) && run.stderr.contains("is an input"), "{}", run.stderr);
    assert_eq!(fs::read(folder.join("a.mtl")).unwrap(), library);
    for words in ["inspect b.obj", "render b.obj --size 16 -o b.png", "pick b.obj --pixel 512,512"]
    {
        let run = Run::new(&folder, &format!("{words} --strict"));
        assert_eq!(run.code, Some(0), "{}", run.stderr);
    }
}
