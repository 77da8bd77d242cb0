//! Accessors, modes and attributes.

use drapery_gltf::Reader;
use drapery_scene::glam::{Vec3, Vec4};
use serde_json::json;

use crate::fixture::*;

#[test]
fn strips_fans_and_loops_become_lists() {
    let cases: [(u32, &[u32]); 4] = [
        (2, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (3, &[0, 1, 1, 2, 2, 3]),
        (5, &[0, 1, 2, 1, 3, 2]),
        (6, &[1, 2, 0, 2, 3, 0]),
    ];
    for (mode, indices) in cases {
        let mut file = File::triangle();
        let positions = file.floats("VEC3", 4, &[0.0; 12]);
        *file.primitive() = json!({"attributes": {"POSITION": positions}, "mode": mode});
        assert_eq!(geometry(&file.model()).indices, indices, "mode {mode}");
    }
}

#[test]
fn strided_normalized_and_sparse_values_combine() {
    let mut file = File::triangle();
    let stored = [127_i8, -128, 0, 9, 0, 0, 0, 9, 0, 127, 0, 9];
    let index = file.accessor(5120, "VEC3", 3, bytemuck::cast_slice(&stored));
    file.json["bufferViews"][1]["byteStride"] = 4.into();
    let (indices, values) = (file.view(&[1]), file.view(&[0, 0, 127]));
    file.json["accessors"][index]["normalized"] = true.into();
    file.json["accessors"][index]["sparse"] = json!({
        "count": 1,
        "indices": {"bufferView": indices, "componentType": 5121},
        "values": {"bufferView": values},
    });
    file.primitive()["attributes"] = json!({"POSITION": index, "COLOR_0": index});
    let model = file.model();
    let glb = drapery_gltf::to_glb(&stage(&model).0).unwrap();
    assert!(!String::from_utf8_lossy(&glb).contains("sparse"));
    for model in [model, drapery_gltf::from_bytes(glb).unwrap()] {
        assert_eq!(geometry(&model).positions, [Vec3::new(1.0, -1.0, 0.0), Vec3::Z, Vec3::Y]);
        assert_eq!(geometry(&model).colors[0][1], Vec4::new(0.0, 0.0, 1.0, 1.0));
    }
}

#[test]
fn a_primitive_takes_only_its_part_of_a_large_shared_array() {
    let mut file = File::triangle();
    let numbers: Vec<_> = (0..6000_u16).map(f32::from).collect();
    let positions = file.floats("VEC3", 2000, &numbers);
    let indices = file.accessor(5123, "SCALAR", 3, bytemuck::cast_slice(&[1999_u16, 1, 10]));
    *file.primitive() = json!({"attributes": {"POSITION": positions}, "indices": indices});
    let model = file.model();
    let corners =
        geometry(&model).indices.iter().map(|&i| geometry(&model).positions[i as usize].x);
    assert_eq!(corners.collect::<Vec<_>>(), [5997.0, 3.0, 30.0]);
    assert_eq!(geometry(&model).positions.len(), 3);
}

#[test]
fn missing_tangents_follow_the_texture() {
    let model = Reader::new().for_drawing().read(File::rich().glb(), &mut |_: &str| Ok(vec![]));
    assert_eq!(geometry(&model.unwrap()).tangents, [Vec4::new(1.0, 0.0, 0.0, 1.0); 3]);
}
