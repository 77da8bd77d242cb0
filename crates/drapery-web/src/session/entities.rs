//! The scene graph. Every method that takes an id fails if that entity is gone.

use drapery::glam::{Affine3A, Mat4, Quat, Vec4};
use drapery::{Entity, Keep, Visibility};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::Session;
use crate::{Result, json};

/// `EntityEdit` in types.ts.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Edit {
    Name(String),
    Visible(bool),
    Parent(Option<f64>),
    Position([f32; 3]),
    Rotation([f32; 4]),
    Scale([f32; 3]),
    Matrix([f32; 16]),
    WorldPosition([f32; 3]),
    WorldRotation([f32; 4]),
    WorldScale([f32; 3]),
    WorldMatrix([f32; 16]),
}

#[wasm_bindgen]
impl Session {
    /// Every entity.
    pub fn entities(&self) -> Vec<f64> {
        self.viewer.scene().entities().map(json::id).collect()
    }

    /// The root of the model that was opened.
    pub fn root(&self) -> Option<f64> {
        self.root.filter(|&root| self.viewer.scene().contains(root)).map(json::id)
    }

    /// An entity of this name.
    pub fn find(&self, name: &str) -> Option<f64> {
        self.viewer.scene().find(name).map(json::id)
    }

    /// The entity's children.
    pub fn children(&self, id: f64) -> Result<Vec<f64>> {
        Ok(self.viewer.scene().children(self.entity(id)?).map(json::id).collect())
    }

    /// The entity's own properties.
    #[wasm_bindgen(unchecked_return_type = "Api.EntityState")]
    pub fn read(&self, id: f64) -> Result<JsValue> {
        let (scene, entity) = (self.viewer.scene(), self.entity(id)?);
        let columns = |matrix: Affine3A| Mat4::from(matrix).to_cols_array();
        Ok(json::to_js(json!({
            "name": scene.name(entity).unwrap_or_default(),
            "visible": scene.visibility(entity) != Some(Visibility::Hidden),
            "parent": scene.parent(entity).map(json::id),
            "position": scene.position(entity).map(|it| it.to_array()),
            "rotation": scene.rotation(entity).map(|it| it.to_array()),
            "scale": scene.scale(entity).map(|it| it.to_array()),
            "matrix": scene.matrix(entity).map(columns),
            "worldPosition": scene.world_position(entity).map(|it| it.to_array()),
            "worldRotation": scene.world_rotation(entity).map(|it| it.to_array()),
            "worldScale": scene.world_scale(entity).map(|it| it.to_array()),
            "worldMatrix": scene.world_matrix(entity).map(columns),
        })))
    }

    /// Makes an `EntityEdit`. One that the scene refuses changes nothing.
    pub fn write(&mut self, id: f64, edit: &str) -> Result {
        let (entity, edit) = (self.entity(id)?, json::parse(edit)?);
        let parent = if let Edit::Parent(Some(id)) = edit { Some(self.entity(id)?) } else { None };
        let scene = self.viewer.stage_mut().scene_mut();
        Ok(match edit {
            Edit::Name(name) => scene.set_name(entity, name),
            Edit::Visible(true) => scene.set_visibility(entity, Visibility::default()),
            Edit::Visible(false) => scene.set_visibility(entity, Visibility::Hidden),
            Edit::Parent(_) => scene.set_parent(entity, parent, Keep::World),
            Edit::Position(to) => scene.set_position(entity, to.into()),
            Edit::Rotation(to) => scene.set_rotation(entity, Quat::from_array(to)),
            Edit::Scale(to) => scene.set_scale(entity, to.into()),
            Edit::Matrix(to) => scene.set_matrix(entity, affine(to)?),
            Edit::WorldPosition(to) => scene.set_world_position(entity, to.into()),
            Edit::WorldRotation(to) => scene.set_world_rotation(entity, Quat::from_array(to)),
            Edit::WorldScale(to) => scene.set_world_scale(entity, to.into()),
            Edit::WorldMatrix(to) => scene.set_world_matrix(entity, affine(to)?),
        }?)
    }

    /// Removes the entity and all below it.
    pub fn despawn(&mut self, id: f64) -> Result {
        let entity = self.entity(id)?;
        let stage = self.viewer.stage_mut();
        stage.scene_mut().despawn(entity)?;
        Ok(stage.step(0.0).map(drop)?)
    }

    /// The tight world box of an entity and all below it, or of everything.
    #[wasm_bindgen(unchecked_return_type = "Api.Bounds | null")]
    pub fn bounds(&self, id: Option<f64>) -> Result<JsValue> {
        let (scene, entity) = (self.viewer.scene(), id.map(|id| self.entity(id)).transpose()?);
        let bounds = entity.map_or_else(|| scene.bounds(), |entity| scene.subtree_bounds(entity));
        Ok(json::to_js(json::bounds(bounds)))
    }
}

impl Session {
    pub(super) fn entity(&self, id: f64) -> Result<Entity> {
        let entity = self.viewer.scene().find_by_id(id as u64);
        entity.ok_or_else(|| JsError::new("that entity has been removed"))
    }
}

fn affine(columns: [f32; 16]) -> Result<Affine3A> {
    let matrix = Mat4::from_cols_array(&columns);
    match matrix.row(3).abs_diff_eq(Vec4::W, 1e-6) {
        true => Ok(Affine3A::from_mat4(matrix)),
        false => Err(JsError::new("a matrix goes by columns, and its last row is 0, 0, 0, 1")),
    }
}
