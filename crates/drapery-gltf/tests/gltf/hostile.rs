//! Bad files get an error that names the place and the cause, and never a panic.

use check_gltf::exercise;
use drapery_gltf::{ErrorKind, Limits, Reader, from_bytes};
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::fixture::*;

#[test]
fn errors_name_the_place_and_the_cause() {
    let cases = [
        ("/nodes/0/mesh", json!(9), "nodes[0].mesh: there is no meshes[9]"),
        ("/nodes/0", json!(7), "nodes[0]: expected an object, found 7"),
        ("/nodes/0", json!({"children": [0]}), "cycle"),
        ("/nodes/0", json!({"scale": [1, null, 1]}), "nodes[0].scale[1]: expected a finite"),
        ("/accessors/0/count", json!(6), "accessors[0]: its 6 elements end at byte 72"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "bufferViews[0]: it ends at byte"),
        ("/asset", json!({"version": "2.0", "minVersion": "2.1"}), "needs glTF 2.1"),
    ];
    for (place, value, message) in cases {
        let mut file = File::triangle();
        *file.json.pointer_mut(place).unwrap() = value;
        assert!(file.error().to_string().contains(message), "{}", file.error());
    }
    let error = File::triangle().with("extensionsRequired", json!(["ACME_glitter"])).error();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("ACME_glitter"));
}

#[test]
fn a_small_file_cannot_claim_gigabytes() {
    let zeros = |count: u64| json!({"componentType": 5126, "type": "VEC3", "count": count});
    let mut instanced = File::triangle();
    instanced.json["accessors"] = json!([instanced.json["accessors"][0], zeros(15_000_000)]);
    instanced.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 1}}});
    let mut ktx2 = b"\xabKTX 20\xbb\r\n\x1a\n".to_vec();
    ktx2.extend([0, 1, 30_000, 30_000].into_iter().chain([0; 20]).flat_map(u32::to_le_bytes));
    let mut files = vec![instanced];
    files.extend(
        [90_000_000, u64::MAX].map(|n| File::triangle().with("accessors", json!([zeros(n)]))),
    );
    files.push(File::triangle().textured(json!({"uri": data_uri(&ktx2)})));
    for file in files {
        assert_eq!(file.error().kind(), ErrorKind::Limit, "{}", file.error());
    }
    let nested = format!("{{\"extras\":{}", "[".repeat(100_000));
    assert_eq!(from_bytes(nested).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn each_limit_can_be_set() {
    type Lower = fn(&mut Limits);
    let cases: [(&str, Lower); 7] = [
        ("decoded-bytes", |limits| limits.decoded_bytes = 5000),
        ("image-bytes", |limits| limits.image_bytes = 7),
        ("image-side", |limits| limits.image_side = 1),
        ("nodes", |limits| limits.nodes = 1),
        ("instances", |limits| limits.instances = 0),
        ("drawn-vertices", |limits| limits.drawn_vertices = 5),
        ("nesting", |limits| limits.nesting = 3),
    ];
    for (name, lower) in cases {
        let mut limits = Limits::default();
        lower(&mut limits);
        let read = Reader::new().limits(limits).read(File::rich().glb(), &mut |_: &str| Ok(vec![]));
        assert!(read.unwrap_err().to_string().ends_with(&format!("({name})")), "{name}");
    }
}

#[test]
fn a_hierarchy_may_be_100_000_deep() {
    let links = (1..100_000).map(|child| json!({"children": [child], "translation": [0, 0, 1]}));
    let file = File::triangle().with("nodes", links.chain([json!({"mesh": 0})]).collect());
    let copy = from_bytes(drapery_gltf::to_glb(&stage(&file.model()).0).unwrap()).unwrap();
    assert_bounds(&stage(&copy).0, [0.0, 0.0, 99_999.0], [1.0, 2.0, 99_999.0]);
}

fn samples() -> [File; 3] {
    [File::rich(), crate::codecs::draco(), crate::codecs::meshopt()]
}

#[test]
fn every_truncation_is_refused() {
    for file in samples().iter().flat_map(|file| [file.glb(), file.text().into_bytes()]) {
        exercise(&file).unwrap();
        // The last three bytes of a GLB may be padding, which it can do without.
        for length in 0..file.len() - 3 {
            assert!(from_bytes(&file[..length]).is_err(), "{length} of {} bytes", file.len());
        }
    }
}

fn pointers(value: &Value, path: &str, all: &mut Vec<String>) {
    let items = value.as_array().into_iter().flatten().enumerate().map(|(i, v)| (i.to_string(), v));
    let members = value.as_object().into_iter().flatten().map(|(key, v)| (key.clone(), v));
    for (key, inner) in items.chain(members) {
        all.push(format!("{path}/{key}"));
        pointers(inner, &format!("{path}/{key}"), all);
    }
}

#[test]
fn any_value_may_be_replaced_by_any_other() {
    let strangers =
        json!([null, 0, 1, 2, -2, 0.5, 1e38, 4e9, u64::MAX, "x", true, [], [1], [[1]], {"a": 1}]);
    let (mut read, mut refused) = (0, 0);
    for sample in samples() {
        let mut places = Vec::new();
        pointers(&sample.json, "", &mut places);
        for place in &places {
            for stranger in strangers.as_array().unwrap() {
                let mut file = sample.clone();
                *file.json.pointer_mut(place).unwrap() = stranger.clone();
                let outcome = std::panic::catch_unwind(|| exercise(&file.glb()));
                match outcome.unwrap_or_else(|_| panic!("with {stranger} at {place}")) {
                    Ok(()) => read += 1,
                    Err(_) => refused += 1,
                }
            }
        }
    }
    assert!(read > 500 && refused > 500, "{read} read, {refused} refused");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_bytes_may_change(sample: Index, edits in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        let mut file = sample.get(&samples()).clone();
        for (place, byte) in &edits[1..] {
            *place.get_mut(&mut file.bin) = *byte;
        }
        let mut glb = file.glb();
        if edits.len() == 1 {
            *edits[0].0.get_mut(&mut glb) = edits[0].1;
        }
        if let Err(error) = exercise(&glb) {
            prop_assert!(!error.to_string().is_empty());
        }
    }
}
