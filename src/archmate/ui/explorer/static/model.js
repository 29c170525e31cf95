// The dataset of analysis/explorer/dataset.py. A node or an edge is its number.

export const ROOT = 0;
const FOLDERS = new Set(["module", "package", "files"]);
const PARTS = new Set([...FOLDERS, "file", "type", "function"]);

export class Model {
  constructor(data) {
    Object.assign(this, data, data.nodes);
    this.count = this.kind.length;
    /** All that a node holds has the numbers from its own up to this one. */
    this.end = Int32Array.from(this.kind, (_, node) => node + 1);
    this.totals = {};
    for (const total of ["file", "endpoint", "entity"])
      this.totals[total] = this.#summed((node) => this.kind[node] === total);
    this.totals.lines = this.#summed((node) => (this.kind[node] === "file" ? this.size[node] : 0));
    this.totals.changes = this.#summed((node) => this.changes[node] ?? 0);
    for (let node = this.count - 1; node > ROOT; node--) {
      const parent = this.parent[node];
      if (parent >= 0) this.end[parent] = Math.max(this.end[parent], this.end[node]);
    }
  }

  #summed(own) {
    const sums = Int32Array.from(this.kind, (_, node) => own(node));
    for (let node = this.count - 1; node > ROOT; node--)
      if (this.parent[node] >= 0) sums[this.parent[node]] += sums[node];
    return sums;
  }

  /** Its id in the graph, which links use because it outlasts edits. */
  key(node) {
    return this.id[node].replace("\0", () => this.file(node));
  }

  /** A package that the tree has shortened away is found as the folder or module that holds its files. */
  find(key) {
    const path = key.slice(key.indexOf(":") + 1);
    this.byKey ??= new Map(this.id.map((_, node) => [this.key(node), node]));
    const exact = this.byKey.get(key) ?? -1;
    if (exact >= 0 || !/^(package|module|files):/.test(key)) return exact;
    const files = this.all("file").filter((node) => path === "." || this.file(node).startsWith(`${path}/`));
    return files.length ? this.common(this.parent[files[0]], files.at(-1)) : -1;
  }

  file(node) {
    return this.paths[this.path[node]];
  }

  detail(node, name) {
    return this.details[node]?.[name];
  }

  edgeKind(edge) {
    return this.edgeKinds[this.edges.kind[edge]];
  }

  isFolder(node) {
    return FOLDERS.has(this.kind[node]);
  }

  holds(outer, inner) {
    return outer <= inner && inner < this.end[outer];
  }

  common(first, second) {
    while (first >= 0 && !this.holds(first, second)) first = this.parent[first];
    return first;
  }

  /** From the outermost to the node itself. */
  lineage(node) {
    return node < 0 ? [] : [...this.lineage(this.parent[node]), node];
  }

  /** The folders, files and symbols that it is made of. */
  parts(node) {
    const parts = [];
    for (let child = node + 1; child < this.end[node]; child = this.end[child])
      if (PARTS.has(this.kind[child])) parts.push(child);
    return this.detail(node, "members") ?? parts;
  }

  /** The subtrees that it stands for. A service or a layer has several. */
  extent(node) {
    return [node, ...(this.detail(node, "members") ?? [])];
  }

  /** Those of a kind inside a node, or anywhere. */
  all(kind, within = ROOT) {
    const ranges = within === ROOT ? [[0, this.count]] : this.extent(within).map((node) => [node, this.end[node]]);
    const found = [];
    for (const [first, end] of ranges)
      for (let node = first; node < end; node++) if (this.kind[node] === kind) found.push(node);
    return found;
  }

  total(name, node) {
    return this.extent(node).reduce((sum, member) => sum + this.totals[name][member], 0);
  }

  /** For each node, the position of the list that covers it, or -1. A later list wins. */
  owners(lists) {
    const owners = new Int32Array(this.count).fill(-1);
    lists.forEach((nodes, at) => nodes.forEach((node) => owners.fill(at, node, this.end[node])));
    return owners;
  }

  /** The nearest of these kinds that holds it, or else itself. */
  enclosing(node, ...kinds) {
    return this.lineage(node).findLast((outer) => kinds.includes(this.kind[outer])) ?? node;
  }

  /** `Cart.add` for a method, and otherwise its name. */
  title(node) {
    const parent = this.parent[node];
    return this.kind[parent] === "type" ? `${this.name[parent]}.${this.name[node]}` : this.name[node];
  }

  /** An edge as a line of code. */
  place(edge) {
    const { source, target, path, line, guessed } = this.edges;
    return {
      source: source[edge],
      target: target[edge],
      kind: this.edgeKind(edge),
      path: path[edge],
      line: line[edge],
      guessed: guessed[edge],
    };
  }
}
