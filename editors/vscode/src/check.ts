import type * as vscode from "vscode";
import { type Action, command, notify, once } from "./commands";
import { currentFolder } from "./folders";
import { notice } from "./notices";
import { cancellable } from "./progress";
import type { Trial } from "./protocol";
import type { Server } from "./server";
import type { Services } from "./services";
import { brief, inert } from "./text";

/** VS Code cuts a notification at 1,000 characters, links included. */
const maxCommand = 400;

export function registerCheck({ server, reader }: Services): vscode.Disposable[] {
  async function check(): Promise<void> {
    const trial = await run(server);
    if (!trial) return;
    const level = !trial.check?.passed ? "error" : trial.setupFailure ? "warning" : "info";
    notify(level, trial.verdict, ["Show Details", () => reader.show("Check", detailsOf(trial))]);
  }
  return [command("squad.check", () => once(["check"], check))];
}

/** Returns nothing if the user cancels. */
function run(server: Server): Promise<Trial | undefined> {
  return cancellable("In a private copy", async (progress, cancellation) => {
    const workDoneToken = crypto.randomUUID();
    const listener = await server.onProgress(workDoneToken, (message) => progress.report({ message: inert(message) }));
    let asked: vscode.Disposable | undefined;
    // A plain notification would hide itself while the check waits for it, and outlast the check.
    server.ask = (text, choices) =>
      new Promise<(typeof choices)[number] | null>((resolve) => {
        const allows = choices.filter(({ title }) => title !== "Deny");
        const links = allows.map((choice): Action => [choice.title, () => resolve(choice)]);
        const [question, ...lines] = text.split("\n  | ");
        asked = notice(
          `${question ?? ""} The command is “${brief(lines.join(" "), maxCommand)}”.`,
          ["Deny", () => resolve(null)],
          ...links,
        );
      }).finally(() => void asked?.dispose());
    try {
      return await server.call("squadls/check", { workspace: currentFolder(), workDoneToken }, cancellation);
    } finally {
      listener.dispose();
      asked?.dispose();
    }
  });
}

function detailsOf({ verdict, detected, setup = "", setupFailure, check }: Trial): string {
  return [
    [verdict, ...detected.map((reason) => `Detected ${reason}`)].join("\n"),
    ...(setupFailure ? [`$ ${setup}\n${setupFailure}`] : []),
    ...(check ? [`$ ${check.command}\n${check.output}`] : []),
  ].join("\n\n");
}
