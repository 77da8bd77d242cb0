//! Compressed files give what their plain twins do.

use draco_core::{DataType, GeometryAttributeType, PointAttribute, PointIndex};
use drapery_scene::TextureSlot;
use meshoptimizer_rs::{Workspace, codec};
use serde_json::json;

use crate::fixture::*;

pub fn draco() -> File {
    let mut positions = PointAttribute::new();
    positions.init(GeometryAttributeType::Position, 3, DataType::Float32, false, 3);
    positions.buffer_mut().write(0, bytemuck::cast_slice(&CORNERS));
    let mut mesh = draco_core::Mesh::new();
    mesh.set_num_points(3);
    mesh.add_attribute(positions);
    mesh.add_face([0, 1, 2].map(PointIndex));
    let (mut encoder, mut packed) =
        (draco_core::MeshEncoder::new(), draco_core::EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&draco_core::EncoderOptions::new(), &mut packed).unwrap();

    let mut file =
        File::triangle().with("extensionsRequired", json!(["KHR_draco_mesh_compression"]));
    let extension = json!({"bufferView": file.view(packed.data()), "attributes": {"POSITION": 0}});
    file.primitive()["extensions"]["KHR_draco_mesh_compression"] = extension;
    file.json["accessors"][0]["bufferView"].take();
    file
}

pub fn meshopt() -> File {
    let (bytes, encoding) = (bytemuck::cast_slice(&CORNERS), codec::VertexEncoding::default());
    let packed = codec::encode_vertex_buffer(bytes, 3, 12, encoding, &mut Workspace::default());
    let mut file = File::triangle().with("extensionsRequired", json!(["KHR_meshopt_compression"]));
    let view = file.view(&packed.unwrap());
    let mut extension = file.json["bufferViews"][view].clone();
    for (key, value) in
        [("count", json!(3)), ("byteStride", json!(12)), ("mode", json!("ATTRIBUTES"))]
    {
        extension[key] = value;
    }
    file.json["buffers"] =
        json!([{"byteLength": file.bin.len()}, {"byteLength": 36, "uri": "absent.bin"}]);
    file.json["bufferViews"][0] = json!({"buffer": 1, "byteLength": 36, "extensions": {"KHR_meshopt_compression": extension}});
    file
}

#[test]
fn compressed_geometry_is_read_and_written_plain() {
    for file in [draco(), meshopt()] {
        assert_triangle(&file.model());
        let glb = drapery_gltf::to_glb(&stage(&file.model()).0).unwrap();
        assert!(!String::from_utf8_lossy(&glb).contains("compression"));
        assert_triangle(&drapery_gltf::from_bytes(glb).unwrap());
    }
}

#[test]
fn images_are_told_by_their_content() {
    for image in [png(), encode(image::ImageFormat::WebP)] {
        let image = json!({"uri": data_uri(&image), "mimeType": "image/jpeg"});
        let model = File::triangle().textured(image).model();
        let pixels = model.materials[0].textures[&TextureSlot::BaseColor].image.pixels();
        assert_eq!(pixels.unwrap().rgba(), PIXELS);
    }
}

/// A 4x4 KTX2 file: one UASTC block of mode 8, which is a single colour.
fn uastc(rgba: [u8; 4]) -> Vec<u8> {
    let header = [0, 1, 4, 4, 0, 0, 1, 1, 0];
    let index = [104, 44, 0, 0, 0, 0, 0, 0];
    let level = [160, 0, 16, 0, 16, 0];
    let format = [44, 0, 0x0028_0002, 0x0002_01a6, 0x0303, 16, 0, 0x037f_0000, 0, 0, u32::MAX];
    let words = [&header[..], &index, &level, &format, &[0; 3]].concat();
    let block = 0x17 | u128::from(u32::from_le_bytes(rgba)) << 5;
    [b"\xabKTX 20\xbb\r\n\x1a\n", bytemuck::cast_slice(&words), &block.to_le_bytes()].concat()
}

#[test]
fn basis_is_decoded_and_written_under_its_extension() {
    let file = File::triangle().textured(json!({"uri": data_uri(&uastc([10, 20, 30, 40]))}));
    let glb = drapery_gltf::to_glb(&stage(&file.model()).0).unwrap();
    let model = drapery_gltf::from_bytes(glb).unwrap();
    let pixels = model.materials[0].textures[&TextureSlot::BaseColor].image.pixels();
    assert_eq!(pixels.unwrap().rgba(), [10, 20, 30, 40].repeat(16));
    let json = drapery_gltf::source_json(&model).unwrap();
    assert_eq!(json["extensionsRequired"], json!(["KHR_texture_basisu"]));
}

#[test]
fn a_model_read_in_two_halves_is_the_one_read_whole() {
    let broken = File::triangle().textured(json!({"uri": data_uri(&png()[..png().len() - 20])}));
    let (reader, mut none) = (drapery_gltf::Reader::new(), std::collections::BTreeMap::new());
    for file in [draco(), meshopt(), File::rich(), broken] {
        let whole = reader.clone().for_drawing().read(file.glb(), &mut none).unwrap();
        let parts = reader.unpack(file.glb(), &mut none).unwrap();
        let halves = reader.read_unpacked(parts.clone()).unwrap();
        let [a, b] = [&whole, &halves].map(|model| {
            let textures = model.materials.iter().flat_map(|it| it.textures.values());
            let pixels = Vec::from_iter(textures.map(|it| it.image.pixels().unwrap().clone()));
            (
                geometry(model),
                &model.warnings,
                pixels,
                drapery_gltf::to_glb(&stage(model).0).unwrap(),
            )
        });
        assert!(a == b);
        for count in 0..parts.len() {
            assert!(reader.read_unpacked(parts[..count].to_vec()).is_err());
        }
    }
}
