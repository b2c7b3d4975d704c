import * as vscode from "vscode";
import { command, confirm, notify } from "../commands";
import { currentFolder } from "../folders";
import { slowly } from "../progress";
import type { Problem, Skill } from "../protocol";
import { startOf } from "../review/places";
import type { Services } from "../services";
import { bad, doubtful, icon } from "../tasks/describe";
import { brief, compact, dotted } from "../text";
import { Collapsed, folderTree, onClick, type Row } from "./tree";

interface RegistryHit {
  name: string;
  source: string;
  installs: number;
  install?: string;
}

interface Offer {
  name: string;
  description: string;
  default: boolean;
}

interface Removable {
  workspace: string;
  slug: string;
  uri: string;
}

export function registerSkillsView({ server, drafts }: Services): vscode.Disposable[] {
  const tree = folderTree(
    server,
    "skills",
    async (workspace) => {
      const { skills } = await server.call("squadls/skills/list", { workspace });
      return skills.map((skill) => skillRow(workspace, skill));
    },
    true,
  );

  /** Reports whether the user went through with it. */
  async function install(source: string): Promise<boolean> {
    const workspace = currentFolder();
    const title = `Install ${brief(source)}`;
    const { data } = await slowly(`Reading ${brief(source)}…`, () =>
      server.tool(workspace, "skill_preview", { repo_url: source }),
    );
    const offers = (data as { skills: Offer[] }).skills;
    const skills = offers.length > 1 ? await pickSkills(title, offers) : [];
    if (!skills) return false;
    const scopes = [
      { label: "For all my projects", project: false },
      { label: "Into this workspace", project: true },
    ];
    const scope = await vscode.window.showQuickPick(scopes, { title });
    if (!scope) return false;

    const attempt = (force: boolean) =>
      slowly(`Installing ${brief(source)}…`, () =>
        server.call("squadls/tools/call", {
          workspace,
          name: "skill_install",
          arguments: { repo_url: source, skills, project: scope.project, force },
        }),
      );
    let result = await attempt(false);
    if ((result.data as { needsForce?: boolean } | undefined)?.needsForce) {
      if (!(await confirm("Replace what is installed?", result.text, "Replace"))) return false;
      result = await attempt(true);
    }
    if (!result.success) throw new Error(result.text);
    notify("info", result.text);
    return true;
  }

  async function remove(clicked: Row<Removable>, selected?: Row<Removable>[]): Promise<void> {
    const skills = (selected?.includes(clicked) ? selected : [clicked]).flatMap((row) => row.value ?? []);
    const question = `Remove ${skills.map(({ slug }) => slug).join(", ")}?`;
    const files = skills.map(({ uri }) => vscode.Uri.parse(uri).fsPath).join("\n");
    if (!(await confirm(question, `${files}\n\nWhat you remove goes to squadls' trash.`, "Remove"))) return;
    for (const [workspace, some] of Map.groupBy(skills, (skill) => skill.workspace)) {
      const [slug, ...more] = some.map(({ uri }) => uri);
      await server.tool(workspace, "skill_remove", { slug, more });
    }
  }

  async function search(query: string): Promise<void> {
    const { data, text } = await slowly("Searching the registry…", () =>
      server.tool(currentFolder(), "skill_search", { query }),
    );
    const items = ((data as { skills: RegistryHit[] | null }).skills ?? []).flatMap(
      ({ name, source, installs, install }) =>
        install
          ? [{ install, label: brief(name), description: dotted(brief(source), `${compact(installs)} installs`) }]
          : [],
    );
    if (items.length === 0) notify("info", text);
    else {
      const picked = await vscode.window.showQuickPick(items, { title: "Install a skill", matchOnDescription: true });
      if (picked) await install(picked.install);
    }
  }

  return [
    tree,
    command("squad.skills.search", () =>
      drafts.compose(
        { key: "skillSearch", title: "Search the skill registry", prompt: "What should the skill do?" },
        search,
      ),
    ),
    command("squad.skills.install", () =>
      drafts.compose(
        {
          key: "skillSource",
          title: "Install skills",
          prompt: "A git URL, owner/repo, owner/repo@skill, or a folder.",
        },
        install,
      ),
    ),
    command("squad.skills.remove", remove),
  ];
}

async function pickSkills(title: string, offers: Offer[]): Promise<string[] | undefined> {
  const items = offers.map((offer) => ({
    name: offer.name,
    label: brief(offer.name),
    description: brief(offer.description),
    picked: offer.default,
  }));
  const picked = await vscode.window.showQuickPick(items, { title, canPickMany: true, matchOnDescription: true });
  return picked?.length ? picked.map(({ name }) => name) : undefined;
}

function skillRow(workspace: string, skill: Skill): Row {
  const uri = vscode.Uri.parse(skill.uri);
  const flawed = skill.problems.some((problem) => problem.severity === "warning");
  const unused = skill.error ?? (skill.shadowedBy && `Shadowed by ${vscode.Uri.parse(skill.shadowedBy).fsPath}`);
  return {
    value: skill.removable ? { workspace, slug: skill.slug, uri: skill.uri } : undefined,
    label: brief(skill.slug),
    description: brief(unused ?? skill.description),
    tooltip: [skill.description, unused, uri.fsPath].filter(Boolean).join("\n\n"),
    iconPath: skill.error
      ? icon("error", bad)
      : unused
        ? icon("eye-closed")
        : icon("mortar-board", flawed ? doubtful : undefined),
    contextValue: skill.removable ? "skill" : undefined,
    command: onClick("vscode.open", uri),
    collapsibleState: skill.problems.length > 0 ? Collapsed : undefined,
    children: skill.problems.map((problem) => problemRow(uri, problem)),
  };
}

function problemRow(uri: vscode.Uri, { severity, line, message }: Problem): Row {
  return {
    label: brief(message),
    tooltip: message,
    iconPath:
      severity === "error" ? icon("error", bad) : severity === "warning" ? icon("warning", doubtful) : icon("info"),
    command: onClick("vscode.open", uri, { selection: startOf(line) }),
  };
}
