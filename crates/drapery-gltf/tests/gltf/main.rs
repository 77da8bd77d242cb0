//! Reading and writing, through the public API, on files made here.

mod animation;
mod codecs;
mod files;
mod fixture;
mod geometry;
mod hostile;
mod keeping;
mod sloppy;
mod writing;
