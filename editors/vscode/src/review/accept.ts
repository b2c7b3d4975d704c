import * as vscode from "vscode";
import { command, confirm, execute, messageOf, notify } from "../commands";
import type { HunkRef, Task } from "../protocol";
import { kindOf } from "../server";
import type { Services } from "../services";
import { scopeOf, taskCommand } from "../tasks/command";
import { objectionsTo, offers } from "../tasks/describe";
import { hunkAtCursor, placeInFront } from "./hunks";
import type { Place } from "./reviews";

interface Part {
  paths?: string[];
  hunks?: HunkRef[];
  version?: string;
  markers?: boolean;
  /** Accepts onto another branch than the task's. */
  force?: boolean;
}

export function registerAccept(services: Services): vscode.Disposable[] {
  const { server, tasks, reviews } = services;
  /** Runs of tasks whose veto the user has overridden, so that each further hunk does not ask again. */
  const overridden = new Set<string>();

  async function accept(task: Task, part: Part = {}): Promise<void> {
    // Fixed before the question, since a revision may land while that is open.
    const version = part.version ?? (await reviews.version(task.id));
    const override = offers(task).override;
    const force = override || part.force;
    const run = `${task.id} ${task.started} ${version}`;
    if (override && !overridden.has(run) && !(await confirmOverride(task))) return;
    if (override && (part.paths ?? part.hunks)) overridden.add(run);

    try {
      const now = await savingClean(task, () =>
        server.call("squadls/tasks/accept", { ...scopeOf(task), ...part, version, force }),
      );
      await (tasks.update(now).state === "accepted" ? reviews.close(task.id) : reviews.refresh(task.id));
    } catch (error) {
      const { warnings } = await tasks.fetch(task.id);
      const warns = (kind: string) => warnings.some((warning) => warning.kind === kind);
      if (kindOf(error) === "wrong_state" && warns("elsewhere")) {
        notify("error", messageOf(error), ["Accept Here", () => accept(task, { ...part, version, force: true })]);
        return;
      }
      if (kindOf(error) !== "conflict") throw error;
      notify(
        "error",
        messageOf(error),
        warns("conflict") && !part.markers
          ? ["Accept with Markers", () => accept(task, { ...part, version, markers: true })]
          : ["Review", () => reviews.open(task)],
        ["Request Revision…", () => execute("squad.revise", task)],
      );
    }
  }

  async function revert(task: Task): Promise<void> {
    tasks.update(await savingClean(task, () => server.call("squadls/tasks/revert", scopeOf(task))));
    await reviews.refresh(task.id);
  }

  return [
    taskCommand(services, "accept", accept),
    taskCommand(services, "override", accept),
    taskCommand(services, "revert", revert),
    command("squad.acceptFile", async (given?: { value: Omit<Place, "version"> & Part } | vscode.Uri) => {
      const { id, path, version } = given && "value" in given ? given.value : placeInFront();
      await accept(await tasks.fetch(id), { paths: [path], version });
    }),
    command("squad.acceptHunk", async (given?: (Place & HunkRef) | vscode.Uri) => {
      const { id, path, index, version } = given && "index" in given ? given : hunkAtCursor(reviews);
      await accept(await tasks.fetch(id), { hunks: [{ path, index }], version });
    }),
  ];
}

function confirmOverride(task: Task): Promise<boolean> {
  return task.state === "vetoed"
    ? confirm("Override the veto?", objectionsTo(task).join("\n\n"), "Override and Accept")
    : confirm(
        "Accept unfinished work?",
        `The task's state is ${task.state}, and nobody has approved its change.`,
        "Accept Anyway",
      );
}

/** Saves the buffers that only the merge made dirty. One with the user's own edits is theirs to save. */
async function savingClean(task: Task, merge: () => Promise<Task>): Promise<Task> {
  const clean = vscode.workspace.textDocuments.filter(
    ({ uri, isDirty }) =>
      !isDirty && uri.scheme === "file" && task.files.some(({ path }) => uri.path.endsWith(`/${path}`)),
  );
  const merged = await merge();
  await Promise.all(clean.filter((document) => document.isDirty).map(async (document) => document.save()));
  return merged;
}
