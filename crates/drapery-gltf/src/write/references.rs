//! Every place where one part of a file names another by index.

use serde_json::Value;

use crate::extensions::ANIMATION_POINTER;

/// The lists that are indexed into, as JSON pointers.
pub(super) const ACCESSORS: &str = "/accessors";
pub(super) const ANIMATIONS: &str = "/animations";
pub(super) const CAMERAS: &str = "/cameras";
pub(super) const IMAGES: &str = "/images";
pub(super) const LIGHTS: &str = "/extensions/KHR_lights_punctual/lights";
pub(super) const MATERIALS: &str = "/materials";
pub(super) const MESHES: &str = "/meshes";
pub(super) const NODES: &str = "/nodes";
pub(super) const PACKETS: &str = "/extensions/KHR_xmp_json_ld/packets";
pub(super) const SAMPLERS: &str = "/samplers";
pub(super) const SCENES: &str = "/scenes";
pub(super) const SKINS: &str = "/skins";
pub(super) const TEXTURES: &str = "/textures";
pub(super) const VARIANTS: &str = "/extensions/KHR_materials_variants/variants";
pub(super) const VIEWS: &str = "/bufferViews";

/// Each list comes before those that it refers to.
pub(super) const LISTS: [&str; 14] = [
    ANIMATIONS, NODES, SKINS, CAMERAS, LIGHTS, MESHES, VARIANTS, MATERIALS, TEXTURES, SAMPLERS,
    IMAGES, ACCESSORS, VIEWS, PACKETS,
];

/// Where an object names its XMP metadata.
pub(super) const PACKET: &str = "extensions/KHR_xmp_json_ld/packet";

/// Where an index stands, with `*` for every element or member, and the list that it indexes.
const REFERENCES: [(&str, &str); 27] = [
    ("accessors/*/bufferView", VIEWS),
    ("accessors/*/sparse/*/bufferView", VIEWS),
    ("animations/*/channels/*/target/node", NODES),
    ("animations/*/samplers/*/input", ACCESSORS),
    ("animations/*/samplers/*/output", ACCESSORS),
    ("images/*/bufferView", VIEWS),
    ("meshes/*/primitives/*/attributes/*", ACCESSORS),
    ("meshes/*/primitives/*/extensions/KHR_draco_mesh_compression/bufferView", VIEWS),
    ("meshes/*/primitives/*/extensions/KHR_materials_variants/mappings/*/material", MATERIALS),
    ("meshes/*/primitives/*/extensions/KHR_materials_variants/mappings/*/variants/*", VARIANTS),
    ("meshes/*/primitives/*/indices", ACCESSORS),
    ("meshes/*/primitives/*/material", MATERIALS),
    ("meshes/*/primitives/*/targets/*/*", ACCESSORS),
    ("nodes/*/camera", CAMERAS),
    ("nodes/*/children/*", NODES),
    ("nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/*", ACCESSORS),
    ("nodes/*/extensions/KHR_lights_punctual/light", LIGHTS),
    ("nodes/*/extensions/MSFT_lod/ids/*", NODES),
    ("nodes/*/mesh", MESHES),
    ("nodes/*/skin", SKINS),
    ("scenes/*/nodes/*", NODES),
    ("skins/*/inverseBindMatrices", ACCESSORS),
    ("skins/*/joints/*", NODES),
    ("skins/*/skeleton", NODES),
    ("textures/*/extensions/*/source", IMAGES),
    ("textures/*/sampler", SAMPLERS),
    ("textures/*/source", IMAGES),
];

/// Replaces every index in a file's JSON with what `renumber` makes of its list and its value.
pub(super) fn renumber(json: &mut Value, renumber: &mut dyn FnMut(&'static str, usize) -> usize) {
    let mut update = |list, value: &mut Value| {
        if let Some(index) = value.as_u64().and_then(|index| index.try_into().ok()) {
            *value = renumber(list, index).into();
        }
    };
    for (pattern, list) in REFERENCES {
        visit(json, pattern, &mut |value| update(list, value));
    }
    // Any object may have a packet: `asset`, or an item of any list.
    for holder in ["asset", "*/*"] {
        visit(json, &format!("{holder}/{PACKET}"), &mut |value| update(PACKETS, value));
    }
    visit(json, "materials/*", &mut |material| {
        visit_textures(material, &mut |value| update(TEXTURES, value));
    });
    let pointers = format!("animations/*/channels/*/target/extensions/{ANIMATION_POINTER}/pointer");
    visit(json, &pointers, &mut |pointer| {
        if let Some((list, index, rest)) = pointer.as_str().and_then(split_pointer) {
            *pointer = format!("{list}/{}/{rest}", renumber(list, index)).into();
        }
    });
}

/// The list, the index in it, and the rest of a JSON pointer.
pub(super) fn split_pointer(pointer: &str) -> Option<(&'static str, usize, &str)> {
    LISTS.into_iter().find_map(|list| {
        let (index, rest) = crate::pointer::split(pointer, list)?;
        Some((list, index, rest))
    })
}

/// Calls `action` on each value that matches `pattern`.
pub(super) fn visit(value: &mut Value, pattern: &str, action: &mut dyn FnMut(&mut Value)) {
    if pattern.is_empty() {
        return action(value);
    }
    let (key, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
    match (key, value) {
        ("*", Value::Array(items)) => items.iter_mut().for_each(|item| visit(item, rest, action)),
        ("*", Value::Object(members)) => members.values_mut().for_each(|v| visit(v, rest, action)),
        (_, value) => value.get_mut(key).into_iter().for_each(|member| visit(member, rest, action)),
    }
}

/// By convention every extension, known or not, calls a reference to a texture `…Texture`.
fn visit_textures(value: &mut Value, action: &mut dyn FnMut(&mut Value)) {
    for (key, member) in value.as_object_mut().into_iter().flatten() {
        if key.ends_with("Texture") {
            visit(member, "index", action);
        } else if key != "extras" {
            visit_textures(member, action);
        }
    }
}
