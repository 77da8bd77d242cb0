//! Typed arrays: every component type, stride, padding and sparse form.

use std::borrow::Cow;

use super::Document;
use crate::Result;
use crate::json::{At, FromJson};
use crate::limits::Budget;

/// The type of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    /// Not in the standard, but written for indices all the same.
    I32 = 5124,
    U32 = 5125,
    F32 = 5126,
}

impl Component {
    pub fn code(self) -> u32 {
        self as u32
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }

    /// The stored value that stands for 1 when normalized; `None` for floats.
    fn unit(self) -> Option<f64> {
        Some(match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::I32 => i32::MAX.into(),
            Self::U32 => u32::MAX.into(),
            Self::F32 => return None,
        })
    }

    /// Converts packed numbers by way of `f64`, which holds each of them exactly.
    pub fn decode<T>(self, bytes: &[u8], convert: impl Fn(f64) -> T) -> Vec<T> {
        macro_rules! decode {
            ($type:ty) => {{
                let numbers = bytes.as_chunks().0.iter().map(|&n| <$type>::from_le_bytes(n));
                numbers.map(|number| convert(number.into())).collect()
            }};
        }
        match self {
            Self::I8 => decode!(i8),
            Self::U8 => decode!(u8),
            Self::I16 => decode!(i16),
            Self::U16 => decode!(u16),
            Self::I32 => decode!(i32),
            Self::U32 => decode!(u32),
            Self::F32 => decode!(f32),
        }
    }
}

impl FromJson<'_> for Component {
    fn from_json(at: &At<'_>) -> Result<Self> {
        let all = [Self::I8, Self::U8, Self::I16, Self::U16, Self::I32, Self::U32, Self::F32];
        let known = all.into_iter().find(|component| *at.value == component.code());
        known.ok_or_else(|| at.expected("a component type, 5120 to 5126"))
    }
}

/// Each type's name, rows and columns.
const TYPES: [(&str, usize, usize); 7] = [
    ("SCALAR", 1, 1),
    ("VEC2", 2, 1),
    ("VEC3", 3, 1),
    ("VEC4", 4, 1),
    ("MAT2", 2, 2),
    ("MAT3", 3, 3),
    ("MAT4", 4, 4),
];

/// The name of the first type that has `width` numbers.
pub(crate) fn vector_type(width: usize) -> Option<&'static str> {
    TYPES.iter().find(|(_, rows, columns)| rows * columns == width).map(|(name, ..)| *name)
}

/// Indices in the narrowest type that every renderer takes.
pub(crate) fn pack_indices(indices: &[u32]) -> (Component, Vec<u8>) {
    // The greatest value of a type restarts a strip, so it may not be an index.
    if indices.iter().all(|&index| index < u16::MAX.into()) {
        (Component::U16, indices.iter().flat_map(|&index| (index as u16).to_le_bytes()).collect())
    } else {
        (Component::U32, indices.iter().flat_map(|index| index.to_le_bytes()).collect())
    }
}

/// An accessor whose description has been checked.
pub(crate) struct Accessor<'a> {
    document: &'a Document,
    pub at: At<'a>,
    pub component: Component,
    pub count: usize,
    rows: usize,
    columns: usize,
    /// The elements to read, each below `count`; `None` for all.
    selection: Option<&'a [u32]>,
}

impl<'a> Accessor<'a> {
    /// The accessor that `reference` is the index of.
    pub fn find(document: &'a Document, reference: &At<'_>) -> Result<Self> {
        Self::new(document, document.root().follow("accessors", reference)?)
    }

    pub fn new(document: &'a Document, at: At<'a>) -> Result<Self> {
        let name = at.need("type")?;
        let shape = TYPES.iter().find(|(known, ..)| name.value == known);
        let &(_, rows, columns) = shape.ok_or_else(|| name.expected("SCALAR, VECn or MATn"))?;
        let (component, count) = (at.required("componentType")?, at.required("count")?);
        Ok(Self { document, at, component, count, rows, columns, selection: None })
    }

    /// Fails unless an element has `width` numbers.
    pub fn of_width(self, width: usize) -> Result<Self> {
        match self.width() == width {
            true => Ok(self),
            false => Err(self.at.need("type")?.expected(vector_type(width).unwrap_or_default())),
        }
    }

    pub fn select(self, selection: Option<&'a [u32]>) -> Self {
        Self { selection, ..self }
    }

    /// Passes this accessor's `numbers` on, if all are finite.
    pub fn finite(&self, numbers: Vec<f32>) -> Result<Vec<f32>> {
        let Some(index) = numbers.iter().position(|number| !number.is_finite()) else {
            return Ok(numbers);
        };
        let (number, element) = (numbers[index], index / self.width());
        Err(self.at.error(format_args!("element {element} holds {number}, which is not finite")))
    }

    /// The numbers in one element.
    pub fn width(&self) -> usize {
        self.rows * self.columns
    }

    /// Bytes from one column to the next: those of a matrix start on multiples of four.
    fn column_size(&self) -> usize {
        let size = self.rows * self.component.size();
        if self.columns > 1 { size.next_multiple_of(4) } else { size }
    }

    pub fn element_size(&self) -> usize {
        self.column_size() * self.columns
    }

    /// All numbers, normalized if the accessor says so.
    pub fn floats(&self, budget: &Budget) -> Result<Vec<f32>> {
        self.scaled(
            self.at.or("normalized", false)?.then(|| self.component.unit()).flatten(),
            budget,
        )
    }

