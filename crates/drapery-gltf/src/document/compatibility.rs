//! Whether a file asks for a version or an extension that this build lacks.

use crate::error::{Warnings, quote};
use crate::json::At;
use crate::{Error, ErrorKind, Result, extensions};

pub(super) fn check(root: &At<'_>, warnings: &mut Warnings) -> Result<()> {
    check_version(root, warnings)?;
    let unsupported = |key| {
        let names = root.items(key).filter_map(|name| name.value.as_str());
        names.filter(|name| !extensions::is_readable(name))
    };
    let needed: Vec<_> = unsupported("extensionsRequired").take(10).map(describe).collect();
    if !needed.is_empty() {
        let cause = format!("the file needs {}", needed.join(", and "));
        return Err(Error::new(ErrorKind::Unsupported, cause).at("extensionsRequired"));
    }
    for name in unsupported("extensionsUsed") {
        warnings.add(format_args!("ignored {}", describe(name)));
    }
    Ok(())
}

fn describe(extension: &str) -> String {
    let name = quote(extension);
    match extensions::feature_for(extension) {
        Some(feature) => format!("the extension {name}, which takes the cargo feature `{feature}`"),
        None => format!("the extension {name}, which is not supported"),
    }
}

fn check_version(root: &At<'_>, warnings: &mut Warnings) -> Result<()> {
    let field = |key| root.get("asset")?.get(key);
    let refuse = |at: At<'_>, verb: &str| {
        let version = at.value.as_str().unwrap_or_default();
        let cause = format!("the file {verb} glTF {version:.20}; only 2.0 can be read");
        Err(Error::new(ErrorKind::Unsupported, cause).at(at))
    };
    match field("version") {
        Some(version) if parse_version(&version)?.0 != 2 => return refuse(version, "is"),
        Some(_) => {}
        None if root.get("meshes").or(root.get("nodes")).is_some() => {
            warnings.add("asset.version is missing; the file was read as glTF 2.0");
        }
        None => return Err(Error::invalid("this JSON is not glTF: it has no asset.version")),
    }
    match field("minVersion") {
        Some(least) if parse_version(&least)? > (2, 0) => refuse(least, "needs"),
        _ => Ok(()),
    }
}

fn parse_version(at: &At<'_>) -> Result<(u32, u32)> {
    let mut parts = at.parse::<&str>()?.trim().split(['.', ',']).map(str::parse);
    match (parts.next(), parts.next().unwrap_or(Ok(0))) {
        (Some(Ok(major)), Ok(minor)) => Ok((major, minor)),
        _ => Err(at.expected("a version such as \"2.0\"")),
    }
}
