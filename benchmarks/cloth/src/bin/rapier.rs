//! Runs the sheet in Rapier. The job's effort is the number of substeps.

use std::f32::consts::TAU;

use cloth_benchmark::{Job, read_job, record};
use rapier3d::prelude::*;

fn main() -> std::io::Result<()> {
    let job = read_job()?;
    let mut world = PhysicsWorld::new();
    world.integration_parameters.num_solver_iterations = job.effort;
    world.integration_parameters.soft_bodies.max_extra_substeps = 0;
    let handle = world.insert_soft_body(sheet(&job));
    record(&job, world, PhysicsWorld::step, |world, vertex| {
        world.soft_bodies[handle].particle_position(vertex).into()
    })
}

fn sheet(job: &Job) -> SoftBodyBuilder {
    let positions = job.positions.iter().copied().map(Vector::from).collect();
    let surface = SoftBodyBuilder::new(positions).surface(job.triangles.clone());
    let (edges, dihedrals) = (surface.surface_edges(), surface.surface_dihedrals());

    // Rapier takes stiffness as a frequency. Four vertices, a cell apart, share each hinge.
    let vertices = job.positions.len() as f32;
    let mass = job.masses.iter().sum::<f32>() / vertices;
    let bend_frequency = (job.hinge_stiffness * 4.0 * vertices / mass).sqrt() / TAU;
    let material = SoftBodyMaterial {
        edge_softness: SpringCoefficients::new(1e6, 1.0),
        bend_softness: SpringCoefficients::new(bend_frequency, 1.0),
        ..SoftBodyMaterial::default()
    };

    let mut sheet = surface
        .edges(edges)
        .dihedrals(dihedrals)
        .material(material)
        .masses(job.masses.clone())
        .pinned_particles(job.pins.map(|pin| pin as u32))
        .linear_damping(job.damping)
        .additional_pgs_iterations(job.sweeps - 1)
        .no_surface_collider()
        .can_sleep(false);
    if job.tethers {
        add_tethers(&mut sheet, job.pins);
    }
    sheet
}

/// Rapier has no tethers as such, but an edge to the nearest pin that only pulls is one.
fn add_tethers(sheet: &mut SoftBodyBuilder, pins: [usize; 2]) {
    for (vertex, position) in sheet.positions.iter().enumerate() {
        let [a, b] = pins.map(|pin| position.distance(sheet.positions[pin]));
        let pin = pins[usize::from(b < a)];
        if pin != vertex {
            sheet.tension_only_edges.push(sheet.edges.len() as u32);
            sheet.edges.push([pin as u32, vertex as u32]);
        }
    }
}
