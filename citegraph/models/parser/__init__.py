"""A dependency parser for English: a small head over the encoder that search uses."""

from citegraph.models.parser.parse import WEIGHTS, Parser, Word, load_parser

__all__ = ["WEIGHTS", "Parser", "Word", "load_parser"]
