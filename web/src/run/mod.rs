//! The Run view: the function in view runs step by step, and two versions of it are compared.

mod check;
mod choices;
mod following;
mod graph;
mod memory;
mod original;
pub mod requests;
mod survey;
mod timelines;
mod transport;

use ossa::permalink::Run;
use ossa::view::running::{
    Against, Moment, MomentQuery, MomentView, Pairing, RunQuery, RunView, Spot, Version,
};
use ossa::view::{Query, SourceView, TextRange};
use yew::prelude::*;

pub use check::Badge;

use crate::Shared;
use crate::replay::Frame;
use crate::shell::{Lab, OwnWorker, use_lab, use_own_worker};
use crate::state::{Action, LaneAction};
use crate::widgets::sentence;
use crate::worker::{Client, Packed, use_request};
use requests::{GetMoment, GetRun};

/// Changes the run's part of a lane.
#[derive(Clone, PartialEq)]
struct Steering {
    run: Run,
    on_change: Callback<Run>,
}

impl Steering {
    fn of(lab: &Lab, lane: usize) -> Steering {
        let pipeline = lab.state.lanes.get(lane).map(|lane| &lane.pipeline);
        Steering {
            run: pipeline
                .map(|pipeline| pipeline.run.clone())
                .unwrap_or_default(),
            on_change: lab.on(move |run| Action::InLane(lane, LaneAction::SetRun(run))),
        }
    }

    fn on<T>(&self, change: impl Fn(&mut Run, T) + 'static) -> Callback<T> {
        let run = self.run.clone();
        self.on_change.reform(move |input| {
            let mut run = run.clone();
            change(&mut run, input);
            run
        })
    }
}

/// Two versions, and the reading of the text that they come from.
type Subject = (Shared<SourceView>, Pairing);

/// `None` while the text is unread or unreadable. `stage` is a pass to take in place of the lane's own choice.
fn subject(lab: &Lab, lane: usize, stage: Option<usize>) -> Option<Subject> {
    let state = &lab.state;
    let source = state
        .source
        .clone()
        .filter(|source| state.source_is_current && source.readable)?;
    let (query, lane) = (state.query(lane)?, state.lanes.get(lane)?);
    let run = &lane.pipeline.run;
    let against = stage.map_or(run.against, |_| Against::Pass);
    let shown = lane.function().filter(|_| !lane.waiting).map(str::to_owned);
    let pairing = Pairing {
        query: Query {
            function: Some(query.function.or(shown)?),
            stage: stage.unwrap_or(query.stage),
            ..query
        },
        against,
        original: run.original.clone().filter(|_| against == Against::Text),
    };
    Some((source, pairing))
}

#[derive(PartialEq, Properties)]
pub struct ViewSwitchProps {
    pub lane: usize,
}

#[component]
pub fn ViewSwitch(&ViewSwitchProps { lane }: &ViewSwitchProps) -> Html {
    let steering = Steering::of(&use_lab(), lane);
    let choice = |label: &'static str, title: &'static str, is_open: bool| {
        let onclick = steering.on(move |run, _| run.is_open = is_open);
        html!(<button aria-pressed={(steering.run.is_open == is_open).to_string()} {title} {onclick}>{label}</button>)
    };
    html! {
        <div class="view-switch" role="group" aria-label="View">
            {choice("Pass", "Watch the pass work", false)}
            {choice("Run", "Run the function, and watch its objects", true)}
        </div>
    }
}

struct Answered {
    query: RunQuery,
    view: RunView,
}

/// One step of a run, with the graph to show it in.
struct Scene {
    run: Shared<Answered>,
    version: Version,
    moment: Moment,
    /// The place in the graph to light up.
    spot: Spot,
    title: String,
    frame: Shared<Frame>,
}

/// The last answer stays while a newer one is on its way.
type Latest<T> = UseStateHandle<Option<Result<Shared<T>, String>>>;

#[hook]
fn use_run(client: &Client, wanted: Option<(Shared<SourceView>, RunQuery)>) -> Latest<Answered> {
    let latest: Latest<Answered> = use_state(|| None);
    let (setter, query) = (latest.setter(), wanted.clone().map(|(_, query)| query));
    use_request(
        client,
        wanted,
        |wanted| wanted.clone().map(|(_, query)| GetRun(Packed(query))),
        move |answer| {
            let view = answer.and_then(|Packed(view)| view);
            setter.set(query.map(|query| view.map(|view| Shared::new(Answered { query, view }))))
        },
    );
    latest
}

/// `visit` is a place to show in place of the step's own.
#[hook]
fn use_scene(
    client: &Client,
    run: Option<Shared<Answered>>,
    version: Version,
    step: u64,
    visit: Option<Spot>,
) -> Latest<Scene> {
    let latest: Latest<Scene> = use_state(|| None);
    let reusable = (*latest).clone().and_then(Result::ok);
    let reusable =
        reusable.filter(|scene| Some(&scene.run) == run.as_ref() && scene.version == version);
    let drawn = reusable.as_ref().map(|scene| scene.spot.function);
    let setter = latest.setter();
    use_request(
        client,
        (run.clone(), version, step, visit),
        move |(run, ..)| {
            Some(GetMoment(Packed(MomentQuery {
                run: run.as_ref()?.query.clone(),
                version,
                step,
                function: visit.map(|spot| spot.function),
                drawn,
            })))
        },
        move |answer| {
            let scene = |view: MomentView| {
                let fresh = view.graph.map(|graph| Shared::new(Frame::new(graph, None)));
                Some(Shared::new(Scene {
                    run: run?,
                    version,
                    spot: visit.unwrap_or(view.moment.at),
                    moment: view.moment,
                    title: view.title,
                    frame: fresh.or(reusable.map(|scene| scene.frame.clone()))?,
                }))
            };
            setter.set(answer.and_then(|Packed(view)| view).map(scene).transpose())
        },
    );
    latest
}

