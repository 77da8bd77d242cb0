//! Wavefront OBJ: the scene as it stands, in world space, with an `.mtl` file and textures beside it.

use std::collections::HashMap;
use std::fmt::{self, Write};
use std::path::Path;

use drapery_gltf::{Error, Result};
use drapery_scene::{AlphaMode, Drawable};
use glam::{Affine3A, Vec3};

use super::losses::Losses;
use super::surface::{Input, Map, Surface, Surfaces};
use super::{Export, Opened, identifier};
use crate::color::to_srgb;

/// The text so far, and how many of each attribute it has, as faces count from the file's start.
#[derive(Default)]
struct Obj {
    text: String,
    positions: usize,
    uvs: usize,
    normals: usize,
}

pub(super) fn write(opened: &Opened, path: &Path) -> Result<Export> {
    // Readers end a file's name at a space or a #.
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let stem =
        stem.replace(|it: char| it.is_whitespace() || it.is_control() || "#\\".contains(it), "_");
    let mut surfaces = Surfaces::new(format!("{stem}_texture"), Losses::of(opened));
    surfaces.losses.add_if(!opened.model.clips.is_empty(), "motion");
    surfaces.losses.add_if(!opened.model.skins.is_empty(), "skins");

    let unwritable = |error: fmt::Error| Error::damaged("", error);
    let (mut obj, mut names) =
        (Obj { text: format!("mtllib {stem}.mtl\n"), ..Obj::default() }, HashMap::new());
    for drawable in opened.scene.drawables().filter(|it| it.triangle_count() > 0) {
        let name = opened.scene.name(drawable.entity()).unwrap_or("mesh");
        for placement in drawable.placements() {
            obj.text += &format!("o {}\n", identifier(name, &mut names));
            for primitive in 0..drawable.mesh().primitives.len() {
                let surface = surfaces.of(drawable.material(primitive))?;
                obj.add(&drawable, primitive, placement, surface).map_err(unwritable)?;
            }
        }
    }
    let mut library = String::new();
    for surface in &surfaces.all {
        let is_turned = |map: &Map| {
            map.transform.is_some_and(|it| it.x_axis.y.abs() > 1e-4 * it.x_axis.x.abs())
        };
        surfaces.losses.add_if(surface.alpha_mode == AlphaMode::Mask, "the hard edges of cut-outs");
        surfaces.losses.add_if(surface.maps.iter().any(is_turned), "the rotation of some textures");
        write_material(&mut library, surface).map_err(unwritable)?;
    }
    let files = surfaces.files.into_iter().chain([(format!("{stem}.mtl"), library.into_bytes())]);
    Ok(Export {
        bytes: obj.text.into_bytes(),
        companions: files.map(|(name, bytes)| (path.with_file_name(name), bytes)).collect(),
        warnings: surfaces.losses.warning("OBJ").into_iter().collect(),
    })
}

impl Obj {
    fn add(
        &mut self,
        drawable: &Drawable<'_>,
        primitive: usize,
        placement: &Affine3A,
        surface: &Surface,
    ) -> fmt::Result {
        let (out, geometry) = (&mut self.text, drawable.mesh().primitives[primitive].geometry());
        let mut world = Default::default();
        drawable.add_world_triangles(primitive, placement, &mut world);
        if world.triangles.is_empty() {
            return Ok(());
        }
        for (vertex, position) in world.positions.iter().enumerate() {
            write!(out, "v {}", Spaced(*position))?;
            if let Some(color) = geometry.colors.first().and_then(|set| set.get(vertex)) {
                write!(out, " {:.4}", Spaced(color.truncate().map(to_srgb)))?;
            }
            writeln!(out)?;
        }
        let (uvs, normals) = (surface.uvs(geometry), drawable.normals(primitive));
        uvs.iter().try_for_each(|uv| writeln!(out, "vt {} {}", uv.x, uv.y))?;
        let turn = placement.matrix3.inverse().transpose();
        for &normal in normals {
            writeln!(out, "vn {:.4}", Spaced((turn * normal).normalize_or(Vec3::Y)))?;
        }
        writeln!(out, "usemtl {}\ns {}", surface.name, u8::from(!normals.is_empty()))?;
        for triangle in world.triangles {
            out.push('f');
            for vertex in triangle.map(|vertex| vertex as usize + 1) {
                write!(out, " {}", self.positions + vertex)?;
                match (uvs.is_empty(), normals.is_empty()) {
                    (true, true) => {}
                    (false, true) => write!(out, "/{}", self.uvs + vertex)?,
                    (true, false) => write!(out, "//{}", self.normals + vertex)?,
                    (false, false) => {
                        write!(out, "/{}/{}", self.uvs + vertex, self.normals + vertex)?
                    }
                }
            }
            out.push('\n');
        }
        self.positions += world.positions.len();
        self.uvs += uvs.len();
        self.normals += normals.len();
        Ok(())
    }
}

/// Phong for older readers, and the PBR extension for the rest.
fn write_material(out: &mut String, surface: &Surface) -> fmt::Result {
    let unless_mapped = |input, value| if surface.map(input).is_some() { Vec3::ONE } else { value };
    let is_cut = surface.alpha_mode != AlphaMode::Opaque && surface.map(Input::Color).is_some();
    writeln!(out, "newmtl {}", surface.name)?;
    writeln!(out, "Kd {}", Spaced(unless_mapped(Input::Color, surface.color)))?;
    writeln!(
        out,
        "Ks 0.5 0.5 0.5\nKe {}",
        Spaced(unless_mapped(Input::Emissive, surface.emissive))
    )?;
    // Blender's mapping from roughness.
    writeln!(out, "Ns {}", 1000.0 * (1.0 - surface.roughness).powi(2))?;
    writeln!(out, "d {}\nillum 2", if is_cut { 1.0 } else { surface.opacity })?;
    writeln!(out, "Pr {}", unless_mapped(Input::Roughness, Vec3::splat(surface.roughness)).x)?;
    writeln!(
        out,
        "Pm {}",
        if surface.map(Input::Metallic).is_some() { 0.0 } else { surface.metallic }
    )?;
    for map in &surface.maps {
        let keywords: &[&str] = match map.input {
            Input::Color if is_cut => &["map_Kd", "map_d"],
            Input::Color => &["map_Kd"],
            Input::Roughness => &["map_Pr"],
            Input::Metallic => &["map_Pm"],
            Input::Normal => &["map_Bump"],
            Input::Emissive => &["map_Ke"],
        };
        let options = map.transform.map_or(String::new(), |transform| {
            let (scale, _, offset) = transform.to_scale_angle_translation();
            format!("-s {} -o {} ", Spaced(scale.extend(1.0)), Spaced(offset.extend(0.0)))
        });
        keywords.iter().try_for_each(|keyword| writeln!(out, "{keyword} {options}{}", map.file))?;
    }
    writeln!(out)
}

struct Spaced(Vec3);

impl fmt::Display for Spaced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Vec3 { x, y, z } = self.0;
        match f.precision() {
            Some(digits) => write!(f, "{x:.digits$} {y:.digits$} {z:.digits$}"),
            None => write!(f, "{x} {y} {z}"),
        }
    }
}
