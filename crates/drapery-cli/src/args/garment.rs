//! The flags that say how garments are cut, shared by `sew` and the viewer.

use std::path::{Path, PathBuf};

use drapery::cloth::Fabric;
use drapery::gltf::Reader;
use drapery::{Block, Design, Entity, Length, Look, SewSpec, Stage, Style};

use crate::failure::Failure;

#[derive(Clone, Default, clap::Args)]
#[command(
    next_help_heading = "Garment (lengths are in the body's units, or carry their own, as in 60cm)"
)]
pub struct GarmentArgs {
    /// Sew this pattern first, and the next over it; may be repeated
    #[arg(long, value_name = "PATTERN")]
    pub over: Vec<PathBuf>,

    /// A built-in garment's length, from its top to its hem
    #[arg(long)]
    length: Option<Length>,

    /// A built-in garment's sleeve, from the shoulder; 0 for none
    #[arg(long, value_name = "LENGTH")]
    sleeve: Option<Length>,

    /// How much wider than the body a built-in garment is, round the chest or the hips
    #[arg(long, value_name = "LENGTH")]
    ease: Option<Length>,

    /// The width of the mesh's cells [default: 1cm]
    #[arg(long, value_name = "LENGTH")]
    spacing: Option<Length>,
}

impl GarmentArgs {
    pub fn is_given(&self) -> bool {
        !self.over.is_empty()
            || self.length.or(self.sleeve).or(self.ease).or(self.spacing).is_some()
    }

    /// Sews those of `--over` on the stage's first model, and then `pattern`, which it returns.
    pub fn sew(
        &self,
        stage: &mut Stage,
        pattern: &Path,
        (fabric, look): (Fabric, Look),
        reader: &Reader,
    ) -> Result<Entity, Failure> {
        let (wearer, unit) =
            (stage.scene().instantiations().next().ok_or("there is no body")?.root(), stage.unit());
        let metres =
            |flag: Option<Length>| flag.map(|length| length.in_units_of(unit) * unit.metres());
        let (mut style, mut spec) = (Style::default(), SewSpec::default());
        [style.length, style.sleeve, style.ease] =
            [self.length, self.sleeve, self.ease].map(metres);
        spec.spacing = metres(self.spacing).unwrap_or(spec.spacing);
        let outermost = design(pattern, style, reader)?;
        for under in &self.over {
            // Another fabric's colour tells the layers apart.
            let mut spec = spec.clone();
            spec.look = Look::dyed(Look::default().color_of(Fabric::DENIM));
            stage.sew(wearer, design(under, Style::default(), reader)?, spec, Fabric::default())?;
        }
        spec.look = look;
        Ok(stage.sew(wearer, outermost, spec, fabric)?)
    }
}

/// A built-in garment's name comes before a file's.
fn design(pattern: &Path, style: Style, reader: &Reader) -> Result<Design, Failure> {
    match pattern.to_string_lossy().parse::<Block>() {
        Ok(block) => Ok(Design::Block(block, style)),
        Err(choices) if !pattern.exists() => {
            Err(format!("{}: there is no such file, and {choices}", pattern.display()).into())
        }
        Err(_) if pattern.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg")) => {
            Err("a drawing has no seams; name it as the `pattern` of a scene file that gives them"
                .into())
        }
        Err(_) if style != Style::default() => {
            Err("--length, --sleeve and --ease are for built-in garments".into())
        }
        Err(_) => Ok(drapery::load_garment(pattern, reader)?.into()),
    }
}
