//! Scenes from code: new entities, and their meshes, materials, lights and cameras.

use std::sync::Arc;

use drapery::glam::{Vec2, Vec3};
use drapery::viewer::{Command, Navigation};
use drapery::{
    AlphaMode, Camera, Color, Entity, Geometry, Light, LightKind, Material, Mesh, Primitive,
};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::Session;
use crate::{Result, json};

/// These three are as in types.ts.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MaterialOptions {
    color: Option<String>,
    emissive: Option<String>,
    roughness: Option<f32>,
    metallic: Option<f32>,
    opacity: Option<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LightOptions {
    r#type: String,
    color: Option<String>,
    intensity: Option<f32>,
    range: Option<f32>,
    angle: Option<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CameraOptions {
    fov: Option<f32>,
    height: Option<f32>,
}

#[wasm_bindgen]
impl Session {
    /// An empty entity, at its parent's origin.
    pub fn spawn(&mut self, parent: Option<f64>) -> Result<f64> {
        let parent = parent.map(|id| self.entity(id)).transpose()?;
        let scene = self.viewer.stage_mut().scene_mut();
        Ok(json::id(if let Some(parent) = parent {
            scene.spawn_child(parent)?
        } else {
            scene.spawn()
        }))
    }

    /// A copy of an entity and all below it.
    pub fn duplicate(&mut self, id: f64) -> Result<f64> {
        let entity = self.entity(id)?;
        Ok(json::id(self.viewer.stage_mut().scene_mut().duplicate(entity)?))
    }

    /// Gives an entity these triangles, in the material that it had. Normals and texture coordinates
    /// may be empty.
    pub fn set_mesh(
        &mut self,
        id: f64,
        positions: &[f32],
        indices: &[u32],
        normals: &[f32],
        uvs: &[f32],
    ) -> Result {
        let entity = self.not_cloth(id)?;
        let vectors = |name, numbers| {
            Ok::<_, JsError>(Vec::from_iter(groups(name, numbers)?.iter().copied().map(Vec3::from)))
        };
        let mut geometry = Geometry::from_triangles(
            vectors("positions", positions)?,
            groups("indices", indices)?.to_vec(),
        );
        geometry.normals = vectors("normals", normals)?;
        geometry.uvs.extend(
            (!uvs.is_empty())
                .then_some(groups("uvs", uvs)?.iter().copied().map(Vec2::from).collect()),
        );
        let scene = self.viewer.stage_mut().scene_mut();
        let old =
            scene.mesh(entity).and_then(|mesh| Some(mesh.primitives.first()?.material.clone()));
        let material = old.unwrap_or_else(|| {
            let mut plain = Material::dielectric(Vec3::splat(0.6), 0.6);
            plain.double_sided = true;
            plain.into()
        });
        Ok(scene.set_mesh(entity, Mesh::from(Primitive::new(geometry)?.with_material(material)))?)
    }

    /// Changes what `MaterialOptions` name in each of a mesh's materials.
    pub fn set_material(&mut self, id: f64, options: &str) -> Result {
        let (entity, options) = (self.entity(id)?, json::parse::<MaterialOptions>(options)?);
        let [color, emissive] = [linear(&options.color)?, linear(&options.emissive)?];
        let mut shares =
            [options.roughness, options.metallic, options.opacity].into_iter().flatten();
        require(
            shares.all(|it| (0.0..=1.0).contains(&it)),
            "roughness, metallic and opacity are from 0 to 1",
        )?;
        let scene = self.viewer.stage_mut().scene_mut();
        let mesh =
            scene.mesh(entity).cloned().ok_or_else(|| JsError::new("that entity has no mesh"))?;
        for (index, primitive) in mesh.primitives.iter().enumerate() {
            let mut it = Material::clone(&primitive.material);
            it.base_color = color
                .unwrap_or(it.base_color.truncate())
                .extend(options.opacity.unwrap_or(it.base_color.w));
            it.alpha_mode = options.opacity.map_or(it.alpha_mode, |it| {
                if it < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque }
            });
            it.emissive = emissive.unwrap_or(it.emissive);
            it.roughness = options.roughness.unwrap_or(it.roughness);
            it.metallic = options.metallic.unwrap_or(it.metallic);
            scene.set_material(entity, index, Arc::new(it))?;
        }
        Ok(())
    }

    /// Makes an entity a light, as its `LightOptions` say, or with null no longer one.
    pub fn set_light(&mut self, id: f64, options: &str) -> Result {
        let (entity, options) = (self.entity(id)?, json::parse::<Option<LightOptions>>(options)?);
        let light = options.map(LightOptions::light).transpose()?;
        Ok(self.viewer.stage_mut().scene_mut().set_light(entity, light)?)
    }

    /// The same for a camera and its `CameraOptions`.
    pub fn set_camera(&mut self, id: f64, options: &str) -> Result {
        let (entity, options) = (self.entity(id)?, json::parse::<Option<CameraOptions>>(options)?);
        let camera = options.map(CameraOptions::camera).transpose()?;
        Ok(self.viewer.stage_mut().scene_mut().set_camera(entity, camera)?)
    }

    /// Follows an entity's camera, or with none goes back to orbiting from there.
    pub fn look_through(&mut self, id: Option<f64>) -> Result {
        let entity = id.map(|id| self.entity(id)).transpose()?;
        require(
            entity.is_none_or(|it| self.viewer.scene().camera(it).is_some()),
            "that entity has no camera",
        )?;
        Ok(self
            .viewer
            .run(Command::Navigate(entity.map_or(Navigation::Orbit, Navigation::Camera)))?)
    }
}

