//! Statements, and the filters that they put on a table of trips.

use curvefold_base::Watch;
use curvefold_sql::{Columns, Condition, Constant, Filters, Log, Test};

const COLUMNS: [&str; 8] = ["id", "fare", "city", "at", "paid", "to", "to.zip", "geometry"];

fn read(script: &str, table: Option<&str>) -> Result<Filters, String> {
    let (mut log, paths) =
        (Log::default(), COLUMNS.map(|name| name.split('.').map(String::from).collect()));
    let read = log.add_script("log", script);
    read.and_then(|()| log.filters(&Columns::new(paths.into()), table, &Watch::default()))
        .map_err(|error| error.spelt(|_| "SETTING".into()))
}

fn constant(constant: &Constant) -> String {
    match constant {
        Constant::Number(number) => number.normalized().to_plain_string(),
        Constant::Text(text) => format!("'{text}'"),
        Constant::Boolean(value) => value.to_string(),
        Constant::Date(date) => date.to_string(),
        Constant::Timestamp(moment) => moment.to_string(),
        other => format!("{other:?}"),
    }
}

fn spelt(condition: &Condition) -> String {
    let joined = |parts: &[Condition], word| Vec::from_iter(parts.iter().map(spelt)).join(word);
    match condition {
        Condition::All(parts) if parts.is_empty() => "true".into(),
        Condition::Any(parts) if parts.is_empty() => "false".into(),
        Condition::All(parts) => joined(parts, " & "),
        Condition::Any(parts) => format!("({})", joined(parts, " | ")),
        Condition::Test((column, test)) => {
            let operand = match test {
                Test::Compare(_, value) => constant(value),
                Test::In(values) => Vec::from_iter(values.iter().map(constant)).join(","),
                Test::StartsWith(start) => format!("{start}%"),
                Test::Overlaps(corners) => format!("{corners:?}"),
                Test::IsNull | Test::IsNotNull => String::new(),
            };
            format!("{} {} {operand}", COLUMNS[*column], test.operator()).trim().into()
        }
    }
}

/// Each line is some SQL, `=>` and its filter.
fn check(start: &str, cases: &str) {
    for (sql, expected) in cases.trim().lines().map(|line| line.rsplit_once("=>").unwrap()) {
        let Filters { queries, unused } = read(&format!("{start}{sql}"), None).unwrap();
        let found =
            queries.first().map_or_else(|| unused[0].reason.clone(), |query| spelt(&query.0));
        assert_eq!(found, expected.trim(), "{sql}");
    }
}

