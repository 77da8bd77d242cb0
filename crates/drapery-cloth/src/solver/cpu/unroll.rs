//! Short loops, written out.
//!
//! The compiler does not unroll long bodies for WebAssembly. An array that such a loop indexes then
//! lives in memory and not in registers, and is copied by a call out of the module.

/// `unroll!(N, |k| body)` runs the body for each `k` in `0..N`, where `N` is at most four.
macro_rules! unroll {
    ($count:expr, |$k:ident| $body:expr) => {{
        const { assert!($count <= 4) };
        unroll!(@ $count, $k, $body, 0 1 2 3)
    }};
    (@ $count:expr, $k:ident, $body:expr, $($index:literal)*) => {{
        $(if const { $index < $count } {
            // The compiler checks indices even in copies that never run.
            let $k = usize::min($index, $count - 1);
            $body;
        })*
    }};
}
pub(crate) use unroll;
