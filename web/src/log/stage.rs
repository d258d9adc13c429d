//! The two snapshots in view, and the ways to take them elsewhere.

use ossa::import::log::{Moment, Pass};
use ossa::permalink::Permalink;
use ossa::settings::Settings;
use ossa::view::{Place, RowEdit};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::browsing::{Browsing, LogAction};
use super::held::Source;
use super::requests::{FILE_IS_GONE, GetSil};
use crate::Shared;
use crate::browser::read_text;
use crate::export::{ExportDialog, card, save_text};
use crate::player::{StagePanel, Wording};
use crate::replay::Frame;
use crate::shell::{Lab, use_lab};
use crate::state::{Inspection, Notice};
use crate::widgets::{counted, icon_button, icons, sentence};
use crate::worker::{Client, Packed};

/// How much of a crash report at the end of a log goes to the editor.
const MAX_CRASH_BYTES: f64 = 64e6;

#[derive(PartialEq, Properties)]
pub struct StageProps {
    pub browsing: UseReducerHandle<Browsing>,
    pub source: Shared<Source>,
    pub client: Client,
    pub on: Callback<LogAction>,
}

#[component]
pub fn Stage(
    StageProps {
        browsing,
        source,
        client,
        on,
    }: &StageProps,
) -> Html {
    let lab = use_lab();
    let exports = use_state(|| false);
    let pending = use_mut_ref(|| None);
    let with_sil = |position: usize, then: fn(&Lab, &Browsing, String)| {
        let (lab, browsing, source, client, pending) = (
            lab.clone(),
            browsing.clone(),
            source.clone(),
            client.clone(),
            pending.clone(),
        );
        Callback::from(move |_| {
            let request = GetSil {
                log: source.blob.clone(),
                excerpt: browsing.excerpt(position),
            };
            let (lab, browsing) = (lab.clone(), browsing.clone());
            pending.replace(Some(client.ask(request, move |answer| {
                match answer.and_then(|Packed(sil)| sil) {
                    Ok(sil) => then(&lab, &browsing, sil),
                    Err(reason) => lab.notify(Notice::Trouble(reason)),
                }
            })));
        })
    };
    let in_background = |task: fn(Lab, Browsing, Shared<Source>)| {
        let (lab, browsing, source) = (lab.clone(), browsing.clone(), source.clone());
        Callback::from(move |_| task(lab.clone(), (*browsing).clone(), source.clone()))
    };
    let show_exports = |shown: bool| {
        let exports = exports.setter();
        Callback::from(move |()| exports.set(shown))
    };
    let [before, after] = browsing.sides();
    let frame = browsing.player.as_ref().map(|player| player.frame.clone());
    let inspection = use_memo(
        (browsing.inspection.clone(), frame.clone()),
        |(inspection, frame)| midway(inspection, frame.as_deref()),
    );
    let is_lost = browsing
        .described
        .as_ref()
        .is_some_and(|value| value.shown().is_none());
    let lost = browsing.selection.as_ref().filter(|_| is_lost);
    let is_ours = |pass: &&Pass| {
        lab.state
            .catalog
            .iter()
            .any(|catalog| catalog.passes.iter().any(|ours| ours.flag == pass.tag))
    };
    let event = browsing.event(after);
    let explicable = event
        .pass
        .as_ref()
        .filter(is_ours)
        .filter(|_| event.moment == Moment::After && before + 1 == after);
    html! {
        <div class="lane" aria-busy={browsing.is_waiting().to_string()}>
            <div class="log-bar">
                {icon_button("Previous snapshot", icons::PREVIOUS, on.reform(|_| LogAction::Previous))}
                {icon_button("Next snapshot", icons::NEXT, on.reform(|_| LogAction::Next))}
                <h2><code>{browsing.label(after)}</code></h2>
                if let Some(pinned) = browsing.pinned {
                    <span class="chip shown">{"from "}<code>{browsing.label(pinned)}</code>{icon_button("Stop comparing", icons::CLOSE, on.reform(move |_| LogAction::TogglePin(pinned)))}</span>
                }
                if let Some((position, name)) = lost {
                    <span class="chip">
                        <span>{sentence(&format!("`{name}` of `{}` is not here", browsing.label(*position)))}</span>
                        {icon_button("Clear the selection", icons::CLOSE, on.reform(|_| LogAction::Select(None)))}
                    </span>
                }
                <div class="log-tools">
                    if let Some(pass) = explicable {
                        <button title={format!("Run OSSA Lab's {} on Before, and see its reasons", pass.tag)} onclick={with_sil(before, explain)}>{"Explain this pass"}</button>
                    }
                    <button onclick={with_sil(after, |lab, _, sil| lab.open_text(sil))}>{"Send to the editor"}</button>
                    <button disabled={frame.is_none()} onclick={show_exports(true).reform(drop)}>{"Export"}</button>
                    <button class="outlined" title="Make a link to these two snapshots" onclick={in_background(share)}>{"Share"}</button>
                </div>
            </div>
            if browsing.log.crash.is_some() || browsing.log.cut_off_bodies > 0 {
                <div class="log-note">
                    if browsing.log.cut_off_bodies > 0 { <p>{format!("Set aside {} cut off before the closing brace.", counted(browsing.log.cut_off_bodies, "function"))}</p> }
                    if browsing.log.crash.is_some() {
                        <p>{"The compiler crashed while it wrote this log."}</p>
                        <button class="outlined" onclick={in_background(open_crash)}>{"Open the crash report"}</button>
                    }
                </div>
            }
            if let (Some(player), Some((function, sides))) = (browsing.player.clone(), browsing.shown) {
                <StagePanel wording={Shared::new(wording(&Browsing { function, ..(**browsing).clone() }, sides, &player.frame))} resting_focus={first_change(&player.frame)}
                    {player} on_play={on.reform(LogAction::Play)} pass={Some(AttrValue::from(browsing.label(after)))} inspection={&*inspection}
                    on_select={on.reform(LogAction::Select)} mark_barriers={lab.state.mark_barriers} spot={&browsing.spot}
                    walk={browsing.walk.clone()} on_walk={on.reform(LogAction::Walk)}/>
            } else {
                <div class="empty">if let Some(failure) = &browsing.failure { <p role="alert">{sentence(failure)}</p> }</div>
            }
            if let Some(frame) = frame.filter(|_| *exports) {
                <ExportDialog {frame} captions={[before, after].map(|side| browsing.label(side))} inspection={&*inspection} on_close={show_exports(false)}>
                    {card("SIL of the snapshot", "The one in After, with declarations of what it calls.", with_sil(after, |_, browsing, sil| save_text(&browsing.timeline().title, "sil", &sil)))}
                </ExportDialog>
            }
        </div>
    }
}

