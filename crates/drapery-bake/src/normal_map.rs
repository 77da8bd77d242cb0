//! The folds that a reduced cloth has lost, as a tangent-space normal map.
//!
//! The reduced vertices are some of the fine ones, so one chart lays out both surfaces, and each
//! texel finds its two normals with no ray to cast.

use std::sync::Arc;

use drapery_scene::{Aabb, Geometry, Image, Material, Mesh, Pixels, Texture, TextureSlot, Wrap};
use drapery_stage::{Error, Look, Result};
use glam::{Mat3, Vec2, Vec3, Vec3Swizzles, Vec4};

/// Texels along a side for each of the fine mesh's cells, and the range of that side's length.
const TEXELS: f32 = 3.0;
const SIDES: [usize; 2] = [128, 2048];
/// A chart is of no use if more than this share of its texels is covered twice.
const MOST_OVERLAP: f32 = 0.01;
/// How many texels the map is grown by past each edge of the chart, for filtering.
const BLEED: usize = 8;

/// The triangle that covers a texel, and the weights of its corners there.
type Texel = Option<([u32; 3], Vec3)>;

/// Gives each of `coarse`'s primitives a map of `fine`'s. Returns a warning if one cannot have it.
pub(crate) fn add(coarse: &mut Mesh, fine: &Mesh) -> Result<Option<String>> {
    let mut fault = None;
    for (primitive, fine) in coarse.primitives.iter_mut().zip(&fine.primitives) {
        let (mut geometry, fine) = (primitive.geometry().clone(), fine.geometry());
        if geometry.triangles().is_empty() || geometry.indices.len() == fine.indices.len() {
            continue;
        }
        // A weave is too fine to show on cloth that is worth reducing.
        let is_its_own = |texture: &Texture| !Look::is_weave(&texture.image);
        if primitive.material.textures.get(&TextureSlot::Normal).is_some_and(is_its_own) {
            fault = Some("it has one already");
            continue;
        }
        let Some(texture) = bake(&mut geometry, fine)? else {
            fault = Some("its texture coordinates overlap");
            continue;
        };
        *primitive = primitive.with_geometry(geometry)?;
        for material in primitive.variants.values_mut().chain([&mut primitive.material]) {
            let Material { textures, normal_scale, .. } = Arc::make_mut(material);
            if !textures.get(&TextureSlot::Normal).is_some_and(is_its_own) {
                textures.insert(TextureSlot::Normal, texture.clone());
                *normal_scale = 1.0;
            }
        }
    }
    Ok(fault
        .map(|cause| format!("the folds that the cloth has lost are in no normal map, as {cause}")))
}

/// Gives `coarse` tangents, and the chart if it is new. `None` if no chart fits.
fn bake(coarse: &mut Geometry, fine: &Geometry) -> Result<Option<Texture>> {
    let side = ((TEXELS * (fine.positions.len() as f32).sqrt()) as usize)
        .next_power_of_two()
        .clamp(SIDES[0], SIDES[1]);
    let fit = |(fine_chart, chart): (Vec<Vec2>, Vec<Vec2>)| {
        let bounds = Aabb::from_points(fine_chart.iter().map(|uv| uv.extend(0.0)));
        let filled = |chart: Vec<Vec2>| {
            Vec::from_iter(chart.iter().map(|uv| (uv - bounds.min().xy()) / bounds.size().xy()))
        };
        let (detail, overlap) = cover(&filled(fine_chart), fine.triangles(), side);
        (overlap <= MOST_OVERLAP).then(|| (detail, filled(chart)))
    };
    let Some((detail, chart)) = charts(fine).into_iter().zip(charts(coarse)).find_map(fit) else {
        return Ok(None);
    };
    coarse.tangents = tangents(coarse, &chart);
    let encode = |(coarse_hit, fine_hit): (Texel, Texel)| {
        let ((triangle, weights), fine_hit) = (coarse_hit?, fine_hit?);
        let mix = |values: [Vec3; 3], weights: Vec3| {
            Mat3::from_cols(values[0], values[1], values[2]) * weights
        };
        let wanted = mix(fine_hit.0.map(|v| fine.normals[v as usize]), fine_hit.1);
        let normal = mix(triangle.map(|v| coarse.normals[v as usize]), weights).try_normalize()?;
        let tangent = mix(triangle.map(|v| coarse.tangents[v as usize].truncate()), weights);
        let tangent = tangent.reject_from_normalized(normal).try_normalize()?;
        let bitangent = normal.cross(tangent) * coarse.tangents[triangle[0] as usize].w;
        let local = Mat3::from_cols(tangent, bitangent, normal).transpose() * wanted;
        local.with_z(local.z.max(0.05)).try_normalize()
    };
    let texels =
        cover(&chart, coarse.triangles(), side).0.into_iter().zip(detail).map(encode).collect();
    let bytes = bleed(texels, side).into_iter().flat_map(|normal| {
        (127.5 * (normal.unwrap_or(Vec3::Z) + 1.0)).round().as_u8vec3().extend(u8::MAX).to_array()
    });
    let pixels = Pixels::new(side as u32, side as u32, bytes.collect()).map_err(Error::invalid)?;
    let mut texture = Texture::new(Image::from_pixels("folds", pixels));
    texture.uv_set =
        coarse.uvs.iter().position(|set| *set == chart).unwrap_or(coarse.uvs.len()) as u32;
    coarse.uvs.extend((texture.uv_set as usize == coarse.uvs.len()).then_some(chart));
    texture.sampler.wrap_u = Wrap::ClampToEdge;
    texture.sampler.wrap_v = Wrap::ClampToEdge;
    Ok(Some(texture))
}

