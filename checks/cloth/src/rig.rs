//! Running the same scene on either solver.

use std::sync::OnceLock;

use drapery_cloth::{Cloth, Colliders, FRAME, Kernels, Solver};

/// A device with WebGPU's default limits.
pub fn gpu() -> &'static (wgpu::Device, wgpu::Queue) {
    static GPU: OnceLock<(wgpu::Device, wgpu::Queue)> = OnceLock::new();
    GPU.get_or_init(|| {
        let adapter =
            pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()));
        let adapter = adapter.expect("these tests need a GPU adapter; a software one will do");
        pollster::block_on(adapter.request_device(&Default::default())).unwrap()
    })
}

/// The shaders, compiled once for that device.
pub fn kernels() -> &'static Kernels {
    static KERNELS: OnceLock<Kernels> = OnceLock::new();
    KERNELS.get_or_init(|| Kernels::new(&gpu().0, &gpu().1).unwrap())
}

/// Moves a cloth to a solver, which must take it.
pub fn on(solver: Solver, mut cloth: Cloth) -> Cloth {
    if solver == Solver::Gpu {
        cloth.use_kernels(kernels()).unwrap();
        assert_eq!(cloth.solver(), solver, "{:?}", cloth.warnings());
    }
    cloth
}

/// Steps for this long and waits for the result.
pub fn run(cloth: &mut Cloth, colliders: &Colliders, seconds: f32) {
    let solver = cloth.solver();
    for _ in 0..(seconds / FRAME).round() as u32 {
        cloth.step(FRAME, colliders);
        pollster::block_on(cloth.catch_up());
    }
    assert_eq!(cloth.solver(), solver, "{:?}", cloth.warnings());
    assert!(cloth.positions().iter().chain(cloth.normals()).all(|vector| vector.is_finite()));
}
