//! Drapery's scene graph: entities, transforms, bounds, picking and cameras.
