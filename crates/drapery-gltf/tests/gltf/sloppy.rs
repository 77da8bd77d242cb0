//! Sloppy files give what clean ones do.

use drapery_gltf::from_bytes;
use drapery_scene::glam::Vec4;
use serde_json::json;

use crate::fixture::*;

#[test]
fn text_is_read_in_any_encoding() {
    let text = File::triangle().text().replace("part", "café €");
    let marked = format!("\u{feff}{text}\r\n\0\x1a");
    let legacy = text.chars().map(|c| if c == '€' { 0x80 } else { c as u8 }).collect();
    let mut files = vec![marked.clone().into_bytes(), legacy];
    for text in [&text, &marked] {
        files.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        files.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        files.push(text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect());
    }
    for (index, file) in files.into_iter().enumerate() {
        let model = from_bytes(file).unwrap();
        assert_eq!(model.nodes[0].name, "café €");
        assert_eq!(model.warnings.len(), usize::from(index == 1), "only a guess is a warning");
    }
}

#[test]
fn json_is_read_however_it_is_spelled() {
    let spellings = [
        (r#""mesh":0"#, r#""mesh":0.0"#),
        (r#""mesh":0"#, r#""mesh":"0""#),
        (r#""mesh":0"#, r#""mesh":0e0,"skin":-1,"camera":null,"children":{},"matrix":[]"#),
        (r#""mesh":0"#, r#""mesh":0,"scale":[1.,+1,01],"translation":[.0,"0",-0.0],"#),
        (r#""mesh":0"#, r#""mesh":0 /* the only one */,"extensions":[] // none"#),
        (r#""count":3"#, r#""count":3,"min":[NaN,-Infinity,1e999],"max":[1.#INF,-nan(ind),None]"#),
        (r#""count":3"#, r#""count":3,"normalized":0,"sparse":{}"#),
        (r#""buffer":0"#, r#""buffer":0,"byteStride":0"#),
        (r#""nodes":[0]"#, r#""nodes":0"#),
        (r#""nodes":[0]"#, r#""nodes":[0,0,]"#),
        (r#"[{"nodes":[0]}]"#, r#"{"nodes":[0]}"#),
        (r#""2.0""#, "2.0"),
        ("VEC3", "vec3"),
        ("part", "a\ttab, \\d and \\ud800"),
        ("base64,AAAA", "base64,AA\\nA%41"),
    ];
    for (clean, sloppy) in spellings {
        let text = File::triangle().text();
        assert!(text.contains(clean));
        let text = text.replace(clean, &sloppy.replace("// none", "// none\n"));
        let model = from_bytes(text).unwrap_or_else(|error| panic!("{sloppy}: {error}"));
        assert_triangle(&model);
        assert!(model.warnings.is_empty(), "{sloppy}: {:?}", model.warnings);
    }
}

#[test]
fn extras_are_never_tidied() {
    assert_eq!(File::rich().model().nodes[0].extras, Some(json!({"sku": "007", "tags": []})));
}

#[test]
fn container_padding_may_be_wrong() {
    let file = File::triangle().with("extras", json!("x"));
    let (clean, length) = (file.glb(), file.json.to_string().len());
    assert_ne!(length % 4, 0);
    let (end, padded) = (20 + length, 20 + length.next_multiple_of(4));
    let mut uncounted = clean.clone();
    uncounted[12..16].copy_from_slice(&(length as u32).to_le_bytes());
    let unpadded = [&uncounted[..end], &uncounted[padded..]].concat();
    let stranger = [&clean[..padded], b"\x04\0\0\0WHAT....", &clean[padded..]].concat();
    for glb in [uncounted, unpadded, stranger, [&clean[..], b"\r\n"].concat()] {
        assert_triangle(&from_bytes(glb).unwrap());
    }
}

#[test]
fn guesses_come_with_a_warning() {
    let by_rows = json!([1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    let nodes =
        json!([{"matrix": by_rows, "children": [1]}, {"mesh": 0, "rotation": [0, 0, 0, 0]}]);
    let file = File::triangle().with("nodes", nodes).with("scenes", json!([{"nodes": [0, 1]}]));
    let model = file.with("extensionsUsed", json!(["ACME_glitter"])).model();
    assert_bounds(&stage(&model).0, [5.0, 0.0, 0.0], [6.0, 2.0, 0.0]);
    for word in ["by rows", "all zeros", "have parents", "ACME_glitter"] {
        assert!(model.warnings.iter().any(|warning| warning.contains(word)), "{word}");
    }
}

#[test]
fn a_broken_image_costs_only_its_texture() {
    for uri in
        ["gone.png", "https://example.invalid/a.png", &data_uri(b"text"), &data_uri(&png()[..20])]
    {
        let mut file = File::triangle().textured(json!({"uri": uri}));
        file.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([1, 0, 0]);
        let model = file.model();
        assert!(model.materials[0].textures.is_empty());
        assert_eq!(model.materials[0].base_color, Vec4::new(1.0, 0.0, 0.0, 1.0));
        assert!(model.warnings[0].starts_with("images[0]"), "{:?}", model.warnings);
    }
}
