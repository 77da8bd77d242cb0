//! The sheet in Drapery, through its public API.

use std::num::NonZeroUsize;

use drapery_cloth::glam::{Vec3, Vec3Swizzles};
use drapery_cloth::{Cloth, ClothMesh, Error, Fabric};

use crate::Job;

/// The job's effort is the quality in per cent.
pub fn sheet(job: &Job) -> Result<Cloth, Error> {
    let positions: Vec<Vec3> = job.positions.iter().copied().map(Vec3::from).collect();
    let uvs = positions.iter().map(|position| position.xz()).collect();
    let mesh = ClothMesh::new(positions, job.triangles.clone())?.with_uvs(uvs)?;

    let mut fabric = Fabric::COTTON;
    [fabric.warp_stiffness, fabric.weft_stiffness, fabric.shear_stiffness] = [1e9; 3];
    fabric.strain_limit = 0.001;

    let mut cloth = Cloth::new(&mesh, fabric)?;
    cloth.configure(|settings| {
        settings.quality = job.effort as f32 / 100.0;
        settings.tethers = job.tethers;
        settings.threads = NonZeroUsize::new(job.threads);
        settings.drag = job.damping;
        settings.air_density = 0.0;
        settings.self_collision = false;
        settings.sleep = false;
    })?;
    for pin in job.pins {
        cloth.pin(pin, mesh.positions()[pin])?;
    }
    Ok(cloth)
}
