//! What passes between a cloth and its replica. Both are of one build, so the format is free to change.

use std::num::NonZeroUsize;
use std::ops::Range;

use glam::{Vec2, Vec3};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::colliders::News;
use crate::solver::holds::Kind;
use crate::solver::state::State;
use crate::{ClothMesh, Error, Fabric, Settings, Stuffing};

/// Some frames to simulate, and what has changed since the last order.
#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub run: u64,
    pub start: Option<Start>,
    #[serde(with = "SettingsFields")]
    pub settings: Settings,
    pub layers: Vec<i32>,
    pub holds: Vec<Target>,
    pub colliders: Vec<News>,
    pub is_disturbed: bool,
    pub frames: u32,
}

/// What the replica starts afresh from.
#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    /// With their origin. `None` if it has them already.
    pub pieces: Option<(Vec<Piece>, Vec3)>,
    pub state: State,
    /// Where they stand before they move.
    pub colliders: Vec<News>,
}

/// The caller's part of a [`Hold`](crate::solver::holds::Hold). The solver keeps the rest.
#[derive(Serialize, Deserialize)]
pub(super) struct Target {
    pub key: (u32, Kind),
    /// Where it was over the last frame.
    pub path: [Vec3; 2],
    pub goal: Vec3,
    pub slack: f32,
    pub letting_go: bool,
}

/// How an order ended. The state comes last, so that a reply which has been overtaken is not read.
#[derive(Serialize, Deserialize)]
pub(super) struct Reply {
    pub run: u64,
    pub frames: u32,
    pub failure: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Outcome {
    pub state: State,
    pub is_at_rest: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Piece {
    #[serde(with = "FabricFields")]
    pub fabric: Fabric,
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    uvs: Option<Vec<Vec2>>,
    flat_triangles: Option<Vec<[Vec2; 3]>>,
    panels: Vec<Panel>,
    stuffing: Option<(f32, Option<f32>, f32)>,
    quilting: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct Panel(Range<usize>, #[serde(with = "FabricFields")] Fabric);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Fabric")]
struct FabricFields {
    #[serde(skip)]
    name: &'static str,
    density: f32,
    warp_stiffness: f32,
    weft_stiffness: f32,
    strain_limit: f32,
    shear_stiffness: f32,
    bending_rigidity: f32,
    thickness: f32,
    friction: f32,
    static_friction: f32,
    damping: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Settings")]
struct SettingsFields {
    gravity: Vec3,
    wind: Vec3,
    gustiness: f32,
    air_density: f32,
    drag: f32,
    quality: f32,
    self_collision: bool,
    tethers: bool,
    sleep: bool,
    threads: Option<NonZeroUsize>,
}

impl Piece {
    pub fn of(mesh: &ClothMesh, fabric: Fabric) -> Self {
        Self {
            fabric,
            positions: mesh.positions().into(),
            triangles: mesh.triangles().into(),
            uvs: mesh.uvs().map(Vec::from),
            flat_triangles: mesh.flat_triangles().map(Vec::from),
            panels: mesh
                .panels
                .iter()
                .map(|(vertices, own)| Panel(vertices.clone(), *own))
                .collect(),
            stuffing: mesh.stuffing().map(|it| (it.pressure, it.loft, it.weight)),
            quilting: mesh.quilting.clone(),
        }
    }

    pub fn mesh(self) -> Result<ClothMesh, Error> {
        let stuffing =
            self.stuffing.map(|(pressure, loft, weight)| Stuffing { pressure, loft, weight });
        let mut mesh = ClothMesh::new(self.positions, self.triangles)?;
        mesh = self.uvs.into_iter().try_fold(mesh, ClothMesh::with_uvs)?;
        mesh = self.flat_triangles.into_iter().try_fold(mesh, ClothMesh::with_flat_triangles)?;
        for Panel(vertices, fabric) in self.panels {
            mesh = mesh.with_panel(vertices, fabric)?;
        }
        mesh.stuffed(stuffing)?.with_quilting(self.quilting)
    }
}

pub(super) fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("these types have known lengths, and a vector has room")
}

/// A message, and the bytes that follow it.
pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), Error> {
    postcard::take_from_bytes(bytes).map_err(|_| garbled())
}

pub(super) fn garbled() -> Error {
    Error::Remote("a message was garbled or lost".to_owned())
}
