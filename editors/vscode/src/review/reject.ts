import type * as vscode from "vscode";
import type { Task } from "../protocol";
import type { Services } from "../services";
import { taskCommand } from "../tasks/command";
import { paramsOf, type Part, partCommands } from "./hunks";

export function registerReject(services: Services): vscode.Disposable[] {
  const { tasks, reviews } = services;

  async function reject(part: Part): Promise<void> {
    await reviews.saveEdits(part.id);
    const task = await tasks.fetch(part.id);
    const params = { id: task.id, ...paramsOf(part), version: part.version ?? (await reviews.version(task)) };
    await reviews.amend(task.id, () => tasks.call("reject", params));
  }

  /** Opens the review anew, since files may be back in it. */
  async function restore(task: Task): Promise<void> {
    if (!(await reviews.close(task.id))) return;
    await reviews.open(await reviews.amend(task.id, () => tasks.call("restore", { id: task.id })));
  }

  return [...partCommands(reviews, "reject", reject), taskCommand(services, "restore", restore)];
}
