//! The passes that make a picture, in the order that they run.

use std::collections::HashSet;
use std::ops::Range;

use drapery_scene::{Scene, Topology, View};
use wgpu::{BindingResource, Face, TextureFormat, TextureView};

use super::pass::{Canvas, Pass, Recorder, Style};
use super::stage::Stage;
use super::targets::{Detail, Shape, Targets};
use super::{Camera, Target};
use crate::bindings;
use crate::pipelines::{DEPTH_FORMAT, Program};
use crate::scene_data::{Batch, SceneData};
use crate::settings::srgb_from_linear;
use crate::shader::Features;
use crate::{Background, Settings, ToneMap};

const BYTES: TextureFormat = TextureFormat::Rgba8Unorm;

pub(super) struct Frame<'a> {
    pub recorder: Recorder<'a>,
    pub targets: &'a mut Targets,
    pub environment: &'a TextureView,
    pub strokes: Option<wgpu::BufferSlice<'a>>,
    pub scene: &'a Scene,
    pub view: &'a View,
    pub settings: &'a Settings,
    pub stage: &'a Stage,
    pub target: Target<'a>,
}

/// What the camera sees, in drawing order.
struct Visible<'a> {
    solid: Vec<(&'a Batch, Vec<Range<u32>>)>,
    /// Farthest first.
    blended: Vec<(&'a Batch, Range<u32>)>,
}

/// What earlier passes leave for the lit ones.
#[derive(Default)]
struct Inputs {
    shade: Option<TextureView>,
    ground: Option<TextureView>,
    backdrop: Option<TextureView>,
}

impl Frame<'_> {
    /// Records everything. With `shadows_hold`, the last frame's shadow maps are still right.
    pub fn record(&mut self, shadows_hold: bool) {
        let visible = Visible::new(self.recorder.data, self.stage, self.view);
        let plain = self.bindings(Camera::Main, &Inputs::default());
        let mut inputs = Inputs::default();
        if self.settings.shadows {
            let (shadow_map, ground) = self.cast_shadows(shadows_hold, &plain);
            inputs.ground = ground;
            inputs.shade = Some(self.shade_screen(&visible, &shadow_map, &plain));
        }
        let data = self.recorder.data;
        if visible.runs().any(|(batch, _)| is_glass(data, batch)) {
            inputs.backdrop = Some(self.draw_backdrop(&visible, &inputs, &plain));
        }
        let picture =
            self.texture("picture", Shape::new(self.target.size(), self.target.working_format()));
        self.draw_lit(Camera::Main, &visible, &inputs, &picture);

        let selection = self.draw_selection(&plain);
        let features = Features::OUTLINE.when(selection.is_some())
            | Features::LINEAR_TARGET.when(self.target.is_linear());
        let canvas = Canvas { format: Some(self.target.format), ..Canvas::color(self.target.view) };
        let sources: Vec<_> = [&picture].into_iter().chain(&selection).collect();
        self.recorder.pass(canvas, &plain).draw(Program::Present, features, &sources);
    }

    fn texture(&mut self, name: &'static str, shape: Shape) -> TextureView {
        self.targets.get(self.recorder.device, name, shape)
    }

    fn bindings(&self, camera: Camera, inputs: &Inputs) -> wgpu::BindGroup {
        let fixtures = self.recorder.fixtures;
        let texture = BindingResource::TextureView;
        let resources = [
            fixtures.frame.as_entire_binding(),
            fixtures.cameras[camera as usize].as_entire_binding(),
            texture(&self.recorder.data.poses),
            texture(self.environment),
            BindingResource::Sampler(&fixtures.smooth),
            texture(&fixtures.brdf_table),
            texture(inputs.shade.as_ref().unwrap_or(&fixtures.blank)),
            texture(inputs.backdrop.as_ref().unwrap_or(&fixtures.blank)),
        ];
        bindings::bind(self.recorder.device, &fixtures.layouts.frame, resources)
    }

    /// Returns the shadow map and the ground's shade, neither of which depends on the camera.
    fn cast_shadows(
        &mut self,
        hold: bool,
        plain: &wgpu::BindGroup,
    ) -> (TextureView, Option<TextureView>) {
        let detail = Detail::from(self.settings.quality);
        let shadow_map =
            self.texture("shadow map", Shape::new([detail.shadow_map; 2], DEPTH_FORMAT));
        let ground_shape = Shape::new([detail.ground_map; 2], BYTES);
        let ground = self.stage.ground.map(|_| self.texture("ground", ground_shape));
        if hold {
            return (shadow_map, ground);
        }
        self.draw_casters(Camera::Light, Program::Depth, Canvas::depth(&shadow_map));
        if let Some(ground) = &ground {
            let heights = self.texture("heights", ground_shape);

            self.draw_casters(Camera::Ground, Program::Height, Canvas::color(&heights));
            self.filter(Program::GroundShade, &[&heights, &shadow_map], ground, plain);
            self.filter(Program::Blur, &[ground], &heights, plain);
            self.filter(Program::Blur, &[&heights], ground, plain);
        }
        (shadow_map, ground)
    }

    /// Draws every surface, in view or not. Glass lets the key light by, yet darkens the ground.
    fn draw_casters(&mut self, camera: Camera, program: Program, canvas: Canvas) {
        let (data, bindings) = (self.recorder.data, self.bindings(camera, &Inputs::default()));
        let mut pass = self.recorder.pass(canvas, &bindings);
        for batch in data.batches.iter().filter(|batch| has_area(data, batch)) {
            if program == Program::Height || data.material(batch).source.transmission < 0.5 {
                let all = std::slice::from_ref(&batch.instances);
                pass.draw_batch(batch, Style::both_sides(program), all);
            }
        }
    }

    fn filter(
        &mut self,
        program: Program,
        inputs: &[&TextureView],
        output: &TextureView,
        plain: &wgpu::BindGroup,
    ) {
        // In a shade texture, white stands for no surface.
        let canvas = Canvas { clear: wgpu::Color::WHITE, ..Canvas::color(output) };
        self.recorder.pass(canvas, plain).draw(program, Features::NONE, inputs);
    }

    fn shade_screen(
        &mut self,
        visible: &Visible,
        shadow_map: &TextureView,
        plain: &wgpu::BindGroup,
    ) -> TextureView {
        let texel = Detail::from(self.settings.quality).shade_texel;
        let size = self.target.size().map(|side| side.div_ceil(texel));
        let depth = self.texture("shade depth", Shape::new(size, DEPTH_FORMAT));
        let noisy = self.texture("noisy shade", Shape::new(size, BYTES));
        let shade = self.texture("shade", Shape::new(size, BYTES));
        let data = self.recorder.data;
        let mut pass = self.recorder.pass(Canvas::depth(&depth), plain);
        for (batch, runs) in
            visible.runs().filter(|(batch, _)| has_area(data, batch) && !is_glass(data, batch))
        {
            pass.draw_batch(batch, Style::new(Program::Depth, Features::NONE), runs);
        }
        drop(pass);
        self.filter(Program::ScreenShade, &[&depth, shadow_map], &noisy, plain);
        self.filter(Program::Blur, &[&noisy], &shade, plain);
        shade
    }

    /// The scene without its glass, and ever more blurred copies of it.
    fn draw_backdrop(
        &mut self,
        visible: &Visible,
        inputs: &Inputs,
        plain: &wgpu::BindGroup,
    ) -> TextureView {
        let size = self.target.size();
        let levels = size[0].max(size[1]).ilog2() + 1;
        let shape = Shape { levels, ..Shape::new(size, self.target.working_format()) };
        let backdrop = self.texture("backdrop", shape);
        let level = |base_mip_level| {
            let one = wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            };
            backdrop.texture().create_view(&one)
        };
        self.draw_lit(Camera::Backdrop, visible, inputs, &level(0));
        for index in 1..levels {
            self.filter(Program::Halve, &[&level(index - 1)], &level(index), plain);
        }
        backdrop
    }

    fn draw_lit(
        &mut self,
        camera: Camera,
        visible: &Visible,
        inputs: &Inputs,
        output: &TextureView,
    ) {
        let (settings, data) = (self.settings, self.recorder.data);
        let samples = Detail::from(settings.quality).samples;
        let shape = Shape { samples, ..Shape::new(self.target.size(), output.texture().format()) };
        let depth = self.texture("depth", Shape { format: DEPTH_FORMAT, ..shape });
        let multisampled = (samples > 1).then(|| self.texture("samples", shape));
        let canvas = Canvas {
            resolve: multisampled.as_ref().map(|_| output),
            depth: Some(&depth),
            clear: clear_color(settings.background),
            ..Canvas::color(multisampled.as_ref().unwrap_or(output))
        };
        let tone_map = Features::NEUTRAL.when(settings.tone_map == ToneMap::Neutral)
            | Features::ACES.when(settings.tone_map == ToneMap::Aces);
        let lighting = tone_map | Features::LIGHTS.when(!self.stage.lights.is_empty());
        let style = |batch: &Batch| {
            let shaded = inputs.shade.is_some() && has_area(data, batch) && !is_glass(data, batch);
            Style::new(Program::Lit, lighting | Features::SHADOWS.when(shaded))
        };
        let drawn = |batch: &Batch| camera == Camera::Main || !is_glass(data, batch);

        let bindings = self.bindings(camera, inputs);
        let mut pass = self.recorder.pass(canvas, &bindings);
        for (batch, runs) in visible.solid.iter().filter(|(batch, _)| drawn(batch)) {
            pass.draw_batch(batch, style(batch), runs);
        }
        if camera == Camera::Backdrop || settings.background == Background::Environment {
            pass.draw(Program::Sky, tone_map, &[]);
        }
        if let Some(ground) = &inputs.ground {
            let see_through = settings.background == Background::Transparent;
            pass.draw(Program::Ground, Features::VIGNETTE.when(see_through), &[ground]);
        }
        for (batch, run) in visible.blended.iter().filter(|(batch, _)| drawn(batch)) {
            draw_blended(&mut pass, data, batch, style(batch), run);
        }
        if camera == Camera::Main {
            for (batch, runs) in visible.runs().filter(|_| settings.overlay.wireframe) {
                pass.draw_batch(batch, Style::new(Program::Wire, Features::WIRE), runs);
            }
            if let Some(strokes) = self.strokes {
                pass.draw_strokes(strokes, settings.overlay.strokes.len() as u32);
            }
        }
    }

    fn draw_selection(&mut self, plain: &wgpu::BindGroup) -> Option<TextureView> {
        let roots = self.settings.overlay.selection.iter();
        let selected: HashSet<_> = roots.flat_map(|&root| self.scene.subtree(root)).collect();
        if selected.is_empty() {
            return None;
        }
        let mask =
            self.texture("selection", Shape::new(self.target.size(), TextureFormat::R8Unorm));
        let data = self.recorder.data;
        let mut pass = self.recorder.pass(Canvas::color(&mask), plain);
        for batch in &data.batches {
            let chosen = |index: &u32| selected.contains(&data.members[*index as usize].entity);
            let indices: Vec<_> = batch.instances.clone().filter(chosen).collect();
            let runs =
                indices.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len() as u32);
            pass.draw_batch(
                batch,
                Style::both_sides(Program::Silhouette),
                &runs.collect::<Vec<_>>(),
            );
        }
        drop(pass);
        Some(mask)
    }
}

