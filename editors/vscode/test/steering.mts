// A task with a plan and three attempts. TestVSCodePlansSteersAndTakesAnAttempt, in internal/testing/e2e, runs it.

import { writeSync } from "node:fs";
import { startCodeServer } from "./codeServer.mts";
import { clickFor, openBrowser, Workbench } from "./workbench.mts";

const [url, page] = await Promise.all([startCodeServer("--disable-workspace-trust"), openBrowser()]);
const code = new Workbench(page);
const lens = (text: string) => code.find(".codelens-decoration a", text);
const releaseTheAgents = () => writeSync(3, "\n");

async function delegateWithOptions(): Promise<void> {
  await page.goto(`${url}/?folder=${process.cwd()}`);
  await code.find(".explorer-viewlet .monaco-list-row", "limits.js").waitFor();
  await clickFor(
    code.find(".activitybar .action-label[aria-label^=Squad]"),
    code.button("Delegate a Task", ".sidebar"),
  );
  await code.command("Squad: Delegate to Squad");
  const box = await code.webview("#close:not([hidden])");
  await box.getByLabel("Plan").check();
  await box.getByLabel("Attempts").selectOption("3");
  await box.getByRole("button", { name: "Attach" }).click();
  await code.pick("graph.png");
  await box.getByRole("button", { name: "graph.png" }).waitFor();
  await box.getByRole("textbox").fill("Retry more");
  await code.picture("options");
  await box.getByRole("textbox").press("Enter");
}

async function raiseTheCap(): Promise<void> {
  await code.toast("would pass its cap").waitFor();
  await code.picture("cap");
  await clickFor(code.button("Answer…", ".notifications-toasts"), code.prompt("Another cap"));
  await code.pick("Another cap");
  await code.send("would pass its cap", "5");
}

async function sendAPlanBackAndEditTheNext(): Promise<void> {
  await clickFor(code.button("Read the Plan", ".notifications-toasts"), code.line(/Raise.it.to.900/));
  await lens("Send Back").click();
  const box = await code.request("Send back the plan");
  await box.getByRole("button", { name: "Attach" }).click();
  await code.pick("api.txt");
  await box.getByRole("button", { name: "api.txt" }).waitFor();
  await code.send("Send back the plan", "Too many");
  await clickFor(code.row("Plan to approve: 1."), code.line(/Leave.the.timeout/));
  await code.line(/Leave.the.timeout/).click();
  await code.press("Control+End");
  await page.keyboard.insertText("3. Keep it odd");
  await code.find(".tab.dirty", "Plan").waitFor();
  await lens("Approve Plan").waitFor();
  await code.toast("Go ahead with the plan").waitFor();
  await code.picture("plan");
  await clickFor(lens("Approve Plan"), code.row("attempt 1, Face: thinking"));
  await code.closed("Plan");
}

async function steerTheAttempts(): Promise<void> {
  await code.row("attempt 3, Face: thinking").waitFor();
  await code.row(/tokens · \$0\./).waitFor();
  await code.command("Squad: Steer Task");
  await code.request("Steer “Retry more”");
  await code.picture("steer");
  await code.send("Steer “Retry more”", "Mind the API");
  await code.command("Squad: Show Task Log");
  await code.find(".panel .view-line", /steer.*Mind.the.API/).waitFor();
  await code.command("View: Toggle Panel Visibility");
  releaseTheAgents();
}

async function takeAnotherAttempt(): Promise<void> {
  await code.row("attempt 1 (scripted/five): ready").waitFor();
  await code.command("Squad: Compare Attempts");
  await code.prompt("the lead prefers it: It is gentle").waitFor();
  await code.picture("attempts");
  await code.pick("Attempts 1 and 2 side by side");
  await code.find(".multiDiffEditor .original .view-line", /retries.=.5/).waitFor();
  await code.find(".multiDiffEditor .view-line", /retries.=.7/).waitFor();
  await code.picture("attempt");
  await clickFor(code.button("Take This Attempt", ".editor-actions"), code.row("attempt 2 (scripted/seven): ready"));
  await code.closed("Attempt 2");
  await code.rowButton(/Retry more.*ready/, "Accept All", code.row("History"));
}

async function followUp(): Promise<void> {
  await code.command("Squad: Follow Up");
  await code.send("Follow up on “Retry more”", "Now the timeout");
  const stop = code.toast("“Now the timeout” waits").locator("a", { hasText: "stop" });
  await clickFor(stop, code.row(/Now the timeout.*cancelled/));
}

await code.goThrough([
  delegateWithOptions,
  raiseTheCap,
  sendAPlanBackAndEditTheNext,
  steerTheAttempts,
  takeAnotherAttempt,
  followUp,
]);
