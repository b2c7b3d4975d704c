import * as vscode from "vscode";
import { command, execute, setContext } from "../commands";
import type { Candidate, Diff, Task } from "../protocol";
import type { Services } from "../services";
import { closeTabs } from "../tabs";
import { scopeOf, taskCommand } from "../tasks/command";
import { iconOf, titleOf } from "../tasks/describe";
import { brief, dotted } from "../text";
import { projectFile, sideOf } from "./reviews";

const scheme = "squad-attempt";

interface AttemptRef {
  id: string;
  attempt: number;
}

/** Shows the diff of an attempt that was not chosen. It has no Accept, since nobody has reviewed it. */
export function registerAttempts(services: Services): vscode.Disposable[] {
  const { server, tasks, reviews, models } = services;
  /** The last that was opened. Each of its files asks for it twice. */
  let latest: Diff | undefined;

  function fetch({ id, attempt }: AttemptRef): Promise<Diff> {
    return server.call("squadls/tasks/diff", { workspace: tasks.get(id)?.workspace, id, attempt });
  }

  async function provideTextDocumentContent({ path, query }: vscode.Uri): Promise<string> {
    const [id = "", attempt, version, side] = query.split("@");
    const diff = latest && latest.version === version ? latest : await fetch({ id, attempt: Number(attempt) });
    const file = diff.files.find((file) => `/${file.path}` === path);
    return sideOf(diff.version === version ? file : undefined, side === "after");
  }

  async function open({ id, attempt }: AttemptRef): Promise<void> {
    const task = await tasks.fetch(id);
    if (task.attempts?.[attempt - 1]?.chosen) return reviews.open(task);
    const { files, version } = (latest = await fetch({ id, attempt }));
    if (files.length === 0) throw new Error(`Attempt ${attempt} has changed no files.`);
    const uriOf = (path: string, side: string) =>
      vscode.Uri.from({ scheme, path: `/${path}`, query: [id, attempt, version, side].join("@") });
    const resources = files.map(({ path }) => [projectFile(task, path), uriOf(path, "before"), uriOf(path, "after")]);
    await closeTabs((tab) => attemptOf(tab)?.id === id && attemptOf(tab)?.attempt === attempt);
    await execute("vscode.changes", `Attempt ${attempt} of ${id}: ${titleOf(task, 32)}`, resources);
  }

  async function compare(task: Task): Promise<void> {
    const items = (task.attempts ?? []).map((attempt) => ({
      attempt: attempt.number,
      label: brief(attempt.label ?? "", Infinity),
      detail: brief(reasonsFor(attempt), 200),
      iconPath: iconOf(attempt),
    }));
    const picked = await vscode.window.showQuickPick(items, { placeHolder: "Pick an attempt to see its diff" });
    if (picked) await open({ id: task.id, attempt: picked.attempt });
  }

  async function take(given?: { value: AttemptRef } | vscode.Uri): Promise<void> {
    const ref = given && "value" in given ? given.value : inFront();
    if (!ref) throw new Error("Open an attempt first, with Compare Attempts.");
    const params = { ...scopeOf(await tasks.fetch(ref.id)), attempt: ref.attempt };
    tasks.update(await models.using(() => server.call("squadls/tasks/take", params)));
    await closeTabs((tab) => attemptOf(tab)?.id === ref.id);
    await reviews.close(ref.id);
  }

  const updateMenu = () => setContext("squad.attempt", inFront() !== undefined);
  return [
    vscode.workspace.registerTextDocumentContentProvider(scheme, { provideTextDocumentContent }),
    vscode.window.tabGroups.onDidChangeTabs(updateMenu),
    vscode.window.tabGroups.onDidChangeTabGroups(updateMenu),
    taskCommand(services, "attempts", compare),
    command("squad.showAttempt", open),
    command("squad.takeAttempt", take),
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
