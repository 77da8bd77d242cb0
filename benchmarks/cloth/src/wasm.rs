//! What the scripts in `web/` call. Only numbers cross, so no bindings are needed.

use std::cell::RefCell;

use drapery_cloth::glam::Vec3;
use drapery_cloth::{Cloth, Colliders, FRAME};

use crate::tablecloth::Tablecloth;
use crate::{Job, drapery};

thread_local! {
    static JOB: RefCell<String> = RefCell::default();
    static CLOTH: RefCell<Option<Cloth>> = RefCell::default();
    static TABLE: RefCell<Option<Tablecloth>> = RefCell::default();
}

/// Takes the next character of the job.
#[unsafe(no_mangle)]
extern "C" fn push(character: u8) {
    JOB.with_borrow_mut(|job| job.push(character.into()));
}

#[unsafe(no_mangle)]
extern "C" fn start() {
    CLOTH.set(drapery::sheet(&Job::parse(&JOB.take())).ok());
}

/// Simulates a frame, and returns the address of the positions.
#[unsafe(no_mangle)]
extern "C" fn step() -> *const Vec3 {
    CLOTH.with_borrow_mut(|cloth| {
        let cloth = cloth.as_mut().expect("a valid job was started");
        cloth.step(FRAME, &Colliders::new());
        cloth.positions().as_ptr()
    })
}

#[unsafe(no_mangle)]
extern "C" fn lay_table() {
    TABLE.set(Tablecloth::new(1).ok());
}

/// See [`Tablecloth::step`].
#[unsafe(no_mangle)]
extern "C" fn step_table() -> bool {
    TABLE.with_borrow_mut(|table| table.as_mut().and_then(|it| it.step().ok()).expect("a step"))
}
