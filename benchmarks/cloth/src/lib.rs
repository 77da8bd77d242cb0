//! The sheet scene as the harness hands it to an engine. `harness/sheet.py` defines the formats.

#[cfg(feature = "drapery")]
pub mod drapery;
#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(feature = "drapery")]
pub mod tablecloth;
#[cfg(all(target_family = "wasm", feature = "drapery"))]
mod wasm;

#[cfg(not(target_family = "wasm"))]
pub use native::{read_job, record};

/// A sheet, and how hard to work on it.
pub struct Job {
    pub frames: usize,
    pub effort: usize,
    pub tethers: bool,
    pub threads: usize,
    pub sweeps: usize,
    pub damping: f32,
    pub hinge_stiffness: f32,
    pub pins: [usize; 2],
    pub positions: Vec<[f32; 3]>,
    pub masses: Vec<f32>,
    pub triangles: Vec<[u32; 3]>,
}

impl Job {
    pub fn parse(text: &str) -> Self {
        let mut words = text.split_whitespace();
        let mut next = || words.next().and_then(|word| word.parse::<f32>().ok()).expect("a number");
        let [frames, effort, tethers, threads, sweeps, pin_a, pin_b, vertices, triangles] =
            std::array::from_fn(|_| next() as usize);
        Self {
            frames,
            effort,
            tethers: tethers == 1,
            threads,
            sweeps,
            pins: [pin_a, pin_b],
            damping: next(),
            hinge_stiffness: next(),
            positions: (0..vertices).map(|_| std::array::from_fn(|_| next())).collect(),
            masses: (0..vertices).map(|_| next()).collect(),
            triangles: (0..triangles).map(|_| std::array::from_fn(|_| next() as u32)).collect(),
        }
    }
}
