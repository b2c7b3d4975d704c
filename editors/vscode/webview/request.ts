import type { Assignee, Fields, Form, FromView, ToView } from "../src/request/messages";
import { byId, onSend, prompt } from "./box";

declare function acquireVsCodeApi(): { postMessage(message: FromView): void };

const maxAttempts = 8;
const host = acquireVsCodeApi();
const plan = byId("plan") as HTMLInputElement;
const attempts = byId("attempts") as HTMLSelectElement;
const assignee = byId("assignee") as HTMLSelectElement;
let key = "";
/** Kept apart from its list, which comes later. */
let assigned = "";

function showForm(form: Form, fields: Fields, closable: boolean): void {
  // The extension's copy lacks what was typed while this message was on its way, or while the view was loading.
  if (form.key !== key) prompt.value = fields.text + (key ? "" : prompt.value);
  key = form.key;
  byId("title").textContent = byId("title").title = form.title;
  byId("about").textContent = form.about;
  byId("send").textContent = form.button;
  byId("close").hidden = !closable;
  byId("options").hidden = !form.options;
  prompt.placeholder = form.placeholder;
  plan.checked = fields.plan === true;
  attempts.value = fields.attempts ? String(fields.attempts) : "";
  assignee.value = assigned = fields.assignee ?? "";
  report();
}

function showAssignees(all: Assignee[]): void {
  assignee.replaceChildren(new Option("Agent", ""), ...all.map(({ label, value }) => new Option(label, value)));
  assignee.hidden = all.length === 0;
  assignee.value = assigned;
  if (assignee.selectedIndex >= 0) return;
  assignee.value = assigned = ""; // That agent has gone.
  report();
}

function showStatus({ attached, busy, error }: Extract<ToView, { type: "status" }>): void {
  prompt.readOnly = (byId("send") as HTMLButtonElement).disabled = busy;
  byId("error").textContent = error ?? "";
  byId("attached").replaceChildren(...attached.map(chip));
}

function chip(name: string, index: number): HTMLElement {
  const button = document.createElement("button");
  Object.assign(button, { className: "chip", textContent: `${name} ×`, title: "Leave this out" });
  button.addEventListener("click", () => host.postMessage({ type: "detach", index }));
  return button;
}

function report(): void {
  const fields = { text: prompt.value, plan: plan.checked, attempts: Number(attempts.value), assignee: assigned };
  if (key) host.postMessage({ type: "change", key, fields });
}

function paste(file: File): void {
  const reader = new FileReader();
  reader.addEventListener("load", () => {
    const url = reader.result as string;
    host.postMessage({ type: "paste", name: file.name, base64: url.slice(url.indexOf(",") + 1) });
  });
  reader.readAsDataURL(file);
}

window.addEventListener("message", ({ data }: MessageEvent<ToView>) => {
  if (data.type === "form") showForm(data.form, data.fields, data.closable);
  if (data.type === "sent" && data.key === key) prompt.value = "";
  if (data.type === "focus") prompt.focus();
  if (data.type === "assignees") showAssignees(data.assignees);
  if (data.type === "status") showStatus(data);
});
assignee.addEventListener("input", () => (assigned = assignee.value));
document.addEventListener("input", report);
document.addEventListener("keydown", ({ key, isComposing }) => {
  if (key === "Escape" && !isComposing) host.postMessage({ type: "close" });
});
onSend(() => host.postMessage({ type: "send" }));
prompt.addEventListener("paste", ({ clipboardData }) => {
  // A spreadsheet or a word processor copies a picture of its text too.
  if (!clipboardData?.getData("text/plain")) [...(clipboardData?.files ?? [])].forEach(paste);
});
for (const type of ["attach", "close"] as const) {
  byId(type).addEventListener("click", () => host.postMessage({ type }));
}

attempts.add(new Option("Attempts", ""));
for (let n = 1; n <= maxAttempts; n++) attempts.add(new Option(n === 1 ? "1 attempt" : `${n} attempts`, String(n)));
assignee.hidden = true;
host.postMessage({ type: "ready" });
