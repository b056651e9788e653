CREATE MACRO statuses_at(moment) AS TABLE
SELECT * REPLACE (
    CASE
        WHEN held_until <= greatest(moment::TIMESTAMPTZ, held_from) THEN 'ended'
        WHEN held_from > moment::TIMESTAMPTZ THEN 'upcoming'
        WHEN fact_id IN (
            SELECT fact_id FROM disputes
            WHERE coalesce(disputed_from <= moment::TIMESTAMPTZ, true)
                AND coalesce(moment::TIMESTAMPTZ < disputed_until, true)
        ) THEN 'disputed'
        ELSE 'current'
    END AS status
)
FROM facts;
COMMENT ON MACRO TABLE statuses_at IS 'All facts, each with its status at a time.';

CREATE MACRO facts_at(moment) AS TABLE
FROM statuses_at(moment) WHERE status IN ('current', 'disputed') AND NOT negated;
COMMENT ON MACRO TABLE facts_at IS 'The facts that held at a time. Disputed ones are kept, negated ones left out.';

CREATE VIEW current_facts AS FROM facts_at(now());
COMMENT ON VIEW current_facts IS 'The facts that hold now, by the clock. Disputed ones are kept, negated ones left out.';
