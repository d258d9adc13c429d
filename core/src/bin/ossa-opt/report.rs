//! Diagnostics as snippets in the terminal.

use std::io::IsTerminal;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use ossa::diagnostic::Diagnostic;
use ossa::ir::Func;

pub struct Reporter<'a> {
    pub path: &'a str,
    pub text: &'a str,
}

impl Reporter<'_> {
    /// `context` is the function that was verified, and the pass that it has just been through.
    pub fn print(&self, diagnostic: &Diagnostic, context: Option<(Func, Option<&str>)>) {
        let level = if diagnostic.is_error() {
            Level::ERROR
        } else {
            Level::WARNING
        };
        let labels = diagnostic
            .labels
            .iter()
            .enumerate()
            .filter_map(|(index, label)| {
                let kind = if index == 0 {
                    AnnotationKind::Primary
                } else {
                    AnnotationKind::Context
                };
                Some(kind.span(label.span?.range()).label(&label.text))
            });
        let snippet = Snippet::source(self.text)
            .path(self.path)
            .annotations(labels);
        let mut group =
            Group::with_title(level.primary_title(&diagnostic.message)).element(snippet);
        if let Some((func, Some(pass))) = context {
            group =
                group.element(Level::NOTE.message(format!("in @{}, after -{pass}", func.name())));
        }
        if let Some(repair) = &diagnostic.repair {
            group = group.element(Level::HELP.message(&repair.title));
        }
        let renderer = if std::io::stderr().is_terminal() {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        eprintln!("{}\n", renderer.render(&[group]));
    }
}
