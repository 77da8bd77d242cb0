//! GarmentCode's `*_specification.json` (Korosteleva and Sorkine-Hornung 2023).

use std::f64::consts::TAU;

use glam::{Affine3A, DVec2, Vec2, Vec3};
use kurbo::{CubicBez, Line, Point, QuadBez};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::garment::{EdgeId, Garment, Seam};
use crate::panel::{Edge, Hold, Panel, signed_area};
use crate::path::sample;
use crate::placement::{Part, Placement, Side};

/// The straight steps that stand for an arc, which may be most of a circle.
const ARC_STEPS: usize = 256;

#[derive(Deserialize)]
struct File {
    pattern: Pattern,
    #[serde(default)]
    properties: Properties,
}

#[derive(Deserialize)]
struct Pattern {
    panels: Map<String, Value>,
    stitches: Option<Vec<Vec<StitchItem>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Properties {
    units_in_meter: Option<f64>,
    curvature_coords: Option<String>,
    normalize_panel_translation: bool,
    normalized_edge_loops: bool,
}

#[derive(Deserialize)]
struct PanelEntry {
    vertices: Vec<[f64; 2]>,
    edges: Vec<EdgeEntry>,
    #[serde(default)]
    translation: [f32; 3],
    #[serde(default)]
    rotation: [f32; 3],
    label: Option<String>,
}

#[derive(Deserialize)]
struct EdgeEntry {
    endpoints: [usize; 2],
    curvature: Option<Curvature>,
    label: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a quadratic, cubic or circle curvature with its params")]
enum Curvature {
    Old([f64; 2]),
    Typed(Curve),
}

#[derive(Deserialize)]
#[serde(tag = "type", content = "params", rename_all = "lowercase")]
enum Curve {
    Quadratic([[f64; 2]; 1]),
    Cubic([[f64; 2]; 2]),
    /// The radius, whether it is the large arc, and whether it turns anticlockwise.
    Circle(f64, Flag, Flag),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
enum Flag {
    Bool(bool),
    Number(f64),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a panel's name with an edge's index, or a flag")]
enum StitchItem {
    Edge { panel: String, edge: usize },
    Flag(String),
}

impl Garment {
    /// Reads a pattern in GarmentCode's JSON. Its edges are named by their indices.
    ///
    /// # Errors
    /// The text is not such a pattern, or a panel or a stitch makes no sense.
    pub fn from_garment_code(name: &str, json: &str) -> Result<Self> {
        let json = json.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']);
        let mut reader = serde_json::Deserializer::from_str(json);
        let File { pattern, properties } =
            serde_path_to_error::deserialize(&mut reader).map_err(|cause| {
                Error::new(format_args!("it is not a GarmentCode pattern: {cause}"))
            })?;
        reader.end().map_err(Error::new)?;
        if properties.units_in_meter.is_some_and(|units| units <= 0.0) {
            return Err(Error::new("properties.units_in_meter must be more than zero"));
        }
        let mut garment = Self::new(name);
        for (name, entry) in &pattern.panels {
            let entry = serde_path_to_error::deserialize(entry)
                .map_err(|cause| Error::in_panel(name, cause))?;
            garment.add(properties.panel(name, entry)?)?;
        }
        if !properties.normalized_edge_loops {
            let guess = "its edge loops are not marked as normalized, and were taken as they are";
            garment.warnings.push(guess.to_owned());
        }
        for (index, stitch) in pattern.stitches.iter().flatten().enumerate() {
            let seam = seam(&garment, stitch).and_then(|seam| garment.add_seam(seam));
            seam.map_err(|cause| Error::new(format_args!("stitch {index}: {cause}")))?;
        }
        Ok(garment)
    }
}

fn seam(garment: &Garment, stitch: &[StitchItem]) -> Result<Seam> {
    let (mut edges, mut flipped) = (Vec::new(), false);
    for item in stitch {
        match item {
            StitchItem::Flag(flag) => flipped |= flag == "right_wrong",
            StitchItem::Edge { panel, edge } => {
                let index = garment.panels().iter().position(|known| known.name == *panel);
                let panel =
                    index.ok_or_else(|| Error::new(format_args!("no panel is `{panel}`")))?;
                edges.push(EdgeId { panel, edge: *edge });
            }
        }
    }
    Ok(Seam { edges: edges.try_into().map_err(|_| Error::new("it must join two edges"))?, flipped })
}

impl Properties {
    fn panel(&self, name: &str, entry: PanelEntry) -> Result<Panel> {
        let metres = self.units_in_meter.unwrap_or(100.0).recip() as f32;
        let corners: Vec<DVec2> = entry.vertices.iter().map(|&corner| corner.into()).collect();
        let middle = match self.normalize_panel_translation {
            true => (corners.iter().sum::<DVec2>() / corners.len() as f64).as_vec2(),
            false => Vec2::ZERO,
        };
        let mut edges = Vec::new();
        for (index, EdgeEntry { endpoints, curvature, label }) in entry.edges.iter().enumerate() {
            let [Some(&from), Some(&to)] = endpoints.map(|end| corners.get(end)) else {
                let cause =
                    format_args!("it ends at a vertex past the {} that there are", corners.len());
                return Err(Error::on_edge(name, &index.to_string(), cause));
            };
            let points = self.curve(from, to, curvature.as_ref()).into_iter();
            let edge =
                Edge::new(index.to_string(), points.map(|at| (at - middle) * metres).collect());
            edges.push(Edge { hold: label.as_deref().and_then(hold), ..edge });
        }

        let turn =
            drapery_geom::Transform::from_euler(Vec3::from(entry.rotation).map(f32::to_radians));
        let origin = (Vec3::from(entry.translation) + middle.extend(0.0)) * metres;
        let mut map = Affine3A::from_rotation_translation(turn.rotation, origin);
        // The outer face is the one from which the loop looks anticlockwise.
        if signed_area(&edges) < 0.0 {
            edges.iter_mut().flat_map(|edge| &mut edge.points).for_each(|at| at.x = -at.x);
            map *= Affine3A::from_scale(Vec3::new(-1.0, 1.0, -1.0));
        }
        if !map.is_finite() || origin.length() > 100.0 {
            return Err(Error::in_panel(name, "its translation or rotation is out of range"));
        }
        let panel = Panel::new(name, edges)?;
        let side = Side::of(panel.outline().map(|at| map.transform_point3(at.extend(0.0)).x).sum());
        let part = match entry.label.as_deref() {
            Some("arm") => Some(Part::Arm(side)),
            Some("body") => Some(Part::Torso),
            // Skirts have this label too.
            Some("leg") => Some(Part::Waist),
            _ => None,
        };
        Ok(panel.placed(Placement::At(map, part)))
    }

