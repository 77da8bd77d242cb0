//! Closest points between a vertex and a face, and between two edges.

pub(super) mod cpu;
#[cfg(test)]
pub(super) mod tests;
