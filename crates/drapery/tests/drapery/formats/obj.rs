use drapery::glam::{Vec2, Vec3, Vec4};
use drapery::gltf::{Reach, Reader};
use drapery::{AlphaMode, Material, Model, TextureSlot, model_files};

use super::{assert_refused, facing, folder_of, load, load_with, png, scene_of};

/// A concave hexagon of area 3, which a fan from its first corner would fold over.
pub const ELL: &str = "mtllib my paints.mtl
o ell
v 2 1 0
v 1 1 0
v 1 2 0
v 0 2 0
v 0 0 0
v 2 0 0
vt 0.25 0.75
usemtl old paint
f -6/1 -5/1 -4/1 -3/1 -2/1 -1/1
";

fn paint(model: &Model) -> &Material {
    &model.nodes[0].mesh.as_ref().unwrap().primitives[0].material
}

fn texel(material: &Material, slot: TextureSlot) -> &[u8] {
    material.textures[&slot].image.pixels().unwrap().rgba()
}

#[test]
fn polygons_keep_their_area_and_their_numbering_however_the_text_is_saved() {
    let wide = Vec::from_iter(format!("\u{feff}{ELL}").encode_utf16().flat_map(u16::to_le_bytes));
    let sloppy = [
        ELL.replace('\n', "\r\n"),
        ELL.replace('\n', "\r"),
        ELL.replace(" 0\n", "\t0 # z\n\n"),
        ELL.trim().replace("-3/1", "\\\n-3/1"),
    ];
    for file in sloppy.iter().map(String::as_bytes).chain([&wide[..]]) {
        let model = load(&[("a.OBJ", file)]);
        let scene = scene_of(&model);
        let mesh = scene.drawable(scene.find("ell").unwrap()).unwrap().world_triangles();
        let sides =
            mesh.triangles.iter().map(|it| it.map(|vertex| mesh.positions[vertex as usize]));
        assert_eq!(sides.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum::<f32>(), 3.0);
        assert_eq!((facing(&scene), mesh.positions[2]), (3.0 * Vec3::Z, Vec3::new(1.0, 2.0, 0.0)));
        assert!(
            matches!(&model.warnings[..], [only] if only.contains("my paints.mtl")),
            "{:?}",
            model.warnings
        );
    }
}

#[test]
fn materials_find_their_textures_by_windows_paths() {
    let library = b"newmtl old paint\r\nKd 0.1 0.2 0.3\r\nPr 0.25\r\nKe 0 0.5 0\r\n\
        map_Kd -s 2 4 1 -o 0.5 0.25 0 Maps\\oak grain.PNG\r\nmap_d C:\\Users\\me\\holes.png\r\n\
        map_Pm maps/metal.tga\r\nmap_Bump -bm 1.0 maps/normal.png\r\n";
    let tga = [&[0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 8, 0][..], &[77]].concat();
    let model = load(&[
        ("a.obj", ELL.as_bytes()),
        ("my paints.mtl", library),
        ("maps/oak grain.png", &png([10, 20, 30, 255])),
        ("holes.png", &png([99, 99, 99, 255])),
        ("maps/metal.tga", &tga),
        ("maps/normal.png", &png([128, 128, 255, 255])),
    ]);
    let material = paint(&model);
    assert_eq!(
        (material.base_color, material.roughness, material.emissive),
        (Vec4::ONE, 0.25, Vec3::Y / 2.0)
    );
    assert_eq!(
        (material.alpha_mode, texel(material, TextureSlot::BaseColor)),
        (AlphaMode::Blend, &[10, 20, 30, 99][..])
    );
    assert_eq!(texel(material, TextureSlot::MetallicRoughness), [255, 255, 77, 255]);
    assert_eq!(texel(material, TextureSlot::Normal), [128, 128, 255, 255]);
    // (0.25, 0.75) scaled and moved is (1, 3.25), with v up.
    let uv = model.nodes[0].mesh.as_ref().unwrap().primitives[0].geometry().uvs[0][0];
    let placed =
        material.textures[&TextureSlot::BaseColor].transform.to_affine().transform_point2(uv);
    assert_eq!(placed, Vec2::new(1.0, 1.0 - 3.25));
    assert_eq!(drapery::source_files(&model).len(), 6);
}

