//! Cloth that starts inside a body or through other cloth, in the ways that clothes are modelled.

use check_cloth::rig::{on, run};
use drapery_cloth::glam::{Affine3A, Quat, Vec3};
use drapery_cloth::{Cloth, Collider, Colliders, FRAME, Fabric, Sheet, Solver, Touch};

use crate::scenes::*;
use crate::shapes::*;

on_both_solvers!(
    tight_skirt_comes_gently_out_of_any_body,
    cloth_stays_in_a_room_a_basket_and_a_showcase,
    sheet_through_a_table_top_goes_back_to_its_larger_side,
    outer_layer_ends_outside,
    pinned_crossing_is_left_alone_and_reported,
    crossed_cloth_falls_freely,
);

fn radii(positions: &[Vec3]) -> impl Iterator<Item = f32> {
    positions.iter().map(|position| position.with_y(0.0).length())
}

fn tight_skirt_comes_gently_out_of_any_body(solver: Solver) {
    let torso = limb(0.15, 0.0, 1.0);
    let bodies = [
        vec![torso.clone()],
        vec![inside_out(&torso)],
        vec![limb(0.15, 0.0, 0.55), inside_out(&limb(0.145, 0.45, 1.0)), limb(0.13, 0.2, 0.8)],
    ];
    for body in bodies {
        let colliders: Colliders =
            body.iter().map(|part| solid(part, Affine3A::IDENTITY)).collect();
        // Wholly inside: pleats leave it the girth to fit.
        let skirt = surface([28, 6], |u, v| {
            let (sine, cosine) = (std::f32::consts::TAU * u.fract()).sin_cos();
            let radius = 0.115 + 0.012 * (28.0 * std::f32::consts::PI * u).cos();
            Vec3::new(radius * cosine, 0.6 - 0.2 * v, radius * sine)
        });
        let mut cloth = on(solver, Cloth::new(&skirt, Fabric::COTTON).unwrap());
        cloth.configure(|settings| settings.gravity = Vec3::ZERO).unwrap();
        for _ in 0..90 {
            run(&mut cloth, &colliders, FRAME);
            let fastest = cloth.velocities().map(Vec3::length).fold(0.0, f32::max);
            assert!(fastest < 1.5, "{fastest} m/s at {} s", cloth.simulated_seconds());
        }
        assert_no_crossings(&cloth, &colliders);
        assert!(radii(cloth.positions()).all(|radius| (0.14..0.2).contains(&radius)));
    }
}

fn cloth_stays_in_a_room_a_basket_and_a_showcase(solver: Solver) {
    let place = Affine3A::IDENTITY;
    let basket = lathe([12, 2], |v| if v == 0.0 { (0.0, 0.0) } else { (0.3, 1.6 * v - 0.8) });
    let homes = [
        vec![solid(&inside_out(&limb(2.0, 0.0, 2.5)), place)],
        vec![solid(&limb(2.0, 0.0, 2.5), place)],
        vec![solid(&basket, place)],
        vec![
            solid(&limb(0.32, -0.02, 0.62), place),
            solid(&inside_out(&limb(0.3, 0.0, 0.6)), place),
        ],
    ];
    for home in homes {
        let sheet = Sheet::square(0.3).resolution(6).at(0.05 * Vec3::Y);
        let (mut cloth, home) =
            (on(solver, Cloth::new(&sheet, Fabric::COTTON).unwrap()), Colliders::from_iter(home));
        run(&mut cloth, &home, 0.5);
        assert!(center(&cloth).length() < 0.005, "{}", center(&cloth));
    }
}

