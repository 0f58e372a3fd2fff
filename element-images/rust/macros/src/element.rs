//! The derives for structs. Code that depends on a member's type has that type's span, so that errors point at it.

use heck::ToKebabCase;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{DeriveInput, Error, Result, ext::IdentExt, spanned::Spanned};

use crate::{
    keys::Keys,
    members::{Member, ROLES, Role, members},
};

pub fn element(input: &DeriveInput) -> Result<TokenStream> {
    let members = members(input, &ROLES)?;
    check(&members)?;
    let ident = &input.ident;
    let mut keys = Keys::among(&input.attrs, "element")?;
    let name = keys.text("name")?.map_or_else(|| ident.unraw().to_string().to_kebab_case(), |name| name.value());
    keys.remove("name");
    keys.imply_description(&input.attrs);
    let ungrouped = keys.remove("ungrouped");
    let keys = keys.checked("ElementSpec");
    let rules = input.attrs.iter().filter(|it| it.path().is_ident("rule"));
    let rules = rules.map(|rule| Ok(Keys::of(rule)?.checked("Rule"))).collect::<Result<Vec<_>>>()?;

    let (description, step) = (quote!(description), quote!(step));
    let described = members.iter().map(|Member { ty, role, keys, .. }| {
        let (method, keys) = match role {
            Role::Input => (quote!(input), keys.checked("Input")),
            Role::Field => (quote!(field::<#ty>), keys.checked("Requirement")),
            Role::Parameter => (quote!(parameter::<#ty>), keys.checked("Parameter")),
            Role::Output => (quote!(output::<#ty>), keys.checked("Output")),
            Role::Skip => return TokenStream::new(),
        };
        quote!(#description.#method(#keys);)
    });
    let built = members.iter().map(|Member { ident, ty, role, name, .. }| match role {
        Role::Input => quote_spanned!(ty.span()=> #ident: #step.input()),
        Role::Field | Role::Parameter => quote!(#ident: #step.setting::<#ty>(#name)?),
        Role::Output => quote!(#ident: #step.output::<#ty>()?),
        Role::Skip => quote!(#ident: <#ty as ::core::default::Default>::default()),
    });
    let behaviour = quote_spanned!(ident.span()=> <#ident as ::penstock_element::derived::Behaves<_>>::BEHAVIOUR);
    Ok(quote! {
        impl ::penstock_element::Element for #ident {
            const NAME: &'static str = #name;
            const IMAGE: &'static str = concat!(env!("CARGO_CRATE_NAME"), ":", env!("CARGO_PKG_VERSION"));

            fn describe(#description: &mut ::penstock_element::derived::Description) {
                #description.stated = #keys;
                #description.ungrouped = #ungrouped;
                #description.rules = ::std::vec![#(#rules),*];
                #(#described)*
            }

            #[allow(unused_variables)]
            fn build(
                #step: &mut ::penstock_element::derived::Step<'_>,
            ) -> ::core::result::Result<Self, ::penstock_element::derived::SetupError> {
                Ok(Self { #(#built),* })
            }

            fn behaviour() -> ::penstock_element::derived::Behaviour {
                #behaviour
            }
        }
    })
}

fn check(members: &[Member<'_>]) -> Result<()> {
    let of = |role| members.iter().filter(move |it| it.role == role);
    let settings: Vec<_> = of(Role::Field).chain(of(Role::Parameter)).map(|it| it.name.as_str()).collect();
    of(Role::Parameter).try_for_each(|it| it.check_parameter().and_then(|()| it.check_references(&settings)))?;
    of(Role::Output).try_for_each(Member::check_output)?;
    match members.iter().find(|it| matches!(it.role, Role::Field | Role::Input)) {
        Some(first) if first.role == Role::Field && of(Role::Input).next().is_some() => {
            Err(Error::new_spanned(first.ident, "move this field behind the `#[input]` member that it belongs to"))
        }
        _ => Ok(()),
    }
}

pub fn fields(input: &DeriveInput) -> Result<TokenStream> {
    let members = members(input, &[("field", Role::Field)])?;
    members.iter().try_for_each(Member::check_computed)?;
    let ident = &input.ident;
    let (idents, types): (Vec<_>, Vec<_>) = members.iter().map(|it| (it.ident, it.ty)).unzip();
    let keys = members.iter().map(|it| it.keys.checked("OutputField"));
    Ok(quote! {
        impl ::penstock_element::Fields for #ident {
            fn fields() -> ::std::vec::Vec<::penstock_element::Json> {
                ::std::vec![#(
                    ::penstock_element::derived::stated(<#types as ::penstock_element::Computed>::describe(), #keys)
                ),*]
            }

            #[inline]
            fn push(self, _values: &mut ::penstock_element::derived::Values) {
                #(<#types as ::penstock_element::Computed>::push(self.#idents, _values);)*
            }
        }

        impl ::penstock_element::Computed for #ident {
            fn describe() -> ::penstock_element::Json {
                ::penstock_element::json!({"type": "object", "fields": <Self as ::penstock_element::Fields>::fields()})
            }

            fn push(self, values: &mut ::penstock_element::derived::Values) {
                values.push(::penstock_element::derived::object(self));
            }
        }
    })
}

pub fn record(input: &DeriveInput) -> Result<TokenStream> {
    let members = members(input, &[("parameter", Role::Parameter)])?;
    members.iter().try_for_each(Member::check_parameter)?;
    let ident = &input.ident;
    let (idents, types): (Vec<_>, Vec<_>) = members.iter().map(|it| (it.ident, it.ty)).unzip();
    let (names, keys): (Vec<_>, Vec<_>) = members.iter().map(|it| (&it.name, it.keys.checked("Parameter"))).unzip();
    Ok(quote! {
        impl ::penstock_element::Parameter for #ident {
            fn describe() -> ::penstock_element::Json {
                let members: ::std::vec::Vec<::penstock_element::Json> =
                    ::std::vec![#(::penstock_element::derived::parameter::<#types>(#keys)),*];
                ::penstock_element::json!({"type": "record", "members": members})
            }

            fn resolve(
                _value: &::penstock_element::Json,
                _place: &::penstock_element::derived::Place<'_>,
            ) -> ::core::result::Result<Self, ::penstock_element::derived::SetupError> {
                Ok(Self { #(#idents: _place.member::<#types>(_value, #names)?),* })
            }
        }
    })
}
