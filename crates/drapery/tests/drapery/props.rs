//! Small stages, and ways to look at them.

use drapery::cloth::{Collider, FRAME, Fabric};
use drapery::glam::{Affine3A, Vec2, Vec3, Vec4};
use drapery::{
    Bake, Baked, Entity, Geometry, Mesh, Primitive, SceneFile, SheetSpec, Stage, builtin, gltf,
};

/// The built-in table, scaled by `scale`, under a coarse sheet that has yet to fall.
pub fn table_and_sheet(scale: f32) -> (Stage, Entity, Entity) {
    let mut stage = Stage::new();
    let table = stage.add_model(&builtin::table());
    stage.scene_mut().set_scale(table, Vec3::splat(scale)).unwrap();
    let sheet = stage.add_sheet(SheetSpec::fitted().with_resolution(16), Fabric::COTTON).unwrap();
    (stage, table, sheet)
}

/// A unit square of 8 × 8 cells that hangs from y = 0 and faces +Z. Red fades out downward.
pub fn banner() -> Geometry {
    let uvs: Vec<Vec2> = (0..81).map(|i| Vec2::new((i % 9) as f32, (i / 9) as f32) / 8.0).collect();
    let cells = (0..72).filter(|i| i % 9 < 8);
    let triangles = cells.flat_map(|i| [[i, i + 9, i + 1], [i + 1, i + 9, i + 10]]).collect();
    let positions = uvs.iter().map(|uv| Vec3::new(uv.x, -uv.y, 0.0)).collect();
    let mut geometry = Geometry::from_triangles(positions, triangles);
    geometry.colors.push(uvs.iter().map(|uv| Vec4::new(1.0 - uv.y, 0.0, 0.0, 1.0)).collect());
    geometry.with_uvs(uvs)
}

/// A box between two corners, facing outward.
pub fn block(min: [f32; 3], max: [f32; 3]) -> Geometry {
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    let cube = Collider::cuboid(Vec3::ONE, Affine3A::IDENTITY).unwrap();
    let corners = cube.points().iter().map(|at| Vec3::select(at.cmplt(Vec3::ZERO), min, max));
    Geometry::from_triangles(corners.collect(), cube.triangles().into())
}

/// The stage of a scene file that names no other file.
pub fn staged(text: &str) -> Stage {
    SceneFile::parse(text, "scene.toml").unwrap().stage(&gltf::Reader::new()).unwrap()
}

pub fn bake(stage: &mut Stage, edit: impl FnOnce(&mut Bake)) -> Baked {
    let mut bake = Bake::default();
    edit(&mut bake);
    bake.run_blocking(stage, |_| ()).unwrap()
}

pub fn spawn(stage: &mut Stage, geometry: Geometry) -> Entity {
    stage.scene_mut().spawn_mesh(Mesh::from(Primitive::new(geometry).unwrap()))
}

pub fn run(stage: &mut Stage, frames: usize) {
    for _ in 0..frames {
        stage.step(FRAME).unwrap();
    }
}

/// The entity's vertices where the scene draws them.
pub fn drawn(scene: &drapery::Scene, entity: Entity) -> Vec<Vec3> {
    scene.drawable(entity).unwrap().world_triangles().positions
}

/// The greatest distance between corresponding points.
pub fn farthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, &b)| a.distance(b)).fold(0.0, f32::max)
}
