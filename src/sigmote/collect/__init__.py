"""The service that signs for sensors that cannot. See docs/operate/collect.md.

    broker -> messages -> journal --.
                                     dispatch -> a courier for each device -> ledger
    folders -> shares --------------'

Messages are read and journalled on one thread, which never waits for a node. Everything that
touches an outbox or the ledger runs on another.
"""
