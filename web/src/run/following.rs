//! Keeps what a step is about in view, inside a panel that scrolls.

use web_sys::Element;
use yew::prelude::*;

/// Gives the panel's node. Whenever `deps` changes, it scrolls to the first match of `selector`.
#[hook]
pub fn use_following<D: PartialEq + 'static>(selector: &'static str, deps: D) -> NodeRef {
    let node = use_node_ref();
    use_effect_with((node.clone(), deps), move |(node, _)| {
        let panel = node.cast::<Element>();
        panel.into_iter().for_each(|panel| reveal(&panel, selector))
    });
    node
}

/// `scrollIntoView` would also move the whole page of a phone.
fn reveal(panel: &Element, selector: &str) {
    let Ok(Some(target)) = panel.query_selector(selector) else {
        return;
    };
    let (outer, inner) = (
        panel.get_bounding_client_rect(),
        target.get_bounding_client_rect(),
    );
    // Names stand over the left part of a timeline.
    if inner.left() < outer.left() + outer.width() / 4.0 || inner.right() > outer.right() {
        panel.scroll_by_with_x_and_y(inner.left() - outer.left() - outer.width() / 2.0, 0.0);
    }
    if inner.top() < outer.top() || inner.bottom() > outer.bottom() {
        let spare = (outer.height() - inner.height()).max(0.0);
        panel.scroll_by_with_x_and_y(0.0, inner.top() - outer.top() - spare / 2.0);
    }
}
