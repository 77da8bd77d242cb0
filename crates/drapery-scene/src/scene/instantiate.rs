//! Models in a scene.

use std::collections::{BTreeMap, HashMap};
use std::iter::successors;
use std::sync::Arc;

use crate::local::Local;
use crate::{Entity, Material, Model, Primitive, Scene, SceneError, Skin, Visibility};

/// One copy of a model in a scene. It lasts while any of its entities does.
#[derive(Clone, Debug)]
pub struct Instantiation {
    model: Model,
    root: Entity,
    scene_index: Option<usize>,
    entities: Vec<Option<Entity>>,
    living: usize,
    variant: Option<usize>,
    /// This copy's versions of the model's materials, by the address of the original.
    edited: HashMap<usize, Arc<Material>>,
}

/// Where an entity came from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    root: Entity,
    node: Option<usize>,
}

impl Instantiation {
    /// The model that this is a copy of.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The entity that was made to hold the model's top nodes.
    pub fn root(&self) -> Entity {
        self.root
    }

    /// Which of the model's scenes was spawned; `None` if it has none.
    pub fn scene_index(&self) -> Option<usize> {
        self.scene_index
    }

    /// The entity of a node; `None` if it is in another of the model's scenes or was despawned.
    pub fn entity(&self, node: usize) -> Option<Entity> {
        *self.entities.get(node)?
    }

    /// The material variant in use, as an index into the model's.
    pub fn variant(&self) -> Option<usize> {
        self.variant
    }

    /// One of the model's materials, as animation and edits have left it in this copy.
    pub fn material(&self, index: usize) -> Option<&Arc<Material>> {
        Some(self.current(self.model.materials.get(index)?))
    }

    pub(crate) fn material_of<'a>(&'a self, primitive: &'a Primitive) -> &'a Arc<Material> {
        let chosen = self.variant.and_then(|variant| primitive.variants.get(&variant));
        self.current(chosen.unwrap_or(&primitive.material))
    }

    fn current<'a>(&'a self, original: &'a Arc<Material>) -> &'a Arc<Material> {
        self.edited.get(&Arc::as_ptr(original).addr()).unwrap_or(original)
    }
}

/// Methods here that take a `member` accept the root or any other entity of an instantiation, and
/// fail with [`SceneError::NoModel`] for the rest.
impl Scene {
    /// Spawns the model's default scene under a new root entity, and returns that.
    pub fn instantiate(&mut self, model: &Model) -> Entity {
        let first = (!model.scenes.is_empty()).then_some(0);
        self.spawn_model(model, model.default_scene.or(first))
    }

    /// Spawns one of the model's scenes under a new root entity, and returns that.
    ///
    /// # Errors
    /// [`SceneError::OutOfRange`] if the model has no such scene.
    pub fn instantiate_scene(&mut self, model: &Model, index: usize) -> Result<Entity, SceneError> {
        SceneError::check_index("scene", index, model.scenes.len())?;
        Ok(self.spawn_model(model, Some(index)))
    }

    /// Every copy of a model in the scene.
    pub fn instantiations(&self) -> impl Iterator<Item = &Instantiation> {
        self.instantiations.values()
    }

    /// The copy of a model that `member` was spawned for.
    pub fn instantiation(&self, member: Entity) -> Option<&Instantiation> {
        self.instantiations.get(&self.origins.get(&self.tree.slot(member)?)?.root)
    }

    /// The index of the model's node that the entity was spawned from.
    pub fn source_node(&self, entity: Entity) -> Option<usize> {
        self.origins.get(&self.tree.slot(entity)?)?.node
    }

    /// Picks a material variant for this copy of the model, or with `None` its usual materials.
    pub fn set_variant(
        &mut self,
        member: Entity,
        variant: Option<usize>,
    ) -> Result<(), SceneError> {
        let copy = self.instantiation_mut(member)?;
        if let Some(variant) = variant {
            SceneError::check_index("variant", variant, copy.model.variants.len())?;
        }
        copy.variant = variant;
        self.changed();
        Ok(())
    }

    /// Lets `edit` change one of the model's materials wherever this copy of the model uses it.
    pub fn edit_model_material(
        &mut self,
        member: Entity,
        index: usize,
        edit: impl FnOnce(&mut Material),
    ) -> Result<(), SceneError> {
        let Instantiation { model, edited, .. } = self.instantiation_mut(member)?;
        SceneError::check_index("material", index, model.materials.len())?;
        let original = &model.materials[index];
        let version =
            edited.entry(Arc::as_ptr(original).addr()).or_insert_with(|| original.clone());
        edit(Arc::make_mut(version));
        self.changed();
        Ok(())
    }

