//! Finding a probe's walls: take the nearest collider triangle, drop all that its plane hides, repeat.

use drapery_geom::triangles_cross;
use fearless_simd::prelude::*;
use glam::Vec3A;

use super::closest::{Features, closest};
use super::gather::Slots;
use super::lanes::{Floats, Mask, Row, Vectors, WIDTH, bits, least, load_half, overlapping};
use crate::collider::Facets;
use crate::frame::{Frame, HARD_FENCE, MOVING_WALL_LIFE, WALLS};
use crate::tree::{Bounds, set_bits};

const GONE: f32 = 1e30;

#[derive(Debug, Clone, Copy)]
pub(super) struct Wall<const N: usize> {
    pub normal: Vec3A,
    /// Per substep.
    pub surface_move: Vec3A,
    /// Of the collider's surface along the normal, and its change per substep.
    pub offset: f32,
    pub advance: f32,
    /// The probe's nearest point.
    pub weights: [f32; N],
    /// The height that no corner may go below. The hidden triangles reach half of it at most.
    pub fence: f32,
    /// How far above the fence the probe was found.
    pub spare: f32,
    pub from_behind: bool,
}

impl<const N: usize> Wall<N> {
    pub const NONE: Self = Self {
        normal: Vec3A::ZERO,
        surface_move: Vec3A::ZERO,
        offset: 0.0,
        advance: 0.0,
        weights: [0.0; N],
        fence: 0.0,
        spare: 0.0,
        from_behind: false,
    };
}

pub(super) struct Found {
    pub walls: usize,
    /// Less than was asked for, if more walls were needed than fit.
    pub reach: f32,
    pub moving: bool,
    /// The probe passes through a collider, and its one wall leads out.
    pub crossing: bool,
}

/// Half a leaf of collider triangles near the probe.
#[derive(Debug, Clone, Copy)]
struct Nearby {
    /// A lower bound on each triangle's distance, or [`GONE`].
    distances: Row,
    least: f32,
    /// The lanes whose bound is the distance itself.
    exact: u16,
    leaf: usize,
    half: usize,
}

#[derive(Debug, Default)]
pub(super) struct Search {
    nearby: Vec<Nearby>,
}

/// The nearest points of a probe and a collider triangle.
#[derive(Clone, Copy)]
struct Meeting<const N: usize> {
    offset: Vec3A,
    ours: [f32; N],
    theirs: [f32; 3],
}

