//! Closed cloth that holds a gas or a filling.

use check_cloth::experiments::{envelope, mylar_balloon, volume};
use check_cloth::rig::{on, run};
use drapery_cloth::glam::{Affine3A, Vec3};
use drapery_cloth::{
    Cloth, ClothMesh, Collider, Colliders, Error, Fabric, NextPiece, Pattern, Sheet, Solver,
    Stuffing,
};

on_both_solvers!(
    a_filling_rises_to_its_loft_whichever_way_it_is_wound;
    a_mylar_balloon_has_its_closed_form,
    cushions_stack_and_the_lower_is_dented,
);

fn cover(side: f32, cells: u32) -> ClothMesh {
    let face = Sheet::square(side).resolution(cells).cut().unwrap();
    envelope(&face, 0.4 * side / cells as f32, |at| at.abs().max_element() > 0.4999 * side)
}

/// Between the middles of the two faces of the first piece.
fn thickness(cloth: &Cloth) -> f32 {
    let count = cloth.pieces().next().unwrap().vertices.len();
    cloth.positions()[count / 4].distance(cloth.positions()[count / 2 + count / 4])
}

fn a_filling_rises_to_its_loft_whichever_way_it_is_wound(solver: Solver) {
    for mirror in [1.0, -1.0] {
        let mesh = cover(0.6, 16).transformed(Affine3A::from_scale(Vec3::new(mirror, 1.0, 1.0)));
        // A firmer one would stretch its cover, and have more of it to push on.
        let mut soft = Stuffing::filling(0.05);
        soft.pressure = 25.0;
        let mesh = mesh.unwrap().stuffed(Some(soft)).unwrap();
        let mut cloth = on(solver, Cloth::new(&mesh, Fabric::COTTON).unwrap());
        cloth.configure(|it| (it.gravity, it.self_collision) = (Vec3::ZERO, false)).unwrap();
        run(&mut cloth, &Colliders::new(), 1.0);
        assert!((thickness(&cloth) / 0.05 - 1.0).abs() < 0.03, "{} m", thickness(&cloth));
        assert!(mirror * volume(&cloth) > 0.0);
        // It has nothing to push against.
        let middle = cloth.positions().iter().sum::<Vec3>() / cloth.positions().len() as f32;
        assert!(middle.length() < 2e-3, "it has gone to {middle}");
    }
}

fn a_mylar_balloon_has_its_closed_form(solver: Solver) {
    let outcomes = mylar_balloon(solver, 40);
    assert!(outcomes.iter().all(|it| it.error().abs() < 0.05), "{outcomes:?}");
}

fn cushions_stack_and_the_lower_is_dented(solver: Solver) {
    let cushion = |y: f32| {
        let mesh = cover(0.4, 14).transformed(Affine3A::from_translation(y * Vec3::Y)).unwrap();
        mesh.stuffed(Some(Stuffing::filling(0.2))).unwrap()
    };
    let floor = Colliders::from_iter([Collider::floor(0.0).unwrap()]);
    let mut cloth = on(solver, Cloth::new(&cushion(0.08), Fabric::COTTON).unwrap());
    run(&mut cloth, &floor, 1.5);
    let alone = thickness(&cloth);
    cloth
        .set_pieces(vec![NextPiece::kept(0), NextPiece::new(cushion(alone + 0.09), Fabric::COTTON)])
        .unwrap();
    run(&mut cloth, &floor, 2.5);
    let (loaded, upper) = (thickness(&cloth), cloth.pieces().nth(1).unwrap().vertices);
    assert!(
        (0.1..0.2).contains(&alone) && (0.6..0.97).contains(&(loaded / alone)),
        "{alone}, then {loaded}"
    );
    assert!(cloth.positions()[upper].iter().all(|at| at.y > 0.5 * loaded));
    let report = cloth.report(&floor);
    assert_eq!(report.self_crossings + report.collider_crossings, 0);
}

#[test]
fn what_is_open_or_out_of_range_is_refused() {
    let sheet = Sheet::square(1.0).resolution(4).cut().unwrap();
    let stuffed = sheet.clone().stuffed(Some(Stuffing::gas(10.0))).unwrap();
    assert_eq!(Cloth::new(&stuffed, Fabric::COTTON).unwrap_err(), Error::NotClosed(16));
    for stuffing in [Stuffing::gas(-1.0), Stuffing::gas(f32::NAN), Stuffing::filling(0.0)] {
        assert!(matches!(sheet.clone().stuffed(Some(stuffing)), Err(Error::OutOfRange { .. })));
    }
}
