import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { type Browser, chromium, type Frame, type Locator, type Page } from "playwright-core";

const { SCREENSHOTS, PICTURES, STEPS, PATIENCE } = process.env;
const patienceMs = 1000 * Number(PATIENCE || 300); // On a busy machine, loading the window or a first "go test" takes minutes.
const soon = { timeout: 10_000 };

/** Opens a browser that reaches nothing but loopback. */
export async function openBrowser(): Promise<Page> {
  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  return newWindow(browser);
}

export async function newWindow(browser: Browser): Promise<Page> {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 860 },
    colorScheme: "dark",
    reducedMotion: "reduce",
  });
  page.setDefaultTimeout(patienceMs);
  return page;
}

export async function until(what: string, condition: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + patienceMs;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`gave up waiting until ${what}`);
    await pause(100);
  }
}

/** Repeats an action until its effect shows. VS Code drops keys while it is busy, and a click that spans a redraw. */
export function insist(action: (limit: typeof soon) => Promise<unknown>, effect: Locator): Promise<void> {
  let tries = 0;
  return until(`${effect.toString()} shows`, async () => {
    if (tries++ > 0) console.log(`again, for ${effect.toString()}`);
    await succeeds(action(soon));
    return succeeds(effect.waitFor(soon));
  });
}

/** Clicks something that is drawn anew whenever a task changes, such as a row or a code lens. */
export async function clickFor(target: Locator, effect: Locator): Promise<void> {
  await target.waitFor();
  await insist((limit) => target.click(limit), effect);
}

function succeeds(attempt: Promise<unknown>): Promise<boolean> {
  return attempt.then(
    () => true,
    () => false,
  );
}

/** Typed keys would land in an editor that takes the focus meanwhile. */
function setValue(input: HTMLInputElement, value: string): void {
  input.value = value;
  input.dispatchEvent(new Event("input"));
}

/** VS Code as its user sees it. */
export class Workbench {
  readonly page: Page;

  constructor(page: Page) {
    this.page = page;
  }

  /**
   * Takes the first step and those that match $STEPS, says what the window shows if one fails, and ends the process.
   * With `tidy`, they do not build on one another, so a failure does not stop the rest.
   */
  async goThrough(steps: (() => Promise<void>)[], tidy?: () => Promise<void>): Promise<never> {
    for (const [i, step] of steps.entries()) {
      if (i > 0 && !new RegExp(STEPS ?? "", "i").test(step.name)) continue;
      console.log(`${Math.round(process.uptime())} s: ${step.name}`);
      try {
        if (i > 1) await tidy?.();
        await step();
      } catch (error) {
        console.error(error, "\nThe window shows:\n", await this.page.locator("body").innerText());
        if (SCREENSHOTS) await this.page.screenshot({ path: join(SCREENSHOTS, `failure-${step.name}.png`) });
        process.exitCode = 1;
        if (!tidy || i === 0) break;
      }
    }
    await this.page.context().browser()?.close();
    process.exit();
  }

  find(selector: string, text?: string | RegExp): Locator {
    return this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
  }

  row(text: string | RegExp): Locator {
    return this.find(".sidebar .monaco-list-row", text);
  }

  line(text: string | RegExp): Locator {
    return this.find(".editor-instance .view-line", text);
  }

  button(name: string | RegExp, within = "body"): Locator {
    return this.page.locator(within).getByRole("button", { name }).first();
  }

  prompt(text: string): Locator {
    return this.find(".quick-input-widget", text);
  }

  /** Suits only a notification that stays: a question, or an error with buttons. */
  toast(text: string): Locator {
    return this.find(".notification-toast", text);
  }

  /** Presses a button of a notification that has been sent, and whose toast may have timed out. */
  async respond(text: string, name: string, effect: Locator): Promise<void> {
    await this.command("Notifications: Show Notifications");
    await clickFor(this.find(".notifications-center .monaco-list-row", text).getByRole("button", { name }), effect);
    await this.clearNotifications();
  }

  async clearNotifications(): Promise<void> {
    await this.command("Notifications: Clear All Notifications");
  }

