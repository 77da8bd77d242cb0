//! One entity: its place in the hierarchy, its mesh, and how cloth meets it.

use std::path::PathBuf;

use bytemuck::{cast_slice, pod_collect_to_vec};
use drapery::glam::{Affine3A, Mat4, Quat, Vec3};
use drapery::gltf::Reader;
use drapery::{Block, Design, Geometry, Keep, Repeat, Role, Scene, SceneError};
use drapery::{SewSpec, Stage, Visibility, WearSpec};

use pyo3::prelude::*;

use crate::cloth::{Cloth, fabric, look};
use crate::meshes;
use crate::shared::{Outcome, Shared};

const GONE: &str = "the entity has been removed";

#[pyclass(frozen)]
pub struct Entity {
    stage: Shared,
    entity: drapery::Entity,
}

impl Entity {
    pub fn new(stage: &Shared, entity: drapery::Entity) -> Self {
        Self { stage: stage.clone(), entity }
    }

    pub fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Stage, drapery::Entity) -> Outcome<T> + Send,
    ) -> PyResult<T> {
        self.stage.with(py, |stage| match stage.scene().contains(self.entity) {
            true => work(stage, self.entity),
            false => Err(GONE.into()),
        })
    }

    /// Another entity's handle, which means nothing on a stage that is not its own.
    pub fn peer(&self, other: &Self) -> Outcome<drapery::Entity> {
        Ok(self
            .stage
            .is(&other.stage)
            .then_some(other.entity)
            .ok_or("the entity is on another stage")?)
    }

    /// Changes its transform. The solver works in world space, so cloth must be laid where it now is.
    fn place(
        &self,
        py: Python<'_>,
        edit: impl FnOnce(&mut Scene, drapery::Entity) -> Result<(), SceneError> + Send,
    ) -> PyResult<()> {
        self.with(py, |stage, it| {
            edit(stage.scene_mut(), it)?;
            let moved = stage.is_cloth(it).then(|| meshes::read(stage, it).positions);
            Ok(moved.map_or(Ok(()), |points| stage.set_folds(it, points))?)
        })
    }

    pub fn relative(&self, entity: drapery::Entity) -> Self {
        Self::new(&self.stage, entity)
    }

    pub fn again(&self) -> Self {
        self.relative(self.entity)
    }
}

#[pymethods]
impl Entity {
    fn __eq__(&self, other: &Self) -> bool {
        self.peer(other).is_ok_and(|other| other == self.entity)
    }

    fn __hash__(&self) -> u64 {
        self.entity.id()
    }

