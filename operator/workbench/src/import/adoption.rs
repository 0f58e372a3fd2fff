//! A description is a stranger's text. It says what an element or a stream is, and only the importer says what of ours
//! it may touch: no image, Secret, volume, Broker, namespace or reader comes from it.

use anyhow::{Context, Result, bail, ensure};
use penstock_model::resources::{KeyRef, Kind, Remote, Tls};
use penstock_planner::remote;
use serde_json::{Value, json};
use url::Url;

use super::{Imported, address, entry};
use crate::{manifests::Manifests, project::Sources};

#[derive(Debug, Default, clap::Args)]
pub struct Adoption {
    /// Where the proxy will find the host's token
    #[arg(long, value_name = "SECRET/KEY", value_parser = entry)]
    pub token_secret: Option<KeyRef>,
    /// Where it will find the authority of the host's certificate, unless that is a public one
    #[arg(long, value_name = "SECRET/KEY", value_parser = entry)]
    pub ca_secret: Option<KeyRef>,
    /// The element's address as the cluster reaches it, if that is not where its description is
    #[arg(long, value_name = "URL")]
    pub at: Option<String>,
    /// Put this in front of every name
    #[arg(long, default_value = "", hide_default_value = true, value_name = "TEXT")]
    pub prefix: String,
    /// Your Broker for the streams that are on one
    #[arg(long, value_name = "NAME")]
    pub broker: Option<String>,
}

impl Adoption {
    /// `source` is where the description was fetched, unless it came as a file.
    pub(super) fn adopt(&self, described: Vec<Value>, source: Option<&Url>, took_token: bool) -> Result<Imported> {
        let elements: Vec<_> = described.iter().filter(|it| is_element(it)).map(|it| name_of(it).to_owned()).collect();
        ensure!(self.at.is_none() || elements.len() == 1, "--at is for one element, and it has {}", elements.len());
        let (mut adopted, mut warnings) = (Vec::new(), Vec::new());
        for mut manifest in described {
            let theirs = name_of(&manifest).to_owned();
            let name = format!("{}{theirs}", self.prefix);
            let done = if is_element(&manifest) {
                manifest["kind"] = Kind::PipelineElement.name().into();
                self.element(&name, &mut manifest["spec"], source, &mut warnings)
            } else if manifest["kind"] == Kind::EventStream.name() {
                self.stream(&mut manifest["spec"], &elements, &mut warnings)
            } else {
                warnings.push(format!("the pipeline `{theirs}` is left out"));
                continue;
            };
            done.with_context(|| format!("`{theirs}` cannot be used"))?;
            manifest["metadata"] = json!({"name": name});
            adopted.push(manifest);
        }
        ensure!(!adopted.is_empty(), "it describes no element or stream");
        if let Some(objection) = remote::objection(&adopted) {
            bail!(objection);
        }
        if took_token && self.token_secret.is_none() && !elements.is_empty() {
            warnings
                .push("the proxy will have no token; put it in a Secret, and pass --token-secret SECRET/KEY".into());
        }
        Ok(Imported { manifests: adopted, warnings })
    }

    fn element(&self, name: &str, spec: &mut Value, source: Option<&Url>, warnings: &mut Vec<String>) -> Result<()> {
        let catalog = Sources::default().project(Manifests::default(), None).catalog;
        ensure!(
            catalog.iter().all(|standard| name_of(standard) != name),
            "it would replace the standard element in every pipeline of the namespace\nhelp: rename it with --prefix"
        );
        let url = match (&self.at, source, spec["remote"]["url"].as_str()) {
            (Some(at), ..) => address(at)?,
            (None, None, _) => bail!("a file does not tell where it runs\nhelp: give the URL that the file is from"),
            (None, Some(source), None) => source.clone(),
            (None, Some(source), Some(stated)) => {
                let url = source.join(stated).ok().filter(|url| url.origin() == source.origin());
                url.context("it says that it runs on another server\nhelp: if you trust that, name it with --at URL")?
            }
        };
        if url.scheme() == "http" {
            warnings.push(format!("the token and the parameters of `{name}` will travel unencrypted"));
        }
        if takes_facts(&spec["parameters"]) {
            warnings.push(format!("the parameters of `{name}` hand its host facts from your knowledge"));
        }
        let tls = Tls { ca: self.ca_secret.clone(), ..Tls::default() };
        remote::relocate(spec, &Remote { url: url.into(), token: self.token_secret.clone(), tls });
        Ok(())
    }

    fn stream(&self, spec: &mut Value, elements: &[String], warnings: &mut Vec<String>) -> Result<()> {
        let Some(spec) = spec.as_object_mut() else { return Ok(()) };
        spec.retain(|key, _| !["readers", "export", "topics"].contains(&key.as_str()));
        if let Some(adapter) = spec.get_mut("adapter") {
            let element = elements.iter().find(|element| adapter["element"] == **element);
            let element = element.context("its adapter is no element of the same description")?;
            adapter["element"] = format!("{}{element}", self.prefix).into();
        }
        let Some(grounding) = spec.get_mut("grounding").and_then(Value::as_object_mut) else { return Ok(()) };
        if grounding.shift_remove("registry").is_some() {
            warnings.push("a stream's schema registry is left out; add `grounding.registry` yourself".into());
        }
        let is_elsewhere =
            grounding.contains_key("broker") || grounding.get("protocol").is_some_and(|it| it != "kafka");
        match &self.broker {
            Some(broker) => drop(grounding.insert("broker".to_owned(), broker.as_str().into())),
            None => {
                ensure!(!is_elsewhere, "it is on a broker\nhelp: write a Broker for that, and name it with --broker")
            }
        }
        Ok(())
    }
}

fn takes_facts(parameters: &Value) -> bool {
    let takes = |it: &Value| it.get("table").or(it.get("instanceOf")).is_some() || takes_facts(&it["members"]);
    parameters.as_array().into_iter().flatten().any(takes)
}

fn is_element(manifest: &Value) -> bool {
    [Kind::PipelineElement, Kind::ClusterPipelineElement].iter().any(|kind| manifest["kind"] == kind.name())
}

fn name_of(manifest: &Value) -> &str {
    manifest["metadata"]["name"].as_str().unwrap_or_default()
}
