//! Before and After as bands of one grid: a row of calls, then a bar for each object's life.

use ossa::interpreter::EventKind;
use ossa::view::running::{Cell, Course, Lifetime, Version};
use yew::prelude::*;

use super::Answered;
use super::following::use_following;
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
    let cells = &view.course(props.version).cells;
    let reached = cells
        .iter()
        .rfind(|cell| cell.step <= props.step)
        .map(|cell| cell.column);
    let node = use_following(".latest", (props.run.clone(), reached, props.version));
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

struct Band<'a> {
    props: &'a TimelinesProps,
    version: Version,
    name: &'static str,
    course: &'a Course,
    /// The last column that the stepped version has reached.
    reached: Option<usize>,
}

/// The grid's first column holds names, and a band's first row its calls.
fn area(lifetime: Option<&Lifetime>, from: usize, to: usize) -> String {
    let row = lifetime.map_or(1, |lifetime| lifetime.row + 2);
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
                style={format!("--rows:{}", course.lifetimes.iter().map(|lifetime| lifetime.row + 2).max().unwrap_or(1))}>
                <div class="band-name">
                    <button aria-pressed={self.is_stepped().to_string()} title="Step through this version"
                        onclick={self.props.on_go.reform(move |_| (version, step))}>{self.name}</button>
                </div>
                for cell in calls { <div class="call-line" style={format!("grid-column:{}", cell.column + 2)}/> }
                for lifetime in &course.lifetimes { {self.bar(lifetime)} }
                for cell in &course.cells { {self.event(cell)} }
            </div>
        }
    }

    fn bar(&self, lifetime: &Lifetime) -> Html {
        let end = lifetime.to.unwrap_or(self.props.run.view.columns);
        let shift = lifetime.moved_from.map(|old| match old > end {
            true => ("earlier", area(Some(lifetime), end + 1, old)),
            false => ("later", area(Some(lifetime), old, end - 1)),
        });
        html! {
            <>
                if !self.props.run.view.shares_rows {
                    <code class="life-name" style={format!("grid-row:{}", lifetime.row + 2)} title={lifetime.name.clone()}>{&lifetime.name}</code>
                }
                <div class="life" title={lifetime.name.clone()} style={area(Some(lifetime), lifetime.from, end)}/>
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
        let lifetime = cell.lifetime.map(|index| &self.course.lifetimes[index]);
        let title = match (cell.kind, lifetime) {
            (None, _) => self.course.message.replace('`', ""),
            (_, Some(lifetime)) => format!("{}: {}", lifetime.name, cell.label),
            _ if cell.in_deinit => format!("{}, called in a deinit", cell.label),
            _ => cell.label.clone(),
        };
        let place = (self.version, cell.step);
        html! {
            <button {class} style={area(lifetime, cell.column, cell.column)} aria-label={title.clone()} {title}
                onclick={self.props.on_go.reform(move |_| place)}>
                {&cell.label}
                if let Some(lifetime) = lifetime.filter(|_| self.props.run.view.shares_rows) { <code>{&lifetime.name}</code> }
            </button>
        }
    }
}
