//! Cloth whose rest shape is a flat pattern, and not the shape that it starts in.

use check_cloth::rig::{on, run};
use drapery_cloth::glam::{Vec3, Vec3Swizzles};
use drapery_cloth::{Cloth, ClothMesh, Colliders, Fabric, Pattern, Sheet, Solver};

on_both_solvers!(a_rolled_and_shrunken_strip_opens_to_its_pattern);

fn a_rolled_and_shrunken_strip_opens_to_its_pattern(solver: Solver) {
    let sheet = Sheet::square(0.1).resolution(6).cut().unwrap();
    let rolled =
        |at: &Vec3| 0.95 * Vec3::new(0.04 * (at.x / 0.04).sin(), 0.04 * (at.x / 0.04).cos(), at.z);
    // Every other triangle is wound the wrong way, so its corners must be turned with it.
    let mut triangles = sheet.triangles().to_vec();
    triangles.iter_mut().step_by(2).for_each(|triangle| triangle.swap(1, 2));
    let flat = triangles.iter().map(|it| it.map(|v| sheet.positions()[v as usize].xz())).collect();
    let mesh = ClothMesh::new(sheet.positions().iter().map(rolled).collect(), triangles).unwrap();
    let mut cloth =
        on(solver, Cloth::new(&mesh.with_flat_triangles(flat).unwrap(), Fabric::LEATHER).unwrap());
    cloth
        .configure(|settings| {
            (settings.gravity, settings.self_collision, settings.drag) = (Vec3::ZERO, false, 10.0)
        })
        .unwrap();
    run(&mut cloth, &Colliders::new(), 1.0);
    for (a, b) in [(0, 6), (0, 48), (6, 42), (42, 48)] {
        let [found, cut] = [cloth.positions(), sheet.positions()].map(|it| it[a].distance(it[b]));
        assert!((found / cut - 1.0).abs() < 0.01, "{found} m, cut as {cut}");
    }
}
