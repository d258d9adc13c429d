use ossa::permalink::Pipeline;

use super::*;
use crate::examples::pipeline_from_flags;
use crate::replay::tests::join;

fn link(step: Option<usize>) -> Permalink {
    Permalink {
        text: "text".into(),
        function: Some("f".into()),
        pipeline: Pipeline {
            step,
            ..pipeline_from_flags("-a -b -c").unwrap()
        },
        selection: Some("%0".into()),
        ..Permalink::default()
    }
}

fn answer(state: &mut State) {
    state.apply(Action::InLane(
        0,
        LaneAction::ReceiveStage(Some(Box::new(join())), Box::default()),
    ));
}

fn opened(link: Permalink) -> State {
    let mut state = State::default();
    state.apply(Action::Open(Box::new(link), None));
    answer(&mut state);
    state
}

fn position(state: &State) -> (Option<usize>, bool) {
    let player = state.lanes[0].player.as_ref().unwrap();
    (player.frame.step, player.playing)
}

fn play(state: &mut State, action: PlayerAction) -> (Option<usize>, bool) {
    state.apply(Action::InLane(0, LaneAction::Play(action)));
    position(state)
}

#[test]
fn a_link_opens_at_its_step_and_is_given_back_whole() {
    let state = opened(link(Some(2)));
    assert_eq!(position(&state), (Some(2), false));
    assert_eq!(state.to_link(), link(Some(2)));
}

#[test]
fn playing_starts_over_from_the_result_and_stops_at_the_end() {
    use PlayerAction::*;
    let mut state = opened(link(None));
    assert_eq!(play(&mut state, PlayOrPause), (Some(1), true));
    assert_eq!(play(&mut state, PlayOrPause), (Some(1), false));
    assert_eq!(play(&mut state, Tick), (Some(1), false));
    assert_eq!(play(&mut state, PlayOrPause), (Some(2), true));
    assert_eq!(play(&mut state, Tick), (Some(3), false));
    assert_eq!(play(&mut state, Next), (Some(3), false));
    assert_eq!(play(&mut state, Previous), (Some(2), false));
    assert_eq!(state.to_link().pipeline.step, Some(2));
}

#[test]
fn an_edit_shows_the_new_result_but_a_display_option_keeps_the_step() {
    let mut state = opened(link(Some(2)));
    state.apply(Action::ToggleWholeInstructions);
    answer(&mut state);
    assert_eq!(position(&state).0, Some(2));
    state.apply(Action::EditSource(Shared::new("other".into())));
    answer(&mut state);
    assert_eq!(position(&state).0, None);
}

#[test]
fn the_pass_in_view_survives_changes_around_it() {
    let mut state = opened(link(None));
    let mut pass_after = |action| {
        state.apply(Action::InLane(0, action));
        state.lanes[0].pass().map(str::to_owned)
    };
    assert_eq!(pass_after(LaneAction::RemovePass(0)).unwrap(), "c");
    assert_eq!(
        pass_after(LaneAction::MovePass { from: 1, to: 0 }).unwrap(),
        "c"
    );
    assert_eq!(
        pass_after(LaneAction::MovePass { from: 0, to: 9 }).unwrap(),
        "c"
    );
    assert_eq!(pass_after(LaneAction::RemovePass(0)).unwrap(), "b");
    assert_eq!(pass_after(LaneAction::RemovePass(0)), None);
}

#[test]
fn a_strangers_link_is_brought_into_range() {
    let pipeline = Pipeline {
        stage: usize::MAX,
        ..link(Some(usize::MAX)).pipeline
    };
    let state = opened(Permalink {
        pipeline,
        text: "a\r\nb\r".into(),
        ..link(None)
    });
    assert_eq!(
        (state.lanes[0].pass(), position(&state).0),
        (Some("c"), Some(3))
    );
    assert_eq!(*state.text, "a\nb\n");
}

#[test]
fn a_repair_counts_in_the_editors_units() {
    let change = |from, to, text: &str| (TextRange { from, to }, text.to_owned());
    let repair = Repair {
        title: String::new(),
        changes: vec![change(4, 5, "C"), change(2, 2, "+")],
    };
    assert_eq!(repaired("🦅abc", &repair), "🦅+abC");
}

#[test]
fn pasting_over_the_text_forgets_what_was_chosen_in_it() {
    let mut state = opened(link(None));
    state.apply(Action::EditSource(Shared::new("te-xt".into())));
    assert!(state.function.is_some() && state.selection.is_some());
    state.apply(Action::EditSource(Shared::new("another".into())));
    assert_eq!((state.function, state.selection), (None, None));
}