    /// The same, for data that is never whole numbers, whether or not the file remembers to say so.
    pub fn fractions(&self, budget: &Budget) -> Result<Vec<f32>> {
        self.scaled(self.component.unit(), budget)
    }

    fn scaled(&self, unit: Option<f64>, budget: &Budget) -> Result<Vec<f32>> {
        match unit {
            Some(unit) => self.numbers(budget, |number| (number / unit).max(-1.0) as f32),
            None => self.numbers(budget, |number| number as f32),
        }
    }

    /// All numbers as indices. One that is no index becomes `u32::MAX`, which is never in range.
    pub fn integers(&self, budget: &Budget) -> Result<Vec<u32>> {
        self.numbers(budget, |n| if f64::from(n as u32) == n { n as u32 } else { u32::MAX })
    }

    /// All numbers as they are stored, through `convert`.
    pub fn numbers<T>(&self, budget: &Budget, convert: impl Fn(f64) -> T) -> Result<Vec<T>> {
        let mut bytes = self.selected(budget)?;
        let used = self.rows * self.component.size();
        if used != self.column_size() {
            bytes = gather(&bytes, self.column_size(), used).into();
        }
        let count = bytes.len() / self.component.size();
        budget.spend(count, size_of::<T>()).map_err(|error| error.at(self.at))?;
        Ok(self.component.decode(&bytes, convert))
    }

    fn selected(&self, budget: &Budget) -> Result<Cow<'a, [u8]>> {
        let Some(selection) = self.selection else { return self.dense(budget) };
        let size = self.element_size();
        let (bytes, stride) = match self.is_plain() {
            true => self.run(&self.at, self.count, size).map(|run| (run.0.into(), run.1))?,
            false => (self.dense(budget)?, size),
        };
        let elements =
            selection.iter().flat_map(|&index| &bytes[index as usize * stride..][..size]);
        Ok(elements.copied().collect())
    }

    /// Whether every element is stored, and none is sparse.
    pub fn is_plain(&self) -> bool {
        self.at.get("bufferView").is_some() && self.at.get("sparse").is_none()
    }

    /// The elements side by side, with any sparse ones put in.
    pub fn dense(&self, budget: &Budget) -> Result<Cow<'a, [u8]>> {
        let size = self.element_size();
        let stored = self.at.get("bufferView").map(|_| self.run(&self.at, self.count, size));
        let stored = stored.transpose()?;
        let sparse = self.at.get("sparse").filter(|sparse| sparse.value["count"] != 0);
        if let (Some((bytes, stride)), None) = (stored, sparse)
            && stride == size
        {
            return Ok(Cow::Borrowed(bytes));
        }
        budget.spend(self.count, size).map_err(|error| error.at(self.at))?;
        let mut bytes = match stored {
            Some((bytes, stride)) => gather(bytes, stride, size),
            None => vec![0; self.count * size],
        };
        if let Some(sparse) = sparse {
            self.substitute(&sparse, &mut bytes, budget)?;
        }
        Ok(Cow::Owned(bytes))
    }

    fn substitute(&self, sparse: &At<'_>, bytes: &mut [u8], budget: &Budget) -> Result<()> {
        let (count, size) = (sparse.required("count")?, self.element_size());
        let indices = sparse.need("indices")?;
        let component: Component = indices.required("componentType")?;
        let (packed, stride) = self.run(&indices, count, component.size())?;
        let (values, value_stride) = self.run(&sparse.need("values")?, count, size)?;
        budget.spend(count, size_of::<usize>()).map_err(|error| error.at(sparse))?;
        let targets = component.decode(&gather(packed, stride, component.size()), |n| n as usize);
        for (target, value) in targets.into_iter().zip(values.chunks(value_stride)) {
            if target >= self.count {
                let count = self.count;
                return Err(indices.error(format_args!("index {target} is not below {count}")));
            }
            bytes[target * size..][..size].copy_from_slice(&value[..size]);
        }
        Ok(())
    }

    /// The bytes of `count` elements in the view that `user` names, and the stride between them.
    fn run(&self, user: &At<'_>, count: usize, size: usize) -> Result<(&'a [u8], usize)> {
        let reference = user.need("bufferView")?;
        let bytes = reference.pick(&self.document.views, "bufferViews")?;
        let view = self.document.root().follow("bufferViews", &reference)?;
        let (start, stride) = (user.or("byteOffset", 0_usize)?, view.or("byteStride", size)?);
        if stride < size {
            let cause = format!("its {size}-byte elements overlap, as {view} has stride {stride}");
            return Err(user.error(cause));
        }
        let last = count.checked_sub(1).map(|last| last.saturating_mul(stride));
        let end = start.saturating_add(last.map_or(0, |last| last.saturating_add(size)));
        let run = bytes.get(start..end).ok_or_else(|| {
            let has = bytes.len();
            user.error(format_args!("its {count} elements end at byte {end}, but {view} has {has}"))
        })?;
        Ok((run, stride))
    }
}

/// The first `size` bytes of every `stride`.
fn gather(bytes: &[u8], stride: usize, size: usize) -> Vec<u8> {
    let mut packed = Vec::with_capacity(bytes.len().div_ceil(stride) * size);
    bytes.chunks(stride).for_each(|element| packed.extend_from_slice(&element[..size]));
    packed
}
