use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::*;

fn words(text: &'static str) -> impl Strategy<Value = String> + Clone {
    select(text.split_whitespace().collect::<Vec<_>>()).prop_map(str::to_owned)
}

/// One of these forms, with an operand in place of each of `A`, `B` and `C`.
fn forms(forms: &'static str, operands: [BoxedStrategy<String>; 3]) -> BoxedStrategy<String> {
    let fill = |(form, [a, b, c]): (String, [String; 3])| {
        let part = |letter| match letter {
            'A' => format!("({a})"),
            'B' => format!("({b})"),
            'C' => format!("({c})"),
            other => other.to_string(),
        };
        form.chars().map(part).collect()
    };
    (words(forms), operands).prop_map(fill).boxed()
}

/// Expressions that are well typed in plain CEL, which has no units, no nulls in fields, and never mixes numbers.
fn plain_cel(depth: u32) -> [BoxedStrategy<String>; 4] {
    let leaves = ["n big 0 1 -3 9223372036854775807", "x 0.5 -2.0 8.0", "yes true false", "'' 'a' 'ab' '12'"];
    if depth == 0 {
        return leaves.map(|leaves| words(leaves).boxed());
    }
    let [int, float, bool, text] = plain_cel(depth - 1);
    let of = |text, operands: [&BoxedStrategy<String>; 3]| forms(text, operands.map(Clone::clone));
    [
        prop_oneof![
            3 => of("A A+B A-B A*B A/B A%B -A C?A:B list[A] [A,B].map(i,i*A)[1] size(list.filter(i,i>A))", [&int, &int, &bool]),
            1 => of("int(A) size(B) int(B)", [&float, &text, &bool]),
        ]
        .boxed(),
        of("A A+B A-B A*B A/4.0 -A double(C)", [&float, &float, &int]),
        prop_oneof![
            of("A&&B A||B !A A==B A?B:C", [&bool, &bool, &bool]),
            of("A<B A>=B A!=B (A)in[B,1] list.all(i,A/i>B) list.exists(i,A/i>B||C) list.exists_one(i,i>A)", [&int, &int, &bool]),
            of("A<B A==B A>B", [&float, &float, &bool]),
            of("A<B A==B A.contains(B) A.startsWith(B) A.endsWith(B)", [&text, &text, &bool]),
        ]
        .boxed(),
        of("A A+B string(C)", [&text, &text, &int]),
    ]
}

fn by_the_cel_crate(source: &str) -> Option<Json> {
    let mut context = cel::Context::default();
    context.add_variable_from_value("n", 7_i64);
    context.add_variable_from_value("big", 9_007_199_254_740_993_i64);
    context.add_variable_from_value("x", 2.5);
    context.add_variable_from_value("yes", true);
    context.add_variable_from_value("list", vec![3_i64, 0, 5]);
    Some(match cel::Program::compile(source).unwrap().execute(&context).ok()? {
        cel::Value::Int(value) => json!(value),
        cel::Value::Float(value) => json!(value),
        cel::Value::Bool(value) => json!(value),
        cel::Value::String(value) => json!(*value),
        other => panic!("{other:?}"),
    })
}

/// Expressions that parse, with no regard for types or units.
fn anything() -> impl Strategy<Value = String> {
    let leaves = words(
        "n big x yes name gap start end list holes stops lost position.lat took metres rise inlet oil kelvin gauge way \
         load null 0 2 -1 0.5 1e308 [] '' 'a' 'K' quantity('9°F') quantity('2km') quantity('5%') duration('1h')",
    );
    leaves.prop_recursive(2, 8, 3, |inner| {
        forms(
            "A+B A-B A*B A/B A%B A<B A==B (A)in[B,C] -A yes?A:B gap>0?A:B [A,B] [A]+[B] A[B] [A,B][1] {1:A,2:B}[2] \
             A.map(i,[i,B]) list.map(i,A) holes.filter(i,i>A) stops.map(i,i.wait+A) coalesce(A,B,C) min(A,B) max(A) \
             sum([A,B]) avg([A,B]) avg(A) abs(A) round(A) round(A,B) sign(A) sqrt(A) pow(A,2) pow(A,B) sin(A) \
             atan2(A,B) int(A) double(A) string(A) bool(A) timestamp(A) duration(A) size(A) A.substring(B) A.join(B) \
             toFixed(A,B) A.getHours() convert(A,'K') quantity(A,'m') has(A)",
            [inner.clone(), inner.clone(), inner],
        )
    })
}

fn token_soup() -> impl Strategy<Value = String> {
    let tokens = words(
        r#"n name list . , ( ) [ ] { } ? : + - ! < == && in 1 0x 1u 1e999 .5 ' " ''' r b \ \u \x ` `é` ° 😀 // has map null"#,
    );
    prop::collection::vec(prop_oneof![9 => tokens, 1 => Just("\n".to_owned())], 0..12)
        .prop_map(|tokens| tokens.concat())
}

fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn plain_cel_gives_what_the_cel_crate_gives(source in prop::strategy::Union::new(plain_cel(3))) {
        match compile(&source, &fields(), Wanted::default()) {
            Ok(compiled) => prop_assert_eq!(run(&compiled).ok(), by_the_cel_crate(&source)),
            Err(errors) => prop_assert!(errors.iter().all(|error| error.message.ends_with("divides by zero")), "{errors:?}"),
        }
    }
}

proptest! {
    #![proptest_config(config(1500))]

    /// `run` holds the value against the field that the planner derived.
    #[test]
    fn what_is_accepted_gives_the_type_that_was_promised(source in anything()) {
        match compile(&source, &fields(), Wanted::default()).map(|compiled| run(&compiled)) {
            Ok(Err(failure)) => prop_assert!(!failure.to_string().contains("not of the type"), "{failure}"),
            Ok(Ok(_)) => {}
            Err(errors) => prop_assert!(errors.iter().any(|error| error.message.starts_with("in `")), "{errors:?}"),
        }
    }

    /// A panic of the parser would be caught, and reported without a place.
    #[test]
    fn any_text_is_compiled_or_explained(source in token_soup()) {
        for result in [compile(&source, &fields(), Wanted::default()), compile_template(&source, &fields(), Placeholders::Plain)] {
            if let Err(errors) = result {
                prop_assert!(errors.iter().any(|error| error.message.starts_with("in `")), "{errors:?}");
            }
        }
    }
}
