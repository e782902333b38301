// Checks a proof's signatures, its chain of hashes and its rows. Its blocks are the command's.

const [MAX_BYTES, MAX_CELLS] = [128 << 20, 20_000_000];
const [GAP, SEALED, ROOT, SEQUEL, HEADER] = [1, 2, 3, 4, 54];

async function unpacked(bytes) {
  if (bytes[0] !== 0x1f) {
    const inPage = /<script id="proof" type="application\/gzip">([\w+/=\s]+)</.exec(
      decoder.decode(bytes),
    );
    need(inPage, "this file is no proof");
    bytes = fromBase64(inPage[1]);
  }
  let size = 0;
  const bounded = new TransformStream({
    transform(piece, out) {
      size += piece.length;
      need(size <= MAX_BYTES, "this file is larger than a proof may be");
      out.enqueue(piece);
    },
  });
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const proof = await new Response(stream.pipeThrough(bounded)).json().catch(() => {
    throw new Untrue(
      size > MAX_BYTES ? "this file is larger than a proof may be" : "this file is damaged",
    );
  });
  need(proof?.format === "sigmote proof", "this file is no proof");
  need(proof.version === 1, "this proof is of another version, and needs a newer checker");
  return proof;
}

function decimal(mantissa, exponent) {
  const sign = mantissa < 0n ? "-" : "";
  const digits = `${sign ? -mantissa : mantissa}`.padStart(1 - exponent, "0");
  if (exponent >= 0) return sign + digits + (exponent ? `E+${exponent}` : "");
  return `${sign}${digits.slice(0, exponent)}.${digits.slice(exponent)}`;
}

function namesOf(body) {
  const names = [];
  for (let at = 2; names.length < body[0]; at += 1 + body[at]) {
    names.push(decoder.decode(body.subarray(at + 1, at + 1 + body[at])));
  }
  return names;
}

// Each leaf of a root batch as a body of its own, once they are seen to lead to the root.
function rootBodies(sdk, batch, first, count, { names, rows, hashes }) {
  const [start, others] = [unhex(names), hashes.map(unhex)];
  let next = 0;
  const top = (low, high) => {
    if (!(rows[next]?.[0] < high)) return others.shift();
    if (high - low === 1) {
      need(rows[next][0] === low, "the rows behind a root are out of order");
      return sdk.sha256([0], unhex(rows[next++][1]));
    }
    const middle = low + 2 ** (31 - Math.clz32(high - low - 1));
    return sdk.sha256([1], top(low, middle), top(middle, high));
  };
  const fits = rows.length > 0 && others.every((each) => each.length === 32);
  const root = sdk.sha256([2], batch.subarray(2, 30), top(first, first + count), start);
  const used = next === rows.length && !others.length;
  need(
    fits && used && same(root, batch.subarray(HEADER)),
    "rows do not match the root that was signed",
  );
  const salt = start[1] & 4 ? 16 : 0;
  start[1] &= ~4;
  return rows.map(([sequence, leaf]) => [sequence, 1, joined(start, unhex(leaf).subarray(salt))]);
}

class Reading {
  rows = [];
  parts = [];
  signers = new Set();
  // Those of each run's last batch, whose hash covers the batches before it.
  lastSigners = new Set();
  remarks = new Set();
  outside = 0;
  batches = 0;
  lost = 0;
  namesStated = false;
  sendingsStated = false;
  #cells = 0;
  #sending = {};

  constructor(sdk, proof) {
    Object.assign(this, { sdk, proof, keys: proof.keys.map((each) => unhex(each.public_key)) });
    need(
      this.keys.every((key) => key.length === 65),
      "a public key is malformed",
    );
    need(Object.hasOwn(SIGNED_BY, proof.ledger), "this proof is of an unknown ledger");
    const isWhole = Number.isSafeInteger(proof.chain_id) === (proof.ledger === "ethereum");
    need(
      isWhole && /^[0-9a-f]{32}$/i.test(proof.device) && /^0x[0-9a-f]{16,64}$/.test(proof.contract),
      "the device's id or the registry's is malformed",
    );
    const ids = new Set(proof.streams.map((stream) => stream.id.toLowerCase()));
    need(ids.size === proof.streams.length, "a stream is listed twice");
    [this.since, this.until] = [proof.since_ns ?? -(2n ** 63n), proof.until_ns ?? 2n ** 63n].map(
      BigInt,
    );
    for (const stream of proof.streams) this.#stream(stream);
    need(this.rows.length, "it has no row in its period");
    this.rows = settled(this.rows);
  }

