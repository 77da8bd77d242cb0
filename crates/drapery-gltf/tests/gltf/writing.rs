//! Scenes survive being written: loaded, edited or made in code.

use std::fs;

use drapery_gltf::{
    ErrorKind, Track, Writer, check_writable, from_bytes, load, save, source_json, to_glb,
};
use drapery_scene::glam::{Affine3A, Vec2, Vec3};
use drapery_scene::*;
use serde_json::json;

use crate::fixture::*;

fn reread(scene: &Scene) -> Model {
    from_bytes(to_glb(scene).unwrap()).unwrap()
}

/// A textured triangle with sheen, and a morph target that lifts it by 1.
fn spawn_cloth(scene: &mut Scene) -> Entity {
    let mut geometry = geometry(&File::triangle().model()).clone().with_uvs(vec![Vec2::ZERO; 3]);
    geometry.morph_targets = vec![MorphTarget::default()];
    geometry.morph_targets[0].positions = vec![Vec3::Y; 3];
    let mut texture =
        Texture::new(Image::from_pixels("weave", Pixels::new(2, 1, PIXELS.into()).unwrap()));
    (texture.transform.scale, texture.sampler.wrap_u) = (Vec2::splat(8.0), Wrap::ClampToEdge);
    let mut material = Material::dielectric(Vec3::new(0.8, 0.1, 0.1), 0.9);
    (material.sheen_color, material.double_sided) = (Vec3::splat(0.3), true);
    material.textures.insert(TextureSlot::BaseColor, texture);
    let cloth =
        scene.spawn_mesh(Mesh::from(Primitive::new(geometry).unwrap().with_material(material)));
    scene.set_name(cloth, "cloth").unwrap();
    cloth
}

#[test]
fn a_scene_made_in_code_reads_back() {
    let mut scene = Scene::new();
    assert!(reread(&scene).nodes.is_empty());
    let cloth = spawn_cloth(&mut scene);
    let model = reread(&scene);
    let written = &scene.mesh(cloth).unwrap().primitives[0];
    assert_eq!(geometry(&model), written.geometry());
    let mut material = Material::clone(&model.materials[0]);
    let image = &mut material.textures.get_mut(&TextureSlot::BaseColor).unwrap().image;
    assert_eq!(image.pixels().unwrap().rgba(), PIXELS);
    *image = written.material.textures[&TextureSlot::BaseColor].image.clone();
    assert_eq!(material, *written.material);
    let used = &source_json(&model).unwrap()["extensionsUsed"];
    assert_eq!(*used, json!(["KHR_materials_sheen", "KHR_texture_transform"]));
}

#[test]
fn edits_keep_what_the_engine_does_not_know() {
    let mut file = File::rich().with("extras", json!({"id": u64::MAX}));
    let unknown =
        json!({"ACME_glitter": {"view": file.view(b"sparkles"), "amount": 1.0, "none": null}});
    file.json["materials"][0]["extensions"] = unknown.clone();
    let (mut scene, root) = stage(&file.model());
    let part = scene.find("part").unwrap();
    scene.edit_model_material(root, 0, |material| material.roughness = 0.25).unwrap();
    scene.edit_vertices(part, 0, |positions, _| positions[2].y = 5.0).unwrap();
    let glb = to_glb(&scene).unwrap();
    assert_eq!(glb, to_glb(&scene).unwrap());
    for bytes in [&png()[..], b"sparkles"] {
        assert!(glb.windows(bytes.len()).any(|window| window == bytes));
    }
    let model = from_bytes(glb).unwrap();
    assert_bounds(&stage(&model).0, [0.0; 3], [1.0, 5.0, 0.0]);
    assert_eq!((model.materials[0].roughness, model.clips[0].channels.len()), (0.25, 2));
    let json = source_json(&model).unwrap();
    assert_eq!(
        (&json["materials"][0]["extensions"], &json["extras"]),
        (&unknown, &file.json["extras"])
    );
    assert_eq!(json["nodes"][1], file.json["nodes"][1]);
    assert!(json["meshes"][1]["primitives"][0]["attributes"]["_HEAT"].is_u64());
}

