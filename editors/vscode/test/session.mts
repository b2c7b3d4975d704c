// One sitting with the packaged extension. TestVSCode, in internal/testing/e2e, runs it in the project of story.txtar.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { configure, extensions, startCodeServer } from "./codeServer.mts";
import { clickFor, insist, openBrowser, until, Workbench } from "./workbench.mts";

const [url, page] = await Promise.all([startCodeServer(), openBrowser()]);
const code = new Workbench(page);
const disk = (file: string) => readFileSync(file, "utf8");
const original = disk("retry.go");
const instruction = "Add a backoff";
const review = ".multiDiffEditor";
const newLine = (text: RegExp) => code.find(`${review} .editor.modified .view-line`, text);
const chat = () => code.webview("#entries[aria-busy]");

async function restrictedModeHasWikiAndSkills(): Promise<void> {
  await page.goto(`${url}/?folder=${process.cwd()}`);
  await code.find(".explorer-viewlet .monaco-list-row", "retry.go").waitFor(); // The window has restored its layout.
  await clickFor(code.find(".activitybar .action-label[aria-label^=Squad]"), code.find(".pane-header", "Squads"));
  await code.find(".welcome-view", "Agents do not run in Restricted Mode").waitFor();
  for (const [view, row] of [
    ["Wiki", "Retry policy"],
    ["Skills", "table-tests"],
  ] as const) {
    await code.pane(view, true);
    await code.row(row).waitFor();
    await code.pane(view, false);
  }
  await code.picture("restricted");

  await clickFor(code.button("Manage Workspace Trust", ".sidebar"), code.find(".workspace-trust-editor"));
  await clickFor(code.button(/^Trust\b/, ".workspace-trust-editor"), code.button("Delegate a Task", ".sidebar"));
}

async function hoverAWikiLink(): Promise<void> {
  await code.open("retry.go");
  await code.find(".detected-link", "retry-policy").waitFor(); // The server has the file.
  const hover = code.find(".monaco-hover", "doubles with each attempt");
  await insist(async (limit) => {
    await code.line("retry-policy").click({ ...limit, position: { x: 120, y: 8 } });
    await code.press("Control+k", "Control+i");
  }, hover);
  await code.picture("wiki-hover");
  await code.press("Escape");
}

async function takeTheTour(): Promise<void> {
  const firstStep = code.find(".getting-started-step", "Choose a model");
  await insist(async (limit) => {
    await code.closeAll(); // Until the tour is registered, the link opens another page.
    await code.find(".welcome-view a", "Take the tour").click(limit);
  }, firstStep);
  await code.picture("welcome");
  await code.closeAll();
}

async function delegateAndChooseAModel(): Promise<void> {
  await code.open("retry_test.go");
  await code.open("retry.go");
  await code.line(/func.Delay/).click();
  await code.press("Home", "Shift+ArrowDown", "Shift+ArrowDown", "Shift+End");
  const action = code.find(".action-widget .monaco-list-row", "Delegate to squad…");
  await insist(() => code.press("Control+."), action);
  await code.picture("lightbulb");
  await action.hover({ force: true }); // The menu takes no click until the mouse has moved.
  await action.click();
  const box = await code.request("About retry.go:13–15");
  await code.send("About retry.go", instruction);

  // Backing out of the picker loses nothing.
  await code.input("Choose a model");
  await code.picture("model");
  await code.pick("anthropic");
  await code.find(".quick-input-list .monaco-list-row", /claude.*\$\d/).waitFor();
  await code.picture("model-prices");
  await (await code.input("Choose a model")).press("Escape");
  await box.getByText("Nothing was sent").waitFor();
  await code.picture("delegate");
  await box.getByRole("textbox").press("Enter");

  await code.pick("Your own server");
  await code.enter("The server's URL", process.env.MODEL_URL ?? "");
  await code.enter("Your API key", "typed-key");
  await code.pick("test");
  await code.find(".monaco-dialog-box", "/test works").getByRole("button", { name: "Send Now" }).click();
  await code.row(instruction).waitFor();
}

async function typeMeanwhileAndAnswer(): Promise<void> {
  await code.line(/package.courier/).click();
  await code.press("End");
  const question = code.toast("Should 429 Too Many Requests be retried too?");
  await question.getByRole("button", { name: "Answer…" }).waitFor();
  await page.keyboard.type(" // typed meanwhile"); // It lands only if the question took no focus.
  await code.line(/typed.meanwhile/).waitFor();
  await code.find(".codelens-decoration", "has a question").waitFor();
  await code.find(".statusbar-item", "1 asking").waitFor();
  await code.command("Squad: Show Task Log");
  await code.find(".panel .view-line", /Face:.wiki_read/).waitFor();
  await code.picture("question");

  await clickFor(question.locator("a", { hasText: "Yes" }), code.find(".statusbar-item", /1 (working|to review)/));
  await code.find(".panel .view-line", /vetoed/).waitFor();
  await code.command("View: Toggle Panel Visibility");
}

