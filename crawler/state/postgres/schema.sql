-- Version 1 of the schema. A released version is never edited: a change is a further migration.
--
-- A host is keyed by its SHA-256, since a name can be longer than an index allows: by 16 bytes of
-- it, or by 8 where the URL's own id already makes the key unique.

create schema if not exists trawl_state;

create table trawl_state.version (version integer not null);
insert into trawl_state.version values (0);

create table trawl_state.crawls (
	id integer generated always as identity primary key,
	name text not null unique
);

-- An id is never used twice, so it is also the epoch of the worker's lease.
create table trawl_state.workers (
	id bigint generated always as identity primary key,
	crawl integer not null references trawl_state.crawls,
	session text not null,                -- the application_name of its connections
	joining boolean not null default true,
	retired boolean not null default false,
	seq bigint not null default 0,        -- the number of its last write
	heard timestamptz,                    -- its last report, which had the rest
	busy boolean not null default false,
	claim bigint not null default 0,
	capacity integer not null default 0,
	owned integer not null default 0,
	holding integer not null default 0
) with (fillfactor = 20);
create unique index on trawl_state.workers (crawl) where joining;

-- Apart from workers, so that a heartbeat never waits for a long commit.
create table trawl_state.leases (
	worker bigint primary key references trawl_state.workers on delete cascade,
	expires timestamptz not null
) with (fillfactor = 20);

-- Names that one worker has at a time: a writer's, under the hash of its output, or a lock's, under no output.
create table trawl_state.writers (
	crawl integer not null,
	output bytea not null,
	name text not null,
	worker bigint not null references trawl_state.workers on delete cascade,
	primary key (crawl, output, name)
);

create table trawl_state.hosts (
	crawl integer not null,
	host uuid not null,
	name text not null,
	owner bigint,
	taken bigint,                         -- the owner's write that took it
	ready_at timestamptz not null default now(),
	primary key (crawl, host)
) with (autovacuum_vacuum_scale_factor = 0.02);
create index on trawl_state.hosts (crawl, ready_at) where owner is null;
create index on trawl_state.hosts (owner) where owner is not null;

create table trawl_state.lanes (
	crawl integer not null,
	host uuid not null,
	depth integer not null,
	priority smallint not null,
	begun boolean not null,
	size bigint not null,
	last bigint not null,
	name text not null,
	primary key (crawl, host, begun, priority, depth)
) with (fillfactor = 50, autovacuum_vacuum_scale_factor = 0.02);
create index on trawl_state.lanes (crawl) where begun;

create table trawl_state.items (
	crawl integer not null,
	host uuid not null,
	depth integer not null,
	seq bigint not null,
	priority smallint not null,
	begun boolean not null,
	data bytea not null,
	primary key (crawl, host, begun, priority, depth, seq)
) with (autovacuum_vacuum_scale_factor = 0.05);

create table trawl_state.mail (
	crawl integer not null,
	host uuid not null,
	id bigint generated always as identity,
	data bytea not null,
	primary key (crawl, host, id)
) with (autovacuum_vacuum_scale_factor = 0.02);

create table trawl_state.marks (
	host bigint not null,
	id uuid not null,
	crawl integer not null,
	mark bytea not null,
	primary key (crawl, host, id)
) with (fillfactor = 85);

create table trawl_state.entries (
	host bigint not null,
	id uuid not null,
	crawl integer not null,
	data bytea not null,
	primary key (crawl, host, id)
);

-- A deleted value stays as a null, so that the other workers hear of it.
create table trawl_state.values (
	worker bigint not null,
	written xid8 not null default pg_current_xact_id(),
	crawl integer not null,
	key bytea not null,
	value bytea
);
create unique index on trawl_state.values (crawl, substr(key, 1, 256), sha256(key));
create index on trawl_state.values (written);

-- Each worker adds to rows of its own. Worker 0 stands for all that have gone.
create table trawl_state.counters (
	worker bigint not null,
	total bigint not null,
	crawl integer not null,
	key bytea not null
) with (fillfactor = 20);
create unique index on trawl_state.counters (crawl, worker, sha256(key));

-- Begins each write of a worker, and keeps it from being dismissed until that ends. It fails if
-- the worker has been dismissed, if the write has already been made, or if the one before has not.
create function trawl_state.fence(me bigint, write bigint) returns void language plpgsql as $$
declare
	stored bigint;
begin
	select seq into stored from trawl_state.workers where id = me for no key update;
	if not found then
		raise 'worker % has been dismissed', me using errcode = 'TW001';
	elsif stored = write then
		raise 'write % has already been made', write using errcode = 'TW002';
	elsif stored <> write - 1 then
		raise 'the database has lost what this worker committed, as after a failover to a replica that lagged';
	end if;
	update trawl_state.workers set seq = write, joining = false where id = me;
end $$;

-- Removes a worker, and frees all that it held. Hosts are always locked in the order of their keys.
create function trawl_state.dismiss(gone bigint) returns void language plpgsql as $$
declare
	its_crawl integer;
begin
	delete from trawl_state.workers where id = gone returning crawl into its_crawl;
	if not found then
		return;
	end if;
	perform from trawl_state.hosts where owner = gone order by host for update;
	update trawl_state.hosts set owner = null, taken = null where owner = gone;
	with own as (delete from trawl_state.counters where crawl = its_crawl and worker = gone returning key, total)
	insert into trawl_state.counters as c (crawl, worker, key, total) select its_crawl, 0, key, total from own order by key
	on conflict (crawl, worker, sha256(key)) do update set total = c.total + excluded.total;
end $$;
