//! `drapery pick`: the nearest hit along a ray.

use std::io;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use drapery::glam::{UVec2, Vec2, Vec3};
use drapery::{Ray, Stage};
use serde::Serialize;

use crate::args::camera::CameraArgs;
use crate::args::model::ModelArgs;
use crate::args::staging::Staged;
use crate::args::values;
use crate::commands::batch::{Batch, Report};
use crate::failure::Failure;
use crate::output::terminal::{numbers, safe};

const EXAMPLES: &str = "\
Examples:
  drapery pick chair.glb --origin 0,2,0 --direction 0,-1,0
  drapery pick chair.glb --pixel 400,300 --size 800x600 --orbit 30,70
  drapery pick fox.glb --animation Run --time 0.4 --origin 200,40,0 --direction -1,0,0 --json";

/// Find the nearest triangle along a ray, from either side
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    batch: Batch,

    /// Where the ray starts
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
    #[arg(requires = "direction", required_unless_present = "pixel")]
    #[arg(conflicts_with_all = ["pixel", "size", "target", "orbit", "fov", "camera"])]
    origin: Option<Vec3>,

    /// Which way it goes; any length but zero
    #[arg(long, value_name = "X,Y,Z", value_parser = values::direction, allow_hyphen_values = true)]
    #[arg(requires = "origin", conflicts_with = "pixel")]
    direction: Option<Vec3>,

    /// Or aim through the middle of this pixel of `render`'s picture; 0,0 is the top left one
    #[arg(long, value_name = "X,Y", value_parser = pixel, allow_hyphen_values = true)]
    pixel: Option<Vec2>,

    #[command(flatten)]
    camera: CameraArgs,

    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args) -> ExitCode {
    args.batch.run(|input| {
        let opened = args.model.open(input)?;
        let own = opened.warnings.clone();
        let Staged { stage, warnings, .. } = args.model.put_on_stage(opened)?;
        // What was set aside matters only to the framing.
        let warnings = if args.pixel.is_some() { warnings } else { own };
        Ok(Picked { hit: pick(&stage, args.ray(&stage)?), warnings })
    })
}

impl Args {
    fn ray(&self, stage: &Stage) -> Result<Ray, Failure> {
        if let (Some(origin), Some(direction)) = (self.origin, self.direction) {
            return Ok(Ray::new(origin - stage.origin(), direction));
        }
        let size = UVec2::from(self.camera.size).as_vec2();
        let inside = |pixel: &Vec2| pixel.min_element() >= 0.0 && pixel.cmplt(size).all();
        let outside = || format!("--pixel is outside the {}x{} picture", size.x, size.y);
        let pixel = self.pixel.filter(inside).ok_or_else(outside)?;
        Ok(stage.scene().pixel_ray(&self.camera.view(stage)?, pixel + 0.5, size))
    }
}

fn pixel(text: &str) -> Result<Vec2, String> {
    match values::numbers(text)?[..] {
        [x, y] => Ok(Vec2::new(x, y)),
        _ => Err("expected two numbers, as in 400,300".to_owned()),
    }
}

#[derive(Serialize)]
struct Picked {
    hit: Option<Hit>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Hit {
    distance: f32,
    node: usize,
    name: Option<String>,
    instance: usize,
    primitive: usize,
    triangle: usize,
    point: [f32; 3],
    normal: [f32; 3],
    barycentric: [f32; 3],
    uv: Option<[f32; 2]>,
}

fn pick(stage: &Stage, ray: Ray) -> Option<Hit> {
    let scene = stage.scene();
    let hit = scene.pick(ray)?;
    Some(Hit {
        distance: hit.distance,
        node: scene.source_node(hit.entity)?,
        name: scene.name(hit.entity).map(str::to_owned),
        instance: hit.instance,
        primitive: hit.primitive,
        triangle: hit.triangle,
        point: (hit.point + stage.origin()).into(),
        normal: hit.normal.into(),
        barycentric: hit.barycentric.into(),
        uv: hit.uv.map(Into::into),
    })
}

impl Report for Picked {
    fn print(&self, input: &Path, out: &mut dyn Write) -> io::Result<()> {
        let input = safe(input.display());
        let Some(hit) = &self.hit else { return writeln!(out, "{input}: nothing is hit") };
        let Hit { node, primitive, triangle, .. } = hit;
        let name = hit.name.as_ref().map(|name| format!(" \"{}\"", safe(name))).unwrap_or_default();
        writeln!(out, "{input}: node {node}{name}, primitive {primitive}, triangle {triangle}")?;
        let rows = [
            ("distance", Some(&[hit.distance][..])),
            ("point", Some(&hit.point)),
            ("normal", Some(&hit.normal)),
            ("barycentric", Some(&hit.barycentric)),
            ("uv", hit.uv.as_ref().map(|uv| &uv[..])),
        ];
        rows.iter().try_for_each(|(label, values)| match values {
            Some(values) => writeln!(out, "  {label:12} {}", numbers(values, ", ")),
            None => Ok(()),
        })
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
