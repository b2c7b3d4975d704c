import type * as vscode from "vscode";
import { showError } from "../commands";
import type { Finding, Task } from "../protocol";
import type { Services } from "../services";

/** Hands the server the unsent comments that earlier releases kept in the window's own state. */
export function registerOldComments({ context, tasks }: Services): vscode.Disposable[] {
  const state = context.workspaceState;
  const keys = new Set(state.keys().filter((key) => key.startsWith("comments.")));

  /** Each is forgotten only once the server has it. */
  async function handOver(task: Task, key: string): Promise<void> {
    const comments = state.get<Finding[]>(key, []);
    for (const [i, { path, line, message }] of comments.entries()) {
      await tasks.call("comment", { id: task.id, path, line, message });
      await state.update(key, i + 1 < comments.length ? comments.slice(i + 1) : undefined);
    }
  }

  return [
    tasks.onDidChange(({ task }) => {
      const key = `comments.${task.id}`;
      if (task.state !== "discarded" && keys.delete(key)) handOver(task, key).catch(showError);
    }),
  ];
}
