//! Outlines that are written as SVG paths.

use glam::Vec2;
use kurbo::{Affine, BezPath, ParamCurve, PathSeg, Point};
use svgtypes::{PathParser, PathSegment, SimplePathSegment, SimplifyingPathParser};

use crate::error::{Error, Result};
use crate::panel::{Edge, Panel};

/// The straight steps that stand for a curve. Over a metre, they stray by 0.1 mm at most.
const STEPS: usize = 64;
/// A path is closed if it ends within this many metres of its start. Drawing programs round.
const CLOSED: f64 = 5e-4;

impl Panel {
    /// A panel from SVG path data, in which y runs down and a unit is so many `metres`.
    ///
    /// Each line, curve or arc is an edge, and so is a gap that `Z` closes. `names` has one name for
    /// each. Neighbours of the same name are one edge. With no names, they are numbered from 1.
    ///
    /// # Errors
    /// The path cannot be read, is not one loop, or has another number of edges; or as for
    /// [`new`](Self::new).
    pub fn from_path(name: &str, path: &str, names: &[&str], metres: f32) -> Result<Self> {
        Self::from_mapped_path(name, path, names, Affine::scale(metres.into()))
    }

    pub(crate) fn from_mapped_path(
        name: &str,
        path: &str,
        names: &[&str],
        to_metres: Affine,
    ) -> Result<Self> {
        let curves = curves(path, Affine::FLIP_Y * to_metres)
            .map_err(|cause| Error::in_panel(name, cause))?;
        if !names.is_empty() && names.len() != curves.len() {
            let (found, named) = (curves.len(), names.len());
            let cause = format_args!("its path has {found} edges, but {named} are named");
            return Err(Error::in_panel(name, cause));
        }
        let mut edges: Vec<Edge> = Vec::new();
        for (index, points) in curves.into_iter().enumerate() {
            let name =
                names.get(index).map_or_else(|| (index + 1).to_string(), |&it| it.to_owned());
            match edges.last_mut().filter(|last| last.name == name) {
                Some(last) => last.points.extend(&points[1..]),
                None => edges.push(Edge::new(name, points)),
            }
        }
        if let [first, .., last] = &mut edges[..]
            && first.name == last.name
        {
            last.points.extend(&first.points[1..]);
            edges.remove(0);
        }
        Self::new(name, edges)
    }
}

/// The points of each of a path's commands, after `map`.
fn curves(path: &str, map: Affine) -> Result<Vec<Vec<Vec2>>, String> {
    let unreadable = |cause| format!("its path cannot be read: {cause}");
    let commands = PathParser::from(path).collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
    let mut whole = BezPath::new();
    for simple in SimplifyingPathParser::from(path) {
        match simple.map_err(unreadable)? {
            SimplePathSegment::MoveTo { .. } if !whole.elements().is_empty() => {
                return Err("its path has more than one loop".to_owned());
            }
            SimplePathSegment::MoveTo { x, y } => whole.move_to((x, y)),
            SimplePathSegment::LineTo { x, y } => whole.line_to((x, y)),
            SimplePathSegment::Quadratic { x1, y1, x, y } => whole.quad_to((x1, y1), (x, y)),
            SimplePathSegment::CurveTo { x1, y1, x2, y2, x, y } => {
                whole.curve_to((x1, y1), (x2, y2), (x, y))
            }
            SimplePathSegment::ClosePath => {}
        }
    }

    // An arc has become several curves, which end where it does.
    let (mut pieces, mut curves) = (whole.segments(), Vec::<Vec<Vec2>>::new());
    for command in commands.iter().filter(|it| !matches!(it, PathSegment::MoveTo { .. })) {
        let Some(first) = pieces.next() else { break };
        let (mut points, mut reached) = (sample(map * first), first.end());
        if let &PathSegment::EllipticalArc { abs, x, y, .. } = command {
            let end = if abs { Point::new(x, y) } else { first.start() + (x, y) };
            while let Some(next) = (reached.distance(end) > 1e-6).then(|| pieces.next()).flatten() {
                points.extend(&sample(map * next)[1..]);
                reached = next.end();
            }
        }
        curves.push(points);
    }
    let start = *curves.first().ok_or("its path is empty")?.first().ok_or("its path is empty")?;
    match curves.last_mut().and_then(|last| last.last_mut()) {
        Some(end) if f64::from(end.distance(start)) < CLOSED => *end = start,
        Some(&mut end) => curves.push(vec![end, start]),
        None => {}
    }
    Ok(curves)
}

/// Points along a line or a curve, from end to end.
pub(crate) fn sample(curve: PathSeg) -> Vec<Vec2> {
    let steps = if matches!(curve, PathSeg::Line(_)) { 1 } else { STEPS };
    let point = |step: usize| curve.eval(step as f64 / steps as f64);
    (0..=steps).map(point).map(|Point { x, y }| Vec2::new(x as f32, y as f32)).collect()
}
