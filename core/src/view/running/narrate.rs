//! One sentence for each step of a run.

use crate::interpreter::{
    EdgeKind, Ending, Event, EventKind, Location, Machine, ObjectView, Snapshot,
};
use crate::ir::Module;

const MAX_CLAUSES: usize = 4;
const MAX_CODE_CHARACTERS: usize = 80;

pub fn sentence(clauses: impl IntoIterator<Item = String>) -> String {
    let mut text = clauses.into_iter().collect::<Vec<_>>().join("; ");
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text + "."
}

pub fn shortened(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

fn code(text: &str) -> String {
    format!(
        "`{}`",
        shortened(text, MAX_CODE_CHARACTERS).replace('`', "'")
    )
}

/// What `ran` did, which led from `earlier` to `now`.
pub fn step(
    module: &Module,
    machine: &Machine,
    ran: Option<Location>,
    earlier: &Snapshot,
    now: &Snapshot,
) -> String {
    if let Some(outcome) = machine
        .outcome()
        .filter(|outcome| outcome.ending != Ending::Finished)
    {
        return sentence([outcome.message.clone()]);
    }
    let Some(ran) = ran else {
        let entry = now.frames.last();
        let title = code(entry.map_or("", |frame| &frame.title));
        return match entry.is_some_and(|frame| frame.values.is_empty()) {
            true => format!("{title} is about to run."),
            false => format!("{title} is about to run, with arguments made up from its type."),
        };
    };
    let events = machine.events();
    let events = &events[events.partition_point(|event| event.step < now.step)..];
    let mut clauses: Vec<_> = events
        .iter()
        .filter_map(|event| tell(machine, event, events))
        .collect();
    for object in &now.objects {
        if let Some(old) = earlier.objects.iter().find(|old| old.id == object.id) {
            clauses.extend(changes(old, object));
        }
    }
    clauses.extend(transfer(module, ran, earlier, now));
    if clauses.is_empty() {
        clauses.push(results(module, ran, now));
    }
    if clauses.len() > MAX_CLAUSES {
        clauses.truncate(MAX_CLAUSES);
        clauses.push("and more".into());
    }
    sentence(clauses)
}

fn tell(machine: &Machine, event: &Event, all: &[Event]) -> Option<String> {
    let (verb, rest) = event.text.split_once(' ').unwrap_or_default();
    let name = code(
        &event
            .object
            .map_or(rest.into(), |id| machine.view_of(id).name),
    );
    Some(match event.kind {
        EventKind::Alloc if machine.view_of(event.object?).is_made_up => {
            format!("{name} is made up")
        }
        EventKind::Alloc => format!("{name} is allocated"),
        EventKind::Call => format!("calls {name}"),
        EventKind::Deinit if event.object.is_none() => format!("{name} is destroyed"),
        EventKind::Deinit => format!("{name} loses its last reference and dies"),
        EventKind::Free => {
            let is_told =
                |other: &Event| (other.kind, other.object) == (EventKind::Deinit, event.object);
            return (!all.iter().take(MAX_CLAUSES * 2).any(is_told))
                .then(|| format!("{name} is freed"));
        }
        EventKind::WeakLoad => format!("the weak reference still finds {name}"),
        EventKind::WeakNil => format!("the weak reference is nil, for {name} has died"),
        EventKind::Exit => format!("{verb}s {name}"),
        EventKind::Cycle => format!("a cycle of references keeps {name} alive"),
        EventKind::Choice => {
            let made = machine
                .choices()
                .iter()
                .rev()
                .take_while(|choice| choice.step == event.step);
            let mut told = made.map(|choice| (&choice.subject, &choice.options[choice.taken]));
            let (subject, option) = told
                .find(|(subject, option)| event.text.ends_with(&format!("{subject}: {option}")))?;
            format!("for {subject}, this run takes {}", code(option))
        }
        EventKind::Note => event.text.clone(),
    })
}

fn changes(old: &ObjectView, new: &ObjectView) -> Vec<String> {
    let mut clauses = Vec::new();
    if let Some((from, to)) = old.count.zip(new.count).filter(|(from, to)| from != to) {
        clauses.push(format!(
            "the count of {} goes from {from} to {to}",
            code(&new.name)
        ));
    }
    for field in new
        .fields
        .iter()
        .filter(|field| !old.fields.contains(field))
    {
        let place = match field.name.as_str() {
            "0" => code(&new.name),
            name => code(&format!("{}.{name}", new.name)),
        };
        let was = old.fields.iter().find(|was| was.name == field.name);
        let was_weak = was.is_some_and(|was| matches!(was.edges[..], [(EdgeKind::Weak, _)]));
        clauses.push(match field.text.as_str() {
            "weak nil" if was_weak => format!("the weak reference in {place} turns nil"),
            "empty" => format!("{place} is left empty"),
            text => format!("{place} now holds {}", code(text)),
        });
    }
    clauses
}

/// Where control went, if not to the next instruction.
fn transfer(module: &Module, ran: Location, earlier: &Snapshot, now: &Snapshot) -> Option<String> {
    let depth = |snapshot: &Snapshot| snapshot.frames.len() + snapshot.hidden_frames;
    let (top, func) = (now.frames.first()?, module.func(ran.function));
    let has_left = func[ran.inst].is_terminator() && func[ran.inst].successors().next().is_none();
    let has_entered = module.func(top.at.function).all_insts().next() == Some(top.at.inst);
    if depth(now) > depth(earlier) || (has_left && has_entered && depth(now) == depth(earlier)) {
        Some(match &top.deinit_of {
            Some(object) => format!("the deinit of {} begins", code(object)),
            None => format!("enters {}", code(&top.title)),
        })
    } else if has_left || top.at.function != ran.function {
        Some(format!("goes back to {}", code(&top.title)))
    } else {
        let block = func.block_name(func.block_of(top.at.inst));
        func[ran.inst]
            .is_terminator()
            .then(|| format!("goes to {}", code(block)))
    }
}

fn results(module: &Module, ran: Location, now: &Snapshot) -> String {
    let func = module.func(ran.function);
    let values = now
        .frames
        .first()
        .into_iter()
        .flat_map(|frame| &frame.values);
    let defined: Vec<_> = values
        .filter(|&&(value, _)| func.defining_inst(value) == Some(ran.inst))
        .take(MAX_CLAUSES)
        .map(|(_, view)| format!("{} is {}", code(&view.name), code(&view.text)))
        .collect();
    match defined.is_empty() {
        true => format!("runs {}", code(func.opcode_name(ran.inst))),
        false => defined.join(", "),
    }
}
