use glam::{Affine3A, BVec3, Vec3};

/// An axis-aligned box, its faces included. It may be empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    min: Vec3,
    max: Vec3,
}

impl Aabb {
    /// The box that holds nothing, and the identity of [`merge`](Self::merge).
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The box from `min` to `max`; empty if `min` exceeds `max` on any axis or either has a NaN.
    #[inline]
    pub fn new(min: Vec3, max: Vec3) -> Self {
        if min.cmple(max).all() { Self { min, max } } else { Self::EMPTY }
    }

    /// The smallest box round the finite ones among `points`.
    #[inline]
    pub fn from_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with_point)
    }

    /// This box grown to hold `point`. A point that is not finite is left out.
    #[inline]
    #[must_use]
    pub fn with_point(self, point: Vec3) -> Self {
        if point.is_finite() { self.merge(Self { min: point, max: point }) } else { self }
    }

    /// The smallest box round both.
    #[inline]
    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// This box with every face moved outward by `margin`.
    #[inline]
    #[must_use]
    pub fn padded(self, margin: f32) -> Self {
        Self::new(self.min - margin, self.max + margin)
    }

    /// The smallest box round this one after `matrix`. An empty box stays empty, and a matrix that
    /// is not finite leaves nothing to bound.
    #[must_use]
    pub fn transformed(self, matrix: &Affine3A) -> Self {
        if self.is_empty() || !matrix.is_finite() {
            return Self::EMPTY;
        }
        // Summed in the order of `transform_point3`, so that rounding never leaves a point outside.
        let (mut min, mut max) = (glam::Vec3A::ZERO, glam::Vec3A::ZERO);
        for axis in 0..3 {
            let column = matrix.matrix3.col(axis);
            let (a, b) = (column * self.min[axis], column * self.max[axis]);
            min += a.min(b);
            max += a.max(b);
        }
        let (min, max) = (min + matrix.translation, max + matrix.translation);
        Self::new(Vec3::from(min).max(Vec3::MIN), Vec3::from(max).min(Vec3::MAX))
    }

    /// Whether the box holds no point. A box round one point is not empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    /// The box, unless it is empty.
    #[inline]
    pub fn non_empty(self) -> Option<Self> {
        (!self.is_empty()).then_some(self)
    }

    /// The lowest corner; +∞ if empty.
    #[inline]
    pub fn min(&self) -> Vec3 {
        self.min
    }

    /// The highest corner; -∞ if empty.
    #[inline]
    pub fn max(&self) -> Vec3 {
        self.max
    }

    /// The length along each axis; zero if empty.
    #[inline]
    pub fn size(&self) -> Vec3 {
        (self.max - self.min).max(Vec3::ZERO)
    }

    /// The middle. An empty box has none.
    #[inline]
    pub fn center(&self) -> Option<Vec3> {
        (!self.is_empty()).then(|| self.min * 0.5 + self.max * 0.5)
    }

    /// The distance between opposite corners; zero if empty.
    pub fn diagonal(&self) -> f32 {
        self.size().as_dvec3().length() as f32
    }

    /// The eight corners, or none if empty.
    pub fn corners(self) -> impl Iterator<Item = Vec3> + Clone {
        let count = if self.is_empty() { 0 } else { 8 };
        (0..count).map(move |i| {
            Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min)
        })
    }

    /// Whether `point` is inside or on a face.
    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    /// Whether the boxes share a point.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        self.min.max(other.min).cmple(self.max.min(other.max)).all()
    }
}

impl Default for Aabb {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl FromIterator<Aabb> for Aabb {
    fn from_iter<I: IntoIterator<Item = Aabb>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::merge)
    }
}
