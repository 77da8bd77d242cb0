//! What went less well in a bake than it should have.

use std::collections::BTreeMap;

use drapery_scene::{Aabb, Entity};
use drapery_stage::Stage;
use glam::{Vec3, Vec3Swizzles};

use super::Baked;
use super::timeline::patience;

/// Cloth that reaches no higher than this share of the model's height has slid off it.
const SLID_OFF: f32 = 0.2;
/// Strain past a fabric's own limit that shows: in any one place, and over 1% of the cloth.
const GREAT_STRAIN: f32 = 0.25;
const WIDE_STRAIN: f32 = 0.1;

/// Where each cloth was when the bake began.
pub(crate) struct Start(BTreeMap<Entity, Aabb>);

impl Start {
    pub fn of(stage: &Stage) -> Self {
        Self(stage.cloths().filter_map(|it| Some((it, stage.scene().world_bounds(it)?))).collect())
    }
}

pub(crate) fn of(baked: &Baked, stage: &Stage, start: &Start, timed_out: bool) -> Vec<String> {
    let mut doubts = stage.doubts();
    doubts.extend(stage.cloths().filter_map(|cloth| stage.fit(cloth)).flat_map(|fit| fit.warnings));
    let mut warn = |applies: bool, text: String| doubts.extend(applies.then_some(text));
    warn(
        timed_out,
        format!("the cloth was still moving after {} s, and was stopped", patience(stage)),
    );

    let (model, is_windy) = (stage.subject().bounds(), stage.settings().wind != Vec3::ZERO);
    let is_sewn = |cloth: Entity| stage.garment(cloth).is_some();
    let is_held = |&cloth: &Entity| {
        stage.pins(cloth).next().is_some() || stage.worn(cloth).is_some() || is_sewn(cloth)
    };
    for (&entity, &before) in start.0.iter().filter(|it| !stage.sewn_to(*it.0).iter().any(is_held))
    {
        let Some(after) = stage.scene().world_bounds(entity) else { continue };
        let name = stage.scene().name(entity).unwrap_or("cloth");
        let blew_away =
            is_windy && are_apart(before, after) && model.is_none_or(|it| !it.intersects(&after));
        let fell = model.is_some_and(|it| after.max().y < it.min().y + SLID_OFF * it.size().y);
        warn(blew_away, format!("\"{name}\" blew away; pin it, or try less wind"));
        warn(
            fell && !blew_away,
            format!("\"{name}\" slid off; try a larger sheet or another position"),
        );
    }

    let limits = stage.cloths().filter_map(|entity| Some(stage.fabric(entity)?.strain_limit));
    let (limit, report) = (limits.fold(0.0, f32::max), baked.report);
    // The cloth along a stuffed seam is bunched, which counts as strain.
    let is_stuffed = stage.cloths().any(|cloth| stage.stuffing(cloth).is_some());
    let is_strained = report.max_strain > limit + GREAT_STRAIN
        || (report.p99_strain > limit + WIDE_STRAIN && !is_stuffed);
    warn(
        // A sewn garment's fit says more, and does not count gathers and elastic as strain.
        is_strained && !stage.cloths().all(is_sewn),
        format!(
            "the cloth is strained by up to {:.0}%; it may be caught, pinched or pinned too far apart",
            100.0 * report.max_strain
        ),
    );
    warn(
        stage.has_cues() && baked.clips.iter().any(|clip| clip.loops),
        "keys and cords play once, so the loop may miss them or jump".to_owned(),
    );
    let crossings = baked.crossings;
    warn(crossings > 0, format!("the cloth crosses something in {crossings} places"));
    let is_still = baked.clips.iter().all(|clip| clip.targets + clip.bones == 0);
    warn(
        is_still && !baked.clips.is_empty(),
        "the cloth did not move, so it has no animation".to_owned(),
    );
    let frames: usize = baked.clips.iter().map(|clip| clip.crossing_frames).sum();
    let worst = baked
        .clips
        .iter()
        .max_by_key(|clip| clip.crossing_frames)
        .filter(|_| baked.clips.len() > 1);
    let place = worst
        .map(|it| format!(", {} of them in \"{}\"", it.crossing_frames, it.clip))
        .unwrap_or_default();
    warn(frames > 0, format!("the model shows through the cloth in {frames} frames{place}"));
    doubts
}

/// Whether cloth has gone sideways or upward by more than its own size.
fn are_apart(before: Aabb, after: Aabb) -> bool {
    let moved = after.center().unwrap_or_default() - before.center().unwrap_or_default();
    moved.xz().length().max(moved.y) > before.size().max_element()
}
