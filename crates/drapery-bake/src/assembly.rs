//! From takes to the scene that is written: reduce, finish, encode, and measure.

use std::sync::Arc;

use drapery_cloth::FRAME;
use drapery_scene::{Scene, WorldTriangles};
use drapery_stage::{Error, Result, Stage, ensure};
use glam::Vec3;

use super::backdrops::Backdrops;
use super::bones::Bones;
use super::clip::widened_keys;
use super::contact::Soup;
use super::finish::Finishing;
use super::group::{Group, Member};
use super::morphs::Morphs;
use super::piece::Piece;
use super::reduce::reduce;
use super::reel::{Encoding, Reel, Shot};
use super::skinning::Pose;
use super::timeline::{Take, is_still};
use super::{Bake, Baked, blends, earlier};

impl Baked {
    /// `rigged` is the scene that the `groups` were taken from.
    pub(crate) fn new(
        bake: &Bake,
        stage: &Stage,
        (rigged, groups, starts): (&Scene, Vec<Group>, Vec<Pose>),
        takes: Vec<Take>,
    ) -> Result<Self> {
        let report = stage.report().ok_or_else(|| Error::invalid("the cloth is gone"))?;
        let frames: usize = takes.iter().map(|take| take.frames).sum();
        let mut baked = Self {
            scene: if bake.cloth_only { Scene::new() } else { stage.scene().clone() },
            simulated_seconds: frames as f64 / f64::from(FRAME.recip().round()),
            settled: is_still(stage),
            report,
            crossings: report.collider_crossings + report.self_crossings,
            vertices: 0,
            triangles: 0,
            playback: None,
            clips: Vec::new(),
            warnings: stage.simulation().map(|c| c.warnings().to_vec()).unwrap_or_default(),
            keys: Vec::new(),
            motion: Vec::new(),
            put_back: None,
        };

        let finishings = Vec::from_iter(
            groups.iter().map(|it| Finishing::new(bake, stage, it.members[0].entity)),
        );
        let is_trimmed = stage
            .cloths()
            .filter_map(|it| stage.finish(it))
            .any(|it| it.hem.or(it.fringe).is_some());
        if is_trimmed && bake.triangles.is_some() {
            baked.warnings.push("cloth with a budget of triangles has no hem or fringe".to_owned());
        }
        let bases = bases(stage, (&groups, starts), &takes);
        let mut reel = Reel::new(&groups, takes.len() > 1);
        takes
            .into_iter()
            .filter_map(|take| take.recording)
            .try_for_each(|it| reel.add(bake, stage, it))?;
        let simulated = reel.shots.len();
        if !bake.cloth_only {
            let kept =
                earlier::recordings(stage, rigged, (&groups, &bases), |clip| reel.has(clip))?;
            kept.into_iter().try_for_each(|recording| reel.add(bake, stage, recording))?;
        }
        let Reel { moments, poses, mut shots, is_repertoire } = reel;
        shots[simulated..].iter_mut().for_each(|shot| shot.is_earlier = true);
        let never_rests = !is_repertoire && matches!(&shots[..], [only] if only.is_loop);
        let parts = groups.into_iter().zip(bases).zip(poses);
        let pieces =
            parts.map(|((group, base), poses)| baked.piece(bake, stage, group, base, poses));
        let mut pieces = pieces.collect::<Result<Vec<_>>>()?;

        let is_reshaped = finishings.iter().any(|it| it.is_some()) || bake.triangles.is_some();
        let is_recounted = is_reshaped || stage.cloths().any(|cloth| stage.worn(cloth).is_some());
        let mut encodings = Vec::new();
        if is_recounted || !shots.is_empty() {
            let margin = finishings.iter().filter_map(|it| it.thickness).fold(0.0, f32::max);
            let backdrops = Backdrops::new(stage, &pieces, &moments, margin)?;
            pieces.iter_mut().try_for_each(|piece| blends::resolve(piece, &backdrops))?;
            if is_recounted {
                pieces = baked.finish(bake, pieces, finishings, &backdrops)?;
            }
            encodings = encode(bake, &pieces, (&shots, never_rests), &baked.scene, &backdrops)?;
            for shot in &shots[..simulated] {
                baked.clips.push(shot.playback(
                    &pieces,
                    &encodings,
                    &backdrops,
                    stage.unit().metres(),
                )?);
            }
        }

        earlier::remove_bones(stage, rigged, &mut baked.scene)?;
        for (index, piece) in pieces.iter().enumerate() {
            let mut group = piece.group.clone();
            group.shape(&piece.base)?;
            let written = encodings
                .get(index)
                .map(|it| it.write(piece, &mut group, &mut baked.scene, &moments));
            for series in written.transpose()?.unwrap_or_default() {
                shots
                    .iter_mut()
                    .try_for_each(|it| it.clip.add_series(&series, it.frames.clone()))?;
            }
            baked.put(group)?;
        }
        baked.playback = baked.clips.first().cloned();
        baked.motion = shots.into_iter().map(|shot| shot.clip).collect();
        if stage.origin() != Vec3::ZERO {
            baked.put_back = Some(put_back(bake, stage, baked.scene.clone())?);
        }
        Ok(baked)
    }

