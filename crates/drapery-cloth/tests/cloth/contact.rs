//! Cloth against colliders, itself and other cloth.

use check_cloth::rig::{on, run};
use drapery_cloth::glam::{Affine3A, Quat, Vec3};
use drapery_cloth::{Cloth, Collider, Colliders, FRAME, Fabric, Pattern, Sheet, Solver};

use crate::scenes::*;

on_both_solvers!(
    drapes_a_stool_and_sleeps,
    rod_cannot_slip_between_vertices,
    spike_cannot_poke_through,
    rests_on_a_ball_at_its_radius,
    slides_over_a_dense_mesh_as_over_a_plane,
    moving_collider_carries_the_cloth,
    falls_in_a_heap_without_crossing_itself,
    one_piece_lands_on_another,
    touching_layers_fall_as_fast_as_one,
    works_its_way_out_of_a_collider,
);

/// Runs, and checks for crossings all the way.
fn run_clear(cloth: &mut Cloth, colliders: &Colliders, seconds: f32) {
    for _ in 0..(seconds / 0.05).round() as u32 {
        run(cloth, colliders, 0.05);
        assert_no_crossings(cloth, colliders);
    }
}

fn drapes_a_stool_and_sleeps(solver: Solver) {
    let (mut cloth, mut colliders) = (on(solver, cotton(24, 0.55)), stool());
    while !cloth.is_at_rest() {
        run_clear(&mut cloth, &colliders, 0.05);
        assert!(cloth.simulated_seconds() < 8.0);
    }
    assert_lies_well(&cloth, &colliders);
    let (low, high) = bounds(cloth.positions());
    assert!(low.y < 0.27 && high.y > 0.5, "{low} {high}");
    assert!((0.5..0.505).contains(&cloth.positions()[12 * 25 + 12].y));
    assert_eq!(cloth.step(1.0, &colliders), 0);

    // Rest is no illusion: it stays put when kept awake.
    let settled = cloth.positions().to_vec();
    cloth.configure(|settings| settings.sleep = false).unwrap();
    run(&mut cloth, &colliders, 1.0);
    let crept = farthest_apart(cloth.positions(), &settled);
    assert!(crept < 2e-3, "{crept}");

    cloth.configure(|settings| settings.sleep = true).unwrap();
    run(&mut cloth, &colliders, 1.0);
    colliders = with_floor([]);
    run(&mut cloth, &colliders, 0.3);
    assert!(bounds(cloth.positions()).1.y < 0.45);
}

fn rod_cannot_slip_between_vertices(solver: Solver) {
    let between = Vec3::new(0.0, 1.0, 0.5 / 15.0 - 0.02);
    let capsule = Collider::capsule(between - Vec3::X, between + Vec3::X, 0.001).unwrap();
    for rod in [capsule, block(Vec3::new(2.0, 0.002, 0.002), between)] {
        let (mut cloth, colliders) = (on(solver, cotton(15, 1.2)), with_floor([rod]));
        run_clear(&mut cloth, &colliders, 1.2);
        let (low, high) = bounds(cloth.positions());
        assert!(high.y > 1.0 && low.y < 0.6, "{low} {high}");
    }
}

fn spike_cannot_poke_through(solver: Solver) {
    let corners = vec![
        Vec3::new(0.013, 1.0, 0.021),
        Vec3::X * 0.1,
        Vec3::Z * 0.1,
        Vec3::new(-0.1, 0.0, -0.1),
    ];
    // Open at the bottom, and wound inside out.
    let colliders =
        with_floor([Collider::mesh(corners, vec![[0, 1, 2], [0, 2, 3], [0, 3, 1]]).unwrap()]);
    run_clear(&mut on(solver, cotton(16, 1.2)), &colliders, 1.2);
}

fn rests_on_a_ball_at_its_radius(solver: Solver) {
    let middle = Vec3::new(0.0, 0.6, 0.0);
    let (mut cloth, colliders) =
        (on(solver, cotton(20, 0.9)), with_floor([Collider::sphere(middle, 0.25).unwrap()]));
    run_clear(&mut cloth, &colliders, 1.2);
    let nearest = cloth.positions().iter().map(|p| p.distance(middle)).fold(f32::MAX, f32::min);
    assert!((0.25..0.256).contains(&nearest), "{nearest}");
}

fn slides_over_a_dense_mesh_as_over_a_plane(solver: Solver) {
    let ground = Sheet::square(1.5).resolution(224).cut().unwrap();
    assert!(ground.triangles().len() > 100_000);
    let dense = Collider::mesh(ground.positions().to_vec(), ground.triangles().to_vec()).unwrap();
    let [over_mesh, over_plane] = [dense, Collider::floor(0.0).unwrap()].map(|ground| {
        let sheet = Sheet::square(0.2).resolution(6).at(0.002 * Vec3::Y);
        let mut cloth = on(solver, Cloth::new(&sheet, Fabric::COTTON).unwrap());
        cloth.configure(|settings| settings.gravity.x = 9.81).unwrap();
        run(&mut cloth, &Colliders::from_iter([ground]), 0.5);
        center(&cloth)
    });
    assert!(
        over_plane.x > 0.3 && over_mesh.distance(over_plane) < 0.01,
        "{over_mesh} {over_plane}"
    );
}

