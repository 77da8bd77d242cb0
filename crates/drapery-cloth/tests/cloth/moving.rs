//! Colliders and pins that move: travelling, gathering and pinching.

use std::f32::consts::TAU;

use check_cloth::rig::{on, run};
use drapery_cloth::glam::{Affine3A, Vec2, Vec3};
use drapery_cloth::{Cloth, Collider, Colliders, FRAME, Fabric, Sheet, Solver};

use crate::scenes::*;
use crate::shapes::*;

on_both_solvers!(
    closing_ring_gathers_a_curtain,
    pinched_cloth_stays_calm_and_comes_out_whole,
    snag_does_not_hold_against_a_pin_or_a_leash;
    drape_is_the_same_in_a_moving_frame,
);

/// Two sheets, one pinned at a corner, that fall on a stool while everything travels at `speed`.
fn drape_travelling_at(solver: Solver, speed: f32) -> (Vec<Vec3>, Vec2) {
    let mut cloth = cotton(16, 0.55);
    cloth.add_piece(&Sheet::disc(0.8).resolution(12).at(0.6 * Vec3::Y), Fabric::WOOL).unwrap();
    let (mut cloth, mut colliders) = (on(solver, cloth), Colliders::new());
    let props =
        |base: Vec3| [block(Vec3::splat(0.5), base), Collider::plane(base, Vec3::Y).unwrap()];
    let (ids, corner) = (props(Vec3::ZERO).map(|prop| colliders.add(prop)), cloth.positions()[0]);

    // Gravity along the way brings the cloth up to speed without bending it.
    let heading = Vec3::new(0.8, 0.0, 0.6);
    cloth
        .configure(|s| (s.gravity, s.air_density, s.sleep) = (2.0 * speed * heading, 0.0, false))
        .unwrap();
    let (mut base, start, mut strain) = (Vec3::ZERO, center(&cloth), Vec2::ZERO);
    for frame in 0..150 {
        if frame == 30 {
            base = center(&cloth) - start;
            cloth.configure(|settings| settings.gravity = Vec3::NEG_Y * 9.81).unwrap();
        }
        let seconds = (frame + 1) as f32 * FRAME;
        base += speed * (2.0 * seconds).min(1.0) * FRAME * heading;
        ids.into_iter().zip(props(base)).for_each(|(id, prop)| colliders.update(id, prop).unwrap());
        if frame >= 30 {
            cloth.pin(0, base + corner).unwrap();
        }
        run(&mut cloth, &colliders, FRAME);
        assert_no_crossings(&cloth, &colliders);
        // With no air the hems swing on, so one frame's strain is a matter of chance.
        let report = cloth.report(&colliders);
        strain += f32::from(frame >= 90) * Vec2::new(report.mean_strain, report.p99_strain);
    }
    (cloth.positions().iter().map(|&position| position - base).collect(), strain)
}

fn drape_is_the_same_in_a_moving_frame(solver: Solver) {
    let [(still, at_rest), (moving, under_way)] =
        [0.0, 10.0].map(|v| drape_travelling_at(solver, v));
    for ratio in (under_way / at_rest).to_array() {
        assert!((1.0 / 1.5..1.5).contains(&ratio), "{at_rest:?} {under_way:?}");
    }
    for on_the_stool in [0, 8 * 17 + 8, 17 * 17 + 60] {
        let apart = still[on_the_stool].distance(moving[on_the_stool]);
        assert!(apart < 0.01, "vertex {on_the_stool} is {apart} m off");
    }
}

