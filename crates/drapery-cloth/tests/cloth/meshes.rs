//! Any mesh as cloth, and parameters out of range.

use check_cloth::rig::{on, run};
use drapery_cloth::glam::{Affine3A, Vec3};
use drapery_cloth::{Cloth, ClothMesh, Collider, Colliders, Error, Fabric, Pattern, Sheet, Solver};

use crate::scenes::*;

on_both_solvers!(
    sloppy_mesh_simulates_with_warnings,
    keeps_its_rest_curvature,
    irregular_mesh_drapes
);

fn sheet(cells: u32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let mesh = Sheet::square(1.0).resolution(cells).at(0.55 * Vec3::Y).cut().unwrap();
    (mesh.positions().to_vec(), mesh.triangles().to_vec())
}

fn cloth_of(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>, fabric: Fabric) -> Cloth {
    Cloth::new(&ClothMesh::new(positions, triangles).unwrap(), fabric).unwrap()
}

#[test]
fn seams_are_welded_and_vertices_keep_their_order() {
    let (positions, triangles) = sheet(10);
    let corners = triangles.as_flattened().to_vec();
    let soup = corners.iter().map(|&vertex| positions[vertex as usize]).collect();
    let mut split =
        cloth_of(soup, (0..200).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]).collect(), Fabric::COTTON);
    let mut whole = cloth_of(positions, triangles, Fabric::COTTON);
    run(&mut split, &stool(), 0.5);
    run(&mut whole, &stool(), 0.5);
    let expected: Vec<Vec3> =
        corners.iter().map(|&vertex| whole.positions()[vertex as usize]).collect();
    assert_eq!(split.positions(), expected);
    assert!(split.warnings().is_empty());
}

fn sloppy_mesh_simulates_with_warnings(solver: Solver) {
    let (mut positions, mut triangles) = sheet(10);
    // A back face with vertices of its own, a flipped triangle, two with no area, a fin and a stray.
    positions.extend_from_within(..);
    triangles.extend(triangles.clone().into_iter().map(|[a, b, c]| [a + 121, c + 121, b + 121]));
    triangles[77].swap(0, 1);
    positions.extend([positions[60] + Vec3::new(0.05, 0.1, 0.0), Vec3::splat(2.0)]);
    triangles.extend([[0, 0, 1], [0, 1, 2], [60, 61, 242]]);

    let mut cloth = on(solver, cloth_of(positions, triangles, Fabric::COTTON));
    let warnings = cloth.warnings().join("\n");
    for expected in [
        "2 cloth triangles have no area",
        "200 cloth triangles repeat",
        "1 cloth vertices",
        "1 cloth edges",
    ] {
        assert!(warnings.contains(expected), "{warnings}");
    }
    assert!(cloth.normals()[13].y > 0.99 && cloth.normals()[13 + 121].y < -0.99);
    run(&mut cloth, &stool(), 1.0);
    assert_lies_well(&cloth, &stool());
}

fn keeps_its_rest_curvature(solver: Solver) {
    let (flat, triangles) = sheet(12);
    let arch: Vec<Vec3> = flat
        .iter()
        .map(|p| 0.2 * Vec3::new((3.0 * p.x).sin(), (3.0 * p.x).cos(), 3.0 * p.z))
        .collect();
    let mut cloth = on(solver, cloth_of(arch.clone(), triangles, Fabric::LEATHER));
    cloth
        .configure(|settings| {
            (settings.gravity, settings.air_density, settings.drag) = (Vec3::ZERO, 0.0, 2.0)
        })
        .unwrap();
    run(&mut cloth, &Colliders::new(), 0.3);
    assert!(farthest_apart(cloth.positions(), &arch) < 1e-4);

    cloth.set_positions(&flat.iter().map(|&p| 0.6 * p).collect::<Vec<_>>()).unwrap();
    run(&mut cloth, &Colliders::new(), 4.0);
    let span = |positions: &[Vec3]| positions[0].distance(positions[12]);
    assert!(
        (span(cloth.positions()) / span(&arch) - 1.0).abs() < 0.1,
        "{}",
        span(cloth.positions())
    );
}

fn irregular_mesh_drapes(solver: Solver) {
    let (mut positions, mut triangles) = sheet(32);
    let mut random = fastrand::Rng::with_seed(1);
    positions
        .iter_mut()
        .for_each(|p| *p += 0.6 / 32.0 * Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5));
    random.shuffle(&mut triangles);
    let mut cloth = on(solver, cloth_of(positions, triangles, Fabric::COTTON));
    run(&mut cloth, &stool(), 1.5);
    assert_lies_well(&cloth, &stool());
    assert!(bounds(cloth.positions()).0.y < 0.3);
}

