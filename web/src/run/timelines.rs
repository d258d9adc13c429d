//! Before and After as bands of one grid: a row of calls, then a bar for each object's life.

use ossa::interpreter::EventKind;
use ossa::view::running::{Cell, Course, Lifetime, Version};
use web_sys::Element;
use yew::prelude::*;

use super::Answered;
use crate::Shared;

#[derive(PartialEq, Properties)]
pub struct TimelinesProps {
    pub run: Shared<Answered>,
    pub version: Version,
    pub step: u64,
    pub on_go: Callback<(Version, u64)>,
}

#[component]
pub fn Timelines(props: &TimelinesProps) -> Html {
    let view = &props.run.view;
    let node = use_node_ref();
    let cells = &view.course(props.version).cells;
    let reached = cells
        .iter()
        .rfind(|cell| cell.step <= props.step)
        .map(|cell| cell.column);
    use_effect_with((node.clone(), reached, props.version), |(node, ..)| {
        node.cast::<Element>()
            .into_iter()
            .for_each(|scroller| keep_in_view(&scroller))
    });
    let band = |version, name: &'static str, course| {
        Band {
            props,
            version,
            name,
            course,
            reached,
        }
        .view()
    };
    html! {
        <div class="timelines" ref={node}>
            <div class="timeline-grid" style={format!("--columns:{}", view.columns.max(1))}>
                if let Some(before) = &view.before {
                    {band(Version::Before, "Before", before)}
                    {band(Version::After, "After", &view.after)}
                } else {
                    {band(Version::After, "Run", &view.after)}
                }
            </div>
            if view.is_abridged { <p class="abridged">{"The timelines show only the first events and some objects. Stepping shows the rest."}</p> }
        </div>
    }
}

/// Scrolls sideways only, for `scrollIntoView` would also move the page of a phone.
fn keep_in_view(scroller: &Element) {
    let Ok(Some(current)) = scroller.query_selector(".latest") else {
        return;
    };
    let (outer, inner) = (
        scroller.get_bounding_client_rect(),
        current.get_bounding_client_rect(),
    );
    if inner.left() < outer.left() + outer.width() / 4.0 || inner.right() > outer.right() {
        let offset = inner.left() - outer.left() - outer.width() / 2.0;
        scroller.set_scroll_left(scroller.scroll_left() + offset as i32);
    }
}

struct Band<'a> {
    props: &'a TimelinesProps,
    version: Version,
    name: &'static str,
    course: &'a Course,
    /// The last column that the stepped version has reached.
    reached: Option<usize>,
}

/// The grid's first column holds names, and a band's first row its calls.
fn area(lifetime: Option<usize>, from: usize, to: usize) -> String {
    let row = lifetime.map_or(1, |index| index + 2);
    format!("grid-area:{row}/{}/auto/{}", from + 2, to + 3)
}

impl Band<'_> {
    fn is_stepped(&self) -> bool {
        self.version == self.props.version
    }

    fn view(&self) -> Html {
        let (course, version) = (self.course, self.version);
        // Changing sides keeps the place on the timelines.
        let level = course
            .cells
            .iter()
            .rfind(|cell| Some(cell.column) <= self.reached);
        let step = if self.is_stepped() {
            self.props.step
        } else {
            level.map_or(0, |cell| cell.step)
        };
        let calls = course
            .cells
            .iter()
            .filter(|cell| cell.kind == Some(EventKind::Call));
        html! {
            <div class={classes!("band", self.is_stepped().then_some("stepped"))} role="group" aria-label={format!("{} timeline", self.name)}
                style={format!("--rows:{}", course.lifetimes.len() + 1)}>
                <div class="band-name">
                    <button aria-pressed={self.is_stepped().to_string()} title="Step through this version"
                        onclick={self.props.on_go.reform(move |_| (version, step))}>{self.name}</button>
                </div>
                for cell in calls { <div class="call-line" style={format!("grid-column:{}", cell.column + 2)}/> }
                for (index, lifetime) in course.lifetimes.iter().enumerate() { {self.bar(index, lifetime)} }
                for cell in &course.cells { {self.event(cell)} }
            </div>
        }
    }

    fn bar(&self, index: usize, lifetime: &Lifetime) -> Html {
        let end = lifetime.to.unwrap_or(self.props.run.view.columns);
        let shift = lifetime.moved_from.map(|old| match old > end {
            true => ("earlier", area(Some(index), end + 1, old)),
            false => ("later", area(Some(index), old, end - 1)),
        });
        html! {
            <>
                <code class="life-name" style={format!("grid-row:{}", index + 2)} title={lifetime.name.clone()}>{&lifetime.name}</code>
                <div class="life" style={area(Some(index), lifetime.from, end)}/>
                if let Some((word, style)) = shift { <div class={classes!("shift", word)} {style}><span>{word}</span></div> }
            </>
        }
    }

    fn event(&self, cell: &Cell) -> Html {
        let kind = match cell.kind {
            Some(EventKind::Alloc) => "birth",
            Some(EventKind::Deinit | EventKind::Free) => "death",
            Some(EventKind::WeakLoad) => "weak-alive",
            Some(EventKind::WeakNil) => "weak-nil",
            Some(_) => "call",
            None => "ending",
        };
        let class = classes!(
            "event",
            kind,
            cell.differs.then_some("differs"),
            cell.in_deinit.then_some("in-deinit"),
            (self.is_stepped() && Some(cell.column) == self.reached).then_some("latest"),
        );
        let title = match (cell.kind, cell.lifetime) {
            (None, _) => self.course.message.replace('`', ""),
            (_, Some(index)) => format!("{}: {}", self.course.lifetimes[index].name, cell.label),
            _ if cell.in_deinit => format!("{}, called in a deinit", cell.label),
            _ => cell.label.clone(),
        };
        let place = (self.version, cell.step);
        html! {
            <button {class} style={area(cell.lifetime, cell.column, cell.column)} aria-label={title.clone()} {title}
                onclick={self.props.on_go.reform(move |_| place)}>{&cell.label}</button>
        }
    }
}
