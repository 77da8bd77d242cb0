//! Format 1, key by key. `docs/scene-file.md` says what each means.

use std::collections::BTreeMap;
use std::path::PathBuf;

use drapery_cloth::Fabric;
use drapery_scene::{Lens, Transform, Viewpoint};
use drapery_stage::{Color, Edge, Outline, Paint, Role, Unit, Up};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::values::{Distance, Exactly, Extent, FilePath, Level, Number, Point, Points, Spread};
use super::values::{Triple, Whole, Word};

pub(crate) const FORMAT: u32 = 1;

pub(crate) const OUTLINES: [(&str, Outline); 5] = [
    ("rectangle", Outline::Rectangle),
    ("disc", Outline::Disc),
    ("cushion", Outline::Cushion),
    ("pillow", Outline::Pillow),
    ("duvet", Outline::Duvet),
];
pub(crate) const EDGES: [(&str, Edge); 4] =
    [("top", Edge::Top), ("bottom", Edge::Bottom), ("left", Edge::Left), ("right", Edge::Right)];
pub(crate) const CORNERS: [(&str, (Edge, Edge)); 4] = [
    ("top-left", (Edge::Top, Edge::Left)),
    ("top-right", (Edge::Top, Edge::Right)),
    ("bottom-left", (Edge::Bottom, Edge::Left)),
    ("bottom-right", (Edge::Bottom, Edge::Right)),
];
pub(crate) const PAINTS: [(&str, Paint); 4] =
    [("red", Paint::Red), ("green", Paint::Green), ("blue", Paint::Blue), ("alpha", Paint::Alpha)];

pub(crate) const UPS: [(&str, Up); 2] = [("y", Up::Y), ("z", Up::Z)];
pub(crate) const ROLES: [(&str, Role); 2] =
    [("subject", Role::Subject), ("ignored", Role::Ignored)];

type Property = fn(&mut Fabric) -> &mut f32;

pub(crate) const PROPERTIES: [(&str, Property); 10] = [
    ("density", |fabric| &mut fabric.density),
    ("warp_stiffness", |fabric| &mut fabric.warp_stiffness),
    ("weft_stiffness", |fabric| &mut fabric.weft_stiffness),
    ("strain_limit", |fabric| &mut fabric.strain_limit),
    ("shear_stiffness", |fabric| &mut fabric.shear_stiffness),
    ("bending_rigidity", |fabric| &mut fabric.bending_rigidity),
    ("thickness", |fabric| &mut fabric.thickness),
    ("friction", |fabric| &mut fabric.friction),
    ("static_friction", |fabric| &mut fabric.static_friction),
    ("damping", |fabric| &mut fabric.damping),
];

