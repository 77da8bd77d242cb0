//! The thing in a scene that the user means, apart from what was exported with it.

mod guess;

use std::fmt;

use drapery_scene::{Aabb, Drawable, Entity, Scene, Viewpoint};

pub(crate) use self::guess::is_invisible;

/// A message names this many of the entities that were set aside.
const MOST_NAMED: usize = 6;

/// What decides the sheet, the unit and the framing. See [`Stage::subject`](crate::Stage::subject).
///
/// What is set aside is still drawn and saved, and the scene's own bounds still count it.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    parts: Vec<Part>,
    aside: Vec<(Part, Aside)>,
    /// Whether the user named it.
    is_chosen: bool,
}

/// One primitive of an entity's mesh, in all its instances.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// Whose mesh it is in.
    pub entity: Entity,
    /// Its index in that mesh.
    pub primitive: usize,
    /// In the scene's space.
    pub bounds: Aabb,
    has_triangles: bool,
}

/// Why a [`Part`] is not of the subject. It prints as one word, such as `ground`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aside {
    /// A level sheet or slab that the subject stands on. It is the floor.
    Ground,
    /// The same with a see-through material, as a painted shadow has.
    Shadow,
    /// A wall, room, dome or studio sweep that faces the subject and dwarfs it.
    Backdrop,
    /// A mesh that is wholly transparent, or a much larger one of lines, such as a grid.
    Helper,
    /// Something small and far from the rest.
    Speck,
    /// It has [`Role::Ignored`].
    Ignored,
    /// Something else has [`Role::Subject`].
    Neighbour,
}

/// What the user says of an entity and all below it, in place of a guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// It is the subject, with any others that have this role. The rest is still solid.
    Subject,
    /// It decides nothing, and cloth passes through it.
    Ignored,
}

impl fmt::Display for Aside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ground => "ground",
            Self::Shadow => "shadow",
            Self::Backdrop => "backdrop",
            Self::Helper => "helper",
            Self::Speck => "speck",
            Self::Ignored => "ignored",
            Self::Neighbour => "neighbour",
        })
    }
}

impl Part {
    fn all_of(drawable: &Drawable) -> impl Iterator<Item = Self> {
        let (entity, all) = (drawable.entity(), drawable.primitive_bounds().iter().enumerate());
        let mesh = drawable.mesh();
        let parts = all.map(move |(primitive, &bounds)| {
            let has_triangles = !mesh.primitives[primitive].geometry().triangles().is_empty();
            Self { entity, primitive, bounds, has_triangles }
        });
        parts.filter(|part| !part.bounds.is_empty())
    }
}

fn bounds_of<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Aabb {
    parts.into_iter().map(|part| part.bounds).collect()
}

impl Subject {
    /// Guesses among all that `scene` shows.
    pub fn of(scene: &Scene) -> Self {
        Self::among(scene, &|_| true, &|_| None)
    }

    pub(crate) fn among(
        scene: &Scene,
        counts: &dyn Fn(Entity) -> bool,
        role: &dyn Fn(Entity) -> Option<Role>,
    ) -> Self {
        let (mut subject, mut chosen) = (Self::default(), Vec::new());
        for drawable in scene.drawables().filter(|drawable| counts(drawable.entity())) {
            let parts = Part::all_of(&drawable);
            match role(drawable.entity()) {
                Some(Role::Subject) => chosen.extend(parts),
                Some(Role::Ignored) => subject.aside.extend(parts.map(|it| (it, Aside::Ignored))),
                None => subject.parts.extend(parts),
            }
        }
        match chosen.is_empty() {
            true => subject.guess(scene),
            false => subject.choose(scene, chosen),
        }
        subject
    }

    /// What it is made of.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Everything else that is shown, and why.
    pub fn aside(&self) -> &[(Part, Aside)] {
        &self.aside
    }

    /// The smallest world box round it; `None` if there is nothing.
    pub fn bounds(&self) -> Option<Aabb> {
        bounds_of(&self.parts).non_empty()
    }

    /// The Y of what it stands on: the ground's top, or else its own and its neighbours' lowest.
    pub fn floor(&self) -> Option<f32> {
        let ground = bounds_of(self.set_aside_as(Aside::Ground)).non_empty();
        let standing = bounds_of(self.parts.iter().chain(self.set_aside_as(Aside::Neighbour)));
        ground.map(|ground| ground.max().y).or(standing.non_empty().map(|it| it.min().y))
    }

    /// The Y that a sheet must start above: its top, or that of a neighbour or an unseen solid
    /// which stands on it or against it. A room or a shelf that spans it is not cleared.
    pub(crate) fn top(&self) -> Option<f32> {
        let own = self.bounds()?;
        let near = own.padded(guess::TOUCHING * own.size().max_element());
        let others = self.set_aside_as(Aside::Neighbour).chain(self.set_aside_as(Aside::Helper));
        let in_the_way = others.filter(|part| {
            let spans =
                |corner: glam::Vec3| part.bounds.contains(corner.with_y(part.bounds.min().y));
            part.has_triangles
                && part.bounds.intersects(&near)
                && !(spans(own.min()) && spans(own.max()))
        });
        Some(own.merge(bounds_of(in_the_way)).max().y)
    }

    /// With the meshes of these entities as well, such as the cloth that lies on it.
    #[must_use]
    pub fn with(mut self, scene: &Scene, entities: impl IntoIterator<Item = Entity>) -> Self {
        for entity in entities.into_iter().filter(|&entity| scene.is_shown(entity)) {
            self.parts.extend(scene.drawable(entity).iter().flat_map(Part::all_of));
        }
        self
    }

    /// `from`, moved to frame it. See [`Viewpoint::framing_entities`].
    pub fn framed(
        &self,
        scene: &Scene,
        from: Viewpoint,
        aspect: f32,
        fill: f32,
    ) -> Option<Viewpoint> {
        let drawn: Vec<_> = self.drawables(scene).collect();
        from.framing_points(aspect, fill, &|visit| {
            drawn
                .iter()
                .for_each(|(drawable, index)| drawable.for_each_point_of(*index, &mut *visit));
        })
    }

    /// Each part's mesh as it is posed, and the index of its primitive.
    pub(crate) fn drawables<'a>(
        &self,
        scene: &'a Scene,
    ) -> impl Iterator<Item = (Drawable<'a>, usize)> {
        self.parts.iter().filter_map(|part| Some((scene.drawable(part.entity)?, part.primitive)))
    }

    /// Says what was set aside by a guess, if anything was.
    pub fn warning(&self, scene: &Scene) -> Option<String> {
        let guessed =
            self.aside.iter().filter(|(_, why)| !self.is_chosen && *why != Aside::Ignored);
        let mut named = guessed.map(|(part, why)| {
            let node = scene.source_node(part.entity).map(|index| format!("node {index}"));
            let name = scene.name(part.entity).map(|name| format!("\"{name}\"")).or(node);
            let is_whole = scene.mesh(part.entity).is_some_and(|mesh| mesh.primitives.len() == 1);
            let share = if is_whole { "" } else { "part of " };
            format!("{share}{} ({why})", name.as_deref().unwrap_or("a mesh"))
        });
        let listed = named.by_ref().take(MOST_NAMED).collect::<Vec<_>>().join(", ");
        let more = Some(named.count()).filter(|&more| more > 0);
        let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
        (!listed.is_empty()).then(|| format!("set aside {listed}{more}"))
    }

    fn set_aside_as(&self, why: Aside) -> impl Iterator<Item = &Part> {
        self.aside.iter().filter(move |aside| aside.1 == why).map(|aside| &aside.0)
    }
}
