//! The keys in an attribute: `flag`, `key = JSON` and `key(more keys)`. They are those of a description, so the
//! compiler can check their names against the model's structs.

use heck::{ToLowerCamelCase, ToSnakeCase};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{
    Attribute, Error, Expr, ExprLit, Lit, LitStr, Meta, Result, Token,
    ext::IdentExt,
    parenthesized,
    parse::{Parse, ParseStream},
    token,
};

#[derive(Default)]
pub struct Keys(Vec<(Ident, Value)>);

enum Value {
    Json(TokenStream),
    Keys(Keys),
}

impl Parse for Keys {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut keys = Self::default();
        while !input.is_empty() {
            let key = input.call(Ident::parse_any).map_err(|it| Error::new(it.span(), "write `key = value`"))?.unraw();
            let snake = key.to_string().to_snake_case();
            if key != snake {
                return Err(Error::new(key.span(), format!("keys are in snake case here: write `{snake}`")));
            } else if keys.find(&snake).is_some() {
                return Err(Error::new(key.span(), format!("`{key}` is given twice; remove one")));
            }
            let value = if input.peek(token::Paren) {
                let inner;
                parenthesized!(inner in input);
                Value::Keys(inner.parse()?)
            } else if input.parse::<Option<Token![=]>>()?.is_some() {
                let mut json = TokenStream::new();
                while !input.is_empty() && !input.peek(Token![,]) {
                    json.extend([input.parse::<TokenTree>()?]);
                }
                if json.is_empty() {
                    return Err(Error::new(key.span(), format!("give `{key}` a value")));
                }
                Value::Json(json)
            } else {
                Value::Json(quote!(true))
            };
            if !input.is_empty() && input.parse::<Token![,]>().is_err() {
                return Err(input.error(format!("write `{key} = value`, with a comma before the next key")));
            }
            keys.0.push((key, value));
        }
        Ok(keys)
    }
}

impl Keys {
    pub fn of(attribute: &Attribute) -> Result<Self> {
        if matches!(attribute.meta, Meta::Path(_)) { Ok(Self::default()) } else { attribute.parse_args() }
    }

    /// Those of the attribute with this name, if it is there.
    pub fn among(attributes: &[Attribute], name: &str) -> Result<Self> {
        let mut named = attributes.iter().filter(|it| it.path().is_ident(name));
        match (named.next(), named.next()) {
            (_, Some(second)) => Err(Error::new_spanned(second, format!("put all keys into one `#[{name}(..)]`"))),
            (first, None) => first.map_or(Ok(Self::default()), Self::of),
        }
    }

    pub fn find(&self, name: &str) -> Option<&Ident> {
        self.0.iter().map(|(key, _)| key).find(|key| *key == name)
    }

    pub fn remove(&mut self, name: &str) -> bool {
        self.0.extract_if(.., |(key, _)| key == name).count() > 0
    }

    /// The value of a key that must be a text in quotes.
    pub fn text(&self, name: &str) -> Result<Option<LitStr>> {
        let Some((key, value)) = self.0.iter().find(|(key, _)| key == name) else { return Ok(None) };
        let (text, shown) = match value {
            Value::Json(json) => (syn::parse2(json.clone()).ok(), json.to_string()),
            Value::Keys(_) => (None, "..".into()),
        };
        text.map(Some).ok_or_else(|| Error::new(key.span(), format!("write it in quotes: `{key} = \"{shown}\"`")))
    }

    /// Gives a key a value, unless it has one.
    pub fn imply(&mut self, name: &str, value: &str) {
        if self.find(name).is_none() && !value.is_empty() {
            self.0.push((Ident::new(name, proc_macro2::Span::call_site()), Value::Json(value.to_token_stream())));
        }
    }

    /// A doc comment's first paragraph is the `description`.
    pub fn imply_description(&mut self, attributes: &[Attribute]) {
        let comments = attributes.iter().filter(|it| it.path().is_ident("doc")).filter_map(|it| {
            match &it.meta.require_name_value().ok()?.value {
                Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
                _ => None,
            }
        });
        let text = comments.collect::<Vec<_>>().join("\n");
        let lines: Vec<_> = text.trim().lines().map(str::trim).take_while(|line| !line.is_empty()).collect();
        self.imply("description", &lines.join(" "));
    }

    /// An expression that gives them as JSON, and compiles only if the model's struct has such members.
    pub fn checked(&self, model: &str) -> TokenStream {
        let model = Ident::new(model, proc_macro2::Span::call_site());
        let (uses, json) = (self.uses(), self.json());
        quote!({
            let _ = |_keys: &::penstock_element::derived::keys::#model| { #uses };
            ::penstock_element::json!(#json)
        })
    }

    fn uses(&self) -> TokenStream {
        let holder = quote!(_keys);
        let each = self.0.iter().map(|(key, value)| {
            let member = if key == "type" { Ident::new_raw("type", key.span()) } else { key.clone() };
            match value {
                Value::Json(_) => quote!(let _ = &#holder.#member;),
                Value::Keys(inner) => {
                    let uses = inner.uses();
                    quote_spanned!(key.span()=> ::penstock_element::derived::within(&#holder.#member, |#holder| { #uses });)
                }
            }
        });
        each.collect()
    }

    fn json(&self) -> TokenStream {
        let names = self.0.iter().map(|(key, _)| key.to_string().to_lower_camel_case());
        let values = self.0.iter().map(|(_, value)| match value {
            Value::Json(json) => json.clone(),
            Value::Keys(inner) => inner.json(),
        });
        quote!({ #(#names: #values),* })
    }
}
