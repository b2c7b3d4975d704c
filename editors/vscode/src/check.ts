import type * as vscode from "vscode";
import { command, notify } from "./commands";
import { currentFolder } from "./folders";
import { cancellable } from "./progress";
import type { Trial } from "./protocol";
import type { Server } from "./server";
import type { Services } from "./services";
import { inert } from "./text";

export function registerCheck({ server, reader }: Services): vscode.Disposable[] {
  return [
    command("squad.check", async () => {
      const trial = await run(server);
      if (!trial) return;
      const level = !trial.check?.passed ? "error" : trial.setupFailure ? "warning" : "info";
      notify(level, trial.verdict, ["Show Details", () => reader.show("Check", detailsOf(trial))]);
    }),
  ];
}

/** Returns nothing if the user cancels. */
function run(server: Server): Promise<Trial | undefined> {
  return cancellable("Squad check", async (progress, cancellation) => {
    const workDoneToken = crypto.randomUUID();
    const listener = await server.onProgress(workDoneToken, (message) => progress.report({ message: inert(message) }));
    try {
      return await server.call("squadls/check", { workspace: currentFolder(), workDoneToken }, cancellation);
    } finally {
      listener.dispose();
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
