import * as vscode from "vscode";

/** Reports whether they are closed. The user may keep one that has unsaved edits. */
export async function closeTabs(unwanted: (tab: vscode.Tab) => boolean): Promise<boolean> {
  return vscode.window.tabGroups.close(vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(unwanted));
}

export async function closeTabsOf(uri: vscode.Uri): Promise<void> {
  await closeTabs(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString());
}
