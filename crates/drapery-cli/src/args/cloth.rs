//! The flags that describe cloth and the world around it, shared by `drape` and the viewer.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use drapery::cloth::{Fabric, Settings, Stuffing};
use drapery::glam::{Quat, Vec2, Vec3};
use drapery::gltf::Reader;
use drapery::{Color, Entity, Floor, Height, Length, Look, Outline, SheetSpec, Size, SolverChoice};
use drapery::{Finish, Stage, Unit, WearSpec};

use crate::args::values;
use crate::args::wear::WearArgs;
use crate::failure::Failure;

#[derive(Clone, clap::Args)]
pub struct ClothArgs {
    #[command(flatten)]
    sheet: SheetArgs,

    #[command(flatten)]
    pub fabric: FabricArgs,

    #[command(flatten)]
    pub wear: WearArgs,

    #[command(flatten)]
    pub world: WorldArgs,
}

#[derive(Clone, clap::Args)]
#[command(
    next_help_heading = "Cloth (lengths are in model units, or carry their own, as in 180cm)"
)]
struct SheetArgs {
    /// The sheet's width along X and depth along Z [default: fitted to the model]
    #[arg(long, value_name = "W[xD]")]
    size: Option<Size>,

    /// Cells along the longer side [default: about 7000 cells in a sheet, and 3 cm cells in a
    /// person's garment]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    resolution: Option<u32>,

    /// rectangle or disc; or, with a filling, cushion, pillow or duvet
    #[arg(long, default_value = "rectangle")]
    shape: Outline,

    /// Drop the meshes of this model instead of a sheet; --size scales them
    #[arg(long = "cloth", value_name = "FILE", conflicts_with_all = ["resolution", "shape"])]
    file: Option<PathBuf>,

    /// Where the centre starts [default: over the middle of the model]
    #[arg(long, value_name = "X,Z|X,Y,Z", value_parser = position, allow_hyphen_values = true)]
    position: Option<Position>,

    /// The gap between the top of the model and the cloth at the start [default: a little]
    #[arg(long, value_name = "H", allow_hyphen_values = true)]
    drop_height: Option<Length>,

    /// Turn the cloth about the vertical, counter-clockwise from above
    #[arg(long, value_name = "DEGREES", default_value = "0", value_parser = values::number)]
    #[arg(allow_hyphen_values = true)]
    turn: f32,

    /// Start it folded in this many layers across its width and along its depth
    #[arg(long, value_name = "NxM", value_parser = layers, conflicts_with = "file")]
    fold: Option<[u32; 2]>,

    /// Throw it casually. Each number always gives the same throw
    #[arg(long, value_name = "SEED", conflicts_with = "file")]
    toss: Option<u32>,

    /// Fill a closed cloth with a gas at this pressure, or make a filling this firm
    #[arg(long, value_name = "PASCALS", value_parser = values::number)]
    pressure: Option<f32>,

    /// Turn up a hem this wide on the written cloth
    #[arg(long, value_name = "LENGTH")]
    hem: Option<Length>,

    /// Leave this much of each end of a sheet as tassels
    #[arg(long, value_name = "LENGTH")]
    fringe: Option<Length>,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Fabric")]
#[command(group = clap::ArgGroup::new("images").multiple(true))]
pub struct FabricArgs {
    /// cotton, silk, wool, polyester, denim, leather, costume, linen, velvet, terry, canvas or knit
    /// [default: cotton, or with --wear costume]
    #[arg(long, value_name = "NAME", value_parser = fabric)]
    pub fabric: Option<Fabric>,

    /// Any opaque CSS colour [default: one that suits the fabric]
    #[arg(long, alias = "colour")]
    color: Option<Color>,

    /// Print this PNG, JPEG, WebP or KTX2 image on the cloth
    #[arg(long, value_name = "IMAGE", group = "images")]
    texture: Option<PathBuf>,

    /// A tangent-space normal map, in place of the fabric's weave
    #[arg(long, value_name = "IMAGE", group = "images")]
    normal_map: Option<PathBuf>,

    /// A map of roughness, from black for a mirror to white
    #[arg(long, value_name = "IMAGE", group = "images")]
    roughness_map: Option<PathBuf>,

    /// How many times the images repeat across the width and the depth [default: 1]
    #[arg(long, value_name = "U[xV]", value_parser = tiling, requires = "images")]
    tiling: Option<Vec2>,

