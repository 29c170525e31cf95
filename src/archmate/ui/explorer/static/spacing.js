// Final positions. dagre's own leave a drawing much wider than it need be, so only its order is kept.

export const GAP = 18;
export const MARGIN = 16;
const BEND_GAP = 13;
const STIFFNESS = 6;
const MAX_STRETCH = 1.7;
const SWEEPS = 24;
const [MIN_RANK_GAP, MAX_RANK_GAP] = [34, 84];
const ROOM_FOR_LABELS = 12;

export function axes(isSideways) {
  return isSideways
    ? { along: "x", across: "y", depth: "width", breadth: "height" }
    : { along: "y", across: "x", depth: "height", breadth: "width" };
}

/** Moves the frames and bends, and gives each the `reach` of its rank: half the depth of its deepest box. */
export function spaced(placed, hasLabels) {
  const { along, across, depth, breadth } = axes(placed.isSideways);
  const items = [...placed.frames.values(), ...[...placed.routes.values()].flat()];
  const ranks = [...Map.groupBy(items, (item) => Math.round(item[along])).values()].sort(
    (a, b) => a[0][along] - b[0][along],
  );
  const neighbours = new Map(items.map((item) => [item, []]));
  for (const [{ from, to }, bends] of placed.routes)
    [...bends, placed.frames.get(to)].reduce((before, item) => {
      neighbours.get(before).push(item);
      neighbours.get(item).push(before);
      return item;
    }, placed.frames.get(from));
  for (const rank of ranks) rank.sort((a, b) => a[across] - b[across]);
  for (const item of items) item[across] = 0;
  for (let sweep = 0; sweep < SWEEPS; sweep++)
    for (const rank of sweep % 2 ? ranks.toReversed() : ranks) {
      const wanted = rank.map((item) => pulledTo(item, neighbours.get(item), across));
      nearest(
        wanted,
        rank.map((item) => (item[breadth] ? item[breadth] + GAP : BEND_GAP)),
      ).forEach((at, index) => (rank[index][across] = at));
    }
  const least = Math.min(...items.map((item) => item[across] - (item[breadth] ?? 0) / 2));
  const most = Math.max(...items.map((item) => item[across] + (item[breadth] ?? 0) / 2));
  let start = MARGIN;
  ranks.forEach((rank, at) => {
    const reach = Math.max(...rank.map((item) => item[depth] ?? 0)) / 2;
    const next = new Set(ranks[at + 1]);
    const travel = Math.max(
      0,
      ...rank.flatMap((item) =>
        neighbours
          .get(item)
          .filter((other) => next.has(other))
          .map((other) => Math.abs(other[across] - item[across])),
      ),
    );
    const gap =
      Math.min(MAX_RANK_GAP, MIN_RANK_GAP + travel / 9) +
      (hasLabels ? ROOM_FOR_LABELS * (placed.isSideways ? 2 : 1) : 0);
    for (const item of rank) Object.assign(item, { [along]: start + reach, reach });
    start += 2 * reach + (next.size ? gap : MARGIN);
  });
  for (const item of items) item[across] += MARGIN - least;
  return { ...placed, [depth]: start, [breadth]: most - least + 2 * MARGIN };
}

/** The bends of one arrow pull each other straight. A slight pull to the middle keeps a chain of boxes from drifting. */
function pulledTo(item, neighbours, across) {
  const weights = neighbours.map((other) => (item.width || other.width ? 1 : STIFFNESS));
  const mean =
    neighbours.reduce((sum, other, at) => sum + weights[at] * other[across], 0) / weights.reduce((a, b) => a + b);
  return item.width ? 0.94 * mean : mean;
}

/** Uses spare room to part the arrows. */
export function stretched(placed, room) {
  const frames = [...placed.frames.values()];
  const items = [...frames, ...[...placed.routes.values()].flat()];
  const crowding = Math.min(MAX_STRETCH, 1.05 + placed.routes.size / 30);
  for (const [axis, side] of [
    ["x", "width"],
    ["y", "height"],
  ]) {
    const isAlong = axis === axes(placed.isSideways).along;
    const factor = Math.max(1, Math.min(isAlong ? Math.sqrt(crowding) : crowding, room[side] / placed[side]));
    for (const item of items) item[axis] *= factor;
    placed[side] *= factor;
  }
  return placed;
}

/** The positions nearest to those wanted at which items of these sizes stay in order and apart (pool adjacent violators). */
export function nearest(wanted, sizes) {
  let end = 0;
  const offsets = sizes.map((size) => (end += size) - size / 2);
  const pools = [];
  wanted.forEach((at, index) => {
    const pool = { sum: at - offsets[index], count: 1 };
    while (pools.length && pools.at(-1).sum / pools.at(-1).count > pool.sum / pool.count) {
      const { sum, count } = pools.pop();
      [pool.sum, pool.count] = [pool.sum + sum, pool.count + count];
    }
    pools.push(pool);
  });
  return pools.flatMap(({ sum, count }) => Array(count).fill(sum / count)).map((at, index) => at + offsets[index]);
}
