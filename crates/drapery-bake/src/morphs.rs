//! A cloth's motion as morph targets, after its own shape keys.

use std::collections::BTreeMap;
use std::ops::Range;

use drapery_scene::{Aabb, MorphTarget};
use drapery_stage::{Result, ensure};
use glam::{Vec2, Vec3};
use rayon::prelude::*;

use super::backdrops::Backdrops;
use super::basis::Basis;
use super::earlier::PREFIX;
use super::group::{Group, Member};
use super::guard::{Bound, Guard};
use super::piece::Piece;

/// Filament aborts on a mesh with more.
const MOST_TARGETS: usize = 256;
/// Clips share their targets if each could not have this many of its own.
const FEWEST_TARGETS: usize = 16;
/// The error at which more targets stop being added, as a share of the cloth's size.
const TOLERANCE: f32 = 2e-4;

const ROUNDS: usize = 8;
const SWEEPS: usize = 300;
/// Lets a bound give a little, in frames where no target has enough weight to meet it.
const SOFTNESS: f32 = 1e-4;

pub(crate) struct Morphs {
    runs: Vec<Run>,
}

/// Frames with targets of their own.
struct Run {
    frames: Range<usize>,
    basis: Basis,
    /// Each target's offsets of normal.
    normals: Vec<Vec<Vec3>>,
}

/// In one of a run's frames, `normal · (position - base) >= least`, before skinning.
#[derive(Clone, Copy)]
struct Limit {
    frame: usize,
    normal: Vec3,
    least: f32,
    /// How hard it is pushing.
    multiplier: f32,
}

impl Morphs {
    /// Gives each of `takes` up to so many targets, or all of them as many as a mesh can have.
    pub fn fit(
        piece: &Piece,
        takes: &[(Range<usize>, usize)],
        backdrops: &Backdrops,
    ) -> Result<Self> {
        let keys = piece.group.members.iter().map(|member| member.keys.len()).max().unwrap_or(0);
        ensure(
            keys < MOST_TARGETS,
            "the cloth's shape keys leave no room for more morph targets; use bones",
        )?;
        let room = MOST_TARGETS - keys;
        let takes = match room / takes.len() {
            each if each >= FEWEST_TARGETS.min(takes[0].1) => {
                takes.iter().map(|it| (it.0.clone(), it.1.min(each))).collect()
            }
            _ => vec![(0..piece.poses.len(), room)],
        };
        let (guard, base) = (Guard::new(piece), piece.simulated_base());
        let tolerance = TOLERANCE * Aabb::from_points(base.positions.iter().copied()).diagonal();
        let fit = |&(ref frames, most): &(Range<usize>, usize)| {
            let poses = &piece.poses[frames.clone()];
            let mut basis = Basis::fit(poses, base, most, tolerance);
            let mut normals = basis.normals(poses, base);
            for (positions, normals) in basis.positions.iter_mut().zip(&mut normals) {
                (*positions, *normals) = piece.follow(positions, normals);
            }
            let mut run = Run { frames: frames.clone(), basis, normals };
            run.keep_clear(piece, &guard, backdrops).map(|()| run)
        };
        Ok(Self { runs: takes.iter().map(fit).collect::<Result<_>>()? })
    }

    /// A frame as a player would show it, in the scene's space.
    pub fn play(&self, piece: &Piece, frame: usize) -> Vec<Vec3> {
        self.run_at(frame).play(piece, frame)
    }

    /// The targets that have a part in a frame's clip.
    pub fn count_at(&self, frame: usize) -> usize {
        self.run_at(frame).normals.len()
    }

    fn run_at(&self, frame: usize) -> &Run {
        &self.runs[self.runs.partition_point(|run| run.frames.end <= frame)]
    }

    pub fn count(&self) -> usize {
        self.runs.iter().map(|run| run.normals.len()).sum()
    }

    /// Adds the targets to the meshes, and returns their weights in each frame.
    pub fn write(&self, group: &mut Group) -> Result<Vec<Vec<f32>>> {
        let scales: Vec<Vec<f32>> = self.runs.iter().map(Run::scales).collect();
        group.edit(|Member { keys, to_own, .. }, vertices, geometry| {
            geometry.morph_targets.resize(keys.len(), MorphTarget::default());
            let turn = to_own.to_scale_rotation_translation().1;
            for (run, scales) in self.runs.iter().zip(&scales) {
                for ((positions, normals), &scale) in
                    run.basis.positions.iter().zip(&run.normals).zip(scales)
                {
                    let mut target = MorphTarget::default();
                    target.positions = positions[vertices.clone()]
                        .iter()
                        .map(|&it| to_own.transform_vector3(scale * it))
                        .collect();
                    target.normals =
                        normals[vertices.clone()].iter().map(|&it| turn * (scale * it)).collect();
                    geometry.morph_targets.push(target);
                }
            }
        })?;
        for Member { mesh, keys, .. } in &mut group.members {
            let own = mesh.target_names().into_iter().take(keys.len()).enumerate();
            let own =
                own.map(|(index, name)| if name.is_empty() { index.to_string() } else { name });
            mesh.set_target_names(
                own.chain((0..self.count()).map(|index| format!("{PREFIX}{index}"))).collect(),
            );
        }

        let (mut rows, mut first) = (Vec::new(), 0);
        for (run, scales) in self.runs.iter().zip(&scales) {
            for frame in 0..run.frames.len() {
                let mut row = vec![0.0; self.count()];
                let weights = run
                    .basis
                    .weights
                    .iter()
                    .zip(scales)
                    .map(|(it, scale)| it[frame] as f32 / scale);
                row[first..].iter_mut().zip(weights).for_each(|(slot, weight)| *slot = weight);
                rows.push(row);
            }
            first += scales.len();
        }
        Ok(rows)
    }
}

