-- How long the tasks of each kind of call were kept from running: as in `nvtx report --kind calls`.
WITH waits AS (
    SELECT calls.domain, calls.name, coalesce(tasks.queue_wait_ns, 0) + tasks.stolen_ns AS wait_ns
    FROM tasks
    JOIN calls ON calls.source = tasks.source AND calls.call_id = tasks.call_id
    WHERE calls.duration_ns IS NOT NULL
)
SELECT
    domain,
    name,
    count(*) AS tasks,
    CAST(floor(sum(wait_ns) / count(*)) AS BIGINT) AS mean_wait_ns,
    max(wait_ns) AS max_wait_ns
FROM waits
GROUP BY domain, name
ORDER BY mean_wait_ns DESC, domain, name
