//! The device's copy of a scene, which is touched only where the scene has changed.

mod batch;
mod deform;
mod geometry;
mod material;
mod mipmaps;
mod textures;

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use drapery_scene::{Aabb, Entity, Revision, Scene};

use self::batch::Group;
pub(crate) use self::batch::{Batch, Instance, Member};
use self::deform::Poses;
pub(crate) use self::geometry::{GpuGeometry, VERTEX_STRIDE};
pub(crate) use self::material::GpuMaterial;
use self::textures::Textures;
use crate::Error;
use crate::bindings::Layouts;
use crate::error::Warnings;
use crate::resources::{MirroredBuffer, Uploader};
use crate::shader::MAX_LIGHTS;

pub(crate) struct SceneData {
    pub batches: Vec<Batch>,
    /// What each of `instances` stands for.
    pub members: Vec<Member>,
    pub instances: MirroredBuffer<Instance>,
    pub poses: wgpu::TextureView,
    pub bounds: Aabb,
    overrides: HashMap<Entity, wgpu::Buffer>,
    geometries: HashMap<Revision, GpuGeometry>,
    materials: HashMap<usize, GpuMaterial>,
    textures: Textures,
    light_count: usize,
    /// The revision that this is a copy of, and whether it has wireframes.
    current: Option<(Revision, bool)>,
}

impl SceneData {
    /// `blank` stands in for the poses until there are some.
    pub fn new(blank: &wgpu::TextureView) -> Self {
        Self {
            batches: Vec::new(),
            members: Vec::new(),
            instances: MirroredBuffer::EMPTY,
            poses: blank.clone(),
            bounds: Aabb::EMPTY,
            overrides: HashMap::new(),
            geometries: HashMap::new(),
            materials: HashMap::new(),
            textures: Textures::default(),
            light_count: 0,
            current: None,
        }
    }

    pub fn set_override(&mut self, entity: Entity, vertices: Option<wgpu::Buffer>) {
        if self.overrides.get(&entity) != vertices.as_ref() {
            self.current = None;
            match vertices {
                Some(vertices) => self.overrides.insert(entity, vertices),
                None => self.overrides.remove(&entity),
            };
        }
    }

    /// Whether vertices may move with no change to the scene.
    pub fn has_overrides(&self) -> bool {
        !self.overrides.is_empty()
    }

    pub fn geometry(&self, batch: &Batch) -> &GpuGeometry {
        &self.geometries[&batch.key.geometry]
    }

    pub fn material(&self, batch: &Batch) -> &GpuMaterial {
        &self.materials[&batch.key.material]
    }

    /// Catches up with `scene`, and frees what it no longer draws.
    pub fn follow(
        &mut self,
        uploader: &mut Uploader,
        layouts: &Layouts,
        scene: &Scene,
        wireframe: bool,
        warnings: &mut Warnings,
    ) -> Result<(), Error> {
        let wanted = Some((scene.revision(), wireframe));
        if self.current == wanted {
            return Ok(());
        }
        self.current = None;
        self.overrides.retain(|&entity, _| scene.contains(entity));
        let light_count = scene.lights().count();
        if std::mem::replace(&mut self.light_count, light_count) != light_count
            && light_count > MAX_LIGHTS
        {
            warnings.insert(format!(
                "only the brightest {MAX_LIGHTS} of {light_count} lights are used"
            ));
        }
        let mut poses = Poses::new();
        let groups = batch::collect(scene, &self.overrides, &mut poses)?;
        poses.upload(uploader, &mut self.poses)?;
        self.follow_materials(uploader, layouts, &groups, warnings)?;

        let used: HashSet<_> = groups.iter().map(|group| group.key.geometry).collect();
        self.geometries.retain(|id, _| used.contains(id));
        for Group { key, primitive, .. } in &groups {
            let geometry = match self.geometries.entry(key.geometry) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(GpuGeometry::new(uploader, layouts, primitive)?)
                }
            };
            if key.vertices.is_none() {
                geometry.refresh(uploader, primitive);
            }
            if wireframe {
                geometry.add_edges(uploader, primitive.geometry())?;
            }
        }

        self.members.clear();
        self.batches =
            groups.into_iter().map(|group| Batch::new(group, &mut self.members)).collect();
        self.bounds = self.members.iter().map(|member| member.bounds).collect();
        let instances = self.members.iter().map(|member| member.instance).collect();
        self.instances.set(uploader, "the instances", instances)?;
        self.current = wanted;
        Ok(())
    }

    fn follow_materials(
        &mut self,
        uploader: &mut Uploader,
        layouts: &Layouts,
        groups: &[Group],
        warnings: &mut Warnings,
    ) -> Result<(), Error> {
        let used: HashMap<_, _> =
            groups.iter().map(|group| (group.key.material, group.material)).collect();
        self.materials.retain(|address, _| used.contains_key(address));
        self.textures.keep(uploader, used.values().map(|material| material.as_ref()), warnings);
        for Group { key, material, .. } in groups {
            if let Entry::Vacant(entry) = self.materials.entry(key.material) {
                entry.insert(GpuMaterial::new(
                    uploader,
                    layouts,
                    &mut self.textures,
                    material,
                    warnings,
                )?);
            }
        }
        Ok(())
    }
}
