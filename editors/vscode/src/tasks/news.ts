import type * as vscode from "vscode";
import { execute, notify } from "../commands";
import type { Task } from "../protocol";
import type { Services } from "../services";
import { brief } from "../text";
import { isActive, objectionsTo, titleOf } from "./describe";

/** Tells the user when a squad has finished. */
export function registerNews({ tasks }: Services): vscode.Disposable[] {
  const opened = Date.now();
  return [
    tasks.onDidChange(({ task, before }) => {
      // A task that fails at once may never be seen at work.
      const wasActive = before ? isActive(before) : Date.parse(task.created) > opened;
      const hasBroken = before?.state === "ready" && task.state === "vetoed";
      if ((wasActive || hasBroken) && !task.conversation) announce(task);
    }),
  ];
}

function announce(task: Task): void {
  const name = `“${titleOf(task)}”`;
  const show = () => execute("squad.show", task);
  if (task.state === "ready") {
    const proof = task.proof ? `; ${brief(task.proof.summary, 200)}` : "";
    notify("info", `${name} is ready: ${task.extent ?? ""}${proof}.`, ["Review", show]);
  } else if (task.state === "vetoed") {
    notify("warning", `${name} was vetoed. ${brief(objectionsTo(task).join(" "), 200)}`, ["Review", show]);
  } else if (task.state === "done") {
    notify("info", `${name} is done. ${brief(objectionsTo(task).join(" ") || (task.summary ?? ""), 200)}`, [
      "Show",
      show,
    ]);
  } else if (task.state === "failed") {
    const log = () => execute("squad.log", task);
    notify(
      "error",
      `${name} failed: ${brief(task.error ?? "", 300)}`,
      ["Show Log", log],
      ["Revise…", () => execute("squad.revise", task)],
    );
  }
}
