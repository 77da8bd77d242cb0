//! A round walnut table on a turned pedestal, with three scrolled feet.

use std::f32::consts::TAU;
use std::sync::Arc;

use drapery_scene::{Mesh, Model, ModelData, Node, Primitive};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::shapes::{Shapes, rounded};
use super::{finish, model_of};
use crate::Color;

/// Radius and height in millimetres, from the middle of the underside round to that of the top.
#[rustfmt::skip]
const TOP: [[f32; 2]; 17] = [
    [0., 676.], [400., 676.], [404., 676.], [408., 680.], [408., 706.], [412., 710.], [470., 710.],
    [480., 711.], [492., 716.], [498., 723.], [500., 729.], [498., 735.], [493., 739.],
    [486., 740.], [480., 740.], [250., 740.], [0., 740.],
];

/// Likewise, before its corners are rounded.
#[rustfmt::skip]
const COLUMN: [[f32; 2]; 29] = [
    [0., 118.], [14., 120.], [20., 138.], [8., 146.], [58., 160.], [62., 166.], [56., 174.],
    [56., 262.], [70., 268.], [70., 282.], [44., 288.], [32., 306.], [50., 322.], [84., 362.],
    [80., 420.], [44., 484.], [28., 560.], [28., 578.], [50., 584.], [50., 598.], [30., 604.],
    [34., 630.], [60., 650.], [64., 656.], [120., 658.], [124., 662.], [124., 678.], [120., 680.],
    [0., 680.],
];

/// A foot's spine as radius and height, and its half depth, in millimetres.
#[rustfmt::skip]
const FOOT: [[f32; 3]; 9] = [
    [20., 208., 40.], [70., 222., 40.], [140., 226., 33.], [205., 168., 26.], [232., 84., 21.],
    [280., 26., 17.], [335., 15., 15.], [362., 16., 16.], [378., 17., 13.],
];

/// A round pedestal table, 1 m across and 0.74 m high, standing on the origin.
pub fn table() -> Model {
    let metres = |profile: &[[f32; 2]]| -> Vec<Vec2> {
        profile.iter().map(|&[radius, y]| vec2(radius, y) / 1e3).collect()
    };
    let (mut wood, mut brass) = (Shapes::default(), Shapes::default());
    wood.lathe(&metres(&TOP), 72, Affine3A::IDENTITY);
    wood.lathe(&rounded(&metres(&COLUMN)), 24, Affine3A::IDENTITY);
    for foot in 0..3 {
        let turn = Quat::from_rotation_y(TAU * (foot as f32 / 3.0 + 0.25));
        add_foot(&mut wood, turn);
        let toe = |radius: f32| (turn * vec3(radius, 0.019, 0.0), 0.019);
        brass.limb(toe(0.352), toe(0.376), 16);
    }

    let mut walnut = finish("walnut", Color::hex(0x4f2c18), 0.42);
    (walnut.clearcoat, walnut.clearcoat_roughness) = (0.6, 0.18);
    let mut polished = finish("brass", Color::hex(0xdcb567), 0.28);
    polished.metallic = 1.0;
    let parts = [(wood, walnut), (brass, polished)].map(|(shapes, material)| {
        Primitive::new(shapes.geometry()).expect("the table is finite").with_material(material)
    });
    let mut node = Node::default();
    (node.name, node.mesh) = ("table".to_owned(), Some(Arc::new(Mesh::new(parts))));
    let mut data = ModelData::default();
    data.nodes.push(node);
    model_of("table", data)
}

/// Sweeps an oval along the spine, and closes its far end.
fn add_foot(wood: &mut Shapes, turn: Quat) {
    let spine = rounded(&FOOT.map(|point| Vec3::from(point) / 1e3));
    let last = spine.len() - 1;
    wood.loft(spine.len(), 12, |ring, direction| {
        let along = (spine[(ring + 1).min(last)] - spine[ring.saturating_sub(1)]).xy().normalize();
        let depth = if ring == last { 0.0 } else { spine[ring].z };
        let across = (0.011 + 0.3 * depth).min(depth) * direction.x;
        turn * (spine[ring].xy() - along.perp() * depth * direction.y).extend(across)
    });
}
