# A synthetic site. The stores hold digests of these jobs, so add new ones and leave these as they are.
channels:
  team: {type: webhook, url: "${RECEIVER}/team"}
  oncall: {type: webhook, url: "${RECEIVER}/oncall"}
jobs:
  nightly:
    tasks:
      extract: {run: 'echo "synthetic rows of $MAKESPAN_ITEM"', for_each: [north, süd]}
      rates: {run: 'test "$MAKESPAN_ATTEMPT" -gt 1 || { echo "synthetic: not ready" >&2; exit 1; }', retries: 1, backoff: 10ms}
      load: {run: 'test -e mended || { echo "synthetic: disk full"; exit 3; }', after: [extract, rates]}
      tidy: {run: echo synthetic tidying, after: {load: ended}}
  weekly:
    cron: "0 0 29 2 *"
    tasks:
      first: {run: echo synthetic first}
      second: {run: echo synthetic second, after: [first]}
