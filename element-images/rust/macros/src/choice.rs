//! The derive for enums.

use heck::ToLowerCamelCase;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Fields, Result, Variant, ext::IdentExt};

use crate::keys::Keys;

pub fn choice(input: &DeriveInput) -> Result<TokenStream> {
    let ident = &input.ident;
    let variants = match &input.data {
        Data::Enum(it) if !it.variants.is_empty() => &it.variants,
        _ => return Err(Error::new_spanned(ident, "a choice is an enum of words; for a struct, use `Record`")),
    };
    let names = variants.iter().map(name).collect::<Result<Vec<_>>>()?;
    let variants: Vec<_> = variants.iter().map(|it| &it.ident).collect();
    Ok(quote! {
        impl ::penstock_element::Choice for #ident {
            const NAMES: &'static [&'static str] = &[#(#names),*];

            fn named(name: &str) -> ::core::option::Option<Self> {
                match name {
                    #(#names => Some(Self::#variants),)*
                    _ => None,
                }
            }

            fn name(&self) -> &'static str {
                match self {
                    #(Self::#variants => #names,)*
                }
            }
        }
    })
}

fn name(variant: &Variant) -> Result<String> {
    if !matches!(variant.fields, Fields::Unit) {
        return Err(Error::new_spanned(&variant.fields, "a choice is only a word; make this a parameter of its own"));
    }
    let stated = Keys::among(&variant.attrs, "choice")?.text("name")?;
    Ok(stated.map_or_else(|| variant.ident.unraw().to_string().to_lower_camel_case(), |name| name.value()))
}
