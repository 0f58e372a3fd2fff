//! The derive macros of `penstock-element`, which documents them.

mod choice;
mod element;
mod keys;
mod members;
#[cfg(test)]
mod tests;

use proc_macro::TokenStream;

fn derive(input: TokenStream, expand: fn(&syn::DeriveInput) -> syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    syn::parse(input).and_then(|input| expand(&input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes a struct an element. Each member is marked `#[field]`, `#[parameter]`, `#[output]`, `#[input]` or `#[skip]`.
///
/// These attributes, and `#[element]` and `#[rule]` on the struct, take the keys of a description in snake case:
/// `#[parameter(unit_of = "level", positive, default = "5 K")]`.
#[proc_macro_derive(Element, attributes(element, rule, input, field, parameter, output, skip))]
pub fn element(input: TokenStream) -> TokenStream {
    derive(input, element::element)
}

/// Makes a struct the fields that an output computes, or an object among them. `#[field]` takes the keys of an output's
/// field: `#[field(like = "level", difference)]`.
#[proc_macro_derive(Fields, attributes(field))]
pub fn fields(input: TokenStream) -> TokenStream {
    derive(input, element::fields)
}

/// Makes a struct a parameter whose members are parameters. `#[parameter]` takes their keys.
#[proc_macro_derive(Record, attributes(parameter))]
pub fn record(input: TokenStream) -> TokenStream {
    derive(input, element::record)
}

/// Makes an enum a choice of words: `LastValue` is `lastValue`, unless `#[choice(name = "last")]` says otherwise.
#[proc_macro_derive(Choice, attributes(choice))]
pub fn choice(input: TokenStream) -> TokenStream {
    derive(input, choice::choice)
}
