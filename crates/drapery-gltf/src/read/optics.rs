//! Cameras and lights.

use std::f32::consts::{FRAC_PI_4, PI};

use drapery_scene::{Camera, Light, LightKind, Projection};

use super::{Context, DEFAULTED};
use crate::Result;
use crate::json::At;

impl Context<'_> {
    pub(super) fn camera(&mut self, at: &At<'_>) -> Result<Camera> {
        Ok(self.warnings.tolerate(camera(at), DEFAULTED)?.unwrap_or_default())
    }

    pub(super) fn light(&mut self, at: &At<'_>) -> Result<Light> {
        let light = self.warnings.tolerate(light(at), "the light is left dark")?;
        Ok(light.unwrap_or(Light::new(LightKind::Point, 0.0)))
    }
}

fn camera(at: &At<'_>) -> Result<Camera> {
    let is_orthographic = at.value["type"] == "orthographic" || at.get("perspective").is_none();
    let lens = at.need(if is_orthographic { "orthographic" } else { "perspective" })?;
    let projection = if is_orthographic {
        let half_height = positive(&lens, "ymag");
        let half_height = half_height.ok_or_else(|| lens.error("ymag is not positive"))?;
        Projection::Orthographic { half_height, half_width: positive(&lens, "xmag") }
    } else {
        let vertical_fov = positive(&lens, "yfov").filter(|&angle| angle < PI);
        let vertical_fov = vertical_fov.ok_or_else(|| lens.error("yfov is not in 0..π radians"))?;
        Projection::Perspective { vertical_fov, aspect: positive(&lens, "aspectRatio") }
    };
    let mut camera = Camera::new(projection);
    camera.near = if is_orthographic { lens.optional("znear")? } else { positive(&lens, "znear") };
    camera.far = positive(&lens, "zfar").filter(|&far| Some(far) > camera.near);
    Ok(camera)
}

fn light(at: &At<'_>) -> Result<Light> {
    let cone = at.get("spot").unwrap_or(*at);
    let spot = LightKind::Spot {
        inner_angle: cone.or("innerConeAngle", 0.0)?,
        outer_angle: cone.or("outerConeAngle", FRAC_PI_4)?,
    };
    let kinds =
        [("directional", LightKind::Directional), ("point", LightKind::Point), ("spot", spot)];
    let mut light = Light::new(at.need("type")?.lookup(&kinds)?, at.or("intensity", 1.0)?);
    light.color = at.or("color", [1.0; 3])?.into();
    light.range = positive(at, "range");
    Ok(light)
}

/// Writers spell "no limit" as zero, as a negative number or as infinity.
fn positive<'a>(at: &At<'a>, key: &'a str) -> Option<f32> {
    at.required(key).ok().filter(|&number| number > 0.0)
}
