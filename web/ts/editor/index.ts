// The editor that `web/src/editor/` drives.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { diagnosticCount, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView, type ViewUpdate, highlightSpecialChars, keymap, lineNumbers, placeholder, tooltips } from "@codemirror/view";
import { StyleModule } from "style-mod";
import { sil } from "./language";
import { type Problem, type TextRange, clamp, diagnostics, inlineLabels, layer } from "./marks";

export { highlight } from "./language";

// The content security policy refuses the <style> element that CodeMirror would add. A constructed
// sheet is allowed, and as a layer it yields to our own rules.
const sheet = new CSSStyleSheet();
document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
StyleModule.mount = (_root, modules): void =>
  sheet.replaceSync(`@layer codemirror { ${[modules].flat().map((module) => module.getRules()).join("\n")} }`);

/** Scrolling redraws every line in view, so the editor follows a step only once steps pause. */
const FOLLOW_DELAY_MILLISECONDS = 120;

/** Marks a change that the page made, and so need not hear of. */
const fromPage = Annotation.define<true>();
const STEP_LINE = Decoration.line({ class: "step-line" });
const language = new Compartment();
const [mentionLayer, labelLayer, highlightLayer] = [layer(), layer(), layer()];

export class View {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  private mentions: [TextRange, string][] = [];
  private following: number | undefined;
  private selection: { name: string; within: TextRange } | undefined;

  constructor(
    parent: Element,
    label: string,
    private readonly onChange: (from: number, to: number, lines: string) => void,
    private readonly onCaret: (offset: number, value: string | undefined) => void,
    private readonly onViewport: (from: number, to: number) => void,
    private readonly onRepair: (index: number) => void,
  ) {
    this.extensions = [
      lineNumbers(),
      history(),
      highlightSpecialChars(),
      placeholder("Paste SIL here, or drop a file."),
      tooltips({ parent: document.body }),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      language.of(sil(new Map())),
      [mentionLayer, labelLayer, highlightLayer].map(({ extension }) => extension),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      // The page opens a dropped file; CodeMirror would insert it.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      // Scrolling to a line must not scroll the page too, which on a phone would leave the graphs.
      EditorView.scrollHandler.of((view, range, { y, yMargin }) => {
        if (view.hasFocus) return false;
        const { top, bottom } = view.lineBlockAt(range.head);
        const { scrollTop, clientHeight } = view.scrollDOM;
        if (y === "start" || top < scrollTop || bottom > scrollTop + clientHeight - yMargin) view.scrollDOM.scrollTo(0, top - yMargin);
        return true;
      }),
      EditorView.updateListener.of((update) => this.report(update)),
    ];
    this.view = new EditorView({ parent });
  }

  private report(update: ViewUpdate): void {
    const { state, transactions, view } = update;
    if (update.docChanged) this.forget();
    if (update.docChanged && !transactions.some((transaction) => transaction.annotation(fromPage))) this.reportChange(update);
    if (update.viewportChanged || update.docChanged) this.onViewport(view.viewport.from, view.viewport.to);
    const { head, empty } = state.selection.main;
    if (empty && transactions.some((transaction) => transaction.isUserEvent("select"))) {
      const line = state.doc.lineAt(head);
      const names = [...line.text.matchAll(/%[\w$]+/g)];
      this.onCaret(head, names.find(({ 0: name, index }) => index <= head - line.from && head - line.from <= index + name.length)?.[0]);
    }
  }

  /** As whole lines, which never begin or end inside a character. */
  private reportChange({ changes, startState, state }: ViewUpdate): void {
    let [first, last] = [changes.length, 0];
    changes.iterChangedRanges((from, to) => ([first, last] = [Math.min(first, from), to]));
    const [{ from }, { to }] = [startState.doc.lineAt(first), startState.doc.lineAt(last)];
    this.onChange(from, to, state.sliceDoc(from, changes.mapPos(to, 1)));
  }

  /** Drops what holds only for the text as it was. */
  private forget(): void {
    this.mentions = [];
    clearTimeout(this.following);
  }

  open(text: string): void {
    this.forget();
    // Scrolling needs a layout, which the old text already has.
    this.view.scrollDOM.scrollTo(0, 0);
    this.view.setState(EditorState.create({ doc: text, extensions: this.extensions }));
    this.onViewport(this.view.viewport.from, this.view.viewport.to);
  }

  /** Changes only the part that differs, as one edit that can be undone. */
  replace(text: string): void {
    const old = this.view.state.doc.toString();
    const shorter = Math.min(old.length, text.length);
    let [from, kept] = [0, 0];
    while (from < shorter && old[from] === text[from]) from++;
    while (from + kept < shorter && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
    const changes = { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
    this.view.dispatch({ changes, annotations: fromPage.of(true), effects: EditorView.scrollIntoView(from) });
  }

  setOpcodes(opcodes: { name: string; summary: string }[]): void {
    this.view.dispatch({ effects: language.reconfigure(sil(new Map(opcodes.map(({ name, summary }) => [name, summary])))) });
  }

  setProblems(problems: Problem[]): void {
    const { state } = this.view;
    if (problems.length === 0 && diagnosticCount(state) === 0) return;
    this.view.dispatch(setDiagnostics(state, diagnostics(problems, state.doc, this.onRepair)), {
      effects: labelLayer.set(inlineLabels(problems, state.doc)),
    });
  }

  setMentions(mentions: [TextRange, string][]): void {
    this.mentions = mentions.filter(([{ from, to }]) => from < to && to <= this.view.state.doc.length);
    this.drawMentions();
  }

  setSelection(selection: View["selection"]): void {
    this.selection = selection;
    if (this.mentions.length > 0) this.drawMentions();
  }

  private drawMentions(): void {
    const { selection, view } = this;
    const marks = this.mentions.map(([{ from, to }, look]) => {
      const isSelected = selection && selection.within.from <= from && to <= selection.within.to && view.state.sliceDoc(from, to) === selection.name;
      return Decoration.mark({ class: isSelected ? `${look} selected-value` : look }).range(from, to);
    });
    mentionLayer.show(view, marks);
  }

  setHighlight(range: TextRange | undefined): void {
    const { view } = this;
    clearTimeout(this.following);
    const start = range && view.state.doc.lineAt(clamp(range, view.state.doc).from).from;
    highlightLayer.show(view, start === undefined ? [] : [STEP_LINE.range(start)]);
    if (start === undefined || view.hasFocus) return;
    const follow = (): void => view.dispatch({ effects: EditorView.scrollIntoView(start, { yMargin: 60 }) });
    this.following = window.setTimeout(follow, FOLLOW_DELAY_MILLISECONDS);
  }

  /** Scrolling far redraws the editor, which the graphs of this frame need not wait for. */
  reveal(range: TextRange): void {
    const { doc } = this.view.state;
    requestAnimationFrame(() => setTimeout(() => this.view.state.doc === doc && this.goTo(range)));
  }

  private goTo(range: TextRange): void {
    const { view } = this;
    const { from } = clamp(range, view.state.doc);
    const line = view.lineBlockAt(from);
    const depth = (line.top - view.scrollDOM.scrollTop) / view.scrollDOM.clientHeight;
    const isInSight = depth >= 0 && depth < 0.6;
    view.dispatch({ selection: { anchor: from }, effects: isInSight ? [] : EditorView.scrollIntoView(line.from, { y: "start", yMargin: 60 }) });
  }

  destroy(): void {
    this.forget();
    this.view.destroy();
  }
}
