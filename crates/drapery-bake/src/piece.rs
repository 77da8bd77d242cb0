//! One cloth, from its recorded frames to the mesh and the curve that are written.

use drapery_geom::{invert_affine, weld};
use drapery_scene::{Aabb, Geometry, Mesh, MorphTarget, SceneError, Topology, WorldTriangles};
use drapery_stage::Result;
use glam::{Affine3A, Vec3};
use rayon::prelude::*;

use super::Bake;
use super::backdrops::Backdrops;
use super::basis::Basis;
use super::contact::{Soup, placed};
use super::finish::{Origin, Surface};
use super::guard::Guard;
use super::recording::Pose;

/// The error at which more morph targets stop being added, as a share of the cloth's size.
const TOLERANCE: f32 = 2e-4;
/// The gap that playback keeps from solids, likewise.
const CLEARANCE: f32 = 4e-4;

/// A cloth's mesh as it will be written, in its entity's space.
pub(crate) struct Piece {
    base: Pose,
    triangles: Vec<[u32; 3]>,
    origins: Vec<Origin>,
    /// Empty for a still.
    basis: Basis,
    /// Each morph target's offsets of normal.
    normals: Vec<Vec<Vec3>>,
}

fn size(points: &[Vec3]) -> f32 {
    Aabb::from_points(points.iter().copied()).diagonal()
}

impl Piece {
    pub fn still(mesh: &Mesh, base: Pose) -> Self {
        let origins = Origin::unfinished(base.positions.len());
        let (basis, normals) = Default::default();
        Self { base, triangles: mesh.triangles(), origins, basis, normals }
    }

    /// Fits morph targets to `poses`, the last of which is the base. It comes before any finish.
    pub fn animate(&mut self, poses: &[Pose], most_targets: usize) {
        let tolerance = TOLERANCE * size(&self.base.positions);
        self.basis = Basis::fit(poses, &self.base, most_targets, tolerance);
        self.normals = self.basis.normals(poses, &self.base);
    }

    /// Adjusts the morph targets so that no frame takes the finished cloth into a solid.
    pub fn keep_clear(&mut self, poses: &[Pose], backdrops: &Backdrops) -> Result<()> {
        let Self { base: Pose { positions: base, world, .. }, origins, .. } = &*self;
        // Vertices on either side of a seam must be adjusted as one, or it would open.
        let welded = weld(base);
        let triangles = self.triangles.iter().map(|t| t.map(|vertex| welded[vertex as usize]));
        let clearance = CLEARANCE * size(&placed(base, *world));
        let (triangles, mut basis) = (&triangles.collect::<Vec<_>>(), self.basis.clone());
        Guard { poses, origins, base, triangles, backdrops, clearance }.apply(&mut basis)?;
        for target in &mut basis.positions {
            *target = welded.iter().map(|&vertex| target[vertex as usize]).collect();
        }
        self.basis = basis;
        Ok(())
    }

    /// The root mean square and the largest error in the simulated vertices' motion, in scene units.
    pub fn errors(&self, poses: &[Pose]) -> [f32; 2] {
        let Some(last) = poses.last() else { return [0.0; 2] };
        let measure = |(frame, pose): (usize, &Pose)| {
            // Starting from the simulated base leaves out what a finish has moved on purpose.
            let pairs = self.basis.play(frame, &last.positions).into_iter().zip(&pose.positions);
            let errors =
                pairs.map(|(played, &at)| pose.world.transform_vector3(played - at).length());
            errors.fold((0.0, 0.0_f32), |(squares, worst), e| (squares + e * e, worst.max(e)))
        };
        let frames: Vec<(f32, f32)> = poses.par_iter().enumerate().map(measure).collect();
        let squares: f32 = frames.iter().map(|frame| frame.0).sum();
        let worst = frames.iter().map(|frame| frame.1).fold(0.0, f32::max);
        [(squares / (poses.len() * last.positions.len()) as f32).sqrt(), worst]
    }

    /// For each frame in turn, the weight of each target.
    pub fn weights(&self) -> Vec<f32> {
        let (peaks, columns) = (self.peaks(), &self.basis.weights);
        let row =
            |frame: usize| columns.iter().zip(&peaks).map(move |(w, peak)| w[frame] as f32 / peak);
        (0..columns.first().map_or(0, Vec::len)).flat_map(row).collect()
    }

    /// Players bound a mesh by its targets at weight one, so each is written scaled to peak there.
    fn peaks(&self) -> Vec<f32> {
        let peak = |column: &Vec<f64>| column.iter().fold(0.0, |peak, w| w.abs().max(peak)) as f32;
        self.basis.weights.iter().map(peak).collect()
    }

