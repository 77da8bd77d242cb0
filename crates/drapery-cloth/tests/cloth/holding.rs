//! Grabs, pins, leashes and tethers.

use check_cloth::rig::{on, run};
use drapery_cloth::glam::{Quat, Vec3};
use drapery_cloth::{Cloth, Colliders, FRAME, Fabric, Ray, Settings, Sheet, Solver};

use crate::scenes::*;

on_both_solvers!(
    grab_holds_without_a_jump_and_follows_the_ray,
    released_cloth_keeps_the_hands_velocity,
    grab_gives_way_beyond_reach_and_at_obstacles,
    pins_come_and_go_while_running,
    pin_that_jumps_neither_tears_nor_sinks,
    a_pin_that_jumps_over_several_frames_is_stopped_by_a_wall,
    pins_may_gather_the_cloth,
    leash_limits_the_distance,
    tethers_bound_the_stretch,
);

fn grab_holds_without_a_jump_and_follows_the_ray(solver: Solver) {
    let (mut cloth, floor) = (on(solver, cotton(16, 0.01)), with_floor([]));
    run(&mut cloth, &floor, 0.6);
    let eye = Vec3::new(0.0, 1.0, 2.0);
    let ray = Ray::new(eye, Vec3::new(0.02, 0.0, 0.01) - eye);
    assert!(cloth.grab(Ray::new(eye, Vec3::Y)).is_none());

    let (before, grab) = (cloth.positions().to_vec(), cloth.grab(ray).unwrap());
    assert_eq!(grab.vertex(), 8 * 17 + 8);
    cloth.drag(&grab, ray).unwrap();
    run(&mut cloth, &floor, 0.1);
    assert!(farthest_apart(cloth.positions(), &before) < 1e-4);

    let offset = before[grab.vertex()] - ray.at(grab.distance());
    for frame in 1..=60 {
        let ray = Ray::new(eye, Vec3::new(0.3, 1.0, 0.0) * frame as f32 / 60.0 - eye);
        cloth.drag(&grab, ray).unwrap();
        run(&mut cloth, &floor, FRAME);
        let lag = cloth.positions()[grab.vertex()].distance(ray.at(grab.distance()) + offset);
        assert!(lag < 2e-3, "{lag} m behind in frame {frame}");
    }
    assert_lies_well(&cloth, &floor);
    cloth.release(grab);
    run(&mut cloth, &floor, 1.5);
    assert!(bounds(cloth.positions()).1.y < 0.3);
}

fn released_cloth_keeps_the_hands_velocity(solver: Solver) {
    let mut cloth = on(solver, cotton(8, 0.0));
    cloth
        .configure(|settings| (settings.gravity, settings.air_density) = (Vec3::ZERO, 0.0))
        .unwrap();
    let (start, grab) = (cloth.positions()[44], cloth.grab_vertex(44).unwrap());
    // Up to 1.5 m/s, gently enough to leave the cloth no bounce of its own.
    for frame in 1..=60 {
        cloth.drag_to(&grab, start + Vec3::X * 0.75 * (FRAME * frame as f32).powi(2)).unwrap();
        run(&mut cloth, &Colliders::new(), FRAME);
    }
    cloth.release(grab);
    run(&mut cloth, &Colliders::new(), 0.1);
    let velocity = cloth.velocities().nth(44).unwrap();
    assert!(velocity.distance(1.5 * Vec3::X) < 0.2, "{velocity}");
}

fn grab_gives_way_beyond_reach_and_at_obstacles(solver: Solver) {
    let mut cloth = on(solver, cotton(16, 1.0));
    pin_in_place(&mut cloth, [0]);
    let grab = cloth.grab_vertex(16).unwrap();
    cloth.drag_to(&grab, Vec3::new(50.0, 1.0, -0.5)).unwrap();
    run(&mut cloth, &Colliders::new(), 1.0);
    let reach = cloth.positions()[16].distance(cloth.positions()[0]);
    assert!((1.0..1.05).contains(&reach), "{reach}");

    let (mut cloth, colliders) = (on(solver, cotton(16, 0.52)), stool());
    let grab = cloth.grab_vertex(8 * 17 + 8).unwrap();
    cloth.drag_to(&grab, Vec3::NEG_Y * 10.0).unwrap();
    run(&mut cloth, &colliders, 1.0);
    assert_lies_well(&cloth, &colliders);
    assert!(cloth.positions()[grab.vertex()].y > 0.5);
}

