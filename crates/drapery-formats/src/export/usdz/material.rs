//! Surfaces as networks round `UsdPreviewSurface`.

use drapery_scene::{AlphaMode, Wrap};

use super::text::{Layer, tuple};
use crate::export::surface::{Input, Map, Surface};

pub(super) fn write(layer: &mut Layer, surface: &Surface) {
    let path = format!("/Scene/Materials/{}", surface.name);
    layer.open("Material", &surface.name, "");
    layer.line(format_args!("token outputs:surface.connect = <{path}/Surface.outputs:surface>"));
    open_shader(layer, "Surface", "UsdPreviewSurface");
    let is_opaque = surface.alpha_mode == AlphaMode::Opaque;
    let inputs = [
        ("color3f inputs:diffuseColor", Some(Input::Color), "rgb", tuple(surface.color.to_array())),
        (
            "color3f inputs:emissiveColor",
            Some(Input::Emissive),
            "rgb",
            tuple(surface.emissive.to_array()),
        ),
        (
            "float inputs:opacity",
            (!is_opaque).then_some(Input::Color),
            "a",
            surface.opacity.to_string(),
        ),
        ("float inputs:roughness", Some(Input::Roughness), "r", surface.roughness.to_string()),
        ("float inputs:metallic", Some(Input::Metallic), "r", surface.metallic.to_string()),
        ("normal3f inputs:normal", Some(Input::Normal), "rgb", tuple([0, 0, 1])),
    ];
    for (attribute, input, output, value) in inputs {
        match input.and_then(|input| surface.map(input)) {
            Some(map) => layer.line(format_args!(
                "{attribute}.connect = <{path}/{}.outputs:{output}>",
                name(map)
            )),
            None => layer.line(format_args!("{attribute} = {value}")),
        }
    }
    if surface.alpha_mode == AlphaMode::Mask {
        layer.line(format_args!("float inputs:opacityThreshold = {}", surface.alpha_cutoff));
    }
    layer.line("token outputs:surface");
    layer.close();
    if !surface.maps.is_empty() {
        open_shader(layer, "Coordinates", "UsdPrimvarReader_float2");
        layer.line("string inputs:varname = \"st\"");
        layer.line("float2 outputs:result");
        layer.close();
    }
    surface.maps.iter().for_each(|map| write_map(layer, &path, map));
    layer.close();
}

fn write_map(layer: &mut Layer, material: &str, map: &Map) {
    let mut coordinates = "Coordinates".to_owned();
    if let Some((scale, angle, offset)) = map.transform.map(|it| it.to_scale_angle_translation()) {
        coordinates = format!("{}Placement", name(map));
        open_shader(layer, &coordinates, "UsdTransform2d");
        layer.line(format_args!(
            "float2 inputs:in.connect = <{material}/Coordinates.outputs:result>"
        ));
        layer.line(format_args!("float2 inputs:scale = {}", tuple(scale.to_array())));
        layer.line(format_args!("float inputs:rotation = {}", angle.to_degrees()));
        layer.line(format_args!("float2 inputs:translation = {}", tuple(offset.to_array())));
        layer.line("float2 outputs:result");
        layer.close();
    }
    open_shader(layer, name(map), "UsdUVTexture");
    layer.line(format_args!("asset inputs:file = @{}@", map.file));
    layer
        .line(format_args!("float2 inputs:st.connect = <{material}/{coordinates}.outputs:result>"));
    for (axis, wrap) in [("S", map.sampler.wrap_u), ("T", map.sampler.wrap_v)] {
        let mode = match wrap {
            Wrap::Repeat => "repeat",
            Wrap::MirroredRepeat => "mirror",
            Wrap::ClampToEdge => "clamp",
        };
        layer.line(format_args!("token inputs:wrap{axis} = \"{mode}\""));
    }
    let space = if matches!(map.input, Input::Color | Input::Emissive) { "sRGB" } else { "raw" };
    layer.line(format_args!("token inputs:sourceColorSpace = \"{space}\""));
    if map.input == Input::Normal {
        layer.line("float4 inputs:scale = (2, 2, 2, 1)");
        layer.line("float4 inputs:bias = (-1, -1, -1, 0)");
    }
    for output in ["float3 outputs:rgb", "float outputs:r", "float outputs:a"] {
        layer.line(output);
    }
    layer.close();
}

fn open_shader(layer: &mut Layer, name: &str, id: &str) {
    layer.open("Shader", name, "");
    layer.line(format_args!("uniform token info:id = \"{id}\""));
}

fn name(map: &Map) -> &'static str {
    match map.input {
        Input::Color => "Color",
        Input::Roughness => "Roughness",
        Input::Metallic => "Metallic",
        Input::Normal => "Normal",
        Input::Emissive => "Emissive",
    }
}
