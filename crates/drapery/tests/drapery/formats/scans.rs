//! STL and PLY.

use drapery::glam::{Vec2, Vec3, Vec4};
use drapery::{Geometry, Model, TextureSlot, Topology};

use super::{assert_refused, facing, load, png, scene_of};

const FACETS: [[[f32; 3]; 3]; 2] =
    [[[0., 0., 0.], [2., 0., 0.], [0., 1., 0.]], [[2., 0., 0.], [2., 1., 0.], [0., 1., 0.]]];

pub const TEXT_STL: &str = "solid
 facet normal nan nan nan
  outer loop
   vertex 0 0 0
   vertex 2.0e+000 0 0
   vertex 0 1 0
  endloop
 endfacet
endsolid
SOLID second
FACET NORMAL 0 0 1
OUTER LOOP
VERTEX 2 0 0
VERTEX 2 1 0
VERTEX 0 1 0
ENDLOOP
ENDFACET
";

pub const TEXT_PLY: &str = "ply
format ascii 1.0
comment by Zoë
element vertex 6
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element face 1
property list uchar int vertex_index
end_header
2 0 1 255 188 0
1 0 1 255 188 0
1 0 2 255 188 0
0 0 2 255 188 0
0 0 0 255 188 0
2 0 0 255 188 0
6 0 1 2 3 4 5
";

pub fn binary_stl(stated: u32) -> Vec<u8> {
    let mut file = format!("{:80}", "solid part\n").into_bytes();
    file.extend(stated.to_le_bytes());
    for facet in FACETS {
        file.extend([0; 12]);
        file.extend(facet.as_flattened().iter().flat_map(|it| it.to_le_bytes()));
        file.extend([0; 2]);
    }
    file
}

pub fn binary_ply() -> Vec<u8> {
    let mut file = b"ply\r\nformat binary_big_endian 1.0\r\ncomment TextureFile my map.png\r\n\
        element vertex 3\r\nproperty double x\r\nproperty double y\r\nproperty double z\r\n\
        element face 1\r\nproperty list uchar uint vertex_indices\r\n\
        property list uchar float texcoord\r\nend_header\r\n"
        .to_vec();
    file.extend(FACETS[0].as_flattened().iter().flat_map(|&it| f64::from(it).to_be_bytes()));
    file.push(3);
    file.extend([0_u32, 1, 2].iter().flat_map(|it| it.to_be_bytes()));
    file.push(6);
    file.extend([0_f32, 0., 1., 0., 0., 0.25].iter().flat_map(|it| it.to_be_bytes()));
    file
}

fn geometry(model: &Model) -> &Geometry {
    model.nodes[0].mesh.as_ref().unwrap().primitives[0].geometry()
}

#[test]
fn stl_is_read_as_text_or_binary_whatever_it_begins_with() {
    let padded = [binary_stl(2), vec![0; 120]].concat();
    for file in [TEXT_STL.replace('\n', "\r\n").into_bytes(), binary_stl(2), binary_stl(0), padded]
    {
        let model = load(&[("a.stl", &file)]);
        assert_eq!(
            (facing(&scene_of(&model)), geometry(&model).positions.len()),
            (2.0 * Vec3::Z, 4)
        );
    }
    assert_refused("a.stl", &binary_stl(3), "claims 3 facets, and has room for 2");
    assert_refused("a.stl", TEXT_STL.replace("VERTEX 2 1 0", "VERTEX 2 1").as_bytes(), "facet 2:");
}

#[test]
fn ply_polygons_keep_their_winding_and_their_colours() {
    for (face, side) in [("0 1 2 3 4 5", -3.0), ("5 4 3 2 1 0", 3.0)] {
        let text = TEXT_PLY.replace("0 1 2 3 4 5", face).replace('\n', " \r\n\r\n");
        let model = load(&[("a.ply", text.as_bytes())]);
        assert_eq!(
            (facing(&scene_of(&model)), geometry(&model).triangles().len()),
            (side * Vec3::Y, 4)
        );
        assert!(geometry(&model).colors[0][0].abs_diff_eq(Vec4::new(1.0, 0.5, 0.0, 1.0), 0.005));
    }
    assert_refused("a.ply", TEXT_PLY.replace("4 5", "4 6").as_bytes(), "face 0: it names vertex 6");
    assert_refused("a.ply", TEXT_PLY.replace("0 0 2 ", "0 x 2 ").as_bytes(), "vertex 3:");
    assert_refused(
        "a.ply",
        TEXT_PLY.replace("face 1", "face 2").as_bytes(),
        "face 1: the file ends",
    );
}

#[test]
fn ply_may_have_a_texture_or_no_faces() {
    let model = load(&[("a.ply", &binary_ply()), ("my map.png", &png([1, 2, 3, 255]))]);
    let material = &model.nodes[0].mesh.as_ref().unwrap().primitives[0].material;
    assert!(material.textures.contains_key(&TextureSlot::BaseColor));
    assert_eq!(
        (facing(&scene_of(&model)), geometry(&model).uvs[0][2]),
        (Vec3::Z, Vec2::new(0.0, 0.75))
    );

    let cloud = load(&[("a.ply", TEXT_PLY.replace("face 1", "face 0").as_bytes())]);
    assert_eq!((geometry(&cloud).topology, geometry(&cloud).indices.len()), (Topology::Points, 6));
}
