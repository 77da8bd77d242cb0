//! A hundred tangles from seeds. Nearly all must come apart, and none may freeze or shred.

use std::f32::consts::{FRAC_PI_2, TAU};

use check_cloth::rig::{on, run};
use drapery_cloth::glam::{Affine3A, Quat, Vec3};
use drapery_cloth::{Cloth, Collider, Colliders, Fabric, Sheet, Solver};

use crate::scenes::*;
use crate::shapes::*;

on_both_solvers!(; a_hundred_come_apart);

pub struct Tangle {
    pub cloth: Cloth,
    pub colliders: Colliders,
    /// Once it has fallen or hangs, no part of it is higher, and some part is lower.
    top: f32,
    bottom: f32,
}

const FABRICS: [Fabric; 4] = [Fabric::COTTON, Fabric::WOOL, Fabric::SILK, Fabric::DENIM];

fn sheets_through_each_other(random: &mut Random, fabric: Fabric) -> Tangle {
    let [first, second] = [(); 2].map(|()| {
        let sheet = Sheet::square(random.between(0.4, 0.6)).resolution(random.0.u32(10..18));
        sheet.rotated(random.turn(0.8)).at(0.5 * Vec3::Y + random.point(0.07))
    });
    let mut cloth = Cloth::new(&first, fabric).unwrap();
    cloth.add_piece(&second, Fabric::COTTON).unwrap();
    Tangle { cloth, colliders: with_floor([]), top: 0.2, bottom: 0.02 }
}

/// A curtain whose pleats lean farther and farther toward the hem, until they loop.
fn pleats_through_themselves(random: &mut Random, fabric: Fabric) -> Tangle {
    let (pleats, lean) = (random.0.u32(2..4) as f32, random.between(2.1, 2.45));
    let flat = surface([30, 14], |u, v| Vec3::new(u, 1.0 - 0.5 * v, 0.0));
    let mut positions = Vec::new();
    for row in 0..=14 {
        let (swing, mut at) = (1.3 + (lean - 1.3) * row as f32 / 14.0, Vec3::ZERO);
        let mut points: Vec<Vec3> = Vec::new();
        for column in 0..=30 {
            points.push(at);
            let heading = swing * (TAU * pleats * (column as f32 + 0.5) / 30.0).sin();
            at += Vec3::new(heading.cos(), 0.0, heading.sin()) / 30.0;
        }
        let shift = Vec3::Y * (1.0 - row as f32 / 28.0) - points[15];
        positions.extend(points.into_iter().map(|point| point + shift + random.point(1e-3)));
    }
    let mut cloth = Cloth::new(&flat, fabric).unwrap();
    cloth.set_positions(&positions).unwrap();
    let hangs = random.0.bool();
    pin_in_place(&mut cloth, (0..=30).filter(|_| hangs));
    let (top, bottom) = if hangs { (1.02, 0.55) } else { (0.35, 0.02) };
    Tangle { cloth, colliders: with_floor([]), top, bottom }
}

fn tube_half_inside_a_limb(random: &mut Random, fabric: Fabric) -> Tangle {
    let radius = random.between(0.05, 0.08);
    let level =
        Affine3A::from_rotation_translation(Quat::from_rotation_z(FRAC_PI_2), 0.5 * Vec3::Y);
    let arm = match random.0.u8(..5) {
        0 => vec![solid(&limb(radius, -0.5, 0.5), level)],
        1 => vec![solid(&inside_out(&limb(radius, -0.5, 0.5)), level)],
        2 => vec![solid(&tube([14, 6], (radius, 0.5), (radius, -0.5)), level)],
        3 => [limb(radius, -0.5, 0.05), limb(0.9 * radius, -0.05, 0.5)]
            .map(|it| solid(&it, level))
            .into(),
        _ => vec![
            Collider::capsule(Vec3::new(-0.5, 0.5, 0.0), Vec3::new(0.5, 0.5, 0.0), radius).unwrap(),
        ],
    };
    let width = radius * random.between(1.1, 1.5);
    let aside = Quat::from_rotation_y(random.between(0.0, TAU))
        * Vec3::X
        * width
        * random.between(0.5, 1.2);
    let place = level * Affine3A::from_rotation_translation(random.turn(0.15), aside);
    let sleeve = tube([20, 12], (width, -0.15), (width, 0.15)).transformed(place).unwrap();
    let cloth = Cloth::new(&sleeve, fabric).unwrap();
    Tangle { cloth, colliders: with_floor(arm), top: 0.5 + 2.0 * width, bottom: 0.5 }
}

/// A sheet that is creased by one mirror after another, with no regard for what is in the way.
fn crumpled_ball(random: &mut Random, fabric: Fabric) -> Tangle {
    let mut cloth = Cloth::new(&Sheet::square(0.6).resolution(18), fabric).unwrap();
    let mut positions = cloth.positions().to_vec();
    for _ in 0..random.0.u32(5..9) {
        let (low, high) = bounds(&positions);
        let normal = (random.point(1.0) * (high - low + 0.15)).normalize();
        let mirror = normal.dot(low.midpoint(high)) + random.between(0.0, 0.06);
        for position in &mut positions {
            *position -= 2.0 * (normal.dot(*position) - mirror).max(0.0) * normal;
        }
    }
    let lift = (0.2 - bounds(&positions).0.y) * Vec3::Y;
    cloth.set_positions(&positions.iter().map(|&p| p + lift).collect::<Vec<_>>()).unwrap();
    Tangle { cloth, colliders: with_floor([]), top: 0.3, bottom: 0.02 }
}

pub fn crossings(cloth: &Cloth, colliders: &Colliders) -> usize {
    let report = cloth.report(colliders);
    report.self_crossings + report.collider_crossings
}

pub fn tangle(seed: u64) -> Tangle {
    let kinds = [
        sheets_through_each_other,
        pleats_through_themselves,
        tube_half_inside_a_limb,
        crumpled_ball,
    ];
    let (mut random, fabric) = (Random::new(seed), FABRICS[seed as usize / 4 % 4]);
    let tries = std::iter::repeat_with(|| kinds[seed as usize % 4](&mut random, fabric));
    tries.take(20).find(|it| crossings(&it.cloth, &it.colliders) >= 10).unwrap()
}

/// Returns the seeds that are still crossed.
fn still_crossed(solver: Solver, seeds: impl IntoIterator<Item = u64>) -> Vec<u64> {
    let stays_crossed = |&seed: &u64| {
        let Tangle { cloth, colliders, top, bottom } = tangle(seed);
        let mut cloth = on(solver, cloth);
        while !cloth.is_at_rest() && cloth.simulated_seconds() < 8.0 {
            run(&mut cloth, &colliders, 0.1);
        }
        let ((low, high), report) = (bounds(cloth.positions()), cloth.report(&colliders));
        assert!(high.y < top && low.y < bottom, "{seed} froze between {low} and {high}");
        assert!(report.max_strain <= 0.25, "{seed}: {report:?}");
        crossings(&cloth, &colliders) > 0
    };
    seeds.into_iter().filter(stays_crossed).collect()
}

fn a_hundred_come_apart(solver: Solver) {
    let left = still_crossed(solver, 0..100);
    assert!(left.len() <= 5, "{left:?}");
}

#[test]
fn sheets_and_a_sleeve_come_apart_on_the_gpu() {
    assert_eq!(still_crossed(Solver::Gpu, [0, 2]), []);
}
