// Shows a proof. All that comes from it enters the page as text, never as markup.

const ROWS_AT_ONCE = 100;
const [MAX_PLOTS, MAX_BREAKS] = [32, 10];
const byId = (id) => document.getElementById(id);
const counted = (count, noun, more = "s") =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : more}`;

function element(name, className, ...children) {
  const node = Object.assign(document.createElement(name), className && { className });
  node.append(...children);
  return node;
}

function iso(time) {
  if (time === null || time === undefined) return "";
  const fraction = ((time % 10n ** 9n) + 10n ** 9n) % 10n ** 9n;
  const whole = new Date(Number((time - fraction) / 10n ** 6n)).toISOString().slice(0, 19);
  return `${whole}${`.${`${fraction}`.padStart(9, "0")}`.replace(/\.?0*$/, "")}Z`;
}

function deviceName(id) {
  const name = decoder.decode(unhex(id)).replace(/\0+$/, "");
  return /^[^\p{C}\ufffd]+$/u.test(name) ? name : `0x${id}`;
}

function csvOf(rows, names) {
  // A spreadsheet must not run text as a formula, whichever separator it is set to.
  const text = (words) =>
    `"${words.replace(/(^|[;\t\r\n])(?=[\s"]*[-=+@])/g, "$1'").replaceAll('"', '""')}"`;
  const cell = (each) =>
    each?.text && !(each.value && /^[-+\d.e]+$/i.test(each.text))
      ? text(each.text)
      : each?.text || (each?.value ?? "");
  const lines = rows.map((row) => [
    iso(row.time),
    ...names.map((name) => cell(row.cells.get(name))),
  ]);
  return [["time", ...names.map(text)], ...lines].map((line) => `${line.join(",")}\r\n`).join("");
}

function showVerdict(kind, headline, ...lines) {
  byId("verdict").className = `verdict ${kind}`;
  byId("verdict").replaceChildren(...[headline, ...lines].map((line) => element("p", "", line)));
}

function showJudgement(reading) {
  const { rows, proof, lost } = reading;
  const times = rows.map((row) => row.time).filter((time) => time !== null);
  const period = times.length ? `, from ${iso(times[0])} to ${iso(times.at(-1))}` : "";
  const what = `${counted(rows.length, "row")} of ${deviceName(proof.device)}${period}`;
  const pins = byId("trust")
    .value.toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((pin) => pin.replace(/^0x/, ""));
  const spellings = (key) => [
    key,
    key.slice(2),
    `0${2 + (parseInt(key.at(-1), 16) % 2)}${key.slice(2, 66)}`,
  ];
  const isPinned = (key) => spellings(key).some((each) => pins.includes(each));
  if (pins.length && ![...reading.lastSigners].every(isPinned)) {
    return showVerdict("failed", "Failed: these rows are not all signed by the key that you gave.");
  }
  const breaks = reading.parts.flatMap((parts) =>
    parts.slice(1).map((part, at) => [parts[at], part]),
  );
  const disputed = new Set(rows.filter((row) => row.disputed).map((row) => row.time)).size;
  const faults = [...reading.remarks];
  if (lost) faults.push(`The device gave up ${counted(lost, "row")} among these.`);
  if (disputed)
    faults.push(
      `At ${counted(disputed, "time")} it signed differing values. All are shown, and marked.`,
    );
  const holes = breaks
    .slice(0, MAX_BREAKS)
    .map(
      ([one, other]) =>
        `Between the rows of ${iso(one.to)} and ${iso(other.from)} the device signed ` +
        `${counted(other.first - one.first - one.count, "row")} that are not shown, and may be of this period.`,
    );
  const signed = `The rows were signed by ${pins.length ? "the key that you gave" : "the key below"}`;
  const whole = "and none was changed or left out from the first to the last";
  const blocks =
    "This page does not check the ledger's blocks. The command sigmote proof check does that too.";
  if (faults.length)
    showVerdict("doubt", `Signed, but NOT CLEAN: ${what}.`, ...faults, ...holes, blocks);
  else if (holes.length)
    showVerdict("doubt", `Passed, but NOT WHOLE: ${what}, with breaks.`, ...holes, blocks);
  else
    showVerdict(
      "passed",
      `Passed: ${what}.`,
      `${signed}, ${whole}${reading.parts.length > 1 ? " of each stream" : ""}.`,
      blocks,
    );
}

