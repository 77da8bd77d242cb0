//! The syntax of a USD layer.

use std::fmt::Display;

use glam::{Affine3A, Mat4};

#[derive(Default)]
pub(super) struct Layer {
    text: String,
    depth: usize,
}

impl Layer {
    pub fn line(&mut self, line: impl Display) {
        self.text += &format!("{}{line}\n", "\t".repeat(self.depth));
    }

    /// Begins a prim, whose name must be an identifier.
    pub fn open(&mut self, kind: &str, name: &str, metadata: &str) {
        let metadata = if metadata.is_empty() { String::new() } else { format!(" ({metadata})") };
        self.line(format_args!("def {kind} \"{name}\"{metadata} {{"));
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    /// An attribute with a value in each frame. One that never changes is written once.
    pub fn samples(&mut self, attribute: &str, frames: impl Iterator<Item = String>) {
        let frames = Vec::from_iter(frames);
        let Some(first) = frames.first() else { return };
        self.line(format_args!("{attribute} = {first}"));
        if frames.iter().any(|frame| frame != first) {
            self.line(format_args!("{attribute}.timeSamples = {{"));
            frames
                .iter()
                .enumerate()
                .for_each(|(time, it)| self.line(format_args!("\t{time}: {it},")));
            self.line("}");
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.text.into_bytes()
    }
}

fn joined(items: impl IntoIterator<Item = impl Display>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

pub(super) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", joined(items))
}

pub(super) fn tuple(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("({})", joined(items))
}

/// USD multiplies row vectors, so its rows are our columns.
pub(super) fn matrix(affine: Affine3A) -> String {
    tuple(Mat4::from(affine).to_cols_array_2d().map(tuple))
}
