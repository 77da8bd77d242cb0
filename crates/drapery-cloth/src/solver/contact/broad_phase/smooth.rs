//! Finding where the cloth is too smooth, at both ends of its paths, to meet its own neighbours.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use glam::Vec3A;

use super::paths::Paths;
use super::{MARGIN_PENALTY, SAFE_MARGIN, SOUND_AREA};
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::gather::Slots;
use crate::solver::cpu::lanes::{Floats, Row, Vectors, WIDTH, bits};
use crate::solver::cpu::unroll::unroll;
use crate::topology::Model;
use crate::tree::{Bounds, LANES, set_bits};

/// Triangles within two rings cannot meet unless one has a corner with less flatness than `SHARP`, a
/// crease of 113°, or the cosine between their normals is below `FOLDED_BACK`.
const SHARP: f32 = 0.55;
const FOLDED_BACK: f32 = -0.2;
/// Nor can a patch with no such crease meet itself while its unit normals fit a box with this
/// diagonal, which is a turn of 116°.
const WIDEST_TURN: f32 = 1.7;

pub(super) struct Smoothness {
    pub leaves: Vec<Leaf>,
    /// Per particle: the sum of its triangles' unit normals.
    sums: Vec<Vec3A>,
    /// Per block: what turns the length of that sum into a mean.
    shares: Vec<Row>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Leaf {
    /// Those that are sharply creased at none of their corners.
    pub triangles: u16,
    /// Round their normals.
    spread: Bounds,
    /// Axis by axis: the sum of each one's normals at both ends.
    normals: [[f32; LANES]; 3],
}

impl Leaf {
    const SMOOTH: Self =
        Self { triangles: u16::MAX, spread: Bounds::EMPTY, normals: [[0.0; LANES]; 3] };

    /// Takes in its first or second batch of triangles, as they are at the start and the end of their
    /// paths. See [`sound_areas`].
    #[inline(always)]
    pub fn fit<S: Simd>(&mut self, half: usize, ends: [[Vectors<S>; 3]; 2], sound: Floats<S>) {
        if half == 0 {
            (self.triangles, self.spread) = (u16::MAX, Bounds::EMPTY);
        }
        let (first, last) = (normal(ends[0], sound), normal(ends[1], sound));
        (first + last).store_half(&mut self.normals, half);
        let (min, max) = (first.min(last).pack().least(), first.max(last).pack().most());
        self.spread = self.spread.merged(Bounds { min, max });
    }

    /// Whether two leaves that make one patch turn too little for it to meet itself (Volino and
    /// Magnenat-Thalmann 1994).
    #[inline(always)]
    pub fn is_gentle_with(&self, other: &Self) -> bool {
        let Bounds { min, max } = self.spread.merged(other.spread);
        (self.triangles & other.triangles == u16::MAX)
            & (min.distance_squared(max) < WIDEST_TURN * WIDEST_TURN)
    }

    /// Its triangles that are not sharply creased, and face much as one of `other`'s does.
    #[inline(always)]
    pub fn facing_like<S: Simd>(&self, simd: S, other: &Self, lane: usize) -> u16 {
        let mut dot = f32x16::splat(simd, 0.0);
        unroll!(3, |axis| {
            let ours = f32x16::load_array_ref(simd, &self.normals[axis]);
            dot = ours.mul_add(other.normals[axis][lane], dot);
        });
        self.triangles & dot.simd_gt(4.0 * FOLDED_BACK).to_bitmask() as u16
    }
}

impl Smoothness {
    pub fn new(model: &Model, blocks: usize) -> Self {
        let leaves = model.triangles.len().div_ceil(LANES);
        let particles: Vec<u32> = (0..model.spare()).collect();
        let share = |&particle: &u32| 0.5 / model.triangles_at.elements(particle).len() as f32;
        Self {
            leaves: vec![Leaf::SMOOTH; leaves],
            sums: vec![Vec3A::ZERO; blocks * WIDTH],
            shares: particles.chunks(WIDTH).map(|some| Row::of(some, 0.0, share)).collect(),
        }
    }

    /// Once every leaf is fitted, strikes out the triangles round each creased particle.
    #[inline(always)]
    pub fn find_creases<S: Simd>(
        &mut self,
        simd: S,
        model: &Model,
        corners: &[Slots<3>],
        paths: &Paths,
    ) {
        self.sums.fill(Vec3A::ZERO);
        for (batch, corners) in corners.iter().enumerate() {
            let normals = Vectors::load_half(simd, &self.leaves[batch / 2].normals, batch % 2);
            corners.scatter_add([normals.pack(); 3], &mut self.sums);
        }
        for (block, shares) in self.shares.iter().enumerate() {
            let (shares, sums) = (shares.load(simd), Vectors::of_block(simd, &self.sums, block));
            let excess = paths.margins(simd, block).mul_add(model.spacing.recip(), -SAFE_MARGIN);
            let flatness = sums.length() * shares - excess.greater(0.0) * MARGIN_PENALTY;
            for lane in set_bits(bits(flatness.simd_le(SHARP) & shares.simd_gt(0.0))) {
                for triangle in model.triangles_at.elements((block * WIDTH + lane) as u32) {
                    self.leaves[triangle / LANES].triangles &= !(1 << (triangle % LANES));
                }
            }
        }
    }
}

/// For a batch of triangles: twice the least area at which each one's normal counts in full.
pub(super) fn sound_areas(model: &Model, batch: &[[u32; 3]]) -> Row {
    Row::of(batch, 1.0, |triangle| {
        let [a, b, c] = triangle.map(|particle| model.rest[particle as usize]);
        SOUND_AREA * (b - a).cross(c - a).length().max(f32::MIN_POSITIVE)
    })
}

#[inline(always)]
fn normal<S: Simd>([a, b, c]: [Vectors<S>; 3], sound: Floats<S>) -> Vectors<S> {
    let normal = (b - a).cross(c - a);
    normal * normal.length().greater(sound).recip()
}
