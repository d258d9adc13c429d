use super::*;

fn nodes(successors: impl IntoIterator<Item = impl AsRef<[usize]>>) -> Vec<Node> {
    let node = |targets: &[usize]| {
        let label_width = if targets.len() > 1 { 40 } else { 0 };
        let successors = targets.iter().map(|&node| Successor { node, label_width });
        Node {
            width: 200,
            height: 60,
            successors: successors.collect(),
        }
    };
    successors
        .into_iter()
        .map(|targets| node(targets.as_ref()))
        .collect()
}

fn boxes(successors: &[&[usize]]) -> Vec<Rect> {
    check(&nodes(successors)).boxes
}

/// Mostly forward edges, with some that go anywhere: irreducible loops, self loops, duplicate
/// edges and unreachable blocks all turn up.
fn random_nodes(random: &mut fastrand::Rng) -> Vec<Node> {
    let count = random.usize(1..30);
    let wildness = random.f32() * random.f32();
    // Equal sizes make lines coincide, which is the hard case for routing.
    let widest = if random.bool() { 150 } else { 700 };
    let mut nodes = vec![Node::default(); count];
    for (index, node) in nodes.iter_mut().enumerate() {
        node.width = random.i32(150..=widest);
        node.height = random.i32(26..400);
        for _ in 0..[0, 1, 1, 1, 2, 2, 2, 2, 3, 8][random.usize(..10)] {
            let forward = (index + random.usize(1..5)).min(count - 1);
            node.successors.push(Successor {
                node: if random.f32() < wildness {
                    random.usize(..count)
                } else {
                    forward
                },
                label_width: if random.bool() { 0 } else { random.i32(1..300) },
            });
        }
    }
    nodes
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

fn bounds(a: Point, b: Point) -> Rect {
    Rect {
        x: a.x.min(b.x),
        y: a.y.min(b.y),
        width: (a.x - b.x).abs(),
        height: (a.y - b.y).abs(),
    }
}

/// Whether two segments lie on one line and have a point in common.
fn run_together(a: Rect, b: Rect) -> bool {
    let touch = overlap(
        Rect {
            x: a.x - 1,
            y: a.y - 1,
            width: a.width + 2,
            height: a.height + 2,
        },
        b,
    );
    touch && (a.width == 0) == (b.width == 0)
}

/// Lays the nodes out and checks everything that holds for any graph.
fn check(nodes: &[Node]) -> Layout {
    let result = layout(nodes);
    let mut solids = result.boxes.clone();
    let mut segments = Vec::new();
    let mut routes = result.routes.iter();
    for (source, node) in nodes.iter().enumerate() {
        let from = result.boxes[source];
        assert_eq!((from.width, from.height), (node.width, node.height));
        for successor in &node.successors {
            let route = routes.next().expect("each edge has a route");
            let to = result.boxes[successor.node];
            let (start, end) = (route.points[0], route.points[route.points.len() - 1]);
            assert!(
                start.y == from.y + from.height
                    && from.x < start.x
                    && start.x < from.x + from.width
            );
            assert!(end.y == to.y && to.x < end.x && end.x < to.x + to.width);
            assert_eq!(route.is_back_edge, to.y <= from.y);
            for (index, pair) in route.points.windows(2).enumerate() {
                let segment = bounds(pair[0], pair[1]);
                assert_eq!(
                    (segment.width == 0, segment.height == 0),
                    (index % 2 == 0, index % 2 == 1)
                );
                segments.push((source, successor.node, segment));
            }
            if successor.label_width > 0 {
                let Point { x, y } = route.label;
                solids.push(Rect {
                    x,
                    y,
                    width: successor.label_width,
                    height: LABEL_HEIGHT,
                });
            }
        }
    }
    for rect in solids
        .iter()
        .chain(segments.iter().map(|(_, _, segment)| segment))
    {
        assert!(rect.x > 0 && rect.x + rect.width < result.width);
        assert!(rect.y > 0 && rect.y + rect.height < result.height);
    }
    for (index, &solid) in solids.iter().enumerate() {
        assert!(
            !solids[..index].iter().any(|&other| overlap(solid, other)),
            "{solid:?} overlaps"
        );
        assert!(
            !segments.iter().any(|edge| overlap(solid, edge.2)),
            "{solid:?} is crossed"
        );
    }
    for (index, a) in segments.iter().enumerate() {
        for b in segments[..index]
            .iter()
            .filter(|b| a.0 != b.0 && a.1 != b.1)
        {
            assert!(!run_together(a.2, b.2), "{a:?} runs along {b:?}");
        }
    }
    result
}

#[test]
fn random_graphs_are_drawn_cleanly() {
    for seed in 0..1500 {
        let nodes = random_nodes(&mut fastrand::Rng::with_seed(seed));
        assert!(
            std::panic::catch_unwind(|| check(&nodes)).is_ok(),
            "seed {seed}"
        );
    }
}

#[test]
fn resizing_blocks_keeps_their_rows_and_order() {
    let arrangement = |nodes: &[Node]| {
        let boxes = layout(nodes).boxes;
        let mut indices: Vec<usize> = (0..nodes.len()).collect();
        indices.sort_by_key(|&node| (boxes[node].y, boxes[node].x));
        indices
    };
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut nodes = random_nodes(&mut random);
        let before = arrangement(&nodes);
        for node in &mut nodes {
            (node.width, node.height) = (random.i32(150..700), random.i32(26..900));
        }
        assert_eq!(arrangement(&nodes), before);
    }
}

