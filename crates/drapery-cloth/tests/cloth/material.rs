//! Fabric and air. `checks/cloth` repeats the closed forms in full.

use check_cloth::experiments;
use check_cloth::experiments::{CANTILEVER, CATENARY, Outcome};
use check_cloth::rig::{on, run};
use drapery_cloth::glam::{Quat, Vec3};
use drapery_cloth::{Cloth, Colliders, FRAME, Fabric, Sheet, Solver};

use crate::scenes::*;

on_both_solvers!(
    falls_freely_anywhere,
    starts_to_fall_at_once_in_air,
    strip_stretches_by_its_stiffness,
    hangs_in_a_catenary,
    bends_like_the_elastica,
    slides_by_coulombs_law,
    static_friction_holds_where_sliding_friction_would_not,
    reaches_a_flat_plates_terminal_speed,
    flag_flies_and_flutters,
);

#[track_caller]
fn assert_within(outcome: Outcome, tolerance: f32) {
    assert!(outcome.error().abs() <= tolerance, "{outcome:?}");
}

fn falls_freely_anywhere(solver: Solver) {
    for start in [Vec3::ZERO, Vec3::splat(1000.0)] {
        assert_within(experiments::free_fall(solver, 20, start), 0.01);
    }
}

fn starts_to_fall_at_once_in_air(solver: Solver) {
    let mut cloth =
        on(solver, Cloth::new(&Sheet::square(1.0).resolution(8), Fabric::DENIM).unwrap());
    run(&mut cloth, &Colliders::new(), FRAME);
    let measured = -cloth.velocities().next().unwrap().y;
    let rubbing = 0.3;
    assert_within(Outcome { measured, expected: (9.81 - rubbing) * FRAME }, 0.03);
}

fn strip_stretches_by_its_stiffness(solver: Solver) {
    for cells in [20, 40] {
        assert_within(experiments::hanging_strip(solver, cells), 0.05);
    }
}

fn hangs_in_a_catenary(solver: Solver) {
    assert_within(experiments::catenary(solver, 20, CATENARY[2]), 0.02);
}

fn bends_like_the_elastica(solver: Solver) {
    for case in [CANTILEVER[2], CANTILEVER[5], CANTILEVER[6]] {
        assert_within(experiments::cantilever(solver, 20, case), 0.05);
    }
}

fn slides_by_coulombs_law(solver: Solver) {
    assert_within(experiments::incline(solver, 20, 30.0), 0.05);
    assert!(experiments::incline(solver, 20, 26.0).measured.abs() < 1e-3);
}

fn static_friction_holds_where_sliding_friction_would_not(solver: Solver) {
    let floor = with_floor([]);
    let [held, slid] = [0.8, 0.4].map(|static_friction| {
        let mut fabric = Fabric::COTTON;
        (fabric.friction, fabric.static_friction) = (0.4, static_friction);
        let mut cloth = on(
            solver,
            Cloth::new(&Sheet::square(1.0).resolution(4).at(0.005 * Vec3::Y), fabric).unwrap(),
        );
        run(&mut cloth, &floor, 0.2);
        cloth.configure(|settings| settings.gravity.x = 0.6 * 9.81).unwrap();
        run(&mut cloth, &floor, 0.5);
        center(&cloth).x
    });
    assert!(held.abs() < 1e-3 && slid > 0.1, "{held} {slid}");
}

fn reaches_a_flat_plates_terminal_speed(solver: Solver) {
    for fabric in [Fabric::SILK, Fabric::DENIM] {
        let mut cloth = on(solver, Cloth::new(&Sheet::square(1.0).resolution(6), fabric).unwrap());
        run(&mut cloth, &Colliders::new(), 0.8);
        let measured = -cloth.velocities().sum::<Vec3>().y / 49.0;
        // Weight equals ½ρv²C, with air at 1.2 kg/m³ and a flat plate's 1.2.
        assert_within(Outcome { measured, expected: (fabric.density * 9.81 / 0.72).sqrt() }, 0.06);
    }
}

fn flag_flies_and_flutters(solver: Solver) {
    let upright = Sheet::rectangle(1.0, 0.5).resolution(16).rotated(Quat::from_rotation_x(1.57));
    let mut flag = on(solver, Cloth::new(&upright, Fabric::POLYESTER).unwrap());
    pin_in_place(&mut flag, (0..9).map(|row| row * 17));
    flag.configure(|settings| settings.wind = 8.0 * Vec3::X).unwrap();
    run(&mut flag, &Colliders::new(), 1.0);
    let mut tips = Vec::new();
    for _ in 0..30 {
        run(&mut flag, &Colliders::new(), 0.05);
        tips.push(flag.positions()[4 * 17 + 16]);
    }
    let (low, high) = bounds(&tips);
    assert!(low.x > 0.1 && high.z - low.z > 0.1, "{low} {high}");
    assert!(!flag.is_at_rest());
}

#[test]
fn damping_leaves_rigid_motion_alone() {
    let mut fabric = Fabric::LEATHER;
    fabric.damping = 10.0;
    let mut cloth = Cloth::new(&Sheet::square(1.0).resolution(12), fabric).unwrap();
    cloth.configure(|settings| settings.air_density = 0.0).unwrap();
    run(&mut cloth, &Colliders::new(), 0.5);
    assert_within(
        Outcome { measured: -cloth.velocities().next().unwrap().y, expected: 0.5 * 9.81 },
        1e-3,
    );
}

#[test]
fn stiffer_fabrics_stand_farther_out() {
    let spreads = [Fabric::SILK, Fabric::COTTON, Fabric::DENIM, Fabric::LEATHER].map(|fabric| {
        let post = with_floor([block(Vec3::new(0.15, 0.5, 0.15), Vec3::ZERO)]);
        let mut cloth =
            Cloth::new(&Sheet::disc(0.4).resolution(40).at(0.51 * Vec3::Y), fabric).unwrap();
        run(&mut cloth, &post, 1.5);
        assert_lies_well(&cloth, &post);
        cloth.positions().iter().map(|p| p.with_y(0.0).length()).sum::<f32>()
            / cloth.positions().len() as f32
    });
    assert!(spreads.windows(2).all(|pair| pair[1] > 1.02 * pair[0]), "{spreads:?}");
}

#[test]
fn yarns_stop_at_the_strain_limit() {
    let mut fabric = Fabric::COTTON;
    (fabric.warp_stiffness, fabric.strain_limit) = (0.1, 0.05);
    let hanging = Sheet::rectangle(1.0, 0.1)
        .resolution(20)
        .rotated(Quat::from_rotation_z(-std::f32::consts::FRAC_PI_2));
    let mut cloth = Cloth::new(&hanging, fabric).unwrap();
    cloth
        .configure(|settings| {
            (settings.tethers, settings.drag, settings.quality) = (false, 20.0, 4.0)
        })
        .unwrap();
    pin_in_place(&mut cloth, [0, 21, 42]);
    run(&mut cloth, &Colliders::new(), 1.0);
    assert_within(Outcome { measured: -0.5 - cloth.positions()[41].y, expected: 0.05 }, 0.1);
}
