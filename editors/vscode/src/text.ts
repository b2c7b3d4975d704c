/** Breaks up icons and links, which labels and notifications would otherwise honour. */
export function inert(text: string): string {
  return text.replace(/([$\]])\(/g, "$1\u200b(");
}

export function oneLine(text: string, limit = Infinity): string {
  const line = text.trim().replace(/\s+/g, " ");
  const start = line.slice(0, limit - 1).toWellFormed();
  return line.length > limit ? `${start.trimEnd()}…` : line;
}

/** Fits anyone's words into a label or a notification. */
export function brief(text: string, limit = 80): string {
  return inert(oneLine(text, limit));
}

export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

export const compact = (n: number): string => n.toLocaleString("en", { notation: "compact" });

/** Joins the parts that are present. */
export function dotted(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
