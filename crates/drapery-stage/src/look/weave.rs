//! The maps of a fabric's weave, at two scales.
//!
//! A small tile has the relief of the yarns. A tile some twenty times as wide has the heather: the
//! slubs and uneven dye that are all that shows from a step away. Neither has any broad patch, so
//! neither is seen to repeat.

use std::f32::consts::{PI, TAU};

use drapery_scene::{Image, Pixels};
use glam::{IVec2, Vec2, Vec3, ivec2, vec2};

use crate::noise::{noise, random};

/// The sides of the two tiles, in texels.
const RELIEF_SIDE: i32 = 128;
pub(super) const HEATHER_SIDE: i32 = 256;
/// The yarns, wales or grains across the relief. With a power of two, they would line up with the
/// texels of every mipmap and shimmer.
pub(super) const YARNS: i32 = 20;
/// A rope's strands, and how many yarns high each is.
const STRANDS: f32 = 3.0;
const LAID_RELIEF: f32 = 3.0;
/// What each of these maps is named.
pub(super) const NAME: &str = "weave";

/// How a fabric is built.
#[derive(Clone, Copy)]
pub(super) enum Structure {
    /// Warp over weft for `floats` picks in each `repeat`, moving on by `step` with every end.
    Woven {
        repeat: i32,
        floats: i32,
        step: i32,
    },
    Knit,
    Pile,
    Grain,
    /// Twisted into a rope, whose girth is the tile's width.
    Laid,
}

pub(super) const PLAIN: Structure = Structure::Woven { repeat: 2, floats: 1, step: 1 };
pub(super) const TWILL: Structure = Structure::Woven { repeat: 4, floats: 3, step: 1 };
pub(super) const SATIN: Structure = Structure::Woven { repeat: 5, floats: 4, step: 2 };

/// How unevenly a fabric takes the light, each as a share of its brightness.
#[derive(Clone, Copy)]
pub(super) struct Heather {
    /// Streaks along the yarns.
    pub slubs: f32,
    pub specks: f32,
    /// Patches a few texels wide.
    pub mottle: f32,
}

pub(super) struct Maps {
    pub normal: Image,
    pub occlusion: Image,
    pub heather: Image,
}

impl Maps {
    pub fn new(structure: Structure, heather: Heather) -> Self {
        let heights = Tile::new(RELIEF_SIDE, &|at| structure.height(at));
        // A yarn is about half as high as it is wide.
        let steepness = 0.25 * RELIEF_SIDE as f32 / YARNS as f32;
        let normal = |texel: IVec2| {
            let rise = |step| steepness * (heights.at(texel + step) - heights.at(texel - step));
            // Green is up the image.
            0.5 + 0.5 * Vec3::new(-rise(IVec2::X), rise(IVec2::Y), 1.0).normalize()
        };
        let occlusion =
            |texel| Vec3::splat(0.45 + 0.9 * heights.at(texel)).clamp(Vec3::splat(0.4), Vec3::ONE);

        let shades = Tile::new(HEATHER_SIDE, &|at| heather.shade(at));
        let broad = shades.blurred(IVec2::X).blurred(IVec2::Y);
        let mean = 1.0 - 0.9 * (heather.slubs + heather.specks + heather.mottle);
        let shade = |texel| Vec3::splat(mean + shades.at(texel) - broad.at(texel));
        Self {
            normal: image(RELIEF_SIDE, &normal),
            occlusion: image(RELIEF_SIDE, &occlusion),
            heather: image(HEATHER_SIDE, &shade),
        }
    }
}

impl Structure {
    /// From 0 in the gaps to about 1, at a point of the unit square.
    fn height(self, at: Vec2) -> f32 {
        // Real yarns wander, which also keeps them from beating against the screen's pixels.
        let wander = vec2(noise(1, at, [YARNS / 2, 4]), noise(2, at, [4, YARNS / 2]));
        let yarns = at * YARNS as f32 + 0.2 * wander;
        let fuzz = 0.07 * noise(3, at, [RELIEF_SIDE / 2; 2]);
        fuzz + match self {
            Self::Woven { repeat, floats, step } => {
                woven(yarns, &|cell| (cell.y + step * cell.x).rem_euclid(repeat) < floats)
            }
            Self::Knit => knitted(yarns),
            Self::Pile => 0.2 + 0.6 * (-3.0 * nearest_two(yarns)[0].powi(2)).exp() + 2.0 * fuzz,
            Self::Laid => {
                (PI * (at.x + at.y) * STRANDS).sin().abs().powf(0.7) * LAID_RELIEF
                    + 0.1 * (TAU * (YARNS as f32 * at.y - 3.0 * at.x)).sin()
            }
            Self::Grain => {
                let [nearest, next] = nearest_two(yarns);
                0.3 + 0.6 * (3.0 * (next - nearest)).tanh()
            }
        }
    }
}

