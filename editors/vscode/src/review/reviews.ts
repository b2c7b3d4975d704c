import * as vscode from "vscode";
import { execute, setContext } from "../commands";
import type { Diff, FileDiff, Task } from "../protocol";
import type { Server } from "../server";
import { closeTabs } from "../tabs";
import { menuOf, titleOf } from "../tasks/describe";
import type { Tasks } from "../tasks/store";

export const afterScheme = "squad-after";
const beforeScheme = "squad-before";

/** One file of one version of a task's diff. */
export interface Place {
  id: string;
  version: string;
  path: string;
}

export function uriOf({ id, version, path }: Place, scheme = afterScheme): vscode.Uri {
  return vscode.Uri.from({ scheme, path: `/${path}`, query: `${id}@${version}` });
}

export function placeOf(uri: vscode.Uri): Place {
  const [id = "", version = ""] = uri.query.split("@");
  return { id, version, path: uri.path.slice(1) };
}

export function projectFile(task: Task, path: string): vscode.Uri {
  return vscode.Uri.joinPath(vscode.Uri.parse(task.workspace), path);
}

/** The diffs that the user has been shown, each in a multi-file diff tab. */
export class Reviews {
  private readonly diffs = new Map<string, Diff>();
  private readonly changed = new vscode.EventEmitter<string>();
  /** Fires with the id of a task whose review was opened, updated or closed. */
  readonly onDidChange = this.changed.event;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly tasks: Tasks,
  ) {
    const provider = { provideTextDocumentContent: (uri: vscode.Uri) => this.text(uri) };
    const updateMenu = () => setContext("squad.review", this.inFront ? menuOf(this.inFront) : "");
    context.subscriptions.push(
      vscode.workspace.registerTextDocumentContentProvider(beforeScheme, provider),
      vscode.workspace.registerTextDocumentContentProvider(afterScheme, provider),
      vscode.window.tabGroups.onDidChangeTabs(updateMenu),
      vscode.window.tabGroups.onDidChangeTabGroups(updateMenu),
      tasks.onDidDrop((id) => this.close(id)),
      tasks.onDidChange(({ task }) => {
        if (!this.diffs.has(task.id)) return;
        updateMenu();
        this.changed.fire(task.id);
      }),
    );
  }

  get inFront(): Task | undefined {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    return tab && this.tasks.get(taskOf(tab) ?? "");
  }

  shown(id: string): Diff | undefined {
    return this.diffs.get(id);
  }

  /** Returns the version that the user was shown, or else the present one. */
  async version(id: string): Promise<string> {
    return (this.diffs.get(id) ?? (await this.fetch(id))).version;
  }

  file({ id, version, path }: Place): FileDiff | undefined {
    const diff = this.diffs.get(id);
    return diff?.version === version ? diff.files.find((file) => file.path === path) : undefined;
  }

  /** Shows a task's present diff: all of it, or one file at a line. */
  async open(task: Task, only?: string, line?: number): Promise<void> {
    const diff = await this.fetch(task.id);
    const same = this.diffs.get(task.id)?.version === diff.version;
    if (same && !only && this.inFront?.id === task.id) return;
    if (!same || !only) await this.closeTabs(task.id);
    this.set(task.id, diff);
    const sides = (path: string) =>
      [beforeScheme, afterScheme].map((scheme) => uriOf({ id: task.id, version: diff.version, path }, scheme));
    if (only) {
      const options = { selection: line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined };
      return diff.files.some(({ path }) => path === only)
        ? execute("vscode.diff", ...sides(only), `${only} (task ${task.id})`, options)
        : execute("vscode.open", projectFile(task, only), options);
    }
    const resources = diff.files.map(({ path }) => [projectFile(task, path), ...sides(path)]);
    await execute("vscode.changes", `Review ${task.id}: ${titleOf(task, 32)}`, resources);
  }

  /** Learns which hunks are accepted now. It never swaps in a version that the user has not seen. */
  async refresh(id: string): Promise<void> {
    if (!this.diffs.has(id)) return;
    const diff = await this.fetch(id);
    if (diff.version === this.diffs.get(id)?.version) this.set(id, diff);
  }

  async close(id: string): Promise<void> {
    await this.closeTabs(id);
    this.diffs.delete(id);
    this.changed.fire(id);
  }

  private async closeTabs(id: string): Promise<void> {
    const isPart = ({ input }: vscode.Tab) =>
      input instanceof vscode.TabInputTextDiff &&
      input.modified.scheme === afterScheme &&
      placeOf(input.modified).id === id;
    await closeTabs((tab) => taskOf(tab) === id || isPart(tab));
  }

  private set(id: string, diff: Diff): void {
    this.diffs.set(id, diff);
    this.changed.fire(id);
  }

  private fetch(id: string): Promise<Diff> {
    return this.server.call("squadls/tasks/diff", { workspace: this.tasks.get(id)?.workspace, id });
  }

  private async text(uri: vscode.Uri): Promise<string> {
    const place = placeOf(uri);
    if (!this.diffs.has(place.id)) {
      // The tab was restored with the window, and may be older than the task.
      const diff = await this.fetch(place.id);
      this.set(place.id, diff.version === place.version ? diff : { version: place.version, patch: "", files: [] });
    }
    return sideOf(this.file(place), uri.scheme === afterScheme);
  }
}

/** Returns one side of a file, or says why there is none to show. */
export function sideOf(file: FileDiff | undefined, after: boolean): string {
  if (!file) return after ? "The task has been revised since. Open it again from the Tasks view.\n" : "";
  if (file.before === null && file.after === null) return after ? "This binary file changes.\n" : "";
  return (after ? file.after : file.before) ?? "";
}

/** The stable API tells nothing of a multi-file diff tab but its label. */
function taskOf(tab: vscode.Tab): string | undefined {
  return /^Review (\w+): /.exec(tab.label)?.[1];
}
