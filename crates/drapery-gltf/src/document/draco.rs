//! `KHR_draco_mesh_compression`: gives each compressed primitive ordinary accessors.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use draco_core::{PointAttribute, PointIndex};
use serde_json::{Value, json};

use super::accessor::Component;
use super::{Document, push, remove, remove_extension};
use crate::extensions::DRACO;
use crate::json::At;
use crate::limits::Budget;
use crate::{Error, ErrorKind, Result};

/// About what the decoder holds for each face or point while it works.
const WORKING_BYTES: u64 = 64;

/// One decoded accessor of a primitive.
struct Stream {
    /// The attribute's name; `None` for the indices.
    semantic: Option<String>,
    /// The accessor that stood for it.
    placeholder: Option<usize>,
    accessor: Value,
    bytes: Vec<u8>,
    stride: Option<usize>,
}

pub(super) fn decompress(document: &mut Document, budget: &Budget) -> Result<()> {
    let mut decoded = Vec::new();
    for (mesh_index, mesh) in document.root().items("meshes").enumerate() {
        for (index, primitive) in mesh.items("primitives").enumerate() {
            if let Some(extension) = primitive.extension(DRACO) {
                let streams = decode(document, &primitive, &extension, budget);
                decoded.push((mesh_index, index, streams.map_err(|error| error.at(extension))?));
            }
        }
    }
    // Primitives may share a placeholder, which only the first of them can take over.
    let mut taken = vec![false; document.root().items("accessors").len()];
    for (mesh, index, streams) in decoded {
        let mut primitive = document.json["meshes"][mesh]["primitives"][index].take();
        remove_extension(&mut primitive, DRACO);
        for mut stream in streams {
            let slot = match stream.semantic.take() {
                Some(name) => &mut primitive["attributes"][name],
                None => &mut primitive["indices"],
            };
            *slot = install(document, stream, &mut taken).into();
        }
        // Draco yields a list of triangles even for a strip.
        if primitive.get("mode").is_some_and(|mode| mode == 5) {
            remove(&mut primitive, "mode");
        }
        document.json["meshes"][mesh]["primitives"][index] = primitive;
    }
    Ok(())
}

fn install(document: &mut Document, mut stream: Stream, taken: &mut [bool]) -> usize {
    let view = document.add_view(stream.bytes.into());
    if let Some(stride) = stream.stride {
        document.json["bufferViews"][view]["byteStride"] = stride.into();
    }
    stream.accessor["bufferView"] = view.into();
    match stream.placeholder.filter(|&index| !std::mem::replace(&mut taken[index], true)) {
        Some(index) => {
            document.json["accessors"][index] = stream.accessor;
            index
        }
        None => push(&mut document.json["accessors"], stream.accessor),
    }
}

fn decode(
    document: &Document,
    primitive: &At<'_>,
    extension: &At<'_>,
    budget: &Budget,
) -> Result<Vec<Stream>> {
    let mesh =
        decode_mesh(extension.need("bufferView")?.pick(&document.views, "bufferViews")?, budget)?;
    let root = document.root();
    let placeholder = |reference: Option<At<'_>>| {
        reference.map(|at| at.index(root.items("accessors").len(), "accessors")).transpose()
    };
    let mut streams = Vec::new();
    if mesh.num_faces() > 0 {
        budget.spend(mesh.num_faces(), WORKING_BYTES as usize)?;
        streams
            .push(Stream { placeholder: placeholder(primitive.get("indices"))?, ..indices(&mesh) });
    }
    for (name, id) in extension.need("attributes")?.members() {
        let attribute = mesh.attribute_by_unique_id(id.parse()?);
        let attribute =
            attribute.ok_or_else(|| id.error("the Draco data has no such attribute"))?;
        let placeholder = placeholder(primitive.need("attributes")?.get(name))?;
        let mut stream = vertices(attribute, mesh.num_points(), budget)?;
        let stated = placeholder.map(|index| &document.json["accessors"][index]);
        let is_float = stream.accessor["componentType"] == Component::F32.code();
        if !is_float && stated.map_or(attribute.normalized(), |stated| stated["normalized"] == true)
        {
            stream.accessor["normalized"] = true.into();
        }
        streams.push(Stream { semantic: Some(name.to_owned()), placeholder, ..stream });
    }
    Ok(streams)
}

fn decode_mesh(packed: &[u8], budget: &Budget) -> Result<Mesh> {
    let room = budget.remaining();
    let limits = DecodeLimits::default()
        .with_max_points(room / WORKING_BYTES)
        .with_max_faces(room / WORKING_BYTES)
        .with_max_decoded_bytes(room);
    let mut mesh = Mesh::new();
    match MeshDecoder::new().decode(&mut DecoderBuffer::new(packed).with_limits(limits), &mut mesh)
    {
        Ok(()) => Ok(mesh),
        Err(error) if error.kind() == draco_core::ErrorKind::LimitExceeded => Err(Error::new(
            ErrorKind::Limit,
            format_args!("the Draco data would exceed the limit (expansion): {error}"),
        )),
        Err(error) => Err(Error::invalid(format_args!("the Draco data is damaged: {error}"))),
    }
}

fn indices(mesh: &Mesh) -> Stream {
    let corners = mesh.faces().iter().flatten().map(|point| point.0).collect::<Vec<_>>();
    let (component, bytes) = super::accessor::pack_indices(&corners);
    let accessor =
        json!({"componentType": component.code(), "count": corners.len(), "type": "SCALAR"});
    Stream { semantic: None, placeholder: None, accessor, bytes, stride: None }
}

fn vertices(attribute: &PointAttribute, count: usize, budget: &Budget) -> Result<Stream> {
    let component = match attribute.data_type() {
        DataType::Int8 => Component::I8,
        DataType::Uint8 => Component::U8,
        DataType::Int16 => Component::I16,
        DataType::Uint16 => Component::U16,
        DataType::Int32 | DataType::Uint32 => Component::U32,
        DataType::Float32 => Component::F32,
        other => return Err(Error::invalid(format_args!("glTF has no Draco type {other:?}"))),
    };
    let width = usize::from(attribute.num_components());
    let shape = super::accessor::vector_type(width)
        .ok_or_else(|| Error::invalid(format_args!("a Draco attribute has {width} components")))?;
    let size = width * component.size();
    let stride = size.next_multiple_of(4);
    budget.spend(count, stride)?;

    let mut bytes = vec![0; count * stride];
    let source_stride = usize::try_from(attribute.byte_stride()).unwrap_or(size);
    for (point, element) in (0..).zip(bytes.chunks_exact_mut(stride)) {
        let value = attribute.mapped_index(PointIndex(point)).0 as usize;
        let source = attribute.buffer().data().get(value.saturating_mul(source_stride)..);
        let source = source.and_then(|rest| rest.get(..size));
        element[..size]
            .copy_from_slice(source.ok_or_else(|| Error::invalid("a value is missing"))?);
    }
    let accessor = json!({"componentType": component.code(), "count": count, "type": shape});
    Ok(Stream { semantic: None, placeholder: None, accessor, bytes, stride: Some(stride) })
}
