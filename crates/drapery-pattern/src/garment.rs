//! Panels and the seams that join them.

use std::path::PathBuf;

use crate::error::{Error, Result, list};
use crate::mirror::find;
use crate::panel::{Edge, Panel};

const MOST_PANELS: usize = 500;
/// No machine gathers more than this many times a length into it.
const FULLEST_GATHER: f32 = 10.0;
/// Edges shorter than this many metres can be sewn to one another whatever their ratio.
const SCRAP: f32 = 0.02;

/// A sewing pattern.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Garment {
    /// What people call it.
    pub name: String,
    /// The file that it was read from, by which a scene file can name it.
    pub file: Option<PathBuf>,
    /// What its reader had to guess.
    pub warnings: Vec<String>,
    panels: Vec<Panel>,
    seams: Vec<Seam>,
}

/// One edge of a garment, by the indices of its panel and of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct EdgeId {
    /// Into [`Garment::panels`].
    pub panel: usize,
    /// Into that panel's [`Panel::edges`].
    pub edge: usize,
}

/// Two whole edges that are sewn together. The longer is gathered evenly into the shorter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Seam {
    /// They may be of one panel, as in a dart.
    pub edges: [EdgeId; 2],
    /// Whether the outside of one panel continues as the inside of the other, as at a lapel. Each
    /// edge's start then meets the other's start, and not its end.
    pub flipped: bool,
}

impl Seam {
    /// A plain seam.
    pub fn new(a: EdgeId, b: EdgeId) -> Self {
        Self { edges: [a, b], flipped: false }
    }
}

impl Garment {
    /// A garment with no panels yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Its panels, in the order in which they were added.
    pub fn panels(&self) -> &[Panel] {
        &self.panels
    }

    /// Its seams.
    pub fn seams(&self) -> &[Seam] {
        &self.seams
    }

    /// The edge that an identifier of this garment's stands for.
    ///
    /// # Panics
    /// If there is none.
    pub fn edge(&self, id: EdgeId) -> &Edge {
        &self.panels[id.panel].edges[id.edge]
    }

    /// Adds a panel, and returns its index.
    ///
    /// # Errors
    /// Its name is taken, its grain or fabric is out of range, or there are 500 already.
    pub fn add(&mut self, panel: Panel) -> Result<usize> {
        let refuse = |cause: &dyn std::fmt::Display| Err(Error::in_panel(&panel.name, cause));
        if self.panels.len() == MOST_PANELS {
            return refuse(&format_args!("a garment may have {MOST_PANELS} panels at most"));
        } else if self.panels.iter().any(|known| known.name == panel.name) {
            return refuse(&"another panel has that name");
        } else if !panel.grain.is_finite() {
            return refuse(&"its grain is not a number");
        } else if let Some(Err(cause)) = panel.fabric.map(|fabric| fabric.validate()) {
            return refuse(&cause);
        }
        self.panels.push(panel);
        Ok(self.panels.len() - 1)
    }

    /// Sews two edges together, each named as `panel.edge`.
    ///
    /// The name of a mirrored panel or edge stands for both its halves, and left is sewn to left
    /// and right to right. Such a name given twice sews its left to its right.
    ///
    /// # Errors
    /// There is no such panel or edge, or as for [`add_seam`](Self::add_seam).
    pub fn sew(&mut self, a: &str, b: &str) -> Result<()> {
        self.seams_between(a, b)?.into_iter().try_for_each(|seam| self.add_seam(seam))
    }

    /// The seams that [`sew`](Self::sew) would add.
    ///
    /// # Errors
    /// There is no such panel or edge, or only one of the two is mirrored.
    pub fn seams_between(&self, a: &str, b: &str) -> Result<Vec<Seam>> {
        match (self.find(a)?, self.find(b)?) {
            (ours, theirs) if ours == theirs && ours.len() == 2 => {
                Ok(vec![Seam::new(ours[0], ours[1])])
            }
            (ours, theirs) if ours.len() == theirs.len() => {
                Ok(ours.into_iter().zip(theirs).map(|(a, b)| Seam::new(a, b)).collect())
            }
            (ours, theirs) => Err(Error::new(format_args!(
                "`{a}` is {} edges and `{b}` is {}; put left_ or right_ before a mirrored name",
                ours.len(),
                theirs.len()
            ))),
        }
    }

    /// Adds a seam.
    ///
    /// # Errors
    /// An edge is missing or sewn already, or is over ten times as long as the other.
    pub fn add_seam(&mut self, seam: Seam) -> Result<()> {
        for id in seam.edges {
            let missing = || Error::new(format_args!("there is no panel {}", id.panel));
            let panel = self.panels.get(id.panel).ok_or_else(missing)?;
            if id.edge >= panel.edges.len() {
                let cause =
                    format_args!("there is no edge {}; it has {}", id.edge, panel.edges.len());
                return Err(Error::in_panel(&panel.name, cause));
            } else if seam.edges[0] == seam.edges[1] {
                return Err(self.fault(id, "it cannot be sewn to itself"));
            } else if self.seams.iter().any(|known| known.edges.contains(&id)) {
                return Err(self.fault(id, "it is in two seams"));
            }
        }
        for [ours, theirs] in [seam.edges, [seam.edges[1], seam.edges[0]]] {
            let [long, short] = [ours, theirs].map(|id| self.edge(id).length());
            if long > SCRAP.max(FULLEST_GATHER * short) {
                let (long, short, other) = (100.0 * long, 100.0 * short, self.name_of(theirs));
                let cause = format_args!(
                    "its {long:.1} cm cannot be gathered into the {short:.1} cm of `{other}`"
                );
                return Err(self.fault(ours, cause));
            }
        }
        self.seams.push(seam);
        Ok(())
    }

    /// An edge's name, as `panel.edge`.
    pub fn name_of(&self, id: EdgeId) -> String {
        format!("{}.{}", self.panels[id.panel].name, self.edge(id).name)
    }

    pub(crate) fn fault(&self, id: EdgeId, cause: impl std::fmt::Display) -> Error {
        Error::on_edge(&self.panels[id.panel].name, &self.edge(id).name, cause)
    }

    /// The edge that is named `panel.edge`, or the left and the right of that name.
    ///
    /// # Errors
    /// There is no such panel or edge. The message lists those that there are.
    pub fn find(&self, name: &str) -> Result<Vec<EdgeId>> {
        let malformed =
            || Error::new(format_args!("`{name}` should be a panel and an edge, as in front.side"));
        let (panel, edge) = name.trim().rsplit_once('.').ok_or_else(malformed)?;
        let names = || self.panels.iter().map(|panel| panel.name.as_str());
        let unknown =
            || Error::new(format_args!("no panel is `{panel}`; there are {}", list(names())));
        let mut ids = Vec::new();
        for panel in find(panel, names()).ok_or_else(unknown)? {
            ids.extend(
                self.panels[panel].named(edge)?.into_iter().map(|edge| EdgeId { panel, edge }),
            );
        }
        Ok(ids)
    }
}
