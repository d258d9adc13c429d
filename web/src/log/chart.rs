//! Counts along one function's timeline. Each gets a strip of its own, so that none hides another.

use std::fmt::Write;

use ossa::import::log::Counts;
use ossa::import::timeline::Timelines;
use web_sys::Element;
use yew::prelude::*;

use super::browsing::LogAction;
use crate::Shared;

pub struct Series {
    pub name: &'static str,
    pub count: fn(&Counts) -> u32,
}

pub const SERIES: [Series; 5] = [
    Series {
        name: "instructions",
        count: |counts| counts.instructions,
    },
    Series {
        name: "copies",
        count: |counts| counts.copies,
    },
    Series {
        name: "destroys",
        count: |counts| counts.destroys,
    },
    Series {
        name: "heap allocations",
        count: |counts| counts.heap_allocations,
    },
    Series {
        name: "stack allocations",
        count: |counts| counts.stack_allocations,
    },
];

#[derive(PartialEq, Properties)]
pub struct ChartProps {
    pub log: Shared<Timelines>,
    pub function: usize,
    pub position: usize,
    pub on: Callback<LogAction>,
}

#[component]
pub fn Chart(
    ChartProps {
        log,
        function,
        position,
        on,
    }: &ChartProps,
) -> Html {
    let timeline = &log.functions[*function];
    let versions = Shared::new(timeline.versions().collect::<Vec<_>>());
    let current = versions.partition_point(|version| version <= position) - 1;
    let strip = |series: &Series| {
        let counts: Vec<_> = versions
            .iter()
            .map(|&version| (series.count)(&timeline.snapshots[version].counts))
            .collect();
        let most = counts.iter().copied().max().unwrap_or(0);
        let height = most.max(1);
        let mut line = format!("M0 {}", height - counts[0]);
        (1..)
            .zip(&counts)
            .for_each(|(end, count): (usize, _)| _ = write!(line, "V{}H{end}", height - count));
        let versions = versions.clone();
        let onclick = on.reform(move |event: MouseEvent| {
            let rect = event
                .target_unchecked_into::<Element>()
                .get_bounding_client_rect();
            let index =
                (f64::from(event.client_x()) - rect.left()) / rect.width() * versions.len() as f64;
            LogAction::GoTo(versions[(index as usize).min(versions.len() - 1)])
        });
        let course = format!(
            "{}: {} at first, at most {most}, {} at last",
            series.name,
            counts[0],
            counts[counts.len() - 1]
        );
        html! {
            <div class="log-series">
                <dt>{series.name}</dt>
                <dd title={course.clone()}>
                    <b>{counts[current]}</b>
                    <svg role="img" aria-label={course} viewBox={format!("0 0 {} {height}", counts.len())} preserveAspectRatio="none" {onclick}>
                        <path class="area" d={format!("{line}V{height}H0z")}/>
                        <path class="line" d={line}/>
                        <path class="cursor" d={format!("M{current}.5 0V{height}")}/>
                    </svg>
                </dd>
            </div>
        }
    };
    html!(<figure class="log-chart" aria-label="Counts along the timeline"><dl>{for SERIES.iter().map(strip)}</dl></figure>)
}
