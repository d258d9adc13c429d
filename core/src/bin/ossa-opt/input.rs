//! Reads a file, and finds the SIL in it.

use std::borrow::Cow;
use std::io::{self, Read};
use std::rc::Rc;

use ossa::import::{self, NotSil, log};
use ossa::ir::Module;
use ossa::permalink::Permalink;
use ossa::settings::Settings;
use ossa::{limits, syntax};

use crate::report::Reporter;
use crate::{Failure, unreadable};

pub struct Input<'a> {
    path: &'a str,
    text: Rc<String>,
}

fn open(path: &str) -> io::Result<Box<dyn Read>> {
    Ok(match path {
        "-" => Box::new(io::stdin()),
        _ => Box::new(std::fs::File::open(path)?),
    })
}

fn cannot_read(path: &str, error: impl std::fmt::Display) -> Failure {
    unreadable(format_args!("cannot read {path}: {error}"))
}

impl<'a> Input<'a> {
    pub fn read(path: &'a str) -> Result<Input<'a>, Failure> {
        // One byte more shows that there are too many.
        let most = limits::SOURCE_BYTES as u64 + 1;
        let size = std::fs::metadata(path).map_or(0, |file| file.len());
        let mut bytes = Vec::with_capacity(size.min(most) as usize);
        let read = open(path).and_then(|file| file.take(most).read_to_end(&mut bytes));
        read.map_err(|error| cannot_read(path, error))?;
        limits::check_source_size(bytes.len()).map_err(unreadable)?;
        let text = String::from_utf8(bytes).map_err(|error| cannot_read(path, error))?;
        Ok(Input {
            path,
            text: text.into(),
        })
    }

    pub fn reporter(&self) -> Reporter<'_> {
        Reporter {
            path: self.path,
            text: &self.text,
        }
    }

    /// Prints what was set aside, and any syntax errors.
    pub fn parse(&self) -> Result<Module, Failure> {
        let extracted = import::extract(&self.text);
        match extracted.not_sil {
            Some(log @ NotSil::CompilerLog) => {
                return Err(unreadable(format_args!("{log} Try --list-snapshots.")));
            }
            Some(other) => return Err(unreadable(other)),
            None => {}
        }
        for notice in &extracted.notices {
            eprintln!("note: {notice}");
        }
        for complaint in &extracted.complaints {
            let place = match complaint.function.as_str() {
                "" => String::new(),
                function => format!(" of @{function}"),
            };
            eprintln!("note: The compiler said{place}: {}", complaint.message);
        }
        let parsed = syntax::parse_shared(&match extracted.sil {
            Cow::Borrowed(_) => self.text.clone(),
            Cow::Owned(cleaned) => cleaned.into(),
        });
        for diagnostic in &parsed.diagnostics {
            self.reporter().print(diagnostic, None);
        }
        match parsed.is_readable() {
            true => Ok(parsed.module),
            false => Err(Failure::Unreadable),
        }
    }

    /// The text goes in as it is, for a link to broken SIL is worth sending too.
    pub fn link(self, base: &str, settings: Settings) -> Result<String, Failure> {
        let link = Permalink {
            text: Rc::unwrap_or_clone(self.text),
            pipeline: settings.into(),
            ..Permalink::default()
        };
        let page = base.split('#').next().unwrap_or_default();
        Ok(format!(
            "{page}#{}\n",
            link.to_fragment().map_err(unreadable)?
        ))
    }
}

/// A log may be far larger than a module, so it is never held whole.
pub fn list_snapshots(path: &str) -> Result<String, Failure> {
    let (mut indexer, mut chunk) = (log::Indexer::default(), vec![0; 1 << 20]);
    let mut file = open(path).map_err(|error| cannot_read(path, error))?;
    while let length @ 1.. = file
        .read(&mut chunk)
        .map_err(|error| cannot_read(path, error))?
    {
        indexer.feed(&chunk[..length]);
    }
    let index = indexer.finish();
    if index.events.is_empty() {
        return Err(cannot_read(
            path,
            "it has no `*** SIL` header, so it is not a compiler log",
        ));
    }
    if index.cut_off_bodies > 0 {
        eprintln!(
            "note: Bodies that break off, and are not listed: {}.",
            index.cut_off_bodies
        );
    }
    Ok(index.listing().map(|line| line + "\n").collect())
}
