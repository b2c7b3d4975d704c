import * as vscode from "vscode";
import { confirm, execute, notify } from "../commands";
import { slowly } from "../progress";
import type { Task } from "../protocol";
import type { Services } from "../services";
import { count } from "../text";
import { taskCommand } from "./command";
import { isActive } from "./describe";

export function registerTaskActions(services: Services): vscode.Disposable[] {
  const { server, tasks, reviews } = services;

  function show(task: Task): Promise<void> {
    if (task.conversation) return execute("squad.conversation.show", task);
    if (task.question) return execute("squad.answer", task);
    return isActive(task) || task.expired || task.files.length === 0 ? execute("squad.log", task) : reviews.open(task);
  }

  async function discard(task: Task): Promise<void> {
    const { comments = [] } = task;
    const unsent = comments.length > 0 ? ` Your ${count(comments.length, "comment")} will not be sent.` : "";
    const detail = `It can no longer be accepted or revised. Its diff and log stay in the history.${unsent}`;
    if (task.actions.includes("accept") && !(await confirm(`Discard “${task.title}”?`, detail, "Discard"))) return;
    const { warnings } = await tasks.call("discard", { id: task.id });
    const stays = warnings.find(({ kind }) => kind === "stays");
    if (stays)
      notify("warning", `Discarded “${task.title}”; ${stays.message}.`, [
        "Revert",
        () => execute("squad.revert", task),
      ]);
    await reviews.close(task.id);
  }

  async function openPullRequest({ id }: Task): Promise<void> {
    const { pullRequest } = await slowly("Opening a pull request…", () => tasks.call("pr", { id }));
    if (!pullRequest) return;
    const text = pullRequest.draft
      ? `The pull request is a draft. ${pullRequest.reason ?? ""}`
      : "The pull request is ready for review.";
    notify("info", text, ["Open in Browser", () => vscode.env.openExternal(vscode.Uri.parse(pullRequest.url))]);
  }

  return [
    server.on("squadls/tasks/show", (ref) => execute("squad.show", ref)),
    taskCommand(services, "show", show),
    taskCommand(services, "cancel", ({ id }) => tasks.call("cancel", { id })),
    taskCommand(services, "discard", discard),
    taskCommand(services, "pullRequest", openPullRequest),
  ];
}
