import { posix } from "node:path";
import * as vscode from "vscode";
import { dotted } from "../text";

/** How a task is to be done. A keybinding can give these to `squad.delegate` as its arguments. */
export interface Options {
  plan?: boolean;
  attempts?: number;
  attachments?: { uri: string }[];
}

/** Returns undefined if the user backs out. */
export async function pickOptions(): Promise<Options | undefined> {
  const plan = { label: "Plan first", description: "Nothing is changed until you approve a plan" };
  const attempts = { label: "Several attempts", description: "They run at once, and the tests choose" };
  const attach = { label: "Attach files or images", description: "From the project, or anywhere else" };
  const picked = await vscode.window.showQuickPick([plan, attempts, attach], {
    title: "Delegate with options",
    canPickMany: true,
  });
  if (!picked) return undefined;

  const options: Options = { plan: picked.includes(plan) };
  if (picked.includes(attempts)) {
    const number = await vscode.window.showQuickPick(["2", "3", "4", "6", "8"], { title: "How many attempts?" });
    if (!number) return undefined;
    options.attempts = Number(number);
  }
  if (picked.includes(attach)) {
    const files = await vscode.window.showOpenDialog({ title: "Attach", openLabel: "Attach", canSelectMany: true });
    if (!files) return undefined;
    options.attachments = attached(files);
  }
  return options;
}

export function attached(files: vscode.Uri[]): Options["attachments"] {
  return files.map((file) => ({ uri: file.toString() }));
}

export function describeOptions({ plan, attempts = 1, attachments = [] }: Options): string {
  const names = attachments.map(({ uri }) => posix.basename(vscode.Uri.parse(uri).path));
  return dotted(plan && "plan first", attempts > 1 && `${attempts} attempts`, ...names);
}
