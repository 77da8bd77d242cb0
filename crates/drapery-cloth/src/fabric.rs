//! Fabrics, in the units of a textile laboratory.

use crate::error::{Error, check};

/// What a cloth is made of. Start from a preset and change its fields.
///
/// No value depends on the mesh: a finer mesh of the same fabric has the same mass, stiffness and
/// hang.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Fabric {
    /// The preset that it started from, as in [`Self::PRESETS`]. It decides only how it looks.
    pub name: &'static str,
    /// Mass per area, in kg/m². 0.001 to 100.
    pub density: f32,
    /// Tension per unit strain along the warp (texture u), in N/m. 0.1 to 10⁹.
    pub warp_stiffness: f32,
    /// Tension per unit strain along the weft (texture v), in N/m. 0.1 to 10⁹.
    pub weft_stiffness: f32,
    /// The strain at which yarns pull straight and stop giving. 0.001 to 10.
    pub strain_limit: f32,
    /// Shear stress per radian between warp and weft, in N/m. Less clings to curves. 0 to 10⁹.
    pub shear_stiffness: f32,
    /// Bending rigidity, in N·m. More gives fewer, wider folds. 0 to 1000.
    pub bending_rigidity: f32,
    /// Thickness, in metres. A coarse mesh keeps a wider gap than this. 0 to 0.1.
    pub thickness: f32,
    /// Coulomb coefficient while sliding. 0 to 10.
    pub friction: f32,
    /// Coulomb coefficient at rest. Where it is less than `friction`, that is used. 0 to 10.
    pub static_friction: f32,
    /// How long a bend lags behind its load, in seconds. Rigid motion is not damped. 0 to 10.
    pub damping: f32,
}

impl Fabric {
    /// A plain-woven cotton, as of a tablecloth or a sheet. The default.
    pub const COTTON: Self = Self {
        name: "cotton",
        density: 0.15,
        warp_stiffness: 261.0,
        weft_stiffness: 261.0,
        strain_limit: 0.03,
        shear_stiffness: 2.0,
        bending_rigidity: 2.3e-6,
        thickness: 0.0003,
        friction: 0.6,
        static_friction: 0.7,
        damping: 0.03,
    };

    /// A light, slippery silk that falls in many narrow folds. An estimate.
    pub const SILK: Self = Self {
        name: "silk",
        density: 0.06,
        warp_stiffness: 120.0,
        weft_stiffness: 120.0,
        shear_stiffness: 0.15,
        bending_rigidity: 1.5e-7,
        thickness: 0.0001,
        friction: 0.4,
        static_friction: 0.5,
        ..Self::COTTON
    };

    /// A soft woollen cloth.
    pub const WOOL: Self = Self {
        name: "wool",
        density: 0.235,
        warp_stiffness: 97.0,
        weft_stiffness: 97.0,
        bending_rigidity: 2.8e-6,
        thickness: 0.0006,
        friction: 0.7,
        static_friction: 0.8,
        ..Self::COTTON
    };

    /// A limp polyester, as of a flag or a lining.
    pub const POLYESTER: Self = Self {
        name: "polyester",
        density: 0.165,
        warp_stiffness: 120.0,
        weft_stiffness: 120.0,
        shear_stiffness: 1.0,
        bending_rigidity: 7.5e-7,
        thickness: 0.0002,
        friction: 0.45,
        static_friction: 0.55,
        ..Self::COTTON
    };

    /// A heavy twill that falls in a few broad folds. An estimate.
    pub const DENIM: Self = Self {
        name: "denim",
        density: 0.42,
        warp_stiffness: 2000.0,
        weft_stiffness: 1500.0,
        strain_limit: 0.02,
        shear_stiffness: 30.0,
        bending_rigidity: 1.2e-4,
        thickness: 0.0009,
        ..Self::COTTON
    };

    /// Upholstery leather, which hardly shears and stands out in cones. An estimate.
    pub const LEATHER: Self = Self {
        name: "leather",
        density: 0.8,
        warp_stiffness: 4000.0,
        weft_stiffness: 4000.0,
        strain_limit: 0.02,
        shear_stiffness: 600.0,
        bending_rigidity: 2e-3,
        thickness: 0.0012,
        friction: 0.7,
        static_friction: 0.8,
        ..Self::COTTON
    };

