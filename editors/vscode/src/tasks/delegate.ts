import * as vscode from "vscode";
import { command } from "../commands";
import { currentFolder } from "../folders";
import { attached, type Draft, type Request } from "../request/box";
import { currentSelection, type Selection } from "../selection";
import type { Services } from "../services";
import { squadsOf } from "../squads";

/** A keybinding can give these to `squad.delegate` as its arguments. */
type Options = Pick<Draft, "plan" | "attempts" | "attachments">;

export function registerDelegate(services: Services): vscode.Disposable[] {
  const { server, models, tasks, box } = services;
  box.idle = newTask(services);

  /** A menu passes its own arguments. */
  function delegate(given?: Options | vscode.Uri): Promise<void> {
    return box.open(newTask(services, { selection: currentSelection() }), given instanceof vscode.Uri ? {} : given);
  }

  return [
    server.on("squadls/didChange", ({ kinds }) => kinds.includes("squads") && box.listAssignees()),
    command("squad.delegate", delegate),
    command("squad.delegateWithFiles", (clicked: vscode.Uri, selected?: vscode.Uri[]) =>
      box.open(newTask(services), { attachments: attached(selected?.length ? selected : [clicked]) }),
    ),
    command("squad.newTask", () => box.open(newTask(services))),
    command("squad.reviewChanges", async () => {
      tasks.update(await models.using(() => server.call("squadls/tasks/review", { workspace: currentFolder() })));
    }),
  ];
}

export function assigneeOf(squad: string, agent = ""): string {
  return `${squad}/${agent}`;
}

export function newTask(
  { server, models, tasks }: Services,
  { workspace, selection }: { workspace?: string; selection?: Selection } = {},
): Request {
  const folder = () => workspace ?? currentFolder();
  return {
    key: "delegate",
    title: "New task",
    about: `About ${selection?.label ?? "the whole project"}`,
    placeholder: "What should be done? Name a $skill or a [[page]].",
    button: "Send",
    options: true,
    assignees: async () =>
      (await squadsOf(server, folder())).flatMap(({ slug, name, agents }) => [
        { value: assigneeOf(slug), label: `Squad ${name}` },
        ...agents.map((agent) => ({ value: assigneeOf(slug, agent.name), label: agent.name })),
      ]),
    async send({ text, plan, attempts, attachments, assignee }) {
      const [, squad, agent] = /^(.+?)\/(.+)?$/.exec(assignee ?? "") ?? [];
      const where = selection ? { location: selection.location } : { workspace: folder() };
      const params = { ...where, instruction: text, plan, attempts, attachments, squad, agent };
      tasks.update(await models.using(() => server.call("squadls/tasks/delegate", params)));
    },
  };
}
