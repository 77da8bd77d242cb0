//! From pairs of triangles whose boxes overlap, to the pairs of features that may touch.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::pairs::{Candidates, Pair, along, clearance};
use super::paths::Paths;
use crate::solver::contact::closest::cpu::{Features, closest};
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::gather::Packed;
use crate::solver::cpu::lanes::{Floats, TINY, Vectors, WIDTH, bits};
use crate::solver::cpu::unroll::unroll;
use crate::topology::Model;
use crate::tree::set_bits;

/// Proposals are sifted once there are this many, so that few lanes are left empty.
const QUEUE: usize = 32 * WIDTH;

/// The pairs of features that two triangles make, by their bit in a mask. Corners 0 to 2 are the
/// first triangle's, and 3 to 5 the second's.
///
/// Bit `4k + j` is the first's edge from corner `k` with the second's from corner `j`. The last bit
/// of each row is corner `k` with the second's face, and the last row is the reverse.
#[rustfmt::skip]
const FEATURES: [[u8; 4]; 16] = [
    [0, 1, 3, 4], [0, 1, 4, 5], [0, 1, 5, 3], [0, 3, 4, 5],
    [1, 2, 3, 4], [1, 2, 4, 5], [1, 2, 5, 3], [1, 3, 4, 5],
    [2, 0, 3, 4], [2, 0, 4, 5], [2, 0, 5, 3], [2, 3, 4, 5],
    [3, 0, 1, 2], [4, 0, 1, 2], [5, 0, 1, 2], [0, 0, 0, 0],
];
const EDGE_EDGE: u32 = 0x777;

#[derive(Default)]
#[repr(align(128))] // Threads must not share a cache line.
pub(super) struct Sieve {
    /// Triangles whose boxes overlap, and then their features, waiting to be sifted.
    triangles: Vec<[u32; 2]>,
    proposed: [Vec<[u32; 4]>; 2],
    passed: [Vec<Pair>; 2],
}

impl Sieve {
    /// Queues two triangles.
    #[inline(always)]
    pub fn propose(&mut self, triangles: [usize; 2]) {
        self.triangles.push(triangles.map(|triangle| triangle as u32));
    }

    /// Moves the pairs that have passed to `candidates`.
    pub fn empty_into(&mut self, candidates: &mut Candidates) {
        for (features, passed) in Features::ALL.into_iter().zip(&mut self.passed) {
            passed.drain(..).for_each(|pair| candidates.add(features, pair));
        }
    }

    /// Keeps the queued pairs that no plane separates along the whole of their paths. Waits for
    /// enough of them to fill the lanes, unless this is the `last` call.
    #[inline(always)]
    pub fn sift<S: Simd>(&mut self, simd: S, model: &Model, paths: &Paths, last: bool) {
        if self.triangles.len() < QUEUE && !last {
            return;
        }
        // A triangle shares a particle with itself in every pair of features, so padding adds none.
        self.triangles.resize(self.triangles.len().next_multiple_of(WIDTH), [0; 2]);
        for pairs in self.triangles.as_chunks().0 {
            propose_features(simd, model, paths, pairs, &mut self.proposed);
        }
        self.triangles.clear();
        self.sift_features(simd, paths, Features::VertexFace);
        self.sift_features(simd, paths, Features::EdgeEdge);
    }

    #[inline(always)]
    fn sift_features<S: Simd>(&mut self, simd: S, paths: &Paths, features: Features) {
        let proposed = &mut self.proposed[features as usize];
        let count = proposed.len();
        proposed.resize(count.next_multiple_of(WIDTH), [0; 4]);
        for (first, pairs) in (0..).step_by(WIDTH).zip(proposed.as_chunks::<WIDTH>().0) {
            let Tracks { starts, ends, margins, gaps } =
                Tracks::<S, 4>::of(simd, paths, |lane, k| pairs[lane][k]);
            let normal = closest(simd, features, starts).offset.normalize();
            let gap = gaps[0].lesser(gaps[1]).lesser(gaps[2]).lesser(gaps[3]);
            let nearest = clearance(features, along(normal, starts), margins).lesser(clearance(
                features,
                along(normal, ends),
                margins,
            ));
            let filled = 0xff >> (first + WIDTH).saturating_sub(count);
            for lane in set_bits(bits(nearest.simd_lt(gap)) & filled) {
                let (particles, normal) = (pairs[lane], normal.lane(lane).into());
                self.passed[features as usize].push(Pair { particles, gap: gap[lane], normal });
            }
        }
        proposed.clear();
    }
}

