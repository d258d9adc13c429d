//! Diagnostics as snippets in the terminal.

use std::io::{IsTerminal, Write};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Patch, Renderer, Snippet};
use ossa::diagnostic::{Diagnostic, Repair};
use ossa::ir::{Block, Func, Row};
use ossa::syntax::Detail;

/// A longer path is shown by its two ends.
const PATH_ENDS: usize = 6;

pub struct Reporter<'a> {
    pub path: &'a str,
    pub text: &'a str,
}

impl Reporter<'_> {
    /// `context` is the function that was verified, and the pass that it has just been through.
    pub fn print(&self, diagnostic: &Diagnostic, context: Option<(Func, Option<&str>)>) {
        let mut stderr = std::io::stderr();
        let renderer = match stderr.is_terminal() {
            true => Renderer::styled(),
            false => Renderer::plain(),
        };
        // With nowhere to report to, the exit status still tells.
        writeln!(stderr, "{}\n", self.render(diagnostic, context, &renderer)).ok();
    }

    fn render(
        &self,
        diagnostic: &Diagnostic,
        context: Option<(Func, Option<&str>)>,
        renderer: &Renderer,
    ) -> String {
        let level = if diagnostic.is_error() {
            Level::ERROR
        } else {
            Level::WARNING
        };
        // Once a pass has changed a function, the file no longer shows it.
        let changed = context.filter(|(func, _)| func.function.is_changed());
        let listing = changed.map(|(func, pass)| Listing::of(func, pass));
        let reporter = listing
            .as_ref()
            .map_or(Reporter { ..*self }, |listing| Reporter {
                path: &listing.title,
                text: &listing.text,
            });
        let places = diagnostic.labels.iter().map(|label| match &listing {
            Some(listing) => listing.range(label.row?),
            None => Some(label.span?.range()),
        });
        let labels: Vec<_> = places
            .zip(&diagnostic.labels)
            .filter_map(|(range, label)| Some((range?, &label.text)))
            .collect();

        let mut group = Group::with_title(level.primary_title(&diagnostic.message));
        if let Some((start, snippet)) =
            reporter.lines_around(labels.iter().map(|(range, _)| range.clone()))
        {
            let annotations = labels.iter().enumerate().map(|(index, (range, text))| {
                let kind = if index == 0 {
                    AnnotationKind::Primary
                } else {
                    AnnotationKind::Context
                };
                kind.span(range.start - start..range.end - start)
                    .label((!text.is_empty()).then_some(text.as_str()))
            });
            group = group.element(snippet.annotations(annotations));
        }
        if let Some((func, pass)) = context {
            group = group.element(Level::NOTE.message(whereabouts(func, pass, &diagnostic.path)));
        }
        let help = diagnostic
            .repair
            .as_ref()
            .and_then(|repair| self.suggestion(repair));
        renderer.render(&[group].into_iter().chain(help).collect::<Vec<_>>())
    }

    fn suggestion<'a>(&'a self, repair: &'a Repair) -> Option<Group<'a>> {
        let (start, snippet) =
            self.lines_around(repair.changes.iter().map(|(span, _)| span.range()))?;
        let patches = repair.changes.iter().map(|(span, text)| {
            Patch::new(span.start as usize - start..span.end as usize - start, text)
        });
        Some(
            Level::HELP
                .secondary_title(&repair.title)
                .element(snippet.patches(patches)),
        )
    }

    /// The whole lines that hold these ranges, and where they start. The renderer measures all that it gets.
    fn lines_around<T: Clone>(
        &self,
        ranges: impl Iterator<Item = Range<usize>>,
    ) -> Option<(usize, Snippet<'_, T>)> {
        let all = ranges.reduce(|all, each| all.start.min(each.start)..all.end.max(each.end))?;
        let start = self.text[..all.start].rfind('\n').map_or(0, |at| at + 1);
        let end = self.text[all.end..]
            .find('\n')
            .map_or(self.text.len(), |length| all.end + length);
        let line = memchr::memchr_iter(b'\n', &self.text.as_bytes()[..start]).count() + 1;
        Some((
            start,
            Snippet::source(&self.text[start..end])
                .path(self.path)
                .line_start(line),
        ))
    }
}

