//! `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use meshoptimizer_rs::{Error, Limits, Workspace, codec};

use super::Bytes;
use crate::Result;
use crate::json::At;
use crate::limits::Budget;

type Decoder = fn(usize, usize, &[u8], &mut Workspace) -> Result<Vec<u8>, Error>;
type Filter = fn(&mut [u8], usize, usize, &mut Workspace) -> Result<(), Error>;

const MODES: [(&str, Decoder); 3] = [
    ("ATTRIBUTES", codec::decode_vertex_buffer),
    ("TRIANGLES", codec::decode_index_buffer),
    ("INDICES", codec::decode_index_sequence),
];

const FILTERS: [(&str, Filter); 5] = [
    ("NONE", |_, _, _, _| Ok(())),
    ("OCTAHEDRAL", codec::decode_filter_oct),
    ("QUATERNION", codec::decode_filter_quat),
    ("EXPONENTIAL", codec::decode_filter_exp),
    ("COLOR", codec::decode_filter_color),
];

pub(super) fn decompress(extension: &At<'_>, packed: &[u8], budget: &Budget) -> Result<Bytes> {
    let (count, stride) = (extension.required("count")?, extension.required("byteStride")?);
    let decode = extension.need("mode")?.lookup(&MODES)?;
    let filter = extension.get("filter").map(|name| name.lookup(&FILTERS)).transpose()?;
    budget.spend(count, stride).map_err(|error| error.at(extension))?;

    let mut workspace = Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
    let damaged = |error| extension.error(format_args!("the meshopt data is damaged: {error}"));
    let mut bytes = decode(count, stride, packed, &mut workspace).map_err(damaged)?;
    if let Some(filter) = filter {
        filter(&mut bytes, count, stride, &mut workspace).map_err(damaged)?;
    }
    Ok(bytes.into())
}
