//! Contact, with colliders and within the cloth. `docs/cloth-method.md` has the equations.
//!
//! Every constraint is on relative motion, so the result is the same in a moving frame, and no
//! contact can hold a particle that it does not support. Where cloth has crossed something, the
//! contacts that would keep it there are waived, and [`untangle`](crate::topology::untangle) pulls
//! it back.

mod broad_phase;
mod closest;
mod colliders;
pub(crate) mod cpu;
pub(crate) mod response;
mod self_collision;

/// What a solver notes about each particle during a frame, one bit each.
pub(crate) mod marks {
    pub const TOUCHES_COLLIDER: u8 = 1;
    pub const TOUCHES_CLOTH: u8 = 2;
    /// It was pressed so close to a collider, or to other cloth, that it may have passed through.
    pub const MAY_CROSS_COLLIDER: u8 = 4;
    pub const MAY_CROSS_CLOTH: u8 = 8;
    /// Other cloth pressed it to its core.
    pub const JAMMED: u8 = 16;
    pub const MAY_CROSS: u8 = MAY_CROSS_COLLIDER | MAY_CROSS_CLOTH;
}

#[cfg(feature = "gpu")]
pub(super) use self::colliders::MOST_PLANES;

#[cfg(feature = "gpu")]
pub(super) fn wgsl() -> String {
    use self::marks::*;
    use super::gpu::source::constants;
    [
        constants!(TOUCHES_COLLIDER, TOUCHES_CLOTH, MAY_CROSS_COLLIDER, MAY_CROSS_CLOTH, JAMMED),
        include_str!("closest/closest.wgsl").to_owned(),
        response::wgsl(),
        broad_phase::wgsl(),
        self_collision::wgsl(),
        colliders::wgsl(),
        include_str!("barrier.wgsl").to_owned(),
        include_str!("contact.wgsl").to_owned(),
    ]
    .concat()
}