fn sheet_through_a_table_top_goes_back_to_its_larger_side(solver: Solver) {
    for thickness in [0.004, 0.08] {
        let top =
            Colliders::from_iter([block(Vec3::new(3.0, thickness, 3.0), Vec3::NEG_Y * thickness)]);
        let sheet =
            Sheet::square(0.6).resolution(14).rotated(Quat::from_rotation_x(1.2)).at(0.1 * Vec3::Y);
        let mut cloth = on(solver, Cloth::new(&sheet, Fabric::COTTON).unwrap());
        run(&mut cloth, &top, 2.5);
        assert_lies_well(&cloth, &top);
        assert!(bounds(cloth.positions()).0.y > 0.0);
    }
}

fn outer_layer_ends_outside(solver: Solver) {
    let body = Colliders::from_iter([solid(&limb(0.1, 0.0, 1.5), Affine3A::IDENTITY)]);
    let skirt = tube([20, 8], (0.145, 1.0), (0.19, 0.65));
    let top = tube([18, 8], (0.152, 1.15), (0.152, 0.8));
    for top_is_outer in [true, false] {
        let mut cloth = Cloth::new(&skirt, Fabric::DENIM).unwrap();
        cloth.add_piece(&top, Fabric::DENIM).unwrap();
        cloth.set_layer(usize::from(top_is_outer), 1).unwrap();
        let mut cloth = on(solver, cloth);
        pin_in_place(&mut cloth, (0..=20).chain(189..=207));
        assert!(cloth.report(&body).self_crossings > 0);
        run(&mut cloth, &body, 2.5);
        assert_no_crossings(&cloth, &body);
        // A row of the top just below the skirt's waist, which is pinned 0.145 m out.
        let row = &cloth.positions()[189 + 4 * 19..][..19];
        assert_eq!(radii(row).sum::<f32>() / 19.0 > 0.145, top_is_outer);
    }
}

/// A coat, and a collar that is pinned on both sides of it.
pub fn collared(through: bool) -> Cloth {
    let coat =
        surface([20, 24], |u, v| Vec3::new(0.5 * u - 0.25, 1.0 - 0.6 * v, 0.02 * (6.0 * u).sin()));
    let collar = surface([10, 4], |u, v| {
        Vec3::new(0.26 * u - 0.13, 0.99 - 0.04 * v, 0.1 * v - if through { 0.05 } else { 0.14 })
    });
    let mut cloth = Cloth::new(&coat, Fabric::WOOL).unwrap();
    cloth.add_piece(&collar, Fabric::WOOL).unwrap();
    pin_in_place(&mut cloth, (0..63).chain(525..536).chain(569..580));
    cloth
}

fn pinned_crossing_is_left_alone_and_reported(solver: Solver) {
    let (mut cloth, nothing) = (on(solver, collared(true)), Colliders::new());
    while !cloth.is_at_rest() {
        assert!(cloth.simulated_seconds() < 5.0);
        run(&mut cloth, &nothing, 0.1);
    }
    let report = cloth.report(&nothing);
    assert!(report.self_crossings > 0 && report.max_strain < 0.25, "{report:?}");
    assert_eq!(cloth.stats().crossings, report.self_crossings);
    let crossed =
        cloth.touches().zip(cloth.positions()).filter(|(touch, _)| *touch == Touch::Crossed);
    assert!(crossed.map(|(_, position)| position.y).reduce(f32::min).unwrap() > 0.85);
}

fn crossed_cloth_falls_freely(solver: Solver) {
    let mut cloth = cotton(8, 0.0);
    cloth
        .add_piece(
            &Sheet::square(0.9).resolution(7).rotated(Quat::from_rotation_z(0.7)),
            Fabric::COTTON,
        )
        .unwrap();
    let mut cloth = on(solver, cloth);
    cloth.configure(|settings| settings.air_density = 0.0).unwrap();
    // A far-off collider, so that nothing but the crossing could hold it.
    run(&mut cloth, &Colliders::from_iter([Collider::sphere(9.0 * Vec3::Y, 0.1).unwrap()]), 1.0);
    assert!((center(&cloth).y + 0.5 * 9.81).abs() < 0.05, "{}", center(&cloth));
}
