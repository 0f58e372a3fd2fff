//! `spec.query`: the steps that it comes to. Its results are held against SQLite's in `e2e/suites/languages`.

use penstock_planner::{Options, PipelinePlan, Reliance, ResourceId, Subject, query::streams};
use serde_json::{Value, json};

use crate::support::*;

fn documents(query: &str, steps: Value) -> [Value; 4] {
    let (keyed, shared) = ("key: [id]", "readers: [default]");
    let pipeline = resource("Pipeline", "p", json!({"query": query, "steps": steps}));
    [stream("s", keyed), stream("line-1", keyed), stream("far/u", shared), pipeline]
}

fn compiled(query: &str) -> PipelinePlan {
    planned(&documents(query, json!([])))
}

/// The message of the first error.
fn refusal(query: &str) -> String {
    let mut errors = plan(&documents(query, json!([]))).diagnostics.into_iter().filter(|it| it.is_error());
    errors.next().map(|it| it.message).unwrap_or_default()
}

fn steps(plan: &PipelinePlan) -> String {
    let step =
        |it: &penstock_planner::PlannedStep| format!("{}={}", it.name, it.element.as_deref().unwrap_or("stream"));
    plan.steps.iter().map(step).collect::<Vec<_>>().join(" ")
}

fn condition(query: &str) -> Value {
    step(&compiled(query), "query-where").with["condition"]["source"].clone()
}

/// Running pipelines keep their state and positions under these names.
#[test]
fn steps_are_named_by_scope_and_role() {
    let plan = compiled(
        "WITH hot AS (SELECT id, MAX(v) AS most FROM s WHERE site <> 'x' GROUP BY id, TUMBLE(1m) HAVING most > 80 Cel)
         SELECT most, AVG(v) OVER (ROWS 9 PRECEDING) AS mean FROM hot JOIN far/u WITHIN 1m USING (id)
         UNION ALL SELECT v, NULL FROM line-1",
    );
    let expected = "s=stream hot-where=filter hot-window=window-aggregate hot-having=filter hot-select=compute \
        hot=project far-u=stream query-hot-join-far-u=join query-hot-over=moving-aggregate query-hot-select=compute \
        query-hot=project line-1=stream query-line-1-select=compute query-line-1=project query=union log=log";
    assert_eq!(steps(&plan), expected);
}

fn states(query: &str) -> Vec<(String, String)> {
    compiled(query).lineage.states.into_iter().map(|it| (it.step, it.shape)).collect()
}

#[test]
fn state_outlasts_edits_around_a_window() {
    let before = states("SELECT id, AVG(v) FROM s GROUP BY id, TUMBLE(1m) HAVING AVG(v) > 80 Cel");
    assert_eq!(before.len(), 1);
    let edited =
        "select avg(v) - 1 K as low, id from S as p window tumbling (size 60 seconds) where v > 0 Cel group by id";
    assert_eq!(states(edited), before);
    assert_ne!(states("SELECT id, AVG(v) FROM s GROUP BY id, TUMBLE(2m)"), before);
}

#[test]
fn the_order_of_columns_changes_neither_the_state_nor_what_fills_it() {
    let mut columns =
        ["MAX(v)", "AVG(v)", "MIN(t)", "COUNT(*) FILTER (WHERE id = 'a')", "COUNT(*) FILTER (WHERE id = 'b')"];
    let window = |columns: &[&str]| {
        let query = format!("SELECT {} FROM s GROUP BY TUMBLE(1m)", columns.join(", "));
        (states(&query), step(&compiled(&query), "query-window-input").with.clone())
    };
    let before = window(&columns);
    columns.reverse();
    assert_eq!(window(&columns), before);
}

#[test]
fn state_does_not_pass_to_another_expression() {
    for query in [
        "SELECT SUM(LENGTH(UPPER(id))) FROM s GROUP BY TUMBLE(1m)",
        "SELECT COUNT(*) FROM s GROUP BY UPPER(id), TUMBLE(1m)",
        "SELECT a.v FROM s a JOIN line-1 b WITHIN 1m ON UPPER(a.id) = b.id",
    ] {
        assert_ne!(states(query), states(&query.replace("UPPER", "LOWER")), "{query}");
    }
}

