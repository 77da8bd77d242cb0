//! Finds the JSON and the binary chunk in a file, going by its content and never by its name.

use std::ops::Range;

use crate::error::Warnings;
use crate::{Error, ErrorKind, Result};

pub(crate) const MAGIC: &[u8; 4] = b"glTF";
pub(crate) const JSON_CHUNK: &[u8; 4] = b"JSON";
pub(crate) const BIN_CHUNK: &[u8; 4] = b"BIN\0";
pub(crate) const HEADER_SIZE: usize = 12;
pub(crate) const CHUNK_HEADER_SIZE: usize = 8;

/// Files that people mistake for a model, by how they start.
const IMPOSTORS: [(&str, &str); 9] = [
    ("version https://git-lfs", "a Git LFS pointer; fetch the model with `git lfs pull`"),
    ("<!doctype", "a web page; download the raw file"),
    ("<html", "a web page; download the raw file"),
    ("<", "XML or HTML; export or download the model as glTF 2.0"),
    ("pk\x03\x04", "a ZIP archive; unpack it first"),
    ("\x1f", "compressed with gzip; unpack it first"),
    ("kaydara fbx", "FBX; name it .fbx, or export it as glTF 2.0"),
    ("blender", "a Blender file; export it as glTF 2.0"),
    ("pxr-usdc", "USD; export it as glTF 2.0"),
];

/// Where the parts of a file lie.
pub(crate) struct Parts {
    pub json: Range<usize>,
    pub bin: Option<Range<usize>>,
}

pub(crate) fn split(file: &[u8], warnings: &mut Warnings) -> Result<Parts> {
    if file.starts_with(MAGIC) {
        return split_glb(file, warnings);
    }
    let start = file.strip_prefix(b"\xef\xbb\xbf").unwrap_or(file).trim_ascii_start();
    if start.is_empty() {
        return Err(Error::invalid("the file is empty"));
    }
    let starts_with = |magic: &str| {
        start.get(..magic.len()).is_some_and(|start| start.eq_ignore_ascii_case(magic.as_bytes()))
    };
    match IMPOSTORS.iter().find(|(magic, _)| starts_with(magic)) {
        Some((_, what)) => Err(Error::invalid(format_args!("this is not glTF but {what}"))),
        None => Ok(Parts { json: 0..file.len(), bin: None }),
    }
}

fn split_glb(file: &[u8], warnings: &mut Warnings) -> Result<Parts> {
    let version = word(file, 4).ok_or_else(|| truncated(file, HEADER_SIZE))?;
    if version != 2 {
        let cause = format!("this is binary glTF {version}.0; only 2.0 can be read");
        return Err(Error::new(ErrorKind::Unsupported, cause));
    }
    let stated = word(file, 8).ok_or_else(|| truncated(file, HEADER_SIZE))?;
    let (kind, json) = chunk(file, HEADER_SIZE)?;
    if !kind.eq_ignore_ascii_case(JSON_CHUNK) {
        return Err(Error::invalid("the first chunk of the GLB is not JSON"));
    }
    let bin = find_bin(file, json.end)?;
    if bin.is_none() && stated > file.len().next_multiple_of(4) && file.len() != json.end {
        return Err(truncated(file, stated));
    }
    if stated.abs_diff(file.len()) >= CHUNK_HEADER_SIZE {
        let actual = file.len();
        warnings.add(format_args!("the GLB header says {stated} bytes, but the file has {actual}"));
    }
    Ok(Parts { json, bin })
}

/// Looks for the binary chunk from `start` on, past any chunks of other kinds.
fn find_bin(file: &[u8], mut start: usize) -> Result<Option<Range<usize>>> {
    // Writers pad a chunk without counting the padding, or do not pad at all.
    let is_bin = |start: &usize| file.get(start + 4..start + 7) == Some(&BIN_CHUNK[..3]);
    loop {
        if let Some(start) = (start..start + 4).find(is_bin) {
            return Ok(Some(chunk(file, start)?.1));
        }
        match chunk(file, start.next_multiple_of(4)) {
            Ok((_, other)) => start = other.end,
            Err(_) => return Ok(None),
        }
    }
}

/// The kind and the content of the chunk at `start`. Its last padding may be missing.
fn chunk(file: &[u8], start: usize) -> Result<(&[u8], Range<usize>)> {
    let content = start + CHUNK_HEADER_SIZE;
    let header = file.get(start + 4..content).zip(word(file, start));
    let (kind, length) = header.ok_or_else(|| truncated(file, content))?;
    let end = content.saturating_add(length);
    if end > file.len() + 3 {
        return Err(truncated(file, end));
    }
    Ok((kind, content..end.min(file.len())))
}

fn word(file: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*file.get(offset..)?.first_chunk()?) as usize)
}

fn truncated(file: &[u8], needed: usize) -> Error {
    let actual = file.len();
    Error::invalid(format_args!("the file is truncated: it has {actual} bytes of {needed} or more"))
}
