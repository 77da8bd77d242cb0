//! Putting prepared pieces together, so that adding or removing one prepares no other again.

use std::ops::Range;

use glam::Vec3;

use super::{Hinge, Incidence, Model, Part, Quad, Tie, Vertex, features};
use crate::order::sort_by_bucket;
use crate::tree::Bounds;

impl Model {
    /// A model of these pieces, each given as a model and its number there. It keeps `origin`
    /// unless that is far from them all, so that pieces which carry on keep their very positions.
    pub fn join(pieces: &[(&Self, usize)], origin: Vec3) -> Self {
        let rest = pieces.iter().flat_map(|&(model, piece)| {
            let own = &model.rest[model.parts[piece].particles.clone()];
            own.iter().map(|point| (model.origin + point).into())
        });
        let (particles, bounds) = (rest.clone().count() as u32, Bounds::around(rest));
        let middle = Vec3::from(0.5 * (bounds.min + bounds.max));
        let is_near = origin.distance(middle) <= bounds.min.distance(bounds.max);

        let mut joined = Self {
            origin: if is_near { origin } else { middle },
            spacing: f32::MAX,
            least_density: f32::MAX,
            ..Self::default()
        };
        pieces.iter().for_each(|&(model, piece)| joined.append(model, piece, particles));
        let colors = joined.quads.iter().map(|quad| quad.color as usize + 1).max().unwrap_or(0);
        sort_by_bucket(&mut joined.quads, colors, |quad| quad.color as usize);

        // These index the cloth as a whole.
        let Self { rest, triangles, triangles_at, quads, quads_at, neighbours, .. } = &mut joined;
        *quads_at = Incidence::of(rest.len(), quads.iter().map(|quad| quad.particles));
        *triangles_at = Incidence::of(rest.len(), triangles.iter().copied());
        *neighbours = features::neighbours(triangles, triangles_at);
        joined
    }

    /// Copies in a piece of `source`. `spare` is the number that the spare particle will have.
    fn append(&mut self, source: &Self, piece: usize, spare: u32) {
        let old = &source.parts[piece];
        let after = |start: usize, range: &Range<usize>| start..start + range.len();
        let new = Part {
            particles: after(self.rest.len(), &old.particles),
            vertices: after(self.vertices.len(), &old.vertices),
            triangles: after(self.triangles.len(), &old.triangles),
            hinges: after(self.hinges.len(), &old.hinges),
            grids: after(self.grids.len(), &old.grids),
            ..old.clone()
        };
        let renumbering = |old: &Range<usize>, new: &Range<usize>| {
            let (old, new) = (old.start as u32, new.start as u32);
            move |index: u32| index - old + new
        };
        let particle = renumbering(&old.particles, &new.particles);
        let triangle = renumbering(&old.triangles, &new.triangles);
        let hinge = renumbering(&old.hinges, &new.hinges);

        let shift = source.origin - self.origin;
        self.rest.extend(source.rest[old.particles.clone()].iter().map(|point| point + shift));
        self.mass.extend(&source.mass[old.particles.clone()]);
        self.materials.extend(&source.materials[old.particles.clone()]);
        self.piece_of.resize(new.particles.end, self.parts.len());
        let vertices = source.vertices[old.vertices.clone()].iter();
        self.vertices.extend(vertices.map(|&it| Vertex { particle: particle(it.particle), ..it }));

        let triangles = source.triangles[old.triangles.clone()].iter();
        self.triangles.extend(triangles.map(|corners| corners.map(particle)));
        self.owned_features.extend(&source.owned_features[old.triangles.clone()]);
        let is_ours = |quad: &&Quad| old.particles.contains(&(quad.particles[0] as usize));
        self.quads.extend(source.quads.iter().filter(is_ours).map(|&quad| Quad {
            particles:
                quad.particles.map(|p| if p == source.spare() { spare } else { particle(p) }),
            triangles: quad.triangles.map(triangle),
            ..quad
        }));
        let hinges = source.hinges[old.hinges.clone()].iter();
        self.hinges.extend(hinges.map(|&it| Hinge { particles: it.particles.map(particle), ..it }));
        let grids = source.grids[old.grids.clone()].iter();
        self.grids.extend(grids.map(|grid| grid.renumbered(particle, hinge)));

        self.pressures.extend(&source.pressures[old.particles.clone()]);
        let ties =
            source.ties.iter().filter(|it| old.particles.contains(&(it.particles[0] as usize)));
        self.ties.extend(ties.map(|&it| Tie { particles: it.particles.map(particle), ..it }));

        self.spacing = self.spacing.min(new.spacing);
        self.extent = self.extent.max(new.extent);
        self.wave_speed = self.wave_speed.max(new.wave_speed);
        self.least_density = self.least_density.min(new.least_density);
        self.is_sewn |= new.is_sewn;
        self.warnings.extend_from_slice(&new.warnings);
        self.parts.push(new);
    }
}
