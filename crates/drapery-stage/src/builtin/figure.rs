//! An artist's wooden mannequin that walks on the spot.

use drapery_scene::{Influences, Model, NodeProperty};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec4, vec3};

use super::finish;
use super::shapes::{Shapes, rounded};
use super::skeleton::Skeleton;
use crate::Color;

const HIPS: Vec3 = vec3(0.0, 0.95, 0.0);

/// Radius and height in millimetres, before their corners are rounded.
const PELVIS: [[f32; 2]; 5] = [[0., 850.], [150., 855.], [175., 950.], [120., 1050.], [0., 1060.]];
const CHEST: [[f32; 2]; 7] = [
    [0., 1030.],
    [115., 1035.],
    [135., 1180.],
    [180., 1340.],
    [165., 1430.],
    [50., 1455.],
    [0., 1456.],
];
const HEAD: [[f32; 2]; 6] =
    [[0., 1510.], [55., 1515.], [92., 1610.], [88., 1710.], [40., 1745.], [0., 1746.]];

/// The model as it is put together, one bone at a time.
#[derive(Default)]
struct Figure {
    skeleton: Skeleton,
    shapes: Shapes,
    /// Each vertex's bone.
    bones: Vec<[u16; 4]>,
}

/// A mannequin 1.75 m tall that faces +Z, with a clip named `Walk`.
///
/// Its skinned mesh is `figure`. Its joints are `hips`, `chest`, `head`, and for `left` and `right`
/// the `_arm`, `_forearm`, `_thigh` and `_shin`.
pub fn figure() -> Model {
    let mut body = Figure::default();
    body.trunk(&PELVIS, 0.68);
    let hips = body.bone("hips", None, HIPS, |t| Quat::from_rotation_y(-0.07 * t.sin()));
    let bob = |t: f32| (HIPS + Vec3::Y * 0.016 * ((2.0 * t).cos() - 1.0)).to_array();
    body.skeleton.animate(hips, NodeProperty::Translation, bob);
    body.trunk(&CHEST, 0.62);
    body.shapes.limb((vec3(0.0, 1.43, 0.0), 0.045), (vec3(0.0, 1.54, 0.0), 0.04), 12);
    let twist = |t: f32| Quat::from_rotation_y(0.17 * t.sin());
    let chest = body.bone("chest", Some(hips), vec3(0.0, 1.05, 0.0), twist);
    body.trunk(&HEAD, 1.1);
    body.bone("head", Some(chest), vec3(0.0, 1.52, 0.0), |t| Quat::from_rotation_y(-0.1 * t.sin()));
    for (name, side) in [("left", 1.0), ("right", -1.0)] {
        body.arm(name, side, chest);
        body.leg(name, side, hips);
    }
    body.finish()
}

impl Figure {
    fn trunk(&mut self, profile: &[[f32; 2]], depth: f32) {
        let profile: Vec<Vec2> = profile.iter().map(|&point| Vec2::from(point) / 1e3).collect();
        self.shapes.lathe(&rounded(&profile), 20, Affine3A::from_scale(vec3(1.0, 1.0, depth)));
    }

    fn arm(&mut self, name: &str, side: f32, chest: usize) {
        let at = |x: f32, y: f32| vec3(side * x, y, 0.0);
        let (shoulder, elbow, wrist) = (at(0.185, 1.375), at(0.22, 1.11), at(0.225, 0.88));
        self.shapes.limb((shoulder, 0.052), (elbow, 0.036), 12);
        let swing = |t: f32| Quat::from_rotation_x(0.25 * side * t.sin() - 0.1);
        let arm = self.bone(&format!("{name}_arm"), Some(chest), shoulder, swing);
        self.shapes.limb((elbow, 0.04), (wrist, 0.025), 12);
        self.shapes.limb((at(0.225, 0.84), 0.033), (at(0.22, 0.78), 0.024), 12);
        let bend = |t: f32| Quat::from_rotation_x(0.2 * side * t.sin() - 0.5);
        self.bone(&format!("{name}_forearm"), Some(arm), elbow, bend);
    }

    fn leg(&mut self, name: &str, side: f32, hips: usize) {
        let at = |y: f32, z: f32| vec3(side * 0.085, y, z);
        let (hip, knee, ankle) = (at(0.88, 0.0), at(0.49, 0.0), at(0.09, 0.0));
        self.shapes.limb((hip, 0.076), (knee, 0.05), 12);
        let swing = |t: f32| Quat::from_rotation_x(-0.36 * side * t.sin() - 0.1);
        let thigh = self.bone(&format!("{name}_thigh"), Some(hips), hip, swing);
        self.shapes.limb((knee, 0.055), (ankle, 0.032), 12);
        self.shapes.limb((at(0.042, -0.01), 0.042), (at(0.03, 0.13), 0.03), 12);
        let bend =
            |t: f32| Quat::from_rotation_x(0.12 + 0.8 * (side * (t + 0.5).cos()).max(0.0).powi(2));
        self.bone(&format!("{name}_shin"), Some(thigh), knee, bend);
    }

    /// Adds a joint that carries the shapes made since the last, and turns with the stride's phase.
    fn bone(
        &mut self,
        name: &str,
        parent: Option<usize>,
        pivot: Vec3,
        turn: impl Fn(f32) -> Quat,
    ) -> usize {
        let index = self.skeleton.bone(name, parent, pivot, turn);
        self.bones.resize(self.shapes.positions.len(), [index as u16, 0, 0, 0]);
        index
    }

    fn finish(self) -> Model {
        let Self { skeleton, shapes, bones } = self;
        let mut geometry = shapes.geometry();
        geometry.influences.push(Influences { weights: vec![Vec4::X; bones.len()], joints: bones });
        skeleton.finish("figure", geometry, finish("beech", Color::hex(0xd2a873), 0.5))
    }
}
