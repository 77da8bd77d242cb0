//! The closing report of `drape`, `sew` and `simulate`.

use std::io;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use drapery::cloth::Solver;
use drapery::{Baked, Playback, Stage, Unit};
use serde::Serialize;

use super::fit::Garment;
use crate::args::staging::Staged;
use crate::commands::batch::Report;
use crate::commands::staged::{Scale, SetAside};
use crate::output::destination::Destination;
use crate::output::terminal::{count, numbers, safe};

#[derive(Serialize)]
pub struct Draped {
    output: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    preview: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fit_map: Option<String>,
    vertices: usize,
    triangles: usize,
    simulated_seconds: f64,
    elapsed_seconds: f32,
    settled: bool,
    solver: &'static str,
    strain: Strain,
    crossings: usize,
    unit: Scale,
    sheets: Vec<Sheet>,
    garments: Vec<Garment>,
    set_aside: Vec<SetAside>,
    #[serde(skip_serializing_if = "Option::is_none")]
    animation: Option<Animation>,
    animations: Vec<Animation>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Strain {
    mean: f32,
    p99: f32,
    max: f32,
}

#[derive(Serialize)]
struct Sheet {
    node: String,
    /// In model units.
    size: [f32; 2],
    resolution: u32,
}

#[derive(Serialize)]
struct Animation {
    name: String,
    seconds: f32,
    targets: usize,
    bones: usize,
    loops: bool,
    rms_error_mm: f32,
    max_error_mm: f32,
    crossing_frames: usize,
}

impl Draped {
    pub fn new(
        staged: Staged,
        baked: Baked,
        output: &Destination,
        [preview, fit_map]: [Option<&Destination>; 2],
        elapsed: Duration,
    ) -> Self {
        let Staged { stage, mut warnings, .. } = staged;
        let (unit, assumed, report) = (stage.unit(), stage.stated_unit().is_none(), baked.report);
        if assumed && unit != Unit::METRE {
            warnings.push(format!(
                "assumed from its size that its unit is {unit}; --unit overrides that"
            ));
        }
        warnings.extend(baked.warnings);
        let on_gpu = stage.simulation().is_some_and(|cloth| cloth.solver() == Solver::Gpu);
        Self {
            output: output.name(),
            preview: preview.map(Destination::name),
            fit_map: fit_map.map(Destination::name),
            vertices: baked.vertices,
            triangles: baked.triangles,
            simulated_seconds: baked.simulated_seconds,
            elapsed_seconds: elapsed.as_secs_f32(),
            settled: baked.settled,
            solver: if on_gpu { "gpu" } else { "cpu" },
            strain: Strain {
                mean: report.mean_strain,
                p99: report.p99_strain,
                max: report.max_strain,
            },
            crossings: baked.crossings,
            unit: Scale::of(&stage),
            sheets: sheets(&stage),
            garments: stage.cloths().filter_map(|cloth| Garment::of(&stage, cloth)).collect(),
            set_aside: SetAside::of(&stage),
            animation: baked.playback.map(Animation::from),
            animations: baked.clips.into_iter().map(Animation::from).collect(),
            warnings,
        }
    }
}

fn sheets(stage: &Stage) -> Vec<Sheet> {
    let describe = |entity| {
        let (spec, node) = (stage.sheet(entity)?, stage.scene().name(entity)?.to_owned());
        Some(Sheet { node, size: spec.size?.into(), resolution: spec.resolution? })
    };
    stage.cloths().filter_map(describe).collect()
}

impl From<Playback> for Animation {
    fn from(playback: Playback) -> Self {
        Self {
            name: playback.clip,
            seconds: playback.seconds,
            targets: playback.targets,
            bones: playback.bones,
            loops: playback.loops,
            rms_error_mm: 1e3 * playback.rms_error,
            max_error_mm: 1e3 * playback.max_error,
            crossing_frames: playback.crossing_frames,
        }
    }
}

impl Report for Draped {
    fn print(&self, _input: &Path, out: &mut dyn Write) -> io::Result<()> {
        let preview =
            self.preview.iter().chain(&self.fit_map).map(|path| format!(" and {}", safe(path)));
        let vertices = count(self.vertices, "vertex", "vertices");
        writeln!(out, "{}{}: cloth of {vertices}", safe(&self.output), String::from_iter(preview))?;
        for Sheet { size, resolution, .. } in &self.sheets {
            let metres = numbers(&size.map(|side| side * self.unit.metres), " × ");
            writeln!(out, "  sheet      {metres} m at resolution {resolution}")?;
        }
        self.garments.iter().try_for_each(|garment| garment.print(out))?;
        let Self { simulated_seconds: simulated, elapsed_seconds: elapsed, .. } = self;
        let (state, solver) =
            (if self.settled { "at rest" } else { "moving" }, self.solver.to_uppercase());
        writeln!(
            out,
            "  time       {state} after {simulated:.2} s, which took {elapsed:.1} s on the {solver}"
        )?;
        let [mean, p99, max] =
            [self.strain.mean, self.strain.p99, self.strain.max].map(|s| 100.0 * s);
        writeln!(
            out,
            "  strain     {mean:.2}% mean, {p99:.1}% at the 99th percentile, {max:.1}% worst"
        )?;
        writeln!(out, "  crossings  {}", self.crossings)?;
        for Animation {
            name,
            seconds,
            targets,
            bones,
            loops,
            rms_error_mm: rms,
            max_error_mm: max,
            ..
        } in &self.animations
        {
            let (name, kind) = (safe(name), if *loops { "loop     " } else { "animation" });
            let means = match *bones {
                0 => count(*targets, "morph target", "morph targets"),
                _ => count(*bones, "bone", "bones"),
            };
            writeln!(
                out,
                "  {kind}  \"{name}\", {seconds:.2} s in {means}; error {rms:.2} mm RMS, {max:.0} mm worst"
            )?;
        }
        Ok(())
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
