//! The places that a tailor measures from, found in a body's silhouette.
//!
//! Each is looked for only within the range of heights where people have it.

use std::ops::RangeInclusive;

use drapery_pattern::Side;
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::Relief;

// Shares of the body's height.
const ANKLE: f32 = 0.07;
const CROTCH: RangeInclusive<f32> = 0.3..=0.53;
const WAIST: RangeInclusive<f32> = 0.6..=0.655;
const ARMPIT: RangeInclusive<f32> = 0.62..=0.86;
const NECK: RangeInclusive<f32> = 0.83..=0.9;
/// The silhouette widens by this much within three rows, where an arm joins the trunk.
const ARM_JOINS: f32 = 0.018;
/// Two layers of cloth need this much room between the legs.
const LEG_ROOM: f32 = 0.005;
/// The wrist's place between the shoulder and the fingertips.
const WRIST: f32 = 0.75;

/// A body's measurements, in metres. Girths are as a tape reads them, and levels are from the soles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measurements {
    /// From the soles to the crown.
    pub height: f32,
    /// Round the neck.
    pub neck: f32,
    /// Round the fullest part of the chest.
    pub chest: f32,
    /// Round the waist.
    pub waist: f32,
    /// Round the fullest part of the hips.
    pub hips: f32,
    /// Round the fullest part of an upper arm.
    pub upper_arm: f32,
    /// Round the top of a thigh.
    pub thigh: f32,
    /// Round the fullest part of a calf.
    pub calf: f32,
    /// From the tip of one shoulder to that of the other.
    pub shoulders: f32,
    /// From the tip of a shoulder to the wrist.
    pub arm: f32,
    /// Where the neck meets the shoulders.
    pub neck_level: f32,
    /// The tips of the shoulders.
    pub shoulder_level: f32,
    /// Where the arms part from the trunk.
    pub armpit_level: f32,
    /// The narrowest part of the trunk.
    pub waist_level: f32,
    /// The fullest part of the hips.
    pub hip_level: f32,
    /// The highest place where cloth can pass between the legs.
    pub crotch_level: f32,
    /// Just above the feet.
    pub ankle_level: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Landmarks {
    pub height: f32,
    pub ankle: f32,
    pub crotch: f32,
    pub waist: f32,
    /// On the left. The right is taken to be its mirror image.
    pub armpit: Vec2,
    pub shoulder_tip: Vec2,
    pub neck_base: Vec2,
    /// The side of the neck, where it is narrowest.
    pub neck: Vec2,
    /// The left, then the right.
    arms: [Limb; 2],
    /// For each row, how far the trunk and legs reach from the middle.
    trunk: Vec<f32>,
}

/// The centre line of an arm or a leg.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limb {
    pub root: Vec3,
    pub direction: Vec3,
    pub length: f32,
}

impl Landmarks {
    pub fn find(relief: &Relief, height: f32) -> Option<Self> {
        let rows = |shares: RangeInclusive<f32>| {
            relief.index(shares.start() * height)..=relief.index(shares.end() * height)
        };
        let trunk: Vec<f32> =
            (0..=relief.reach.y + 3).map(|row| trunk_reach(relief, row, height)).collect();
        let side = |row: i32| Vec2::new(trunk[row as usize], relief.metres(row));
        let has_room = |&row: &i32| {
            let columns =
                Vec::from_iter(-relief.index(0.02 * height)..=relief.index(0.02 * height));
            let is_clear = |columns: &[i32]| {
                columns.iter().all(|&x| relief.span(IVec2::new(x, row)).is_none())
            };
            columns.windows(relief.index(LEG_ROOM * height) as usize).any(is_clear)
        };
        let crotch = rows(CROTCH)
            .take_while(|row| has_room(row) || *row < relief.index(0.4 * height))
            .filter(has_room)
            .last();
        let widens = |&row: &i32| side(row + 3).x - side(row).x > ARM_JOINS * height;
        let armpit = side(rows(ARMPIT).find(widens)?);
        let girth = |row: &i32| relief.girth(Vec2::Y * side(*row).y, Vec2::X, side(*row).x);
        let waist = rows(WAIST)
            .filter(|&row| side(row).y <= armpit.y)
            .min_by(|a, b| girth(a).total_cmp(&girth(b)))?;
        let neck = rows(NECK).map(side).min_by(|a, b| a.x.total_cmp(&b.x))?;
        let top_at = |x: f32| {
            let is_body = |&row: &i32| relief.span(IVec2::new(relief.index(x), row)).is_some();
            Some(Vec2::new(x, relief.metres((0..=relief.index(neck.y)).rev().find(is_body)?)))
        };
        let [left, right] = Side::BOTH.map(|side| arm(relief, &trunk, armpit, side));
        let landmarks = Self {
            height,
            ankle: ANKLE * height,
            crotch: crotch.map_or(0.45 * height, |row| relief.metres(row)),
            waist: relief.metres(waist),
            shoulder_tip: top_at(armpit.x + 0.005 * height)?,
            neck_base: top_at(neck.x + 0.013 * height)?,
            arms: [left?, right?],
            armpit,
            neck,
            trunk,
        };
        (0.0 < neck.x && neck.x < armpit.x).then_some(landmarks)
    }

