//! `EXT_meshopt_compression`, with each array first rounded to as many bits as its use needs.
//!
//! Positions stay floats and only lose low bits, so no node needs a transform to undo it.

use std::collections::BTreeMap;

use meshoptimizer_rs::codec::{self, ExpMode, IndexEncoding, VertexEncoding};
use meshoptimizer_rs::{Limits, Workspace};
use serde_json::{Value, json};

use super::builder::{Builder, Usage, entry};
use super::references::visit;
use crate::document::accessor::Component;
use crate::document::{push, remove};
use crate::extensions::{MESHOPT, QUANTIZATION};
use crate::limits::Budget;
use crate::{Error, Result};

/// The older of the two extensions, which more players read.
const EXTENSION: &str = MESHOPT[1];

/// What an accessor holds. Where one has several uses, the last here counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// Offsets or weights of morph targets, and colours.
    Coarse,
    Fine,
    Direction,
    Rotation,
    SkinWeights,
    Exact,
    Indices,
}

/// An accessor's new bytes.
struct Packed {
    /// As a reader will have them.
    decoded: Vec<u8>,
    /// As they are before the filter is undone, and the filter's name.
    filtered: Option<(Vec<u8>, &'static str)>,
    stride: usize,
    /// `Some` if the numbers have become normalised integers.
    component: Option<Component>,
}

type Outcome<T> = std::result::Result<T, meshoptimizer_rs::Error>;

impl Builder {
    /// Moves each accessor of the meshes and animations to a compressed view of its own.
    pub(super) fn compress(&mut self) -> Result<()> {
        let budget = Budget::default();
        budget.receive(self.document.views.iter().map(|view| view.len()).sum())?;
        let mut workspace = Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
        let failed = |cause| Error::invalid(format_args!("it cannot be compressed: {cause}"));
        for (index, (role, usage)) in roles(&mut self.document.json) {
            // What cannot be read, or is sparse and so small already, stays as it came.
            let Some(accessor) =
                self.accessor_at(index).ok().filter(|it| it.is_plain() && it.count > 0)
            else {
                continue;
            };
            let (count, width, size) = (accessor.count, accessor.width(), accessor.element_size());
            let packed = match role {
                _ if accessor.component == Component::F32 && role < Role::Exact => {
                    quantize(role, &accessor.floats(&budget)?, width, &mut workspace)
                        .map_err(failed)?
                }
                Role::Indices if accessor.component == Component::U8 => continue,
                _ if role != Role::Indices
                    && usage != Usage::Vertices
                    && !size.is_multiple_of(4) =>
                {
                    continue;
                }
                _ => {
                    let stride =
                        if role == Role::Indices { size } else { size.next_multiple_of(4) };
                    let padded = |element: &[u8]| [element, &[0; 3][..stride - size]].concat();
                    let decoded = accessor.dense(&budget)?.chunks(size).flat_map(padded).collect();
                    Packed { decoded, filtered: None, stride, component: None }
                }
            };
            let Packed { decoded, filtered, stride, component } = packed;
            let (mode, encoded) = match role {
                Role::Indices => (
                    "INDICES",
                    codec::encode_index_sequence(
                        &accessor.integers(&budget)?,
                        IndexEncoding::DEFAULT,
                        &mut workspace,
                    ),
                ),
                _ => {
                    let bytes = filtered.as_ref().map_or(&decoded, |it| &it.0);
                    let encoding = VertexEncoding::new(0, 2).map_err(failed)?;
                    (
                        "ATTRIBUTES",
                        codec::encode_vertex_buffer(bytes, count, stride, encoding, &mut workspace),
                    )
                }
            };

            let (length, view) = (decoded.len(), self.view(decoded, usage));
            let json = &mut self.document.json;
            if usage == Usage::Vertices {
                json["bufferViews"][view]["byteStride"] = stride.into();
            }
            let accessor = &mut json["accessors"][index];
            remove(accessor, "byteOffset");
            accessor["bufferView"] = view.into();
            if let Some(component) = component {
                (accessor["componentType"], accessor["normalized"]) =
                    (component.code().into(), true.into());
                ["min", "max"].into_iter().for_each(|key| _ = remove(accessor, key));
            }
            if accessor.get("min").is_some() {
                self.measure(index, &budget)?;
            }
            let filter = filtered.map_or("NONE", |it| it.1);
            let json = &mut self.document.json;
            json["bufferViews"][view]["byteLength"] = length.into();
            *entry(&mut json["bufferViews"][view], &format!("extensions/{EXTENSION}")) =
                json!({"byteStride": stride, "count": count, "mode": mode, "filter": filter});
            self.document.views[view] = encoded.map_err(failed)?.into();
            for name in
                [EXTENSION].into_iter().chain((filter == "OCTAHEDRAL").then_some(QUANTIZATION))
            {
                push(&mut json["extensionsRequired"], name.into());
            }
        }
        Ok(())
    }
}

fn roles(json: &mut Value) -> BTreeMap<usize, (Role, Usage)> {
    let mut roles = BTreeMap::<usize, (Role, Usage)>::new();
    let mut note = |accessor: &Value, role: Role, usage: Usage| {
        let Some(index) = accessor.as_u64() else { return };
        let known = roles.entry(index as usize).or_insert((role, usage));
        if known.0 != role && known.0.max(role) > Role::Fine {
            known.0 = known.0.max(role).max(Role::Exact);
        }
        known.0 = known.0.max(role);
    };
    visit(json, "meshes/*/primitives/*", &mut |primitive| {
        note(&primitive["indices"], Role::Indices, Usage::Indices);
        for (name, accessor) in primitive["attributes"].as_object().into_iter().flatten() {
            let role = match name.split('_').next() {
                Some("POSITION" | "TEXCOORD") => Role::Fine,
                Some("NORMAL" | "TANGENT") => Role::Direction,
                Some("COLOR") => Role::Coarse,
                // Several sets would have to be rounded together.
                Some("WEIGHTS") if primitive["attributes"].get("WEIGHTS_1").is_none() => {
                    Role::SkinWeights
                }
                _ => Role::Exact,
            };
            note(accessor, role, Usage::Vertices);
        }
        let targets =
            primitive["targets"].as_array().into_iter().flatten().filter_map(Value::as_object);
        targets
            .flat_map(|target| target.values())
            .for_each(|it| note(it, Role::Coarse, Usage::Vertices));
    });
    visit(json, "animations/*", &mut |animation| {
        for channel in animation["channels"].as_array().into_iter().flatten() {
            let sampler =
                &animation["samplers"][channel["sampler"].as_u64().unwrap_or(u64::MAX) as usize];
            let role = match channel["target"]["path"].as_str() {
                Some("rotation") if sampler["interpolation"] != "CUBICSPLINE" => Role::Rotation,
                Some("translation" | "scale" | "weights") => Role::Fine,
                _ => Role::Exact,
            };
            note(&sampler["input"], Role::Exact, Usage::Other);
            note(&sampler["output"], role, Usage::Other);
        }
    });
    roles
}

fn quantize(
    role: Role,
    numbers: &[f32],
    width: usize,
    workspace: &mut Workspace,
) -> Outcome<Packed> {
    type Decoder = fn(&mut [u8], usize, usize, &mut Workspace) -> Outcome<()>;
    let count = numbers.len() / width;
    let fours = || {
        Vec::from_iter(numbers.chunks(width).flat_map(|it| it.iter().copied().chain([0.0]).take(4)))
    };
    let (stride, filtered, filter, decode, component): (_, _, _, Decoder, _) = match (role, width) {
        (Role::SkinWeights, 4) => {
            let decoded =
                numbers.chunks(4).flat_map(skin_weights).flat_map(u16::to_le_bytes).collect();
            return Ok(Packed {
                decoded,
                filtered: None,
                stride: 8,
                component: Some(Component::U16),
            });
        }
        (Role::Direction, 3 | 4) => (
            4,
            codec::encode_filter_oct(count, 4, 8, &fours(), workspace)?,
            "OCTAHEDRAL",
            codec::decode_filter_oct,
            Some(Component::I8),
        ),
        (Role::Rotation, 4) => (
            8,
            codec::encode_filter_quat(count, 8, 16, numbers, workspace)?,
            "QUATERNION",
            codec::decode_filter_quat,
            Some(Component::I16),
        ),
        _ => {
            let bits = if role == Role::Coarse { 12 } else { 16 + offset_bits(numbers, width) };
            let bytes = codec::encode_filter_exp(
                count,
                4 * width,
                bits.min(24),
                numbers,
                ExpMode::SharedComponent,
                workspace,
            )?;
            (4 * width, bytes, "EXPONENTIAL", codec::decode_filter_exp, None)
        }
    };
    let mut decoded = filtered.clone();
    decode(&mut decoded, count, stride, workspace)?;
    Ok(Packed { decoded, filtered: Some((filtered, filter)), stride, component })
}

/// The bits that go on being far from zero, and say nothing of the shape.
fn offset_bits(numbers: &[f32], width: usize) -> u32 {
    let lane = |lane: usize| numbers.iter().copied().skip(lane).step_by(width);
    let span = (0..width)
        .map(|k| lane(k).fold(f32::MIN, f32::max) - lane(k).fold(f32::MAX, f32::min))
        .fold(0.0, f32::max);
    let reach = numbers.iter().fold(0.0, |reach, number| number.abs().max(reach));
    (reach / span).log2().clamp(0.0, 8.0) as u32
}

/// Rounded to 10 bits, and with the heaviest taking up what keeps their sum at one.
fn skin_weights(weights: &[f32]) -> [u16; 4] {
    let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    let mut rounded: [u16; 4] =
        std::array::from_fn(|k| ((weights[k] / total * 1023.0).round() as u16).min(1023) << 6);
    let heaviest = (0..4).max_by_key(|&k| rounded[k]).unwrap_or(0);
    rounded[heaviest] = 0;
    rounded[heaviest] = rounded.iter().fold(u16::MAX, |left, &weight| left.saturating_sub(weight));
    rounded
}
