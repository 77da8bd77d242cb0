//! Materials, textures and images.

use drapery_scene::{AlphaMode, Image, Material, MaterialFactor, Sampler, Shading, Texture};
use serde_json::{Value, json};

use super::builder::{Builder, Usage, number, numbers, set};
use super::references::{IMAGES, SAMPLERS, TEXTURES};
use crate::extensions::{BASISU, SPECULAR_GLOSSINESS, UNLIT, WEBP};
use crate::json::key_of;
use crate::materials::{ALPHA_MODES, FILTERS, Layout, WRAPS};
use crate::{Error, Result, picture};

impl Builder {
    /// Brings the JSON of material `old` to describe `new`, touching only what differs.
    ///
    /// So an edited material keeps its extras and unknown extensions, and a fresh one is the
    /// default material, `{}`, edited.
    pub fn edit_material(
        &mut self,
        json: &mut Value,
        old: &Material,
        new: &Material,
    ) -> Result<()> {
        if new.shading != old.shading {
            *json = json!({});
            match new.shading {
                Shading::Unlit => json["extensions"][UNLIT] = json!({}),
                Shading::SpecularGlossiness => json["extensions"][SPECULAR_GLOSSINESS] = json!({}),
                _ => {}
            }
            let mut blank = Material::default();
            blank.shading = new.shading;
            return self.edit_material(json, &blank, new);
        }
        let alpha_mode = key_of(&ALPHA_MODES, new.alpha_mode);
        set(json, "name", (!new.name.is_empty()).then(|| json!(new.name)));
        set(json, "alphaMode", (new.alpha_mode != AlphaMode::Opaque).then(|| json!(alpha_mode)));
        set(json, "doubleSided", new.double_sided.then(|| json!(true)));

        let layout = Layout::of(new.shading);
        // What the JSON says so far. A replaced texture takes its factors with it.
        let mut stated = old.clone();
        for (path, slot) in &layout.textures {
            let texture = new.textures.get(slot);
            if texture != old.textures.get(slot) {
                set(json, path, texture.map(|texture| self.texture(texture)).transpose()?);
                stated.textures.remove(slot);
                stated.textures.extend(texture.map(|t| (*slot, Texture::new(t.image.clone()))));
            }
        }
        for (path, factor) in &layout.factors {
            edit_factor(json, path, *factor, &stated, new).map_err(|error| error.at(path))?;
        }
        Ok(())
    }

    /// A reference to the texture, less its transform.
    fn texture(&mut self, texture: &Texture) -> Result<Value> {
        let source = self.image(&texture.image)?;
        let json =
            json!({"sampler": self.share(SAMPLERS, sampler(texture.sampler)), "source": source});
        let mut reference = json!({"index": self.share(TEXTURES, json)});
        set(&mut reference, "texCoord", (texture.uv_set > 0).then(|| json!(texture.uv_set)));
        Ok(reference)
    }

    /// Moves each texture's source into an extension, if it is of a type that needs one.
    pub fn declare_image_types(&mut self) {
        for index in 0..self.len(TEXTURES) {
            let json = &mut self.document.json;
            let Some(source) = json["textures"][index].get("source").and_then(Value::as_u64) else {
                continue;
            };
            let media_type = json.pointer(&format!("{IMAGES}/{source}/mimeType"));
            let extension = match media_type.and_then(Value::as_str) {
                Some(picture::WEBP) => WEBP,
                Some(picture::KTX2) => BASISU,
                _ => continue,
            };
            let texture = &mut json["textures"][index];
            set(texture, "source", None);
            set(texture, &format!("extensions/{extension}/source"), Some(source.into()));
            self.share("/extensionsRequired", extension.into());
        }
    }

    /// An image file's own bytes if glTF can hold them, or else its pixels as a PNG.
    fn image(&mut self, image: &Image) -> Result<usize> {
        if let Some(&index) = self.images.get(&image.id()) {
            return Ok(index);
        }
        let file = image.encoded().and_then(|file| Some((picture::media_type(&file.bytes)?, file)));
        let (media_type, bytes) = match file {
            Some((kind @ (picture::PNG | picture::JPEG | picture::WEBP | picture::KTX2), file)) => {
                (kind, file.bytes.to_vec())
            }
            _ => {
                let broken = |error| Error::invalid(format_args!("{}: {error}", image.name()));
                (picture::PNG, picture::to_texture_png(image.pixels().map_err(broken)?)?)
            }
        };
        let view = self.view(bytes, Usage::Other);
        let index = self
            .add(IMAGES, json!({"name": image.name(), "mimeType": media_type, "bufferView": view}));
        self.images.insert(image.id(), index);
        Ok(index)
    }
}

fn edit_factor(
    json: &mut Value,
    path: &str,
    factor: MaterialFactor,
    stated: &Material,
    new: &Material,
) -> Result<()> {
    let Some(value) = new.factor(factor) else { return Ok(()) };
    // A texture's own factors stand in its reference, so they need one, and a new one lacks them.
    let reference = path.rsplit_once('/').map(|split| split.0).filter(|p| p.ends_with("Texture"));
    if reference.is_some_and(|reference| json.pointer(&format!("/{reference}")).is_none()) {
        return Ok(());
    }
    let is_stated = stated.factor(factor) == Some(value) && (reference.is_none() || value == [1.0]);
    if !is_stated {
        let value = match value {
            [f32::INFINITY] if factor == MaterialFactor::AttenuationDistance => None,
            [single] => Some(number(*single)?),
            _ => Some(numbers(value)?),
        };
        set(json, path, value);
    }
    Ok(())
}

fn sampler(sampler: Sampler) -> Value {
    json!({
        "magFilter": key_of(&FILTERS, (sampler.magnify, None)),
        "minFilter": key_of(&FILTERS, (sampler.minify, sampler.mipmap)),
        "wrapS": key_of(&WRAPS, sampler.wrap_u),
        "wrapT": key_of(&WRAPS, sampler.wrap_v),
    })
}
