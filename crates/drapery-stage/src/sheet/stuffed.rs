//! Cushions, pillows and duvets: two rectangles that are sewn together round a filling.

use drapery_cloth::{ClothMesh, Pattern, Sheet, Stuffing};
use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use super::Outline;
use crate::error::Result;
use crate::noise::noise;

/// About how wide a duvet's boxes are, in metres.
const QUILTED_BOX: f32 = 0.33;
/// How far each face is cut from the middle, in cells. They would otherwise be welded into one.
const PARTING: f32 = 0.2;
/// Stitches gather the cloth beside them, which is cut in ripples to have that ease. These are the
/// ripples' height, half their length, and how far from the seam they are highest, in cells.
const PUCKER: f32 = 2.0;
const PUCKER_PITCH: f32 = 1.8;
const PUCKER_REACH: f32 = 2.2;
/// Half the thickness that a cushion starts with, as a share of its shorter side.
const PUFF: f32 = 0.14;

impl Outline {
    /// Whether it is a cover with a filling, and not a single sheet.
    pub fn is_stuffed(self) -> bool {
        matches!(self, Self::Cushion | Self::Pillow | Self::Duvet)
    }

    /// The filling that it comes with, at this size in metres.
    pub fn stuffing(self, size: Vec2) -> Option<Stuffing> {
        let (pressure, loft, density) = match self {
            Self::Cushion => (150.0, 0.7 * size.min_element(), 3.0),
            Self::Pillow => (60.0, 0.6 * size.min_element(), 3.0),
            Self::Duvet => (30.0, 0.2, 1.2),
            Self::Rectangle | Self::Disc => return None,
        };
        let mut stuffing = Stuffing::filling(loft.clamp(0.001, 1.0));
        (stuffing.pressure, stuffing.weight) = (pressure, density * loft.min(1.0));
        Some(stuffing)
    }

    /// The size that it is sold in, in metres. The rest are fitted to the model.
    pub(super) fn usual_size(self) -> Option<Vec2> {
        match self {
            Self::Cushion => Some(Vec2::splat(0.45)),
            Self::Pillow => Some(Vec2::new(0.7, 0.48)),
            _ => None,
        }
    }

    /// Empty and flat, round the origin, in metres.
    pub(super) fn cover(self, size: Vec2, resolution: u32) -> Result<ClothMesh> {
        let cells = Vec2::from(
            Sheet::rectangle(size.x, size.y).resolution(resolution).cells().map(|it| it as f32),
        );
        let boxes = if self == Self::Duvet {
            (size / QUILTED_BOX).round().min((cells / 4.0).floor()).max(Vec2::ONE)
        } else {
            Vec2::ONE
        };
        // With even counts a diagonal runs into each corner, where no triangle then lies all in the seam.
        let per_box = 2.0 * (cells / boxes / 2.0).round().max(Vec2::splat(2.0));
        let cells = per_box * boxes;
        let face =
            Sheet::rectangle(cells.x, cells.y).resolution(cells.max_element() as u32).cut()?;
        let (uvs, count) = (face.uvs().unwrap_or_default(), face.positions().len() as u32);

        let is_on_line = |uv: Vec2, step: Vec2| ((uv * cells).round() % step).min_element() == 0.0;
        let cell = (size / cells).min_element();
        let place = |uv: Vec2, side: f32| {
            let lift = if is_on_line(uv, cells) {
                0.0
            } else {
                side * cell * (PARTING + pucker(uv, (cells, per_box), side as i32))
            };
            ((uv - 0.5) * size).extend(lift).xzy()
        };
        let positions =
            [1.0, -1.0].map(|side| Vec::from_iter(uvs.iter().map(|&uv| place(uv, side))));
        let back = face.triangles().iter().map(|&[a, b, c]| [a, c, b].map(|vertex| vertex + count));
        let triangles = face.triangles().iter().copied().chain(back).collect();
        // A print reads the right way round from behind too.
        let both = uvs.iter().copied().chain(uvs.iter().map(|uv| uv.with_x(1.0 - uv.x))).collect();
        let stitched = (0..count).filter(|&vertex| is_on_line(uvs[vertex as usize], per_box));
        Ok(ClothMesh::new(positions.concat(), triangles)?
            .with_uvs(both)?
            .with_quilting(stitched.collect())?
            .stuffed(self.stuffing(size))?)
    }

    /// Gives a cover roughly the shape that it will swell to, so that it can be placed by eye.
    pub(super) fn puff(self, points: &mut [Vec3], size: Vec2) {
        let height = if matches!(self, Self::Cushion | Self::Pillow) {
            PUFF * size.min_element()
        } else {
            return;
        };
        for point in points {
            let (half, at) = (size / 2.0, 2.0 * point.xz() / size);
            let fullness = (1.0 - at * at).max(Vec2::ZERO);
            // Each yarn is an arc of its own length, so the sides draw in.
            let angle = (2.0 * height * fullness.yx() / half).max(Vec2::splat(1e-3));
            let level = half * (at * angle).map(f32::sin) / angle;
            let lift = if point.y == 0.0 {
                0.0
            } else {
                point.y + (height * fullness.element_product()).copysign(point.y)
            };
            *point = level.extend(lift).xzy();
        }
    }
}

/// How far a cover is cut out of its plane, in cells, where seams are `apart` by so many of them.
fn pucker(uv: Vec2, (cells, apart): (Vec2, Vec2), face: i32) -> f32 {
    let within = uv * cells % apart;
    let (from_seam, ripples) = (within.min(apart - within), (cells / PUCKER_PITCH).as_ivec2());
    let near = (from_seam / PUCKER_REACH).map(|it| it * (1.0 - it).exp());
    let seams = 2 * (cells / apart).as_ivec2();
    let ripple = |seed: i32, cells| (0.2 + noise((seed + face) as u32, uv, cells)).max(0.0);
    // They fade toward each corner, where the two seams would otherwise add up.
    let fade = (3.5 * from_seam / apart).min(Vec2::ONE).powf(1.5);
    let heights = Vec2::new(ripple(2, [seams.x, ripples.y]), ripple(6, [ripples.x, seams.y]));
    PUCKER.min(apart.min_element() / 16.0) * (near * fade.yx()).dot(heights)
}
