"""Episodes in, `stored_triples` out.

`run` takes jobs from the `backlog`, hands them to an extractor, passes what it proposes through `reflection`, and
commits the result through the `outbox`. A model's calls go through `calls`, and end with `verification`.
"""
