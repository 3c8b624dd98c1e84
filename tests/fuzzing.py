"""Damage to a file that is otherwise sound."""

from hypothesis import strategies as st

_TELLING = [b'"', b"\n", b"-", b",", b";", b"\t", b"0", b"e999", b"[", b"{}", b"null", b"\xff\xff\xff\x7f"]


def _damage(edits):
    def apply(content):
        for where, cut, insert in edits:
            at = where * len(content) // 1000
            content = content[:at] + insert + content[at + cut :]
        return content

    return apply


_edit = st.tuples(st.integers(0, 1000), st.integers(0, 30), st.binary(max_size=3) | st.sampled_from(_TELLING))
damages = st.lists(_edit, min_size=1, max_size=3).map(_damage)
"""Functions from bytes to bytes, which replace a few short stretches."""