fn pins_come_and_go_while_running(solver: Solver) {
    let (mut cloth, nothing) = (on(solver, cotton(12, 0.0)), Colliders::new());
    run(&mut cloth, &nothing, 0.1);
    let target = Vec3::new(3.0, 1.0, 0.0);
    cloth.pin(0, target).unwrap();
    assert_eq!(cloth.pins().collect::<Vec<_>>(), [(0, target)]);
    run(&mut cloth, &nothing, 2.0);
    assert!(cloth.positions()[0].distance(target) < 1e-5);
    assert_lies_well(&cloth, &nothing);

    assert!(cloth.unpin(0) && !cloth.unpin(0));
    run(&mut cloth, &nothing, 0.3);
    assert!(cloth.positions()[0].y < 0.8);
}

fn pin_that_jumps_neither_tears_nor_sinks(solver: Solver) {
    let (mut cloth, colliders) = (on(solver, cotton(8, 0.01)), with_floor([]));
    cloth.pin(0, Vec3::new(-2.0, -1.0, -2.0)).unwrap();
    for _ in 0..20 {
        run(&mut cloth, &colliders, 0.05);
        assert_no_crossings(&cloth, &colliders);
        let strain = cloth.report(&colliders).max_strain;
        // The cloth arrives at 13 m/s, and cracks like a whip.
        assert!(strain < 0.5, "{strain} at {} s", cloth.simulated_seconds());
    }
    assert!(cloth.positions()[0].distance(Vec3::new(-2.0, 0.0, -2.0)) < 0.005);
}

fn pins_may_gather_the_cloth(solver: Solver) {
    let upright = Sheet::rectangle(1.3, 0.7).resolution(21).rotated(Quat::from_rotation_x(1.5));
    let mut cloth = on(solver, Cloth::new(&upright, Fabric::WOOL).unwrap());
    for vertex in 0..22 {
        cloth.pin(vertex, cloth.positions()[vertex] * Vec3::new(0.9, 1.0, 1.0)).unwrap();
    }
    run(&mut cloth, &Colliders::new(), 0.5);
    assert!(cloth.report(&Colliders::new()).max_strain < 0.11);
    assert!(bounds(&cloth.positions()[22..]).1.y < cloth.positions()[0].y);
}

fn leash_limits_the_distance(solver: Solver) {
    let mut cloth = on(solver, cotton(4, 0.0));
    for (vertex, anchor) in cloth.positions().to_vec().into_iter().enumerate() {
        cloth.leash(vertex, anchor, 0.1).unwrap();
    }
    run(&mut cloth, &Colliders::new(), 0.5);
    assert!(cloth.positions().iter().all(|position| (position.y + 0.1).abs() < 1e-3));
}

fn tethers_bound_the_stretch(solver: Solver) {
    let mut fabric = Fabric::COTTON;
    (fabric.warp_stiffness, fabric.weft_stiffness, fabric.strain_limit) = (2.0, 2.0, 1.0);
    let sheet = Sheet::rectangle(1.0, 0.5).resolution(12).rotated(Quat::from_rotation_x(0.5));
    let [tethered, free] = [true, false].map(|tethers| {
        let mut cloth = on(solver, Cloth::new(&sheet, fabric).unwrap());
        cloth
            .configure(|settings| {
                (settings.tethers, settings.quality) = (tethers, Settings::LOWEST_QUALITY)
            })
            .unwrap();
        pin_in_place(&mut cloth, [0]);
        run(&mut cloth, &Colliders::new(), 1.5);
        cloth.positions()[0].distance(cloth.positions()[90]) / 1.0_f32.hypot(0.5)
    });
    assert!(tethered < 1.03 && free > 1.1, "{tethered} {free}");
}

/// On the GPU, the later frames are planned from where the cloth was before the jump.
fn a_pin_that_jumps_over_several_frames_is_stopped_by_a_wall(solver: Solver) {
    let wall = Colliders::from_iter([block(Vec3::new(0.1, 4.0, 4.0), Vec3::new(0.7, -2.0, 0.0))]);
    for frames in 2..=Cloth::MOST_FRAMES {
        let sheet = Sheet::square(1.0).resolution(8);
        let mut cloth = on(solver, Cloth::new(&sheet, Fabric::COTTON).unwrap());
        cloth.pin(8, cloth.positions()[8]).unwrap();
        run(&mut cloth, &wall, FRAME);
        cloth.pin(8, Vec3::new(1.6, 0.0, -0.5)).unwrap();
        cloth.step(frames as f32 * FRAME, &wall);
        run(&mut cloth, &wall, FRAME);
        assert!(cloth.positions()[8].x < 0.65, "{frames} frames: {}", cloth.positions()[8]);
    }
}