    /// With no model to follow, cloth is moved by its own motion alone.
    fn piece(
        &mut self,
        bake: &Bake,
        stage: &Stage,
        group: Group,
        base: Pose,
        poses: Vec<Pose>,
    ) -> Result<Piece> {
        if !bake.cloth_only {
            return Ok(Piece::new(group, base, poses));
        }
        let alone = group.detached(stage.scene(), &mut self.scene)?;
        let joints = alone.skinning.matrices(&self.scene);
        let carry = |pose: Pose| {
            let [positions, normals] = group.skinning.in_scene(&pose);
            let alone_at =
                |positions: &[Vec3]| alone.skinning.pose(joints.clone(), positions, &normals);
            let simulated = pose
                .simulated
                .map(|it| alone_at(&group.skinning.place(&pose.joints, &it)).positions);
            Pose { simulated, ..alone_at(&positions) }
        };
        let (base, poses) = (carry(base), poses.into_iter().map(carry).collect());
        Ok(Piece::new(alone, base, poses))
    }

    /// Reduces and finishes each piece, and counts the crossings that are left.
    fn finish(
        &mut self,
        bake: &Bake,
        mut pieces: Vec<Piece>,
        finishings: Vec<Finishing>,
        backdrops: &Backdrops,
    ) -> Result<Vec<Piece>> {
        if let Some(most) = bake.triangles {
            let budgets = share_out(
                most,
                pieces.iter().map(|piece| piece.group.triangles.len()),
                "triangles",
            )?;
            let reduced = pieces.into_iter().zip(finishings.iter().zip(budgets)).map(
                |(it, (&finishing, most))| {
                    reduce(it, finishing, most, backdrops, &mut self.warnings)
                },
            );
            pieces = reduced.collect::<Result<_>>()?;
        }
        let (solids, bounds) =
            (Arc::new(backdrops.last()?), Vec::from_iter(pieces.iter().map(Piece::bounds)));
        self.crossings = 0;
        for (index, finishing) in finishings.into_iter().enumerate() {
            // Each cloth must also keep clear of the others, as finished so far.
            let region = bounds[index]
                .padded(bounds[index].diagonal() / 2.0 + finishing.thickness.unwrap_or(0.0));
            let mut others = WorldTriangles::default();
            let near = (0..pieces.len())
                .filter(|&other| other != index && bounds[other].intersects(&region));
            near.for_each(|other| pieces[other].add_to(&mut others));
            let solids = Soup::adding(&solids, others);
            if finishing.is_some() {
                pieces[index].finish(finishing, &solids)?;
            }
            self.crossings += pieces[index].crossings(&solids);
        }
        Ok(pieces)
    }

    fn put(&mut self, group: Group) -> Result<()> {
        self.vertices += group.skinning.weights.len();
        self.triangles += group.triangles.len();
        let keyed: Vec<_> =
            group.members.iter().map(|Member { entity, keys, .. }| (*entity, keys.len())).collect();
        group.put(&mut self.scene)?;
        for (cloth, keys) in keyed.into_iter().filter(|it| it.1 > 0) {
            for clip in
                self.scene.instantiation(cloth).into_iter().flat_map(|copy| &copy.model().clips)
            {
                self.keys.push((clip.clone(), widened_keys(&self.scene, cloth, keys, clip)?));
            }
        }
        Ok(())
    }
}

/// Each group's shape where no clip moves it: as the stage has it, or as a lone loop ends.
/// One that was baked before has settled already, and would sag a little more with every bake.
fn bases(stage: &Stage, (groups, starts): (&[Group], Vec<Pose>), takes: &[Take]) -> Vec<Pose> {
    let base = |(index, (group, start)): (usize, (&Group, Pose))| {
        if takes.len() > 1 && group.members.iter().all(|member| member.was_baked) {
            return start;
        }
        let now = group.pose(stage.scene());
        let last = takes[0].recording.as_ref().and_then(|it| it.poses[index].last().cloned());
        last.map(|last| Pose { joints: now.joints.clone(), ..last }).unwrap_or(now)
    };
    groups.iter().zip(starts).enumerate().map(base).collect()
}

/// One for each piece, or none for a still.
fn encode(
    bake: &Bake,
    pieces: &[Piece],
    (shots, never_rests): (&[Shot], bool),
    scene: &Scene,
    backdrops: &Backdrops,
) -> Result<Vec<Encoding>> {
    // What an earlier bake left has been through one fit already, and must lose little more.
    let most = |shot: &Shot| bake.most_targets * if shot.is_earlier { 2 } else { 1 };
    let takes: Vec<_> = shots.iter().map(|shot| (shot.frames.clone(), most(shot))).collect();
    match bake.bones {
        _ if shots.is_empty() => Ok(Vec::new()),
        Some(most) => {
            let budgets = share_out(most, pieces.iter().map(|piece| piece.welded.len()), "bones")?;
            pieces
                .iter()
                .zip(budgets)
                .map(|(it, most)| {
                    Bones::fit(it, scene, (most, never_rests), backdrops).map(Encoding::Bones)
                })
                .collect()
        }
        None => pieces
            .iter()
            .map(|it| Morphs::fit(it, &takes, backdrops).map(Encoding::Morphs))
            .collect(),
    }
}

/// Divides a budget among pieces by their `sizes`, with one at least for each.
fn share_out(
    budget: usize,
    sizes: impl ExactSizeIterator<Item = usize> + Clone,
    what: &str,
) -> Result<Vec<usize>> {
    let (count, total) = (sizes.len(), sizes.clone().sum::<usize>().max(1));
    ensure(budget >= count, format_args!("{count} cloths need at least as many {what}"))?;
    Ok(sizes.map(|size| 1 + (budget - count).saturating_mul(size) / total).collect())
}

fn put_back(bake: &Bake, stage: &Stage, mut scene: Scene) -> Result<Scene> {
    if !bake.cloth_only {
        return stage.put_back(scene);
    }
    for cloth in Vec::from_iter(scene.roots()) {
        scene.set_position(cloth, scene.position(cloth).unwrap_or_default() + stage.origin())?;
    }
    Ok(scene)
}
