"""The search index: passages, terms and weights, as tables."""
