//! The contact planes of eight particles (`N` = 1) or triangles (`N` = 3), and keeping them fresh.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use glam::Vec3A;

use super::plane::{Plane, Planes};
use super::search::{Query, Search};
use super::{
    CROSSED_LIFE, LEAST_REACH, MOST_PLANES, MOST_REACH, REACH_SUBSTEPS, UNBOUNDED, USABLE_REACH,
};
use crate::solver::contact::response::cpu::Particles;
use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::lanes::{Floats, Row, Rows, Vectors, WIDTH, bits};
use crate::solver::cpu::unroll::unroll;
use crate::solver::frame::Frame;

/// The CPU searches for one lane at a time but pushes eight, so its caches reach this much farther.
/// Not near colliders that move or crowd round it, where wider planes would narrow the cloth's way.
const FARTHER: f32 = 1.75;

/// A substep.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub frame: &'a Frame,
    /// Counted from the frame's start, and from the solver's. The latter wraps round.
    pub substep: u32,
    pub now: u32,
}

#[derive(Debug, Clone)]
pub(super) struct Caches<const N: usize> {
    /// The lanes that may meet a collider before the next broad phase. The others are left alone.
    pub exposed: u16,
    /// The lanes whose triangle has turned about its contact since its planes were found.
    pub turned: u16,
    counts: [u8; WIDTH],
    /// As many as the fullest lane has.
    pub planes: Vec<Planes<N>>,
    pub gap: Row,
    /// Planes hold while every particle is within `reach` of its anchor, and for `life` substeps.
    pub reach: Row,
    pub life: Row,
    born: [u32; WIDTH],
    pub anchors: [Rows; N],
    /// How far the anchors travel with the nearest collider in each substep.
    pub carried: Rows,
    /// Of the nearest plane. See [`Particles::push`].
    pub slips: Rows,
}

/// The particles of eight caches, in the middle of a substep.
#[derive(Clone, Copy)]
pub(super) struct Corners<S: Simd, const N: usize> {
    pub points: [Vectors<S>; N],
    pub moves: [Vectors<S>; N],
}

impl<const N: usize> Caches<N> {
    pub fn new(gap: Row) -> Self {
        Self {
            exposed: 0,
            turned: 0,
            counts: [0; WIDTH],
            planes: Vec::new(),
            gap,
            reach: Row::default(),
            life: Row::default(),
            born: [0; WIDTH],
            anchors: [Rows::default(); N],
            carried: Rows::default(),
            slips: Rows::default(),
        }
    }

    /// In substeps.
    #[inline(always)]
    pub fn age(&self, now: u32, lane: usize) -> f32 {
        now.wrapping_sub(self.born[lane]) as f32
    }

    #[inline(always)]
    pub fn ages<S: Simd>(&self, simd: S, now: u32) -> Floats<S> {
        (u32x8::splat(simd, now) - u32x8::load_array_ref(simd, &self.born)).to_float()
    }

    /// A lane's planes as they are now.
    #[inline(always)]
    pub fn planes_of(&self, now: u32, lane: usize) -> impl Iterator<Item = Plane<N>> {
        let (planes, age) = (&self.planes[..self.counts[lane].into()], self.age(now, lane));
        planes.iter().map(move |planes| planes.get(lane).aged(age))
    }

    /// Has a lane renewed in the next substep, as its triangle is turning about its contact.
    pub fn turn(&mut self, now: u32, lane: usize) {
        self.life.0[lane] = self.age(now, lane) + 1.0;
        self.turned |= 1 << lane;
    }

    /// The squared distance of the particle that is farthest from its anchor, at the substep's start
    /// and at its end.
    #[inline(always)]
    pub fn strayed<S: Simd>(&self, simd: S, now: u32, corners: &Corners<S, N>) -> [Floats<S>; 2] {
        let (carried, age) = (self.carried.load(simd), self.ages(simd, now));
        let [mut start, mut end] = [Floats::splat(simd, 0.0); 2];
        unroll!(N, |k| {
            let stray = corners.points[k] - self.anchors[k].load(simd).plus(carried, age);
            start = start.greater(stray.length_squared());
            end = end.greater((stray + corners.moves[k] - carried).length_squared());
        });
        [start, end]
    }

