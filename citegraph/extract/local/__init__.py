"""The default extractor: a grammar of English for the ontology's predicates, and a parser for all else.

extractor                 all of it, for one episode
language                  is it English?
layout                    sentences, fields, bullets and headings
outline, headers, fields  whose record this is, and what its labels announce
tokens, times, mood       words, and which of them are dates, hedges or questions
people                    who "I", "she" and "the patient" are
clauses, subjects, verbs  a subject, its auxiliaries, and a rule of grammar.toml (patterns)
objects, phrases, kinds   what fills the rule's slots
roles, replies, dialogue  who speaks a turn, and what it says in reply to a question
claims, document          polarity, dates and types; the quote
scene, open               each sentence again, as a tree, for statements in the source's own verbs
team                      mail and minutes: what is prose, who speaks a line, decisions and actions
declared                  the same trees, for a user's own predicates and phrases
corrections               "Sorry, I meant York, not Leeds"
"""
