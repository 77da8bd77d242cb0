//! The `drapery` program.

fn main() {}
