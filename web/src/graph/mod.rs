//! Control-flow graphs: [`Graphs`] shows one or more panes under one camera.

mod camera;
mod decor;
mod drawing;
mod edges;
mod gestures;
mod minimap;
mod pacing;
mod panes;
mod rows;

pub use camera::{Camera, Viewport};
pub use decor::{Decor, Mark, RibbonDecor, use_verb};
pub(crate) use drawing::Drawing;
pub use panes::{Graphs, Pane, Target};
pub use rows::{token_class, value_of};
