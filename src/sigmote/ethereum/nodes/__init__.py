"""Ethereum's development nodes, a module each. `sigmote.chains` starts them."""
