//! The values in a scene file, each read in every way that people write it.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use drapery_stage::{Error, Floor, Length, Result, Size, Unit};
use glam::Vec3;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use toml::Value;

use super::text::unknown;

/// A finite number.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Number(pub f32);

/// A number with no fraction and no sign, such as `64` or `64.0`.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Whole(pub u32);

/// Anything that reads from a string and prints as one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Word<T>(pub T);

/// A number in scene units, or a string with a unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Distance(pub Length);

/// One value for all `N`, or a list of `N`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spread<T, const N: usize>(pub [T; N]);

/// A list of `N`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exactly<T, const N: usize>(pub [T; N]);

#[derive(Clone, Debug)]
pub(crate) struct FilePath(pub PathBuf);

/// A width and a depth: one length, a list of two, or a string such as `180x120cm`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent(pub Size);

/// `lowest`, `none` or a height.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Level {
    Named(Floor),
    At(Distance),
}

/// Points as little-endian `f32`, in base64.
#[derive(Clone, Debug)]
pub(crate) struct Points(pub Vec<Vec3>);

pub(crate) type Point = Exactly<Distance, 3>;
pub(crate) type Triple = Exactly<Number, 3>;

/// Implements `Deserialize` by a function from the TOML value to a result.
macro_rules! read_as {
    ($({$($generics:tt)*})? $type:ty, $read:expr) => {
        impl<'de, $($($generics)*)?> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                let read: fn(Value) -> Result<Self> = $read;
                read(Value::deserialize(source)?).map_err(D::Error::custom)
            }
        }
    };
}

fn convert<T: DeserializeOwned>(value: Value) -> Result<T> {
    value.try_into().map_err(|error: toml::de::Error| Error::invalid(error.message()))
}

fn expected(what: impl Display, found: &Value) -> Error {
    match found {
        Value::Table(_) => Error::invalid(format_args!("expected {what}, not a table")),
        _ => Error::invalid(format_args!("expected {what}, not {found}")),
    }
}

fn number(value: &Value) -> Option<f64> {
    let spelled = || value.as_str()?.trim().parse().ok();
    value.as_float().or(value.as_integer().map(|whole| whole as f64)).or_else(spelled)
}

fn string(value: &Value) -> Result<&str> {
    value.as_str().ok_or_else(|| expected("text in quotes", value))
}

read_as!(Number, |value| {
    let finite = number(&value).map(|number| number as f32).filter(|number| number.is_finite());
    finite.map(Self).ok_or_else(|| expected("a finite number", &value))
});
read_as!(Whole, |value| {
    let whole = number(&value).filter(|&number| f64::from(number as u32) == number);
    whole.map(|number| Self(number as u32)).ok_or_else(|| expected("a whole number", &value))
});
read_as!({T: FromStr<Err = Error>} Word<T>, |value| Ok(Self(string(&value)?.parse()?)));
read_as!(Distance, |value| match value {
    Value::String(text) => Ok(Self(text.parse()?)),
    value => Ok(convert::<Number>(value)?.0.into()),
});
read_as!({T: DeserializeOwned, const N: usize} Exactly<T, N>, |value| {
    let items = value.as_array().into_iter().flatten().cloned().map(convert);
    let items = items.collect::<Result<Vec<T>>>()?.try_into();
    items.map(Self).map_err(|_| expected(format_args!("a list of {N}"), &value))
});
read_as!({T: DeserializeOwned + Copy, const N: usize} Spread<T, N>, |value| match value {
    Value::Array(_) => Ok(Self(convert::<Exactly<T, N>>(value)?.0)),
    value => Ok(Self([convert(value)?; N])),
});
read_as!(FilePath, |value| Ok(Self(string(&value)?.trim().replace('\\', "/").into())));
read_as!(Extent, |value| match value {
    Value::String(text) => Ok(Self(text.parse()?)),
    value => Ok(Self(Size(convert::<Spread<Distance, 2>>(value)?.0.map(|side| side.0)))),
});
read_as!(Level, |value| match value.as_str().map(|text| text.trim().to_lowercase()).as_deref() {
    Some("lowest") => Ok(Self::Named(Floor::Lowest)),
    Some("none") => Ok(Self::Named(Floor::None)),
    _ => convert(value.clone())
        .map(Self::At)
        .map_err(|_| expected("\"lowest\", \"none\" or a height", &value)),
});
read_as!(Points, |value| {
    let letters: String = string(&value)?.split_whitespace().collect();
    let bytes = BASE64_STANDARD.decode(letters).ok().filter(|bytes| bytes.len() % 12 == 0);
    let bytes = bytes.ok_or_else(|| Error::invalid("the folds are damaged; remove the key"))?;
    let numbers: Vec<f32> =
        bytes.as_chunks().0.iter().map(|&four| f32::from_le_bytes(four)).collect();
    Ok(Self(numbers.as_chunks().0.iter().map(|&point| Vec3::from_array(point)).collect()))
});

