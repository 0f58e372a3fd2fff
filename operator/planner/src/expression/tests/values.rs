use super::*;

#[test]
fn numbers() {
    all_hold(
        r#"
        n + 1 == 8 && n / 2 == 3 && -n % 4 == -3 && n / 2.0 == 3.5 && n * x == 17.5 && x % 2 == 0.5
        big > 9007199254740992.0 && big != 9007199254740992.0 && big - 1 == 9007199254740992.0
        9223372036854775807 < 9223372036854775808.0 && -9223372036854775808 == -9223372036854775808.0
        abs(-n) == 7 && sign(-x) == -1 && floor(x) == 2 && ceil(x) == 3 && trunc(-x) == -2 && round(x) == 3
        round(big) == big && round(1.2345, 2) == 1.23 && round(1250.0, -2) == 1300 && round(1e300, 20) == 1e300
        sqrt(16) == 4 && pow(2, 10) == 1024 && ln(exp(0)) == 0 && log10(1000) == 3 && cos(0) == 1
        min(n, x, 9) == 2.5 && max(list) == 5 && sum(list) == 8 && math.greatest(1, n) == 7 && avg([1, 2]) == 1.5
        int(-2.9) == -2 && int("1.0") == 1 && int("9007199254740993") == big && double(" 2.5") == x && int(yes) == 1
        bool("TRUE") && !bool("0") && bool(n) && string(x) == "2.5" && string(1e21) == "1e21" && 2u + n == 9
        toFixed(x, 0) == "3" && n.toFixed(2) == "7.00" && toFixed(-0.001, 1) == "0.0"
        "#,
    );
}

#[test]
fn texts_count_characters() {
    all_hold(
        r#"
        size(name) == 8 && name.size() == 8 && name + "!" == "Größe 42!" && name > "G"
        name.contains("öß") && name.startsWith("Gr") && name.endsWith("42") && name.matches(r'\d+$')
        name.indexOf("e") == 4 && name.lastIndexOf("z") == -1 && name.substring(2, 4) == "öß" && name.charAt(3) == "ß"
        name.upper() == "GRÖSSE 42" && name.upperAscii() == "GRößE 42" && "Ä".lower() == "ä" && " a ".trim() == "a"
        name.split(" ") == ["Größe", "42"] && "ab".split("") == ["a", "b"] && list.join("-") == "3-0-5"
        name.replace("4", "44") == "Größe 442" && int(name.extract(' ([0-9])')) == 4 && name.extract("z") == null
        "`n` // {" == '`n` ' + """// {""" // a comment with ( and `
        "#,
    );
}

#[test]
fn times() {
    all_hold(
        r#"
        end - start == duration("1h30m250ms") && start + duration("90m") < end && start - duration("-2h") > end
        start == timestamp("2024-03-31T01:30:00+02:00") && start == timestamp("2024-03-30 23:30:00")
        timestamp(int(start)) == start && timestamp(double(end)) == end && timestamp(string(end)) == end
        start.getFullYear() == 2024 && start.getMonth() == 2 && start.getDate() == 30 && start.getDayOfMonth() == 29
        start.getDayOfWeek() == 6 && start.getDayOfWeek("+01:00") == 0 && start.getDayOfYear() == 89
        start.getHours("Europe/Berlin") == 0 && end.getHours("Europe/Berlin") == 3 && end.getMilliseconds() == 250
        (end - start).getMinutes() == 90 && string(end - start) == "5400.25s" && abs(start - end) > duration("1h")
        duration("100ms") + duration("200ms") == duration("300ms") && max(start, end) == end
        start.format("%d.%m. %H:%M", "Europe/Berlin") == "31.03. 00:30"
        timestamp("31.03.2024 00:30", "%d.%m.%Y %H:%M", "Europe/Berlin") == start
        "#,
    );
}

#[test]
fn collections() {
    all_hold(
        r#"
        list[2] == 5 && 5.0 in list && !(n in list) && !(n in []) && list + [x] == [3, 0, 5, 2.5]
        list.all(i, i < n) && list.exists(i, i == 0) && list.exists_one(i, i > 4) && !list.exists_one(i, i > 0)
        list.map(i, i * 2) == [6, 0, 10] && list.filter(i, i > 0) == [3, 5] && list.map(i, i > 0, 15 / i) == [5, 3]
        list.map(n, list.filter(i, i < n).size()) == [1, 0, 2]
        stops.filter(stop, stop.wait > duration("1m"))[0].id == "b" && stops[0] != stops[1]
        {"a": 1, "b": 2}[stops[1].id] == 2 && {7: "seven"}[n] == "seven" && "a" in {"a": 1} && {"a": x}.a == x
        "#,
    );
}

#[test]
fn any_field_can_be_named_and_only_those_named_are_used() {
    let source = r#"`Flow rate` + field("Flow rate") + Mem.total + position.`höhe` + position["höhe"] + list[0]"#;
    assert_eq!(run(&compiled(source)), Ok(json!(97)));
    assert_eq!(compiled(source).uses, ["Flow rate", "Mem.total", "list", "position.höhe"]);
}

