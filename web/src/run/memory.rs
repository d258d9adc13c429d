//! The call stack and the heap, as boxes and arrows.
//!
//! Frames stand on the left and objects on the right, each in the order of its making, so that
//! nothing changes place while a run plays. Measures are in `em`, and match the stylesheet.

use std::collections::{BTreeMap, HashMap};

use ossa::interpreter::{EdgeKind, FieldView, ObjectId, ObjectKind};
use ossa::ir::Ownership;
use ossa::view::running::{HeapObject, Spot, StackFrame};
use yew::prelude::*;

use super::Scene;
use crate::widgets::{counted, ownership_class};

const ROW: f64 = 1.7;
const GAP: f64 = 0.7;
const BOX_WIDTH: f64 = 12.5;
const HEAP_LEFT: f64 = 15.5;
const WIDTH: f64 = 30.5;
const HEAD_LENGTH: f64 = 0.6;
const SHOWN_FIELDS: usize = 8;

/// Each has a line style of its own, as well as a colour. Earlier ones are drawn on top.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Look {
    Strong,
    Borrowed,
    Weak,
    Unowned,
    Address,
    Dangling,
}

impl Look {
    fn name(self) -> &'static str {
        match self {
            Look::Strong => "strong",
            Look::Borrowed => "borrowed",
            Look::Weak => "weak",
            Look::Unowned => "unowned",
            Look::Address => "address",
            Look::Dangling => "dangling",
        }
    }

    /// A line that ends at `x`, `y`, heading right if `direction` is 1 and left if it is -1.
    fn draw(self, line: String, (x, y): (f64, f64), direction: f64) -> Html {
        let back = -direction * HEAD_LENGTH;
        html! {
            <g class={format!("arrow arrow-{}", self.name())}>
                <path class="shaft" d={line}/>
                <path class="tip" d={format!("M{x:.2} {y:.2}l{back} -.28v.56z")}/>
            </g>
        }
    }
}

/// Where a reference is stored.
struct Tail<'a> {
    is_in_frame: bool,
    y: f64,
    is_borrowed: bool,
    field: &'a FieldView,
}

fn frame_rows(frame: &StackFrame) -> usize {
    1 + frame.values.len() + usize::from(frame.hidden_values > 0)
}

fn object_rows(object: &HeapObject) -> usize {
    1 + object.view.fields.len().min(SHOWN_FIELDS + 1)
}

/// The top of each box, and then the bottom of the last.
fn tops(rows: impl Iterator<Item = usize>) -> Vec<f64> {
    let mut tops = vec![0.0];
    for count in rows {
        tops.push(tops[tops.len() - 1] + count as f64 * ROW + GAP);
    }
    tops
}

pub fn view(scene: &Scene, on_visit: &Callback<Spot>) -> Html {
    let moment = &scene.moment;
    let frame_tops = tops(moment.frames.iter().map(frame_rows));
    let object_tops = tops(moment.objects.iter().map(object_rows));
    let middle = |top: f64, row: usize| top + (row as f64 + 0.5) * ROW;
    let mut tails = Vec::new();
    for (frame, &top) in moment.frames.iter().zip(&frame_tops) {
        tails.extend(
            frame
                .values
                .iter()
                .zip(1..)
                .map(|((ownership, field), row)| Tail {
                    is_in_frame: true,
                    y: middle(top, row),
                    is_borrowed: *ownership == Ownership::Guaranteed,
                    field,
                }),
        );
    }
    let mut heads = HashMap::new();
    for (object, &top) in moment.objects.iter().zip(&object_tops) {
        heads.insert(object.view.id, (middle(top, 0), object.view.is_freed));
        tails.extend(
            object
                .view
                .fields
                .iter()
                .zip(1..=SHOWN_FIELDS)
                .map(|(field, row)| Tail {
                    is_in_frame: false,
                    y: middle(top, row),
                    is_borrowed: false,
                    field,
                }),
        );
    }
    let arrows = arrows(&tails, &heads);
    let height = frame_tops
        .iter()
        .chain(&object_tops)
        .copied()
        .fold(ROW, f64::max);
    let hidden = |count: usize, noun: &str| {
        (count > 0).then(|| format!(" · {} left out", counted(count, noun)))
    };
    html! {
        <div class="memory">
            <div class="memory-heads">
                <h3>{"Call stack"}{hidden(moment.hidden_frames, "caller")}</h3>
                <h3>{"Heap and slots"}{hidden(moment.hidden_objects, "older one")}</h3>
            </div>
            <div class="memory-picture">
                <ol aria-label="Call stack">
                    for frame in &moment.frames { {frame_box(frame, on_visit)} }
                    if moment.frames.is_empty() { <li class="nothing">{"empty"}</li> }
                </ol>
                <ol aria-label="Heap">
                    if moment.objects.is_empty() { <li class="nothing">{"empty"}</li> } else { {for moment.objects.iter().map(object_box)} }
                </ol>
                <svg viewBox={format!("0 0 {WIDTH} {height:.2}")} style={format!("height:{height:.2}em")} aria-hidden="true">
                    {for arrows.values().rev().flatten().cloned()}
                </svg>
            </div>
            <ul class="arrow-key" aria-hidden="true">
                for look in arrows.keys() {
                    <li><svg viewBox="0 0 2.4 1">{look.draw("M0 .5H1.8".into(), (2.4, 0.5), 1.0)}</svg>{look.name()}</li>
                }
            </ul>
        </div>
    }
}

