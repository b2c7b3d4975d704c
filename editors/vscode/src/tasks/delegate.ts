import * as vscode from "vscode";
import { command } from "../commands";
import { currentFolder } from "../folders";
import { currentSelection, type Selection } from "../selection";
import type { Services } from "../services";
import { dotted } from "../text";
import { attached, describeOptions, type Options, pickOptions } from "./options";

export interface Assignee {
  workspace?: string;
  squad?: string;
  agent?: string;
}

export function registerDelegate(services: Services): vscode.Disposable[] {
  const { server, models, tasks } = services;
  return [
    command("squad.delegate", (given?: Options | vscode.Uri) => {
      // A menu passes its own arguments.
      const { plan, attempts, attachments } = given instanceof vscode.Uri ? {} : (given ?? {});
      return delegate(services, { plan, attempts, attachments }, currentSelection());
    }),
    command("squad.delegateWithOptions", async () => {
      const selection = currentSelection();
      const options = await pickOptions();
      if (options) await delegate(services, options, selection);
    }),
    command("squad.delegateWithFiles", (clicked: vscode.Uri, selected?: vscode.Uri[]) =>
      delegate(services, { attachments: attached(selected?.length ? selected : [clicked]) }),
    ),
    command("squad.newTask", () => delegate(services, {})),
    command("squad.reviewChanges", async () => {
      tasks.update(await models.using(() => server.call("squadls/tasks/review", { workspace: currentFolder() })));
    }),
  ];
}

export function delegate(
  { server, models, tasks, drafts }: Services,
  to: Assignee & Options,
  selection?: Selection,
): Promise<void> {
  const scope = { workspace: selection ? undefined : currentFolder(), ...to, location: selection?.location };
  return drafts.compose(
    {
      key: "delegate",
      title: dotted(`Delegate to ${to.agent ?? to.squad ?? "squad"}`, describeOptions(to)),
      prompt: `About ${selection?.label ?? "the whole project"}. Name a skill with $name, or a page with [[name]].`,
      placeholder: "What should be done?",
    },
    async (instruction) =>
      tasks.update(await models.using(() => server.call("squadls/tasks/delegate", { ...scope, instruction }))),
  );
}
