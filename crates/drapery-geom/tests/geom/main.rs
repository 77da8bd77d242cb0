//! Geometry against closed forms and brute force.

mod bvh;
mod shapes;
