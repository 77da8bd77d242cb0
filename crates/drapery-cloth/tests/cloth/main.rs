//! The cloth's behaviour, on both solvers.

/// Makes a test for each solver from each function of one. Those after a semicolon take a software
/// adapter a minute or more, so they run on the GPU only with `--ignored`.
macro_rules! on_both_solvers {
    ($($test:ident),* $(,)? $(; $($slow:ident),* $(,)?)?) => {
        mod cpu {
            $(#[test] fn $test() { super::$test(drapery_cloth::Solver::Cpu) })*
            $($(#[test] fn $slow() { super::$slow(drapery_cloth::Solver::Cpu) })*)?
        }
        mod gpu {
            $(#[test] fn $test() { super::$test(drapery_cloth::Solver::Gpu) })*
            $($(#[test] #[ignore = "slow"] fn $slow() { super::$slow(drapery_cloth::Solver::Gpu) })*)?
        }
    };
}

mod abuse;
mod contact;
mod flat;
mod friction;
mod holding;
mod hurrying;
mod material;
mod meshes;
mod moving;
mod parity;
mod pieces;
mod replicas;
mod resting;
mod scenes;
mod shapes;
mod stepping;
mod stuffing;
mod tangles;
mod untangling;
