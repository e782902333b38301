"""The relay's side of the link of small frames. See docs/reference/formats/frames.md.

A transport, such as `coap`, gives each frame to `receiver`. That finds its device in `sessions`,
keeps its piece in `pieces` until `erasure` can give back the message, and hands the batch to the
desk. `wire` has the bytes, and `key` the relay's own key.
"""
