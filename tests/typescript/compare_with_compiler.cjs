// Compares Archmate's edges with those that the TypeScript compiler parses and resolves.
//   archmate deps REPO --format json | node tests/typescript/compare_with_compiler.cjs REPO
// Needs `typescript` 5 on NODE_PATH. Nothing in REPO is installed or run: its packages are linked in memory.
const { execFileSync } = require("child_process");
const fs = require("fs");
const path = require("path");
const ts = require("typescript");

const root = fs.realpathSync(process.argv[2]);
const SOURCE = /\.([cm]?[jt]s|[jt]sx|vue)$/;
const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others"], { cwd: root, maxBuffer: 2 ** 28 }).toString().split("\0");

const packages = new Map();
for (const file of files.filter((file) => path.basename(file) === "package.json")) {
  const { name } = ts.readConfigFile(path.join(root, file), ts.sys.readFile).config;
  packages.set(name, path.dirname(path.join(root, file)));
}

function real(file) {
  const [, name, rest] = file.match(/\/node_modules\/((?:@[^/]+\/)?[^/]+)(.*)$/) ?? [];
  return (name && packages.has(name) ? packages.get(name) + rest : file).replace(/\.vue\.ts$/, ".vue");
}

const host = {
  useCaseSensitiveFileNames: true,
  fileExists: (file) => ts.sys.fileExists(real(file)),
  readFile: (file) => ts.sys.readFile(real(file)),
  readDirectory: () => [],
  realpath: (file) => real(file) + (file.endsWith(".vue.ts") ? ".ts" : ""),
};

const configs = new Map();
function optionsFor(file) {
  const config = ["tsconfig.json", "jsconfig.json"].map((name) => ts.findConfigFile(file, host.fileExists, name)).find(Boolean);
  if (!configs.has(config)) {
    const json = config ? ts.readConfigFile(config, host.readFile).config : {};
    const { options } = ts.parseJsonConfigFileContent(json, host, path.dirname(config ?? root));
    configs.set(config, { ...options, resolveJsonModule: true, moduleResolution: ts.ModuleResolutionKind.Bundler });
  }
  return configs.get(config);
}

function specifiers(file) {
  let text = ts.sys.readFile(file) ?? "";
  if (file.endsWith(".vue")) text = [...text.matchAll(/^<script[^]*?>$([^]*?)<\/script>/gm)].map((found) => found[1]).join("\n");
  const tree = ts.createSourceFile(file.replace(/\.vue$/, ".tsx"), text, ts.ScriptTarget.Latest);
  const found = tree.referencedFiles.map((reference) => `./${reference.fileName}`);
  (function visit(node) {
    const loads = ts.isCallExpression(node) && ["import", "require"].includes(node.expression.getText(tree));
    const named = loads ? node.arguments[0] : (node.moduleSpecifier ?? node.moduleReference?.expression ?? node.argument?.literal);
    if (named && ts.isStringLiteralLike(named)) found.push(named.text.replace(/\?.*/, ""));
    ts.forEachChild(node, visit);
  })(tree);
  return found;
}

const expected = new Set();
for (const file of files.filter((file) => SOURCE.test(file))) {
  const absolute = path.join(root, file);
  for (const specifier of specifiers(absolute)) {
    const resolved = ts.resolveModuleName(specifier, absolute, optionsFor(absolute), host).resolvedModule;
    const target = resolved && path.relative(root, real(resolved.resolvedFileName));
    if (target && target !== file) expected.add(`${file} -> ${target}`);
  }
}

const edges = JSON.parse(fs.readFileSync(0, "utf8")).edges;
const isModule = (file) => SOURCE.test(file) || file.endsWith(".json");
const found = new Set(edges.filter((edge) => SOURCE.test(edge.from) && isModule(edge.to)).map((edge) => `${edge.from} -> ${edge.to}`));
const missed = [...expected].filter((edge) => !found.has(edge));
const extra = [...found].filter((edge) => !expected.has(edge));
const percent = (wrong, all) => (100 * (1 - wrong.length / all.size)).toFixed(2);
console.log(`${expected.size} edges, precision ${percent(extra, found)}%, recall ${percent(missed, expected)}%`);
for (const edge of missed) console.log(`missed ${edge}`);
for (const edge of extra) console.log(`extra ${edge}`);
