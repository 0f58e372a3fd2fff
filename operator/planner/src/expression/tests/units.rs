use penstock_model::{expression::Operation, units::Unit};

use super::*;
use crate::Code;

#[test]
fn a_quantity_is_converted_when_the_pipeline_is_planned() {
    let program = compiled(r#"quantity("176 °F") < outlet"#).expression.program;
    assert_eq!(program[..2], [Operation::Float(80.0), Operation::Field("outlet".into())]);
}

#[test]
fn what_meets_is_converted() {
    all_hold(
        r#"
        outlet == quantity("176 °F") && outlet == oil && kelvin == outlet && gauge == quantity("2.01325 bar")
        outlet in [quantity("32 °F"), quantity("176 °F")] && max(inlet, oil) == outlet && (yes ? oil : inlet) == outlet
        holes.exists(t, t == quantity("68 °F")) && quantity("194 °F") in holes && coalesce(holes[1], oil) == outlet
        metres + way == quantity("225 m") && metres < way && metres % quantity("0.03 km") == quantity("10 m")
        took < duration("9s") && start + took == start + duration("8s") && end - start > quantity("1.5 h")
        metres / took == quantity("45 km/h") && volts * amps == quantity("2.3 kW") && way / metres == quantity("125 %")
        volts * load == quantity("115 V")
        took * quantity("60 rpm") == quantity("8 rev") && took * quantity("2 kHz") == 16000 && n / took == quantity("52.5 /min")
        round(sqrt(way * way - metres * metres), 9) == quantity("75 m") && pow(metres, 2) == quantity("1 har")
        round(cos(position.lat), 9) == 0.5 && round(convert(atan2(metres, metres), "deg")) == quantity("45 deg")
        magnitude(outlet, "K") == 353.15 && quantity(n, "km") == quantity("7000 m")
        "#,
    );
}

#[test]
fn levels_and_differences() {
    all_hold(
        r#"
        outlet - inlet == quantity("108 °F") && oil - inlet == quantity("60 K") && rise == quantity("5 K")
        inlet + quantity("9 °F") == quantity("25 Cel") && quantity("9 °F") + inlet == quantity("25 Cel")
        inlet + rise == quantity("25 Cel") && rise + inlet == quantity("25 Cel") && inlet - rise == quantity("59 °F")
        outlet - quantity("5 K") == quantity("167 °F") && outlet - quantity("68 °F") == quantity("60 K")
        inlet == outlet - quantity("108 °F") && inlet == outlet - quantity("54 °F") - quantity("30 K")
        outlet - difference("9 °F") == quantity("75 Cel") && outlet - level("293.15 K") == quantity("108 °F")
        quantity("212 °F") - outlet == quantity("20 K") && abs(inlet - outlet) * 2 == quantity("216 °F")
        (inlet + oil) / 2 == quantity("122 °F") && gauge + quantity("1 bar") == quantity("2 barg")
        (outlet - inlet) / took == quantity("450 K/min") && outlet == quantity("68 °F") + quantity("60 K")
        "#,
    );
}

#[test]
fn the_result_has_a_unit() {
    for (source, value, unit, difference) in [
        ("metres / took", 12.5, Some("m/s"), false),
        ("outlet - inlet", 60.0, Some("Cel"), true),
        ("inlet + rise", 25.0, Some("Cel"), false),
        ("end - start", 5400.25, Some("s"), true),
        ("way / metres", 1.25, None, false),
        ("took * quantity('36 km/h')", 80.0, Some("m"), false),
        ("x - 1", 1.5, None, false),
    ] {
        let compiled = compiled(source);
        let found = compiled.result.unit.as_deref().map(|unit| Unit::parse(unit).unwrap());
        assert_eq!(found, unit.map(|unit| Unit::parse(unit).unwrap()), "{source}");
        assert_eq!((run(&compiled), compiled.result.difference), (Ok(json!(value)), difference), "{source}");
    }
}

#[test]
fn the_result_is_brought_to_what_is_wanted() {
    let deliver = |source, r#type, unit| compile(source, &fields(), Wanted { r#type, unit, difference: false });
    for (source, unit, value) in
        [("inlet", "°F", 68.0), ("outlet - inlet", "°F", 108.0), ("way / metres", "%", 125.0), ("n", "kg", 7.0)]
    {
        let compiled = deliver(source, Some(FieldType::Float), Some(unit)).unwrap();
        assert_eq!((run(&compiled), compiled.result.unit.as_deref()), (Ok(json!(value)), Some(unit)));
    }
    assert_eq!(compiled("inlet").result.means.as_deref(), Some("ex:inlet"));
    assert_eq!(deliver("inlet", None, Some("bar")).unwrap_err()[0].code, Code::UnitMismatch);
    assert_eq!(deliver("x", Some(FieldType::Integer), None).unwrap_err()[0].code, Code::TypeMismatch);
    assert_eq!(deliver("n", Some(FieldType::Boolean), None).unwrap_err()[0].code, Code::TypeMismatch);
    assert_eq!(deliver("way / metres * 100", None, Some("%")).unwrap().warnings.len(), 1);
}

#[test]
fn a_bare_number_that_takes_a_unit_is_marked() {
    for source in ["inlet > 30", "0 < inlet", "pressure + 1", "metres in [0, 2]", "sin(position.lat * 3.14159 / 180)"] {
        let codes: Vec<_> = compiled(source).warnings.iter().map(|warning| warning.code).collect();
        assert_eq!(codes, [Code::BareNumber], "{source}");
    }
    for source in ["x > 30", "pressure > 0", "pressure * 2", "way / metres > 0.5", "(inlet + outlet) / 2 > oil"] {
        assert_eq!(compiled(source).warnings, [], "{source}");
    }
}

#[test]
fn a_mismatch_names_each_unit_once_and_suspects_a_slip() {
    let message = &errors(r#"quantity("1 USD") > quantity("1 dB")"#)[0].message;
    assert!(message.ends_with("a quantity in USD does not go with a level in dB"), "{message}");
    assert!(errors(r#"inlet > quantity("300 F")"#)[0].help.as_ref().unwrap().ends_with("did you mean `°F`?"));
}
