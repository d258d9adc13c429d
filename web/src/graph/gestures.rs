//! Turns pointers, the wheel and keys into moves of the camera.

use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use super::Camera;

pub(super) const ZOOM_STEP: f64 = 1.25;
const KEY_PAN: f64 = 60.0;
/// A press that moves less than this is a click.
const CLICK_SLOP: f64 = 4.0;

type Position = (f64, f64);

/// The pointers that are down: one pans, two pinch.
#[derive(Default)]
pub(super) struct Pointers {
    down: Vec<(i32, Position)>,
    /// Whether the latest press has become a drag.
    pub dragged: bool,
}

/// The pane under an event, and the event's position from that pane's middle.
fn locate(event: &MouseEvent) -> Option<(Element, Position)> {
    let pane = event
        .target()?
        .dyn_into::<Element>()
        .ok()?
        .closest(".canvas")
        .ok()??;
    let rect = pane.get_bounding_client_rect();
    let x = f64::from(event.client_x()) - rect.x() - rect.width() / 2.0;
    Some((
        pane,
        (
            x,
            f64::from(event.client_y()) - rect.y() - rect.height() / 2.0,
        ),
    ))
}

impl Pointers {
    pub fn press(&mut self, event: &PointerEvent) {
        if event.is_primary() {
            *self = Pointers::default();
        }
        self.down.extend(
            locate(event)
                .filter(|_| event.button() == 0)
                .map(|(_, position)| (event.pointer_id(), position)),
        );
    }

    pub fn release(&mut self, event: &PointerEvent) {
        self.down.retain(|&(id, _)| id != event.pointer_id());
    }

    pub fn drag(&mut self, event: &PointerEvent, camera: Camera) -> Option<Camera> {
        let index = self
            .down
            .iter()
            .position(|&(id, _)| id == event.pointer_id())
            .filter(|_| event.buttons() != 0)?;
        let (old, (pane, new)) = (self.down[index].1, locate(event)?);
        let distance = |a: Position, b: Position| (a.0 - b.0).hypot(a.1 - b.1);
        if !self.dragged && distance(old, new) < CLICK_SLOP {
            return None;
        }
        _ = pane.set_pointer_capture(event.pointer_id());
        (self.down[index].1, self.dragged) = (new, true);
        let camera = camera.dragged(new.0 - old.0, new.1 - old.1);
        Some(
            match self.down.iter().find(|&&(id, _)| id != event.pointer_id()) {
                Some(&(_, other)) => camera.zoomed(
                    distance(new, other).max(1.0) / distance(old, other).max(1.0),
                    new.0,
                    new.1,
                ),
                None => camera,
            },
        )
    }
}

/// The wheel pans. With Ctrl or ⌘, which is also how a trackpad's pinch arrives, it zooms.
pub(super) fn wheel(event: &WheelEvent, camera: Camera) -> Option<Camera> {
    let (_, (x, y)) = locate(event)?;
    let (dx, dy) = (event.delta_x(), event.delta_y());
    Some(if event.ctrl_key() || event.meta_key() {
        camera.zoomed((-dy.clamp(-25.0, 25.0) / 100.0).exp(), x, y)
    } else if event.shift_key() && dx == 0.0 {
        camera.dragged(-dy, 0.0)
    } else {
        camera.dragged(-dx, -dy)
    })
}

/// Left and right without Shift belong to the player.
pub(super) fn key(event: &KeyboardEvent, camera: Camera, fitting: Camera) -> Option<Camera> {
    if event.ctrl_key() || event.meta_key() || event.alt_key() {
        return None;
    }
    Some(match (event.key().as_str(), event.shift_key()) {
        ("ArrowUp", _) => camera.dragged(0.0, KEY_PAN),
        ("ArrowDown", _) => camera.dragged(0.0, -KEY_PAN),
        ("ArrowLeft", true) => camera.dragged(KEY_PAN, 0.0),
        ("ArrowRight", true) => camera.dragged(-KEY_PAN, 0.0),
        ("+" | "=", _) => camera.zoomed(ZOOM_STEP, 0.0, 0.0),
        ("-", _) => camera.zoomed(1.0 / ZOOM_STEP, 0.0, 0.0),
        ("0", _) => fitting,
        _ => return None,
    })
}
