//! USDZ: one USD layer, as text, and its textures in an uncompressed ZIP archive.

mod material;
mod motion;
mod text;

use std::collections::HashMap;
use std::io::{Cursor, Write};

use drapery_gltf::{Error, Result};
use drapery_scene::{Drawable, Geometry, MorphTarget};
use glam::Vec3;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use self::motion::{Motion, RATE};
use self::text::{Layer, list, matrix, tuple};
use super::losses::Losses;
use super::surface::{Surface, Surfaces};
use super::{Export, Opened, identifier};

/// The format asks for this, so that a reader can map each file in place.
const ALIGNMENT: u16 = 64;

pub(super) fn write(mut opened: Opened, metres_per_unit: f32) -> Result<Export> {
    if !(metres_per_unit.is_finite() && metres_per_unit > 0.0) {
        return Err(Error::damaged("", format_args!("a unit cannot be {metres_per_unit} m long")));
    }
    let mut warnings = Vec::new();
    let motion = Motion::record(&mut opened, &mut warnings);
    let (scene, mut layer) = (&opened.scene, Layer::default());
    let mut surfaces = Surfaces::new("textures/".to_owned(), Losses::of(&opened));
    layer.line(format_args!(
        "#usda 1.0\n(\ndefaultPrim = \"Scene\"\nmetersPerUnit = {metres_per_unit}\nupAxis = \"Y\""
    ));
    if let Some(last) = motion.last_frame() {
        layer.line(format_args!("startTimeCode = 0\nendTimeCode = {last}\ntimeCodesPerSecond = {RATE}\nframesPerSecond = {RATE}"));
    }
    layer.line(")");
    layer.open("Xform", "Scene", "kind = \"component\"");
    let (mut names, mut lacks_a_back) = (HashMap::from([("Materials".to_owned(), 1)]), false);
    for drawable in scene.drawables().filter(|it| it.triangle_count() > 0) {
        let name = scene.name(drawable.entity()).unwrap_or("mesh");
        for copy in 0..drawable.placements().len() {
            let name = identifier(name, &mut names);
            let skeleton = motion.open_group(&mut layer, &name, scene, &drawable, copy);
            for (index, primitive) in drawable.mesh().primitives.iter().enumerate() {
                let (geometry, material) = (primitive.geometry(), drawable.material(index));
                if geometry.triangles().is_empty() {
                    continue;
                }
                surfaces.losses.add_if(!geometry.colors.is_empty(), "vertex colours");
                lacks_a_back = lacks_a_back || (material.double_sided && is_open(geometry));
                let mesh = Mesh { drawable: &drawable, index, skeleton: skeleton.as_deref() };
                mesh.write(&mut layer, &format!("{name}_{index}"), surfaces.of(material)?);
            }
            layer.close();
        }
    }
    layer.open("Scope", "Materials", "");
    surfaces.all.iter().for_each(|surface| material::write(&mut layer, surface));
    layer.close();
    layer.close();

    warnings.extend(surfaces.losses.warning("USDZ"));
    if lacks_a_back {
        warnings.push(
            "an iPhone draws only the front of a thin surface; a thickness gives cloth a back"
                .to_owned(),
        );
    }
    // The first file is the one that is opened.
    let files = [("scene.usda".to_owned(), layer.into_bytes())].into_iter().chain(surfaces.files);
    let bytes = pack(files).map_err(|error| Error::damaged("", error))?;
    Ok(Export { bytes, companions: Vec::new(), warnings })
}

fn pack(files: impl Iterator<Item = (String, Vec<u8>)>) -> zip::result::ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::DEFAULT
        .compression_method(CompressionMethod::Stored)
        .with_alignment(ALIGNMENT);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, options)?;
        archive.write_all(&bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn is_open(geometry: &Geometry) -> bool {
    let welded = drapery_geom::weld(&geometry.positions);
    let triangles = geometry.triangles().iter().map(|it| it.map(|vertex| welded[vertex as usize]));
    !drapery_geom::boundary(&Vec::from_iter(triangles)).is_empty()
}

/// One primitive of a drawable.
struct Mesh<'a> {
    drawable: &'a Drawable<'a>,
    index: usize,
    /// The path of what bends it, if it moves by its skin.
    skeleton: Option<&'a str>,
}

impl Mesh<'_> {
    fn write(&self, layer: &mut Layer, name: &str, surface: &Surface) {
        let geometry = self.drawable.mesh().primitives[self.index].geometry();
        let skin = if self.skeleton.is_some() { ", \"SkelBindingAPI\"" } else { "" };
        layer.open("Mesh", name, &format!("prepend apiSchemas = [\"MaterialBindingAPI\"{skin}]"));
        let (points, normals) = match self.skeleton {
            Some(_) => (
                self.morphed(&geometry.positions, geometry, |it| &it.positions),
                self.morphed(&geometry.normals, geometry, |it| &it.normals),
            ),
            None => (
                self.drawable.positions(self.index).to_vec(),
                self.drawable.normals(self.index).to_vec(),
            ),
        };
        let bounds = drapery_geom::Aabb::from_points(points.iter().copied());
        let triples = |vectors: &[Vec3]| list(vectors.iter().map(|it| tuple(it.to_array())));
        layer.line(format_args!("float3[] extent = {}", triples(&[bounds.min(), bounds.max()])));
        layer.line(format_args!("point3f[] points = {}", triples(&points)));
        layer.line(format_args!(
            "int[] faceVertexCounts = {}",
            list(geometry.triangles().iter().map(|_| 3))
        ));
        layer.line(format_args!("int[] faceVertexIndices = {}", list(&geometry.indices)));
        if !normals.is_empty() {
            let short = normals.iter().map(|it| (it.normalize_or(Vec3::Y) * 1e4).round() / 1e4);
            layer.line(format_args!(
                "normal3f[] normals = {} (interpolation = \"vertex\")",
                triples(&Vec::from_iter(short))
            ));
        }
        if let uvs @ [_, ..] = &surface.uvs(geometry)[..] {
            let uvs = list(uvs.iter().map(|it| tuple(it.to_array())));
            layer.line(format_args!(
                "texCoord2f[] primvars:st = {uvs} (interpolation = \"vertex\")"
            ));
        }
        layer.line("uniform token subdivisionScheme = \"none\"");
        layer.line(format_args!(
            "uniform bool doubleSided = {}",
            self.drawable.material(self.index).double_sided
        ));
        layer.line(format_args!("rel material:binding = </Scene/Materials/{}>", surface.name));
        if let Some(skeleton) = self.skeleton {
            layer.line(format_args!("rel skel:skeleton = <{skeleton}>"));
            layer.line(format_args!(
                "matrix4d primvars:skel:geomBindTransform = {}",
                matrix(glam::Affine3A::IDENTITY)
            ));
            motion::write_influences(layer, geometry);
        }
        layer.close();
    }

    /// An attribute with its morph targets blended in, but not yet bent by the skin.
    fn morphed(
        &self,
        rest: &[Vec3],
        geometry: &Geometry,
        offsets: fn(&MorphTarget) -> &Vec<Vec3>,
    ) -> Vec<Vec3> {
        let mut values = rest.to_vec();
        for (target, &weight) in geometry.morph_targets.iter().zip(self.drawable.morph_weights()) {
            values.iter_mut().zip(offsets(target)).for_each(|(value, &by)| *value += by * weight);
        }
        values
    }
}
