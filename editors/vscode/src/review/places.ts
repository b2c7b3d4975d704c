import * as vscode from "vscode";
import type { Task } from "../protocol";

export const afterScheme = "squad-after";
export const beforeScheme = "squad-before";
export const proofScheme = "squad-proof";

/** One file of a task's diff. */
export interface Place {
  id: string;
  path: string;
}

export function uriOf({ id, path }: Place, scheme = afterScheme): vscode.Uri {
  return vscode.Uri.from({ scheme, path: `/${path}`, query: id });
}

export function placeOf(uri: vscode.Uri): Place {
  return { id: uri.query, path: uri.path.slice(1) };
}

export function isSide({ scheme }: vscode.Uri): boolean {
  return scheme === afterScheme || scheme === beforeScheme;
}

/** Returns the open documents that show a side of a task's diff. */
export function sidesOf(id: string): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(({ uri }) => isSide(uri) && placeOf(uri).id === id);
}

/** Its name gives it a language, whose settings keep both sides in view. Links work in no other layout. */
export function proofUri(id: string, side: "before" | "after"): vscode.Uri {
  return vscode.Uri.from({ scheme: proofScheme, path: "/Proof and verdicts", query: id, fragment: side });
}

export function projectFile(task: Task, path: string): vscode.Uri {
  return vscode.Uri.joinPath(vscode.Uri.parse(task.workspace), path);
}

/** Returns the start of a line, which counts from 1. */
export function startOf(line: number): vscode.Range {
  const start = new vscode.Position(Math.max(line - 1, 0), 0);
  return new vscode.Range(start, start);
}

export function cursorInDiff(): { document: vscode.TextDocument; line: number } {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !isSide(editor.document.uri)) throw new Error("Put the cursor in a file of a task's diff first.");
  return { document: editor.document, line: editor.selection.active.line + 1 };
}
