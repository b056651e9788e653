-- `folded` is a name's `name_key`. It is passed in, since a macro is bound again wherever it is used.
-- Classes such as \pL are avoided in this stage, since compiling them takes longer than resolving a small graph.
CREATE OR REPLACE TEMP MACRO spaced(text) AS trim(regexp_replace(text, '\s+', ' ', 'g'));

-- Signs and digits stay, since "S9" is not "S9+" and "1.5" is not "15".
CREATE OR REPLACE TEMP MACRO value_form(folded) AS spaced(regexp_replace(
    regexp_replace(folded, '([a-z])[-_]([a-z])', '\1 \2', 'g'), '^the |["®™]|[.,;]$', '', 'g'
));

-- Leading zeros count. So does case, in an id that mixes it.
CREATE OR REPLACE TEMP MACRO identifier_form(name) AS
    trim(CASE WHEN name = upper(name) OR contains(name, '@') THEN lower(name) ELSE name END);

-- Null if it is no date, or if the day and the month could be either way round.
CREATE OR REPLACE TEMP MACRO either_way_round(text) AS
    list_distinct([try_strptime(text, '%d %m %Y'), try_strptime(text, '%m %d %Y')]);
CREATE OR REPLACE TEMP MACRO date_words(name) AS spaced(regexp_replace(
    regexp_replace(lower(name), '(\d)(st|nd|rd|th)\b( of)?|[t ]00:00(:00)?(z|\+00:00)?$', '\1', 'g'), '[-/.,]', ' ', 'g'
));
CREATE OR REPLACE TEMP MACRO date_of_words(text) AS strftime(CASE
    WHEN regexp_matches(text, '^\d{8}$') THEN try_strptime(text, '%Y%m%d')
    WHEN regexp_matches(text, '^\d{4} ') THEN try_strptime(text, ['%Y %m %d', '%Y %B %d', '%Y %b %d'])
    WHEN NOT regexp_matches(text, ' \d{4}$') THEN NULL
    WHEN len(either_way_round(text)) = 1 THEN either_way_round(text)[1]
    ELSE try_strptime(text, ['%d %B %Y', '%d %b %Y', '%B %d %Y', '%b %d %Y'])
END, '%Y-%m-%d');
CREATE OR REPLACE TEMP MACRO date_form(name, folded) AS
    coalesce([date_of_words(text) FOR text IN [date_words(name)]][1], value_form(folded));

