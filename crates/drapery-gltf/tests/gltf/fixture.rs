//! Small glTF files, built up in code.

use base64::prelude::*;
use drapery_gltf::{Error, from_bytes};
use drapery_scene::glam::Vec3;
use drapery_scene::{Entity, Geometry, Model, Scene};
use serde_json::{Value, json};

pub const CORNERS: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0];

#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub bin: Vec<u8>,
}

impl File {
    /// One node, named `part`, that draws [`CORNERS`].
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "part", "mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [],
            "bufferViews": [],
            "buffers": [{}],
        });
        let mut file = Self { json, bin: Vec::new() };
        file.floats("VEC3", 3, &CORNERS);
        file
    }

    /// A triangle with a little of everything on it.
    pub fn rich() -> Self {
        let mut file = Self::triangle().textured(json!({"uri": data_uri(&png())}));
        let normals = file.floats("VEC3", 3, &[0.0, 0.0, 1.0].repeat(3));
        let joints = file.accessor(5121, "VEC4", 3, &[0; 12]);
        let weights = file.floats("VEC4", 3, &[1.0, 0.0, 0.0, 0.0].repeat(3));
        let indices = file.accessor(5121, "SCALAR", 3, &[0, 1, 2]);
        let primitive = file.primitive();
        for (name, index) in [("NORMAL", normals), ("JOINTS_0", joints), ("WEIGHTS_0", weights)] {
            primitive["attributes"][name] = index.into();
        }
        primitive["attributes"]["_HEAT"] = normals.into();
        primitive["indices"] = indices.into();
        primitive["targets"] = json!([{"POSITION": normals}]);
        file.json["scenes"][0]["nodes"] = json!([0, 1]);
        file.json["nodes"] = json!([
            {"name": "part", "mesh": 0, "skin": 0, "extras": {"sku": "007", "tags": []}},
            {"name": "joint", "camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}},
        ]);
        file.json["skins"] = json!([{"joints": [1]}]);
        file.json["cameras"] =
            json!([{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]);
        file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point"}]}});
        file.json["materials"][0]["normalTexture"] = json!({"index": 0, "scale": 0.5});
        file.animate(json!({"node": 1, "path": "translation"}), "VEC3", &[0., 0., 0., 4., 0., 0.]);
        file.animate(pointer("/materials/0/emissiveFactor"), "VEC3", &[0., 0., 0., 1., 1., 1.]);
        file
    }

    pub fn with(mut self, key: &str, value: Value) -> Self {
        self.json[key] = value;
        self
    }

    pub fn textured(mut self, image: Value) -> Self {
        let uvs = self.floats("VEC2", 3, &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
        self.primitive()["attributes"]["TEXCOORD_0"] = uvs.into();
        self.primitive()["material"] = 0.into();
        self.with(
            "materials",
            json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]),
        )
        .with("textures", json!([{"source": 0}]))
        .with("images", json!([image]))
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len()});
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.bin.len().into();
        push(&mut self.json["bufferViews"], view)
    }

    pub fn accessor(&mut self, component: u32, shape: &str, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        let json =
            json!({"bufferView": view, "componentType": component, "type": shape, "count": count});
        push(&mut self.json["accessors"], json)
    }

    pub fn floats(&mut self, shape: &str, count: usize, numbers: &[f32]) -> usize {
        self.accessor(5126, shape, count, bytemuck::cast_slice(numbers))
    }

    /// Adds a channel with keys at 0 and 1 seconds to the first animation.
    pub fn animate(&mut self, target: Value, shape: &str, keys: &[f32]) {
        let (input, output) = (self.floats("SCALAR", 2, &[0.0, 1.0]), self.floats(shape, 2, keys));
        if self.json["animations"].is_null() {
            self.json["animations"] = json!([{"name": "move", "samplers": [], "channels": []}]);
        }
        let animation = &mut self.json["animations"][0];
        let sampler = push(&mut animation["samplers"], json!({"input": input, "output": output}));
        push(&mut animation["channels"], json!({"sampler": sampler, "target": target}));
    }

    /// As a `.gltf` whose buffer is at `uri`.
    pub fn text_with(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        json.to_string()
    }

    pub fn text(&self) -> String {
        self.text_with(&data_uri(&self.bin))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.bin.len())];
        let (json, bin) = ([word(text.len()), *b"JSON"], [word(self.bin.len()), *b"BIN\0"]);
        [header.as_flattened(), json.as_flattened(), &text, bin.as_flattened(), &self.bin].concat()
    }

    pub fn model(&self) -> Model {
        from_bytes(self.glb()).unwrap()
    }

    pub fn error(&self) -> Error {
        from_bytes(self.glb()).unwrap_err()
    }
}

fn push(list: &mut Value, item: Value) -> usize {
    let items = list.as_array_mut().unwrap();
    items.push(item);
    items.len() - 1
}

pub fn pointer(pointer: &str) -> Value {
    json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}})
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

pub const PIXELS: [u8; 8] = [255, 0, 0, 255, 0, 128, 255, 200];

pub fn encode(format: image::ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_raw(2, 1, PIXELS.into()).unwrap().write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn png() -> Vec<u8> {
    encode(image::ImageFormat::Png)
}

pub fn stage(model: &Model) -> (Scene, Entity) {
    let mut scene = Scene::new();
    let root = scene.instantiate(model);
    (scene, root)
}

pub fn geometry(model: &Model) -> &Geometry {
    model.nodes[0].mesh.as_ref().unwrap().primitives[0].geometry()
}

#[track_caller]
pub fn assert_bounds(scene: &Scene, min: [f32; 3], max: [f32; 3]) {
    let bounds = scene.bounds().unwrap();
    let near = |got: Vec3, want: [f32; 3]| got.abs_diff_eq(want.into(), 1e-5);
    assert!(near(bounds.min(), min) && near(bounds.max(), max), "{bounds:?}");
}

#[track_caller]
pub fn assert_triangle(model: &Model) {
    assert_bounds(&stage(model).0, [0.0; 3], [1.0, 2.0, 0.0]);
}
