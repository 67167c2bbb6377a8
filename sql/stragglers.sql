-- For each range, the time that a rank was in it, across ranks: as in `nvtx report --kind ranks`.
-- Time in which several threads of a rank were in it counts once.
WITH in_order AS (
    SELECT
        domain,
        name,
        kind,
        rank,
        start_ns,
        end_ns,
        max(end_ns) OVER (
            PARTITION BY domain, name, kind, rank, source
            ORDER BY start_ns, range_id
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS reached_ns
    FROM ranges
    WHERE rank IS NOT NULL AND end_ns IS NOT NULL
),
of_rank AS (
    SELECT domain, name, kind, rank, sum(greatest(end_ns - greatest(start_ns, reached_ns), 0)) AS time_ns
    FROM in_order
    GROUP BY domain, name, kind, rank
),
of_range AS (
    SELECT
        domain,
        name,
        kind,
        count(*) AS ranks,
        min(time_ns) AS min_ns,
        CAST(floor(median(time_ns)) AS BIGINT) AS median_ns,
        max(time_ns) AS max_ns,
        max_by(rank, time_ns) AS slowest_rank
    FROM of_rank
    GROUP BY domain, name, kind
)
SELECT * FROM of_range
ORDER BY max_ns - median_ns DESC, domain, name, kind
