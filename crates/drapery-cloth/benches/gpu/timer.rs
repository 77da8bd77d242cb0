//! A timestamp between every two dispatches.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::{Arc, Mutex};

use drapery_cloth::Cloth;
use wgpu::BufferUsages;

pub const FEATURES: wgpu::Features =
    wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES);
const PER_SET: u32 = wgpu::QUERY_SET_MAX_QUERIES;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub dispatches: u32,
    pub milliseconds: f64,
}

pub struct Timer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    marks: Arc<Mutex<Marks>>,
    /// By kernel, over all the frames collected.
    pub costs: BTreeMap<&'static str, Cost>,
}

#[derive(Default)]
struct Marks {
    sets: Vec<wgpu::QuerySet>,
    /// The kernel that follows each timestamp.
    kernels: Vec<Option<&'static str>>,
}

impl Timer {
    pub fn watch(cloth: &mut Cloth, device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let marks = Arc::new(Mutex::new(Marks::default()));
        let (shared, maker) = (marks.clone(), device.clone());
        cloth.observe_dispatches(move |pass, kernel| {
            let Marks { sets, kernels } = &mut *shared.lock().expect("no holder panics");
            let index = kernels.len() as u32;
            if index == sets.len() as u32 * PER_SET {
                let ty = wgpu::QueryType::Timestamp;
                let descriptor = wgpu::QuerySetDescriptor { label: None, ty, count: PER_SET };
                sets.push(maker.create_query_set(&descriptor));
            }
            pass.write_timestamp(&sets[(index / PER_SET) as usize], index % PER_SET);
            kernels.push(kernel);
        });
        Self { device: device.clone(), queue: queue.clone(), marks, costs: BTreeMap::new() }
    }

    /// Waits for the work submitted since the last call, and adds it to `costs`.
    pub fn collect(&mut self) -> Result<(), Box<dyn Error>> {
        let Marks { sets, kernels } = &mut *self.marks.lock().expect("no holder panics");
        for (kernel, ticks) in kernels.iter().zip(self.read(sets, kernels.len())?.windows(2)) {
            let Some(kernel) = kernel else { continue };
            let cost = self.costs.entry(kernel).or_default();
            let period = f64::from(self.queue.get_timestamp_period());
            cost.dispatches += 1;
            cost.milliseconds += ticks[1].saturating_sub(ticks[0]) as f64 * period * 1e-6;
        }
        kernels.clear();
        Ok(())
    }

    fn read(&self, sets: &[wgpu::QuerySet], count: usize) -> Result<Vec<u64>, Box<dyn Error>> {
        let size = 8 * count as u64;
        let buffer = |usage| {
            let descriptor =
                wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
            self.device.create_buffer(&descriptor)
        };
        let resolved = buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        let readable = buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for (set, first) in sets.iter().zip((0..count as u32).step_by(PER_SET as usize)) {
            let queries = 0..PER_SET.min(count as u32 - first);
            encoder.resolve_query_set(set, queries, &resolved, 8 * u64::from(first));
        }
        encoder.copy_buffer_to_buffer(&resolved, 0, &readable, 0, size);
        self.queue.submit([encoder.finish()]);
        readable.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        let bytes = readable.get_mapped_range(..)?;
        Ok(bytes.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect())
    }
}