#[derive(PartialEq, Properties)]
pub struct RunPanelProps {
    pub lane: usize,
    /// The worker that checks behaviour, so that a long check never holds up a step.
    pub checker: OwnWorker,
}

#[component]
pub fn RunPanel(props: &RunPanelProps) -> Html {
    let (lab, lane) = (use_lab(), props.lane);
    let worker = use_own_worker(&lab, true);
    let client = &worker.client;
    let steering = Steering::of(&lab, lane);
    let subject = subject(&lab, lane, None).filter(|(source, _)| worker.has(source));
    let picks = steering.run.picks.clone();
    let wanted = subject
        .clone()
        .map(|(source, pairing)| (source, RunQuery { pairing, picks }));
    let run = use_run(client, wanted.clone());
    let answered = (*run).clone().and_then(Result::ok);
    let has_before = answered
        .as_ref()
        .is_some_and(|run| run.view.before.is_some());
    let version = if has_before {
        steering.run.version
    } else {
        Version::After
    };
    let step = steering.run.step;
    // A visit to a caller ends with the next step.
    let visited = use_state(|| None::<(Option<Shared<Answered>>, Version, u64, Spot)>);
    let visit = (*visited)
        .clone()
        .filter(|visit| (&visit.0, visit.1, visit.2) == (&answered, version, step));
    let current = answered
        .clone()
        .filter(|run| wanted.as_ref().is_none_or(|(_, query)| *query == run.query));
    let scene = use_scene(
        client,
        current.clone(),
        version,
        step,
        visit.map(|visit| visit.3),
    );
    let on_visit =
        Callback::from(move |spot| visited.set(Some((answered.clone(), version, step, spot))));

    let shown = (*run)
        .clone()
        .zip((*scene).clone())
        .map(|(run, scene)| run.and(scene));
    let shown = shown.or((*run).clone().and_then(Result::err).map(Err));
    let line = shown.iter().flatten().find_map(|scene| source_line(scene));
    use_effect_with(line, {
        let light = lab.on(move |line| Action::InLane(lane, LaneAction::LightLine(line)));
        move |&line| light.emit(line)
    });
    let shown_scene = shown.clone().and_then(Result::ok);
    let side = following::use_following(
        ".touched, .memory:not(:has(.touched)) .frame:last-child",
        shown_scene,
    );
    let has_passes = lab
        .state
        .query(lane)
        .is_some_and(|query| !query.settings.passes.is_empty());
    let compared = subject
        .clone()
        .filter(|(_, pairing)| has_passes || pairing.original.is_some());
    let comparison = html! {
        <div class="comparison">
            if let Some(subject) = compared.filter(|(source, _)| source.functions.len() > 1) {
                <survey::Survey {subject} checker={props.checker.clone()} steering={steering.clone()}/>
            }
            <original::Comparison steering={steering.clone()} {has_passes}/>
        </div>
    };
    let scene = match shown {
        Some(Ok(scene)) => scene,
        Some(Err(why)) => {
            return html!(<div class="empty"><h2>{"Nothing to run"}</h2><p role="alert">{sentence(&why)}</p>{comparison}</div>);
        }
        None => return html!(<div class="empty" aria-busy="true"><h2>{"Running…"}</h2></div>),
    };
    let total = scene.run.view.course(version).steps;
    let is_settled = current.as_ref() == Some(&scene.run)
        && (wanted.is_some() || lab.state.is_stale())
        && (scene.version, scene.moment.step) == (version, step.min(total));
    html! {
        <div class="stage run" aria-busy={(!is_settled).to_string()}>
            <div class="run-main">
                <graph::RunGraph scene={&scene} document={lab.state.document} mark_barriers={lab.state.mark_barriers}/>
                <div class="run-side" ref={side} tabindex="0" role="group" aria-label="The machine">
                    {choices::view(&scene.run.view, &steering)}
                    {memory::view(&scene, &on_visit)}
                </div>
            </div>
            <div class="run-compare">
                <div class="run-verdict">
                    <check::Verdict steering={steering.clone()} {subject} checker={props.checker.clone()}/>
                    {comparison}
                </div>
                <timelines::Timelines run={&scene.run} version={scene.version} step={scene.moment.step}
                    on_go={steering.on(|run, (version, step)| (run.version, run.step) = (version, step))}/>
            </div>
            <transport::RunControls {scene} step={step.min(total)} {on_visit} on_step={steering.on(|run, step| run.step = step)}/>
        </div>
    }
}

/// Where the lit instruction stands in the editor, unless it comes from the other text.
fn source_line(scene: &Scene) -> Option<TextRange> {
    let is_elsewhere =
        scene.version == Version::Before && scene.run.query.pairing.against == Against::Text;
    let listing = &scene.frame.listing;
    let slot = listing.slot(listing.place(scene.spot.row)?)?;
    scene
        .frame
        .recording
        .line(slot)
        .source
        .filter(|_| !is_elsewhere)
}
