//! Garments that are drafted to a body's measurements.
//!
//! Outlines are SVG paths in metres, with y down. Each is the wearer's left half, seen from outside.

mod bottoms;
mod tops;

use std::str::FromStr;

use drapery_pattern::{Error, Facing, Garment, Panel, Part, Placement, Result};
use glam::Vec2;

use crate::body::Measurements;

/// A kind of garment that can be drafted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Block {
    /// With a crew neck and short sleeves.
    Tshirt,
    /// Flared, on a waistband.
    Skirt,
    /// A sleeveless bodice on a flared skirt.
    Dress,
    /// Straight, on a waistband.
    Trousers,
}

/// What can be chosen of a [`Block`], in metres. `None` is what suits the body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Style {
    /// From the top of the garment to its hem.
    pub length: Option<f32>,
    /// From the shoulder to the cuff. Zero is no sleeve.
    pub sleeve: Option<f32>,
    /// How much wider than the body it is, round the chest or the hips.
    pub ease: Option<f32>,
}

impl Block {
    /// Each with its name.
    pub const ALL: [(&str, Self); 4] = [
        ("tshirt", Self::Tshirt),
        ("skirt", Self::Skirt),
        ("dress", Self::Dress),
        ("trousers", Self::Trousers),
    ];

    /// Its name in [`ALL`](Self::ALL).
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    /// The pattern for a body.
    ///
    /// # Errors
    /// The style asks for what cannot be cut for that body. The message gives the range.
    pub fn draft(self, body: &Measurements, style: Style) -> Result<Garment> {
        let mut garment = Garment::new(self.name());
        if style.sleeve.is_some() && matches!(self, Self::Skirt | Self::Trousers) {
            return Err(Error::new(format_args!("`{}` has no sleeves", self.name())));
        }
        let draft = match self {
            Self::Tshirt => tops::tshirt,
            Self::Dress => tops::dress,
            Self::Skirt => bottoms::skirt,
            Self::Trousers => bottoms::trousers,
        };
        draft(&mut garment, body, style).map(|()| garment)
    }
}

impl FromStr for Block {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let spelled = text.trim().replace('-', "");
        let found = Self::ALL.iter().find(|block| block.0.eq_ignore_ascii_case(&spelled));
        let unknown = || {
            Error::new(format_args!(
                "the built-in garments are {}",
                Self::ALL.map(|it| it.0).join(", ")
            ))
        };
        found.map(|block| block.1).ok_or_else(unknown)
    }
}

/// What was asked for, if it is in range, or else the usual.
fn choose(what: &str, asked: Option<f32>, usual: f32, [least, most]: [f32; 2]) -> Result<f32> {
    match asked {
        Some(asked) if !(least..=most).contains(&asked) => Err(Error::new(format_args!(
            "on this body the {what} must be from {:.0} to {:.0} cm, not {:.0}",
            (100.0 * least).ceil(),
            (100.0 * most).floor(),
            100.0 * asked
        ))),
        _ => Ok(asked.unwrap_or(usual)),
    }
}

/// An outline in the making: SVG path data, and the name of each edge.
struct Pen(String, Vec<&'static str>);

impl Pen {
    fn at(start: Vec2) -> Self {
        Self(format!("M {} {}", start.x, start.y), Vec::new())
    }

    /// Draws an edge to the last of `points`. One or two before it make it a Bézier curve.
    fn draw(mut self, name: &'static str, points: &[Vec2]) -> Self {
        self.0 += [" L", " Q", " C"][points.len() - 1];
        self.0.extend(points.iter().map(|point| format!(" {} {}", point.x, point.y)));
        self.1.push(name);
        self
    }

    fn panel(self, name: &str, part: Part, facing: Facing) -> Result<Panel> {
        Ok(Panel::from_path(name, &self.0, &self.1, 1.0)?.placed(Placement::On(part, facing)))
    }
}

/// Adds a band that closes on itself, and sews it along `edges`, which go round the body from the
/// middle of the back to the wearer's right. It is `share` of their length.
fn add_band(
    garment: &mut Garment,
    name: &str,
    part: Part,
    width: f32,
    share: f32,
    edges: [&str; 4],
) -> Result<()> {
    const PARTS: [&str; 4] = ["right_back", "right_front", "left_front", "left_back"];
    let (mut pen, mut x) = (Pen::at(Vec2::ZERO).draw("start", &[width * Vec2::Y]), 0.0);
    for (own, edge) in PARTS.into_iter().zip(edges) {
        x += share * garment.edge(garment.find(edge)?[0]).length();
        pen = pen.draw(own, &[Vec2::new(x, width)]);
    }
    garment.add(pen.draw("end", &[x * Vec2::X]).draw("top", &[Vec2::ZERO]).panel(
        name,
        part,
        Facing::Around,
    )?)?;
    garment.sew(&format!("{name}.start"), &format!("{name}.end"))?;
    PARTS
        .into_iter()
        .zip(edges)
        .try_for_each(|(own, edge)| garment.sew(&format!("{name}.{own}"), edge))
}
