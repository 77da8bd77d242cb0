//! Standard input, clocks and standard output.

use std::io::{self, Write};
use std::time::Instant;

use cpu_time::ProcessTime;

use crate::Job;

pub fn read_job() -> io::Result<Job> {
    Ok(Job::parse(&io::read_to_string(io::stdin())?))
}

/// Times `step` for each of the job's frames, and writes the times and positions.
pub fn record<World>(
    job: &Job,
    mut world: World,
    step: impl Fn(&mut World),
    position: impl Fn(&World, usize) -> [f32; 3],
) -> io::Result<()> {
    let mut numbers = Vec::new();
    for _ in 0..job.frames {
        let (cpu, wall) = (ProcessTime::now(), Instant::now());
        step(&mut world);
        numbers.extend([cpu.elapsed().as_secs_f32(), wall.elapsed().as_secs_f32()]);
        numbers.extend((0..job.positions.len()).flat_map(|vertex| position(&world, vertex)));
    }
    io::stdout().write_all(&numbers.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<_>>())
}
