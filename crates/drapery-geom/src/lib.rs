//! Transforms, boxes, rays and bounding volume hierarchies for Drapery.
