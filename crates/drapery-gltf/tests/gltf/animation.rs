//! Node visibility and animation pointers.

use drapery_scene::glam::{Vec2, Vec3};
use drapery_scene::{Model, ModelData, Projection, Ray, TextureSlot};
use serde_json::json;

use crate::fixture::*;

/// The model itself, passed through a file, and rebuilt from the engine's data.
fn copies(model: Model) -> [Model; 3] {
    let copy = |model| drapery_gltf::from_bytes(drapery_gltf::to_glb(&stage(model).0).unwrap());
    let rebuilt = Model::new(ModelData::clone(&model)).unwrap();
    [copy(&model).unwrap(), copy(&rebuilt).unwrap(), model.clone()]
}

#[test]
fn a_hidden_node_hides_its_subtree_until_an_animation_shows_it() {
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    let nodes = json!([{"children": [1], "extensions": hidden}, {"mesh": 0}]);
    let mut file = File::triangle().with("nodes", nodes);
    file.animate(pointer("/nodes/0/extensions/KHR_node_visibility/visible"), "SCALAR", &[0.0; 2]);
    let flags = file.accessor(5121, "SCALAR", 2, &[0, 7]);
    file.json["animations"][0]["samplers"][0]["output"] = flags.into();
    file.json["animations"][0]["samplers"][0]["interpolation"] = "STEP".into();
    let ray = Ray::new(Vec3::new(0.2, 0.2, 1.0), Vec3::NEG_Z);
    for model in copies(file.model()) {
        let (mut scene, root) = stage(&model);
        for (time, is_shown) in [(0.9, false), (1.0, true), (0.0, false)] {
            scene.apply_clip(root, &model.clips[0], time).unwrap();
            assert_eq!((scene.bounds().is_some(), scene.pick(ray).is_some()), (is_shown, is_shown));
        }
    }
}

#[test]
fn pointers_move_transforms_weights_materials_cameras_and_lights() {
    let mut file = File::rich();
    let offset = "/materials/0/normalTexture/extensions/KHR_texture_transform/offset";
    file.animate(pointer("/nodes/1/scale"), "VEC3", &[1.0, 1.0, 1.0, 3.0, 3.0, 3.0]);
    file.animate(pointer("/nodes/0/weights/0"), "SCALAR", &[0.0, 1.0]);
    file.animate(pointer(offset), "VEC2", &[0.0, 0.0, 1.0, 2.0]);
    file.animate(pointer("/cameras/0/perspective/yfov"), "SCALAR", &[1.0, 2.0]);
    file.animate(
        pointer("/extensions/KHR_lights_punctual/lights/0/intensity"),
        "SCALAR",
        &[0., 8.],
    );
    for model in copies(file.model()) {
        assert_eq!(model.warnings, [""; 0]);
        let (mut scene, root) = stage(&model);
        scene.apply_clip(root, &model.clips[0], 0.5).unwrap();
        assert_bounds(&scene, [2.0, 0.0, 1.0], [4.0, 4.0, 1.0]);
        let material = scene.drawables().next().unwrap().material(0);
        assert_eq!(material.emissive, Vec3::splat(0.5));
        assert_eq!(material.textures[&TextureSlot::Normal].transform.offset, Vec2::new(0.5, 1.0));
        let joint = scene.find("joint").unwrap();
        let lens = Projection::Perspective { vertical_fov: 1.5, aspect: None };
        assert_eq!(scene.camera(joint).unwrap().projection, lens);
        assert_eq!(scene.light(joint).unwrap().intensity, 4.0);
    }
}

#[test]
fn a_channel_that_cannot_play_is_a_warning() {
    let mut file = File::triangle();
    file.animate(pointer("/nodes/0/mesh"), "SCALAR", &[0.0, 1.0]);
    file.animate(pointer("/nodes/9/scale"), "VEC3", &[1.0; 6]);
    file.animate(json!({"node": 0, "path": "rotation"}), "VEC3", &[1.0; 6]);
    let model = file.model();
    assert_eq!((model.clips[0].channels.len(), model.warnings.len()), (0, 3));
}