impl Search {
    #[inline(always)]
    pub fn run<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        frame: &Frame,
        phase: f32,
        points: [Vec3A; N],
        (gap, reach): (f32, f32),
        walls: &mut [Wall<N>; WALLS],
    ) -> Found {
        let facets = &frame.obstacles.facets;
        let substep = 1.0 / frame.schedule.substeps as f32;
        let life = MOVING_WALL_LIFE as f32 * substep;
        let bounds = Bounds::around(points).grown(reach + gap);
        let mut found = Found { walls: 0, reach, moving: false, crossing: false };

        self.nearby.clear();
        let mut fastest = 0.0_f32;
        for (leaf, mask) in frame.obstacles.tree.walk(
            #[inline(always)]
            |node| overlapping(simd, node, bounds),
        ) {
            for (half, mask) in
                [mask & 0xff, mask >> WIDTH].into_iter().enumerate().filter(|(_, mask)| *mask != 0)
            {
                let present = Mask::from_bitmask(simd, mask.into());
                let (corners, motion) = load(simd, &facets[leaf], half, phase);
                let speed = motion[0]
                    .length_squared()
                    .max(motion[1].length_squared())
                    .max(motion[2].length_squared());
                fastest = fastest.max(present.select(speed, Floats::splat(simd, 0.0)).reduce_max());
                let (bound, suspects) = lower_bound(simd, points, corners);
                for lane in set_bits(mask & suspects) {
                    let (theirs, motion) = facets[leaf].triangle(half * WIDTH + lane, phase);
                    if triangles_cross(
                        std::array::from_fn(|k| points[k % N].into()),
                        theirs.map(Into::into),
                    ) {
                        walls[0] =
                            way_out(points, theirs, motion.iter().sum::<Vec3A>() * (substep / 3.0));
                        return Found { walls: 1, crossing: true, ..found };
                    }
                }
                let distances = present.select(
                    bound - load_half(simd, &facets[leaf].radius, half),
                    Floats::splat(simd, GONE),
                );
                self.nearby.push(Nearby {
                    distances: Row(distances.to_array()),
                    least: distances.reduce_min(),
                    exact: 0,
                    leaf,
                    half,
                });
            }
        }
        found.moving = fastest > 0.0;

        let range = reach + gap + fastest.sqrt() * life;
        while let Some((slot, lane, meeting)) =
            self.nearest(simd, facets, phase, points, (range, 0.01 * gap))
        {
            let leaf = &facets[self.nearby[slot].leaf];
            let distance = meeting.offset.length() - leaf.radius[lane];
            if found.walls == WALLS {
                found.reach = reach.min(0.9 * distance.max(0.0));
                break;
            }
            let wall = wall(points, leaf, lane, phase, &meeting, gap, substep);
            self.nearby[slot].distances.0[lane % WIDTH] = GONE;
            self.hide(simd, facets, phase, &wall, life);
            walls[found.walls] = wall;
            found.walls += 1;
        }
        found
    }

    /// The nearest triangle within `range`, give or take `tolerance`, by branch and bound.
    #[inline(always)]
    fn nearest<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        facets: &[Facets],
        phase: f32,
        points: [Vec3A; N],
        (range, tolerance): (f32, f32),
    ) -> Option<(usize, usize, Meeting<N>)> {
        let (mut best, mut to_beat) = (None, range);
        loop {
            let nearest =
                self.nearby.iter_mut().enumerate().min_by(|a, b| a.1.least.total_cmp(&b.1.least));
            let Some((slot, nearby)) = nearest.filter(|(_, nearby)| nearby.least < to_beat) else {
                return best;
            };
            let (lane, _) = least(nearby.distances.load(simd));
            let (leaf, triangle) = (&facets[nearby.leaf], nearby.half * WIDTH + lane);
            let meeting = meet(simd, points, leaf.triangle(triangle, phase).0);
            let distance = meeting.offset.length() - leaf.radius[triangle];
            let known = nearby.exact & 1 << lane != 0;
            if distance < to_beat || known {
                (best, to_beat) = (Some((slot, triangle, meeting)), distance - tolerance);
            }
            nearby.exact |= 1 << lane;
            nearby.distances.0[lane] = distance;
            nearby.least = nearby.distances.load(simd).reduce_min();
        }
    }

    /// Drops the triangles that stay behind `wall` for `life` frames.
    #[inline(always)]
    fn hide<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        facets: &[Facets],
        phase: f32,
        wall: &Wall<N>,
        life: f32,
    ) {
        let normal = Vectors::splat(simd, wall.normal);
        let advance = wall.advance * MOVING_WALL_LIFE as f32;
        for nearby in &mut self.nearby {
            let leaf = &facets[nearby.leaf];
            let (corners, motion) = load(simd, leaf, nearby.half, phase);
            let mut top = Floats::splat(simd, -GONE);
            for (corner, motion) in corners.into_iter().zip(motion) {
                top = top.max(normal.dot(corner) + (normal.dot(motion) * life - advance).max(0.0));
            }
            let hidden = (top + load_half(simd, &leaf.radius, nearby.half))
                .simd_le(wall.offset + 0.5 * wall.fence);
            let distances = hidden.select(Floats::splat(simd, GONE), nearby.distances.load(simd));
            (nearby.distances, nearby.least) = (Row(distances.to_array()), distances.reduce_min());
        }
    }
}

/// Half a leaf's corners at `phase`, and their motion over the frame.
#[inline(always)]
fn load<S: Simd>(
    simd: S,
    facets: &Facets,
    half: usize,
    phase: f32,
) -> ([Vectors<S>; 3], [Vectors<S>; 3]) {
    let mut corners = [Vectors::splat(simd, Vec3A::ZERO); 3];
    let mut motion = corners;
    for k in 0..3 {
        motion[k] = Vectors::load_half(simd, &facets.motion[k], half);
        corners[k] = Vectors::load_half(simd, &facets.corners[k], half)
            .plus(motion[k], Floats::splat(simd, phase));
    }
    (corners, motion)
}

/// No more than each triangle's distance from the probe, and the triangles that may cross it.
#[inline(always)]
fn lower_bound<S: Simd, const N: usize>(
    simd: S,
    points: [Vec3A; N],
    [a, b, c]: [Vectors<S>; 3],
) -> (Floats<S>, u16) {
    let &[p, q, r] = &points[..] else {
        return (
            closest(simd, Features::VertexFace, [Vectors::splat(simd, points[0]), a, b, c])
                .offset
                .length(),
            0,
        );
    };
    // Separations along the probe's normal and across its edges are at right angles, so they add up.
    let normal = (q - p).cross(r - p).normalize_or_zero();
    let (low, high) = extent(Vectors::splat(simd, normal), [a, b, c]);
    let above = (low - normal.dot(p)).max(-high + normal.dot(p)).max(0.0);
    let mut beside = Floats::splat(simd, 0.0);
    for (from, to) in [(p, q), (q, r), (r, p)] {
        let outward = (to - from).cross(normal).normalize_or_zero();
        beside = beside.max(extent(Vectors::splat(simd, outward), [a, b, c]).0 - outward.dot(from));
    }
    let theirs = (b - a).cross(c - a).normalize();
    let (low, high) = extent(
        theirs,
        [Vectors::splat(simd, p) - a, Vectors::splat(simd, q) - a, Vectors::splat(simd, r) - a],
    );
    let bound = above.mul_add(above, beside * beside).sqrt().max(low).max(-high);
    (bound, bits(bound.simd_le(0.0)))
}

