from support.registry import site  # noqa: F401
