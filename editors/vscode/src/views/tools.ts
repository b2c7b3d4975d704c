import * as vscode from "vscode";
import { command } from "../commands";
import { currentFolder } from "../folders";
import { cancellable } from "../progress";
import type { Info } from "../protocol";
import type { Services } from "../services";
import { icon } from "../tasks/describe";
import { brief } from "../text";
import { fillIn } from "./toolForm";
import { Expanded, folderTree, onClick, type Row } from "./tree";

interface Target {
  workspace?: string;
  tool: Info;
}

export function registerToolsView({ server, reader }: Services): vscode.Disposable[] {
  /** The user's own come first. */
  const list = async (workspace?: string) =>
    (await server.call("squadls/tools/list", { workspace })).tools.toSorted(
      (a, b) => Number(a.source === "builtin") - Number(b.source === "builtin"),
    );
  /** What was last typed for each tool, so that a failed call can be fixed. */
  const typed = new Map<string, Map<string, string>>();

  async function pick(): Promise<Target | undefined> {
    const workspace = currentFolder();
    const items = (await list(workspace)).map((tool) => ({
      workspace,
      tool,
      label: brief(tool.name),
      description: brief(tool.description),
    }));
    return vscode.window.showQuickPick(items, { placeHolder: "Pick a tool to run", matchOnDescription: true });
  }

  async function run({ workspace, tool }: Target): Promise<void> {
    const values = typed.get(tool.name) ?? new Map<string, string>();
    typed.set(tool.name, values);
    const args = await fillIn(tool, values);
    if (!args) return;
    const result = await cancellable(`Running ${brief(tool.name)}`, (_, cancellation) =>
      server.call("squadls/tools/call", { workspace, name: tool.name, arguments: args }, cancellation),
    );
    if (result) await reader.show(result.success ? tool.name : `${tool.name} failed`, result.text);
  }

  return [
    folderTree(server, "tools", async (workspace) => {
      if (!vscode.workspace.isTrusted) return [];
      const sources = [...Map.groupBy(await list(workspace), (tool) => tool.source)].map(([source, tools]) => ({
        label: brief(source),
        collapsibleState: Expanded,
        children: tools.map((tool) => toolRow({ workspace, tool })),
      }));
      return sources.length === 1 ? sources.flatMap((source) => source.children) : sources;
    }),
    command("squad.tools.run", async (row?: Row<Target>) => {
      const target = row?.value ?? (await pick());
      if (target) await run(target);
    }),
  ];
}

function toolRow(value: Target): Row {
  const { name, description } = value.tool;
  return {
    value,
    label: brief(name),
    description: brief(description),
    tooltip: description,
    iconPath: icon("tools"),
    contextValue: "tool",
    command: onClick("squad.tools.run", { value }),
  };
}
