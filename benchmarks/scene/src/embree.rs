//! The few calls of Embree 4 that one static mesh needs.

use std::ffi::{c_char, c_void};

use drapery_geom::Ray;
use drapery_geom::glam::Vec3;

type Handle = *mut c_void;

const BUILD_QUALITY_HIGH: u32 = 2;
const GEOMETRY_TRIANGLE: u32 = 0;
/// A buffer's type and format.
const INDICES: (u32, u32) = (0, 0x5003);
const VERTICES: (u32, u32) = (1, 0x9003);

#[repr(C, align(16))]
struct RayHit {
    origin: [f32; 3],
    near: f32,
    direction: [f32; 3],
    time: f32,
    far: f32,
    mask_id_flags: [u32; 3],
    hit: [u32; 12],
}

#[link(name = "embree4")]
unsafe extern "C" {
    fn rtcNewDevice(config: *const c_char) -> Handle;
    fn rtcNewScene(device: Handle) -> Handle;
    fn rtcSetSceneBuildQuality(scene: Handle, quality: u32);
    fn rtcNewGeometry(device: Handle, kind: u32) -> Handle;
    fn rtcSetNewGeometryBuffer(
        geometry: Handle,
        kind: u32,
        slot: u32,
        format: u32,
        stride: usize,
        count: usize,
    ) -> Handle;
    fn rtcCommitGeometry(geometry: Handle);
    fn rtcAttachGeometry(scene: Handle, geometry: Handle) -> u32;
    fn rtcCommitScene(scene: Handle);
    fn rtcIntersect1(scene: Handle, ray: *mut RayHit, arguments: Handle);
}

/// A committed scene, kept until the process ends.
pub struct Embree(Handle);

impl Embree {
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        // SAFETY: each handle is used after its creation, and each buffer is filled to the size
        // at which it was made.
        unsafe {
            let device = rtcNewDevice(c"threads=1".as_ptr());
            let (scene, geometry) =
                (rtcNewScene(device), rtcNewGeometry(device, GEOMETRY_TRIANGLE));
            let buffer = |(kind, format), count| {
                rtcSetNewGeometryBuffer(geometry, kind, 0, format, 12, count)
            };
            positions.as_ptr().copy_to(buffer(VERTICES, positions.len()).cast(), positions.len());
            triangles.as_ptr().copy_to(buffer(INDICES, triangles.len()).cast(), triangles.len());
            rtcCommitGeometry(geometry);
            rtcAttachGeometry(scene, geometry);
            rtcSetSceneBuildQuality(scene, BUILD_QUALITY_HIGH);
            rtcCommitScene(scene);
            Self(scene)
        }
    }

    /// The distance to the nearest hit; infinite on a miss.
    pub fn distance(&self, ray: &Ray) -> f32 {
        let mut query = RayHit {
            origin: ray.origin.into(),
            near: 0.0,
            direction: ray.direction.into(),
            time: 0.0,
            far: f32::INFINITY,
            mask_id_flags: [u32::MAX, 0, 0],
            hit: [u32::MAX; 12],
        };
        // SAFETY: the scene is committed, and `query` has the layout of RTCRayHit.
        unsafe { rtcIntersect1(self.0, &mut query, std::ptr::null_mut()) };
        query.far
    }
}