    fn curve(&self, from: DVec2, to: DVec2, curvature: Option<&Curvature>) -> Vec<Vec2> {
        let point = |at: DVec2| Point::new(at.x, at.y);
        let relative = |[u, v]: [f64; 2]| point(from + u * (to - from) + v * (to - from).perp());
        let (start, end) = (point(from), point(to));
        match curvature {
            None => sample(Line::new(start, end).into()),
            Some(&Curvature::Old([x, y]))
                if self.curvature_coords.as_deref() == Some("absolute") =>
            {
                sample(QuadBez::new(start, Point::new(x, y), end).into())
            }
            Some(&(Curvature::Old(control) | Curvature::Typed(Curve::Quadratic([control])))) => {
                sample(QuadBez::new(start, relative(control), end).into())
            }
            Some(&Curvature::Typed(Curve::Cubic([first, second]))) => {
                sample(CubicBez::new(start, relative(first), relative(second), end).into())
            }
            Some(&Curvature::Typed(Curve::Circle(radius, large, anticlockwise))) => {
                arc(from, to, radius, large.is_set(), anticlockwise.is_set())
            }
        }
    }
}

impl Flag {
    fn is_set(self) -> bool {
        matches!(self, Self::Bool(true)) || matches!(self, Self::Number(number) if number != 0.0)
    }
}

fn arc(from: DVec2, to: DVec2, radius: f64, large: bool, anticlockwise: bool) -> Vec<Vec2> {
    // A half circle's radius can round to just under half its chord.
    let half = from.distance(to) / 2.0;
    let radius = radius.max(half);
    let rise =
        (radius * radius - half * half).sqrt() * if large == anticlockwise { -1.0 } else { 1.0 };
    let center = from.midpoint(to) + rise * (to - from).perp().normalize_or_zero();
    let short = 2.0 * (half / radius).asin();
    let angle = if large { TAU - short } else { short } * if anticlockwise { 1.0 } else { -1.0 };
    let point = |step| {
        center + DVec2::from_angle(angle * step as f64 / ARC_STEPS as f64).rotate(from - center)
    };
    (0..=ARC_STEPS).map(|step| point(step).as_vec2()).collect()
}

fn hold(label: &str) -> Option<Hold> {
    match label {
        "lower_interface" => Some(Hold::Waist),
        "strapless_top" => Some(Hold::Chest),
        "left_collar" | "right_collar" => Some(Hold::Neck),
        _ => None,
    }
}