CREATE OR REPLACE TEMP MACRO unpunctuated(text) AS
    spaced(regexp_replace(replace(text, '''', ''), '[-_.,;:"()]', ' ', 'g'));

CREATE OR REPLACE TEMP MACRO organization_form(folded) AS regexp_replace(
    unpunctuated(replace(replace(folded, '.', ''), '&', ' and ')),
    '^the |( (inc|incorporated|corp|corporation|(and )?co|(and )?company|ltd|limited'
    || '|llc|llp|plc|pty|gmbh|ag|sa|bv|nv))+$',
    '', 'g'
);

-- "Smith, John, MD" is "john smith". "Jr" and "Sr" stay, since they tell a father from his son.
CREATE OR REPLACE TEMP MACRO titled_form(folded) AS unpunctuated(CASE
    WHEN NOT contains(folded, ',') THEN regexp_replace(folded, ' (m\.?d|ph\.?d|esq)\.?$', '')
    ELSE regexp_replace(
        regexp_replace(
            regexp_replace(folded, '(,\s*(m\.?d|ph\.?d|r\.?n|np|dds|esq)\.?)+$', ''),
            ',\s*(jn?r|sn?r|junior|senior|ii|iii|iv)\.?$', ' \1'
        ),
        '^([^,]+),([^,]+?)( (?:jn?r|sn?r|junior|senior|ii|iii|iv))?$', '\2 \1\3'
    )
END);
CREATE OR REPLACE TEMP MACRO title_pattern() AS '^(?:(' || getvariable('titles') || ') )+';
CREATE OR REPLACE TEMP MACRO title_of(folded) AS replace(replace(
    regexp_extract(titled_form(folded), title_pattern(), 1), 'doctor', 'dr'), 'professor', 'prof');

-- A name with a digit or an @ in it is a record's id or a mailbox, whose punctuation counts.
CREATE OR REPLACE TEMP MACRO is_code(name) AS regexp_matches(name, '[\d@]');

CREATE OR REPLACE TEMP MACRO normal_form(family, name, folded) AS coalesce(nullif(CASE
    WHEN family = 'identifier' THEN identifier_form(name)
    WHEN family = 'person' AND NOT is_code(name) THEN regexp_replace(
        regexp_replace(titled_form(folded), title_pattern(), ''), ' (?:(j)(?:unior|nr)|(s)(?:enior|nr))$', ' \1\2r'
    )
    WHEN family = 'organization' THEN organization_form(folded)
    WHEN family = 'date' THEN date_form(name, folded)
    ELSE value_form(folded)
END, ''), name);

-- What a form holds when nobody knew.
CREATE OR REPLACE TEMP MACRO is_placeholder(form) AS regexp_full_match(lower(form),
    '[-0 .?_*/]+|x{3,}|9{7,}|999-99-9999|1900-01-01|0001-01-01|9999-12-31|n[/. ]a\.?|na|nan|nil|none|null|unk|tb[acd]'
    || '|(unknown|unnamed|unidentified|anonymous)( (unknown|patient|person|user|caller|speaker|male|female))?'
    || '|(patient|name) unknown|no name|baby (boy|girl)'
    || '|not (known|given|stated|available|applicable|provided|recorded|specified)'
    || '|missing|pending|undefined|unspecified|redacted|\[(redacted|deleted)\]|deleted user'
    || '|(no[-_.]?reply|do[-_.]?not[-_.]?reply|mailer-daemon|none|unknown|noemail)@.*');

-- What a hospital calls someone whose name it doesn't know, or who has none yet. It lasts for one thread.
CREATE OR REPLACE TEMP MACRO is_stand_in(form) AS regexp_full_match(form,
    '(j|john|jane|johnny|janie|baby|male|female) doe( .*)?|(richard|jane) roe|fnu lnu|test (patient|user)'
    || '|(unknown|unnamed|unidentified|anonymous|trauma|baby|babygirl|babyboy|infant|newborn|neonate|twin) .+'
    || '|(bg|bb|boy|girl|male|female) [a-z]+( [a-z])?|(patient|pt) [a-z]'
    || '|.+ (unknown|baby|infant|newborn|(baby|infant) ?(boy|girl|male|female))');

CREATE OR REPLACE TEMP MACRO may_be_her_husbands(title, form) AS title = 'mrs' AND contains(form, ' ')
    AND (form[2] = ' ' OR contains(getvariable('mens_names'), ' ' || string_split(form, ' ')[1] || ' '));

-- Each word of the short name is a word of the long one, or its initial, in order. A numeral has no initial, and a
-- part of "Baby of Ida Roy" or "Ida Roy's mother" names someone else.
CREATE OR REPLACE TEMP MACRO with_numerals_marked(form) AS
    regexp_replace(form, ' (i{2,3}|i[vx]|vi{1,3}|x[xvi]+|jr|sr)\b', ' #\1', 'g');
CREATE OR REPLACE TEMP MACRO word_patterns(form) AS
    [regexp_escape(word) || if(length(word) = 1, '\S*', '') FOR word IN string_split(with_numerals_marked(form), ' ')];
-- Several words must run on in the long name, or be its first and last. They keep a generation, and start where it
-- does if they start with an initial. So "Evan W. Roy" and "W. Roy" are not "Evan H. W. Roy", nor "Ned Roy" his son.
CREATE OR REPLACE TEMP MACRO abbreviates(short, long) AS
length(short) > 1 AND NOT regexp_matches(long, getvariable('description'))
AND (NOT contains(short, ' ') OR contains(with_numerals_marked(short), '#') = contains(with_numerals_marked(long), '#'))
AND regexp_matches(
    with_numerals_marked(long),
    if(short[2] = ' ', '^', '(^| )') || [
        words[1] || if(len(words) = 2 OR contains(words[3], '#'), '( .*)?', '')
            || if(len(words) > 1, ' ' || array_to_string(words[2:], ' '), '')
        FOR words IN [word_patterns(short)]
    ][1] || '( |$)'
);

CREATE OR REPLACE TEMP VIEW type_families AS
SELECT lower(type) AS lower_type, min(lower(family)) AS family FROM entity_types GROUP BY ALL;

-- What a decision knows a mention by. It outlasts a revision of the record, and gives nothing away.
-- Keys are stored, so this fold is part of the store's format, and so is what `normal_form` makes of it.
CREATE OR REPLACE TEMP MACRO fold_of_stored_keys(name) AS lower(CASE
    WHEN regexp_matches(name, '[\x{370}-\x{1dff}\x{2c00}-\x{1efff}]') THEN nfc_normalize(name)
    ELSE translate(strip_accents(name), 'øØłŁđĐı’‘“”–‑' || chr(160), 'oOlLdDi''''""-- ')
END);
CREATE OR REPLACE TEMP MACRO mention_key(record_id, family, name) AS opaque_id(concat_ws(
    chr(31), 'mention', record_id, family,
    [normal_form(family, name, folded) FOR folded IN [fold_of_stored_keys(name)]][1]
));

-- The later of two decisions wins, so no two share a time, even if the clock is set back.
CREATE OR REPLACE TEMP MACRO decision_time() AS
    greatest(session_time(), (SELECT max(decided_at) + INTERVAL 1 MICROSECOND FROM decided_mentions));
