//! Drapery's scene graph: entities, transforms, bounds, picking and cameras.

mod material;
mod texture;

pub use material::{AlphaMode, Material, MaterialFactor, Shading, TextureSlot};
pub use texture::{
    EncodedImage, Filter, Image, ImageError, ImageId, Pixels, Sampler, Texture, UvTransform, Wrap,
};
