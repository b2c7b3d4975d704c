import type * as vscode from "vscode";
import type { Task } from "../protocol";
import type { Services } from "../services";
import { scopeOf, taskCommand } from "../tasks/command";
import { paramsOf, type Part, partCommands } from "./hunks";

export function registerReject(services: Services): vscode.Disposable[] {
  const { server, tasks, reviews } = services;

  async function reject(part: Part): Promise<void> {
    await reviews.saveEdits(part.id);
    const task = await tasks.fetch(part.id);
    const params = { ...scopeOf(task), ...paramsOf(part), version: part.version ?? (await reviews.version(task)) };
    await reviews.amend(task.id, () => server.call("squadls/tasks/reject", params));
  }

  /** Opens the review anew, since files may be back in it. */
  async function restore(task: Task): Promise<void> {
    if (!(await reviews.close(task.id))) return;
    await reviews.open(await reviews.amend(task.id, () => server.call("squadls/tasks/restore", scopeOf(task))));
  }

  return [...partCommands(reviews, "reject", reject), taskCommand(services, "restore", restore)];
}
