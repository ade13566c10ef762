# A synthetic job: makespan batch run nightly --config examples/batch/makespan.yaml
jobs:
  nightly:
    cron: "0 2 * * *"
    tasks:
      extract:
        run: echo "extracting $MAKESPAN_ITEM"; sleep 0.3
        for_each: [north, south, west]
        concurrent: true
      rates:
        run: test "$MAKESPAN_ATTEMPT" -gt 1 || { echo "the rates are not ready" >&2; exit 1; }
        retries: 2
        backoff: 200ms
      customers: {flow: ../flow/customers.yaml, after: [extract, rates]}
      tidy: {run: echo done, after: {customers: ended}}
