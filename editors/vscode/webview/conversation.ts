import type { Entry, FromView, ToView } from "../src/conversation/messages";
import { byId, onSend, prompt } from "./box";
import { renderMarkdown } from "./markdown";

declare function acquireVsCodeApi(): {
  postMessage(message: FromView): void;
  getState(): { draft: string } | undefined;
  setState(state: { draft: string }): void;
};

const host = acquireVsCodeApi();
const list = byId("entries");
let shown: Entry[] = [];

function render({ entries, busy, asking, answerable, attached }: Extract<ToView, { type: "state" }>): void {
  const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
  // Entries that have not changed stay, and so does a selection in them.
  let same = 0;
  while (
    same < entries.length &&
    entries[same]?.text === shown[same]?.text &&
    entries[same]?.kind === shown[same]?.kind
  )
    same++;
  while (list.children.length > same) list.lastElementChild?.remove();
  list.append(...entries.slice(same).map(article));
  shown = entries;

  list.setAttribute("aria-busy", String(busy && !asking));
  byId("send").hidden = busy && !answerable;
  prompt.placeholder = answerable ? "Your answer" : "Ask about this project";
  byId("stop").hidden = !busy;
  byId("answer").hidden = !asking;
  byId("attached").hidden = !attached;
  byId("attached").textContent = `${attached ?? ""} ×`;
  if (atEnd) list.scrollTop = list.scrollHeight;
}

function article({ kind, text }: Entry): HTMLElement {
  const element = document.createElement("article");
  element.className = kind;
  if (kind === "step") element.title = text;
  element.append(...(kind === "reply" ? renderMarkdown(text) : [text]));
  return element;
}

function send(): void {
  if (prompt.readOnly || byId("send").hidden || !prompt.value.trim()) return;
  prompt.readOnly = true;
  list.scrollTop = list.scrollHeight;
  host.postMessage({ type: "send", text: prompt.value });
}

function sent(error?: string): void {
  prompt.readOnly = false;
  byId("error").textContent = error ?? "";
  if (error === undefined) prompt.value = "";
  host.setState({ draft: prompt.value });
}

window.addEventListener("message", ({ data }: MessageEvent<ToView>) => {
  if (data.type === "state") render(data);
  if (data.type === "sent") sent(data.error);
  if (data.type === "focus") prompt.focus();
});
prompt.addEventListener("input", () => host.setState({ draft: prompt.value }));
onSend(send);
byId("stop").addEventListener("click", () => host.postMessage({ type: "stop" }));
byId("answer").addEventListener("click", () => host.postMessage({ type: "answer" }));
byId("attached").addEventListener("click", () => host.postMessage({ type: "detach" }));

prompt.value = host.getState()?.draft ?? "";
host.postMessage({ type: "ready" });
