//! Sends an e-mail for each event.

mod smtp;

use lettre::message::{
    Mailbox, Message,
    header::{ContentType, HeaderName, HeaderValue},
};
use penstock_runtime::connect::{Setback, Unavailable, Writing};
use penstock_sdk::{Failure, Setup, SetupError};
use serde::Deserialize;

use self::smtp::Server;
use crate::notification::{Channel, Notice, Notify, Wording, one_line};

const LONGEST_TEXT: usize = 100_000;

pub type Email = Notify<Mailer>;

#[derive(Deserialize)]
struct Parameters {
    from: String,
    to: Vec<String>,
}

pub struct Mailer {
    server: Server,
    wording: Wording,
    from: Mailbox,
    to: Vec<Mailbox>,
}

impl Channel for Mailer {
    fn new(setup: &Setup<'_>, writing: &Writing) -> Result<Self, SetupError> {
        let Parameters { from, to } = setup.parameters()?;
        Ok(Self {
            server: Server::new(setup)?,
            wording: Wording::new(setup, &writing.pipeline)?,
            from: mailbox(&from)?,
            to: to.iter().map(|to| mailbox(to)).collect::<Result<_, _>>()?,
        })
    }

    fn deliver(&mut self, notice: &Notice<'_>) -> Result<(), Setback> {
        let mut text = self.wording.text(notice.event, LONGEST_TEXT)?;
        text.extend(notice.held_back.sentence().map(|held| format!("\n\n{held}")));
        // A mail program would decode what follows `=?`, and show other words than the event has.
        let subject = self.wording.title(notice.event)?.replace("=?", "= ?");
        let automatic = HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into());
        let message = Message::builder().from(self.from.clone()).subject(subject).raw_header(automatic);
        let message = message.message_id(Some(format!("<{}@{}>", notice.id, self.from.email.domain())));
        let message =
            message.raw_header(HeaderValue::new(HeaderName::new_from_ascii_str("MIME-Version"), "1.0".into()));
        let message = self.to.iter().cloned().fold(message, |message, to| message.to(to));
        let message = message.header(ContentType::TEXT_PLAIN).body(text);
        self.server.submit(&message.map_err(|why| Failure::Failed(format!("no e-mail can be made of it: {why}")))?)
    }

    fn check(&mut self) -> Result<(), Unavailable> {
        self.server.check()
    }
}

/// `ADDRESS` or `NAME <ADDRESS>`. The name needs no quotes, whatever it holds.
fn mailbox(text: &str) -> Result<Mailbox, SetupError> {
    let named = text.strip_suffix('>').and_then(|text| text.rsplit_once('<'));
    let (name, address) = named.map_or((None, text), |(name, address)| (Some(one_line(name)), address));
    let address =
        address.parse().map_err(|why| SetupError::Invalid(format!("`{text}` is no e-mail address: {why}")))?;
    Ok(Mailbox::new(name.filter(|name| !name.is_empty()), address))
}
