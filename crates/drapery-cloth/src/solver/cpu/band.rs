//! Some rows of a grid, laid out so that a register's worth of neighbours is one load.
//!
//! The grid is cut into blocks of two by two sites, and each of a block's four sites has a plane of
//! its own. The cells of one colour then find each of their corners in one unbroken run.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::{UVec2, Vec3A};

use super::gather::Slots;
use super::lanes::{Floats, Vector3, WIDTH};
use super::unroll::unroll;
use crate::topology::Grid;
use crate::topology::grids::CORNERS;

/// As many floats as fill one of this CPU's registers.
pub(crate) type Wide<S> = <S as Simd>::f32s;

/// The floats in the widest register.
const LINE: usize = 16;

/// One value for each of sixteen blocks or sites.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line([f32; LINE]);

impl Line {
    pub fn of<I>(items: &[I], value: impl Fn(&I) -> f32) -> Self {
        Self(std::array::from_fn(|lane| value(&items[lane])))
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, part: Part) -> Wide<S> {
        Wide::<S>::from_slice(simd, &self.0[part.lane..][..Wide::<S>::LEN])
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, part: Part, values: Wide<S>) {
        values.store_slice(&mut self.0[part.lane..][..Wide::<S>::LEN]);
    }
}

/// A register's worth of a line's blocks.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    /// The first of them, in the band and in the line.
    pub block: usize,
    lane: usize,
}

/// The parts of a band's `line`th line of blocks.
#[inline(always)]
pub(crate) fn parts<S: Simd>(line: usize) -> impl Iterator<Item = Part> {
    let lanes = (0..LINE / Wide::<S>::LEN).map(|part| part * Wide::<S>::LEN);
    lanes.map(move |lane| Part { block: line * LINE + lane, lane })
}

/// Where a band keeps each site.
#[derive(Debug)]
pub(crate) struct Layout {
    /// Its rows of blocks, with two more on either side. That is as far as a sweep carries, so
    /// bands need not wait for each other, and any cut gives the same bits.
    rows: Range<u32>,
    colors: [UVec2; 4],
    /// Blocks per row.
    pitch: usize,
    /// The length of a plane, with room for the neighbours of its last blocks.
    stride: usize,
    /// Eight blocks at a time, plane by plane: the particles at the sites, and those that are its
    /// own. A block's particles tend to share a cache line, which is then fetched once.
    all: Vec<[Slots<1>; 4]>,
    owned: Vec<Owned>,
}

/// The particles of eight blocks, with `u32::MAX` for none.
#[derive(Debug)]
struct Owned {
    particles: [[u32; WIDTH]; 4],
    /// Holds all of them.
    range: Range<usize>,
}

impl Layout {
    /// For the `owned` rows of blocks.
    pub fn new(grid: &Grid, owned: Range<u32>, spare: u32) -> Self {
        let rows = owned.start.saturating_sub(2)..(owned.end + 2).min(grid.size.y / 2);
        let pitch = grid.size.x as usize / 2;
        let stride =
            (rows.len() * pitch).next_multiple_of(LINE) + (pitch + 1).next_multiple_of(LINE);
        let layout =
            Self { rows, colors: grid.colors, pitch, stride, all: Vec::new(), owned: Vec::new() };
        let particles = |first: usize, rows: &Range<u32>| {
            let at = |corner, lane| layout.block(first + lane).map(|block| block + corner);
            CORNERS.map(|corner| std::array::from_fn(|k| particle(grid, at(corner, k), rows)))
        };
        let slots =
            |found: [Option<u32>; WIDTH]| Slots::of(&found, spare, |it| [it.unwrap_or(spare)]);
        let own = |found: [[Option<u32>; WIDTH]; 4]| {
            let numbers = found.as_flattened().iter().flatten().map(|&particle| particle as usize);
            let range =
                numbers.clone().min().unwrap_or(0)..numbers.max().map_or(0, |last| last + 1);
            Owned { particles: found.map(|plane| plane.map(|it| it.unwrap_or(u32::MAX))), range }
        };
        let firsts = (0..layout.rows.len() * pitch).step_by(WIDTH);
        let all = firsts.clone().map(|first| particles(first, &layout.rows).map(slots)).collect();
        let owned = firsts.map(|first| own(particles(first, &owned))).collect();
        Self { all, owned, ..layout }
    }

