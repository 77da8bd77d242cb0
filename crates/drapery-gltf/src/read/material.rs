//! Materials and textures. A fault in one spoils only a look, so it is a warning.

use drapery_scene::{Filter, Material, MaterialFactor, Sampler, Shading, Texture};

use super::{Context, DEFAULTED};
use crate::Result;
use crate::extensions::{BASISU, SPECULAR_GLOSSINESS, TEXTURE_TRANSFORM, UNLIT, WEBP};
use crate::json::At;
use crate::materials::{ALPHA_MODES, FILTERS, Layout, WRAPS};

impl Context<'_> {
    pub(super) fn material(&mut self, at: &At<'_>) -> Result<Material> {
        self.budget.spend(1, size_of::<Material>())?;
        let mut material = Material::default();
        material.name = at.name().to_owned();
        if at.extension(UNLIT).is_some() {
            material.shading = Shading::Unlit;
        } else if at.extension(SPECULAR_GLOSSINESS).is_some() {
            material.shading = Shading::SpecularGlossiness;
        }
        material.alpha_mode = self.keyword(at.get("alphaMode"), &ALPHA_MODES)?.unwrap_or_default();
        let double_sided = self.warnings.tolerate(at.or("doubleSided", false), DEFAULTED)?;
        material.double_sided = double_sided == Some(true);

        let layout = Layout::of(material.shading);
        for (path, slot) in &layout.textures {
            let Some(reference) = at.descend(path) else { continue };
            let texture = self.texture(&reference);
            let texture = self.warnings.tolerate(texture, "the texture is left out")?;
            material.textures.extend(texture.flatten().map(|texture| (*slot, texture)));
        }
        for (path, factor) in &layout.factors {
            if let Some(value) = at.descend(path) {
                self.warnings.tolerate(set_factor(&mut material, *factor, &value), DEFAULTED)?;
            }
        }
        Ok(material)
    }

    /// `None` if its image is missing or broken, which has had its warning.
    fn texture(&mut self, reference: &At<'_>) -> Result<Option<Texture>> {
        let root = self.document.root();
        let at = root.follow("textures", &reference.need("index")?)?;
        // A plain image is a fallback of better quality than Basis, where there is no GPU format
        // to gain: everything is decoded to RGBA.
        let holders = [at.extension(WEBP), Some(at), at.extension(BASISU)];
        let mut image = None;
        for source in holders.iter().flatten().filter_map(|holder| holder.get("source")) {
            image = image.or(source.pick(&self.document.images, "images")?.clone());
        }
        let Some(mut texture) = image.map(Texture::new) else { return Ok(None) };
        if let Some(sampler) = at.get("sampler") {
            texture.sampler = self.sampler(&root.follow("samplers", &sampler)?)?;
        }
        let transform = reference.extension(TEXTURE_TRANSFORM).unwrap_or(*reference);
        texture.uv_set = transform.or("texCoord", reference.or("texCoord", 0)?)?;
        Ok(Some(texture))
    }

    fn sampler(&mut self, at: &At<'_>) -> Result<Sampler> {
        let mut sampler = Sampler::default();
        let magnify = self.keyword(at.get("magFilter"), &FILTERS)?;
        sampler.magnify = magnify.map_or(Filter::Linear, |filters| filters.0);
        if let Some(filters) = self.keyword(at.get("minFilter"), &FILTERS)? {
            (sampler.minify, sampler.mipmap) = filters;
        }
        sampler.wrap_u = self.keyword(at.get("wrapS"), &WRAPS)?.unwrap_or_default();
        sampler.wrap_v = self.keyword(at.get("wrapT"), &WRAPS)?.unwrap_or_default();
        Ok(sampler)
    }

    fn keyword<K: std::fmt::Display, T: Copy>(
        &mut self,
        at: Option<At<'_>>,
        table: &[(K, T)],
    ) -> Result<Option<T>>
    where
        serde_json::Value: PartialEq<K>,
    {
        at.map_or(Ok(None), |at| self.warnings.tolerate(at.lookup(table), DEFAULTED))
    }
}

fn set_factor(material: &mut Material, factor: MaterialFactor, at: &At<'_>) -> Result<()> {
    let Some(target) = material.factor_mut(factor) else { return Ok(()) };
    if factor == MaterialFactor::AttenuationDistance && (*at.value == "inf" || *at.value == 0) {
        return Ok(());
    }
    let numbers: Vec<f32> = at.parse()?;
    // A colour may come with an alpha too many or too few.
    let shared = target.len().min(numbers.len());
    if numbers.len() != target.len() && (shared != 3 || numbers.len() > 4) {
        return Err(at.expected(format_args!("{} numbers", target.len())));
    }
    target[..shared].copy_from_slice(&numbers[..shared]);
    Ok(())
}
