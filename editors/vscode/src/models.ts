import * as vscode from "vscode";
import { command, execute, messageOf, notify } from "./commands";
import type { Drafts } from "./drafts";
import { currentFolder } from "./folders";
import type { Keys } from "./keys";
import type { Methods } from "./protocol";
import { cancellable } from "./progress";
import { kindOf, type Server } from "./server";
import { brief } from "./text";

type Provider = Methods["squadls/models/list"]["result"]["providers"][number];

const step = { title: "Choose a model for your squads", ignoreFocusOut: true };
const whyCheck = "The check shows whether your tests run in a private copy.";

/** Sets up a model when one is first needed. */
export class Models {
  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly keys: Keys,
    private readonly drafts: Drafts,
  ) {
    context.subscriptions.push(
      command("squad.chooseModel", () => this.chooseAndOfferCheck()),
      command("squad.openConfig", () => this.openConfig()),
      command("squad.forgetKeys", () => keys.forget().then(() => server.useKeys())),
    );
  }

  /** Makes a call. If there is no usable model, has the user choose one and calls again. */
  async using<T>(call: () => Promise<T>): Promise<T> {
    try {
      return await call();
    } catch (error) {
      if (kindOf(error) !== "no_model") throw error;
      if (await this.chooseForRequest(messageOf(error))) return call();
      throw new Error("Nothing was sent, since the setup was not finished.", { cause: error });
    }
  }

  /** Reports whether a model is set, after offering to set one. */
  async ensure(): Promise<boolean> {
    return (await this.list()).model !== "" || this.chooseForRequest();
  }

  private list(provider?: string) {
    return this.server.call("squadls/models/list", { workspace: currentFolder(), provider });
  }

  private set(key: string, value: string) {
    return this.server.tool(currentFolder(), "config_update", { key, value });
  }

  private async chooseAndOfferCheck(): Promise<void> {
    const model = await this.choose();
    if (model) notify("info", `${model} works. ${whyCheck}`, ["Run the Check", () => execute("squad.check")]);
  }

  /** Reports whether to send the request that waits. It waits for the check too, or both would ask about a host. */
  private async chooseForRequest(problem?: string): Promise<boolean> {
    const model = await this.choose(problem);
    if (!model) return false;
    const [check, dialog] = ["Run the Check First", { modal: true, detail: whyCheck }];
    const answer = await vscode.window.showInformationMessage(brief(`${model} works.`), dialog, check, "Send Now");
    if (answer === check) await execute("squad.check");
    return answer !== undefined;
  }

  /** Returns the model that the user has chosen, if it works. */
  private async choose(problem?: string): Promise<string | undefined> {
    const { model, providers } = await this.list();
    const items = providers.map((provider) => ({
      provider,
      label: brief(provider.name),
      description: provider.status,
    }));
    const own = { label: "$(server) Your own server…", description: "any with OpenAI's API", provider: undefined };
    const placeHolder = model ? (problem ?? `Now ${model}. Pick a provider`) : "Pick a provider";
    const picked = await vscode.window.showQuickPick([own, ...items], { ...step, placeHolder });
    if (!picked) return undefined;
    const name = picked.provider?.name ?? (await this.addServer());
    const provider = name && (await this.list(name)).providers.find((provider) => provider.name === name);
    if (!provider) return undefined;

    const prefix = `${provider.name}/`;
    const chosen = await pickModel(provider, model.startsWith(prefix) ? model.slice(prefix.length) : undefined);
    if (!chosen) return undefined;
    if (picked !== own && provider.keyVariable) {
      const key = await askKey(provider.hasKey ? "Leave empty to keep the present key" : undefined);
      if (key === undefined) return undefined;
      if (key) await this.keep(provider.keyVariable, key);
    }
    await this.set("model", prefix + chosen);
    const { overrides } = await this.list();
    if (overrides.length > 0) notify("warning", `You chose ${prefix}${chosen}. ${overrides.join(" ")}`);
    return this.try();
  }

  /** Returns the provider's name. The key comes before the model, since a server may want it for its list. */
  private async addServer(): Promise<string | undefined> {
    let added: string | undefined;
    const prompt = {
      key: "server",
      title: step.title,
      prompt: "The server's URL",
      placeholder: "http://127.0.0.1:8080/v1",
      validate: (text: string) =>
        /^https?:\/\//i.test(text) && URL.canParse(text)
          ? undefined
          : "Give a URL that starts with http:// or https://.",
    };
    await this.drafts.compose(prompt, async (url) => {
      const key = await askKey("Leave empty if it needs none");
      if (key === undefined) return false;
      const name = nameOf(new URL(url));
      await this.set(`providers.${name}.base_url`, url);
      if (key) {
        const variable = `${name.toUpperCase().replaceAll("-", "_")}_API_KEY`;
        await this.set(`providers.${name}.api_key_env`, variable);
        await this.keep(variable, key);
      }
      added = name;
      return true;
    });
    return added;
  }

  private async keep(variable: string, key: string): Promise<void> {
    await this.keys.store(variable, key);
    await this.server.useKeys();
  }

  private async try(): Promise<string | undefined> {
    try {
      const trial = await cancellable("Trying the model…", (_, cancellation) =>
        this.server.call("squadls/models/try", { workspace: currentFolder() }, cancellation),
      );
      return trial?.model;
    } catch (error) {
      notify(
        "error",
        messageOf(error),
        ["Choose Again…", () => this.chooseAndOfferCheck()],
        ["Open Config", () => this.openConfig()],
      );
      return undefined;
    }
  }

  private async openConfig(): Promise<void> {
    const uri = vscode.Uri.parse((await this.list()).configFile);
    const create = new vscode.WorkspaceEdit();
    create.createFile(uri, { ignoreIfExists: true });
    await vscode.workspace.applyEdit(create);
    await vscode.window.showTextDocument(uri);
  }
}

async function pickModel({ name, example, models = [] }: Provider, present?: string): Promise<string | undefined> {
  const usual = present ?? example;
  if (models.length > 0) {
    const items = models
      .toSorted((a, b) => Number(b.name === usual) - Number(a.name === usual))
      .map((model) => ({ model: model.name, label: brief(model.name), description: brief(model.detail ?? "") }));
    const other = { model: "", label: "$(edit) Another model…", description: "", alwaysShow: true };
    const placeHolder = `Pick a model at ${name}`;
    const picked = await vscode.window.showQuickPick([...items, other], { ...step, placeHolder });
    if (picked !== other) return picked?.model;
  }
  const prompt = brief(`The model's name at ${name}`);
  return (await vscode.window.showInputBox({ ...step, prompt, value: usual }))?.trim();
}

/** A key is needed unless `ifEmpty` says what happens without one. */
async function askKey(ifEmpty?: string): Promise<string | undefined> {
  const key = await vscode.window.showInputBox({
    ...step,
    password: true,
    prompt: "Your API key, which VS Code's secret storage keeps",
    placeHolder: ifEmpty,
    validateInput: (text) => ((ifEmpty ?? text.trim()) ? undefined : "This provider needs a key."),
  });
  return key?.trim();
}

/** Names a provider after its address, so that a new server replaces no other, and gets no other's key. */
function nameOf({ hostname, port }: URL): string {
  const host = ["localhost", "127.0.0.1"].includes(hostname) ? "local" : `server-${hostname}`;
  return `${host}-${port}`.replace(/[^a-z\d]+/g, "-").replace(/-$/, "");
}
