import * as vscode from "vscode";
import { command, execute, showError } from "../commands";
import { currentFolder } from "../folders";
import { startOf } from "../review/places";
import type { Server } from "../server";
import type { Services } from "../services";
import { icon } from "../tasks/describe";
import { brief } from "../text";
import { Collapsed, folderTree, onClick, type Row } from "./tree";

interface Page {
  path: string;
  uri: string;
  title: string;
}

export function registerWikiView({ server }: Services): vscode.Disposable[] {
  return [
    folderTree(server, "wiki", async (workspace) => rowsOf(await pagesOf(server, workspace), 0)),
    command("squad.wiki.search", () => search(server)),
  ];
}

async function pagesOf(server: Server, workspace?: string): Promise<Page[]> {
  return ((await server.tool(workspace, "wiki_list")).data as { pages: Page[] }).pages;
}

/** Nests pages by folder. A folder that holds them all gets no row. */
function rowsOf(pages: Page[], depth: number): Row[] {
  const groups = Map.groupBy(pages, ({ path }) => path.split("/").slice(0, -1)[depth]);
  const here = groups.get(undefined) ?? [];
  if (groups.size === 1 && here.length === 0) return rowsOf(pages, depth + 1);
  groups.delete(undefined);
  return [
    ...[...groups].map(([label, inside]) => ({
      label,
      iconPath: icon("folder"),
      collapsibleState: Collapsed,
      children: rowsOf(inside, depth + 1),
    })),
    ...here.map(({ path, uri, title }) => ({
      label: brief(title),
      description: path,
      iconPath: icon("book"),
      command: onClick("vscode.open", vscode.Uri.parse(uri)),
    })),
  ];
}

function search(server: Server): void {
  const workspace = currentFolder();
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { uri: string; line?: number }>();
  picker.placeholder = "Search the wiki";

  async function update(query: string): Promise<void> {
    const pages: (Page & { snippet?: string; heading?: string; line?: number })[] = query.trim()
      ? (await server.call("squadls/wiki/search", { workspace, query })).pages
      : await pagesOf(server, workspace);
    if (query !== picker.value) return;
    picker.items = pages.map(({ uri, title, path, snippet, heading, line }) => ({
      uri,
      line,
      label: brief(heading ? `${title} › ${heading}` : title),
      description: brief(path),
      detail: snippet && brief(snippet, 160),
      alwaysShow: true,
    }));
  }

  picker.onDidChangeValue((query) => update(query).catch(showError));
  picker.onDidAccept(() => {
    const [page] = picker.selectedItems;
    const selection = page?.line ? startOf(page.line) : undefined;
    if (page) void execute("vscode.open", vscode.Uri.parse(page.uri), { selection });
    picker.hide();
  });
  picker.onDidHide(() => picker.dispose());
  picker.show();
  update("").catch(showError);
}
