//! What several reports say of a stage: its unit, and what was set aside.

use drapery::Stage;
use serde::Serialize;

#[derive(Serialize)]
pub struct Scale {
    pub name: String,
    pub metres: f32,
    pub assumed: bool,
}

#[derive(Serialize)]
pub struct SetAside {
    pub node: Option<usize>,
    pub name: Option<String>,
    primitive: usize,
    pub reason: String,
}

impl Scale {
    pub fn of(stage: &Stage) -> Self {
        let (unit, assumed) = (stage.unit(), stage.stated_unit().is_none());
        Self { name: unit.to_string(), metres: unit.metres(), assumed }
    }
}

impl SetAside {
    pub fn of(stage: &Stage) -> Vec<Self> {
        let (scene, subject) = (stage.scene(), stage.subject());
        let all = subject.aside().iter().map(|(part, why)| Self {
            node: scene.source_node(part.entity),
            name: scene.name(part.entity).map(str::to_owned),
            primitive: part.primitive,
            reason: why.to_string(),
        });
        all.collect()
    }
}
