//! XPBD cloth on SIMD CPUs and GPU compute, usable from any engine.
