"""The index's tables, and the functions by which each kind of search is one round trip."""

SEGMENT_PASSAGES = 8192

_TABLES = """
create table index_scopes (
    id integer generated always as identity primary key,
    owner text not null,
    access text not null,
    checkpoint text not null default '',
    pages bigint not null default 0,
    passages bigint not null default 0,
    terms bigint not null default 0,
    ever_added bigint not null default 0,  -- Passages; it numbers the segments.
    unique (owner, access)
);
-- `counts[i]` is how often the term of `tokens[i]` occurs. See tokens.py.
create table index_pages (
    key bigint not null,
    scope integer not null,
    passages integer not null,
    length integer not null,
    tokens bigint[] not null,
    counts integer[] not null,
    primary key (scope, key)
);
-- After its terms' tokens, a passage has those of their tiers, and last that of its segment.
create table index_passages (
    key bigint not null,
    scope integer not null,
    start integer not null,
    stop integer not null,
    length integer not null,
    tokens bigint[] not null,
    counts smallint[] not null,
    terms bytea not null
) with (toast_tuple_target = 8160);
create index index_passages_by_key on index_passages (scope, key);
-- A list of pending entries would be read whole by each of a search's many scans.
create index index_passages_by_token on index_passages using gin (tokens) with (fastupdate = off);
create table index_frequencies (
    token bigint not null,
    passages integer not null,
    scope integer not null,
    primary key (scope, token)
) with (fillfactor = 80);
-- The vectors of one scope and model are in the table index_vectors_<id>.
create table index_collections (
    id integer generated always as identity primary key,
    scope integer not null,
    model text not null,
    backlog bigint not null,
    unique (scope, model)
);
-- The pages whose passages, from number `next` on, lack a vector.
create table index_backlog (
    key bigint not null,
    collection integer not null,
    next integer not null default 0,
    passages integer not null,
    primary key (collection, key)
);
"""

_TYPES = """
create type index_found_passage as (key bigint, start integer, stop integer, terms bytea);
create type index_found_page as (key bigint, length integer, counts integer[]);
create type index_neighbour as (key bigint, start integer, stop integer, distance float8);
"""

