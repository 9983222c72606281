"""The names of the input's own columns, which are kept beside ours."""

from collections.abc import Collection, Sequence


def stored_names(names: Sequence[str], reserved: Collection[str]) -> dict[str, str]:
    """Each name as it is stored: with `input_` before it, as often as it takes, where it is in `reserved`."""
    taken = {*reserved, *names}
    stored = {}
    for name in names:
        free = name
        while name in reserved and free in taken:
            free = f"input_{free}"
        taken.add(free)
        stored[name] = free
    return stored
