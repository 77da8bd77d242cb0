//! A view that will still hold the cloth once it has fallen.

use drapery_scene::Viewpoint;
use drapery_stage::{Outline, Stage};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// How far hanging cloth stands out, as a share of its drop.
const FLARE: f32 = 0.15;

/// `from`, moved to frame a stage's subject and its cloth. See [`Viewpoint::framing_entities`].
///
/// A loose sheet starts far wider than it will hang, so it is framed by a guess at its hem: from each
/// point of the subject, what is left of it goes down to the floor, and then along that.
pub fn framing_drape(stage: &Stage, from: Viewpoint, aspect: f32, fill: f32) -> Option<Viewpoint> {
    let loose = |cloth| stage.sheet(cloth).filter(|_| stage.pins(cloth).next().is_none());
    let reach = stage.cloths().filter_map(|it| loose(it)?.size).fold(Vec2::ZERO, Vec2::max) / 2.0;
    let has_corners = stage.cloths().filter_map(loose).any(|it| it.outline == Outline::Rectangle);
    let (scene, subject) = (stage.scene(), stage.subject());
    let bounds = subject.bounds().unwrap_or_default();
    let steady = subject.with(scene, stage.cloths().filter(|&cloth| loose(cloth).is_none()));
    let hems = |point: Vec3| {
        let out = (point - bounds.center().unwrap_or(point)).xz();
        let (beyond, climb) = ((reach - out.abs()).max(Vec2::ZERO), bounds.max().y - point.y);
        let hang = |length: f32, way: Vec2| {
            let left = (length - climb).max(0.0);
            let drop = left.min(point.y - bounds.min().y).max(0.0);
            point + ((left - drop + FLARE * drop) * way.normalize_or_zero()).extend(-drop).xzy()
        };
        // Of cloth that has just begun to overhang, it is the nearer edge that hangs.
        let edge = hang(beyond.min_element(), out);
        [edge, if has_corners { hang(beyond.length(), beyond * out.signum()) } else { edge }]
    };
    from.framing_points(aspect, fill, &|visit| {
        for part in steady.parts() {
            let Some(drawable) = scene.drawable(part.entity) else { continue };
            drawable.for_each_point_of(part.primitive, |point| {
                visit(point);
                if reach != Vec2::ZERO {
                    hems(point).into_iter().for_each(&mut *visit);
                }
            });
        }
    })
}
