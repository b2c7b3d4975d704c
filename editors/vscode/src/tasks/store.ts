import * as vscode from "vscode";
import { showError } from "../commands";
import { folders } from "../folders";
import type { Methods, Task } from "../protocol";
import type { Server } from "../server";

/** What a command on a task takes: a row of the Tasks view, or a task. */
export interface TaskRef {
  id: string;
}

/** The last part of the name of each method that answers with a task. */
type Change = {
  [M in keyof Methods]: M extends `squadls/tasks/${infer Name}`
    ? Methods[M]["result"] extends Task
      ? Name
      : never
    : never;
}[keyof Methods];

/** The latest state of each task in the window's folders. */
export class Tasks {
  private readonly byId = new Map<string, Task>();
  private readonly changed = new vscode.EventEmitter<{ task: Task; before?: Task }>();
  private readonly dropped = new vscode.EventEmitter<string>();
  readonly onDidChange = this.changed.event;
  /** Fires with the id of a task that is out of this window's reach from now on. */
  readonly onDidDrop = this.dropped.event;

  constructor(private readonly server: Server) {
    server.on("squadls/tasks/didChange", (task) => this.update(task));
    server.on("squadls/tasks/didReset", ({ workspace }) => this.reset(workspace).catch(showError));
    server.onDidChangeState(() => this.load().catch(showError));
    vscode.workspace.onDidChangeWorkspaceFolders(() => this.load().catch(showError));
  }

  /** Newest first. */
  get all(): Task[] {
    return [...this.byId.values()].sort((a, b) => Date.parse(b.created) - Date.parse(a.created));
  }

  get(id: string): Task | undefined {
    return this.byId.get(id);
  }

  fetch(id: string): Promise<Task> {
    return this.call("get", { id });
  }

  /** Calls a method of one task, and takes in the state that it answers with. */
  async call<N extends Change>(name: N, params: Methods[`squadls/tasks/${N}`]["params"] & TaskRef): Promise<Task> {
    const workspace = this.get(params.id)?.workspace;
    return this.update(
      await this.server.call<`squadls/tasks/${Change}`>(`squadls/tasks/${name}`, { workspace, ...params }),
    );
  }

  /** Replies and notifications can overtake one another, so the later state wins. */
  update(task: Task): Task {
    const before = this.byId.get(task.id);
    if (before && Date.parse(before.updated) > Date.parse(task.updated)) return before;
    this.byId.set(task.id, task);
    this.changed.fire({ task, before });
    return task;
  }

  private reset(workspace: string): Promise<void> {
    for (const { id } of this.all.filter((task) => task.workspace === workspace)) {
      this.byId.delete(id);
      this.dropped.fire(id);
    }
    return this.load();
  }

  private async load(): Promise<void> {
    if (this.server.stopped || !vscode.workspace.isTrusted) return;
    for (const { uri } of folders()) {
      const { tasks } = await this.server.call("squadls/tasks/list", { workspace: uri.toString() });
      for (const task of tasks) this.update(task);
    }
  }
}
