// Node.js runs this before any program. It hooks the runner that the program is, if any.
// These files keep to what Node.js 12 can read.
"use strict";

const fs = require("fs");
const path = require("path");

function hook() {
  if (!process.env.SQUADLS_TEST_REPORTS || !require("worker_threads").isMainThread) return;

  // The wrapper takes itself off PATH, but the scripts that npm runs need it.
  const wrapper = process.env.SQUADLS_NODE_WRAPPER;
  if (wrapper) process.env.PATH = wrapper + path.delimiter + process.env.PATH;
  delete process.env.SQUADLS_NODE_WRAPPER;

  if (process.execArgv.includes("--test")) return require("./node_test.cjs")(true);
  const main = fs.existsSync(process.argv[1]) ? fs.realpathSync(process.argv[1]) : "";
  const [, folder, name] = /^(.*[\\/]node_modules[\\/](vitest|mocha))[\\/]/.exec(main) || [];
  if (name) return require(`./${name}.cjs`)(folder);
  if (main.includes("node_modules")) return require("./jest.cjs")(); // Many programs run Jest as a library.
  if (/test|spec/.test(path.relative(".", main))) require("./node_test.cjs")(false);
}

try {
  hook();
} catch {
  // The program must run, even if it cannot be recorded.
}