#[inline(always)]
fn extent<S: Simd>(direction: Vectors<S>, [a, b, c]: [Vectors<S>; 3]) -> (Floats<S>, Floats<S>) {
    let (a, b, c) = (direction.dot(a), direction.dot(b), direction.dot(c));
    (a.min(b).min(c), a.max(b).max(c))
}

/// Tries every pair of features at once, one to a lane.
#[inline(always)]
fn meet<S: Simd, const N: usize>(simd: S, ours: [Vec3A; N], theirs: [Vec3A; 3]) -> Meeting<N> {
    // Points 0 to 2 are ours and 3 to 5 theirs.
    const VERTEX_FACE: [[u32; 4]; 6] =
        [[0, 3, 4, 5], [1, 3, 4, 5], [2, 3, 4, 5], [3, 0, 1, 2], [4, 0, 1, 2], [5, 0, 1, 2]];
    const EDGE_EDGE: [[[u32; 4]; 5]; 2] = [
        [[0, 1, 3, 4], [0, 1, 4, 5], [0, 1, 5, 3], [1, 2, 3, 4], [1, 2, 4, 5]],
        [[1, 2, 4, 5], [1, 2, 5, 3], [2, 0, 3, 4], [2, 0, 4, 5], [2, 0, 5, 3]],
    ];
    let points = [ours[0], ours[1 % N], ours[2 % N], theirs[0], theirs[1], theirs[2]];
    let mut best = best_lane(simd, Features::VertexFace, &VERTEX_FACE, &points);
    if N > 1 {
        for edges in [
            best_lane(simd, Features::EdgeEdge, &EDGE_EDGE[0], &points),
            best_lane(simd, Features::EdgeEdge, &EDGE_EDGE[1], &points),
        ] {
            if edges.offset.length_squared() < best.offset.length_squared() {
                best = edges;
            }
        }
    }
    best
}

#[inline(always)]
fn best_lane<S: Simd, const N: usize>(
    simd: S,
    features: Features,
    pairs: &[[u32; 4]],
    points: &[Vec3A; 6],
) -> Meeting<N> {
    let mut slots = Slots::FIRST;
    for lane in 0..WIDTH {
        slots.set(lane, pairs[lane % pairs.len()]);
    }
    let closest = closest(simd, features, slots.corners(simd, points));
    let (lane, _) = least(closest.offset.length_squared());
    let pair = pairs[lane % pairs.len()];
    let sign = if pair[0] < 3 { 1.0 } else { -1.0 };
    let mut meeting =
        Meeting { offset: sign * closest.offset.lane(lane), ours: [0.0; N], theirs: [0.0; 3] };
    for (point, weights) in pair.into_iter().zip(&closest.weights) {
        match point as usize {
            point @ 0..3 => meeting.ours[point % N] += weights[lane].abs(),
            point => meeting.theirs[point % 3] += weights[lane].abs(),
        }
    }
    meeting
}

#[inline(always)]
fn wall<const N: usize>(
    points: [Vec3A; N],
    leaf: &Facets,
    lane: usize,
    phase: f32,
    meeting: &Meeting<N>,
    gap: f32,
    substep: f32,
) -> Wall<N> {
    let ([a, b, c], motion) = leaf.triangle(lane, phase);
    let face = (b - a).cross(c - a);
    let normal = meeting.offset.normalize_or(face.normalize_or(Vec3A::Y));
    let distance = meeting.offset.length() - leaf.radius[lane];
    let nearest: Vec3A = (0..N).map(|k| meeting.ours[k] * points[k]).sum();
    let surface_move = (0..3).map(|k| meeting.theirs[k] * motion[k]).sum::<Vec3A>() * substep;
    let fence = (HARD_FENCE * gap).min(distance);
    Wall {
        normal,
        surface_move,
        offset: normal.dot(nearest) - distance,
        advance: normal.dot(surface_move),
        weights: meeting.ours,
        fence,
        spare: distance - fence,
        from_behind: normal.dot(face) < 0.0,
    }
}

/// The wall that takes a crossing probe's deepest corner to the front of the triangle.
fn way_out<const N: usize>(
    points: [Vec3A; N],
    [a, b, c]: [Vec3A; 3],
    surface_move: Vec3A,
) -> Wall<N> {
    let normal = (b - a).cross(c - a).normalize_or_zero();
    let heights = points.map(|point| normal.dot(point - a));
    let deepest = (0..N).min_by(|&i, &j| heights[i].total_cmp(&heights[j])).unwrap_or(0);
    Wall {
        normal,
        surface_move,
        offset: normal.dot(a),
        advance: normal.dot(surface_move),
        weights: std::array::from_fn(|k| f32::from(k == deepest)),
        fence: -GONE,
        ..Wall::NONE
    }
}
