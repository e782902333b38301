// For each ledger: given a batch and what was signed, a test of whether a key signed it for the
// proof's registry. See docs/reference/formats/proof.md.

// The items of an RLP list, each with its encoding and its content.
function rlpItems(data) {
  const item = (at) => {
    const tag = data[at];
    const short = tag - (tag < 0xc0 ? 0x80 : 0xc0);
    const start = at + (tag < 0x80 ? 0 : 1 + Math.max(short - 55, 0));
    const end =
      start + (tag < 0x80 ? 1 : short < 56 ? short : integer(data.subarray(at + 1, start)));
    need(end <= data.length, "a transaction is malformed");
    return { start, end, whole: data.subarray(at, end), content: data.subarray(start, end) };
  };
  const list = item(0);
  const items = [];
  for (let at = list.start; at < list.end; at = items.at(-1).end) items.push(item(at));
  return items;
}

function bigEndian(number) {
  const digits = number ? number.toString(16) : "";
  return unhex(digits.length % 2 ? `0${digits}` : digits);
}

function rlpWrapped(base, content) {
  if (base === 0x80 && content.length === 1 && content[0] < 0x80) return content;
  const size = bigEndian(content.length);
  return joined(
    content.length < 56 ? [base + content.length] : [base + 55 + size.length, ...size],
    content,
  );
}

// The values that a protobuf message has under a field's number, where those are bytes.
function fields(data, wanted) {
  let at = 0;
  const varint = () => {
    need(at < data.length, "a message is malformed");
    const byte = data[at++];
    return byte < 128 ? byte : byte - 128 + 128 * varint();
  };
  const found = [];
  while (at < data.length) {
    const key = varint();
    need(key % 8 === 0 || key % 8 === 2, "a message is malformed");
    const size = varint();
    if (key === 8 * wanted + 2) found.push(data.subarray(at, at + size));
    if (key % 8) at += size;
  }
  return found;
}

const field = (data, ...numbers) => numbers.reduce((inner, n) => fields(inner, n).at(-1), data);
const word256 = (number) => padded(bigEndian(number), 32);

function relayedKey(sdk, proof, signed, batch) {
  const hashed = (text) => sdk.keccak(utf8(text));
  const domain = sdk.keccak(
    hashed("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
    ...[hashed("sigmote Registry"), hashed("1"), word256(proof.chain_id)],
    padded(unhex(proof.contract.slice(2)), 32),
  );
  const digest = sdk.keccak(
    [0x19, 1],
    domain,
    sdk.keccak(hashed("Batch(bytes batch)"), sdk.keccak(batch)),
  );
  return sdk.recover(digest, signed.subarray(-65, -1), signed.at(-1) - 27);
}

function senderKey(sdk, proof, signed, batch) {
  const prefix = signed.subarray(0, signed[0] < 0xc0 ? 1 : 0);
  const items = rlpItems(signed.subarray(prefix.length));
  const [v, r, s] = items.splice(-3).map((each) => each.content);
  const [to, , call] = items.slice([3, 4, 5, NaN, 5][prefix[0] ?? 0]).map((each) => each.content);
  const start = 36 + integer(call.subarray(4, 36));
  const submitted = call.subarray(start, start + integer(call.subarray(start - 32, start)));
  const selector = sdk.keccak(utf8("submit(bytes)")).subarray(0, 4);
  if (`0x${hex(to)}` !== proof.contract || !same(call.subarray(0, 4), selector)) return [];
  if (!same(submitted, batch) || (prefix.length && integer(items[0].content) !== proof.chain_id))
    return [];
  const parts = items.map((each) => each.whole);
  let parity = integer(v);
  if (!prefix.length && parity > 28) {
    parts.push(rlpWrapped(0x80, bigEndian(proof.chain_id)), [0x80, 0x80]);
    parity -= 35 + 2 * proof.chain_id;
  } else if (!prefix.length) parity -= 27;
  const digest = sdk.keccak(prefix, rlpWrapped(0xc0, joined(...parts)));
  return sdk.recover(digest, joined(padded(r, 32), padded(s, 32)), parity);
}

const SIGNED_BY = {
  ethereum(sdk, proof, signed, batch) {
    const signer = (signed[0] === 0xff ? relayedKey : senderKey)(sdk, proof, signed, batch);
    return (key) => same(key, signer);
  },
  fabric(sdk, proof, signed, batch) {
    const payload = field(signed, 1);
    const [verb, registry, sent] = fields(field(payload, 2, 1, 2, 1, 1, 1, 3), 1);
    const named = decoder
      .decode(registry)
      .toLowerCase()
      .replace(/^(0x)?/, "0x");
    const submits = same(verb, utf8("submit")) && named === proof.contract && same(sent, batch);
    return (key) => submits && sdk.signedP256(key, sdk.sha256(payload), field(signed, 2));
  },
  sawtooth(sdk, proof, signed, batch) {
    const [header, pair, payload] = [1, 2, 3].map((number) => field(signed, number));
    // In CBOR: a list of "submit", the registry's 8 bytes, and the batch after its length.
    const opening = joined([0x83, 0x66], utf8("submit"), [0x48], unhex(proof.contract.slice(2)));
    const [tag, ...size] = payload.subarray(opening.length, -batch.length);
    const submits =
      same(payload, joined(opening, [tag, ...size], batch)) &&
      2 ** (tag - 0x58) === size.length &&
      integer(size) === batch.length &&
      decoder.decode(field(header, 9)) === hex(sdk.sha512(payload));
    return (key) => submits && sdk.signedK1(key, sdk.sha256(header), unhex(decoder.decode(pair)));
  },
};
