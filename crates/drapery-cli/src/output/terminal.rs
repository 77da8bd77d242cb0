//! Text for people. Names and paths come from strangers' files, so none is printed raw.

use std::fmt::Display;
use std::io::{self, Write};

/// `text` on one line, with whatever could steer a terminal or reorder the line spelled out.
pub fn safe(text: impl Display) -> String {
    let mut safe = String::new();
    for character in text.to_string().chars() {
        match is_unsafe(character) {
            true => safe.extend(character.escape_default()),
            false => safe.push(character),
        }
    }
    safe
}

/// Compact `json` with the same characters escaped, which leaves its meaning as it was.
pub fn safe_json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        match is_unsafe(character) {
            true => safe += &format!("\\u{:04x}", u32::from(character)),
            false => safe.push(character),
        }
    }
    safe
}

fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Prints a warning to standard error.
pub fn warn(message: impl Display) {
    report("warning", message);
}

/// Prints a remark to standard error.
pub fn note(message: impl Display) {
    report("note", message);
}

/// Prints an error to standard error.
pub fn error(message: impl Display) {
    report("error", message);
}

/// Prints a line to standard error.
pub fn report(label: &str, message: impl Display) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{label}: {}", safe(message));
}

/// A count with its noun, such as `1,204 triangles` or `1 mesh`.
pub fn count(number: usize, one: &str, many: &str) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    format!("{} {}", groups.collect::<Vec<_>>().join(","), if number == 1 { one } else { many })
}

/// Numbers to four significant digits of the largest, joined by `separator`.
pub fn numbers(values: &[f32], separator: &str) -> String {
    let largest = values.iter().fold(0.0_f32, |largest, value| largest.max(value.abs()));
    let decimals = (3.0 - largest.log10().floor()).clamp(0.0, 12.0) as usize;
    let spell = |value: &f32| {
        let fixed = format!("{value:.decimals$}");
        let short = match decimals {
            0 => &fixed,
            _ => fixed.trim_end_matches('0').trim_end_matches('.'),
        };
        if short == "-0" { "0".to_owned() } else { short.to_owned() }
    };
    values.iter().map(spell).collect::<Vec<_>>().join(separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_reordering_marks_are_spelled_out() {
        assert_eq!(safe("a\x1b[2J\n\u{202e}é❤\\"), "a\\u{1b}[2J\\n\\u{202e}é❤\\");
        assert_eq!(safe_json("\"\u{9b}é\""), "\"\\u009bé\"");
    }

    #[test]
    fn numbers_are_short() {
        assert_eq!(count(1_204_000, "mesh", "meshes"), "1,204,000 meshes");
        assert_eq!(count(1, "mesh", "meshes"), "1 mesh");
        assert_eq!(numbers(&[-1e-9, 0.123456, 0.5], ", "), "0, 0.1235, 0.5");
        assert_eq!(numbers(&[12000.0, 0.0], " × "), "12000 × 0");
    }
}
