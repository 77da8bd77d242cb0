//! Placement by part of the body.

use std::f32::consts::{FRAC_PI_2, TAU};

use drapery_geom::Aabb;
use drapery_pattern::{Facing, Panel, Part};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use crate::body::Body;

/// The room between the body and a panel, in metres.
const STANDOFF: f32 = 0.025;

/// The map from a panel's plane to its place beside a part of the body.
#[derive(Clone, Copy)]
pub(super) struct Hanger {
    /// The point of the panel that goes level with `top`, which is on the part's axis.
    pub hook: Vec2,
    pub top: Vec3,
    pub up: Vec3,
    pub radius: f32,
    /// The hook's angle round the axis from the front, toward the wearer's left.
    pub turn: f32,
    pub is_curled: bool,
}

impl Hanger {
    pub fn new(panel: &Panel, part: Part, facing: Facing, body: &Body) -> Self {
        let (marks, relief, sizes) = (&body.landmarks, &body.relief, body.measurements());
        let bounds = Aabb::from_points(panel.outline().map(|at| at.extend(0.0)));
        let (low, high) = (bounds.min().xy(), bounds.max().xy());
        let mut hook = Vec2::new(low.x.midpoint(high.x), high.y);
        // The middle of the trunk, and its half depth, over the panel's height.
        let on_trunk = |level: f32, half_width: f32| {
            let rows = relief.index(level - (high.y - low.y)).max(relief.index(marks.ankle))
                ..=relief.index(level);
            let columns = -relief.index(half_width)..=relief.index(half_width);
            let pixels = rows.flat_map(|y| columns.clone().map(move |x| IVec2::new(x, y)));
            let [back, front] = relief.depths(pixels).unwrap_or_default();
            (Vec3::new(0.0, level, back.midpoint(front)), Vec3::Y, (front - back) / 2.0)
        };
        let (mut top, up, mut radius) = match part {
            Part::Neck => on_trunk(marks.neck.y, marks.neck.x),
            Part::Chest => on_trunk(marks.armpit.y, marks.armpit.x),
            Part::Waist | Part::Leg(_) => on_trunk(marks.waist, marks.armpit.x),
            Part::Arm(side) => {
                (marks.arm(side).root, -marks.arm(side).direction, 1.2 * sizes.upper_arm / TAU)
            }
            _ => on_trunk(marks.neck_base.y, marks.armpit.x),
        };
        let mut turn = if facing == Facing::Back { TAU / 2.0 } else { 0.0 };
        match (part, facing, panel.side) {
            (Part::Arm(side), Facing::Around, _) => turn = side.sign() * FRAC_PI_2,
            (Part::Leg(side), Facing::Around, _) => {
                (top, radius) = (marks.leg(relief, side, 0.0).with_y(top.y), 0.0);
                turn = side.sign() * FRAC_PI_2;
            }
            (Part::Leg(side), ..) => {
                // The hem must close round the leg, wherever that leaves the crotch.
                let hem = panel.outline().filter(|at| at.y < low.y + 0.1 * (high.y - low.y));
                hook.x =
                    Aabb::from_points(hem.map(|at| at.extend(0.0))).center().unwrap_or_default().x;
                top.x = marks.leg(relief, side, top.y - (high.y - low.y)).x;
            }
            (Part::Arm(_), ..) | (_, Facing::Around, _) | (.., None) => {}
            (.., Some(side)) => top.x = side.sign() * (high.x - low.x + STANDOFF) / 2.0,
        }
        let is_curled = facing == Facing::Around;
        let radius =
            (radius + STANDOFF).max(if is_curled { 1.05 * (high.x - low.x) / TAU } else { 0.0 });
        Self { hook, top, up, radius, turn, is_curled }
    }

    pub fn place(&self, point: Vec2) -> Vec3 {
        let (Vec2 { x, y }, left) = (point - self.hook, self.up.cross(Vec3::Z).normalize());
        let (curl, straight) = if self.is_curled { (x / self.radius, 0.0) } else { (0.0, x) };
        let (sin, cos) = (self.turn + curl).sin_cos();
        let outward = sin * left + cos * left.cross(self.up);
        self.top + y * self.up + self.radius * outward + straight * self.up.cross(outward)
    }
}
