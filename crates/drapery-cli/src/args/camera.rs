//! The flags that place a camera, shared by `render` and `pick --pixel`.

use drapery::glam::{Quat, Vec2, Vec3};
use drapery::{Aabb, Scene, Stage, View, Viewpoint};

use crate::args::values;
use crate::failure::Failure;

/// The share of the picture that a model fills, which leaves room for its shadow.
const FILL: f32 = 0.84;

#[derive(clap::Args)]
#[command(next_help_heading = "Camera")]
pub struct CameraArgs {
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1024x1024", value_parser = size)]
    pub size: [u32; 2],

    /// The point to look at [default: the model's middle]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::vector, allow_hyphen_values = true)]
    target: Option<Vec3>,

    /// Degrees round from +Z and down from +Y, and the distance [default: 30,68, framed]
    #[arg(long, value_name = "THETA,PHI[,RADIUS]", value_parser = orbit, allow_hyphen_values = true)]
    orbit: Option<Orbit>,

    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", default_value = "30", value_parser = fov)]
    fov: f32,

    /// Look through this one of the file's cameras, counting from 0
    #[arg(long, value_name = "N", conflicts_with_all = ["target", "orbit", "fov"])]
    camera: Option<usize>,
}

#[derive(Clone, Copy)]
struct Orbit {
    azimuth: f32,
    polar: f32,
    radius: Option<f32>,
}

impl CameraArgs {
    /// The view that the flags ask for, with whatever they leave open chosen to frame the subject.
    pub fn view(&self, stage: &Stage) -> Result<View, Failure> {
        let (scene, subject) = (stage.scene(), stage.subject());
        if let Some(view) = self.file_camera(scene)? {
            return Ok(view);
        }
        let free = self.target.is_none() && self.orbit.and_then(|orbit| orbit.radius).is_none();
        let framed = free.then(|| subject.framed(scene, self.angles(), self.aspect(), FILL));
        Ok(framed
            .flatten()
            .unwrap_or_else(|| {
                self.around(subject.bounds().unwrap_or_default(), stage.origin(), &[0.0])
            })
            .view())
    }

    /// Whether the flags leave it open where to look from.
    pub fn is_free(&self) -> bool {
        self.target.is_none() && self.orbit.is_none() && self.camera.is_none()
    }

    /// The view through `--camera`, if that was given.
    pub fn file_camera(&self, scene: &Scene) -> Result<Option<View>, Failure> {
        let Some(wanted) = self.camera else { return Ok(None) };
        let mut views = scene.instantiations().flat_map(|instance| {
            let nodes = instance.model().nodes.iter().enumerate();
            let holders = nodes.filter(|(_, node)| node.camera == Some(wanted));
            holders.filter_map(|(node, _)| scene.view(instance.entity(node)?))
        });
        let count: usize =
            scene.instantiations().map(|instance| instance.model().cameras.len()).sum();
        Ok(Some(views.next().ok_or_else(|| match wanted < count {
            true => format!("camera {wanted} is not in the scene that is shown"),
            false => format!("there is no camera {wanted}; the model has {count}"),
        })?))
    }

    /// A viewpoint that keeps `bounds` in the picture when turned by each of `turns` radians.
    /// `origin` is the [stage's](Stage::origin).
    pub fn around(&self, bounds: Aabb, origin: Vec3, turns: &[f32]) -> Viewpoint {
        let mut viewpoint = self.angles();
        viewpoint.target =
            self.target.map(|target| target - origin).or(bounds.center()).unwrap_or_default();
        let slopes = Vec2::new(self.aspect(), 1.0) * (self.fov / 2.0).tan() * FILL.sqrt();
        let needed = turns.iter().flat_map(|&turn| {
            let to_eye = (Quat::from_rotation_y(turn) * viewpoint.view().rotation).inverse();
            let corners = bounds.corners().map(move |corner| to_eye * (corner - viewpoint.target));
            corners.map(|corner| corner.z + (corner.truncate().abs() / slopes).max_element())
        });
        let framed = needed.reduce(f32::max).filter(|&distance| distance > 0.0);
        viewpoint.distance = self.orbit.and_then(|orbit| orbit.radius).or(framed).unwrap_or(1.0);
        viewpoint
    }

    fn angles(&self) -> Viewpoint {
        let mut viewpoint = Viewpoint::default();
        viewpoint.vertical_fov = self.fov;
        if let Some(orbit) = self.orbit {
            (viewpoint.azimuth, viewpoint.polar) = (orbit.azimuth, orbit.polar);
        }
        viewpoint
    }

    fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }
}

/// `WxH`, or one number for a square.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|&pixels: &u32| pixels > 0);
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let size = side(width).zip(side(height)).map(Into::into);
    size.ok_or_else(|| {
        format!("expected whole numbers of pixels from 1 to {}, as in 800x600", u32::MAX)
    })
}

fn orbit(text: &str) -> Result<Orbit, String> {
    let (theta, phi, radius) = match values::numbers(text)?[..] {
        [theta, phi] => (theta, phi, None),
        [theta, phi, radius] => (theta, phi, Some(radius)),
        _ => return Err("expected two angles and perhaps a radius, as in 30,70,2.5".to_owned()),
    };
    Ok(Orbit { azimuth: theta.to_radians(), polar: phi.to_radians(), radius })
}

fn fov(text: &str) -> Result<f32, String> {
    let degrees = Some(values::number(text)?).filter(|degrees| (0.01..=179.0).contains(degrees));
    degrees.map(f32::to_radians).ok_or_else(|| "expected 0.01 to 179 degrees".to_owned())
}