/// `is_warp_over` tells of each crossing. The warp runs along x.
fn woven(at: Vec2, is_warp_over: &dyn Fn(IVec2) -> bool) -> f32 {
    let cell = at.floor().as_ivec2();
    let yarn = |along: IVec2, is_warp: bool| {
        let offset = at.fract_gl() - 0.5;
        let (ahead, aside) = (offset.dot(along.as_vec2()), offset.perp_dot(along.as_vec2()));
        let is_over = |cell| f32::from(u8::from(is_warp_over(cell) == is_warp));
        let (here, next) = (is_over(cell), is_over(cell + along * ahead.signum() as i32));
        let crimp = here + (next - here) * (0.5 - 0.5 * (PI * ahead).cos());
        let girth = 0.85 + 0.3 * random(4, (cell * (1 - along)).rem_euclid(IVec2::splat(YARNS)));
        (0.3 + 0.7 * crimp) * (1.0 - (2.0 * aside / girth).powi(2)).max(0.0).sqrt()
    };
    yarn(IVec2::X, true).max(yarn(IVec2::Y, false))
}

/// Stocking stitch: columns of V, each of two plied legs. A stitch is four yarns wide.
fn knitted(at: Vec2) -> f32 {
    let across = (at.x.rem_euclid(4.0) - 2.0).abs() / 2.0;
    let along = (at.y / 2.5 + 1.1 * across).fract();
    let leg = (PI * across).sin().max(0.0).sqrt() * (0.35 + 0.65 * (PI * along).sin().abs().sqrt());
    leg * (0.95 + 0.05 * (TAU * (4.0 * across + along)).sin())
}

/// The distances to the two nearest of points that are scattered one to a cell (Worley 1996).
fn nearest_two(at: Vec2) -> [f32; 2] {
    let cells = (0..9).map(|k| at.floor().as_ivec2() + ivec2(k % 3, k / 3) - 1);
    cells.fold([f32::MAX; 2], |[nearest, next], cell| {
        let place = [5, 6].map(|seed| random(seed, cell.rem_euclid(IVec2::splat(YARNS))));
        let distance = at.distance(cell.as_vec2() + Vec2::from(place));
        [nearest.min(distance), next.min(nearest.max(distance))]
    })
}

impl Heather {
    fn shade(self, at: Vec2) -> f32 {
        let side = HEATHER_SIDE;
        let streaks = noise(7, at, [side / 20, side]) + noise(8, at, [side, side / 20]);
        let patches = noise(9, at, [side / 3; 2]) + noise(10, at, [side / 6; 2]);
        0.7 * self.slubs * streaks
            + self.specks * noise(11, at, [side; 2])
            + 0.7 * self.mottle * patches
    }
}

/// Values on a square that wraps.
struct Tile {
    side: i32,
    values: Vec<f32>,
}

fn texels(side: i32) -> impl Iterator<Item = IVec2> {
    (0..side * side).map(move |index| ivec2(index % side, index / side))
}

impl Tile {
    fn new(side: i32, value: &dyn Fn(Vec2) -> f32) -> Self {
        Self { side, values: texels(side).map(|it| value(it.as_vec2() / side as f32)).collect() }
    }

    fn at(&self, texel: IVec2) -> f32 {
        let texel = texel & (self.side - 1);
        self.values[(texel.y * self.side + texel.x) as usize]
    }

    fn blurred(&self, along: IVec2) -> Self {
        let mean = |texel: IVec2| (-5..=5).map(|k| self.at(texel + k * along)).sum::<f32>() / 11.0;
        Self { side: self.side, values: texels(self.side).map(mean).collect() }
    }
}

fn image(side: i32, color: &dyn Fn(IVec2) -> Vec3) -> Image {
    // Seven bits look the same as eight, and pack smaller.
    let bytes = texels(side)
        .flat_map(|it| (2.0 * (127.5 * color(it)).round()).as_u8vec3().extend(u8::MAX).to_array());
    let pixels = Pixels::new(side as u32, side as u32, bytes.collect());
    Image::from_pixels(NAME, pixels.expect("there are four bytes for each texel"))
}
