//! Violent grabs, teleported pins and uneven frames, from a seed.

use check_cloth::rig::{on, run};
use drapery_cloth::glam::Vec3;
use drapery_cloth::{Cloth, Collider, FRAME, Fabric, Settings, Sheet, Solver};

use crate::scenes::*;

on_both_solvers!(survives_abuse);

fn survives_abuse(solver: Solver) {
    let rounds =
        [(Fabric::COTTON, 1.0), (Fabric::SILK, Settings::LOWEST_QUALITY), (Fabric::LEATHER, 1.0)];
    // A software adapter is some fifty times slower than the CPU solver.
    let cells = if solver == Solver::Cpu { 20 } else { 8 };
    for (seed, (fabric, quality)) in rounds.into_iter().enumerate() {
        let mut cloth = on(
            solver,
            Cloth::new(&Sheet::square(1.0).resolution(cells).at(0.5 * Vec3::Y), fabric).unwrap(),
        );
        cloth.configure(|settings| settings.quality = quality).unwrap();
        abuse(&mut cloth, fastrand::Rng::with_seed(seed as u64));
    }
}

fn abuse(cloth: &mut Cloth, mut random: fastrand::Rng) {
    let wire =
        Collider::capsule(Vec3::new(-1.0, 0.9, 0.3), Vec3::new(1.0, 0.9, 0.3), 0.002).unwrap();
    let colliders = with_floor([block(Vec3::new(0.5, 0.4, 0.3), Vec3::ZERO), wire]);
    let (mut vertex, mut grab) = (0, None);
    while cloth.simulated_seconds() < 15.0 {
        let anywhere = Vec3::new(random.f32() - 0.5, random.f32() - 0.2, random.f32() - 0.5) * 3.0;
        match (random.u8(..40), &grab) {
            (0, _) => {
                grab.take().into_iter().for_each(|grab| cloth.release(grab));
                cloth.unpin(vertex);
                vertex = random.usize(..cloth.positions().len());
                grab = random.bool().then(|| cloth.grab_vertex(vertex).unwrap());
            }
            (1..6, Some(grab)) => cloth.drag_to(grab, anywhere).unwrap(),
            (1..6, None) => cloth.pin(vertex, anywhere).unwrap(),
            _ => {}
        }
        cloth.step(
            [0.0, 0.3 * FRAME, FRAME, FRAME, 2.5 * FRAME, 2.0][random.usize(..6)],
            &colliders,
        );
        run(cloth, &colliders, FRAME);
        assert_eq!(
            cloth.report(&colliders).collider_crossings,
            0,
            "at {} s",
            cloth.simulated_seconds()
        );
    }
    grab.into_iter().for_each(|grab| cloth.release(grab));
    cloth.unpin(vertex);
    cloth.configure(|settings| settings.quality = 1.0).unwrap();
    run(cloth, &colliders, 4.0);
    assert_lies_well(cloth, &colliders);
}
