//! Scene units against metres. Cloth is physical, so it must know how large a model really is.

use std::fmt;
use std::str::FromStr;

use glam::Vec2;

use crate::error::{Error, Result, ensure};

/// How long one unit of a scene is. It reads and prints as `m`, `cm`, `mm`, `in` or `ft`, or as
/// any other length, such as `10m`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit(f32);

/// Each unit's spellings. The first is the one printed.
const NAMES: [(Unit, &[&str]); 5] = [
    (Unit::METRE, &["m", "metre", "metres", "meter", "meters"]),
    (Unit::CENTIMETRE, &["cm", "centimetre", "centimetres", "centimeter", "centimeters"]),
    (Unit::MILLIMETRE, &["mm", "millimetre", "millimetres", "millimeter", "millimeters"]),
    (Unit::INCH, &["in", "inch", "inches", "\""]),
    (Unit::FOOT, &["ft", "foot", "feet", "'"]),
];

impl Unit {
    /// The unit that glTF prescribes.
    pub const METRE: Self = Self(1.0);
    /// 0.01 m.
    pub const CENTIMETRE: Self = Self(0.01);
    /// 0.001 m.
    pub const MILLIMETRE: Self = Self(0.001);
    /// 0.0254 m.
    pub const INCH: Self = Self(0.0254);
    /// 0.3048 m.
    pub const FOOT: Self = Self(0.3048);

    /// A unit of any length.
    ///
    /// # Errors
    /// The length is not between a nanometre and a thousand kilometres.
    pub fn from_metres(metres: f32) -> Result<Self> {
        ensure((1e-9..=1e6).contains(&metres), format_args!("a unit cannot be {metres} m long"))?;
        Ok(Self(metres))
    }

    /// The likeliest unit for something that one would drape, given its longest side: metres from
    /// 0.05 to 15, centimetres to 400, millimetres to 15,000, and otherwise the power of ten that
    /// makes it about a metre.
    pub fn guess(extent: f32) -> Self {
        match extent {
            0.05..=15.0 => Self::METRE,
            15.0..=400.0 => Self::CENTIMETRE,
            400.0..=15e3 => Self::MILLIMETRE,
            _ => Self::from_metres(10_f32.powi(-extent.log10().round().clamp(-99.0, 99.0) as i32))
                .unwrap_or(Self::METRE),
        }
    }

    /// Its length in metres.
    pub fn metres(self) -> f32 {
        self.0
    }

    fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase();
        NAMES.iter().find(|(_, names)| names.contains(&name.as_str())).map(|&(unit, _)| unit)
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match NAMES.iter().find(|(unit, _)| unit == self) {
            Some((_, names)) => f.write_str(names[0]),
            None => write!(f, "{}m", self.0),
        }
    }
}

impl FromStr for Unit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (Self::named(text), text.parse()) {
            (Some(unit), _) => Ok(unit),
            (_, Ok(length @ Length { unit: Some(_), .. })) => {
                Self::from_metres(length.in_units_of(Self::METRE))
            }
            _ => Err(Error::invalid(format_args!(
                "`{text}` is not a unit; use m, cm, mm, in, ft, or a length such as 10m"
            ))),
        }
    }
}

/// A length as people write it: `1.8` in scene units, or `180cm`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Length {
    /// How many units.
    pub amount: f32,
    /// Which units; `None` for the scene's own.
    pub unit: Option<Unit>,
}

impl Length {
    /// The length in a scene whose unit is `scene`.
    pub fn in_units_of(self, scene: Unit) -> f32 {
        self.unit.map_or(self.amount, |unit| self.amount * (unit.0 / scene.0))
    }
}

impl From<f32> for Length {
    fn from(amount: f32) -> Self {
        Self { amount, unit: None }
    }
}

impl FromStr for Length {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().replace('−', "-");
        let digits = text.trim_end_matches(|c: char| !c.is_ascii_digit() && c != '.');
        let amount = digits.parse().ok().filter(|amount: &f32| amount.is_finite());
        let suffix = &text[digits.len()..];
        match (amount, Unit::named(suffix)) {
            (Some(amount), unit) if unit.is_some() || suffix.is_empty() => {
                Ok(Self { amount, unit })
            }
            _ => Err(Error::invalid(format_args!(
                "`{text}` is not a length; write 1.8 for model units, or add m, cm, mm, in or ft"
            ))),
        }
    }
}

/// A width and a depth as people write them: `2`, `2x1.5`, `180cm` or `180x120cm`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size(pub [Length; 2]);

impl Size {
    /// The size in a scene whose unit is `scene`.
    pub fn in_units_of(self, scene: Unit) -> Vec2 {
        self.0.map(|side| side.in_units_of(scene)).into()
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (width, depth) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let (width, depth): (Length, Length) = (width.parse()?, depth.parse()?);
        ensure(width.amount > 0.0 && depth.amount > 0.0, "a size must be more than zero")?;
        Ok(Self([Length { unit: width.unit.or(depth.unit), ..width }, depth]))
    }
}
