SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.items (
    _url text,
    _extra json,
    _crawl text,
    _pass bigint,
    _writer text,
    _seq bigint,
    price double precision
);
CREATE TABLE public.pages (
    url text,
    method text,
    status bigint,
    content_type text,
    size bigint,
    depth bigint,
    parent text,
    title text,
    redirect text,
    error_kind text,
    error_message text,
    attempts bigint,
    fetched_at timestamp with time zone,
    duration_ms double precision,
    noindex boolean,
    duplicate_of text,
    change text,
    pass bigint,
    label text,
    data json,
    links json,
    headers json,
    body text,
    body_base64 bytea,
    text text,
    markdown text,
    meta json,
    items json,
    _crawl text,
    _pass bigint,
    _writer text,
    _seq bigint
);
CREATE TABLE public.trawl_output (
    version integer
);
INSERT INTO public.items VALUES ('https://site.test/a', NULL, 'TestStoredTablesOfEveryVersionAreContinued', 1, 'main', 1, 2.5);
INSERT INTO public.items VALUES ('https://site.test/uncommitted', NULL, 'TestStoredTablesOfEveryVersionAreContinued', 1, 'main', 2, 2.5);
INSERT INTO public.pages VALUES ('https://site.test/a', NULL, 200, NULL, 0, 0, NULL, 'a�b�	\
', NULL, NULL, NULL, NULL, '2026-01-02 03:04:05+00', NULL, false, NULL, NULL, NULL, NULL, NULL, '[{"url":"https://site.test/b","text":"\ufffd \\u0000"}]', NULL, NULL, '\x00ff', NULL, NULL, NULL, '[{"price":2.5}]', 'TestStoredTablesOfEveryVersionAreContinued', 1, 'main', 1);
INSERT INTO public.pages VALUES ('https://site.test/uncommitted', NULL, 200, NULL, 0, 0, NULL, 'a�b�	\
', NULL, NULL, NULL, NULL, '2026-01-02 03:04:05+00', NULL, false, NULL, NULL, NULL, NULL, NULL, '[{"url":"https://site.test/b","text":"\ufffd \\u0000"}]', NULL, NULL, '\x00ff', NULL, NULL, NULL, '[{"price":2.5}]', 'TestStoredTablesOfEveryVersionAreContinued', 1, 'main', 2);
INSERT INTO public.trawl_output VALUES (1);
CREATE INDEX items_by_commit_l4uouj ON public.items USING btree (_crawl, _writer, _pass, _seq);
CREATE INDEX pages_by_commit_jh736m ON public.pages USING btree (_crawl, _writer, _pass, _seq);
