"""The times of sealed batches. They are as private as the rows, so the index keeps them encrypted,
under a key that takes both the readers' keys and the user's secret."""

import hmac
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce

from sigmote import sealed
from sigmote.archive import outline
from sigmote.archive.manifest import Page
from sigmote.archive.outline import Outline
from sigmote.archive.shelves import Entry
from sigmote.archive.store import Store
from sigmote.keystore import Key
from sigmote.ledgers.base import Committed
from sigmote.ledgers.reader import Place

_NONCE_SIZE = 12


class Opener:
    def __init__(self, readers: Sequence[Key], secret: bytes) -> None:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        self._readers = {sealed.key_id(key.public_key): key for key in readers}
        secrets = b"".join(sorted({key.secret for key in readers}))
        self._cipher = AESGCM(hmac.digest(secret, b"sealed key" + secrets, "sha256"))
        self._name = hmac.digest(secret, b"sealed name" + secrets, "sha256")[:8]

    def recall(self, store: Store, place: Place, page: Page) -> bytes | None:
        """The page's outline and then each batch's, packed."""
        from cryptography.exceptions import InvalidTag

        query = "SELECT data FROM sealed WHERE shelf = ? AND first = ? AND reader = ?"
        for (data,) in store.query(query, b"".join(place), page.outline.first, self._name):
            with suppress(InvalidTag, TypeError, ValueError):
                return self._cipher.decrypt(data[:_NONCE_SIZE], data[_NONCE_SIZE:], page.digest)
        return None

    def learn(
        self,
        store: Store,
        place: Place,
        page: Page,
        entries: Sequence[Entry],
        read: Callable[[Entry], Committed],
    ) -> bytes:
        found = [
            outline.of(read(each), self._readers)
            if each.outline.flags & outline.SEALED
            else each.outline
            for each in entries
        ]
        packed = b"".join(each.pack() for each in [reduce(Outline.join, found), *found])
        nonce = os.urandom(_NONCE_SIZE)
        data = nonce + self._cipher.encrypt(nonce, packed, page.digest)
        key = b"".join(place), page.outline.first, self._name
        store.remember("REPLACE INTO sealed VALUES (?, ?, ?, ?)", *key, data)
        return packed
