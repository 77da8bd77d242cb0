//! A shop's mannequin: one smooth skin over a skeleton that walks on the spot.

mod sculpture;

use drapery_scene::{Geometry, Influences, Model, NodeProperty};
use fast_surface_nets::ndshape::{RuntimeShape, Shape};
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use glam::{Quat, UVec3, Vec3, vec3};

use self::sculpture::{ANKLE, HIP, SHOULDER, WRIST};
use super::finish;
use super::skeleton::Skeleton;
use crate::Color;

/// The grid on which its surface is found: the width of a cell, and the cells on each axis.
const CELL: f32 = 0.0095;
const CELLS: UVec3 = UVec3::new(153, 186, 39);
const PELVIS: Vec3 = vec3(0.0, 0.95, 0.0);
/// The elbow's place between the shoulder and the wrist, and the knee's between the hip and the ankle.
const ELBOW: f32 = 0.54;
const KNEE: f32 = 0.51;

/// The bones of the spine, or of an arm or a leg, from the hips outward.
type Chain = [usize; 3];

/// A mannequin 1.72 m tall that faces +Z in an A-pose, with a clip named `Walk`.
///
/// Its skinned mesh is `mannequin`. Its joints are `hips`, `chest`, `head`, and for `left` and
/// `right` the `_arm`, `_forearm`, `_hand`, `_thigh`, `_shin` and `_foot`.
pub fn mannequin() -> Model {
    let mut skeleton = Skeleton::default();
    let spine = spine(&mut skeleton);
    let limbs = [("left", 1.0), ("right", -1.0)].map(|(name, side)| {
        [arm(&mut skeleton, name, side, spine[1]), leg(&mut skeleton, name, side, spine[0])]
    });
    let (mut geometry, mut influences) = (surface(), [Influences::default()]);
    for &point in &geometry.positions {
        Influences::push(&mut influences, weights(point, spine, limbs));
    }
    geometry.influences = influences.into();
    skeleton.finish("mannequin", geometry, finish("plaster", Color::hex(0xd9d2c7), 0.45))
}

/// Surface nets (Gibson 1998), with each vertex then moved onto the true surface.
fn surface() -> Geometry {
    let shape = RuntimeShape::<u32, 3>::new(CELLS.into());
    let corner = vec3(-0.5 * (CELLS.x - 1) as f32 * CELL, -1.5 * CELL, -0.165);
    // Far from the surface only the sign matters, so most of a row's samples need not be taken.
    let mut last: f32 = 0.0;
    let sample = |index| {
        let cell = UVec3::from(shape.delinearize(index));
        let is_far = cell.x > 0 && last > 4.0 * CELL;
        last = if is_far {
            last - 2.0 * CELL
        } else {
            sculpture::distance(corner + CELL * cell.as_vec3())
        };
        last
    };
    let (samples, mut net) =
        (Vec::from_iter((0..shape.size()).map(sample)), SurfaceNetsBuffer::default());
    surface_nets(&samples, &shape, [0; 3], (CELLS - 1).into(), &mut net);

    let gradient = |at: Vec3| {
        let slope = |axis: Vec3| {
            (sculpture::distance(at + 0.002 * axis) - sculpture::distance(at - 0.002 * axis))
                / 0.004
        };
        Vec3::from(Vec3::AXES.map(slope))
    };
    let settle = |at: Vec3| {
        at - (sculpture::distance(at) * gradient(at) / gradient(at).length_squared())
            .clamp_length_max(0.3 * CELL)
    };
    let positions: Vec<Vec3> =
        net.positions.iter().map(|&at| settle(corner + CELL * Vec3::from(at))).collect();
    let normals = positions.iter().map(|&at| gradient(at).normalize()).collect();
    Geometry::from_triangles(positions, net.indices.as_chunks().0.to_vec()).with_normals(normals)
}

fn spine(skeleton: &mut Skeleton) -> Chain {
    let sway = |t: f32, twist: f32, tilt: f32| {
        Quat::from_rotation_y(twist * t.sin()) * Quat::from_rotation_z(tilt * t.cos())
    };
    let hips = skeleton.bone("hips", None, PELVIS, |t| sway(t, -0.08, -0.03));
    let bob =
        |t: f32| (PELVIS + vec3(-0.012 * t.cos(), 0.014 * (2.0 * t).cos() - 0.014, 0.0)).to_array();
    skeleton.animate(hips, NodeProperty::Translation, bob);
    let chest = skeleton.bone("chest", Some(hips), vec3(0.0, 1.12, 0.0), |t| sway(t, 0.15, 0.04));
    [
        hips,
        chest,
        skeleton.bone("head", Some(chest), vec3(0.0, 1.5, -0.01), |t| sway(t, -0.07, -0.01)),
    ]
}

