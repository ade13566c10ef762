-- A synthetic store, made by TestMakeStores. Never edit it.
PRAGMA journal_mode = wal;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE makespan_store (
  version    INTEGER NOT NULL,
  id         TEXT NOT NULL,
  change     BIGINT NOT NULL, -- the last change number given out
  longest_ms BIGINT NOT NULL  -- the longest run ever stored, which bounds searches by time
, judged BIGINT NOT NULL DEFAULT 0);
INSERT INTO makespan_store VALUES(3,'5WSLUVBTM7ZMLJ7UYD5GJGKE2M',8,1802000,8);
CREATE TABLE makespan_source (
  name     TEXT PRIMARY KEY,
  settings TEXT NOT NULL, -- a digest of the settings that the cursor is good for
  position TEXT NOT NULL
);
INSERT INTO makespan_source VALUES('prod','5cdd66b2e30f72f79ac66f67fc2dcc7b9ee4d9670105a48594addd9a2def2379','{"offset_ms":0,"probed":1799063744000,"projects":{"/group/name/Data/project/name/DWH":{"read":1799063744000,"swept":1799063744000}}}');
CREATE TABLE makespan_job (
  id          INTEGER PRIMARY KEY,
  source      TEXT NOT NULL,
  namespace   TEXT NOT NULL,
  project     TEXT NOT NULL,
  environment TEXT NOT NULL,
  name        TEXT NOT NULL,
  native_id   TEXT NOT NULL
);
INSERT INTO makespan_job VALUES(-8659004996056035364,'dbt','','shop','prod','build','');
INSERT INTO makespan_job VALUES(-8552563524934457941,'prod','Data','DWH','Live','synthetic running','');
INSERT INTO makespan_job VALUES(-7348637270646438801,'flow','','','','synthetic flow','');
INSERT INTO makespan_job VALUES(-7136704160630329714,'batch','','','','nightly','');
INSERT INTO makespan_job VALUES(-7049193348195850775,'airflow','','','','retail_nightly','');
INSERT INTO makespan_job VALUES(361237189288908560,'table','','','','synthetic ledger','');
INSERT INTO makespan_job VALUES(3358339150590098538,'prod','Data','DWH','Live','synthetic sales','');
INSERT INTO makespan_job VALUES(7331454224992478825,'prod','Data','DWH','Live','synthetic muted','');
CREATE TABLE makespan_run (
  id               INTEGER PRIMARY KEY, -- the change number that first stored it, so never used again
  change           BIGINT NOT NULL,
  digest           BIGINT NOT NULL,
  earlier_digests  TEXT NOT NULL,
  job              BIGINT NOT NULL,
  native_id        TEXT NOT NULL,
  scheduler        TEXT NOT NULL,
  started_by       TEXT NOT NULL,
  version          TEXT NOT NULL,
  state            TEXT NOT NULL,
  message          TEXT NOT NULL,
  link             TEXT NOT NULL,
  caveat           TEXT NOT NULL,
  origin           TEXT NOT NULL,
  warnings         TEXT NOT NULL, -- a JSON array, or empty
  began_ms         BIGINT NOT NULL, -- started, or else queued or due; its tasks' times count from here
  due_ms           BIGINT,
  queued_ms        BIGINT,
  start_ms         BIGINT,
  end_ms           BIGINT,
  seen_ms          BIGINT,
  threads          INTEGER NOT NULL,
  threads_inferred BOOLEAN NOT NULL,
  resolution_ms    BIGINT NOT NULL,
  has_dependencies BOOLEAN NOT NULL,
  tasks            INTEGER NOT NULL,
  leaves           INTEGER NOT NULL,
  work_ms          BIGINT NOT NULL,
  row_count        BIGINT
);
INSERT INTO makespan_run VALUES(1,1,-6048400951238546378,'',361237189288908560,'41','table','unknown','','failed','','','','tasks.csv','',1740794400000,NULL,1740794398000,1740794400000,1740796202000,NULL,0,0,0,1,4,3,1789000,0);
INSERT INTO makespan_run VALUES(2,2,-6566827185446896293,'',-8659004996056035364,'3f6b1c9e-52d4-4a07-9c1e-8b2a7d40e6f5','dbt','unknown','','succeeded','','','','examples/dbt-synthetic/run_results.json','',1740794400000,NULL,NULL,1740794400000,1740794914560,NULL,4,1,0,1,22,22,664400,8333109);
INSERT INTO makespan_run VALUES(3,3,1305314241573076031,'',-7049193348195850775,'scheduled__2025-03-01T02:00:00+00:00','airflow','scheduled','','succeeded','','','','examples/airflow-synthetic/taskInstances.json','',1740794401200,1740794400000,1740794400600,1740794401200,1740795875338,NULL,3,1,0,1,16,16,3455869,NULL);
INSERT INTO makespan_run VALUES(4,4,-8624356329232189833,'',-7348637270646438801,'20270104-115544-huzn','flow','api','','succeeded','','','A partition''s steps take turns, a batch at a time; each is shown as one task of its total time.','','',1799063744373,NULL,NULL,1799063744373,1799063744395,NULL,0,0,0,0,8,7,22,9);
INSERT INTO makespan_run VALUES(5,5,-3958350663133438915,'',-8552563524934457941,'3','matillion','scheduled','default','running','','','','http://127.0.0.1:35413/rest/v1/group/name/Data/project/name/DWH/task/running','',1799060144494,NULL,1799060144494,1799060144494,NULL,1799063744000,0,0,0,0,2,2,3599506,20);
INSERT INTO makespan_run VALUES(6,6,-8667061272042596157,'',7331454224992478825,'2','matillion','scheduled','default','failed','synthetic: locked','','','http://127.0.0.1:35413/rest/v1/group/name/Data/project/name/DWH/task/filter/by/end/range/date/2027-01-03/time/23:00/to/date/2027-01-04/time/11:01','',1799060144494,NULL,1799060144494,1799060144494,1799060204494,NULL,0,0,0,0,1,1,60000,10);
INSERT INTO makespan_run VALUES(7,7,4584558418152664649,'',3358339150590098538,'1','matillion','scheduled','default','failed','synthetic: disk full','','','http://127.0.0.1:35413/rest/v1/group/name/Data/project/name/DWH/task/filter/by/end/range/date/2027-01-03/time/23:00/to/date/2027-01-04/time/11:01','',1799060144494,NULL,1799060144494,1799060144494,1799060204494,NULL,0,0,0,0,2,2,60000,20);
INSERT INTO makespan_run VALUES(8,8,-7066826229631168268,'',-7136704160630329714,'1','batch','api','e201c9be32a1','failed','load failed','','','makespan batch','',1799063744976,NULL,1799063744937,1799063744976,1799063745086,NULL,4,0,0,1,7,6,183,NULL);
CREATE TABLE makespan_step (
  id          INTEGER PRIMARY KEY,
  job         TEXT,
  name        TEXT,
  native_type TEXT,
  revision    TEXT,
  server      TEXT,
  task_group  TEXT,
  lock_name   TEXT,
  kind        TEXT NOT NULL,
  state       TEXT NOT NULL,
  attempt     INTEGER NOT NULL,
  slots       INTEGER NOT NULL,
  priority    INTEGER NOT NULL,
  needs_any   BOOLEAN NOT NULL,
  is_leaf     BOOLEAN NOT NULL
);
INSERT INTO makespan_step VALUES(-8431576047825208007,NULL,'unique_stg_web_events_id','test',NULL,NULL,NULL,NULL,'validation','succeeded',0,0,12,0,1);
INSERT INTO makespan_step VALUES(-8085382662707782786,NULL,'country_codes','seed',NULL,NULL,NULL,NULL,'work','succeeded',0,0,17,0,1);
INSERT INTO makespan_step VALUES(-7372350988923746032,'synthetic running','Step 1','EXECUTE_ORCHESTRATION','1',NULL,NULL,NULL,'work','succeeded',0,0,0,0,1);
INSERT INTO makespan_step VALUES(-6817259906797206840,NULL,'extract_products','PythonOperator',NULL,'worker-1','warehouse',NULL,'work','succeeded',1,1,6,0,1);
INSERT INTO makespan_step VALUES(-6627907628924052733,NULL,'orders.refunds_reduce_the_total','unit_test',NULL,NULL,NULL,NULL,'validation','succeeded',0,0,10,0,1);
INSERT INTO makespan_step VALUES(-6449168178341704158,NULL,'relationships_orders_customer_id','test',NULL,NULL,NULL,NULL,'validation','succeeded',0,0,4,0,1);
INSERT INTO makespan_step VALUES(-6038061550298862481,NULL,'dim_customer','SQLExecuteQueryOperator',NULL,'worker-1','warehouse',NULL,'work','succeeded',1,1,5,0,1);
INSERT INTO makespan_step VALUES(-5813095819466731641,NULL,'partition 1',NULL,NULL,NULL,NULL,NULL,'call','succeeded',0,0,0,0,0);
INSERT INTO makespan_step VALUES(-5362002049690816445,NULL,'extract[süd]',NULL,NULL,'etl1','default',NULL,'work','succeeded',1,0,3000,0,1);
INSERT INTO makespan_step VALUES(-5036352302816344684,NULL,'dim_product','SQLExecuteQueryOperator',NULL,'worker-1','warehouse',NULL,'work','succeeded',1,1,5,0,1);
INSERT INTO makespan_step VALUES(-4631381288053546284,NULL,'plan',NULL,NULL,NULL,NULL,NULL,'work','succeeded',0,0,0,0,1);
INSERT INTO makespan_step VALUES(-4534437999950430265,NULL,'daily_revenue','model',NULL,NULL,NULL,NULL,'work','succeeded',0,0,5,0,1);
INSERT INTO makespan_step VALUES(-4510122556805421309,NULL,'export_finance','PythonOperator',NULL,'worker-1','warehouse',NULL,'work','succeeded',1,1,2,0,1);
INSERT INTO makespan_step VALUES(-3952440884576687814,NULL,'unique_sessions_id','test',NULL,NULL,NULL,NULL,'validation','succeeded',0,0,8,0,1);
INSERT INTO makespan_step VALUES(-3216311411878443342,NULL,'fact_sales','SQLExecuteQueryOperator',NULL,'worker-1','warehouse',NULL,'work','succeeded',1,1,4,0,1);
INSERT INTO makespan_step VALUES(-2761615508415249019,NULL,'attribution','model',NULL,NULL,NULL,NULL,'work','succeeded',0,0,2,0,1);
INSERT INTO makespan_step VALUES(-2309513808837580767,NULL,'extract_customers','PythonOperator',NULL,'worker-1','warehouse',NULL,'work','failed',1,1,6,0,1);
INSERT INTO makespan_step VALUES(-2239105223039658210,NULL,'extract_orders','PythonOperator',NULL,'worker-1','warehouse',NULL,'work','succeeded',1,1,5,0,1);
INSERT INTO makespan_step VALUES(-1934063985671740648,NULL,'extract_customers','PythonOperator',NULL,'worker-1','warehouse',NULL,'work','succeeded',2,1,6,0,1);
INSERT INTO makespan_step VALUES(-1755624381995742166,NULL,'write',NULL,NULL,NULL,NULL,NULL,'work','succeeded',0,0,0,0,1);
INSERT INTO makespan_step VALUES(-1697847046932606163,NULL,'not_null_stg_payments_order_id','test',NULL,NULL,NULL,NULL,'validation','succeeded',0,0,16,0,1);
INSERT INTO makespan_step VALUES(-1369227405649421630,NULL,'stg_web_events','model',NULL,NULL,NULL,NULL,'work','succeeded',0,0,18,0,1);
INSERT INTO makespan_step VALUES(-384916706381962039,NULL,'publish',NULL,NULL,NULL,NULL,NULL,'work','succeeded',0,0,0,0,1);
INSERT INTO makespan_step VALUES(-155361281422972756,NULL,'tidy',NULL,NULL,'etl2',NULL,NULL,'work','succeeded',1,0,0,0,1);
INSERT INTO makespan_step VALUES(-102149009142578980,NULL,'unique_orders_id','test',NULL,NULL,NULL,NULL,'validation','succeeded',0,0,7,0,1);
INSERT INTO makespan_step VALUES(586663315514498941,NULL,'stg_payments','model',NULL,NULL,NULL,NULL,'work','succeeded',0,0,19,0,1);
INSERT INTO makespan_step VALUES(719663030868164910,NULL,'customers','model',NULL,NULL,NULL,NULL,'work','succeeded',0,0,6,0,1);
INSERT INTO makespan_step VALUES(1014877219059440096,NULL,'not_null_stg_web_events_id','test',NULL,NULL,NULL,NULL,'validation','succeeded',0,0,15,0,1);
INSERT INTO makespan_step VALUES(1072115122443843169,NULL,'page_on_call','PythonOperator',NULL,NULL,'warehouse',NULL,'work','skipped',0,1,1,1,1);
INSERT INTO makespan_step VALUES(1523562443289499232,'synthetic sales','Step 1','EXECUTE_ORCHESTRATION','1',NULL,NULL,NULL,'work','succeeded',0,0,0,0,1);
INSERT INTO makespan_step VALUES(1636729029091420479,NULL,'stg_orders','model',NULL,NULL,NULL,NULL,'work','succeeded',0,0,20,0,1);
INSERT INTO makespan_step VALUES(1768274795786370158,NULL,'stg_customers','model',NULL,NULL,NULL,NULL,'work','succeeded',0,0,21,0,1);
INSERT INTO makespan_step VALUES(2042496711994103829,NULL,'Zürich 東京',NULL,NULL,'etl1',NULL,NULL,'work','succeeded',1,0,0,0,1);
INSERT INTO makespan_step VALUES(2050144705323601748,NULL,'sales_report','SQLExecuteQueryOperator',NULL,'worker-1','warehouse',NULL,'work','succeeded',1,1,2,0,1);
INSERT INTO makespan_step VALUES(2144339814740140829,'synthetic running','Step 2','EXECUTE_ORCHESTRATION','1',NULL,NULL,NULL,'work','running',0,0,0,0,1);
INSERT INTO makespan_step VALUES(2917884387870307566,NULL,'filter',NULL,NULL,NULL,NULL,NULL,'work','succeeded',0,0,0,0,1);
INSERT INTO makespan_step VALUES(3177924674304698833,NULL,'shop-on-run-start-0','operation',NULL,NULL,NULL,NULL,'work','succeeded',0,0,22,0,1);
INSERT INTO makespan_step VALUES(3233123810583667301,NULL,'sessions','model',NULL,NULL,NULL,NULL,'work','succeeded',0,0,11,0,1);
INSERT INTO makespan_step VALUES(3650580654121990895,NULL,'extract',NULL,NULL,NULL,'default',NULL,'iterator','succeeded',0,0,3000,0,0);
INSERT INTO makespan_step VALUES(3831188381664562062,NULL,'extract[north]',NULL,NULL,'etl1','default',NULL,'work','succeeded',1,0,3000,0,1);
INSERT INTO makespan_step VALUES(3874227959404417634,NULL,'check_sources','PythonOperator',NULL,'worker-1','warehouse',NULL,'work','succeeded',1,1,12,0,1);
INSERT INTO makespan_step VALUES(3979675711491144757,NULL,'rates',NULL,NULL,'etl1','default',NULL,'work','failed',1,0,3000,0,1);
INSERT INTO makespan_step VALUES(4132882989461040674,NULL,'unique_customers_id','test',NULL,NULL,NULL,NULL,'validation','succeeded',0,0,3,0,1);
INSERT INTO makespan_step VALUES(4885453742772714172,NULL,'load',NULL,NULL,'etl1','default',NULL,'work','failed',1,0,2000,0,1);
INSERT INTO makespan_step VALUES(5339307475405486016,'synthetic muted','Step 1','EXECUTE_ORCHESTRATION','1',NULL,NULL,NULL,'work','failed',0,0,0,0,1);
INSERT INTO makespan_step VALUES(6044971706904853022,NULL,'shop-on-run-end-0','operation',NULL,NULL,NULL,NULL,'work','succeeded',0,0,1,0,1);
INSERT INTO makespan_step VALUES(6447258911753806217,NULL,'archive_logs','BashOperator',NULL,'worker-1','warehouse',NULL,'work','succeeded',1,1,1,0,1);
INSERT INTO makespan_step VALUES(6642019560226367909,NULL,'extract',NULL,NULL,'etl1','heavy',NULL,'work','succeeded',1,0,0,0,0);
INSERT INTO makespan_step VALUES(6709332518296751597,'synthetic sales','Step 2','EXECUTE_ORCHESTRATION','1',NULL,NULL,NULL,'work','failed',0,0,0,0,1);
INSERT INTO makespan_step VALUES(6827855937755446818,NULL,'unique_stg_orders_id','test',NULL,NULL,NULL,NULL,'validation','succeeded',0,0,13,0,1);
INSERT INTO makespan_step VALUES(6994465292903178249,NULL,'tidy',NULL,NULL,'etl1','default',NULL,'work','succeeded',1,0,1000,0,1);
INSERT INTO makespan_step VALUES(7560590952276275120,NULL,'unique_stg_customers_id','test',NULL,NULL,NULL,NULL,'validation','succeeded',0,0,14,0,1);
INSERT INTO makespan_step VALUES(8055559360191218139,NULL,'orders','model',NULL,NULL,NULL,NULL,'work','succeeded',0,0,9,0,1);
INSERT INTO makespan_step VALUES(8075143940545036626,NULL,'read',NULL,NULL,NULL,NULL,NULL,'work','succeeded',0,0,0,0,1);
INSERT INTO makespan_step VALUES(8531095087032088666,NULL,'extract_stores','PythonOperator',NULL,'worker-1','warehouse',NULL,'work','succeeded',1,1,5,0,1);
INSERT INTO makespan_step VALUES(8757737884911000507,NULL,'load',NULL,NULL,'etl2',NULL,NULL,'work','failed',2,0,0,0,1);
INSERT INTO makespan_step VALUES(9133669747730733452,NULL,'rates',NULL,NULL,'etl1','default',NULL,'work','succeeded',2,0,3000,0,1);
CREATE TABLE makespan_task (
  id        INTEGER PRIMARY KEY,
  step      BIGINT NOT NULL,
  number    BIGINT,
  parent    INTEGER, -- a position
  start_ms  BIGINT,
  end_ms    BIGINT,
  row_count BIGINT,
  ready_ms  BIGINT,
  text_id   TEXT,
  message   TEXT
);
INSERT INTO makespan_task VALUES(16777216,6642019560226367909,NULL,NULL,0,250250,5000000000,-2000,'a',NULL);
INSERT INTO makespan_task VALUES(16777217,2042496711994103829,NULL,0,1000,240000,0,NULL,'b',NULL);
INSERT INTO makespan_task VALUES(16777218,8757737884911000507,NULL,NULL,251000,1800000,NULL,NULL,'c',replace('synthetic: it''s "full"\nat C:\data','\n',char(10)));
INSERT INTO makespan_task VALUES(16777219,-155361281422972756,NULL,NULL,1801000,1802000,NULL,NULL,'d',NULL);
INSERT INTO makespan_task VALUES(33554432,3177924674304698833,NULL,NULL,60,1360,NULL,NULL,'operation.shop.shop-on-run-start-0',NULL);
INSERT INTO makespan_task VALUES(33554433,586663315514498941,NULL,NULL,1378,3278,NULL,NULL,'model.shop.stg_payments',NULL);
INSERT INTO makespan_task VALUES(33554434,1768274795786370158,NULL,NULL,1378,3478,NULL,NULL,'model.shop.stg_customers',NULL);
INSERT INTO makespan_task VALUES(33554435,1636729029091420479,NULL,NULL,1378,3978,NULL,NULL,'model.shop.stg_orders',NULL);
INSERT INTO makespan_task VALUES(33554436,-1697847046932606163,NULL,NULL,3486,6286,NULL,NULL,'test.shop.not_null_stg_payments_order_id.4d4239b2b9',NULL);
INSERT INTO makespan_task VALUES(33554437,-8085382662707782786,NULL,NULL,3286,6486,249,NULL,'seed.shop.country_codes',NULL);
INSERT INTO makespan_task VALUES(33554438,7560590952276275120,NULL,NULL,3986,7386,NULL,NULL,'test.shop.unique_stg_customers_id.515ad933c2',NULL);
INSERT INTO makespan_task VALUES(33554439,6827855937755446818,NULL,NULL,6294,12494,NULL,NULL,'test.shop.unique_stg_orders_id.7c2bc1ad93',NULL);
INSERT INTO makespan_task VALUES(33554440,-6627907628924052733,NULL,NULL,12502,14102,NULL,NULL,'unit_test.shop.orders.refunds_reduce_the_total',NULL);
INSERT INTO makespan_task VALUES(33554441,8055559360191218139,NULL,NULL,14106,72406,1264000,NULL,'model.shop.orders',NULL);
INSERT INTO makespan_task VALUES(33554442,-102149009142578980,NULL,NULL,72414,77514,NULL,NULL,'test.shop.unique_orders_id.7c0a2108d0',NULL);
INSERT INTO makespan_task VALUES(33554443,-4534437999950430265,NULL,NULL,77522,90022,1460,NULL,'model.shop.daily_revenue',NULL);
INSERT INTO makespan_task VALUES(33554444,-1369227405649421630,NULL,NULL,1378,97778,4812000,NULL,'model.shop.stg_web_events',NULL);
INSERT INTO makespan_task VALUES(33554445,719663030868164910,NULL,NULL,77522,102322,88400,NULL,'model.shop.customers',NULL);
INSERT INTO makespan_task VALUES(33554446,4132882989461040674,NULL,NULL,102330,104530,NULL,NULL,'test.shop.unique_customers_id.44ee17994a',NULL);
INSERT INTO makespan_task VALUES(33554447,-6449168178341704158,NULL,NULL,102330,111030,NULL,NULL,'test.shop.relationships_orders_customer_id.f2f9a1a44d',NULL);
INSERT INTO makespan_task VALUES(33554448,1014877219059440096,NULL,NULL,97786,112386,NULL,NULL,'test.shop.not_null_stg_web_events_id.ee2004160c',NULL);
INSERT INTO makespan_task VALUES(33554449,-8431576047825208007,NULL,NULL,97786,285086,NULL,NULL,'test.shop.unique_stg_web_events_id.e1d28bf230',NULL);
INSERT INTO makespan_task VALUES(33554450,3233123810583667301,NULL,NULL,285094,426794,903000,NULL,'model.shop.sessions',NULL);
INSERT INTO makespan_task VALUES(33554451,-3952440884576687814,NULL,NULL,426802,436202,NULL,NULL,'test.shop.unique_sessions_id.926a1e4d5b',NULL);
INSERT INTO makespan_task VALUES(33554452,-2761615508415249019,NULL,NULL,436210,510110,1264000,NULL,'model.shop.attribution',NULL);
INSERT INTO makespan_task VALUES(33554453,6044971706904853022,NULL,NULL,510120,514520,NULL,NULL,'operation.shop.shop-on-run-end-0',NULL);
INSERT INTO makespan_task VALUES(50331648,6447258911753806217,NULL,NULL,572948,1473238,NULL,25350,'archive_logs',NULL);
INSERT INTO makespan_task VALUES(50331649,3874227959404417634,NULL,NULL,198,25349,NULL,100,'check_sources',NULL);
INSERT INTO makespan_task VALUES(50331650,-6038061550298862481,NULL,NULL,436556,646953,NULL,338450,'dim_customer',NULL);
INSERT INTO makespan_task VALUES(50331651,-5036352302816344684,NULL,NULL,442676,572723,NULL,121300,'dim_product',NULL);
INSERT INTO makespan_task VALUES(50331652,-4510122556805421309,NULL,NULL,1168747,1279328,NULL,1168670,'export_finance',NULL);
INSERT INTO makespan_task VALUES(50331653,-2309513808837580767,NULL,NULL,25497,65570,NULL,25350,'extract_customers#1','attempt 1, after which it was tried again');
INSERT INTO makespan_task VALUES(50331654,-1934063985671740648,NULL,NULL,187063,337890,NULL,126350,'extract_customers',NULL);
INSERT INTO makespan_task VALUES(50331655,-2239105223039658210,NULL,NULL,25408,435916,NULL,25350,'extract_orders',NULL);
INSERT INTO makespan_task VALUES(50331656,-6817259906797206840,NULL,NULL,25480,120846,NULL,25350,'extract_products',NULL);
INSERT INTO makespan_task VALUES(50331657,8531095087032088666,NULL,NULL,65805,186239,NULL,25350,'extract_stores[0]',NULL);
INSERT INTO makespan_task VALUES(50331658,8531095087032088666,NULL,NULL,121360,301451,NULL,25350,'extract_stores[1]',NULL);
INSERT INTO makespan_task VALUES(50331659,8531095087032088666,NULL,NULL,302158,442381,NULL,25350,'extract_stores[2]',NULL);
INSERT INTO makespan_task VALUES(50331660,8531095087032088666,NULL,NULL,338594,599541,NULL,25350,'extract_stores[3]',NULL);
INSERT INTO makespan_task VALUES(50331661,-3216311411878443342,NULL,NULL,647581,1167699,NULL,647510,'fact_sales',NULL);
INSERT INTO makespan_task VALUES(50331662,1072115122443843169,NULL,NULL,1473638,1473638,NULL,NULL,'page_on_call',NULL);
INSERT INTO makespan_task VALUES(50331663,2050144705323601748,NULL,NULL,1168766,1329582,NULL,1168670,'sales_report',NULL);
INSERT INTO makespan_task VALUES(67108864,-4631381288053546284,1,NULL,0,9,NULL,NULL,NULL,NULL);
INSERT INTO makespan_task VALUES(67108865,-5813095819466731641,2,NULL,9,13,NULL,NULL,NULL,NULL);
INSERT INTO makespan_task VALUES(67108866,8075143940545036626,3,1,9,10,3,NULL,NULL,NULL);
INSERT INTO makespan_task VALUES(67108867,2917884387870307566,4,1,9,9,2,NULL,NULL,NULL);
INSERT INTO makespan_task VALUES(67108868,-1755624381995742166,5,1,9,12,2,NULL,NULL,NULL);
INSERT INTO makespan_task VALUES(67108869,2917884387870307566,6,1,9,9,0,NULL,NULL,NULL);
INSERT INTO makespan_task VALUES(67108870,-1755624381995742166,7,1,9,9,0,NULL,NULL,NULL);
INSERT INTO makespan_task VALUES(67108871,-384916706381962039,8,NULL,13,22,2,NULL,NULL,NULL);
INSERT INTO makespan_task VALUES(83886080,-7372350988923746032,1,NULL,0,0,10,NULL,NULL,NULL);
INSERT INTO makespan_task VALUES(83886081,2144339814740140829,2,NULL,0,NULL,10,NULL,NULL,NULL);
INSERT INTO makespan_task VALUES(100663296,5339307475405486016,1,NULL,0,60000,10,NULL,NULL,'synthetic: locked');
INSERT INTO makespan_task VALUES(117440512,1523562443289499232,1,NULL,0,30000,10,NULL,NULL,NULL);
INSERT INTO makespan_task VALUES(117440513,6709332518296751597,2,NULL,30000,60000,10,NULL,NULL,'synthetic: disk full');
INSERT INTO makespan_task VALUES(134217728,3650580654121990895,1,NULL,0,101,NULL,NULL,NULL,NULL);
INSERT INTO makespan_task VALUES(134217729,4885453742772714172,2,NULL,101,107,NULL,101,NULL,'exit status 3: synthetic: disk full');
INSERT INTO makespan_task VALUES(134217730,3979675711491144757,3,NULL,0,75,NULL,-39,NULL,'exit status 1: synthetic: not ready');
INSERT INTO makespan_task VALUES(134217731,9133669747730733452,4,NULL,92,96,NULL,87,NULL,NULL);
INSERT INTO makespan_task VALUES(134217732,6994465292903178249,5,NULL,107,110,NULL,107,NULL,NULL);
INSERT INTO makespan_task VALUES(134217733,3831188381664562062,6,0,0,88,NULL,-39,NULL,NULL);
INSERT INTO makespan_task VALUES(134217734,-5362002049690816445,7,0,92,99,NULL,92,NULL,NULL);
CREATE TABLE makespan_dependency (
  task       BIGINT NOT NULL,
  depends_on INTEGER NOT NULL,
  outcome    TEXT NOT NULL,
  PRIMARY KEY (task, depends_on, outcome)
) WITHOUT ROWID;
INSERT INTO makespan_dependency VALUES(16777218,0,'succeeded');
INSERT INTO makespan_dependency VALUES(16777219,0,'ended');
INSERT INTO makespan_dependency VALUES(16777219,2,'failed');
INSERT INTO makespan_dependency VALUES(33554433,0,'ended');
INSERT INTO makespan_dependency VALUES(33554434,0,'ended');
INSERT INTO makespan_dependency VALUES(33554435,0,'ended');
INSERT INTO makespan_dependency VALUES(33554436,1,'succeeded');
INSERT INTO makespan_dependency VALUES(33554437,0,'ended');
INSERT INTO makespan_dependency VALUES(33554438,2,'succeeded');
INSERT INTO makespan_dependency VALUES(33554439,3,'succeeded');
INSERT INTO makespan_dependency VALUES(33554440,4,'succeeded');
INSERT INTO makespan_dependency VALUES(33554440,7,'succeeded');
INSERT INTO makespan_dependency VALUES(33554441,8,'succeeded');
INSERT INTO makespan_dependency VALUES(33554442,9,'succeeded');
INSERT INTO makespan_dependency VALUES(33554443,10,'succeeded');
INSERT INTO makespan_dependency VALUES(33554444,0,'ended');
INSERT INTO makespan_dependency VALUES(33554445,5,'succeeded');
INSERT INTO makespan_dependency VALUES(33554445,6,'succeeded');
INSERT INTO makespan_dependency VALUES(33554445,10,'succeeded');
INSERT INTO makespan_dependency VALUES(33554446,13,'succeeded');
INSERT INTO makespan_dependency VALUES(33554447,13,'succeeded');
INSERT INTO makespan_dependency VALUES(33554448,12,'succeeded');
INSERT INTO makespan_dependency VALUES(33554449,12,'succeeded');
INSERT INTO makespan_dependency VALUES(33554450,16,'succeeded');
INSERT INTO makespan_dependency VALUES(33554450,17,'succeeded');
INSERT INTO makespan_dependency VALUES(33554451,18,'succeeded');
INSERT INTO makespan_dependency VALUES(33554452,14,'succeeded');
INSERT INTO makespan_dependency VALUES(33554452,15,'succeeded');
INSERT INTO makespan_dependency VALUES(33554452,19,'succeeded');
INSERT INTO makespan_dependency VALUES(33554453,11,'ended');
INSERT INTO makespan_dependency VALUES(33554453,20,'ended');
INSERT INTO makespan_dependency VALUES(50331648,1,'succeeded');
INSERT INTO makespan_dependency VALUES(50331650,6,'succeeded');
INSERT INTO makespan_dependency VALUES(50331651,8,'succeeded');
INSERT INTO makespan_dependency VALUES(50331652,13,'succeeded');
INSERT INTO makespan_dependency VALUES(50331653,1,'succeeded');
INSERT INTO makespan_dependency VALUES(50331654,5,'failed');
INSERT INTO makespan_dependency VALUES(50331655,1,'succeeded');
INSERT INTO makespan_dependency VALUES(50331656,1,'succeeded');
INSERT INTO makespan_dependency VALUES(50331657,1,'succeeded');
INSERT INTO makespan_dependency VALUES(50331658,1,'succeeded');
INSERT INTO makespan_dependency VALUES(50331659,1,'succeeded');
INSERT INTO makespan_dependency VALUES(50331660,1,'succeeded');
INSERT INTO makespan_dependency VALUES(50331661,2,'succeeded');
INSERT INTO makespan_dependency VALUES(50331661,3,'succeeded');
INSERT INTO makespan_dependency VALUES(50331661,7,'succeeded');
INSERT INTO makespan_dependency VALUES(50331661,9,'succeeded');
INSERT INTO makespan_dependency VALUES(50331661,10,'succeeded');
INSERT INTO makespan_dependency VALUES(50331661,11,'succeeded');
INSERT INTO makespan_dependency VALUES(50331661,12,'succeeded');
INSERT INTO makespan_dependency VALUES(50331662,4,'failed');
INSERT INTO makespan_dependency VALUES(50331662,15,'failed');
INSERT INTO makespan_dependency VALUES(50331663,13,'succeeded');
INSERT INTO makespan_dependency VALUES(134217729,0,'succeeded');
INSERT INTO makespan_dependency VALUES(134217729,3,'succeeded');
INSERT INTO makespan_dependency VALUES(134217731,2,'failed');
INSERT INTO makespan_dependency VALUES(134217732,1,'ended');
INSERT INTO makespan_dependency VALUES(134217734,5,'ended');
CREATE TABLE makespan_failure (
  id        INTEGER PRIMARY KEY,
  run       BIGINT NOT NULL,
  at_ms     BIGINT NOT NULL,
  job       TEXT NOT NULL,
  component TEXT NOT NULL, -- empty for a run that failed outside any task
  task      TEXT NOT NULL,
  times     INTEGER NOT NULL,
  handled   BOOLEAN NOT NULL,
  message   TEXT NOT NULL
, retried BOOLEAN NOT NULL DEFAULT FALSE);
INSERT INTO makespan_failure VALUES(16777216,1,1740796200000,'synthetic ledger','load','c',1,0,replace('synthetic: it''s "full"\nat C:\data','\n',char(10)),0);
INSERT INTO makespan_failure VALUES(50331648,3,1740794466770,'retail_nightly','extract_customers','extract_customers#1',1,1,'attempt 1, after which it was tried again',1);
INSERT INTO makespan_failure VALUES(100663296,6,1799060204494,'synthetic muted','Step 1','1',1,0,'synthetic: locked',0);
INSERT INTO makespan_failure VALUES(117440512,7,1799060204494,'synthetic sales','Step 2','2',1,0,'synthetic: disk full',0);
INSERT INTO makespan_failure VALUES(134217728,8,1799063745083,'nightly','load','2',1,0,'exit status 3: synthetic: disk full',0);
INSERT INTO makespan_failure VALUES(134217729,8,1799063745051,'nightly','rates','3',1,1,'exit status 1: synthetic: not ready',1);
CREATE TABLE makespan_sight (
  source  TEXT PRIMARY KEY,
  seen_ms BIGINT, -- when the last sync that worked began
  down_ms BIGINT, -- when the first of the failures since then began
  error   TEXT NOT NULL
);
INSERT INTO makespan_sight VALUES('prod',1799063744720,NULL,'');
INSERT INTO makespan_sight VALUES('batch',1799063805118,NULL,'');
CREATE TABLE makespan_habit (
  job       INTEGER PRIMARY KEY,
  missed_ms BIGINT, -- when its next start counts as missed
  lag_ms    BIGINT NOT NULL, -- how long after starting a run has still been invisible
  runs      BLOB NOT NULL
);
INSERT INTO makespan_habit VALUES(-8659004996056035364,NULL,0,X'80b4f4f6a96580b41f0118');
INSERT INTO makespan_habit VALUES(-8552563524934457941,NULL,0,X'');
INSERT INTO makespan_habit VALUES(-7348637270646438801,NULL,0,X'eabdf188dc68160105');
INSERT INTO makespan_habit VALUES(-7136704160630329714,NULL,12,X'a0c7f188dc686e0200');
INSERT INTO makespan_habit VALUES(-7049193348195850775,NULL,0,X'e0c6f4f6a965dafc590100');
INSERT INTO makespan_habit VALUES(361237189288908560,NULL,0,X'80b4f4f6a96590fe6d0201');
INSERT INTO makespan_habit VALUES(3358339150590098538,NULL,0,X'dc85ba85dc68e0d4030206');
INSERT INTO makespan_habit VALUES(7331454224992478825,NULL,0,X'dc85ba85dc68e0d4030205');
CREATE TABLE makespan_alert (
  id          INTEGER PRIMARY KEY,
  event       TEXT NOT NULL,
  channel     TEXT NOT NULL,
  job         BIGINT NOT NULL,
  incident    TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  at_ms       BIGINT NOT NULL,
  recorded_ms BIGINT NOT NULL,
  is_open     BOOLEAN NOT NULL, -- the latest telling of a trouble that has not ended
  repeats     INTEGER NOT NULL, -- how often it has happened again without being told
  state       TEXT NOT NULL,
  reason      TEXT NOT NULL,
  attempts    INTEGER NOT NULL,
  sent_ms     BIGINT,
  sent_as     TEXT NOT NULL, -- the incident that the channel knows it by, until it is resolved there
  refused_by  INTEGER, -- a mark of the channel's settings, if they were at fault
  body        TEXT NOT NULL
);
INSERT INTO makespan_alert VALUES(1,'7c78b1fa35a2d5949e64122e','oncall',3358339150590098538,'makespan-failed-ff3c45bd50ecdd899c7b4f71','ac500b002fce032381ea9958',1799060204494,1799063744797,1,0,'pending','the server answered 502 Bad Gateway',7,NULL,'',NULL,'{"id":"7c78b1fa35a2d5949e64122e","rule":"failed","when":"failed","incident":"makespan-failed-ff3c45bd50ecdd899c7b4f71","resolved":false,"severity":"error","title":"synthetic sales (Live) failed: Step 2","at":"2027-01-04T10:56:44.494Z","source":"prod","project":"DWH","environment":"Live","job":"synthetic sales","run":"1","component":"Step 2","error":"synthetic: disk full","details":["It ran for 1m 00s."],"command":"makespan profile --source prod --environment Live --job ''synthetic sales'' --run 1","zone":"UTC"}');
INSERT INTO makespan_alert VALUES(2,'7c78b1fa35a2d5949e64122e','team',3358339150590098538,'makespan-failed-ff3c45bd50ecdd899c7b4f71','ac500b002fce032381ea9958',1799060204494,1799063744797,1,0,'sent','',1,1799063744825,'',NULL,'{"id":"7c78b1fa35a2d5949e64122e","rule":"failed","when":"failed","incident":"makespan-failed-ff3c45bd50ecdd899c7b4f71","resolved":false,"severity":"error","title":"synthetic sales (Live) failed: Step 2","at":"2027-01-04T10:56:44.494Z","source":"prod","project":"DWH","environment":"Live","job":"synthetic sales","run":"1","component":"Step 2","error":"synthetic: disk full","details":["It ran for 1m 00s."],"command":"makespan profile --source prod --environment Live --job ''synthetic sales'' --run 1","zone":"UTC"}');
INSERT INTO makespan_alert VALUES(3,'ab0b3eebba59446a95e65255','oncall',7331454224992478825,'makespan-failed-6cc3315079d6211c3a3e2f7a','b8526474379f01c06dda09d5',1799060204494,1799063744797,0,0,'suppressed','silenced until 2126-12-11 11:55:44 UTC (silence 1)',0,NULL,'',NULL,'{"id":"ab0b3eebba59446a95e65255","rule":"failed","when":"failed","incident":"makespan-failed-6cc3315079d6211c3a3e2f7a","resolved":false,"severity":"error","title":"synthetic muted (Live) failed: Step 1","at":"2027-01-04T10:56:44.494Z","source":"prod","project":"DWH","environment":"Live","job":"synthetic muted","run":"2","component":"Step 1","error":"synthetic: locked","details":["It ran for 1m 00s."],"command":"makespan profile --source prod --environment Live --job ''synthetic muted'' --run 2","zone":"UTC"}');
INSERT INTO makespan_alert VALUES(4,'ab0b3eebba59446a95e65255','team',7331454224992478825,'makespan-failed-6cc3315079d6211c3a3e2f7a','b8526474379f01c06dda09d5',1799060204494,1799063744797,0,0,'suppressed','silenced until 2126-12-11 11:55:44 UTC (silence 1)',0,NULL,'',NULL,'{"id":"ab0b3eebba59446a95e65255","rule":"failed","when":"failed","incident":"makespan-failed-6cc3315079d6211c3a3e2f7a","resolved":false,"severity":"error","title":"synthetic muted (Live) failed: Step 1","at":"2027-01-04T10:56:44.494Z","source":"prod","project":"DWH","environment":"Live","job":"synthetic muted","run":"2","component":"Step 1","error":"synthetic: locked","details":["It ran for 1m 00s."],"command":"makespan profile --source prod --environment Live --job ''synthetic muted'' --run 2","zone":"UTC"}');
INSERT INTO makespan_alert VALUES(5,'9ebda7ff7748fe2e972f1491','oncall',-7136704160630329714,'makespan-failed-71350d5e79fdd4017ed10b9e','5b51d90d0409cd4a73e0881a',1799063745086,1799063745095,1,0,'pending','the server answered 502 Bad Gateway',5,NULL,'',NULL,'{"id":"9ebda7ff7748fe2e972f1491","rule":"failed","when":"failed","incident":"makespan-failed-71350d5e79fdd4017ed10b9e","resolved":false,"severity":"error","title":"nightly failed: load","at":"2027-01-04T11:55:45.086Z","source":"batch","job":"nightly","run":"1","component":"load","error":"exit status 3: synthetic: disk full","details":["It ran for 110ms."],"command":"makespan profile --source batch --job nightly --run 1","zone":"UTC"}');
INSERT INTO makespan_alert VALUES(6,'9ebda7ff7748fe2e972f1491','team',-7136704160630329714,'makespan-failed-71350d5e79fdd4017ed10b9e','5b51d90d0409cd4a73e0881a',1799063745086,1799063745095,1,0,'sent','',1,1799063760052,'',NULL,'{"id":"9ebda7ff7748fe2e972f1491","rule":"failed","when":"failed","incident":"makespan-failed-71350d5e79fdd4017ed10b9e","resolved":false,"severity":"error","title":"nightly failed: load","at":"2027-01-04T11:55:45.086Z","source":"batch","job":"nightly","run":"1","component":"load","error":"exit status 3: synthetic: disk full","details":["It ran for 110ms."],"command":"makespan profile --source batch --job nightly --run 1","zone":"UTC"}');
CREATE TABLE makespan_channel (
  name    TEXT PRIMARY KEY,
  next_ms BIGINT NOT NULL -- no request may be made before this
);
INSERT INTO makespan_channel VALUES('oncall',0);
INSERT INTO makespan_channel VALUES('team',0);
CREATE TABLE makespan_silence (
  id          INTEGER PRIMARY KEY,
  source      TEXT NOT NULL,
  environment TEXT NOT NULL,
  job         TEXT NOT NULL,
  rule        TEXT NOT NULL,
  from_ms     BIGINT NOT NULL,
  until_ms    BIGINT NOT NULL,
  reason      TEXT NOT NULL
);
INSERT INTO makespan_silence VALUES(1,'','','*muted','',1799063744467,4952663744467,'synthetic works');
CREATE TABLE makespan_batch (
  last_id BIGINT NOT NULL -- of runs, tasks and attempts
);
INSERT INTO makespan_batch VALUES(16);
CREATE TABLE makespan_server (
  name     TEXT PRIMARY KEY,
  instance TEXT NOT NULL, -- differs for each time that it joins
  host     TEXT NOT NULL,
  pid      INTEGER NOT NULL,
  beat_ms  BIGINT NOT NULL,
  alive    BOOLEAN NOT NULL,
  threads  INTEGER NOT NULL,
  only_run BIGINT, -- for a job run in the foreground
  post     TEXT NOT NULL -- JSON: its groups, schedule and jobs
);
INSERT INTO makespan_server VALUES('etl1','synthetic','synthetic',1,1799063804953,0,1,NULL,'{"groups":null,"schedule":[{"from":"00:00","to":"00:00","threads":-1}],"zone":"UTC","jobs":["2ac404d82f4e","e201c9be32a1"],"tuning":"cpu was at 100%"}');
CREATE TABLE makespan_schedule (
  job        TEXT PRIMARY KEY,
  held       BOOLEAN NOT NULL,
  settled_ms BIGINT, -- every time due up to this has been started or recorded
  recurrence TEXT NOT NULL
);
INSERT INTO makespan_schedule VALUES('weekly',1,1799063742976,'0 0 29 2 * UTC');
CREATE TABLE makespan_batch_run (
  id          INTEGER PRIMARY KEY,
  number      BIGINT NOT NULL, -- counts within the job
  job         TEXT NOT NULL,
  digest      TEXT NOT NULL,
  started_by  TEXT NOT NULL,
  state       TEXT NOT NULL,
  priority    INTEGER NOT NULL,
  concurrency INTEGER NOT NULL,
  foreground  BOOLEAN NOT NULL,
  restarts    BIGINT NOT NULL, -- the number of a run, or 0
  cancelled   TEXT NOT NULL, -- why, if it has been
  due_ms      BIGINT,
  queued_ms   BIGINT NOT NULL,
  start_ms    BIGINT,
  end_ms      BIGINT,
  served_ms   BIGINT NOT NULL, -- when a task of it last started, ended or became ready with none running
  recorded_ms BIGINT NOT NULL, -- when the history last had it
  tasks       INTEGER NOT NULL,
  unsettled   INTEGER NOT NULL,
  running     INTEGER NOT NULL,
  threads     INTEGER NOT NULL -- the limit that all its attempts started under; -1 if that varied
);
INSERT INTO makespan_batch_run VALUES(1,1,'nightly','e201c9be32a1','api','failed',2,2147483647,0,0,'',NULL,1799063744937,1799063744976,1799063745086,1799063745086,1799063745086,6,0,0,4);
INSERT INTO makespan_batch_run VALUES(14,1,'weekly','2ac404d82f4e','api','queued',2,2147483647,0,0,'',NULL,1799063805261,NULL,NULL,1799063805261,0,2,2,0,0);
CREATE TABLE makespan_batch_task (
  id         INTEGER PRIMARY KEY,
  run        BIGINT NOT NULL,
  parent     BIGINT NOT NULL, -- the task that it is an item of, or lists the items of; else 0
  name       TEXT NOT NULL,
  role       TEXT NOT NULL,
  item       TEXT NOT NULL, -- for a task with items, JSON
  task_group TEXT NOT NULL,
  state      TEXT NOT NULL,
  remaining  BIGINT NOT NULL, -- the longest path from its start to the run's end
  usual_ms   BIGINT NOT NULL,
  needs      INTEGER NOT NULL, -- dependencies still to be met, or items still to end
  spare      INTEGER NOT NULL, -- how many more of its dependencies may go unmet; below 0 once an item has failed
  attempts   INTEGER NOT NULL,
  retries    INTEGER NOT NULL,
  backoff_ms BIGINT NOT NULL,
  ignored    BOOLEAN NOT NULL, -- whether its failure is
  needs_any  BOOLEAN NOT NULL,
  ready_ms   BIGINT,
  end_ms     BIGINT
);
INSERT INTO makespan_batch_task VALUES(2,1,0,'extract','iterator','{"Role":"item","Items":["north","süd"],"Lists":false,"Concurrent":false,"Done":null,"Usual":null}','default','succeeded',3000,0,0,0,0,0,10000,0,0,1799063744937,1799063745077);
INSERT INTO makespan_batch_task VALUES(3,1,0,'load','plain','','default','failed',2000,0,0,0,1,0,10000,0,0,1799063745077,1799063745083);
INSERT INTO makespan_batch_task VALUES(4,1,0,'rates','plain','','default','succeeded',3000,0,0,0,2,1,10,0,0,1799063745063,1799063745072);
INSERT INTO makespan_batch_task VALUES(5,1,0,'tidy','plain','','default','succeeded',1000,0,0,0,1,0,10000,0,0,1799063745083,1799063745086);
INSERT INTO makespan_batch_task VALUES(6,1,2,'extract','item','north','default','succeeded',3000,0,0,0,1,0,10000,0,0,1799063744937,1799063745068);
INSERT INTO makespan_batch_task VALUES(7,1,2,'extract','item','süd','default','succeeded',3000,0,0,0,1,0,10000,0,0,1799063745068,1799063745077);
INSERT INTO makespan_batch_task VALUES(15,14,0,'first','plain','','default','ready',2000,0,0,0,0,0,10000,0,0,1799063805261,NULL);
INSERT INTO makespan_batch_task VALUES(16,14,0,'second','plain','','default','blocked',1000,0,1,0,0,0,10000,0,0,NULL,NULL);
CREATE TABLE makespan_batch_edge (
  depends_on BIGINT NOT NULL,
  task       BIGINT NOT NULL,
  outcome    TEXT NOT NULL,
  PRIMARY KEY (depends_on, task)
) WITHOUT ROWID;
INSERT INTO makespan_batch_edge VALUES(15,16,'succeeded');
CREATE TABLE makespan_attempt (
  id        INTEGER PRIMARY KEY,
  run       BIGINT NOT NULL,
  task      BIGINT NOT NULL,
  label     TEXT NOT NULL,
  number    INTEGER NOT NULL,
  server    TEXT NOT NULL,
  instance  TEXT NOT NULL,
  state     TEXT NOT NULL,
  ready_ms  BIGINT NOT NULL,
  start_ms  BIGINT NOT NULL,
  end_ms    BIGINT,
  row_count BIGINT,
  message   TEXT NOT NULL,
  output    TEXT NOT NULL
);
INSERT INTO makespan_attempt VALUES(8,1,4,'rates',1,'etl1','synthetic','failed',1799063744937,1799063744976,1799063745051,NULL,'exit status 1: synthetic: not ready',replace('synthetic: not ready\n','\n',char(10)));
INSERT INTO makespan_attempt VALUES(9,1,6,'extract[north]',1,'etl1','synthetic','succeeded',1799063744937,1799063744976,1799063745064,NULL,'',replace('synthetic rows of north\n','\n',char(10)));
INSERT INTO makespan_attempt VALUES(10,1,4,'rates',2,'etl1','synthetic','succeeded',1799063745063,1799063745068,1799063745072,NULL,'','');
INSERT INTO makespan_attempt VALUES(11,1,7,'extract[süd]',1,'etl1','synthetic','succeeded',1799063745068,1799063745068,1799063745075,NULL,'',replace('synthetic rows of süd\n','\n',char(10)));
INSERT INTO makespan_attempt VALUES(12,1,3,'load',1,'etl1','synthetic','failed',1799063745077,1799063745077,1799063745083,NULL,'exit status 3: synthetic: disk full',replace('synthetic: disk full\n','\n',char(10)));
INSERT INTO makespan_attempt VALUES(13,1,5,'tidy',1,'etl1','synthetic','succeeded',1799063745083,1799063745083,1799063745086,NULL,'',replace('synthetic tidying\n','\n',char(10)));
CREATE TABLE makespan_load (
  server  TEXT NOT NULL,
  from_ms BIGINT NOT NULL,
  to_ms   BIGINT NOT NULL,
  cpu     REAL NOT NULL,
  memory  REAL NOT NULL,
  disk    REAL NOT NULL,
  PRIMARY KEY (server, from_ms)
) WITHOUT ROWID;
INSERT INTO makespan_load VALUES('etl1',1799063744976,1799063805116,100.0,9.1063364977412213363,2.0848259112621416733);
CREATE TABLE river_leader (
    elected_at timestamp NOT NULL,
    expires_at timestamp NOT NULL,
    leader_id text NOT NULL,
    name text PRIMARY KEY NOT NULL DEFAULT 'default' CHECK (name = 'default'),
    CONSTRAINT name_length CHECK (length(name) > 0 AND length(name) < 128),
    CONSTRAINT leader_id_length CHECK (length(leader_id) > 0 AND length(leader_id) < 128)
);
CREATE TABLE river_migration (
    line text NOT NULL,
    version integer NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT line_length CHECK (length(line) > 0 AND length(line) < 128),
    CONSTRAINT version_gte_1 CHECK (version >= 1),
    PRIMARY KEY (line, version)
);
INSERT INTO river_migration VALUES('main',1,'2027-01-04 11:55:44');
INSERT INTO river_migration VALUES('main',2,'2027-01-04 11:55:44');
INSERT INTO river_migration VALUES('main',3,'2027-01-04 11:55:44');
INSERT INTO river_migration VALUES('main',4,'2027-01-04 11:55:44');
INSERT INTO river_migration VALUES('main',5,'2027-01-04 11:55:44');
INSERT INTO river_migration VALUES('main',6,'2027-01-04 11:55:44');
INSERT INTO river_migration VALUES('main',7,'2027-01-04 11:55:44');
INSERT INTO river_migration VALUES('main',8,'2027-01-04 11:55:44');
CREATE TABLE river_notification (
    id integer PRIMARY KEY AUTOINCREMENT,
    created_at timestamp NOT NULL DEFAULT (datetime('now', 'subsec')),
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (length(topic) > 0 AND length(topic) < 128)
);
INSERT INTO river_notification VALUES(1,'2027-01-04 11:55:44.799','{"queue": "makespan_alerts"}','river_insert');
INSERT INTO river_notification VALUES(2,'2027-01-04 11:55:44.989','{"queue": "makespan_alerts"}','river_insert');
INSERT INTO river_notification VALUES(3,'2027-01-04 11:55:45.100','{"queue": "makespan_alerts"}','river_insert');
INSERT INTO river_notification VALUES(4,'2027-01-04 11:55:45.109','{"queue": "makespan_alerts"}','river_insert');
INSERT INTO river_notification VALUES(5,'2027-01-04 11:55:59.997','{"queue": "makespan_alerts"}','river_insert');
INSERT INTO river_notification VALUES(6,'2027-01-04 11:56:00.001','{"queue": "makespan_alerts"}','river_insert');
INSERT INTO river_notification VALUES(7,'2027-01-04 11:56:15.037','{"queue": "makespan_alerts"}','river_insert');
INSERT INTO river_notification VALUES(8,'2027-01-04 11:56:30.073','{"queue": "makespan_alerts"}','river_insert');
INSERT INTO river_notification VALUES(9,'2027-01-04 11:56:45.120','{"queue": "makespan_alerts"}','river_insert');
CREATE TABLE river_queue (
    name text PRIMARY KEY NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    paused_at timestamp,
    updated_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP
);
INSERT INTO river_queue VALUES('makespan_alerts','2027-01-04 11:55:44.964',X'0c',NULL,'2027-01-04 11:55:44.964');
INSERT INTO river_queue VALUES('makespan_113ee1e3e8b95dc3108dc521','2027-01-04 11:55:44.972',X'0c',NULL,'2027-01-04 11:55:44.972');
CREATE TABLE river_job (
    id integer PRIMARY KEY AUTOINCREMENT,
    args blob NOT NULL DEFAULT (jsonb('{}')),
    attempt integer NOT NULL DEFAULT 0,
    attempted_at timestamp,
    attempted_by blob, -- json
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    errors blob, -- json
    finalized_at timestamp,
    kind text NOT NULL,
    max_attempts integer NOT NULL DEFAULT 25,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    priority integer NOT NULL DEFAULT 1,
    queue text NOT NULL DEFAULT 'default',
    state text NOT NULL DEFAULT 'available',
    scheduled_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    tags blob NOT NULL DEFAULT (jsonb('[]')),
    unique_key blob,
    unique_states integer,
    CONSTRAINT finalized_or_finalized_at_null CHECK (
        (finalized_at IS NULL AND state NOT IN ('cancelled', 'completed', 'discarded')) OR
        (finalized_at IS NOT NULL AND state IN ('cancelled', 'completed', 'discarded'))
    ),
    CONSTRAINT priority_in_range CHECK (priority >= 1 AND priority <= 4),
    CONSTRAINT queue_length CHECK (length(queue) > 0 AND length(queue) < 128),
    CONSTRAINT kind_length CHECK (length(kind) > 0 AND length(kind) < 128),
    CONSTRAINT state_valid CHECK (state IN ('available', 'cancelled', 'completed', 'discarded', 'pending', 'retryable', 'running', 'scheduled'))
);
INSERT INTO river_job VALUES(1,X'cc0f776368616e6e656c676f6e63616c6c',6,'2027-01-04 11:56:18.843',X'cbe4c72473796e7468657469635f323032375f30315f30345431315f35355f34345f393439353333c72473796e7468657469635f323032375f30315f30345431315f35355f34345f393439353333c72473796e7468657469635f323032375f30315f30345431315f35355f34345f393439353333c72473796e7468657469635f323032375f30315f30345431315f35355f34345f393439353333c72473796e7468657469635f323032375f30315f30345431315f35355f34345f393439353333c72473796e7468657469635f323032375f30315f30345431315f35355f34345f393439353333','2027-01-04 11:55:44.799',X'db03e2cca3276174c71e323032372d30312d30345431313a35353a34352e3032393635363239325a77617474656d70741331576572726f72c7676368616e6e656c206f6e63616c6c3a203120616c657274206e6f742064656c697665726564207965742c20616e642077696c6c20626520747269656420616761696e3a207468652073657276657220616e7377657265642035303220426164204761746577617957747261636507cca4276174c71e323032372d30312d30345431313a35353a34372e3036373139333530395a77617474656d70741332576572726f72c7686368616e6e656c206f6e63616c6c3a203220616c65727473206e6f742064656c697665726564207965742c20616e642077696c6c20626520747269656420616761696e3a207468652073657276657220616e7377657265642035303220426164204761746577617957747261636507cca4276174c71e323032372d30312d30345431313a35353a34392e3135333439373838345a77617474656d70741333576572726f72c7686368616e6e656c206f6e63616c6c3a203220616c65727473206e6f742064656c697665726564207965742c20616e642077696c6c20626520747269656420616761696e3a207468652073657276657220616e7377657265642035303220426164204761746577617957747261636507cca4276174c71e323032372d30312d30345431313a35353a35332e3431343635373638375a77617474656d70741334576572726f72c7686368616e6e656c206f6e63616c6c3a203220616c65727473206e6f742064656c697665726564207965742c20616e642077696c6c20626520747269656420616761696e3a207468652073657276657220616e7377657265642035303220426164204761746577617957747261636507cca4276174c71e323032372d30312d30345431313a35363a30312e3831363435323537325a77617474656d70741335576572726f72c7686368616e6e656c206f6e63616c6c3a203220616c65727473206e6f742064656c697665726564207965742c20616e642077696c6c20626520747269656420616761696e3a207468652073657276657220616e7377657265642035303220426164204761746577617957747261636507cca3276174c71d323032372d30312d30345431313a35363a31382e38343532373235335a77617474656d70741336576572726f72c7686368616e6e656c206f6e63616c6c3a203220616c65727473206e6f742064656c697665726564207965742c20616e642077696c6c20626520747269656420616761696e3a207468652073657276657220616e7377657265642035303220426164204761746577617957747261636507',NULL,'makespan_delivery',300,X'cc26c71272697665723a756e697175655f6e6f6e6365c71032623735363934386535616531396163',1,'makespan_alerts','retryable','2027-01-04 11:56:50.860',X'0b',X'3f500b963efeebb9f00b6c1f5b7baa1ac59256a4d131edf7a80c5aae48930ba7',241);
INSERT INTO river_job VALUES(2,X'cc0d776368616e6e656c477465616d',1,'2027-01-04 11:55:45.027',X'cb26c72473796e7468657469635f323032375f30315f30345431315f35355f34345f393439353333','2027-01-04 11:55:44.799',NULL,'2027-01-04 11:55:45.038','makespan_delivery',300,X'cc26c71272697665723a756e697175655f6e6f6e6365c71037393530393031343036396662363039',1,'makespan_alerts','completed','2027-01-04 11:55:44.799',X'0b',X'4f21b01196326825fea53a09227a5336e21c30a60d93f2166c0fff6fd3b1e11e',241);
INSERT INTO river_job VALUES(7,X'cc0d776368616e6e656c477465616d',1,'2027-01-04 11:56:00.043',X'cb26c72473796e7468657469635f323032375f30315f30345431315f35355f34345f393439353333','2027-01-04 11:56:00.000',NULL,'2027-01-04 11:56:00.053','makespan_delivery',300,X'cc26c71272697665723a756e697175655f6e6f6e6365c71066353338363539386633643861303162',1,'makespan_alerts','completed','2027-01-04 11:56:00.000',X'0b',X'4f21b01196326825fea53a09227a5336e21c30a60d93f2166c0fff6fd3b1e11e',241);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('river_job',10);
INSERT INTO sqlite_sequence VALUES('river_notification',9);
CREATE INDEX makespan_run_by_job ON makespan_run (job, began_ms);
CREATE INDEX makespan_run_by_id ON makespan_run (native_id, job);
CREATE INDEX makespan_run_by_time ON makespan_run (began_ms);
CREATE INDEX makespan_run_by_change ON makespan_run (change);
CREATE INDEX makespan_run_unfinished ON makespan_run (job) WHERE end_ms IS NULL;
CREATE INDEX makespan_failure_by_time ON makespan_failure (at_ms);
CREATE VIEW task_summary AS
SELECT r.id AS run_key, r.change AS change_number, j.source, r.scheduler, j.namespace, j.project, j.environment,
       j.name AS job, j.native_id AS job_id, r.native_id AS run, r.state, r.started_by,
       strftime('%Y-%m-%d %H:%M:%f', (r.due_ms) / 1000.0, 'unixepoch') AS due_at, strftime('%Y-%m-%d %H:%M:%f', (r.queued_ms) / 1000.0, 'unixepoch') AS queued_at,
       strftime('%Y-%m-%d %H:%M:%f', (r.start_ms) / 1000.0, 'unixepoch') AS started_at, strftime('%Y-%m-%d %H:%M:%f', (r.end_ms) / 1000.0, 'unixepoch') AS ended_at,
       r.end_ms - r.start_ms AS elapsed_ms, r.tasks, r.leaves, r.work_ms, r.row_count,
       NULLIF(r.message, '') AS message, NULLIF(r.link, '') AS link