    /// Heavy and lined, so that it swings in broad folds and slides off armour, as the clothes of game
    /// characters do. Chosen by eye.
    pub const COSTUME: Self = Self {
        name: "costume",
        density: 0.5,
        shear_stiffness: 15.0,
        bending_rigidity: 5e-4,
        friction: 0.2,
        static_friction: 0.2,
        ..Self::DENIM
    };

    /// A crisp plain weave of uneven flax. An estimate.
    pub const LINEN: Self = Self {
        name: "linen",
        density: 0.19,
        warp_stiffness: 600.0,
        weft_stiffness: 600.0,
        shear_stiffness: 1.5,
        bending_rigidity: 9e-6,
        thickness: 0.0004,
        ..Self::COTTON
    };

    /// A heavy cut pile that falls in round folds. An estimate.
    pub const VELVET: Self = Self {
        name: "velvet",
        density: 0.35,
        warp_stiffness: 400.0,
        weft_stiffness: 400.0,
        shear_stiffness: 4.0,
        bending_rigidity: 2.5e-5,
        thickness: 0.0012,
        friction: 0.8,
        static_friction: 0.9,
        ..Self::COTTON
    };

    /// Looped towelling, thick and clinging. An estimate.
    pub const TERRY: Self = Self {
        name: "terry",
        density: 0.5,
        shear_stiffness: 8.0,
        bending_rigidity: 1e-4,
        thickness: 0.004,
        friction: 0.9,
        static_friction: 1.0,
        ..Self::COTTON
    };

    /// A stiff, close plain weave, as of a tarpaulin. An estimate.
    pub const CANVAS: Self = Self {
        name: "canvas",
        density: 0.4,
        warp_stiffness: 2000.0,
        shear_stiffness: 40.0,
        bending_rigidity: 1.5e-4,
        thickness: 0.0008,
        ..Self::DENIM
    };

    /// A chunky stocking stitch, which gives in every direction. An estimate.
    pub const KNIT: Self = Self {
        name: "knit",
        density: 0.4,
        warp_stiffness: 40.0,
        weft_stiffness: 70.0,
        strain_limit: 0.15,
        shear_stiffness: 3.0,
        bending_rigidity: 3e-5,
        thickness: 0.003,
        ..Self::WOOL
    };

    /// Every preset with its lower-case name.
    pub const PRESETS: &[(&str, Self)] = &[
        ("cotton", Self::COTTON),
        ("silk", Self::SILK),
        ("wool", Self::WOOL),
        ("polyester", Self::POLYESTER),
        ("denim", Self::DENIM),
        ("leather", Self::LEATHER),
        ("costume", Self::COSTUME),
        ("linen", Self::LINEN),
        ("velvet", Self::VELVET),
        ("terry", Self::TERRY),
        ("canvas", Self::CANVAS),
        ("knit", Self::KNIT),
    ];

    /// The preset with this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let preset = Self::PRESETS.iter().find(|(preset, _)| preset.eq_ignore_ascii_case(name));
        preset.map(|&(_, fabric)| fabric)
    }

    /// Checks every field against its range.
    ///
    /// # Errors
    /// [`Error::OutOfRange`], naming the first field that is outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        check("density", self.density, 0.001..=100.0)?;
        check("warp_stiffness", self.warp_stiffness, 0.1..=1e9)?;
        check("weft_stiffness", self.weft_stiffness, 0.1..=1e9)?;
        check("strain_limit", self.strain_limit, 0.001..=10.0)?;
        check("shear_stiffness", self.shear_stiffness, 0.0..=1e9)?;
        check("bending_rigidity", self.bending_rigidity, 0.0..=1000.0)?;
        check("thickness", self.thickness, 0.0..=0.1)?;
        check("friction", self.friction, 0.0..=10.0)?;
        check("static_friction", self.static_friction, 0.0..=10.0)?;
        check("damping", self.damping, 0.0..=10.0)
    }

    /// The speed of stretch waves along the stiffer yarn, in m/s.
    pub(crate) fn wave_speed(&self) -> f32 {
        (self.warp_stiffness.max(self.weft_stiffness) / self.density).sqrt()
    }
}

impl Default for Fabric {
    fn default() -> Self {
        Self::COTTON
    }
}
