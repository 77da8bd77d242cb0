//! The short cut to rest ends where the long way does.

use check_cloth::rig::{on, run};
use drapery_cloth::glam::{Quat, Vec3};
use drapery_cloth::{Cloth, Collider, Colliders, Fabric, Sheet, Solver};

use crate::scenes::*;

on_both_solvers!(hurried_cloth_rests_sooner_and_hangs_as_low);

fn rest(cloth: &mut Cloth, colliders: &Colliders) {
    while !cloth.is_at_rest() {
        assert!(cloth.simulated_seconds() < 8.0);
        run(cloth, colliders, 0.05);
    }
    assert_lies_well(cloth, colliders);
}

fn hurried_cloth_rests_sooner_and_hangs_as_low(solver: Solver) {
    // It swings down from one edge, and must end hanging straight.
    let [patient, hurried] = [false, true].map(|hurries| {
        let sheet = Sheet::square(0.4).resolution(8);
        let mut cloth = on(solver, Cloth::new(&sheet, Fabric::DENIM).unwrap());
        pin_in_place(&mut cloth, 0..=8);
        if hurries {
            assert_eq!(cloth.hurry_to_rest(&Colliders::new(), |_| ()), 0);
        }
        rest(&mut cloth, &Colliders::new());
        cloth
    });
    assert!(hurried.simulated_seconds() < 0.8 * patient.simulated_seconds());
    assert!(hurried.positions()[76].distance(Vec3::new(0.0, -0.4, -0.2)) < 0.02);
}

#[test]
fn draft_ends_as_the_whole_fall_does() {
    let [whole, drafted] = [false, true].map(|hurries| {
        let mut cloth = cotton(72, 0.55);
        assert!(!hurries || cloth.hurry_to_rest(&stool(), |_| ()) > 15);
        rest(&mut cloth, &stool());
        cloth
    });
    // The folds at the corners may differ.
    let apart = whole.positions().iter().zip(drafted.positions()).map(|(a, b)| a.distance(*b));
    assert!(apart.sum::<f32>() / (whole.positions().len() as f32) < 0.01);
    assert!(drafted.report(&stool()).mean_strain < 1.1 * whole.report(&stool()).mean_strain);
}

#[test]
fn any_sheet_is_laid_on_its_draft_unstretched_and_uncrossed() {
    let ball = with_floor([Collider::sphere(0.25 * Vec3::Y, 0.25).unwrap()]);
    let tilt = Quat::from_rotation_y(0.4) * Quat::from_rotation_x(0.1);
    let disc = Sheet::disc(1.0).resolution(83);
    for sheets in [
        vec![Sheet::square(1.0).resolution(71)],
        vec![Sheet::rectangle(0.7, 1.3).resolution(100).rotated(tilt)],
        vec![disc],
        vec![Sheet::square(1.0).resolution(60), Sheet::square(0.7).resolution(41)],
    ] {
        let mut cloth = Cloth::new(&sheets[0].at(0.6 * Vec3::Y), Fabric::COTTON).unwrap();
        for sheet in &sheets[1..] {
            cloth.add_piece(&sheet.at(0.62 * Vec3::Y), Fabric::WOOL).unwrap();
        }
        let mut told = 0;
        let frames = cloth.hurry_to_rest(&ball, |frames| told = frames);
        assert!(frames > 15 && frames == told, "{sheets:?}");
        assert_eq!(cloth.simulated_seconds(), f64::from(frames) / 60.0);
        assert!(bounds(cloth.positions()).0.y < 0.3);
        assert_no_crossings(&cloth, &ball);
        // A disc's hem spans the draft's creases, and takes a few frames to ease.
        if sheets[0] == disc {
            run(&mut cloth, &ball, 0.05);
        }
        assert_lies_well(&cloth, &ball);
    }
}

#[test]
fn cloth_that_is_pinned_blown_or_under_way_has_no_draft() {
    let edits: [fn(&mut Cloth); 3] = [
        |cloth| pin_in_place(cloth, [0]),
        |cloth| cloth.configure(|settings| settings.wind = Vec3::X).unwrap(),
        |cloth| run(cloth, &stool(), 0.05),
    ];
    for edit in edits {
        let mut cloth = cotton(72, 0.55);
        edit(&mut cloth);
        let before = cloth.positions().to_vec();
        assert_eq!(cloth.hurry_to_rest(&stool(), |_| ()), 0);
        assert_eq!(cloth.positions(), before);
    }
}
