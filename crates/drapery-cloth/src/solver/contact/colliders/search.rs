//! Finding contact planes: take the nearest collider triangle, drop all that its plane hides, repeat.

use drapery_geom::triangles_cross;
use fearless_simd::prelude::*;
use glam::Vec3A;

use super::nearest::{Meeting, lower_bound, meet};
use super::plane::Plane;
use super::{CROWDED_REACH, DEFORMATION_REACH, HARD_CORE, MOST_PLANES};
use crate::colliders::{Friction, Leaf, Obstacles};
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::lanes::{Floats, Mask, Row, Vectors, WIDTH, least, load_half, overlapping};
use crate::solver::cpu::unroll::unroll;
use crate::solver::frame::Frame;
use crate::tree::{Bounds, set_bits};

const GONE: f32 = 1e30;
/// A normal within this many radians of a face's is the face's. The short way to a large face is out
/// by rounding, and sliding cloth would feel each such tilt as a bump.
const FLUSH: f32 = 2e-3;

/// A particle or triangle that looks for its planes.
pub(super) struct Query<const N: usize> {
    pub points: [Vec3A; N],
    pub gap: f32,
    pub friction: Friction,
    pub reach: f32,
    /// The move per substep of the collider that it was last near.
    pub carried: Vec3A,
    /// Of the frame.
    pub substep: u32,
}

pub(super) struct Found {
    pub planes: usize,
    /// Less than was asked for, if more planes were needed than fit.
    pub reach: f32,
    /// The move per substep of the nearest collider.
    pub carried: Vec3A,
    /// The substeps for which the planes hold; `None` among still colliders.
    pub life: Option<u32>,
    /// The triangle passes through a collider, so that no plane can separate them.
    pub crossed: bool,
}

/// Half a leaf of collider triangles near the query.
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
pub(crate) struct Search {
    nearby: Vec<Nearby>,
    pub runs: usize,
}

impl Search {
    #[inline(always)]
    pub(super) fn run<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        frame: &Frame,
        query: &Query<N>,
        planes: &mut [Plane<N>; MOST_PLANES],
    ) -> Found {
        let &Query { points, gap, reach, carried, substep, .. } = query;
        let (obstacles, substeps) = (&frame.obstacles, frame.schedule.substeps);
        let (phase, per_substep) = (substep as f32 / substeps as f32, (substeps as f32).recip());
        let mut found =
            Found { planes: 0, reach, carried: Vec3A::ZERO, life: None, crossed: false };
        self.runs += 1;

        let substeps_left = (substeps - substep) as f32;
        let bounds = Bounds::around(points).grown(reach + gap).swept(carried * substeps_left);
        let Some(deformation) = self.gather(simd, frame, phase, query, bounds) else {
            return Found { crossed: true, carried, ..found };
        };
        let Some(nearest) = self.nearby.iter().min_by(|a, b| a.least.total_cmp(&b.least)) else {
            // With nothing near, the anchors may as well go with the cloth, as far as was searched.
            let drift = Vec3A::from(frame.drift_move());
            let life =
                (DEFORMATION_REACH * reach / drift.distance(carried)).clamp(1.0, substeps_left);
            let moves = drift != Vec3A::ZERO || carried != Vec3A::ZERO;
            return Found { carried: drift, life: moves.then_some(life as u32), ..found };
        };
        let lane = nearest.half * WIDTH + least(nearest.distances.load(simd)).0;
        found.carried = obstacles.leaf(nearest.leaf).triangle(lane, phase).1[0] * per_substep;

        // How fast the colliders nearby can close in on anchors that travel with the nearest.
        let spread = deformation * per_substep + carried.distance(found.carried);
        let life = (DEFORMATION_REACH * reach / spread).clamp(1.0, substeps_left) as u32;
        if spread > 0.0 || found.carried != Vec3A::ZERO {
            found.life = Some(life);
        }

        let range = reach + gap + spread * life as f32;
        while let Some((slot, lane, meeting)) =
            self.nearest(simd, obstacles, phase, points, (range, 0.01 * gap))
        {
            let leaf = obstacles.leaf(self.nearby[slot].leaf);
            if found.planes == MOST_PLANES {
                let distance = meeting.offset.length() - leaf.facets.radius[lane];
                found.reach = reach.min((0.9 * distance).max(CROWDED_REACH * gap));
                break;
            }
            let plane = plane(query, leaf, lane, phase, &meeting, per_substep);
            self.nearby[slot].distances.0[lane % WIDTH] = GONE;
            self.hide(simd, obstacles, phase, &plane, (life as f32, per_substep));
            planes[found.planes] = plane;
            found.planes += 1;
        }
        found
    }

    /// Lists the triangles within `bounds`. Returns the farthest that any moves in a frame, apart
    /// from the move that carries the query, or `None` if one crosses the query.
    #[inline(always)]
    fn gather<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        frame: &Frame,
        phase: f32,
        &Query { points, carried, .. }: &Query<N>,
        bounds: Bounds,
    ) -> Option<f32> {
        let (obstacles, mut fastest) = (&frame.obstacles, Floats::splat(simd, 0.0));
        let carried = Vectors::splat(simd, carried * frame.schedule.substeps as f32);
        self.nearby.clear();
        for (leaf, mask) in frame.obstacles.tree.walk(
            #[inline(always)]
            |node| overlapping(simd, node, bounds),
        ) {
            for (half, mask) in
                [mask & 0xff, mask >> WIDTH].into_iter().enumerate().filter(|(_, mask)| *mask != 0)
            {
                let present = Mask::from_bitmask(simd, mask.into());
                let (corners, motion) = load(simd, obstacles.leaf(leaf), half, phase);
                unroll!(3, |k| {
                    let speed = (motion[k] - carried).length_squared();
                    fastest = present.select(fastest.greater(speed), fastest);
                });
                let (bound, suspects) = lower_bound(simd, points, corners);
                for lane in set_bits(mask & suspects) {
                    let theirs = obstacles.leaf(leaf).triangle(half * WIDTH + lane, phase).0;
                    let ours = std::array::from_fn(|k| points[k % N].into());
                    if triangles_cross(ours, theirs.map(Into::into)) {
                        return None;
                    }
                }
                let distances = present.select(
                    bound - load_half(simd, &obstacles.leaf(leaf).facets.radius, half),
                    Floats::splat(simd, GONE),
                );
                self.nearby.push(Nearby {
                    distances: Row(distances.to_array()),
                    least: distances.minimum(),
                    exact: 0,
                    leaf,
                    half,
                });
            }
        }
        Some(fastest.maximum().sqrt())
    }

    /// The nearest triangle within `range`, give or take `tolerance`, by branch and bound.
    #[inline(always)]
    fn nearest<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        obstacles: &Obstacles,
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
            let (leaf, triangle) = (obstacles.leaf(nearby.leaf), nearby.half * WIDTH + lane);
            let meeting = meet(simd, points, leaf.triangle(triangle, phase).0);
            let distance = meeting.offset.length() - leaf.facets.radius[triangle];
            let known = nearby.exact & 1 << lane != 0;
            if distance < to_beat || known {
                (best, to_beat) = (Some((slot, triangle, meeting)), distance - tolerance);
            }
            nearby.exact |= 1 << lane;
            nearby.distances.0[lane] = distance;
            nearby.least = nearby.distances.load(simd).minimum();
        }
    }

    /// Drops the triangles that stay behind `plane` for `life` substeps.
    #[inline(always)]
    fn hide<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        obstacles: &Obstacles,
        phase: f32,
        plane: &Plane<N>,
        (life, per_substep): (f32, f32),
    ) {
        let normal = Vectors::splat(simd, plane.normal);
        let (frames, advance) = (life * per_substep, plane.normal.dot(plane.surface_move) * life);
        for nearby in &mut self.nearby {
            let leaf = obstacles.leaf(nearby.leaf);
            let (corners, motion) = load(simd, leaf, nearby.half, phase);
            let mut top = Floats::splat(simd, -GONE);
            unroll!(3, |k| {
                let rise = normal.dot(motion[k]) * frames - advance;
                top = top.greater(normal.dot(corners[k]) + rise.greater(0.0));
            });
            let hidden = (top + load_half(simd, &leaf.facets.radius, nearby.half))
                .simd_le(plane.offset + 0.5 * plane.core);
            let distances = hidden.select(Floats::splat(simd, GONE), nearby.distances.load(simd));
            (nearby.distances, nearby.least) = (Row(distances.to_array()), distances.minimum());
        }
    }
}

