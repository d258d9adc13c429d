//! "Where will the destroy land?" The passes give the answer. A wrong guess is built and tried.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::program::{Program, row_text, rows};
use super::{Answer, Feedback, Form, ListedRow, Question, Scene};
use crate::ir::{Func, FuncId, Inst, Opcode, Row, Value};

struct Landings {
    before: Program,
    id: FuncId,
    value: Value,
    rows: Vec<Row>,
    /// The rows that have a destroy below them once the passes have run.
    expected: BTreeSet<usize>,
}

fn destroyed(func: Func, row: Row) -> Option<(Inst, Value)> {
    match row {
        Row::Inst(inst)
            if matches!(
                func.opcode(inst),
                Opcode::DestroyValue | Opcode::DestroyAddr
            ) =>
        {
            Some((inst, func[inst].operand(0)))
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
        let anchors: FxHashMap<Row, usize> = (listed.iter().copied().zip(0..))
            .filter(|&(row, _)| is_anchor(func, row))
            .collect();
        let (after, _) = before.optimized(&scene.settings, None);
        let (result, mut anchor, mut expected) = (after.module.func(id), 0, BTreeSet::new());
        for row in rows(result) {
            anchor = anchors.get(&row).copied().unwrap_or(anchor);
            if destroyed(result, row).is_some_and(|(_, operand)| operand == value) {
                expected.insert(anchor);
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
            expected,
        })
    }

    fn func(&self) -> Func<'_> {
        self.before.module.func(self.id)
    }

    /// The text with the value's destroys below the chosen rows instead of where they were.
    fn text_with(&self, text: &str, chosen: &BTreeSet<usize>) -> String {
        let func = self.func();
        let opcode = if func.is_address(self.value) {
            "destroy_addr"
        } else {
            "destroy_value"
        };
        let destroy = format!("{opcode} {}\n", func.value_name(self.value));
        let mut text = text.to_owned();
        for (index, &row) in self.rows.iter().enumerate().rev() {
            let Row::Inst(inst) = row else { continue };
            let start = func[inst].span.start as usize;
            let line = text[..start].rfind('\n').map_or(0, |end| end + 1);
            if destroyed(func, row) == Some((inst, self.value)) {
                text.insert_str(line, "//");
            }
            if chosen.contains(&(index - 1)) {
                text.insert_str(line, &destroy);
            }
        }
        text
    }

    /// For a guess that would be a correct program.
    fn difference(&self, guess: usize) -> String {
        let func = self.func();
        let block = func.block_of_row(self.rows[guess]);
        let nearby = self
            .expected
            .iter()
            .find(|&&index| func.block_of_row(self.rows[index]) == block);
        let name = |index: usize| row_text(func, self.rows[index]);
        match nearby {
            Some(&landing) if landing < guess => format!(
                "Nothing holds the destroy below `{}`, so it climbs higher.",
                name(guess)
            ),
            Some(&landing) => format!("The destroy does not get past `{}`.", name(landing)),
            None => format!("No destroy ends up in `{}`.", func.block_name(block)),
        }
    }
}

pub fn ask(scene: &Scene, name: &str) -> Result<Question, String> {
    let landings = Landings::of(scene, name)?;
    let func = landings.func();
    let listed = landings.rows.iter().map(|&row| ListedRow {
        text: row_text(func, row),
        is_label: matches!(row, Row::Label(_)),
        is_anchor: is_anchor(func, row),
    });
    Ok(Question {
        form: Form::Land {
            value: name.into(),
            rows: listed.collect(),
        },
        scene: scene.without_passes(),
        solution: Answer::Rows(landings.expected.clone()),
    })
}

pub fn judge(scene: &Scene, name: &str, chosen: &BTreeSet<usize>) -> Result<Feedback, String> {
    let landings = Landings::of(scene, name)?;
    if *chosen == landings.expected {
        return Ok(Feedback::right("That is what the pass does."));
    }
    let is_offered = |&index: &usize| {
        landings
            .rows
            .get(index)
            .is_some_and(|&row| is_anchor(landings.func(), row))
    };
    if chosen.is_empty() || !chosen.iter().all(is_offered) {
        return Ok(Feedback::wrong(
            "Choose at least one of the lines that can have a destroy below them.",
        ));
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
