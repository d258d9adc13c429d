//! Lines: control-flow edges, the ribbons and paths along them, and def-use arrows.

use std::collections::HashSet;
use std::fmt::Write;

use ossa::ir::Row;
use ossa::layout::{Point, Rect};
use ossa::view::EdgeView;
use ossa::view::metrics::ROW_HEIGHT;
use yew::prelude::*;

use super::camera::overlap;
use super::drawing::Scene;

const CORNER_RADIUS: i32 = 8;

/// SVG path data for a line through `points`, with its corners rounded.
pub(super) fn rounded(points: &[Point]) -> String {
    let towards = |from: Point, to: Point| {
        let step = |difference: i32| (difference / 2).clamp(-CORNER_RADIUS, CORNER_RADIUS);
        (from.x + step(to.x - from.x), from.y + step(to.y - from.y))
    };
    let (Some(first), Some(last)) = (points.first(), points.last()) else {
        return String::new();
    };
    let mut data = format!("M{} {}", first.x, first.y);
    for bend in points.windows(3) {
        let (enter, leave) = (towards(bend[1], bend[0]), towards(bend[1], bend[2]));
        _ = write!(
            data,
            "L{} {}Q{} {} {} {}",
            enter.0, enter.1, bend[1].x, bend[1].y, leave.0, leave.1
        );
    }
    _ = write!(data, "L{} {}", last.x, last.y);
    data
}

fn crosses(edge: &EdgeView, window: Rect) -> bool {
    edge.route.points.windows(2).any(|ends| {
        let (a, b) = (ends[0], ends[1]);
        overlap(
            Rect {
                x: a.x.min(b.x),
                y: a.y.min(b.y),
                width: (a.x - b.x).abs(),
                height: (a.y - b.y).abs(),
            },
            window,
        )
    })
}

impl Scene<'_> {
    /// Starts under its block, which may be shorter at this step than the room kept for it.
    fn edge_line(&self, edge: &EdgeView) -> String {
        let mut points = edge.route.points.clone();
        points[0].y = self.recording.block(edge.from).rect.y + ROW_HEIGHT;
        rounded(&points)
    }

    /// All the edges of one kind are one element, so a thousand cost little more than one.
    fn edge_set<'e>(&self, class: Classes, edges: impl Iterator<Item = &'e EdgeView>) -> Html {
        let (mut lines, mut heads) = (String::new(), String::new());
        for edge in edges {
            lines += &self.edge_line(edge);
            if let Some(tip) = edge.route.points.last().filter(|_| self.is_near) {
                _ = write!(heads, "M{} {}l-4-8h8z", tip.x, tip.y);
            }
        }
        html!(<g {class}><path class="edge-line" d={lines}/><path class="edge-head" d={heads}/></g>)
    }

    pub(super) fn edges(&self) -> Html {
        let all = self.recording.view.edges.iter();
        let edges: Vec<&EdgeView> = all
            .filter(|edge| {
                crosses(edge, self.window) && self.recording.has_edge(self.listing, edge)
            })
            .collect();
        let edges = || edges.iter().copied();
        let walked: HashSet<_> = self
            .decor
            .path
            .windows(2)
            .map(|pair| (pair[0], pair[1]))
            .collect();
        let ribbons = self.decor.ribbons.iter().map(|ribbon| {
            let is_live = |edge: &&EdgeView| {
                ribbon
                    .stretches
                    .in_block(edge.from)
                    .iter()
                    .any(|stretch| stretch.last.is_none())
                    && ribbon
                        .stretches
                        .in_block(edge.to)
                        .iter()
                        .any(|stretch| stretch.first == Row::Label(edge.to))
            };
            let lines: String = edges()
                .filter(is_live)
                .map(|edge| self.edge_line(edge))
                .collect();
            html!(<path class={classes!("edge-ribbon", ribbon.class.clone())} d={lines}/>)
        });
        let labels = edges().filter(|edge| self.is_near && !edge.label.is_empty()).map(|edge| {
            let Point { x, y } = edge.route.label;
            html!(<text class="edge-label" x={x.to_string()} y={(y + 11).to_string()}>{&edge.label}</text>)
        });
        html! {
            <g>
                <g>{for ribbons}</g>
                {self.edge_set(classes!("edges"), edges().filter(|edge| !edge.route.is_back_edge))}
                {self.edge_set(classes!("edges", "back"), edges().filter(|edge| edge.route.is_back_edge))}
                {self.edge_set(classes!("edges", "walked"), edges().filter(|edge| walked.contains(&(edge.from, edge.to))))}
                <g>{for labels}</g>
            </g>
        }
    }

    /// A dotted line from the right of a block's label to that of each block it dominates.
    pub(super) fn links(&self) -> Html {
        let rect = |block| {
            (!self.listing.rows(block).is_empty()).then(|| self.recording.block(block).rect)
        };
        let ends = self
            .decor
            .links
            .iter()
            .filter_map(|&(from, to)| rect(from).zip(rect(to)));
        let mut lines = String::new();
        for (from, to) in
            ends.filter(|&(from, to)| overlap(from, self.window) || overlap(to, self.window))
        {
            let [(x0, y0), (x1, y1)] =
                [from, to].map(|rect| (rect.x + rect.width, rect.y + ROW_HEIGHT / 2));
            let swing = x0.max(x1) + 24;
            _ = write!(lines, "M{x0} {y0}C{swing} {y0} {swing} {y1} {x1} {y1}");
        }
        html!(if !lines.is_empty() { <path class="dominates" d={lines}/> })
    }

    /// Def-use arrows swing out to the left of the blocks.
    pub(super) fn arrows(&self) -> Html {
        let side = |row| {
            self.listing
                .place(row)
                .map(|place| self.recording.corner(place))
                .map(|at| (at.x, at.y + ROW_HEIGHT / 2))
        };
        let arrows = self.decor.arrows.iter().filter_map(|&(from, to)| {
            let ((x0, y0), (x1, y1)) = (side(from)?, side(to)?);
            let swing = 20 + ((y1 - y0).abs() / 8).min(28);
            let line = format!(
                "M{x0} {y0}C{} {y0} {} {y1} {} {y1}",
                x0 - swing,
                x1 - swing - 6,
                x1 - 6
            );
            Some(html! {
                <g class="def-use" key={line.clone()}>
                    <path class="edge-line" d={line.clone()} pathLength="1"/>
                    <path class="edge-head" d={format!("M{} {y1}l-9-5v10z", x1 + 2)}/>
                    <circle cx={x0.to_string()} cy={y0.to_string()} r="3.5"/>
                </g>
            })
        });
        html!(<g>{for arrows.enumerate().map(|(index, arrow)| html!(<g key={index}>{arrow}</g>))}</g>)
    }
}
