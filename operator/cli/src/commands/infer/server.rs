//! A stream for the variables of an OPC UA server, with the adapter that feeds it.

use std::{collections::HashSet, env, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use penstock_connectors::opc_ua::{Access, Browsed, Security, Variable, browse};
use penstock_model::{
    resources::{Adapter, EventStreamSpec, With},
    schema::{Field, FieldType},
};
use serde_json::json;

use crate::{output::say, words::counted};

pub const SCHEME: &str = "opc.tcp://";
const PASSWORD: &str = "PENSTOCK_OPC_UA_PASSWORD";
const TIME: &str = "time";
const LONGEST_NAME: usize = 200;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Browsing an OPC UA server")]
pub struct Server {
    /// The node to start from, such as `ns=2;s=Pump` [default: the folder Objects]
    #[arg(long, value_name = "ID")]
    node: Option<String>,
    /// The most variables to look at
    #[arg(long, value_name = "N", default_value = "500", value_parser = clap::value_parser!(u32).range(1..=5000))]
    variables: u32,
    /// Log in as this user, with the password in PENSTOCK_OPC_UA_PASSWORD
    #[arg(long, value_name = "NAME")]
    username: Option<String>,
    /// Sign and encrypt with this certificate of the client, in PEM or DER
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires_all = ["private_key", "server_certificate"])]
    certificate: Option<PathBuf>,
    /// That certificate's RSA key, in PEM
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "certificate")]
    private_key: Option<PathBuf>,
    /// The certificate that the server must show
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "certificate")]
    server_certificate: Option<PathBuf>,
    /// Sign, but do not encrypt
    #[arg(long, requires = "certificate")]
    sign_only: bool,
}

impl Server {
    /// The stream with its name: the one `given`, or else that of the node which holds all its variables.
    pub fn stream(&self, url: &str, given: Option<String>) -> Result<(String, EventStreamSpec)> {
        let browsed = browse(&self.access(url)?, self.node.as_deref(), self.variables as usize);
        let Browsed { variables, passed_over, is_cut } = browsed.context("cannot browse the server")?;
        if passed_over > 0 {
            say(format_args!(
                "note: passed over {} of a type that no field can have",
                counted(passed_over, "variable")
            ));
        }
        if is_cut {
            say("note: the server has more than was looked at; start further down with --node, or raise --variables");
        }
        ensure!(!variables.is_empty(), "the server has no variable there; name another start with --node");
        let shared = shared_path(&variables);
        let name = given.unwrap_or_else(|| super::resource_name(shared.last().map_or("", String::as_str)));
        let names = field_names(&variables, shared.len());

        let mut with = With::from_iter([("url".to_owned(), json!(url))]);
        self.refer_to_secrets(&name, &mut with);
        let nodes = names.iter().zip(&variables).map(|(field, it)| json!({"field": field, "node": it.node}));
        with.insert("nodes".to_owned(), nodes.collect());
        // A value whose status is bad is null.
        let field = |(name, it): (String, Variable)| Field { name, optional: true, ..it.field };
        let time = Field::new(TIME, FieldType::Timestamp);
        let mut spec = EventStreamSpec {
            description: Some(format!("Inferred from {} of an OPC UA server.", counted(variables.len(), "variable"))),
            fields: [time].into_iter().chain(names.into_iter().zip(variables).map(field)).collect(),
            adapter: Some(Adapter { element: "opc-ua".to_owned(), with, ..Adapter::default() }),
            ..EventStreamSpec::default()
        };
        spec.time.field = Some(TIME.to_owned());
        Ok((name, spec))
    }

    fn access(&self, url: &str) -> Result<Access> {
        let password = || env::var(PASSWORD).with_context(|| format!("put the user's password into {PASSWORD}"));
        let login = self.username.clone().map(|name| password().map(|password| (name, password))).transpose()?;
        let files = self.certificate.clone().zip(self.private_key.clone()).zip(self.server_certificate.clone());
        let security = files.map(|((certificate, key), server_certificate)| Security {
            encrypts: !self.sign_only,
            certificate,
            key,
            server_certificate,
        });
        Ok(Access { url: url.to_owned(), login, security, scratch: env::temp_dir() })
    }

    fn refer_to_secrets(&self, secret: &str, with: &mut With) {
        with.extend(self.username.as_ref().map(|name| ("username".to_owned(), json!(name))));
        with.extend(self.sign_only.then(|| ("security".to_owned(), json!("sign"))));
        let certificates = self.certificate.iter().flat_map(|_| ["certificate", "privateKey", "serverCertificate"]);
        let keys: Vec<_> = self.username.iter().map(|_| "password").chain(certificates).collect();
        with.extend(keys.iter().map(|&key| (key.to_owned(), json!({"name": secret, "key": key}))));
        if !keys.is_empty() {
            say(format_args!("note: the stream needs a Secret `{secret}` with these keys: {}", keys.join(", ")));
        }
    }
}

/// The names of the nodes above all the variables.
fn shared_path(variables: &[Variable]) -> &[String] {
    let above = variables.iter().map(|variable| variable.path.split_last().map_or(&[][..], |(_, above)| above));
    above.reduce(|one, other| &one[..one.iter().zip(other).take_while(|(a, b)| a == b).count()]).unwrap_or_default()
}

/// Each variable's path below the shared one, as a name that an expression can use.
fn field_names(variables: &[Variable], shared: usize) -> Vec<String> {
    let mut taken = HashSet::from([TIME.to_owned()]);
    let name = |variable: &Variable| {
        let words = variable.path[shared..].iter().flat_map(|name| name.split(|c: char| !c.is_alphanumeric()));
        let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        let prefix = if joined.starts_with(char::is_alphabetic) { "" } else { "value" };
        let plain = format!("{prefix}{}", &joined[..joined.floor_char_boundary(LONGEST_NAME)]);
        let mut candidates = [plain.clone()].into_iter().chain((2_u32..).map(|number| format!("{plain}_{number}")));
        candidates.find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    variables.iter().map(name).collect()
}