FROM makespan_run r JOIN makespan_job j ON j.id = r.job;
CREATE VIEW task_detail AS
SELECT t.id AS task_key, r.id AS run_key, r.change AS change_number, j.source, j.project, j.environment,
       j.name AS job, r.native_id AS run, COALESCE(t.text_id, CAST(t.number AS TEXT)) AS task_id,
       r.id * 16777216 + t.parent AS parent_key, COALESCE(s.job, j.name) AS component_job, s.name AS component,
       s.kind, s.native_type AS type, s.revision, s.is_leaf, s.state,
       strftime('%Y-%m-%d %H:%M:%f', (r.began_ms + t.ready_ms) / 1000.0, 'unixepoch') AS ready_at, strftime('%Y-%m-%d %H:%M:%f', (r.began_ms + t.start_ms) / 1000.0, 'unixepoch') AS started_at,
       strftime('%Y-%m-%d %H:%M:%f', (r.began_ms + t.end_ms) / 1000.0, 'unixepoch') AS ended_at, t.end_ms - t.start_ms AS duration_ms,
       NULLIF(s.attempt, 0) AS attempt, s.server, s.task_group, t.row_count, t.message
FROM makespan_run r
JOIN makespan_job j ON j.id = r.job
JOIN makespan_task t ON t.id BETWEEN r.id * 16777216 AND r.id * 16777216 + 16777215
JOIN makespan_step s ON s.id = t.step;
CREATE VIEW recent_failures AS
SELECT strftime('%Y-%m-%d %H:%M:%f', (f.at_ms) / 1000.0, 'unixepoch') AS failed_at, j.source, j.project, j.environment, j.name AS job, r.native_id AS run,
       r.state AS run_state, f.job AS component_job, NULLIF(f.component, '') AS component, f.times, f.handled,
       NULLIF(f.message, '') AS message, NULLIF(r.link, '') AS link, r.id AS run_key
