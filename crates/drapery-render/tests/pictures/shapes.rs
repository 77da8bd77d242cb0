use std::f32::consts::{PI, TAU};

use drapery_scene::{Geometry, Image, Material, Mesh, Pixels, Primitive, Shading, Texture};
use glam::{Vec2, Vec3};

/// A grid over the unit square of coordinates, bent by `place`. With u to the right and v down, it
/// faces the viewer.
pub fn sheet(cells: u32, place: impl Fn(Vec2) -> Vec3) -> Geometry {
    let side = cells + 1;
    let uv = |i: u32| Vec2::new((i % side) as f32, (i / side) as f32) / cells as f32;
    let uvs: Vec<_> = (0..side * side).map(uv).collect();
    let slope = |uv: Vec2, axis: Vec2| place(uv + axis * 1e-3) - place(uv - axis * 1e-3);
    let normal = |&uv: &Vec2| slope(uv, Vec2::Y).cross(slope(uv, Vec2::X)).normalize_or(Vec3::Y);
    let corners = (0..cells * cells).map(|cell| cell / cells * side + cell % cells);
    let triangles = corners.flat_map(|a| [[a, a + side, a + 1], [a + 1, a + side, a + side + 1]]);
    Geometry::from_triangles(uvs.iter().map(|&uv| place(uv)).collect(), triangles.collect())
        .with_normals(uvs.iter().map(normal).collect())
        .with_uvs(uvs)
}

/// Faces +Z, and is one unit across.
pub fn square() -> Geometry {
    sheet(1, |uv| Vec3::new(uv.x - 0.5, 0.5 - uv.y, 0.0))
}

/// Faces +Y.
pub fn slab(side: f32) -> Geometry {
    sheet(1, |uv| Vec3::new(uv.x - 0.5, 0.0, uv.y - 0.5) * side)
}

/// One unit in radius.
pub fn ball() -> Geometry {
    let mut ball = sheet(32, |uv| {
        let (around, down) = (uv.x * TAU, uv.y * PI);
        Vec3::new(down.sin() * around.sin(), down.cos(), down.sin() * around.cos())
    });
    ball.normals = ball.positions.clone();
    ball
}

pub fn mesh(geometry: Geometry, material: Material) -> Mesh {
    Primitive::new(geometry).unwrap().with_material(material).into()
}

pub fn changed(mut material: Material, change: impl FnOnce(&mut Material)) -> Material {
    change(&mut material);
    material
}

pub fn unlit(color: Vec3) -> Material {
    changed(Material::dielectric(color, 1.0), |material| material.shading = Shading::Unlit)
}

/// Reflects diffusely and in no other way.
pub fn matte(albedo: f32) -> Material {
    changed(Material::dielectric(Vec3::splat(albedo), 1.0), |material| material.specular = 0.0)
}

/// One row of pixels.
pub fn texture(row: &[[u8; 4]]) -> Texture {
    let pixels = Pixels::new(row.len() as u32, 1, row.concat()).unwrap();
    Texture::new(Image::from_pixels("row", pixels))
}
