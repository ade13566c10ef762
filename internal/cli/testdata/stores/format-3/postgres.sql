-- A synthetic store, made by TestMakeStores. Never edit it.
SET check_function_bodies = false;
CREATE TYPE public.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);


CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;


CREATE TABLE public.makespan_alert (
    id bigint NOT NULL,
    event text NOT NULL,
    channel text NOT NULL,
    job bigint NOT NULL,
    incident text NOT NULL,
    fingerprint text NOT NULL,
    at_ms bigint NOT NULL,
    recorded_ms bigint NOT NULL,
    is_open boolean NOT NULL,
    repeats integer NOT NULL,
    state text NOT NULL,
    reason text NOT NULL,
    attempts integer NOT NULL,
    sent_ms bigint,
    sent_as text NOT NULL,
    refused_by integer,
    body text NOT NULL
);


CREATE TABLE public.makespan_attempt (
    id bigint NOT NULL,
    run bigint NOT NULL,
    task bigint NOT NULL,
    label text NOT NULL,
    number integer NOT NULL,
    server text NOT NULL,
    instance text NOT NULL,
    state text NOT NULL,
    ready_ms bigint NOT NULL,
    start_ms bigint NOT NULL,
    end_ms bigint,
    row_count bigint,
    message text NOT NULL,
    output text NOT NULL
);


CREATE TABLE public.makespan_batch (
    last_id bigint NOT NULL
);


CREATE TABLE public.makespan_batch_edge (
    depends_on bigint NOT NULL,
    task bigint NOT NULL,
    outcome text NOT NULL
);


CREATE TABLE public.makespan_batch_run (
    id bigint NOT NULL,
    number bigint NOT NULL,
    job text NOT NULL,
    digest text NOT NULL,
    started_by text NOT NULL,
    state text NOT NULL,
    priority integer NOT NULL,
    concurrency integer NOT NULL,
    foreground boolean NOT NULL,
    restarts bigint NOT NULL,
    cancelled text NOT NULL,
    due_ms bigint,
    queued_ms bigint NOT NULL,
    start_ms bigint,
    end_ms bigint,
    served_ms bigint NOT NULL,
    recorded_ms bigint NOT NULL,
    tasks integer NOT NULL,
    unsettled integer NOT NULL,
    running integer NOT NULL,
    threads integer NOT NULL
);


CREATE TABLE public.makespan_batch_task (
    id bigint NOT NULL,
    run bigint NOT NULL,
    parent bigint NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    item text NOT NULL,
    task_group text NOT NULL,
    state text NOT NULL,
    remaining bigint NOT NULL,
    usual_ms bigint NOT NULL,
    needs integer NOT NULL,
    spare integer NOT NULL,
    attempts integer NOT NULL,
    retries integer NOT NULL,
    backoff_ms bigint NOT NULL,
    ignored boolean NOT NULL,
    needs_any boolean NOT NULL,
    ready_ms bigint,
    end_ms bigint
);


CREATE TABLE public.makespan_channel (
    name text NOT NULL,
    next_ms bigint NOT NULL
);


CREATE TABLE public.makespan_dependency (
    task bigint NOT NULL,
    depends_on integer NOT NULL,
    outcome text NOT NULL
);


CREATE TABLE public.makespan_failure (
    id bigint NOT NULL,
    run bigint NOT NULL,
    at_ms bigint NOT NULL,
    job text NOT NULL,
    component text NOT NULL,
    task text NOT NULL,
    times integer NOT NULL,
    handled boolean NOT NULL,
    message text NOT NULL,
    retried boolean DEFAULT false NOT NULL
);


CREATE TABLE public.makespan_habit (
    job bigint NOT NULL,
    missed_ms bigint,
    lag_ms bigint NOT NULL,
    runs bytea NOT NULL
);


CREATE TABLE public.makespan_job (
    id bigint NOT NULL,
    source text NOT NULL,
    namespace text NOT NULL,
    project text NOT NULL,
    environment text NOT NULL,
    name text NOT NULL,
    native_id text NOT NULL
);


CREATE TABLE public.makespan_load (
    server text NOT NULL,
    from_ms bigint NOT NULL,
    to_ms bigint NOT NULL,
    cpu real NOT NULL,
    memory real NOT NULL,
    disk real NOT NULL
);


CREATE TABLE public.makespan_run (
    id bigint NOT NULL,
    change bigint NOT NULL,
    digest bigint NOT NULL,
    earlier_digests text NOT NULL,
    job bigint NOT NULL,
    native_id text NOT NULL,
    scheduler text NOT NULL,
    started_by text NOT NULL,
    version text NOT NULL,
    state text NOT NULL,
    message text NOT NULL,
    link text NOT NULL,
    caveat text NOT NULL,
    origin text NOT NULL,
    warnings text NOT NULL,
    began_ms bigint NOT NULL,
    due_ms bigint,
    queued_ms bigint,
    start_ms bigint,
    end_ms bigint,
    seen_ms bigint,
    threads integer NOT NULL,
    threads_inferred boolean NOT NULL,
    resolution_ms bigint NOT NULL,
    has_dependencies boolean NOT NULL,
    tasks integer NOT NULL,
    leaves integer NOT NULL,
    work_ms bigint NOT NULL,
    row_count bigint
);


CREATE TABLE public.makespan_schedule (
    job text NOT NULL,
    held boolean NOT NULL,
    settled_ms bigint,
    recurrence text NOT NULL
);


CREATE TABLE public.makespan_server (
    name text NOT NULL,
    instance text NOT NULL,
    host text NOT NULL,
    pid integer NOT NULL,
    beat_ms bigint NOT NULL,
    alive boolean NOT NULL,
    threads integer NOT NULL,
    only_run bigint,
    post text NOT NULL
);


CREATE TABLE public.makespan_sight (
    source text NOT NULL,
    seen_ms bigint,
    down_ms bigint,
    error text NOT NULL
);


CREATE TABLE public.makespan_silence (
    id bigint NOT NULL,
    source text NOT NULL,
    environment text NOT NULL,
    job text NOT NULL,
    rule text NOT NULL,
    from_ms bigint NOT NULL,
    until_ms bigint NOT NULL,
    reason text NOT NULL
);


CREATE TABLE public.makespan_source (
    name text NOT NULL,
    settings text NOT NULL,
    "position" text NOT NULL
);


CREATE TABLE public.makespan_step (
    id bigint NOT NULL,
    job text,
    name text,
    native_type text,
    revision text,
    server text,
    task_group text,
    lock_name text,
    kind text NOT NULL,
    state text NOT NULL,
    attempt integer NOT NULL,
    slots integer NOT NULL,
    priority integer NOT NULL,
    needs_any boolean NOT NULL,
    is_leaf boolean NOT NULL
);


CREATE TABLE public.makespan_store (
    version integer NOT NULL,
    id text NOT NULL,
    change bigint NOT NULL,
    longest_ms bigint NOT NULL,
    judged bigint DEFAULT 0 NOT NULL
);


CREATE TABLE public.makespan_task (
    id bigint NOT NULL,
    step bigint NOT NULL,
    number bigint,
    parent integer,
    start_ms bigint,
    end_ms bigint,
    row_count bigint,
    ready_ms bigint,
    text_id text,
    message text
);


CREATE VIEW public.recent_failures AS
 SELECT to_timestamp((((f.at_ms)::numeric / 1000.0))::double precision) AS failed_at,
    j.source,
    j.project,
    j.environment,
    j.name AS job,
    r.native_id AS run,
    r.state AS run_state,
    f.job AS component_job,
    NULLIF(f.component, ''::text) AS component,
    f.times,
    f.handled,
    NULLIF(f.message, ''::text) AS message,
    NULLIF(r.link, ''::text) AS link,
    r.id AS run_key
   FROM ((public.makespan_failure f
     JOIN public.makespan_run r ON ((r.id = f.run)))
     JOIN public.makespan_job j ON ((j.id = r.job)))
  WHERE (f.at_ms >= (((EXTRACT(epoch FROM now()) * (1000)::numeric))::bigint - (2 * 86400000)));


CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);


CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;


CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);


CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);


CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);


CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;


CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);


CREATE VIEW public.task_detail AS
 SELECT t.id AS task_key,
    r.id AS run_key,
    r.change AS change_number,
    j.source,
    j.project,
    j.environment,
    j.name AS job,
    r.native_id AS run,
    COALESCE(t.text_id, (t.number)::text) AS task_id,
    ((r.id * 16777216) + t.parent) AS parent_key,
    COALESCE(s.job, j.name) AS component_job,
    s.name AS component,
    s.kind,
    s.native_type AS type,
    s.revision,
    s.is_leaf,
    s.state,
    to_timestamp(((((r.began_ms + t.ready_ms))::numeric / 1000.0))::double precision) AS ready_at,
    to_timestamp(((((r.began_ms + t.start_ms))::numeric / 1000.0))::double precision) AS started_at,
    to_timestamp(((((r.began_ms + t.end_ms))::numeric / 1000.0))::double precision) AS ended_at,
    (t.end_ms - t.start_ms) AS duration_ms,
    NULLIF(s.attempt, 0) AS attempt,
    s.server,
    s.task_group,
    t.row_count,
    t.message
   FROM (((public.makespan_run r
     JOIN public.makespan_job j ON ((j.id = r.job)))
     JOIN public.makespan_task t ON (((t.id >= (r.id * 16777216)) AND (t.id <= ((r.id * 16777216) + 16777215)))))
     JOIN public.makespan_step s ON ((s.id = t.step)));


CREATE VIEW public.task_summary AS
 SELECT r.id AS run_key,
    r.change AS change_number,
    j.source,
    r.scheduler,
    j.namespace,
    j.project,
    j.environment,
    j.name AS job,
    j.native_id AS job_id,
    r.native_id AS run,
    r.state,
    r.started_by,
    to_timestamp((((r.due_ms)::numeric / 1000.0))::double precision) AS due_at,
    to_timestamp((((r.queued_ms)::numeric / 1000.0))::double precision) AS queued_at,
    to_timestamp((((r.start_ms)::numeric / 1000.0))::double precision) AS started_at,
    to_timestamp((((r.end_ms)::numeric / 1000.0))::double precision) AS ended_at,
    (r.end_ms - r.start_ms) AS elapsed_ms,
    r.tasks,
    r.leaves,
    r.work_ms,
    r.row_count,
    NULLIF(r.message, ''::text) AS message,
    NULLIF(r.link, ''::text) AS link
   FROM (public.makespan_run r
     JOIN public.makespan_job j ON ((j.id = r.job)));


ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);


ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);


INSERT INTO public.makespan_alert VALUES (3, 'b1a7c43cd0a93917f47051fa', 'oncall', 7331454224992478825, 'makespan-failed-6cc3315079d6211c3a3e2f7a', 'b8526474379f01c06dda09d5', 1799060206094, 1799063746304, false, 0, 'suppressed', 'silenced until 2126-12-11 11:55:46 UTC (silence 1)', 0, NULL, '', NULL, '{"id":"b1a7c43cd0a93917f47051fa","rule":"failed","when":"failed","incident":"makespan-failed-6cc3315079d6211c3a3e2f7a","resolved":false,"severity":"error","title":"synthetic muted (Live) failed: Step 1","at":"2027-01-04T10:56:46.094Z","source":"prod","project":"DWH","environment":"Live","job":"synthetic muted","run":"2","component":"Step 1","error":"synthetic: locked","details":["It ran for 1m 00s."],"command":"makespan profile --source prod --environment Live --job ''synthetic muted'' --run 2","zone":"UTC"}');
INSERT INTO public.makespan_alert VALUES (4, 'b1a7c43cd0a93917f47051fa', 'team', 7331454224992478825, 'makespan-failed-6cc3315079d6211c3a3e2f7a', 'b8526474379f01c06dda09d5', 1799060206094, 1799063746304, false, 0, 'suppressed', 'silenced until 2126-12-11 11:55:46 UTC (silence 1)', 0, NULL, '', NULL, '{"id":"b1a7c43cd0a93917f47051fa","rule":"failed","when":"failed","incident":"makespan-failed-6cc3315079d6211c3a3e2f7a","resolved":false,"severity":"error","title":"synthetic muted (Live) failed: Step 1","at":"2027-01-04T10:56:46.094Z","source":"prod","project":"DWH","environment":"Live","job":"synthetic muted","run":"2","component":"Step 1","error":"synthetic: locked","details":["It ran for 1m 00s."],"command":"makespan profile --source prod --environment Live --job ''synthetic muted'' --run 2","zone":"UTC"}');
INSERT INTO public.makespan_alert VALUES (2, '62ecba1709c30ec2c46a2616', 'team', 3358339150590098538, 'makespan-failed-ff3c45bd50ecdd899c7b4f71', 'ac500b002fce032381ea9958', 1799060206094, 1799063746304, true, 0, 'sent', '', 1, 1799063746360, '', NULL, '{"id":"62ecba1709c30ec2c46a2616","rule":"failed","when":"failed","incident":"makespan-failed-ff3c45bd50ecdd899c7b4f71","resolved":false,"severity":"error","title":"synthetic sales (Live) failed: Step 2","at":"2027-01-04T10:56:46.094Z","source":"prod","project":"DWH","environment":"Live","job":"synthetic sales","run":"1","component":"Step 2","error":"synthetic: disk full","details":["It ran for 1m 00s."],"command":"makespan profile --source prod --environment Live --job ''synthetic sales'' --run 1","zone":"UTC"}');
INSERT INTO public.makespan_alert VALUES (1, '62ecba1709c30ec2c46a2616', 'oncall', 3358339150590098538, 'makespan-failed-ff3c45bd50ecdd899c7b4f71', 'ac500b002fce032381ea9958', 1799060206094, 1799063746304, true, 0, 'pending', 'the server answered 502 Bad Gateway', 7, NULL, '', NULL, '{"id":"62ecba1709c30ec2c46a2616","rule":"failed","when":"failed","incident":"makespan-failed-ff3c45bd50ecdd899c7b4f71","resolved":false,"severity":"error","title":"synthetic sales (Live) failed: Step 2","at":"2027-01-04T10:56:46.094Z","source":"prod","project":"DWH","environment":"Live","job":"synthetic sales","run":"1","component":"Step 2","error":"synthetic: disk full","details":["It ran for 1m 00s."],"command":"makespan profile --source prod --environment Live --job ''synthetic sales'' --run 1","zone":"UTC"}');
INSERT INTO public.makespan_alert VALUES (5, 'cd486786c615e329fe710908', 'oncall', -7136704160630329714, 'makespan-failed-71350d5e79fdd4017ed10b9e', '5b51d90d0409cd4a73e0881a', 1799063746656, 1799063746662, true, 0, 'pending', 'the server answered 502 Bad Gateway', 5, NULL, '', NULL, '{"id":"cd486786c615e329fe710908","rule":"failed","when":"failed","incident":"makespan-failed-71350d5e79fdd4017ed10b9e","resolved":false,"severity":"error","title":"nightly failed: load","at":"2027-01-04T11:55:46.656Z","source":"batch","job":"nightly","run":"1","component":"load","error":"exit status 3: synthetic: disk full","details":["It ran for 68ms."],"command":"makespan profile --source batch --job nightly --run 1","zone":"UTC"}');
INSERT INTO public.makespan_alert VALUES (6, 'cd486786c615e329fe710908', 'team', -7136704160630329714, 'makespan-failed-71350d5e79fdd4017ed10b9e', '5b51d90d0409cd4a73e0881a', 1799063746656, 1799063746662, true, 0, 'sent', '', 1, 1799063762535, '', NULL, '{"id":"cd486786c615e329fe710908","rule":"failed","when":"failed","incident":"makespan-failed-71350d5e79fdd4017ed10b9e","resolved":false,"severity":"error","title":"nightly failed: load","at":"2027-01-04T11:55:46.656Z","source":"batch","job":"nightly","run":"1","component":"load","error":"exit status 3: synthetic: disk full","details":["It ran for 68ms."],"command":"makespan profile --source batch --job nightly --run 1","zone":"UTC"}');