    /// The real size of one image, as in 10cm
    #[arg(long, value_name = "W[xD]", requires = "images", conflicts_with = "tiling")]
    repeat: Option<Size>,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Simulation")]
pub struct WorldArgs {
    /// How long one unit of the model is: m, cm, mm, in or ft [default: guessed from its size]
    #[arg(long)]
    pub unit: Option<Unit>,

    /// The air's velocity in m/s, or its speed along X
    #[arg(long, value_name = "X,Y,Z|SPEED", value_parser = wind, allow_hyphen_values = true)]
    wind: Option<Vec3>,

    /// The floor's height, lowest or none [default: lowest, under the model]
    #[arg(long, value_name = "Y", value_parser = level, allow_hyphen_values = true)]
    floor: Option<Level>,

    /// Accuracy against speed, from 0.25 to 16; time grows in proportion [default: 1]
    #[arg(long, value_name = "Q", value_parser = quality)]
    quality: Option<f32>,

    /// auto, cpu or gpu
    #[arg(long, default_value = "auto")]
    pub solver: SolverChoice,

    /// The most threads that the CPU solver uses; results do not depend on it [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[derive(Clone)]
struct Position(Vec<Length>);

#[derive(Clone, Copy)]
enum Level {
    Named(Floor),
    At(Length),
}

impl ClothArgs {
    /// Applies the simulation flags, all but `--solver`, which needs a device first.
    pub fn configure(&self, stage: &mut Stage) -> Result<(), Failure> {
        self.world.configure(stage)
    }

    /// Adds the sheet or the meshes of `--cloth`, or puts on those of `--wear`.
    pub fn add_cloth(&self, stage: &mut Stage, reader: &Reader) -> Result<Vec<Entity>, Failure> {
        let (file, fabric, look) =
            (&self.sheet.file, self.fabric.fabric, self.fabric.look(reader, stage.unit())?);
        let spec = self.sheet.spec(stage.unit())?.moved(-stage.origin());
        let entities = match file {
            Some(path) => stage.drop_model(
                &drapery::load_model(path, reader)?,
                spec,
                fabric.unwrap_or_default(),
            )?,
            None if self.wear.is_given() => {
                let mut wear = WearSpec::default();
                wear.resolution = spec.resolution;
                self.wear.put_on(stage, wear, fabric.unwrap_or(Fabric::COSTUME))?
            }
            None => vec![stage.add_sheet(spec, fabric.unwrap_or_default())?],
        };
        if look != Look::default() {
            entities.iter().try_for_each(|&entity| stage.set_look(entity, look.clone()))?;
        }
        entities.iter().try_for_each(|&entity| self.sheet.furnish(stage, entity))?;
        Ok(entities)
    }

    /// The files that the flags name.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.sheet.file.iter().chain(self.fabric.files())
    }
}

impl FabricArgs {
    pub fn is_given(&self) -> bool {
        self.fabric.is_some() || self.color.is_some() || self.files().next().is_some()
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.texture, &self.normal_map, &self.roughness_map].into_iter().flatten()
    }

    pub fn look(&self, reader: &Reader, unit: Unit) -> Result<Look, Failure> {
        let mut look = Look::default();
        look.color = self.color;
        let load = |path: &Option<PathBuf>| {
            path.as_ref().map(|it| drapery::load_image(it, reader)).transpose()
        };
        look.texture = load(&self.texture)?;
        (look.normal_map, look.roughness_map) =
            (load(&self.normal_map)?, load(&self.roughness_map)?);
        look.repeat = self.repeat.map(|size| size.in_units_of(unit) * unit.metres());
        look.tiling = self.tiling.unwrap_or(look.tiling);
        Ok(look)
    }
}

impl SheetArgs {
    fn furnish(&self, stage: &mut Stage, cloth: Entity) -> Result<(), Failure> {
        let mut finish = Finish::default();
        [finish.hem, finish.fringe] =
            [self.hem, self.fringe].map(|it| it.map(|it| it.in_units_of(stage.unit())));
        if finish != Finish::default() {
            stage.set_finish(cloth, finish)?;
        }
        let Some(pressure) = self.pressure else { return Ok(()) };
        let mut stuffing = stage.stuffing(cloth).unwrap_or(Stuffing::gas(pressure));
        stuffing.pressure = pressure;
        Ok(stage.set_stuffing(cloth, Some(stuffing))?)
    }