impl Run {
    fn play(&self, piece: &Piece, frame: usize) -> Vec<Vec3> {
        let played = self.basis.play(frame - self.frames.start, &piece.base.positions);
        piece.group.skinning.place(&piece.poses[frame].joints, &played)
    }

    /// What each target is multiplied by as it is written, and its weights divided by.
    ///
    /// Some players keep only the targets of greatest weight, so all targets are made equally large
    /// and a weight tells how much its target matters. Others bound a mesh by its targets at weight
    /// one, so none is made to reach farther than the farthest motion does.
    fn scales(&self) -> Vec<f32> {
        let measure = |(weights, target): (&Vec<f64>, &Vec<Vec3>)| {
            let peak = weights.iter().fold(0.0, |peak, w| w.abs().max(peak)) as f32;
            let squares = || target.iter().map(|offset| offset.length_squared());
            (peak, Vec2::new(squares().sum(), squares().fold(0.0, f32::max)).map(f32::sqrt))
        };
        let sizes: Vec<_> =
            self.basis.weights.iter().zip(&self.basis.positions).map(measure).collect();
        let greatest = sizes.iter().map(|&(peak, size)| peak * size).fold(Vec2::ZERO, Vec2::max);
        sizes.iter().map(|&(peak, size)| (greatest / size).min_element().min(1e3 * peak)).collect()
    }

    /// Moves each vertex's targets as little as will keep it out of solids (Hildreth 1957).
    fn keep_clear(&mut self, piece: &Piece, guard: &Guard, backdrops: &Backdrops) -> Result<()> {
        let weights: Vec<Vec<f32>> = (0..self.frames.len())
            .map(|frame| self.basis.weights.iter().map(|column| column[frame] as f32).collect())
            .collect();
        let mut twins = vec![Vec::new(); piece.welded.len()];
        piece
            .welded
            .iter()
            .enumerate()
            .for_each(|(vertex, &first)| twins[first as usize].push(vertex));
        let mut limits: BTreeMap<usize, Vec<Limit>> = BTreeMap::new();
        let mut suspects = guard.triangles.clone();
        for _ in 0..if self.normals.is_empty() { 0 } else { ROUNDS } {
            let search = |frame, solids: &_| {
                guard.search(frame, &self.play(piece, frame), &suspects, solids)
            };
            let mut moved = vec![false; twins.len()];
            for (frame, found) in
                self.frames.clone().zip(backdrops.map(self.frames.clone(), search)?)
            {
                for (first, bound) in found {
                    for &vertex in &twins[first as usize] {
                        limits
                            .entry(vertex)
                            .or_default()
                            .push(self.limit(piece, frame, vertex, bound));
                        moved[vertex] = true;
                    }
                }
            }
            let solve = |(&vertex, limits): (&usize, &mut Vec<Limit>)| {
                let mut offsets: Vec<_> =
                    self.basis.positions.iter().map(|it| it[vertex]).collect();
                project(&mut offsets, limits, &weights);
                (vertex, offsets)
            };
            let pending = limits.par_iter_mut().filter(|(vertex, _)| moved[**vertex]);
            for (vertex, offsets) in pending.map(solve).collect::<Vec<_>>() {
                self.basis
                    .positions
                    .iter_mut()
                    .zip(offsets)
                    .for_each(|(it, offset)| it[vertex] = offset);
            }
            suspects.clone_from(&guard.triangles);
            suspects.retain(|triangle| triangle.iter().any(|&vertex| moved[vertex as usize]));
            if suspects.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn limit(
        &self,
        piece: &Piece,
        frame: usize,
        vertex: usize,
        Bound { normal, level }: Bound,
    ) -> Limit {
        let skin = piece.group.skinning.matrix(&piece.poses[frame].joints, vertex);
        let base = skin.transform_point3(piece.base.positions[vertex]);
        let (unskinned, length) = (skin.matrix3.transpose() * normal).normalize_and_length();
        let least = (level - normal.dot(base)) / length.max(f32::MIN_POSITIVE.sqrt());
        Limit { frame: frame - self.frames.start, normal: unskinned, least, multiplier: 0.0 }
    }
}

/// Moves one vertex's `offsets`, one for each target, to the nearest that meet its limits.
fn project(offsets: &mut [Vec3], limits: &mut [Limit], weights: &[Vec<f32>]) {
    for _ in 0..SWEEPS {
        let (mut change, mut total) = (0.0, 0.0);
        for Limit { frame, normal, least, multiplier } in limits.iter_mut() {
            let weights = &weights[*frame];
            let played: Vec3 = offsets.iter().zip(weights).map(|(&offset, &w)| w * offset).sum();
            let stiffness = weights.iter().map(|w| w * w).sum::<f32>() + SOFTNESS;
            let shortfall = *least - normal.dot(played) - SOFTNESS * *multiplier;
            let push = (shortfall / stiffness).max(-*multiplier);
            *multiplier += push;
            offsets.iter_mut().zip(weights).for_each(|(offset, w)| *offset += push * w * *normal);
            (change, total) = (change + push.abs(), total + *multiplier);
        }
        if change <= 1e-3 * total {
            break;
        }
    }
}
