//! A step allocates nothing once the cloth's buffers have grown. The allocator counts for the
//! whole process, so this is a program of its own, with one test.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use drapery_cloth::glam::{Affine3A, Vec3};
use drapery_cloth::{Cloth, Collider, Colliders, Error, FRAME, Fabric, Sheet};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: the caller's promises are the ones that this needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `pointer` came from `System` in `alloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn allocations(cloth: &mut Cloth, colliders: &Colliders, frames: u32) -> usize {
    let before = ALLOCATIONS.load(Relaxed);
    assert_eq!((0..frames).map(|_| cloth.step(FRAME, colliders)).sum::<u32>(), frames);
    ALLOCATIONS.load(Relaxed) - before
}

#[test]
fn a_steady_step_allocates_nothing() -> Result<(), Error> {
    let block = Collider::cuboid(Vec3::splat(0.3), Affine3A::from_translation(Vec3::Y * 0.15))?;
    let colliders = Colliders::from_iter([block, Collider::floor(0.0)?]);
    let sheet = Sheet::square(1.0).resolution(48).at(Vec3::Y * 0.35);
    let mut cloth = Cloth::new(&sheet, Fabric::COTTON)?;
    cloth.pin(0, cloth.positions()[0])?;
    cloth.configure(|settings| {
        settings.threads = NonZeroUsize::new(1);
        settings.sleep = false;
    })?;
    assert!(allocations(&mut cloth, &colliders, 180) > 0, "the allocator counts");
    assert_eq!(allocations(&mut cloth, &colliders, 70), 0);
    Ok(())
}
