//! Times the GPU solver's kernels with timestamp queries. It reads no file, so the binary can be
//! copied to the machine that has the card.
//!
//! Arguments choose among [`WORKS`], whose numbers are the cloth's side.

mod timer;

use std::error::Error;
use std::f32::consts::{PI, TAU};
use std::time::{Duration, Instant};

use drapery_cloth::glam::{Affine3A, Vec3};
use drapery_cloth::{
    Cloth, Collider, ColliderId, Colliders, FRAME, Fabric, Pattern, Sheet, Solver,
};

use crate::timer::Timer;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

type Pose = dyn Fn(f32) -> std::result::Result<Collider, drapery_cloth::Error>;
type Setup = fn() -> Result<Work>;

const WORKS: [(&str, Setup); 7] = [
    ("sheet-128", || sheet(128)),
    ("sheet-256", || sheet(256)),
    ("sheet-512", || sheet(512)),
    ("table-100", || table(100)),
    ("table-256", || table(256)),
    ("table-512", || table(512)),
    ("body-100", || body(100)),
];
/// The least at which the sheet keeps within 1% strain.
const SHEET_QUALITY: f32 = 0.6;
/// Enough to count dispatches. A software adapter would take hours over the rest.
const SOFTWARE_FRAMES: u32 = 1;

struct Work {
    cloth: Cloth,
    colliders: Colliders,
    /// A collider that deforms, with its shape after some seconds.
    body: Option<(ColliderId, Box<Pose>)>,
    frames: u32,
}

fn main() -> Result<()> {
    let asked: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let names = WORKS.map(|work| work.0);
    if let Some(unknown) = asked.iter().find(|word| !names.contains(&word.as_str())) {
        return Err(format!("there is no work named {unknown}; choose from {names:?}").into());
    }
    let (device, queue) = pollster::block_on(open())?;
    let adapter = device.adapter_info();
    let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
    println!("{} ({:?}, {})", adapter.name, adapter.backend, adapter.driver_info);
    if is_software {
        println!("This is a software adapter: the counts hold, but the times are not a GPU's.");
    }
    let is_asked = |name: &str| asked.is_empty() || asked.iter().any(|word| word == name);
    for (name, setup) in WORKS.into_iter().filter(|work| is_asked(work.0)) {
        let mut work = setup()?;
        work.frames = if is_software { SOFTWARE_FRAMES } else { work.frames };
        measure(name, work, &device, &queue)?;
    }
    Ok(())
}

async fn open() -> Result<(wgpu::Device, wgpu::Queue)> {
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    let adapter = wgpu::Instance::default().request_adapter(&options).await?;
    let descriptor = wgpu::DeviceDescriptor {
        required_features: timer::FEATURES,
        required_limits: adapter.limits(),
        ..Default::default()
    };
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
    Ok(Work { cloth, colliders: Colliders::new(), body: None, frames: 120 })
}

fn table(cells: u32) -> Result<Work> {
    let block = |size, center| Collider::cuboid(size, Affine3A::from_translation(center));
    let top = block(Vec3::new(1.2, 0.04, 1.2), Vec3::Y * 0.73)?;
    let mut colliders = Colliders::from_iter([top, Collider::floor(0.0)?]);
    for (x, z) in [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)] {
        colliders.add(block(Vec3::new(0.06, 0.71, 0.06), Vec3::new(x, 0.355, z))?);
    }
    let sheet = Sheet::square(2.0).resolution(cells).at(Vec3::Y * 0.85);
    let mut cloth = Cloth::new(&sheet, Fabric::COTTON)?;
    cloth.configure(|settings| settings.sleep = false)?;
    Ok(Work { cloth, colliders, body: None, frames: 300 })
}

/// Cloth over a ball of 10,000 triangles, through which bulges run.
fn body(cells: u32) -> Result<Work> {
    let grid = Sheet::square(1.0).resolution(71).cut()?;
    let pose = move |seconds: f32| {
        let wrap = |point: &Vec3| {
            let ((sin, cos), (y, reach)) = ((TAU * point.x).sin_cos(), (PI * point.z).sin_cos());
            let bulge = 0.03 * reach * (6.0 * y + TAU * seconds).sin();
            (0.3 + bulge) * Vec3::new(reach * cos, y, reach * sin)
        };
        Collider::mesh(grid.positions().iter().map(wrap).collect(), grid.triangles().to_vec())
    };
    let sheet = Sheet::square(1.2).resolution(cells).at(Vec3::Y * 0.35);
    let mut colliders = Colliders::new();
    let id = colliders.add(pose(0.0)?);
    let body = Some((id, Box::new(pose) as Box<Pose>));
    Ok(Work { cloth: Cloth::new(&sheet, Fabric::COTTON)?, colliders, body, frames: 300 })
}

fn measure(name: &str, work: Work, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<()> {
    let Work { mut cloth, mut colliders, body, frames } = work;
    cloth.use_gpu(device, queue)?;
    let mut timer = Timer::watch(&mut cloth, device, queue);
    let mut strains = Vec::new();
    let (mut host, mut wall) = (Duration::ZERO, Duration::ZERO);
    for frame in 0..frames {
        if let Some((id, pose)) = &body {
            colliders.update(*id, pose(frame as f32 * FRAME)?)?;
        }
        let start = Instant::now();
        cloth.step(FRAME, &colliders);
        host += start.elapsed();
        pollster::block_on(cloth.catch_up());
        wall += start.elapsed();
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
        "{name}: {:.2} ms a frame on the GPU, {:.2} on the host, {:.2} in all; \
         {substeps} substeps of {:.2} dispatches, mean yarn strain {:.2}%",
        total / frames,
        1e3 * host.as_secs_f64() / frames,
        1e3 * wall.as_secs_f64() / frames,
        f64::from(dispatches) / frames / substeps,
        100.0 * strains.iter().sum::<f32>() / strains.len() as f32,
    );
    for (kernel, cost) in &timer.costs {
        let (time, count) = (cost.milliseconds / frames, f64::from(cost.dispatches) / frames);
        println!("  {kernel:16}{time:9.3} ms in {count:4.0} dispatches");
    }
    Ok(())
}
