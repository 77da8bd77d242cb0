//! Cloth as a solid: two sides, a rounded rim, and a hem.

use std::collections::{BTreeMap, VecDeque};
use std::f32::consts::PI;

use drapery_geom::{edges, weld};
use glam::{Vec2, Vec3};

use super::{Finishing, Origin, Surface};
use crate::contact::Soup;

/// The strips of triangles that go round a rim, from face to back.
const ROUND_STRIPS: usize = 3;
/// A hem's thickness, as a multiple of the cloth's.
const HEM_BULK: f32 = 1.7;
/// Half the width of the furrow that its stitches draw, as a share of the hem's, and its slope.
const FURROW: f32 = 0.08;
const FURROW_SLOPE: f32 = 0.8;

#[derive(Clone, Copy)]
enum Rim {
    Round,
    /// One strip, shaded as if it were round, where triangles are short.
    Square,
}

impl Surface {
    /// Adds a back and a rim, and parts the two sides by `thickness`.
    pub fn thicken(
        &mut self,
        thickness: f32,
        Finishing { hem, is_reduced, .. }: Finishing,
        solids: &Soup,
    ) {
        let flat = vec![(1.0, Vec3::ZERO); self.positions.len()];
        let relief = hem.map_or(flat, |width| self.turn_up(width));
        let (count, edge, normals) = (self.positions.len(), self.hem(), self.normals.clone());
        let mut offsets =
            Vec::from_iter(relief.iter().zip(&normals).map(|(it, normal)| it.0 * normal));
        for (vertex, &(_, tilt)) in relief.iter().enumerate() {
            self.normals[vertex] = (normals[vertex] + tilt).normalize_or(normals[vertex]);
            let back = (tilt - normals[vertex]).normalize_or(-normals[vertex]);
            self.push(
                self.positions[vertex],
                back,
                Origin { facing: -1.0, ..self.origins[vertex] },
            );
            offsets.push(-offsets[vertex]);
        }
        let back = |&[a, b, c]: &[u32; 3]| [a, c, b].map(|vertex| vertex + count as u32);
        self.triangles.extend(self.triangles.iter().map(back).collect::<Vec<_>>());
        self.add_rim(
            if is_reduced { Rim::Square } else { Rim::Round },
            &edge,
            count as u32,
            &mut offsets,
        );

        let ideal =
            self.positions.iter().zip(&offsets).map(|(&at, out)| at + thickness / 2.0 * out);
        let shares = self.approach(ideal.collect(), solids);
        for ((origin, share), offset) in self.origins.iter_mut().zip(shares).zip(offsets) {
            origin.lift = origin.facing * offset.length() * share * thickness / 2.0;
        }
    }

    /// Joins the face along `edge` to the back, whose vertices come `count` later.
    /// `offsets` has the way that each vertex goes when the sides part.
    fn add_rim(&mut self, rim: Rim, edge: &[[u32; 2]], count: u32, offsets: &mut Vec<Vec3>) {
        let (welded, mut sideways) = (weld(&self.positions), BTreeMap::<u32, Vec3>::new());
        for ends in edge {
            let along = self.positions[ends[1] as usize] - self.positions[ends[0] as usize];
            for vertex in ends.map(|vertex| vertex as usize) {
                *sideways.entry(welded[vertex]).or_default() +=
                    along.cross(offsets[vertex]).normalize_or_zero();
            }
        }
        let mut arcs = BTreeMap::new();
        for ends in edge {
            let [a, b] = ends.map(|vertex| {
                let (own, up) = (vertex as usize, offsets[vertex as usize]);
                let out = sideways[&welded[own]].normalize_or_zero() * up.length();
                let mut add = |offset: Vec3, normal: Vec3, facing: f32| {
                    offsets.push(offset);
                    self.push(
                        self.positions[own],
                        normal.normalize_or(Vec3::Y),
                        Origin { facing, ..self.origins[own] },
                    )
                };
                let arc = || match rim {
                    Rim::Square => {
                        [1.0, -1.0].map(|side| add(side * up, out + 0.6 * side * up, side)).to_vec()
                    }
                    Rim::Round => {
                        let turns = (1..ROUND_STRIPS)
                            .map(|step| Vec2::from_angle(PI * step as f32 / ROUND_STRIPS as f32));
                        let between = turns
                            .map(|turn| (turn.x * up + turn.y * out, turn.x))
                            .map(|(it, facing)| add(it, it, facing));
                        [vertex].into_iter().chain(between).chain([vertex + count]).collect()
                    }
                };
                arcs.entry(vertex).or_insert_with(arc).clone()
            });
            let strips =
                (1..a.len()).flat_map(|k| [[a[k - 1], a[k], b[k]], [a[k - 1], b[k], b[k - 1]]]);
            self.triangles.extend(strips);
        }
    }

    /// Cuts the line of a hem's stitches. Returns each vertex's bulk, and the tilt of its normal.
    fn turn_up(&mut self, width: f32) -> Vec<(f32, Vec3)> {
        let levels = [1.0 - FURROW, 1.0, 1.0 + FURROW].map(|share| share * width);
        let mut depths = Vec::from_iter(self.ways_in(2.0 * width).iter().map(|way| way.length()));
        levels.into_iter().for_each(|level| self.cut(&mut depths, level));
        let relief = |(depth, way): (f32, Vec3)| {
            let across = ((depth - width) / (FURROW * width)).clamp(-1.0, 1.0);
            let bulk = 1.0 + (HEM_BULK - 1.0) * (-across).max(0.0);
            (bulk, FURROW_SLOPE * (1.0 - across.abs()) * way.normalize_or_zero())
        };
        depths.into_iter().zip(self.ways_in(2.0 * width)).map(relief).collect()
    }

    /// The way to each vertex from the nearest point of the edge. That point is handed on from
    /// neighbour to neighbour, so that an edge which only lies on the cloth does not count. Past
    /// `reach`, any long way will do.
    fn ways_in(&self, reach: f32) -> Vec<Vec3> {
        let welded = weld(&self.positions);
        let mut neighbours = vec![Vec::new(); welded.len()];
        for [a, b] in
            self.triangles.iter().flat_map(edges).map(|it| it.map(|v| welded[v as usize] as usize))
        {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        let mut ways = vec![Vec3::splat(1e3 * reach); welded.len()];
        let mut offers = VecDeque::from_iter(
            self.hem()
                .into_iter()
                .flat_map(|ends| ends.map(|v| (welded[v as usize] as usize, ends))),
        );
        while let Some((vertex, ends)) = offers.pop_front() {
            let [point, from, to] =
                [vertex as u32, ends[0], ends[1]].map(|v| self.positions[v as usize]);
            let along = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
            let way = point - from.lerp(to, along);
            if way.length() < ways[vertex].length() {
                ways[vertex] = way;
                offers.extend(
                    neighbours[vertex]
                        .iter()
                        .filter(|_| way.length() < reach)
                        .map(|&it| (it, ends)),
                );
            }
        }
        welded.iter().map(|&first| ways[first as usize]).collect()
    }
}
