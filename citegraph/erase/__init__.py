"""Erasure: drop the rows, mark what must not come back, recompute, check, and issue a receipt.

requests  →  selection, subject, retention  →  holds  →  drop, marks, cuts  →  (the later stages)  →  receipts
`serve.py` runs the steps in order, and says what a crash between any two of them leaves behind.
"""
