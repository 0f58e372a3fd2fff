use crate::{choice::choice, element};

#[test]
fn each_mistake_is_told_its_fix() {
    let of_element = [
        ("enum A { B }", "use `#[derive(Choice)]`"),
        ("struct A(f64);", "members have names"),
        ("struct A<T> { #[skip] a: T }", "remove the generics"),
        ("struct A { a: f64 }", "mark `a` with one of"),
        ("struct A { #[field] #[output] a: f64 }", "mark `a` with one of"),
        ("struct A { #[field(unit = \"m\")] #[field(optional)] a: f64 }", "into one `#[field(..)]`"),
        ("struct A { #[parameter(unitOf = \"b\")] a: Amount }", "write `unit_of`"),
        ("struct A { #[parameter(min: 1)] a: f64 }", "write `min = value`"),
        ("struct A { #[parameter(min = 1, min = 2)] a: f64 }", "given twice"),
        ("struct A { #[parameter(unit_of = b)] a: Amount }", "`unit_of = \"b\"`"),
        ("struct A { #[field] b: Field<f64>, #[parameter(unit_of = \"c\")] a: Amount }", "name one of `b`, `a`"),
        ("struct A { #[field] b: Field<f64>, #[parameter(unit_of = \"b\")] a: Option<f64> }", "use `Amount`"),
        ("struct A { #[parameter(relative)] a: Amount }", "use `Relative`"),
        ("struct A { #[output(emits = \"at_most_one\")] a: Keep }", "\"atMostOne\""),
        ("struct A { #[output(for_each = \"b\")] a: Keep }", "into a `Vec`"),
        ("struct A { #[field] a: Field<f64>, #[input] b: Input }", "behind the `#[input]`"),
    ];
    let of_fields = [
        ("struct A { #[field(copy = \"b\")] a: f64 }", "`Copied`"),
        ("struct A { #[field(for_each = [\"b\"])] a: Vec<f64> }", "into an `Each`"),
    ];
    let of_choice = [("struct A;", "use `Record`"), ("enum A { B(f64) }", "only a word")];
    let derives = [element::element, element::fields, choice];
    for (derive, cases) in derives.into_iter().zip([&of_element[..], &of_fields, &of_choice]) {
        for (code, fix) in cases {
            let error = derive(&syn::parse_str(code).unwrap()).unwrap_err().to_string();
            assert!(error.contains(fix), "{code}: {error}");
        }
    }
}
