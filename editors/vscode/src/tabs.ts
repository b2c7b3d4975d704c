import * as vscode from "vscode";

export async function closeTabs(unwanted: (tab: vscode.Tab) => boolean): Promise<void> {
  await vscode.window.tabGroups.close(vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(unwanted));
}

export function closeTabsOf(uri: vscode.Uri): Promise<void> {
  return closeTabs(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString());
}
