//! The world around the cloth, and how much effort goes into it.

use glam::Vec3;

use crate::error::{Error, check};

/// Everything about a simulation that is not the fabric. The defaults are a still room on Earth.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Acceleration, in m/s². At most 1000 long.
    pub gravity: Vec3,
    /// The air's mean velocity, in m/s. At most 100 long.
    pub wind: Vec3,
    /// The speed of the wind's eddies as a share of its mean speed. 0 to 2.
    pub gustiness: f32,
    /// In kg/m³. Zero is a vacuum. 0 to 1000.
    pub air_density: f32,
    /// The rate at which all velocity decays, in 1/s, on top of what air and fabric take. 0 to 100.
    pub drag: f32,
    /// Accuracy against speed: time grows in proportion and the solver's own stretch falls with
    /// the square. [`Self::LOWEST_QUALITY`] to 16; the default is 1.
    pub quality: f32,
    /// Whether the cloth collides with itself and its pieces with each other.
    pub self_collision: bool,
    /// Whether each vertex is kept within reach of its nearest pin.
    pub tethers: bool,
    /// Whether cloth at rest stops being simulated until something disturbs it.
    pub sleep: bool,
    /// The most threads that the CPU solver uses; `None` is one per core. Results never depend on it.
    pub threads: Option<std::num::NonZeroUsize>,
}

impl Settings {
    /// The fastest `quality`: stretchy, but stable and still free of crossings.
    pub const LOWEST_QUALITY: f32 = 0.25;
    /// The `quality` at which the solver is validated against closed forms.
    pub const HIGH_QUALITY: f32 = 4.0;

    /// Checks every field against its range.
    ///
    /// # Errors
    /// [`Error::OutOfRange`], naming the first field that is outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check("gravity", self.gravity.length(), 0.0..=1000.0)?;
        check("wind", self.wind.length(), 0.0..=100.0)?;
        check("gustiness", self.gustiness, 0.0..=2.0)?;
        check("air_density", self.air_density, 0.0..=1000.0)?;
        check("drag", self.drag, 0.0..=100.0)?;
        check("quality", self.quality, Self::LOWEST_QUALITY..=16.0)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: Vec3::new(0.0, -9.81, 0.0),
            wind: Vec3::ZERO,
            gustiness: 0.25,
            air_density: 1.2,
            drag: 0.0,
            quality: 1.0,
            self_collision: true,
            tethers: true,
            sleep: true,
            threads: None,
        }
    }
}