/// Half a leaf's corners at `phase`, and their motion over the frame.
#[inline(always)]
fn load<S: Simd>(
    simd: S,
    leaf: Leaf,
    half: usize,
    phase: f32,
) -> ([Vectors<S>; 3], [Vectors<S>; 3]) {
    let mut corners = [Vectors::splat(simd, Vec3A::ZERO); 3];
    let mut motion = corners;
    unroll!(3, |k| {
        motion[k] = Vectors::load_half(simd, &leaf.motion.0[k], half);
        corners[k] = Vectors::load_half(simd, &leaf.facets.corners[k], half)
            .plus(motion[k], Floats::splat(simd, phase));
    });
    (corners, motion)
}

#[inline(always)]
fn plane<const N: usize>(
    &Query { points, gap, friction, .. }: &Query<N>,
    leaf: Leaf,
    lane: usize,
    phase: f32,
    meeting: &Meeting<N>,
    per_substep: f32,
) -> Plane<N> {
    let ([a, b, c], motion) = leaf.triangle(lane, phase);
    let face = (b - a).cross(c - a).normalize_or(Vec3A::Y);
    let way = meeting.offset.normalize_or(face);
    let is_flush = way.cross(face).length_squared() < FLUSH * FLUSH;
    let normal = if is_flush { face * face.dot(way).signum() } else { way };
    let distance = meeting.offset.length() - leaf.facets.radius[lane];
    let nearest: Vec3A = (0..N).map(|k| meeting.ours[k] * points[k]).sum();
    let surface_move = (0..3).map(|k| meeting.theirs[k] * motion[k]).sum::<Vec3A>() * per_substep;
    let core = (HARD_CORE * gap).min(distance);
    Plane {
        normal,
        surface_move,
        offset: normal.dot(nearest) - distance,
        weights: meeting.ours,
        core,
        distance,
        friction: friction.against(leaf.facets.friction[lane]),
    }
}
