-- The ten longest nodes of the dbt run in the folder $TARGET, and the edges that its manifest lists between nodes that ran.
CREATE TEMP TABLE results AS
SELECT unnest(results, max_depth := 2)
FROM read_json(getenv('TARGET') || '/run_results.json', maximum_object_size = 200000000,
               columns = {results: 'STRUCT(unique_id VARCHAR, execution_time DOUBLE)[]'});

SELECT unique_id, execution_time FROM results ORDER BY execution_time DESC LIMIT 10;

WITH nodes AS (
    SELECT unnest(map_entries(parent_map), max_depth := 2)
    FROM read_json(getenv('TARGET') || '/manifest.json', maximum_object_size = 200000000,
                   columns = {parent_map: 'MAP(VARCHAR, VARCHAR[])'})
), edges AS (
    SELECT key AS node, unnest(value) AS parent FROM nodes
)
SELECT node, parent FROM edges
WHERE node IN (SELECT unique_id FROM results) AND parent IN (SELECT unique_id FROM results);
