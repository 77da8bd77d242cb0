//! The two solvers agree. Folds are chaotic, so each scene is short or settles in only one way.

use check_cloth::rig::{on, run};
use drapery_cloth::glam::{Quat, Vec3};
use drapery_cloth::{Cloth, Collider, Colliders, Fabric, Settings, Sheet, Solver, Step};

use crate::scenes::*;

/// Runs a scene on both solvers, and asserts that no vertex ends `tolerance` from its twin.
#[track_caller]
fn agree(
    make: impl Fn() -> Cloth,
    colliders: &Colliders,
    seconds: f32,
    tolerance: f32,
) -> [Cloth; 2] {
    let [cpu, gpu] = [Solver::Cpu, Solver::Gpu].map(|solver| {
        let mut cloth = on(solver, make());
        cloth.configure(|settings| settings.sleep = false).unwrap();
        run(&mut cloth, colliders, seconds);
        assert_no_crossings(&cloth, colliders);
        cloth
    });
    let apart = farthest_apart(cpu.positions(), gpu.positions());
    assert!(apart < tolerance, "{apart} m apart");
    [cpu, gpu]
}

#[test]
fn with_pins_tethers_bending_and_wind() {
    let [cpu, _] = agree(banner, &Colliders::new(), 0.3, 1e-3);
    assert!(bounds(cpu.positions()).0.y < -0.2);
}

/// The CPU takes a shortcut on grids that the GPU does not, whichever way they lie and are cut.
#[test]
fn on_grids_with_ragged_edges_in_a_wind() {
    for sheet in [Sheet::rectangle(0.6, 0.35), Sheet::rectangle(0.35, 0.6), Sheet::disc(0.6)] {
        let blown = || {
            let sheet = sheet.resolution(17).rotated(Quat::from_rotation_z(0.3));
            let mut cloth = Cloth::new(&sheet, Fabric::SILK).unwrap();
            let wind = Vec3::new(1.0, 3.0, 0.5);
            cloth.configure(|it| (it.wind, it.self_collision) = (wind, false)).unwrap();
            cloth
        };
        agree(blown, &Colliders::new(), 0.1, 5e-5);

        // The shortcut takes a cell's yarns in another order. That shows in the stretch that a
        // sweep leaves beside a pin, which only short substeps remove.
        let pinned = || {
            let mut cloth = blown();
            pin_in_place(&mut cloth, [0, 5]);
            cloth.configure(|it| it.quality = 8.0).unwrap();
            cloth
        };
        agree(pinned, &Colliders::new(), 0.1, 2e-4);
    }
}

/// Three corners of each cell are pinned askew, so the fourth has next to no leverage on its shear.
#[test]
fn where_pins_leave_shear_no_leverage() {
    let skewed = || {
        let mut cloth = Cloth::new(&Sheet::square(0.4).resolution(4), Fabric::LEATHER).unwrap();
        for vertex in (0..25).filter(|vertex| vertex % 2 == 0 || vertex / 5 % 2 == 0) {
            let place = cloth.positions()[vertex];
            cloth.pin(vertex, place + 0.3 * place.z * Vec3::X).unwrap();
        }
        cloth
    };
    agree(skewed, &Colliders::new(), 0.2, 1e-3);
}

#[test]
fn over_a_rail_a_ball_and_a_box() {
    let props = [
        Collider::capsule(Vec3::new(0.0, 0.4, -1.0), Vec3::new(0.0, 0.4, 1.0), 0.1).unwrap(),
        Collider::sphere(0.25 * Vec3::Y, 0.25).unwrap(),
        block(Vec3::new(0.33, 0.5, 0.5), Vec3::ZERO),
    ];
    let runner = || {
        let sheet = Sheet::rectangle(0.7, 0.1).resolution(21).at(0.505 * Vec3::Y);
        let mut cloth = Cloth::new(&sheet, Fabric::DENIM).unwrap();
        cloth.configure(|settings| settings.drag = 8.0).unwrap();
        cloth
    };
    for prop in props {
        for cloth in agree(runner, &with_floor([prop]), 1.2, 3e-3) {
            assert!(cloth.stats().collider_contacts > 0 && bounds(cloth.positions()).0.y < 0.38);
        }
    }
}

/// The patch's triangles come last, so the GPU must climb its whole tree to get from the sheet's first.
#[test]
fn on_pairs_that_are_far_apart_at_rest() {
    let covered = || {
        let mut cloth = cotton(182, 0.0);
        let patch = Sheet::square(0.02).resolution(3).at(Vec3::new(9.0, 0.0, 0.0));
        cloth.add_piece(&patch, Fabric::COTTON).unwrap();
        let mut positions = cloth.positions().to_vec();
        positions[183 * 183..].iter_mut().for_each(|p| *p += Vec3::new(-9.48, 0.0008, -0.48));
        cloth.set_positions(&positions).unwrap();
        let lowest = Settings::LOWEST_QUALITY;
        cloth.configure(|it| (it.gravity, it.quality) = (Vec3::ZERO, lowest)).unwrap();
        cloth
    };
    for cloth in agree(covered, &Colliders::new(), 0.02, 3e-4) {
        assert!(cloth.stats().pairs > 16, "{:?}", cloth.stats());
    }
}

#[test]
fn in_a_stack_of_three_layers() {
    let stack = || {
        let mut cloth =
            Cloth::new(&Sheet::square(0.5).resolution(10).at(0.51 * Vec3::Y), Fabric::DENIM)
                .unwrap();
        for (layer, size) in [(1.0, 0.33), (2.0, 0.2)] {
            let sheet =
                Sheet::square(size).resolution(6).rotated(Quat::from_rotation_y(0.5 * layer));
            cloth.add_piece(&sheet.at((0.51 + 0.01 * layer) * Vec3::Y), Fabric::WOOL).unwrap();
        }
        cloth
    };
    let [cpu, gpu] = agree(stack, &stool(), 0.6, 1e-3);
    for stats in [cpu.stats(), gpu.stats()] {
        assert!(stats.self_contacts > 20 && stats.pairs >= stats.self_contacts, "{stats:?}");
        assert_eq!((stats.dropped_pairs, stats.crossings), (0, 0));
    }
    assert!(Step::ALL.iter().all(|&(_, step)| cpu.stats().time(step).is_some()));
    assert_eq!(gpu.stats().time(Step::Stretch), None);
}
