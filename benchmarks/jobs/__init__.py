"""One file for each job, found by its name.

A job defines `run(speech: Sequence[Speech])`, which is given 30 s and 10 minutes of speech and yields the rows
of `tables`. It gets any peer through `harness.peer_module` or `harness.peer_program`.
"""
