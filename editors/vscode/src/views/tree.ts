import * as vscode from "vscode";
import { messageOf } from "../commands";
import { folders } from "../folders";
import type { Server } from "../server";
import { settled } from "../settle";
import { bad, icon } from "../tasks/describe";
import { brief } from "../text";

/** A row with all that is below it. Its commands read `value`. A tooltip is a string, so never Markdown. */
export interface Row<T = unknown> extends vscode.TreeItem {
  tooltip?: string;
  value?: T;
  children?: Row[];
}

export const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export class Tree implements vscode.Disposable {
  readonly view: vscode.TreeView<Row>;
  private readonly changed = new vscode.EventEmitter<undefined>();
  private readonly restarts: vscode.Disposable;
  readonly refresh = settled(() => this.changed.fire(undefined));

  constructor(id: string, server: Server, load: () => Row[] | Promise<Row[]>, canSelectMany = false) {
    const roots = async (): Promise<Row[]> => {
      try {
        return server.stopped ? [] : await load();
      } catch (error) {
        return [{ label: brief(messageOf(error)), tooltip: messageOf(error), iconPath: icon("error", bad) }];
      }
    };
    this.view = vscode.window.createTreeView<Row>(id, {
      canSelectMany,
      treeDataProvider: {
        onDidChangeTreeData: this.changed.event,
        getTreeItem: (row) => row,
        getChildren: (row) => (row ? row.children : roots()),
      },
    });
    this.restarts = server.onDidChangeState(this.refresh);
  }

  dispose(): void {
    this.restarts.dispose();
    this.view.dispose();
  }
}

/** Makes the view of something that each folder has and the server reloads. Several folders get a row each. */
export function folderTree(
  server: Server,
  kind: string,
  load: (workspace: string) => Promise<Row[]>,
  canSelectMany = false,
): Tree {
  const tree = new Tree(
    `squad.${kind}`,
    server,
    async () => {
      const rows = await Promise.all(
        folders().map(async ({ name, uri }) => ({
          label: name,
          iconPath: icon("root-folder"),
          collapsibleState: Expanded,
          children: await load(uri.toString()),
        })),
      );
      return rows.length === 1 ? rows.flatMap((row) => row.children) : rows;
    },
    canSelectMany,
  );
  // A hook or a setting can make any listing fail, and mending it must clear the error.
  const causes = [kind, "config", "tools"];
  server.on("squadls/didChange", ({ kinds }) => kinds.some((changed) => causes.includes(changed)) && tree.refresh());
  vscode.workspace.onDidChangeWorkspaceFolders(() => tree.refresh());
  return tree;
}

export function onClick(command: string, ...args: unknown[]): vscode.Command {
  return { command, title: "Open", arguments: args };
}
