// Bytes, and the SDK's C as functions of them.

class Untrue extends Error {}

function need(holds, cause) {
  if (!holds) throw new Untrue(cause);
}

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
const hex = (bytes) => Array.from(bytes, (byte) => HEX[byte]).join("");
const utf8 = (text) => new TextEncoder().encode(text);
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const same = (one, other) => one.length === other.length && one.every((b, at) => b === other[at]);
const integer = (bytes) => bytes.reduce((sum, byte) => sum * 256 + byte, 0);
const padded = (bytes, size) => joined(new Uint8Array(size - bytes.length), bytes);
const fromBase64 = (text) => Uint8Array.from(atob(text), (each) => each.charCodeAt(0));

function unhex(text) {
  need(text.length % 2 === 0 && !/[^0-9a-f]/i.test(text), "a part of the proof is malformed");
  const digit = (at) => (text.charCodeAt(at) & 15) + 9 * (text.charCodeAt(at) >> 6);
  return new Uint8Array(text.length / 2).map((_, at) => 16 * digit(2 * at) + digit(2 * at + 1));
}

function joined(...parts) {
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

async function loadSdk(code) {
  let listener = null;
  const view = (at, size) => new Uint8Array(c.memory.buffer, at, size);
  const word = (at, size) => (size ? decoder.decode(view(at, size)) : "");
  const env = {
    page_row: (timed, time, noRow, at, size) =>
      listener.row(timed ? time : null, !noRow, word(at, size)),
    page_cell: (channel, has, mantissa, exponent, text, textSize, unit, unitSize) =>
      listener.cell(
        channel,
        has ? mantissa : null,
        exponent,
        word(text, textSize),
        word(unit, unitSize),
      ),
  };
  const c = (await WebAssembly.instantiate(code, { env })).instance.exports;

  // The addresses of copies of these bytes, or of so much room. They last until the next call.
  function place(...items) {
    let next = c.__heap_base.value;
    return items.map((item) => {
      const at = next;
      next += ((item.length ?? item) + 15) & ~15;
      const short = next - c.memory.buffer.byteLength;
      if (short > 0) c.memory.grow(Math.ceil(short / 65536));
      if (item.length) view(at, item.length).set(item);
      return at;
    });
  }

  const digest =
    (hash, size) =>
    (...parts) => {
      const data = joined(...parts);
      const [out, at] = place(size, data);
      hash(out, at, data.length);
      return view(out, size).slice();
    };
  return {
    sha256: digest(c.sigmote_sha256, 32),
    sha512: digest(c.sigmote_sha512, 64),
    keccak: digest(c.sigmote_keccak256, 32),
    recover(hash, pair, parity) {
      const [out, ...rest] = place(65, hash, pair);
      const fits = pair.length === 64 && (parity === 0 || parity === 1);
      return fits && c.checker_recover(out, ...rest, parity) ? view(out, 65).slice() : [];
    },
    signedK1: (key, hash, pair) =>
      pair.length === 64 && c.checker_verify_secp256k1(...place(key, hash, pair)),
    signedP256: (key, hash, der) => c.checker_verify_p256(...place(key, hash, der), der.length),
    unseal(secret, batch) {
      const [key, at] = place(secret, batch);
      const size = secret.length === 32 && c.checker_unseal(key, at, batch.length);
      need(size, "a sealed batch does not open with the key that is given for it");
      return view(at, size).slice();
    },
    read(batch, given) {
      const room = 12 * (1028 + (batch.length >> 1));
      const [at, words] = place(batch, room);
      listener = given;
      need(c.checker_rows(at, batch.length, words, room), "the rows of a batch are malformed");
    },
  };
}
