SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE EXTENSION IF NOT EXISTS schema_profile WITH SCHEMA public;


COMMENT ON EXTENSION schema_profile IS 'measures data files and renders the DDL that fits them';


CREATE FUNCTION public.add_t_sql_profile_column_legacy(known integer, ordinal integer, label character varying, kind character varying, formula character varying, width integer, digits integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
    insert into t_sql_profile_column values (known, ordinal, label, kind, formula, width, digits);
end $$;


ALTER FUNCTION public.add_t_sql_profile_column_legacy(known integer, ordinal integer, label character varying, kind character varying, formula character varying, width integer, digits integer) OWNER TO postgres;

CREATE FUNCTION public.clear_t_sql_profile_columns_legacy(known integer) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
    delete from t_sql_profile_column c where c.profile_id = known;
end $$;


ALTER FUNCTION public.clear_t_sql_profile_columns_legacy(known integer) OWNER TO postgres;

CREATE FUNCTION public.upsert_t_sql_profile_table_legacy(known integer, kind character varying, label character varying, place character varying, object character varying, author character varying, editor character varying, extra character varying) RETURNS integer
    LANGUAGE plpgsql
    AS $$
begin
    if known <> 0 then
        update t_sql_profile_table
           set (profile_type, profile_name, data_object_path, data_object_name, updated_by, agent_arg_data)
             = (kind, label, place, object, editor, extra)
         where profile_id = known;
        return known;
    end if;
    insert into t_sql_profile_table values (default, kind, label, place, object, author, editor, extra);
    return currval('seq_profile_id');
end $$;


ALTER FUNCTION public.upsert_t_sql_profile_table_legacy(known integer, kind character varying, label character varying, place character varying, object character varying, author character varying, editor character varying, extra character varying) OWNER TO postgres;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.items (
    id integer NOT NULL,
    label integer,
    price numeric(8,2)
);


ALTER TABLE public.items OWNER TO postgres;

CREATE VIEW public.scripts AS
 SELECT render_ddl.statement
   FROM public.render_ddl(public.find_profile('orders'::text), 'postgresql'::text) render_ddl(statement)
UNION ALL
 SELECT profile_source.column_name AS statement
   FROM public.profile_source('a int'::text, 'columns'::text) profile_source(column_order, column_name, column_data_type, column_length, column_decimal_digits, column_precision, logical_type, max_length, max_chars, declared_length, nullable, null_count, row_count, is_partition);


ALTER TABLE public.scripts OWNER TO postgres;

CREATE SEQUENCE public.seq_profile_id
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


ALTER TABLE public.seq_profile_id OWNER TO postgres;

CREATE TABLE public.t_sql_profile_change (
    profile_id bigint NOT NULL,
    version integer NOT NULL,
    "position" integer NOT NULL,
    changed_at timestamp with time zone NOT NULL,
    column_name text NOT NULL,
    change text NOT NULL,
    old_value text,
    new_value text,
    severity text NOT NULL,
    first_file text,
    create_ts timestamp without time zone DEFAULT now() NOT NULL,
    last_upd_ts timestamp without time zone DEFAULT now() NOT NULL,
    created_by_user character varying(64) DEFAULT CURRENT_USER,
    upd_by_user character varying(64) DEFAULT CURRENT_USER
);


ALTER TABLE public.t_sql_profile_change OWNER TO postgres;

COMMENT ON TABLE public.t_sql_profile_change IS 'The changes that led to each recorded version.';


CREATE TABLE public.t_sql_profile_change_log (
    change_id bigint NOT NULL,
    table_name text NOT NULL,
    changes jsonb NOT NULL,
    applied_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    create_ts timestamp without time zone DEFAULT now() NOT NULL,
    last_upd_ts timestamp without time zone DEFAULT now() NOT NULL,
    created_by_user character varying(64) DEFAULT CURRENT_USER,
    upd_by_user character varying(64) DEFAULT CURRENT_USER
);


ALTER TABLE public.t_sql_profile_change_log OWNER TO postgres;

COMMENT ON TABLE public.t_sql_profile_change_log IS 'The change lists that were applied to tables.';


ALTER TABLE public.t_sql_profile_change_log ALTER COLUMN change_id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.t_sql_profile_change_log_change_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


COMMENT ON SEQUENCE public.t_sql_profile_change_log_change_id_seq IS 'Numbers the applied change lists.';


CREATE TABLE public.t_sql_profile_column (
    profile_id integer,
    column_order integer,
    column_name character varying(1024),
    column_data_type character varying(256),
    column_expression character varying,
    column_length integer,
    column_decimal_digits integer
);


ALTER TABLE public.t_sql_profile_column OWNER TO postgres;

CREATE TABLE public.t_sql_profile_file (
    profile_id bigint NOT NULL,
    stamp bigint NOT NULL,
    path text NOT NULL,
    size bigint NOT NULL,
    modified_ns bigint NOT NULL,
    etag text,
    layout bigint NOT NULL,
    row_count bigint NOT NULL,
    figures json,
    create_ts timestamp without time zone DEFAULT now() NOT NULL,
    last_upd_ts timestamp without time zone DEFAULT now() NOT NULL,
    created_by_user character varying(64) DEFAULT CURRENT_USER,
    upd_by_user character varying(64) DEFAULT CURRENT_USER
);


ALTER TABLE public.t_sql_profile_file OWNER TO postgres;

COMMENT ON TABLE public.t_sql_profile_file IS 'The files that a profile''s last save read, by their paths below its source.';


CREATE TABLE public.t_sql_profile_format (
    format integer NOT NULL,
    create_ts timestamp without time zone DEFAULT now() NOT NULL,
    last_upd_ts timestamp without time zone DEFAULT now() NOT NULL,
    created_by_user character varying(64) DEFAULT CURRENT_USER,
    upd_by_user character varying(64) DEFAULT CURRENT_USER
);


ALTER TABLE public.t_sql_profile_format OWNER TO postgres;

COMMENT ON TABLE public.t_sql_profile_format IS 'The formats that the side tables have had; the greatest is the current one.';


CREATE TABLE public.t_sql_profile_layout (
    profile_id bigint NOT NULL,
    layout bigint NOT NULL,
    definition json NOT NULL,
    create_ts timestamp without time zone DEFAULT now() NOT NULL,
    last_upd_ts timestamp without time zone DEFAULT now() NOT NULL,
    created_by_user character varying(64) DEFAULT CURRENT_USER,
    upd_by_user character varying(64) DEFAULT CURRENT_USER
);


ALTER TABLE public.t_sql_profile_layout OWNER TO postgres;

COMMENT ON TABLE public.t_sql_profile_layout IS 'The distinct lists of columns among the files that a profile''s last save read.';


CREATE TABLE public.t_sql_profile_state (
    profile_id bigint NOT NULL,
    measured json,
    summary json,
    fingerprint bigint,
    attempt json,
    opened_at timestamp with time zone,
    opened_by text,
    opened_pid integer,
    overtook boolean,
    updated_by text,
    batch_run_num bigint,
    job_id bigint,
    step_id integer,
    create_ts timestamp without time zone DEFAULT now() NOT NULL,
    last_upd_ts timestamp without time zone DEFAULT now() NOT NULL,
    created_by_user character varying(64) DEFAULT CURRENT_USER,
    upd_by_user character varying(64) DEFAULT CURRENT_USER
);


ALTER TABLE public.t_sql_profile_state OWNER TO postgres;

COMMENT ON TABLE public.t_sql_profile_state IS 'For each profile: what its last save measured, and who is rewriting it.';


CREATE TABLE public.t_sql_profile_table (
    profile_id integer DEFAULT nextval('public.seq_profile_id'::regclass) NOT NULL,
    profile_type character varying(64),
    profile_name character varying(2048),
    data_object_path character varying(2048),
    data_object_name character varying(1024),
    created_by character varying(128),
    updated_by character varying(128),
    agent_arg_data character varying
);


ALTER TABLE public.t_sql_profile_table OWNER TO postgres;

CREATE TABLE public.t_sql_profile_version (
    profile_id bigint NOT NULL,
    version integer NOT NULL,
    created_at timestamp with time zone NOT NULL,
    created_by text,
    updated_by text,
    batch_run_num bigint,
    job_id bigint,
    step_id integer,
    column_count integer NOT NULL,
    columns json NOT NULL,
    bounds json,
    departed json,
    create_ts timestamp without time zone DEFAULT now() NOT NULL,
    last_upd_ts timestamp without time zone DEFAULT now() NOT NULL,
    created_by_user character varying(64) DEFAULT CURRENT_USER,
    upd_by_user character varying(64) DEFAULT CURRENT_USER
);


ALTER TABLE public.t_sql_profile_version OWNER TO postgres;

COMMENT ON TABLE public.t_sql_profile_version IS 'Each recorded version of a profile, with each column at its widest so far.';


CREATE VIEW public.v_sql_profile_column_legacy AS
 SELECT c.profile_id,
    c.column_order,
    convert_from(decode((c.column_name)::text, 'base64'::text), 'utf8'::name) AS column_name,
    convert_from(decode((c.column_data_type)::text, 'base64'::text), 'utf8'::name) AS column_data_type,
    convert_from(decode((c.column_expression)::text, 'base64'::text), 'utf8'::name) AS column_expression,
    c.column_length,
    c.column_decimal_digits
   FROM public.t_sql_profile_column c;


ALTER TABLE public.v_sql_profile_column_legacy OWNER TO postgres;

CREATE VIEW public.v_sql_profile_table_legacy AS
 SELECT h.profile_id,
    h.profile_type,
    convert_from(decode((h.profile_name)::text, 'base64'::text), 'utf8'::name) AS profile_name,
    convert_from(decode((h.data_object_path)::text, 'base64'::text), 'utf8'::name) AS data_object_path,
    convert_from(decode((h.data_object_name)::text, 'base64'::text), 'utf8'::name) AS data_object_name,
    h.created_by,
    h.updated_by,
    h.agent_arg_data
   FROM public.t_sql_profile_table h;


ALTER TABLE public.v_sql_profile_table_legacy OWNER TO postgres;

CREATE VIEW public.watched AS
 SELECT t.profile_name,
    c.column_name,
    d.change
   FROM ((public.v_sql_profile_table t
     JOIN public.v_sql_profile_column c USING (profile_id))
     JOIN public.v_sql_profile_drift d USING (profile_id, column_name));


ALTER TABLE public.watched OWNER TO postgres;

COPY public.items (id, label, price) FROM stdin;
1	12	1.50
\.


COPY public.t_sql_profile_change (profile_id, version, "position", changed_at, column_name, change, old_value, new_value, severity, first_file, create_ts, last_upd_ts, created_by_user, upd_by_user) FROM stdin;
3	2	1	2026-12-26 19:55:18.188027+00	note	added	\N	12|VARCHAR	alter	\N	2026-12-26 19:55:18.187647	2026-12-26 19:55:18.187647	postgres	postgres
3	2	2	2026-12-26 19:55:18.188027+00	name	dropped	12|VARCHAR	\N	breaking	\N	2026-12-26 19:55:18.187647	2026-12-26 19:55:18.187647	postgres	postgres
4	2	1	2026-12-26 19:55:18.194692+00	id	type_widened	int32	int64	alter	/proc/self/cwd/sources/orders/day=2/0.parquet	2026-12-26 19:55:18.192595	2026-12-26 19:55:18.192595	postgres	postgres
4	2	2	2026-12-26 19:55:18.194692+00	id	now_nullable	required	nullable	alter	/proc/self/cwd/sources/orders/day=2/0.parquet	2026-12-26 19:55:18.192595	2026-12-26 19:55:18.192595	postgres	postgres
4	2	3	2026-12-26 19:55:18.194692+00	note	length_grew	16	64	alter	/proc/self/cwd/sources/orders/day=2/0.parquet	2026-12-26 19:55:18.192595	2026-12-26 19:55:18.192595	postgres	postgres
4	2	4	2026-12-26 19:55:18.194692+00	tags	added	\N	list<string>	alter	/proc/self/cwd/sources/orders/day=2/0.parquet	2026-12-26 19:55:18.192595	2026-12-26 19:55:18.192595	postgres	postgres
4	2	5	2026-12-26 19:55:18.194692+00	at	added	\N	timestamp(us,utc)	alter	/proc/self/cwd/sources/orders/day=2/0.parquet	2026-12-26 19:55:18.192595	2026-12-26 19:55:18.192595	postgres	postgres
4	2	6	2026-12-26 19:55:18.194692+00	day	added	\N	int32	alter	/proc/self/cwd/sources/orders/day=1/0.parquet	2026-12-26 19:55:18.192595	2026-12-26 19:55:18.192595	postgres	postgres
\.


COPY public.t_sql_profile_change_log (change_id, table_name, changes, applied_at, create_ts, last_upd_ts, created_by_user, upd_by_user) FROM stdin;
1	public.items	[{"type": "integer", "change": "convert", "column": "label"}]	2026-12-26 19:55:18.207782+00	2026-12-26 19:55:18.205973	2026-12-26 19:55:18.205973	postgres	postgres
\.


COPY public.t_sql_profile_column (profile_id, column_order, column_name, column_data_type, column_expression, column_length, column_decimal_digits) FROM stdin;
1	1	Sm91cm5leU5v	NHxJTlRFR0VS	dW5iYXNlNjQoX2MxKQ==	16	0
1	2	RmFocmVyIEdyw7bDn2U=	LTl8TlZBUkNIQVI=	dW5iYXNlNjQoX2MyKQ==	256	0
1	3	Z3JvdXA=	LTZ8VElOWUlOVA==	dW5iYXNlNjQoX2MzKQ==	16	0
1	4	RmFyZQ==	M3xERUNJTUFM	dW5iYXNlNjQoX2M0KQ==	16	2
1	5	TGVmdEF0	LTE1NXxEQVRFVElNRU9GRlNFVA==	dW5iYXNlNjQoX2M1KQ==	64	7
1	6	TG9n	MjAwNXxDTE9C	dW5iYXNlNjQoX2M2KQ==	65532	0
1	7	UGhvdG8=	LTR8TE9OR1ZBUkJJTkFSWQ==	dW5iYXNlNjQoX2M3KQ==	0	0
1	8	ZWx0bV90eGlk	LTV8QklHSU5U	dW5iYXNlNjQoX2M4KQ==	16	0
2	1	bWVudQ==	MTJ8VkFSQ0hBUg==	dW5iYXNlNjQoX2MxKQ==	2048	0
2	2	ZWx0bV90eGlk	LTV8QklHSU5U	dW5iYXNlNjQoX2MyKQ==	16	0
3	1	aWQ=	LTV8QklHSU5U	eA==	16	0
3	2	bm90ZQ==	MTJ8VkFSQ0hBUg==	eA==	32	0
3	3	ZWx0bV90eGlk	LTV8QklHSU5U	eA==	16	0
4	1	aWQ=	LTV8QklHSU5U	\N	16	0
4	2	bm90ZQ==	MTJ8VkFSQ0hBUg==	\N	64	0
4	3	dG90YWw=	M3xERUNJTUFM	\N	16	2
4	4	dGFncw==	MjAwM3xBUlJBWQ==	\N	16	0
4	5	YXQ=	MjAxNHxUSU1FU1RBTVBfV0lUSF9USU1FWk9ORQ==	\N	32	6
4	6	ZGF5	NHxJTlRFR0VS	\N	16	0
5	1	dG9vaw==	LTV8QklHSU5U	\N	16	0
5	2	c3RlcA==	MjAwMnxTVFJVQ1Q=	\N	32	0
6	1	bg==	MTJ8VkFSQ0hBUg==	\N	16	0
7	1	aWQ=	NHxJTlRFR0VS	\N	16	0
7	2	cGlu	MTJ8VkFSQ0hBUg==	\N	16	0
8	1	aWQ=	NHxJTlRFR0VS	\N	16	0
8	2	dXNlcg==	MjAwMnxTVFJVQ1Q=	\N	16	0
8	3	b24=	OTF8REFURQ==	\N	16	0
9	1	aWQ=	NHxJTlRFR0VS	\N	16	0
9	2	bGFiZWw=	MTJ8VkFSQ0hBUg==	\N	16	0
9	3	cHJpY2U=	M3xERUNJTUFM	\N	16	2
10	1	dG90YWw=	M3xERUNJTUFM	\N	16	2
11	1	YQ==	NHxJTlRFR0VS	\N	16	0
11	2	Yg==	MTJ8VkFSQ0hBUg==	\N	16	0
12	1	aWQ=	LTV8QklHSU5U	\N	16	0
12	2	bm90ZQ==	MTJ8VkFSQ0hBUg==	\N	64	0
12	3	dG90YWw=	M3xERUNJTUFM	\N	16	2
12	4	dGFncw==	MjAwM3xBUlJBWQ==	\N	16	0
12	5	YXQ=	MjAxNHxUSU1FU1RBTVBfV0lUSF9USU1FWk9ORQ==	\N	32	6
12	6	ZGF5	NHxJTlRFR0VS	\N	16	0
\.


COPY public.t_sql_profile_file (profile_id, stamp, path, size, modified_ns, etag, layout, row_count, figures, create_ts, last_upd_ts, created_by_user, upd_by_user) FROM stdin;
4	4068698340186944012	day=1/0.parquet	969	1700000000000000000	\N	4680480339594251078	1	{"columns":[[1,16,0,null],[1,1,1,null],[1,16,0,null]],"codecs":["snappy"]}	2026-12-26 19:55:18.192595	2026-12-26 19:55:18.192595	postgres	postgres
4	5735149870062063548	day=2/0.parquet	1781	1700000000000000000	\N	6191322917224153475	1	{"columns":[[1,16,0,null],[1,40,20,null],[1,16,0,null],[1,5,0,null],[1,32,0,[19723,19723]]],"codecs":["snappy"]}	2026-12-26 19:55:18.192595	2026-12-26 19:55:18.192595	postgres	postgres
5	-9220090793710314110	0.parquet	875	1700000000000000000	\N	-1712074628083497623	1	{"columns":[[1,16,0,null],[1,31,0,null]],"codecs":["snappy"]}	2026-12-26 19:55:18.195414	2026-12-26 19:55:18.195414	postgres	postgres
6	-2650698991228593899	0.parquet	491	1700000000000000000	\N	4393607296651051856	2	{"columns":[[2,16,0,null]],"codecs":["snappy"],"widened":[[0,"string",{"bytes":1,"chars":1,"days":null}]]}	2026-12-26 19:55:18.196872	2026-12-26 19:55:18.196872	postgres	postgres
6	6526219748116345340	1.parquet	471	1700000000000000000	\N	3425474721751720337	1	{"columns":[[1,0,0,null]],"codecs":["snappy"],"widened":[[0,"string",{"bytes":3,"chars":3,"days":null}]]}	2026-12-26 19:55:18.196872	2026-12-26 19:55:18.196872	postgres	postgres
7	7726339167191168605	0.csv	25	1700000000000000000	\N	8259111171121880060	3	{"columns":[[3,16,0,null],[3,7,7,null]],"codecs":["uncompressed"],"warnings":[{"code":"TypeConflict","message":"column \\"pin\\" of file \\"/proc/self/cwd/sources/people/0.csv\\" is text only because of values such as \\"hunter2\\" at line 4","detail":null,"hint":"Remove rows of totals or units, skip a first header with option \\"skip\\", or name the value in option \\"null\\"."}]}	2026-12-26 19:55:18.198959	2026-12-26 19:55:18.198959	postgres	postgres
8	4335483770947151860	0.ndjson	55	1700000000000000000	\N	1033224884222049816	1	{"columns":[[1,16,0,null],[1,14,0,null],[1,16,0,[19723,19723]]],"codecs":["uncompressed"]}	2026-12-26 19:55:18.200221	2026-12-26 19:55:18.200221	postgres	postgres
\.


COPY public.t_sql_profile_format (format, create_ts, last_upd_ts, created_by_user, upd_by_user) FROM stdin;
1	2026-12-26 19:55:18.141662	2026-12-26 19:55:18.141662	postgres	postgres
\.


COPY public.t_sql_profile_layout (profile_id, layout, definition, create_ts, last_upd_ts, created_by_user, upd_by_user) FROM stdin;
4	4680480339594251078	{"columns":[{"name":"id","logical":"int32","required":true},{"name":"note","logical":"string","required":false},{"name":"total","logical":"decimal(10,2)","required":false}],"unknown_annotations":[]}	2026-12-26 19:55:18.189472	2026-12-26 19:55:18.189472	postgres	postgres
4	6191322917224153475	{"columns":[{"name":"id","logical":"int64","required":false},{"name":"note","logical":"string","required":false},{"name":"total","logical":"decimal(10,2)","required":false},{"name":"tags","logical":"list<string>","required":false},{"name":"at","logical":"timestamp(us,utc)","required":false}],"unknown_annotations":[]}	2026-12-26 19:55:18.192595	2026-12-26 19:55:18.192595	postgres	postgres
5	-1712074628083497623	{"columns":[{"name":"took","logical":"int64","required":false},{"name":"step","logical":"struct<began:timestamp(us,utc)>","required":false}],"unknown_annotations":[]}	2026-12-26 19:55:18.195414	2026-12-26 19:55:18.195414	postgres	postgres
6	4393607296651051856	{"columns":[{"name":"n","logical":"int64","required":false}],"unknown_annotations":[]}	2026-12-26 19:55:18.196872	2026-12-26 19:55:18.196872	postgres	postgres
6	3425474721751720337	{"columns":[{"name":"n","logical":"double","required":false}],"unknown_annotations":[]}	2026-12-26 19:55:18.196872	2026-12-26 19:55:18.196872	postgres	postgres
7	8259111171121880060	{"columns":[{"name":"id","logical":"int32","required":false},{"name":"pin","logical":"string","required":false}],"unknown_annotations":[]}	2026-12-26 19:55:18.198959	2026-12-26 19:55:18.198959	postgres	postgres
8	1033224884222049816	{"columns":[{"name":"id","logical":"int32","required":false},{"name":"user","logical":"struct<name:string>","required":false},{"name":"on","logical":"date","required":false}],"unknown_annotations":[]}	2026-12-26 19:55:18.200221	2026-12-26 19:55:18.200221	postgres	postgres
\.


COPY public.t_sql_profile_state (profile_id, measured, summary, fingerprint, attempt, opened_at, opened_by, opened_pid, overtook, updated_by, batch_run_num, job_id, step_id, create_ts, last_upd_ts, created_by_user, upd_by_user) FROM stdin;
5	[{"name":"took","data_type":"-5|BIGINT","length":16,"scale":0,"detail":{"logical_type":"int64","nullable":true,"null_count":0,"row_count":1}},{"name":"step","data_type":"2002|STRUCT","length":32,"scale":0,"detail":{"logical_type":"struct<began:timestamp(us,utc)>","nullable":true,"max_length":31,"null_count":0,"row_count":1}}]	{"digest":-6973870760117206686,"columns":[{"name":"took","data_type":"-5|BIGINT","length":16,"scale":0,"detail":{"logical_type":"int64","nullable":true,"null_count":0,"row_count":1}},{"name":"step","data_type":"2002|STRUCT","length":32,"scale":0,"detail":{"logical_type":"struct<began:timestamp(us,utc)>","nullable":true,"max_length":31,"null_count":0,"row_count":1}}],"compression":["snappy"],"warnings":[]}	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2026-12-26 19:55:18.195414	2026-12-26 19:55:18.195414	postgres	postgres
6	[{"name":"n","data_type":"12|VARCHAR","length":16,"scale":0,"detail":{"logical_type":"string","nullable":true,"max_length":3,"max_chars":3,"null_count":0,"row_count":3}}]	{"digest":-3501338428046484986,"columns":[{"name":"n","data_type":"12|VARCHAR","length":16,"scale":0,"detail":{"logical_type":"string","nullable":true,"max_length":3,"max_chars":3,"null_count":0,"row_count":3}}],"compression":["snappy"],"warnings":[{"code":"TypeConflict","message":"column \\"n\\" has types that only text can hold together: int64 in \\"/proc/self/cwd/sources/mixed/0.parquet\\", double in \\"/proc/self/cwd/sources/mixed/1.parquet\\"","detail":null,"hint":"The column is profiled as text. To keep a type, write the files alike or profile them separately."}]}	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2026-12-26 19:55:18.196872	2026-12-26 19:55:18.196872	postgres	postgres
3	\N	\N	7864019147662079213	\N	\N	postgres	16985	\N	engine	4711	\N	\N	2026-12-26 19:55:18.17989	2026-12-26 19:55:18.185948	postgres	postgres
7	[{"name":"id","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":true,"null_count":0,"row_count":3}},{"name":"pin","data_type":"12|VARCHAR","length":16,"scale":0,"detail":{"logical_type":"string","nullable":true,"max_length":7,"max_chars":7,"null_count":0,"row_count":3}}]	{"digest":8407926487782081732,"columns":[{"name":"id","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":true,"null_count":0,"row_count":3}},{"name":"pin","data_type":"12|VARCHAR","length":16,"scale":0,"detail":{"logical_type":"string","nullable":true,"max_length":7,"max_chars":7,"null_count":0,"row_count":3}}],"compression":["uncompressed"],"warnings":[{"code":"TypeConflict","message":"column \\"pin\\" of file \\"/proc/self/cwd/sources/people/0.csv\\" is text only because of values such as \\"hunter2\\" at line 4","detail":null,"hint":"Remove rows of totals or units, skip a first header with option \\"skip\\", or name the value in option \\"null\\"."}]}	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2026-12-26 19:55:18.198959	2026-12-26 19:55:18.198959	postgres	postgres
4	[{"name":"id","data_type":"-5|BIGINT","length":16,"scale":0,"detail":{"logical_type":"int64","nullable":true,"null_count":0,"row_count":2}},{"name":"note","data_type":"12|VARCHAR","length":64,"scale":0,"detail":{"logical_type":"string","nullable":true,"max_length":40,"max_chars":20,"null_count":0,"row_count":2}},{"name":"total","data_type":"3|DECIMAL","length":16,"scale":2,"detail":{"logical_type":"decimal(10,2)","nullable":true,"null_count":0,"row_count":2}},{"name":"tags","data_type":"2003|ARRAY","length":16,"scale":0,"detail":{"logical_type":"list<string>","nullable":true,"max_length":5,"null_count":1,"row_count":2}},{"name":"at","data_type":"2014|TIMESTAMP_WITH_TIMEZONE","length":32,"scale":6,"detail":{"logical_type":"timestamp(us,utc)","nullable":true,"days":[19723,19723],"null_count":1,"row_count":2}},{"name":"day","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":true,"is_partition":true,"only_in_folders":true,"null_count":0,"row_count":2}}]	{"digest":2790495551017147353,"columns":[{"name":"id","data_type":"-5|BIGINT","length":16,"scale":0,"detail":{"logical_type":"int64","nullable":true,"null_count":0,"row_count":2}},{"name":"note","data_type":"12|VARCHAR","length":64,"scale":0,"detail":{"logical_type":"string","nullable":true,"max_length":40,"max_chars":20,"null_count":0,"row_count":2}},{"name":"total","data_type":"3|DECIMAL","length":16,"scale":2,"detail":{"logical_type":"decimal(10,2)","nullable":true,"null_count":0,"row_count":2}},{"name":"tags","data_type":"2003|ARRAY","length":16,"scale":0,"detail":{"logical_type":"list<string>","nullable":true,"max_length":5,"null_count":1,"row_count":2}},{"name":"at","data_type":"2014|TIMESTAMP_WITH_TIMEZONE","length":32,"scale":6,"detail":{"logical_type":"timestamp(us,utc)","nullable":true,"days":[19723,19723],"null_count":1,"row_count":2}},{"name":"day","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":true,"is_partition":true,"only_in_folders":true,"null_count":0,"row_count":2}}],"compression":["snappy"],"warnings":[]}	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2026-12-26 19:55:18.189472	2026-12-26 19:55:18.192595	postgres	postgres
8	[{"name":"id","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":true,"null_count":0,"row_count":1}},{"name":"user","data_type":"2002|STRUCT","length":16,"scale":0,"detail":{"logical_type":"struct<name:string>","nullable":true,"max_length":14,"null_count":0,"row_count":1}},{"name":"on","data_type":"91|DATE","length":16,"scale":0,"detail":{"logical_type":"date","nullable":true,"days":[19723,19723],"null_count":0,"row_count":1}}]	{"digest":-7450744064392875601,"columns":[{"name":"id","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":true,"null_count":0,"row_count":1}},{"name":"user","data_type":"2002|STRUCT","length":16,"scale":0,"detail":{"logical_type":"struct<name:string>","nullable":true,"max_length":14,"null_count":0,"row_count":1}},{"name":"on","data_type":"91|DATE","length":16,"scale":0,"detail":{"logical_type":"date","nullable":true,"days":[19723,19723],"null_count":0,"row_count":1}}],"compression":["uncompressed"],"warnings":[]}	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2026-12-26 19:55:18.200221	2026-12-26 19:55:18.200221	postgres	postgres
9	[{"name":"id","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":false,"is_declared":true,"null_count":0,"row_count":1}},{"name":"label","data_type":"12|VARCHAR","length":16,"scale":0,"detail":{"logical_type":"string","nullable":true,"max_length":2,"max_chars":2,"declared_length":20,"is_declared":true,"null_count":0,"row_count":1}},{"name":"price","data_type":"3|DECIMAL","length":16,"scale":2,"detail":{"logical_type":"decimal(8,2)","nullable":true,"is_declared":true,"null_count":0,"row_count":1}}]	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2026-12-26 19:55:18.202423	2026-12-26 19:55:18.202423	postgres	postgres
10	[{"name":"total","data_type":"3|DECIMAL","length":16,"scale":2,"detail":{"logical_type":"decimal(3,2)","nullable":true,"is_declared":true,"null_count":0,"row_count":1}}]	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2026-12-26 19:55:18.203214	2026-12-26 19:55:18.203214	postgres	postgres
11	[{"name":"a","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":true,"is_declared":true,"null_count":0,"row_count":0}},{"name":"b","data_type":"12|VARCHAR","length":16,"scale":0,"detail":{"logical_type":"string","nullable":true,"declared_length":10,"is_declared":true,"null_count":0,"row_count":0}}]	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2026-12-26 19:55:18.203973	2026-12-26 19:55:18.203973	postgres	postgres
12	[{"name":"id","data_type":"-5|BIGINT","length":16,"scale":0,"detail":{"logical_type":"int64","nullable":true,"null_count":0,"row_count":2}},{"name":"note","data_type":"12|VARCHAR","length":64,"scale":0,"detail":{"logical_type":"string","nullable":true,"max_length":40,"max_chars":20,"null_count":0,"row_count":2}},{"name":"total","data_type":"3|DECIMAL","length":16,"scale":2,"detail":{"logical_type":"decimal(10,2)","nullable":true,"null_count":0,"row_count":2}},{"name":"tags","data_type":"2003|ARRAY","length":16,"scale":0,"detail":{"logical_type":"list<string>","nullable":true,"max_length":5,"null_count":1,"row_count":2}},{"name":"at","data_type":"2014|TIMESTAMP_WITH_TIMEZONE","length":32,"scale":6,"detail":{"logical_type":"timestamp(us,utc)","nullable":true,"days":[19723,19723],"null_count":1,"row_count":2}},{"name":"day","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":true,"is_partition":true,"only_in_folders":true,"null_count":0,"row_count":2}}]	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	2026-12-26 19:55:18.204564	2026-12-26 19:55:18.204564	postgres	postgres
\.


