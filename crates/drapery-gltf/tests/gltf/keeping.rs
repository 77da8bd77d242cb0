//! Nothing of an input is lost or changed in meaning, without a warning.

use std::fs;

use drapery_gltf::{Reader, Writer, from_bytes, load, save, source_json, to_glb};
use drapery_scene::glam::Vec3;
use drapery_scene::{Scene, Visibility};
use serde_json::{Value, json};

use crate::fixture::*;

/// A GLB's JSON as a player sees it.
fn raw_json(glb: &[u8]) -> Value {
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    serde_json::from_slice(&glb[20..20 + length]).unwrap()
}

fn merged(files: &[File]) -> (Value, String) {
    let mut scene = Scene::new();
    files.iter().for_each(|file| _ = scene.instantiate(&file.model()));
    let glb = Writer::new(&scene).write().unwrap();
    (raw_json(&glb.bytes), glb.warnings.join("\n"))
}

#[test]
fn what_the_user_hid_draws_nothing_in_any_player_and_can_be_shown_again() {
    let (mut scene, root) = stage(&File::rich().model());
    scene.set_visibility(root, Visibility::Hidden).unwrap();
    let mut glb = to_glb(&scene).unwrap();
    for _ in 0..2 {
        for node in raw_json(&glb)["nodes"].as_array().unwrap() {
            let drawn = [&node["mesh"], &node["skin"], &node["extensions"]["KHR_lights_punctual"]];
            assert!(drawn.iter().all(|it| it.is_null()), "{node}");
        }
        scene = stage(&from_bytes(glb).unwrap()).0;
        glb = to_glb(&scene).unwrap();
    }
    assert_eq!(scene.drawables().count(), 0);
    let top = scene.parent(scene.find("part").unwrap()).unwrap();
    scene.set_visibility(top, Visibility::Visible).unwrap();
    let glb = to_glb(&scene).unwrap();
    assert!(raw_json(&glb)["nodes"][0]["skin"].is_u64() && scene.lights().count() == 1);
    assert_triangle(&from_bytes(glb).unwrap());
}

#[test]
fn what_a_file_hid_itself_stays_as_it_was() {
    let mut file = File::triangle();
    file.json["nodes"][0]["extensions"] = json!({"KHR_node_visibility": {"visible": false}});
    assert_eq!(merged(std::slice::from_ref(&file)).0["nodes"], file.json["nodes"]);
}

#[test]
fn each_model_keeps_its_own_licence() {
    let xmp = |packet: Value| json!({"KHR_xmp_json_ld": packet});
    let licensed = |rights: &str, holder: &str| {
        let mut file =
            File::triangle().with("extensions", xmp(json!({"packets": [{"dc:rights": rights}]})));
        file.json.pointer_mut(holder).unwrap()["extensions"] = xmp(json!({"packet": 0}));
        file.json["asset"]["extras"] = json!({"license": rights});
        file
    };
    let files = [
        licensed("A", "/asset"),
        File::triangle(),
        licensed("B", "/meshes/0"),
        licensed("C", "/scenes/0"),
    ];
    let (json, warnings) = merged(&files);
    let rights = json["meshes"].as_array().unwrap().iter().map(|mesh| {
        let packet = mesh["extensions"]["KHR_xmp_json_ld"]["packet"].as_u64()? as usize;
        json["extensions"]["KHR_xmp_json_ld"]["packets"][packet]["dc:rights"].as_str()
    });
    assert_eq!(rights.collect::<Vec<_>>(), [Some("A"), None, Some("B"), Some("C")]);
    assert_eq!(json["asset"]["extras"]["models"][2]["extras"], json!({"license": "C"}));
    assert_eq!((json["asset"].get("extensions"), &*warnings), (None, ""));
    assert_eq!(merged(&files[..1]).0["asset"]["extensions"], xmp(json!({"packet": 0})));
}