/// At quality 1 the solver adds a little stretch, though not to a mesh as coarse as 16 cells.
#[test]
fn finer_mesh_hangs_the_same() {
    for (meshes, quality, tolerance) in [([40, 80], 1.0, 2e-3), ([16, 48], 2.0, 5e-4)] {
        let [coarse, fine] = meshes.map(|cells| {
            let mut cloth = cotton(cells, 0.0);
            cloth.configure(|settings| (settings.drag, settings.quality) = (4.0, quality)).unwrap();
            pin_in_place(&mut cloth, 0..=cells as usize);
            run(&mut cloth, &Colliders::new(), 0.5);
            let swinging = cloth.positions()[cloth.positions().len() - 1];
            run(&mut cloth, &Colliders::new(), 3.0);
            [swinging, cloth.positions()[cloth.positions().len() - 1]]
        });
        assert!(
            coarse[0].distance(fine[0]) < 0.03 && (coarse[1].y - fine[1].y).abs() < tolerance,
            "{coarse:?} {fine:?}"
        );
    }
}

#[test]
fn disc_is_round_at_every_resolution() {
    for cells in 4..80 {
        let disc = Sheet::disc(2.0).resolution(cells).cut().unwrap();
        let areas = disc.triangles().iter().map(|triangle| {
            let [a, b, c] = triangle.map(|vertex| disc.positions()[vertex as usize]);
            0.5 * (b - a).cross(c - a).y
        });
        let cell = (2.0 / cells as f32).powi(2);
        assert!(areas.clone().all(|area| area > 0.1 * cell), "{cells} cells");
        // Chords of up to √5 cells cut off at most 5π/6 cells in all.
        assert!((areas.sum::<f32>() - std::f32::consts::PI).abs() < 2.7 * cell, "{cells} cells");
        assert!(disc.positions().iter().all(|position| position.length() < 1.0001));
    }
}

#[test]
fn bad_input_is_refused_by_name() {
    fn message<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
        result.unwrap_err().to_string()
    }
    let mut cloth = cotton(2, 0.0);
    let mut fabric = Fabric::COTTON;
    fabric.density = f32::NAN;
    let line = ClothMesh::new(vec![Vec3::ZERO, Vec3::X, 2.0 * Vec3::X], vec![[0, 1, 2]]).unwrap();
    let refusals = [
        (message(cloth.set_fabric(0, fabric)), "density is NaN"),
        (message(cloth.set_fabric(1, Fabric::SILK)), "no piece 1"),
        (message(cloth.configure(|settings| settings.quality = 0.0)), "quality is 0"),
        (message(cloth.pin(9, Vec3::ZERO)), "no vertex 9"),
        (message(cloth.pin(0, Vec3::INFINITY)), "target is inf"),
        (message(cloth.set_positions(&[])), "0 positions were given for 9"),
        (message(Cloth::new(&Sheet::rectangle(1.0, -1.0), Fabric::SILK)), "depth is -1"),
        (message(Cloth::new(&Sheet::square(1.0).resolution(0), Fabric::SILK)), "resolution is 0"),
        (message(Cloth::new(&line, Fabric::SILK)), "no triangle with any area"),
        (message(ClothMesh::new(vec![Vec3::ZERO], vec![[0, 0, 1]])), "no vertex 1"),
        (message(Collider::sphere(Vec3::ZERO, -1.0)), "radius is -1"),
        (message(Collider::plane(Vec3::ZERO, Vec3::ZERO)), "normal"),
        (message(Collider::cuboid(Vec3::ONE, Affine3A::NAN)), "NaN"),
    ];
    for (message, expected) in refusals {
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(
        (cloth.settings().quality, cloth.pieces().next().unwrap().fabric),
        (1.0, Fabric::COTTON)
    );
}

#[test]
fn zeros_and_extremes_are_in_range() {
    let (mut nothing, mut everything) = (Fabric::COTTON, Fabric::COTTON);
    (nothing.friction, nothing.static_friction, nothing.damping) = (0.0, 0.0, 0.0);
    (nothing.bending_rigidity, nothing.shear_stiffness, nothing.thickness, nothing.density) =
        (0.0, 0.0, 0.0, 0.001);
    (everything.warp_stiffness, everything.weft_stiffness, everything.shear_stiffness) =
        (1e9, 1e9, 1e9);
    (everything.bending_rigidity, everything.damping, everything.friction) = (1000.0, 10.0, 10.0);
    for fabric in [nothing, everything] {
        let mut cloth =
            Cloth::new(&Sheet::square(1.0).resolution(16).at(0.55 * Vec3::Y), fabric).unwrap();
        run(&mut cloth, &stool(), 2.0);
        assert_lies_well(&cloth, &stool());
    }
}