    /// Applies the finishes, and returns the crossings that are left.
    pub fn finish(&mut self, bake: &Bake, solids: &Soup) -> Result<usize> {
        let world = self.base.world;
        let inverse = invert_affine(&world).ok_or(SceneError::SingularParent)?;
        let turned = |normals: &[Vec3], by: Affine3A| -> Vec<Vec3> {
            normals.iter().map(|&n| (by.matrix3.transpose() * n).normalize_or(Vec3::Y)).collect()
        };
        let mirror = |triangles: &mut Vec<[u32; 3]>| {
            triangles
                .iter_mut()
                .filter(|_| world.matrix3.determinant() < 0.0)
                .for_each(|t| t.swap(1, 2));
        };
        mirror(&mut self.triangles);
        let mut surface = Surface {
            positions: placed(&self.base.positions, world),
            normals: turned(&self.base.normals, inverse),
            origins: std::mem::take(&mut self.origins),
            triangles: std::mem::take(&mut self.triangles),
        };
        if bake.smooth {
            surface.smooth(solids);
        }
        if let Some(thickness) = bake.thickness {
            surface.thicken(thickness, solids);
        }
        let crossings = surface.crossings(solids);

        self.base.positions = placed(&surface.positions, inverse);
        self.base.normals = turned(&surface.normals, world);
        (self.triangles, self.origins) = (surface.triangles, surface.origins);
        mirror(&mut self.triangles);
        let scale = inverse.matrix3.determinant().abs().cbrt();
        for (positions, normals) in self.basis.positions.iter_mut().zip(&mut self.normals) {
            let follow = |origin: &Origin| {
                let turn = origin.halfway(normals);
                (origin.halfway(positions) + scale * origin.lift * turn, origin.facing * turn)
            };
            (*positions, *normals) = self.origins.iter().map(follow).unzip();
        }
        Ok(crossings)
    }

    /// Whether the cloth, as played back under `world`, crosses `solids` in this frame.
    pub fn shows_through(&self, frame: usize, world: Affine3A, solids: &Soup) -> bool {
        let played = self.basis.play(frame, &self.base.positions);
        solids.crossings(&placed(&played, world), &self.triangles) > 0
    }

    pub fn base(&self) -> &Pose {
        &self.base
    }

    /// Adds its base shape to `world`, if that comes within `region`.
    pub fn add_if_near(&self, region: Aabb, world: &mut WorldTriangles) {
        if self.bounds().intersects(&region) {
            let first = world.positions.len() as u32;
            world.positions.extend(placed(&self.base.positions, self.base.world));
            world.triangles.extend(self.triangles.iter().map(|it| it.map(|vertex| vertex + first)));
        }
    }

    /// A box round its base shape, in the scene's space.
    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(self.base.positions.iter().copied()).transformed(&self.base.world)
    }

    pub fn target_count(&self) -> usize {
        self.normals.len()
    }

    /// Deals the vertices back out to the primitives of `simulated`, the mesh that they came from.
    pub fn mesh(&self, simulated: &Mesh) -> Result<Mesh> {
        let (mut mesh, mut first) = (simulated.clone(), 0);
        for primitive in &mut mesh.primitives {
            let range = first..first + primitive.geometry().positions.len() as u32;
            first = range.end;
            *primitive = primitive.with_geometry(self.geometry(primitive.geometry(), range))?;
        }
        Ok(mesh)
    }

    fn geometry(&self, old: &Geometry, range: std::ops::Range<u32>) -> Geometry {
        let is_ours = |vertex: &u32| range.contains(&self.origins[*vertex as usize].between[0]);
        let ours: Vec<u32> = (0..self.origins.len() as u32).filter(is_ours).collect();
        let pick = |array: &Vec<Vec3>| Vec::from_iter(ours.iter().map(|&v| array[v as usize]));
        let own = self.triangles.as_flattened().iter().filter_map(|v| ours.binary_search(v).ok());
        let indices = match old.topology {
            Topology::Triangles => own.map(|index| index as u32).collect(),
            _ => old.indices.clone(),
        };
        let mut geometry = Geometry::new(old.topology, pick(&self.base.positions), indices)
            .with_normals(pick(&self.base.normals));

        let origins = || {
            let origins = ours.iter().map(|&vertex| self.origins[vertex as usize]);
            origins.map(|o| Origin { between: o.between.map(|vertex| vertex - range.start), ..o })
        };
        geometry.uvs =
            old.uvs.iter().map(|set| origins().map(|o| o.halfway(set)).collect()).collect();
        geometry.colors =
            old.colors.iter().map(|set| origins().map(|o| o.halfway(set)).collect()).collect();
        for ((positions, normals), peak) in
            self.basis.positions.iter().zip(&self.normals).zip(self.peaks())
        {
            let scaled = |offsets| pick(offsets).into_iter().map(|offset| peak * offset).collect();
            let mut target = MorphTarget::default();
            (target.positions, target.normals) = (scaled(positions), scaled(normals));
            geometry.morph_targets.push(target);
        }
        geometry
    }
}
