//! Phong and the makers' own materials, which `ufbx` brings to one form, as glTF's.
//!
//! A texture takes the place of its colour or number, as in the tools that write these files.

use std::collections::HashMap;
use std::sync::Arc;

use drapery_gltf::{Import, Result};
use drapery_scene::{
    AlphaMode, Image, ImageId, Material, Pixels, Texture, TextureSlot, UvTransform, Wrap,
};
use glam::{Vec2, Vec3};
use ufbx::{MaterialMap, ShaderType, WrapMode};

use super::{four, vector};
use crate::import::clay;
use crate::import::corners::white;
use crate::import::images::Images;

/// An image and one of its four channels.
type Plane<'a> = Option<(&'a Image, usize)>;

struct Converter<'a, 'b> {
    import: &'a mut Import<'b>,
    images: Images,
    packed: HashMap<[Option<(ImageId, usize)>; 4], Image>,
}

pub(super) fn read_all(scene: &ufbx::Scene, import: &mut Import<'_>) -> Result<Vec<Arc<Material>>> {
    let mut converter = Converter { import, images: Images::default(), packed: HashMap::new() };
    scene.materials.iter().map(|source| converter.material(source).map(Arc::new)).collect()
}

impl Converter<'_, '_> {
    fn material(&mut self, source: &ufbx::Material) -> Result<Material> {
        let (pbr, mut material) = (&source.pbr, clay(false));
        material.name = source.element.name.to_string();
        let user = format!("material \"{}\"", material.name);
        let maps = [
            &pbr.base_color,
            &pbr.opacity,
            &pbr.roughness,
            &pbr.metalness,
            &pbr.normal_map,
            &pbr.emission_color,
        ];
        let [color, opacity, roughness, metalness, normal, emission] =
            maps.map(|map| self.texture(map, &user));
        let (color, roughness, metalness, emission) = (color?, roughness?, metalness?, emission?);
        let opacity = opacity?
            .or(self.texture(&source.fbx.transparency_color, &user)?)
            .or(self.texture(&source.fbx.transparency_factor, &user)?);
        // Phong's maps are of shininess, which is the opposite.
        let is_phong = matches!(source.shader_type, ShaderType::FbxPhong | ShaderType::FbxLambert);
        let roughness = roughness.filter(|_| !is_phong);

        let rgb = if color.is_some() {
            Vec3::ONE
        } else {
            color_of(&pbr.base_color).unwrap_or(material.base_color.truncate())
        };
        let stated = source.element.props.find_prop("Opacity").map(|it| it.value_vec4.x as f32);
        let alpha = share(&pbr.opacity).or(stated.filter(|it| (0.0..=1.0).contains(it)));
        material.base_color = rgb.extend(alpha.filter(|_| opacity.is_none()).unwrap_or(1.0));
        if material.base_color.w < 1.0 || opacity.is_some() {
            material.alpha_mode = AlphaMode::Blend;
        }
        material.roughness = if roughness.is_some() {
            1.0
        } else {
            share(&pbr.roughness).unwrap_or(material.roughness)
        };
        material.metallic =
            if metalness.is_some() { 1.0 } else { share(&pbr.metalness).unwrap_or(0.0) };
        let glow = color_of(&pbr.emission_color).unwrap_or_default()
            * share(&pbr.emission_factor).unwrap_or(1.0);
        material.emissive = if emission.is_some() { Vec3::ONE } else { glow };

        let mut normal = normal?.or(self.texture(&source.fbx.bump, &user)?);
        if normal
            .take_if(|it| {
                every_texel(&it.image, |[r, g, b, _]| r.abs_diff(b) < 4 && g.abs_diff(b) < 4)
            })
            .is_some()
        {
            self.import.warn(format_args!("{user}: its bump map is of heights, and is left out"));
        }
        let textures = [
            (TextureSlot::BaseColor, self.with_opacity(color, opacity)?),
            (TextureSlot::MetallicRoughness, self.with_metalness(roughness, metalness)?),
            (TextureSlot::Normal, normal),
            (TextureSlot::Emissive, emission),
        ];
        material.textures.extend(textures.into_iter().filter_map(|(slot, it)| Some((slot, it?))));
        Ok(material)
    }

    fn texture(&mut self, map: &MaterialMap, user: &str) -> Result<Option<Texture>> {
        let Some(source) = map.texture.as_deref().and_then(|it| it.file_textures.iter().next())
        else {
            return Ok(None);
        };
        let names = [&source.relative_filename, &source.absolute_filename, &source.element.name];
        let name = names.into_iter().find(|it| !it.is_empty()).map_or("", |it| it);
        let statement = source.element.props.find_prop("obj|args");
        let name = statement.map_or(name, |it| after_options(&it.value_str));
        let Some(image) = self.images.get((name, &source.content), &user, self.import)? else {
            return Ok(None);
        };
        let mut texture = Texture::new(image);
        let wrap = |mode| if mode == WrapMode::Clamp { Wrap::ClampToEdge } else { Wrap::Repeat };
        (texture.sampler.wrap_u, texture.sampler.wrap_v) =
            (wrap(source.wrap_u), wrap(source.wrap_v));
        // An .mtl file has these as the options -s and -o.
        let option =
            |name| source.element.props.find_prop(name).map(|it| four(it.value_vec4).truncate());
        let scale = option("s").unwrap_or(vector(source.uv_transform.scale)).truncate();
        let scale = scale.map(|it| if it == 0.0 { 1.0 } else { it });
        let offset = option("o").unwrap_or(vector(source.uv_transform.translation));
        let offset = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
        if scale.is_finite() && offset.is_finite() {
            texture.transform = UvTransform { offset, rotation: 0.0, scale };
        }
        Ok(Some(texture))
    }

