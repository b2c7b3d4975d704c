import type { Disposable, SecretStorage } from "vscode";

/** API keys, by the environment variable in which the server expects each. */
export class Keys {
  constructor(private readonly secrets: SecretStorage) {}

  /** Also fires for a change in another window. */
  onDidChange(listener: () => unknown): Disposable {
    return this.secrets.onDidChange(listener);
  }

  async environment(): Promise<Record<string, string>> {
    return JSON.parse((await this.secrets.get("keys")) ?? "{}") as Record<string, string>;
  }

  async store(variable: string, key: string): Promise<void> {
    await this.secrets.store("keys", JSON.stringify({ ...(await this.environment()), [variable]: key }));
  }

  async forget(): Promise<void> {
    await this.secrets.delete("keys");
  }
}
