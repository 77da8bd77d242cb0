//! Pictures of scenes built in code, drawn within WebGL2's limits and judged against closed forms.
//!
//! Set `DRAPERY_PICTURES` to a folder to keep them.

mod device;
mod geometry;
mod materials;
mod overlay;
mod rig;
mod shadows;
mod shapes;
