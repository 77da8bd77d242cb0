//! Fetches what a URI names, however it is spelled, and only from where a model may read.

#[cfg(not(target_family = "wasm"))]
pub(crate) mod folder;
mod resolver;
mod uri;

use std::collections::HashMap;
use std::fmt::Display;
use std::io;

pub use resolver::{Reach, Resolver};

use crate::document::Bytes;
use crate::error::{Warnings, quote};
use crate::json::At;
use crate::limits::Budget;
use crate::{Error, ErrorKind, Result};

/// The names in one folder, by their [`fold`]ed form.
type Listing = HashMap<String, Vec<String>>;

/// The files round one model. Each is read once.
pub(crate) struct Files<'a> {
    resolver: &'a mut dyn Resolver,
    reach: Reach,
    budget: &'a Budget,
    read: HashMap<String, Bytes>,
    listings: HashMap<String, Listing>,
}

impl<'a> Files<'a> {
    pub fn new(resolver: &'a mut dyn Resolver, reach: Reach, budget: &'a Budget) -> Self {
        Self { resolver, reach, budget, read: HashMap::new(), listings: HashMap::new() }
    }

    /// The bytes that the URI `at` holds or names.
    pub fn fetch(&mut self, at: &At<'_>, warnings: &mut Warnings) -> Result<Bytes> {
        let uri = at.parse()?;
        if let Some(data) = uri::data(uri) {
            return uri::decode_data(data).map(Bytes::from).map_err(|error| error.at(at));
        }
        self.find(uri, at, warnings)
    }

    /// The file that `uri` names, which stands `at` some place in the model.
    pub fn find(&mut self, uri: &str, at: &dyn Display, warnings: &mut Warnings) -> Result<Bytes> {
        let mut first_failure = None;
        for candidate in uri::candidates(uri) {
            match self.read_loosely(&candidate.path) {
                Ok((path, bytes)) => {
                    if candidate.is_guess || path != candidate.path {
                        let (used, stated) = (quote(&path), quote(uri));
                        warnings.add(format_args!("{at}: used {used} in place of {stated}"));
                    }
                    return Ok(bytes);
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => drop(first_failure.get_or_insert(error)),
            }
        }
        let action = format!("cannot read {}", quote(uri));
        let error = match first_failure {
            Some(error) => io_error(action, &error),
            None if uri::is_absolute(uri) => Error::new(
                ErrorKind::Forbidden,
                format_args!("{action}: URLs and absolute paths are never followed"),
            ),
            None => Error::new(ErrorKind::Io, format_args!("{action}: there is no such file")),
        };
        Err(error.at(at))
    }

    /// Reads `path`, or else the one file that a Windows or macOS disk would take it for.
    fn read_loosely(&mut self, path: &str) -> io::Result<(String, Bytes)> {
        self.reach.permit(path)?;
        match self.read_exactly(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let actual = self.respell(path)?;
                self.read_exactly(&actual).map(|bytes| (actual, bytes))
            }
            result => result.map(|bytes| (path.to_owned(), bytes)),
        }
    }

    fn read_exactly(&mut self, path: &str) -> io::Result<Bytes> {
        if let Some(bytes) = self.read.get(path) {
            return Ok(bytes.clone());
        }
        let bytes = Bytes::from(self.resolver.read(path, self.budget.largest_input())?);
        let counted = self.budget.receive(bytes.len());
        counted.map_err(|error| io::Error::new(io::ErrorKind::FileTooLarge, error))?;
        self.read.insert(path.to_owned(), bytes.clone());
        Ok(bytes)
    }

    /// Spells each part of `path` as its folder's listing does.
    fn respell(&mut self, path: &str) -> io::Result<String> {
        let mut actual = String::new();
        for part in path.split('/') {
            let listing = self.listings.entry(actual.clone()).or_insert_with(|| {
                let mut listing = Listing::new();
                for name in self.resolver.list(&actual) {
                    listing.entry(fold(&name)).or_default().push(name);
                }
                listing
            });
            actual += match listing.get(&fold(part)).map_or(&[][..], Vec::as_slice) {
                names if part == ".." || names.iter().any(|name| name == part) => part,
                [] => return Err(io::ErrorKind::NotFound.into()),
                [name] => name,
                _ => return Err(io::Error::other("several files match it in all but case")),
            };
            actual.push('/');
        }
        actual.pop();
        Ok(actual)
    }
}

/// The paths that `uri` may be asked for under, best first; none for a data URI.
pub(crate) fn paths(uri: &str, reach: Reach) -> Vec<String> {
    let candidates = uri::data(uri).map_or_else(|| uri::candidates(uri), |_| Vec::new());
    let paths = candidates.into_iter().map(|candidate| candidate.path);
    paths.filter(|path| reach.permit(path).is_ok()).collect()
}

/// The paths that `uri` may mean, whether or not a model may read them; none for a data URI.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn stated_paths(uri: &str) -> Vec<String> {
    if uri::data(uri).is_some() {
        return Vec::new();
    }
    let whole = percent_encoding::percent_decode_str(uri.trim_start_matches("file://"));
    let candidates = uri::candidates(uri).into_iter().map(|candidate| candidate.path);
    candidates.chain([whole.decode_utf8_lossy().into_owned()]).collect()
}

/// A name without the differences that some file systems ignore.
fn fold(name: &str) -> String {
    decomposed(name.trim_end_matches([' ', '.'])).chars().flat_map(char::to_lowercase).collect()
}

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
fn decomposed(text: &str) -> String {
    unicode_normalization::UnicodeNormalization::nfd(text).collect()
}

/// A browser has Unicode's tables already, so a page need not download them.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
fn decomposed(text: &str) -> String {
    js_sys::JsString::from(text).normalize("NFD").into()
}

/// The failure of `action`, such as "cannot read it".
pub(crate) fn io_error(action: impl Display, error: &io::Error) -> Error {
    let is_ours = error.get_ref().is_some_and(|inner| inner.is::<resolver::OutOfReach>());
    let kind = match error.kind() {
        io::ErrorKind::FileTooLarge => ErrorKind::Limit,
        _ if is_ours => ErrorKind::Forbidden,
        _ => ErrorKind::Io,
    };
    Error::new(kind, format_args!("{action}: {error}"))
}