_KEYWORDS = """
create function index_segment(scope integer, segment bigint) returns bigint
language sql immutable return (scope::bigint << 32) + segment;

-- Up to `size` passages that have all of `wanted`. A GIN scan lists every match before it gives
-- the first, so where many are expected it goes by segments, the newest first, and stops early.
create function index_sample(
    home index_scopes, wanted bigint[], expected float8, keys bigint[], size integer
) returns tid[] language plpgsql stable as $$
declare
    many constant integer := 2000;
    segment bigint := home.ever_added / SEGMENT_PASSAGES;
    places tid[] := '{}';
    probe bigint[] := wanted;
begin
    loop
        if expected > many then
            probe := wanted || index_segment(home.id, segment);
        end if;
        places := places || array(
            select ctid from index_passages
            where tokens @> probe and (keys is null or key in (select unnest(keys)))
            limit size - cardinality(places));
        exit when expected <= many or segment = 0 or cardinality(places) >= size;
        segment := segment - 1;
    end loop;
    return places;
end $$;

-- The passages worth scoring, whose number does not grow with the scope: all that have a rare
-- term, some that have the common terms together, and some that have one of them most often.
-- `wanted` has the rarest first, and `holders` says how many passages have each.
create function index_candidates(
    home index_scopes, wanted bigint[], holders integer[], keys bigint[], size integer
) returns tid[] language plpgsql stable as $$
declare
    budget integer := greatest(2000, 4 * size);
    few_of_given_pages constant integer := 20000;
    most_together constant integer := 5;
    rare integer := 0;
    share integer;
    expected float8;
    places tid[];
    best tid[];
    tier record;
begin
    if cardinality(keys) * home.passages / home.pages <= few_of_given_pages then
        return array(
            select p.ctid from (select distinct unnest(keys)) k (key), lateral (
                select ctid, tokens from index_passages
                where scope = home.id and key = k.key offset 0) p
            where p.tokens && wanted);
    end if;
    share := greatest(size, budget / 2 / cardinality(wanted));
    while holders[rare + 1] <= budget loop
        rare := rare + 1;
        budget := budget - holders[rare];
    end loop;
    places := array(
        select ctid from index_passages
        where tokens && wanted[:rare] and (keys is null or key in (select unnest(keys))));
    expected := home.passages;
    for i in rare + 1 .. cardinality(wanted) loop
        if i - rare <= most_together then
            expected := expected * holders[i] / home.passages;
            if i - rare > 1 then
                places := places || index_sample(home, wanted[rare + 1 : i], expected, keys, share);
            end if;
        end if;
        best := '{}';
        for tier in
            select token, passages from index_frequencies
            where scope = home.id and token between wanted[i] and wanted[i] + 3 order by token desc
        loop
            best := index_sample(home, array[tier.token], tier.passages, keys, share);
            places := places || best;
            exit when cardinality(best) >= share;
        end loop;
    end loop;
    return places;
end $$;

-- No row if the scope is unknown. The arrays of counts follow the order of `asked`.
create function index_search(
    the_owner text, the_access text, asked bigint[], keys bigint[], size integer,
    out total_pages bigint, out total_passages bigint, out total_terms bigint,
    out frequencies integer[], out found_passages index_found_passage[],
    out found_pages index_found_page[]
) returns setof record language plpgsql stable
set enable_seqscan = off set plan_cache_mode = force_generic_plan as $$
declare
    k1 constant float8 := 1.2;
    b constant float8 := 0.6;
    home index_scopes;
    wanted bigint[];
    holders integer[];
    weights float8[];
    places tid[];
    usual_length float8;
begin
    select * into home from index_scopes where owner = the_owner and access = the_access;
    if not found then
        return;
    end if;
    total_pages := home.pages;
    total_passages := home.passages;
    total_terms := home.terms;
    frequencies := array(
        select (select passages from index_frequencies where scope = home.id and token = a.token)
        from unnest(asked) with ordinality a (token, place) order by place);
    select array_agg(token), array_agg(n), array_agg(ln(1 + (home.passages - n + 0.5) / (n + 0.5)))
    into wanted, holders, weights
    from (select * from unnest(asked, frequencies) a (token, n) where n > 0 order by n, token) a;
    if wanted is not null then
        places := index_candidates(home, wanted, holders, keys, size);
        usual_length := home.terms::float8 / home.passages;
        found_passages := array(
            select (p.key, p.start, p.stop, p.terms)::index_found_passage
            from (select * from index_passages where ctid = any(places) offset 0) p
            where p.scope = home.id
            order by (
                select sum(w.weight / (1 + k1 * (1 - b + b * p.length / usual_length)
                    / p.counts[array_position(p.tokens, w.token)]))
                from unnest(wanted, weights) w (token, weight)) desc, p.key, p.start
            limit size);
        found_pages := array(
            select (k.key, p.length, array(
                select p.counts[array_position(p.tokens, a.token)]
                from unnest(asked) with ordinality a (token, place) order by place
            ))::index_found_page
            from (select distinct key from unnest(found_passages)) k, lateral (
                -- A slice is decompressed once, and not again for each term.
                select length, tokens[:] as tokens, counts[:] as counts from index_pages
                where scope = home.id and key = k.key offset 0) p);
    end if;
    return next;
end $$;
""".replace("SEGMENT_PASSAGES", str(SEGMENT_PASSAGES))

_VECTORS = """
-- Few vectors are all compared. Many are searched in the collection's own HNSW graph, and
-- compared after all if that finds too few of the given pages.
create function index_nearest(
    the_owner text, the_access text, the_model text, wanted real[], keys bigint[], size integer
) returns table (key bigint, start integer, stop integer, distance float8) language plpgsql
set enable_seqscan = off as $$
declare
    few constant integer := 5000;
    few_of_given_pages constant integer := 20000;
    home record;
    is_exact boolean;
    statement text;
    neighbours index_neighbour[];
begin
    select c.id, s.pages, s.passages into home
    from index_scopes s join index_collections c on c.scope = s.id
    where s.owner = the_owner and s.access = the_access and c.model = the_model;
    if not found or home.pages = 0 then
        return;
    end if;
    is_exact := home.passages <= few
        or coalesce(cardinality(keys) * home.passages / home.pages <= few_of_given_pages, false);
    statement := 'select array(select (key, start, stop, vector <=> $1)::index_neighbour '
        'from index_vectors_%s where %s order by %s limit $3)';
    if not is_exact then
        perform set_config('hnsw.iterative_scan', 'relaxed_order', true);
        perform set_config('hnsw.ef_search', least(greatest(2 * size, 200), 1000)::text, true);
        execute format(
            statement, home.id, '$2 is null or key + 0 = any($2)', 'vector <=> $1'
        ) into neighbours using wanted::halfvec, keys, size;
    end if;
    if is_exact or cardinality(neighbours) < size then
        -- The sum keeps the planner from the graph.
        execute format(
            statement, home.id, '$2 is null or key = any($2)', '(vector <=> $1) + 0, key, start'
        ) into neighbours using wanted::halfvec, keys, size;
    end if;
    return query select * from unnest(neighbours) n order by n.distance, n.key, n.start;
exception when undefined_table then
    return;  -- The scope was cleared meanwhile.
end $$;
"""

SCHEMA = _TABLES + _TYPES + _KEYWORDS + _VECTORS
