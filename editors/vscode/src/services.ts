import type { ExtensionContext } from "vscode";
import type { Drafts } from "./drafts";
import type { Models } from "./models";
import type { Reader } from "./reader";
import type { RequestBox } from "./request/box";
import type { Reviews } from "./review/reviews";
import type { Server } from "./server";
import type { Tasks } from "./tasks/store";

/** What the features share. They reach one another only through commands. */
export interface Services {
  context: ExtensionContext;
  server: Server;
  tasks: Tasks;
  models: Models;
  reviews: Reviews;
  box: RequestBox;
  drafts: Drafts;
  reader: Reader;
}
