//! The cloth's behaviour, on both solvers.

/// Makes a test for each solver from each function of one.
macro_rules! on_both_solvers {
    ($($test:ident),* $(,)?) => {
        mod cpu { $(#[test] fn $test() { super::$test(drapery_cloth::Solver::Cpu) })* }
        mod gpu { $(#[test] fn $test() { super::$test(drapery_cloth::Solver::Gpu) })* }
    };
}

mod abuse;
mod contact;
mod experiments;
mod holding;
mod material;
mod meshes;
mod rig;
mod scenes;
mod stepping;
