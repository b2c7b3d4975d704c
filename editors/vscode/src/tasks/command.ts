import * as vscode from "vscode";
import { command, notify, once } from "../commands";
import type { Task } from "../protocol";
import type { Services } from "../services";
import { dotted } from "../text";
import { iconOf, offers, titleOf, type Verb } from "./describe";
import type { TaskRef } from "./store";

/** A row of the Tasks view names its task apart from its own id. */
type Argument = TaskRef | { value: TaskRef } | vscode.Uri | undefined;

/** These are not about the review that happens to be in front. */
const apartFromReviews: Verb[] = ["show", "answer", "steer", "followUp", "readPlan", "approvePlan", "sendBack"];
/** These change nothing by themselves, so the only task that fits needs no picking. */
const harmless: Verb[] = ["show", "log", "answer", "revise", "steer", "followUp", "readPlan", "sendBack", "attempts"];

/** Registers `squad.VERB`, for the task that it is given, the review in front, or one that the user picks. */
export function taskCommand(services: Services, verb: Verb, run: (task: Task) => unknown): vscode.Disposable {
  return command(`squad.${verb}`, async (argument: Argument) => {
    const given =
      argument instanceof vscode.Uri ? undefined : argument && ("value" in argument ? argument.value : argument);
    const id = given?.id ?? (await choose(services, verb))?.id;
    if (id) await once([verb, id], async () => run(await services.tasks.fetch(id)));
  });
}

async function choose({ tasks, reviews }: Services, verb: Verb): Promise<Task | undefined> {
  const { inFront } = reviews;
  if (inFront && offers(inFront)[verb] && !apartFromReviews.includes(verb)) return inFront;
  const items = tasks.all
    .filter((task) => offers(task)[verb] && (!task.conversation || ["answer", "cancel", "discard"].includes(verb)))
    .map((task) => ({ task, label: titleOf(task), description: dotted(task.state, task.id), iconPath: iconOf(task) }));
  if (items.length === 0) {
    notify("info", "There is no task to do that with.");
    return undefined;
  }
  if (items.length === 1 && harmless.includes(verb)) return items[0]?.task;
  return (await vscode.window.showQuickPick(items, { placeHolder: "Pick a task", matchOnDescription: true }))?.task;
}

/** Names a task in a request. */
export function scopeOf({ workspace, id }: Task): { workspace: string; id: string } {
  return { workspace, id };
}
