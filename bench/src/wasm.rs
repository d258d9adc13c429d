//! The layout alone as a wasm module, for `baselines/layout.mts` to time.

use std::cell::RefCell;

use ossa::layout::{Node, Successor, layout};

/// As in the site.
#[cfg(target_family = "wasm")]
#[global_allocator]
static HEAP: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

thread_local! {
    static NODES: RefCell<Vec<Node>> = const { RefCell::new(Vec::new()) };
}

#[unsafe(no_mangle)]
extern "C" fn add_node(width: i32, height: i32) {
    NODES.with_borrow_mut(|nodes| {
        nodes.push(Node {
            width,
            height,
            successors: Vec::new(),
        })
    });
}

#[unsafe(no_mangle)]
extern "C" fn add_edge(from: usize, node: usize, label_width: i32) {
    NODES.with_borrow_mut(|nodes| nodes[from].successors.push(Successor { node, label_width }));
}

/// Returns the height of the picture.
#[unsafe(no_mangle)]
extern "C" fn lay_out() -> i32 {
    NODES.with_borrow(|nodes| std::hint::black_box(layout(nodes)).height)
}
