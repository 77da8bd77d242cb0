//! Reading and writing, through the public API, on files made here.

mod animation;
mod codecs;
mod files;
mod fixture;
mod geometry;
mod hostile;
mod sloppy;
mod writing;
