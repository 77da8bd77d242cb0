//! Pieces come and go while the others carry on.

use check_cloth::rig::{on, run};
use drapery_cloth::glam::Vec3;
use drapery_cloth::{Cloth, Colliders, Error, Fabric, NextPiece, Pattern, Sheet, Solver};

on_both_solvers!(
    free_fall_is_unbroken_by_pieces_that_come_and_go,
    pins_and_grabs_follow_their_piece_to_its_new_number,
);

fn sheet(x: f32) -> Sheet {
    Sheet::square(1.0).resolution(10).at(x * Vec3::X)
}

fn in_a_vacuum(solver: Solver) -> Cloth {
    let mut cloth = Cloth::new(&sheet(0.0), Fabric::COTTON).unwrap();
    cloth.configure(|settings| settings.air_density = 0.0).unwrap();
    on(solver, cloth)
}

fn free_fall_is_unbroken_by_pieces_that_come_and_go(solver: Solver) {
    let (mut cloth, nothing) = (in_a_vacuum(solver), Colliders::new());
    run(&mut cloth, &nothing, 0.2);
    let (positions, velocities) = (cloth.positions().to_vec(), Vec::from_iter(cloth.velocities()));
    let disc = Sheet::disc(0.5).resolution(7).at(2.0 * Vec3::X).cut().unwrap();
    let first = disc.positions().len();
    cloth.set_pieces(vec![NextPiece::new(disc, Fabric::SILK), NextPiece::kept(0)]).unwrap();
    assert_eq!(cloth.positions()[first..], positions);
    assert!(cloth.velocities().skip(first).eq(velocities));

    run(&mut cloth, &nothing, 0.2);
    let fallen = |cloth: &Cloth, vertex: usize, seconds: f32| {
        -cloth.positions()[vertex].y / (0.5 * 9.81 * seconds * seconds)
    };
    assert!((fallen(&cloth, 0, 0.2) - 1.0).abs() < 0.01);
    // On the GPU these frames are still in flight when the pieces change.
    assert_eq!(cloth.step(0.05, &nothing), 3);
    cloth.set_pieces(vec![NextPiece::kept(1)]).unwrap();
    run(&mut cloth, &nothing, 0.15);
    assert_eq!(cloth.positions().len(), 121);
    assert!((0..121).all(|vertex| (fallen(&cloth, vertex, 0.6) - 1.0).abs() < 0.01));
}

fn pins_and_grabs_follow_their_piece_to_its_new_number(solver: Solver) {
    let mut cloth = in_a_vacuum(solver);
    cloth.add_piece(&sheet(2.0), Fabric::WOOL).unwrap();
    let [pinned, held] = [121, 131].map(|vertex| cloth.positions()[vertex]);
    cloth.pin(121, pinned).unwrap();
    cloth.pin(5, cloth.positions()[5]).unwrap();
    let [lapsed, grab] = [10, 131].map(|vertex| cloth.grab_vertex(vertex).unwrap());
    let buffer = cloth.vertex_buffer(1).cloned();

    cloth.set_pieces(vec![NextPiece::kept(1)]).unwrap();
    assert_eq!(cloth.vertex_buffer(0), buffer.as_ref());
    assert_eq!(Vec::from_iter(cloth.pins().map(|pin| pin.0)), [0]);
    let target = held + Vec3::new(-0.2, 0.1, 0.0);
    cloth.drag_to(&grab, target).unwrap();
    cloth.drag_to(&lapsed, Vec3::splat(9.0)).unwrap();
    run(&mut cloth, &Colliders::new(), 1.0);
    assert!(cloth.positions()[0].distance(pinned) < 1e-5);
    assert!(cloth.positions()[10].distance(target) < 0.01);
}

#[test]
fn a_piece_hangs_among_others_as_it_does_alone() {
    let hang = |others: &[Sheet]| {
        let mut cloth = in_a_vacuum(Solver::Cpu);
        let new = |sheet: &Sheet| NextPiece::new(sheet.cut().unwrap(), Fabric::COTTON);
        cloth.set_pieces(others.iter().map(new).chain([NextPiece::kept(0)]).collect()).unwrap();
        cloth.configure(|settings| settings.drag = 10.0).unwrap();
        let first = cloth.positions().len() - 121;
        for vertex in (0..first).chain(first..first + 22) {
            cloth.pin(vertex, cloth.positions()[vertex]).unwrap();
        }
        run(&mut cloth, &Colliders::new(), 0.5);
        cloth.positions()[first..].to_vec()
    };
    let (alone, among) =
        (hang(&[]), hang(&[sheet(1.5), Sheet::disc(0.9).resolution(5).at(Vec3::Y)]));
    assert!(alone[120].y < -0.2);
    assert!(alone.iter().zip(among).all(|(a, b)| a.distance(b) < 1e-3));
}

#[test]
fn a_piece_left_far_from_the_first_keeps_its_precision() {
    let mut cloth = in_a_vacuum(Solver::Cpu);
    cloth.add_piece(&Sheet::square(1.0).resolution(4).at(8192.0 * Vec3::Y), Fabric::SILK).unwrap();
    cloth.set_pieces(vec![NextPiece::kept(1)]).unwrap();
    run(&mut cloth, &Colliders::new(), 0.5);
    assert!(((8192.0 - cloth.positions()[0].y) / (0.5 * 9.81 * 0.25) - 1.0).abs() < 0.01);
}

#[test]
fn a_refused_change_of_pieces_changes_nothing() {
    let mut cloth = in_a_vacuum(Solver::Cpu);
    run(&mut cloth, &Colliders::new(), 0.1);
    let before = cloth.positions().to_vec();
    assert_eq!(cloth.set_pieces(Vec::new()), Err(Error::NoPieces));
    for wrong in [
        NextPiece::kept(1),
        NextPiece::kept(0).at(vec![Vec3::ZERO]),
        NextPiece::kept(0).at(vec![Vec3::NAN; 121]),
    ] {
        assert!(cloth.set_pieces(vec![NextPiece::kept(0), wrong]).is_err());
    }
    assert_eq!(cloth.positions(), before);
}
