//! Times the GPU solver's kernels with timestamp queries. It reads no file, so the binary can be
//! copied to the machine that has the card.
//!
//! Arguments choose among `128`, `256`, `512` (the sheet's side) and `table`.

mod timer;

use std::error::Error;

use drapery_cloth::glam::{Affine3A, Vec3};
use drapery_cloth::{Cloth, Collider, Colliders, FRAME, Fabric, Sheet, Solver};

use crate::timer::Timer;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WORKS: [&str; 4] = ["128", "256", "512", "table"];
/// The least at which the sheet keeps within 1% strain.
const SHEET_QUALITY: f32 = 0.6;
/// Enough to count dispatches. A software adapter would take hours over the rest.
const SOFTWARE_FRAMES: u32 = 1;

struct Work {
    cloth: Cloth,
    colliders: Colliders,
    frames: u32,
}

fn main() -> Result<()> {
    let asked: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if let Some(unknown) = asked.iter().find(|word| !WORKS.contains(&word.as_str())) {
        return Err(format!("there is no work named {unknown}; choose from {WORKS:?}").into());
    }
    let (device, queue) = pollster::block_on(open())?;
    let adapter = device.adapter_info();
    let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
    println!("{} ({:?}, {})", adapter.name, adapter.backend, adapter.driver_info);
    if is_software {
        println!("This is a software adapter: the counts hold, but the times are not a GPU's.");
    }
    for name in WORKS.into_iter().filter(|name| asked.is_empty() || asked.iter().any(|a| a == name))
    {
        let mut work = name.parse().map_or_else(|_| table(), sheet)?;
        work.frames = if is_software { SOFTWARE_FRAMES } else { work.frames };
        measure(name, work, &device, &queue)?;
    }
    Ok(())
}

async fn open() -> Result<(wgpu::Device, wgpu::Queue)> {
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let adapter = wgpu::Instance::default().request_adapter(&options).await?;
    let descriptor =
        wgpu::DeviceDescriptor { required_features: timer::FEATURES, ..Default::default() };
    Ok(adapter.request_device(&descriptor).await?)
}

/// The sheet of `docs/performance.md`.
fn sheet(side: u32) -> Result<Work> {
    let mut fabric = Fabric::COTTON;
    [fabric.warp_stiffness, fabric.weft_stiffness, fabric.shear_stiffness] = [1e9; 3];
    fabric.strain_limit = 0.001;
    let mut cloth = Cloth::new(&Sheet::square(1.0).resolution(side - 1), fabric)?;
    cloth.configure(|settings| {
        (settings.quality, settings.drag, settings.air_density) = (SHEET_QUALITY, 0.1, 0.0);
        (settings.self_collision, settings.sleep) = (false, false);
    })?;
    for corner in [0, side as usize - 1] {
        cloth.pin(corner, cloth.positions()[corner])?;
    }
    Ok(Work { cloth, colliders: Colliders::new(), frames: 120 })
}

fn table() -> Result<Work> {
    let block = |size, center| Collider::cuboid(size, Affine3A::from_translation(center));
    let top = block(Vec3::new(1.2, 0.04, 1.2), Vec3::Y * 0.73)?;
    let mut colliders = Colliders::from_iter([top, Collider::floor(0.0)?]);
    for (x, z) in [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)] {
        colliders.add(block(Vec3::new(0.06, 0.71, 0.06), Vec3::new(x, 0.355, z))?);
    }
    let sheet = Sheet::square(2.0).resolution(100).at(Vec3::Y * 0.85);
    let mut cloth = Cloth::new(&sheet, Fabric::COTTON)?;
    cloth.configure(|settings| settings.sleep = false)?;
    Ok(Work { cloth, colliders, frames: 300 })
}

fn measure(name: &str, work: Work, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<()> {
    let Work { mut cloth, colliders, frames } = work;
    cloth.use_gpu(device, queue)?;
    let mut timer = Timer::watch(&mut cloth, device, queue);
    let mut strains = Vec::new();
    for frame in 0..frames {
        cloth.step(FRAME, &colliders);
        pollster::block_on(cloth.catch_up());
        if cloth.solver() != Solver::Gpu {
            return Err(cloth.warnings().join("\n").into());
        }
        timer.collect()?;
        if frame >= frames / 2 && frame % 10 == 0 {
            strains.push(cloth.report(&colliders).mean_strain);
        }
    }

    let (frames, substeps) = (f64::from(frames), f64::from(cloth.substeps()));
    let total: f64 = timer.costs.values().map(|cost| cost.milliseconds).sum();
    let dispatches: u32 = timer.costs.values().map(|cost| cost.dispatches).sum();
    println!(
        "{name}: {:.2} ms a frame, {substeps} substeps of {:.2} dispatches, mean yarn strain {:.2}%",
        total / frames,
        f64::from(dispatches) / frames / substeps,
        100.0 * strains.iter().sum::<f32>() / strains.len() as f32,
    );
    for (kernel, cost) in &timer.costs {
        let (time, count) = (cost.milliseconds / frames, f64::from(cost.dispatches) / frames);
        println!("  {kernel:16}{time:9.3} ms in {count:4.0} dispatches");
    }
    Ok(())
}
