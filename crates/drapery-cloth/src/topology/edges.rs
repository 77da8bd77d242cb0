//! Who touches whom in a mesh.

use crate::order::sort_by_bucket;

/// One triangle's side of an edge.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Side {
    pub from: u32,
    pub to: u32,
    /// The triangle's third particle.
    pub wing: u32,
    pub triangle: u32,
    /// The corner of the triangle at which the side starts.
    pub corner: u8,
}

impl Side {
    fn edge(&self) -> (u32, u32) {
        (self.from.min(self.to), self.from.max(self.to))
    }
}

/// Every edge, as the sides of the triangles that meet there.
pub(crate) struct Edges(Vec<Side>);

impl Edges {
    pub fn of(triangles: &[[u32; 3]]) -> Self {
        let sides = triangles.iter().zip(0..).flat_map(|(particles, triangle)| {
            [0, 1, 2].map(|corner| {
                let [from, to, wing] = [0, 1, 2].map(|k| particles[(usize::from(corner) + k) % 3]);
                Side { from, to, wing, triangle, corner }
            })
        });
        let mut sides: Vec<Side> = sides.collect();
        let particles = sides.iter().map(|side| side.from as usize + 1).max().unwrap_or(0);
        sort_by_bucket(&mut sides, particles, |side| side.edge().1 as usize);
        sort_by_bucket(&mut sides, particles, |side| side.edge().0 as usize);
        Self(sides)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Side]> {
        self.0.chunk_by(|a, b| a.edge() == b.edge())
    }
}

/// For each particle, the elements that use it, in ascending order.
#[derive(Debug, Clone, Default)]
pub(crate) struct Incidence {
    /// Where each particle's uses begin, and then where the last one's end.
    pub starts: Vec<u32>,
    /// `4 * element + corner`.
    pub uses: Vec<u32>,
}

impl Incidence {
    /// Corners that name no particle are left out.
    pub fn of<const N: usize>(particles: usize, elements: impl Iterator<Item = [u32; N]>) -> Self {
        let corners = elements
            .zip(0..)
            .flat_map(|(corners, element): (_, u32)| corners.into_iter().zip(4 * element..));
        let corners: Vec<_> =
            corners.filter(|&(particle, _)| (particle as usize) < particles).collect();
        let mut starts = vec![0; particles + 1];
        corners.iter().for_each(|&(particle, _)| starts[particle as usize + 1] += 1);
        (0..particles).for_each(|particle| starts[particle + 1] += starts[particle]);
        let (mut next, mut uses) = (starts.clone(), vec![0; corners.len()]);
        for (particle, corner) in corners {
            uses[next[particle as usize] as usize] = corner;
            next[particle as usize] += 1;
        }
        Self { starts, uses }
    }

    pub fn elements(&self, particle: u32) -> impl ExactSizeIterator<Item = usize> + Clone + '_ {
        let uses =
            self.starts[particle as usize] as usize..self.starts[particle as usize + 1] as usize;
        self.uses[uses].iter().map(|&corner| corner as usize / 4)
    }
}
