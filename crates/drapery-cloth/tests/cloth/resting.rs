//! Cloth comes to rest, and stays there.

use check_cloth::rig::{on, run};
use drapery_cloth::glam::{Affine3A, Quat, Vec3};
use drapery_cloth::{Cloth, Collider, Colliders, Fabric, Sheet, Solver};

use crate::scenes::*;
use crate::shapes::*;

on_both_solvers!(; thirty_drapes_rest_within_eight_seconds, folded_towel_does_not_creep_over_its_rail);

/// A sheet above a box, an upturned table's thin legs, or a spike.
pub fn drape(seed: u64) -> (Cloth, Colliders) {
    let mut random = Random::new(seed);
    let (width, depth) = (random.between(0.25, 0.6), random.between(0.25, 0.6));
    let props = match seed % 3 {
        0 => vec![block(Vec3::new(width, 0.6, depth), Vec3::ZERO)],
        1 => [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)]
            .map(|(x, z)| block(Vec3::new(0.015, 0.6, 0.015), Vec3::new(x * width, 0.0, z * depth)))
            .into(),
        _ => vec![solid(&tube([4, 1], (0.2 * width, 0.0), (0.0, 0.6)), Affine3A::IDENTITY)],
    };
    let sheet = Sheet::square(1.0)
        .resolution(random.0.u32(20..33))
        .rotated(Quat::from_rotation_y(random.between(0.0, 1.5)))
        .at(0.7 * Vec3::Y + random.point(0.05));
    let fabric = Fabric::PRESETS[seed as usize / 3 % 5].1;
    (Cloth::new(&sheet, fabric).unwrap(), with_floor(props))
}

fn thirty_drapes_rest_within_eight_seconds(solver: Solver) {
    for seed in 0..30 {
        let (cloth, colliders) = drape(seed);
        let mut cloth = on(solver, cloth);
        while !cloth.is_at_rest() {
            assert!(cloth.simulated_seconds() < 8.0, "{seed} still moves");
            run(&mut cloth, &colliders, 0.1);
        }
        assert_no_crossings(&cloth, &colliders);
    }
}

fn folded_towel_does_not_creep_over_its_rail(solver: Solver) {
    let mut terry = Fabric::COTTON;
    (terry.density, terry.bending_rigidity, terry.thickness) = (0.5, 3e-5, 0.004);
    (terry.friction, terry.static_friction) = (0.9, 1.0);
    // Folded once along its length, and hung a fifth longer on one side.
    let towel = surface([11, 30], |u, v| {
        let (across, upper) = (0.11 - (0.22 * u - 0.11).abs(), f32::from(u > 0.5));
        Vec3::new(across - 0.05, 1.02 + 0.008 * upper, 0.66 * v - 0.3)
    });
    let rail = Collider::capsule(Vec3::Y - Vec3::X, Vec3::Y + Vec3::X, 0.012).unwrap();
    let (mut cloth, colliders) =
        (on(solver, Cloth::new(&towel, terry).unwrap()), with_floor([rail]));
    cloth.configure(|settings| (settings.sleep, settings.drag) = (false, 3.0)).unwrap();
    run(&mut cloth, &colliders, 4.0);
    let hung = cloth.positions().to_vec();
    run(&mut cloth, &colliders, 2.0);
    let sunk =
        hung.iter().zip(cloth.positions()).map(|(a, b)| (a.y - b.y).abs()).fold(0.0, f32::max);
    assert!(sunk < 3e-4 && bounds(&hung).1.y > 1.01, "{sunk}");
}
