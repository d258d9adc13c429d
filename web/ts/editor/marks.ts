// What the core says about the text, drawn over it.

import type { Diagnostic } from "@codemirror/lint";
import { ChangeSet, type Extension, type Range, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { sentence } from "./sentence";

// These mirror `ossa::view`.
export interface TextRange {
  from: number;
  to: number;
}

export interface Problem {
  severity: "Error" | "Warning";
  message: string;
  labels: { text: string; range?: TextRange }[];
  repair?: { title: string };
}

export interface Layer {
  extension: Extension;
  set(decorations: Range<Decoration>[]): StateEffect<DecorationSet>;
  /** Leaves the editor alone if it shows these already, as it does after most keystrokes. */
  show(view: EditorView, decorations: Range<Decoration>[]): void;
}

/** Decorations that are replaced as a whole, and move with edits in between. */
export function layer(): Layer {
  const replace = StateEffect.define<DecorationSet>();
  const extension = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (old, transaction) => transaction.effects.findLast((effect) => effect.is(replace))?.value ?? old.map(transaction.changes),
    provide: (field) => EditorView.decorations.from(field),
  });
  const set: Layer["set"] = (decorations) => replace.of(Decoration.set(decorations, true));
  const show: Layer["show"] = (view, decorations) => {
    const effects = set(decorations);
    let differs = false;
    const note = (): void => void (differs = true);
    RangeSet.compare([view.state.field(extension)], [effects.value], ChangeSet.empty(view.state.doc.length), { compareRange: note, comparePoint: note });
    if (differs) view.dispatch({ effects });
  };
  return { extension, set, show };
}

export function clamp({ from, to }: TextRange, text: Text): TextRange {
  return { from: Math.min(from, text.length), to: Math.min(to, text.length) };
}

/** A problem's first label carries its message and repair; the others are hints. */
export function diagnostics(problems: Problem[], text: Text, repair: (index: number) => void): Diagnostic[] {
  return problems.flatMap((problem, index) =>
    problem.labels.flatMap((label, rank): Diagnostic[] => {
      if (!label.range) return [];
      const message = rank === 0 ? [problem.message, label.text].join("\n").trim() : label.text;
      const severity = rank > 0 ? "hint" : problem.severity === "Error" ? "error" : "warning";
      const actions = rank === 0 && problem.repair ? [{ name: problem.repair.title.replaceAll("`", ""), apply: () => repair(index) }] : [];
      return [{ ...clamp(label.range, text), severity, message, actions, renderMessage: () => sentence(message) }];
    }),
  );
}

/** Each label's words, under its line. */
export function inlineLabels(problems: Problem[], text: Text): Range<Decoration>[] {
  const lines = new Map<number, Decoration>();
  for (const problem of problems) {
    for (const [rank, label] of problem.labels.entries()) {
      const start = label.range && text.lineAt(clamp(label.range, text).from).from;
      if (start === undefined || (rank > 0 && lines.has(start))) continue;
      const attributes = { "data-label": (label.text || problem.message).replaceAll("`", "") };
      lines.set(start, Decoration.line({ class: `labelled ${rank > 0 ? "hint" : problem.severity.toLowerCase()}`, attributes }));
    }
  }
  return [...lines].map(([start, decoration]) => decoration.range(start));
}