fn whereabouts(func: Func, pass: Option<&str>, path: &[Block]) -> String {
    let mut note = format!("in `{}`", func.title());
    if let Some(pass) = pass {
        note += &format!(", after -{pass}");
    }
    let mut names: Vec<_> = path.iter().map(|&block| func.block_name(block)).collect();
    if names.len() > 2 * PATH_ENDS + 1 {
        names.splice(PATH_ENDS..names.len() - PATH_ENDS, ["…"]);
    }
    if names.len() > 1 {
        note += &format!(", on the path {}", names.join(" → "));
    }
    note
}

/// A function as it is now, with the place of each row.
struct Listing {
    title: String,
    text: String,
    rows: Vec<(Row, Range<usize>)>,
}

impl Listing {
    fn of(func: Func, pass: Option<&str>) -> Listing {
        let (mut text, mut rows) = (String::new(), Vec::new());
        for row in func.blocks().flat_map(|block| func.body().rows(block)) {
            match row {
                Row::Inst(inst) if func[inst].is_implicit => continue,
                Row::Inst(_) => text.push_str("  "),
                Row::Label(_) => {}
            }
            let start = text.len();
            func.write_row(row, Detail::Short, &mut text);
            rows.push((row, start..text.len()));
            text.push('\n');
        }
        let title = pass.map_or_else(
            || "<changed function>".into(),
            |pass| format!("<output of -{pass}>"),
        );
        Listing { title, text, rows }
    }

    fn range(&self, row: Row) -> Option<Range<usize>> {
        let found = self.rows.iter().find(|(each, _)| *each == row);
        found.map(|(_, range)| range.clone())
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;
    use ossa::ir::{InstData, Opcode};
    use ossa::settings::Settings;
    use ossa::trace::{Editor, Recorder};
    use ossa::verify::verify_function;

    use super::*;

    const LEAK: &str = "\
sil [ossa] @f : $@convention(thin) (@owned C) -> () {
bb0(%0 : @owned $C):
  cond_br undef, bb1, bb2
bb1:
  destroy_value %0
  br bb3
bb2:
  br bb3
bb3:
  %r = tuple ()
  return %r
}
";

    fn rendered(module: &ossa::ir::Module, pass: Option<&str>) -> String {
        let id = module.function_named("f").unwrap();
        let reporter = Reporter {
            path: "f.sil",
            text: LEAK,
        };
        reporter.render(
            &verify_function(module, id)[0],
            Some((module.func(id), pass)),
            &Renderer::plain(),
        )
    }

    #[test]
    fn an_error_shows_its_labels_path_and_repair() {
        expect![[r#"
            error: `%0` leaks: it is not consumed on every path
              --> f.sil:2:5
               |
             2 | bb0(%0 : @owned $C):
               |     ^^ owned from here
            ...
             5 |   destroy_value %0
               |   ---------------- consumed here, on another path
            ...
            11 |   return %r
               |   --------- not yet consumed when the function leaves here
               |
               = note: in `f`, on the path bb0 → bb2 → bb3
            help: Add `destroy_value %0` in `bb2`
               |
             8 +   destroy_value %0
               |"#]]
        .assert_eq(&rendered(&ossa::syntax::parse(LEAK).module, None));
    }

    #[test]
    fn what_a_pass_made_is_shown_in_its_output() {
        let mut module = ossa::syntax::parse(LEAK).module;
        let id = module.function_named("f").unwrap();
        let func = module.func(id);
        let value = func.all_values().next().unwrap();
        let at = func.start_of(func.last_block().unwrap());
        let (settings, trace) = (Settings::default(), Recorder::default());
        Editor::new(&mut module, id, &settings, &trace)
            .insert(at, InstData::new(Opcode::DestroyValue).with_operand(value));
        expect![[r#"
            error: `%0` is consumed twice
             --> <output of -careless>:9:3
              |
            1 | bb0(%0 : @owned $C):
              | -------------------- owned from here
            ...
            4 |   destroy_value %0
              |   ---------------- consumed here
            ...
            9 |   destroy_value %0
              |   ^^^^^^^^^^^^^^^^ consumed again here
              |
              = note: in `f`, after -careless, on the path bb0 → bb1 → bb3"#]]
        .assert_eq(&rendered(&module, Some("careless")));
    }
}
