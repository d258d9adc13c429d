//! The exercises that are answered by editing: repairing a function, and removing its copies.
//!
//! An answer is never compared with a solution's text. It must keep the declarations, satisfy the
//! verifier, and behave like the model on every run that the interpreter tries.

use rustc_hash::FxHashSet;

use super::program::Program;
use super::{Answer, Feedback, Form, Question, Scene};
use crate::syntax::{print_function, print_module};
use crate::table::Flag;

pub fn ask_repair(scene: &Scene, solution: &str) -> Question {
    Question {
        form: Form::Repair,
        scene: scene.without_passes(),
        solution: Answer::Text(solution.into()),
    }
}

/// With passes in the scene, the repair must also survive them.
pub fn judge_repair(scene: &Scene, solution: &str, text: &str) -> Result<Feedback, String> {
    let model = Program::valid(solution)?;
    let judged = stand_in(&model, text).and_then(|answer| {
        if !scene.settings.passes.is_empty() {
            let (optimized, _) = answer.optimized(&scene.settings, None);
            optimized
                .behaves_like(&model)
                .map_err(|found| found.introduced_by("Once it is optimized,"))?;
        }
        Ok(Feedback::right(
            "The verifier accepts it, and it does what it should.",
        ))
    });
    Ok(judged.unwrap_or_else(|wrong| wrong))
}

pub fn ask_copies(scene: &Scene) -> Result<Question, String> {
    let starter = Program::valid(&scene.text)?;
    let (optimized, _) = starter.optimized(&scene.settings, None);
    Ok(Question {
        form: Form::Copies {
            start: copies(&starter),
            goal: copies(&optimized),
        },
        scene: scene.without_passes(),
        solution: Answer::Text(print_module(&optimized.module)),
    })
}

pub fn judge_copies(scene: &Scene, text: &str) -> Result<Feedback, String> {
    let starter = Program::valid(&scene.text)?;
    let goal = copies(&starter.optimized(&scene.settings, None).0);
    let judged = stand_in(&starter, text).map(|answer| match copies(&answer) {
        count if count > goal => Feedback::wrong(format!(
            "It is valid and behaves the same, but there is more to remove. Copies left: {count}. The optimizer leaves {goal}."
        )),
        count => Feedback::right(format!(
            "It is valid and behaves the same. Copies left: {count}. The optimizer leaves {goal}."
        )),
    });
    Ok(judged.unwrap_or_else(|wrong| wrong))
}

/// The answer, if it can take the model's place.
fn stand_in(model: &Program, text: &str) -> Result<Program, Feedback> {
    let answer = Program::read(text)?;
    let kept: FxHashSet<_> = declarations(&answer).into_iter().collect();
    if let Some(lost) = declarations(model)
        .iter()
        .find(|line| !kept.contains(*line))
    {
        let lost = lost.trim_end_matches([' ', '{']);
        return Err(Feedback::wrong(format!(
            "Change only the bodies of functions. This is missing or different: `{lost}`."
        )));
    }
    let answer = answer.verified()?;
    answer.behaves_like(model)?;
    Ok(answer)
}

/// Each line outside the bodies of functions, without its comment.
fn declarations(program: &Program) -> Vec<String> {
    let module = &program.module;
    let code = |line: &str| {
        line.split("//")
            .next()
            .unwrap_or_default()
            .trim()
            .to_owned()
    };
    let mut in_bodies = FxHashSet::default();
    for id in module.definitions() {
        let text = print_function(module.func(id));
        in_bodies.extend(
            text.lines()
                .filter(|line| !line.starts_with("sil "))
                .map(code),
        );
    }
    let text = print_module(module);
    text.lines()
        .map(code)
        .filter(|line| !line.is_empty() && !in_bodies.contains(line))
        .collect()
}

/// Every way of copying counts, so that one cannot be traded for another.
fn copies(program: &Program) -> usize {
    let in_function = |id| {
        let func = program.module.func(id);
        let is_copy = |&inst: &_| match func.opcode_name(inst) {
            "load" => func[inst].has(Flag::Copy),
            "copy_addr" | "explicit_copy_addr" => !func[inst].has(Flag::Take),
            name => name.contains("copy") || name.contains("retain"),
        };
        func.all_insts().filter(is_copy).count()
    };
    program.module.definitions().map(in_function).sum()
}
