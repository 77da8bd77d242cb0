use std::fs;

use drapery::glam::{Vec2, Vec3};
use drapery::gltf::{Reader, Writer};
use drapery::{
    Material, Scene, SheetSpec, Stage, TextureSlot, builtin, cloth::Fabric, load_model, save_model,
};

use super::{facing, folder_of, obj::ELL, png, scene_of};

fn mirrored_table_and_cloth() -> Scene {
    let mut stage = Stage::new();
    let table = stage.add_model(&builtin::table());
    stage.scene_mut().set_scale(table, Vec3::new(-1.0, 0.5, 1.0)).unwrap();
    let mut sheet = SheetSpec::fitted();
    sheet.resolution = Some(4);
    stage.add_sheet(sheet, Fabric::DENIM).unwrap();
    stage.scene().clone()
}

/// Where a texture is looked up at the cloth's last vertex.
fn lookup(scene: &Scene, slot: TextureSlot) -> Vec2 {
    let primitive = &scene.mesh(scene.find("cloth").unwrap()).unwrap().primitives[0];
    let placement = primitive.material.textures[&slot].transform.to_affine();
    placement.transform_point2(*primitive.geometry().uvs[0].last().unwrap())
}

#[test]
fn obj_and_gltf_read_back_with_the_same_shape_and_tiling() {
    let (scene, folder) = (mirrored_table_and_cloth(), folder_of(&[]));
    for name in ["my #1 table.obj", "table.gltf"] {
        let path = folder.path().join(name);
        let lost = save_model(&Writer::new(&scene), &path, 1.0).unwrap();
        assert_eq!(lost.iter().any(|it| it.contains("sheen")), name.ends_with("obj"), "{lost:?}");
        let model = load_model(&path, &Reader::new()).unwrap();
        let again = scene_of(&model);
        assert_eq!((again.bounds(), &model.warnings), (scene.bounds(), &Vec::new()));
        assert!(facing(&again).abs_diff_eq(facing(&scene), 1e-4));
        for slot in [TextureSlot::BaseColor, TextureSlot::Normal] {
            assert!(lookup(&again, slot).abs_diff_eq(lookup(&scene, slot), 1e-3), "{slot:?}");
        }
    }
}

#[test]
fn a_colour_is_multiplied_into_its_texture_in_linear_light() {
    let mut material = Material::dielectric(Vec3::new(0.5, 1.0, 0.0), 0.5);
    let image = Reader::new().read_image("white", &png([255, 188, 255, 255])).unwrap();
    material.textures.insert(TextureSlot::BaseColor, drapery::Texture::new(image));
    let (mut scene, folder) = (mirrored_table_and_cloth(), folder_of(&[]));
    scene.set_material(scene.find("cloth").unwrap(), 0, material).unwrap();
    save_model(&Writer::new(&scene), folder.path().join("a.obj"), 1.0).unwrap();
    let baked = image::open(folder.path().join("a_texture1.png")).unwrap();
    assert_eq!(baked.as_bytes(), [188, 188, 0]);
}

#[test]
fn no_companion_replaces_a_file_that_the_scene_came_from() {
    let text = ELL.replace("my paints", "b");
    let folder = folder_of(&[("a.obj", text.as_bytes()), ("b.mtl", b"newmtl old paint")]);
    let scene = scene_of(&load_model(folder.path().join("a.obj"), &Reader::new()).unwrap());
    for (name, words) in
        [("a.obj", "not overwritten"), ("b.obj", "not overwritten"), ("c.fbx", ".usdz")]
    {
        let error = save_model(&Writer::new(&scene), folder.path().join(name), 1.0).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    assert_eq!(fs::read(folder.path().join("b.mtl")).unwrap(), b"newmtl old paint");
}