/// Declares a table whose keys are all optional. Those that are absent are not written.
macro_rules! table {
    ($name:ident { $($(#[$meta:meta])* $key:ident: $type:ty,)* } $([$list:ident]: $item:ty;)*) => {
        #[derive(Clone, Debug, Default, Deserialize, Serialize)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct $name {
            $($(#[$meta])* pub $key: Option<$type>,)*
            $(#[serde(skip_serializing_if = "Vec::is_empty")] pub $list: Vec<Spanned<$item>>,)*
        }
    };
}

table! {
    Document {
        format: Whole,
        unit: Word<Unit>,
        #[serde(alias = "duration")]
        seconds: Spanned<Number>,
        settle: Spanned<Number>,
        time: Spanned<Number>,
floor: Level,
        wind: Spanned<Triple>,
        gustiness: Spanned<Number>,
        gravity: Spanned<Triple>,
        air_density: Spanned<Number>,
        drag: Spanned<Number>,
        quality: Spanned<Number>,
        self_collision: bool,
        tethers: bool,
        environment: FilePath,
        keys: Spanned<Vec<WindKey>>,
view: ViewEntry,
    }
    [model]: ModelEntry;
    [collider]: ColliderEntry;
    [cloth]: ClothEntry;
}

table! {
    ViewEntry {
        target: Triple,
        orbit: Triple,
        fov: Number,
        orthographic: bool,
    }
}

table! {
    ModelEntry {
        file: Spanned<FilePath>,
        builtin: Spanned<String>,
        name: String,
        scene: Spanned<Whole>,
        variant: Spanned<String>,
        animation: Spanned<Choice>,
        time: Number,
        speed: Number,
        paused: bool,
        up: Spanned<String>,
        position: Point,
        rotation: Triple,
        scale: Spread<Number, 3>,
        friction: Spanned<Number>,
    }
    [node]: NodeEntry;
}

table! {
    NodeEntry {
        name: Spanned<String>,
        index: Whole,
        parent: Spanned<NodeRef>,
        position: Point,
        rotation: Triple,
        scale: Spread<Number, 3>,
        matrix: Exactly<Number, 12>,
        friction: Spanned<Number>,
        role: Spanned<String>,
        hidden: bool,
        removed: bool,
    }
}

table! {
    ColliderEntry {
        shape: Spanned<String>,
        name: String,
        radius: Distance,
        from: Point,
        to: Point,
        size: Spread<Distance, 3>,
        position: Point,
        rotation: Triple,
        scale: Spread<Number, 3>,
        friction: Spanned<Number>,
        #[serde(alias = "colour")]
        color: Word<Color>,
        hidden: bool,
        keys: Spanned<Vec<MoveKey>>,
    }
}

table! {
    ClothEntry {
        name: String,
        node: Spanned<NodeRef>,
        wear: bool,
        trims: Vec<Spanned<NodeRef>>,
        file: Spanned<FilePath>,
        shape: Spanned<String>,
        size: Extent,
        resolution: Whole,
        position: Spanned<Vec<Distance>>,
        drop_height: Distance,
        rotation: Triple,
        curl: Number,
        gather: Number,
        pleats: Whole,
        fold: Exactly<Whole, 2>,
        toss: Whole,
        fabric: Spanned<String>,
        layer: i32,
        #[serde(alias = "colour")]
        color: Word<Color>,
        texture: Spanned<FilePath>,
        tiling: Spread<Number, 2>,
        repeat: Extent,
        normal_map: Spanned<FilePath>,
        roughness_map: Spanned<FilePath>,
        smooth: bool,
        thickness: Distance,
        hem: Distance,
        fringe: Distance,
        hidden: bool,
        folds: Spanned<Points>,
        garment: Spanned<String>,
        pattern: Spanned<FilePath>,
        on: Spanned<NodeRef>,
        length: Distance,
        sleeve: Distance,
        ease: Distance,
        spacing: Distance,
        path_unit: Word<Unit>,
        seams: Vec<Spanned<Vec<String>>>,
        physics: BTreeMap<String, Spanned<Number>>,
        stuffing: Spanned<StuffingEntry>,
    }
    [panel]: PanelEntry;
    [pin]: PinEntry;
    [cord]: CordEntry;
}

table! {
    PanelEntry {
        name: String,
        path: Spanned<String>,
        id: String,
        edges: Vec<String>,
        on: Spanned<String>,
        pair: bool,
        grain: Number,
        fabric: Spanned<String>,
        #[serde(alias = "colour")]
        color: Word<Color>,
        texture: Spanned<FilePath>,
        tiling: Spread<Number, 2>,
        elastic: BTreeMap<String, Spanned<Number>>,
    }
}

table! {
    PinEntry {
        edge: Spanned<String>,
        corner: Spanned<String>,
        #[serde(rename = "box")]
        region: Exactly<Point, 2>,
        #[serde(alias = "colour")]
        color: Spanned<String>,
        vertices: Vec<Whole>,
        all: bool,
        to: Spanned<NodeRef>,
        max_distance: Distance,
        snap: bool,
        #[serde(alias = "colour_set")]
        color_set: Whole,
        hold: Number,
        release: Number,
        rings: Whole,
        keys: Spanned<Vec<MoveKey>>,
    }
}

table! {
    StuffingEntry {
        pressure: Number,
        loft: Distance,
        weight: Number,
        gas: bool,
    }
}

table! {
    CordEntry {
        at: Point,
        girth: Distance,
        from: Point,
        to: Point,
        radius: Distance,
        width: Distance,
        #[serde(alias = "colour")]
        color: Word<Color>,
        tighten: Exactly<Number, 2>,
    }
}

table! {
    WindKey {
        time: Number,
        wind: Triple,
    }
}

table! {
    MoveKey {
        time: Number,
        #[serde(rename = "move")]
        offset: Point,
        turn: Triple,
    }
}

/// One of a list, by name or by number.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a name in quotes, or a number")]
pub(crate) enum Choice {
    Index(u32),
    Name(String),
}

/// A node by its name, or by the numbers of its model and of itself in that model's file.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "expected a node's name in quotes, or { model = 0, index = 3 }")]
pub(crate) enum NodeRef {
    Name(String),
    Node {
        model: u32,
        index: Option<u32>,
    },
    Collider {
        collider: u32,
    },
    /// No node: the top of the scene.
    Nothing {},
}

impl Document {
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let models = self.model.iter_mut().map(|model| &mut model.get_mut().file);
        let cloths = self.cloth.iter_mut().map(Spanned::get_mut);
        let named = models.chain(cloths.flat_map(|cloth| {
            let prints = cloth.panel.iter_mut().map(|panel| &mut panel.get_mut().texture);
            let maps = [&mut cloth.texture, &mut cloth.normal_map, &mut cloth.roughness_map];
            prints.chain([&mut cloth.file, &mut cloth.pattern]).chain(maps)
        }));
        named.flatten().map(Spanned::get_mut).chain(&mut self.environment).map(|path| &mut path.0)
    }
}

impl ClothEntry {
    /// Whether it is a garment to be sewn.
    pub fn is_sewn(&self) -> bool {
        self.garment.is_some() || !self.panel.is_empty() || self.pattern.is_some()
    }
}

/// A value that is on no line yet.
pub(crate) fn unplaced<T>(value: T) -> Spanned<T> {
    Spanned::new(0..0, value)
}

/// The rotation of Euler angles in degrees.
pub(crate) fn rotation_of(angles: Triple) -> Quat {
    Transform::from_euler(angles.vector().map(f32::to_radians)).rotation
}

/// The Euler angles of a rotation in degrees; `None` if it turns nothing.
pub(crate) fn angles_of(rotation: Quat) -> Option<Triple> {
    let degrees = Transform::from_rotation(rotation).euler().map(f32::to_degrees);
    (degrees != Vec3::ZERO).then(|| degrees.into())
}

/// `start`, with the parts that are given in place of its own.
pub(crate) fn transform_of(
    start: Transform,
    (position, rotation, scale): (Option<Point>, Option<Triple>, Option<Spread<Number, 3>>),
    unit: Unit,
) -> Transform {
    Transform {
        translation: position.map_or(start.translation, |point| point.in_units_of(unit)),
        rotation: rotation.map_or(start.rotation, rotation_of),
        scale: scale.map_or(start.scale, |scale| Exactly(scale.0).vector()),
    }
}

impl From<ViewEntry> for Viewpoint {
    fn from(entry: ViewEntry) -> Self {
        let mut view = Self::default();
        view.target = entry.target.map_or(view.target, Triple::vector);
        if let Some(Vec3 { x, y, z }) = entry.orbit.map(Triple::vector) {
            (view.azimuth, view.polar, view.distance) = (x.to_radians(), y.to_radians(), z.abs());
        }
        view.vertical_fov =
            entry.fov.map_or(view.vertical_fov, |f| f.0.clamp(0.01, 179.0).to_radians());
        view.lens = if entry.orthographic == Some(true) { Lens::Orthographic } else { view.lens };
        view
    }
}

impl From<Viewpoint> for ViewEntry {
    fn from(view: Viewpoint) -> Self {
        let orbit = Vec3::new(view.azimuth.to_degrees(), view.polar.to_degrees(), view.distance);
        Self {
            target: Some(view.target.into()),
            orbit: Some(orbit.into()),
            fov: Some(Number(view.vertical_fov.to_degrees())),
            orthographic: (view.lens == Lens::Orthographic).then_some(true),
        }
    }
}