fn moving_collider_carries_the_cloth(solver: Solver) {
    let (mut cloth, mut colliders) = (on(solver, cotton(16, 0.52)), Colliders::new());
    let tray = colliders.add(block(Vec3::splat(0.5), Vec3::ZERO));
    run(&mut cloth, &colliders, 0.5);
    let mut base = Vec3::ZERO;
    for frame in 1..=45 {
        // It rises, moves sideways and swells.
        let progress = (frame as f32 / 45.0).powi(2);
        base = progress * Vec3::new(0.5, 0.6, 0.0);
        colliders.update(tray, block(Vec3::new(0.5, 0.5 + 0.1 * progress, 0.5), base)).unwrap();
        run(&mut cloth, &colliders, FRAME);
        assert_no_crossings(&cloth, &colliders);
    }
    let middle = cloth.positions()[8 * 17 + 8];
    assert!(middle.distance(base + 0.6 * Vec3::Y) < 0.02, "{middle}");
}

fn falls_in_a_heap_without_crossing_itself(solver: Solver) {
    let on_end = Sheet::rectangle(1.0, 0.5).resolution(24).rotated(Quat::from_euler(
        Default::default(),
        0.0,
        0.2,
        1.5,
    ));
    let mut cloth = on(solver, Cloth::new(&on_end.at(0.7 * Vec3::Y), Fabric::SILK).unwrap());
    run_clear(&mut cloth, &with_floor([]), 1.5);
    assert!(bounds(cloth.positions()).1.y < 0.2);
}

fn one_piece_lands_on_another(solver: Solver) {
    let mut cloth = on(solver, cotton(12, 0.0));
    pin_in_place(&mut cloth, [0, 12, 156, 168]);
    run(&mut cloth, &Colliders::new(), 0.2);
    let sagged = cloth.positions().to_vec();
    let piece =
        cloth.add_piece(&Sheet::disc(0.4).resolution(8).at(0.3 * Vec3::Y), Fabric::DENIM).unwrap();
    assert!(farthest_apart(&cloth.positions()[..169], &sagged) < 1e-6);

    run_clear(&mut cloth, &Colliders::new(), 1.2);
    let vertices = cloth.pieces().nth(piece).unwrap().vertices;
    let lowest = bounds(&cloth.positions()[vertices]).0.y;
    assert!(lowest < 0.0 && lowest > bounds(&cloth.positions()[..169]).0.y, "{lowest}");
}

fn touching_layers_fall_as_fast_as_one(solver: Solver) {
    let [one, two] = [false, true].map(|doubled| {
        let mut cloth = on(solver, cotton(4, 0.0));
        if doubled {
            let upper = Sheet::square(0.7).resolution(3).at(0.005 * Vec3::Y);
            cloth.add_piece(&upper, Fabric::COTTON).unwrap();
        }
        cloth.configure(|settings| settings.air_density = 0.0).unwrap();
        run(&mut cloth, &Colliders::new(), 1.5);
        center(&cloth).y
    });
    assert!(one < -10.0 && (two - one).abs() < 0.01, "{one} {two}");
}

fn works_its_way_out_of_a_collider(solver: Solver) {
    let tilted = Affine3A::from_rotation_translation(Quat::from_rotation_z(0.1), 0.25 * Vec3::Y);
    let colliders = with_floor([Collider::cuboid(Vec3::splat(0.5), tilted).unwrap()]);
    let mut cloth = on(solver, cotton(16, 0.51));
    assert!(cloth.report(&colliders).collider_crossings > 0);
    run(&mut cloth, &colliders, 1.5);
    assert_lies_well(&cloth, &colliders);
    assert!(bounds(cloth.positions()).1.y > 0.52);
}

#[test]
fn report_counts_what_crosses() {
    let mut cloth = cotton(1, 0.0);
    let upright = Sheet::square(0.2)
        .resolution(1)
        .rotated(Quat::from_rotation_x(1.5))
        .at(Vec3::new(0.3, 0.0, -0.3));
    cloth.add_piece(&upright, Fabric::COTTON).unwrap();
    let ball = Collider::sphere(Vec3::new(-0.5, 0.0, -0.5), 0.1).unwrap();
    let report = cloth.report(&Colliders::from_iter([ball, Collider::floor(-0.05).unwrap()]));
    assert_eq!((report.self_crossings, report.collider_crossings), (2, 3));
}
