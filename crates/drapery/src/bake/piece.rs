//! One cloth, from its recorded frames to the mesh and the curve that are written.

use std::ops::{Add, Mul};

use drapery_geom::invert_affine;
use rayon::prelude::*;

use super::Bake;
use super::basis::{Basis, blend_targets};
use super::contact::{Backdrops, Soup, placed};
use super::finish::{Origin, Surface};
use super::guard::Guard;
use super::recording::Pose;
use crate::error::Result;
use crate::glam::{Affine3A, Vec3};
use crate::stage::binding::with_geometry;
use crate::surface::all_triangles;
use crate::{Aabb, Geometry, Mesh, MorphTarget, SceneError, Topology};

/// The error at which more morph targets stop being added, as a share of the cloth's size.
const TOLERANCE: f32 = 2e-4;
/// The gap that playback keeps from solids, likewise.
const CLEARANCE: f32 = 4e-4;

/// A cloth's mesh as it will be written, in its entity's space.
pub(super) struct Piece {
    base: Pose,
    triangles: Vec<[u32; 3]>,
    origins: Vec<Origin>,
    /// Each morph target's offsets of position and of normal.
    targets: Vec<[Vec<Vec3>; 2]>,
    /// For each frame, the weight of each target.
    pub weights: Vec<Vec<f32>>,
    /// Each frame's mean squared error and its worst error, in scene units.
    pub errors: Vec<[f32; 2]>,
}

impl Piece {
    pub fn still(mesh: &Mesh, base: Pose) -> Self {
        let origins = Origin::unfinished(base.positions.len());
        let (targets, weights, errors) = Default::default();
        Self { base, triangles: all_triangles(mesh), origins, targets, weights, errors }
    }

    /// `base` must be the last of `poses`.
    pub fn animate(&mut self, poses: &[Pose], backdrops: &Backdrops, most_targets: usize) {
        let Self { base, triangles, .. } = self;
        let size = |points: &[Vec3]| Aabb::from_points(points.iter().copied()).diagonal();
        let mut basis = Basis::fit(poses, base, most_targets, TOLERANCE * size(&base.positions));
        let clearance = CLEARANCE * size(&placed(&base.positions, base.world));
        Guard { poses, base: &base.positions, triangles, backdrops, clearance }.apply(&mut basis);

        let measure = |(frame, pose): (usize, &Pose)| {
            let pairs = basis.play(frame, &base.positions).into_iter().zip(&pose.positions);
            let errors =
                pairs.map(|(played, &true_)| pose.world.transform_vector3(played - true_).length());
            let (squares, worst) =
                errors.fold((0.0, 0.0_f32), |(sum, max), e| (sum + e * e, max.max(e)));
            [squares / pose.positions.len() as f32, worst]
        };
        self.errors = poses.par_iter().enumerate().map(measure).collect();

        // Players bound a mesh by its targets at weight one, so that is where each one peaks.
        let peak = |column: &Vec<f64>| column.iter().fold(0.0, |peak, w| w.abs().max(peak)) as f32;
        let peaks: Vec<f32> = basis.weights.iter().map(peak).collect();
        let row =
            |f: usize| basis.weights.iter().zip(&peaks).map(|(w, p)| w[f] as f32 / p).collect();
        self.weights = (0..poses.len()).map(row).collect();
        let normals = basis.normals(poses, base);
        let scaled = |((positions, normals), &peak): ((Vec<Vec3>, Vec<Vec3>), &f32)| {
            [positions, normals].map(|offsets| offsets.into_iter().map(|o| o * peak).collect())
        };
        self.targets = basis.positions.into_iter().zip(normals).zip(&peaks).map(scaled).collect();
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
        for [positions, normals] in &mut self.targets {
            let follow = |origin: &Origin| {
                let turn = halfway(normals, origin);
                (halfway(positions, origin) + scale * origin.lift * turn, origin.facing * turn)
            };
            (*positions, *normals) = self.origins.iter().map(follow).unzip();
        }
        Ok(crossings)
    }

    /// Whether the cloth, as played back under `world`, crosses `solids` in this frame.
    pub fn shows_through(&self, frame: usize, world: Affine3A, solids: &Soup) -> bool {
        let targets = self.targets.iter().map(|target| &target[0]);
        let played = blend_targets(&self.base.positions, targets.zip(self.weights[frame].clone()));
        solids.crossings(&placed(&played, world), &self.triangles) > 0
    }

    pub fn target_count(&self) -> usize {
        self.targets.len()
    }

    /// Deals the vertices back out to the primitives of `simulated`, the mesh that they came from.
    pub fn mesh(&self, simulated: &Mesh) -> Result<Mesh> {
        let (mut mesh, mut first) = (simulated.clone(), 0);
        for primitive in &mut mesh.primitives {
            let range = first..first + primitive.geometry().positions.len() as u32;
            first = range.end;
            *primitive = with_geometry(primitive, self.geometry(primitive.geometry(), range))?;
        }
        Ok(mesh)
    }

    fn geometry(&self, old: &Geometry, range: std::ops::Range<u32>) -> Geometry {
        let is_ours = |vertex: &u32| range.contains(&self.origins[*vertex as usize].between[0]);
        let ours: Vec<u32> = (0..self.origins.len() as u32).filter(is_ours).collect();
        let pick = |array: &[Vec3]| ours.iter().map(|&vertex| array[vertex as usize]).collect();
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
            old.uvs.iter().map(|set| origins().map(|o| halfway(set, &o)).collect()).collect();
        geometry.colors =
            old.colors.iter().map(|set| origins().map(|o| halfway(set, &o)).collect()).collect();
        for [positions, normals] in &self.targets {
            let mut target = MorphTarget::default();
            (target.positions, target.normals) = (pick(positions), pick(normals));
            geometry.morph_targets.push(target);
        }
        geometry
    }
}

fn halfway<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(values: &[T], origin: &Origin) -> T {
    (values[origin.between[0] as usize] + values[origin.between[1] as usize]) * 0.5
}
