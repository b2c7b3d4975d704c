import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import type { Browser } from "playwright-core";
import type { Task } from "../src/protocol.ts";
import { configure as configureEditor } from "./codeServer.mts";
import { code, configure, disk, openTheWindow, page, squadls, tasks, url } from "./sitting.mts";
import { clickFor, insist, newWindow, until, Workbench } from "./workbench.mts";

const review = ".multiDiffEditor";
const oldLine = (text: RegExp) => code.find(`${review} .editor.original .view-line`, text);
const newLine = (text: RegExp) => code.find(`${review} .editor.modified .view-line`, text);
const thread = (text: string | RegExp) => code.find(".review-widget", text);
const dialog = (text: string | RegExp) => code.find(".monaco-dialog-box", text);
const titleButton = (name: string) => code.button(name, ".editor-actions");
const show = async (id: string) => JSON.parse(await squadls("task", "show", id, "--json")) as Task;

async function delegate(instruction: string, model = "plain", ...flags: string[]): Promise<string> {
  configure(`scripted/${model}`);
  return squadls("delegate", "--detach", "--agent", "Face", ...flags, instruction);
}

async function openReview(instruction: string, model?: string): Promise<string> {
  const id = await delegate(instruction, model);
  const row = code.row(new RegExp(`${instruction}(ready|vetoed)`));
  await row.waitFor();
  await insist((limit) => row.click({ ...limit, position: { x: 70, y: 10 } }), newLine(/retries.=.5.*Accept/));
  return id;
}

async function acceptRejectAndEditWithDefaultSettings(): Promise<void> {
  const id = await openReview("Decide by hunk");
  await code.putCursor(newLine(/retries.=.5/), 2);
  await insist(
    (limit) => newLine(/retries.=.5/).click({ ...limit, button: "right", position: { x: 30, y: 8 } }),
    page.getByRole("menu"),
  );
  await code.menu("Accept Hunk");
  await oldLine(/legacy/).waitFor({ state: "hidden" });
  await code.row("limits.js+1 -1 left").waitFor();
  await newLine(/2.files,.\+2.-2.left/).waitFor();
  await code.picture("left");

  const link = code.find(".monaco-hover a", "Reject Hunk");
  await insist((limit) => newLine(/More.retries/).hover({ ...limit, position: { x: 30, y: 8 } }), link);
  await link.click();
  await newLine(/More.retries/).waitFor({ state: "hidden" });

  await code.putCursor(newLine(/2.\*.timeout/), 18);
  await code.press("End");
  const long = " // mine, and long enough to leave the window";
  await page.keyboard.insertText(long);
  await code.find(".tab.dirty").waitFor();
  await code.press("Control+s");
  await code.row("you have edited its change to docs/notes.md").waitFor();

  // The hints of a long line go below it or, with no short line near, before its code.
  await newLine(/^\}\W*Accept/).waitFor();
  await page.keyboard.insertText(`\n${long}\n${long}`);
  await code.find(".tab.dirty").waitFor();
  await code.press("Home", "Home", "Control+s");
  await newLine(/Accept.*Reject.*return.2/).waitFor();
  await code.picture("long-line");

  await titleButton("Accept All").dblclick();
  await code.closed("Review");
  assert.match(disk("limits.js"), /retries = 5;\nconst timeout.*2 \* timeout; \/\/ mine/s);
  assert.match(disk("docs/notes.md"), /Few/);
  assert.equal((await show(id)).state, "accepted");
  assert.equal(await code.complaints(), 0, "a double click is no error");
}

async function acceptARemovalAndRevertAmongEdits(): Promise<void> {
  await openReview("Drop a function", "pruner");
  await code.putCursor(oldLine(/return.2;/), 11);
  await code.command("Squad: Accept Hunk");
  await until("the function is gone", () => !disk("limits.js").includes("second"));
  assert.match(disk("limits.js"), /retries = 3/);

  await code.open("limits.js");
  await page.keyboard.insertText("// mine\n");
  await code.find(".tab.dirty").waitFor();
  await code.command("Squad: Revert Task");
  await code.pick("Drop a function");
  await code.command("Notifications: Show Notifications");
  assert.doesNotMatch(
    await code
      .find(".notifications-center", /edits of your own.*Reverted task|Reverted task.*edits of your own/s)
      .innerText(),
    /Not saved yet:/,
  );
  await code.respond("edits of your own there: limits.js", "Save", code.find(".tab.active:not(.dirty)"));
  assert.match(disk("limits.js"), /mine.*function second/s);
}

