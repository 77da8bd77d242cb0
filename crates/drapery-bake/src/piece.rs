//! One group of cloths, from its recorded frames to the surface that is written.

use std::ops::Range;

use drapery_geom::{weld, weld_within};
use drapery_scene::{Aabb, WorldTriangles};
use drapery_stage::Result;
use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::contact::Soup;
use super::finish::{Finishing, Origin, Surface};
use super::group::Group;
use super::recording::MOST_SAMPLES;
use super::skinning::Pose;

/// Vertices of two meshes that the solver has as one differ by less than this share of their size,
/// once each has been through its own transforms.
const ROUNDING: f32 = 2e-6;
/// A smoothed frame takes this many times the memory of a simulated one.
const SMOOTH_GROWTH: usize = 6;

pub(crate) struct Piece {
    /// These three are as written.
    pub group: Group,
    pub base: Pose,
    /// For each vertex, the first that is in the same place.
    pub welded: Vec<u32>,
    /// Each frame, before any finish.
    pub poses: Vec<Pose>,
    finish: Option<Finish>,
}

struct Finish {
    /// The base before it.
    base: Pose,
    origins: Vec<Origin>,
    /// The length of a scene unit, before skinning.
    scale: f32,
}

impl Piece {
    pub fn new(group: Group, base: Pose, poses: Vec<Pose>) -> Self {
        let placed = group.skinning.place(&base.joints, &base.positions);
        let welded = match group.members.len() {
            1 if group.skinning.joints.len() == 1 => weld(&placed),
            _ => weld_within(
                &placed,
                ROUNDING * Aabb::from_points(placed.iter().copied()).diagonal(),
            ),
        };
        Self { group, base, welded, poses, finish: None }
    }

    /// The base shape in the scene's space, with seams shut exactly.
    pub fn placed(&self) -> Vec<Vec3> {
        let placed = self.group.skinning.place(&self.base.joints, &self.base.positions);
        self.welded.iter().map(|&first| placed[first as usize]).collect()
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(self.placed())
    }

    /// In scene units.
    pub fn size(&self) -> f32 {
        self.bounds().diagonal()
    }

    /// The base that `poses` are offsets from.
    pub fn simulated_base(&self) -> &Pose {
        self.finish.as_ref().map_or(&self.base, |finish| &finish.base)
    }

    /// The written vertices' changes of position and normal, from the simulated ones'.
    pub fn follow(&self, positions: &[Vec3], normals: &[Vec3]) -> (Vec<Vec3>, Vec<Vec3>) {
        let Some(Finish { origins, scale, .. }) = &self.finish else {
            return (positions.to_vec(), normals.to_vec());
        };
        let follow = |origin: &Origin| {
            let turn = origin.blend(normals);
            (origin.blend(positions) + scale * origin.lift * turn, origin.facing * turn)
        };
        origins.iter().map(follow).unzip()
    }

    /// The positions and normals in the scene that a frame would have, were it not compressed.
    pub fn ideal(&self, frame: usize) -> [Vec<Vec3>; 2] {
        let (pose, base) = (&self.poses[frame], self.simulated_base());
        let combine = |a: &[Vec3], b: &[Vec3], sign: f32| {
            Vec::from_iter(a.iter().zip(b).map(|(&a, &b)| a + sign * b))
        };
        let changes = (
            combine(&pose.positions, &base.positions, -1.0),
            combine(&pose.normals, &base.normals, -1.0),
        );
        let (moves, turns) = self.follow(&changes.0, &changes.1);
        let (positions, normals) =
            (combine(&self.base.positions, &moves, 1.0), combine(&self.base.normals, &turns, 1.0));
        self.group.skinning.in_scene(&Pose {
            positions,
            normals,
            simulated: None,
            joints: pose.joints.clone(),
        })
    }

    /// The written vertices, laid on the simulated surface of a frame, which crosses nothing.
    pub fn clear_shape(&self, frame: usize) -> Vec<Vec3> {
        let Pose { positions, simulated, joints, .. } = &self.poses[frame];
        let simulated = simulated.as_ref().unwrap_or(positions);
        let finished = self
            .finish
            .as_ref()
            .map(|it| Vec::from_iter(it.origins.iter().map(|o| o.blend(simulated))));
        self.group.skinning.place(joints, finished.as_ref().unwrap_or(simulated))
    }

    /// The root mean square and the largest error over some frames, in scene units.
    pub fn errors(
        &self,
        frames: Range<usize>,
        play: impl Fn(usize) -> Vec<Vec3> + Sync,
    ) -> [f32; 2] {
        let measure = |frame: usize| {
            let [ideal, _] = self.ideal(frame);
            let errors = play(frame).into_iter().zip(ideal).map(|(played, at)| played.distance(at));
            errors.fold((0.0, 0.0_f32), |(squares, worst), e| (squares + e * e, worst.max(e)))
        };
        let frames: Vec<(f32, f32)> = frames.into_par_iter().map(measure).collect();
        let squares: f32 = frames.iter().map(|frame| frame.0).sum();
        let worst = frames.iter().map(|frame| frame.1).fold(0.0, f32::max);
        [(squares / (frames.len() * self.welded.len()) as f32).sqrt(), worst]
    }

