import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { execute, setContext } from "../commands";
import type { Conflict, FileDiff, Task } from "../protocol";
import type { Server } from "../server";
import { closeTabs } from "../tabs";
import { scopeOf } from "../tasks/command";
import { isActive, menuOf, titleOf } from "../tasks/describe";
import type { Tasks } from "../tasks/store";
import { afterScheme, beforeScheme, isSide, placeOf, projectFile, proofUri, sidesOf, startOf, uriOf } from "./places";
import type { Review } from "./review";

/** The diffs that the user has been shown, each in a multi-file diff tab. */
export class Reviews {
  private readonly reviews = new Map<string, Review>();
  private readonly changed = new vscode.EventEmitter<string>();
  /** Fires with the id of a task whose review was opened, updated or closed. */
  readonly onDidChange = this.changed.event;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly tasks: Tasks,
  ) {
    const updateMenu = () => setContext("squad.review", this.inFront ? menuOf(this.inFront) : "");
    context.subscriptions.push(
      vscode.window.tabGroups.onDidChangeTabs(updateMenu),
      vscode.window.tabGroups.onDidChangeTabGroups(updateMenu),
      this.onDidChange(updateMenu),
      tasks.onDidDrop((id) => this.close(id)),
      tasks.onDidChange(({ task, before }) => {
        if (!this.reviews.has(task.id) || isDeepStrictEqual(task, before)) return;
        this.changed.fire(task.id);
        if (!isActive(task)) this.inTurn(() => this.refresh(task.id)).catch(() => undefined); // The next change tries again.
      }),
    );
  }

  get inFront(): Task | undefined {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    return tab && this.tasks.get(taskOf(tab) ?? "");
  }

  shown(id: string): Review | undefined {
    return this.reviews.get(id);
  }

  /** Also serves a tab that was restored with the window. */
  async load(id: string): Promise<Review> {
    return this.shown(id) ?? this.inTurn(async () => this.shown(id) ?? this.set(await this.read(id)));
  }

  /** Returns the version that the user was shown, or else the present one. */
  async version(task: Task): Promise<string> {
    return (this.shown(task.id) ?? (await this.server.call("squadls/tasks/diff", scopeOf(task)))).version;
  }

  /** Shows a task's present diff under its proof. */
  async open(task: Task): Promise<void> {
    if (this.inFront?.id === task.id && this.shown(task.id)?.outdated === false && isWhole(activeTab())) return;
    if (!(await closeTabs((tab) => isWhole(tab) && taskOf(tab) === task.id))) return;
    const { paths } = await this.inTurn(async () => this.set(await this.read(task.id)));
    const proof = [proofUri(task.id, "after"), proofUri(task.id, "before"), proofUri(task.id, "after")];
    const files = paths.map((path) => [projectFile(task, path), ...sides(task, path)]);
    await execute("vscode.changes", `Review ${task.id}: ${titleOf(task)}`, [proof, ...files]);
    await execute("workbench.action.keepEditor"); // As a preview, it would give way to the first link that is followed.
  }

  /** Shows one file at a line: its diff, if the task changes it. */
  async openFile(task: Task, path: string, line?: number): Promise<void> {
    if (this.shown(task.id)?.outdated) await this.close(task.id);
    const options = { selection: line ? startOf(line) : undefined };
    await ((await this.load(task.id)).paths.includes(path)
      ? execute("vscode.diff", ...sides(task, path), `${path} (task ${task.id})`, options)
      : execute("vscode.open", projectFile(task, path), options));
  }

  /** Shows the squad's version beside the user's, which can be edited there. */
  async openConflict(task: Task, { path, line }: Conflict): Promise<void> {
    const yours = projectFile(task, path);
    const exists = await Promise.resolve(vscode.workspace.fs.stat(yours)).catch(() => undefined);
    if (!exists) return this.openFile(task, path);
    const title = `${path}: the squad's ↔ yours`;
    await execute("vscode.diff", uriOf({ id: task.id, path }), yours, title, { selection: startOf(line) });
  }

  /** Makes a change of the user's own to a diff, and shows the new version in its place. */
  amend(id: string, change: () => Promise<Task>): Promise<Task> {
    return this.inTurn(async () => {
      const task = await change();
      if (this.reviews.has(id)) this.set(await this.read(id));
      return task;
    });
  }

  /** Saves what the user has typed into a proposal, since that is what they are deciding on. */
  async saveEdits(id: string): Promise<void> {
    for (const document of sidesOf(id).filter(({ isDirty }) => isDirty)) {
      if (!(await document.save()))
        throw new Error(`Nothing was done, since your edit to ${placeOf(document.uri).path} could not be saved.`);
    }
  }

  /** Reports whether it is closed. The user may keep one that has unsaved edits. */
  async close(id: string): Promise<boolean> {
    // One that shows the user's own unsaved file would ask about that.
    const holdsOwnEdits = ({ input, isDirty }: vscode.Tab) =>
      isDirty && input instanceof vscode.TabInputTextDiff && !isSide(input.modified);
    if (!(await closeTabs((tab) => taskOf(tab) === id && !holdsOwnEdits(tab)))) return false;
    await this.inTurn(() => Promise.resolve(this.reviews.delete(id)));
    this.changed.fire(id);
    return true;
  }

  /** It never swaps in a version that the user has not asked for. */
  private async refresh(id: string): Promise<void> {
    const shown = this.shown(id);
    if (!shown) return;
    const now = await this.read(id);
    this.set(now.version === shown.version ? now : { ...shown, outdated: true });
  }

  private async read(id: string): Promise<Review> {
    const [task, shown] = [this.tasks.get(id) ?? (await this.tasks.fetch(id)), this.shown(id)];
    const { version, files } = await this.server.call("squadls/tasks/diff", scopeOf(task));
    const isSame = shown?.version === version && isDeepStrictEqual(shown.task.proof, task.proof);
    const { tests } = isSame ? shown : await this.server.call("squadls/tasks/tests", scopeOf(task));
    const all = [...[...(shown?.files.values() ?? [])].map(unchanged), ...files];
    return {
      task,
      version,
      paths: files.map(({ path }) => path),
      files: new Map(all.map((file) => [file.path, file])),
      tests,
      outdated: false,
      time: Date.now(),
    };
  }

  private set(review: Review): Review {
    this.reviews.set(review.task.id, review);
    this.changed.fire(review.task.id);
    return review;
  }

  /** Keeps word of the user's own change from passing for someone else's. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.turn.then(work);
    this.turn = result.catch(() => undefined);
    return result;
  }
}

function unchanged({ path, before }: FileDiff): FileDiff {
  return { path, before: before ?? "", after: before ?? "", hunks: [] };
}

function sides({ id }: Task, path: string): vscode.Uri[] {
  return [beforeScheme, afterScheme].map((scheme) => uriOf({ id, path }, scheme));
}

function activeTab(): vscode.Tab | undefined {
  return vscode.window.tabGroups.activeTabGroup.activeTab;
}

function isWhole(tab?: vscode.Tab): boolean {
  return !(tab?.input instanceof vscode.TabInputTextDiff);
}

/** The stable API tells nothing of a multi-file diff tab but its label. */
function taskOf({ input, label }: vscode.Tab): string | undefined {
  if (!(input instanceof vscode.TabInputTextDiff)) return /^Review (\w+): /.exec(label)?.[1];
  return isSide(input.original) ? placeOf(input.original).id : undefined;
}
