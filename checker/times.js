// What a time holds, as far as a page must know. The command has the exact rules.

const MAX_COMPARED = 256;
const spelt = (cell) => cell?.text || cell?.value || "";
const isEqual = (one, other) =>
  spelt(one) === spelt(other) ||
  (!one.text && !other.text && Number(one.value) === Number(other.value));

// How a row stands to one of its time from an earlier sending.
function relation(row, earlier) {
  const { how, series = [] } = row.sending;
  const shared = [...row.cells].filter(([name]) => earlier.cells.has(name));
  const differing = shared.filter(([name, cell]) => !isEqual(cell, earlier.cells.get(name)));
  const isOtherSensor = differing.some(([name]) => series.includes(name));
  if (!shared.length || isOtherSensor || (how === "beside" && differing.length)) return "apart";
  if (!differing.length && shared.length === row.cells.size) {
    return row.state.isSequel || how === "amend" ? "repeats" : "apart";
  }
  const completes = ([name, cell]) =>
    name === earlier.sending.unended && spelt(cell).startsWith(spelt(earlier.cells.get(name)));
  if (!differing.every(completes)) return "differs";
  return how === "amend" && shared.length === earlier.cells.size ? "replaces" : "apart";
}

// The rows in order of time, less repeats and those that were completed. Rows that differ from
// another sending's are marked `disputed`. A row without a time stays behind the one before it.
function settled(rows) {
  let latest = -(2n ** 63n);
  for (const row of rows) row.order = latest = row.time ?? latest;
  rows.sort((one, other) => (one.order < other.order ? -1 : +(one.order > other.order)));
  let standing = [];
  for (const row of rows.filter((each) => each.time !== null)) {
    if (standing[0]?.time !== row.time) standing = [];
    const others = standing
      .slice(-MAX_COMPARED)
      .filter((each) => each.sending !== row.sending && !each.gone);
    const first = (kind) => others.find((each) => relation(row, each) === kind);
    if (first("repeats")) row.gone = true;
    else if (first("replaces")) first("replaces").gone = true;
    else if (first("differs")) row.disputed = first("differs").disputed = true;
    standing.push(row);
  }
  return rows.filter((row) => !row.gone);
}
