//! The `[[cloth]]` entries that are sewn: built in, from GarmentCode, or from panels of their own.

use drapery_cloth::Fabric;
use drapery_pattern::{Drawing, Facing, Garment, Panel, Part, Placement, Side};
use drapery_scene::Entity;
use drapery_stage::{Design, Error, Look, Result, SewSpec, SheetSpec, ensure};
use drapery_tailor::{Block, Style};

use super::Stager;
use crate::format::{ClothEntry, PanelEntry};
use crate::values::{Distance, look_up};

/// The edge of this name is one that a panel is cut on the fold of.
const FOLD: &str = "fold";

const PARTS: [(&str, Part); 10] = [
    ("neck", Part::Neck),
    ("torso", Part::Torso),
    ("chest", Part::Chest),
    ("waist", Part::Waist),
    ("arm", Part::Arm(Side::Left)),
    ("leg", Part::Leg(Side::Left)),
    ("left-arm", Part::Arm(Side::Left)),
    ("left-leg", Part::Leg(Side::Left)),
    ("right-arm", Part::Arm(Side::Right)),
    ("right-leg", Part::Leg(Side::Right)),
];
const FACINGS: [(&str, Facing); 2] = [("front", Facing::Front), ("back", Facing::Back)];

impl Stager<'_> {
    pub(super) fn sew(&mut self, entry: &ClothEntry, fabric: Fabric, look: Look) -> Result<Entity> {
        let is_made = entry.node.is_none() && entry.file.is_none() && entry.wear.is_none();
        let cause = "a sewn garment takes no `node`, `file` or `wear`, and none of a sheet's keys";
        ensure(is_made && self.sheet(entry)? == SheetSpec::default(), cause)?;
        let unit = self.stage.unit();
        let metres = |key: Option<Distance>| key.map(|it| it.0.in_units_of(unit) * unit.metres());
        let (mut style, mut spec) = (Style::default(), SewSpec::default());
        [style.length, style.sleeve, style.ease] =
            [entry.length, entry.sleeve, entry.ease].map(metres);
        (spec.spacing, spec.look) = (metres(entry.spacing).unwrap_or(spec.spacing), look);
        let cause = "`length`, `sleeve` and `ease` are for a built-in `garment`";
        ensure(entry.garment.is_some() || style == Style::default(), cause)?;
        ensure(entry.seams.is_none() || !entry.panel.is_empty(), "`seams` needs panels")?;

        let design = match (&entry.garment, &entry.pattern, entry.panel.is_empty()) {
            (Some(name), None, true) => Design::Block(
                self.on(name, |_, name| look_up("garment", name, &Block::ALL))?,
                style,
            ),
            (None, Some(file), true) => self
                .on(file, |stager, file| stager.supplies.garment(&file.0, stager.reader))?
                .into(),
            (None, _, false) => self.pattern(entry, &mut spec)?.into(),
            _ => {
                return Err(Error::invalid(
                    "a built-in `garment` takes no `pattern` and no panels",
                ));
            }
        };
        let wearer =
            self.on_any(&entry.on, |stager, node| stager.find(node))?.unwrap_or(self.models[0]);
        let earlier = self.stage.cloths().filter(|&it| self.stage.garment(it).is_some()).count();
        spec.sewn = self.supplies.sewn.get(earlier).cloned().unwrap_or_default();
        let entity = self.stage.sew(wearer, design, spec, fabric)?;
        if !entry.panel.is_empty() {
            self.patterns.insert(entity, entry.clone());
        }
        Ok(entity)
    }

    /// The garment of an entry's own panels. Their looks go in `spec`.
    fn pattern(&mut self, entry: &ClothEntry, spec: &mut SewSpec) -> Result<Garment> {
        let drawing = self.on_any(&entry.pattern, |stager, file| {
            stager.supplies.parse(&file.0, stager.reader, Drawing::parse)
        })?;
        let metres = entry.path_unit.map_or(0.01, |unit| unit.0.metres());
        let mut garment = Garment::new(entry.name.as_deref().unwrap_or("garment"));
        for panel in &entry.panel {
            self.on(panel, |stager, entry| {
                let (color, texture, tiling) = (entry.color, entry.texture.clone(), entry.tiling);
                let look =
                    stager.look(&ClothEntry { color, texture, tiling, ..ClothEntry::default() })?;
                for panel in stager.panels(entry, drawing.as_ref(), metres)? {
                    spec.panel_looks.extend(look.clone().map(|look| (panel.name.clone(), look)));
                    garment.add(panel)?;
                }
                Ok(())
            })?;
        }
        for seam in entry.seams.iter().flatten() {
            self.on(seam, |_, words| {
                let (a, b, flipped) = match &words[..] {
                    [a, b] => (a, b, false),
                    [a, b, flag] if flag == "flipped" => (a, b, true),
                    _ => {
                        return Err(Error::invalid("a seam is two edges, and perhaps \"flipped\""));
                    }
                };
                for mut seam in garment.seams_between(a, b)? {
                    seam.flipped = flipped;
                    garment.add_seam(seam)?;
                }
                Ok(())
            })?;
        }
        Ok(garment)
    }

    /// One panel, or a pair.
    fn panels(
        &mut self,
        entry: &PanelEntry,
        drawing: Option<&Drawing>,
        metres: f32,
    ) -> Result<Vec<Panel>> {
        let name = entry.name.as_ref().ok_or_else(|| Error::invalid("a panel needs a `name`"))?;
        let edges: Vec<&str> = entry.edges.iter().flatten().map(String::as_str).collect();
        let lacks = |what: &str| Error::invalid(format_args!("panel `{name}`: it needs {what}"));
        let mut panel = match (&entry.path, drawing) {
            (Some(path), _) => {
                self.on(path, |_, path| Ok(Panel::from_path(name, path, &edges, metres)?))?
            }
            (None, Some(drawing)) => {
                drawing.panel(name, entry.id.as_ref().unwrap_or(name), &edges)?
            }
            (None, None) => return Err(lacks("a `path`, or its cloth an SVG `pattern`")),
        };
        let place = self.on_any(&entry.on, |_, words| placement(words))?;
        panel.placement = place.ok_or_else(|| lacks("`on`, such as \"torso front\" or \"arm\""))?;
        panel.grain = entry.grain.map_or(0.0, |degrees| degrees.0.to_radians());
        panel.fabric =
            self.on_any(&entry.fabric, |_, name| look_up("fabric", name, Fabric::PRESETS))?;
        if edges.contains(&FOLD) {
            panel = panel.unfolded(FOLD)?;
        }
        for (edge, share) in entry.elastic.iter().flatten() {
            self.on(share, |_, share| Ok(panel.set_elastic(edge, share.0)?))?;
        }
        Ok(if entry.pair == Some(true) { panel.pair().into() } else { vec![panel] })
    }
}

/// A part of the body, with `front` or `back` before or after it unless the panel goes round it.
fn placement(text: &str) -> Result<Placement> {
    let facing = |word: &&str| look_up("facing", word, &FACINGS).ok();
    let (facings, part): (Vec<&str>, Vec<&str>) =
        text.split_whitespace().partition(|word| facing(word).is_some());
    ensure(facings.len() < 2, "a panel is in front or at the back, not both")?;
    let facing = facings.first().and_then(facing).unwrap_or(Facing::Around);
    Ok(Placement::On(look_up("part of the body", &part.join(" "), &PARTS)?, facing))
}
