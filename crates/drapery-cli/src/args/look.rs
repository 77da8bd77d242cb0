//! The flags that say how a scene is lit and shown.

use std::path::{Path, PathBuf};

use drapery::Color;
use drapery::glam::Vec3;
use drapery::render::{Background, Environment, Quality, Settings, ToneMap};

use crate::args::values;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Look")]
pub struct LookArgs {
    /// Light the model with this panorama [default: a studio]
    #[arg(long, value_name = "FILE.hdr")]
    pub environment: Option<PathBuf>,

    /// transparent, environment, or a CSS colour
    #[arg(long, default_value = "transparent", value_parser = background)]
    background: Background,

    /// What glass shows of a transparent background [default: light grey, or with --environment
    /// black, as in the Khronos sample viewer]
    #[arg(long, value_name = "#RRGGBB")]
    behind_glass: Option<Color>,

    /// Multiply all light by this
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = positive)]
    exposure: f32,

    /// How light becomes display colours
    #[arg(long, value_name = "CURVE", default_value = "neutral", ignore_case = true)]
    tone_map: Curve,

    /// Leave out cast shadows, the ground's shadow and ambient occlusion
    #[arg(long)]
    no_shadows: bool,

    /// Trade looks for speed [default: balanced, or in the viewer what suits the GPU]
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    picture_quality: Option<Level>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Curve {
    Neutral,
    Aces,
    None,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    Fast,
    Balanced,
    Best,
}

impl LookArgs {
    /// Reads and prefilters the environment.
    pub fn settings(&self) -> Result<Settings, String> {
        let environment = self.environment.as_deref().map(read_environment).transpose()?;
        let mut settings = Settings::new(environment.unwrap_or_default());
        settings.background = self.background;
        let as_khronos = self.environment.is_some().then_some(Vec3::ZERO);
        settings.behind_glass =
            self.behind_glass.map(Color::linear).or(as_khronos).unwrap_or(settings.behind_glass);
        settings.exposure = self.exposure;
        settings.shadows = !self.no_shadows;
        settings.tone_map = match self.tone_map {
            Curve::Neutral => ToneMap::Neutral,
            Curve::Aces => ToneMap::Aces,
            Curve::None => ToneMap::None,
        };
        settings.quality = self.quality().unwrap_or_default();
        Ok(settings)
    }

    pub fn quality(&self) -> Option<Quality> {
        self.picture_quality.map(|level| match level {
            Level::Fast => Quality::Fast,
            Level::Balanced => Quality::Balanced,
            Level::Best => Quality::Best,
        })
    }
}

/// Reads and prefilters an .hdr panorama.
pub fn read_environment(path: &Path) -> Result<Environment, String> {
    let bytes = std::fs::read(path).map_err(|error| error.to_string());
    let environment =
        bytes.and_then(|bytes| Environment::from_hdr(&bytes).map_err(|error| error.to_string()));
    environment.map_err(|cause| format!("environment {}: {cause}", path.display()))
}

fn background(text: &str) -> Result<Background, String> {
    match text.trim().to_lowercase().as_str() {
        "transparent" => Ok(Background::Transparent),
        "environment" => Ok(Background::Environment),
        color => color.parse().map(|Color(rgb)| Background::from_srgb(rgb)).map_err(|_| {
            "expected transparent, environment or a colour such as '#f5f5f5'".to_owned()
        }),
    }
}

/// A finite number above zero.
pub fn positive(text: &str) -> Result<f32, String> {
    let number = Some(values::number(text)?).filter(|&number| number > 0.0);
    number.ok_or_else(|| "expected a number above 0".to_owned())
}
