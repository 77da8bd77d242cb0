//! Experiments whose answers are known in closed form. Each returns what it measured and what
//! theory says. All are at high quality, in a vacuum.

use drapery_cloth::glam::{Affine3A, Quat, Vec3};
use drapery_cloth::{
    Cloth, ClothMesh, Collider, Colliders, Fabric, Pattern, Settings, Sheet, Solver, Stuffing,
};

use crate::rig::{on, run};

const G: f32 = 9.81;

/// Span and sag of a catenary of length 1.
pub const CATENARY: [(f32, f32); 4] = [(0.95, 0.1359), (0.9, 0.1907), (0.8, 0.2654), (0.5, 0.3982)];

/// Γ = ρgL³/B, and the elastica's tip drop over its reach.
pub const CANTILEVER: [(f32, f32); 7] = [
    (1.0, 0.1246),
    (2.0, 0.2467),
    (5.0, 0.5857),
    (10.0, 1.0668),
    (20.0, 1.8639),
    (50.0, 3.7056),
    (100.0, 5.8881),
];

/// One quantity, in the unit that its experiment states.
#[derive(Debug, Clone, Copy)]
pub struct Outcome {
    /// By the solver.
    pub measured: f32,
    /// By theory.
    pub expected: f32,
}

impl Outcome {
    /// As a share of the expected value.
    pub fn error(&self) -> f32 {
        self.measured / self.expected - 1.0
    }
}

fn specimen(solver: Solver, sheet: impl Pattern, fabric: Fabric, drag: f32) -> Cloth {
    let mut cloth = Cloth::new(&sheet, fabric).unwrap();
    let laboratory = |settings: &mut Settings| {
        (settings.quality, settings.air_density, settings.drag) =
            (Settings::HIGH_QUALITY, 0.0, drag);
        (settings.tethers, settings.self_collision, settings.sleep) = (false, false, false);
    };
    cloth.configure(laboratory).unwrap();
    on(solver, cloth)
}

/// A strip along X, two cells wide.
fn strip(length: f32, cells: usize) -> Sheet {
    Sheet::rectangle(length, 2.0 * length / cells as f32).resolution(cells as u32)
}

fn column(cells: usize, index: usize) -> [usize; 3] {
    [0, 1, 2].map(|row| row * (cells + 1) + index)
}

fn mean(cloth: &Cloth, vertices: [usize; 3]) -> Vec3 {
    vertices.iter().map(|&vertex| cloth.positions()[vertex]).sum::<Vec3>() / 3.0
}

fn pin_column(cloth: &mut Cloth, vertices: [usize; 3], shift: Vec3) {
    vertices
        .into_iter()
        .for_each(|vertex| cloth.pin(vertex, cloth.positions()[vertex] + shift).unwrap());
}

fn inextensible(bending_rigidity: f32) -> Fabric {
    let mut fabric = Fabric::COTTON;
    (fabric.warp_stiffness, fabric.weft_stiffness, fabric.shear_stiffness) = (1e6, 1e6, 1e6);
    (fabric.bending_rigidity, fabric.damping) = (bending_rigidity, 0.0);
    fabric
}

/// Metres fallen in half a second, starting at `start`.
pub fn free_fall(solver: Solver, cells: usize, start: Vec3) -> Outcome {
    let mut cloth = specimen(solver, strip(1.0, cells).at(start), Fabric::COTTON, 0.0);
    run(&mut cloth, &Colliders::new(), 0.5);
    Outcome {
        measured: start.y - mean(&cloth, column(cells, cells / 2)).y,
        expected: 0.5 * G * 0.5 * 0.5,
    }
}

/// Millimetres by which a metre of strip lengthens under its own weight.
pub fn hanging_strip(solver: Solver, cells: usize) -> Outcome {
    let mut fabric = Fabric::COTTON;
    (fabric.density, fabric.warp_stiffness) = (0.2, 100.0);
    let hanging = strip(1.0, cells).rotated(Quat::from_rotation_z(-std::f32::consts::FRAC_PI_2));
    let mut cloth = specimen(solver, hanging, fabric, 60.0);
    pin_column(&mut cloth, column(cells, 0), Vec3::ZERO);
    run(&mut cloth, &Colliders::new(), 0.5);
    let measured = -0.5 - mean(&cloth, column(cells, cells)).y;
    Outcome {
        measured: 1e3 * measured,
        expected: 1e3 * fabric.density * G / (2.0 * fabric.warp_stiffness),
    }
}

/// Metres of sag in a limp strip of length 1.
pub fn catenary(solver: Solver, cells: usize, (span, sag): (f32, f32)) -> Outcome {
    let mut cloth = specimen(solver, strip(1.0, cells), inextensible(0.0), 8.0);
    // The ends come together slowly, so that the strip sags instead of crumpling.
    for frame in 0..150 {
        let shift = Vec3::X * 0.5 * (1.0 - span) * f32::from(frame < 50) / 50.0;
        pin_column(&mut cloth, column(cells, 0), shift);
        pin_column(&mut cloth, column(cells, cells), -shift);
        run(&mut cloth, &Colliders::new(), drapery_cloth::FRAME);
    }
    Outcome { measured: -mean(&cloth, column(cells, cells / 2)).y, expected: sag }
}

