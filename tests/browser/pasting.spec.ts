import type { Locator } from "@playwright/test";
import { type Lab, expect, linkTo, test } from "./lab";

const SIL = `sil [ossa] @f : $@convention(thin) (@guaranteed Builtin.NativeObject) -> () {
bb0(%0 : @guaranteed $Builtin.NativeObject):
  %7 = copy_value %0 // user: %8
  destroy_value %7 // id: %8
  %9 = tuple ()
  return %9 // id: %10
}
`;

const COMPLAINT = `Begin Error in Function: 'f'
Found over consume?!
Value:   %7 = copy_value %0 // users: %8, %11
User:   destroy_value %7 // id: %11

End Error in Function: 'f'
Found ownership error?!
`;

const STACK = "Stack dump:\n0.\tProgram arguments: swift-frontend a.swift\n";

function problems(lab: Lab): Locator {
  return lab.page.getByRole("region", { name: "Problems" });
}

const FORMS: [name: string, text: string, notice?: RegExp][] = [
  ["compiler warnings", `a.swift:3:7: warning: unused value\n  let x = 1\n      ^\n${SIL}`, /Set aside 3 lines of compiler messages/],
  ["a Markdown fence", `It fails here:\n\`\`\`sil\n${SIL}\`\`\`\nAny idea?`, /lines of Markdown/],
  ["colour codes", SIL.replace("copy_value", "\u001B[1;32mcopy_value\u001B[0m"), /2 terminal colour codes/],
  ["non-breaking spaces", SIL.replace("  %9", "\u00A0\u00A0%9"), /2 invisible characters/],
  ["CRLF, a byte-order mark and tabs", `\uFEFF${SIL.replaceAll("\n  ", "\n\t").replaceAll("\n", "\r\n")}`],
  ["Compiler Explorer's filtered output", `${SIL.replaceAll(/ \/\/.*/g, "")}Compiler returned: 0\n`, /Set aside 1 line/],
];

for (const [name, text, notice] of FORMS) {
  test(`SIL is read through ${name}`, async ({ lab }) => {
    await lab.open();
    await lab.paste(text);
    await expect(lab.before).toContainText("%7 = copy_value %0");
    await (notice ? expect(problems(lab)).toContainText(notice) : expect(problems(lab)).toHaveCount(0));
  });
}

test("a lit test's passes fill the pipeline once, and those we lack are named", async ({ lab, page }) => {
  await lab.open();
  await lab.paste(`// RUN: %target-sil-opt -enable-sil-verify-all -opt-mode=speed -sil-combine -copy-propagation %s | %FileCheck %s\n${SIL}`);
  const chips = page.locator(".chip-name");
  await expect(chips).toHaveText([/^copy-propagation/]);
  await expect(lab.before.locator(".row.removed")).toHaveCount(2);
  await expect(problems(lab)).toContainText("does not have -sil-combine");
  await lab.addPass("destroy-hoisting");
  await lab.prepend("// A note.\n");
  await expect(chips).toHaveCount(2);
});

test("a link keeps its own pipeline, whatever its RUN line says", async ({ lab, page }) => {
  await lab.open(linkTo(`// RUN: sil-opt -copy-propagation %s\n${SIL}`, ["destroy-hoisting"]));
  await expect(page.locator(".chip-name")).toHaveText([/^destroy-hoisting/]);
});

test("a crash dump opens its function, with its numbers and the complaint marked", async ({ lab, page }) => {
  await lab.open();
  await lab.paste(`${COMPLAINT}${SIL.replace("  %9", "  destroy_value %7 // id: %11\n  %9")}${STACK}`);
  await expect(page.locator(".finding")).toContainText("Swift's verifier said: Found over consume?!");
  await expect(lab.before.locator(".row:has(.mark)")).toHaveText(["%7 = copy_value %0", "destroy_value %7"]);
  await expect(problems(lab)).toContainText("lines of the crash report");
});

test("a crash dump without its function names the flag that prints one", async ({ lab }) => {
  await lab.open();
  await lab.paste(COMPLAINT + STACK);
  await expect(problems(lab)).toContainText("-Xllvm -sil-print-on-error");
  await expect(problems(lab)).toContainText("Found over consume?!");
});

test("Swift source gets the command that turns it into SIL", async ({ lab }) => {
  await lab.open();
  await lab.paste('func greet() {\n  print("hello")\n}\n');
  await expect(problems(lab).locator("code")).toContainText(["swiftc -emit-silgen example.swift"]);
});