#[test]
fn a_null_stays_null_unless_it_is_asked_for() {
    for source in ["gap + 1", "gap > 1", "gap != 1", "!(gap > 1)", "gap > 1 && yes", "gap > 1 ? 1 : 2", "string(gap)"] {
        assert_eq!(run(&compiled(source)), Ok(json!(null)), "{source}");
    }
    for source in ["lost.lat", "min(gap, 1)", "gap in [1]", "max(list.filter(i, i > 9))", "yes ? null : 1"] {
        assert_eq!(run(&compiled(source)), Ok(json!(null)), "{source}");
    }
    all_hold(
        r#"
        gap == null && x != null && !has(gap) && has(position.lat) && !has(lost.lat)
        (gap > 1 || yes) && !(gap > 1 && !yes) && coalesce(gap, gap, n) == 7 && gap.orValue(0) == 0
        avg(holes) == quantity("55 Cel") && size(holes) == 3 && holes.filter(t, t > quantity("0 Cel")).size() == 2
        "#,
    );
    assert!(!compiled("coalesce(gap, 0)").result.optional);
}

#[test]
fn a_decisive_operand_absorbs_a_failure_on_either_side() {
    all_hold(
        "n / list[1] > 0 || yes
        !(list[9] > 0 && !yes)
        list.exists(i, 10 / i == 2)
        yes ? true : list[9] > 0",
    );
}

#[test]
fn what_has_no_value_fails_and_says_why() {
    for (source, why) in [
        ("n / list[1]", "divides by zero"),
        ("x / (x - x)", "divides by zero"),
        ("n % list[1] > 0 || gap > 0", "divides by zero"),
        ("big * big", "64 bits"),
        ("-(-9223372036854775801 - n)", "64 bits"),
        ("int(x * 1e19)", "64 bits"),
        ("x * 1e308 > 0", "not a finite number"),
        ("sqrt(-x)", "not a finite number"),
        ("int(string(x))", "\"2.5\" is not an integer"),
        ("double('NaN')", "not a number"),
        ("list[-1]", "no item number -1"),
        ("{'a': 1}[name]", "no key \"Größe 42\""),
        ("name.substring(9)", "no character number 9"),
        ("timestamp(big)", "outside the years"),
        ("end - timestamp('1000-01-01')", "292 years"),
    ] {
        let message = run(&compiled(source)).unwrap_err().to_string();
        assert!(message.contains(source) && message.contains(why), "{message}");
    }
}

#[test]
fn runaway_work_and_memory_are_cut_off() {
    let loops = format!("{}yes{}", "[0,1,2,3,4,5,6,7,8,9].all(i, ".repeat(20), ")".repeat(20));
    let shared_lists = format!("list{}", ".map(i, [i, i, i, i])".repeat(30));
    let texts = format!("name{}", ".replace('', name)".repeat(30));
    for source in [loops, shared_lists, texts] {
        assert!(run(&compiled(&source)).unwrap_err().to_string().contains("more than 1000000 steps"), "{source}");
    }
}

#[test]
fn templates_for_people_show_units() {
    let text = "{name}: {outlet}, {yes} {convert(way, 'ft')} {volts * amps} {end - start} {n} {gap} at {end}";
    let filled = "Größe 42: 80 °C, true 410.1 ft 2300 W 5400.25 s 7 (no value) at 2024-03-31 01:00:00 UTC";
    assert_eq!(run(&compile_template(text, &fields(), Placeholders::Readable).unwrap()), Ok(json!(filled)));
}

#[test]
fn a_value_stays_one_part_of_a_url() {
    let url = |text| compile_template(text, &fields(), Placeholders::Url);
    let filled = "https://erp:8443/Gr%C3%B6%C3%9Fe%2042/%2F%3F%23%40%25?n=7";
    assert_eq!(run(&url("https://erp:8443/{name}/{'/?#@%'}?n={n}").unwrap()), Ok(json!(filled)));
    for without_value in ["http://erp/{gap}", "http://erp/a/{''}/b"] {
        assert_eq!(run(&url(without_value).unwrap()), Ok(json!(null)));
    }
    for text in ["{name}", "http://{name}/", "http://erp{name}", "http://erp:{n}/", "ftp://erp/", "http://erp/a b"] {
        assert_eq!(url(text).unwrap_err().len(), 1, "{text}");
    }
    assert!(!url("http://me:hunter2@erp/{").unwrap_err()[0].message.contains("hunter2"));
}

#[test]
fn templates() {
    let template = |text| compile_template(text, &fields(), Placeholders::Plain);
    for (text, filled) in [
        ("{name}: {n + 1} at {start}, {gap}", "Größe 42: 8 at 2024-03-30T23:30:00Z, null"),
        (r#"it's {{"n": {n}}} { {7: "}"}[n] }"#, r#"it's {"n": 7} }"#),
        ("", ""),
    ] {
        assert_eq!(run(&template(text).unwrap()), Ok(json!(filled)));
    }
    for (text, count) in [("{n", 1), ("n}", 1), ("{}", 1), ("{list} {nmae}", 2)] {
        assert_eq!(template(text).unwrap_err().len(), count, "{text}");
    }
}
