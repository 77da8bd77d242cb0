//! Cloth, pins and wind. A request that fails changes nothing.

use drapery::cloth::{Fabric, Solver};
use drapery::glam::{Quat, Vec3};
use drapery::{Aabb, Color, Edge, Look, Pin, Region, SheetSpec, Size, Unit};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::Session;
use crate::{Result, json};

/// `SheetOptions` in types.ts, with the size as text.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SheetOptions {
    fabric: Option<String>,
    color: Option<String>,
    shape: Option<String>,
    size: Option<String>,
    resolution: Option<u32>,
    position: Option<[f32; 3]>,
    rotation: Option<[f32; 4]>,
}

impl SheetOptions {
    fn spec(&self, unit: Unit) -> Result<SheetSpec> {
        let mut spec = SheetSpec::fitted();
        spec.outline = self.shape.as_deref().map_or(Ok(spec.outline), str::parse)?;
        let size = self.size.as_deref().map(str::parse::<Size>).transpose()?;
        spec.size = size.map(|size| size.in_units_of(unit));
        spec.resolution = self.resolution;
        spec.rotation = self.rotation.map_or(spec.rotation, Quat::from_array);
        Ok(self.position.map_or(spec, |center| spec.at(center.into())))
    }
}

/// `PinRegion` in types.ts.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum PinRegion {
    Edge(String),
    Corner(String, String),
    Box { min: [f32; 3], max: [f32; 3] },
    Vertices(Vec<usize>),
}

#[wasm_bindgen]
impl Session {
    /// Drops a sheet, as its `SheetOptions` say.
    pub fn add_sheet(&mut self, options: &str) -> Result<f64> {
        let options: SheetOptions = json::parse(options)?;
        let stage = self.viewer.stage_mut();
        let spec = options.spec(stage.unit())?;
        let (fabric, look) = (fabric(options.fabric)?, look(options.color)?);
        let sheet = stage.add_sheet(spec, fabric)?;
        stage.set_look(sheet, look)?;
        Ok(json::id(sheet))
    }

    /// Cuts a sheet afresh to the shape that its `SheetOptions` give, and drops it again.
    pub fn cut_sheet(&mut self, id: f64, options: &str) -> Result {
        let spec = json::parse::<SheetOptions>(options)?.spec(self.viewer.stage().unit())?;
        let sheet = self.entity(id)?;
        Ok(self.viewer.stage_mut().set_sheet(sheet, spec)?)
    }

    /// Turns an entity's own mesh into cloth.
    pub fn make_cloth(&mut self, id: f64, name: Option<String>) -> Result {
        let entity = self.entity(id)?;
        Ok(self.viewer.stage_mut().make_cloth(entity, fabric(name)?)?)
    }

    /// Removes a sheet, or gives a mesh back its own shape.
    pub fn remove_cloth(&mut self, id: f64) -> Result {
        let entity = self.entity(id)?;
        Ok(self.viewer.stage_mut().remove_cloth(entity)?)
    }

    /// The entities that are cloth.
    pub fn cloths(&self) -> Vec<f64> {
        self.viewer.stage().cloths().map(json::id).collect()
    }

    /// What a cloth is made of, its colour, and which of its vertices are pinned.
    #[wasm_bindgen(unchecked_return_type = "Api.ClothState")]
    pub fn read_cloth(&self, id: f64) -> Result<JsValue> {
        let (stage, entity) = (self.viewer.stage(), self.entity(id)?);
        let fabric = stage.fabric(entity).ok_or(drapery::Error::NotCloth(entity))?;
        let pinned = stage.pinned_vertices().into_iter().filter(|pin| pin.entity == entity);
        Ok(json::to_js(json!({
            "fabric": Fabric::PRESETS.iter().find(|it| it.1 == fabric).map(|it| it.0),
            "color": stage.color(entity).map(|color| color.to_string()),
            "pinned": pinned.map(|pin| pin.vertex).collect::<Vec<_>>(),
        })))
    }

    /// X, Y and Z of each of a cloth's vertices, in the world.
    pub fn folds(&self, id: f64) -> Result<Vec<f32>> {
        let entity = self.entity(id)?;
        let folds = self.viewer.stage().folds(entity).ok_or(drapery::Error::NotCloth(entity))?;
        Ok(folds.iter().flat_map(|point| point.to_array()).collect())
    }

    /// Changes a cloth to a preset, by default cotton.
    pub fn set_fabric(&mut self, id: f64, name: Option<String>) -> Result {
        let entity = self.entity(id)?;
        Ok(self.viewer.stage_mut().set_fabric(entity, fabric(name)?)?)
    }

    /// Dyes a cloth, by default its fabric's usual colour.
    pub fn set_color(&mut self, id: f64, color: Option<String>) -> Result {
        let entity = self.entity(id)?;
        Ok(self.viewer.stage_mut().set_look(entity, look(color)?)?)
    }

    /// Holds a `PinRegion` where it is, or has a carrier take it along.
    pub fn pin(&mut self, id: f64, region: &str, carrier: Option<f64>) -> Result {
        let mut pin = Pin::new(match json::parse(region)? {
            PinRegion::Edge(name) => Region::Edge(edge(&name)?),
            PinRegion::Corner(a, b) => Region::Corner(edge(&a)?, edge(&b)?),
            PinRegion::Box { min, max } => Region::Box(Aabb::new(min.into(), max.into())),
            PinRegion::Vertices(vertices) => Region::Vertices(vertices),
        });
        pin.to = carrier.map(|id| self.entity(id)).transpose()?;
        let entity = self.entity(id)?;
        Ok(self.viewer.stage_mut().pin(entity, pin)?)
    }

    /// Removes every pin from a cloth.
    pub fn clear_pins(&mut self, id: f64) -> Result {
        let entity = self.entity(id)?;
        Ok(self.viewer.stage_mut().clear_pins(entity)?)
    }

    /// Returns all cloth to where it started.
    pub fn reset_cloth(&mut self) -> Result {
        Ok(self.viewer.stage_mut().reset()?)
    }

    /// Sets the air's velocity, in metres a second.
    pub fn set_wind(&mut self, x: f32, y: f32, z: f32) -> Result {
        Ok(self.viewer.stage_mut().configure(|settings| settings.wind = Vec3::new(x, y, z))?)
    }

    /// How the simulation is going; null with no cloth.
    #[wasm_bindgen(unchecked_return_type = "Api.Simulation | null")]
    pub fn simulation(&self) -> JsValue {
        let stage = self.viewer.stage();
        json::to_js(json!(stage.simulation().map(|cloth| json!({
            "solver": if cloth.solver() == Solver::Gpu { "gpu" } else { "cpu" },
            "vertices": cloth.positions().len(),
            "seconds": cloth.simulated_seconds() - cloth.lag() as f64 / 60.0,
            "settled": stage.is_at_rest(),
            "warnings": cloth.warnings(),
        }))))
    }
}

fn fabric(name: Option<String>) -> Result<Fabric> {
    let Some(name) = name else { return Ok(Fabric::default()) };
    let names = Fabric::PRESETS.iter().map(|preset| preset.0);
    Ok(Fabric::PRESETS[json::choose("fabric", names, &name.trim().to_lowercase())?].1)
}

fn look(color: Option<String>) -> Result<Look> {
    Ok(color.map(|color| color.parse::<Color>()).transpose()?.map(Look::dyed).unwrap_or_default())
}

fn edge(name: &str) -> Result<Edge> {
    let index = json::choose("edge", ["top", "bottom", "left", "right"].into_iter(), name)?;
    Ok([Edge::Top, Edge::Bottom, Edge::Left, Edge::Right][index])
}