    fn block(&self, index: usize) -> Option<UVec2> {
        let (x, y) = ((index % self.pitch) as u32, self.rows.start + (index / self.pitch) as u32);
        self.rows.contains(&y).then_some(2 * UVec2::new(x, y))
    }

    fn sites(&self) -> Vec<Option<UVec2>> {
        let plane = |corner| (0..self.stride).map(move |index| Some(self.block(index)? + corner));
        CORNERS.into_iter().flat_map(plane).collect()
    }

    /// Makes something of each sixteen blocks, from what is `found` at their first sites.
    pub fn lines<I, T>(
        &self,
        found: impl Fn(UVec2) -> Option<I>,
        make: impl FnMut(&[Option<I>]) -> T,
    ) -> Vec<T> {
        let blocks = 0..(self.rows.len() * self.pitch).next_multiple_of(LINE);
        let items: Vec<_> = blocks.map(|index| self.block(index).and_then(&found)).collect();
        items.chunks(LINE).map(make).collect()
    }

    /// One value for each site.
    pub fn plane(&self, value: impl Fn(UVec2) -> f32) -> Vec<Line> {
        self.sites()
            .chunks(LINE)
            .map(|sites| Line::of(sites, |at| at.map_or(0.0, &value)))
            .collect()
    }

    /// Where the sites begin that are at this `offset` from each block's first.
    #[inline(always)]
    pub fn run(&self, offset: UVec2) -> usize {
        let [x, y] = [offset.x as usize, offset.y as usize];
        (x % 2 + 2 * (y % 2)) * self.stride + x / 2 + y / 2 * self.pitch
    }

    /// The runs of the corners of one colour's cells.
    #[inline(always)]
    pub fn corners(&self, color: usize) -> [usize; 4] {
        CORNERS.map(|corner| self.run(self.colors[color] + corner))
    }

    /// How many lines away a cell may find one that it shares a site with.
    pub fn reach(&self) -> usize {
        (self.pitch + 1).div_ceil(LINE)
    }

    pub fn field(&self) -> Field {
        Field(vec![Line::zeroed(); 3 * 4 * self.stride / LINE])
    }

    /// Fills a field from one vector per particle.
    #[inline(always)]
    pub fn gather<S: Simd>(&self, simd: S, vectors: &[Vec3A], field: &mut Field) {
        let [x, y, z] = field.axes_mut().0.map(|axis| axis.as_chunks_mut().0);
        for (batch, planes) in self.all.iter().enumerate() {
            for (at, slots) in (batch..).step_by(self.stride / WIDTH).zip(planes) {
                let found = slots.gather(simd, vectors, 0).unpack();
                (x[at], y[at], z[at]) =
                    (found.x.to_array(), found.y.to_array(), found.z.to_array());
            }
        }
    }

    /// Has `put` store the field's vector for each of the band's own particles that is in a thread's
    /// share, which starts at particle `first`.
    #[inline(always)]
    pub fn scatter<S: Simd>(
        &self,
        simd: S,
        field: &Field,
        (first, share): (usize, &mut [Vec3A]),
        put: impl Fn(&mut Vec3A, Vec3A),
    ) {
        let [x, y, z] = field.axes().0.map(|axis| axis.as_chunks().0);
        for (batch, Owned { particles, range }) in self.owned.iter().enumerate() {
            if range.end <= first || range.start >= first + share.len() {
                continue;
            }
            for (at, particles) in (batch..).step_by(self.stride / WIDTH).zip(particles) {
                let (x, y, z) = (&x[at], &y[at], Floats::load_array_ref(simd, &z[at]));
                let (x, y) = (Floats::load_array_ref(simd, x), Floats::load_array_ref(simd, y));
                let vectors = Vector3 { x, y, z }.pack();
                unroll!(2, |half| unroll!(4, |quarter| {
                    let lane = 4 * half + quarter;
                    if let Some(to) = share.get_mut((particles[lane] as usize).wrapping_sub(first))
                    {
                        put(to, vectors.lane(lane));
                    }
                }));
            }
        }
    }
}

