//! A frame in Graphviz's language.

use std::fmt::Write;

use crate::replay::Frame;
use crate::state::Side;

/// The inside of a quoted string that Graphviz shows just as `text`. It would read entities, too.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
        .replace(char::is_control, " ")
}

pub fn write(frame: &Frame, sides: &[Side]) -> String {
    let recording = &frame.recording;
    let mut dot = format!(
        "digraph {{\n  label=\"{}\"\n  labelloc=t\n",
        escaped(&recording.view.function)
    );
    dot += "  node [shape=box, fontname=monospace]\n";
    for &side in sides {
        let listing = frame.listing_on(side);
        _ = writeln!(dot, "  subgraph cluster_{side:?} {{\n    label={side:?}");
        for block in listing.blocks() {
            let lines = listing.rows(block).iter().enumerate();
            let label: String = lines
                .map(|(index, &slot)| {
                    format!(
                        "{}{}\\l",
                        if index == 0 { "" } else { "  " },
                        escaped(recording.line(slot).tokens.text())
                    )
                })
                .collect();
            _ = writeln!(dot, "    {side:?}{} [label=\"{label}\"]", block.as_u32());
        }
        for edge in recording
            .view
            .edges
            .iter()
            .filter(|edge| recording.has_edge(listing, edge))
        {
            let style = if edge.route.is_back_edge {
                ", style=dashed"
            } else {
                ""
            };
            _ = writeln!(
                dot,
                "    {side:?}{} -> {side:?}{} [label=\"{}\"{style}]",
                edge.from.as_u32(),
                edge.to.as_u32(),
                escaped(&edge.label)
            );
        }
        dot += "  }\n";
    }
    dot + "}\n"
}
