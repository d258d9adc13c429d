//! The passes in order, and the options they run under.

use ossa::settings::{OptMode, Rules, Settings};
use ossa::view::{Catalog, Preset};
use yew::prelude::*;

use crate::Shared;
use crate::state::LaneAction;
use crate::widgets::{Dialog, Select, icon, icon_button, icons, sentence};

const OPT_MODES: [(OptMode, &str); 2] = [(OptMode::None, "-Onone"), (OptMode::Speed, "-O")];

#[derive(PartialEq, Properties)]
pub struct PipelineProps {
    pub settings: Settings,
    pub stage: usize,
    pub changed_by: Vec<bool>,
    pub catalog: Option<Shared<Catalog>>,
    pub on_action: Callback<LaneAction>,
    /// Goes into the chip of the pass at the same index.
    #[prop_or_default]
    pub badges: Vec<Html>,
    /// Goes before the options.
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub fn PipelineBar(props: &PipelineProps) -> Html {
    let PipelineProps {
        settings,
        catalog,
        on_action,
        ..
    } = props;
    let is_choosing = use_state(|| false);
    let dragged = use_mut_ref(|| None);
    let set_choosing = Callback::from({
        let is_choosing = is_choosing.setter();
        move |value| is_choosing.set(value)
    });
    let list = use_node_ref();
    // The marks of passes that change something come later, and wrap the chips anew.
    use_effect_with(
        (
            list.clone(),
            props.stage,
            settings.passes.len(),
            props.changed_by.clone(),
        ),
        |(list, ..)| scroll_to_shown(list).unwrap_or_default(),
    );
    let chips = (0..settings.passes.len()).map(|index| {
        let (grab, drop) = (dragged.clone(), dragged.clone());
        let on_drop = on_action.filter_reform(move |_| drop.take().map(|from| LaneAction::MovePass { from, to: index }));
        html! {
            <li draggable="true" ondragstart={move |_| _ = grab.replace(Some(index))} ondrop={move |event: DragEvent| _ = on_drop.emit(event)}>
                {chip(props, index)}
            </li>
        }
    });
    html! {
        <div class="pipeline" role="group" aria-label="Pipeline">
            <ol class="passes" ref={list}>
                <>{for chips}</>
                <li><button class="add-pass" onclick={set_choosing.reform(|_| true)}>{icon(icons::PLUS)}{"Add pass"}</button></li>
            </ol>
            <div class="pipeline-options">
                {props.children.clone()}
                <Select label="Optimization mode" options={OPT_MODES.map(|(_, name)| name.to_owned()).to_vec()}
                    selected={OPT_MODES.iter().position(|&(mode, _)| mode == settings.opt_mode)}
                    on_select={on_action.reform(|index: usize| LaneAction::SetOptMode(OPT_MODES[index].0))}/>
                if let Some(catalog) = catalog { {rules_selector(props, catalog)} }
            </div>
            if let Some(info) = catalog.iter().flat_map(|catalog| &catalog.rules).find(|info| info.rules == settings.rules) {
                <p class={classes!("rules-note", (info.rules == Rules::Current).then_some("current"))} title={info.summary.replace('`', "")}>{sentence(&info.summary)}</p>
            }
            if let Some(catalog) = catalog.as_ref().filter(|_| *is_choosing) {
                <Dialog title="Add a pass" on_close={set_choosing.reform(|()| false)}>{choices(props, catalog, &set_choosing)}</Dialog>
            }
        </div>
    }
}

/// A preset has more passes than the bar can show.
fn scroll_to_shown(list: &NodeRef) -> Option<()> {
    let list = list.cast::<web_sys::Element>()?;
    let shown = list.query_selector(".shown").ok()??;
    let below = shown.get_bounding_client_rect().top() - list.get_bounding_client_rect().top();
    let spare = f64::from(list.client_height() - shown.client_height());
    if !(0.0..=spare).contains(&below) {
        list.scroll_by_with_x_and_y(0.0, below - spare / 2.0);
    }
    Some(())
}

fn chip(props: &PipelineProps, index: usize) -> Html {
    let flag = &props.settings.passes[index];
    let on = |action: fn(usize) -> LaneAction| props.on_action.reform(move |_| action(index));
    let known = props
        .catalog
        .as_ref()
        .map(|catalog| catalog.passes.iter().find(|pass| pass.flag == *flag));
    let changes = props.changed_by.get(index) == Some(&true);
    let summary = known.flatten().map(|pass| pass.summary.replace('`', ""));
    let is_shown = index == props.stage;
    html! {
        <div class={classes!("chip", is_shown.then_some("shown"), changes.then_some("changes"), (known == Some(None)).then_some("missing"))}>
            <button class="chip-name" aria-current={is_shown.to_string()} title={summary} onclick={on(LaneAction::ShowPass)}>
                {flag}
                if changes { <span class="visually-hidden">{" (changes this function)"}</span> }
            </button>
            {props.badges.get(index).cloned()}
            if is_shown {
                if index > 0 {
                    {icon_button(format!("Move {flag} earlier"), icons::PREVIOUS, on(|from| LaneAction::MovePass { from, to: from - 1 }))}
                }
                if index + 1 < props.settings.passes.len() {
                    {icon_button(format!("Move {flag} later"), icons::NEXT, on(|from| LaneAction::MovePass { from, to: from + 1 }))}
                }
                {icon_button(format!("Remove {flag}"), icons::CLOSE, on(LaneAction::RemovePass))}
            }
        </div>
    }
}

fn settings_of(preset: &Preset) -> Settings {
    Settings {
        passes: preset.passes.clone(),
        opt_mode: preset.opt_mode,
        rules: preset.rules,
    }
}

fn rules_selector(props: &PipelineProps, catalog: &Shared<Catalog>) -> Html {
    let name = |rules: Rules| {
        if rules == Rules::Current {
            "Current rules".to_owned()
        } else {
            <&str>::from(rules).to_owned()
        }
    };
    let on_select = props.on_action.reform({
        let (catalog, settings) = (catalog.clone(), props.settings.clone());
        move |index: usize| {
            // A preset goes back in time with the rules.
            let rules = catalog.rules[index].rules;
            let in_use = catalog
                .presets
                .iter()
                .find(|preset| settings_of(preset) == settings);
            let then = in_use.and_then(|now| {
                catalog
                    .presets
                    .iter()
                    .find(|preset| preset.name == now.name && preset.rules == rules)
            });
            then.map_or(LaneAction::SetRules(rules), |preset| {
                LaneAction::SetSettings(settings_of(preset))
            })
        }
    });
    html! {
        <Select label="Rules" class={classes!((props.settings.rules != Rules::Current).then_some("historic"))} {on_select}
            options={catalog.rules.iter().map(|info| name(info.rules)).collect::<Vec<_>>()}
            selected={catalog.rules.iter().position(|info| info.rules == props.settings.rules)}/>
    }
}

fn choices(props: &PipelineProps, catalog: &Catalog, set_choosing: &Callback<bool>) -> Html {
    let choice = |name: &str, description: Html, action: Box<dyn Fn() -> LaneAction>| {
        let (on_action, set_choosing) = (props.on_action.clone(), set_choosing.clone());
        let onclick = move |_| {
            set_choosing.emit(false);
            on_action.emit(action());
        };
        html!(<button class="card" {onclick}><strong><code>{name}</code></strong><span>{description}</span></button>)
    };
    let passes = catalog.passes.iter().map(|pass| {
        let flag = pass.flag.clone();
        choice(
            &pass.flag,
            sentence(&pass.summary),
            Box::new(move || LaneAction::AddPass(flag.clone())),
        )
    });
    let presets = catalog
        .presets
        .iter()
        .filter(|preset| preset.rules == props.settings.rules)
        .map(|preset| {
            let settings = settings_of(preset);
            choice(
                &preset.name,
                html!({ preset.passes.join(" → ") }),
                Box::new(move || LaneAction::SetSettings(settings.clone())),
            )
        });
    html! {
        <>
            <div class="cards">{for passes}</div>
            <h3>{"Or replace the pipeline with Swift's own order"}</h3>
            <div class="cards">{for presets}</div>
        </>
    }
}
