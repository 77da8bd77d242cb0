//! The mannequin's shape, as a signed distance in metres. Only its left half is described.

use glam::{Vec3, vec3};

pub(super) const SHOULDER: Vec3 = vec3(0.168, 1.362, -0.018);
pub(super) const WRIST: Vec3 = vec3(0.545, 0.99, 0.0);
pub(super) const HIP: Vec3 = vec3(0.088, 0.92, -0.004);
pub(super) const ANKLE: Vec3 = vec3(0.128, 0.075, -0.035);

/// Evenly spaced sections: half the width, half the depth, and how far forward, in millimetres.
type Sections = [[f32; 3]];

const TRUNK: &Sections = &[
    [148., 92., -8.],
    [150., 98., -8.],
    [136., 90., -2.],
    [121., 82., 6.],
    [125., 88., 10.],
    [137., 98., 9.],
    [146., 98., 2.],
    [146., 84., -8.],
];
const ARM: &Sections = &[
    [46., 48., 0.],
    [44., 45., 0.],
    [40., 42., -2.],
    [36., 39., -4.],
    [32., 34., -6.],
    [34., 37., -4.],
    [29., 33., -2.],
    [21., 27., 0.],
    [17., 24., 0.],
];
const HAND: &Sections =
    &[[16., 24., 0.], [15., 38., 3.], [12., 38., 4.], [10., 32., 4.], [9., 22., 5.]];
const LEG: &Sections = &[
    [80., 84., 0.],
    [84., 88., 2.],
    [78., 83., 6.],
    [68., 73., 8.],
    [55., 60., 9.],
    [47., 51., 9.],
    [48., 52., -2.],
    [53., 57., -8.],
    [44., 47., -5.],
    [31., 35., 0.],
    [27., 32., 0.],
];

pub(super) fn distance(point: Vec3) -> f32 {
    let at = point.with_x(point.x.abs());
    let body = blend(blend(trunk(at), leg(at), 0.03), arm(at), 0.018);
    // The soles are flat.
    -blend(-body, at.y, 0.008)
}

pub(super) fn trunk(at: Vec3) -> f32 {
    // These meet their mirror images without a crease.
    let both = |center: Vec3, radii: Vec3, softness: f32| {
        blend(ellipsoid(at - center, radii), ellipsoid(at.with_x(-at.x) - center, radii), softness)
    };
    let torso = loft(at, [vec3(0.0, 0.915, 0.0), vec3(0.0, 1.345, 0.0)], TRUNK);
    let bust = both(vec3(0.066, 1.248, 0.062), vec3(0.06, 0.062, 0.06), 0.03);
    let seat = both(vec3(0.066, 0.905, -0.042), vec3(0.08, 0.095, 0.08), 0.03);
    let yoke = loft(
        at,
        [vec3(0.03, 1.412, -0.026), vec3(0.15, 1.372, -0.02)],
        &[[38., 42., 0.], [36., 42., 0.]],
    );
    let neck = loft(
        at,
        [vec3(0.0, 1.42, -0.02), vec3(0.0, 1.56, 0.002)],
        &[[52., 53., 0.], [46., 48., 0.], [47., 50., 0.]],
    );
    let skull = ellipsoid(at - vec3(0.0, 1.634, 0.006), vec3(0.071, 0.086, 0.09));
    let jaw = ellipsoid(at - vec3(0.0, 1.576, 0.038), vec3(0.053, 0.072, 0.058));
    let chest = blend(blend(blend(torso, bust, 0.035), seat, 0.03), yoke, 0.035);
    blend(blend(chest, neck, 0.025), blend(skull, jaw, 0.035), 0.015)
}

pub(super) fn arm(at: Vec3) -> f32 {
    let hand = loft(at, [WRIST, WRIST + vec3(0.103, -0.122, 0.004)], HAND);
    let thumb =
        [vec3(0.012, -0.022, 0.02), vec3(0.038, -0.078, 0.058)].map(|offset| WRIST + offset);
    let thumb = loft(at, thumb, &[[14., 14., 0.], [10., 10., 0.]]);
    blend(blend(loft(at, [SHOULDER, WRIST], ARM), hand, 0.004), thumb, 0.012)
}

pub(super) fn leg(at: Vec3) -> f32 {
    let heel = ellipsoid(at - vec3(0.128, 0.03, -0.045), vec3(0.03, 0.04, 0.04));
    let instep = ellipsoid(at - vec3(0.131, 0.026, 0.02), vec3(0.033, 0.044, 0.08));
    let toes = ellipsoid(at - vec3(0.137, 0.011, 0.095), vec3(0.04, 0.02, 0.062));
    blend(loft(at, [HIP, ANKLE], LEG), blend(blend(heel, instep, 0.02), toes, 0.025), 0.025)
}

/// The union of two shapes, with a fillet where they are within `softness` of each other.
fn blend(a: f32, b: f32, softness: f32) -> f32 {
    let overlap = (1.0 - (a - b).abs() / (1.5 * softness)).max(0.0);
    a.min(b) - overlap.powi(3) * softness / 4.0
}

/// Close to the true distance near the surface.
fn ellipsoid(offset: Vec3, radii: Vec3) -> f32 {
    let scaled = (offset / radii).length();
    scaled * (scaled - 1.0) / (offset / (radii * radii)).length().max(1e-6)
}

/// Elliptic sections along a line, joined by a spline, with a round cap on each end.
fn loft(at: Vec3, [from, to]: [Vec3; 2], sections: &Sections) -> f32 {
    let (axis, length) = (to - from).normalize_and_length();
    let (across, along) = (axis.cross(Vec3::Z).normalize(), (at - from).dot(axis));
    let place = (along / length).clamp(0.0, 1.0) * (sections.len() - 1) as f32;
    // A cubic B-spline, since a kink in the curvature would show in the highlights.
    let [a, b, c, d] = [-1.0, 0.0, 1.0, 2.0]
        .map(|k| Vec3::from(sections[((place + k) as usize).min(sections.len() - 1)]));
    let t = place.fract();
    let spline = (a + 4.0 * b + c)
        + t * (3.0 * (c - a) + t * (3.0 * (a + c) - 6.0 * b + t * (d - a + 3.0 * (b - c))));
    let Vec3 { x: width, y: depth, z: forward } = spline / 6000.0;
    let offset = vec3(
        (at - from).dot(across),
        along - along.clamp(0.0, length),
        (at - from).dot(across.cross(axis)) - forward,
    );
    ellipsoid(offset, vec3(width, width.min(depth), depth))
}
