import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { code, configure, disk, page, squadls, tasks } from "./sitting.mts";
import { clickFor, insist, until } from "./workbench.mts";

/** Returns the address of a server that lasts as long as the script. */
async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function hearWhatOverridesAModel(): Promise<void> {
  configure("scripted/plain", '[models]\nreview = "scripted/strict"\n');
  await code.command("Squad: Choose Model");
  await code.pick("scripted");
  await code.enter("The model's name at scripted", "other");
  await code.toast("Reviewers still use scripted/strict").waitFor();
}

async function chooseAnInstalledAgent(): Promise<void> {
  await code.command("Squad: Choose Model");
  await code.prompt("is installed").waitFor();
  await code.picture("agents");
  await code.pick("opencodeis installed");
  await (await code.input("The model's name at opencode")).press("Enter");
  await code.command("Notifications: Show Notifications");
  const news = code.find(".notifications-center .monaco-list-row", "opencode/default works");
  await news.getByRole("button", { name: "Run the Check" }).waitFor();
}

async function allowAHost(): Promise<void> {
  const asked = "reach packages.onion?";
  const link = (text: RegExp) => code.toast(asked).locator("a", { hasText: text });
  const check = `check = 'git -c http.proxy="$HTTP_PROXY" ls-remote http://packages.onion/ || true'\n`;
  configure("scripted/plain", check);
  await code.command("Squad: Run the Check");
  await link(/Allow.once/).waitFor();
  await code.picture("host-check");
  await code.toast(asked).getByRole("button", { name: "Deny" }).click();
  await code.toast("In a private copy:").waitFor({ state: "detached" });
  assert.ok(!existsSync("../reached"), "Deny keeps it from the host");
  await code.clearNotifications();

  await squadls("delegate", "--detach", "--agent", "Face", "Needs a host");
  await code.toast(asked).waitFor();
  await code.picture("host");
  await clickFor(code.button("Show the Command", ".notifications-toasts"), code.line(/ls-remote/));
  await link(/^Allow$/).waitFor();
  await code.picture("host-command");
  await link(/^Allow$/).click();
  await code.row(/Needs a hostready/).waitFor();
  assert.match(disk("../reached"), /packages.onion/);

  // At first setup the request waits for the check, whose answer holds for the task too.
  configure("", check);
  await code.command("Squad: New Task");
  await code.send("New task", "Asked once");
  await code.pick("scripted");
  await code.enter("The model's name at scripted", "plain");
  await code.picture("check-first");
  await code.button("Run the Check First", ".monaco-dialog-box").click();
  await link(/Always.allow/).waitFor();
  assert.ok(!(await tasks()).some(({ instruction }) => instruction === "Asked once"));
  await link(/Always.allow/).click();
  await code.row(/Asked once(ready|done)/).waitFor();
}

async function addALeadAndAQA(): Promise<void> {
  await squadls(
    "tool",
    "call",
    "squad_create",
    JSON.stringify({ slug: "bare", name: "bare", project_path: process.cwd() }),
  );
  await code.pane("Tasks", false);
  for (const [lacks, question, role, mark] of [
    ["bare has no lead", "Who leads?", "Tech Lead", "⭐"],
    ["bare has no QA", "Who holds QA's veto?", "QA Engineer", "🛡️"],
  ] as const) {
    await code.rowButton(new RegExp(lacks.replace(" ", ".*")), "Fix", code.prompt(question));
    await code.pick("Add an agent");
    await code.enter("Its role", `Our ${role}`);
    await (await code.input("owns")).press("Escape"); // That loses nothing.
    await code.rowButton(new RegExp(lacks.replace(" ", ".*")), "Fix", code.prompt(question));
    await code.pick("Add an agent");
    await (await code.input("Its role")).press("Enter");
    await code.enter(`What the Our ${role} owns`, "All of it");
    await code.row(`${mark}Our ${role}`).waitFor();
  }
  await squadls("tool", "call", "squad_delete", '{"slug": "bare"}');
  await code.pane("Tasks", true);
}

async function runAToolThatHasChanged(): Promise<void> {
  const define = (parameter: string, script: string) =>
    configure(
      "scripted/plain",
      `[tools.mine]\ndescription = "Takes ${parameter}"\ncommand = ["sh", "-c", "${script}"]\n` +
        `parameters = { type = "object", properties = { ${parameter} = { type = "string" } }, required = ["${parameter}"] }\n`,
    );
  await code.pane("Tools", true);
  define("before", "sleep 600");
  await code.row("Takes before").waitFor();
  assert.equal(await code.row("Takes before").getAttribute("data-index"), "1", "one's own tools come first");
  await code.command("Squad: Focus on Tools View");
  await code.press("Home", "ArrowDown", "Enter");
  await code.enter("Run mine: before", "old");
  await code.pick("Takes before");
  await code.toast("Running mine").getByRole("button", { name: "Cancel" }).click();
  await code.toast("Running mine").waitFor({ state: "detached" });

  define("after", "cat");
  await code.row("Takes after").click();
  await code.enter("Run mine: after", "new");
  await code.pick("Takes after");
  await code.line(/^\{"after":.?"new"\}$/).waitFor();
  await code.pane("Tools", false);
}