    fn spec(&self, unit: Unit) -> Result<SheetSpec, Failure> {
        let mut spec = SheetSpec::fitted().rotated(Quat::from_rotation_y(self.turn.to_radians()));
        spec.outline = self.shape;
        spec.size = self.size.map(|size| size.in_units_of(unit));
        spec.resolution = self.resolution;
        (spec.fold, spec.toss) = (self.fold.unwrap_or(spec.fold), self.toss);
        spec.height =
            self.drop_height.map_or(spec.height, |gap| Height::Above(gap.in_units_of(unit)));
        let Some(Position(lengths)) = &self.position else { return Ok(spec) };
        if lengths.len() == 3 && self.drop_height.is_some() {
            return Err("--position with a Y leaves nothing for --drop-height to decide".into());
        }
        Ok(spec
            .placed(&lengths.iter().map(|length| length.in_units_of(unit)).collect::<Vec<_>>())?)
    }
}

impl WorldArgs {
    /// Applies the flags that were given, all but `--solver`, which needs a device first.
    pub fn configure(&self, stage: &mut Stage) -> Result<(), Failure> {
        if let Some(unit) = self.unit.filter(|&unit| stage.stated_unit() != Some(unit)) {
            stage.set_unit(unit)?;
        }
        match self.floor {
            Some(Level::Named(floor)) => stage.set_floor(floor)?,
            Some(Level::At(y)) => {
                stage.set_floor(Floor::At(y.in_units_of(stage.unit()) - stage.origin().y))?
            }
            None => {}
        }
        Ok(stage.configure(|settings| {
            settings.wind = self.wind.unwrap_or(settings.wind);
            settings.quality = self.quality.unwrap_or(settings.quality);
            settings.threads = self.threads;
        })?)
    }
}

fn fabric(text: &str) -> Result<Fabric, String> {
    let names: Vec<&str> = Fabric::PRESETS.iter().map(|preset| preset.0).collect();
    Fabric::named(text.trim()).ok_or_else(|| format!("the fabrics are {}", names.join(", ")))
}

fn position(text: &str) -> Result<Position, String> {
    let lengths = text.trim().trim_matches(['[', ']', '(', ')']).split(',').map(str::parse);
    match lengths.collect::<Result<Vec<Length>, _>>().map_err(|error| error.to_string())? {
        lengths if (2..=3).contains(&lengths.len()) => Ok(Position(lengths)),
        _ => Err("expected X,Z or X,Y,Z, as in 0.2,-0.1".to_owned()),
    }
}

fn layers(text: &str) -> Result<[u32; 2], String> {
    let (across, along) = text.split_once(['x', 'X', '×']).unwrap_or((text, "1"));
    let count = |text: &str| text.trim().parse().ok();
    count(across)
        .zip(count(along))
        .map(Into::into)
        .ok_or_else(|| "expected two counts, as in 2x3".to_owned())
}

fn tiling(text: &str) -> Result<Vec2, String> {
    let (across, down) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let tiling = Vec2::new(values::number(across)?, values::number(down)?);
    (tiling.element_product() != 0.0)
        .then_some(tiling)
        .ok_or_else(|| "it cannot be zero".to_owned())
}

fn wind(text: &str) -> Result<Vec3, String> {
    let wind =
        values::number(text).map(|speed| speed * Vec3::X).or_else(|_| values::vector(text))?;
    check(|settings| settings.wind = wind).map(|()| wind)
}

fn quality(text: &str) -> Result<f32, String> {
    let quality = values::number(text)?;
    check(|settings| settings.quality = quality).map(|()| quality)
}

/// Whether the solver would take this setting.
fn check(edit: impl FnOnce(&mut Settings)) -> Result<(), String> {
    let mut settings = Settings::default();
    edit(&mut settings);
    settings.validate().map_err(|error| error.to_string())
}

fn level(text: &str) -> Result<Level, String> {
    match text.trim().to_lowercase().as_str() {
        "lowest" => Ok(Level::Named(Floor::Lowest)),
        "none" => Ok(Level::Named(Floor::None)),
        _ => {
            text.parse().map(Level::At).map_err(|_| "expected a height, lowest or none".to_owned())
        }
    }
}
