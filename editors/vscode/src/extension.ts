import { delimiter } from "node:path";
import * as vscode from "vscode";
import { registerCheck } from "./check";
import { registerCodeActions } from "./codeActions";
import { registerConversation } from "./conversation/view";
import { Drafts } from "./drafts";
import { Keys } from "./keys";
import { Models } from "./models";
import { registerNotices } from "./notices";
import { Reader } from "./reader";
import { RequestBox } from "./request/box";
import { registerAccept } from "./review/accept";
import { registerAttempts } from "./review/attempts";
import { registerComments } from "./review/comments";
import { registerDocuments } from "./review/documents";
import { registerHunks } from "./review/hunks";
import { registerOldComments } from "./review/oldComments";
import { registerProof } from "./review/proof";
import { registerReject } from "./review/reject";
import { Reviews } from "./review/reviews";
import { Server } from "./server";
import type { Services } from "./services";
import { registerTaskActions } from "./tasks/actions";
import { registerDelegate } from "./tasks/delegate";
import { registerLog } from "./tasks/log";
import { registerMessages } from "./tasks/messages";
import { registerNews } from "./tasks/news";
import { registerPlans } from "./tasks/plans";
import { registerQuestions } from "./tasks/questions";
import { registerStatusBar } from "./tasks/statusBar";
import { Tasks } from "./tasks/store";
import { registerSkillsView } from "./views/skills";
import { registerSquadsView } from "./views/squads";
import { registerTasksView } from "./views/tasks";
import { registerToolsView } from "./views/tools";
import { registerWikiView } from "./views/wiki";

const features = [
  registerDelegate,
  registerCheck,
  registerCodeActions,
  registerTaskActions,
  registerMessages,
  registerNotices,
  registerQuestions,
  registerPlans,
  registerNews,
  registerLog,
  registerStatusBar,
  registerDocuments,
  registerProof,
  registerAccept,
  registerReject,
  registerAttempts,
  registerHunks,
  registerComments,
  registerOldComments,
  registerConversation,
  registerTasksView,
  registerSquadsView,
  registerSkillsView,
  registerWikiView,
  registerToolsView,
];

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  // Messages name commands such as "squadls trust". One that the user has installed comes first.
  context.environmentVariableCollection.append("PATH", delimiter + context.asAbsolutePath("bin"));
  const keys = new Keys(context.secrets);
  server = new Server(context, keys);
  const tasks = new Tasks(server);
  const drafts = new Drafts(context.workspaceState);
  const services: Services = {
    context,
    server,
    tasks,
    models: new Models(context, server, keys, drafts),
    reviews: new Reviews(context, server, tasks),
    box: new RequestBox(context),
    drafts,
    reader: new Reader(context),
  };
  context.subscriptions.push(...features.flatMap((register) => register(services)));
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
