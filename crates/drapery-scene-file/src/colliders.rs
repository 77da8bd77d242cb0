//! Spheres, capsules, boxes and planes: models when they are seen, and barriers when they are not.

use std::sync::Arc;

use drapery_cloth::Collider;
use drapery_scene::{Geometry, Mesh, Model, ModelData, Node, Primitive, Transform};
use drapery_stage::{Color, Error, Result, Unit, builtin, ensure};
use glam::{Affine3A, Vec3};

use super::format::{ColliderEntry, transform_of};
use super::keys::Course;
use super::values::{Distance, Exactly, look_up};

/// Before it is placed, in scene units.
#[derive(Clone, Copy)]
enum Shape {
    Capsule {
        from: Vec3,
        to: Vec3,
        radius: f32,
    },
    Box(Vec3),
    /// Solid below y = 0.
    Plane,
}

impl ColliderEntry {
    /// A plane has no end, so it is never drawn.
    pub fn is_hidden(&self, unit: Unit) -> Result<bool> {
        Ok(matches!(self.solid(unit)?, Shape::Plane) || self.hidden == Some(true))
    }

    pub fn transform(&self, unit: Unit) -> Transform {
        transform_of(Transform::IDENTITY, (self.position, self.rotation, self.scale), unit)
    }

    /// The same collider, in a scene whose origin is at `origin`.
    pub fn seen_from(&self, origin: Vec3, unit: Unit) -> Self {
        let position = (origin != Vec3::ZERO).then(|| self.transform(unit).translation - origin);
        Self { position: position.map(Into::into).or(self.position), ..self.clone() }
    }

    pub fn course(&self, unit: Unit) -> Result<Option<Course>> {
        self.keys
            .as_ref()
            .map(|keys| Course::new(keys.get_ref(), self.transform(unit), unit))
            .transpose()
    }

    /// In metres.
    pub fn barrier(&self, transform: Transform, unit: Unit) -> Result<Collider> {
        let place = Affine3A::from_scale(Vec3::splat(unit.metres())) * transform.matrix();
        let is_round = transform.scale.abs() == Vec3::splat(transform.scale.x.abs());
        let at = |point| place.transform_point3(point);
        Ok(match self.solid(unit)? {
            Shape::Capsule { from, to, radius } if is_round => {
                Collider::capsule(at(from), at(to), radius * place.matrix3.x_axis.length())
            }
            Shape::Capsule { from, to, radius } => {
                let squashed = builtin::capsule(from, to, radius);
                let positions = squashed.positions.iter().copied().map(at).collect();
                Collider::mesh(positions, squashed.triangles().to_vec())
            }
            Shape::Box(size) => Collider::cuboid(size, place),
            Shape::Plane => Collider::plane(at(Vec3::ZERO), place.transform_vector3(Vec3::Y)),
        }?)
    }

    /// A model of one mesh that remembers this entry.
    pub fn model(&self, unit: Unit) -> Result<Model> {
        let geometry = match self.solid(unit)? {
            Shape::Capsule { from, to, radius } => builtin::capsule(from, to, radius),
            Shape::Box(size) => cuboid(size),
            Shape::Plane => Geometry::default(),
        };
        let color = self.color.map_or(Color([0xa9, 0xa5, 0x9e]), |color| color.0);
        let primitive =
            Primitive::new(geometry)?.with_material(builtin::finish("paint", color, 0.4));
        let (mut data, mut node) = (ModelData::default(), Node::default());
        node.mesh = Some(Arc::new(Mesh::from(primitive)));
        node.name =
            self.name.clone().or(self.shape.clone().map(|s| s.into_inner())).unwrap_or_default();
        data.nodes.push(node);

        data.source = Some(Arc::new(self.clone()));
        Ok(Model::new(data)?)
    }

    fn solid(&self, unit: Unit) -> Result<Shape> {
        type Read = fn(&ColliderEntry, Unit) -> Option<Shape>;
        fn capsule(from: Vec3, to: Vec3, radius: Distance, unit: Unit) -> Option<Shape> {
            let radius = radius.0.in_units_of(unit);
            (radius > 0.0).then_some(Shape::Capsule { from, to, radius })
        }
        let shapes: [(&str, (&str, Read)); 4] = [
            (
                "sphere",
                ("a radius above zero", |e, unit| capsule(Vec3::ZERO, Vec3::ZERO, e.radius?, unit)),
            ),
            (
                "capsule",
                ("from, to and a radius above zero", |e, unit| {
                    capsule(e.from?.in_units_of(unit), e.to?.in_units_of(unit), e.radius?, unit)
                }),
            ),
            (
                "box",
                ("a size above zero", |e, unit| {
                    let size = Exactly(e.size?.0).in_units_of(unit);
                    (size.min_element() > 0.0).then_some(Shape::Box(size))
                }),
            ),
            ("plane", ("", |_, _| Some(Shape::Plane))),
        ];
        let name = self.shape.as_ref().map_or("", |name| name.get_ref());
        ensure(!name.is_empty(), "a collider needs a shape: sphere, capsule, box or plane")?;
        let (needs, read) = look_up("shape", name, &shapes)?;
        read(self, unit).ok_or_else(|| Error::invalid(format_args!("a {name} needs {needs}")))
    }
}

fn cuboid(size: Vec3) -> Geometry {
    let (mut positions, mut normals, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let (first, across) = (positions.len() as u32, Vec3::new(normal.y, normal.z, normal.x));
        let up = normal.cross(across);
        let corners = [-across - up, across - up, across + up, up - across];
        positions.extend(corners.map(|corner| (normal + corner) * size / 2.0));
        normals.extend([normal; 4]);
        triangles.extend([[0, 1, 2], [0, 2, 3]].map(|triangle| triangle.map(|v| first + v)));
    }
    Geometry::from_triangles(positions, triangles).with_normals(normals)
}
