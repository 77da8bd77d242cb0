//! What is said and drawn of sewn garments.

use std::f32::consts::{FRAC_PI_2, PI};
use std::io::{self, Write};

use drapery::render::{Background, Environment, Settings};
use drapery::{Entity, Stage, Viewpoint, viewer};
use serde::Serialize;

use crate::failure::Failure;
use crate::output::destination::Destination;
use crate::output::photographer::Photographer;
use crate::output::terminal::{count, safe};

/// Of each of the fit map's two views.
const VIEW_SIZE: [u32; 2] = [640, 960];

#[derive(Serialize)]
pub struct Garment {
    node: String,
    pattern: String,
    panels: usize,
    /// In m².
    area: f32,
    seams: Vec<Seam>,
    fit: Vec<Place>,
    slip_mm: f32,
}

#[derive(Serialize)]
struct Seam {
    edges: [String; 2],
    lengths_mm: [f32; 2],
    gap_mm: f32,
}

#[derive(Serialize)]
struct Place {
    place: &'static str,
    stretch: f32,
}

impl Garment {
    /// `None` unless the cloth was sewn.
    pub fn of(stage: &Stage, cloth: Entity) -> Option<Self> {
        let (garment, fit) = (stage.garment(cloth)?, stage.fit(cloth)?);
        let seams = garment.seams().iter().zip(fit.seam_gaps).map(|(seam, gap)| Seam {
            edges: seam.edges.map(|id| garment.name_of(id)),
            lengths_mm: seam.edges.map(|id| 1e3 * garment.edge(id).length()),
            gap_mm: 1e3 * gap,
        });
        Some(Self {
            node: stage.scene().name(cloth)?.to_owned(),
            pattern: garment.name.clone(),
            panels: garment.panels().len(),
            area: garment.panels().iter().map(|panel| panel.area()).sum(),
            seams: seams.collect(),
            fit: fit.stretch.into_iter().map(|(place, stretch)| Place { place, stretch }).collect(),
            slip_mm: 1e3 * fit.slip,
        })
    }

    pub fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let (panels, seams) =
            (count(self.panels, "panel", "panels"), count(self.seams.len(), "seam", "seams"));
        write!(
            out,
            "  garment    \"{}\": {panels}, {seams}, {:.2} m²",
            safe(&self.pattern),
            self.area
        )?;
        match self.fit.first() {
            Some(Place { place, stretch }) => {
                writeln!(out, "; tightest at the {place}, by {:.1}%", 100.0 * stretch)
            }
            None => writeln!(out),
        }
    }
}

/// Returns the renderer's warnings.
pub fn draw_map(
    photographer: &mut Photographer,
    stage: &Stage,
    output: &Destination,
) -> Result<Vec<String>, Failure> {
    let (scene, aspect) = (viewer::fit_map(stage), VIEW_SIZE[0] as f32 / VIEW_SIZE[1] as f32);
    let views = [0.0, PI].map(|azimuth| {
        let mut view = Viewpoint::default();
        (view.azimuth, view.polar) = (azimuth, FRAC_PI_2);
        view.framing_entities(&scene, stage.cloths(), aspect, 0.85).unwrap_or(view).view()
    });
    let mut settings = Settings::new(Environment::default());
    settings.background = Background::from_srgb([0x3a, 0x3a, 0x3e]);
    photographer.shoot(&scene, &views, &settings, VIEW_SIZE, output)
}