#[test]
fn what_must_be_dropped_is_named() {
    let tagged = |id: u32| File::triangle().with("extras", json!({"id": id, "same": 1}));
    assert_eq!(
        merged(&[tagged(1), tagged(2)]).1,
        "\"extras/id\" of \"\" is dropped: another model has its own"
    );
    let unknown = File::triangle().with("extensionsUsed", json!(["ACME_glitter"]));
    assert!(merged(&[File::triangle(), unknown.clone()]).1.contains("\"ACME_glitter\""));
    assert_eq!(merged(&[unknown, File::triangle()]).1, "");

    let (mut scene, _) = stage(&File::rich().model());
    let (part, mut plain) =
        (scene.find("part").unwrap(), geometry(&File::triangle().model()).clone());
    plain.indices.reverse();
    let mesh = drapery_scene::Mesh::from(drapery_scene::Primitive::new(plain).unwrap());
    scene.set_mesh(part, mesh).unwrap();
    scene.set_skin(part, None).unwrap();
    let warnings = Writer::new(&scene).write().unwrap().warnings.join("\n");
    for lost in ["without its skin", "without its morph targets", "without its attribute \"_HEAT\""]
    {
        assert!(warnings.contains(lost), "{warnings}");
    }
}

#[test]
fn a_sparse_morph_target_stays_sparse() {
    let mut file = File::triangle();
    let (indices, values) =
        (file.view(&[2]), file.view(bytemuck::cast_slice(&[0.0_f32, 1.0, 0.0])));
    let sparse = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    let target = json!({"componentType": 5126, "type": "VEC3", "count": 3, "sparse": sparse});
    file.json["accessors"].as_array_mut().unwrap().push(target);
    file.primitive()["targets"] = json!([{"POSITION": 1}]);
    let model = from_bytes(to_glb(&stage(&file.model()).0).unwrap()).unwrap();
    let written = &source_json(&model).unwrap()["accessors"][1];
    assert_eq!((written.get("bufferView"), &written["max"]), (None, &json!([0, 1, 0])));
    assert_eq!(geometry(&model).morph_targets[0].positions, [Vec3::ZERO, Vec3::ZERO, Vec3::Y]);
}

#[test]
fn far_parts_keep_the_digits_that_f32_lacks() {
    let part = |name: &str, z: f64| json!({"name": name, "mesh": 0, "translation": [5e5, 0, z]});
    let file = File::triangle()
        .with("nodes", json!([part("a", 4_000_000.01), part("b", 4_000_000.11), {"mesh": 0}, {}]))
        .with("scenes", json!([{"nodes": [0, 1, 2]}, {"nodes": [3]}]));
    let (mut scene, root) = stage(&file.model());
    scene.set_position(root, Vec3::new(-5e5, 0.0, -4e6)).unwrap();
    for (name, z) in [("a", 0.01), ("b", 0.11)] {
        assert!(
            scene.world_position(scene.find(name).unwrap()).unwrap().abs_diff_eq(Vec3::Z * z, 1e-6)
        );
    }
}

#[test]
fn no_spelling_of_a_path_overwrites_a_models_files() {
    let (folder, file) =
        (tempfile::tempdir().unwrap(), File::triangle().textured(json!({"uri": "WOOD.PNG"})));
    let folder = folder.path().canonicalize().unwrap();
    fs::write(folder.join("a.gltf"), file.text_with("a.bin")).unwrap();
    fs::write(folder.join("a.bin"), &file.bin).unwrap();
    fs::write(folder.join("wood.png"), png()).unwrap();
    let names = ["a.bin", "a.gltf", "wood.png"];
    assert_eq!(Reader::new().files(folder.join("a.gltf")), names.map(|name| folder.join(name)));

    let (scene, _) = stage(&load(folder.join("a.gltf")).unwrap());
    assert!(
        names.iter().all(|name| save(&scene, folder.join("new/deeper/../..").join(name)).is_err())
    );
    assert!(save(&scene, "/dev/stdout").is_err());
    save(&scene, folder.join("new/../b.glb")).unwrap();
    assert!(folder.join("b.glb").is_file() && !folder.join("new").exists());
}