COPY public.t_sql_profile_table (profile_id, profile_type, profile_name, data_object_path, data_object_name, created_by, updated_by, agent_arg_data) FROM stdin;
1	PARQUET	aG91cmx5X2ZsZWV0X2Rvd25sb2FkLnNxbHNlcnZlcl9kZXBvdC5GbGVldE9wZXJhdGlvbnMuZGJvLkpvdXJuZXlz	c3Fsc2VydmVyX2RlcG90LkZsZWV0T3BlcmF0aW9ucy5kYm8uSm91cm5leXM=	Sm91cm5leXM=	maria	engine	fileFormat=Parquet;compression=snappy
2	PARQUET	d2Vla2x5LnBnLmNybS5wdWJsaWMuY2Fmw6lz	cGcuY3JtLnB1YmxpYy5jYWbDqXM=	Y2Fmw6lz	maria	engine	fileFormat=Parquet;compression=snappy
3	PARQUET	am9iLmN1c3RvbWVycw==	am9iLmN1c3RvbWVycw==	am9iLmN1c3RvbWVycw==	maria	engine	
4	PARQUET	b3JkZXJz	b3JkZXJz	b3JkZXJz	postgres	postgres	fileFormat=Parquet;compression=snappy;role=source;source=/proc/self/cwd/sources/orders/;options={"refuse":"breaking"}
5	PARQUET	d2FpdHM=	d2FpdHM=	d2FpdHM=	postgres	postgres	fileFormat=Parquet;compression=snappy;role=source;source=/proc/self/cwd/sources/waits/;options={"refuse":"alter"}
6	PARQUET	bWl4ZWQ=	bWl4ZWQ=	bWl4ZWQ=	postgres	postgres	fileFormat=Parquet;compression=snappy;role=source;source=/proc/self/cwd/sources/mixed/
7	CSV	cGVvcGxl	cGVvcGxl	cGVvcGxl	postgres	postgres	fileFormat=Csv;compression=uncompressed;role=source;source=/proc/self/cwd/sources/people/;options={"modified_after":"2020-01-01 10:00"}
8	NDJSON	ZXZlbnRz	ZXZlbnRz	ZXZlbnRz	postgres	postgres	fileFormat=Ndjson;compression=uncompressed;role=source;source=/proc/self/cwd/sources/events/
9	TABLE	aXRlbXM=	aXRlbXM=	aXRlbXM=	postgres	postgres	fileFormat=Table;role=source;source=items
10	QUERY	dG90YWxz	dG90YWxz	dG90YWxz	postgres	postgres	fileFormat=Query;role=source;source=SELECT sum(price) AS total FROM items
11	COLUMNS	ZGVjbGFyZWQ=	ZGVjbGFyZWQ=	ZGVjbGFyZWQ=	postgres	postgres	fileFormat=Columns;role=source;source=a int, b varchar(10)
12	PARQUET	aW1wb3J0ZWQ=	b3JkZXJz	b3JkZXJz	postgres	postgres	fileFormat=Parquet;compression=snappy;role=source;source=/proc/self/cwd/sources/orders/;options={"refuse":"breaking"}
\.


