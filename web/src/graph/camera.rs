//! Which part of a graph is in view. Plain geometry.

use std::ops::RangeInclusive;

use ossa::layout::Rect;

const MIN_ZOOM: f64 = 0.002;
const MAX_ZOOM: f64 = 4.0;
/// A graph opens within these zooms, even if it then does not fit.
const READABLE_ZOOM: (f64, f64) = (0.7, 1.5);
/// Screen pixels kept clear around a graph that is enlarged, for the tags that reach past it.
const MARGIN: f64 = 20.0;
/// The share of a pane's width or height that a graph may fill when it must shrink.
const FILL: f64 = 0.96;
/// How a zoom may compare with the ideal one and still stay. The margins take up the excess.
const STEADY: RangeInclusive<f64> = 0.9..=1.0 / FILL;

/// The point of the graph in the middle of the pane, and screen pixels for each of the graph's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub x: f64,
    pub y: f64,
    pub zoom: f64,
}

impl Camera {
    pub fn towards(self, target: Camera, fraction: f64) -> Camera {
        let between = |from: f64, to: f64| from + (to - from) * fraction;
        Camera {
            x: between(self.x, target.x),
            y: between(self.y, target.y),
            zoom: between(self.zoom, target.zoom),
        }
    }

    /// Keeps an earlier zoom that is nearly right, so that text holds still as an edit resizes the graph.
    pub fn steadied(self, earlier: Option<f64>) -> Camera {
        let zoom = earlier.filter(|earlier| STEADY.contains(&(earlier / self.zoom)));
        Camera {
            zoom: zoom.unwrap_or(self.zoom),
            ..self
        }
    }

    /// Drags the graph by screen pixels.
    pub fn dragged(self, dx: f64, dy: f64) -> Camera {
        Camera {
            x: self.x - dx / self.zoom,
            y: self.y - dy / self.zoom,
            ..self
        }
    }

    /// Keeps still the point `dx`, `dy` screen pixels from the middle.
    pub fn zoomed(self, factor: f64, dx: f64, dy: f64) -> Camera {
        let zoom = (self.zoom * factor).clamp(MIN_ZOOM, MAX_ZOOM);
        Camera {
            zoom,
            ..self.dragged(-dx, -dy)
        }
        .dragged(dx, dy)
    }

    /// Keeps the middle of the pane over the graph, so that the graph cannot be lost.
    pub fn within(self, graph: Rect) -> Camera {
        Camera {
            x: self.x.clamp(0.0, graph.width.into()),
            y: self.y.clamp(0.0, graph.height.into()),
            ..self
        }
    }
}

/// A camera, and the size of its pane in screen pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub camera: Camera,
    pub width: f64,
    pub height: f64,
}

impl Viewport {
    /// Shows all of `graph`.
    pub fn fitting(width: f64, height: f64, graph: Rect) -> Viewport {
        let fit = |screen: f64, length: i32| {
            let length = f64::from(length.max(1));
            ((screen - 2.0 * MARGIN) / length).max((FILL * screen / length).min(1.0))
        };
        let zoom = fit(width, graph.width)
            .min(fit(height, graph.height))
            .clamp(MIN_ZOOM, READABLE_ZOOM.1);
        Viewport {
            camera: Camera {
                x: f64::from(graph.width) / 2.0,
                y: f64::from(graph.height) / 2.0,
                zoom,
            },
            width,
            height,
        }
    }

    /// Shows all of `graph` if it can be read that way, and else begins at `entry`.
    pub fn opening(width: f64, height: f64, graph: Rect, entry: Rect) -> Viewport {
        let mut viewport = Viewport::fitting(width, height, graph);
        if viewport.camera.zoom < READABLE_ZOOM.0 {
            let zoom = (FILL * width / f64::from(graph.width.max(1))).clamp(READABLE_ZOOM.0, 0.9);
            let reach = |screen: f64| FILL * screen / 2.0 / zoom;
            let Camera { x, y, .. } = viewport.camera;
            // As near the entry as it gets without showing emptiness beside the graph.
            let slack = (x - reach(width)).max(0.0);
            let wanted = f64::from(entry.x) + reach(width).min(f64::from(entry.width) / 2.0);
            viewport.camera = Camera {
                x: wanted.clamp(x - slack, x + slack),
                y: y.min(reach(height)),
                zoom,
            };
        }
        viewport
    }

