//! Parses JSON as scripts, `printf` and hands really write it.
//!
//! One pass over the tokens respells the text as strict JSON, keeping its lines, and measures it
//! against the limits. `serde_json` does the rest.

use std::fmt::Write;

use serde_json::Value;

use crate::error::Warnings;
use crate::limits::Budget;
use crate::{Decoded, Error, Result, decode_text, limits};

/// The deepest that `serde_json` goes.
const DEEPEST: u8 = 127;

pub(super) fn parse(bytes: &[u8], budget: &Budget, warnings: &mut Warnings) -> Result<Value> {
    let Decoded { text, is_guess } = decode_text(bytes);
    if is_guess {
        warnings.add("the text is not UTF-8; it was read as Windows-1252");
    }
    let strict = respell(&text);
    if !strict.text.trim_start().starts_with('{') {
        return Err(Error::invalid("this is not glTF: it is neither a GLB nor a JSON object"));
    }
    let nesting = budget.limits.nesting.min(DEEPEST);
    limits::check(strict.deepest, "levels of JSON", nesting.into(), "nesting")?;
    budget.spend(strict.values, size_of::<(String, Value)>())?;
    serde_json::from_str(&strict.text).map_err(|error| match error.is_eof() {
        true => Error::invalid(format_args!("the JSON is truncated: {error}")),
        false => Error::invalid(format_args!("the JSON is malformed: {error}")),
    })
}

#[derive(Default)]
struct Strict {
    text: String,
    deepest: u64,
    values: usize,
}

fn respell(mut rest: &str) -> Strict {
    let mut out = Strict { text: String::with_capacity(rest.len()), ..Strict::default() };
    let mut depth = 0_u64;
    let mut last_comma = None;
    while let Some(first) = rest.chars().next() {
        if let Some(length) = blank_length(rest, first) {
            out.text.extend(rest[..length].chars().map(|c| if c == '\n' { c } else { ' ' }));
            rest = &rest[length..];
            continue;
        }
        if let (Some(comma), ']' | '}') = (last_comma.take(), first) {
            out.text.replace_range(comma..=comma, " ");
        }
        match first {
            '[' | '{' => depth += 1,
            ']' | '}' => depth = depth.saturating_sub(1),
            ',' => last_comma = Some(out.text.len()),
            _ => {}
        }
        out.deepest = out.deepest.max(depth);
        out.values += usize::from(matches!(first, '[' | '{' | ','));
        rest = match first {
            '"' => copy_string(&rest[1..], &mut out.text),
            _ if is_in_word(first) => copy_word(rest, &mut out.text),
            _ => {
                out.text.push(first);
                &rest[first.len_utf8()..]
            }
        };
    }
    out
}

/// The length of the space, padding or comment that `text` starts with.
fn blank_length(text: &str, first: char) -> Option<usize> {
    match first {
        '\0' | '\x1a' | '\u{200b}' | '\u{feff}' => Some(first.len_utf8()),
        '/' if text.starts_with("//") => Some(text.find(['\n', '\r']).unwrap_or(text.len())),
        '/' if text.starts_with("/*") => Some(text[2..].find("*/").map_or(text.len(), |n| n + 4)),
        _ => first.is_whitespace().then(|| first.len_utf8()),
    }
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || "+-.#()".contains(character)
}

/// Copies a number or a literal. NaN and the infinities become strings, to be judged where used.
fn copy_word<'a>(text: &'a str, out: &mut String) -> &'a str {
    let (word, rest) = text.split_at(text.find(|c| !is_in_word(c)).unwrap_or(text.len()));
    if word.parse::<serde_json::Number>().is_ok() {
        out.push_str(word);
        return rest;
    }
    let lower = word.to_ascii_lowercase();
    match (lower.as_str(), lower.parse::<f64>()) {
        (literal @ ("true" | "false" | "null"), _) => out.push_str(literal),
        ("none" | "undefined", _) => out.push_str("null"),
        (_, Ok(number)) if number.is_finite() => out.push_str(&format!("{number:?}")),
        (_, Ok(number)) => out.push_str(&format!("\"{number}\"")),
        // Microsoft's C library prints 1.#INF, -1.#IND and -nan(ind).
        (msvc, _) if msvc.starts_with("1.#inf") => out.push_str("\"inf\""),
        (msvc, _) if msvc.contains("1.#") || msvc.contains("nan(") => out.push_str("\"NaN\""),
        _ => out.push_str(word),
    }
    rest
}

/// Copies a string from after its opening quote, escaping whatever its writer forgot to.
fn copy_string<'a>(mut rest: &'a str, out: &mut String) -> &'a str {
    out.push('"');
    while let Some(stop) = rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | ..b' ')) {
        out.push_str(&rest[..stop]);
        rest = &rest[stop..];
        let length = match rest.as_bytes()[0] {
            b'"' => {
                out.push('"');
                return &rest[1..];
            }
            b'\\' => copy_escape(rest, out),
            control => {
                write!(out, "\\u{control:04x}").expect("a string takes any text");
                1
            }
        };
        rest = &rest[length..];
    }
    ""
}

/// Copies the escape that `text` starts with, and returns how much of `text` that took.
fn copy_escape(text: &str, out: &mut String) -> usize {
    let unit = |start: usize| {
        let digits = text.get(start..start + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
    };
    let (spelling, length) = match (text.as_bytes().get(1), unit(0)) {
        (Some(b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't'), _) => (&text[..2], 2),
        (_, Some(0xd800..0xdc00)) if matches!(unit(6), Some(0xdc00..0xe000)) => (&text[..12], 12),
        (_, Some(0xd800..0xe000)) => ("\u{fffd}", 6),
        (_, Some(_)) => (&text[..6], 6),
        _ => ("\\\\", 1),
    };
    out.push_str(spelling);
    length
}
