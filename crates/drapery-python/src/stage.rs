//! The stage as a whole: what goes on it, its time, and its files.

use std::path::{Path, PathBuf};

use drapery::cloth::Collider;
use drapery::glam::{Affine3A, Quat, Vec3};
use drapery::gltf::{Reach, Reader, Writer};
use drapery::render::Gpu;
use drapery::{Bake, Floor, SceneFile, SheetSpec, SolverChoice, Up, save_model};
use drapery_stage::builtin;
use pyo3::prelude::*;

use crate::cloth::{fabric, look};
use crate::entities::Entity;
use crate::shared::{Outcome, Shared, detached};

#[pyclass(frozen)]
pub struct Stage(Shared);

fn reader(confine: bool) -> Reader {
    Reader::new().reach(if confine { Reach::Confined } else { Reach::Nearby })
}

fn is_scene_file(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"))
}

impl Stage {
    fn add(
        &self,
        py: Python<'_>,
        make: impl FnOnce(&mut drapery::Stage) -> Outcome<drapery::Entity> + Send,
    ) -> PyResult<Entity> {
        Ok(Entity::new(&self.0, self.0.with(py, make)?))
    }

    fn add_barrier(
        &self,
        py: Python<'_>,
        in_metres: impl FnOnce(f32) -> Result<Collider, drapery::cloth::Error> + Send,
    ) -> PyResult<()> {
        self.0.with(py, |stage| Ok(stage.add_barrier(in_metres(stage.unit().metres())?)?))
    }
}

#[pymethods]
impl Stage {
    #[new]
    fn new(
        py: Python<'_>,
        scene_file: Option<PathBuf>,
        unit: Option<&str>,
        solver: &str,
        confine: bool,
    ) -> PyResult<Self> {
        detached(py, || {
            let mut stage = match scene_file {
                Some(path) => SceneFile::load(path)?.stage(&reader(confine))?,
                None => drapery::Stage::new(),
            };
            unit.map(str::parse).transpose()?.map_or(Ok(()), |unit| stage.set_unit(unit))?;
            let solver = solver.parse()?;
            if solver != SolverChoice::Cpu {
                let gpu = Gpu::headless_blocking()?;
                stage.use_device(gpu.device(), gpu.queue())?;
            }
            stage.set_solver(solver)?;
            Ok(Self(Shared::new(stage)))
        })
    }

    fn add_model(
        &self,
        py: Python<'_>,
        path: PathBuf,
        up: &str,
        confine: bool,
    ) -> PyResult<(Entity, Vec<String>)> {
        let (model, up) = detached(py, || {
            let model = match builtin::ALL.iter().find(|(name, _)| path.to_str() == Some(name)) {
                Some((_, make)) => make(),
                None => drapery::load_model(&path, &reader(confine))?,
            };
            Ok((model, up.parse::<Up>()?))
        })?;
        let root = self.add(py, |stage| {
            let root = stage.add_model(&model);
            Ok(stage.scene_mut().set_rotation(root, up.rotation()).map(|()| root)?)
        })?;
        Ok((root, model.warnings.clone()))
    }

    fn add_entity(&self, py: Python<'_>) -> PyResult<Entity> {
        self.add(py, |stage| Ok(stage.scene_mut().spawn()))
    }

    fn add_sheet(
        &self,
        py: Python<'_>,
        cut: (String, Option<[f32; 2]>, Option<u32>),
        place: (Option<[f32; 3]>, [f32; 4]),
        name: &str,
        color: Option<&str>,
    ) -> PyResult<Entity> {
        let ((shape, size, resolution), (position, rotation)) = (cut, place);
        self.add(py, |stage| {
            let (mut spec, look) = (SheetSpec::fitted(), look(color)?);
            (spec.outline, spec.size, spec.resolution) =
                (shape.parse()?, size.map(Into::into), resolution);
            spec.rotation = Quat::from_array(rotation);
            let sheet =
                stage.add_sheet(position.map_or(spec, |at| spec.at(at.into())), fabric(name)?)?;
            Ok(stage.set_look(sheet, look).map(|()| sheet)?)
        })
    }