impl Session {
    fn not_cloth(&self, id: f64) -> Result<Entity> {
        let entity = self.entity(id)?;
        require(
            !self.viewer.stage().is_cloth(entity),
            "that entity is cloth; remove its cloth first",
        )
        .map(|()| entity)
    }
}

impl LightOptions {
    fn light(self) -> Result<Light> {
        let angle = self.angle.unwrap_or(std::f32::consts::FRAC_PI_4);
        require(
            angle > 0.0 && angle <= std::f32::consts::FRAC_PI_2,
            "a spot's angle is above 0 and at most a quarter turn",
        )?;
        require(
            self.intensity.is_none_or(|it| it >= 0.0) && self.range.is_none_or(|it| it > 0.0),
            "a light's intensity is zero or more, and its range above zero",
        )?;
        let kinds = [
            LightKind::Directional,
            LightKind::Point,
            LightKind::Spot { inner_angle: 0.75 * angle, outer_angle: angle },
        ];
        let kind = json::choose(
            "type of light",
            ["directional", "point", "spot"].into_iter(),
            &self.r#type,
        )?;
        let mut light = Light::new(kinds[kind], self.intensity.unwrap_or(1.0));
        (light.color, light.range) = (linear(&self.color)?.unwrap_or(Vec3::ONE), self.range);
        Ok(light)
    }
}

impl CameraOptions {
    fn camera(self) -> Result<Camera> {
        match (self.fov.unwrap_or(0.6), self.height) {
            (fov, None) if fov > 0.0 && fov < std::f32::consts::PI => Ok(Camera::perspective(fov)),
            (_, Some(height)) if height > 0.0 && self.fov.is_none() => {
                Ok(Camera::orthographic(height / 2.0))
            }
            _ => Err(JsError::new("a camera takes a fov in radians, or a height above zero")),
        }
    }
}

fn require(holds: bool, cause: &str) -> Result {
    holds.then_some(()).ok_or_else(|| JsError::new(cause))
}

fn groups<'a, T, const N: usize>(name: &str, numbers: &'a [T]) -> Result<&'a [[T; N]]> {
    let (groups, rest) = numbers.as_chunks();
    require(
        rest.is_empty(),
        &format!("{name} come in groups of {N}, and there are {}", numbers.len()),
    )
    .map(|()| groups)
}

fn linear(color: &Option<String>) -> Result<Option<Vec3>> {
    Ok(color.as_deref().map(str::parse::<Color>).transpose()?.map(Color::linear))
}
