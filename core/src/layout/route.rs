//! Turns rows and axes into pixels: the height of each row and channel, and each edge's corners.

use std::ops::Range;

use smallvec::SmallVec;

use super::channel::{Hop, Net, Tracks};
use super::graph::{Edge, Graph};
use super::lists::Lists;
use super::order::{AXIS_INSET, LABEL_INSET, Order};
use super::place::{GRID, Placement};
use super::{LABEL_HEIGHT, Layout, MARGIN, Point, Rect, Route};

/// From a block's axis to the ports of edges that turn to one side.
const PORT_OFFSET: i32 = 2 * GRID;
const TRACK_PITCH: i32 = 10;
/// From a row down to the first track.
const DEPARTURE: i32 = 12;
/// From the last track down to a row: room for an arrowhead, or for a label.
const APPROACH: i32 = 16;
const LABELLED_APPROACH: i32 = LABEL_HEIGHT + 8;

pub fn draw(graph: &Graph, rows: &[usize], order: &Order, placement: &Placement) -> Layout {
    let axis = &placement.axis;
    let mut hops = Vec::with_capacity(2 * graph.edges.len());
    let mut first_hop = Vec::with_capacity(graph.edges.len() + 1);
    for edge in 0..graph.edges.len() {
        first_hop.push(hops.len());
        add_hops(graph, rows, order, axis, edge, &mut hops);
    }
    first_hop.push(hops.len());
    let (bands, height) = stack_bands(graph, rows, placement.width, &mut hops);
    let top = |vertex: usize| bands[rows[vertex]].top;

    // Each edge's line from the block that it started at, as a part of `points`.
    let mut lines: Vec<Range<usize>> = Vec::with_capacity(graph.edges.len());
    let mut points = Vec::with_capacity(2 * (graph.edges.len() + hops.len()));
    for (edge, range) in graph.edges.iter().zip(first_hop.windows(2)) {
        let hops = &hops[range[0]..range[1]];
        let source = &graph.vertices[edge.from];
        let first = points.len();
        if graph.is_waypoint(edge.from) {
            points.extend_from_within(lines[graph.incoming[edge.from][0]].clone());
        }
        let mut line_to = |x, y| extend_line(&mut points, first, x, y);
        let start = hops.first().map_or(axis[edge.to], |hop| hop.from);
        line_to(start, top(edge.from) + source.height);
        for hop in hops {
            let band = &bands[hop.channel];
            let y = band.first_track + TRACK_PITCH * hop.track as i32;
            line_to(hop.from, y);
            if hop.detours {
                let beside = hop.to + (hop.from - hop.to).signum() * GRID / 2;
                line_to(beside, y);
                line_to(beside, band.last_track);
                line_to(hop.to, band.last_track);
            } else {
                line_to(hop.to, y);
            }
        }
        let end = hops.last().map_or(start, |hop| hop.to);
        line_to(end, top(edge.to));
        lines.push(first..points.len());
    }

    let routes = graph.originals.iter().map(|original| {
        let labelled = original.labelled_vertex;
        Route {
            points: SmallVec::from_slice(&points[lines[original.last_edge].clone()]),
            label: Point {
                x: axis[labelled] + LABEL_INSET,
                y: top(labelled) - LABEL_HEIGHT - 3,
            },
            is_back_edge: rows[graph.edges[original.last_edge].to] <= rows[original.source],
        }
    });
    let boxes = (0..graph.node_count).map(|node| Rect {
        x: axis[node] - AXIS_INSET,
        y: top(node),
        width: graph.vertices[node].width,
        height: graph.vertices[node].height,
    });
    Layout {
        width: placement.width,
        height,
        boxes: boxes.collect(),
        routes: routes.collect(),
    }
}

/// An edge to the next row is one hop. Any other hops into a lane, and out of it at its end.
/// Where it runs straight, there is no hop.
fn add_hops(
    graph: &Graph,
    rows: &[usize],
    order: &Order,
    axis: &[i32],
    edge: usize,
    hops: &mut Vec<Hop>,
) {
    let Edge {
        from: source,
        to: target,
    } = graph.edges[edge];
    let lane = order.lanes[edge];
    let mut add = |channel, net, from, to| {
        if from != to {
            hops.push(Hop {
                channel,
                net,
                from,
                to,
                track: 0,
                detours: false,
            });
        }
    };
    let port = |vertex: usize, toward: usize| {
        axis[vertex] + PORT_OFFSET * (axis[toward] - axis[vertex]).signum()
    };
    let is_branch = !graph.is_waypoint(source) && graph.outgoing[source].len() > 1;
    let departure = |toward| {
        if is_branch {
            port(source, toward)
        } else {
            axis[source]
        }
    };
    let below = rows[source] + 1;
    let is_join = graph.incoming[target].len() > 1;

    if let Some(lane) = lane.filter(|_| rows[target] < below) {
        add(below, Net::TurnUp(lane), departure(lane), axis[lane]);
        let arrival = if is_join {
            port(target, lane)
        } else {
            axis[target]
        };
        add(rows[target], Net::TurnDown(lane), axis[lane], arrival);
        return;
    }
    let next = lane.unwrap_or(target);
    let net = if is_join {
        Net::Merge(next)
    } else {
        Net::Fan(departure(next))
    };
    add(below, net, departure(next), axis[next]);
    if let Some(lane) = lane {
        add(rows[target], Net::Merge(target), axis[lane], axis[target]);
    }
}

/// A row, and the channel above it.
#[derive(Clone, Default)]
struct Band {
    first_track: i32,
    last_track: i32,
    top: i32,
    row_height: i32,
    has_labels: bool,
}

/// Also returns the height of the picture. The last band has a channel but no row.
fn stack_bands(graph: &Graph, rows: &[usize], width: i32, hops: &mut [Hop]) -> (Vec<Band>, i32) {
    let row_count = rows.iter().max().map_or(0, |last| last + 1);
    let mut bands = vec![Band::default(); row_count + 1];
    for (vertex, &row) in graph.vertices.iter().zip(rows) {
        bands[row].row_height = bands[row].row_height.max(vertex.height);
        bands[row].has_labels |= vertex.label_width > 0;
    }
    let numbered = hops.iter().enumerate();
    let mut channels = Lists::group(
        bands.len(),
        numbered.map(|(index, hop)| (hop.channel, index)),
    );

    let mut assigner = Tracks::new(width);
    let mut y = MARGIN;
    for (row, band) in bands.iter_mut().enumerate() {
        let members = &mut channels[row];
        let tracks = assigner.assign(hops, members)
            + usize::from(members.iter().any(|&hop| hops[hop].detours));
        band.first_track = if row == 0 { y } else { y + DEPARTURE };
        band.last_track = band.first_track + TRACK_PITCH * tracks.saturating_sub(1) as i32;
        y = match (row, tracks) {
            (0, 0) => y,
            (_, 0) if row == row_count => y,
            _ if row == row_count => band.last_track,
            _ if band.has_labels => band.last_track + LABELLED_APPROACH,
            _ => band.last_track + APPROACH,
        };
        band.top = y;
        y += band.row_height;
    }
    (bands, y + MARGIN)
}

/// Adds a point to the line that starts at `first`, and drops the one before it if that is no corner.
fn extend_line(points: &mut Vec<Point>, first: usize, x: i32, y: i32) {
    if let [.., a, b] = points[first..]
        && (a.x == b.x && b.x == x || a.y == b.y && b.y == y)
    {
        points.pop();
    }
    points.push(Point { x, y });
}
