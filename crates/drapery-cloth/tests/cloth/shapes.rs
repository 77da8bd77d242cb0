//! Meshes for garments and bodies, and randomness to place them with.

use std::f32::consts::TAU;

use drapery_cloth::glam::{Affine3A, Quat, Vec2, Vec3};
use drapery_cloth::{ClothMesh, Collider};

pub struct Random(pub fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    /// In a cube that reaches this far from the origin.
    pub fn point(&mut self, reach: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.between(-reach, reach)))
    }

    /// By at most this many radians about each axis.
    pub fn turn(&mut self, angle: f32) -> Quat {
        Quat::from_scaled_axis(self.point(angle))
    }
}

/// A surface of `cells`, from a function of two shares. Its vertices are in rows along the first.
pub fn surface([across, along]: [u32; 2], place: impl Fn(f32, f32) -> Vec3) -> ClothMesh {
    let grid = (0..=along).flat_map(|row| (0..=across).map(move |column| (column, row)));
    let uvs: Vec<Vec2> =
        grid.map(|(u, v)| Vec2::new(u as f32 / across as f32, v as f32 / along as f32)).collect();
    let cells = (0..along).flat_map(|row| (0..across).map(move |k| row * (across + 1) + k));
    let triangles =
        cells.flat_map(|a| [[a, a + across + 1, a + 1], [a + 1, a + across + 1, a + across + 2]]);
    let positions = uvs.iter().map(|uv| place(uv.x, uv.y)).collect();
    ClothMesh::new(positions, triangles.collect()).unwrap().with_uvs(uvs).unwrap()
}

/// A surface round the Y axis, from the radius and height at each share of its length. It faces
/// outward if the height rises.
pub fn lathe(cells: [u32; 2], profile: impl Fn(f32) -> (f32, f32)) -> ClothMesh {
    surface(cells, |u, v| {
        let ((radius, height), (sine, cosine)) = (profile(v), (u.fract() * TAU).sin_cos());
        Vec3::new(radius * cosine, height, radius * sine)
    })
}

/// A cone from the first radius and height to the second, open at both ends.
pub fn tube(cells: [u32; 2], from: (f32, f32), to: (f32, f32)) -> ClothMesh {
    lathe(cells, |v| Vec2::from(from).lerp(to.into(), v).into())
}

/// A closed cylinder along Y.
pub fn limb(radius: f32, bottom: f32, top: f32) -> ClothMesh {
    lathe([14, 8], |v| match (8.0 * v).round() {
        0.0 => (0.0, bottom),
        8.0 => (0.0, top),
        row => (radius, bottom + (top - bottom) * (row - 1.0) / 6.0),
    })
}

pub fn inside_out(mesh: &ClothMesh) -> ClothMesh {
    let triangles = mesh.triangles().iter().map(|&[a, b, c]| [a, c, b]).collect();
    ClothMesh::new(mesh.positions().to_vec(), triangles).unwrap()
}

pub fn solid(mesh: &ClothMesh, place: Affine3A) -> Collider {
    let mesh = mesh.clone().transformed(place).unwrap();
    Collider::mesh(mesh.positions().to_vec(), mesh.triangles().to_vec()).unwrap()
}
