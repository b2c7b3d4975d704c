import { realpath } from "node:fs/promises";
import * as vscode from "vscode";
import type { Squad } from "./protocol";
import type { Server } from "./server";

/** Returns the squads that work on a folder. */
export async function squadsOf(server: Server, workspace?: string): Promise<Squad[]> {
  if (!workspace || !vscode.workspace.isTrusted) return [];
  const { squads } = await server.call("squadls/squads/list", { workspace });
  const root = vscode.Uri.file(await realpath(vscode.Uri.parse(workspace).fsPath)).fsPath;
  return squads.filter((squad) => vscode.Uri.file(squad.projectPath).fsPath === root);
}
