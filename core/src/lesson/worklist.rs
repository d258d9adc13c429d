//! "Which def leaves the worklist next?" The answer is read from the pass's own trace.

use super::program::Program;
use super::{Answer, Feedback, Form, Question, Scene, Turn};
use crate::ir::Ownership;
use crate::trace::Cue;

const WORKLIST: &str = "Worklist";

/// The worklist's history for one root: step indices, each with a value's name.
struct History {
    pushes: Vec<(usize, String)>,
    pops: Vec<(usize, String)>,
    values: Vec<String>,
}

impl History {
    fn of(scene: &Scene, turn: &Turn) -> Result<History, String> {
        let before = Program::valid(&scene.text)?;
        let id = before.subject(scene)?;
        let (after, steps) = before.optimized(&scene.settings, Some(id));
        let name = |value| after.module.func(id).value_name(value);
        let (mut pushes, mut pops) = (Vec::new(), Vec::new());
        let own = steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.subject.is_some_and(|root| name(root) == turn.root));
        for (index, cue) in
            own.flat_map(|(index, step)| step.cues.iter().map(move |cue| (index, cue)))
        {
            match cue {
                Cue::Reset if !pops.is_empty() => break,
                Cue::Push { list, entry } if list == WORKLIST => {
                    pushes.extend(entry.value.map(|value| (index, name(value))))
                }
                Cue::Pop {
                    list,
                    value: Some(value),
                    ..
                } if list == WORKLIST => pops.push((index, name(*value))),
                _ => {}
            }
        }
        if pops.len() < turn.pop {
            return Err(format!(
                "Only {} defs leave the worklist of `{}`.",
                pops.len(),
                turn.root
            ));
        }
        let func = before.module.func(id);
        let has_lifetime = |&value: &_| {
            func.ownership(value) != Ownership::None
                && func
                    .defining_inst(value)
                    .is_none_or(|inst| !func[inst].is_implicit)
        };
        let values = func
            .all_values()
            .filter(has_lifetime)
            .map(|value| func.value_name(value))
            .collect();
        Ok(History {
            pushes,
            pops,
            values,
        })
    }
}

pub fn ask(scene: &Scene, turn: &Turn) -> Result<Question, String> {
    let History { pops, values, .. } = History::of(scene, turn)?;
    let (step, answer) = pops[turn.pop - 1].clone();
    let steps_done = turn.stop.map_or(step, |stop| pops[stop - 1].0 + 1);
    Ok(Question {
        form: Form::Worklist { values },
        scene: Scene {
            step: Some(steps_done),
            ..scene.clone()
        },
        solution: Answer::Value(answer),
    })
}

pub fn judge(scene: &Scene, turn: &Turn, guess: &str) -> Result<Feedback, String> {
    let History { pushes, pops, .. } = History::of(scene, turn)?;
    let (now, answer) = &pops[turn.pop - 1];
    if guess == answer {
        return Ok(Feedback::right(format!(
            "`{guess}` is the one that leaves."
        )));
    }
    let when = |events: &[(usize, String)]| {
        events
            .iter()
            .find(|(_, name)| name == guess)
            .map(|(step, _)| *step)
    };
    let has_happened = |step: Option<usize>| step.is_some_and(|step| step < *now);
    Ok(Feedback::wrong(match (when(&pushes), when(&pops)) {
        (None, _) => format!("`{guess}` never joins the worklist of `{}`.", turn.root),
        (_, pop) if has_happened(pop) => {
            format!("`{guess}` has left by then, and no def joins twice.")
        }
        (push, _) if has_happened(push) => format!(
            "`{guess}` is waiting, but another def joined after it, and the newest leaves first."
        ),
        _ => format!(
            "`{guess}` has not been found by then: it joins only when the def that leads to it has left."
        ),
    }))
}
