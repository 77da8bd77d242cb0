//! Wavefront OBJ. `ufbx` reads it into the same scene as FBX, once it is handed the materials.

use std::collections::HashSet;

use drapery_gltf::{Error, Import, Result};
use drapery_scene::ModelData;
use ufbx::{BlobOpt, FileFormat, LoadOpts};

use super::{fbx, plain_text};

pub(super) fn read(file: Vec<u8>, import: &mut Import<'_>) -> Result<ModelData> {
    let text = tidy(&file);
    drop(file);
    let materials = materials(&text, import)?;

    let parse = |text: &str, materials: &str| {
        let options = LoadOpts {
            file_format: FileFormat::Obj,
            obj_mtl_data: BlobOpt::Ref(materials.as_bytes()),
            ..fbx::options(import.remaining())
        };
        // The error is there only if a limit was to blame.
        let scene =
            ufbx::load_memory(text.as_bytes(), options).map_err(|it| fbx::exceeded(&it, import))?;
        fbx::has_all_vertices(&scene).then_some(scene).ok_or(None)
    };
    let (scene, has_materials) = match parse(&text, &materials) {
        Ok(scene) => (Ok(scene), true),
        Err(_) => (parse(&text, ""), false),
    };
    let locate = || first_bad_line(&text, |start| parse(start, "").is_ok());
    let scene = scene.map_err(|exceeded| exceeded.unwrap_or_else(locate))?;
    if !has_materials {
        import.warn("its .mtl file is damaged; the model is plain grey");
    }
    fbx::convert(&scene, import)
}

/// The text as the parser wants it: with keywords in their proper case, and with the second texture
/// coordinate that the standard lets a file leave out.
fn tidy(file: &[u8]) -> String {
    const KEYWORDS: [&str; 8] =
        ["Kd", "Ke", "Ns", "map_Kd", "map_Ke", "map_d", "map_Bump", "newmtl"];
    let mut text = String::with_capacity(file.len() + 1);
    for line in plain_text(file).lines().map(str::trim) {
        let (first, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        let keyword = KEYWORDS.into_iter().find(|it| it.eq_ignore_ascii_case(first));
        let lacks_v = first == "vt" && rest.trim().parse::<f32>().is_ok();
        text.extend([
            keyword.unwrap_or(first),
            &line[first.len()..],
            if lacks_v { " 0\n" } else { "\n" },
        ]);
    }
    text
}

/// What follows `keyword`, on each line that starts with it.
fn statements<'a>(text: &'a str, keyword: &str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.strip_prefix(keyword)).map(str::trim)
}

/// All its material libraries, run together.
fn materials(text: &str, import: &mut Import<'_>) -> Result<String> {
    let (mut libraries, mut missing) = (String::new(), None);
    let mut named = Vec::from_iter(statements(text, "mtllib").filter(|names| !names.is_empty()));
    named.dedup();
    for names in named {
        // The standard parts names by spaces, but most writers leave them within one name.
        let files = import.file(names, &"mtllib").map(|file| vec![file]).or_else(|error| {
            let each = names.split_whitespace().map(|name| import.file(name, &"mtllib"));
            each.collect::<Result<Vec<_>>>().map_err(|_| error)
        });
        match files {
            Ok(files) => libraries.extend(files.iter().map(|file| tidy(file))),
            Err(error) => missing = Some(error),
        }
    }
    // A model that was renamed, with its library, still has the old name inside.
    let own = format!("{}.mtl", import.name());
    if libraries.is_empty()
        && statements(text, "usemtl").next().is_some()
        && let Ok(file) = import.file(&own, &"mtllib")
    {
        import.warn(format_args!("mtllib: used \"{own}\", which it does not name"));
        return Ok(tidy(&file));
    }
    let defined = HashSet::<_>::from_iter(statements(&libraries, "newmtl"));
    // Blender calls no material "None", or "(null)".
    let is_undefined =
        |name: &&str| !defined.contains(name) && !["", "None", "(null)"].contains(name);
    if missing.is_none()
        && let Some(name) = statements(text, "usemtl").find(is_undefined)
    {
        import.warn(format_args!("usemtl: no library defines \"{name}\"; it is plain grey"));
    }
    import.tolerate(missing.map_or(Ok(()), Err), "its materials are plain grey")?;
    Ok(libraries)
}

/// The parser does not say where it failed, so this looks for the shortest start that fails too.
fn first_bad_line(text: &str, parses: impl Fn(&str) -> bool) -> Error {
    let ends = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at + 1));
    let index = ends.partition_point(|&end| parses(&text[..end]));
    let line = String::from_iter(text.lines().nth(index).unwrap_or_default().chars().take(100));
    let cause = match line.split_whitespace().next() {
        Some("f" | "l" | "p") => {
            "names a vertex or texture coordinate that is missing or not finite"
        }
        _ => "lacks a number, or is not OBJ",
    };
    Error::damaged(format_args!("line {}", index + 1), format_args!("\"{line}\" {cause}"))
}