/// Until the last step renumbers it, After speaks of the earlier snapshot's values.
fn midway(inspection: &Shared<Inspection>, frame: Option<&Frame>) -> Shared<Inspection> {
    if frame.is_none_or(|frame| frame.steps_done() == frame.steps().len()) {
        return inspection.clone();
    }
    let mut after = inspection.before.clone().or(inspection.after.clone());
    after.iter_mut().for_each(|view| view.ribbons.clear());
    Shared::new(Inspection {
        of: None,
        before: inspection.before.clone(),
        after,
    })
}

fn changes(frame: &Frame) -> impl Iterator<Item = &RowEdit> {
    frame
        .steps()
        .iter()
        .rev()
        .skip(1)
        .rev()
        .flat_map(|step| &step.edits)
}

fn first_change(frame: &Frame) -> Option<Place> {
    changes(frame)
        .next()
        .filter(|_| frame.step.is_none())
        .map(|&edit| crate::replay::destination(edit))
}

/// A log may leave passes out, so this says what differs and blames no pass for it.
fn wording(browsing: &Browsing, [before, after]: [usize; 2], frame: &Frame) -> Wording {
    let mut counts = [(0, "removed"), (0, "added"), (0, "moved"), (0, "rewritten")];
    for edit in changes(frame) {
        counts[match edit {
            RowEdit::Remove { .. } => 0,
            RowEdit::Insert { .. } => 1,
            RowEdit::Move { .. } => 2,
            RowEdit::Retext { .. } => 3,
        }]
        .0 += 1;
    }
    let parts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, verb)| format!("{} {verb}", counted(*count, "line")))
        .collect();
    let [earlier, later] = [before, after].map(|side| browsing.label(side));
    let summary = match frame.steps() {
        _ if before == after && browsing.pinned.is_some() => {
            "Pick another snapshot to compare with this one.".into()
        }
        _ if before == after => "This is the first snapshot of this function in the log.".into(),
        [only] => only.sentence.clone(),
        _ => format!("{}. Press Play to watch each change.", parts.join(", ")),
    };
    Wording {
        verdicts: [
            format!("Invalid at `{earlier}`"),
            format!("Valid at `{earlier}`, invalid at `{later}`"),
        ],
        captions: [earlier, later],
        summary,
    }
}

/// Opens Before in the editor, under our version of the pass that made After.
fn explain(lab: &Lab, browsing: &Browsing, text: String) {
    let passes = browsing
        .event(browsing.position)
        .pass
        .iter()
        .map(|pass| pass.tag.clone())
        .collect();
    let settings = Settings {
        passes,
        opt_mode: browsing.log.opt_mode(),
        ..Settings::default()
    };
    lab.open(Permalink {
        text,
        pipeline: settings.into(),
        ..Permalink::default()
    });
}

/// The link holds a log of just the two snapshots.
fn share(lab: Lab, browsing: Browsing, source: Shared<Source>) {
    spawn_local(async move {
        let mut text = String::new();
        for side in browsing.sides() {
            let range = browsing.excerpt(side).range;
            let Some(body) = read_text(&source.blob, range.start as f64, range.end as f64).await
            else {
                return lab.notify(Notice::Trouble(FILE_IS_GONE.into()));
            };
            text += &format!("{}\n{body}\n", browsing.event(side).header());
        }
        let (whole_instructions, mark_barriers) =
            (lab.state.whole_instructions, lab.state.mark_barriers);
        lab.share_part(
            Permalink {
                text,
                whole_instructions,
                mark_barriers,
                ..Permalink::default()
            },
            "these two snapshots",
        );
    });
}

fn open_crash(lab: Lab, browsing: Browsing, source: Shared<Source>) {
    spawn_local(async move {
        let start = browsing.log.crash.unwrap_or_default() as f64;
        match read_text(&source.blob, start, start + MAX_CRASH_BYTES).await {
            Some(report) => lab.open_text(report),
            None => lab.notify(Notice::Trouble(FILE_IS_GONE.into())),
        }
    });
}
