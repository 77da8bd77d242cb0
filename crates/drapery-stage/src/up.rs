//! Models that were made with another axis up.

use std::f32::consts::FRAC_PI_2;
use std::str::FromStr;

use glam::Quat;

use crate::error::{Error, Result};

/// Which of a model's axes is up. It reads as `y` or `z`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Up {
    /// As glTF prescribes.
    #[default]
    Y,
    /// As in most CAD programs.
    Z,
}

impl Up {
    /// The rotation that stands such a model upright.
    pub fn rotation(self) -> Quat {
        match self {
            Self::Y => Quat::IDENTITY,
            Self::Z => Quat::from_rotation_x(-FRAC_PI_2),
        }
    }
}

impl FromStr for Up {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().trim_start_matches('+') {
            "y" | "Y" => Ok(Self::Y),
            "z" | "Z" => Ok(Self::Z),
            _ => Err(Error::invalid(format_args!("`{text}` is not y or z"))),
        }
    }
}
