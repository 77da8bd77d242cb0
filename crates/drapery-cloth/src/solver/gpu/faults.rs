//! Noticing that the device has failed, or that its results make no sense.

use std::task::{Context, Poll, Waker};

use glam::Vec3;
use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};

use crate::topology::Model;

/// No cloth grows or shrinks by this factor within a frame.
const ABSURD_GROWTH: f32 = 4.0;
/// About how many triangles its size is judged by.
const SAMPLES: usize = 1024;

/// Catches every kind of error on a device, from this thread.
pub(super) struct Scopes([wgpu::ErrorScopeGuard; 3]);

impl Scopes {
    pub fn open(device: &wgpu::Device) -> Self {
        Self([Internal, OutOfMemory, Validation].map(|filter| device.push_error_scope(filter)))
    }

    /// What went wrong since, on one line. A browser answers too late, but it drops the work that
    /// failed, and the mirror notices that.
    pub fn close(self) -> Option<String> {
        let mut errors = Vec::new();
        for scope in self.0.into_iter().rev() {
            let answer = std::pin::pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop()));
            if let Poll::Ready(Some(error)) = answer {
                errors.extend(error.to_string().split_whitespace().map(str::to_owned));
            }
        }
        (!errors.is_empty()).then(|| errors.join(" "))
    }
}

/// Whether cloth that was at `before` can have come to lie `after` in a frame.
pub(super) fn is_plausible(model: &Model, before: &[Vec3], after: impl Fn(usize) -> Vec3) -> bool {
    let size = |position: &dyn Fn(usize) -> Vec3| -> f32 {
        let some = model.triangles.iter().step_by(model.triangles.len().div_ceil(SAMPLES));
        let corners = some.map(|triangle| triangle.map(|particle| position(particle as usize)));
        corners.map(|[a, b, c]| a.distance(b) + b.distance(c) + c.distance(a)).sum()
    };
    let (rest, before) = (size(&|p| model.rest[p]), size(&|p| before[p]));
    (rest.min(before) / ABSURD_GROWTH..=rest.max(before) * ABSURD_GROWTH).contains(&size(&after))
}

#[cfg(test)]
mod tests {
    use crate::solver::gpu::Kernels;
    use crate::solver::gpu::source::source;
    use crate::{Cloth, Colliders, FRAME, Fabric, Sheet, Solver};

    const STORE: &str = "state[at.mirror + 2u * id.x] = vec4(particle.position,";

    /// Kernels on a device of their own, with one phrase of their source replaced.
    fn kernels(old: &str, new: &str) -> Kernels {
        let adapter = wgpu::Instance::default().request_adapter(&Default::default());
        let adapter = pollster::block_on(adapter).unwrap();
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        assert!(source().contains(old));
        Kernels::compile(&device, &queue, &source().replace(old, new))
    }

    fn sheet() -> Cloth {
        let mut cloth = Cloth::new(&Sheet::square(1.0).resolution(4), Fabric::COTTON).unwrap();
        cloth
            .configure(|it| (it.air_density, it.drag, it.self_collision) = (0.0, 0.0, false))
            .unwrap();
        cloth
    }

    /// Drops a sheet, and has `fault` strike in mid-air. It must fall on as the CPU has it, less the
    /// frame that was lost, and the kernels must not be used again.
    fn assert_survives(kernels: &Kernels, cause: &str, fault: impl Fn(&mut Cloth)) {
        let mut cloth = sheet();
        cloth.use_kernels(kernels).unwrap();
        for frame in 0..20 {
            if frame == 10 {
                fault(&mut cloth);
            }
            cloth.step(FRAME, &Colliders::new());
            pollster::block_on(cloth.catch_up());
        }
        let [least, most] = [18.9, 20.1].map(|frames: f32| 0.5 * 9.81 * (frames * FRAME).powi(2));
        for (now, start) in cloth.positions().iter().zip(sheet().positions()) {
            let way = start - now;
            assert!((least..most).contains(&way.y) && way.with_y(0.0).length() < 1e-4, "{way}");
        }
        let mut later = sheet();
        later.use_kernels(kernels).unwrap();
        for cloth in [cloth, later] {
            assert_eq!(cloth.solver(), Solver::Cpu);
            assert!(
                matches!(cloth.warnings(), [one] if one.contains(cause)),
                "{:?}",
                cloth.warnings()
            );
        }
    }

    #[test]
    fn kernel_that_does_not_compile_falls_back() {
        assert_survives(&kernels("fn sweep(", "fn swept("), "sweep", |_| ());
    }

    #[test]
    fn absurd_results_fall_back() {
        for factor in ["0.0", "100.0", "1.0 / f32(frame.zero)"] {
            let wrong =
                format!("select(1.0, {factor}, particle.position.y < -0.1) * particle.position");
            let kernels = kernels(STORE, &STORE.replace("particle.position", &wrong));
            assert_survives(&kernels, "make no sense", |_| ());
        }
    }

    #[test]
    fn work_that_is_silently_dropped_falls_back() {
        let start = "fn write_mirror(@builtin(global_invocation_id) id: vec3u) {";
        let stops = format!("{start} if frame.clock > 10u * frame.substeps {{ return; }}");
        assert_survives(&kernels(start, &stops), "skipped", |_| ());
    }

    #[test]
    fn invalid_command_falls_back() {
        assert_survives(&kernels(STORE, STORE), "Validation", |cloth| {
            cloth.observe_dispatches(|pass, _| pass.dispatch_workgroups(u32::MAX, 1, 1));
        });
    }

    #[test]
    fn lost_device_falls_back() {
        let kernels = kernels(STORE, STORE);
        assert_survives(&kernels, "GPU solver cannot run", |_| kernels.device.destroy());
    }
}