    /// glTF keeps opacity in the colour's alpha.
    fn with_opacity(
        &mut self,
        color: Option<Texture>,
        opacity: Option<Texture>,
    ) -> Result<Option<Texture>> {
        let Some(opacity) = opacity else { return Ok(color) };
        let rgb = color.as_ref().map(|it| &it.image);
        if rgb == Some(&opacity.image) {
            return Ok(color);
        }
        let is_grey = every_texel(&opacity.image, |[.., alpha]| alpha == u8::MAX);
        let [r, g, b] = [0, 1, 2].map(|channel| rgb.zip(Some(channel)));
        let image = self.pack([r, g, b, Some((&opacity.image, if is_grey { 0 } else { 3 }))])?;
        Ok(image.map(|image| showing(color.unwrap_or(opacity), image)))
    }

    /// And roughness and metalness in the green and blue of one image.
    fn with_metalness(
        &mut self,
        roughness: Option<Texture>,
        metalness: Option<Texture>,
    ) -> Result<Option<Texture>> {
        let green = roughness.as_ref().map(|it| (&it.image, 1));
        let image = self.pack([None, green, metalness.as_ref().map(|it| (&it.image, 2)), None])?;
        Ok(roughness.or(metalness).zip(image).map(|(texture, image)| showing(texture, image)))
    }

    /// An image of these four planes, as large as the largest. One that is absent is white.
    fn pack(&mut self, planes: [Plane<'_>; 4]) -> Result<Option<Image>> {
        let key = planes.map(|plane| plane.map(|(image, channel)| (image.id(), channel)));
        if let Some(known) = self.packed.get(&key) {
            return Ok(Some(known.clone()));
        }
        let sources = planes
            .map(|plane| plane.and_then(|(image, channel)| Some((image.pixels().ok()?, channel))));
        let sizes = sources.iter().flatten().map(|(pixels, _)| (pixels.width(), pixels.height()));
        let Some((width, height)) = sizes.max() else { return Ok(None) };
        self.import.spend_image(width, height)?;
        let nearest = |(pixels, channel): (&Pixels, usize), x: u32, y: u32| {
            let scaled = |at: u32, to: u32, from: u32| at as usize * to as usize / from as usize;
            let (x, y) = (scaled(x, pixels.width(), width), scaled(y, pixels.height(), height));
            pixels.rgba()[4 * (y * pixels.width() as usize + x) + channel]
        };
        let texels = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let rgba =
            texels.flat_map(|(x, y)| sources.map(|it| it.map_or(u8::MAX, |it| nearest(it, x, y))));
        let name = planes.iter().flatten().next().map_or("", |(image, _)| image.name());
        let image =
            Pixels::new(width, height, rgba.collect()).ok().map(|it| Image::from_pixels(name, it));
        self.packed.extend(image.clone().map(|image| (key, image)));
        Ok(image)
    }
}

/// The file's name in `-s 2 2 1 -clamp on oak grain.png`, of which `ufbx` keeps only the last word.
fn after_options(mut rest: &str) -> &str {
    let mut option = "";
    while let Some((word, more)) = rest.split_once(char::is_whitespace) {
        let takes_numbers = matches!(option, "-s" | "-o" | "-t" | "-mm");
        option = match word.parse::<f32>() {
            Ok(_) if takes_numbers => option,
            // Every other option takes one word.
            _ if !option.is_empty() && !takes_numbers => "",
            Err(_) if word.starts_with('-') => word,
            _ => break,
        };
        rest = more.trim_start();
    }
    rest
}

fn showing(mut texture: Texture, image: Image) -> Texture {
    texture.image = image;
    texture
}

fn every_texel(image: &Image, holds: impl Fn([u8; 4]) -> bool) -> bool {
    image.pixels().is_ok_and(|pixels| pixels.rgba().as_chunks().0.iter().copied().all(holds))
}

fn color_of(map: &MaterialMap) -> Option<Vec3> {
    let color = four(map.value_vec4).truncate();
    (map.has_value && color.is_finite()).then(|| (color / white(color.max_element())).saturate())
}

/// A number from 0 to 1.
fn share(map: &MaterialMap) -> Option<f32> {
    let share = map.value_vec4.x as f32;
    (map.has_value && share.is_finite()).then(|| share.clamp(0.0, 1.0))
}
