//! Which files a model may read, and under which spellings they are found.

use std::collections::BTreeMap;
use std::fs;

use drapery_gltf::{ErrorKind, Reach, Reader};

use crate::fixture::*;

#[test]
fn names_from_other_systems_are_found() {
    let file = File::triangle();
    let cases = [
        ("a b/c.bin", "a%20b/c.bin", 0),
        ("a b/c.bin", ".\\a b\\\\c.bin", 0),
        ("a b.bin", "a+b.bin", 0),
        ("100%25.bin", "100%25.bin", 0),
        ("#1.bin", "#1.bin", 0),
        ("c.bin", "c.bin?v=2", 0),
        ("café.bin", "caf%E9.bin", 0),
        ("data/box.bin", "data\u{8}ox.bin", 0),
        ("Data/Box.BIN", "data/box.bin", 1),
        ("cafe\u{301}.bin", "café.bin", 1),
        ("c.bin", "C:\\Users\\me\\c.bin", 1),
        ("c.bin", "file:///home/me/c.bin", 1),
    ];
    for (name, uri, warnings) in cases {
        let mut beside = BTreeMap::from([(name.to_owned(), file.bin.clone())]);
        let model = Reader::new().read(file.text_with(uri), &mut beside).expect(uri);
        assert_eq!(model.warnings.len(), warnings, "{uri}");
    }
    let mut twins =
        BTreeMap::from(["A.bin", "a.BIN"].map(|name| (name.to_owned(), file.bin.clone())));
    let error = Reader::new().read(file.text_with("a.bin"), &mut twins).unwrap_err();
    assert!(error.to_string().contains("several files"), "{error}");
}

#[test]
fn a_resolver_is_asked_only_for_what_may_be_read() {
    let uris = [
        "/x/secret.bin",
        "%2Fx/secret.bin",
        "\\\\host\\x\\secret.bin",
        "./C:/x/secret.bin",
        "https://example.invalid/secret.bin",
        "a/../../secret.txt",
        "%2e%2e/secret.txt",
    ];
    for uri in uris {
        let mut resolver = |path: &str| {
            assert!(!path.starts_with(['/', '.']) && !path.contains([':', '\\']), "{uri}: {path}");
            Err(std::io::ErrorKind::NotFound.into())
        };
        assert!(Reader::new().read(File::triangle().text_with(uri), &mut resolver).is_err());
        let listed =
            Reader::new().dependencies(File::triangle().text_with(uri).as_bytes()).unwrap();
        assert!(listed.concat().iter().all(|path| !path.starts_with(['/', '.'])), "{listed:?}");
    }
}

#[test]
fn outside_its_folder_a_model_reads_only_shared_kinds() {
    let (file, top) = (File::triangle(), tempfile::tempdir().unwrap());
    let model = top.path().join("model/a.gltf");
    fs::create_dir(top.path().join("model")).unwrap();
    let mut cases = vec![("../shared.bin", true), ("../notes.txt", false)];
    for name in ["shared.bin", "notes.txt"] {
        fs::write(top.path().join(name), &file.bin).unwrap();
    }
    #[cfg(unix)]
    for (link, target, is_allowed) in
        [("s.bin", "../shared.bin", true), ("n.bin", "../notes.txt", false)]
    {
        std::os::unix::fs::symlink(target, model.with_file_name(link)).unwrap();
        cases.push((link, is_allowed));
    }
    let absolute = top.path().join("shared.bin");
    cases.push((absolute.to_str().unwrap(), false));
    for (uri, is_allowed) in cases {
        fs::write(&model, file.text_with(uri)).unwrap();
        let failure = |reach| Reader::new().reach(reach).load(&model).err().map(|e| e.kind());
        assert_eq!(failure(Reach::Nearby), (!is_allowed).then_some(ErrorKind::Forbidden), "{uri}");
        assert_eq!(failure(Reach::Confined), Some(ErrorKind::Forbidden), "{uri}");
    }
}

#[test]
fn a_file_that_is_no_image_is_not_carried_into_the_output() {
    let file = File::triangle().textured(serde_json::json!({"uri": "notes.txt"}));
    let model = Reader::new().read(file.glb(), &mut |_: &str| Ok(b"private".to_vec())).unwrap();
    let glb = drapery_gltf::to_glb(&stage(&model).0).unwrap();
    assert!(!glb.windows(7).any(|window| window == b"private"));
}