    fn add_capsule(&self, py: Python<'_>, a: [f32; 3], b: [f32; 3], radius: f32) -> PyResult<()> {
        self.add_barrier(py, |unit| {
            Collider::capsule(Vec3::from(a) * unit, Vec3::from(b) * unit, radius * unit)
        })
    }

    fn add_box(&self, py: Python<'_>, center: [f32; 3], size: [f32; 3]) -> PyResult<()> {
        self.add_barrier(py, |unit| {
            Collider::cuboid(
                Vec3::from(size) * unit,
                Affine3A::from_translation(Vec3::from(center) * unit),
            )
        })
    }

    fn add_plane(&self, py: Python<'_>, point: [f32; 3], normal: [f32; 3]) -> PyResult<()> {
        self.add_barrier(py, |unit| Collider::plane(Vec3::from(point) * unit, normal.into()))
    }

    fn entities(&self, py: Python<'_>) -> PyResult<Vec<Entity>> {
        self.0.with(py, |stage| {
            Ok(stage.scene().entities().map(|it| Entity::new(&self.0, it)).collect())
        })
    }

    fn find(&self, py: Python<'_>, name: &str) -> PyResult<Option<Entity>> {
        self.0.with(py, |stage| Ok(stage.scene().find(name).map(|it| Entity::new(&self.0, it))))
    }

    fn wind(&self, py: Python<'_>) -> PyResult<[f32; 3]> {
        self.0.with(py, |stage| Ok(stage.settings().wind.into()))
    }

    fn set_wind(&self, py: Python<'_>, wind: [f32; 3]) -> PyResult<()> {
        self.0.with(py, |stage| Ok(stage.configure(|settings| settings.wind = wind.into())?))
    }

    fn floor(&self, py: Python<'_>) -> PyResult<Option<f32>> {
        self.0.with(py, |stage| {
            Ok(if let Floor::At(level) = stage.floor() { Some(level) } else { stage.floor_level() })
        })
    }

    fn set_floor(&self, py: Python<'_>, level: Option<f32>) -> PyResult<()> {
        self.0.with(py, |stage| Ok(stage.set_floor(level.map_or(Floor::None, Floor::At))?))
    }

    fn metres_per_unit(&self, py: Python<'_>) -> PyResult<f32> {
        self.0.with(py, |stage| Ok(stage.unit().metres()))
    }

    /// Returns whether all is at rest.
    fn step_frame(&self, py: Python<'_>) -> PyResult<bool> {
        self.0.with(py, |stage| {
            stage.step(drapery::cloth::FRAME)?;
            pollster::block_on(stage.catch_up())?;
            Ok(stage.is_at_rest())
        })
    }

    fn reset(&self, py: Python<'_>) -> PyResult<()> {
        self.0.with(py, |stage| Ok(stage.reset()?))
    }

    /// The mean, 99th percentile and greatest strain; crossings with solids, and with cloth.
    fn report(&self, py: Python<'_>) -> PyResult<(f32, f32, f32, usize, usize)> {
        self.0.with(py, |stage| {
            let it = stage.report().ok_or("there is no cloth")?;
            Ok((
                it.mean_strain,
                it.p99_strain,
                it.max_strain,
                it.collider_crossings,
                it.self_crossings,
            ))
        })
    }

    /// Refuses a file that the stage was made from.
    fn check_output(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.0.with(py, |stage| Ok(Writer::new(stage.scene()).check_path(&path)?))
    }

    /// Returns warnings.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<Vec<String>> {
        self.0.with(py, |stage| {
            let unit = stage.unit().metres();
            if is_scene_file(&path) {
                return Ok(SceneFile::capture(stage)?.save(&path).map(|()| Vec::new())?);
            }
            if stage.cloths().next().is_none() {
                return Ok(save_model(
                    &Writer::new(&stage.put_back(stage.scene().clone())?),
                    &path,
                    unit,
                )?);
            }
            // A bake of no length gives cloth its hem and thickness.
            let mut bake = Bake::default();
            bake.seconds = Some(0.0);
            Ok(save_model(&bake.run_blocking(stage, |_| ())?.writer(), &path, unit)?)
        })
    }
}
