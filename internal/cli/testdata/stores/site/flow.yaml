name: synthetic flow
database: sqlite:examples/flow/shop.db
source: {query: SELECT id FROM customer WHERE id < 4}
steps:
  - filter: id > 1
destination: {file: customers.csv}
