//! One SMTP session for each message. Its steps are taken one by one, since what a 5xx means depends on the step.

use std::{fmt::Display, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use lettre::{
    Message,
    transport::smtp::{
        Error,
        authentication::{Credentials, Mechanism},
        client::{Certificate, CertificateStore, Identity, SmtpConnection, TlsParameters},
        commands::{Data, Mail, Quit, Rcpt},
        extension::ClientId,
    },
};
use penstock_model::{
    duration,
    resources::{KeyRef, Tls},
};
use penstock_runtime::connect::{Setback, Unavailable, secrets, tls};
use penstock_sdk::{Setup, SetupError};
use serde::Deserialize;
use url::Url;

/// Quicker attempts with a wrong password could get the account locked.
const AFTER_A_REFUSED_LOGIN: Duration = Duration::from_secs(30);
/// "Authentication required", which some servers say only when they learn of a recipient.
const LOGIN_REQUIRED: u16 = 530;

#[derive(Deserialize)]
struct Parameters {
    url: String,
    plaintext: bool,
    username: Option<String>,
    password: Option<KeyRef>,
    #[serde(default)]
    tls: Tls,
    timeout: duration::Duration,
}

#[derive(Clone, Copy, PartialEq)]
enum Encryption {
    FromTheStart,
    StartTls,
    None,
}

pub struct Server {
    host: String,
    port: u16,
    encryption: Encryption,
    login: Option<(String, KeyRef)>,
    tls: Tls,
    timeout: Duration,
}

impl Server {
    pub fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { url, plaintext, username, password, tls, timeout } = setup.parameters()?;
        let url = Url::parse(&url).map_err(|why| SetupError::Invalid(format!("its `url` is not valid: {why}")))?;
        let (encryption, port) = match url.scheme() {
            "smtps" => (Encryption::FromTheStart, 465),
            _ if plaintext => (Encryption::None, 25),
            _ => (Encryption::StartTls, 587),
        };
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        let (port, login) = (url.port().unwrap_or(port), username.zip(password));
        Ok(Self { host, port, encryption, login, tls, timeout: timeout.into() })
    }

    pub fn check(&self) -> Result<(), Unavailable> {
        self.connect().map(quit)
    }

    /// A recipient who is refused for good does not keep the message from the others.
    pub fn submit(&self, message: &Message) -> Result<(), Setback> {
        let (mut session, envelope) = (self.connect()?, message.envelope());
        // The sender is the same for all events, so a refusal here is no fault of this one.
        let sender = session.command(Mail::new(envelope.from().cloned(), Vec::new()));
        sender.map_err(|why| self.outage("does not take the sender", why))?;
        let mut refused = Vec::new();
        for recipient in envelope.to() {
            match session.command(Rcpt::new(recipient.clone(), Vec::new())) {
                Ok(_) => {}
                Err(why) if is_for_good(&why) => refused.push(format!("{recipient} ({why})")),
                Err(why) => return Err(self.outage(&format!("does not take the recipient {recipient}"), why).into()),
            }
        }
        // The recipients are fixed too, and to refuse them all is how a server says that it does not relay for us.
        if refused.len() == envelope.to().len() {
            return Err(self.outage("refuses every recipient", refused.join(", ")).into());
        }
        match session.command(Data).and_then(|_| session.message(&message.formatted())) {
            Ok(_) => quit(session),
            Err(why) if is_for_good(&why) => return Err(Setback::refused(self.says("refuses the message", why))),
            Err(why) => return Err(self.outage("does not take the message", why).into()),
        }
        match refused.is_empty() {
            true => Ok(()),
            false => Err(Setback::refused(self.says("took it for some recipients, but not for", refused.join(", ")))),
        }
    }

    fn connect(&self) -> Result<SmtpConnection, Unavailable> {
        let login = self.login.as_ref().map(|(name, password)| credentials(name, password)).transpose()?;
        let tls = (self.encryption != Encryption::None).then(|| self.tls_parameters()).transpose()?;
        let (at_once, name) =
            (tls.as_ref().filter(|_| self.encryption == Encryption::FromTheStart), ClientId::default());
        let session = SmtpConnection::connect((&*self.host, self.port), Some(self.timeout), &name, at_once, None);
        let mut session = session.map_err(|why| self.outage("cannot be reached", why))?;
        if let Some(tls) = tls.filter(|_| self.encryption == Encryption::StartTls) {
            if !session.can_starttls() {
                let help = "use smtps://, or set `plaintext: true` to send everything unencrypted";
                return Err(self.outage("does not offer STARTTLS", help));
            }
            session.starttls(&tls, &name).map_err(|why| self.outage("cannot be reached over TLS", why))?;
        }
        if let Some(login) = login {
            session.auth(&[Mechanism::Plain, Mechanism::Login], &login).map_err(|why| {
                let wait = if why.is_permanent() { AFTER_A_REFUSED_LOGIN } else { Duration::ZERO };
                self.outage("refuses the login", why).retry_after(wait)
            })?;
        }
        Ok(session)
    }

    fn tls_parameters(&self) -> Result<TlsParameters, Unavailable> {
        let unusable = |why: Error| Unavailable::new(format!("TLS cannot be set up: {why}"));
        let mut builder = TlsParameters::builder(self.host.clone());
        if let Some(ca) = &self.tls.ca {
            builder = builder.certificate_store(CertificateStore::None);
            for authority in tls::certificates(ca)? {
                builder = builder.add_root_certificate(Certificate::from_der(authority.to_vec()).map_err(unusable)?);
            }
        }
        if let Some((chain, key)) = self.tls.certificate.as_ref().zip(self.tls.key.as_ref()) {
            // Despite its name, with rustls this takes one certificate in DER.
            let own = tls::certificates(chain)?.first().map(|own| own.to_vec()).unwrap_or_default();
            builder =
                builder.identify_with(Identity::from_pem(&own, secrets::read(key)?.as_bytes()).map_err(unusable)?);
        }
        builder.build_rustls().map_err(unusable)
    }

    fn says(&self, what: &str, why: impl Display) -> String {
        format!("{}:{} {what}: {why}", self.host, self.port)
    }

    fn outage(&self, what: &str, why: impl Display) -> Unavailable {
        Unavailable::new(self.says(what, why))
    }
}

fn credentials(name: &str, password: &KeyRef) -> Result<Credentials, Unavailable> {
    let password = secrets::read(password)?;
    // These are what the server is sent, and may quote.
    for sent in [password.clone(), format!("\0{name}\0{password}")] {
        secrets::conceal(&BASE64_STANDARD.encode(sent));
    }
    Ok(Credentials::new(name.to_owned(), password))
}

fn is_for_good(error: &Error) -> bool {
    error.is_permanent() && error.status().map(u16::from) != Some(LOGIN_REQUIRED)
}

/// All is said by now, so a failure does not matter.
fn quit(mut session: SmtpConnection) {
    session.command(Quit).ok();
}
