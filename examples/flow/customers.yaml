# Nests each customer's accounts and purchases. The data in shop.db is synthetic.
database: sqlite:shop.db
source: {table: customer}
steps:
  - compose: {table: account, match: {customer_id: id}, as: accounts}
  - filter: len(accounts) > 0
  - compose: {table: purchase, match: {customer_id: id}, as: purchases, columns: [placed, pence]}
  - convert:
      set:
        spent_pence: sum(purchases, .pence) ?? 0
destination: {file: customers.jsonl}
