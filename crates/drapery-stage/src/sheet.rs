//! Sheets that fit themselves to a model.

mod stuffed;
mod styling;

use std::f32::consts::FRAC_PI_4;
use std::str::FromStr;

use drapery_cloth::{self as cloth, ClothMesh, Pattern};
use drapery_scene::{Aabb, Scene};
use glam::{Affine3A, FloatExt, Quat, Vec2, Vec3, Vec3Swizzles};

use crate::error::{Error, Result, ensure};
use crate::{Subject, Unit};

/// How far a fitted sheet hangs down each side, as a share of the model's height. It must reach well
/// down a peak to stay on it, while a table's legs should show.
const OVERHANG_OF_PEAK: f32 = 0.55;
const OVERHANG_OF_TABLE: f32 = 0.3;
/// The gap under a sheet that is about to fall, as a share of its longer side.
const DROP: f32 = 0.015;
/// The least gap, in metres. Cloth that starts in a surface has no side of it to be kept on.
const CLEARANCE: f32 = 0.002;
/// About how many cells a fitted sheet has.
const CELLS: f32 = 7000.0;
/// The same for each face of a cushion or pillow.
const CUSHION_CELLS: f32 = 1600.0;

/// A sheet to add to a [`Stage`](crate::Stage). What is left unsaid is fitted to the model.
///
/// Lengths are in scene units. Until it is rotated the sheet lies level, its width along X.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SheetSpec {
    /// Its outline.
    pub outline: Outline,
    /// Its width and depth. `None` covers the model and hangs part of the way down it.
    pub size: Option<Vec2>,
    /// The number of cells along its longer side, from 1 to 1024. `None` gives about 7000 cells.
    pub resolution: Option<u32>,
    /// The X and Z of its centre. `None` is over the middle of the model's bounds.
    pub over: Option<Vec2>,
    /// How high it starts.
    pub height: Height,
    /// Turns it about its centre.
    pub rotation: Quat,
    /// The angle through which its width starts out bent, away from its face, in radians.
    pub curl: f32,
    /// How many pleats run along its depth when it is gathered.
    pub pleats: u32,
    /// The share of its width that it spans at the start, from 0.2 to 1. Pleats take up the rest.
    pub gather: f32,
    /// The layers that it starts folded in: across its width, and then along its depth.
    pub fold: [u32; 2],
    /// A seed that rumples and turns it, as if it were thrown. Each always gives the same throw.
    pub toss: Option<u32>,
}

/// The shape of a sheet. It reads as its name in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outline {
    /// Four corners.
    #[default]
    Rectangle,
    /// A circle, or an ellipse if width and depth differ.
    Disc,
    /// Two squares of 45 cm unless sized, with a firm filling.
    Cushion,
    /// Two rectangles of 70 by 48 cm unless sized, with a soft one.
    Pillow,
    /// Two rectangles with a light filling, quilted in boxes.
    Duvet,
}

impl FromStr for Outline {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_lowercase().as_str() {
            "rectangle" | "square" => Ok(Self::Rectangle),
            "disc" | "disk" | "circle" => Ok(Self::Disc),
            "cushion" => Ok(Self::Cushion),
            "pillow" => Ok(Self::Pillow),
            "duvet" | "quilt" => Ok(Self::Duvet),
            _ => Err(Error::invalid(format_args!(
                "`{text}` is not rectangle, disc, cushion, pillow or duvet"
            ))),
        }
    }
}

/// How high cloth starts, in scene units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Height {
    /// A little above everything else.
    #[default]
    JustAbove,
    /// With its lowest point this far above everything else. Less than 2 mm counts as that.
    Above(f32),
    /// With its centre at this Y.
    At(f32),
}

impl Height {
    /// The Y for the origin of something with these `bounds`, over things that reach up to `top`.
    pub(crate) fn over(self, top: f32, bounds: Aabb, unit: Unit) -> f32 {
        let (touching, clearance) = (top - bounds.min().y, CLEARANCE / unit.metres());
        match self {
            Self::JustAbove => touching + DROP * bounds.size().max_element(),
            Self::Above(gap) if gap.abs() < clearance => touching + clearance,
            Self::Above(gap) => touching + gap,
            Self::At(y) => y,
        }
    }
}

impl Default for SheetSpec {
    fn default() -> Self {
        Self {
            outline: Outline::default(),
            size: None,
            resolution: None,
            over: None,
            height: Height::default(),
            rotation: Quat::IDENTITY,
            curl: 0.0,
            pleats: 8,
            gather: 1.0,
            fold: [1, 1],
            toss: None,
        }
    }
}

/// A sheet with everything decided, in scene units.
pub(crate) struct Cut {
    pub spec: SheetSpec,
    /// Flat, as it would rest with nothing acting on it.
    pub rest: ClothMesh,
    /// As it is styled.
    pub start: Vec<Vec3>,
}

impl SheetSpec {
    /// A rectangle that fits the model.
    pub fn fitted() -> Self {
        Self::default()
    }

    /// A rectangle of this size.
    pub fn rectangle(width: f32, depth: f32) -> Self {
        Self { size: Some(Vec2::new(width, depth)), ..Self::default() }
    }

    /// A disc of this diameter.
    pub fn disc(diameter: f32) -> Self {
        Self { outline: Outline::Disc, ..Self::rectangle(diameter, diameter) }
    }

    /// Sets the number of cells along the longer side.
    #[must_use]
    pub fn with_resolution(self, resolution: u32) -> Self {
        Self { resolution: Some(resolution), ..self }
    }

    /// Puts the centre at this point.
    #[must_use]
    pub fn at(self, center: Vec3) -> Self {
        Self { over: Some(center.xz()), height: Height::At(center.y), ..self }
    }