/// The particle at a site, if that is in these rows of blocks.
fn particle(grid: &Grid, at: Option<UVec2>, rows: &Range<u32>) -> Option<u32> {
    grid.particle(at.filter(|at| rows.contains(&(at.y / 2)))?)
}

/// A vector for each site, axis by axis.
#[derive(Debug)]
pub(crate) struct Field(Vec<Line>);

/// A field's three axes, cut to one length so that one check covers a load from all.
#[derive(Clone, Copy)]
pub(crate) struct Axes<T>([T; 3]);

impl Field {
    #[inline(always)]
    pub fn axes(&self) -> Axes<&[f32]> {
        let floats: &[f32] = bytemuck::cast_slice(&self.0);
        let sites = floats.len() / 3;
        Axes([&floats[..sites], &floats[sites..][..sites], &floats[2 * sites..][..sites]])
    }

    #[inline(always)]
    pub fn axes_mut(&mut self) -> Axes<&mut [f32]> {
        let floats: &mut [f32] = bytemuck::cast_slice_mut(&mut self.0);
        let sites = floats.len() / 3;
        let (x, rest) = floats.split_at_mut(sites);
        let (y, z) = rest.split_at_mut(sites);
        Axes([x, y, &mut z[..sites]])
    }

    pub fn clear(&mut self) {
        self.0.fill(Line::zeroed());
    }
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f32], first: usize) -> Wide<S> {
    Wide::<S>::from_slice(simd, &values[first..first + Wide::<S>::LEN])
}

impl<T: AsRef<[f32]>> Axes<T> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, first: usize) -> Vector3<Wide<S>> {
        let [x, y, z] = &self.0;
        let (x, y) = (load(simd, x.as_ref(), first), load(simd, y.as_ref(), first));
        Vector3 { x, y, z: load(simd, z.as_ref(), first) }
    }

    /// The vectors of a part's blocks in each of four runs.
    #[inline(always)]
    pub fn corners<S: Simd>(&self, simd: S, runs: [usize; 4], part: Part) -> [Vector3<Wide<S>>; 4] {
        let [a, b, c, d] = runs;
        let (a, b) = (self.load(simd, a + part.block), self.load(simd, b + part.block));
        [a, b, self.load(simd, c + part.block), self.load(simd, d + part.block)]
    }
}

impl Axes<&[f32]> {
    /// Cut to as many sites as `other` has, so that one check covers both.
    #[inline(always)]
    pub fn like(self, other: &[f32]) -> Self {
        let ([x, y, z], sites) = (self.0, other.len());
        Self([&x[..sites], &y[..sites], &z[..sites]])
    }
}

impl Axes<&mut [f32]> {
    #[inline(always)]
    pub fn like(self, other: &[f32]) -> Self {
        let ([x, y, z], sites) = (self.0, other.len());
        Self([&mut x[..sites], &mut y[..sites], &mut z[..sites]])
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, first: usize, vectors: Vector3<Wide<S>>) {
        let ([x, y, z], lanes) = (&mut self.0, first..first + Wide::<S>::LEN);
        vectors.x.store_slice(&mut x[lanes.clone()]);
        vectors.y.store_slice(&mut y[lanes.clone()]);
        vectors.z.store_slice(&mut z[lanes]);
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, first: usize, vectors: Vector3<Wide<S>>) {
        self.store::<S>(first, self.load(simd, first) + vectors);
    }
}