    /// The exposed lanes whose planes do not hold for the whole of this substep, given how far they
    /// have [`strayed`](Self::strayed).
    #[inline(always)]
    pub fn stale<S: Simd>(&self, simd: S, now: u32, [start, end]: [Floats<S>; 2]) -> u16 {
        // A cache that has not been exposed for a while may start outside its reach.
        let usable = self.reach.load(simd) * USABLE_REACH;
        let is_old = self.ages(simd, now).simd_ge(self.life.load(simd));
        self.exposed & bits(is_old | start.greater(end).simd_gt(usable * usable))
    }

    /// Finds the planes of the lane that holds `members`. Returns whether they may have crossed a collider.
    #[inline(always)]
    pub fn renew<S: Simd>(
        &mut self,
        simd: S,
        (lane, members): (usize, [u32; N]),
        search: &mut Search,
        moment: Moment,
        particles: &Particles,
    ) -> bool {
        // This is long and seldom run, so it is kept out of the callers' loops.
        simd.vectorize(
            #[inline(always)]
            || self.search(simd, (lane, members), search, moment, particles),
        )
    }

    #[inline(always)]
    fn search<S: Simd>(
        &mut self,
        simd: S,
        (lane, members): (usize, [u32; N]),
        search: &mut Search,
        Moment { frame, substep, now }: Moment,
        particles: &Particles,
    ) -> bool {
        let has_turned = self.turned >> lane & 1 == 1 && self.life.0[lane] == self.age(now, lane);
        let pivot = self.planes_of(now, lane).next().filter(|_| has_turned).map(Plane::pivot);
        let of = |vectors: &[Vec3A]| members.map(|particle| vectors[particle as usize]);
        let (points, moves) = (of(particles.positions), of(particles.moves));
        self.anchors.iter_mut().zip(points).for_each(|(anchors, point)| anchors.set(lane, point));
        (self.born[lane], self.turned) = (now, self.turned & !(1 << lane));
        if frame.escapes.passes_through_colliders(members.map(|p| particles.first + p)) {
            self.store(lane, &[], UNBOUNDED, UNBOUNDED);
            return false;
        }

        let (spacing, gap) = (frame.model.spacing, self.gap.0[lane]);
        let friction = particles.materials[members[0] as usize].friction;
        let speed =
            |carried| moves.map(|step| step.distance(carried)).into_iter().fold(0.0, f32::max);
        // The reach depends on the speed along the nearest collider, which only the search finds.
        // It guesses that this moves as the last one did, and tries again if that was far off.
        let (mut carried, mut may_retry) = (self.carried.get(lane), true);
        let mut planes = [Plane::NONE; MOST_PLANES];
        let mut found = loop {
            let is_plain = carried == Vec3A::ZERO && self.counts[lane] <= 2;
            let farther = if is_plain { FARTHER } else { 1.0 };
            let reach = (farther * (REACH_SUBSTEPS * speed(carried)).max(LEAST_REACH * spacing))
                .min(MOST_REACH * spacing)
                .max(1.5 * speed(carried));
            let query = Query { points, gap, friction, reach, carried, substep };
            let found = search.run(simd, frame, &query, &mut planes);
            carried = found.carried;
            if speed(carried) < USABLE_REACH * reach || !std::mem::take(&mut may_retry) {
                break found;
            }
        };
        self.carried.set(lane, carried);
        // A triangle that lies along an edge needs both its ends, or it rocks from one to the other.
        if let Some(pivot) = pivot.filter(|_| (1..MOST_PLANES).contains(&found.planes)) {
            planes[found.planes] = pivot;
            found.planes += 1;
        }
        if found.crossed {
            (found.reach, found.life) = (UNBOUNDED, Some(CROSSED_LIFE));
        }
        let life = found.life.map_or(UNBOUNDED, |life| life as f32);
        self.store(lane, &planes[..found.planes], found.reach, life);
        found.crossed || planes[0].core < 0.0
    }

    #[inline(always)]
    fn store(&mut self, lane: usize, planes: &[Plane<N>], reach: f32, life: f32) {
        (self.counts[lane], self.reach.0[lane], self.life.0[lane]) =
            (planes.len() as u8, reach, life);
        let fullest = self.counts.into_iter().fold(0, u8::max).into();
        if self.planes.len() != fullest {
            self.planes.reserve_exact(fullest.saturating_sub(self.planes.len()));
            self.planes.resize_with(fullest, Planes::none);
            self.planes.shrink_to_fit();
        }
        for (index, stored) in self.planes.iter_mut().enumerate() {
            stored.set(lane, planes.get(index).unwrap_or(&Plane::NONE));
        }
    }
}
