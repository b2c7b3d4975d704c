import * as vscode from "vscode";
import type { Services } from "../services";
import { afterScheme, beforeScheme, placeOf, sidesOf } from "./places";
import { textOf } from "./review";

/** Serves both sides of a diff. The new side is a file system, so that the user can edit and save a proposal. */
export function registerDocuments({ tasks, reviews }: Services): vscode.Disposable[] {
  const oldChanged = new vscode.EventEmitter<vscode.Uri>();
  const newChanged = new vscode.EventEmitter<vscode.FileChangeEvent[]>();

  async function text(uri: vscode.Uri): Promise<string> {
    const { id, path } = placeOf(uri);
    return textOf(await reviews.load(id), path, uri.scheme === afterScheme);
  }

  async function readFile(uri: vscode.Uri): Promise<Uint8Array> {
    return vscode.workspace.encode(await text(uri), { uri });
  }

  async function stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const { id, path } = placeOf(uri);
    const { task, paths, files, time } = await reviews.load(id);
    const isEditable = task.actions.includes("edit") && paths.includes(path) && files.get(path)?.after !== null;
    return {
      type: vscode.FileType.File,
      ctime: 0,
      mtime: time,
      size: (await readFile(uri)).length,
      permissions: isEditable ? undefined : vscode.FilePermission.Readonly,
    };
  }

  async function writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const { id, path } = placeOf(uri);
    const [{ task }, text] = [await reviews.load(id), await vscode.workspace.decode(content, { uri })];
    await reviews.amend(id, async () => tasks.call("edit", { id, version: await reviews.version(task), path, text }));
  }

  function refuse(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }

  return [
    vscode.workspace.registerTextDocumentContentProvider(beforeScheme, {
      provideTextDocumentContent: text,
      onDidChange: oldChanged.event,
    }),
    vscode.workspace.registerFileSystemProvider(
      afterScheme,
      {
        stat,
        readFile,
        writeFile,
        onDidChangeFile: newChanged.event,
        watch: () => vscode.Disposable.from(),
        readDirectory: () => [],
        createDirectory: refuse,
        delete: refuse,
        rename: refuse,
      },
      { isCaseSensitive: true },
    ),
    reviews.onDidChange((id) => {
      for (const { uri } of reviews.shown(id) ? sidesOf(id) : []) {
        if (uri.scheme === beforeScheme) oldChanged.fire(uri);
        else newChanged.fire([{ type: vscode.FileChangeType.Changed, uri }]);
      }
    }),
  ];
}