COPY public.t_sql_profile_version (profile_id, version, created_at, created_by, updated_by, batch_run_num, job_id, step_id, column_count, columns, bounds, departed, create_ts, last_upd_ts, created_by_user, upd_by_user) FROM stdin;
1	1	2026-12-26 19:55:18.175727+00	\N	\N	\N	\N	\N	8	[{"name":"JourneyNo","data_type":"4|INTEGER","length":16,"scale":0,"expression":"unbase64(_c1)"},{"name":"Fahrer Gr\\u00f6\\u00dfe","data_type":"-9|NVARCHAR","length":256,"scale":0,"expression":"unbase64(_c2)"},{"name":"group","data_type":"-6|TINYINT","length":16,"scale":0,"expression":"unbase64(_c3)"},{"name":"Fare","data_type":"3|DECIMAL","length":16,"scale":2,"expression":"unbase64(_c4)"},{"name":"LeftAt","data_type":"-155|DATETIMEOFFSET","length":64,"scale":7,"expression":"unbase64(_c5)"},{"name":"Log","data_type":"2005|CLOB","length":65532,"scale":0,"expression":"unbase64(_c6)"},{"name":"Photo","data_type":"-4|LONGVARBINARY","length":0,"scale":0,"expression":"unbase64(_c7)"},{"name":"eltm_txid","data_type":"-5|BIGINT","length":16,"scale":0,"expression":"unbase64(_c8)"}]	\N	\N	2026-12-26 19:55:18.141662	2026-12-26 19:55:18.141662	postgres	postgres
2	1	2026-12-26 19:55:18.176022+00	\N	\N	\N	\N	\N	2	[{"name":"menu","data_type":"12|VARCHAR","length":2048,"scale":0,"expression":"unbase64(_c1)"},{"name":"eltm_txid","data_type":"-5|BIGINT","length":16,"scale":0,"expression":"unbase64(_c2)"}]	\N	\N	2026-12-26 19:55:18.141662	2026-12-26 19:55:18.141662	postgres	postgres
3	1	2026-12-26 19:55:18.184101+00	postgres	engine	4711	\N	\N	3	[{"name":"id","data_type":"-5|BIGINT","length":16,"scale":0,"expression":"x"},{"name":"name","data_type":"12|VARCHAR","length":16,"scale":0,"expression":"x"},{"name":"eltm_txid","data_type":"-5|BIGINT","length":16,"scale":0,"expression":"x"}]	\N	\N	2026-12-26 19:55:18.183414	2026-12-26 19:55:18.183414	postgres	postgres
3	2	2026-12-26 19:55:18.188027+00	postgres	engine	4711	\N	\N	3	[{"name":"id","data_type":"-5|BIGINT","length":16,"scale":0,"expression":"x"},{"name":"note","data_type":"12|VARCHAR","length":32,"scale":0,"expression":"x"},{"name":"eltm_txid","data_type":"-5|BIGINT","length":16,"scale":0,"expression":"x"}]	[{"name":"id","data_type":"-5|BIGINT","length":16,"scale":0},{"name":"name","data_type":"12|VARCHAR","length":16,"scale":0},{"name":"eltm_txid","data_type":"-5|BIGINT","length":16,"scale":0},{"name":"note","data_type":"12|VARCHAR","length":32,"scale":0}]	[{"name":"name","data_type":"12|VARCHAR","length":16,"scale":0,"expression":"x"}]	2026-12-26 19:55:18.187647	2026-12-26 19:55:18.187647	postgres	postgres
4	1	2026-12-26 19:55:18.191239+00	postgres	postgres	4711	\N	\N	3	[{"name":"id","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":false,"null_count":0,"row_count":1}},{"name":"note","data_type":"12|VARCHAR","length":16,"scale":0,"detail":{"logical_type":"string","nullable":true,"max_length":1,"max_chars":1,"null_count":0,"row_count":1}},{"name":"total","data_type":"3|DECIMAL","length":16,"scale":2,"detail":{"logical_type":"decimal(10,2)","nullable":true,"null_count":0,"row_count":1}}]	\N	\N	2026-12-26 19:55:18.189472	2026-12-26 19:55:18.189472	postgres	postgres
4	2	2026-12-26 19:55:18.194692+00	postgres	postgres	4711	\N	\N	6	[{"name":"id","data_type":"-5|BIGINT","length":16,"scale":0,"detail":{"logical_type":"int64","nullable":true,"null_count":0,"row_count":2}},{"name":"note","data_type":"12|VARCHAR","length":64,"scale":0,"detail":{"logical_type":"string","nullable":true,"max_length":40,"max_chars":20,"null_count":0,"row_count":2}},{"name":"total","data_type":"3|DECIMAL","length":16,"scale":2,"detail":{"logical_type":"decimal(10,2)","nullable":true,"null_count":0,"row_count":2}},{"name":"tags","data_type":"2003|ARRAY","length":16,"scale":0,"detail":{"logical_type":"list<string>","nullable":true,"max_length":5,"null_count":1,"row_count":2}},{"name":"at","data_type":"2014|TIMESTAMP_WITH_TIMEZONE","length":32,"scale":6,"detail":{"logical_type":"timestamp(us,utc)","nullable":true,"days":[19723,19723],"null_count":1,"row_count":2}},{"name":"day","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":true,"is_partition":true,"only_in_folders":true,"null_count":0,"row_count":2}}]	\N	\N	2026-12-26 19:55:18.192595	2026-12-26 19:55:18.192595	postgres	postgres
5	1	2026-12-26 19:55:18.19641+00	postgres	postgres	4711	\N	\N	2	[{"name":"took","data_type":"-5|BIGINT","length":16,"scale":0,"detail":{"logical_type":"int64","nullable":true,"null_count":0,"row_count":1}},{"name":"step","data_type":"2002|STRUCT","length":32,"scale":0,"detail":{"logical_type":"struct<began:timestamp(us,utc)>","nullable":true,"max_length":31,"null_count":0,"row_count":1}}]	\N	\N	2026-12-26 19:55:18.195414	2026-12-26 19:55:18.195414	postgres	postgres
6	1	2026-12-26 19:55:18.198439+00	postgres	postgres	4711	\N	\N	1	[{"name":"n","data_type":"12|VARCHAR","length":16,"scale":0,"detail":{"logical_type":"string","nullable":true,"max_length":3,"max_chars":3,"null_count":0,"row_count":3}}]	\N	\N	2026-12-26 19:55:18.196872	2026-12-26 19:55:18.196872	postgres	postgres
7	1	2026-12-26 19:55:18.199817+00	postgres	postgres	4711	\N	\N	2	[{"name":"id","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":true,"null_count":0,"row_count":3}},{"name":"pin","data_type":"12|VARCHAR","length":16,"scale":0,"detail":{"logical_type":"string","nullable":true,"max_length":7,"max_chars":7,"null_count":0,"row_count":3}}]	\N	\N	2026-12-26 19:55:18.198959	2026-12-26 19:55:18.198959	postgres	postgres
8	1	2026-12-26 19:55:18.201136+00	postgres	postgres	4711	\N	\N	3	[{"name":"id","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":true,"null_count":0,"row_count":1}},{"name":"user","data_type":"2002|STRUCT","length":16,"scale":0,"detail":{"logical_type":"struct<name:string>","nullable":true,"max_length":14,"null_count":0,"row_count":1}},{"name":"on","data_type":"91|DATE","length":16,"scale":0,"detail":{"logical_type":"date","nullable":true,"days":[19723,19723],"null_count":0,"row_count":1}}]	\N	\N	2026-12-26 19:55:18.200221	2026-12-26 19:55:18.200221	postgres	postgres
9	1	2026-12-26 19:55:18.202948+00	postgres	postgres	4711	\N	\N	3	[{"name":"id","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":false,"is_declared":true,"null_count":0,"row_count":1}},{"name":"label","data_type":"12|VARCHAR","length":16,"scale":0,"detail":{"logical_type":"string","nullable":true,"max_length":2,"max_chars":2,"declared_length":20,"is_declared":true,"null_count":0,"row_count":1}},{"name":"price","data_type":"3|DECIMAL","length":16,"scale":2,"detail":{"logical_type":"decimal(8,2)","nullable":true,"is_declared":true,"null_count":0,"row_count":1}}]	\N	\N	2026-12-26 19:55:18.202423	2026-12-26 19:55:18.202423	postgres	postgres
10	1	2026-12-26 19:55:18.203733+00	postgres	postgres	4711	\N	\N	1	[{"name":"total","data_type":"3|DECIMAL","length":16,"scale":2,"detail":{"logical_type":"decimal(3,2)","nullable":true,"is_declared":true,"null_count":0,"row_count":1}}]	\N	\N	2026-12-26 19:55:18.203214	2026-12-26 19:55:18.203214	postgres	postgres
11	1	2026-12-26 19:55:18.204267+00	postgres	postgres	4711	\N	\N	2	[{"name":"a","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":true,"is_declared":true,"null_count":0,"row_count":0}},{"name":"b","data_type":"12|VARCHAR","length":16,"scale":0,"detail":{"logical_type":"string","nullable":true,"declared_length":10,"is_declared":true,"null_count":0,"row_count":0}}]	\N	\N	2026-12-26 19:55:18.203973	2026-12-26 19:55:18.203973	postgres	postgres
12	1	2026-12-26 19:55:18.205431+00	postgres	postgres	4711	\N	\N	6	[{"name":"id","data_type":"-5|BIGINT","length":16,"scale":0,"detail":{"logical_type":"int64","nullable":true,"null_count":0,"row_count":2}},{"name":"note","data_type":"12|VARCHAR","length":64,"scale":0,"detail":{"logical_type":"string","nullable":true,"max_length":40,"max_chars":20,"null_count":0,"row_count":2}},{"name":"total","data_type":"3|DECIMAL","length":16,"scale":2,"detail":{"logical_type":"decimal(10,2)","nullable":true,"null_count":0,"row_count":2}},{"name":"tags","data_type":"2003|ARRAY","length":16,"scale":0,"detail":{"logical_type":"list<string>","nullable":true,"max_length":5,"null_count":1,"row_count":2}},{"name":"at","data_type":"2014|TIMESTAMP_WITH_TIMEZONE","length":32,"scale":6,"detail":{"logical_type":"timestamp(us,utc)","nullable":true,"days":[19723,19723],"null_count":1,"row_count":2}},{"name":"day","data_type":"4|INTEGER","length":16,"scale":0,"detail":{"logical_type":"int32","nullable":true,"is_partition":true,"only_in_folders":true,"null_count":0,"row_count":2}}]	\N	\N	2026-12-26 19:55:18.204564	2026-12-26 19:55:18.204564	postgres	postgres
\.