/// A pleated curtain, `cells` wide, and a ring round its middle that closes over `seconds`.
pub fn gather(solver: Solver, cells: u32, seconds: f32, mut watch: impl FnMut(&Cloth, &Colliders)) {
    let width = cells as f32 * 0.03;
    let curtain = surface([cells, 3 * cells / 2], |u, v| {
        let pleat = 0.022 * width * (6.0 * TAU * u).sin();
        Vec3::new(0.6 * width * (u - 0.5), width * (0.75 - 1.5 * v), pleat)
    });
    let ring = |open: f32| {
        let radii = Vec3::new(0.05, 0.0, 0.038).lerp(Vec3::new(0.3 * width + 0.1, 0.0, 0.15), open);
        let torus = surface([24, 8], |u, v| {
            let ((sine, cosine), (up, out)) =
                ((TAU * u.fract()).sin_cos(), (TAU * v.fract()).sin_cos());
            (radii + 0.02 * out) * Vec3::new(cosine, 0.0, sine) + 0.02 * up * Vec3::Y
        });
        solid(&torus, Affine3A::from_translation((1.0 - open) * 0.3 * width * Vec3::X))
    };
    let mut cloth = on(solver, Cloth::new(&curtain, Fabric::WOOL).unwrap());
    pin_in_place(&mut cloth, 0..=cells as usize);
    let mut colliders = Colliders::new();
    let id = colliders.add(ring(1.0));
    for frame in 0..((seconds + 1.0) / FRAME) as u32 {
        colliders.update(id, ring((1.0 - frame as f32 * FRAME / seconds).max(0.0))).unwrap();
        run(&mut cloth, &colliders, FRAME);
        watch(&cloth, &colliders);
    }
}

fn closing_ring_gathers_a_curtain(solver: Solver) {
    let mut last = None;
    gather(solver, 18, 1.5, |cloth, colliders| {
        let report = cloth.report(colliders);
        assert_eq!(report.collider_crossings, 0, "at {} s", cloth.simulated_seconds());
        let level = cloth.positions().iter().filter(|position| position.y.abs() < 0.02);
        last = Some((report, bounds(&level.copied().collect::<Vec<_>>())));
    });
    let (report, (low, high)) = last.unwrap();
    assert!(report.self_crossings == 0 && report.max_strain <= 0.25, "{report:?}");
    assert!(high.x - low.x < 0.08, "{low} {high}");
}

fn pinched_cloth_stays_calm_and_comes_out_whole(solver: Solver) {
    let hanging = surface([14, 16], |u, v| {
        Vec3::new(0.001 * (9.0 * u).sin(), 0.3 - 0.5 * v, 0.44 * (u - 0.5))
    });
    let mut cloth = on(solver, Cloth::new(&hanging, Fabric::COTTON).unwrap());
    pin_in_place(&mut cloth, 0..=14);
    let at = |x: f32| Affine3A::from_translation(x * Vec3::X);
    let mut colliders = Colliders::from_iter([solid(&limb(0.15, -0.3, 0.2), at(-0.16))]);
    let arm = |x: f32| solid(&limb(0.05, -0.15, 0.1), at(x));
    let id = colliders.add(arm(0.1));
    // The arm sinks 2 cm into the body, stays for 1.5 s, and leaves.
    for frame in 0..210 {
        let seconds = frame as f32 * FRAME;
        colliders
            .update(id, arm(0.02 + 0.16 * ((seconds - 1.25).abs() - 0.75).clamp(0.0, 0.5)))
            .unwrap();
        run(&mut cloth, &colliders, FRAME);
        let fastest = cloth.velocities().map(Vec3::length).fold(0.0, f32::max);
        let strain = cloth.report(&colliders).max_strain;
        assert!(fastest < 1.5 && strain < 0.5, "{fastest} m/s and {strain} at {seconds} s");
    }
    assert_lies_well(&cloth, &colliders);
}

fn snag_does_not_hold_against_a_pin_or_a_leash(solver: Solver) {
    for slack in [0.0, 0.03] {
        let sheet = surface([8, 8], |u, v| Vec3::new(0.0, 0.5 - 0.3 * v, 0.3 * (u - 0.5)));
        let mut cloth = on(solver, Cloth::new(&sheet, Fabric::COTTON).unwrap());
        let wall = with_floor([block(Vec3::new(0.05, 1.0, 1.0), 0.2 * Vec3::X)]);
        for frame in 1..=120 {
            let shift = Vec3::X * (frame as f32 * FRAME).min(1.0);
            for (vertex, &start) in sheet.positions().iter().enumerate().take(9) {
                match slack {
                    0.0 => cloth.pin(vertex, start + shift).unwrap(),
                    _ => cloth.leash(vertex, start + shift, slack).unwrap(),
                }
            }
            run(&mut cloth, &wall, FRAME);
            let behind = cloth.positions()[4].distance(sheet.positions()[4] + shift);
            assert!(behind < slack + if slack == 0.0 { 1e-4 } else { 0.05 }, "{behind}");
        }
        assert_lies_well(&cloth, &wall);
        assert!(bounds(cloth.positions()).0.x > 0.7);
    }
}
