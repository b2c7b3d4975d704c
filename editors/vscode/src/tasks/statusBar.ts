import * as vscode from "vscode";
import type { Services } from "../services";
import { settled } from "../settle";
import { dotted } from "../text";
import { isActive } from "./describe";

export function registerStatusBar({ server, tasks }: Services): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("squad.tasks", vscode.StatusBarAlignment.Left);
  item.name = "Squad Tasks";

  const update = settled(() => {
    const all = tasks.all;
    const asking = all.filter((task) => task.question).length;
    const working = all.filter((task) => isActive(task) && !task.question && !task.conversation).length;
    const finished = all.filter((task) => task.state === "ready" || task.state === "vetoed").length;
    const counts = dotted(
      working > 0 && `${working} working`,
      asking > 0 && `${asking} asking`,
      finished > 0 && `${finished} to review`,
    );
    const [symbol, text, command, tooltip] = server.stopped
      ? ["error", "squadls stopped", "squad.restart", "Restart the server"]
      : asking > 0
        ? ["question", counts, "squad.answer", "Answer the squad's question"]
        : [
            working > 0 ? "loading~spin" : "organization",
            counts || "Squad",
            "squad.tasks.focus",
            "Show the squad's tasks",
          ];
    Object.assign(item, { text: `$(${symbol}) ${text}`, command, tooltip });
    item.backgroundColor =
      server.stopped || asking > 0 ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.show();
  });

  return [item, tasks.onDidChange(update), tasks.onDidDrop(update), server.onDidChangeState(update)];
}
