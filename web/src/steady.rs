use std::cell::Cell;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

/// Long enough for what has just changed to be painted.
pub const PAINT_MILLISECONDS: u32 = 30;
/// Longer than the time between two keys.
pub const PAUSE_MILLISECONDS: u32 = 200;

/// Whether there is a value, and it has been the same for so long.
#[hook]
pub fn use_steady<T: PartialEq + 'static>(value: Option<T>, milliseconds: u32) -> bool {
    let redraw = use_force_update();
    let (is_steady, _timer) = &*use_memo(value, |value| {
        let is_steady = Rc::new(Cell::new(false));
        let flag = is_steady.clone();
        let ring = move || {
            flag.set(true);
            redraw.force_update();
        };
        (
            is_steady,
            value.is_some().then(|| Timeout::new(milliseconds, ring)),
        )
    });
    is_steady.get()
}