    pub fn arm(&self, side: Side) -> Limb {
        self.arms[usize::from(side == Side::Right)]
    }

    /// How far the trunk and legs reach from the middle, at a level below the armpits.
    pub fn reach(&self, relief: &Relief, level: f32) -> f32 {
        self.trunk[relief.index(level.clamp(0.0, self.armpit.y)) as usize]
    }

    /// The middle of a leg at some level.
    pub fn leg(&self, relief: &Relief, side: Side, level: f32) -> Vec3 {
        let level = level.clamp(self.ankle, self.crotch);
        let pixels = (1..=relief.index(self.reach(relief, level)))
            .map(|x| IVec2::new(x * side.sign() as i32, relief.index(level)));
        middle(relief, pixels).unwrap_or(level * Vec3::Y)
    }

    /// Whether a point of the silhouette is on an arm, past the shoulder.
    pub fn is_arm(&self, relief: &Relief, at: Vec2) -> bool {
        let arm = self.arm(Side::of(at.x));
        let (way, offset) = (arm.direction.xy(), at - arm.root.xy());
        at.x.abs() > self.reach(relief, at.y) + 0.01 * self.height
            && offset.dot(way) > 0.02 * self.height
            && offset.perp_dot(way).abs() < 0.08 * self.height
    }

    /// The body as a dress form is: with stumps for arms, and legs that have no feet.
    pub fn form(&self, relief: &Relief) -> Relief {
        relief.mapped(|pixel| {
            let is_arm = self.is_arm(relief, pixel.as_vec2() * relief.pixel);
            relief.span(pixel.with_y(pixel.y.max(relief.index(self.ankle)))).filter(|_| !is_arm)
        })
    }

    pub fn measure(&self, relief: &Relief) -> Measurements {
        let Self { height, ankle, crotch, waist, armpit, neck, .. } = *self;
        let fullest = |from: f32, to: f32, girth: &dyn Fn(f32) -> f32| {
            let places = (relief.index(from)..=relief.index(to).max(relief.index(from)))
                .map(|it| relief.metres(it));
            places.map(|at| (girth(at), at)).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
        };
        let round_trunk =
            |level: f32| relief.girth(level * Vec2::Y, Vec2::X, self.reach(relief, level));
        let round_leg = |level: f32| {
            let half = self.reach(relief, level) / 2.0;
            relief.girth(Vec2::new(half, level), Vec2::X, half)
        };
        let Limb { root, direction, length } = self.arm(Side::Left);
        let round_arm = |along: f32| {
            relief.girth((root + along * direction).xy(), direction.xy().perp(), 0.042 * height)
        };
        let (hips, hip_level) = fullest(crotch, waist - 0.05 * height, &round_trunk);
        Measurements {
            height,
            neck: relief.girth(neck.y * Vec2::Y, Vec2::X, neck.x),
            chest: fullest(waist.midpoint(armpit.y), armpit.y, &round_trunk).0,
            waist: round_trunk(waist),
            hips,
            upper_arm: fullest(0.22 * length, 0.4 * length, &round_arm).0,
            thigh: round_leg(crotch - 0.01 * height),
            calf: fullest(ankle, 0.27 * height, &round_leg).0,
            shoulders: 2.0 * self.shoulder_tip.x,
            arm: WRIST * length,
            neck_level: self.neck_base.y,
            shoulder_level: self.shoulder_tip.y,
            armpit_level: armpit.y,
            waist_level: waist,
            hip_level,
            crotch_level: crotch,
            ankle_level: ankle,
        }
    }