/// The ways to lay `geometry` flat, best first: its own texture coordinates, then as seen along each axis.
fn charts(geometry: &Geometry) -> Vec<Vec<Vec2>> {
    let seen = [Vec3::xy, Vec3::zy, Vec3::xz]
        .map(|view| geometry.positions.iter().copied().map(view).collect());
    geometry.uvs.iter().cloned().chain(seen).collect()
}

/// Rasterises a chart. Also returns the share of the covered texels that are covered twice.
fn cover(chart: &[Vec2], triangles: &[[u32; 3]], side: usize) -> (Vec<Texel>, f32) {
    let (mut texels, mut twice) = (vec![None; side * side], 0);
    for &triangle in triangles {
        let [a, b, c] = triangle.map(|vertex| chart[vertex as usize] * side as f32);
        let [low, high] = [a.min(b).min(c), a.max(b).max(c) + 1.0]
            .map(|it| it.as_usizevec2().min([side; 2].into()));
        for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
            let [a, b, c] =
                [a, b, c].map(|corner| corner - Vec2::new(x as f32 + 0.5, y as f32 + 0.5));
            let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let weights = areas / areas.element_sum();
            if weights.cmpge(Vec3::ZERO).all() {
                let earlier = texels[y * side + x].replace((triangle, weights));
                twice += usize::from(earlier.is_some() && weights.min_element() > 1e-3);
            }
        }
    }
    let overlap = twice as f32 / texels.iter().flatten().count() as f32;
    (texels, overlap)
}

/// Along u, with the handedness that has the bitangent go up the image, as glTF has it.
fn tangents(geometry: &Geometry, chart: &[Vec2]) -> Vec<Vec4> {
    let mut sums = vec![[Vec3::ZERO; 2]; chart.len()];
    for triangle in geometry.triangles() {
        let [a, b, c] = triangle.map(|v| (geometry.positions[v as usize], chart[v as usize]));
        let ((p, s), (q, t)) = ((b.0 - a.0, b.1 - a.1), (c.0 - a.0, c.1 - a.1));
        let [along_u, along_v] =
            [p * t.y - q * s.y, q * s.x - p * t.x].map(|it| it * s.perp_dot(t).signum());
        for &vertex in triangle {
            let [u, v] = &mut sums[vertex as usize];
            (*u, *v) = (*u + along_u, *v + along_v);
        }
    }
    let tangent = |([u, v], &normal): ([Vec3; 2], &Vec3)| {
        let tangent =
            u.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
        tangent.extend(-normal.cross(tangent).dot(v).signum())
    };
    sums.into_iter().zip(&geometry.normals).map(tangent).collect()
}

fn bleed(mut texels: Vec<Option<Vec3>>, side: usize) -> Vec<Option<Vec3>> {
    for _ in 0..BLEED {
        let grown = |index: usize| {
            let (x, y) = (index % side, index / side);
            let around =
                [(x, y), (x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
            around
                .into_iter()
                .filter(|&(x, y)| x < side && y < side)
                .find_map(|(x, y)| texels[y * side + x])
        };
        texels = (0..texels.len()).map(grown).collect();
    }
    texels
}
