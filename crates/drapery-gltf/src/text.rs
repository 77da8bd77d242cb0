//! Bytes to text, for every file that Drapery reads.

use std::borrow::Cow;

use yore::code_pages::CP1252;

/// Text as read by [`decode_text`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decoded<'a> {
    /// The text, with any byte order mark still at its start.
    pub text: Cow<'a, str>,
    /// Whether some bytes were not Unicode, and were taken for Windows-1252.
    pub is_guess: bool,
}

/// Reads UTF-8, UTF-16 or UTF-32, with or without a byte order mark.
pub fn decode_text(bytes: &[u8]) -> Decoded<'_> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit)))
    };
    let utf32 = |unit: fn([u8; 4]) -> u32| {
        let characters = bytes.as_chunks().0.iter().map(|&bytes| char::from_u32(unit(bytes)));
        characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    // No library tells all of these apart, and models in each have always opened. With no mark,
    // the zeros beside the first character do (RFC 4627, section 3).
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..=0x7f, 0, 0, 0, ..] => utf32(u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0x7f, ..] => utf32(u32::from_be_bytes),
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(u16::from_be_bytes),
        _ => {
            let text = decode_utf8(bytes);
            return Decoded { is_guess: matches!(text, Cow::Owned(_)), text };
        }
    };
    Decoded { text: text.into(), is_guess: false }
}

/// Reads any stray bytes as Windows-1252. Borrows if there were none.
pub(crate) fn decode_utf8(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let parts =
            bytes.utf8_chunks().flat_map(|it| [it.valid().into(), CP1252.decode(it.invalid())]);
        Cow::Owned(parts.collect())
    })
}
