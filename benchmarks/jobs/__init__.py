"""One file for each job, found by its name.

A job defines `run(speech: Sequence[Speech]) -> Iterator[Comparison]`, and is given 30 s and 10 minutes
of speech. It gets its peer through `harness.peer_module` or `harness.peer_program`.
"""
