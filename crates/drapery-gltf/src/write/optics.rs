//! Cameras and lights.

use drapery_scene::{Camera, Light, LightKind, Projection};
use serde_json::{Value, json};

use super::builder::{number, numbers, set};
use crate::Result;

/// glTF needs clip planes. Those left to follow the scene are set from its `size`.
pub(super) fn camera(camera: &Camera, size: impl Fn() -> Option<f32>) -> Result<Value> {
    let size = || size().filter(|size| size.is_normal()).unwrap_or(1.0);
    let near = camera.near.unwrap_or_else(|| size() * 1e-3);
    let (kind, members) = match camera.projection {
        Projection::Perspective { vertical_fov, aspect } => (
            "perspective",
            [("yfov", Some(vertical_fov)), ("aspectRatio", aspect), ("zfar", camera.far)],
        ),
        Projection::Orthographic { half_height, half_width } => {
            let (width, far) = (half_width.or(Some(half_height)), camera.far);
            let far = far.or_else(|| Some(near + size() * 1e2));
            ("orthographic", [("xmag", width), ("ymag", Some(half_height)), ("zfar", far)])
        }
    };
    let mut lens = json!({"znear": number(near)?});
    for (key, value) in members {
        set(&mut lens, key, value.map(number).transpose()?);
    }
    Ok(json!({"type": kind, kind: lens}))
}

pub(super) fn light(light: &Light) -> Result<Value> {
    let mut json = match light.kind {
        LightKind::Directional => json!({"type": "directional"}),
        LightKind::Point => json!({"type": "point"}),
        LightKind::Spot { inner_angle, outer_angle } => json!({
            "type": "spot",
            "spot": {"innerConeAngle": number(inner_angle)?, "outerConeAngle": number(outer_angle)?},
        }),
    };
    json["color"] = numbers(light.color.as_ref())?;
    json["intensity"] = number(light.intensity)?;
    set(&mut json, "range", light.range.map(number).transpose()?);
    Ok(json)
}
