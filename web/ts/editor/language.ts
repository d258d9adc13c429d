// Colours SIL a line at a time. The real parser is in the worker; this only has to look right.

import { type CompletionContext, type CompletionResult, autocompletion } from "@codemirror/autocomplete";
import { StreamLanguage, type StringStream, syntaxHighlighting, syntaxTree } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { type Tooltip, hoverTooltip } from "@codemirror/view";
import { Tag, highlightCode, tagHighlighter } from "@lezer/highlight";
import { sentence } from "./sentence";

/** Each opcode's one-sentence summary. */
export type Opcodes = ReadonlyMap<string, string>;

interface State {
  inBody: boolean;
  /** Whether the next word is an instruction's opcode. */
  opcodeIsNext: boolean;
  /** Whether the last line stopped in the middle of an instruction. */
  continues: boolean;
}

/** In the order they are tried. */
const PATTERNS = Object.entries({
  remark: /\/\/.*/,
  literal: /"(?:\\.|[^"\\])*"?|-?\d\w*|undef\b/,
  value: /%[\w$]+/,
  block: /bb\w*/,
  flag: /\[[a-z_][\w ]*\]|@(?:owned|guaranteed|unowned|reborrow|in|in_guaranteed|inout\w*|out|convention|callee_\w+|error|yields)\b/,
  callee: /[@#][\w$.]+/,
  typed: /\$\*?[\w.]*|[A-Z][\w.]*/,
  word: /\w+/,
});
const TOKEN = new RegExp(`${PATTERNS.map(([, { source }]) => `(${source})`).join("|")}|[\\s(),:=<>]+|[^]`, "y");
const DECLARATION = /^(sil\w*|import|class|struct|enum|protocol|extension|final|func|var|let|case|init|deinit|public|private|hidden|shared)$/;
const CLASSES: Record<string, string> = {
  remark: "comment", literal: "literal", value: "value", block: "block", flag: "flag", callee: "name", typed: "type",
  declaration: "keyword", opcode: "opcode", unknownOpcode: "unknown-opcode",
};
const TAGS: Record<string, Tag> = Object.fromEntries(Object.keys(CLASSES).map((name) => [name, Tag.define()]));
const highlighter = tagHighlighter(Object.entries(TAGS).map(([name, tag]) => ({ tag, class: `sil-${CLASSES[name]}` })));

function beginLine(line: string, state: State): void {
  const code = line.replace(/\/\/.*/, "").trim();
  const isHeader = /^sil\s/.test(code);
  if (isHeader || code.startsWith("}")) state.inBody = isHeader && code.endsWith("{");
  const isLabel = /^\w+\s*(\(.*\))?\s*:$/.test(code);
  state.opcodeIsNext = state.inBody && !isHeader && !isLabel && !state.continues && !/^[[:,-]/.test(code);
  state.continues = !isLabel && /([,:(]|->)$/.test(code);
}

function nextToken(stream: StringStream, state: State, opcodes: Opcodes): string | null {
  if (stream.sol()) beginLine(stream.string, state);
  TOKEN.lastIndex = stream.pos;
  const groups = TOKEN.exec(stream.string);
  stream.pos = TOKEN.lastIndex;
  const kind = PATTERNS.find((_, index) => groups?.[index + 1])?.[0] ?? null;
  if (kind !== "word") return kind;
  if (!state.opcodeIsNext) return (!state.inBody || stream.start === 0) && DECLARATION.test(stream.current()) ? "declaration" : null;
  state.opcodeIsNext = false;
  return opcodes.size === 0 || opcodes.has(stream.current()) ? "opcode" : "unknownOpcode";
}

function define(opcodes: Opcodes): StreamLanguage<State> {
  return StreamLanguage.define<State>({
    startState: () => ({ inBody: false, opcodeIsNext: false, continues: false }),
    token: (stream, state) => nextToken(stream, state, opcodes),
    tokenTable: TAGS,
    languageData: { commentTokens: { line: "//" } },
  });
}

function complete(context: CompletionContext, opcodes: Opcodes): CompletionResult | null {
  const word = syntaxTree(context.state).resolveInner(context.pos, -1);
  const isOpcode = /opcode/i.test(word.name);
  if (!isOpcode && !context.explicit) return null;
  // With the whole opcode typed, Enter should start a new line.
  if (!context.explicit && opcodes.has(context.state.sliceDoc(word.from, word.to))) return null;
  const options = [...opcodes].map(([label, summary]) => ({ label, info: () => sentence(summary) }));
  return { from: isOpcode ? word.from : context.pos, options };
}

export function sil(opcodes: Opcodes): Extension {
  const hover = hoverTooltip((view, position, side): Tooltip | null => {
    const { name, from, to } = syntaxTree(view.state).resolveInner(position, side);
    if (!/opcode/i.test(name)) return null;
    const summary = opcodes.get(view.state.sliceDoc(from, to)) ?? "OSSA Lab does not know this instruction, and assumes the worst of its effects.";
    return { pos: from, end: to, above: true, create: () => ({ dom: sentence(summary) }) };
  });
  const completion = autocompletion({ override: [(context) => complete(context, opcodes)], icons: false });
  return [define(opcodes), syntaxHighlighting(highlighter), hover, completion];
}

const plainSil = define(new Map());

/** Fills `element` with coloured SIL. */
export function highlight(element: Element, text: string): void {
  element.replaceChildren();
  const putText = (textContent: string, className: string): void =>
    element.append(Object.assign(document.createElement("span"), { textContent, className }));
  highlightCode(text, plainSil.parser.parse(text), highlighter, putText, () => element.append("\n"));
}
