//! The bindings to `web/ts/editor/index.ts`.

use wasm_bindgen::prelude::*;
use web_sys::Element;

type Change = Closure<dyn Fn(u32, u32, String)>;
type Caret = Closure<dyn Fn(u32, Option<String>)>;

/// Must outlive the view that calls them.
pub struct Hooks {
    pub change: Change,
    pub caret: Caret,
    pub viewport: Closure<dyn Fn(u32, u32)>,
    pub repair: Closure<dyn Fn(usize)>,
}

#[wasm_bindgen(js_namespace = silEditor)]
extern "C" {
    pub fn highlight(element: &Element, sil: &str);

    pub type View;

    #[wasm_bindgen(constructor)]
    pub fn new(
        parent: &Element,
        label: &str,
        change: &Change,
        caret: &Caret,
        viewport: &Closure<dyn Fn(u32, u32)>,
        repair: &Closure<dyn Fn(usize)>,
    ) -> View;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(method)]
    pub fn open(this: &View, text: &str);
    #[wasm_bindgen(method)]
    pub fn replace(this: &View, text: &str);
    #[wasm_bindgen(method, js_name = setOpcodes)]
    pub fn set_opcodes(this: &View, opcodes: JsValue);
    #[wasm_bindgen(method, js_name = setProblems)]
    pub fn set_problems(this: &View, problems: JsValue);
    #[wasm_bindgen(method, js_name = setMentions)]
    pub fn set_mentions(this: &View, mentions: JsValue);
    #[wasm_bindgen(method, js_name = setSelection)]
    pub fn set_selection(this: &View, selection: JsValue);
    #[wasm_bindgen(method, js_name = setHighlight)]
    pub fn set_highlight(this: &View, range: JsValue);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &View, range: JsValue);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &View);
}
