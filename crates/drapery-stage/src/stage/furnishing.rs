//! A cloth's look, finish and stuffing.

use drapery_cloth::{ClothMesh, Stuffing};
use drapery_scene::Entity;

use super::Stage;
use super::binding::Binding;
use crate::error::{Result, ensure};
use crate::{Color, Finish, Look, Outline};

impl Stage {
    /// A cloth's colour and print; `None` also for a mesh that has its own materials.
    pub fn look(&self, entity: Entity) -> Option<&Look> {
        self.set.binding(entity)?.look.as_ref()
    }

    /// The colour that a cloth's look gives it; `None` also for a mesh with its own materials.
    pub fn color(&self, entity: Entity) -> Option<Color> {
        Some(self.look(entity)?.color_of(self.fabric(entity)?))
    }

    /// Gives a cloth a material in this look, in place of any that it had.
    ///
    /// # Errors
    /// The tiling is zero or not finite, or there is a texture and the mesh has no coordinates.
    pub fn set_look(&mut self, entity: Entity, look: Look) -> Result<()> {
        let index = self.set.index_of(entity)?;
        let (unit, binding) = (self.unit(), &mut self.set.bindings[index]);
        look.validate()?;
        let mapped = look.images().next().is_none() || binding.rest.uvs().is_some();
        ensure(mapped, "the mesh has no texture coordinates, so it cannot take a texture")?;
        binding.look = Some(look);
        binding.dress(&mut self.set.scene, unit)
    }

    /// What a cloth is stuffed with.
    pub fn stuffing(&self, entity: Entity) -> Option<Stuffing> {
        self.set.binding(entity)?.rest.stuffing()
    }

    /// Fills a closed cloth with a gas or a filling, or with `None` empties it.
    ///
    /// # Errors
    /// The cloth has an opening, or the stuffing is out of range.
    pub fn set_stuffing(&mut self, entity: Entity, stuffing: Option<Stuffing>) -> Result<()> {
        self.edit_binding(entity, |binding| {
            binding.rest = ClothMesh::clone(&binding.rest).stuffed(stuffing)?.into();
            Ok(())
        })
    }

    /// How a cloth is finished when it is baked.
    pub fn finish(&self, entity: Entity) -> Option<Finish> {
        Some(self.set.binding(entity)?.finish)
    }

    /// Says how a cloth is finished when it is baked. From now on it keeps room for its thickness.
    ///
    /// # Errors
    /// A length is out of range, or there is a fringe and the cloth is not a rectangular sheet.
    pub fn set_finish(&mut self, entity: Entity, finish: Finish) -> Result<()> {
        finish.validate(self.unit())?;
        let depth =
            self.sheet(entity).filter(|it| it.outline == Outline::Rectangle).and_then(|it| it.size);
        let fits = finish
            .fringe
            .is_none_or(|fringe| depth.is_some_and(|size| 2.0 * fringe < size.max_element()));
        ensure(
            fits,
            "a fringe needs a plain rectangular sheet, and must be under half its length",
        )?;
        ensure(
            finish.hem.is_none() || self.stuffing(entity).is_none(),
            "what is stuffed has no edge to hem",
        )?;
        self.edit_binding(entity, |binding| {
            binding.finish = finish;
            Ok(())
        })
    }

    fn edit_binding(
        &mut self,
        entity: Entity,
        edit: impl FnOnce(&mut Binding) -> Result<()>,
    ) -> Result<()> {
        let index = self.set.index_of(entity)?;
        self.rearrange(|set, _| {
            set.bindings[index].edition.advance();
            edit(&mut set.bindings[index])
        })
    }
}
