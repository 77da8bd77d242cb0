//! FBX, through `ufbx`, which also undoes its pivots, axes and units.

mod animation;
mod material;
mod mesh;

use std::collections::HashMap;
use std::sync::Arc;

use drapery_gltf::{Error, Import, Result};
use drapery_scene::{LocalTransform, Mesh, ModelData, Node, Transform, Visibility};
use glam::{DVec3, Quat, Vec3};
use ufbx::{AllocatorOpts, ErrorType, FileFormat, LoadOpts, WarningType};

use self::mesh::Shape;
use super::{clay, corners};

pub(super) fn read(file: Vec<u8>, import: &mut Import<'_>) -> Result<ModelData> {
    let options = LoadOpts {
        file_format: FileFormat::Fbx,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        ..options(import.remaining())
    };
    let scene = ufbx::load_memory(&file, options).map_err(|error| failure(&error, import))?;
    if !has_all_vertices(&scene) {
        return Err(Error::damaged("", "a face names a vertex that is missing or not finite"));
    }
    convert(&scene, import)
}

pub(super) fn has_all_vertices(scene: &ufbx::Scene) -> bool {
    scene.meshes.iter().all(|mesh| {
        mesh.vertex_indices
            .iter()
            .all(|&it| mesh.vertices.get(it as usize).is_some_and(|&it| vector(it).is_finite()))
    })
}

/// It opens no file itself, and allocates no more than `room`.
pub(super) fn options<'a>(room: u64) -> LoadOpts<'a> {
    LoadOpts {
        temp_allocator: allocator(room),
        result_allocator: allocator(room),
        // A corner may lack a normal or a texture coordinate. `has_all_vertices` sees to the rest.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        ..LoadOpts::default()
    }
}

fn allocator(room: u64) -> AllocatorOpts {
    // To `ufbx`, zero is no limit at all.
    let memory_limit = room.max(1).try_into().unwrap_or(usize::MAX);
    AllocatorOpts { memory_limit, ..AllocatorOpts::default() }
}

/// The limit's own error, if `ufbx` ran out of the room that it was given.
pub(super) fn exceeded(error: &ufbx::Error, import: &Import<'_>) -> Option<Error> {
    let needed = || import.spend(import.remaining() as usize + 1, 1).err();
    (error.type_ == ErrorType::MemoryLimit).then(needed)?
}

fn failure(error: &ufbx::Error, import: &Import<'_>) -> Error {
    let cause = match error.type_ {
        ErrorType::UnsupportedVersion => "this version of FBX cannot be read",
        _ => "it is damaged, cut short, or not FBX",
    };
    exceeded(error, import).unwrap_or_else(|| Error::damaged("", cause))
}

pub(super) fn convert(scene: &ufbx::Scene, import: &mut Import<'_>) -> Result<ModelData> {
    import.spend(scene.metadata.result_memory_used, 1)?;
    let is_obj = scene.metadata.file_format == FileFormat::Obj;
    for warning in &scene.metadata.warnings {
        if matches!(warning.type_, WarningType::TruncatedArray | WarningType::MissingGeometryData) {
            import.warn(&warning.description);
        }
    }
    if scene.meshes.iter().all(|mesh| mesh.num_triangles == 0) && scene.bones.is_empty() {
        return Err(Error::damaged("", "it has no faces"));
    }
    let points = scene.meshes.iter().flat_map(|mesh| &mesh.vertices).map(|&it| point(it));
    let origin = if is_obj { corners::origin(points) } else { Vec3::ZERO };
    let shapes = scene.meshes.iter().map(|mesh| Shape::read(mesh, origin, import));
    let shapes = shapes.collect::<Result<Vec<_>>>()?;

    let mut data = ModelData::default();
    data.materials = material::read_all(scene, import)?;
    let clays = [false, true].map(|has_colors| Arc::new(clay(has_colors)));
    let mut meshes = HashMap::<_, Arc<Mesh>>::new();
    let numbers = Numbers::of(scene);
    for source in scene.nodes.iter().filter(|node| numbers.get(node.element.typed_id).is_some()) {
        import.spend(1, size_of::<Node>())?;
        let mut node = Node::default();
        node.name = match &*source.element.name {
            "" if is_obj || source.is_root => import.name(),
            name => name,
        }
        .to_owned();
        node.children =
            source.children.iter().filter_map(|it| numbers.get(it.element.typed_id)).collect();
        let local = source.local_transform;
        let translation = vector(local.translation) + origin;
        node.transform = LocalTransform::Parts(Transform {
            translation,
            rotation: rotation(local.rotation),
            scale: vector(local.scale),
        });
        if let Some(mesh) = source.mesh.as_deref().filter(|mesh| mesh.num_triangles > 0) {
            let (shape, colored) =
                (&shapes[mesh.element.typed_id as usize], mesh.vertex_color.exists);
            let slots =
                Vec::from_iter(source.materials.iter().map(|it| it.element.typed_id as usize));
            let dressed =
                meshes.entry((mesh.element.typed_id, slots.clone())).or_insert_with(|| {
                    let material = |slot: usize| slots.get(slot).map(|&it| &data.materials[it]);
                    Arc::new(shape.with_materials(|slot| {
                        material(slot).unwrap_or(&clays[usize::from(colored)]).clone()
                    }))
                });
            node.mesh = Some(dressed.clone());
            if let Some(skin) = mesh::skin(mesh, source, numbers) {
                import.spend(mesh.num_indices + skin.joints.len(), size_of::<Vec3>())?;
                node.skin = Some(data.skins.len());
                data.skins.push(skin);
            }
            // In FBX a hidden node does not hide its children.
            if !source.visible && source.children.is_empty() {
                node.visibility = Visibility::Hidden;
            }
        }
        data.nodes.push(node);
    }
    data.clips = animation::read_all(scene, numbers, import)?;
    Ok(data)
}

/// Turns `ufbx`'s numbers for nodes into the model's. Its first node is a root that the file does
/// not have, which is kept only to give joints the common ancestor that glTF asks for.
#[derive(Clone, Copy)]
struct Numbers {
    first: u32,
}

impl Numbers {
    fn of(scene: &ufbx::Scene) -> Self {
        Self { first: scene.skin_clusters.is_empty().into() }
    }

    fn get(self, node: u32) -> Option<usize> {
        node.checked_sub(self.first).map(|index| index as usize)
    }
}

fn point(ufbx::Vec3 { x, y, z }: ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

fn vector(value: ufbx::Vec3) -> Vec3 {
    point(value).as_vec3()
}

fn rotation(ufbx::Quat { x, y, z, w }: ufbx::Quat) -> Quat {
    let unit = glam::DVec4::new(x, y, z, w).try_normalize();
    unit.map_or(Quat::IDENTITY, |it| Quat::from_vec4(it.as_vec4()))
}

fn four(ufbx::Vec4 { x, y, z, w }: ufbx::Vec4) -> glam::Vec4 {
    glam::DVec4::new(x, y, z, w).as_vec4()
}
