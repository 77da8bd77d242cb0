//! From the text that an editor saved to a document, with mistakes explained.

use std::borrow::Cow;

use drapery_stage::Error;
use serde::Deserialize;
use toml::de::{DeTable, DeValue};

use super::format::{Document, FORMAT};
use super::values::Whole;

/// The keys whose values are paths.
const PATH_KEYS: [&str; 6] =
    ["file", "pattern", "texture", "normal_map", "roughness_map", "environment"];

/// Evens out line ends, undoes what pasting from a web page does, and turns the backslashes of
/// paths, which TOML would take for escapes. Every line keeps its number.
pub(crate) fn mend(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let text = text.split('\n').map(unpaste).collect::<Vec<_>>().join("\n");
    let (mut mended, mut rest) = (String::new(), text.as_str());
    while let Some((before, after)) = rest.split_once('"') {
        mended.extend([before, "\""]);
        let key = before.trim_end().strip_suffix('=').map(str::trim_end);
        let is_path = key.is_some_and(|key| PATH_KEYS.iter().any(|known| key.ends_with(known)));
        let end = after.find(['"', '\n']).filter(|_| is_path).unwrap_or(0);
        mended += &turn_backslashes(&after[..end]);
        rest = &after[end..];
    }
    mended + rest
}

/// Drops a Markdown fence, and makes plain the no-break spaces outside quotes.
fn unpaste(line: &str) -> String {
    let mut quote = None;
    let plain = |letter: char| {
        match (letter, quote) {
            ('\u{a0}', None) => return ' ',
            ('"' | '\'', None) => quote = Some(letter),
            _ if Some(letter) == quote => quote = None,
            _ => {}
        }
        letter
    };
    if line.starts_with("```") { String::new() } else { line.chars().map(plain).collect() }
}

/// A doubled backslash, and one that starts the code of a character, are escapes as they stand.
fn turn_backslashes(path: &str) -> String {
    let turn = |single: &str| {
        let mut parts = single.split('\\');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |turned, part| {
            let digits = part.strip_prefix('u').and_then(|code| code.get(..4));
            let is_code = digits.is_some_and(|code| code.bytes().all(|b| b.is_ascii_hexdigit()));
            turned + if is_code { "\\" } else { "/" } + part
        })
    };
    path.split("\\\\").map(turn).collect::<Vec<_>>().join("/")
}

/// The document, or the byte at which it goes wrong and how.
pub(crate) fn parse(text: &str) -> Result<Document, (Option<usize>, Error)> {
    #[derive(Deserialize)]
    struct Header {
        format: Option<toml::Spanned<Whole>>,
    }
    let explained = |error: toml::de::Error| {
        (error.span().map(|span| span.start), Error::Invalid(explain(error.message())))
    };
    // A later format may have keys that this one lacks, so its number is looked at first.
    let Header { format } = toml::from_str(text).map_err(explained)?;
    if let Some(format) = format.filter(|format| format.get_ref().0 != FORMAT) {
        let number = format.get_ref().0;
        let cause =
            format_args!("it is in format {number}, and this Drapery reads format {FORMAT}");
        return Err((Some(format.span().start), Error::invalid(cause)));
    }
    toml::from_str(text).map_err(explained)
}

/// The values of all the keys that hold paths, as far as they can be made out.
pub(crate) fn paths(text: &str) -> Vec<String> {
    let mut waiting =
        vec![(Cow::from(""), DeValue::Table(DeTable::parse_recoverable(text).0.into_inner()))];
    let mut paths = Vec::new();
    while let Some((key, value)) = waiting.pop() {
        match value {
            DeValue::String(path) if PATH_KEYS.contains(&&*key) => {
                paths.push(path.trim().replace('\\', "/"))
            }
            DeValue::Array(items) => {
                waiting.extend(items.into_iter().map(|it| (Cow::clone(&key), it.into_inner())))
            }
            DeValue::Table(table) => waiting
                .extend(table.into_iter().map(|(key, it)| (key.into_inner(), it.into_inner()))),
            _ => {}
        }
    }
    paths
}

/// Rewords serde's messages in the terms of the file.
fn explain(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match message.split(['`', ':']).next().map(str::trim) {
        Some("unknown field") => unknown("key", quoted.next().unwrap_or_default(), quoted),
        Some("missing field") => format!("`{}` is missing", quoted.next().unwrap_or_default()),
        _ if message.contains("map, expected a sequence") => {
            "expected a list; write [[double brackets]] round the heading".to_owned()
        }
        _ => message.trim().replace('\n', "; "),
    }
}

/// Says that `wrong` is not a known `kind` of thing, and which of `known` is nearest.
pub(crate) fn unknown<'a>(
    kind: &str,
    wrong: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |name: &str| strsim::jaro_winkler(&name.to_lowercase(), &wrong.to_lowercase());
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest {
        Some(name) if likeness(name) > 0.75 => {
            format!("unknown {kind} `{wrong}`; did you mean `{name}`?")
        }
        Some(_) => {
            let more = if known.len() > 24 { ", ..." } else { "" };
            format!(
                "unknown {kind} `{wrong}`; choose from {}{more}",
                known[..known.len().min(24)].join(", ")
            )
        }
        None => format!("unknown {kind} `{wrong}`; there are none"),
    }
}
