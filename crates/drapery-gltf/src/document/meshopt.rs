//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use meshoptimizer_rs::codec::{self, Filter, Mode};
use meshoptimizer_rs::{Limits, Workspace};

use super::Bytes;
use crate::Result;
use crate::json::At;
use crate::limits::Budget;

const MODES: [(&str, Mode); 3] =
    [("ATTRIBUTES", Mode::Attributes), ("TRIANGLES", Mode::Triangles), ("INDICES", Mode::Indices)];

/// The decoder has the colour filter as a step of its own.
const FILTERS: [(&str, Filter); 5] = [
    ("NONE", Filter::None),
    ("OCTAHEDRAL", Filter::Octahedral),
    ("QUATERNION", Filter::Quaternion),
    ("EXPONENTIAL", Filter::Exponential),
    ("COLOR", Filter::None),
];

pub(super) fn decompress(extension: &At<'_>, packed: &[u8], budget: &Budget) -> Result<Bytes> {
    let (count, stride) = (extension.required("count")?, extension.required("byteStride")?);
    let mode = extension.need("mode")?.lookup(&MODES)?;
    let filter = extension.get("filter").map_or(Ok(Filter::None), |name| name.lookup(&FILTERS))?;
    budget.spend(count, stride).map_err(|error| error.at(extension))?;

    let mut workspace = Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
    let damaged = |error| extension.error(format_args!("the meshopt data is damaged: {error}"));
    let mut bytes = codec::decode_buffer_view(mode, filter, count, stride, packed, &mut workspace)
        .map_err(damaged)?;
    if extension.value["filter"] == "COLOR" {
        codec::decode_filter_color(&mut bytes, count, stride, &mut workspace).map_err(damaged)?;
    }
    Ok(bytes.into())
}
