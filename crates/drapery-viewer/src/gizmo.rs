//! Handles that move, turn and size the selection, and sheets that wait to be placed.

use std::f32::consts::TAU;

use drapery_scene::{Entity, Transform};
use drapery_stage::{Height, Result, SheetSpec, Stage};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::{Button, Input, Pointer, Viewer};

/// An arrow's length, and how near a pointer must come to a handle, in logical pixels.
const REACH: f32 = 96.0;
const SLOP: f32 = 7.0;
/// A ring's radius, as a share of an arrow's length.
const RING: f32 = 0.62;

/// A tool that stands between a shell and its [`Viewer`]. The shell passes it every [`Input`], and
/// draws its [`handles`](Self::handles) over the picture.
#[derive(Debug, Default)]
pub struct Gizmo {
    /// The sheet that is being placed, and the stage's time when that began.
    placing: Option<(Entity, f32)>,
    press: Option<Press>,
    hovered: Option<Action>,
}

/// What dragging a [`Handle`] does. An axis is the scene's: 0, 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Moves along an axis.
    Move(usize),
    /// Turns about an axis.
    Turn(usize),
    /// Sizes evenly.
    Size,
    /// Moves on the level, as dragging a sheet that is being placed does.
    Slide,
}

/// One part of a [`Gizmo`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Handle {
    /// What it does.
    pub action: Action,
    /// A line in the picture, in logical pixels.
    pub points: Vec<Vec2>,
    /// Whether it is under the pointer, or being dragged.
    pub is_lit: bool,
}

/// A pointer that is down, and how things stood when it came down.
#[derive(Clone, Copy, Debug)]
struct Press {
    pointer: Pointer,
    at: Vec2,
    /// `None` if the viewer has the pointer, which can then only say where a sheet goes.
    action: Option<Action>,
    target: Target,
    has_strayed: bool,
}

#[derive(Clone, Copy, Debug)]
struct Target {
    entity: Entity,
    center: Vec3,
    /// An arrow's length in the scene.
    reach: f32,
    world: Transform,
    sheet: Option<SheetSpec>,
}

impl Gizmo {
    /// Holds a sheet up where it starts, and stops time. It falls when time runs again. This is no
    /// step of undo in itself, so that it can be part of adding the sheet.
    ///
    /// # Errors
    /// The entity is not a sheet.
    pub fn place(&mut self, viewer: &mut Viewer, sheet: Entity) -> Result<()> {
        let spec = viewer.stage().sheet(sheet).unwrap_or_default();
        viewer.stage_mut().set_sheet(sheet, spec)?;
        viewer.let_go();
        (viewer.paused, viewer.selection) = (true, Some(sheet));
        self.placing = Some((sheet, viewer.stage().time()));
        Ok(())
    }

    /// The sheet that is waiting to fall.
    pub fn placing(&self, viewer: &Viewer) -> Option<Entity> {
        let (sheet, time) = self.placing?;
        (viewer.paused && viewer.stage().time() == time && viewer.stage().sheet(sheet).is_some())
            .then_some(sheet)
    }

    /// Whether a pointer is down that it should hear from wherever that goes.
    pub fn is_dragging(&self) -> bool {
        self.press.is_some()
    }

    /// What to draw, from the bottom up.
    pub fn handles(&self, viewer: &Viewer) -> Vec<Handle> {
        let lit = self.press.map_or(self.hovered, |press| press.action);
        let lines = self.target(viewer).into_iter().flat_map(|target| target.lines(viewer));
        lines
            .map(|(action, points)| Handle { action, points, is_lit: lit == Some(action) })
            .collect()
    }

