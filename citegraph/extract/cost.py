"""Guessing what reading and verifying will cost."""

import math

from citegraph.models.usage import Usage

CLAIMS_IN_A_BATCH = 30

# Round figures: a triple a sentence, and what one triple takes in each call's JSON.
_BYTES_FOR_A_TRIPLE = 60
_REPLY_TOKENS, _CLAIM_TOKENS, _VERDICT_TOKENS = 60, 30, 8
_HEADING_TOKENS = 20
_VERIFICATION_PROMPT_TOKENS = 280


def reading_cost(prompt_tokens: int, pieces: int, text_bytes: int, context_bytes: int) -> Usage:
    sent = pieces * (prompt_tokens + _HEADING_TOKENS) + (text_bytes + context_bytes) // 4
    return Usage(pieces, sent, _triples(pieces, text_bytes) * _REPLY_TOKENS)


def verifying_cost(pieces: int, text_bytes: int) -> Usage:
    triples = _triples(pieces, text_bytes)
    calls = min(math.ceil(triples / CLAIMS_IN_A_BATCH), pieces)
    prompts = triples * _VERIFICATION_PROMPT_TOKENS // CLAIMS_IN_A_BATCH
    sent = prompts + pieces * _HEADING_TOKENS + text_bytes // 4 + triples * _CLAIM_TOKENS
    return Usage(calls, sent, triples * _VERDICT_TOKENS)


def _triples(pieces: int, text_bytes: int) -> int:
    return max(pieces, math.ceil(text_bytes / _BYTES_FOR_A_TRIPLE))