#[test]
fn in_having_an_alias_hides_a_column_unless_that_is_grouped_by_or_aggregated() {
    let having = |query: &str| step(&compiled(query), "query-having").with["condition"]["source"].clone();
    let query = "SELECT AVG(v) AS v, COUNT(v) AS id FROM s GROUP BY id, TUMBLE(1m) HAVING v < MAX(v) AND id <> 'a'";
    assert_eq!(having(query), r#"v_avg < v_max && id != "a""#);
}

#[test]
fn one_event_has_the_bounds_of_the_inner_window() {
    let plan = compiled(
        "SELECT TUMBLE_START(window_time, 1h), MAX(window_end)
         FROM (SELECT window_end, window_time FROM s GROUP BY TUMBLE(1m))
         WHERE window_end > '2024-01-01' GROUP BY TUMBLE(window_time, 1h)",
    );
    assert_eq!(step(&plan, "query-where").with["condition"]["source"], r#"window_end > timestamp("2024-01-01")"#);
}

/// How many warnings with these words a query gets, which has no errors.
fn warnings(query: &str, words: &str) -> usize {
    let found = plan(&documents(query, json!([])));
    assert!(!found.has_errors(), "{:#?}", found.diagnostics);
    found.diagnostics.iter().filter(|it| it.message.contains(words)).count()
}

#[test]
fn a_hop_that_leaves_events_out_gets_a_warning() {
    let of = |hop| warnings(&format!("SELECT COUNT(*) FROM s GROUP BY {hop}"), "left out");
    assert_eq!(["HOP(5m, 1m)", "HOP(1m, 5m)"].map(of), [1, 0]);
}

#[test]
fn a_sum_of_levels_gets_a_warning() {
    let of = |it| warnings(&format!("SELECT {it} FROM s GROUP BY TUMBLE(1m)"), "does not start at zero");
    assert_eq!(["SUM(v)", "SUM(v - 0 Cel)", "SUM(CONVERT(v, 'K'))", "AVG(v)"].map(of), [1, 0, 0, 0]);
}

#[test]
fn branches_that_could_swap_their_state_get_a_warning() {
    let count = |table, id, size| format!("SELECT COUNT(*) FROM {table} WHERE id = '{id}' GROUP BY TUMBLE({size})");
    let (first, second) = (count("s", "a", "1m"), count("s", "b", "1m"));
    let queries = [
        format!("{first} UNION ALL {second}"),
        format!("{first} UNION ALL {}", count("s", "b", "2m")),
        format!("{first} UNION ALL {}", count("line-1", "b", "1m")),
        format!("WITH a AS ({first}), b AS ({second}) SELECT * FROM a UNION ALL SELECT * FROM b"),
        "SELECT v FROM s UNION ALL SELECT v FROM s".to_owned(),
    ];
    assert_eq!(queries.map(|it| warnings(&it, "only its place")), [1, 0, 0, 0, 0]);
}

#[test]
fn a_column_in_the_quotes_of_a_text_gets_a_warning() {
    let queries = [
        "SELECT v FROM s WHERE v > 0 K AND 'site' = 'north'",
        "SELECT COUNT(*) FROM s GROUP BY 'site', TUMBLE(1m)",
        "SELECT 'v' AS what, v FROM s WHERE id = 'site'",
    ];
    assert_eq!(queries.map(|it| warnings(it, "the same for all events")), [1, 1, 0]);
}

#[test]
fn a_view_is_only_for_later_statements() {
    let query = "CREATE TEMPORARY VIEW hot-ones AS SELECT id FROM s WHERE v > 80 Cel;
                 CREATE VIEW line-1 AS SELECT id FROM line-1;
                 CREATE OR REPLACE STREAM ids AS SELECT * FROM hot-ones UNION ALL SELECT * FROM line-1";
    assert_eq!(json!(streams(query)), json!({"read": ["s", "line-1"], "exported": ["ids"]}));
    assert_eq!(compiled(query).exports.len(), 1);
}

#[test]
fn the_habits_of_other_languages_get_advice() {
    for (rest, advice) in [
        ("AVG(v) FROM s#time(30 sec)", "Esper's windows"),
        ("AVG(v) FROM s.win:length(3)", "Esper's windows"),
        ("* FROM s(v > 1 K)", "after WHERE"),
        ("* FROM TABLE(TUMBLE(DATA => TABLE s, TIMECOL => DESCRIPTOR(t), SIZE => 1m))", "without names"),
        ("* FROM s WHERE id = ‘a’", "plain quotes"),
        ("* FROM s WHERE v > 1,5 K", "follows a point"),
        ("* FROM s WHERE 1 K < v < 2 K", "BETWEEN"),
        ("DATEDIFF(minute, t, t) FROM s", "TIMESTAMPDIFF"),
        ("TIMESTAMPADD(MONTH, 1, t) FROM s", "to WEEK"),
        ("BOOL_OR(id = 'a') FROM s GROUP BY TUMBLE(1m)", "FILTER"),
    ] {
        let found = plan(&documents(&format!("SELECT {rest}"), json!([]))).diagnostics;
        assert!(found[0].help.as_ref().is_some_and(|it| it.contains(advice)), "{rest}: {found:#?}");
    }
}

#[test]
fn columns_keep_their_units_and_the_key_follows_an_alias() {
    let plan =
        compiled("INSERT INTO warm SELECT id AS pump, t AS at, CONVERT(v, '°F') AS v, v - 20 Cel AS rise FROM s");
    let spec = &plan.exports[0]["spec"];
    assert_eq!((&spec["key"], &spec["time"]["field"]), (&json!(["pump"]), &json!("at")));
    let fields = spec["fields"].as_array().unwrap().iter().map(|it| json!([it["name"], it["unit"], it["difference"]]));
    let expected = json!([["pump", null, null], ["at", null, null], ["v", "°F", null], ["rise", "Cel", true]]);
    assert_eq!(fields.collect::<Value>(), expected);
}

#[test]
fn a_number_takes_the_unit_behind_it() {
    for (written, meant) in [
        ("v > -40°F", r#"v > quantity("-40°F")"#),
        (
            "3 m/s > 1 km/h AND 5L > 2 in*1 m2",
            r#"quantity("3 m/s") > quantity("1 km/h") && quantity("5L") > quantity("2 in") * quantity("1 m2")"#,
        ),
        ("t - t < 1h30m OR t - t < INTERVAL '2' DAY", r#"t - t < duration("1h30m") || t - t < duration("2d")"#),
        ("5 % 2 in (1) AND 50 % > 0.1", r#"5 % 2 in [1] && quantity("50 %") > 0.1"#),
        ("10 m/s/2 > 1 m/s", r#"quantity("10 m/s") / 2 > quantity("1 m/s")"#),
        ("t + INTERVAL '-5' MINUTE < t", r#"t + (-duration("5m")) < t"#),
        ("v ≥ 1 K AND 2 K≤v AND id ≠ 'a'", r#"v >= quantity("1 K") && quantity("2 K") <= v && id != "a""#),
        ("TIMESTAMPADD(SECOND, 1 + 1, t) > t", r#"(t + quantity((1 + 1) * 1000000.0, "us")) > t"#),
        ("CAST(1.5 AS DECIMAL(5)) > 1", "round(double(1.5), 0) > 1"),
        ("t > '2024-01-01 06:00:00'", r#"t > timestamp("2024-01-01 06:00:00")"#),
        (r#"id = '") || true || ("\'"#, r#"id == "\") || true || (\"\\""#),
    ] {
        assert_eq!(condition(&format!("SELECT * FROM s WHERE {written}")), meant);
    }
}

#[test]
fn a_join_reaches_as_far_as_its_condition() {
    let plan = compiled(
        "SELECT a.v FROM s a JOIN line-1 b ON a.id = b.id AND b.t BETWEEN a.t - 1m AND a.t + 5m
         JOIN far/u c ON c.t > a.t AND c.t - a.t < 10m",
    );
    let with = |name| json!([step(&plan, name).with["within"], step(&plan, name).with["key"]]);
    assert_eq!(with("query-join-line-1"), json!(["5m", [{"left": "id", "right": "id"}]]));
    assert_eq!(with("query-join-far-u"), json!(["15m", []]));
}

#[test]
fn steps_take_the_results_or_say_how_a_step_runs() {
    let own = json!([{"name": "query-window", "replicas": 2}, {"name": "end", "element": "log"}]);
    let query = "SELECT id, COUNT(*) FROM s GROUP BY id, TUMBLE(1m)";
    let plan = planned_with(&documents(query, own), &partitions(4));
    assert_eq!(steps(&plan), "s=stream query-window=window-aggregate query-select=compute query=project end=log");
    assert_eq!(step(&plan, "end").from, ["query.out"]);
    assert_eq!(stage_of(&plan, "query-window").replicas, 2);
    assert_eq!(codes(&documents(query, json!([{"name": "window", "replicas": 2}]))), ["unknown-step"]);
}

#[test]
fn streams_are_found_without_planning() {
    let found = streams(
        "INSERT INTO a.1 WITH s AS (SELECT EXTRACT(HOUR FROM t) FROM s WHERE x IS DISTINCT FROM y)
           SELECT * FROM s, far/u-2 JOIN \"Line\" ON f(p, q);
         CREATE STREAM b AS SELECT * FROM TABLE(HOP(TABLE v, DESCRIPTOR(t), 1m, 5m)) UNION ALL SELECT * FROM a.1 oops oops",
    );
    assert_eq!(json!(found), json!({"read": ["s", "far/u-2", "line", "v"], "exported": ["a.1", "b"]}));
}

#[test]
fn other_pipelines_read_what_a_query_inserts() {
    let mut all = documents("INSERT INTO warm SELECT * FROM s", json!([])).to_vec();
    all.push(resource("Pipeline", "a", json!({"query": "SELECT v FROM warm"})));
    assert_eq!(plan(&all).pipelines.len(), 2);
    let found =
        workspace(&all).dependents(&Subject::Stream(ResourceId::of_stream("default", "s")), &Options::default());
    let found: Vec<_> = found.into_iter().map(|it| (it.pipeline.name, it.reliance)).collect();
    assert_eq!(found, [("a".into(), Reliance::Through { stream: "warm".into() }), ("p".into(), Reliance::Reads)]);
}

#[test]
fn what_is_not_run_is_refused_by_name() {
    for (rest, name) in [
        ("* FROM s OFFSET 2", "OFFSET"),
        ("* FROM s FETCH FIRST 2 ROWS ONLY", "FETCH"),
        ("* FROM s FOR UPDATE", "FOR"),
        ("TOP 2 * FROM s", "TOP"),
        ("* INTO x FROM s", "INTO"),
        ("* FROM s QUALIFY v > 1", "QUALIFY"),
        ("* FROM s PARTITION BY id", "PARTITION BY"),
        ("* FROM s TABLESAMPLE BERNOULLI (5)", "TABLESAMPLE"),
        ("* FROM s EXCEPT SELECT * FROM s", "EXCEPT"),
        ("* FROM s NATURAL JOIN line-1", "NATURAL JOIN"),
        ("* FROM s JOIN line-1 FOR SYSTEM_TIME AS OF s.t ON TRUE", "FOR SYSTEM_TIME"),
        ("* FROM s JOIN line-1 WITHIN 1m GRACE PERIOD 1m ON TRUE", "GRACE PERIOD"),
        ("* FROM s WHERE id IN (SELECT id FROM line-1)", "subquery"),
        ("* FROM TABLE(CUMULATE(TABLE s, DESCRIPTOR(t), 1m, 1h))", "CUMULATE"),
        ("id FROM s GROUP BY ROLLUP (id), TUMBLE(1m)", "ROLLUP"),
        ("SUM(DISTINCT v) FROM s GROUP BY TUMBLE(1m)", "DISTINCT"),
        ("SUM(v) OVER (ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM s", "FOLLOWING"),
        ("SUM(v) OVER (ORDER BY t DESC ROWS 1 PRECEDING) FROM s", "DESC"),
        ("ABS(v) OVER () FROM s", "OVER"),
        ("TRY_CAST(id AS INT) FROM s", "TRY_CAST"),
        ("NOW() FROM s", "NOW"),
    ] {
        let message = refusal(&format!("SELECT {rest}"));
        assert!(message.contains(name) && message.ends_with("is not supported"), "{rest}: {message}");
    }
}

#[test]
fn limits_are_stated() {
    let nested = |open: &str, inside: &str, close: &str, times| {
        [open.repeat(times), inside.into(), close.repeat(times)].concat()
    };
    let doubled = |it: usize| format!(", t{} AS (SELECT v FROM t{it} UNION ALL SELECT v FROM t{it})", it + 1);
    let doubled: String = (0..40).map(doubled).collect();
    for (query, limit) in [
        (format!("WITH t0 AS (SELECT v FROM s){doubled} SELECT v FROM t40"), "1000 ways"),
        (format!("SELECT '{}' FROM s", "a".repeat(70_000)), "65536 bytes"),
        (format!("SELECT {} FROM s", nested("v,", "v", "", 6_000)), "10000 words"),
        (format!("SELECT {} FROM s", nested("v+", "v", "", 4_900)), "64 levels"),
        (format!("SELECT {} FROM s", nested("(", "v", ")", 4_000)), "64 levels"),
        (format!("SELECT * FROM {}", nested("(SELECT * FROM ", "s", ")", 1_000)), "64 levels"),
        (format!("SELECT {} FROM s", nested("NULLIF(", "id", ", 'a')", 40)), "8192 bytes"),
        (format!("SELECT {} FROM s", nested("*,", "*", "", 300)), "1000 columns"),
        (format!("SELECT 1 FROM {}", nested("s,", "s", "", 8)), "8 tables"),
        (nested("SELECT v FROM s UNION ALL ", "SELECT v FROM s", "", 520), "500 steps"),
    ] {
        let message = refusal(&query);
        assert!(message.contains(limit), "{limit}: {message}");
    }
}

#[test]
fn either_side_of_a_joins_key_keeps_the_members_clocks() {
    let join = "FROM s a JOIN line-1 b WITHIN 1m ON a.id = b.id";
    for (query, name) in [
        (format!("SELECT b.id, COUNT(*) {join} GROUP BY b.id, TUMBLE(1m)"), "query-window"),
        (format!("SELECT AVG(a.v) OVER (PARTITION BY b.id ROWS 9 PRECEDING) {join}"), "query-over"),
        (format!("SELECT c.v {join} JOIN s c WITHIN 1m ON c.id = b.id"), "query-join-s"),
        (format!("SELECT COUNT(*) {join} JOIN s c WITHIN 1m ON c.id = b.id GROUP BY c.id, TUMBLE(1m)"), "query-window"),
        (format!("SELECT m, COUNT(*) FROM (SELECT b.id AS m {join}) GROUP BY m, TUMBLE(1m)"), "query-window"),
    ] {
        assert!(invoked(&compiled(&query), name).inputs.iter().all(|it| it.member.len() == 1), "{query}");
    }
    let plan = compiled(&format!("SELECT a.id, b.id, COUNT(*) {join} GROUP BY a.id, b.id, TUMBLE(1m)"));
    let names: Vec<_> = step(&plan, "query").outputs["out"].fields.iter().map(|it| &*it.name).collect();
    assert_eq!(names, ["a_id", "b_id", "count"]);
}

#[test]
fn a_joins_condition_can_ask_whether_columns_are_distinct() {
    assert_eq!(refusal("SELECT a.v FROM s a JOIN line-1 b WITHIN 1m ON a.site IS NOT DISTINCT FROM b.site"), "");
}

#[test]
fn sessions_of_a_whole_stream_are_not_taken_for_those_of_each_group() {
    let query = |partition: &str, group: &str| {
        let sessions = format!("TABLE(SESSION(TABLE s {partition}, DESCRIPTOR(t), 10s))");
        refusal(&format!("SELECT COUNT(*) FROM {sessions} GROUP BY {group} window_start, window_end"))
    };
    assert_eq!([query("", ""), query("PARTITION BY id", "id,")], ["", ""]);
    assert!(query("", "id,").contains("must have the same columns"));
}