async function agreeInTwoWindows(): Promise<void> {
  configureEditor("Machine", { "diffEditor.codeLens": true, "workbench.editor.enablePreview": true });
  const other = new Workbench(await newWindow(page.context().browser() as Browser));
  try {
    const [id] = await Promise.all([delegate("Seen twice"), openTheWindow(other)]);
    await other.open("limits.js");
    const lens = code
      .find(`${review} .editor.modified`, /retries.=.5/)
      .getByText("Accept Hunk")
      .first();
    const row = code.row(/Seen twiceready/);
    await insist((limit) => row.click({ ...limit, position: { x: 70, y: 10 } }), lens);
    await code.picture("lenses");
    await clickFor(code.row(/^notes.md/), code.find(".tab.active", "notes.md"));
    await code.find(".tab", "Review").click(); // It was no preview.
    await clickFor(lens, code.row("limits.js+1 -1 left"));
    await other.row("limits.js+1 -1 left").waitFor();
    await other.find(".codelens-decoration", "+2 -2 left").waitFor();
    await other.line(/retries.=.5/).waitFor();

    const notes = other.row(/^notes.md/);
    await insist(async (limit) => {
      await notes.hover(limit);
      await notes.getByRole("button", { name: "Reject File" }).dblclick(limit);
    }, other.row("you have edited its change to docs/notes.md"));
    await oldLine(/This.diff.has.changed/).waitFor();
    await code.row(/^notes.md/).waitFor({ state: "detached" });

    await code.command("Squad: Undo My Edits and Rejections");
    await notes.waitFor();
    await oldLine(/This.diff.has.changed/).waitFor({ state: "hidden" });
    await newLine(/More.retries/).waitFor();
    await squadls("task", "accept", id);
    await newLine(/^accepted/).waitFor();
    assert.match(disk("docs/notes.md"), /More/);
    assert.equal(await other.complaints(), 0, "a double click is no error");
  } finally {
    configureEditor("Machine", {});
    await other.page.close();
  }
}

async function overrideForOneFileOnly(): Promise<void> {
  const id = await openReview("Past a veto", "strict");
  await oldLine(/^vetoed$/).waitFor(); // On the red side.
  await oldLine(/far.from.any.hunk/).waitFor();
  await code.picture("vetoed");
  const hint = newLine(/retries.=.5/).getByText("Accept", { exact: true });
  await insist((limit) => code.follow(hint, limit), dialog("Override the veto?"));
  await dialog("limits.js:10: This is far from any hunk.").getByRole("button", { name: "Override and Accept" }).click();
  await code.row("limits.js+1 -1 left").waitFor();
  await code.putCursor(newLine(/2.\*.timeout/), 18);
  await code.command("Squad: Accept File");
  await until("the rest of that file goes in unasked", () => disk("limits.js").includes("2 * timeout"));

  await squadls("task", "revert", id);
  await oldLine(/legacy/).waitFor();
  await clickFor(titleButton("Override Veto and Accept"), dialog("Override the veto?"));
  await code.button("Cancel", ".monaco-dialog-box").click();
  assert.doesNotMatch(disk("limits.js"), /retries = 5/);
}

async function loseNoComment(): Promise<void> {
  const id = await openReview("Comment on it");
  await code.putCursor(oldLine(/legacy/), 3);
  await code.command("Squad: Comment on This Line");
  await code.enter("Comment on limits.js:3", "Keep this");
  await thread(/not sent yet.*Keep this/s).waitFor();
  const [comment] = (await show(id)).comments ?? [];
  assert.deepEqual([comment?.removed, comment?.code], [true, "const legacy = true;"]);

  await code.writeComment((limit) => thread("Keep this").locator(".review-thread-reply-button").click(limit), "Half");
  await clickFor(titleButton("Accept All"), dialog(/not added it.*Half/s));
  await code.button("Go On Without It", ".monaco-dialog-box").click();
  await dialog("You have not sent your 1 comment").getByRole("button", { name: "Cancel" }).click();
  await clickFor(thread("Keep this").getByRole("button", { name: "Add Comment" }), thread(/not sent.*not sent/s));

  await squadls("task", "revise", id, "From elsewhere");
  await oldLine(/This.diff.has.changed/).waitFor();
  await thread("Keep this").waitFor({ state: "detached" });
  assert.match(await squadls("task", "log", id), /legacy = true.*Keep this/);
  await insist((limit) => code.follow(code.find(".detected-link", /Open.it.again/), limit), newLine(/Revised/));
}

