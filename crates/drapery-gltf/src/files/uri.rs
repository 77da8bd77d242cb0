//! What a URI in a model may mean. Only data and relative paths ever come out.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use crate::text::decode_utf8;
use crate::{Error, Result};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// Longer than any system's paths.
const LONGEST_PATH: usize = 4096;

/// What follows `data:`, if this is a data URI.
pub(super) fn data(uri: &str) -> Option<&str> {
    let (scheme, rest) = uri.trim_start().split_at_checked(5)?;
    scheme.eq_ignore_ascii_case("data:").then_some(rest)
}

/// Decodes what follows `data:`, whether it is wrapped, unpadded, URL-safe or percent-encoded.
pub(super) fn decode_data(data: &str) -> Result<Vec<u8>> {
    let (header, payload) =
        data.split_once(',').ok_or_else(|| Error::invalid("the data URI has no comma"))?;
    if !header.to_ascii_lowercase().contains("base64") {
        return Ok(percent_decode_str(payload).collect());
    }
    BASE64.decode(payload).or_else(|_| {
        let symbols = percent_decode_str(payload).filter_map(|byte| match byte {
            b'-' => Some(b'+'),
            b'_' => Some(b'/'),
            _ => (!byte.is_ascii_whitespace()).then_some(byte),
        });
        let decoded = BASE64.decode(symbols.collect::<Vec<_>>());
        decoded.map_err(|error| Error::invalid(format_args!("the data URI is not base64: {error}")))
    })
}

/// A relative path that a URI may stand for.
#[derive(PartialEq)]
pub(super) struct Candidate {
    /// Separated by `/`, with `..` only at the start.
    pub path: String,
    /// Whether this is somewhere other than the URI says.
    pub is_guess: bool,
}

/// The paths to try, best first.
pub(super) fn candidates(uri: &str) -> Vec<Candidate> {
    if uri.len() > LONGEST_PATH {
        return Vec::new();
    }
    let spellings = spellings(uri);
    let relative = spellings.iter().filter(|path| !is_absolute(path));
    let stated = relative.map(|path| Candidate { path: normalize(path), is_guess: false });
    // A path from the author's machine, or a folder flattened by mail or upload.
    let names = spellings.iter().filter_map(|path| path.rsplit('/').next());
    let guesses = names.flat_map(|name| [name.to_owned(), format!("textures/{name}")]);
    let guesses = guesses.map(|path| Candidate { path: normalize(&path), is_guess: true });

    let mut candidates = Vec::<Candidate>::new();
    for candidate in stated.chain(guesses) {
        let path = &candidate.path;
        let is_plain = !path.is_empty() && !is_absolute(path) && !path.contains(char::is_control);
        if is_plain && candidates.iter().all(|known| known.path != *path) {
            candidates.push(candidate);
        }
    }
    candidates
}

/// The URI as the standard reads it, then as writers that know nothing of URIs meant it.
fn spellings(uri: &str) -> [String; 5] {
    let unescape = |text: &str| decode_utf8(&Vec::from_iter(percent_decode_str(text))).into();
    let bare = uri.trim().trim_matches('"');
    let bare = bare.strip_prefix("file://").or(bare.strip_prefix("file:")).unwrap_or(bare);
    let without_query = bare.split(['?', '#']).next().unwrap_or(bare);
    let spellings: [String; 5] = [
        unescape(uri),
        uri.to_owned(),
        unescape(without_query),
        unescape(&bare.replace('+', " ")),
        unescape(&unescape(bare)),
    ];
    spellings.map(|path| with_slashes(&path))
}

/// Turns backslashes into slashes, including those that JSON took for escapes, as in `maps\normal`.
fn with_slashes(path: &str) -> String {
    let escapes = [('\\', "/"), ('\x08', "/b"), ('\x0c', "/f"), ('\n', "/n"), ('\r', "/r")];
    escapes.iter().fold(path.replace('\t', "/t"), |path, &(from, to)| path.replace(from, to))
}

/// Whether this starts at a root, a drive, a host or a scheme.
pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.split('/').next().is_some_and(|first| first.contains(':'))
}

fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
