import * as vscode from "vscode";
import { confirm, execute, notify } from "../commands";
import type { Task } from "../protocol";
import type { Services } from "../services";
import { scopeOf, taskCommand } from "./command";
import { isActive, titleOf } from "./describe";

export function registerTaskActions(services: Services): vscode.Disposable[] {
  const { server, tasks, reviews, models, drafts } = services;

  function show(task: Task): Promise<void> {
    if (task.conversation) return execute("squad.conversation.show", task);
    if (task.question) return execute("squad.answer", task);
    return isActive(task) || task.expired || task.files.length === 0 ? execute("squad.log", task) : reviews.open(task);
  }

  function steer(task: Task): Promise<void> {
    const title = `Steer “${titleOf(task, 50)}”`;
    const prompt = "Each agent at work reads this before its next step.";
    return drafts.compose({ key: `steer.${task.id}`, title, prompt }, async (text) =>
      tasks.update(await models.using(() => server.call("squadls/tasks/steer", { ...scopeOf(task), text }))),
    );
  }

  function followUp(task: Task): Promise<void> {
    const title = `Follow up on “${titleOf(task, 50)}”`;
    const prompt = "This starts a new task, whose agents remember that one.";
    return drafts.compose({ key: `revise.${task.id}`, title, prompt }, async (text) =>
      tasks.update(await models.using(() => server.call("squadls/tasks/revise", { ...scopeOf(task), text }))),
    );
  }

  async function discard(task: Task): Promise<void> {
    const detail = "It can no longer be accepted or revised. Its diff and log stay in the history.";
    if (task.files.length > 0 && !task.ownChanges && !(await confirm(`Discard “${titleOf(task)}”?`, detail, "Discard")))
      return;
    tasks.update(await server.call("squadls/tasks/discard", scopeOf(task)));
    await reviews.close(task.id);
  }

  async function openPullRequest(task: Task): Promise<void> {
    const { pullRequest } = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: "Opening a pull request…" },
      () => server.call("squadls/tasks/pr", scopeOf(task)),
    );
    if (!pullRequest) return;
    const text = pullRequest.draft
      ? `The pull request is a draft. ${pullRequest.reason ?? ""}`
      : "The pull request is ready for review.";
    notify("info", text, ["Open in Browser", () => vscode.env.openExternal(vscode.Uri.parse(pullRequest.url))]);
  }

  return [
    server.on("squadls/tasks/show", (ref) => execute("squad.show", ref)),
    taskCommand(services, "show", show),
    taskCommand(services, "steer", steer),
    taskCommand(services, "followUp", followUp),
    taskCommand(services, "cancel", async (task) =>
      tasks.update(await server.call("squadls/tasks/cancel", scopeOf(task))),
    ),
    taskCommand(services, "discard", discard),
    taskCommand(services, "pullRequest", openPullRequest),
  ];
}