  #stream(stream) {
    const state = { stream, parts: [], names: null, end: -1 };
    state.stated = new Map(stream.sendings?.map((each) => [each.first, each]));
    this.#sending = {};
    for (const run of stream.runs) {
      Object.assign(state, { names: run.names ?? state.names, isNamed: false, hash: null });
      for (const entry of run.batches) this.#batch(state, entry);
      this.lastSigners.add(state.signer);
    }
    const parts = JSON.stringify(state.parts.map(({ first, count }) => [first, count]));
    need(
      parts === JSON.stringify(stream.parts),
      "batches or rows were left out, added or reordered",
    );
    this.parts.push(state.parts.filter((part) => part.rows));
  }

  #batch(state, entry) {
    const { sdk, proof } = this;
    const signed = unhex(entry.signed);
    const batch = signed.subarray(entry.start, entry.start + entry.size);
    const [kind, first, count] = [
      batch[1],
      integer(batch.subarray(18, 26)),
      integer(batch.subarray(26, 30)),
    ];
    const place = `the batch from row ${first}`;
    need(
      batch.length >= HEADER && batch[0] === 1 && count && first < 2 ** 52,
      `${place} is malformed`,
    );
    const signer = this.keys.find(SIGNED_BY[proof.ledger](sdk, proof, signed, batch));
    need(signer, `${place} is not signed by a key of this device`);
    const follows = state.hash
      ? first === state.end && same(state.hash, batch.subarray(30, HEADER))
      : first > state.end;
    need(
      follows && same(batch.subarray(2, 18), unhex(state.stream.id)),
      `${place} does not continue the running hash`,
    );
    Object.assign(state, { end: first + count, hash: sdk.sha256(batch).subarray(0, 24) });
    state.signer = hex(signer);
    this.signers.add(state.signer);
    this.batches++;

    if (kind === GAP || kind === SEQUEL) {
      this.#cover(state, first, count);
      this.lost += kind === GAP ? count : 0;
      state.isSequel ||= kind === SEQUEL;
    } else if (kind === ROOT) {
      for (const each of rootBodies(sdk, batch, first, count, entry.leaves))
        this.#body(state, ...each);
    } else {
      need([0, SEALED, 5].includes(kind), `${place} needs a newer checker`);
      const clear = kind === SEALED ? sdk.unseal(unhex(entry.secret), batch) : batch;
      this.#body(state, first, count, clear.subarray(HEADER));
    }
  }

  #cover(state, first, count) {
    const last = state.parts.at(-1);
    if (last && last.first + last.count === first) last.count += count;
    else state.parts.push({ first, count, rows: 0 });
    return state.parts.at(-1);
  }

  #body(state, first, count, body) {
    this.#cells += count * (body[0] + 1);
    need(this.#cells <= MAX_CELLS, "it has too many rows for a page; use the command");
    state.isNamed ||= Boolean(body[1] & 1);
    state.names = body[1] & 1 ? namesOf(body) : state.names;
    this.namesStated ||= !state.isNamed;
    need(state.names?.length === body[0], "a batch has no names for its channels");
    const header = joined(
      [1, body[1] & 2 ? 5 : 0],
      new Uint8Array(24),
      padded(bigEndian(count), 4),
      new Uint8Array(24),
    );
    const part = this.#cover(state, first, count);
    if (first !== (state.next ?? 0) && state.stated.has(first)) {
      this.#note(JSON.stringify(state.stated.get(first)));
      this.sendingsStated = true;
    }
    state.next = first + count;
    let row = null;
    this.sdk.read(joined(header, body), {
      row: (time, isRow, note) => {
        if (note) this.#note(note);
        row = { time, cells: new Map(), sending: this.#sending, state };
        if (!isRow) return;
        if (time !== null && (time < this.since || time >= this.until)) return void this.outside++;
        this.rows.push(row);
        Object.assign(part, { rows: part.rows + 1, from: part.from ?? time, to: time ?? part.to });
      },
      cell: (channel, mantissa, exponent, text, unit) => {
        const value = mantissa === null ? "" : decimal(mantissa, exponent);
        row.cells.set(String(state.names[channel]), { value, text, unit });
      },
    });
  }

  #note(text) {
    this.#sending = { ...JSON.parse(text) };
    const reason = this.#sending.correction;
    if (reason) this.remarks.add(`Some rows were corrected later, with the reason “${reason}”.`);
  }
}