#[test]
fn no_nodes_take_no_room() {
    assert_eq!(layout(&[]).width, 0);
}

#[test]
fn a_diamond_keeps_source_order_and_returns_to_its_column() {
    let b = boxes(&[&[2, 1], &[3], &[3], &[]]);
    assert!(b[2].x < b[1].x && b[2].y == b[1].y);
    assert_eq!([b[2].x, b[3].x], [b[0].x; 2]);
}

#[test]
fn a_loop_exit_goes_below_the_body() {
    let b = boxes(&[&[1], &[4, 2], &[3], &[1], &[]]);
    assert!(b[4].y > b[3].y);
    assert!(b.iter().all(|block| block.x == b[0].x));
}

#[test]
fn an_unreachable_block_goes_below_the_rest() {
    let b = boxes(&[&[2], &[2], &[]]);
    assert!(b[0].y < b[2].y && b[2].y < b[1].y);
}

#[test]
fn early_exits_share_a_lane_beside_a_straight_main_path() {
    for exit_comes_first in [false, true] {
        let error = 3001;
        let guards = (0..3000).step_by(3).flat_map(|at| {
            let branch = if exit_comes_first {
                vec![at + 1, at + 3]
            } else {
                vec![at + 3, at + 1]
            };
            [branch, vec![at + 2], vec![error]]
        });
        let result = layout(&nodes(guards.chain([vec![], vec![]])));
        assert!(result.width < 1000, "{}", result.width);
        assert!(
            result.boxes[..3000]
                .iter()
                .step_by(3)
                .all(|block| block.x == result.boxes[0].x)
        );
    }
}

#[test]
fn a_wide_switch_wraps_in_reading_order() {
    let cases = (1..=60).map(|_| vec![61]);
    let result = check(&nodes(
        [(1..=60).collect()]
            .into_iter()
            .chain(cases)
            .chain([vec![]]),
    ));
    assert!(result.width < 1000, "{}", result.width);
    assert!(result.boxes.is_sorted_by_key(|block| (block.y, block.x)));
}

#[test]
fn depth_costs_no_stack_and_long_edges_no_corners() {
    let count = 100_000;
    // The second half closes loops that nest 50,000 deep.
    let successors = (0..count).map(|at| {
        if at < count / 2 {
            vec![at + 1]
        } else {
            vec![count - 1 - at, at + 1]
        }
    });
    let result = layout(&nodes(successors.chain([vec![]])));
    assert!(result.boxes.is_sorted_by_key(|block| block.y));
    assert!(result.routes.iter().all(|route| route.points.len() <= 10));
}