    fn name(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |stage, it| Ok(stage.scene().name(it).unwrap_or_default().to_owned()))
    }

    fn set_name(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        self.with(py, |stage, it| Ok(stage.scene_mut().set_name(it, name)?))
    }

    fn parent(&self, py: Python<'_>) -> PyResult<Option<Self>> {
        self.with(py, |stage, it| Ok(stage.scene().parent(it).map(|it| self.relative(it))))
    }

    fn set_parent(&self, py: Python<'_>, parent: Option<&Self>) -> PyResult<()> {
        self.with(py, |stage, it| {
            let parent = parent.map(|parent| self.peer(parent)).transpose()?;
            Ok(stage.scene_mut().set_parent(it, parent, Keep::Local)?)
        })
    }

    fn children(&self, py: Python<'_>) -> PyResult<Vec<Self>> {
        self.with(py, |stage, it| {
            Ok(stage.scene().children(it).map(|it| self.relative(it)).collect())
        })
    }

    fn remove(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |stage, it| Ok(stage.scene_mut().despawn(it)?))
    }

    /// The position, rotation and scale in its parent.
    fn transform(&self, py: Python<'_>) -> PyResult<([f32; 3], [f32; 4], [f32; 3])> {
        let parts = self.with(py, |stage, it| Ok(stage.scene().transform(it).ok_or(GONE)?))?;
        Ok((parts.translation.into(), parts.rotation.into(), parts.scale.into()))
    }

    fn set_position(&self, py: Python<'_>, position: [f32; 3]) -> PyResult<()> {
        self.place(py, |scene, it| scene.set_position(it, position.into()))
    }

    fn set_rotation(&self, py: Python<'_>, rotation: [f32; 4]) -> PyResult<()> {
        self.place(py, |scene, it| scene.set_rotation(it, Quat::from_array(rotation)))
    }

    fn set_scale(&self, py: Python<'_>, scale: [f32; 3]) -> PyResult<()> {
        self.place(py, |scene, it| scene.set_scale(it, scale.into()))
    }

    /// By rows, as numpy has them.
    fn world_matrix(&self, py: Python<'_>) -> PyResult<[f32; 16]> {
        self.with(py, |stage, it| {
            Ok(Mat4::from(stage.scene().world_matrix(it).ok_or(GONE)?).transpose().to_cols_array())
        })
    }

    fn set_world_matrix(&self, py: Python<'_>, rows: [f32; 16]) -> PyResult<()> {
        let matrix = Affine3A::from_mat4(Mat4::from_cols_array(&rows).transpose());
        self.place(py, |scene, it| scene.set_world_matrix(it, matrix))
    }

    fn bounds(&self, py: Python<'_>) -> PyResult<Option<[[f32; 3]; 2]>> {
        self.with(py, |stage, it| {
            Ok(stage.scene().subtree_bounds(it).map(|it| [it.min().into(), it.max().into()]))
        })
    }

    fn is_visible(&self, py: Python<'_>) -> PyResult<bool> {
        self.with(py, |stage, it| Ok(stage.scene().visibility(it) != Some(Visibility::Hidden)))
    }

    fn set_visible(&self, py: Python<'_>, is_visible: bool) -> PyResult<()> {
        let visibility = if is_visible { Visibility::Visible } else { Visibility::Hidden };
        self.with(py, |stage, it| Ok(stage.scene_mut().set_visibility(it, visibility)?))
    }

    fn is_solid(&self, py: Python<'_>) -> PyResult<bool> {
        self.with(py, |stage, it| Ok(stage.role(it) != Some(Role::Ignored)))
    }

    fn set_solid(&self, py: Python<'_>, is_solid: bool) -> PyResult<()> {
        self.with(py, |stage, it| Ok(stage.set_role(it, (!is_solid).then_some(Role::Ignored))?))
    }

    fn friction(&self, py: Python<'_>) -> PyResult<Option<f32>> {
        self.with(py, |stage, it| Ok(stage.friction(it)))
    }

    fn set_friction(&self, py: Python<'_>, friction: Option<f32>) -> PyResult<()> {
        self.with(py, |stage, it| Ok(stage.set_friction(it, friction)?))
    }

    fn set_mesh(
        &self,
        py: Python<'_>,
        vertices: &[u8],
        faces: &[u8],
        uvs: &[u8],
        color: &str,
    ) -> PyResult<()> {
        self.with(py, |stage, it| {
            let geometry =
                Geometry::from_triangles(pod_collect_to_vec(vertices), pod_collect_to_vec(faces));
            let mesh = meshes::build(geometry, pod_collect_to_vec(uvs), color.parse()?)?;
            Ok(stage.scene_mut().set_mesh(it, mesh)?)
        })
    }

    /// The vertices and triangles of its own mesh, or else of all below it, in world space.
    fn mesh(&self, py: Python<'_>) -> PyResult<(Vec<u8>, Vec<u8>)> {
        self.with(py, |stage, it| {
            let world = meshes::read(stage, it);
            Ok((cast_slice(&world.positions).to_vec(), cast_slice(&world.triangles).to_vec()))
        })
    }

    /// Returns warnings.
    fn set_vertices(&self, py: Python<'_>, vertices: &[u8]) -> PyResult<Vec<&'static str>> {
        self.with(py, |stage, it| {
            let points = pod_collect_to_vec::<_, Vec3>(vertices);
            match stage.is_cloth(it) {
                true => Ok(stage.set_folds(it, points).map(|()| Vec::new())?),
                false => meshes::reshape(stage, it, &points),
            }
        })
    }

    fn animations(&self, py: Python<'_>) -> PyResult<Vec<(String, f32)>> {
        self.with(py, |stage, it| {
            let clips =
                stage.scene().instantiation(it).into_iter().flat_map(|it| &it.model().clips);
            Ok(clips.map(|clip| (clip.name.clone(), clip.duration())).collect())
        })
    }

    fn play(&self, py: Python<'_>, index: usize, repeats: bool) -> PyResult<()> {
        self.with(py, |stage, it| {
            let clip =
                stage.scene().instantiation(it).and_then(|it| it.model().clips.get(index).cloned());
            let player = stage.player_mut(it)?;
            player.repeat = if repeats { Repeat::Loop } else { Repeat::Once };
            player.play(&clip.ok_or("there is no such animation")?);
            Ok(())
        })
    }

    fn pause(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |stage, it| Ok(stage.player_mut(it).map(drapery::Player::pause)?))
    }

    fn cloth(&self, py: Python<'_>) -> PyResult<Option<Cloth>> {
        self.with(py, |stage, it| Ok(stage.is_cloth(it).then(|| Cloth(self.again()))))
    }

    fn make_cloth(&self, py: Python<'_>, name: &str, is_worn: bool) -> PyResult<()> {
        self.with(py, |stage, it| match is_worn {
            true => Ok(stage.wear(it, WearSpec::default(), fabric(name)?)?),
            false => Ok(stage.make_cloth(it, fabric(name)?)?),
        })
    }

    fn sew(
        &self,
        py: Python<'_>,
        pattern: PathBuf,
        name: &str,
        color: Option<&str>,
        spacing: f32,
    ) -> PyResult<(Self, Vec<String>)> {
        self.with(py, |stage, wearer| {
            let design: Design = match pattern.to_string_lossy().parse::<Block>() {
                Ok(block) => block.into(),
                Err(choices) if pattern.extension().is_none() => return Err(choices.into()),
                Err(_) => drapery::load_garment(&pattern, &Reader::new())?.into(),
            };
            let mut spec = SewSpec::default();
            (spec.spacing, spec.look) = (spacing, look(color)?);
            let garment = stage.sew(wearer, design, spec, fabric(name)?)?;
            Ok((self.relative(garment), stage.doubts()))
        })
    }
}