/// Queues the features that pairs of triangles answer for, and that their planes do not part.
#[inline(always)]
fn propose_features<S: Simd>(
    simd: S,
    model: &Model,
    paths: &Paths,
    pairs: &[[u32; 2]; WIDTH],
    proposed: &mut [Vec<[u32; 4]>; 2],
) {
    let (mut corners, mut owned) = ([[0; 8]; WIDTH], [0; WIDTH]);
    for ((corners, owned), &[ours, theirs]) in corners.iter_mut().zip(&mut owned).zip(pairs) {
        let (ours, theirs) = (ours as usize, theirs as usize);
        corners[..3].copy_from_slice(&model.triangles[ours]);
        corners[3..6].copy_from_slice(&model.triangles[theirs]);
        *owned = owned_pairs(model.owned_features[ours], model.owned_features[theirs]);
    }
    let ours = Tracks::of(simd, paths, |lane, k| corners[lane][k]);
    let theirs = Tracks::of(simd, paths, |lane, k| corners[lane][3 + k]);
    let parted = parted_pairs(simd, &ours, &theirs).to_array();

    // One long loop is mispredicted less often than one for each lane.
    for first in [0, 4] {
        let of_lane = |k: usize| u64::from(owned[first + k] & !parted[first + k]) << (16 * k);
        let mut left = of_lane(0) | of_lane(1) | of_lane(2) | of_lane(3);
        while left != 0 {
            let bit = left.trailing_zeros() as usize;
            left &= left - 1;
            let (corners, feature) = (&corners[first + bit / 16], bit % 16);
            let corner = |k: usize| corners[usize::from(FEATURES[feature][k]) % 8];
            let [a, b, c, d] = [corner(0), corner(1), corner(2), corner(3)];
            let share_a_particle = (a == b) | (a == c) | (a == d) | (b == c) | (b == d);
            let queue = &mut proposed[(EDGE_EDGE >> feature & 1) as usize];
            queue.push([a, b, c, d]);
            queue.truncate(queue.len() - usize::from(share_a_particle));
        }
    }
}

/// The [`FEATURES`] that two triangles answer for, given those that each owns.
#[inline(always)]
fn owned_pairs(ours: u8, theirs: u8) -> u32 {
    const ROWS: [u32; 8] = [0, 0x1, 0x10, 0x11, 0x100, 0x101, 0x110, 0x111];
    let (ours, theirs) = (usize::from(ours), u32::from(theirs));
    (ROWS[(ours >> 3) & 7] * (theirs >> 3)) | (ROWS[ours & 7] << 3) | ((theirs & 7) << 12)
}

/// The [`FEATURES`] that a plane separates: one across the line between the triangles, or the first's.
#[inline(always)]
fn parted_pairs<S: Simd>(simd: S, ours: &Tracks<S, 3>, theirs: &Tracks<S, 3>) -> u32x8<S> {
    let ([a, b, c], [d, e, f]) = (ours.starts, theirs.starts);
    let (between, gap) = ((a + b + c) - (d + e + f), ours.widest_gap().lesser(theirs.widest_gap()));
    let mut parted = u32x8::splat(simd, 0);
    let mut axes = [between, (b - a).cross(c - a)];
    unroll!(2, |k| {
        axes[k] = axes[k] * (axes[k].length() + TINY).recip().copysign(axes[k].dot(between));
    });
    for &axis in &axes {
        let mut tops = [[gap; 2]; 3];
        unroll!(3, |j| tops[j] = theirs.heights(axis, j, theirs.margins[j] + gap));
        // Bit `4k + j` says that our corner `k` stays above their corner `j`. The first row and
        // column come again as the fourth, so that a shift finds each corner's next.
        let mut above = u32x8::splat(simd, 0);
        unroll!(3, |k| {
            let [start, end] = ours.heights(axis, k, -ours.margins[k]);
            unroll!(3, |j| {
                let is_above = start.simd_ge(tops[j][0]) & end.simd_ge(tops[j][1]);
                let places = [0x1001, 0x10, 0x100][k] * [0b1001, 0b10, 0b100][j];
                above = is_above.select(above | places, above);
            });
        });
        let edges = above & (above >> 4);
        parted |= edges & (edges >> 1) & EDGE_EDGE;
        parted |= (above & (above >> 1) & (above >> 2) & 0x111) << 3;
        parted |= (edges & (above >> 8) & 0b111) << 12;
    }
    parted
}

/// The paths of `N` particles in each lane.
struct Tracks<S: Simd, const N: usize> {
    starts: [Vectors<S>; N],
    ends: [Vectors<S>; N],
    margins: [Floats<S>; N],
    gaps: [Floats<S>; N],
}

impl<S: Simd, const N: usize> Tracks<S, N> {
    /// `particle` gives a lane's `k`th.
    #[inline(always)]
    fn of(simd: S, paths: &Paths, particle: impl Fn(usize, usize) -> u32) -> Self {
        let (starts, ends) = (&paths.starts[..], &paths.ends[..paths.starts.len()]);
        let zero = Floats::splat(simd, 0.0);
        let (points, widths) = ([Vectors { x: zero, y: zero, z: zero }; N], [zero; N]);
        let mut all = Self { starts: points, ends: points, margins: widths, gaps: widths };
        unroll!(N, |k| {
            let start = Packed::from_fn(simd, |lane| starts[particle(lane, k) as usize]);
            let end = Packed::from_fn(simd, |lane| ends[particle(lane, k) as usize]);
            (all.starts[k], all.margins[k]) = start.unpack_with_extra();
            (all.ends[k], all.gaps[k]) = end.unpack_with_extra();
        });
        all
    }

    /// The `k`th particle's along a unit `axis`, plus `extra`, at the start and the end of its path.
    #[inline(always)]
    fn heights(&self, axis: Vectors<S>, k: usize, extra: Floats<S>) -> [Floats<S>; 2] {
        [axis.dot(self.starts[k]) + extra, axis.dot(self.ends[k]) + extra]
    }
}

impl<S: Simd> Tracks<S, 3> {
    #[inline(always)]
    fn widest_gap(&self) -> Floats<S> {
        self.gaps[0].greater(self.gaps[1]).greater(self.gaps[2])
    }
}
