-- Where the time went, over all ranks: the figures of `nvtx report`.
SELECT
    domain,
    name,
    kind,
    count(duration_ns) AS count,
    sum(inclusive_ns) AS inclusive_ns,
    sum(exclusive_ns) AS exclusive_ns,
    CAST(floor(sum(duration_ns) / count(duration_ns)) AS BIGINT) AS mean_ns,
    CAST(floor(median(duration_ns)) AS BIGINT) AS median_ns,
    CAST(percentile_disc(0.99) WITHIN GROUP (ORDER BY duration_ns) AS BIGINT) AS p99_ns,
    min(duration_ns) AS min_ns,
    max(duration_ns) AS max_ns,
    count(*) - count(duration_ns) AS unclosed
FROM ranges
GROUP BY domain, name, kind
HAVING count(duration_ns) > 0
ORDER BY inclusive_ns DESC, domain, name, kind