function showFacts(reading) {
  const { proof } = reading;
  const facts = [
    ["Signed by", [...reading.signers].map((key) => `0x${key}`).join(" and ")],
    [
      "For the registry",
      `${proof.contract} on ${proof.ledger === "ethereum" ? `chain ${proof.chain_id}` : proof.ledger}`,
    ],
    [
      "Batches",
      `${reading.batches.toLocaleString("en")}, which hold ${counted(reading.outside, "row")} outside the period`,
    ],
  ];
  byId("facts").replaceChildren(
    ...facts.map(([name, value]) =>
      element("tr", "", element("th", "", name), element("td", "", value)),
    ),
  );
  byId("names-stated").hidden = !reading.namesStated;
  byId("sendings-stated").hidden = !reading.sendingsStated;
}

function showPlots(rows, names) {
  const timed = rows.filter((row) => row.time !== null);
  const shown = timed.length ? timed : rows;
  const place = (row, at) => (timed.length ? Number(row.time / 1000n) / 1000 : at);
  const span = [place(shown[0], 0), place(shown.at(-1), shown.length - 1)];
  const width = Math.max(byId("plots").clientWidth, 280);
  const figures = names.slice(0, MAX_PLOTS).flatMap((name) => {
    const points = shown
      .map((row, at) => ({ x: place(row, at), cell: row.cells.get(name), disputed: row.disputed }))
      .filter(({ cell }) => cell?.value);
    if (!points.length) return [];
    for (const point of points) point.y = Number(point.cell.value);
    const [least, greatest] = [-1, 1].map(
      (sign) => points.reduce((a, b) => (sign * (b.y - a.y) > 0 ? b : a)).cell,
    );
    const range = `${least.value} to ${greatest.value} ${greatest.unit}`;
    return element(
      "figure",
      "",
      element("figcaption", "", element("b", "", name), range),
      plot(points, span, timed.length, width),
    );
  });
  byId("plots").replaceChildren(...figures);
}

function showRows(rows, names, count) {
  const line = (tag, cells, className) =>
    element("tr", className, ...cells.map((text) => element(tag, "", text)));
  const said = (cell) => (cell ? `${cell.text || cell.value} ${cell.unit}`.trim() : "");
  const reason = (row) => (row.disputed && row.sending.correction) || "";
  const corrections = rows.some(reason) ? ["A correction, because"] : [];
  const body = element("tbody", "");
  for (const row of rows.slice(0, count)) {
    body.append(
      line(
        "td",
        [
          iso(row.time) || "no time",
          ...names.map((name) => said(row.cells.get(name))),
          ...corrections.map(() => reason(row)),
        ],
        row.disputed && "disputed",
      ),
    );
  }
  const headings = line("th", ["Time (UTC)", ...names, ...corrections]);
  byId("rows").replaceChildren(element("thead", "", headings), body);
  byId("shown").textContent =
    count < rows.length
      ? `These are the first ${count.toLocaleString("en")} of ${counted(rows.length, "row")}.`
      : "";
  byId("more").hidden = count >= rows.length;
  byId("more").onclick = () => showRows(rows, names, count * 20);
}

async function show(bytes) {
  byId("result").hidden = true;
  byId("trust").oninput = window.onresize = null;
  showVerdict("", "Checking the proof.");
  try {
    const sdk = await loadSdk(fromBase64(byId("sdk").textContent));
    const reading = new Reading(sdk, await unpacked(await bytes));
    const { rows } = reading;
    const names = new Set();
    for (const row of rows) for (const name of row.cells.keys()) names.add(name);
    showFacts(reading);
    showRows(rows, [...names], ROWS_AT_ONCE);
    byId("result").hidden = false;
    window.onresize = () => showPlots(rows, [...names]);
    window.onresize();
    byId("csv").onclick = () => {
      const href = URL.createObjectURL(new Blob([csvOf(rows, [...names])], { type: "text/csv" }));
      Object.assign(element("a", ""), { href, download: "rows.csv" }).click();
    };
    byId("trust").oninput = () => showJudgement(reading);
    showJudgement(reading);
  } catch (error) {
    byId("result").hidden = true;
    const cause = error instanceof Untrue ? error.message : "a part of the proof is malformed";
    showVerdict("failed", `Failed: ${cause}.`, "This proof shows nothing.");
  }
}

const take = (file) =>
  file &&
  show(
    file
      .slice(0, MAX_BYTES)
      .arrayBuffer()
      .then((data) => new Uint8Array(data)),
  );
byId("file").onchange = (event) => take(event.target.files[0]);
window.ondragover = (event) => event.preventDefault();
window.ondrop = (event) => {
  event.preventDefault();
  take(event.dataTransfer.files[0]);
};
if (byId("proof")) {
  byId("own").hidden = false;
  byId("choose").hidden = true;
  show(Promise.resolve(byId("proof").textContent).then(fromBase64));
}
