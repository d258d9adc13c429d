//! Holds a lesson to its word: starters fail, solutions pass, and claims about passes are true.

use super::program::{Program, row_text, rows};
use super::{Answer, Claim, Fact, Lesson, Part, Scene, Version};

/// One sentence for each part that has a fault.
pub fn audit(lesson: &Lesson) -> Vec<String> {
    let fault = |part: &Part| {
        Some(format!(
            "Line {}, “{}”: {}",
            part.line,
            part.title,
            audit_part(part).err()?
        ))
    };
    lesson.parts.iter().filter_map(fault).collect()
}

fn audit_part(part: &Part) -> Result<(), String> {
    let Some(scene) = &part.scene else {
        return Ok(());
    };
    let is_broken = part.claims.iter().any(|claim| claim.fact == Fact::Invalid);
    match part.question()? {
        Some(question) => {
            let feedback = part.judge(&question.solution)?;
            if !feedback.is_correct {
                return Err(format!(
                    "The solution fails. {} {}",
                    feedback.message,
                    feedback.details.join(" ")
                ));
            }
            if matches!(question.solution, Answer::Text(_))
                && part.judge(&Answer::Text(scene.text.clone()))?.is_correct
            {
                return Err("The starter passes as it is.".into());
            }
        }
        None if !is_broken => drop(Program::valid(&scene.text)?),
        None => {}
    }
    let before = Program::read(&scene.text).map_err(|found| found.message)?;
    let func = before.module.func(before.subject(scene)?);
    if let Some(name) = scene.selection.as_ref().filter(|name| {
        !func
            .all_values()
            .any(|value| func.value_name(value) == **name)
    }) {
        return Err(format!("There is no value `{name}` to select."));
    }
    part.claims
        .iter()
        .try_for_each(|claim| check_claim(&before, scene, claim))
}

fn check_claim(before: &Program, scene: &Scene, claim: &Claim) -> Result<(), String> {
    let program = match claim.about {
        Version::Before => before.clone(),
        Version::After => before.optimized(&scene.settings, None).0,
        Version::Beside => {
            before
                .optimized(
                    scene.versus.as_ref().ok_or("`beside` needs a `versus`.")?,
                    None,
                )
                .0
        }
    };
    let id = before.subject(scene)?;
    let listing = |program: &Program| -> Vec<String> {
        let func = program.module.func(id);
        rows(func)
            .into_iter()
            .map(|row| row_text(func, row))
            .collect()
    };
    match &claim.fact {
        Fact::Invalid if program.clone().verified().is_ok() => {
            Err("The verifier finds nothing wrong.".into())
        }
        Fact::Unchanged if listing(&program) != listing(before) => {
            Err("The passes change the function.".into())
        }
        Fact::Count(claimed, texts) => {
            let matches =
                |run: &&[String]| run.iter().zip(texts).all(|(row, text)| row.contains(text));
            match listing(&program)
                .windows(texts.len())
                .filter(matches)
                .count()
            {
                found if found == *claimed => Ok(()),
                found => Err(format!(
                    "The count of `{}` is {found}, not {claimed}.",
                    texts.join(" ; ")
                )),
            }
        }
        _ => Ok(()),
    }
}
