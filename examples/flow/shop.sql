-- Makes the synthetic shop.db: sqlite3 shop.db < shop.sql
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, region TEXT);
CREATE TABLE account (id INTEGER PRIMARY KEY, customer_id INTEGER, kind TEXT);
CREATE TABLE purchase (id INTEGER PRIMARY KEY, customer_id INTEGER, placed TEXT, pence INTEGER);
CREATE TEMP VIEW numbers AS WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 3000) SELECT n FROM s;
INSERT INTO customer SELECT n, 'customer ' || n, char(65 + n % 8) FROM numbers WHERE n <= 1200;
INSERT INTO account SELECT n, n * n % 1201, iif(n % 3, 'current', 'savings') FROM numbers WHERE n <= 1500;
INSERT INTO purchase SELECT n, n * 7 % 1200 + 1, date('2025-01-01', (n % 90) || ' days'), n * 37 % 9000 + 99 FROM numbers;
CREATE INDEX account_by_customer ON account (customer_id);
CREATE INDEX purchase_by_customer ON purchase (customer_id);
ANALYZE;