async function checkUnsavedCode(): Promise<void> {
  await code.open("retry_test.go");
  await code.line(/func.TestDelay/).click();
  await code.press("End");
  await page.keyboard.insertText(" panic(42)");
  await code.find(".tab.dirty", "retry_test.go").waitFor();
  await code.command("Squad: Run the Check");
  await code.toast("fails in a private copy").waitFor();
  await code.respond("fails in a private copy", "Show Details", code.line(/panic:.42/));
  await code.line(/Detected/).waitFor();
  await code.picture("check");
  await code.command("View: Close Editor");
  await code.open("retry_test.go");
  await code.command("File: Revert File");
  await code.find(".tab.dirty", "retry_test.go").waitFor({ state: "detached" });
  await code.open("retry.go");
}

async function seeTheVetoAndRevise(): Promise<void> {
  await code.row("B.A. Baracus 🛡️ did not approve").waitFor();
  await code.row("proved: TestDelay fails without this change").waitFor();
  await code.row("Check passed").waitFor();
  await code.row(/tokens · \$0\.\d\d/).waitFor();
  await clickFor(code.find(".codelens-decoration a", "was vetoed"), code.find(".tab", "Review"));
  const thread = code.find(`${review} .review-widget`, "This overflows at attempt 36");
  await thread.waitFor();
  await newLine(/^proved:/).waitFor();

  const objections = code.find(".monaco-dialog-box", "The shift overflows");
  await clickFor(code.button("Override Veto and Accept", ".editor-actions"), objections);
  await code.picture("override");
  await code.button("Cancel", ".monaco-dialog-box").click();

  await code.writeComment(
    (limit) => thread.locator(".review-thread-reply-button").click(limit),
    "Agreed. Test attempt 64 too.",
  );
  await clickFor(thread.getByRole("button", { name: "Add Comment" }), thread.getByText("not sent yet"));
  await code.picture("review");
  await code.button("Request Revision", ".editor-actions").click();
  await code.send("Sends your 1 comment too", "Keep it short");
  await code.closed("Review");
}

async function killTheServerAndRestartIt(): Promise<void> {
  await code.toast("Face needs your approval").waitFor();
  // Only this session's server runs from this session's folder of extensions.
  process.kill(
    Number(execFileSync("pgrep", ["-f", `^${extensions}/.*/squadls serve$`], { encoding: "utf8" })),
    "SIGKILL",
  );
  await code.toast("squadls stopped unexpectedly").waitFor();
  await code.find(".welcome-view", "squadls is not running").waitFor();
  assert.equal(await code.complaints(), 1, "a crash makes one message");
  await code.picture("stopped");
  await code.clearNotifications();
  await clickFor(code.button("Restart Server", ".sidebar"), code.row(new RegExp(`${instruction}.*waiting`)));
}

async function approveACall(): Promise<void> {
  await clickFor(code.button("Show the Call", ".notifications-toasts"), code.line(/"command":."go.version"/));
  const request = code.toast("May Face make the call");
  await request.waitFor();
  await code.toast("Face needs your approval").waitFor({ state: "detached" });
  await code.picture("approval");
  await clickFor(request.locator("a", { hasText: /^Allow$/ }), code.find(".statusbar-item", /1 (working|to review)/));
  await code.closed("shell");
  await request.waitFor({ state: "detached" });
}

async function acceptAHunkAndThenTheRest(): Promise<void> {
  await code.row(new RegExp(`${instruction}.*ready`)).waitFor();
  await code.respond("is ready", "Review", code.find(".tab", "Review"));
  await newLine(/doublings.:=.*Accept/).waitFor();
  await code.picture("proof");
  const test = code.find(`${review} .editor.modified .detected-link`, "TestDelay");
  await insist((limit) => code.follow(test, limit), code.find(".tab.active", "retry_test.go (task"));
  await code.find(".statusbar-item", "Ln 5,").waitFor();
  await code.command("View: Close Editor");
  await code.putCursor(newLine(/doublings.:=/), 14);
  await code.press("Control+Alt+y");
  await code.row("+1 -1 left").waitFor();
  await code.picture("hunks");
  await clickFor(code.button("Accept All", ".editor-actions"), code.row("History"));
  await code.closed("Review");

  await until("the clean buffer is saved", () => disk("retry_test.go").includes("Delay(64)"));
  await code.open("retry.go");
  await code.line(/status.==.429/).waitFor();
  assert.equal(disk("retry.go"), original, "a buffer with the user's own edits is not saved for them");
  await code.respond("edits of your own there: retry.go", "Save", code.find(".tab.active:not(.dirty)", "retry.go"));
  const merged = original
    .replace("package courier", "package courier // typed meanwhile")
    .replace("return firstDelay", "doublings := min(attempt, 8)\n\treturn min(firstDelay<<doublings, maxDelay)")
    .replace("status >= 500", "status == 429 || status >= 500");
  await until("both changes are on disk", () => disk("retry.go") === merged);
  await code.find(".tab.dirty").waitFor({ state: "detached" });
  await code.clearNotifications();
}