async function mendAHook(): Promise<void> {
  configure("scripted/plain", '[[hooks]]\nwhen = "pre"\ncommand = ["false"]\n');
  await code.pane("Wiki", true);
  await code.row("hook").waitFor();
  configure("scripted/plain");
  await code.row("Notes").waitFor();
  await code.pane("Wiki", false);
}

async function chatWithTheOrchestrator(): Promise<void> {
  await code.command("Focus on Orchestrator View");
  const chat = await code.webview("#entries[aria-busy]");
  await chat.getByRole("heading", { name: "Ask the orchestrator" }).waitFor();
  async function say(text: string): Promise<void> {
    await chat.getByRole("button", { name: "Send" }).waitFor();
    await chat.getByRole("textbox").fill(text);
    await chat.getByRole("textbox").press("Enter");
    await chat.locator(".user", { hasText: text }).waitFor();
  }
  await say("What are the limits?");
  await chat.getByPlaceholder("Your answer").waitFor();
  await say("All of them");
  await chat.getByText("Retries & timeouts").waitFor();
  const lines = await chat.getByRole("cell", { name: "configuration" }).evaluate((cell) => {
    const word = document.createRange();
    word.selectNodeContents(cell);
    return word.getClientRects().length;
  });
  assert.equal(lines, 1, "a table breaks no word");
  await code.picture("chat");

  await chat.getByRole("button", { name: "Stop" }).waitFor({ state: "hidden" });
  await squadls("task", "discard", (await tasks()).find((task) => task.conversation)?.id ?? "");
  await chat.getByRole("heading", { name: "Ask the orchestrator" }).waitFor();

  const stalling = await serve((request, response) => {
    if (request.method !== "POST") return void response.writeHead(404).end();
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta: { content: "Half a reply" } }] })}\n\n`);
  });
  configure("stalling/any", `[providers.stalling]\nbase_url = "http://${stalling}/v1"\n`);
  await say("Go on for long");
  await chat.getByText("Half a reply").waitFor();
  await chat.getByRole("button", { name: "Stop" }).click();
  await chat.getByText("Stopped").waitFor();
  configure("scripted/plain");
  await say("Once more");
  assert.ok(await chat.getByText("Half a reply").isVisible(), "Stop keeps what had come");
  await code.command("View: Toggle Secondary Side Bar Visibility");
}

async function writeToOneAgentWithAPastedImage(): Promise<void> {
  await code.command("Squad: New Task");
  const box = await code.request("About the whole project");
  await box.getByRole("textbox").fill("Two");
  await code.press("Shift+Enter");
  await page.keyboard.insertText("lines");
  await box.getByRole("textbox").evaluate(async (field) => {
    const canvas = new OffscreenCanvas(8, 8);
    canvas.getContext("2d");
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], "image.png"));
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  });
  await box.getByRole("button", { name: "image.png" }).waitFor();
  await insist(
    (limit) => box.getByLabel("Agent").selectOption({ label: "Face" }, limit),
    box.locator("select:has(option[value$=Face]:checked)"),
  );
  await box.getByRole("button", { name: "Send" }).click();
  await code.row(/Two linesready/).waitFor();
  const [task] = await tasks();
  assert.equal(task?.instruction, "Two\nlines");
  assert.match(task.attachments?.join() ?? "", /image.png/);
  assert.doesNotMatch(await squadls("task", "log", task.id), /squad_route/);
  await until("the box is empty", async () => (await box.getByRole("textbox").inputValue()) === "");
}

async function useTheCommandLineInATerminal(): Promise<void> {
  await code.command("Terminal: Create New Terminal");
  await code.find(".terminal.xterm.focus").waitFor();
  await page.keyboard.type("squadls version > .git/version && exit\n");
  await code.find(".terminal.xterm").waitFor({ state: "detached" });
  assert.equal(disk(".git/version").trim(), await squadls("version"));
}

export const viewSteps = [
  useTheCommandLineInATerminal,
  hearWhatOverridesAModel,
  chooseAnInstalledAgent,
  allowAHost,
  writeToOneAgentWithAPastedImage,
  addALeadAndAQA,
  runAToolThatHasChanged,
  mendAHook,
  chatWithTheOrchestrator,
];