    pub fn finish(&mut self, mut finishing: Finishing, solids: &Soup) -> Result<()> {
        let samples = SMOOTH_GROWTH * self.poses.len() * self.welded.len();
        // A reduced cloth's triangles are so large that smoothing would take its frames deep into solids.
        if finishing.smooth && !finishing.is_reduced && (1..=MOST_SAMPLES).contains(&samples) {
            self.reshape(Finishing { smooth: true, ..Finishing::default() }, solids)?;
            self.smooth_frames();
            finishing.smooth = false;
        }
        if finishing.is_some() { self.reshape(finishing, solids) } else { Ok(()) }
    }

    /// Makes each frame a smoothed surface of its own. If they only followed the base's, they would
    /// all carry the dents of having its folds smoothed.
    fn smooth_frames(&mut self) {
        let Some(Finish { base, origins, .. }) = self.finish.take() else { return };
        let placed = self.group.skinning.place(
            &self.base.joints,
            &Vec::from_iter(origins.iter().map(|it| it.blend(&base.positions))),
        );
        let welded = weld_within(&placed, ROUNDING * self.size());
        self.poses.par_iter_mut().for_each(|pose| {
            let split = |values: &[Vec3]| Vec::from_iter(origins.iter().map(|it| it.blend(values)));
            let (flat, normals) = (split(&pose.positions), split(&pose.normals));
            let mut surface = Surface {
                positions: welded.iter().map(|&first| flat[first as usize]).collect(),
                normals: normals.iter().map(|it| it.normalize_or(Vec3::Y)).collect(),
                origins: Vec::new(),
                triangles: self.group.triangles.clone(),
            };
            surface.relax();
            (pose.positions, pose.normals, pose.simulated) =
                (surface.positions, surface.normals, Some(flat));
        });
    }

    fn reshape(&mut self, finishing: Finishing, solids: &Soup) -> Result<()> {
        let volume = self.base.joints[0].matrix3.determinant();
        let mirrored = |triangles: &[[u32; 3]]| {
            Vec::from_iter(
                triangles.iter().map(|&[a, b, c]| if volume < 0.0 { [a, c, b] } else { [a, b, c] }),
            )
        };
        let [_, normals] = self.group.skinning.in_scene(&self.base);
        let (origins, triangles) =
            (Origin::unfinished(normals.len()), mirrored(&self.group.triangles));
        let mut surface = Surface { positions: self.placed(), normals, origins, triangles };
        let own = self.group.members.iter().flat_map(|member| &member.mesh.primitives);
        let uvs = own.flat_map(|part| {
            let geometry = part.geometry();
            geometry
                .uvs
                .first()
                .cloned()
                .unwrap_or_else(|| vec![Vec2::ZERO; geometry.positions.len()])
        });
        finishing.apply(&mut surface, &Vec::from_iter(uvs), solids);

        let order;
        (self.group, order) =
            self.group.resampled(&surface.origins, &mirrored(&surface.triangles))?;
        let [positions, normals] = [surface.positions, surface.normals]
            .map(|it| Vec::from_iter(order.iter().map(|&v| it[v])));
        let finished = self.group.skinning.pose(self.base.joints.clone(), &positions, &normals);
        self.welded = weld(&positions);
        self.finish = Some(Finish {
            base: std::mem::replace(&mut self.base, finished),
            origins: order.iter().map(|&vertex| surface.origins[vertex]).collect(),
            scale: volume.abs().cbrt().recip(),
        });
        Ok(())
    }

    /// The triangles that must keep clear of solids, welded so that both sides of a seam move alike.
    pub fn welded_free_triangles(&self) -> Vec<[u32; 3]> {
        let free = self.group.free_triangles().into_iter();
        free.map(|it| it.map(|vertex| self.welded[vertex as usize])).collect()
    }

    /// The pairs of triangles that cross in the base shape, with `solids` and within the cloth.
    pub fn crossings(&self, solids: &Soup) -> usize {
        let (placed, free) = (self.placed(), self.group.free_triangles());
        let itself = Soup::new(placed.clone(), free.clone());
        solids.crossings(&placed, &free) + itself.crossings(&placed, &free) / 2
    }

    /// Adds the free triangles of its base shape to `world`.
    pub fn add_to(&self, world: &mut WorldTriangles) {
        let first = world.positions.len() as u32;
        world.positions.extend(self.placed());
        world
            .triangles
            .extend(self.group.free_triangles().iter().map(|it| it.map(|vertex| vertex + first)));
    }
}
