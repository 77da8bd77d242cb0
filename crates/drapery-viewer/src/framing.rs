//! A view that will still hold the cloth once it has fallen.

use drapery_scene::Viewpoint;
use drapery_stage::Stage;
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
    let (scene, subject) = (stage.scene(), stage.subject());
    let bounds = subject.bounds().unwrap_or_default();
    let steady = subject.with(scene, stage.cloths().filter(|&cloth| loose(cloth).is_none()));
    let hem = |point: Vec3| {
        let out = (point - bounds.center()?).xz();
        let left = (reach - out.abs() - (bounds.max().y - point.y)).max(Vec2::ZERO);
        // Of cloth that has just begun to overhang, it is the nearer edge that hangs.
        let drop = left.min_element().min(point.y - bounds.min().y).max(0.0);
        let spread = left.min_element() - drop + FLARE * drop;
        Some(point + (spread * out.normalize_or_zero()).extend(-drop).xzy())
    };
    from.framing_points(aspect, fill, &|visit| {
        for part in steady.parts() {
            let Some(drawable) = scene.drawable(part.entity) else { continue };
            drawable.for_each_point_of(part.primitive, |point| {
                visit(point);
                if reach != Vec2::ZERO {
                    hem(point).into_iter().for_each(&mut *visit);
                }
            });
        }
    })
}
