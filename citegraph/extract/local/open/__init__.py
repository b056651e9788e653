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
"""

from citegraph.extract.local.open.reader import OpenReader
from citegraph.extract.local.open.referents import Referents

__all__ = ["OpenReader", "Referents"]