    /// Acts on an input, or passes it on to [`Viewer::handle`]. Returns whether either had a use for it.
    pub fn handle(&mut self, viewer: &mut Viewer, input: Input) -> bool {
        let is_ours = |pointer| self.press.is_some_and(|press| press.pointer == pointer);
        match input {
            Input::Press(pointer, at, Button::Primary)
                if self.press.is_none() && !viewer.is_dragging() =>
            {
                let action = self.action_at(viewer, at);
                let target =
                    self.target(viewer).filter(|it| action.is_some() || it.sheet.is_some());
                self.press =
                    target.map(|target| Press { pointer, at, action, target, has_strayed: false });
                action.is_some() || viewer.handle(input)
            }
            Input::Move(pointer, to) if is_ours(pointer) && to.is_finite() => {
                self.drag(viewer, to) || viewer.handle(input)
            }
            Input::Move(_, at) => {
                let now = self.action_at(viewer, at).filter(|_| !viewer.is_dragging());
                (std::mem::replace(&mut self.hovered, now) != now) | viewer.handle(input)
            }
            Input::Release(pointer) if is_ours(pointer) => {
                let click = self.press.take().filter(|it| {
                    !it.has_strayed && matches!(it.action, None | Some(Action::Slide))
                });
                viewer.handle(if click.is_some() { Input::Cancel(pointer) } else { input });
                let outcome = click.map_or(Ok(()), |press| press.target.put_over(viewer, press.at));
                viewer.report(outcome);
                true
            }
            Input::Cancel(_) | Input::Blur => self.press.take().is_some() | viewer.handle(input),
            _ => viewer.handle(input),
        }
    }

    /// Returns whether the pointer is its own.
    fn drag(&mut self, viewer: &mut Viewer, to: Vec2) -> bool {
        let Some(press) = &mut self.press else { return false };
        press.has_strayed |= press.at.distance(to) > SLOP / 2.0;
        let change = press
            .action
            .filter(|_| press.has_strayed)
            .and_then(|it| press.target.change(viewer, it, [press.at, to]));
        if let Some(change) = change {
            let outcome = viewer.adjust("Place", |stage| press.target.apply(stage, change));
            viewer.report(outcome);
        }
        press.action.is_some()
    }

    fn action_at(&self, viewer: &Viewer, at: Vec2) -> Option<Action> {
        let distance = |ends: &[Vec2]| {
            let (from, way) = (ends[0], ends[1] - ends[0]);
            at.distance(
                from + way
                    * ((at - from).dot(way) / way.length_squared().max(1e-6)).clamp(0.0, 1.0),
            )
        };
        let is_near = |handle: &Handle| handle.points.windows(2).any(|ends| distance(ends) < SLOP);
        let on_sheet = || {
            Some(viewer.scene().pick(viewer.ray(at))?.entity)
                .filter(|&it| self.placing(viewer) == Some(it))
        };
        self.handles(viewer)
            .into_iter()
            .rfind(is_near)
            .map(|it| it.action)
            .or_else(|| on_sheet().map(|_| Action::Slide))
    }

    /// The sheet that is being placed, or else a selection that has no cloth in it.
    fn target(&self, viewer: &Viewer) -> Option<Target> {
        let (stage, scene, view) = (viewer.stage(), viewer.scene(), viewer.view());
        let solid =
            || viewer.selection().filter(|&it| !scene.subtree(it).any(|it| stage.is_cloth(it)));
        let entity = self.placing(viewer).or_else(solid).filter(|_| viewer.controls.edit)?;
        let (sheet, world) = (stage.sheet(entity), scene.world_transform(entity)?);
        let center = match sheet {
            Some(SheetSpec { over: Some(over), height: Height::At(y), .. }) => over.extend(y).xzy(),
            _ => viewer.selection_bounds().and_then(|it| it.center()).unwrap_or(world.translation),
        };
        let pixel =
            2.0 * view.half_height_at((center - view.position).dot(view.forward())) / viewer.size.y;
        Some(Target { entity, center, reach: REACH * pixel, world, sheet })
    }
}

impl Target {
    fn project(&self, viewer: &Viewer, offset: Vec3) -> Option<Vec2> {
        viewer.view().project(self.center + self.reach * offset, viewer.size)
    }

