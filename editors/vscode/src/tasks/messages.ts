import type * as vscode from "vscode";
import type { Task } from "../protocol";
import type { Draft } from "../request/box";
import { mayDropTyped } from "../review/comments";
import type { Services } from "../services";
import { count } from "../text";
import { taskCommand } from "./command";

/** Writes to a task: while it is at work, when it has finished, and once it is accepted. */
export function registerMessages(services: Services): vscode.Disposable[] {
  const { tasks, reviews, models, box } = services;

  async function send(method: "steer" | "revise", task: Task, { text, attachments }: Draft): Promise<void> {
    await models.using(() => tasks.call(method, { id: task.id, text, attachments }));
  }

  function steer(task: Task): Promise<void> {
    return box.open({
      key: `revise.${task.id}`, // The task may stop before this is sent.
      title: `Steer “${task.title}”`,
      about: "Each agent at work reads this before its next step.",
      placeholder: "What should they know?",
      button: "Send",
      send: (draft) => send("steer", task, draft),
    });
  }

  function revise(task: Task): Promise<void> {
    const waiting = task.comments?.length ?? 0;
    const [verb, effect] =
      task.state === "accepted"
        ? ["Follow up on", "This starts a new task, whose agents remember that one."]
        : ["Revise", "The squad goes on from its present change."];
    return box.open({
      key: `revise.${task.id}`,
      title: `${verb} “${task.title}”`,
      about: waiting > 0 ? `Sends your ${count(waiting, "comment")} too.` : effect,
      placeholder: waiting > 0 ? "Anything to add? (optional)" : "What should be different?",
      button: "Send",
      mayBeEmpty: true, // Comments may be added while it is open. The server refuses a revision with neither.
      async send(draft) {
        if (!(await mayDropTyped(task))) return false;
        await reviews.saveEdits(task.id);
        await send("revise", task, draft);
        await reviews.close(task.id);
        return true;
      },
    });
  }

  return [
    taskCommand(services, "steer", steer),
    taskCommand(services, "revise", revise),
    taskCommand(services, "followUp", revise),
  ];
}