/// References from frames cross the gap; those between objects swing round the right side.
fn arrows(tails: &[Tail], heads: &HashMap<ObjectId, (f64, bool)>) -> BTreeMap<Look, Vec<Html>> {
    let mut drawn = BTreeMap::<_, Vec<_>>::new();
    for tail in tails {
        for &(kind, target) in tail.field.edges.iter().take(SHOWN_FIELDS) {
            let Some(&(to, is_freed)) = heads.get(&target) else {
                continue;
            };
            let look = match kind {
                _ if is_freed => Look::Dangling,
                EdgeKind::Strong if tail.is_borrowed => Look::Borrowed,
                EdgeKind::Strong => Look::Strong,
                EdgeKind::Weak => Look::Weak,
                EdgeKind::Uncounted => Look::Unowned,
                EdgeKind::Address => Look::Address,
            };
            let (start, end, bend, direction) = if tail.is_in_frame {
                (
                    BOX_WIDTH,
                    HEAP_LEFT,
                    (BOX_WIDTH + HEAP_LEFT - HEAD_LENGTH) / 2.0,
                    1.0,
                )
            } else {
                let side = HEAP_LEFT + BOX_WIDTH;
                (
                    side,
                    side,
                    side + (1.5 + (to - tail.y).abs() / 6.0).min(3.0),
                    -1.0,
                )
            };
            let (from, neck) = (tail.y, end - direction * HEAD_LENGTH);
            let line = format!(
                "M{start} {from:.2}C{bend:.2} {from:.2} {bend:.2} {to:.2} {neck:.2} {to:.2}"
            );
            drawn
                .entry(look)
                .or_default()
                .push(look.draw(line, (end, to), direction));
        }
    }
    drawn
}

fn field_row(name: &str, class: &'static str, text: &str) -> Html {
    html!(<div class="field" title={format!("{name} {text}")}><span {class}>{name}</span><span>{text}</span></div>)
}

fn frame_box(frame: &StackFrame, on_visit: &Callback<Spot>) -> Html {
    let at = frame.at;
    html! {
        <li class="cell-box frame">
            <button class="box-head" title={frame.title.clone()} onclick={on_visit.reform(move |_| at)}><span>{&frame.title}</span></button>
            for (ownership, value) in &frame.values { {field_row(&value.name, ownership_class(*ownership), &value.text)} }
            if frame.hidden_values > 0 { {field_row("", "", &format!("and {} more", frame.hidden_values))} }
        </li>
    }
}

fn object_box(HeapObject { view, is_touched }: &HeapObject) -> Html {
    let note = match (view.count, view.kind) {
        _ if view.is_freed => "freed".into(),
        _ if view.is_deinitializing => "in deinit".into(),
        (Some(count), _) => format!("count {count}"),
        (None, ObjectKind::Global) => "global".into(),
        (None, ObjectKind::Outside) => "outside".into(),
        (None, _) => "slot".into(),
    };
    let class = classes!(
        "cell-box",
        if view.count.is_some() {
            "object"
        } else {
            "slot"
        },
        is_touched.then_some("touched"),
        (view.is_freed || view.is_deinitializing).then_some("dead"),
    );
    let hidden_fields = view.fields.len().saturating_sub(SHOWN_FIELDS);
    html! {
        <li key={view.id.as_u32()} {class} data-object={view.name.clone()}>
            <div class="box-head" title={view.name.clone()}><span>{&view.name}</span><b>{note}</b></div>
            for field in view.fields.iter().take(SHOWN_FIELDS) {
                {field_row(if view.fields.len() == 1 && field.name == "0" { "" } else { &field.name }, "", &field.text)}
            }
            if hidden_fields > 0 { {field_row("", "", &format!("and {hidden_fields} more"))} }
        </li>
    }
}
