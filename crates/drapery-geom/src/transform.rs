use glam::{Affine3A, DMat3, DQuat, DVec3, EulerRot, Mat3A, Quat, Vec3};

/// The cosine between two axes below which they count as square. It admits matrices that were
/// written with five or six digits.
const SQUARENESS: f64 = 2e-5;

/// Scale, then rotation, then translation.
///
/// Products and inverses of these can shear, which three such parts cannot hold. The methods here
/// refuse rather than distort; use [`matrix`](Self::matrix) where shear may occur.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Where the origin goes.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// The factor along each axis. An odd number of negative ones is a mirror.
    pub scale: Vec3,
}

/// Why a result is not a [`Transform`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TransformError {
    /// The axes are not square to each other.
    #[error("the transform shears, which translation, rotation and scale cannot hold")]
    Shear,
    /// Space is flattened, so there is no way back.
    #[error("the transform has zero scale on an axis, so it has no inverse")]
    Singular,
    /// A number is NaN or infinite.
    #[error("the transform holds a number that is not finite")]
    NotFinite,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self =
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// Only a translation.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// Only a rotation.
    pub const fn from_rotation(rotation: Quat) -> Self {
        Self { rotation, ..Self::IDENTITY }
    }

    /// Only a scale.
    pub const fn from_scale(scale: Vec3) -> Self {
        Self { scale, ..Self::IDENTITY }
    }

    /// Only a rotation, by angles about X, Y and Z composed as Rz·Ry·Rx.
    pub fn from_euler(angles: Vec3) -> Self {
        Self::from_rotation(Quat::from_euler(EulerRot::ZYX, angles.z, angles.y, angles.x))
    }

    /// The parts of `matrix`. A mirror becomes a negative X scale; zero scales are fine.
    ///
    /// # Errors
    /// If the matrix shears or is not finite.
    pub fn from_matrix(matrix: Affine3A) -> Result<Self, TransformError> {
        let parts = Self::approximate(matrix);
        if !matrix.is_finite() || !parts.is_finite() {
            return Err(TransformError::NotFinite);
        }
        let [x, y, z] = columns(&matrix).map(DVec3::normalize_or_zero);
        let skew = DVec3::new(x.dot(y), y.dot(z), z.dot(x)).abs().max_element();
        if skew > SQUARENESS { Err(TransformError::Shear) } else { Ok(parts) }
    }

    /// The parts of `matrix` with any shear dropped: the lengths of its columns, and the rotation
    /// that keeps the direction of the first.
    pub fn approximate(matrix: Affine3A) -> Self {
        let mut axes = columns(&matrix);
        let mut scale = DVec3::from_array(axes.map(DVec3::length));
        if axes[0].cross(axes[1]).dot(axes[2]) < 0.0 {
            (axes[0], scale.x) = (-axes[0], -scale.x);
        }
        Self {
            translation: matrix.translation.into(),
            rotation: DQuat::from_mat3(&square_up(axes)).normalize().as_quat(),
            scale: scale.as_vec3(),
        }
    }

    /// The same mapping as a matrix.
    #[inline]
    pub fn matrix(&self) -> Affine3A {
        let turn = Mat3A::from_quat(self.rotation);
        let matrix3 = Mat3A::from_cols(
            turn.x_axis * self.scale.x,
            turn.y_axis * self.scale.y,
            turn.z_axis * self.scale.z,
        );
        Affine3A { matrix3, translation: self.translation.into() }
    }

    /// The rotation as angles about X, Y and Z composed as Rz·Ry·Rx, with Y within ±π/2.
    pub fn euler(&self) -> Vec3 {
        let turn = DMat3::from_quat(self.rotation.as_dquat().normalize());
        let (x, y, z) = (turn.x_axis, turn.y_axis, turn.z_axis);
        let level = x.x.hypot(x.y);
        let pitch = (-x.z).atan2(level);
        // At the poles only the sum of the other two is defined, and f32 noise would share it out.
        if level < 1e-6 {
            return DVec3::new((-z.y).atan2(y.y), pitch, 0.0).as_vec3();
        }
        DVec3::new(y.z.atan2(z.z), pitch, x.y.atan2(x.x)).as_vec3()
    }

    /// Where `point` goes.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.rotation * (self.scale * point) + self.translation
    }

    /// The transform that applies `inner` and then `self`.
    ///
    /// # Errors
    /// If that shears, as when `self` scales unevenly and `inner` rotates.
    pub fn compose(&self, inner: &Self) -> Result<Self, TransformError> {
        if !self.commutes_with(inner.rotation) {
            return Self::from_matrix(self.matrix() * inner.matrix());
        }
        Self {
            translation: self.transform_point(inner.translation),
            rotation: (self.rotation * inner.rotation).normalize(),
            scale: self.scale * inner.scale,
        }
        .finite()
    }

    /// The transform that undoes this one.
    ///
    /// # Errors
    /// If a scale is zero, or the inverse shears, as when an uneven scale is rotated.
    pub fn inverse(&self) -> Result<Self, TransformError> {
        if self.scale.cmpeq(Vec3::ZERO).any() {
            return Err(TransformError::Singular);
        }
        let rotation = self.rotation.inverse();
        let unmoved =
            Self { translation: rotation * -self.translation, rotation, scale: Vec3::ONE };
        Self::from_scale(self.scale.recip()).compose(&unmoved)
    }

    /// Whether no part is NaN or infinite.
    #[inline]
    pub fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }

    fn finite(self) -> Result<Self, TransformError> {
        if self.is_finite() { Ok(self) } else { Err(TransformError::NotFinite) }
    }

    fn commutes_with(&self, rotation: Quat) -> bool {
        self.scale == Vec3::splat(self.scale.x) || rotation.xyz() == Vec3::ZERO
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Transform> for Affine3A {
    fn from(transform: Transform) -> Self {
        transform.matrix()
    }
}

/// The inverse of `matrix` at any scale, or `None` if it flattens space to within rounding.
pub fn invert_affine(matrix: &Affine3A) -> Option<Affine3A> {
    let [x, y, z] = columns(matrix);
    let linear = DMat3::from_cols(x, y, z);
    // The determinant means something only if it stands clear of the rounding in its own terms.
    let (p, q) = (y.abs(), z.abs());
    let terms = DVec3::new(p.y * q.z + p.z * q.y, p.z * q.x + p.x * q.z, p.x * q.y + p.y * q.x);
    if linear.determinant().abs() <= 1e-6 * x.abs().dot(terms) {
        return None;
    }
    let linear = linear.inverse();
    let translation = linear * -matrix.translation.as_dvec3();
    Some(Affine3A::from_mat3_translation(linear.as_mat3(), translation.as_vec3()))
        .filter(Affine3A::is_finite)
}

fn columns(matrix: &Affine3A) -> [DVec3; 3] {
    [0, 1, 2].map(|axis| matrix.matrix3.col(axis).as_dvec3())
}

/// A rotation whose axes follow `axes`, with those that have no direction made up.
fn square_up(axes: [DVec3; 3]) -> DMat3 {
    let axes = axes.map(DVec3::normalize_or_zero);
    let Some(i) = axes.iter().position(|&axis| axis != DVec3::ZERO) else {
        return DMat3::IDENTITY;
    };
    let (j, k) = ((i + 1) % 3, (i + 2) % 3);
    let first = axes[i];
    let second = [axes[j], axes[k].cross(first), DVec3::AXES[j], DVec3::AXES[k]]
        .into_iter()
        .map(|hint| hint.reject_from_normalized(first))
        .find(|square| square.length_squared() > 1e-12)
        .map_or(DVec3::AXES[j], DVec3::normalize);
    let mut frame = [first; 3];
    (frame[j], frame[k]) = (second, first.cross(second));
    DMat3::from_cols(frame[0], frame[1], frame[2])
}
