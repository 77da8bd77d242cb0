//! An upholstered armchair and a bed, made of padded blocks.

use std::sync::Arc;

use drapery_cloth::Fabric;
use drapery_geom::smooth_normals;
use drapery_scene::{Geometry, Material, Mesh, Model, ModelData, Node, Primitive};
use glam::{Affine3A, Quat, Vec2, Vec3, vec3};

use super::shapes::Shapes;
use super::{finish, model_of};
use crate::{Color, Look};

/// The steps from the middle of a face to where its edge begins to turn, and on to halfway round.
const FLAT_STEPS: i32 = 3;
const ROUND_STEPS: i32 = 3;

/// Rounded boxes whose texture coordinates are in metres.
#[derive(Default)]
struct Padding {
    positions: Vec<Vec3>,
    uvs: Vec<Vec2>,
    triangles: Vec<[u32; 3]>,
}

impl Padding {
    /// A box whose edges have this `radius`, and whose faces swell by `crown`.
    fn block(&mut self, size: Vec3, (radius, crown): (f32, Vec3), place: Affine3A) {
        let (inner, last) = (size / 2.0 - radius, FLAT_STEPS + ROUND_STEPS);
        for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let across = if normal.y == 0.0 { Vec3::Y.cross(normal) } else { Vec3::X };
            let (up, side) = (normal.cross(across), 2 * last as u32 + 1);
            for (row, column) in
                (-last..=last).flat_map(|row| (-last..=last).map(move |it| (row, it)))
            {
                let steps = last as f32 * normal + column as f32 * across + row as f32 * up;
                let flat =
                    steps.clamp(Vec3::splat(-FLAT_STEPS as f32), Vec3::splat(FLAT_STEPS as f32));
                let point = inner * flat / FLAT_STEPS as f32 + radius * (steps - flat).normalize();
                let share = 2.0 * point / size;
                let fullness = 1.0 - share * share;
                let swell = share
                    * vec3(
                        fullness.y * fullness.z,
                        fullness.z * fullness.x,
                        fullness.x * fullness.y,
                    );
                let a = self.positions.len() as u32;
                self.positions.push(place.transform_point3(point + crown * swell));
                self.uvs.push(Vec2::new(point.dot(across), -point.dot(up)));
                if row < last && column < last {
                    self.triangles.extend([[a, a + 1, a + side + 1], [a, a + side + 1, a + side]]);
                }
            }
        }
    }

    fn covered_in(self, fabric: Fabric, color: u32) -> (Geometry, Material) {
        let normals = smooth_normals(&self.positions, &self.triangles);
        let geometry =
            Geometry::from_triangles(self.positions, self.triangles).with_normals(normals);
        (geometry.with_uvs(self.uvs), Look::dyed(Color::hex(color)).woven(fabric, Vec2::ONE))
    }
}

fn at(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(vec3(x, y, z))
}

/// Four tapered legs up to `corner` and its mirror images.
fn legs(corner: Vec3) -> (Geometry, Material) {
    let mut wood = Shapes::default();
    for (x, z) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
        let top = corner * vec3(x, 1.0, z);
        wood.limb((top.with_y(0.014) + 0.025 * vec3(x, 0.0, z), 0.014), (top, 0.026), 16);
    }
    (wood.geometry(), finish("oak", Color::hex(0x8a5a32), 0.5))
}

fn piece(name: &'static str, parts: Vec<(Geometry, Material)>) -> Model {
    let parts = parts.into_iter().map(|(geometry, material)| {
        Primitive::new(geometry).expect("furniture is finite").with_material(material)
    });
    let (mut data, mut node) = (ModelData::default(), Node::default());
    (node.name, node.mesh) = (name.to_owned(), Some(Arc::new(Mesh::new(parts))));
    data.nodes.push(node);
    model_of(name, data)
}

/// An armchair that faces +Z. It is 1 m wide and 0.9 m high, with its seat at 0.46 m.
pub fn armchair() -> Model {
    let mut padding = Padding::default();
    padding.block(vec3(0.9, 0.16, 0.78), (0.025, Vec3::ZERO), at(0.0, 0.24, 0.0));
    padding.block(vec3(0.71, 0.14, 0.68), (0.045, vec3(0.0, 0.018, 0.008)), at(0.0, 0.38, 0.075));
    for side in [-1.0, 1.0] {
        padding.block(
            vec3(0.15, 0.48, 0.82),
            (0.06, vec3(0.008, 0.0, 0.0)),
            at(0.425 * side, 0.395, 0.0),
        );
    }
    let lean = Affine3A::from_quat(Quat::from_rotation_x(-0.17));
    padding.block(
        vec3(0.86, 0.72, 0.18),
        (0.075, vec3(0.0, 0.01, 0.02)),
        at(0.0, 0.53, -0.34) * lean,
    );
    piece(
        "armchair",
        vec![padding.covered_in(Fabric::WOOL, 0x8f9797), legs(vec3(0.41, 0.17, 0.32))],
    )
}

/// A double bed with its head toward -Z. The mattress is 1.5 m by 2 m, and its top is at 0.55 m.
pub fn bed() -> Model {
    let (mut frame, mut mattress) = (Padding::default(), Padding::default());
    frame.block(vec3(1.52, 0.18, 2.02), (0.025, Vec3::ZERO), at(0.0, 0.23, 0.0));
    frame.block(vec3(1.66, 1.02, 0.1), (0.04, vec3(0.0, 0.0, 0.015)), at(0.0, 0.65, -1.05));
    mattress.block(vec3(1.5, 0.24, 2.0), (0.06, vec3(0.0, 0.006, 0.0)), at(0.0, 0.43, 0.0));
    let (frame, mattress) =
        (frame.covered_in(Fabric::WOOL, 0x6f6a66), mattress.covered_in(Fabric::COTTON, 0xf4f1ea));
    piece("bed", vec![frame, mattress, legs(vec3(0.68, 0.15, 0.93))])
}
