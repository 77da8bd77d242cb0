use drapery::glam::Vec3;
use drapery::{Model, Scene, gltf};

use super::{assert_refused, load};

/// In centimetres, with Z up. A triangle's tip is skinned to a bone, which rises by 50 in a second
/// while a blend shape moves another corner by 20.
pub const ARM: &str = r#"; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: { Properties70: {
  P: "UpAxis", "int", "Integer", "",2
  P: "UpAxisSign", "int", "Integer", "",1
  P: "FrontAxis", "int", "Integer", "",1
  P: "FrontAxisSign", "int", "Integer", "",-1
  P: "CoordAxis", "int", "Integer", "",0
  P: "CoordAxisSign", "int", "Integer", "",1
  P: "UnitScaleFactor", "double", "Number", "",1
} }
Objects: {
  Geometry: 1, "Geometry::skin", "Mesh" {
    Vertices: *9 { a: 0,0,0,100,0,0,0,0,200 }
    PolygonVertexIndex: *3 { a: 0,1,-3 }
  }
  Model: 2, "Model::arm", "Mesh" { }
  Model: 3, "Model::bone", "LimbNode" { }
  Deformer: 4, "Deformer::", "Skin" { }
  Deformer: 5, "SubDeformer::", "Cluster" {
    Indexes: *1 { a: 2 }
    Weights: *1 { a: 1 }
    Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
    TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
  }
  AnimationStack: 6, "AnimStack::Rig|Reach", "" { }
  AnimationLayer: 7, "AnimLayer::", "" { }
  AnimationCurveNode: 8, "AnimCurveNode::T", "" { }
  AnimationCurve: 9, "AnimCurve::", "" {
    KeyTime: *2 { a: 0,46186158000 }
    KeyValueFloat: *2 { a: 0,50 }
    KeyAttrFlags: *1 { a: 4 }
    KeyAttrDataFloat: *4 { a: 0,0,0,0 }
    KeyAttrRefCount: *1 { a: 2 }
  }
  Material: 10, "Material::red", "" {
    ShadingModel: "phong"
    Properties70: { P: "DiffuseColor", "Color", "", "A",1,0,0 }
  }
  Deformer: 11, "Deformer::", "BlendShape" { }
  Deformer: 12, "SubDeformer::wide", "BlendShapeChannel" { DeformPercent: 0 }
  Geometry: 13, "Geometry::wide", "Shape" {
    Indexes: *1 { a: 1 }
    Vertices: *3 { a: 40,0,0 }
  }
  AnimationCurveNode: 14, "AnimCurveNode::DeformPercent", "" { }
}
Connections: {
  C: "OO",2,0
  C: "OO",3,0
  C: "OO",1,2
  C: "OO",10,2
  C: "OO",4,1
  C: "OO",5,4
  C: "OO",3,5
  C: "OO",7,6
  C: "OO",8,7
  C: "OP",8,3, "Lcl Translation"
  C: "OP",9,8, "d|Z"
  C: "OO",11,1
  C: "OO",12,11
  C: "OO",13,12
  C: "OO",14,7
  C: "OP",14,12, "DeformPercent"
  C: "OP",9,14, "d|DeformPercent"
}
"#;

fn corners_at(model: &Model, time: f32) -> Vec<Vec3> {
    let mut scene = Scene::new();
    let root = scene.instantiate(model);
    scene.apply_clip(root, model.clip("Reach").unwrap(), time).unwrap();
    scene.drawables().next().unwrap().world_triangles().positions
}

#[test]
fn skins_shapes_and_takes_come_out_in_metres_with_y_up_and_survive_saving() {
    let model = load(&[("a.fbx", ARM.as_bytes())]);
    let saved = gltf::from_bytes(gltf::to_glb(&super::scene_of(&model)).unwrap()).unwrap();
    for (model, time) in [(&model, 0.0), (&model, 0.5), (&model, 1.0), (&saved, 0.5)] {
        let wanted = [Vec3::ZERO, Vec3::X * (1.0 + 0.2 * time), Vec3::Y * (2.0 + 0.5 * time)];
        let corners = corners_at(model, time);
        assert!(
            corners.iter().zip(wanted).all(|(got, wanted)| got.abs_diff_eq(wanted, 1e-5)),
            "{corners:?}"
        );
    }
    let mesh = saved.nodes.iter().find_map(|node| node.mesh.as_ref()).unwrap();
    assert_eq!(
        (mesh.target_names(), mesh.primitives[0].material.base_color.truncate()),
        (vec!["wide".into()], Vec3::X)
    );
}

#[test]
fn damage_is_refused() {
    assert_refused("a.fbx", ARM.replace("0,1,-3", "0,7,-3").as_bytes(), "damaged");
    assert_refused("a.fbx", b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0\x99", "cut short");
}