    pub fn place_of(&self, point: Vec3) -> &'static str {
        let side = Side::of(point.x);
        let (Limb { root, direction, .. }, step) = (self.arm(side), 0.04 * self.height);
        let is_on_arm = point.x.abs() > self.armpit.x + 0.3 * step
            && (point - root).reject_from(direction).length() < 2.0 * step;
        let pick = |left, right| if side == Side::Left { left } else { right };
        match point.y {
            _ if is_on_arm => pick("left arm", "right arm"),
            y if y > self.neck.y + 0.5 * step => "head",
            y if y > self.shoulder_tip.y - step && point.x.abs() < self.neck_base.x => "neck",
            y if y > self.armpit.y => pick("left shoulder", "right shoulder"),
            y if y > self.waist + step => "chest",
            y if y > self.waist - step => "waist",
            y if y > self.crotch - 0.5 * step => "hips",
            y if y > 0.29 * self.height => "thighs",
            y if y > self.ankle => "shins",
            _ => "feet",
        }
    }
}

/// How far the runs that come near the middle reach from it. Hands hang farther out than that.
fn trunk_reach(relief: &Relief, row: i32, height: f32) -> f32 {
    let near = relief.index(if relief.metres(row) < 0.33 * height { 0.2 } else { 0.05 } * height);
    let runs = relief.runs(row).into_iter().filter(|run| run.start <= near && run.end > -near);
    relief.metres(runs.map(|run| (run.end - 1).max(-run.start)).max().unwrap_or(0))
}

/// The centre of the volume behind some pixels.
fn middle(relief: &Relief, pixels: impl Iterator<Item = IVec2>) -> Option<Vec3> {
    let (mut sum, mut volume) = (Vec3::ZERO, 0.0);
    for (pixel, [back, front]) in pixels.filter_map(|pixel| Some((pixel, relief.span(pixel)?))) {
        sum += (front - back) * (pixel.as_vec2() * relief.pixel).extend(back.midpoint(front));
        volume += front - back;
    }
    (volume > 0.0).then(|| sum / volume)
}

/// The line through the middles of the upper arm and of the forearm.
fn arm(relief: &Relief, trunk: &[f32], armpit: Vec2, side: Side) -> Option<Limb> {
    let outside_trunk = |row: i32| {
        let reach = if relief.metres(row) > armpit.y { armpit.x } else { trunk[row as usize] };
        (relief.index(reach) + 1..=relief.reach.x)
            .map(move |x| IVec2::new(x * side.sign() as i32, row))
    };
    let rows = relief.index(0.45 * armpit.y)..=relief.reach.y;
    let pixels: Vec<IVec2> =
        rows.flat_map(outside_trunk).filter(|&pixel| relief.span(pixel).is_some()).collect();
    let from_armpit = |pixel: &IVec2| (pixel.abs().as_vec2() * relief.pixel).distance(armpit);
    let length = pixels.iter().map(from_armpit).fold(0.0, f32::max);
    let between = |low: f32, high: f32| {
        middle(
            relief,
            pixels
                .iter()
                .copied()
                .filter(|pixel| (low..high).contains(&(from_armpit(pixel) / length))),
        )
    };
    let (upper, fore) = (between(0.2, 0.35)?, between(0.55, 0.7)?);
    let direction = (fore - upper).try_normalize().filter(|way| way.x * side.sign() > 0.15)?;
    let root = upper - direction * (upper.x - side.sign() * armpit.x) / direction.x;
    let tip = pixels
        .iter()
        .map(|pixel| ((pixel.as_vec2() * relief.pixel) - root.xy()).dot(direction.xy()));
    Some(Limb { root, direction, length: tip.fold(0.0, f32::max) })
}