async function seeANewSkillAndRunATool(): Promise<void> {
  await code.pane("Tasks", false);
  await code.pane("Skills", true);
  mkdirSync(".agents/skills/release-notes");
  writeFileSync(
    ".agents/skills/release-notes/SKILL.md",
    "---\nname: release-notes\ndescription: Draft release notes.\n---\nGroup by audience.\n",
  );
  await code.row("release-notes").hover();
  assert.equal(await code.row("release-notes").locator(".action-label").count(), 0, "it is not squadls' to remove");

  for (const folder of ["kit/lint", "kit/pdf", ".squadls/skills/pdf"]) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(
      `${folder}/SKILL.md`,
      `---\nname: ${folder.split("/").pop()}\ndescription: From ${folder}.\n---\nText.\n`,
    );
  }
  await code.command("Squad: Install Skill from Repository");
  await code.enter("owner/repo@skill", "./kit");
  await code.find(".quick-input-list .monaco-list-row", "From kit/lint").click();
  await code.picture("skill-picker");
  await code.button("OK", ".quick-input-widget").click();
  await code.find(".quick-input-list .monaco-list-row", "Into this workspace").click();
  await code.button("Replace", ".monaco-dialog-box").click();
  await code.rowButton("From kit/pdf", "Remove Skill", code.button("Remove", ".monaco-dialog-box"));
  await code.button("Remove", ".monaco-dialog-box").click();
  await code.row("From kit/pdf").waitFor({ state: "hidden" });
  rmSync("kit", { recursive: true });
  await code.pane("Skills", false);
  await code.clearNotifications();

  await code.command("Squad: Search Wiki");
  await (await code.input("Signing requests")).fill("outage");
  await code.find(".quick-input-list .monaco-list-row", "two requests a minute").waitFor();
  await code.picture("wiki-search");
  await code.press("Escape");

  await code.command("Squad: Run Tool");
  await (await code.input("config_")).fill("file_search");
  await code.pick("file_search");
  await code.enter("Run file_search: pattern", "maxDelay");
  await code.input("glob");
  await code.picture("tool");
  await code.pick("Find lines in files");
  await code.line(/retry_test.go:\d+:/).waitFor();
}

async function askTheOrchestrator(): Promise<void> {
  await code.open("retry.go");
  await code.command("Squad: Ask the Orchestrator");
  const conversation = await chat();
  const message = conversation.getByRole("textbox", { name: "Message" });
  await message.fill("What is the longest pause between attempts?");
  await message.press("Enter");
  await conversation.locator(".reply pre", { hasText: "doublings" }).waitFor();
  await conversation.getByRole("button", { name: "Send" }).waitFor();
  await code.picture("conversation");

  await message.fill("And in HTML?");
  await message.press("Enter");
  await conversation.locator(".reply", { hasText: "<img src=x> [Run](command:squad.restart)" }).waitFor();
  assert.equal(await conversation.locator("img, a").count(), 0, "a model's words stay text");
}

async function mendASquad(): Promise<void> {
  const agent = code.row(/B.A. Baracus.*Test Engineer/);
  await insist(async (limit) => {
    await agent.click(limit); // It takes the focus out of the conversation.
    await agent.click({ ...limit, button: "right" });
    await page.getByRole("menu").waitFor(limit);
    await code.menu("Toggle QA Veto");
  }, code.row("has no QA"));
  await code.rowButton("has no QA", "Fix", code.prompt("Who holds QA's veto?"));
  await code.picture("squads");
  await code.pick("B.A. Baracus");
  await code.row(/B.A. Baracus 🛡️.*Test Engineer/).waitFor();
}

