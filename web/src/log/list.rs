//! One function's snapshots, under the names of their stages.

use ossa::import::log::Counts;
use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::browsing::{Browsing, LogAction};
use super::chart::SERIES;
use crate::widgets::{counted, icon, toggle};

/// Rows drawn on each side of the one in view.
const REACH: usize = 150;
const PIN: &str = "M6 2.5h4M7 2.5v4L4.5 9.5h7L9 6.5v-4M8 9.5v4";

pub fn typed(event: InputEvent) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

#[derive(PartialEq, Properties)]
pub struct ListProps {
    pub browsing: UseReducerHandle<Browsing>,
    pub on: Callback<LogAction>,
}

#[component]
pub fn List(ListProps { browsing, on }: &ListProps) -> Html {
    let node = use_node_ref();
    let listed = browsing.listed();
    use_effect_with(
        (
            browsing.function,
            browsing.position,
            listed.len(),
            browsing.described.is_some(),
        ),
        {
            let node = node.clone();
            move |_| _ = node.cast().and_then(reveal_current)
        },
    );
    let middle = listed.partition_point(|&position| position < browsing.position);
    let window = middle.saturating_sub(REACH)..listed.len().min(middle + REACH);
    let more = |count: usize, word: &str, index: usize| {
        let position = listed[index];
        html!(<li key={word}><button class="log-more" onclick={on.reform(move |_| LogAction::GoTo(position))}>{format!("{count} {word}…")}</button></li>)
    };
    let mut items =
        Vec::from_iter((window.start > 0).then(|| more(window.start, "earlier", window.start - 1)));
    let mut stage = None;
    for &position in &listed[window.clone()] {
        let name = &browsing.event(position).stage;
        if stage.replace(name) != Some(name) {
            items.push(html!(<li key={format!("stage{position}")} class="log-stage" title={name.clone()}>{name}</li>));
        }
        items.push(row(browsing, position, on));
    }
    items.extend(
        (window.end < listed.len()).then(|| more(listed.len() - window.end, "later", window.end)),
    );
    let onkeydown = on.filter_reform(|event: KeyboardEvent| {
        let action = match event.key().as_str() {
            "ArrowDown" => LogAction::Next,
            "ArrowUp" => LogAction::Previous,
            _ => return None,
        };
        event.prevent_default();
        Some(action)
    });
    let timeline = browsing.timeline();
    let unchanged = timeline.snapshots.len() - timeline.versions().count();
    html! {
        <div class="log-passes" onkeydown={move |event| _ = onkeydown.emit(event)}>
            <div class="log-filters">
                <input type="search" aria-label="Search passes" placeholder="Search passes" value={browsing.query.clone()} oninput={on.reform(|event| LogAction::SetQuery(typed(event)))}/>
                <span title={format!("{} changed nothing", counted(unchanged, "snapshot"))}>
                    {toggle("Hide unchanged", browsing.hides_unchanged, on.reform(|_| LogAction::ToggleUnchanged))}
                </span>
            </div>
            if listed.is_empty() { <p>{"The log has no such pass for this function. Most logs leave out passes that change nothing."}</p> }
            <ol ref={node} aria-label="Snapshots">{items}</ol>
        </div>
    }
}

/// Scrolls only the list, and takes the focus along if it was on a row.
fn reveal_current(list: HtmlElement) -> Option<()> {
    let row: HtmlElement =
        wasm_bindgen::JsCast::unchecked_into(list.query_selector("[aria-current=true]").ok()??);
    if list.query_selector(".log-pass:focus").ok()?.is_some() {
        _ = row.focus();
    }
    let (frame, rect) = (
        list.get_bounding_client_rect(),
        row.get_bounding_client_rect(),
    );
    let margin = rect.height().min((frame.height() - rect.height()) / 2.0);
    let overshoot = (rect.top() - margin - frame.top()).min(0.0)
        + (rect.bottom() + margin - frame.bottom()).max(0.0);
    list.set_scroll_top(list.scroll_top() + overshoot as i32);
    Some(())
}

fn row(browsing: &Browsing, position: usize, on: &Callback<LogAction>) -> Html {
    let (timeline, event) = (browsing.timeline(), browsing.event(position));
    let (is_current, is_pinned) = (
        position == browsing.position,
        browsing.pinned == Some(position),
    );
    let counts = [position.saturating_sub(1), position].map(|each| timeline.snapshots[each].counts);
    let difference = |count: fn(&Counts) -> u32| {
        Some(i64::from(count(&counts[1])) - i64::from(count(&counts[0])))
            .filter(|&change| change != 0)
    };
    let changes = SERIES
        .iter()
        .filter_map(|series| Some(format!("{:+} {}", difference(series.count)?, series.name)));
    let title = [browsing.label(position)]
        .into_iter()
        .chain(changes)
        .collect::<Vec<_>>()
        .join("\n");
    let pin_label = format!("Compare from {}", browsing.label(position));
    html! {
        <li key={position} class={classes!("log-row", timeline.changes_at(position).then_some("changes"), is_pinned.then_some("pinned"))}>
            <button class="log-pass" aria-current={is_current.to_string()} {title} onclick={on.reform(move |_| LogAction::GoTo(position))}>
                <code>{event.title()}</code>
                if let Some(change) = difference(|counts| counts.instructions) { <span class="log-delta">{format!("{change:+}").replace('-', "−")}</span> }
                if let Some(pass) = &event.pass { <small>{format!("#{}", pass.number)}</small> }
            </button>
            <button class="icon-button log-pin" aria-label={pin_label.clone()} title={pin_label} aria-pressed={is_pinned.to_string()} tabindex={if is_current || is_pinned { "0" } else { "-1" }}
                onclick={on.reform(move |_| LogAction::TogglePin(position))}>{icon(PIN)}</button>
        </li>
    }
}