    fn lines(self, viewer: &Viewer) -> Vec<(Action, Vec<Vec2>)> {
        let ring = |axis: usize| {
            let start = RING * Vec3::AXES[(axis + 1) % 3];
            let points = (0..=48).map(|step| {
                Quat::from_axis_angle(Vec3::AXES[axis], TAU * step as f32 / 48.0) * start
            });
            (Action::Turn(axis), Vec::from_iter(points))
        };
        let arrow =
            |axis: usize| (Action::Move(axis), vec![0.15 * Vec3::AXES[axis], Vec3::AXES[axis]]);
        let corner = viewer.view().rotation * Vec3::new(-0.7, 0.7, 0.0);
        let lines = (0..3)
            .map(ring)
            .chain((0..3).map(arrow))
            .chain([(Action::Size, vec![0.92 * corner, corner])]);
        let seen = |(action, points): (Action, Vec<Vec3>)| {
            Some((
                action,
                points.iter().map(|&it| self.project(viewer, it)).collect::<Option<_>>()?,
            ))
        };
        lines.filter_map(seen).collect()
    }

    /// What a drag does, about the centre; `None` if it is seen too nearly end on to tell.
    fn change(&self, viewer: &Viewer, action: Action, [from, to]: [Vec2; 2]) -> Option<Transform> {
        let middle = self.project(viewer, Vec3::ZERO)?;
        let mut change = Transform::IDENTITY;
        match action {
            Action::Move(axis) => {
                let arrow = Some(self.project(viewer, Vec3::AXES[axis])? - middle)
                    .filter(|it| it.length() > SLOP)?;
                change.translation[axis] =
                    self.reach * (to - from).dot(arrow) / arrow.length_squared();
            }
            Action::Turn(axis) => {
                let [from, to] = [(from - middle).try_normalize()?, (to - middle).try_normalize()?];
                let sense = viewer.ray(middle).direction[axis].signum();
                change.rotation =
                    Quat::from_axis_angle(Vec3::AXES[axis], sense * from.angle_to(to));
            }
            Action::Size => {
                change.scale *= to.distance(middle).max(SLOP) / from.distance(middle).max(SLOP)
            }
            Action::Slide => {
                let level = |at| {
                    let ray = Some(viewer.ray(at)).filter(|ray| ray.direction.y.abs() > 0.03)?;
                    Some(
                        ray.origin
                            + ray.direction * (self.center.y - ray.origin.y) / ray.direction.y,
                    )
                };
                change.translation = (level(to)? - level(from)?).with_y(0.0);
            }
        }
        Some(change)
    }

    fn apply(&self, stage: &mut Stage, change: Transform) -> Result<()> {
        if let Some(sheet) = self.sheet {
            let mut sheet = sheet
                .moved(change.translation)
                .rotated((change.rotation * sheet.rotation).normalize());
            sheet.size = sheet.size.map(|size| size * change.scale.x);
            return stage.set_sheet(self.entity, sheet);
        }
        let (scene, Self { entity, center, world, .. }) = (stage.scene_mut(), *self);
        scene.set_world_scale(entity, change.scale * world.scale)?;
        scene.set_world_rotation(entity, (change.rotation * world.rotation).normalize())?;
        Ok(scene.set_world_position(
            entity,
            center + change.transform_point(world.translation - center),
        )?)
    }

    /// Puts a sheet over what is under a point of the picture, besides itself.
    fn put_over(&self, viewer: &mut Viewer, at: Vec2) -> Result<()> {
        let hits = viewer.scene().raycast(viewer.ray(at)).all();
        let Some((mut sheet, hit)) =
            self.sheet.zip(hits.iter().find(|hit| hit.entity != self.entity))
        else {
            return Ok(());
        };
        (sheet.over, sheet.height) = (Some(hit.point.xz()), Height::JustAbove);
        viewer.edit("Place", |stage| stage.set_sheet(self.entity, sheet))
    }
}