SELECT pg_catalog.setval('public.seq_profile_id', 12, true);


SELECT pg_catalog.setval('public.t_sql_profile_change_log_change_id_seq', 1, true);


ALTER TABLE ONLY public.t_sql_profile_change_log
    ADD CONSTRAINT t_sql_profile_change_log_pkey PRIMARY KEY (change_id);


ALTER TABLE ONLY public.t_sql_profile_change
    ADD CONSTRAINT t_sql_profile_change_pkey PRIMARY KEY (profile_id, version, "position");


ALTER TABLE ONLY public.t_sql_profile_file
    ADD CONSTRAINT t_sql_profile_file_pkey PRIMARY KEY (profile_id, stamp);


ALTER TABLE ONLY public.t_sql_profile_format
    ADD CONSTRAINT t_sql_profile_format_pkey PRIMARY KEY (format);


ALTER TABLE ONLY public.t_sql_profile_layout
    ADD CONSTRAINT t_sql_profile_layout_pkey PRIMARY KEY (profile_id, layout);


ALTER TABLE ONLY public.t_sql_profile_state
    ADD CONSTRAINT t_sql_profile_state_pkey PRIMARY KEY (profile_id);


ALTER TABLE ONLY public.t_sql_profile_table
    ADD CONSTRAINT t_sql_profile_table_pkey PRIMARY KEY (profile_id);


ALTER TABLE ONLY public.t_sql_profile_version
    ADD CONSTRAINT t_sql_profile_version_pkey PRIMARY KEY (profile_id, version);


CREATE INDEX t_sql_profile_change_time_idx ON public.t_sql_profile_change USING btree (changed_at);


CREATE INDEX t_sql_profile_column_bigint_id_idx ON public.t_sql_profile_column USING btree (((profile_id)::bigint));


CREATE INDEX t_sql_profile_column_id_idx ON public.t_sql_profile_column USING btree (profile_id, column_order);


CREATE INDEX t_sql_profile_state_open_idx ON public.t_sql_profile_state USING btree (opened_at) WHERE (opened_at IS NOT NULL);


CREATE INDEX t_sql_profile_table_bigint_id_idx ON public.t_sql_profile_table USING btree (((profile_id)::bigint));


CREATE INDEX t_sql_profile_table_name_idx ON public.t_sql_profile_table USING hash (profile_name);


CREATE INDEX t_sql_profile_version_run_idx ON public.t_sql_profile_version USING btree (batch_run_num) WHERE (batch_run_num IS NOT NULL);