fn arm(skeleton: &mut Skeleton, name: &str, side: f32, chest: usize) -> Chain {
    let at = |share: f32| SHOULDER.lerp(WRIST, share) * vec3(side, 1.0, 1.0);
    let swing = |t: f32| {
        Quat::from_rotation_x(0.24 * side * t.sin() + 0.03) * Quat::from_rotation_z(-0.42 * side)
    };
    let arm = skeleton.bone(&format!("{name}_arm"), Some(chest), at(0.0), swing);
    let hinge = Vec3::Z.cross(at(1.0) - at(0.0)).normalize();
    let bend = |t: f32| Quat::from_axis_angle(hinge, 0.14 * side * (t - 0.4).sin() - 0.3);
    let forearm = skeleton.bone(&format!("{name}_forearm"), Some(arm), at(ELBOW), bend);
    let droop = |_| Quat::from_rotation_z(-0.12 * side);
    [arm, forearm, skeleton.bone(&format!("{name}_hand"), Some(forearm), at(1.0), droop)]
}

fn leg(skeleton: &mut Skeleton, name: &str, side: f32, hips: usize) -> Chain {
    let at = |share: f32| HIP.lerp(ANKLE, share) * vec3(side, 1.0, 1.0);
    let swing = |t: f32| -0.3 * side * t.sin() - 0.09;
    let bend = |t: f32| 0.08 + 0.8 * (side * (t + 0.5).cos()).max(0.0).powi(2);
    let stride = |t: f32| {
        Quat::from_rotation_x(swing(t)) * Quat::from_rotation_z(0.03 * t.cos() - 0.015 * side)
    };
    let thigh = skeleton.bone(&format!("{name}_thigh"), Some(hips), at(0.0), stride);
    let shin = skeleton
        .bone(&format!("{name}_shin"), Some(thigh), at(KNEE), |t| Quat::from_rotation_x(bend(t)));
    // The sole stays near level.
    let flex = |t: f32| Quat::from_rotation_x(-0.55 * (swing(t) + bend(t)));
    [thigh, shin, skeleton.bone(&format!("{name}_foot"), Some(shin), at(1.0), flex)]
}

/// The bones that move a point of the skin. `limbs` has the left arm and leg, then the right.
fn weights(point: Vec3, spine: Chain, limbs: [[Chain; 2]; 2]) -> Vec<(usize, f32)> {
    let mirrored = point.with_x(point.x.abs());
    let along = |from: Vec3, to: Vec3| (mirrored - from).dot(to - from) / from.distance_squared(to);
    let share_out =
        |[first, second, third]: Chain, total: f32, [past_first, past_second]: [f32; 2]| {
            [
                (first, total * (1.0 - past_first)),
                (second, total * (past_first - past_second)),
                (third, total * past_second),
            ]
        };
    let (on_arm, on_leg) = (along(SHOULDER, WRIST), along(HIP, ANKLE));
    let arm = ramp(
        sculpture::trunk(mirrored).min(sculpture::leg(mirrored)) - sculpture::arm(mirrored),
        0.0,
        0.035,
    ) * ramp(on_arm, 0.02, 0.12);
    let legs = (1.0 - arm) * ramp(on_leg, 0.03, 0.11);
    // Above the crotch, the middle of the body follows both legs.
    let left = ramp(point.x, 0.0, 0.001 + 0.05 * ramp(point.y, 0.86, 0.05));

    let mut weights = Vec::from(share_out(
        spine,
        1.0 - arm - legs,
        [ramp(point.y, 1.1, 0.12), ramp(point.y, 1.5, 0.04)],
    ));
    weights.extend(share_out(
        limbs[usize::from(point.x < 0.0)][0],
        arm,
        [ramp(on_arm, ELBOW, 0.08), ramp(on_arm, 1.0, 0.04)],
    ));
    for ([_, leg], share) in limbs.into_iter().zip([left, 1.0 - left]) {
        weights.extend(share_out(
            leg,
            legs * share,
            [ramp(on_leg, KNEE, 0.06), ramp(on_leg, 0.99, 0.03)],
        ));
    }
    weights.retain(|weight| weight.1 > 0.0);
    weights
}

/// Rises smoothly from 0 to 1, within `reach` of `middle`.
fn ramp(value: f32, middle: f32, reach: f32) -> f32 {
    let share = (0.5 + 0.5 * (value - middle) / reach).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
