use drapery_geom::glam::{Affine3A, Quat, Vec3, vec3};
use drapery_geom::{Aabb, Ray, Transform, TransformError, invert_affine};

#[test]
fn an_empty_box_is_the_identity_of_merge_and_has_no_centre() {
    let bounds = Aabb::new(Vec3::ZERO, vec3(2.0, 3.0, 6.0));
    assert_eq!(Aabb::EMPTY.merge(bounds), bounds);
    assert_eq!((bounds.diagonal(), bounds.center()), (7.0, Some(vec3(1.0, 1.5, 3.0))));
    let empty = Aabb::EMPTY.transformed(&Affine3A::from_rotation_x(1.0)).padded(1.0);
    assert_eq!((empty.center(), empty.size()), (None, Vec3::ZERO));
    assert!(!empty.intersects(&bounds) && Aabb::new(Vec3::Y, Vec3::X).is_empty());
}

#[test]
fn a_turned_box_is_the_box_of_its_corners() {
    let bounds = Aabb::new(Vec3::NEG_ONE, vec3(2.0, 3.0, 6.0));
    let turn = Transform::from_euler(vec3(0.3, 1.0, 2.0)).matrix();
    let corners = bounds.corners().map(|corner| turn.transform_point3(corner));
    assert_eq!(bounds.transformed(&turn), Aabb::from_points(corners));
}

#[test]
fn matrices_survive_decomposition_with_mirrors_zeros_and_at_any_size() {
    for signs in 0..27 {
        for size in [1e-20, 1.0, 1e20] {
            let sign = |digit: i32| (signs / digit % 3 - 1) as f32;
            let scale = vec3(sign(1), 2.0 * sign(3), 3.0 * sign(9)) * size;
            let matrix = Transform { scale, ..Transform::from_euler(vec3(0.3, 1.0, 2.0)) }.matrix();
            let again = Transform::from_matrix(matrix).unwrap().matrix();
            assert!(again.abs_diff_eq(matrix, 1e-5 * size), "{scale}");
            assert_eq!(invert_affine(&matrix).is_some(), scale.cmpne(Vec3::ZERO).all());
        }
    }
}

#[test]
fn composing_and_inverting_are_exact_or_refused() {
    let turn =
        Transform { translation: Vec3::X, ..Transform::from_rotation(Quat::from_rotation_z(0.7)) };
    let even = Transform { scale: Vec3::splat(2.0), ..turn };
    let undone = even.inverse().unwrap().compose(&even).unwrap();
    assert!(undone.matrix().abs_diff_eq(Affine3A::IDENTITY, 1e-6));
    let uneven = Transform::from_scale(vec3(2.0, 1.0, 1.0));
    assert_eq!(uneven.compose(&turn), Err(TransformError::Shear));
    assert_eq!(turn.compose(&uneven).unwrap().inverse(), Err(TransformError::Shear));
    assert_eq!(Transform::from_scale(Vec3::X).inverse(), Err(TransformError::Singular));
}

#[test]
fn euler_angles_compose_z_y_x_and_survive_the_poles() {
    for y in [-std::f32::consts::FRAC_PI_2, 0.4, std::f32::consts::FRAC_PI_2] {
        let turn = Transform::from_euler(vec3(0.3, y, -1.1));
        let product = Affine3A::from_rotation_z(-1.1)
            * Affine3A::from_rotation_y(y)
            * Affine3A::from_rotation_x(0.3);
        assert!(Transform::from_euler(turn.euler()).matrix().abs_diff_eq(product, 1e-5));
    }
}

#[test]
fn a_triangle_is_hit_from_both_sides_and_not_from_behind_the_origin() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y];
    for side in [1.0, -1.0] {
        let origin = vec3(0.25, 0.5, 2.0 * side);
        let hit = Ray::new(origin, Vec3::Z * -side).intersect_triangle(corners).unwrap();
        assert_eq!((hit.distance, hit.barycentric), (2.0, vec3(0.25, 0.25, 0.5)));
        assert_eq!(Ray::new(origin, Vec3::Z * side).intersect_triangle(corners), None);
    }
}