  /** Counts the errors and warnings on screen. Plain news may arrive at any time. */
  complaints(): Promise<number> {
    return this.page
      .locator(".notification-toast .notification-list-item-icon:is(.codicon-error, .codicon-warning)")
      .count();
  }

  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, title);
  }

  async open(file: string): Promise<void> {
    await this.quickOpen(file, file);
    await this.find(`.editor-instance .monaco-editor.focused[data-uri$="/${file}"]`).waitFor();
  }

  async closeAll(): Promise<void> {
    await until("no tab is open", async () => {
      await this.command("View: Close All Editors");
      return succeeds(this.find(".tab").waitFor({ ...soon, state: "detached" })); // One may have been on its way.
    });
  }

  async closed(tab: string): Promise<void> {
    await this.find(".tab", tab).waitFor({ state: "detached" });
  }

  async pick(text: string): Promise<void> {
    await this.find(".quick-input-list .monaco-list-row", text).click();
  }

  /** A context menu ignores clicks for a moment after it opens, but not keys. */
  async menu(title: string): Promise<void> {
    const item = this.page.getByRole("menuitem", { name: title });
    await item.hover();
    await item.and(this.page.locator(":focus")).waitFor();
    await this.press("Enter");
  }

  /** Waits for the input box that shows a text, and returns its field. */
  async input(text: string): Promise<Locator> {
    await this.prompt(text).waitFor();
    return this.page.locator(".quick-input-box input");
  }

  async enter(prompt: string, text: string): Promise<void> {
    const field = await this.input(prompt);
    await field.fill(text);
    await field.press("Enter");
  }

  /** Waits for the webview that has an element. */
  async webview(selector: string): Promise<Frame> {
    let found: Frame | undefined;
    await until(`a webview has ${selector}`, async () => {
      const frames = this.page.frames().filter((frame) => frame.parentFrame()?.parentFrame());
      const counts = await Promise.all(
        frames.map((frame) =>
          frame
            .locator(selector)
            .count()
            .catch(() => 0),
        ),
      );
      return (found = frames[counts.findIndex(Boolean)]) !== undefined;
    });
    return found as Frame;
  }

  /** Waits until the request box shows a text. */
  request(text: string): Promise<Frame> {
    return this.webview(`:is(#title, #about):has-text(${JSON.stringify(text)})`);
  }

  async send(request: string, text: string): Promise<void> {
    const field = (await this.request(request)).getByRole("textbox");
    await field.fill(text);
    await field.press("Enter");
  }

  /** Opens or folds a view of the side bar. */
  async pane(name: string, open: boolean): Promise<void> {
    const header = (expanded: boolean) => this.find(`.sidebar .pane-header[aria-expanded=${String(expanded)}]`, name);
    await this.find(".sidebar .pane-header", name).waitFor();
    if (await header(!open).isVisible())
      await insist((limit) => header(!open).click({ ...limit, position: { x: 40, y: 10 } }), header(open));
  }

  /** Clicks a button that a row shows under the mouse. A redraw of the tree hides it again. */
  async rowButton(text: string | RegExp, name: string, effect: Locator): Promise<void> {
    const row = this.row(text);
    await row.waitFor();
    await insist(async (limit) => {
      await row.hover(limit);
      await row.getByRole("button", { name }).click(limit);
    }, effect);
  }

  /** Opens a comment's box, which takes the focus a moment later, and types into it. */
  async writeComment(open: Parameters<typeof insist>[0], text: string): Promise<void> {
    await insist(open, this.find(".comment-form .monaco-editor.focused"));
    await this.page.keyboard.insertText(text);
    await this.find(".review-widget .monaco-button:not(.disabled)", "Add Comment").waitFor();
  }

  /** Clicks the start of a line, clear of what is offered at its end. */
  putCursor(line: Locator, number: number): Promise<void> {
    const active = this.find(".monaco-editor.focused .active-line-number", new RegExp(`^${number}$`));
    return insist((limit) => line.click({ ...limit, position: { x: 40, y: 8 } }), active);
  }

  /** Follows a link in an editor, which reacts only once the mouse has moved over it with the key down. */
  async follow(link: Locator, limit: typeof soon): Promise<void> {
    await this.page.mouse.move(0, 0); // A link under the pointer would change its class, and not be found again.
    await this.page.keyboard.down("Control");
    try {
      await link.hover(limit);
      await this.page.mouse.down();
      await this.page.mouse.up();
    } finally {
      await this.page.keyboard.up("Control");
    }
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Pictures the window in both themes, if screenshots are wanted. */
  async picture(name: string): Promise<void> {
    if (!SCREENSHOTS || !new RegExp(PICTURES ?? "").test(name)) return;
    if (!(await this.find(".action-widget, .monaco-hover").isVisible())) await this.page.mouse.move(300, 10);
    for (const [colorScheme, theme] of [
      ["light", "vs"],
      ["dark", "vs-dark"],
    ] as const) {
      await this.page.emulateMedia({ colorScheme });
      await this.find(`.monaco-workbench.${theme}`).waitFor();
      await pause(900); // Nothing tells when the code has been coloured again.
      await this.page.screenshot({ path: join(SCREENSHOTS, `${name}-${colorScheme}.png`) });
    }
  }

  private async quickOpen(typed: string, wanted: string): Promise<void> {
    // A row with no highlight is from before the typing, and another is about to take its place.
    const row = this.find(".quick-input-list .monaco-list-row:has(.highlight)", wanted);
    const field = this.find(".quick-input-box input");
    await until(`${wanted} is offered`, async () => {
      await this.press("F1");
      if (
        (await succeeds(field.evaluate(setValue, typed, soon))) &&
        (await succeeds(row.click({ ...soon, trial: true })))
      )
        return true;
      // A tab that is opening or closing may swallow the key, or hide commands. Only a new palette looks again.
      console.log(`again, for ${wanted}`);
      if (await field.isVisible()) await succeeds(field.press("Escape", soon));
      return false;
    });
    await row.click();
  }
}
