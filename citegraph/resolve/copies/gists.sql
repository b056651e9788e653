CREATE OR REPLACE TEMP MACRO forward_line() AS
    '[ >\t-]*(?:(?:begin )?forwarded message|original message|forwarded by |on [^\n]+ wrote:)[^\n]*';

-- A pattern that starts with one fixed character is searched for far more quickly.
CREATE OR REPLACE TEMP MACRO passes_on(content) AS
    regexp_matches(chr(10) || content, '\n(?i:' || forward_line() || '|>|(?:subject: *)?(?:fwd?|forwarded)\b)');

-- A text's words, without mail headers.
CREATE OR REPLACE TEMP MACRO bare_words(content) AS trim(regexp_replace(
    regexp_replace(lower(content), '(?m)^[ >\t]*(?:from|to|cc|date|sent|subject):[^\n]*', '', 'g'),
    '[[:punct:][:space:]\x{a0}-\x{bf}\x{2000}-\x{206f}\x{3000}-\x{303f}]+', ' ', 'g'
));

-- Its gist is the words of the innermost message that it passes on, or else all of them.
CREATE OR REPLACE TEMP MACRO gist(content) AS
    bare_words(regexp_replace(content, '(?is)^.*(?:^|\n)' || forward_line(), ''));

CREATE OR REPLACE TEMP VIEW unfingerprinted AS
SELECT episode_id, gist(content) AS gist
FROM (FROM episodes ANTI JOIN fingerprints USING (episode_id))
WHERE strlen(content) >= getvariable('least_for_simhash');