#[test]
fn what_is_missing_or_renamed_costs_only_itself() {
    let library = b"newmtl old paint\nKd 0.1 0.2 0.3\nd 0.5\nmap_Kd gone.png\nbump heights.png";
    let model = load(&[
        ("a.obj", ELL.as_bytes()),
        ("a.mtl", library),
        ("heights.png", &png([9, 9, 9, 255])),
    ]);
    assert_eq!(
        (paint(&model).base_color, paint(&model).textures.len()),
        (Vec4::new(0.1, 0.2, 0.3, 0.5), 0)
    );
    for (warning, words) in model.warnings.iter().zip(["a.mtl", "gone.png", "heights"]) {
        assert!(warning.contains(words), "{warning}");
    }
    assert_eq!(model.warnings.len(), 3);
}

#[test]
fn confining_keeps_textures_to_the_folder_and_they_stay_protected() {
    let files: super::Files = &[
        ("in/a.obj", ELL.as_bytes()),
        ("in/my paints.mtl", b"newmtl old paint\nmap_Kd ../out.png"),
        ("out.png", &png([1, 2, 3, 255])),
    ];
    assert_eq!(paint(&load(files)).textures.len(), 1);
    let confined = Reader::new().reach(Reach::Confined);
    let model = load_with(files, &confined).unwrap();
    assert!(paint(&model).textures.is_empty() && model.warnings[0].contains("confined"));
    assert_eq!(model_files(folder_of(files).path().join("in/a.obj"), &confined).len(), 3);
}

#[test]
fn faults_are_told_by_line() {
    assert_refused("a.obj", ELL.replace("-6/1", "9/1").as_bytes(), "line 11: \"f 9/1");
    assert_refused("a.obj", ELL.replace("v 1 2 0", "v 1 two 0").as_bytes(), "line 5:");
    assert_refused("a.obj", ELL.replace("v 1 2 0", "v 1 1e99 0").as_bytes(), "finite");
    assert_refused("a.obj", b"<html>Not found</html>", "no faces");
}

#[test]
fn faces_may_differ_in_what_they_have() {
    let mixed = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nvt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1\nf 2 4 3\nl 1 2\n";
    let model = load(&[("a.obj", mixed.as_bytes())]);
    let geometry = model.nodes[0].mesh.as_ref().unwrap().primitives[0].geometry();
    assert!(geometry.normals.iter().all(|&normal| normal == Vec3::Z), "{:?}", geometry.normals);
    assert_eq!(facing(&scene_of(&model)), Vec3::Z);
}

#[test]
fn map_coordinates_keep_their_millimetres() {
    let survey = "v 500000 0 4000000\nv 500000.001 0 4000000\nv 500000 0 4000000.002\nf 1 2 3\n";
    let model = load(&[("a.obj", survey.as_bytes())]);
    let size = model.nodes[0].mesh.as_ref().unwrap().bounds().size();
    assert!(size.abs_diff_eq(Vec3::new(0.001, 0.0, 0.002), 1e-8), "{size}");
}

#[test]
fn loose_spellings_are_understood_and_an_undefined_material_is_told_of() {
    let text = ELL.replace("vt 0.25 0.75", "vt 0.25").replace(" 0\n", " 0 255 0 51\n");
    let folder = folder_of(&[("a.obj", text.as_bytes()), ("glow.png", &png([1, 2, 3, 255]))]);
    let glow = folder.path().canonicalize().unwrap().join("glow.png");
    for (name, warnings) in [("other", 1), ("old paint", 0)] {
        let library = format!("NEWMTL {name}\n\tkd 255 0 51\n\tmap_ke {}", glow.display());
        std::fs::write(folder.path().join("my paints.mtl"), library).unwrap();
        let model = drapery::load_model(folder.path().join("a.obj"), &Reader::new()).unwrap();
        assert_eq!(model.warnings.len(), warnings, "{:?}", model.warnings);
        if warnings == 0 {
            let primitive = &model.nodes[0].mesh.as_ref().unwrap().primitives[0];
            assert_eq!(primitive.material.base_color, Vec4::new(1.0, 0.0, 0.2, 1.0));
            assert_eq!(texel(&primitive.material, TextureSlot::Emissive), [1, 2, 3, 255]);
            assert!((primitive.geometry().colors[0][0].z - 0.0331).abs() < 1e-4);
        }
    }
}
