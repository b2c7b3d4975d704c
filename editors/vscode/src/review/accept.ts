import * as vscode from "vscode";
import { type Action, ask, confirm, execute, messageOf, notify } from "../commands";
import type { Task } from "../protocol";
import { kindOf } from "../server";
import type { Services } from "../services";
import { scopeOf, taskCommand } from "../tasks/command";
import { count } from "../text";
import { mayDropTyped } from "./comments";
import { paramsOf, type Part, partCommands } from "./hunks";

interface Acceptance {
  part?: Part;
  version: string;
  markers?: boolean;
  override: boolean;
  /** Accepts onto another branch than the task's. */
  force?: boolean;
}

export function registerAccept(services: Services): vscode.Disposable[] {
  const { server, tasks, reviews } = services;

  async function accept(id: string, part?: Part): Promise<void> {
    await reviews.saveEdits(id);
    const task = await tasks.fetch(id);
    if (task.state === "accepted") return;
    // Fixed before the questions, since a revision may land while one is open.
    const version = part?.version ?? (await reviews.version(task));
    if ((part ?? (await mayLeaveComments(task))) && (await mayOverride(task, part)))
      await merge(task, { part, version, override: task.override !== undefined });
  }

  async function merge(task: Task, acceptance: Acceptance): Promise<void> {
    const { part, ...rest } = acceptance;
    const params = { id: task.id, ...(part && paramsOf(part)), ...rest };
    try {
      const now = await savingClean(task, () => tasks.call("accept", params));
      if (now.state === "accepted") await reviews.close(task.id);
    } catch (error) {
      const now = await tasks.fetch(task.id);
      const again = (more: Partial<Acceptance>) => () => merge(task, { ...acceptance, ...more });
      if (kindOf(error) === "wrong_state" && now.warnings.some(({ kind }) => kind === "elsewhere")) {
        notify("error", messageOf(error), ["Accept Here", again({ force: true })]);
        return;
      }
      if (kindOf(error) !== "conflict") throw error;
      const present = await server.call("squadls/tasks/diff", scopeOf(now));
      const conflict = present.version === acceptance.version ? now.conflicts?.[0] : undefined;
      if (!conflict) {
        notify("error", messageOf(error), ["Review", () => reviews.open(now)]);
        return;
      }
      const markers: Action[] = acceptance.markers ? [] : [["Accept with Markers", again({ markers: true })]];
      notify("error", messageOf(error), ...markers, ["Request Revision…", () => execute("squad.revise", now)]);
      await reviews.openConflict(now, conflict);
    }
  }

  return [
    ...(["accept", "override", "acceptUnfinished"] as const).map((verb) =>
      taskCommand(services, verb, ({ id }) => accept(id)),
    ),
    taskCommand(services, "revert", (task) => savingClean(task, () => tasks.call("revert", { id: task.id }))),
    ...partCommands(reviews, "accept", (part) => accept(part.id, part)),
  ];
}

async function mayLeaveComments(task: Task): Promise<boolean> {
  if (!(await mayDropTyped(task))) return false;
  if (!task.comments?.length) return true;
  const [send, accept] = ["Request Revision…", "Accept Without Sending"];
  const detail = task.comments.map(({ path, line, message }) => `${path}:${line}: ${message}`).join("\n");
  const answer = await ask(`You have not sent your ${count(task.comments.length, "comment")}.`, detail, send, accept);
  if (answer === send) await execute("squad.revise", task);
  return answer === accept;
}

async function mayOverride({ override, files }: Task, part?: Part): Promise<boolean> {
  const asked = files.filter((file) => (part ? file.path === part.path : !file.accepted));
  if (!override || asked.every((file) => file.overridden)) return true;
  return confirm(override.question, override.reasons.join("\n\n"), override.button);
}

/** Saves the buffers that only the merge made dirty. One with the user's own edits is theirs to save, and is named. */
async function savingClean(task: Task, merge: () => Promise<Task>): Promise<Task> {
  const before = vscode.workspace.textDocuments
    .filter(({ uri }) => uri.scheme === "file" && task.files.some(({ path }) => uri.path.endsWith(`/${path}`)))
    .map((document) => ({ document, wasDirty: document.isDirty, version: document.version }));
  const merged = await merge();
  const touched = before.filter(({ document, version }) => document.isDirty && document.version !== version);
  const save = (some: typeof touched) => Promise.all(some.map(async ({ document }) => document.save()));
  await save(touched.filter(({ wasDirty }) => !wasDirty));
  const left = touched.filter(({ document, wasDirty }) => wasDirty && document.isDirty);
  const names = left.map(({ document }) => vscode.workspace.asRelativePath(document.uri)).join(", ");
  if (names)
    notify("warning", `Not saved yet, since you have edits of your own there: ${names}.`, ["Save", () => save(left)]);
  return merged;
}