INSERT INTO public.makespan_attempt VALUES (8, 1, 4, 'rates', 1, 'etl1', 'synthetic', 'failed', 1799063746498, 1799063746588, 1799063746607, NULL, 'exit status 1: synthetic: not ready', 'synthetic: not ready
');
INSERT INTO public.makespan_attempt VALUES (9, 1, 6, 'extract[north]', 1, 'etl1', 'synthetic', 'succeeded', 1799063746498, 1799063746588, 1799063746629, NULL, '', 'synthetic rows of north
');
INSERT INTO public.makespan_attempt VALUES (10, 1, 4, 'rates', 2, 'etl1', 'synthetic', 'succeeded', 1799063746617, 1799063746626, 1799063746632, NULL, '', '');
INSERT INTO public.makespan_attempt VALUES (11, 1, 7, 'extract[süd]', 1, 'etl1', 'synthetic', 'succeeded', 1799063746629, 1799063746629, 1799063746647, NULL, '', 'synthetic rows of süd
');
INSERT INTO public.makespan_attempt VALUES (12, 1, 3, 'load', 1, 'etl1', 'synthetic', 'failed', 1799063746647, 1799063746647, 1799063746652, NULL, 'exit status 3: synthetic: disk full', 'synthetic: disk full
');
INSERT INTO public.makespan_attempt VALUES (13, 1, 5, 'tidy', 1, 'etl1', 'synthetic', 'succeeded', 1799063746652, 1799063746652, 1799063746655, NULL, '', 'synthetic tidying
');


INSERT INTO public.makespan_batch VALUES (16);


INSERT INTO public.makespan_batch_edge VALUES (15, 16, 'succeeded');


INSERT INTO public.makespan_batch_run VALUES (1, 1, 'nightly', 'e201c9be32a1', 'api', 'failed', 2, 2147483647, false, 0, '', NULL, 1799063746498, 1799063746588, 1799063746656, 1799063746656, 1799063746656, 6, 0, 0, 4);
INSERT INTO public.makespan_batch_run VALUES (14, 1, 'weekly', '2ac404d82f4e', 'api', 'queued', 2, 2147483647, false, 0, '', NULL, 1799063806735, NULL, NULL, 1799063806735, 0, 2, 2, 0, 0);


INSERT INTO public.makespan_batch_task VALUES (6, 1, 2, 'extract', 'item', 'north', 'default', 'succeeded', 3000, 0, 0, 0, 1, 0, 10000, false, false, 1799063746498, 1799063746629);
INSERT INTO public.makespan_batch_task VALUES (4, 1, 0, 'rates', 'plain', '', 'default', 'succeeded', 3000, 0, 0, 0, 2, 1, 10, false, false, 1799063746617, 1799063746633);
INSERT INTO public.makespan_batch_task VALUES (7, 1, 2, 'extract', 'item', 'süd', 'default', 'succeeded', 3000, 0, 0, 0, 1, 0, 10000, false, false, 1799063746629, 1799063746647);
INSERT INTO public.makespan_batch_task VALUES (2, 1, 0, 'extract', 'iterator', '{"Role":"item","Items":["north","süd"],"Lists":false,"Concurrent":false,"Done":null,"Usual":null}', 'default', 'succeeded', 3000, 0, 0, 0, 0, 0, 10000, false, false, 1799063746498, 1799063746647);
INSERT INTO public.makespan_batch_task VALUES (3, 1, 0, 'load', 'plain', '', 'default', 'failed', 2000, 0, 0, 0, 1, 0, 10000, false, false, 1799063746647, 1799063746652);
INSERT INTO public.makespan_batch_task VALUES (5, 1, 0, 'tidy', 'plain', '', 'default', 'succeeded', 1000, 0, 0, 0, 1, 0, 10000, false, false, 1799063746652, 1799063746656);
INSERT INTO public.makespan_batch_task VALUES (15, 14, 0, 'first', 'plain', '', 'default', 'ready', 2000, 0, 0, 0, 0, 0, 10000, false, false, 1799063806735, NULL);
INSERT INTO public.makespan_batch_task VALUES (16, 14, 0, 'second', 'plain', '', 'default', 'blocked', 1000, 0, 1, 0, 0, 0, 10000, false, false, NULL, NULL);


INSERT INTO public.makespan_channel VALUES ('team', 0);
INSERT INTO public.makespan_channel VALUES ('oncall', 0);


INSERT INTO public.makespan_dependency VALUES (16777218, 0, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (16777219, 0, 'ended');
INSERT INTO public.makespan_dependency VALUES (16777219, 2, 'failed');
INSERT INTO public.makespan_dependency VALUES (33554433, 0, 'ended');
INSERT INTO public.makespan_dependency VALUES (33554434, 0, 'ended');
INSERT INTO public.makespan_dependency VALUES (33554435, 0, 'ended');
INSERT INTO public.makespan_dependency VALUES (33554436, 1, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554437, 0, 'ended');
INSERT INTO public.makespan_dependency VALUES (33554438, 2, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554439, 3, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554440, 4, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554440, 7, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554441, 8, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554442, 9, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554443, 10, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554444, 0, 'ended');
INSERT INTO public.makespan_dependency VALUES (33554445, 5, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554445, 6, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554445, 10, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554446, 13, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554447, 13, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554448, 12, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554449, 12, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554450, 16, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554450, 17, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554451, 18, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554452, 14, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554452, 15, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554452, 19, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (33554453, 11, 'ended');
INSERT INTO public.makespan_dependency VALUES (33554453, 20, 'ended');
INSERT INTO public.makespan_dependency VALUES (50331648, 1, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331650, 6, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331651, 8, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331652, 13, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331653, 1, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331654, 5, 'failed');
INSERT INTO public.makespan_dependency VALUES (50331655, 1, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331656, 1, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331657, 1, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331658, 1, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331659, 1, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331660, 1, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331661, 2, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331661, 3, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331661, 7, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331661, 9, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331661, 10, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331661, 11, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331661, 12, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (50331662, 4, 'failed');
INSERT INTO public.makespan_dependency VALUES (50331662, 15, 'failed');
INSERT INTO public.makespan_dependency VALUES (50331663, 13, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (134217729, 0, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (134217729, 3, 'succeeded');
INSERT INTO public.makespan_dependency VALUES (134217731, 2, 'failed');
INSERT INTO public.makespan_dependency VALUES (134217732, 1, 'ended');
INSERT INTO public.makespan_dependency VALUES (134217734, 5, 'ended');


INSERT INTO public.makespan_failure VALUES (16777216, 1, 1740796200000, 'synthetic ledger', 'load', 'c', 1, false, 'synthetic: it''s "full"
at C:\data', false);
INSERT INTO public.makespan_failure VALUES (50331648, 3, 1740794466770, 'retail_nightly', 'extract_customers', 'extract_customers#1', 1, true, 'attempt 1, after which it was tried again', true);
INSERT INTO public.makespan_failure VALUES (100663296, 6, 1799060206094, 'synthetic muted', 'Step 1', '1', 1, false, 'synthetic: locked', false);
INSERT INTO public.makespan_failure VALUES (117440512, 7, 1799060206094, 'synthetic sales', 'Step 2', '2', 1, false, 'synthetic: disk full', false);
INSERT INTO public.makespan_failure VALUES (134217728, 8, 1799063746652, 'nightly', 'load', '2', 1, false, 'exit status 3: synthetic: disk full', false);
INSERT INTO public.makespan_failure VALUES (134217729, 8, 1799063746607, 'nightly', 'rates', '3', 1, true, 'exit status 1: synthetic: not ready', true);


INSERT INTO public.makespan_habit VALUES (-8552563524934457941, NULL, 0, '\x');
INSERT INTO public.makespan_habit VALUES (3358339150590098538, NULL, 0, '\xdc9eba85dc68e0d4030206');
INSERT INTO public.makespan_habit VALUES (7331454224992478825, NULL, 0, '\xdc9eba85dc68e0d4030205');
INSERT INTO public.makespan_habit VALUES (-7348637270646438801, NULL, 0, '\x82d7f188dc68310105');
INSERT INTO public.makespan_habit VALUES (-7049193348195850775, NULL, 0, '\xe0c6f4f6a965dafc590100');
INSERT INTO public.makespan_habit VALUES (361237189288908560, NULL, 0, '\x80b4f4f6a96590fe6d0201');
INSERT INTO public.makespan_habit VALUES (-8659004996056035364, NULL, 0, '\x80b4f4f6a96580b41f0118');
INSERT INTO public.makespan_habit VALUES (-7136704160630329714, NULL, 0, '\xb8e0f188dc68440200');


INSERT INTO public.makespan_job VALUES (361237189288908560, 'table', '', '', '', 'synthetic ledger', '');
INSERT INTO public.makespan_job VALUES (-8659004996056035364, 'dbt', '', 'shop', 'prod', 'build', '');
INSERT INTO public.makespan_job VALUES (-7049193348195850775, 'airflow', '', '', '', 'retail_nightly', '');
INSERT INTO public.makespan_job VALUES (-7348637270646438801, 'flow', '', '', '', 'synthetic flow', '');
INSERT INTO public.makespan_job VALUES (-8552563524934457941, 'prod', 'Data', 'DWH', 'Live', 'synthetic running', '');
INSERT INTO public.makespan_job VALUES (7331454224992478825, 'prod', 'Data', 'DWH', 'Live', 'synthetic muted', '');
INSERT INTO public.makespan_job VALUES (3358339150590098538, 'prod', 'Data', 'DWH', 'Live', 'synthetic sales', '');
INSERT INTO public.makespan_job VALUES (-7136704160630329714, 'batch', '', '', '', 'nightly', '');


INSERT INTO public.makespan_load VALUES ('etl1', 1799063746468, 1799063806589, 100, 9.20735, 2.071387);


INSERT INTO public.makespan_run VALUES (1, 1, -6048400951238546378, '', 361237189288908560, '41', 'table', 'unknown', '', 'failed', '', '', '', 'tasks.csv', '', 1740794400000, NULL, 1740794398000, 1740794400000, 1740796202000, NULL, 0, false, 0, true, 4, 3, 1789000, 0);
INSERT INTO public.makespan_run VALUES (2, 2, -6566827185446896293, '', -8659004996056035364, '3f6b1c9e-52d4-4a07-9c1e-8b2a7d40e6f5', 'dbt', 'unknown', '', 'succeeded', '', '', '', 'examples/dbt-synthetic/run_results.json', '', 1740794400000, NULL, NULL, 1740794400000, 1740794914560, NULL, 4, true, 0, true, 22, 22, 664400, 8333109);
INSERT INTO public.makespan_run VALUES (3, 3, 1305314241573076031, '', -7049193348195850775, 'scheduled__2025-03-01T02:00:00+00:00', 'airflow', 'scheduled', '', 'succeeded', '', '', '', 'examples/airflow-synthetic/taskInstances.json', '', 1740794401200, 1740794400000, 1740794400600, 1740794401200, 1740795875338, NULL, 3, true, 0, true, 16, 16, 3455869, NULL);
INSERT INTO public.makespan_run VALUES (4, 4, 1272256411619213966, '', -7348637270646438801, '20270104-115545-jlvy', 'flow', 'api', '', 'succeeded', '', '', 'A partition''s steps take turns, a batch at a time; each is shown as one task of its total time.', '', '', 1799063745985, NULL, NULL, 1799063745985, 1799063746034, NULL, 0, false, 0, false, 8, 7, 44, 9);
INSERT INTO public.makespan_run VALUES (5, 5, 6378850425509955898, '', -8552563524934457941, '3', 'matillion', 'scheduled', 'default', 'running', '', '', '', 'http://127.0.0.1:39737/rest/v1/group/name/Data/project/name/DWH/task/running', '', 1799060146094, NULL, 1799060146094, 1799060146094, NULL, 1799063746000, 0, false, 0, false, 2, 2, 3599906, 20);
INSERT INTO public.makespan_run VALUES (6, 6, -3459292330974394870, '', 7331454224992478825, '2', 'matillion', 'scheduled', 'default', 'failed', 'synthetic: locked', '', '', 'http://127.0.0.1:39737/rest/v1/group/name/Data/project/name/DWH/task/filter/by/end/range/date/2027-01-03/time/23:00/to/date/2027-01-04/time/11:01', '', 1799060146094, NULL, 1799060146094, 1799060146094, 1799060206094, NULL, 0, false, 0, false, 1, 1, 60000, 10);
INSERT INTO public.makespan_run VALUES (7, 7, 359404314402616948, '', 3358339150590098538, '1', 'matillion', 'scheduled', 'default', 'failed', 'synthetic: disk full', '', '', 'http://127.0.0.1:39737/rest/v1/group/name/Data/project/name/DWH/task/filter/by/end/range/date/2027-01-03/time/23:00/to/date/2027-01-04/time/11:01', '', 1799060146094, NULL, 1799060146094, 1799060146094, 1799060206094, NULL, 0, false, 0, false, 2, 2, 60000, 20);
INSERT INTO public.makespan_run VALUES (8, 8, 1799529032029784967, '', -7136704160630329714, '1', 'batch', 'api', 'e201c9be32a1', 'failed', 'load failed', '', '', 'makespan batch', '', 1799063746588, NULL, 1799063746498, 1799063746588, 1799063746656, NULL, 4, false, 0, true, 7, 6, 92, NULL);


INSERT INTO public.makespan_schedule VALUES ('weekly', true, 1799063744468, '0 0 29 2 * UTC');


INSERT INTO public.makespan_server VALUES ('etl1', 'synthetic', 'synthetic', 1, 1799063806449, false, 1, NULL, '{"groups":null,"schedule":[{"from":"00:00","to":"00:00","threads":-1}],"zone":"UTC","jobs":["2ac404d82f4e","e201c9be32a1"],"tuning":"cpu was at 100%"}');


INSERT INTO public.makespan_sight VALUES ('prod', 1799063746244, NULL, '');
INSERT INTO public.makespan_sight VALUES ('batch', 1799063792587, NULL, '');


INSERT INTO public.makespan_silence VALUES (1, '', '', '*muted', '', 1799063746084, 4952663746084, 'synthetic works');


INSERT INTO public.makespan_source VALUES ('prod', '771b6dff25591eab229bb12c45a9d3aec811909c7282b07025a8d0f41412c51c', '{"offset_ms":0,"probed":1799063746000,"projects":{"/group/name/Data/project/name/DWH":{"read":1799063746000,"swept":1799063746000}}}');


INSERT INTO public.makespan_step VALUES (6642019560226367909, NULL, 'extract', NULL, NULL, 'etl1', 'heavy', NULL, 'work', 'succeeded', 1, 0, 0, false, false);
INSERT INTO public.makespan_step VALUES (2042496711994103829, NULL, 'Zürich 東京', NULL, NULL, 'etl1', NULL, NULL, 'work', 'succeeded', 1, 0, 0, false, true);
INSERT INTO public.makespan_step VALUES (8757737884911000507, NULL, 'load', NULL, NULL, 'etl2', NULL, NULL, 'work', 'failed', 2, 0, 0, false, true);
INSERT INTO public.makespan_step VALUES (-155361281422972756, NULL, 'tidy', NULL, NULL, 'etl2', NULL, NULL, 'work', 'succeeded', 1, 0, 0, false, true);
INSERT INTO public.makespan_step VALUES (3177924674304698833, NULL, 'shop-on-run-start-0', 'operation', NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 22, false, true);
INSERT INTO public.makespan_step VALUES (586663315514498941, NULL, 'stg_payments', 'model', NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 19, false, true);
INSERT INTO public.makespan_step VALUES (1768274795786370158, NULL, 'stg_customers', 'model', NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 21, false, true);
INSERT INTO public.makespan_step VALUES (1636729029091420479, NULL, 'stg_orders', 'model', NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 20, false, true);
INSERT INTO public.makespan_step VALUES (-1697847046932606163, NULL, 'not_null_stg_payments_order_id', 'test', NULL, NULL, NULL, NULL, 'validation', 'succeeded', 0, 0, 16, false, true);
INSERT INTO public.makespan_step VALUES (-8085382662707782786, NULL, 'country_codes', 'seed', NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 17, false, true);
INSERT INTO public.makespan_step VALUES (7560590952276275120, NULL, 'unique_stg_customers_id', 'test', NULL, NULL, NULL, NULL, 'validation', 'succeeded', 0, 0, 14, false, true);
INSERT INTO public.makespan_step VALUES (6827855937755446818, NULL, 'unique_stg_orders_id', 'test', NULL, NULL, NULL, NULL, 'validation', 'succeeded', 0, 0, 13, false, true);
INSERT INTO public.makespan_step VALUES (-6627907628924052733, NULL, 'orders.refunds_reduce_the_total', 'unit_test', NULL, NULL, NULL, NULL, 'validation', 'succeeded', 0, 0, 10, false, true);
INSERT INTO public.makespan_step VALUES (8055559360191218139, NULL, 'orders', 'model', NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 9, false, true);
INSERT INTO public.makespan_step VALUES (-102149009142578980, NULL, 'unique_orders_id', 'test', NULL, NULL, NULL, NULL, 'validation', 'succeeded', 0, 0, 7, false, true);
INSERT INTO public.makespan_step VALUES (-4534437999950430265, NULL, 'daily_revenue', 'model', NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 5, false, true);
INSERT INTO public.makespan_step VALUES (-1369227405649421630, NULL, 'stg_web_events', 'model', NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 18, false, true);
INSERT INTO public.makespan_step VALUES (719663030868164910, NULL, 'customers', 'model', NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 6, false, true);
INSERT INTO public.makespan_step VALUES (4132882989461040674, NULL, 'unique_customers_id', 'test', NULL, NULL, NULL, NULL, 'validation', 'succeeded', 0, 0, 3, false, true);
INSERT INTO public.makespan_step VALUES (-6449168178341704158, NULL, 'relationships_orders_customer_id', 'test', NULL, NULL, NULL, NULL, 'validation', 'succeeded', 0, 0, 4, false, true);
INSERT INTO public.makespan_step VALUES (1014877219059440096, NULL, 'not_null_stg_web_events_id', 'test', NULL, NULL, NULL, NULL, 'validation', 'succeeded', 0, 0, 15, false, true);
INSERT INTO public.makespan_step VALUES (-8431576047825208007, NULL, 'unique_stg_web_events_id', 'test', NULL, NULL, NULL, NULL, 'validation', 'succeeded', 0, 0, 12, false, true);
INSERT INTO public.makespan_step VALUES (3233123810583667301, NULL, 'sessions', 'model', NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 11, false, true);
INSERT INTO public.makespan_step VALUES (-3952440884576687814, NULL, 'unique_sessions_id', 'test', NULL, NULL, NULL, NULL, 'validation', 'succeeded', 0, 0, 8, false, true);
INSERT INTO public.makespan_step VALUES (-2761615508415249019, NULL, 'attribution', 'model', NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 2, false, true);
INSERT INTO public.makespan_step VALUES (6044971706904853022, NULL, 'shop-on-run-end-0', 'operation', NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 1, false, true);
INSERT INTO public.makespan_step VALUES (6447258911753806217, NULL, 'archive_logs', 'BashOperator', NULL, 'worker-1', 'warehouse', NULL, 'work', 'succeeded', 1, 1, 1, false, true);
INSERT INTO public.makespan_step VALUES (3874227959404417634, NULL, 'check_sources', 'PythonOperator', NULL, 'worker-1', 'warehouse', NULL, 'work', 'succeeded', 1, 1, 12, false, true);
INSERT INTO public.makespan_step VALUES (-6038061550298862481, NULL, 'dim_customer', 'SQLExecuteQueryOperator', NULL, 'worker-1', 'warehouse', NULL, 'work', 'succeeded', 1, 1, 5, false, true);
INSERT INTO public.makespan_step VALUES (-5036352302816344684, NULL, 'dim_product', 'SQLExecuteQueryOperator', NULL, 'worker-1', 'warehouse', NULL, 'work', 'succeeded', 1, 1, 5, false, true);
INSERT INTO public.makespan_step VALUES (-4510122556805421309, NULL, 'export_finance', 'PythonOperator', NULL, 'worker-1', 'warehouse', NULL, 'work', 'succeeded', 1, 1, 2, false, true);
INSERT INTO public.makespan_step VALUES (-2309513808837580767, NULL, 'extract_customers', 'PythonOperator', NULL, 'worker-1', 'warehouse', NULL, 'work', 'failed', 1, 1, 6, false, true);
INSERT INTO public.makespan_step VALUES (-1934063985671740648, NULL, 'extract_customers', 'PythonOperator', NULL, 'worker-1', 'warehouse', NULL, 'work', 'succeeded', 2, 1, 6, false, true);
INSERT INTO public.makespan_step VALUES (-2239105223039658210, NULL, 'extract_orders', 'PythonOperator', NULL, 'worker-1', 'warehouse', NULL, 'work', 'succeeded', 1, 1, 5, false, true);
INSERT INTO public.makespan_step VALUES (-6817259906797206840, NULL, 'extract_products', 'PythonOperator', NULL, 'worker-1', 'warehouse', NULL, 'work', 'succeeded', 1, 1, 6, false, true);
INSERT INTO public.makespan_step VALUES (8531095087032088666, NULL, 'extract_stores', 'PythonOperator', NULL, 'worker-1', 'warehouse', NULL, 'work', 'succeeded', 1, 1, 5, false, true);
INSERT INTO public.makespan_step VALUES (-3216311411878443342, NULL, 'fact_sales', 'SQLExecuteQueryOperator', NULL, 'worker-1', 'warehouse', NULL, 'work', 'succeeded', 1, 1, 4, false, true);
INSERT INTO public.makespan_step VALUES (1072115122443843169, NULL, 'page_on_call', 'PythonOperator', NULL, NULL, 'warehouse', NULL, 'work', 'skipped', 0, 1, 1, true, true);
INSERT INTO public.makespan_step VALUES (2050144705323601748, NULL, 'sales_report', 'SQLExecuteQueryOperator', NULL, 'worker-1', 'warehouse', NULL, 'work', 'succeeded', 1, 1, 2, false, true);
INSERT INTO public.makespan_step VALUES (-4631381288053546284, NULL, 'plan', NULL, NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 0, false, true);
INSERT INTO public.makespan_step VALUES (-5813095819466731641, NULL, 'partition 1', NULL, NULL, NULL, NULL, NULL, 'call', 'succeeded', 0, 0, 0, false, false);
INSERT INTO public.makespan_step VALUES (8075143940545036626, NULL, 'read', NULL, NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 0, false, true);
INSERT INTO public.makespan_step VALUES (2917884387870307566, NULL, 'filter', NULL, NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 0, false, true);
INSERT INTO public.makespan_step VALUES (-1755624381995742166, NULL, 'write', NULL, NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 0, false, true);
INSERT INTO public.makespan_step VALUES (-384916706381962039, NULL, 'publish', NULL, NULL, NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 0, false, true);
INSERT INTO public.makespan_step VALUES (-7372350988923746032, 'synthetic running', 'Step 1', 'EXECUTE_ORCHESTRATION', '1', NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 0, false, true);
INSERT INTO public.makespan_step VALUES (2144339814740140829, 'synthetic running', 'Step 2', 'EXECUTE_ORCHESTRATION', '1', NULL, NULL, NULL, 'work', 'running', 0, 0, 0, false, true);
INSERT INTO public.makespan_step VALUES (5339307475405486016, 'synthetic muted', 'Step 1', 'EXECUTE_ORCHESTRATION', '1', NULL, NULL, NULL, 'work', 'failed', 0, 0, 0, false, true);
INSERT INTO public.makespan_step VALUES (1523562443289499232, 'synthetic sales', 'Step 1', 'EXECUTE_ORCHESTRATION', '1', NULL, NULL, NULL, 'work', 'succeeded', 0, 0, 0, false, true);
INSERT INTO public.makespan_step VALUES (6709332518296751597, 'synthetic sales', 'Step 2', 'EXECUTE_ORCHESTRATION', '1', NULL, NULL, NULL, 'work', 'failed', 0, 0, 0, false, true);
INSERT INTO public.makespan_step VALUES (3650580654121990895, NULL, 'extract', NULL, NULL, NULL, 'default', NULL, 'iterator', 'succeeded', 0, 0, 3000, false, false);
INSERT INTO public.makespan_step VALUES (4885453742772714172, NULL, 'load', NULL, NULL, 'etl1', 'default', NULL, 'work', 'failed', 1, 0, 2000, false, true);
INSERT INTO public.makespan_step VALUES (3979675711491144757, NULL, 'rates', NULL, NULL, 'etl1', 'default', NULL, 'work', 'failed', 1, 0, 3000, false, true);
INSERT INTO public.makespan_step VALUES (9133669747730733452, NULL, 'rates', NULL, NULL, 'etl1', 'default', NULL, 'work', 'succeeded', 2, 0, 3000, false, true);
INSERT INTO public.makespan_step VALUES (6994465292903178249, NULL, 'tidy', NULL, NULL, 'etl1', 'default', NULL, 'work', 'succeeded', 1, 0, 1000, false, true);
INSERT INTO public.makespan_step VALUES (3831188381664562062, NULL, 'extract[north]', NULL, NULL, 'etl1', 'default', NULL, 'work', 'succeeded', 1, 0, 3000, false, true);
INSERT INTO public.makespan_step VALUES (-5362002049690816445, NULL, 'extract[süd]', NULL, NULL, 'etl1', 'default', NULL, 'work', 'succeeded', 1, 0, 3000, false, true);


INSERT INTO public.makespan_store VALUES (3, '7GHWX2UV7N6JNWTJK6DFAGYAWJ', 8, 1802000, 8);


INSERT INTO public.makespan_task VALUES (16777216, 6642019560226367909, NULL, NULL, 0, 250250, 5000000000, -2000, 'a', NULL);
INSERT INTO public.makespan_task VALUES (16777217, 2042496711994103829, NULL, 0, 1000, 240000, 0, NULL, 'b', NULL);
INSERT INTO public.makespan_task VALUES (16777218, 8757737884911000507, NULL, NULL, 251000, 1800000, NULL, NULL, 'c', 'synthetic: it''s "full"
at C:\data');
INSERT INTO public.makespan_task VALUES (16777219, -155361281422972756, NULL, NULL, 1801000, 1802000, NULL, NULL, 'd', NULL);
INSERT INTO public.makespan_task VALUES (33554432, 3177924674304698833, NULL, NULL, 60, 1360, NULL, NULL, 'operation.shop.shop-on-run-start-0', NULL);
INSERT INTO public.makespan_task VALUES (33554433, 586663315514498941, NULL, NULL, 1378, 3278, NULL, NULL, 'model.shop.stg_payments', NULL);
INSERT INTO public.makespan_task VALUES (33554434, 1768274795786370158, NULL, NULL, 1378, 3478, NULL, NULL, 'model.shop.stg_customers', NULL);
INSERT INTO public.makespan_task VALUES (33554435, 1636729029091420479, NULL, NULL, 1378, 3978, NULL, NULL, 'model.shop.stg_orders', NULL);
INSERT INTO public.makespan_task VALUES (33554436, -1697847046932606163, NULL, NULL, 3486, 6286, NULL, NULL, 'test.shop.not_null_stg_payments_order_id.4d4239b2b9', NULL);
INSERT INTO public.makespan_task VALUES (33554437, -8085382662707782786, NULL, NULL, 3286, 6486, 249, NULL, 'seed.shop.country_codes', NULL);
INSERT INTO public.makespan_task VALUES (33554438, 7560590952276275120, NULL, NULL, 3986, 7386, NULL, NULL, 'test.shop.unique_stg_customers_id.515ad933c2', NULL);
INSERT INTO public.makespan_task VALUES (33554439, 6827855937755446818, NULL, NULL, 6294, 12494, NULL, NULL, 'test.shop.unique_stg_orders_id.7c2bc1ad93', NULL);
INSERT INTO public.makespan_task VALUES (33554440, -6627907628924052733, NULL, NULL, 12502, 14102, NULL, NULL, 'unit_test.shop.orders.refunds_reduce_the_total', NULL);
INSERT INTO public.makespan_task VALUES (33554441, 8055559360191218139, NULL, NULL, 14106, 72406, 1264000, NULL, 'model.shop.orders', NULL);
INSERT INTO public.makespan_task VALUES (33554442, -102149009142578980, NULL, NULL, 72414, 77514, NULL, NULL, 'test.shop.unique_orders_id.7c0a2108d0', NULL);
INSERT INTO public.makespan_task VALUES (33554443, -4534437999950430265, NULL, NULL, 77522, 90022, 1460, NULL, 'model.shop.daily_revenue', NULL);
INSERT INTO public.makespan_task VALUES (33554444, -1369227405649421630, NULL, NULL, 1378, 97778, 4812000, NULL, 'model.shop.stg_web_events', NULL);
INSERT INTO public.makespan_task VALUES (33554445, 719663030868164910, NULL, NULL, 77522, 102322, 88400, NULL, 'model.shop.customers', NULL);
INSERT INTO public.makespan_task VALUES (33554446, 4132882989461040674, NULL, NULL, 102330, 104530, NULL, NULL, 'test.shop.unique_customers_id.44ee17994a', NULL);
INSERT INTO public.makespan_task VALUES (33554447, -6449168178341704158, NULL, NULL, 102330, 111030, NULL, NULL, 'test.shop.relationships_orders_customer_id.f2f9a1a44d', NULL);
INSERT INTO public.makespan_task VALUES (33554448, 1014877219059440096, NULL, NULL, 97786, 112386, NULL, NULL, 'test.shop.not_null_stg_web_events_id.ee2004160c', NULL);
INSERT INTO public.makespan_task VALUES (33554449, -8431576047825208007, NULL, NULL, 97786, 285086, NULL, NULL, 'test.shop.unique_stg_web_events_id.e1d28bf230', NULL);
INSERT INTO public.makespan_task VALUES (33554450, 3233123810583667301, NULL, NULL, 285094, 426794, 903000, NULL, 'model.shop.sessions', NULL);
INSERT INTO public.makespan_task VALUES (33554451, -3952440884576687814, NULL, NULL, 426802, 436202, NULL, NULL, 'test.shop.unique_sessions_id.926a1e4d5b', NULL);
INSERT INTO public.makespan_task VALUES (33554452, -2761615508415249019, NULL, NULL, 436210, 510110, 1264000, NULL, 'model.shop.attribution', NULL);
INSERT INTO public.makespan_task VALUES (33554453, 6044971706904853022, NULL, NULL, 510120, 514520, NULL, NULL, 'operation.shop.shop-on-run-end-0', NULL);
INSERT INTO public.makespan_task VALUES (50331648, 6447258911753806217, NULL, NULL, 572948, 1473238, NULL, 25350, 'archive_logs', NULL);
INSERT INTO public.makespan_task VALUES (50331649, 3874227959404417634, NULL, NULL, 198, 25349, NULL, 100, 'check_sources', NULL);
INSERT INTO public.makespan_task VALUES (50331650, -6038061550298862481, NULL, NULL, 436556, 646953, NULL, 338450, 'dim_customer', NULL);
INSERT INTO public.makespan_task VALUES (50331651, -5036352302816344684, NULL, NULL, 442676, 572723, NULL, 121300, 'dim_product', NULL);
INSERT INTO public.makespan_task VALUES (50331652, -4510122556805421309, NULL, NULL, 1168747, 1279328, NULL, 1168670, 'export_finance', NULL);
INSERT INTO public.makespan_task VALUES (50331653, -2309513808837580767, NULL, NULL, 25497, 65570, NULL, 25350, 'extract_customers#1', 'attempt 1, after which it was tried again');
INSERT INTO public.makespan_task VALUES (50331654, -1934063985671740648, NULL, NULL, 187063, 337890, NULL, 126350, 'extract_customers', NULL);
INSERT INTO public.makespan_task VALUES (50331655, -2239105223039658210, NULL, NULL, 25408, 435916, NULL, 25350, 'extract_orders', NULL);
INSERT INTO public.makespan_task VALUES (50331656, -6817259906797206840, NULL, NULL, 25480, 120846, NULL, 25350, 'extract_products', NULL);
INSERT INTO public.makespan_task VALUES (50331657, 8531095087032088666, NULL, NULL, 65805, 186239, NULL, 25350, 'extract_stores[0]', NULL);
INSERT INTO public.makespan_task VALUES (50331658, 8531095087032088666, NULL, NULL, 121360, 301451, NULL, 25350, 'extract_stores[1]', NULL);
INSERT INTO public.makespan_task VALUES (50331659, 8531095087032088666, NULL, NULL, 302158, 442381, NULL, 25350, 'extract_stores[2]', NULL);
INSERT INTO public.makespan_task VALUES (50331660, 8531095087032088666, NULL, NULL, 338594, 599541, NULL, 25350, 'extract_stores[3]', NULL);
INSERT INTO public.makespan_task VALUES (50331661, -3216311411878443342, NULL, NULL, 647581, 1167699, NULL, 647510, 'fact_sales', NULL);
INSERT INTO public.makespan_task VALUES (50331662, 1072115122443843169, NULL, NULL, 1473638, 1473638, NULL, NULL, 'page_on_call', NULL);
INSERT INTO public.makespan_task VALUES (50331663, 2050144705323601748, NULL, NULL, 1168766, 1329582, NULL, 1168670, 'sales_report', NULL);
INSERT INTO public.makespan_task VALUES (67108864, -4631381288053546284, 1, NULL, 0, 26, NULL, NULL, NULL, NULL);
INSERT INTO public.makespan_task VALUES (67108865, -5813095819466731641, 2, NULL, 30, 41, NULL, NULL, NULL, NULL);
INSERT INTO public.makespan_task VALUES (67108866, 8075143940545036626, 3, 1, 30, 31, 3, NULL, NULL, NULL);
INSERT INTO public.makespan_task VALUES (67108867, 2917884387870307566, 4, 1, 30, 30, 2, NULL, NULL, NULL);
INSERT INTO public.makespan_task VALUES (67108868, -1755624381995742166, 5, 1, 30, 40, 2, NULL, NULL, NULL);
INSERT INTO public.makespan_task VALUES (67108869, 2917884387870307566, 6, 1, 30, 30, 0, NULL, NULL, NULL);
INSERT INTO public.makespan_task VALUES (67108870, -1755624381995742166, 7, 1, 30, 30, 0, NULL, NULL, NULL);
INSERT INTO public.makespan_task VALUES (67108871, -384916706381962039, 8, NULL, 42, 49, 2, NULL, NULL, NULL);
INSERT INTO public.makespan_task VALUES (83886080, -7372350988923746032, 1, NULL, 0, 0, 10, NULL, NULL, NULL);
INSERT INTO public.makespan_task VALUES (83886081, 2144339814740140829, 2, NULL, 0, NULL, 10, NULL, NULL, NULL);
INSERT INTO public.makespan_task VALUES (100663296, 5339307475405486016, 1, NULL, 0, 60000, 10, NULL, NULL, 'synthetic: locked');
INSERT INTO public.makespan_task VALUES (117440512, 1523562443289499232, 1, NULL, 0, 30000, 10, NULL, NULL, NULL);
INSERT INTO public.makespan_task VALUES (117440513, 6709332518296751597, 2, NULL, 30000, 60000, 10, NULL, NULL, 'synthetic: disk full');
INSERT INTO public.makespan_task VALUES (134217728, 3650580654121990895, 1, NULL, 0, 59, NULL, NULL, NULL, NULL);
INSERT INTO public.makespan_task VALUES (134217729, 4885453742772714172, 2, NULL, 59, 64, NULL, 59, NULL, 'exit status 3: synthetic: disk full');
INSERT INTO public.makespan_task VALUES (134217730, 3979675711491144757, 3, NULL, 0, 19, NULL, -90, NULL, 'exit status 1: synthetic: not ready');
INSERT INTO public.makespan_task VALUES (134217731, 9133669747730733452, 4, NULL, 38, 44, NULL, 29, NULL, NULL);
INSERT INTO public.makespan_task VALUES (134217732, 6994465292903178249, 5, NULL, 64, 67, NULL, 64, NULL, NULL);
INSERT INTO public.makespan_task VALUES (134217733, 3831188381664562062, 6, 0, 0, 41, NULL, -90, NULL, NULL);
INSERT INTO public.makespan_task VALUES (134217734, -5362002049690816445, 7, 0, 41, 59, NULL, 41, NULL, NULL);


INSERT INTO public.river_job VALUES (3, 'completed', 1, 1, '2027-01-04 11:55:46.562177+00', '2027-01-04 11:55:46.550023+00', '2027-01-04 11:55:46.563261+00', '2027-01-04 11:55:46.550023+00', 1, '{}', '{synthetic_2027_01_04T11_55_46_449063}', NULL, 'makespan_wake', '{}', 'makespan_113ee1e3e8b95dc3108dc521', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (2, 'completed', 1, 300, '2027-01-04 11:55:46.472038+00', '2027-01-04 11:55:46.318766+00', '2027-01-04 11:55:46.576653+00', '2027-01-04 11:55:46.318766+00', 1, '{"channel": "team"}', '{synthetic_2027_01_04T11_55_46_449063}', NULL, 'makespan_delivery', '{}', 'makespan_alerts', '{}', '\x4f21b01196326825fea53a09227a5336e21c30a60d93f2166c0fff6fd3b1e11e', B'11110001');
INSERT INTO public.river_job VALUES (8, 'completed', 1, 300, '2027-01-04 11:56:02.504678+00', '2027-01-04 11:56:02.50198+00', '2027-01-04 11:56:02.537827+00', '2027-01-04 11:56:02.50198+00', 1, '{"channel": "team"}', '{synthetic_2027_01_04T11_55_46_449063}', NULL, 'makespan_delivery', '{}', 'makespan_alerts', '{}', '\x4f21b01196326825fea53a09227a5336e21c30a60d93f2166c0fff6fd3b1e11e', B'11110001');
INSERT INTO public.river_job VALUES (1, 'retryable', 6, 300, '2027-01-04 11:56:20.112379+00', '2027-01-04 11:55:46.313763+00', NULL, '2027-01-04 11:56:52.129505+00', 1, '{"channel": "oncall"}', '{synthetic_2027_01_04T11_55_46_449063,synthetic_2027_01_04T11_55_46_449063,synthetic_2027_01_04T11_55_46_449063,synthetic_2027_01_04T11_55_46_449063,synthetic_2027_01_04T11_55_46_449063,synthetic_2027_01_04T11_55_46_449063}', '{"{\"at\": \"2027-01-04T11:55:46.487824875Z\", \"error\": \"channel oncall: 1 alert not delivered yet, and will be tried again: the server answered 502 Bad Gateway\", \"trace\": \"\", \"attempt\": 1}","{\"at\": \"2027-01-04T11:55:48.648775136Z\", \"error\": \"channel oncall: 2 alerts not delivered yet, and will be tried again: the server answered 502 Bad Gateway\", \"trace\": \"\", \"attempt\": 2}","{\"at\": \"2027-01-04T11:55:50.744850808Z\", \"error\": \"channel oncall: 2 alerts not delivered yet, and will be tried again: the server answered 502 Bad Gateway\", \"trace\": \"\", \"attempt\": 3}","{\"at\": \"2027-01-04T11:55:54.894260605Z\", \"error\": \"channel oncall: 2 alerts not delivered yet, and will be tried again: the server answered 502 Bad Gateway\", \"trace\": \"\", \"attempt\": 4}","{\"at\": \"2027-01-04T11:56:03.315456797Z\", \"error\": \"channel oncall: 2 alerts not delivered yet, and will be tried again: the server answered 502 Bad Gateway\", \"trace\": \"\", \"attempt\": 5}","{\"at\": \"2027-01-04T11:56:20.113131311Z\", \"error\": \"channel oncall: 2 alerts not delivered yet, and will be tried again: the server answered 502 Bad Gateway\", \"trace\": \"\", \"attempt\": 6}"}', 'makespan_delivery', '{}', 'makespan_alerts', '{}', '\x3f500b963efeebb9f00b6c1f5b7baa1ac59256a4d131edf7a80c5aae48930ba7', B'11110001');


INSERT INTO public.river_migration VALUES ('main', 1, '2027-01-04 11:55:46.183658+00');
INSERT INTO public.river_migration VALUES ('main', 2, '2027-01-04 11:55:46.190816+00');
INSERT INTO public.river_migration VALUES ('main', 3, '2027-01-04 11:55:46.207648+00');
INSERT INTO public.river_migration VALUES ('main', 4, '2027-01-04 11:55:46.214766+00');
INSERT INTO public.river_migration VALUES ('main', 5, '2027-01-04 11:55:46.216852+00');
INSERT INTO public.river_migration VALUES ('main', 6, '2027-01-04 11:55:46.223737+00');
INSERT INTO public.river_migration VALUES ('main', 7, '2027-01-04 11:55:46.235976+00');
INSERT INTO public.river_migration VALUES ('main', 8, '2027-01-04 11:55:46.239382+00');


INSERT INTO public.river_queue VALUES ('makespan_alerts', '2027-01-04 11:55:46.4555+00', '{}', NULL, '2027-01-04 11:55:46.4555+00');
INSERT INTO public.river_queue VALUES ('makespan_113ee1e3e8b95dc3108dc521', '2027-01-04 11:55:46.460098+00', '{}', NULL, '2027-01-04 11:55:46.460098+00');


SELECT pg_catalog.setval('public.river_job_id_seq', 10, true);


SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);


ALTER TABLE ONLY public.makespan_alert
    ADD CONSTRAINT makespan_alert_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.makespan_attempt
    ADD CONSTRAINT makespan_attempt_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.makespan_batch_edge
    ADD CONSTRAINT makespan_batch_edge_pkey PRIMARY KEY (depends_on, task);


ALTER TABLE ONLY public.makespan_batch_run
    ADD CONSTRAINT makespan_batch_run_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.makespan_batch_task
    ADD CONSTRAINT makespan_batch_task_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.makespan_channel
    ADD CONSTRAINT makespan_channel_pkey PRIMARY KEY (name);


ALTER TABLE ONLY public.makespan_dependency
    ADD CONSTRAINT makespan_dependency_pkey PRIMARY KEY (task, depends_on, outcome);


ALTER TABLE ONLY public.makespan_failure
    ADD CONSTRAINT makespan_failure_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.makespan_habit
    ADD CONSTRAINT makespan_habit_pkey PRIMARY KEY (job);


ALTER TABLE ONLY public.makespan_job
    ADD CONSTRAINT makespan_job_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.makespan_load
    ADD CONSTRAINT makespan_load_pkey PRIMARY KEY (server, from_ms);


ALTER TABLE ONLY public.makespan_run
    ADD CONSTRAINT makespan_run_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.makespan_schedule
    ADD CONSTRAINT makespan_schedule_pkey PRIMARY KEY (job);


ALTER TABLE ONLY public.makespan_server
    ADD CONSTRAINT makespan_server_pkey PRIMARY KEY (name);


ALTER TABLE ONLY public.makespan_sight
    ADD CONSTRAINT makespan_sight_pkey PRIMARY KEY (source);


ALTER TABLE ONLY public.makespan_silence
    ADD CONSTRAINT makespan_silence_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.makespan_source
    ADD CONSTRAINT makespan_source_pkey PRIMARY KEY (name);


ALTER TABLE ONLY public.makespan_step
    ADD CONSTRAINT makespan_step_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.makespan_task
    ADD CONSTRAINT makespan_task_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);


ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);


ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);


CREATE UNIQUE INDEX makespan_alert_by_event ON public.makespan_alert USING btree (event, channel);


CREATE INDEX makespan_alert_open ON public.makespan_alert USING btree (job) WHERE is_open;


CREATE INDEX makespan_alert_undelivered ON public.makespan_alert USING btree (channel, id) WHERE (state = ANY (ARRAY['pending'::text, 'refused'::text]));


CREATE INDEX makespan_alert_unresolved ON public.makespan_alert USING btree (channel, incident) WHERE (sent_as <> ''::text);


CREATE INDEX makespan_attempt_by_run ON public.makespan_attempt USING btree (run);


CREATE INDEX makespan_attempt_open ON public.makespan_attempt USING btree (instance) WHERE (end_ms IS NULL);


CREATE INDEX makespan_batch_run_active ON public.makespan_batch_run USING btree (job) WHERE (end_ms IS NULL);


CREATE UNIQUE INDEX makespan_batch_run_by_due ON public.makespan_batch_run USING btree (job, due_ms);


CREATE UNIQUE INDEX makespan_batch_run_by_number ON public.makespan_batch_run USING btree (job, number);


CREATE INDEX makespan_batch_task_by_run ON public.makespan_batch_task USING btree (run);


CREATE INDEX makespan_batch_task_delayed ON public.makespan_batch_task USING btree (ready_ms) WHERE (state = 'delayed'::text);


CREATE INDEX makespan_batch_task_ready ON public.makespan_batch_task USING btree (run, task_group, remaining DESC, id) WHERE (state = 'ready'::text);


CREATE INDEX makespan_failure_by_time ON public.makespan_failure USING btree (at_ms);


CREATE INDEX makespan_habit_by_time ON public.makespan_habit USING btree (missed_ms);


CREATE INDEX makespan_run_by_change ON public.makespan_run USING btree (change);


CREATE INDEX makespan_run_by_id ON public.makespan_run USING btree (native_id, job);


CREATE INDEX makespan_run_by_job ON public.makespan_run USING btree (job, began_ms);


CREATE INDEX makespan_run_by_time ON public.makespan_run USING btree (began_ms);


CREATE INDEX makespan_run_unfinished ON public.makespan_run USING btree (job) WHERE (end_ms IS NULL);


CREATE INDEX river_job_args_index ON public.river_job USING gin (args);


CREATE INDEX river_job_kind ON public.river_job USING btree (kind);


CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);


CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);


CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);


CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));


CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);


CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);


