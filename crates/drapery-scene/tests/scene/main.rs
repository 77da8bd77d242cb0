//! The scene against closed forms and a naive model.

mod animation;
mod cameras;
mod naive;
mod posed;
mod transforms;

use drapery_scene::glam::{Vec2, Vec3, vec2};
use drapery_scene::{Entity, Geometry, Mesh, Primitive, Scene};

#[track_caller]
fn close(actual: Option<Vec3>, expected: [f32; 3]) {
    assert!(
        actual.is_some_and(|v| v.abs_diff_eq(expected.into(), 1e-3)),
        "{actual:?} is not {expected:?}"
    );
}

/// A scene of a parent and its child.
fn family() -> (Scene, Entity, Entity) {
    let mut scene = Scene::new();
    let parent = scene.spawn();
    let child = scene.spawn_child(parent).unwrap();
    (scene, parent, child)
}

/// The unit square facing +Z, with coordinates equal to x and y.
fn square() -> Geometry {
    let uvs = vec![Vec2::ZERO, Vec2::X, vec2(1.0, 1.0), Vec2::Y];
    let positions = uvs.iter().map(|uv| uv.extend(0.0)).collect();
    Geometry::from_triangles(positions, vec![[0, 1, 2], [0, 2, 3]]).with_uvs(uvs)
}

fn mesh(geometry: Geometry) -> Mesh {
    Primitive::new(geometry).unwrap().into()
}
