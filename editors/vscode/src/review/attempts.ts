import * as vscode from "vscode";
import { command, execute, once, setContext } from "../commands";
import type { Candidate, Diff, Task } from "../protocol";
import type { Services } from "../services";
import { closeTabs } from "../tabs";
import { taskCommand } from "../tasks/command";
import { iconOf, titleOf } from "../tasks/describe";
import { brief, dotted } from "../text";
import { projectFile } from "./places";
import { sideOf } from "./review";

const scheme = "squad-attempt";

interface AttemptRef {
  id: string;
  attempt: number;
}

/** Shows the diff of an attempt that was not chosen. It has no Accept, since nobody has reviewed it. */
export function registerAttempts(services: Services): vscode.Disposable[] {
  const { server, tasks, reviews, models } = services;
  /** Those that were last opened. Each of their files asks for them again. */
  let latest: Diff[] = [];

  function fetch({ id, attempt }: AttemptRef): Promise<Diff> {
    return server.call("squadls/tasks/diff", { workspace: tasks.get(id)?.workspace, id, attempt });
  }

  async function provideTextDocumentContent({ path, query }: vscode.Uri): Promise<string> {
    const [id = "", attempt, version, side] = query.split("@");
    const diff = latest.find((diff) => diff.version === version) ?? (await fetch({ id, attempt: Number(attempt) }));
    const file = diff.files.find((file) => `/${file.path}` === path);
    return sideOf(diff.version === version ? file : undefined, side === "after");
  }

  /** Shows what an attempt changes or, given another, how the two differ. */
  async function open({ id, attempt }: AttemptRef, other?: number): Promise<void> {
    const task = await tasks.fetch(id);
    if (!other && task.attempts?.[attempt - 1]?.chosen) return reviews.open(task);
    const right = { attempt, ...(await fetch({ id, attempt })) };
    const left = other ? { attempt: other, ...(await fetch({ id, attempt: other })) } : undefined;
    const shown = (latest = left ? [left, right] : [right]);
    const paths = new Set(shown.flatMap(({ files }) => files.map(({ path }) => path)));
    if (paths.size === 0) throw new Error(`Attempt ${attempt} has changed no files.`);
    // A file that one of them leaves alone is as the other found it.
    const uriOf = (path: string, own: typeof left, beside: typeof left) => {
      const [from, side] = own?.files.some((file) => file.path === path) ? [own, "after"] : [beside, "before"];
      return vscode.Uri.from({ scheme, path: `/${path}`, query: [id, from?.attempt, from?.version, side].join("@") });
    };
    const resources = [...paths].map((path) => [
      projectFile(task, path),
      uriOf(path, left, right),
      uriOf(path, right, left),
    ]);
    await closeTabs((tab) => attemptOf(tab)?.id === id && attemptOf(tab)?.attempt === attempt);
    const about = other ? `attempt ${other} is on the left` : titleOf(task);
    await execute("vscode.changes", `Attempt ${attempt} of ${id}: ${about}`, resources);
  }

  async function compare({ id, attempts = [] }: Task): Promise<void> {
    const chosen = attempts.find((attempt) => attempt.chosen)?.number;
    const alone = attempts.map((attempt) => ({
      show: () => open({ id, attempt: attempt.number }),
      label: brief(attempt.label ?? "", Infinity),
      detail: brief(reasonsFor(attempt), 200),
      iconPath: iconOf(attempt),
    }));
    const pairs = attempts
      .filter((attempt) => chosen && !attempt.chosen && attempt.files > 0)
      .map(({ number }) => ({
        show: () => open({ id, attempt: number }, chosen),
        label: `$(split-horizontal) Attempts ${chosen ?? ""} and ${number} side by side`,
      }));
    const picked = await vscode.window.showQuickPick([...alone, ...pairs], {
      placeHolder: "Pick an attempt to see its diff",
    });
    await picked?.show();
  }

  async function take({ id, attempt }: AttemptRef): Promise<void> {
    await models.using(() => tasks.call("take", { id, attempt }));
    await closeTabs((tab) => attemptOf(tab)?.id === id);
    await reviews.close(id);
  }

  const updateMenu = () => setContext("squad.attempt", inFront() !== undefined);
  return [
    vscode.workspace.registerTextDocumentContentProvider(scheme, { provideTextDocumentContent }),
    vscode.window.tabGroups.onDidChangeTabs(updateMenu),
    vscode.window.tabGroups.onDidChangeTabGroups(updateMenu),
    taskCommand(services, "attempts", compare),
    command("squad.showAttempt", (ref: AttemptRef) => open(ref)),
    command("squad.takeAttempt", (given?: { value: AttemptRef } | vscode.Uri) => {
      const ref = given && "value" in given ? given.value : inFront();
      if (!ref) throw new Error("Open an attempt first, with Compare Attempts.");
      return once(["take", ref], () => take(ref));
    }),
  ];
}

export function reasonsFor({ verdict, proof }: Candidate): string {
  return dotted(verdict, proof?.summary);
}

function inFront(): AttemptRef | undefined {
  return attemptOf(vscode.window.tabGroups.activeTabGroup.activeTab);
}

/** As for a review, only the label tells. */
function attemptOf(tab?: vscode.Tab): AttemptRef | undefined {
  const [, attempt, id] = /^Attempt (\d+) of (\w+): /.exec(tab?.label ?? "") ?? [];
  return id ? { id, attempt: Number(attempt) } : undefined;
}
