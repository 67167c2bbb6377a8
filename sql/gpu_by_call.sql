-- The kernels that each kind of call launched, from any of its tasks: as in `nvtx report --kind calls`.
SELECT
    domain,
    name,
    count(*) AS count,
    sum(duration_ns) AS total_ns,
    sum(gpu_ns) AS gpu_ns,
    sum(kernels) AS kernels
FROM calls
WHERE duration_ns IS NOT NULL
GROUP BY domain, name
ORDER BY gpu_ns DESC NULLS LAST, domain, name
