//! Every path that the release exported.

#![expect(unused_imports, reason = "that they resolve is the check")]

mod root {
    use drapery::{
        Aabb, AlphaMode, Bake, Baked, Camera, CameraProperty, Channel, Clip, Color, Curve,
        DataError, Drawable, Edge, EncodedImage, Entity, Error, Extras, Filter, Floor, Frustum,
        Geometry, Grab, Height, Hit, Image, ImageError, ImageId, Influences, Instantiation,
        Interpolation, Keep, Length, Lens, Light, LightKind, LightProperty, LocalTransform, Look,
        Material, MaterialFactor, Mesh, Model, ModelData, ModelScene, MorphTarget, Motion, Node,
        NodeProperty, Orbit, OrbitDrag, Outline, Paint, Pin, PinnedVertex, Pixels, Playback,
        Player, Primitive, Progress, Projection, Ray, Raycast, Region, Repeat, Result, Revision,
        Sampler, Scene, SceneError, SceneFile, Shading, SheetSpec, Side, Size, Skin, Snapshot,
        SolverChoice, Stage, Target, Texture, TextureSlot, Topology, Transform, Unit, UvTransform,
        View, Viewpoint, Visibility, Walk, WalkKey, WorldTriangles, Wrap, cloth, glam, gltf,
        load_image, render, save_png,
    };
}

mod builtin {
    use drapery::builtin::{figure, table};
}

mod cloth {
    use drapery::cloth::{
        Cloth, ClothMesh, Collider, ColliderId, Colliders, Error, FRAME, Fabric, Grab, Pattern,
        Piece, Ray, Report, Settings, Sheet, Solver, glam, wgpu,
    };
}

mod gltf {
    use drapery::gltf::{
        Error, ErrorKind, Limits, Reach, Reader, Resolver, Result, Track, Writer, check_writable,
        from_bytes, load, save, save_png, source_files, source_json, to_glb, write_atomically,
    };
}

mod render {
    use drapery::render::{
        Background, Environment, Error, Gpu, Ground, Overlay, Quality, Readback, Renderer, Screen,
        ScreenFrame, Settings, Stats, Target, ToneMap, wgpu,
    };
}

mod viewer {
    use drapery::viewer::{
        Button, Command, Controls, Cursor, Event, Input, Key, Modifiers, Navigation, Pointer,
        STRAIN_RANGE, Scroll, Version, Viewer, strain_color,
    };
}
