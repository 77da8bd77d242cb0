//! Runs the sheet in Drapery.

use cloth_benchmark::{drapery, read_job, record};
use drapery_cloth::{Cloth, Colliders, FRAME};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let job = read_job()?;
    let colliders = Colliders::new();
    let step = |cloth: &mut Cloth| assert_eq!(cloth.step(FRAME, &colliders), 1);
    Ok(record(&job, drapery::sheet(&job)?, step, |cloth, vertex| cloth.positions()[vertex].into())?)
}
