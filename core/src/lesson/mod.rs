//! Lessons: Markdown with programs in it, and exercises that the engine checks.
//!
//! docs/writing-lessons.md describes the format. A lesson may come from a stranger, so its prose
//! becomes a tree of [`Node`]s that has no room for markup, scripts or anything to load.

mod audit;
#[cfg(test)]
mod course_tests;
mod data;
mod edits;
mod flags;
mod landing;
mod parse;
mod program;
mod prose;
mod terms;
#[cfg(test)]
mod tests;
mod worklist;

pub use audit::audit;
pub use data::*;
pub use parse::parse;
pub use terms::find_terms;

impl Part {
    /// Runs the passes to work out what the exercise asks, and its answer.
    pub fn question(&self) -> Result<Option<Question>, String> {
        let Some((scene, exercise)) = self.scene.as_ref().zip(self.exercise.as_ref()) else {
            return Ok(None);
        };
        let question = match &exercise.task {
            Task::Repair { solution } => Ok(edits::ask_repair(scene, solution)),
            Task::Copies => edits::ask_copies(scene),
            Task::Land { value } => landing::ask(scene, value),
            Task::Worklist(turn) => worklist::ask(scene, turn),
        };
        question.map(Some)
    }

    /// `Err` is a fault of the lesson, not of the answer.
    pub fn judge(&self, answer: &Answer) -> Result<Feedback, String> {
        let (scene, exercise) =
            (self.scene.as_ref().zip(self.exercise.as_ref())).ok_or("this part has no exercise")?;
        match (&exercise.task, answer) {
            (Task::Repair { solution }, Answer::Text(text)) => {
                edits::judge_repair(scene, solution, text)
            }
            (Task::Copies, Answer::Text(text)) => edits::judge_copies(scene, text),
            (Task::Land { value }, Answer::Rows(rows)) => landing::judge(scene, value, rows),
            (Task::Worklist(turn), Answer::Value(name)) => worklist::judge(scene, turn, name),
            _ => Err("the answer is for another kind of exercise".into()),
        }
    }
}
