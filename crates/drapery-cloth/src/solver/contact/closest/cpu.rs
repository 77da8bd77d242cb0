//! Closest points, eight pairs at a time and without branches. Degenerate input is fine.

use fearless_simd::prelude::*;

use crate::solver::cpu::extremes::Extremes;
use crate::solver::cpu::lanes::{Floats, TINY, Vectors};

/// The two kinds of pair between which surfaces can first touch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Features {
    /// Point 0 and the triangle 1, 2, 3.
    VertexFace,
    /// The segments 0, 1 and 2, 3.
    EdgeEdge,
}

impl Features {
    pub const ALL: [Self; 2] = [Self::VertexFace, Self::EdgeEdge];

    /// How many of the four points belong to the first feature.
    pub const fn split(self) -> usize {
        match self {
            Self::VertexFace => 1,
            Self::EdgeEdge => 2,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Closest<S: Simd> {
    /// From the second feature's closest point to the first's.
    pub offset: Vectors<S>,
    /// `offset` as a sum over the four points: positive for the first feature, negative for the second.
    pub weights: [Floats<S>; 4],
}

#[inline(always)]
pub(crate) fn closest<S: Simd>(
    simd: S,
    features: Features,
    [a, b, c, d]: [Vectors<S>; 4],
) -> Closest<S> {
    match features {
        Features::VertexFace => {
            let (point, e1, e2) = (a - b, c - b, d - b);
            let (u, v) = on_triangle(simd, point, e1, e2);
            Closest {
                offset: point.plus(e1, -u).plus(e2, -v),
                weights: [Floats::splat(simd, 1.0), u + v - 1.0, -u, -v],
            }
        }
        Features::EdgeEdge => {
            let (between, e1, e2) = (a - c, b - a, d - c);
            let (s, t) = on_segments(between, e1, e2);
            Closest {
                offset: between.plus(e1, s).plus(e2, -t),
                weights: [-s + 1.0, s, t - 1.0, -t],
            }
        }
    }
}

#[inline(always)]
fn unit_ratio<S: Simd>(numerator: Floats<S>, denominator: Floats<S>) -> Floats<S> {
    numerator.greater(0.0).lesser(denominator) / (denominator + TINY)
}

/// The weights of `e1` and `e2` at the point of their triangle that is nearest to `point`.
#[inline(always)]
fn on_triangle<S: Simd>(
    simd: S,
    point: Vectors<S>,
    e1: Vectors<S>,
    e2: Vectors<S>,
) -> (Floats<S>, Floats<S>) {
    let zero = Floats::splat(simd, 0.0);
    let (far_edge, from_far) = (e2 - e1, point - e1);
    let along_1 = unit_ratio(point.dot(e1), e1.length_squared());
    let along_2 = unit_ratio(point.dot(e2), e2.length_squared());
    let along_far = unit_ratio(from_far.dot(far_edge), far_edge.length_squared());
    let to_1 = point.plus(e1, -along_1).length_squared();
    let to_2 = point.plus(e2, -along_2).length_squared();
    let to_far = from_far.plus(far_edge, -along_far).length_squared();
    let (first, far) = (to_1.simd_le(to_2), to_far.simd_lt(to_1.lesser(to_2)));
    let rim_u = far.select(-along_far + 1.0, first.select(along_1, zero));
    let rim_v = far.select(along_far, first.select(zero, along_2));

    // Cross products, unlike the usual dot products, stay accurate on a long thin triangle.
    let normal = e1.cross(e2);
    let (area, turned) = (normal.length_squared(), normal.cross(point));
    let (u, v) = (turned.dot(e2), -turned.dot(e1));
    let solid = area.simd_gt(e1.length_squared() * e2.length_squared() * 1e-10);
    let inside = solid & u.simd_ge(0.0) & v.simd_ge(0.0) & (u + v).simd_le(area);
    let scale = (area + TINY).recip();
    (inside.select(u * scale, rim_u), inside.select(v * scale, rim_v))
}

/// How far along `e1` and `e2` the segments are nearest, the first starting `between` from the second.
#[inline(always)]
fn on_segments<S: Simd>(
    between: Vectors<S>,
    e1: Vectors<S>,
    e2: Vectors<S>,
) -> (Floats<S>, Floats<S>) {
    let normal = e1.cross(e2);
    let s = unit_ratio(e2.cross(between).dot(normal), normal.length_squared());
    let t = unit_ratio(between.plus(e1, s).dot(e2), e2.length_squared());
    (unit_ratio((e2 * t - between).dot(e1), e1.length_squared()), t)
}