    pub(super) fn forget_origin(&mut self, slot: u32) {
        let Some(Origin { root, node }) = self.origins.remove(&slot) else { return };
        let Some(copy) = self.instantiations.get_mut(&root) else { return };
        if let Some(node) = node {
            copy.entities[node] = None;
        }
        copy.living -= 1;
        if copy.living == 0 {
            self.instantiations.remove(&root);
        }
    }

    fn instantiation_mut(&mut self, member: Entity) -> Result<&mut Instantiation, SceneError> {
        let origin = self.origins.get(&self.live(member)?);
        let copy = origin.and_then(|origin| self.instantiations.get_mut(&origin.root));
        copy.ok_or(SceneError::NoModel(member))
    }

    fn spawn_model(&mut self, model: &Model, scene_index: Option<usize>) -> Entity {
        let root = self.spawn();
        self.rename(root.slot, &model.name);
        self.origins.insert(root.slot, Origin { root, node: None });
        let mut copy = Instantiation {
            model: model.clone(),
            root,
            scene_index,
            entities: vec![None; model.nodes.len()],
            living: 1,
            variant: None,
            edited: HashMap::new(),
        };
        let mut waiting: Vec<usize> = match scene_index {
            Some(index) => model.scenes[index].roots.clone(),
            None => (0..model.nodes.len()).filter(|&node| model.parent(node).is_none()).collect(),
        };
        waiting.reverse();
        let mut spawned = Vec::new();
        while let Some(node) = waiting.pop() {
            if copy.entities[node].is_none() {
                spawned.push((node, self.spawn_node(&mut copy, node)));
                waiting.extend(model.nodes[node].children.iter().rev());
            }
        }
        let mut skins = BTreeMap::new();
        for (node, entity) in spawned {
            let skin = model.nodes[node].skin.map(|index| {
                let spawn = || self.spawn_skin(&mut copy, &model.skins[index]);
                skins.entry(index).or_insert_with(spawn).clone()
            });
            self.furnish(entity.slot, model, node, skin);
        }
        self.instantiations.insert(root, copy);
        root
    }

    /// The node's parent must have been spawned.
    fn spawn_node(&mut self, copy: &mut Instantiation, index: usize) -> Entity {
        let node = &copy.model.nodes[index];
        let parent = copy.model.parent(index).and_then(|parent| copy.entities[parent]);
        let local = Local::new(node.transform).expect("a model's transforms are checked");
        let entity = self.insert(Some(parent.unwrap_or(copy.root).slot), local);
        self.rename(entity.slot, &node.name);
        self.origins.insert(entity.slot, Origin { root: copy.root, node: Some(index) });
        copy.entities[index] = Some(entity);
        copy.living += 1;
        entity
    }

    fn furnish(&mut self, slot: u32, model: &Model, node: usize, skin: Option<Arc<Skin>>) {
        let node = &model.nodes[node];
        self.hidden.extend((node.visibility == Visibility::Hidden).then_some(slot));
        self.cameras.extend(node.camera.map(|camera| (slot, model.cameras[camera])));
        self.lights.extend(node.light.map(|light| (slot, model.lights[light])));
        self.extras.extend(node.extras.clone().map(|extras| (slot, extras)));
        if let Some(mesh) = &node.mesh {
            let state = self.attach_mesh(slot, mesh.clone());
            (state.skin, state.instances) = (skin, node.instances.clone());
            if let Some(weights) = &node.morph_weights {
                state.set_weights(weights);
            }
        }
    }

    /// Some files leave joints out of the scene. They still pose the mesh, so they are spawned bare.
    fn spawn_skin(&mut self, copy: &mut Instantiation, skin: &Skin<usize>) -> Arc<Skin> {
        for &joint in &skin.joints {
            let lineage = successors(Some(joint), |&node| copy.model.parent(node));
            let missing: Vec<_> = lineage.take_while(|&node| copy.entity(node).is_none()).collect();
            for node in missing.into_iter().rev() {
                self.spawn_node(copy, node);
            }
        }
        let joints = skin.joints.iter().filter_map(|&joint| copy.entity(joint)).collect();
        let inverse_bind_matrices = skin.inverse_bind_matrices.clone();
        Arc::new(Skin { name: skin.name.clone(), joints, inverse_bind_matrices })
    }
}
