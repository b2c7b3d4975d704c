import * as vscode from "vscode";
import { command, confirm } from "../commands";
import { currentFolder } from "../folders";
import type { Agent, Squad } from "../protocol";
import type { Services } from "../services";
import { squadsOf } from "../squads";
import { assigneeOf, newTask } from "../tasks/delegate";
import { bad, doubtful, icon, marked } from "../tasks/describe";
import { brief, count, dotted } from "../text";
import { Expanded, folderTree, type Row } from "./tree";

interface Target {
  workspace: string;
  squad: Squad;
  agent?: Agent;
  /** The kind of a warning. */
  lacks?: string;
}

export function registerSquadsView(services: Services): vscode.Disposable[] {
  const { server, tasks, drafts, box } = services;
  const tree = folderTree(server, "squads", async (workspace) =>
    (await squadsOf(server, workspace)).map((squad) => squadRow({ workspace, squad })),
  );

  async function change({ workspace, squad, agent }: Target, tool: string, args: object = {}): Promise<unknown> {
    const { data } = await server.tool(workspace, tool, { slug: squad.slug, character_name: agent?.name, ...args });
    tree.refresh();
    return data;
  }

  function create(): Promise<boolean> {
    const workspace = currentFolder();
    if (!workspace) throw new Error("Open a folder for the squad to work on.");
    const prompt = {
      key: "squad",
      title: "Create a squad",
      prompt: "Its name, in lower-case letters, digits and hyphens.",
    };
    return drafts.compose(prompt, async (slug) => {
      await server.tool(workspace, "squad_create", {
        slug,
        name: slug,
        project_path: vscode.Uri.parse(workspace).fsPath,
      });
      tree.refresh();
    });
  }

  /** Gives an agent the post that a warning says the squad lacks. */
  async function appoint(target: Target, agent: Agent): Promise<void> {
    if (target.lacks === "lead") await change({ ...target, agent }, "squad_set_lead");
    if (target.lacks === "qa") await change({ ...target, agent }, "squad_set_qa", { is_qa: true });
  }

  async function addAgent(target: Target, suggested?: string): Promise<void> {
    const title = `Add an agent to ${brief(target.squad.name)}`;
    const prompt = { key: `role.${target.lacks ?? "any"}`, title, prompt: "Its role", placeholder: "Backend Engineer" };
    await drafts.compose({ ...prompt, suggested }, (role) =>
      drafts.compose(
        { key: "charter", title, prompt: `What the ${role} owns, and how it should work.` },
        async (charter) =>
          appoint(target, (await change(target, "squad_add_agent", { role_title: role, charter })) as Agent),
      ),
    );
  }

  async function fix(target: Target): Promise<void> {
    if (target.lacks === "test") return addAgent(target, "Test Engineer");
    const lead = target.lacks === "lead";
    const items = target.squad.agents.map((agent) => ({
      agent,
      label: brief(agent.name),
      description: brief(agent.role),
    }));
    const another = { label: "$(person-add) Add an agent…", agent: undefined };
    const picked = await vscode.window.showQuickPick([...items, another], {
      title: lead ? "Who leads?" : "Who holds QA's veto?",
    });
    if (!picked) return;
    await (picked.agent ? appoint(target, picked.agent) : addAgent(target, lead ? "Tech Lead" : "QA Engineer"));
  }

  const onRow = (name: string, run: (target: Target) => unknown) =>
    command(`squad.squads.${name}`, (row: { value: Target }) => run(row.value));
  return [
    tree,
    // Who is working changes with what the tasks are doing.
    tasks.onDidChange(
      ({ task, before }) => (task.activity !== before?.activity || task.state !== before?.state) && tree.refresh(),
    ),
    command("squad.squads.create", create),
    onRow("delegate", ({ workspace, squad, agent }) =>
      box.open(newTask(services, { workspace }), { assignee: assigneeOf(squad.slug, agent?.name) }),
    ),
    onRow("addAgent", (target) => addAgent(target)),
    onRow("fix", fix),
    onRow("setLead", (target) => change(target, "squad_set_lead")),
    onRow("toggleQA", (target) => change(target, "squad_set_qa", { is_qa: !target.agent?.qa })),
    onRow("resetAgent", (target) => change(target, "squad_reset_agent")),
    onRow("removeAgent", async (target) => {
      if (await confirm(`Remove ${target.agent?.name ?? ""}?`, target.agent?.charter ?? "", "Remove"))
        await change(target, "squad_remove_agent");
    }),
    onRow("delete", async (target) => {
      if (await confirm(`Delete ${target.squad.name}?`, "A copy goes to squadls' trash.", "Delete"))
        await change(target, "squad_delete");
    }),
  ];
}

function squadRow(target: Target): Row {
  const { squad } = target;
  const warnings = squad.warnings.map(({ kind, message }) => ({
    value: { ...target, lacks: kind },
    label: brief(message.split(";", 1)[0] ?? message),
    tooltip: message,
    iconPath: icon("warning", doubtful),
    contextValue: ["lead", "qa", "test"].includes(kind) ? "warning" : undefined,
  }));
  return {
    value: target,
    label: brief(squad.name),
    description: count(squad.agents.length, "agent"),
    iconPath: icon("organization"),
    contextValue: "squad",
    collapsibleState: Expanded,
    children: [...squad.agents.map((agent) => agentRow(target, agent)), ...warnings],
  };
}

function agentRow(target: Target, agent: Agent): Row {
  const failed = agent.status === "error";
  const powers = [agent.lead && "⭐ Routes tasks, and holds a veto.", agent.qa && "🛡️ Holds QA's veto."];
  return {
    value: { ...target, agent },
    label: marked(brief(agent.name), agent),
    description: dotted(brief(agent.role), agent.status !== "idle" && agent.status),
    tooltip: [dotted(agent.role, `${agent.tier} tier`), ...powers, agent.charter, agent.failure?.message]
      .filter(Boolean)
      .join("\n\n"),
    iconPath: failed ? icon("error", bad) : icon(agent.status === "working" ? "loading~spin" : "account"),
    contextValue: failed ? "agent failed" : "agent",
  };
}
