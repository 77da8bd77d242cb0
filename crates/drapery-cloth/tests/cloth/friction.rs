//! Each surface's own friction, against Coulomb's law. Gravity at 45° stands in for a slope.

use check_cloth::rig::{on, run};
use drapery_cloth::glam::Vec3;
use drapery_cloth::{Cloth, Collider, Colliders, Fabric, Sheet, Solver};

use crate::scenes::*;

on_both_solvers!(each_collider_has_its_own, between_cloths_it_does_not_depend_on_their_order);

fn cotton_with(friction: f32) -> Fabric {
    let mut fabric = Fabric::COTTON;
    (fabric.friction, fabric.static_friction) = (friction, friction);
    fabric
}

fn patch(at: Vec3) -> Sheet {
    Sheet::square(0.8).resolution(6).at(at)
}

/// The coefficient that each piece's acceleration shows.
fn coefficients(cloth: &mut Cloth, colliders: &Colliders) -> Vec<f32> {
    cloth.configure(|settings| (settings.air_density, settings.sleep) = (0.0, false)).unwrap();
    run(cloth, colliders, 0.2);
    cloth.configure(|settings| settings.gravity.x = 9.81).unwrap();
    run(cloth, colliders, 0.3);
    let speeds: Vec<f32> = cloth.velocities().map(|velocity| velocity.x).collect();
    let mean = |some: &[f32]| some.iter().sum::<f32>() / some.len() as f32;
    cloth.pieces().map(|piece| 1.0 - mean(&speeds[piece.vertices]) / (0.3 * 9.81)).collect()
}

fn each_collider_has_its_own(solver: Solver) {
    let board = |z: f32| block(Vec3::new(3.0, 0.1, 0.9), z * Vec3::Z);
    let colliders = Colliders::from_iter([
        board(0.0),
        board(1.0).with_friction(0.1).unwrap(),
        board(2.0).with_friction(0.0).unwrap(),
        Collider::floor(0.0).unwrap().with_friction(0.9).unwrap(),
    ]);
    let mut cloth = Cloth::new(&patch(0.104 * Vec3::Y), cotton_with(0.4)).unwrap();
    for (y, z) in [(0.104, 1.0), (0.104, 2.0), (0.004, 3.0)] {
        cloth.add_piece(&patch(Vec3::new(0.0, y, z)), cotton_with(0.4)).unwrap();
    }
    let measured = coefficients(&mut on(solver, cloth), &colliders);
    for (got, expected) in measured.iter().zip([0.4, 0.2, 0.0, 0.6]) {
        assert!((got - expected).abs() < 0.02, "{measured:?}");
    }
}

fn between_cloths_it_does_not_depend_on_their_order(solver: Solver) {
    let ground = Sheet::rectangle(2.0, 1.0).resolution(17);
    for (below, above) in [(0.1, 0.9), (0.9, 0.1)] {
        for slider in 0..2 {
            let mut pieces = [(patch(0.005 * Vec3::Y), above), (ground, below)];
            pieces.swap(0, slider);
            let mut cloth = Cloth::new(&pieces[0].0, cotton_with(pieces[0].1)).unwrap();
            cloth.add_piece(&pieces[1].0, cotton_with(pieces[1].1)).unwrap();
            let held = cloth.pieces().nth(1 - slider).unwrap().vertices;
            pin_in_place(&mut cloth, held);
            let measured = coefficients(&mut on(solver, cloth), &Colliders::new())[slider];
            assert!((measured - 0.3).abs() < 0.03, "{measured} for piece {slider} of {above}");
        }
    }
}