#[test]
fn conditions_become_tests_on_columns() {
    check(
        "SELECT * FROM trips WHERE ",
        r#"
        5 < FARE AND (city = 'Oslo' OR "city" <> 'it''s') => fare > 5 & (city = 'Oslo' | city <> 'it's')
        NOT (fare BETWEEN 1 AND 2 OR id IS NULL) => (fare < 1 | fare > 2) & id IS NOT NULL
        id IN (1, NULL, 2) AND id NOT IN (3, 4) => id IN 1,2 & id <> 3 & id <> 4
        id NOT IN (1, NULL) OR fare = NULL => false
        id = ANY(ARRAY[1, 2]::int[]) AND city = ANY('{a, b}') => id IN 1,2 & city IN 'a','b'
        city LIKE 'a\_b%c' AND city LIKE 'a#%_' ESCAPE '#' AND city LIKE 'x' => city LIKE a% & city LIKE a%% & city = 'x'
        city LIKE '%a' AND city NOT LIKE 'a%' AND city ILIKE 'a%' AND starts_with(city, 'b') => city LIKE b%
        paid AND NOT paid AND paid IS TRUE AND paid IS NOT TRUE => paid = true & paid = false & paid = true
        trips."to".zip >= '10' AND (trips."to").zip < '20' => to.zip >= '10' & to.zip < '20'
        city = "Oslo" AND `fare` <=> 2 => city = 'Oslo' & fare = 2
        geometry && ST_MakeEnvelope(2, 48, 3, 49) AND ST_Intersects(geometry, g()) => geometry && [2.0, 48.0, 3.0, 49.0]
        1 = 1 AND fare > 1 OR 1 = 0 => fare > 1
        "#,
    );
}

#[test]
fn what_statistics_cannot_test_skips_nothing() {
    check(
        "SELECT * FROM trips WHERE ",
        "
        fare > 1 OR abs(id) = 2 => true
        NOT (fare > 1 AND abs(id) = 2) => true
        NOT (fare > 1 OR abs(id) = 2) => fare <= 1
        fare > id AND year(at) = 2024 AND at::date = '2024-01-01' AND id = $1 AND fare = 7 / 2 => true
        id IN (1, fare) AND id IN (SELECT 1) AND fare > 1e999999999 => true
        ",
    );
}

#[test]
fn constants_are_worked_out_in_every_dialect() {
    check(
        "SELECT * FROM trips WHERE at < ",
        "
        .06 - 0.01 * (-2 + 3) => at < 0.05
        CAST('1.255' AS DECIMAL(5, 2)) + '3'::bigint => at < 4.26
        date '1998-12-01' - interval '90' day (3) => at < 1998-09-02 00:00:00
        DATE '2024-01-31' + INTERVAL 1 MONTH => at < 2024-02-29 00:00:00
        '2024-03-01'::date - 1 => at < 2024-02-29
        TIMESTAMPTZ '2024-01-01 00:30:00+02:00' + interval '1 day 02:00:00' => at < 2024-01-02 00:30:00
        TIMESTAMP '2024-01-01 10:00' - 2 * '90 minutes'::interval => at < 2024-01-01 07:00:00
        date_add('week', -1, DATE '2024-01-08') => at < 2024-01-01
        date_sub(to_date('2024-01-08'), 7) => at < 2024-01-01
        dateadd(day, 1, make_date(2024, 1, 1)) => at < 2024-01-02
        date_trunc('quarter', TIMESTAMP '2024-05-05 10:00:00') => at < 2024-04-01 00:00:00
        date_trunc('week', DATE '2024-05-05') => at < 2024-04-29
        TIMESTAMP '2024-07-01 00:00:00 America/New_York' => at < 2024-07-01 04:00:00
        last_day(trunc(to_date('2024-02-10', 'yyyy-MM-dd'), 'MM')) => at < 2024-02-29
        to_date('02/03/2024', 'DD/MM/YYYY') => true
        to_date('2024-02-01', 'YYYY-DD-MM') => true
        strptime('2024-02-01', '%Y-%m-%d') => at < 2024-02-01 00:00:00
        CAST(5.4 AS DECIMAL(10)) => at < 5
        to_timestamp(86400.5) => at < 1970-01-02 00:00:00.500
        DATE '2024-01-01' + INTERVAL 99999999999 YEAR => true
        ",
    );
}

#[test]
fn the_present_is_one_moment_for_the_whole_log() {
    let filter = |now: &str| {
        format!("SELECT 1 FROM trips WHERE at > date_trunc('day', {now}) - interval '7 days';")
    };
    let script = ["now()", "current_date", "CURRENT_TIMESTAMP", "today()"].map(filter).concat();
    let spellings =
        Vec::from_iter(read(&script, None).unwrap().queries.iter().map(|query| spelt(&query.0)));
    assert!(
        spellings[0].starts_with("at > 2") && spellings == vec![spellings[0].clone(); 4],
        "{spellings:?}"
    );
}

#[test]
fn filters_reach_a_scan_as_far_as_an_engine_pushes_them() {
    check(
        "",
        "
        SELECT * FROM db.trips t JOIN users u ON t.id = u.id AND t.fare > 1 WHERE u.city = 'a' AND u.age > 3 => fare > 1
        SELECT t.id FROM trips t LEFT JOIN users u ON t.fare > 1 AND u.age > 3 WHERE t.id > 2 => id > 2
        SELECT u.age FROM users u LEFT JOIN trips t ON t.fare > 1 WHERE t.id IS NULL => fare > 1
        SELECT u.age FROM users u FULL JOIN trips t ON t.fare > 1 => true
        SELECT * FROM (SELECT fare AS f, id + 1 AS id FROM trips WHERE paid) s WHERE f > 1 AND s.id = 2 => paid = true & fare > 1
        SELECT * FROM (SELECT * FROM trips LIMIT 5) s WHERE fare > 1 AND id > 0 => does not scan this table
        SELECT * FROM (SELECT fare FROM trips LIMIT 5) s WHERE fare > 1 => true
        SELECT * FROM (SELECT fare, rank() OVER (ORDER BY id) FROM trips) s WHERE fare > 1 => true
        WITH a(f) AS (SELECT fare FROM trips), b AS (SELECT * FROM a) SELECT * FROM b x, b y WHERE x.f < 1 AND y.f > 9 => (fare < 1 | fare > 9)
        WITH trips AS (SELECT * FROM trips WHERE id > 1) SELECT * FROM trips WHERE id < 5 => id > 1 & id < 5
        WITH unused AS (SELECT * FROM trips WHERE id > 1) SELECT 1 => does not scan this table
        SELECT * FROM (SELECT id FROM trips UNION ALL SELECT fare FROM trips) s WHERE id = 1 => (id = 1 | fare = 1)
        SELECT age FROM users WHERE EXISTS (SELECT 1 FROM trips t WHERE t.id = users.id AND fare > 1) => fare > 1
        SELECT (SELECT max(fare) FROM trips WHERE city = 'a') => city = 'a'
        SELECT * FROM orders, trips WHERE o_key = id AND fare > 1 => fare > 1
        FROM 'lake/trips/*.parquet' WHERE fare > 1 => fare > 1
        SELECT * FROM read_parquet('trips.parquet', filename = true) WHERE fare > 1 AND filename = 'a' => fare > 1
        SELECT fare * 2 AS twice FROM trips WHERE twice > 1 AND id = 1 => id = 1
        SELECT * FROM (SELECT city FROM trips GROUP BY ROLLUP (city)) s WHERE city IS NULL => true
        SELECT * FROM trips VERSION AS OF 3 WHERE fare > 1 => fare > 1
        SELECT * FROM trips WHERE city = 'O\\'Hare'; SELECT 1 => city = 'O'Hare'
        DELETE FROM trips WHERE fare < 0 => fare < 0
        UPDATE trips SET id = (SELECT max(id) FROM trips WHERE paid) WHERE fare < 0 => (fare < 0 | paid = true)
        SELECT id FROM trips WHERE fare < 0 ORDER BY (SELECT max(id) FROM trips WHERE paid) => (fare < 0 | paid = true)
        MERGE INTO copies c USING (SELECT id FROM trips WHERE fare < 0) s ON c.id = s.id WHEN MATCHED THEN DELETE => fare < 0
        MERGE INTO copies c USING others s ON c.id IN (SELECT id FROM trips WHERE fare < 0) WHEN MATCHED AND s.id IN (SELECT id FROM trips WHERE paid) THEN DELETE => (fare < 0 | paid = true)
        WITH s AS (SELECT id FROM trips WHERE fare < 0) MERGE INTO copies c USING s ON c.id = s.id WHEN MATCHED THEN DELETE => fare < 0
        INSERT INTO copies SELECT * FROM trips WHERE fare < 0 => fare < 0
        SELECT * FROM trips LATERAL VIEW explode(array(1)) e AS n WHERE fare > 1 AND n = 1 => fare > 1
        ",
    );
}

fn unused(filters: &Filters) -> Vec<String> {
    filters.unused.iter().map(ToString::to_string).collect()
}

#[test]
fn our_table_is_the_one_that_is_asked_only_for_our_columns() {
    let script = "SELECT count(*) FROM t;\nSELECT id FROM t WHERE fare > 1;\nSELECT id FROM t WHERE fare > 2;
        SELECT id, age FROM users;\nSELECT id FROM users WHERE id = 1;\nSELECT fair FROM t;";
    let filters = read(script, None).unwrap();
    assert_eq!(filters.queries.len(), 3);
    let expected = [
        "log, line 4: it does not scan this table",
        "log, line 5: it does not scan this table",
        "log, line 6: it asks t for fair, which this table lacks",
    ];
    assert_eq!(unused(&filters), expected);

    let twins = "SELECT 1 FROM live.a WHERE id = 1; SELECT 1 FROM b WHERE id = 2; SELECT 1 FROM old.a WHERE id = 3";
    assert!(read(twins, None).unwrap_err().contains("any of a, b"));
    assert_eq!(
        ["A", "live.a", "b"].map(|name| read(twins, Some(name)).unwrap().queries.len()),
        [2, 1, 1]
    );
}

#[test]
fn a_broken_statement_spoils_no_other() {
    let script = "-- it's a log; of sorts\nSELECT 1 FROM t WHERE city = 'a;b';\r\nSELEC 2;;\n/* ; */ SELECT 1 FROM t WHERE city = 'open;
SELECT 1 FROM t WHERE id = 1\nUNION\nSELECT 1 FROM t WHERE id = 2\nSELECT 1 FROM t WHERE id = 3\nSELECT 1 FROM t WHERE id = 3";
    let filters = read(script, None).unwrap();
    let found =
        Vec::from_iter(filters.queries.iter().map(|(filter, count)| (spelt(filter), *count)));
    let expected = [("city = 'a;b'", 1), ("(id = 1 | id = 2)", 1), ("id = 3", 2)];
    assert_eq!(found, expected.map(|(filter, count)| (filter.to_owned(), count)));
    assert_eq!(Vec::from_iter(filters.unused.iter().map(|unused| unused.place.number)), [3, 4]);
}

#[test]
fn a_line_starts_the_next_query_unless_a_set_operation_waits_for_it() {
    let script = "SELECT id FROM t WHERE id = 1 GROUP BY ALL
SELECT id AS name FROM t WHERE id = 2 ORDER BY name
SELECT id FROM t WHERE id = 3 UNION ALL BY NAME
SELECT id FROM t WHERE id = 4;
DELETE FROM t WHERE id = 5
SELECT id FROM t WHERE id = 6;
FROM t WHERE id = 7
SELECT id FROM t WHERE id = 8;
FROM t WHERE id = 0 UNION FROM t
SELECT id WHERE id = 9;
SELECT id FROM t WHERE id = 10 UNION ALL (SELECT id FROM t WHERE id = 11)
SELECT id FROM t WHERE id = 12";
    let filters = read(script, None).unwrap();
    assert_eq!((filters.queries.len(), unused(&filters)), (10, vec![]));
}

#[test]
fn statements_past_a_limit_are_unused_and_those_below_it_work() {
    let chain = |count| Vec::from_iter((0..count).map(|id| format!("id={id}"))).join(" OR ");
    let doubling = (1..30).map(|i| format!(", c{i} AS (SELECT a.id FROM c{0} a, c{0} b)", i - 1));
    let stars = (1..30).map(|i| format!(", c{i} AS (SELECT *, * FROM c{})", i - 1));
    let joins = (1..400).map(|i| format!(" JOIN t t{i} ON id = {i}"));
    let cases = [
        (
            format!("WITH c0 AS (SELECT id FROM t){} SELECT * FROM c29", String::from_iter(stars)),
            Some("too complex"),
        ),
        (format!("SELECT 1 FROM t{}", String::from_iter(joins)), None),
        (format!("SELECT 1 FROM t WHERE {}", chain(6000)), None),
        (format!("SELECT 1 FROM t WHERE id > 1{}", "+1".repeat(19_000)), None),
        (["SELECT id FROM t"; 900].join(" UNION "), None),
        (format!("SELECT 1 FROM t WHERE {}id = 1{}", "(".repeat(40), ")".repeat(40)), None),
        (format!("SELECT 1 FROM t WHERE {}", chain(7000)), Some("more than 20000")),
        (
            format!("SELECT 1 FROM t WHERE {}id = 1{}", "(".repeat(5000), ")".repeat(5000)),
            Some("nested"),
        ),
        (
            format!("SELECT 1 FROM t WHERE city = '{}'", "a".repeat(300_000)),
            Some("longer than 256 kB"),
        ),
        (
            format!(
                "WITH c0 AS (SELECT id FROM t){} SELECT * FROM c29",
                String::from_iter(doubling)
            ),
            Some("too complex"),
        ),
    ];
    for (sql, reason) in cases {
        let found = unused(&read(&sql, None).unwrap()).pop();
        assert_eq!(found.is_some(), reason.is_some(), "{sql:.60}: {found:?}");
        assert!(found.unwrap_or_default().contains(reason.unwrap_or_default()), "{sql:.60}");
    }
    assert!(
        read(&"SELECT 1;".repeat(1_000_001), None).unwrap_err().contains("1,000,000 statements")
    );
}
