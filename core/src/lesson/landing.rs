//! "Where will the destroy land?" The passes give the answer. A wrong guess is built and tried.

use std::collections::BTreeSet;

use super::program::{Program, row_text, rows};
use super::{Answer, Feedback, Form, Gap, Question, Scene};
use crate::ir::{Func, FuncId, Opcode, Row, Value};

struct Landings {
    before: Program,
    id: FuncId,
    value: Value,
    rows: Vec<Row>,
    /// The rows that can have a destroy below them.
    anchors: BTreeSet<Row>,
    /// The rows that have a destroy below them once the passes have run.
    expected: BTreeSet<Row>,
}

fn destroyed(func: Func, row: Row) -> Option<Value> {
    match row {
        Row::Inst(inst)
            if matches!(
                func.opcode(inst),
                Opcode::DestroyValue | Opcode::DestroyAddr
            ) =>
        {
            Some(func[inst].operand(0))
        }
        _ => None,
    }
}

/// Destroys are no anchors, since their order among themselves means nothing.
fn is_anchor(func: Func, row: Row) -> bool {
    destroyed(func, row).is_none() && !matches!(row, Row::Inst(inst) if func[inst].is_terminator())
}

impl Landings {
    fn of(scene: &Scene, name: &str) -> Result<Landings, String> {
        let before = Program::valid(&scene.text)?;
        let id = before.subject(scene)?;
        let func = before.module.func(id);
        let value = (func
            .all_values()
            .find(|&value| func.value_name(value) == name))
        .ok_or_else(|| format!("There is no value `{name}`."))?;
        let listed = rows(func);
        let anchors: BTreeSet<Row> = (listed.iter().copied())
            .filter(|&row| is_anchor(func, row))
            .collect();
        let (after, _) = before.optimized(&scene.settings, None);
        let (result, mut anchor, mut expected) = (after.module.func(id), None, BTreeSet::new());
        for row in rows(result) {
            anchor = anchors.get(&row).copied().or(anchor);
            if destroyed(result, row) == Some(value) {
                expected.extend(anchor);
            }
        }
        if expected.is_empty() {
            return Err(format!("The passes leave no destroy of `{name}`."));
        }
        Ok(Landings {
            before,
            id,
            value,
            rows: listed,
            anchors,
            expected,
        })
    }

    fn func(&self) -> Func<'_> {
        self.before.module.func(self.id)
    }

    /// The text with the value's destroys below the chosen rows instead of where they were.
    fn text_with(&self, text: &str, chosen: &BTreeSet<Row>) -> String {
        let func = self.func();
        let opcode = if func.is_address(self.value) {
            "destroy_addr"
        } else {
            "destroy_value"
        };
        let destroy = format!("{opcode} {}\n", func.value_name(self.value));
        let mut text = text.to_owned();
        for &[above, row] in self.rows.array_windows().rev() {
            let Row::Inst(inst) = row else { continue };
            let start = func[inst].span.start as usize;
            let line = text[..start].rfind('\n').map_or(0, |end| end + 1);
            if destroyed(func, row) == Some(self.value) {
                text.insert_str(line, "//");
            }
            if chosen.contains(&above) {
                text.insert_str(line, &destroy);
            }
        }
        text
    }

    /// For a guess that would be a correct program.
    fn difference(&self, guess: Row) -> String {
        let func = self.func();
        let block = func.block_of_row(guess);
        let nearby = (self.expected.iter()).find(|&&row| func.block_of_row(row) == block);
        let position = |wanted| self.rows.iter().position(|&row| row == wanted);
        match nearby {
            Some(&landing) if position(landing) < position(guess) => format!(
                "Nothing holds the destroy below `{}`, so it climbs higher.",
                row_text(func, guess)
            ),
            Some(&landing) => format!(
                "The destroy does not get past `{}`.",
                row_text(func, landing)
            ),
            None => format!("No destroy ends up in `{}`.", func.block_name(block)),
        }
    }

    fn gap(&self, below: Row, next: Row) -> Gap {
        let func = self.func();
        let (block, next) = (
            func.block_name(func.block_of_row(below)),
            row_text(func, next),
        );
        let words = match below {
            Row::Label(_) => format!("At the top of {block}, before {next}"),
            Row::Inst(_) => format!("In {block}, after {}, before {next}", row_text(func, below)),
        };
        Gap { below, words }
    }
}

pub fn ask(scene: &Scene, name: &str) -> Result<Question, String> {
    let landings = Landings::of(scene, name)?;
    let gaps = (landings.rows.array_windows())
        .filter(|[row, _]| landings.anchors.contains(row))
        .map(|&[row, next]| landings.gap(row, next));
    let is_destroy = |&row: &Row| destroyed(landings.func(), row) == Some(landings.value);
    Ok(Question {
        form: Form::Land {
            value: name.into(),
            gaps: gaps.collect(),
            destroys: landings.rows.iter().copied().filter(is_destroy).collect(),
        },
        scene: scene.without_passes(),
        solution: Answer::Rows(landings.expected.clone()),
    })
}

pub fn judge(scene: &Scene, name: &str, chosen: &BTreeSet<Row>) -> Result<Feedback, String> {
    let landings = Landings::of(scene, name)?;
    if *chosen == landings.expected {
        return Ok(Feedback::right("That is what the pass does."));
    }
    if chosen.is_empty() || !chosen.is_subset(&landings.anchors) {
        return Ok(Feedback::wrong("Choose at least one of the marked places."));
    }
    let tried = Program::read(&landings.text_with(&scene.text, chosen))
        .and_then(Program::verified)
        .and_then(|program| program.behaves_like(&landings.before));
    Ok(match tried {
        Err(found) => found.introduced_by("Suppose it landed there."),
        Ok(()) => Feedback {
            details: match chosen.difference(&landings.expected).next() {
                Some(&guess) => vec![landings.difference(guess)],
                None => vec!["The pass leaves a destroy in one more place.".into()],
            },
            ..Feedback::wrong("That would be a valid function, but it is not what the pass does.")
        },
    })
}
