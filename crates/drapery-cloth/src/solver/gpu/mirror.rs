//! Copies of the particles that travel to the CPU in the background.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;

use glam::Vec3;

use super::faults::is_plausible;
use super::kernels::Kernels;
use crate::solver::contact::marks::MAY_CROSS;
use crate::solver::state::State;
use crate::stats::Stats;
use crate::topology::Model;

#[derive(Default)]
pub(super) struct Mirror {
    /// Oldest first.
    travelling: VecDeque<Copy>,
    idle: Vec<wgpu::Buffer>,
}

struct Copy {
    buffer: wgpu::Buffer,
    frame: u64,
    /// What the frame should have written after the counts.
    stamp: u16,
    arrival: Arc<Mutex<Arrival>>,
}

#[derive(Default)]
struct Arrival {
    result: Option<Result<(), wgpu::BufferAsyncError>>,
    waker: Option<Waker>,
}

fn lock(arrival: &Mutex<Arrival>) -> MutexGuard<'_, Arrival> {
    arrival.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Mirror {
    /// The number of frames whose copies have not arrived.
    pub fn lag(&self) -> usize {
        self.travelling.len()
    }

    /// Sends for `source` as it will be once `encoder` has run.
    pub fn request(
        &mut self,
        kernels: &Kernels,
        encoder: &mut wgpu::CommandEncoder,
        source: wgpu::BufferSlice,
        (frame, stamp): (u64, u16),
    ) {
        let (usage, bytes) =
            (wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST, source.size());
        let buffer =
            self.idle.pop().unwrap_or_else(|| kernels.buffer("cloth mirror", bytes, usage));
        encoder.copy_buffer_to_buffer(source.buffer(), source.offset(), &buffer, 0, bytes);
        let arrival = Arc::new(Mutex::new(Arrival::default()));
        let copy = Copy { buffer: buffer.clone(), frame, stamp, arrival: arrival.clone() };
        self.travelling.push_back(copy);
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
            let waker = std::mem::replace(
                &mut *lock(&arrival),
                Arrival { result: Some(result), waker: None },
            )
            .waker;
            waker.inspect(Waker::wake_by_ref);
        });
    }

    /// Wakes `waker` when the next copy arrives.
    pub fn notify(&self, waker: &Waker) {
        if let Some(next) = self.travelling.front() {
            let mut arrival = lock(&next.arrival);
            match arrival.result {
                Some(_) => waker.wake_by_ref(),
                None => arrival.waker = Some(waker.clone()),
            }
        }
    }

    /// Brings `state` and `stats` up to the newest copy that has arrived, or to the last good one.
    pub fn receive(
        &mut self,
        model: &Model,
        state: &mut State,
        stats: &mut Stats,
    ) -> Result<(), String> {
        let lost = |cause: &dyn std::fmt::Display| format!("the device was lost ({cause})");
        while let Some(result) =
            self.travelling.front().and_then(|copy| lock(&copy.arrival).result.take())
            && let Some(Copy { buffer, frame, stamp, .. }) = self.travelling.pop_front()
        {
            result.map_err(|error| lost(&error))?;
            let bytes = buffer.get_mapped_range(..).map_err(|error| lost(&error))?;
            let (particles, counts) =
                bytemuck::cast_slice::<_, [f32; 8]>(&bytes).split_at(state.positions.len());
            if counts[0][3] != f32::from(stamp) {
                return Err("the device skipped a frame".into());
            }
            let is_finite =
                particles.as_flattened().iter().fold(true, |all, x| all & x.is_finite());
            let position = |particle: usize| Vec3::from_slice(&particles[particle]);
            if !is_finite || !is_plausible(model, &state.positions, position) {
                return Err("its results make no sense".into());
            }
            for (particle, record) in particles.iter().enumerate() {
                state.positions[particle] = Vec3::from_slice(record);
                state.velocities[particle] = Vec3::from_slice(&record[4..]);
                state.marks[particle] = state.marks[particle] & MAY_CROSS | record[3] as u8;
            }
            *stats = Stats::default();
            [
                stats.broad_phases,
                stats.pairs,
                stats.dropped_pairs,
                _,
                stats.self_contacts,
                stats.collider_contacts,
                stats.collider_searches,
                _,
            ] = counts[0].map(|count| count as usize);
            state.frame = frame;
            drop(bytes);
            buffer.unmap();
            self.idle.push(buffer);
        }
        Ok(())
    }
}
