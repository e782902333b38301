"""A relay submits the batches that devices sign, and pays for them. See docs/operate/relay.md.

A request goes from `server` through `wire` and `desk` into `store`. From there `submitter` takes
what `plan` picks. Both learn from `chain` what is committed and what is final. `database` opens the
store's file, with `salvage` if it is damaged, `sealed` knows which devices encrypt, and `service`
starts them all. `frames` brings batches to the desk that come in small frames.
"""
