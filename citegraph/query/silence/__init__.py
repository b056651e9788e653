"""A second, cruder reader for `check`. It errs the other way from an extractor: what it can't rule out is a doubt.

records    the episodes that could be the subject's
passages   a sentence, with the answer or list that belongs to it
denials    whether a passage only says "none"
reader     which passages nothing accounts for, as a warning and as a permission read them
waiting    input that has not been read at all
"""
