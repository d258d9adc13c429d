/** An element for text that has code between backticks. */
export function sentence(text: string): HTMLElement {
  const element = Object.assign(document.createElement("span"), { className: "sentence" });
  const parts = text.split("`");
  element.append(...parts.map((part, index) => (index % 2 ? Object.assign(document.createElement("code"), { textContent: part }) : part)));
  return element;
}