async function openOnOldCommentsAndQuestions(): Promise<void> {
  const id = await delegate("From before");
  await code.row(/From beforeready/).waitFor();
  await page.goto(`${url}/healthz`); // The window would write its own state over this.
  for (let n = 0; n < 4; n++) await delegate("Asked before", "curious");
  await until("all have asked", async () => (await tasks()).filter((task) => task.question).length === 4);
  await page.evaluate(storeState, { [`comments.${id}`]: [{ path: "limits.js", line: 2, message: "Why five?" }] });
  await openTheWindow();
  await until("the server has it", async () => (await show(id)).comments?.[0]?.code === "const retries = 5;");

  await code.find(".statusbar-item", "4 asking").waitFor();
  await code.command("Notifications: Show Notifications");
  await code.find(".notifications-center .monaco-list-row[aria-setsize='3']", "How many?").waitFor();
}

/** Runs in the browser, where code-server keeps an extension's workspaceState. */
async function storeState(state: object): Promise<void> {
  const done = <T,>(request: IDBRequest<T>) =>
    new Promise<T>((resolve) => (request.onsuccess = () => resolve(request.result)));
  for (const { name = "" } of await indexedDB.databases()) {
    if (!name.startsWith("vscode-web-state-db-") || name.includes("global")) continue;
    const items = (await done(indexedDB.open(name))).transaction("ItemTable", "readwrite").objectStore("ItemTable");
    await done(items.put(JSON.stringify(state), "squadls.squadls"));
  }
}

async function cancelTheTaskThatRuns(): Promise<void> {
  await openReview("In front");
  const id = await delegate("At work", "slow");
  await until("it has changed files", async () => (await squadls("task", "log", id)).includes("notes.md"));
  await code.command("Squad: Steer Task");
  const message = (await code.request("Steer “At work”")).getByRole("textbox");
  await message.fill("Half a thought");
  await message.press("Escape");
  await code.request("New task");
  await code.command("Squad: Cancel Task");
  await code.pick("At work");
  const row = code.row(/At workcancelled/);
  await row.waitFor();
  await insist((limit) => row.click({ ...limit, position: { x: 70, y: 10 } }), code.find(".tab.active", "At work"));
  await clickFor(titleButton("Accept Unfinished Work"), dialog("Accept unfinished work?"));
  await code.button("Cancel", ".monaco-dialog-box").click();
  await titleButton("Request Revision").click();
  await code.request("Revise “At work”");
  assert.equal(await message.inputValue(), "Half a thought");
  await message.press("Escape");
}

async function tellTasksApart(): Promise<void> {
  for (const line of [6, 10]) await delegate("Write tests", "curious", "--file", `limits.js:${line}-${line + 2}`);
  for (const line of [6, 10]) {
    await code.toast(`Face asks, for “Write tests (limits.js:${line})”: How many?`).waitFor();
    await code.row(`Write tests (limits.js:${line})`).waitFor();
  }
  await code.picture("two-questions");
}

async function seeAConflictAndWhatStays(): Promise<void> {
  await delegate("Conflict");
  await code.row(/Conflictready/).waitFor();
  writeFileSync("limits.js", disk("limits.js").replace("return timeout", "return 3 * timeout"));
  await code.rowButton(/Conflictready/, "Accept All", code.find(".tab", "the squad's ↔ yours"));
  await code.line(/2.\*.timeout/).waitFor();
  await code.line(/3.\*.timeout/).waitFor();
  await code.find(".statusbar-item", "Ln 19,").waitFor();
  await code.row("Conflict in limits.js:19").waitFor();
  await code.picture("conflict");
  await code.clearNotifications();

  await clickFor(code.row(/^notes.md/), code.find(".tab.active", "notes.md"));
  await clickFor(titleButton("Accept File"), code.row(/notes.md.*accepted/));
  await clickFor(titleButton("Discard Task"), dialog("Discard “Conflict”?"));
  await code.button("Discard", ".monaco-dialog-box").click();
  await code.respond("docs/notes.md stays in your project", "Revert", code.find(".notifications-center", "Reverted"));
  await until("it is out again", () => disk("docs/notes.md").includes("Few"));
}

export const reviewSteps = [
  acceptRejectAndEditWithDefaultSettings,
  overrideForOneFileOnly,
  acceptARemovalAndRevertAmongEdits,
  agreeInTwoWindows,
  loseNoComment,
  openOnOldCommentsAndQuestions,
  cancelTheTaskThatRuns,
  tellTasksApart,
  seeAConflictAndWhatStays,
];
