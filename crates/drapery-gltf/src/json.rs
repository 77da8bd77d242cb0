//! Typed reads from JSON that know their own path, so that every error can name its place.

use std::fmt::{self, Display};

use serde_json::Value;

use crate::error::quote;
use crate::{Error, Result};

/// Deeper than any property that is read.
const DEEPEST: usize = 12;

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// A JSON value and the way to it. Displays as that path.
#[derive(Clone, Copy)]
pub(crate) struct At<'a> {
    pub value: &'a Value,
    path: [Step<'a>; DEEPEST],
    depth: usize,
}

impl<'a> At<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { value, path: [Step::Index(0); DEEPEST], depth: 0 }
    }

    fn child(mut self, step: Step<'a>, value: &'a Value) -> Self {
        if let Some(slot) = self.path.get_mut(self.depth) {
            *slot = step;
            self.depth += 1;
        }
        Self { value, ..self }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::invalid(cause).at(self)
    }

    pub fn expected(&self, what: impl Display) -> Error {
        let found = match self.value {
            Value::Array(items) => format!("a list of {}", items.len()),
            Value::Object(_) => "an object".to_owned(),
            Value::String(text) => quote(text),
            other => other.to_string(),
        };
        self.error(format_args!("expected {what}, found {found}"))
    }

    pub fn get(&self, key: &'a str) -> Option<Self> {
        Some(self.child(Step::Key(key), self.value.get(key)?))
    }

    /// The value at the end of keys separated by `/`.
    pub fn descend(&self, path: &'a str) -> Option<Self> {
        path.split('/').try_fold(*self, |at, key| at.get(key))
    }

    pub fn extension(&self, name: &'a str) -> Option<Self> {
        self.get("extensions")?.get(name)
    }

    pub fn need(&self, key: &'a str) -> Result<Self> {
        self.get(key).ok_or_else(|| self.error(format_args!("\"{key}\" is missing")))
    }

    /// The member `key`, if there is one.
    pub fn optional<T: FromJson<'a>>(&self, key: &'a str) -> Result<Option<T>> {
        self.get(key).map(|member| member.parse()).transpose()
    }

    pub fn required<T: FromJson<'a>>(&self, key: &'a str) -> Result<T> {
        self.need(key)?.parse()
    }

    pub fn or<T: FromJson<'a>>(&self, key: &'a str, default: T) -> Result<T> {
        Ok(self.optional(key)?.unwrap_or(default))
    }

    pub fn parse<T: FromJson<'a>>(&self) -> Result<T> {
        T::from_json(self)
    }

    /// The elements of the list `key`; none if it is absent.
    pub fn items(&self, key: &'a str) -> impl ExactSizeIterator<Item = Self> + use<'a> {
        self.get(key).unwrap_or(self.child(Step::Key(key), &Value::Null)).elements()
    }

    pub fn elements(self) -> impl ExactSizeIterator<Item = Self> + use<'a> {
        let items = self.value.as_array().map_or(&[][..], Vec::as_slice);
        items.iter().enumerate().map(move |(index, item)| self.child(Step::Index(index), item))
    }

    pub fn members(self) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let members = self.value.as_object().into_iter().flatten();
        members.map(move |(key, value)| (key.as_str(), self.child(Step::Key(key), value)))
    }

    /// Reads this value as an index into a list of `len` `things`.
    pub fn index(&self, len: usize, things: &str) -> Result<usize> {
        let index: usize = self.parse()?;
        if index < len {
            return Ok(index);
        }
        Err(self.error(format_args!("there is no {things}[{index}]; the list has {len}")))
    }

    /// The one of `things` that this value is the index of.
    pub fn pick<'t, T>(&self, list: &'t [T], things: &str) -> Result<&'t T> {
        Ok(&list[self.index(list.len(), things)?])
    }

    /// The element of this object's list `key` that `reference` is the index of.
    pub fn follow(&self, key: &'a str, reference: &At<'_>) -> Result<Self> {
        let index = reference.index(self.items(key).len(), key)?;
        let list = self.need(key)?;
        Ok(list.child(Step::Index(index), &list.value[index]))
    }

    /// The meaning that `table` gives to this value.
    pub fn lookup<K: Display, T: Copy>(&self, table: &[(K, T)]) -> Result<T>
    where
        Value: PartialEq<K>,
    {
        let row = table.iter().find(|(key, _)| self.value == key);
        row.map(|row| row.1).ok_or_else(|| {
            let keys: Vec<_> = table.iter().map(|(key, _)| key.to_string()).collect();
            self.expected(format_args!("one of {}", keys.join(", ")))
        })
    }

    /// This object's name; empty if it has none.
    pub fn name(&self) -> &'a str {
        self.value.get("name").and_then(Value::as_str).unwrap_or_default()
    }
}

impl Display for At<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path[..self.depth].iter().enumerate().try_for_each(|(depth, step)| match step {
            Step::Key(key) if depth == 0 => write!(f, "{key:.100}"),
            Step::Key(key) => write!(f, ".{key:.100}"),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}

/// A type that one JSON value can be read as.
pub(crate) trait FromJson<'a>: Sized {
    fn from_json(at: &At<'a>) -> Result<Self>;
}

impl FromJson<'_> for usize {
    fn from_json(at: &At<'_>) -> Result<Self> {
        // Saturating lets a huge claim meet the limits, as it does where `usize` is wider.
        let number = at.value.as_u64().map(|number| number.try_into().unwrap_or(usize::MAX));
        number.ok_or_else(|| at.expected("a whole number that is not negative"))
    }
}

impl FromJson<'_> for u32 {
    fn from_json(at: &At<'_>) -> Result<Self> {
        at.parse::<usize>()?.try_into().map_err(|_| at.expected("a 32-bit number"))
    }
}

impl FromJson<'_> for f32 {
    fn from_json(at: &At<'_>) -> Result<Self> {
        let number = at.value.as_f64().map(|number| number as f32);
        number.filter(|number| number.is_finite()).ok_or_else(|| at.expected("a finite number"))
    }
}

impl FromJson<'_> for bool {
    fn from_json(at: &At<'_>) -> Result<Self> {
        at.value.as_bool().ok_or_else(|| at.expected("true or false"))
    }
}

impl<'a> FromJson<'a> for &'a str {
    fn from_json(at: &At<'a>) -> Result<Self> {
        at.value.as_str().ok_or_else(|| at.expected("text"))
    }
}

impl FromJson<'_> for Vec<f32> {
    fn from_json(at: &At<'_>) -> Result<Self> {
        match at.value {
            Value::Array(_) => at.elements().map(|number| number.parse()).collect(),
            _ => Ok(vec![at.parse()?]),
        }
    }
}

impl<const N: usize> FromJson<'_> for [f32; N] {
    fn from_json(at: &At<'_>) -> Result<Self> {
        at.parse::<Vec<f32>>()?.try_into().map_err(|_| at.expected(format_args!("{N} numbers")))
    }
}

/// The key under which `table` has `meaning`; the inverse of [`At::lookup`].
pub(crate) fn key_of<K: Copy, T: PartialEq>(table: &[(K, T)], meaning: T) -> Option<K> {
    table.iter().find(|row| row.1 == meaning).map(|row| row.0)
}
