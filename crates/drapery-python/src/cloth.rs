//! A cloth's fabric and pins, and hands on it.

use drapery::cloth::Fabric;
use drapery::glam::Vec3;
use drapery::{Color, Edge, Look, Pin, Ray, Region, Stage};
use pyo3::prelude::*;

use crate::entities::Entity;
use crate::shared::Outcome;

const NOT_CLOTH: &str = "the entity is not cloth";

#[pyclass(frozen)]
pub struct Cloth(pub Entity);

#[pyclass(frozen)]
pub struct Grab {
    cloth: Entity,
    grab: drapery::Grab,
}

pub fn fabric(name: &str) -> Outcome<Fabric> {
    let names = || Vec::from_iter(Fabric::PRESETS.iter().map(|preset| preset.0)).join(", ");
    Ok(Fabric::named(name)
        .ok_or_else(|| format!("there is no fabric {name:?}; the fabrics are {}", names()))?)
}

pub fn look(color: Option<&str>) -> Outcome<Look> {
    Ok(color.map(str::parse::<Color>).transpose()?.map(Look::dyed).unwrap_or_default())
}

fn region(sides: &[String], vertices: Vec<usize>) -> Outcome<Region> {
    let edge = |name: &String| match name.as_str() {
        "top" => Ok(Edge::Top),
        "bottom" => Ok(Edge::Bottom),
        "left" => Ok(Edge::Left),
        "right" => Ok(Edge::Right),
        _ => Err(format!("there is no edge {name:?}; the edges are top, bottom, left and right")),
    };
    Ok(match sides {
        [] => Region::Vertices(vertices),
        [side] => Region::Edge(edge(side)?),
        [a, b] => Region::Corner(edge(a)?, edge(b)?),
        _ => return Err("a corner is where two edges meet, as in \"top left\"".into()),
    })
}

/// A hand is held by a ray, so this one looks down on `point` from a metre above it.
fn ray_onto(point: Vec3, stage: &Stage) -> Ray {
    Ray::new(point + Vec3::Y / stage.unit().metres(), Vec3::NEG_Y)
}

#[pymethods]
impl Cloth {
    fn fabric(&self, py: Python<'_>) -> PyResult<Option<&'static str>> {
        let own = self.0.with(py, |stage, it| Ok(stage.fabric(it).ok_or(NOT_CLOTH)?))?;
        Ok(Fabric::PRESETS.iter().find(|preset| preset.1 == own).map(|preset| preset.0))
    }

    fn set_fabric(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        self.0.with(py, |stage, it| Ok(stage.set_fabric(it, fabric(name)?)?))
    }

    fn color(&self, py: Python<'_>) -> PyResult<Option<String>> {
        self.0.with(py, |stage, it| Ok(stage.color(it).map(|color| color.to_string())))
    }

    fn set_color(&self, py: Python<'_>, color: Option<&str>) -> PyResult<()> {
        self.0.with(py, |stage, it| {
            let mut look = stage.look(it).ok_or(NOT_CLOTH)?.clone();
            look.color = color.map(str::parse).transpose()?;
            Ok(stage.set_look(it, look)?)
        })
    }

    fn strains(&self, py: Python<'_>) -> PyResult<Vec<f32>> {
        self.0.with(py, |stage, it| Ok(stage.strains(it).ok_or(NOT_CLOTH)?))
    }

    fn pin(
        &self,
        py: Python<'_>,
        sides: Vec<String>,
        vertices: Vec<usize>,
        to: Option<&Entity>,
        max_distance: Option<f32>,
    ) -> PyResult<()> {
        self.0.with(py, |stage, it| {
            let mut pin = Pin::new(region(&sides, vertices)?);
            (pin.to, pin.max_distance) = (to.map(|to| self.0.peer(to)).transpose()?, max_distance);
            Ok(stage.pin(it, pin)?)
        })
    }

    fn pinned(&self, py: Python<'_>) -> PyResult<Vec<usize>> {
        self.0.with(py, |stage, it| {
            let own = stage.pinned_vertices().into_iter().filter(|pin| pin.entity == it);
            Ok(own.map(|pin| pin.vertex).collect())
        })
    }

    fn clear_pins(&self, py: Python<'_>) -> PyResult<()> {
        self.0.with(py, |stage, it| Ok(stage.clear_pins(it)?))
    }

    fn grab(&self, py: Python<'_>, vertex: usize) -> PyResult<Grab> {
        let grab = self.0.with(py, |stage, it| {
            let folds = stage.folds(it).ok_or(NOT_CLOTH)?;
            let point = folds
                .get(vertex)
                .ok_or_else(|| format!("there is no vertex {vertex} among {}", folds.len()))?;
            Ok(stage
                .grab_vertex(it, vertex, ray_onto(*point, stage))
                .ok_or("that vertex cannot be held")?)
        })?;
        Ok(Grab { cloth: self.0.again(), grab })
    }
}

#[pymethods]
impl Grab {
    fn move_to(&self, py: Python<'_>, point: [f32; 3]) -> PyResult<()> {
        self.cloth.with(py, |stage, _| {
            stage.grab_distance(self.grab).ok_or("the hand has let go")?;
            Ok(stage.drag(self.grab, ray_onto(point.into(), stage))?)
        })
    }

    fn release(&self, py: Python<'_>, pins: bool) -> PyResult<()> {
        self.cloth.with(py, |stage, _| {
            if pins {
                stage.pin_grab(self.grab)?;
            }
            stage.release(self.grab);
            Ok(())
        })
    }
}