    /// Puts the centre over a point given as X and Z, or at one given as X, Y and Z.
    ///
    /// # Errors
    /// There are not two or three coordinates.
    pub fn placed(self, coordinates: &[f32]) -> Result<Self> {
        match *coordinates {
            [x, z] => Ok(Self { over: Some(Vec2::new(x, z)), ..self }),
            [x, y, z] => Ok(self.at(Vec3::new(x, y, z))),
            _ => Err(Error::invalid("a position is X and Z, or X, Y and Z")),
        }
    }

    /// Moves the centre by `offset`, along those axes on which it is given.
    #[must_use]
    pub fn moved(self, offset: Vec3) -> Self {
        let height =
            if let Height::At(y) = self.height { Height::At(y + offset.y) } else { self.height };
        Self { over: self.over.map(|over| over + offset.xz()), height, ..self }
    }

    /// Turns the sheet about its centre.
    #[must_use]
    pub fn rotated(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// Decides the rest from `subject`, and from `top`, the highest point of what it must clear.
    pub(crate) fn cut(self, scene: &Scene, subject: &Subject, top: f32, unit: Unit) -> Result<Cut> {
        ensure(self.rotation.is_normalized(), "a sheet's rotation must be a unit quaternion")?;

        let model = subject.bounds().unwrap_or_default();
        let size = self.size.or(self.outline.usual_size().map(|size| size / unit.metres()));
        let size = size.unwrap_or_else(|| self.size_to_cover(scene, subject, unit));
        let slenderness = size.max_element() / size.min_element();
        let cells = match self.outline {
            Outline::Cushion | Outline::Pillow => CUSHION_CELLS,

            _ => CELLS,
        };
        let resolution = self.resolution.unwrap_or((cells * slenderness.min(4.0)).sqrt() as u32);
        let flat = self.flat(size * unit.metres(), resolution)?;
        let flat = flat.transformed(Affine3A::from_scale(Vec3::splat(unit.metres().recip())))?;

        let mut bent = flat.positions().to_vec();
        self.outline.puff(&mut bent, size);
        self.style(&mut bent, size, resolution)?;
        bent.iter_mut().for_each(|point| *point = self.rotation * *point);
        let over = self.over.unwrap_or(model.center().unwrap_or_default().xz());
        let bounds = Aabb::from_points(bent.iter().copied());
        let mut center = Vec3::new(over.x, self.height.over(top, bounds, unit), over.y);
        if lies_in_top(bounds.transformed(&Affine3A::from_translation(center)), model, unit) {
            center.y = Height::Above(0.0).over(model.max().y, bounds, unit);
        }
        Ok(Cut {
            spec: Self { size: Some(size), resolution: Some(resolution), ..self.at(center) },
            rest: flat.transformed(Affine3A::from_rotation_translation(self.rotation, center))?,
            start: bent.into_iter().map(|point| point + center).collect(),
        })
    }

    fn size_to_cover(self, scene: &Scene, subject: &Subject, unit: Unit) -> Vec2 {
        let model = subject.bounds().unwrap_or_default();
        let Some(center) = model.center().filter(|_| model.diagonal() > 0.0) else {
            return Vec2::splat(unit.metres().recip());
        };
        let (mut reach, mut radius) = (Vec2::ZERO, 0.0_f32);
        for (drawable, primitive) in subject.drawables(scene) {
            drawable.for_each_point_of(primitive, |point| {
                let level = (self.rotation.inverse() * (point - center).with_y(0.0)).xz();
                (reach, radius) = (reach.max(level.abs()), radius.max(level.length()));
            });
        }
        let share = OVERHANG_OF_PEAK.lerp(OVERHANG_OF_TABLE, flatness(scene, subject, model));
        let overhang = (share * model.size().y).max(0.2 * radius);
        match self.outline {
            Outline::Disc => Vec2::splat(2.0 * (radius + overhang)),
            _ => 2.0 * (reach + overhang),
        }
    }

    /// Round the origin, in metres.
    fn flat(self, size: Vec2, resolution: u32) -> Result<ClothMesh> {
        let rectangle = cloth::Sheet::rectangle(size.x, size.y).resolution(resolution).cut()?;
        if self.outline == Outline::Rectangle {
            return Ok(rectangle);
        }
        if self.outline.is_stuffed() {
            return self.outline.cover(size, resolution);
        }
        let diameter = size.max_element();
        let oval = Affine3A::from_scale(Vec3::new(size.x, diameter, size.y) / diameter);
        Ok(cloth::Sheet::disc(diameter).resolution(resolution).cut()?.transformed(oval)?)
    }
}

/// Whether a level sheet was put at the very height of the model's top.
fn lies_in_top(sheet: Aabb, model: Aabb, unit: Unit) -> bool {
    let slack = 0.1 * CLEARANCE / unit.metres();
    let top = Aabb::new(model.min().with_y(model.max().y), model.max()).padded(slack);
    sheet.size().y < slack && sheet.intersects(&top)
}

/// How much of the model's footprint is a level top: 1 for a table of any outline, 0 for a peak.
fn flatness(scene: &Scene, subject: &Subject, model: Aabb) -> f32 {
    let (level, mut area) = (model.max().y - 0.05 * model.size().y, 0.0);
    for (drawable, primitive) in subject.drawables(scene) {
        let placements = drawable.placements().iter();
        for [a, b, c] in placements.flat_map(|it| drawable.placed_triangles(primitive, it)) {
            if a.min(b).min(c).y >= level {
                area += (b - a).cross(c - a).y.max(0.0) / 2.0;
            }
        }
    }
    (area / (FRAC_PI_4 * model.size().xz().element_product()).max(f32::MIN_POSITIVE)).min(1.0)
}
