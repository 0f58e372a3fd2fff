//! Writes events as points, to the write endpoint of InfluxDB 1 or 2.

mod line;

use penstock_model::{duration::Duration, resources::KeyRef};
use penstock_runtime::connect::{
    Numbered, Receipt, Setback, Sink, Unavailable, Writing,
    http::{Client, Login, Request, header},
    secrets,
};
use penstock_sdk::{Setup, SetupError};
use serde::Deserialize;
use url::form_urlencoded::Serializer;

use self::line::Lines;
use crate::storing::Portion;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    url: String,
    database: Option<String>,
    retention_policy: Option<String>,
    org: Option<String>,
    bucket: Option<String>,
    measurement: String,
    #[serde(default)]
    tags: Vec<String>,
    timeout: Duration,
}

pub struct Influxdb {
    endpoint: Endpoint,
    lines: Lines,
    portion: Portion,
}

struct Endpoint {
    client: Client,
    url: String,
    token: Option<KeyRef>,
}

impl Sink for Influxdb {
    fn new(setup: &Setup<'_>, _: &Writing) -> Result<Self, SetupError> {
        let Parameters { url, database, retention_policy, org, bucket, measurement, tags, timeout } =
            setup.parameters()?;
        let path = if bucket.is_some() { "api/v2/write" } else { "write" };
        let query = [("db", database), ("rp", retention_policy), ("org", org), ("bucket", bucket)];
        let query = query.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let query = Serializer::new(String::new()).extend_pairs(query).append_pair("precision", "ns").finish();
        let url = format!("{}/{path}?{query}", url.trim_end_matches('/'));
        let mut login: Login = setup.parameters()?;
        let endpoint = Endpoint { token: login.token.take(), client: Client::new(login, timeout.into()), url };
        Ok(Self { endpoint, lines: Lines::new(&measurement, setup.fields(0), &tags), portion: Portion::default() })
    }

    /// A partial write does not say which points were dropped. Writing the others again changes nothing.
    fn send(&mut self, events: &[Numbered<'_>], receipt: &mut Receipt) -> Result<(), Unavailable> {
        self.portion.send(events, receipt, |events, receipt| {
            let (mut body, mut outcomes) = (String::new(), Vec::new());
            while let Some(event) = events.get(outcomes.len()).filter(|_| !Portion::is_full(body.len())) {
                outcomes.push(self.lines.line(event).map(|line| body.push_str(&line)));
            }
            if !body.is_empty() {
                self.endpoint.write(&body)?;
            }
            for (event, outcome) in outcomes.into_iter().enumerate() {
                receipt.settle(event, outcome.map_err(Setback::refused))?;
            }
            Ok(())
        })
    }

    /// A write of nothing tries the address, the login and the database. Some versions then complain that it is empty.
    fn check(&mut self) -> Result<(), Unavailable> {
        match self.endpoint.write("") {
            Err(Setback::Unavailable(outage)) => Err(outage),
            _ => Ok(()),
        }
    }
}

impl Endpoint {
    fn write(&mut self, lines: &str) -> Result<(), Setback> {
        let mut request = Request::post(&self.url).header(header::CONTENT_TYPE, "text/plain; charset=utf-8");
        if let Some(token) = &self.token {
            request = request.header(header::AUTHORIZATION, format!("Token {}", secrets::read(token)?));
        }
        let reply = self.client.send(request, lines.as_bytes())?;
        // A 400 that is not JSON comes from a proxy, or from a port that expects TLS. A 500 is an overloaded server.
        match reply.status {
            200..300 => Ok(()),
            400 | 422 if reply.body.starts_with(b"{") => Err(Setback::refused(reply.complaint())),
            413 => Err(Setback::refused(reply.complaint())),
            _ => Err(reply.outage().into()),
        }
    }
}