fn draw_blended(pass: &mut Pass, data: &SceneData, batch: &Batch, style: Style, run: &Range<u32>) {
    let (material, runs) = (&data.material(batch).source, std::slice::from_ref(run));
    // Exporters often mark solid things as blended; those parts must still hide what is behind.
    if material.base_color.w >= 1.0 {
        pass.draw_batch(batch, Style::new(Program::Depth, Features::SOLID_PARTS), runs);
    }
    if material.double_sided && has_area(data, batch) {
        pass.draw_batch(batch, Style { cull: [Some(Face::Front); 2], ..style }, runs);
    }
    pass.draw_batch(batch, Style { cull: [Some(Face::Back); 2], ..style }, runs);
}

fn is_glass(data: &SceneData, batch: &Batch) -> bool {
    data.material(batch).features.has(Features::TRANSMISSION)
}

fn has_area(data: &SceneData, batch: &Batch) -> bool {
    data.geometry(batch).topology == Topology::Triangles
}

fn clear_color(background: Background) -> wgpu::Color {
    let Background::Color(color) = background else { return wgpu::Color::TRANSPARENT };
    let [r, g, b] = color.to_array().map(|channel| f64::from(srgb_from_linear(channel)));
    wgpu::Color { r, g, b, a: 1.0 }
}

