//! The constraints that every contact is made of: a push with friction, a barrier, and a pull.

pub(crate) mod block;
pub(crate) mod cpu;

/// The time in which a shallow overlap of gaps is undone, in seconds. Any faster and it would bounce.
const RECOVERY_TIME: f32 = 0.04;
/// The share of an overlap undone per substep once the whole gap is used up. Stacked layers bear
/// their load through it.
const URGENT_RECOVERY: f32 = 0.15;
/// The speed at which cloth leaves a solid that it is inside, in m/s. It hops by 1 cm at most.
pub(crate) const ESCAPE_SPEED: f32 = 0.4;

/// A contact has static friction if it last slipped by less than this share of its push. Granting
/// it to every slow contact would make them chatter.
const STUCK: f32 = 0.02;
/// The share of its accumulated slip that a contact takes back in a substep (Cundall and Strack
/// 1979). With none, whatever one pass leaves of the slip adds up, and loaded cloth creeps.
const SLIP_RECOVERY: f32 = 0.2;
/// The longest push, in cell widths, that gives friction to jammed cloth. A pinch can press without
/// limit, and friction in proportion would hold the cloth there until it tore.
const JAMMED_LOAD: f32 = 0.004;

/// Next to a pin the free particles have almost no leverage on a contact, and would be flung to get
/// some. They count as having at least this share.
const LEAST_LEVERAGE: f32 = 0.1;

#[cfg(feature = "gpu")]
pub(super) fn wgsl() -> String {
    use crate::solver::gpu::source::constants;
    constants!(RECOVERY_TIME, URGENT_RECOVERY, ESCAPE_SPEED, STUCK, SLIP_RECOVERY, LEAST_LEVERAGE)
        + &constants!(JAMMED_LOAD)
        + include_str!("response.wgsl")
}
