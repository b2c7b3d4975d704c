import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { command, execute, messageOf, notify, setContext } from "./commands";
import type { Keys } from "./keys";
import type { InitializationOptions, Methods, Notifications, Result } from "./protocol";
import { inert } from "./text";

/** The squadls process of this window. Listeners outlive its restarts. */
export class Server {
  /** Replacements for the commands that the server's code actions carry. */
  readonly overrides = new Map<string, (argument: never) => Promise<void>>();
  /** Puts the sandbox's question to the user, while they run the check. No answer denies. */
  ask?: (text: string, choices: lsp.MessageActionItem[]) => Promise<lsp.MessageActionItem | null>;

  private readonly output = vscode.window.createOutputChannel("squadls");
  private readonly notifications = new vscode.EventEmitter<{ method: string; params: unknown }>();
  private readonly stateChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeState = this.stateChanged.event;

  private current?: { client: Client; child: ChildProcess };
  private starting = Promise.resolve();
  private failed = false;
  private keysInUse?: Record<string, string>;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly keys: Keys,
  ) {
    context.subscriptions.push(
      this.output,
      command("squad.restart", () => this.restart()),
      keys.onDidChange(() => this.useKeys()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
      vscode.workspace.onDidChangeConfiguration(
        (change) => change.affectsConfiguration("squadls.path") && this.restart(),
      ),
    );
  }

  /** Whether the server has crashed or could not start. */
  get stopped(): boolean {
    return this.failed;
  }

  async call<M extends keyof Methods>(
    method: M,
    params: Methods[M]["params"],
    cancellation?: vscode.CancellationToken,
  ): Promise<Methods[M]["result"]> {
    const client = await this.client();
    // The client would send an undefined token as a second parameter.
    return cancellation ? client.sendRequest(method, params, cancellation) : client.sendRequest(method, params);
  }

  /** Listens to the progress of a call that is given this `workDoneToken`. */
  async onProgress(token: string, listener: (message: string) => void): Promise<vscode.Disposable> {
    return (await this.client()).onProgress(lsp.WorkDoneProgress.type, token, ({ message }) => {
      if (message) listener(message);
    });
  }

  /** Calls a tool, and throws if it fails. */
  async tool(workspace: string | undefined, name: string, args: object = {}): Promise<Result> {
    const result = await this.call("squadls/tools/call", { workspace, name, arguments: args });
    if (!result.success) throw new Error(result.text);
    return result;
  }

  async executeCommand(name: string, argument: unknown): Promise<void> {
    await (await this.client()).sendRequest(lsp.ExecuteCommandRequest.type, { command: name, arguments: [argument] });
  }

  on<M extends keyof Notifications>(method: M, listener: (params: Notifications[M]) => unknown): vscode.Disposable {
    return this.notifications.event((n) => n.method === method && listener(n.params as Notifications[M]));
  }

  /** The server takes keys from its environment, so it needs a restart if they have changed. */
  useKeys(): Promise<void> {
    return this.restart(async () => isDeepStrictEqual(await this.keys.environment(), this.keysInUse));
  }

  restart(isNeedless?: () => Promise<boolean>): Promise<void> {
    this.starting = this.starting.then(async () => {
      if (await isNeedless?.().catch(() => false)) return;
      await this.stop();
      try {
        await this.start();
        this.setFailed(false);
      } catch (error) {
        await this.stop();
        this.fail(`squadls could not start: ${messageOf(error)}. Check the setting squadls.path.`);
      }
    });
    return this.starting;
  }

  async stop(): Promise<void> {
    const stopping = this.current;
    this.current = undefined;
    await stopping?.client.dispose().catch(() => undefined); // It refuses unless it is running.
    stopping?.child.kill();
  }

  private async client(): Promise<Client> {
    await this.starting;
    if (!this.current) throw new Error('squadls is not running. Run "Squad: Restart Server".');
    return this.current.client;
  }

  private async start(): Promise<void> {
    this.keysInUse = await this.keys.environment();
    const env = { ...process.env, ...this.keysInUse };
    const child = spawn(this.binary(), ["serve"], { env, windowsHide: true });
    await once(child, "spawn");

    let started = false;
    const client = new Client(
      "squadls",
      () => Promise.resolve(child),
      this.options(() => {
        if (!started || this.current?.client !== client) return;
        this.current = undefined;
        this.fail("squadls stopped unexpectedly. Your tasks are safe, and go on without it.");
      }),
    );
    this.current = { client, child };
    for (const method of [
      "squadls/didChange",
      "squadls/tasks/didChange",
      "squadls/tasks/didReset",
      "squadls/tasks/event",
      "squadls/tasks/show",
    ] satisfies (keyof Notifications)[]) {
      client.onNotification(method, (params: unknown) => {
        this.notifications.fire({ method, params });
        if (method.startsWith("squadls/tasks/did")) client.refreshCodeLenses();
      });
    }
    client.onNotification(lsp.ShowMessageNotification.type, ({ type, message }) => {
      notify(type === lsp.MessageType.Error ? "error" : type === lsp.MessageType.Warning ? "warning" : "info", message);
    });
    client.onRequest(lsp.ShowMessageRequest.type, ({ message, actions = [] }) => this.ask?.(message, actions) ?? null);
    await client.start();
    started = true;
  }

  private binary(): string {
    const bundled = this.context.asAbsolutePath(process.platform === "win32" ? "bin/squadls.exe" : "bin/squadls");
    return (
      vscode.workspace.getConfiguration("squadls").get<string>("path") || (existsSync(bundled) ? bundled : "squadls")
    );
  }

  private options(onClosed: () => void): lsp.LanguageClientOptions {
    return {
      documentSelector: [{ scheme: "file" }],
      outputChannel: this.output,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      initializationOptions: {
        presentsTasks: true,
        savesBuffers: true,
        restricted: !vscode.workspace.isTrusted,
      } satisfies InitializationOptions,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
        closed: () => {
          onClosed();
          return { action: lsp.CloseAction.DoNotRestart, handled: true };
        },
      },
      middleware: {
        executeCommand: (name, args, next): unknown => this.overrides.get(name)?.(args[0] as never) ?? next(name, args),
        provideCodeLenses: async (document, token, next) => {
          const lenses = await next(document, token);
          for (const { command } of lenses ?? []) {
            if (command) command.title = `$(organization)\u00a0${inert(command.title)}`;
          }
          return lenses;
        },
      },
    };
  }

  private fail(message: string): void {
    this.setFailed(true);
    notify(
      "error",
      message,
      ["Restart", () => this.restart()],
      ["Show Output", () => this.output.show()],
      ["Settings", () => execute("workbench.action.openSettings", "squadls.path")],
    );
  }

  private setFailed(failed: boolean): void {
    this.failed = failed;
    setContext("squad.stopped", failed);
    this.stateChanged.fire();
  }
}

/** Returns the `data.kind` of an error from the server. */
export function kindOf(error: unknown): string | undefined {
  return error instanceof lsp.ResponseError ? (error.data as { kind?: string } | undefined)?.kind : undefined;
}

class Client extends lsp.LanguageClient {
  /** Only logs, so that one failure makes one message. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  refreshCodeLenses(): void {
    for (const { document } of vscode.window.visibleTextEditors) {
      this.getFeature(lsp.CodeLensRequest.method).getProvider(document)?.onDidChangeCodeLensEmitter.fire();
    }
  }
}