/// Tip drop over reach for a metre of overhang.
pub fn cantilever(solver: Solver, cells: usize, (gamma, slope): (f32, f32)) -> Outcome {
    // The hinge on the clamp's edge bends for the half cell on either side of it, so the overhang
    // begins in the middle of the clamped cell.
    let cell = 1.0 / (cells as f32 + 0.5);
    let frequency = (3.5 * (G / gamma).sqrt()).max(3.8);
    let fabric = inextensible(Fabric::COTTON.density * G / gamma);
    let mut cloth = specimen(solver, strip(1.0 + 0.5 * cell, cells + 1), fabric, 1.6 * frequency);
    let clamp = [0, 1].map(|index| column(cells + 1, index));
    clamp.into_iter().for_each(|vertices| pin_column(&mut cloth, vertices, Vec3::ZERO));
    // A limp strip swings well past its place, and its reach is short, so it must be very still.
    run(&mut cloth, &Colliders::new(), 12.0 / frequency);
    let tip = mean(&cloth, column(cells + 1, cells + 1))
        - mean(&cloth, clamp[0]).midpoint(mean(&cloth, clamp[1]));
    Outcome { measured: -tip.y / tip.x, expected: slope }
}

/// Acceleration in m/s² down a board made of triangles, with a friction coefficient of 0.5.
pub fn incline(solver: Solver, cells: usize, degrees: f32) -> Outcome {
    let mut fabric = Fabric::COTTON;
    (fabric.friction, fabric.static_friction) = (0.5, 0.5);
    let tilt = Quat::from_rotation_z(-degrees.to_radians());
    let board = Affine3A::from_quat(tilt) * Affine3A::from_translation(Vec3::NEG_Y * 0.505);
    let colliders =
        Colliders::from_iter([Collider::cuboid(Vec3::new(6.0, 1.0, 6.0), board).unwrap()]);
    let mut cloth = specimen(solver, strip(1.0, cells).rotated(tilt), fabric, 0.0);
    let [early, late] = [0.2, 0.3].map(|seconds| {
        run(&mut cloth, &colliders, seconds);
        cloth.velocities().sum::<Vec3>().dot(tilt * Vec3::X) / cloth.positions().len() as f32
    });
    let (sine, cosine) = degrees.to_radians().sin_cos();
    Outcome { measured: (late - early) / 0.3, expected: (G * (sine - 0.5 * cosine)).max(0.0) }
}

/// Two copies of a level sheet that is centred on the origin, joined where `is_seam`.
pub fn envelope(face: &ClothMesh, gap: f32, is_seam: impl Fn(Vec3) -> bool) -> ClothMesh {
    let side = |lift: f32| {
        Vec::from_iter(
            face.positions().iter().map(|&at| at.with_y(if is_seam(at) { 0.0 } else { lift })),
        )
    };
    let count = face.positions().len() as u32;
    let back = face.triangles().iter().map(|&[a, b, c]| [a, c, b].map(|vertex| vertex + count));
    let triangles = face.triangles().iter().copied().chain(back).collect();
    let mesh = ClothMesh::new([side(gap / 2.0), side(-gap / 2.0)].concat(), triangles).unwrap();
    mesh.with_uvs(face.uvs().unwrap().repeat(2)).unwrap()
}

/// What the first piece of a cloth encloses, in m³.
pub fn volume(cloth: &Cloth) -> f32 {
    let corners = |triangle: &[u32; 3]| triangle.map(|vertex| cloth.positions()[vertex as usize]);
    let triangles = cloth.pieces().next().unwrap().mesh.triangles().iter().map(corners);
    triangles.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// Two discs that cannot stretch, sewn at the rim and blown up (Paulsen 1994). Returns the radius,
/// thickness and volume, for discs of radius 1. `cells` go across a disc.
pub fn mylar_balloon(solver: Solver, cells: usize) -> [Outcome; 3] {
    const RADIUS: f32 = 0.25;
    let disc = Sheet::disc(2.0 * RADIUS).resolution(cells as u32).cut().unwrap();
    let is_rim = |at: Vec3| at.length() > 0.9999 * RADIUS;
    let balloon = envelope(&disc, 1e-4, is_rim).stuffed(Some(Stuffing::gas(100.0))).unwrap();
    let mut film = Fabric::COTTON;
    [film.warp_stiffness, film.weft_stiffness, film.shear_stiffness] = [2000.0, 2000.0, 1000.0];
    film.bending_rigidity = 1e-7;
    let mut cloth = specimen(solver, balloon, film, 20.0);
    cloth.configure(|settings| (settings.gravity, settings.quality) = (Vec3::ZERO, 2.0)).unwrap();
    run(&mut cloth, &Colliders::new(), 1.0);

    let (flat, blown) = (disc.positions(), cloth.positions());
    let rim = Vec::from_iter(
        (0..flat.len()).filter(|&vertex| is_rim(flat[vertex])).map(|vertex| blown[vertex]),
    );
    let middle = rim.iter().sum::<Vec3>() / rim.len() as f32;
    let radius = rim.iter().map(|at| at.distance(middle)).sum::<f32>() / rim.len() as f32;
    let pole = flat.iter().position(|at| at.length() < 1e-4).unwrap();
    let thickness = blown[pole].distance(blown[pole + flat.len()]);
    [
        (radius / RADIUS, 0.7628),
        (thickness / RADIUS, 0.9139),
        (volume(&cloth) / RADIUS.powi(3), 1.2185),
    ]
    .map(|(measured, expected)| Outcome { measured, expected })
}
