//! Prints the milliseconds of each of the tablecloth's frames. The argument is the number of threads.

use std::error::Error;
use std::time::Instant;

use cloth_benchmark::tablecloth::Tablecloth;

fn main() -> Result<(), Box<dyn Error>> {
    let threads = std::env::args().nth(1).ok_or("expected the number of threads")?;
    let mut scene = Tablecloth::new(threads.parse()?)?;
    let mut goes_on = true;
    while goes_on {
        let start = Instant::now();
        goes_on = scene.step()?;
        println!("{}", start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(())
}