    /// The part of the graph in view.
    pub fn visible(&self) -> Rect {
        let Camera { x, y, zoom } = self.camera;
        let (width, height) = (self.width / zoom, self.height / zoom);
        Rect {
            x: (x - width / 2.0) as i32,
            y: (y - height / 2.0) as i32,
            width: width as i32 + 1,
            height: height as i32 + 1,
        }
    }

    /// What to draw: the visible part, grown to a coarse grid so that most moves redraw nothing.
    pub fn window(&self) -> Rect {
        let visible = self.visible();
        let cell = ((32.0 / self.camera.zoom) as u32).next_power_of_two() as i32;
        let cover = |start: i32, length: i32| {
            let (first, last) = (start.div_euclid(cell), (start + length).div_euclid(cell));
            (first * cell, (last + 1 - first) * cell)
        };
        let ((x, width), (y, height)) = (
            cover(visible.x, visible.width),
            cover(visible.y, visible.height),
        );
        Rect {
            x,
            y,
            width,
            height,
        }
    }

    /// The camera that brings `target` into view, or `None` if it is there.
    pub fn showing(&self, target: Rect) -> Option<Camera> {
        let visible = self.visible();
        let centre = |start: i32, length: i32, seen_start: i32, seen_length: i32| {
            // Of a target longer than the pane, the start matters.
            let length = length.min(seen_length * 9 / 10);
            (start < seen_start || start + length > seen_start + seen_length)
                .then(|| f64::from(start + length / 2))
        };
        let x = centre(target.x, target.width, visible.x, visible.width);
        let y = centre(target.y, target.height, visible.y, visible.height);
        x.or(y)?;
        Some(Camera {
            x: x.unwrap_or(self.camera.x),
            y: y.unwrap_or(self.camera.y),
            ..self.camera
        })
    }

    pub fn transform(&self) -> String {
        let Camera { x, y, zoom } = self.camera;
        format!(
            "translate({:.0} {:.0}) scale({zoom:.5})",
            self.width / 2.0 - x * zoom,
            self.height / 2.0 - y * zoom
        )
    }
}

pub fn overlap(a: Rect, b: Rect) -> bool {
    a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height
}

#[cfg(test)]
mod tests {
    use super::*;

    const TALL: Rect = Rect {
        x: 0,
        y: 0,
        width: 3000,
        height: 90_000,
    };
    const ENTRY: Rect = Rect {
        x: 2000,
        y: 10,
        width: 300,
        height: 100,
    };

    #[test]
    fn a_large_graph_opens_readably_at_its_entry_and_follows_a_far_row() {
        let viewport = Viewport::opening(500.0, 600.0, TALL, ENTRY);
        assert!(viewport.camera.zoom >= READABLE_ZOOM.0);
        assert_eq!(viewport.showing(ENTRY), None);
        let far = Rect {
            y: 70_000,
            x: 0,
            ..ENTRY
        };
        let moved = Viewport {
            camera: viewport.showing(far).unwrap(),
            ..viewport
        };
        assert_eq!(moved.showing(far), None);
        assert!(overlap(moved.window(), far) && !overlap(moved.window(), ENTRY));
    }

    #[test]
    fn a_growing_graph_keeps_its_zoom_for_a_while_and_stays_whole() {
        let (mut zoom, mut changes) = (None, 0);
        for width in (400..600).step_by(4) {
            let graph = Rect {
                x: 0,
                y: 0,
                width,
                height: 300,
            };
            let camera = Viewport::opening(500.0, 600.0, graph, graph)
                .camera
                .steadied(zoom);
            assert!(camera.zoom * f64::from(width) <= 500.0);
            changes += usize::from(zoom.replace(camera.zoom) != Some(camera.zoom));
        }
        assert!((2..12).contains(&changes), "{changes}");
    }

    #[test]
    fn zooming_keeps_the_point_under_the_pointer() {
        let camera = Camera {
            x: 100.0,
            y: 50.0,
            zoom: 1.0,
        }
        .zoomed(2.0, 40.0, -20.0);
        assert_eq!(
            (camera.x + 40.0 / camera.zoom, camera.y - 20.0 / camera.zoom),
            (140.0, 30.0)
        );
    }
}