/// Implements `Serialize` by a function to something that already does.
macro_rules! write_as {
    ($({$($generics:tt)*})? $type:ty, |$this:ident| $written:expr) => {
        impl<$($($generics)*)?> Serialize for $type {
            fn serialize<S: Serializer>(&self, sink: S) -> Result<S::Ok, S::Error> {
                let $this = self;
                $written.serialize(sink)
            }
        }
    };
}

/// A number or a string.
#[derive(Serialize)]
#[serde(untagged)]
enum Scalar {
    Number(f32),
    Text(String),
}

impl Distance {
    fn scalar(self) -> Scalar {
        let Length { amount, unit } = self.0;
        unit.map_or(Scalar::Number(amount), |unit| Scalar::Text(format!("{amount}{unit}")))
    }
}

write_as!({T: Display} Word<T>, |word| word.0.to_string());
write_as!(Distance, |distance| distance.scalar());
write_as!({T: Serialize, const N: usize} Exactly<T, N>, |list| list.0[..]);
write_as!({T: Serialize, const N: usize} Spread<T, N>, |list| list.0[..]);
write_as!(FilePath, |path| path.0.to_string_lossy().replace('\\', "/"));
write_as!(Extent, |extent| extent.0.0.map(Distance));
write_as!(Level, |level| match level {
    Level::At(height) => height.scalar(),
    Level::Named(Floor::None) => Scalar::Text("none".to_owned()),
    Level::Named(_) => Scalar::Text("lowest".to_owned()),
});
write_as!(Points, |points| {
    let numbers = points.0.iter().flat_map(|point| point.to_array());
    let bytes: Vec<u8> = numbers.flat_map(f32::to_le_bytes).collect();
    bytes.chunks(72).map(|line| BASE64_STANDARD.encode(line) + "\n").collect::<String>()
});

impl From<u32> for Whole {
    fn from(number: u32) -> Self {
        Self(number)
    }
}

impl From<f32> for Distance {
    fn from(amount: f32) -> Self {
        Self(amount.into())
    }
}

impl From<Vec3> for Point {
    fn from(point: Vec3) -> Self {
        Self(point.to_array().map(Distance::from))
    }
}

impl From<Vec3> for Triple {
    fn from(vector: Vec3) -> Self {
        // Adding zero keeps -0 out of the file.
        Self((vector + 0.0).to_array().map(Number))
    }
}

impl Point {
    pub fn in_units_of(self, unit: Unit) -> Vec3 {
        self.0.map(|coordinate| coordinate.0.in_units_of(unit)).into()
    }
}

impl Triple {
    pub fn vector(self) -> Vec3 {
        self.0.map(|number| number.0).into()
    }
}

/// The value that `table` has under `name`, in any letter case.
pub(crate) fn look_up<T: Copy>(kind: &str, name: &str, table: &[(&str, T)]) -> Result<T> {
    let spelled = name.trim().replace([' ', '_'], "-");
    let found = table.iter().find(|row| row.0.eq_ignore_ascii_case(&spelled));
    found
        .map(|row| row.1)
        .ok_or_else(|| Error::Invalid(unknown(kind, name, table.iter().map(|row| row.0))))
}

/// The name that `table` gives `value`.
pub(crate) fn name_of<T: PartialEq>(value: T, table: &[(&str, T)]) -> Option<String> {
    table.iter().find(|row| row.1 == value).map(|row| row.0.to_owned())
}
