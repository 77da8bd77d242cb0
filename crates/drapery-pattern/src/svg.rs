//! Panels that are drawn in an SVG file.

use std::collections::BTreeMap;

use kurbo::Affine;
use roxmltree::{Document, Node, ParsingOptions};
use svgtypes::{Length, LengthUnit, Transform, ViewBox};

use crate::error::{Error, Result, list};
use crate::panel::Panel;

const INCH: f64 = 0.0254;
const PIXEL: f64 = INCH / 96.0;

/// The named shapes of an SVG file, at the size at which it would be printed.
#[derive(Clone, Debug)]
pub struct Drawing {
    /// By `id` and by Inkscape's label: path data, and its map to metres.
    shapes: BTreeMap<String, (String, Affine)>,
}

impl Drawing {
    /// Reads each `path`, `polygon` and `rect` that has an `id` or a label.
    ///
    /// # Errors
    /// The text is not SVG, or a transform cannot be read.
    pub fn parse(text: &str) -> Result<Self> {
        let options = ParsingOptions { allow_dtd: true, ..Default::default() };
        let text = text.trim_start_matches(|it: char| it == '\u{feff}' || it.is_whitespace());
        let document = Document::parse_with_options(text, options)
            .map_err(|cause| Error::new(format_args!("it is not SVG: {cause}")))?;
        let (to_metres, mut shapes) =
            (Affine::scale(unit(document.root_element())), BTreeMap::new());
        for (node, path) in document.descendants().filter_map(|node| Some((node, path_of(node)?))) {
            let map =
                node.ancestors().try_fold(Affine::IDENTITY, |map, it| Ok(transform(it)? * map))?;
            for name in node.attributes().filter(|it| ["id", "label"].contains(&it.name())) {
                shapes.insert(name.value().to_owned(), (path.clone(), to_metres * map));
            }
        }
        Ok(Self { shapes })
    }

    /// The panel `name`, from the shape `id`. Its edges are named as by [`Panel::from_path`].
    ///
    /// # Errors
    /// There is no such shape, or as for [`Panel::from_path`].
    pub fn panel(&self, name: &str, id: &str, edges: &[&str]) -> Result<Panel> {
        let (path, to_metres) = self.shapes.get(id).ok_or_else(|| {
            let known = list(self.shapes.keys().map(String::as_str));
            Error::in_panel(name, format_args!("the drawing has no shape `{id}`; it has {known}"))
        })?;
        Panel::from_mapped_path(name, path, edges, *to_metres)
    }
}

fn path_of(node: Node) -> Option<String> {
    let number = |name| Some(node.attribute(name)?.trim().parse::<Length>().ok()?.number);
    match node.tag_name().name() {
        "path" => node.attribute("d").map(str::to_owned),
        "polygon" | "polyline" => Some(format!("M {}", node.attribute("points")?)),
        "rect" => {
            let [x, y] = ["x", "y"].map(|name| number(name).unwrap_or(0.0));
            let (width, height) = (number("width")?, number("height")?);
            Some(format!("M {x} {y} h {width} v {height} H {x}"))
        }
        _ => None,
    }
}

fn transform(node: Node) -> Result<Affine> {
    let Some(text) = node.attribute("transform") else { return Ok(Affine::IDENTITY) };
    let Transform { a, b, c, d, e, f } = text.parse().map_err(|cause| {
        let line = node.document().text_pos_at(node.range().start).row;
        Error::new(format_args!("line {line}: the transform cannot be read: {cause}"))
    })?;
    Ok(Affine::new([a, b, c, d, e, f]))
}

/// The metres in one of the drawing's units.
fn unit(root: Node) -> f64 {
    let stated = || {
        let view: ViewBox = root.attribute("viewBox")?.parse().ok()?;
        let width: Length = root.attribute("width")?.trim().parse().ok()?;
        let metres = match width.unit {
            LengthUnit::Mm => 0.001,
            LengthUnit::Cm => 0.01,
            LengthUnit::In => INCH,
            LengthUnit::Pt => INCH / 72.0,
            LengthUnit::Pc => INCH / 6.0,
            LengthUnit::None | LengthUnit::Px => PIXEL,
            _ => return None,
        };
        Some(width.number * metres / view.w)
    };
    stated().unwrap_or(PIXEL)
}
