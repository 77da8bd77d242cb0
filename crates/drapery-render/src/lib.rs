//! Draws a Drapery scene into any wgpu texture.
