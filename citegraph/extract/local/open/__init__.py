"""Open statements: any plain assertion, read from its dependency tree as a triple with the source's own verb.

reader       which sentences are parsed; joins the statements with the grammar's triples
tree         the parser's words, with the grammar's marks for times, hedges and people
repairs      the parser's plain errors
clauses      which clauses are asserted, and what each is about
referents    who or what a phrase means
names        proper names, and their types
antecedents  what "it" stands for
verbs        tense, negation and agreement
dates        which times are the clause's
complements  which words make the object, and how they read in the third person
worth        what is worth a note
veto         the grammar's triples that the tree contradicts
statement    a clause as a `Statement`, and that as a candidate

Where to build on it:

- To give a statement a predicate of the config, see `Statement.candidate`. A statement has its verb's lemma, its voice,
  its preposition, and the noun before that ("founder" in "is the founder of").
- Who "I", "we" or a first name is, is decided in `Referents`. `OpenReader.read` decides which sentences are prose.
- `OpenReader.beside` has all of an episode's statements and the grammar's triples together, which a correction needs.
"""

from citegraph.extract.local.open.reader import OpenReader
from citegraph.extract.local.open.referents import Referents

__all__ = ["OpenReader", "Referents"]
