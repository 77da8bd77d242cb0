//! A body as two depth maps, from the front and from the back.
//!
//! A person in an A- or T-pose is solid between the two almost everywhere. So this tells inside from
//! outside on any mesh, however it is built.

use std::f32::consts::PI;
use std::ops::Range;

use drapery_geom::{Ray, TriangleBvh};
use glam::{Affine3A, IVec2, Vec2, Vec3};

/// The pixels from the soles to the crown: 4 mm each on a person.
const ROWS: i32 = 430;
/// Room on each side for what it wears, as a share of its height.
const ROOM: f32 = 0.05;
/// Rays start this many metres away.
const FAR: f32 = 10.0;
/// The directions in which a section's width is taken, to find its girth.
const CALIPERS: usize = 24;

/// The least and the greatest Z of the body at one pixel.
pub(crate) type Span = [f32; 2];

#[derive(Clone, Debug)]
pub(crate) struct Relief {
    /// A pixel's width. Pixel (0, 0) is centred on the origin.
    pub pixel: f32,
    /// The greatest column, either way, and the greatest row.
    pub reach: IVec2,
    spans: Vec<Option<Span>>,
}

impl Relief {
    pub fn empty(half_width: f32, height: f32) -> Self {
        let pixel = height / ROWS as f32;
        let reach = ((Vec2::new(half_width, height) + ROOM * height) / pixel).as_ivec2();
        Self { pixel, reach, spans: vec![None; ((2 * reach.x + 1) * (reach.y + 1)) as usize] }
    }

    /// Thickens it by a mesh, which `to_body` maps into the body's space.
    pub fn add(&mut self, positions: &[Vec3], triangles: &[[u32; 3]], to_body: Affine3A) {
        let positions: Vec<Vec3> =
            positions.iter().map(|&at| to_body.transform_point3(at)).collect();
        let (tree, pixel) = (TriangleBvh::new(&positions, triangles), self.pixel);
        *self = self.mapped(|at| {
            let depth = |way: f32| {
                let ray = Ray::new((at.as_vec2() * pixel).extend(way * FAR), Vec3::NEG_Z * way);
                Some(way * (FAR - tree.nearest_hit(&ray, 2.0 * FAR)?.distance))
            };
            let added = depth(-1.0).and_then(|back| Some([back, depth(1.0)?]));
            added.into_iter().chain(self.span(at)).reduce(union)
        });
    }

    /// A relief of the same size, with this span at each pixel.
    pub fn mapped(&self, span: impl Fn(IVec2) -> Option<Span>) -> Self {
        let row = |y| (-self.reach.x..=self.reach.x).map(move |x| IVec2::new(x, y));
        Self { spans: (0..=self.reach.y).flat_map(row).map(span).collect(), ..*self }
    }

    pub fn span(&self, at: IVec2) -> Option<Span> {
        let is_inside = at.x.abs() <= self.reach.x && (0..=self.reach.y).contains(&at.y);
        is_inside
            .then(|| self.spans[(at.y * (2 * self.reach.x + 1) + at.x + self.reach.x) as usize])?
    }

    /// The row or the column at a coordinate.
    pub fn index(&self, metres: f32) -> i32 {
        (metres / self.pixel).round() as i32
    }

    pub fn metres(&self, index: i32) -> f32 {
        index as f32 * self.pixel
    }

    /// The stretches of a row that are body, from right to left.
    pub fn runs(&self, row: i32) -> Vec<Range<i32>> {
        let mut runs: Vec<Range<i32>> = Vec::new();
        for x in (-self.reach.x..=self.reach.x).filter(|&x| self.span(IVec2::new(x, row)).is_some())
        {
            match runs.last_mut().filter(|run| run.end == x) {
                Some(run) => run.end += 1,
                None => runs.push(x..x + 1),
            }
        }
        runs
    }

    /// The depths that these pixels cover between them.
    pub fn depths(&self, pixels: impl Iterator<Item = IVec2>) -> Option<Span> {
        pixels.filter_map(|at| self.span(at)).reduce(union)
    }

    /// What a tape reads round the section through `center`, in the direction `across`, that
    /// reaches `half_width` each way. By Cauchy's formula, that is π times its mean width.
    pub fn girth(&self, center: Vec2, across: Vec2, half_width: f32) -> f32 {
        let steps = -self.index(half_width)..=self.index(half_width);
        let outline = steps.map(|step| self.metres(step)).flat_map(|offset| {
            let span = self.span(((center + offset * across) / self.pixel).round().as_ivec2());
            span.into_iter().flatten().map(move |z| Vec2::new(offset, z))
        });
        let outline: Vec<Vec2> = outline.collect();
        let width = |step: usize| {
            let way = Vec2::from_angle(PI * step as f32 / CALIPERS as f32);
            let extent =
                |way: Vec2| outline.iter().map(|at| at.dot(way)).reduce(f32::max).unwrap_or(0.0);
            extent(way) + extent(-way)
        };
        // Pixels' centres fall short of the silhouette by half a pixel on each side.
        PI * (0..CALIPERS).map(width).sum::<f32>() / CALIPERS as f32 + self.pixel
    }
}

fn union(a: Span, b: Span) -> Span {
    [a[0].min(b[0]), a[1].max(b[1])]
}