impl<'a> Visible<'a> {
    fn new(data: &'a SceneData, stage: &Stage, view: &View) -> Self {
        let (mut solid, mut singles) = (Vec::new(), Vec::new());
        for batch in &data.batches {
            let runs = batch.visible(&stage.frustum);
            if data.material(batch).features.has(Features::BLEND) {
                singles.extend(runs.into_iter().flatten().map(|index| (batch, index)));
            } else if !runs.is_empty() {
                solid.push((batch, runs));
            }
        }
        let depth = |index: u32| {
            (data.members[index as usize].centre() - view.position).dot(view.forward())
        };
        singles.sort_by(|a, b| depth(b.1).total_cmp(&depth(a.1)));
        let runs = singles.chunk_by(|a, b| std::ptr::eq(a.0, b.0) && a.1 + 1 == b.1);
        Self {
            solid,
            blended: runs.map(|run| (run[0].0, run[0].1..run[0].1 + run.len() as u32)).collect(),
        }
    }

    fn runs(&self) -> impl Iterator<Item = (&'a Batch, &[Range<u32>])> {
        let solid = self.solid.iter().map(|(batch, runs)| (*batch, &runs[..]));
        solid.chain(self.blended.iter().map(|(batch, run)| (*batch, std::slice::from_ref(run))))
    }
}
