// Makes a PNG of each screen that the Neovim and Helix tests saved, with its colours, in the folder that is the argument.

import { globSync, readFileSync } from "node:fs";
import { openBrowser } from "./workbench.mts";

const style = `
  pre { display: inline-block; margin: 0; color: #e0e2ea; background: #14161b; font: 15px/18px "DejaVu Sans Mono"; }
  span { display: inline-block; height: 18px; vertical-align: top; }`;

function toHtml(screen: string): string {
  const plain = { color: "inherit", background: "none", weight: "normal", line: "none" };
  let pen = plain;
  let html = "";
  for (const part of screen.replace(/\n$/, "").split("\x1b[")) {
    const [, codes = "", text = part] = /^([\d;:]*)m(.*)/s.exec(part) ?? [];
    const [code, , ...rgb] = codes.split(";");
    if (code === "0") pen = plain;
    if (code === "1") pen = { ...pen, weight: "bold" };
    if (code === "4") pen = { ...pen, line: "underline" };
    if (code === "38" || code === "39") pen = { ...pen, color: rgb.length ? `rgb(${rgb.join()})` : plain.color };
    if (code === "48" || code === "49")
      pen = { ...pen, background: rgb.length ? `rgb(${rgb.join()})` : plain.background };
    // Each character gets a cell, since one from another font would push the rest of its line along.
    for (const { segment } of new Intl.Segmenter().segment(text)) {
      const width = /\p{Emoji_Presentation}|\ufe0f/u.test(segment) ? 18 : 9;
      const font = `font-weight: ${pen.weight}; text-decoration: ${pen.line}`;
      const cell = `width: ${width}px; color: ${pen.color}; background: ${pen.background}; ${font}`;
      html += segment === "\n" ? segment : `<span style="${cell}">${segment.replace("<", "&lt;")}</span>`;
    }
  }
  return html;
}

const page = await openBrowser();
for (const file of globSync(`${process.argv[2] ?? "."}/*.ansi`)) {
  await page.setContent(`<style>${style}</style><pre>${toHtml(readFileSync(file, "utf8"))}</pre>`);
  await page.locator("pre").screenshot({ path: file.replace(/ansi$/, "png") });
}
await page.context().browser()?.close();
