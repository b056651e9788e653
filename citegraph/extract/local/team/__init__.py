"""Team prose: mail, minutes and Markdown, which mix what people say with lists, labels, code and signatures.

reader    hands the prose to the extractor, and each turn of minutes under its speaker
prose     what is prose, and links as their text
noise     statements that are misread, or tell a colleague nothing
edited    a text with parts replaced, whose quotes lead back to the original
items     lines and bullets, each with the one that it stands under
roster    first names and handles of the people present
meeting   a meeting's title, group and attendance; who speaks a line
records   what minutes record in set forms: attendance, roles, decisions, actions and owners
"""

from citegraph.extract.local.team.reader import read_team_prose

__all__ = ["read_team_prose"]