FROM makespan_failure f JOIN makespan_run r ON r.id = f.run JOIN makespan_job j ON j.id = r.job
WHERE f.at_ms >= CAST(strftime('%s', 'now') AS INTEGER) * 1000 - 2 * 86400000;
CREATE INDEX makespan_habit_by_time ON makespan_habit (missed_ms);
CREATE UNIQUE INDEX makespan_alert_by_event ON makespan_alert (event, channel);
CREATE INDEX makespan_alert_unresolved ON makespan_alert (channel, incident) WHERE sent_as <> '';
CREATE INDEX makespan_alert_open ON makespan_alert (job) WHERE is_open;
CREATE INDEX makespan_alert_undelivered ON makespan_alert (channel, id) WHERE state IN ('pending', 'refused');
CREATE UNIQUE INDEX makespan_batch_run_by_number ON makespan_batch_run (job, number);
CREATE UNIQUE INDEX makespan_batch_run_by_due ON makespan_batch_run (job, due_ms);
CREATE INDEX makespan_batch_run_active ON makespan_batch_run (job) WHERE end_ms IS NULL;
CREATE INDEX makespan_batch_task_by_run ON makespan_batch_task (run);
CREATE INDEX makespan_batch_task_ready ON makespan_batch_task (run, task_group, remaining DESC, id) WHERE state = 'ready';
CREATE INDEX makespan_batch_task_delayed ON makespan_batch_task (ready_ms) WHERE state = 'delayed';
CREATE INDEX makespan_attempt_by_run ON makespan_attempt (run);
CREATE INDEX makespan_attempt_open ON makespan_attempt (instance) WHERE end_ms IS NULL;
CREATE INDEX river_notification_created_at_idx ON river_notification (created_at);
CREATE INDEX river_notification_topic_id_idx ON river_notification (topic, id);
CREATE INDEX river_job_kind ON river_job (kind);
CREATE INDEX river_job_state_and_finalized_at_index ON river_job (state, finalized_at) WHERE finalized_at IS NOT NULL;
CREATE INDEX river_job_prioritized_fetching_index ON river_job (state, queue, priority, scheduled_at, id);
CREATE UNIQUE INDEX river_job_unique_idx ON river_job (unique_key)
    WHERE unique_key IS NOT NULL
        AND unique_states IS NOT NULL
        AND CASE state
            WHEN 'available' THEN unique_states & (1 << 0)
            WHEN 'cancelled' THEN unique_states & (1 << 1)
            WHEN 'completed' THEN unique_states & (1 << 2)
            WHEN 'discarded' THEN unique_states & (1 << 3)
            WHEN 'pending'   THEN unique_states & (1 << 4)
            WHEN 'retryable' THEN unique_states & (1 << 5)
            WHEN 'running'   THEN unique_states & (1 << 6)
            WHEN 'scheduled' THEN unique_states & (1 << 7)
            ELSE 0
        END >= 1;
COMMIT;
