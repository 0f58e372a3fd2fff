//! The members of a struct, and the mistakes in them that the types alone would let through.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Data, DeriveInput, Error, Fields, Result, Type, ext::IdentExt};

use crate::keys::Keys;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Input,
    Field,
    Parameter,
    Output,
    Skip,
}

pub const ROLES: [(&str, Role); 5] = [
    ("field", Role::Field),
    ("parameter", Role::Parameter),
    ("output", Role::Output),
    ("input", Role::Input),
    ("skip", Role::Skip),
];

pub struct Member<'a> {
    pub ident: &'a Ident,
    pub ty: &'a Type,
    pub role: Role,
    /// In the description.
    pub name: String,
    pub keys: Keys,
}

/// Where there is a choice of `roles`, each member must state its own.
pub fn members<'a>(input: &'a DeriveInput, roles: &[(&str, Role)]) -> Result<Vec<Member<'a>>> {
    let refuse = |help: &str| Err(Error::new_spanned(&input.ident, help));
    let fields = match &input.data {
        _ if !input.generics.params.is_empty() => return refuse("a description has fixed types; remove the generics"),
        Data::Struct(it) if !matches!(it.fields, Fields::Unnamed(_)) => &it.fields,
        Data::Enum(_) => return refuse("this derive is for a struct; for an enum, use `#[derive(Choice)]`"),
        _ => return refuse("use a struct whose members have names, as in `struct Name { member: f64 }`"),
    };
    let member = |(ident, field): (&'a Ident, &'a syn::Field)| {
        let is_stated = |(name, _): &&(&str, Role)| field.attrs.iter().any(|it| it.path().is_ident(name));
        let (attribute, role) = match (roles, &roles.iter().filter(is_stated).collect::<Vec<_>>()[..]) {
            ([only], _) | (_, &[only]) => *only,
            _ => {
                let marks = "`#[field]`, `#[parameter]`, `#[output]`, `#[input]` and `#[skip]`";
                return Err(Error::new_spanned(ident, format!("mark `{ident}` with one of {marks}")));
            }
        };
        let mut keys = Keys::among(&field.attrs, attribute)?;
        let name = keys.text("name")?.map_or_else(|| ident.unraw().to_string(), |name| name.value());
        if ["copy", "replaces", "fields_of"].iter().all(|key| keys.find(key).is_none()) {
            keys.imply("name", &name);
        }
        keys.imply_description(&field.attrs);
        Ok(Member { ident, ty: &field.ty, role, name, keys })
    };
    fields.iter().filter_map(|field| field.ident.as_ref().zip(Some(field))).map(member).collect()
}

impl Member<'_> {
    fn is(&self, types: &[&str]) -> bool {
        fn names(tokens: TokenStream, types: &[&str]) -> bool {
            tokens.into_iter().any(|token| match token {
                TokenTree::Ident(name) => types.iter().any(|it| name == it),
                TokenTree::Group(group) => names(group.stream(), types),
                _ => false,
            })
        }
        names(self.ty.to_token_stream(), types)
    }

    /// Fails at the member's type if one of these keys is given, and the type does not suit it.
    fn demand(&self, keys: &[&str], suits: bool, help: &str) -> Result<()> {
        match keys.iter().find(|key| self.keys.find(key).is_some()) {
            Some(key) if !suits => Err(Error::new_spanned(self.ty, format!("with `{key}`, {help}"))),
            _ => Ok(()),
        }
    }

    pub fn check_parameter(&self) -> Result<()> {
        let is_constant = self.is(&["f64", "i64", "usize"]) && !self.is(&["Expression", "Field"]);
        self.demand(&["relative"], !is_constant && !self.is(&["Amount"]), "a step may give a share: use `Relative`")?;
        let help = "a step may give another field in place of a number: use `Amount`, and `event.get(&self.NAME)?`";
        self.demand(&["unit_of"], !is_constant, help)?;
        self.demand(&["instance_of", "table"], !self.is(&["String"]), "the value holds facts: use `Json`")
    }

    pub fn check_output(&self) -> Result<()> {
        self.demand(&["for_each"], self.is(&["Vec"]), "there are several ports: put the type into a `Vec`")?;
        match self.keys.text("emits")? {
            Some(emits) if !["one", "atMostOne", "any"].contains(&&*emits.value()) => {
                Err(Error::new(emits.span(), r#"write "one", "atMostOne" or "any""#))
            }
            _ => Ok(()),
        }
    }

    pub fn check_computed(&self) -> Result<()> {
        self.demand(&["copy"], self.is(&["Copied"]), "the value comes from the input: use the type `Copied`")?;
        let help = "a step decides how many such fields there are: put the type into an `Each`";
        self.demand(&["for_each", "when", "if_given"], self.is(&["Each", "Copied"]), help)
    }

    /// A parameter must refer to one of the `settings`, or to something inside one.
    pub fn check_references(&self, settings: &[&str]) -> Result<()> {
        for key in ["unit_of", "type_of"] {
            let is_known = |name: &str| settings.contains(&name.split('.').next().unwrap_or_default());
            if let Some(reference) = self.keys.text(key)?.filter(|it| !is_known(&it.value())) {
                let help = format!("there is no such member; name one of `{}`", settings.join("`, `"));
                return Err(Error::new(reference.span(), help));
            }
        }
        Ok(())
    }
}
