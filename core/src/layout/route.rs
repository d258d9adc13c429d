//! Turns rows and axes into pixels: the height of each row and channel, and each edge's corners.

use super::channel::{Hop, Net, Tracks};
use super::graph::{Edge, Graph};
use super::lists::Lists;
use super::order::{AXIS_INSET, LABEL_INSET, Order};
use super::place::{GRID, Placement};
use super::{Corners, LABEL_HEIGHT, Layout, MARGIN, Point, Rect, Route};

/// From a block's axis to the ports of edges that turn to one side.
const PORT_OFFSET: i32 = 2 * GRID;
const TRACK_PITCH: i32 = 10;
/// From a row down to the first track.
const DEPARTURE: i32 = 12;
/// From the last track down to a row: room for an arrowhead, or for a label.
const APPROACH: i32 = 16;
const LABELLED_APPROACH: i32 = LABEL_HEIGHT + 8;

#[inline(never)]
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

    // Adds an edge's corners, from the block that it started at, and gives the x at which it ends.
    let trace = |edge: usize, to_waypoints: &[Corners], line: &mut Corners| {
        let Edge { from, to } = graph.edges[edge];
        let hops = &hops[first_hop[edge]..first_hop[edge + 1]];
        let mut x = hops.first().map_or(axis[to], |hop| hop.from);
        match from.checked_sub(graph.node_count) {
            Some(waypoint) => line.extend_from_slice(&to_waypoints[waypoint]),
            None => line.push(Point {
                x,
                y: top(from) + graph.vertices[from].height,
            }),
        }
        for hop in hops {
            let band = &bands[hop.channel];
            let mut y = band.first_track + TRACK_PITCH * hop.track as i32;
            line.push(Point { x, y });
            if hop.detours {
                x = hop.to + (hop.from - hop.to).signum() * GRID / 2;
                line.push(Point { x, y });
                y = band.last_track;
                line.push(Point { x, y });
            }
            x = hop.to;
            line.push(Point { x, y });
        }
        x
    };
    let mut to_waypoints = Vec::with_capacity(graph.vertices.len() - graph.node_count);
    for waypoint in graph.node_count..graph.vertices.len() {
        let mut line = Corners::new();
        trace(graph.incoming[waypoint][0], &to_waypoints, &mut line);
        to_waypoints.push(line);
    }
    let mut routes = Vec::new();
    routes.resize_with(graph.originals.len(), Route::default);
    for (route, original) in routes.iter_mut().zip(&graph.originals) {
        let (labelled, target) = (original.labelled_vertex, graph.edges[original.last_edge].to);
        let x = trace(original.last_edge, &to_waypoints, &mut route.points);
        route.points.push(Point { x, y: top(target) });
        route.label = Point {
            x: axis[labelled] + LABEL_INSET,
            y: top(labelled) - LABEL_HEIGHT - 3,
        };
        route.is_back_edge = rows[target] <= rows[original.source];
    }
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
        routes,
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
    if lane.is_none() && axis[source] == axis[target] {
        return;
    }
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
#[inline(never)]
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
