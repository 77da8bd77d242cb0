//! Props and measures that several tests share.

use drapery_cloth::glam::{Affine3A, Vec3};
use drapery_cloth::{Cloth, Collider, Colliders, Fabric, Sheet};

/// A metre of cotton lying flat at this height.
pub fn cotton(cells: u32, height: f32) -> Cloth {
    Cloth::new(&Sheet::square(1.0).resolution(cells).at(height * Vec3::Y), Fabric::COTTON).unwrap()
}

/// Four tiles on the GPU, with pins, tethers, bending and wind.
pub fn banner() -> Cloth {
    let mut cloth = cotton(30, 0.0);
    pin_in_place(&mut cloth, [0, 30]);
    cloth.configure(|settings| settings.wind = Vec3::new(1.0, 0.0, 2.0)).unwrap();
    cloth
}

/// A box standing on `base`.
pub fn block(size: Vec3, base: Vec3) -> Collider {
    Collider::cuboid(size, Affine3A::from_translation(base + 0.5 * size.y * Vec3::Y)).unwrap()
}

pub fn with_floor(props: impl IntoIterator<Item = Collider>) -> Colliders {
    props.into_iter().chain([Collider::floor(0.0).unwrap()]).collect()
}

/// Half a metre each way, on a floor.
pub fn stool() -> Colliders {
    with_floor([block(Vec3::splat(0.5), Vec3::ZERO)])
}

pub fn pin_in_place(cloth: &mut Cloth, vertices: impl IntoIterator<Item = usize>) {
    vertices.into_iter().for_each(|vertex| cloth.pin(vertex, cloth.positions()[vertex]).unwrap());
}

pub fn center(cloth: &Cloth) -> Vec3 {
    cloth.positions().iter().sum::<Vec3>() / cloth.positions().len() as f32
}

/// The least and greatest of each coordinate.
pub fn bounds(positions: &[Vec3]) -> (Vec3, Vec3) {
    positions.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &p| (low.min(p), high.max(p)))
}

pub fn farthest_apart(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

#[track_caller]
pub fn assert_no_crossings(cloth: &Cloth, colliders: &Colliders) {
    let report = cloth.report(colliders);
    assert_eq!(
        (report.collider_crossings, report.self_crossings),
        (0, 0),
        "at {} s",
        cloth.simulated_seconds()
    );
}

#[track_caller]
pub fn assert_lies_well(cloth: &Cloth, colliders: &Colliders) {
    assert_no_crossings(cloth, colliders);
    let report = cloth.report(colliders);
    assert!(
        report.mean_strain <= 0.01 && report.p99_strain <= 0.05 && report.max_strain <= 0.25,
        "{report:?}"
    );
}
