//! The handle that sets the editor's share of the window.

use gloo::utils::document_element;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

const DEFAULT_PERCENT: i32 = 28;
const LIMITS: (i32, i32) = (15, 75);

#[component]
pub fn Splitter() -> Html {
    let percent = use_state_eq(|| DEFAULT_PERCENT);
    use_effect_with(*percent, |percent| {
        let root: HtmlElement = wasm_bindgen::JsCast::unchecked_into(document_element());
        _ = root
            .style()
            .set_property("--editor-width", &format!("{percent}%"));
    });
    let now = *percent;
    let set = Callback::from(move |wanted: i32| percent.set(wanted.clamp(LIMITS.0, LIMITS.1)));
    let on_drag = set.filter_reform(move |event: PointerEvent| {
        let handle: Element = event.target_unchecked_into();
        let moved = event.client_x() - handle.get_bounding_client_rect().x() as i32;
        (handle.has_pointer_capture(event.pointer_id()))
            .then(|| now + moved * 100 / document_element().client_width().max(1))
    });
    let onkeydown = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" => set.emit(now - 2),
        "ArrowRight" => set.emit(now + 2),
        _ => {}
    };
    html! {
        <div class="splitter" role="separator" tabindex="0" aria-orientation="vertical" aria-label="Editor width"
            aria-valuenow={now.to_string()} {onkeydown} onpointermove={move |event| _ = on_drag.emit(event)}
            onpointerdown={|event: PointerEvent| _ = event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id())}/>
    }
}