#[test]
fn several_models_keep_their_own_animations() {
    let (mut scene, _) = stage(&File::rich().model());
    let second = scene.instantiate(&File::rich().model());
    scene.set_position(second, Vec3::new(0.0, 0.0, 3.0)).unwrap();
    let model = reread(&scene);
    let (mut scene, root) = stage(&model);
    assert_eq!(model.scenes.len(), 1);
    scene.apply_clip(root, &model.clips[1], 1.0).unwrap();
    let states = scene.drawables().map(|d| (d.bounds().min(), d.material(0).emissive));
    let expected = [(Vec3::ZERO, Vec3::ZERO), (Vec3::new(4.0, 0.0, 3.0), Vec3::ONE)];
    assert_eq!(states.collect::<Vec<_>>(), expected);
}

#[test]
fn what_is_despawned_leaves_the_file() {
    let (mut scene, _) = stage(&File::rich().model());
    scene.despawn(scene.find("part").unwrap()).unwrap();
    scene.set_visibility(scene.find("joint").unwrap(), Visibility::Hidden).unwrap();
    let model = reread(&scene);
    assert_eq!((model.nodes.len(), model.nodes[0].visibility), (1, Visibility::Hidden));
    assert_eq!(model.clips[0].channels[0].target, Target::Node(0, NodeProperty::Translation));
    assert!(source_json(&model).unwrap().get("meshes").is_none());
}

#[test]
fn a_shear_is_written_as_two_plain_nodes() {
    let (mut scene, _) = stage(&File::triangle().model());
    let shear = Affine3A::from_cols_array(&[1., 0.2, 0., 0.7, 2., 0.1, -0.3, 0.4, -1., 5., 6., 7.]);
    scene.set_matrix(scene.find("part").unwrap(), shear).unwrap();
    let model = reread(&scene);
    assert!(model.nodes.iter().all(|node| matches!(node.transform, LocalTransform::Parts(_))));
    let (copy, _) = stage(&model);
    assert!(copy.world_matrix(copy.find("part").unwrap()).unwrap().abs_diff_eq(shear, 1e-5));
}

#[test]
fn new_tracks_play_in_step_with_a_loaded_clip() {
    let loaded = File::rich().model();
    let (mut scene, _) = stage(&loaded);
    let cloth = spawn_cloth(&mut scene);
    let curve = Curve::new(Interpolation::Linear, [0.0, 1.0], [0.0, 2.0]).unwrap();
    let track = |property| [Track::new(cloth, property, curve.clone())];
    let writer =
        Writer::new(&scene).extend_clip(&loaded.clips[0], track(NodeProperty::MorphWeights));
    let model = from_bytes(writer.to_glb().unwrap()).unwrap();
    let (mut copy, root) = stage(&model);
    copy.apply_clip(root, model.clip("move").unwrap(), 0.5).unwrap();
    assert_bounds(&copy, [0.0; 3], [3.0, 3.0, 0.0]);
    let error = Writer::new(&scene).add_clip("spin", track(NodeProperty::Rotation)).to_glb();
    assert_eq!(error.unwrap_err().place(), Some("entity \"cloth\""));
}

#[test]
fn more_morph_targets_than_viewers_take_are_refused() {
    let write = |targets| {
        let mut geometry = geometry(&File::triangle().model()).clone();
        geometry.morph_targets = vec![MorphTarget::default(); targets];
        let mut scene = Scene::new();
        let face = scene.spawn_mesh(Mesh::from(Primitive::new(geometry).unwrap()));
        scene.set_name(face, "face").unwrap();
        to_glb(&scene)
    };
    assert_eq!(geometry(&from_bytes(write(256).unwrap()).unwrap()).morph_targets.len(), 256);
    let error = write(257).unwrap_err();
    assert_eq!((error.kind(), error.place()), (ErrorKind::Limit, Some("entity \"face\"")));
}

#[test]
fn a_failed_save_leaves_earlier_files_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in.glb"), folder.path().join("new/out.glb"));
    fs::write(&input, File::triangle().glb()).unwrap();
    let (mut scene, _) = stage(&load(&input).unwrap());
    assert!(check_writable(folder.path()).is_err() && check_writable(input.join("a.glb")).is_err());
    assert!(save(&scene, folder.path().join("./in.glb")).is_err());
    assert_eq!(fs::read(&input).unwrap(), File::triangle().glb());

    save(&scene, &output).unwrap();
    scene.edit_vertices(scene.find("part").unwrap(), 0, |points, _| points[0] = Vec3::NAN).unwrap();
    assert!(save(&scene, &output).unwrap_err().to_string().contains("not finite"));
    assert_triangle(&load(&output).unwrap());
    assert_eq!(fs::read_dir(output.parent().unwrap()).unwrap().count(), 1);
}