async function revertCommentAndReload(): Promise<void> {
  await code.pane("Tasks", true);
  await code.pane("Squads", false);
  await code.command("View: Toggle Secondary Side Bar Visibility");
  await code.command("Squad: Revert Task");
  await code.pick(instruction);
  await until("the change is out again", () => !/Delay\(64\)|doublings/.test(disk("retry_test.go") + disk("retry.go")));
  await code.find(".tab.dirty").waitFor({ state: "detached" }); // Accepting saves only a clean buffer.
  await code.row(new RegExp(`${instruction}.*ready`)).waitFor();

  await code.command("Squad: Open Task");
  await newLine(/doublings.:=.*Accept/).waitFor();
  await code.putCursor(newLine(/doublings.:=/), 14);
  await code.press("Control+Alt+y");
  await until("the hunk is saved", () => disk("retry.go").includes("doublings"));
  await code.find(`${review} .editor.original .view-line`, /return.firstDelay/).waitFor({ state: "hidden" });

  await code.writeComment(async (limit) => {
    await code.find(`${review} .modified .view-line`, /status.==.429/).hover({ ...limit, position: { x: 4, y: 8 } });
    const editor = code.find(`${review} .editor.modified`, /status.==.429/);
    await editor.locator(".comment-range-glyph.line-hover").click({ ...limit, force: true });
  }, "Use a named constant.");
  await code.press("Control+Enter");
  const comment = code.find(`${review} .review-widget`, /not sent yet.*Use a named constant/s);
  await comment.waitFor();
  await Promise.all([page.waitForEvent("load"), code.command("Developer: Reload Window")]);
  await comment.waitFor();
  await code.command("Focus on Orchestrator View");
  await (await chat()).locator(".reply pre", { hasText: "doublings" }).waitFor();
}

async function answerAwayFromTheToast(): Promise<void> {
  await code.closeAll();
  await code.command("Squad: New Task");
  await code.send("About the whole project", "Name the hash");
  const question = code.toast("Which hash is it?");
  await question.waitFor();
  await clickFor(code.find(".statusbar-item", "1 asking"), code.prompt("Which hash is it?"));
  await code.pick("SHA256");
  await question.waitFor({ state: "detached" });
}

async function overrideAVetoPastAConflict(): Promise<void> {
  const [file, before] = ["docs/signing.md", disk("docs/signing.md")];
  await code.row(/Name the hash.*vetoed/).waitFor();
  await code.clearNotifications();

  writeFileSync(file, before.replace("an HMAC", "a MAC"));
  await code.rowButton(/signing.mddocs · \+/, "Accept File", code.find(".monaco-dialog-box"));
  await code.button("Override and Accept", ".monaco-dialog-box").click();
  await code.toast("nothing was applied").waitFor();
  await code.button("Accept with Markers", ".notification-toast").click();
  await until("both versions are in the file", () => disk(file).includes("<<<<<<< yours"));
  await code.command("Squad: Revert Task"); // Its conflict is in front.
  await until("the markers are gone", () => !disk(file).includes("<<<<<<<"));
  await code.clearNotifications();

  await code.closeAll();
  writeFileSync(file, before);
  await code.rowButton(/signing.mddocs · \+/, "Accept File", code.find(".monaco-dialog-box"));
  await code.button("Override and Accept", ".monaco-dialog-box").click();
  await until("the file is accepted", () => disk(file).includes("HMAC-SHA256"));
  assert.ok(!disk("docs/retry-policy.md").includes("SHA256"), "the other file is left");
}

async function spendTheBudget(): Promise<void> {
  await code.command("Squad: Run Tool");
  await (await code.input("config_")).fill("config_update");
  await code.pick("config_update");
  await code.enter("Run config_update: key", "tasks.max_turns");
  await code.enter("Run config_update: value", "1");
  await code.pick("Change one setting");
  await code.line("tasks.max_turns").waitFor();

  await code.command("Squad: New Task");
  await code.send("About the whole project", "Explain the signing");
  const failure = code.toast("(tasks.max_turns) is spent");
  await failure.getByRole("button", { name: "Revise…" }).waitFor();
  assert.doesNotMatch(await failure.innerText(), /squadls task/, "the next step is a button, not a command");
  await code.picture("failed");
  await code.clearNotifications();
}

async function nameABinaryThatIsMissing(): Promise<void> {
  configure("Machine", { "squadls.path": `${process.cwd()}/missing` });
  await code.toast("squadls could not start").waitFor();
  await code.find(".welcome-view", "squadls is not running").waitFor();
  assert.equal(await code.complaints(), 1, "a missing server makes one message");
  configure("Machine", {});
  await code.row("Explain the signing").waitFor();
}

await code.goThrough([
  restrictedModeHasWikiAndSkills,
  hoverAWikiLink,
  takeTheTour,
  delegateAndChooseAModel,
  typeMeanwhileAndAnswer,
  checkUnsavedCode,
  seeTheVetoAndRevise,
  killTheServerAndRestartIt,
  approveACall,
  acceptAHunkAndThenTheRest,
  seeANewSkillAndRunATool,
  askTheOrchestrator,
  mendASquad,
  revertCommentAndReload,
  answerAwayFromTheToast,
  overrideAVetoPastAConflict,
  spendTheBudget,
  nameABinaryThatIsMissing,
]);
