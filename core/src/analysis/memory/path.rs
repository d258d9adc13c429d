//! A way into a value, field by field, in the notation of effects lines: `s0.c*.v**`.

use crate::types::Symbol;

/// Which field or case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Index {
    At(u32),
    /// Its type is not declared, so only its name is known.
    Named(Symbol),
}

impl Index {
    pub(super) fn may_be(self, other: Index) -> bool {
        self == other || matches!(self, Index::At(_)) != matches!(other, Index::At(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// `s0`
    Field(Index),
    /// `0`
    Element(u32),
    /// `e0`
    Case(Index),
    /// `x`: the contents of an existential.
    Opened,
    /// `i1`, or `i*` for an offset that is not a constant.
    Offset(Option<u32>),
    /// `c0`: a class's property or a box's field.
    Property(Index),
    /// `ct`
    Tail,
    /// `c*`
    AnyProperty,
    /// `v**`: any number of steps that stay inside the value.
    AnyFields,
    /// `**`: any number of any steps.
    Anything,
}

impl Step {
    /// Whether it follows a reference.
    pub fn enters_object(self) -> bool {
        matches!(self, Step::Property(_) | Step::Tail | Step::AnyProperty)
    }

    pub fn stays_in_value(self) -> bool {
        !self.enters_object() && self != Step::Anything
    }

    /// For steps of fixed length.
    fn may_be(self, other: Step) -> bool {
        match (self, other) {
            (Step::Field(left), Step::Field(right))
            | (Step::Case(left), Step::Case(right))
            | (Step::Property(left), Step::Property(right)) => left.may_be(right),
            (Step::AnyProperty, step) | (step, Step::AnyProperty) => step.enters_object(),
            _ => self == other,
        }
    }

    fn parse(text: &str) -> Option<Step> {
        let number = || text.get(1..)?.parse().ok();
        Some(match text {
            "**" => Step::Anything,
            "v**" => Step::AnyFields,
            "c*" => Step::AnyProperty,
            "ct" => Step::Tail,
            "i*" => Step::Offset(None),
            "x" => Step::Opened,
            _ => match text.as_bytes().first()? {
                b's' => Step::Field(Index::At(number()?)),
                b'e' => Step::Case(Index::At(number()?)),
                b'c' => Step::Property(Index::At(number()?)),
                b'i' => Step::Offset(Some(number()?)),
                _ => Step::Element(text.parse().ok()?),
            },
        })
    }
}

/// Swift's paths hold this many steps too; a longer one becomes `**`.
const CAPACITY: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    /// Right-aligned, so that steps come and go at the front. Unused places hold `Anything`.
    slots: [Step; CAPACITY],
    start: u8,
}

impl Path {
    pub const EMPTY: Path = Path {
        slots: [Step::Anything; CAPACITY],
        start: CAPACITY as u8,
    };

    pub fn of(step: Step) -> Path {
        Path::EMPTY.behind(step)
    }

    /// What cannot be read stands for anything.
    pub fn parse(text: &str) -> Path {
        let mut steps = text.trim().split_terminator('.').rev();
        steps
            .try_fold(Path::EMPTY, |path, step| {
                Some(path.behind(Step::parse(step)?))
            })
            .unwrap_or(Path::of(Step::Anything))
    }

    pub fn steps(&self) -> &[Step] {
        &self.slots[self.start as usize..]
    }

    pub fn is_empty(&self) -> bool {
        self.steps().is_empty()
    }

    pub fn first(&self) -> Option<Step> {
        self.steps().first().copied()
    }

    /// Without its first step.
    pub fn rest(mut self) -> Path {
        if let Some(slot) = self.slots.get_mut(self.start as usize) {
            *slot = Step::Anything;
            self.start += 1;
        }
        self
    }

    /// `step`, then this path.
    pub fn behind(mut self, step: Step) -> Path {
        match (step, self.first()) {
            (Step::Offset(Some(0)), _) | (Step::AnyFields, Some(Step::AnyFields)) => self,
            (Step::Offset(outer), Some(Step::Offset(inner))) => {
                let sum = outer.zip(inner).and_then(|(a, b)| a.checked_add(b));
                self.rest().behind(Step::Offset(sum))
            }
            (Step::Anything, Some(_)) => Path::of(Step::Anything),
            _ if self.start == 0 => Path::of(Step::Anything),
            _ => {
                self.start -= 1;
                self.slots[self.start as usize] = step;
                self
            }
        }
    }

    /// What is left after taking `step`; `None` if the path leads elsewhere.
    pub fn after(self, step: Step) -> Option<Path> {
        match self.first()? {
            Step::Anything => Some(self),
            Step::AnyFields if step.stays_in_value() => Some(self),
            Step::Offset(None) if matches!(step, Step::Offset(_)) => Some(self),
            Step::AnyFields | Step::Offset(None) => self.rest().after(step),
            first => first.may_be(step).then(|| self.rest()),
        }
    }

    fn without_leading(mut self, skip: impl Fn(Step) -> bool) -> Path {
        while self.first().is_some_and(&skip) {
            self = self.rest();
        }
        self
    }

    /// From its first step into an object onwards.
    pub fn past_fields(self) -> Path {
        self.without_leading(Step::stays_in_value)
    }

    pub fn past_offsets(self) -> Path {
        self.without_leading(|step| matches!(step, Step::Offset(_)))
    }

    /// The way to the last object that it enters, without the step into that object.
    pub fn to_last_object(self) -> Path {
        match self.steps().iter().rposition(|step| !step.stays_in_value()) {
            Some(last) if self.steps()[last] == Step::Anything => self,
            last => (self.steps()[..last.unwrap_or(0)].iter())
                .rfold(Path::EMPTY, |path, &step| path.behind(step)),
        }
    }

    /// The most references that it can follow.
    pub fn most_objects(&self) -> usize {
        match self.steps().last() {
            Some(Step::Anything) => usize::MAX,
            _ => self.least_objects(),
        }
    }

    pub fn least_objects(&self) -> usize {
        let steps = self.steps().iter();
        steps.filter(|step| step.enters_object()).count()
    }

    /// Whether everything that this path stands for, `pattern` stands for too.
    pub fn is_within(self, pattern: Path) -> bool {
        match pattern.first() {
            None => self.is_empty(),
            Some(Step::Anything) => true,
            Some(Step::AnyFields) => self.past_fields().is_within(pattern.rest()),
            Some(Step::Offset(None)) => self.past_offsets().is_within(pattern.rest()),
            Some(wanted) => {
                let fits = |step: Step| {
                    step == wanted || (wanted == Step::AnyProperty && step.enters_object())
                };
                self.first().is_some_and(fits) && self.rest().is_within(pattern.rest())
            }
        }
    }

    /// Whether both may reach the same field, or one a part of what the other reaches.
    pub fn may_overlap(self, other: Path) -> bool {
        match (self.first(), other.first()) {
            (None | Some(Step::Anything), _) | (_, None | Some(Step::Anything)) => true,
            (Some(Step::AnyFields), _) | (_, Some(Step::AnyFields)) => {
                self.past_fields().may_overlap(other.past_fields())
            }
            (Some(Step::Offset(None)), _) | (_, Some(Step::Offset(None))) => {
                self.past_offsets().may_overlap(other.past_offsets())
            }
            (Some(left), Some(right)) => {
                left.may_be(right) && self.rest().may_overlap(other.rest())
            }
        }
    }

    /// A path that stands for both.
    pub fn merged(self, other: Path) -> Path {
        let (left, right) = (self.first(), other.first());
        if self == other {
            return self;
        }
        if let Some(step) = left.filter(|_| left == right) {
            return self.rest().merged(other.rest()).behind(step);
        }
        if left.into_iter().chain(right).any(Step::stays_in_value) {
            let rest = self.past_fields().merged(other.past_fields());
            return match rest.first() {
                Some(Step::Anything) => rest,
                _ => rest.behind(Step::AnyFields),
            };
        }
        match left.is_some_and(Step::enters_object) && right.is_some_and(Step::enters_object) {
            true => self.rest().merged(other.rest()).behind(Step::AnyProperty),
            false => Path::of(Step::Anything),
        }
    }
}
